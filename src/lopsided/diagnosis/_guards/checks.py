"""Take out leaks, find subjects and time, and measure what the table would promise without that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lopsided._data import Kind
from lopsided._data.dataset import Dataset
from lopsided._data.profile import name_words
from lopsided._data.roles import REASONS
from lopsided._folds.dating import dating_columns, times_of
from lopsided._folds.groups import find_groups
from lopsided._folds.recency import at_latest_share
from lopsided._folds.resampled import provenance_columns
from lopsided._folds.splits import time_series_folds
from lopsided._folds.subjects import Subjects, find_subjects, is_recurring, subjects_by
from lopsided._runtime.messages import listed, quoted
from lopsided._scoring.intervals import Interval
from lopsided.diagnosis._giveaways import find_giveaways
from lopsided.diagnosis._guards.dependence import (
    best_half_life,
    later_is_worse,
    rate_moves,
    share_their_luck,
    signs_move,
)
from lopsided.diagnosis._guards.reliance import load_bearing
from lopsided.diagnosis._guards.text import screen_text
from lopsided.diagnosis._quick.model import QuickModel, Trial, renumbered
from lopsided.diagnosis._single_columns import measure_columns
from lopsided.diagnosis._study import Study

_FEWEST_RARE_ROWS, _FEWEST_POSITIVES = 10, 20
_MOST_TRIED = 3
_MANY_LEVELS = 50


@dataclass(frozen=True)
class SideScore:
    """What a quick model scores where the promise does not apply, to be read beside it.

    Attributes
    ----------
    kind : str
        "known_subjects", "with_leak", "without" or "unseen_levels". The last of a result,
        "shuffled" or "as_promised", is the same model's score to compare them with.
    description : str
        The same in words.
    columns : tuple of str
        Those that it is about.
    average_precision : Interval
        The score.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> {each.kind for each in found.side_scores} >= {"with_leak"}
    False
    """

    kind: str
    description: str
    columns: tuple[str, ...]
    average_precision: Interval


@dataclass
class Checked:
    """The dataset to compare on, its `subjects` and `times`, and what the first screen must say."""

    dataset: Dataset
    subjects: Subjects | None = None
    times: np.ndarray | None = None
    why_forward: str = ""
    time_column: str | None = None
    half_life: int | None = None
    side_scores: list[SideScore] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    def carried_to(self, dataset: Dataset) -> Checked:
        """For other rows of the same table, as far as columns tell the subjects and times."""
        subjects, codes = self.subjects, None
        if subjects is not None and subjects.columns:
            codes = subjects_by(dataset, subjects.columns, are_near=subjects.are_near)
        subjects = None if subjects is None or codes is None else subjects._replace(codes=codes)
        times = None if self.time_column is None else times_of(dataset, self.time_column)
        return replace(self, dataset=dataset, subjects=subjects, times=times)


def run_checks(
    dataset: Dataset,
    leaking_costs: Sequence[str] = (),
    *,
    finds_time: bool = True,
    study: Study | None = None,
) -> Checked:
    """`study` is the dataset's, if one is at hand."""
    costs = set(dataset.source.positions_of(leaking_costs)).intersection(dataset.features)
    dataset = dataset.without_columns(
        dict.fromkeys(costs, ("leak", "it is a cost that gives the label away"))
    )
    found = Checked(dataset, times=dataset.times, questions=list(_questions(dataset)))
    if dataset.groups is not None:
        given = dataset.roles.groups
        names = (given,) if isinstance(given, str) else ()
        found.subjects = Subjects(dataset.groups, listed(names) or "your groups", columns=names)
    if isinstance(dataset.roles.time, str):
        found.time_column = dataset.roles.time
    if np.sort(dataset.labels.counts)[-2] < _FEWEST_RARE_ROWS or not dataset.features:
        certain = (each for each in find_subjects(dataset, []) if each.is_certain)
        found.subjects = found.subjects or (
            next(certain, None) if dataset.roles.groups is None else None
        )
        found.dataset = dataset.without_columns(_id_role(dataset, found.subjects))
    else:
        _Checks(found, study or Study(dataset.subset(), scale=True)).run(finds_time)
    found.dataset, questions = screen_text(found.dataset, found.subjects)
    found.questions += questions
    return found


def _id_role(dataset: Dataset, subjects: Subjects | None) -> dict[int, tuple[str, str]]:
    """Their id, and any category whose levels each belong to one subject, such as an account's."""
    if subjects is None:
        return {}
    found = [] if subjects.id_position is None else [subjects.id_position]
    for place, (at, kind) in enumerate(
        zip(dataset.features, dataset.schema.types.values(), strict=True)
    ):
        if (count := len(getattr(kind, "levels", ()))) > _MANY_LEVELS and at not in dataset.kept:
            owned = np.unique(subjects.codes * count + dataset.values[:, place])
            found += [at] * (len(owned) < 1.02 * count)
    role = "group", "it names the subjects, and the figures are for new ones"
    return (
        {}
        if dataset.features and set(dataset.features) <= set(found)
        else dict.fromkeys(found, role)
    )


class _Checks:
    """`_trial` is the quick model's, by `_groups` and without the columns `_unused`."""

    def __init__(self, found: Checked, study: Study) -> None:
        self._found, self._dataset, self._study = found, found.dataset, study
        labels = found.dataset.labels
        marked = labels.codes == found.dataset.positive
        if marked.sum() < _FEWEST_POSITIVES and len(labels.classes) > 2:
            marked = labels.codes != labels.rarest_first[-1]
        self._quick = QuickModel(found.dataset, study.shuffle.order, marked)
        self._roles = dict[int, tuple[str, str]]()
        self._groups = self._copies = self._grouped(None)

    @property
    def _unused(self) -> list[int]:
        return [place for place, at in enumerate(self._dataset.features) if at in self._roles]

    def run(self, finds_time: bool) -> None:
        found, leaks = self._found, self._leaks()
        self._roles = dict(leaks)
        self._trial = self._quick.by_groups(self._groups, self._unused)
        self._subjects()
        shuffled = self._trial
        if leaks:
            others = [place for place in self._unused if self._dataset.features[place] not in leaks]
            names = self._names(leaks)
            words = f"With {listed(names)}, which would be a leak"
            self._beside("with_leak", words, self._quick.by_groups(self._groups, others), names)
        if found.times is None and finds_time and self._dataset.roles.time is None:
            self._time()
        self._unseen_levels()
        self._reliance()
        if found.times is not None:
            self._beside("shuffled", "With the rows shuffled in time", shuffled)
        elif found.side_scores:
            self._beside("as_promised", "Tested as the promise is", self._trial)
        found.dataset = self._dataset.without_columns(self._roles)
        if found.times is not None:
            self._follow_drift(found.times)

    def _follow_drift(self, times: np.ndarray) -> None:
        found, quick, own = self._found, self._quick, times[self._quick.rows]
        if signs_move(quick, self._trial, own, self._groups):
            found.half_life = round(
                best_half_life(quick, own, self._groups, self._unused) * len(times)
            )
        if rate_moves(quick, own, self._groups):
            found.dataset = at_latest_share(found.dataset, times)

    def _names(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self._dataset.columns[at].name for at in positions)

    def _grouped(self, subjects: np.ndarray | None) -> np.ndarray:
        rows, values = self._quick.rows, self._dataset.identities
        own = None if subjects is None else self._quick.own(subjects)
        return renumbered(find_groups(values[rows], self._quick.labels.codes, own))

    def _beside(self, kind: str, words: str, trial: Trial, columns: tuple[str, ...] = ()) -> None:
        score = self._quick.score(trial, self._groups)
        self._found.side_scores.append(SideScore(kind, words, columns, score))

    def _leaks(self) -> dict[int, tuple[str, str]]:
        dataset, study, roles = self._dataset, self._study, dict[int, tuple[str, str]]()
        for each in find_giveaways(study, measure_columns(study), study.positive):
            if each.is_leak:
                roles |= {
                    at: ("leak", each.reason) for at in each.positions if at not in dataset.kept
                }
        return {} if set(dataset.features) <= set(roles) else roles

    def _subjects(self) -> None:
        dataset, found, quick, known = self._dataset, self._found, self._quick, self._trial
        candidates: Iterable[Subjects] = [found.subjects] if found.subjects else []
        if dataset.roles.groups is None:
            candidates = find_subjects(dataset, np.argsort(-known.gains)[:4].tolist())
        for _, subjects in zip(range(_MOST_TRIED), candidates, strict=False):
            roles = _id_role(dataset, subjects)
            unused = self._unused + [p for p, at in enumerate(dataset.features) if at in roles]
            groups = self._grouped(subjects.codes)
            trial = quick.by_groups(groups, unused)
            if (
                subjects is found.subjects
                or subjects.is_certain
                or share_their_luck(quick, trial, groups)
            ):
                found.subjects, self._groups, self._trial = subjects, groups, trial
                self._roles |= roles
                self._beside(
                    "known_subjects", "On further rows of subjects that it has seen", known
                )
                return

    def _unseen_levels(self) -> None:
        """For the category of many levels that the quick model uses most, if it uses any much."""
        dataset, gains = self._dataset, self._trial.gains
        levels = [len(getattr(each, "levels", ())) for each in dataset.schema.types.values()]
        place = int(np.where(np.array(levels) > _MANY_LEVELS, gains, 0).argmax())
        if levels[place] > _MANY_LEVELS and gains[place] > 0.15:
            codes = self._quick.own(dataset.values[:, place])
            trial = self._quick.by_groups(codes, self._unused)
            names = self._names([dataset.features[place]])
            if self._quick.gain_in_errors(self._trial, trial, self._groups) > 2:
                self._beside(
                    "unseen_levels",
                    f"On levels of {listed(names)} that it has not seen",
                    trial,
                    names,
                )
                if not is_recurring(names[0]):
                    self._found.questions.append(
                        f"The figures need new rows to have the same levels of {listed(names)}. "
                        "Do they? If it names customers or other subjects, give it as `groups`."
                    )

    def _reliance(self) -> None:
        if found := load_bearing(self._quick, self._trial, self._groups, self._unused):
            names = self._names(self._dataset.features[place] for place in found[0])
            self._beside("without", f"Without {listed(names)}", found[1], names)
            it_is = "Are they" if names[1:] else "Is it"
            self._found.questions.append(
                f"Much of the score rests on {listed(names)}. {it_is} known when the decision is "
                "made? If not, use `drop` and run again."
            )

    def _time(self) -> None:
        dataset, found, quick = self._dataset, self._found, self._quick
        subjects = None if found.subjects is None else found.subjects.codes
        free = (each for each in dating_columns(dataset) if each[0] not in self._roles)
        for _, (at, times) in zip(range(2), free, strict=False):
            own = [place for place, each in enumerate(dataset.features) if each == at]
            why = later_is_worse(quick, times[quick.rows], self._groups, self._unused, own)
            groups = (
                find_groups(dataset.identities, dataset.labels.codes, subjects) if why else None
            )
            if (
                groups is not None
                and time_series_folds(dataset.labels, times, groups, 5, quick.random())[1:]
            ):
                found.times = times
                found.why_forward = f"by {quoted(dataset.columns[at].name)}, {why}"
                found.time_column = dataset.columns[at].name
                if at not in dataset.kept and len(dataset.features) > len(self._unused) + 1:
                    self._roles[at] = "time", REASONS["time"]
                    self._trial = quick.by_groups(self._groups, self._unused)
                return


def _questions(dataset: Dataset) -> Iterable[str]:
    counts, roles = dataset.labelled.labels.counts, dataset.roles
    is_thinned = False
    if marks := provenance_columns(dataset):
        sources = dataset.sample.table.columns[marks[1]].values().as_floats()
        is_thinned = np.nanmax(sources) > 1.1 * counts.sum()
    if dataset.weights is None and roles.prevalence is None and (is_thinned or not np.ptp(counts)):
        sign = (
            "The table was under-sampled" if is_thinned else "The classes are exactly equal in size"
        )
        yield (
            f"{sign}, and every figure here is for its shares. What is the real share of class "
            f"{quoted(dataset.positive_label)}? Give it as `prevalence`."
        )
    for place, (name, kind) in enumerate(dataset.schema.types.items()):
        is_named = name_words(name)[-1] in ("weight", "wt", "wgt") and kind.kind is Kind.NUMERIC
        values = dataset.values[:, place]
        if (
            is_named
            and roles.sample_weight is None
            and values.min() >= 0
            and values.std() > values.mean()
        ):
            yield f"Is {quoted(name)} a survey weight? If so, give it as `sample_weight`."
