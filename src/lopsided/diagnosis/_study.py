"""The labelled rows of a table in the forms that the measures need."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from lopsided._data import AnyPoints, Kind, Points, view_of
from lopsided._data.dataset import Dataset
from lopsided._runtime.threads import in_threads, spans
from lopsided.diagnosis._odd_cells import OddCells, find_odd_cells, may_have_odd_cells
from lopsided.diagnosis._shuffle import shuffle_by_content

MOST_COLUMNS = 2000  # Of a sparse table, in the measures that need dense rows.
RARE_RATIO = 3
_MOST_EXAMINED = 12
_MOST_LEVELS = 30
_FEW_VALUES = 10
_SURVEY_ROWS = 1000
_LEAST_FOR_ODD_CELLS = 30


class Whole(NamedTuple):
    """All the labelled rows, in memory or in blocks. The study holds those at `rows`."""

    scaled: AnyPoints
    points: AnyPoints
    classes: np.ndarray
    counts: list[int]
    rows: np.ndarray


class Study:
    """Rows are numbered among those held, and classes from the rarest.

    It holds every labelled row, but of a large table in blocks only a sample of the largest class.
    `points` has the distances that the caller asked for. `scaled` is free of units whatever
    was asked, and `features` gives it as a plain matrix.
    """

    def __init__(self, dataset: Dataset, scale: bool, cosine: bool = False) -> None:
        self.dataset = dataset
        self.input_size, self.profiles = dataset.source.n_rows, dataset.columns
        self.n_unlabelled = dataset.n_unlabelled
        (table, labels, _), self.in_input = dataset.labelled, dataset.labelled.in_source
        held, ranked = dataset.sample, labels.rarest_first
        self.table, self.weights = held.table, held.weights[ranked]
        self.is_sample, self.size = not held.is_whole, len(held.rows)
        self.positive = ranked.tolist().index(dataset.positive)
        self.labels = [labels.label(code) for code in ranked]
        self.counts: list[int] = held.labels.counts[ranked].tolist()
        classes = ranked.argsort().astype(labels.codes.dtype)[labels.codes]
        self.classes = classes[held.rows].astype(np.int32)

        table = table if self.is_sample else held.table
        ignored = [at for at, profile in enumerate(self.profiles) if profile.left_out]
        self.view = view_of(table, scale=True, ignored=ignored, is_lenient=True)
        scaled = self.view.whole_points()
        points = scaled
        if cosine or not scale:
            # Cosine distance is asked for where there are embeddings, so they count in it.
            unmeasured = set(ignored).difference(dataset.embeddings if cosine else ())
            asked = {"scale": scale, "cosine": cosine, "ignored": unmeasured}
            points = view_of(table, is_lenient=True, **asked).whole_points()
        self.whole = Whole(scaled, points, classes, labels.counts[ranked].tolist(), held.rows)
        self.scaled = self._held(scaled)
        self.points = self.scaled if points is scaled else self._held(points)

        names, random = self._level_names(), np.random.default_rng(dataset.seed)
        self.shuffle = shuffle_by_content(self.scaled, self.classes, self.weights, names, random)
        self._shuffled_classes = self.classes[self.shuffle.order]
        grouped = self.shuffle.order[self._shuffled_classes.argsort(kind="stable")]
        self.members = np.split(grouped, np.cumsum(self.counts)[:-1])  # Each in random order.
        self.notes: dict[str, None] = {}

    def _held(self, points: AnyPoints) -> Points:
        if isinstance(points, Points):
            return points
        # Codes from the held rows alone do not depend on the blocks.
        return replace(points.take(self.whole.rows), codes=self.view.codes(self.whole.rows))

    @cached_property
    def examined(self) -> list[int]:
        """The classes that findings are about: the positive, then other rare ones."""
        counts = self.whole.counts
        rare = [code for code, count in enumerate(counts) if count * RARE_RATIO <= counts[-1]]
        chosen = list(dict.fromkeys([self.positive, *rare]))
        if len(chosen) > _MOST_EXAMINED:
            self.note(
                f"Findings cover {_MOST_EXAMINED} of the {len(chosen)} rare classes. "
                "Name another as positive to examine it."
            )
        return chosen[:_MOST_EXAMINED]

    def stand_for(self, rows: np.ndarray) -> int:
        """How many rows of the whole table these stand for."""
        return round(float(self.weights[self.classes[rows]].sum()))

    def note(self, text: str) -> None:
        self.notes[text] = None

    def others(self, code: int, most: int) -> np.ndarray:
        """A random sample of the rows outside a class."""
        enough = slice(most + self.counts[code])
        return self.shuffle.order[enough][self._shuffled_classes[enough] != code][:most]

    def _level_names(self) -> list[list[str]]:
        names = []
        for at, codes in zip(self.view.categorical, self.scaled.codes.T, strict=True):
            examples = np.zeros(codes.max() + 1, np.int64)
            examples[codes] = np.arange(self.size)
            found, values = self.table.columns[at].levels(examples)
            names.append(["" if code < 0 else str(values[code]) for code in found])
        return names

    @cached_property
    def _kept(self) -> np.ndarray | None:
        """Of too many sparse columns, those filled most often when classes count equally."""
        numbers = self.scaled.numbers
        if not self.scaled.is_sparse:
            return None
        weights = 1 / np.array(self.counts)[self.classes]
        filled = np.round((numbers != 0).T @ weights, 9)
        if np.count_nonzero(filled) > MOST_COLUMNS:
            self.note(
                f"Neighbours were found on all columns; the other measures use the "
                f"{MOST_COLUMNS:,} that are filled most often."
            )
        return np.sort(np.argsort(-filled, kind="stable")[:MOST_COLUMNS])

    def numbers(self, rows: np.ndarray | slice) -> np.ndarray:
        """Scaled numbers, dense. They start with the table's columns `numeric`."""
        numbers = self.scaled.numbers[rows]
        return numbers if self._kept is None else numbers[:, self._kept].toarray()

    @cached_property
    def numeric(self) -> list[int]:
        every = self.view.numeric
        return every if self._kept is None else [every[at] for at in self._kept if at < len(every)]

    @cached_property
    def odd_cells(self) -> dict[int, OddCells]:
        """By the column's position."""
        if self.scaled.is_sparse or self.size < _LEAST_FOR_ODD_CELLS:
            return {}
        numbers = self.scaled.numbers[:, : len(self.numeric)]
        is_common = self.classes == len(self.counts) - 1
        doubted = may_have_odd_cells(numbers, numbers[self.shuffle.order[: 2 * _SURVEY_ROWS]])
        positions = np.array(self.numeric, int)[doubted].tolist()
        columns = {
            at: self.table.columns[at] for at in positions if self.table.kinds[at] is Kind.NUMERIC
        }
        found = in_threads(
            lambda column: find_odd_cells(column.values().as_floats(), is_common),
            columns.values(),
            worthwhile=self.size > 20_000,
        )
        return {at: each for at, each in zip(columns, found, strict=True) if each}

    @cached_property
    def is_far(self) -> np.ndarray:
        """The rows with a cell far beyond all others."""
        each = (odd.is_far for odd in self.odd_cells.values())
        return reduce(np.logical_or, each, np.zeros(self.size, bool))

    @cached_property
    def _repairs(self) -> dict[int, np.ndarray]:
        """Columns with odd cells, scaled anew without them. Those cells stand at the mean."""
        found = {}
        for position, odd in self.odd_cells.items():
            at, is_odd = self.numeric.index(position), odd.is_coded | odd.is_far
            cells = self.table.columns[position].values().as_floats()
            is_odd |= ~np.isfinite(cells)
            scaled = (cells - cells[~is_odd].mean()) / (cells[~is_odd].std() or 1)
            found[at] = np.where(is_odd, 0, scaled).astype(np.float32)
        return found

    def _repaired(self, rows: np.ndarray | slice) -> np.ndarray:
        numbers = self.numbers(rows).copy() if self._repairs else self.numbers(rows)
        for at, cells in self._repairs.items():
            numbers[:, at] = cells[rows]
        return numbers

    @cached_property
    def _survey(self) -> np.ndarray:
        """The numbers of some rows from all over the table and some of the rarest class."""
        rows = np.union1d(self.shuffle.order[:_SURVEY_ROWS], self.members[0][:_SURVEY_ROWS])
        return self._repaired(rows)

    @cached_property
    def _centre(self) -> np.ndarray:
        return self._survey.mean(axis=0).round(3)

    @cached_property
    def _levels(self) -> list[np.ndarray]:
        """For each categorical column, the codes that are frequent enough for an axis each."""
        levels = []
        for codes in self.scaled.codes.T:
            counts = np.bincount(codes)
            too_few = np.sort(counts)[-_MOST_LEVELS - 1] if len(counts) > _MOST_LEVELS else 0
            levels.append(np.flatnonzero(counts > too_few))
        return levels

    @cached_property
    def sources(self) -> np.ndarray:
        """The table's column behind each feature; -1 for an axis that marks blanks."""
        blanks = [-1] * (len(self._centre) - len(self.numeric))
        categories = np.repeat(self.view.categorical, [len(each) for each in self._levels])
        return np.concatenate([self.numeric, blanks, categories]).astype(np.int64)

    @cached_property
    def _gaps(self) -> np.ndarray:
        return np.diff(np.sort(self._survey, axis=0), axis=0)

    @cached_property
    def steps(self) -> np.ndarray:
        """For each feature, the median difference between its successive values."""
        steps = np.full(len(self.sources), np.sqrt(self.scaled.mismatch / 2), np.float32)
        middles = -1 - (self._gaps > 0).sum(axis=0, keepdims=True) // 2
        steps[: middles.size] = np.take_along_axis(np.sort(self._gaps, axis=0), middles, 0)[0]
        return steps

    @cached_property
    def measured(self) -> np.ndarray:
        """The features that are quantities, or all if none is.

        Flags and categories split any class into lumps, which says nothing about that class.
        """
        varied = np.flatnonzero((self._gaps[:, : len(self.numeric)] > 0).sum(axis=0) >= _FEW_VALUES)
        return varied if len(varied) else np.arange(len(self.sources))

    def features(self, rows: np.ndarray | slice, columns: np.ndarray | None = None) -> np.ndarray:
        """Centred float32 rows with categories one-hot, at about the distances of `scaled`.

        Odd cells are left out, as a code of -999 would pass for a cluster.
        """
        numbers = self._repaired(rows)
        matrix = np.empty((len(numbers), len(self.sources)), np.float32)
        start = numbers.shape[1]
        np.subtract(numbers, self._centre, out=matrix[:, :start], casting="same_kind")
        if columns is None or columns[-1] >= start:
            height = np.float32(np.sqrt(self.scaled.mismatch / 2))
            for codes, levels in zip(self.scaled.codes[rows].T, self._levels, strict=True):
                matrix[:, start : start + len(levels)] = (codes[:, None] == levels) * height
                start += len(levels)
        return matrix if columns is None or len(columns) == matrix.shape[1] else matrix[:, columns]

    def filled(self, rows: np.ndarray) -> np.ndarray:
        """The measured features, where a blank or odd cell takes the value of another of the rows.

        Standing at the table's mean, such cells would make a cluster of their own.
        """
        matrix = self.features(rows, self.measured)
        for place, is_unknown in self._unknown.items():
            if len(known := matrix[~is_unknown[rows], place]):
                matrix[is_unknown[rows], place] = np.resize(known, len(rows) - len(known))
        return matrix

    @cached_property
    def _unknown(self) -> dict[int, np.ndarray]:
        found = {}
        for place, at in enumerate(self.sources[self.measured[self.measured < len(self.numeric)]]):
            if (odd := self.odd_cells.get(at)) or self.profiles[at].missing:
                found[place] = self.table.columns[at].blank() | (
                    odd.is_coded | odd.is_far if odd else False
                )
        return found

    def blocks(
        self, rows: np.ndarray | None = None, columns: np.ndarray | None = None
    ) -> Iterator[np.ndarray]:
        """The features of many rows, or of all, a few at a time."""
        count = self.size if rows is None else len(rows)
        for part in spans(count, min(8192, 2**20 // max(len(self.sources), 1))):
            yield self.features(part if rows is None else rows[part], columns)
