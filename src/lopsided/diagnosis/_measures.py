"""Take every measure once."""

from typing import Any

import numpy as np

from lopsided._runtime.progress import step
from lopsided.diagnosis import _complexity as complexity
from lopsided.diagnosis._clusters import find_clusters, telling_columns, without_rows
from lopsided.diagnosis._copies import Copies
from lopsided.diagnosis._guards.checks import Checked
from lopsided.diagnosis._learnt import LabelDoubts, learn_classes
from lopsided.diagnosis._neighbourhoods import find_neighbourhoods
from lopsided.diagnosis._outliers import find_outliers
from lopsided.diagnosis._segments import Segments, find_segments
from lopsided.diagnosis._single_columns import measure_columns
from lopsided.diagnosis._study import Study
from lopsided.diagnosis._what_helps import Gain, idle_columns, learning_curve
from lopsided.diagnosis.result import ROW_TYPES, ClassSummary


class Measures:
    """Segments, the learning curve and idle columns are those of the positive class."""

    def __init__(
        self, study: Study, checked: Checked, copies: Copies, k: int, clusterer: Any
    ) -> None:
        self.copies = copies
        self.study, self.checked, codes = study, checked, range(len(study.counts))
        self.around = find_neighbourhoods(study, k)
        with step("Measuring the classes", 2 * len(codes) + 2) as advance:
            clusters = []
            for code in codes:
                clusters.append(find_clusters(study, code, clusterer))
                advance(1)
            self.outliers = find_outliers(study, clusters)
            self.learnt = learn_classes(study, checked, self.outliers.detached)
            self.chances, self.doubted_by, self.misplaced = LabelDoubts.of(study, self.learnt)
            advance(1)
            self._try_remedies()
            advance(1)
            self.columns = measure_columns(study)
            self.clusters = np.empty(study.size, np.int32)
            self.classes = []
            for code, members in enumerate(study.members):
                dropped = self.misplaced[members] | self.outliers.flagged[members]
                # The caller's own clusterer has the last word.
                self.clusters[members] = without_rows(clusters[code], dropped & (clusterer is None))
                self.classes.append(self._summarise(code))
                advance(1)
        self.width = len(study.view.numeric) + len(study.view.categorical)
        self.components = complexity.components_for(study, 0.95)
        self.measures: dict[str, float | None] = {
            "k": k,
            "imbalance_degree": complexity.imbalance_degree(study.whole.counts),
            "columns_used": self.width,
            "intrinsic_dimension": complexity.intrinsic_dimension(study),
            "components_95": self.components,
            "duplicate_rows": int(self.copies.repeated.sum()),
            "rare_in_no_segment": self.segments.unexplained,
            "gain_from_twice_the_rare_rows": self.more_rows.value if self.curve else None,
            "gain_from_dropping_idle_columns": self.fewer_columns.value if self.idle else None,
        }

    def _try_remedies(self) -> None:
        self.segments = Segments((), np.full(self.study.size, -1, np.int8), 1.0, (), None)
        self.curve: list[tuple[int, float]] = []
        self.idle: tuple[str, ...] = ()
        self.more_rows = self.fewer_columns = Gain(0.0, 0.0)
        if (learnt := self.learnt.get(self.study.positive)) is None:
            return
        blend, names = learnt.blend, list(learnt.blend.dataset.schema.types)
        self.segments = find_segments(blend, learnt.skill.threshold)
        if found := learning_curve(blend, learnt.skill.average_precision):
            self.curve, self.more_rows = found
        places, self.fewer_columns = idle_columns(blend)
        self.idle = tuple(sorted(names[at] for at in places))

    def cases(self, code: int) -> int:
        """The class's rows, or its subjects if there are any."""
        if (subjects := self.checked.subjects) is None or self.study.weights[code] != 1:
            return self.study.whole.counts[code]
        return len(np.unique(subjects.codes[self.study.members[code]]))

    def _summarise(self, code: int) -> ClassSummary:
        study, around, members = self.study, self.around, self.study.members[code]
        tally, kinds = around.tally[code], around._replace(own=np.arange(around.k + 1))
        types = np.bincount(kinds.types, tally, len(ROW_TYPES)).astype(np.int64)
        held = np.bincount(self.clusters[members] + 1)[1:]
        sizes = np.rint(held * study.weights[code]).astype(np.int64).tolist()
        column, auc = self.columns.best(code)
        learnt = self.learnt.get(code)
        return ClassSummary(
            label=study.labels[code],
            count=study.whole.counts[code],
            overlap=int(tally[kinds.overlap].sum()),
            noise=int(tally[kinds.noise].sum()),
            outliers=study.stand_for(members[self.outliers.flagged[members]]),
            clusters=len(sizes),
            types=dict(zip(ROW_TYPES, types.tolist(), strict=True)),
            cluster_sizes=tuple(sizes),
            cluster_imbalance=sizes[0] / sizes[-1] if sizes else 1.0,
            cluster_columns=telling_columns(study, members, self.clusters[members]),
            misplaced=study.stand_for(members[self.misplaced[members]]),
            corrected_overlap=complexity.corrected_overlap(study, code),
            balanced_error=learnt.clean.error if learnt else None,
            average_precision=learnt.skill.average_precision if learnt else None,
            roc_auc=learnt.skill.roc_auc if learnt else None,
            wrongly_in=learnt.noise.wrongly_in if learnt else None,
            wrongly_out=learnt.noise.wrongly_out if learnt else None,
            imbalance_impact=complexity.imbalance_impact(study, around, code),
            n2=complexity.n2(study, around, code),
            n3=float(around.misread[code]),
            best_column=study.table.name_of(column),
            best_column_auc=auc,
        )
