"""How well each column alone, and each column's blanks alone, tell a class from the others."""

from functools import partial
from typing import NamedTuple

import numpy as np

from lopsided._runtime.ranks import ranks_of
from lopsided._runtime.threads import in_threads, spans
from lopsided.diagnosis._study import Study

_CLASS_ROWS, _ALL_ROWS = 2000, 20_000


class ColumnPower(NamedTuple):
    """`auc` has a line for each of the table's columns `positions`, and an entry for each class."""

    positions: list[int]
    auc: np.ndarray
    sample: np.ndarray

    def best(self, code: int) -> tuple[int, float]:
        at = int(self.auc[:, code].argmax())
        return self.positions[at], float(self.auc[at, code])


def measure_columns(study: Study) -> ColumnPower:
    each = int(np.clip(_ALL_ROWS // len(study.counts), 20, _CLASS_ROWS))
    parts = [members[:each] for members in study.members]
    sample, sizes = np.concatenate(parts), np.array([len(part) for part in parts])
    numbers = np.ascontiguousarray(study.numbers(sample)[:, : len(study.numeric)].T)
    batches = [numbers[span] for span in spans(len(numbers), 2**16 // len(sample))]
    lines = [line for found in in_threads(partial(_number_auc, sizes), batches) for line in found]
    classes = study.classes[sample]
    lines += [_category_auc(codes, classes, len(sizes)) for codes in study.scaled.codes[sample].T]
    return ColumnPower([*study.numeric, *study.view.categorical], np.array(lines).round(9), sample)


def _number_auc(sizes: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """By rank sums, in the better direction. Each line is a column's values, class by class."""
    length, ranks = columns.shape[1], ranks_of(columns.T).T - 0.5
    means = np.add.reduceat(ranks, sizes.cumsum() - sizes, axis=1) / sizes
    return 0.5 + np.abs((means - sizes / 2) / (length - sizes) - 0.5)


def _category_auc(codes: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
    """Levels are ranked on half the rows and judged on the others, or many levels would win."""
    codes = np.unique(codes, return_inverse=True)[1]
    cells, shape = codes * n_classes + classes, (int(codes.max()) + 1, n_classes)
    halves = [
        np.bincount(cells[at::2], minlength=shape[0] * n_classes).reshape(shape) for at in (0, 1)
    ]
    wins, pairs = np.zeros(n_classes), np.zeros(n_classes)
    for learnt, judged in (halves, halves[::-1]):
        rates = (learnt + learnt.sum(axis=0) / learnt.sum()) / (learnt.sum(axis=1)[:, None] + 1)
        totals = judged.sum(axis=1)
        for code in range(n_classes):
            ranks = np.unique(rates[:, code], return_inverse=True)[1]
            own = np.bincount(ranks, judged[:, code])
            others = np.bincount(ranks, totals) - own
            wins[code] += own @ (others.cumsum() - others / 2)
            pairs[code] += own.sum() * others.sum()
    return np.maximum(wins / np.maximum(pairs, 1), 0.5)


def blank_counts(study: Study, position: int) -> np.ndarray:
    """How many rows of each class are blank in a column."""
    blank = study.table.columns[position].blank()
    return np.bincount(study.classes[blank], minlength=len(study.counts))
