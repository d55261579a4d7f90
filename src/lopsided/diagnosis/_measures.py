"""Take every measure once."""

from typing import Any

import numpy as np

from lopsided._runtime.progress import step
from lopsided.diagnosis import _complexity as complexity
from lopsided.diagnosis._clusters import find_clusters, telling_columns, without_rows
from lopsided.diagnosis._copies import count_copies
from lopsided.diagnosis._neighbourhoods import find_neighbourhoods
from lopsided.diagnosis._outliers import find_outliers
from lopsided.diagnosis._separation import measure_separation
from lopsided.diagnosis._single_columns import measure_columns
from lopsided.diagnosis._study import Study
from lopsided.diagnosis.result import ROW_TYPES, ClassSummary

RARE_RATIO = 3
_MOST_EXAMINED = 12


class Measures:
    """`examined` lists the classes that findings are about: the positive, then other rare ones."""

    def __init__(self, study: Study, positive: int, k: int, clusterer: Any) -> None:
        self.study, self.positive = study, positive
        codes = range(len(study.counts))
        self.examined = self._rare_classes()
        self.around = find_neighbourhoods(study, k)
        with step("Measuring the classes", 2 * len(codes) + len(self.examined)) as advance:
            clusters = []
            for code in codes:
                clusters.append(find_clusters(study, code, clusterer))
                advance(1)
            self.outliers = find_outliers(study, clusters)
            self.separations = {}
            for code in self.examined:
                found = measure_separation(study, self.around, self.outliers.flagged, code)
                if found is not None:
                    self.separations[code] = found
                advance(1)
            deep = [rows for each in self.separations.values() for rows in each[1:]]
            self.deep_rows = np.concatenate([np.empty(0, np.int64), *deep])
            self.misplaced = np.zeros(study.size, bool)
            self.misplaced[self.deep_rows] = True
            self.columns = measure_columns(study)
            self.clusters = np.empty(study.size, np.int32)
            self.classes = []
            for code, members in enumerate(study.members):
                dropped = self.misplaced[members] | self.outliers.flagged[members]
                # The caller's own clusterer has the last word.
                self.clusters[members] = without_rows(clusters[code], dropped & (clusterer is None))
                self.classes.append(self._summarise(code))
                advance(1)
        self.copies = count_copies(study)
        self.width = len(study.view.numeric) + len(study.view.categorical)
        self.components = complexity.components_for(study, 0.95)
        self.measures: dict[str, float | None] = {
            "k": k,
            "imbalance_degree": complexity.imbalance_degree(study.whole.counts),
            "columns_used": self.width,
            "intrinsic_dimension": complexity.intrinsic_dimension(study),
            "components_95": self.components,
            "duplicate_rows": int(self.copies.repeated.sum()),
        }

    def _rare_classes(self) -> list[int]:
        counts = self.study.whole.counts
        rare = [code for code, count in enumerate(counts) if count * RARE_RATIO <= counts[-1]]
        chosen = list(dict.fromkeys([self.positive, *rare]))
        if len(chosen) > _MOST_EXAMINED:
            self.study.note(
                f"Findings cover {_MOST_EXAMINED} of the {len(chosen)} rare classes. "
                "Name another as positive to examine it."
            )
        return chosen[:_MOST_EXAMINED]

    def _summarise(self, code: int) -> ClassSummary:
        study, around, members = self.study, self.around, self.study.members[code]
        tally, kinds = around.tally[code], around._replace(own=np.arange(around.k + 1))
        types = np.bincount(kinds.types, tally, len(ROW_TYPES)).astype(np.int64)
        held = np.bincount(self.clusters[members] + 1)[1:]
        sizes = np.rint(held * study.weights[code]).astype(np.int64).tolist()
        column, auc = self.columns.best(code)
        separation = self.separations.get(code)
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
            balanced_error=separation.error if separation else None,
            imbalance_impact=complexity.imbalance_impact(study, around, code),
            n2=complexity.n2(study, around, code),
            n3=float(around.misread[code]),
            best_column=study.table.name_of(column),
            best_column_auc=auc,
        )
