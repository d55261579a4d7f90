"""A comparison's figures as frames."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from lopsided._data.containers import frame_of
lazy from lopsided.comparison.result import Candidate


@dataclass(frozen=True, eq=False)
class TestedRows:
    """Out-of-fold predictions for some `rows` of the input. `index` is theirs in a pandas frame."""

    rows: np.ndarray
    folds: np.ndarray
    codes: np.ndarray
    probabilities: np.ndarray
    decisions: np.ndarray
    classes: np.ndarray
    positive: int
    index: Any

    def frame(self) -> Any:
        order = np.argsort(self.rows)
        columns = {
            "row": self.rows,
            "fold": self.folds,
            "label": self.classes[self.codes],
            "probability": self.probabilities[:, self.positive],
            "prediction": self.classes[self.decisions],
        }
        if len(self.classes) > 2:
            each = zip(self.classes, self.probabilities.T, strict=True)
            columns |= {f"probability_{label}": column for label, column in each}
        found = frame_of(
            {name: x[order].tolist() for name, x in columns.items()},
            in_pandas=self.index is not None,
        )
        return found if self.index is None else found.set_axis(self.index[order])


def leaderboard_frame(candidates: Iterable[Candidate], tested: TestedRows) -> Any:
    lines = []
    for each in map(asdict, candidates):
        line: dict[str, Any] = {}
        for name, value in (each | (each["scores"] or {})).items():
            if isinstance(value, dict) and name != "scores":
                line |= {f"{name}_{key}".removesuffix("_value"): x for key, x in value.items()}
            elif value is not None and name != "scores":
                line[name] = value
        lines.append(line)
    return frame_of(lines, in_pandas=tested.index is not None)
