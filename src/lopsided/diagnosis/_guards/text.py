"""Use a column of free text only if it tells of the label, and does not give it away."""

import numpy as np

from lopsided._data.dataset import Dataset
from lopsided._data.wide import TEXT
from lopsided._folds.groups import find_groups
from lopsided._folds.subjects import Subjects
from lopsided._runtime.messages import quoted
from lopsided._scoring.ranking import ranking_scores
from lopsided.model._encoding.crossfit import CrossFit
from lopsided.model._encoding.scores import Score

_CLEARLY = 3.0  # Standard errors.
_GIVES_AWAY, _WORTH_ASKING = 0.98, 0.75  # Average precision, and the area under the ROC curve.


def screen_text(dataset: Dataset, subjects: Subjects | None) -> tuple[Dataset, list[str]]:
    """The dataset without its useless or leaking text, and questions about the rest."""
    roles, questions = {}, []
    truth = dataset.labels.codes == dataset.positive
    for at in dataset.with_role(TEXT):
        source = next(each for each in dataset.wide if each.name == dataset.columns[at].name)
        groups = find_groups(
            dataset.identities, dataset.labels.codes, None if subjects is None else subjects.codes
        )
        cross, weights = CrossFit.of(groups, None, dataset.seed), np.ones(len(truth))
        scores = Score.fit(source, dataset.wide[source], truth[None], weights, cross)[1][:, 0]
        (precision,), (area,) = ranking_scores(scores, truth)
        cases = min(len(np.unique(groups[side])) for side in (truth, ~truth))
        if area - 0.5 < _CLEARLY / np.sqrt(12 * cases):
            roles[at] = "unhelpful", "it is free text whose words tell nothing of the label"
        elif precision > _GIVES_AWAY:
            roles[at] = "leak", "it is free text whose words give the label away"
        elif area > _WORTH_ASKING:
            questions.append(
                f"The words of {quoted(source.name)} tell much of the label. Are they written "
                "before the decision is made? If not, use `drop` and run again."
            )
    is_all = len(roles) == len(dataset.columns) - len(dataset.left_out)
    return dataset if is_all else dataset.without_columns(roles), questions
