"""Class labels as codes, so that no algorithm depends on how they are spelt."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lopsided._data.arrays import levels_of
from lopsided._data.base import Levels
from lopsided._data.containers import as_array, as_column, as_table, is_frame
from lopsided._data.names import Lookup, label_key, loose_key
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError
lazy from lopsided._data.schema.markers import NOT_A_VALUE  # Samplers need not wait for polars.

BLANK = -1
_FEW_CLASSES = 16  # For so few, a pass for each beats a sort.


class Labels:
    """`codes` gives each row's position in the sorted `classes`, or BLANK."""

    def __init__(self, codes: np.ndarray, classes: np.ndarray) -> None:
        self.codes, self.classes = codes, classes
        self._rows: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> np.ndarray:
        return _count(self.codes, len(self.classes))

    @property
    def rarest(self) -> int:
        return int(self.counts.argmin())

    @property
    def seldom_repeat(self) -> bool:
        """Whether there are so many labels that they must be ids or measurements."""
        return bool(len(self.classes) > max(20, self.counts.sum() / 2))

    def check_classes(self, most: int, work: str) -> None:
        """Refuse ids and measurements, and more classes than `work` takes."""
        found = f"The target has {len(self.classes):,} different values in {len(self):,} rows"
        if self.seldom_repeat:
            raise InputError(f"{found}, so it holds ids or measurements, not classes.")
        if len(self.classes) > most:
            raise InputError(f"{found}, and {work} takes at most {most:,} classes.")

    @cached_property
    def rarest_first(self) -> np.ndarray:
        """The codes by rising count; equal counts go by first appearance, not by spelling."""
        return np.lexsort((self.firsts, self.counts))

    @property
    def firsts(self) -> np.ndarray:
        """The first row of each class; 0 for an empty one."""
        codes = range(len(self.classes))
        if len(codes) <= _FEW_CLASSES:
            return np.array([(self.codes == code).argmax() for code in codes])
        return np.array([self.rows(code)[:1].sum() for code in codes])

    def rows(self, code: int) -> np.ndarray:
        """The rising row numbers of a class."""
        if code not in self._rows:
            if len(self.classes) <= _FEW_CLASSES:
                self._rows[code] = (self.codes == code).nonzero()[0]
            else:
                order = np.argsort(self.codes, kind="stable")[len(self) - self.counts.sum() :]
                self._rows = dict(enumerate(np.split(order, np.cumsum(self.counts)[:-1])))
        return self._rows[code]

    def label(self, code: int) -> Any:
        """A class as a plain Python value."""
        return self.classes[code : code + 1].tolist()[0]

    def code_of(self, label: Any) -> int:
        known = self.classes.tolist()
        if label not in known:
            shown = ", ".join(map(repr, known[:10])) + (", ..." if len(known) > 10 else "")
            raise InputError(f"There is no class {label!r}. The classes are {shown}.")
        return int(known.index(label))

    def find(self, given: Hashable) -> int:
        """The code of the class that a user means: "YES" for "yes", or "1.0" or "'1'" for 1."""
        lookup, bare = Lookup(self.classes.tolist(), label_key), str(given).strip().strip("'\"")
        truth = {"1": True, "0": False}.get(loose_key(bare))
        spellings = (given, bare, bare.replace(",", "."), bare if truth is None else truth)
        return lookup.find(next(filter(lookup.matches, spellings), given), "class")

    def take(self, rows: np.ndarray) -> Labels:
        """The labels of some rows; classes keep their codes, even those left empty."""
        return Labels(self.codes[rows], self.classes)

    def without(self, rows: np.ndarray) -> Labels:
        """With these rows blank, and without any class that then has none."""
        codes = self.codes.copy()
        codes[rows] = BLANK
        is_used = _count(codes, len(self.classes)) > 0
        return Labels(
            np.append(is_used.cumsum() - 1, BLANK).astype(codes.dtype)[codes], self.classes[is_used]
        )

    def merged(self, codes: list[int]) -> tuple[Labels, Hashable]:
        """These classes as one, against all the rest; and its label."""
        if len(codes) == 1:
            return self, self.label(codes[0])
        rest = np.delete(self.classes, codes).tolist()
        if not codes or not rest:
            raise InputError("`positive` must name some of the classes, and not all.")
        names = [
            str(rest[0]) if len(rest) == 1 else "other",
            " or ".join(map(str, self.classes[codes])),
        ]
        places = np.argsort(names).argsort().astype(self.codes.dtype)
        sides = places[np.isin(np.arange(len(self.classes)), codes).astype(int)]
        return Labels(
            np.append(sides, sides.dtype.type(BLANK))[self.codes], np.array(sorted(names), object)
        ), names[1]

    def as_array(self) -> np.ndarray:
        return self.classes[self.codes]


def _count(codes: np.ndarray, n_levels: int) -> np.ndarray:
    if n_levels <= 4:
        return np.array([np.count_nonzero(codes == code) for code in range(n_levels)], np.int64)
    return np.bincount(codes + 1, minlength=n_levels + 1)[1:]


def is_one_hot(y: Any) -> bool:
    shape: Any = getattr(y, "shape", None) or (np.shape(y[:1]) if isinstance(y, list) else ())
    return len(shape) == 2 and shape[1] > 1


def _one_hot_levels(y: Any) -> Levels:
    marks = y.toarray() if is_sparse(y) else np.asarray(y)
    if not (np.isin(marks, (0, 1)).all() and (marks.sum(axis=1) == 1).all()):
        raise InputError(
            "y must hold one label for each row, or be one-hot with one 1 in each row. "
            "Multilabel and multioutput targets are not classes: `lopsided.multilabel` resamples "
            "the first, and `diagnose` and `compare` take one label at a time."
        )
    return levels_of(marks.argmax(axis=1))


def label_levels(y: Any) -> Levels:
    if y is None:
        raise InputError("This requires y to be passed, but the target y is None.")
    if is_one_hot(y):
        return _one_hot_levels(y)
    if is_frame(y):
        return as_table(y).columns[0].levels()
    if type(y).__module__.partition(".")[0] in ("pandas", "polars", "pyarrow"):
        return as_column(y).levels()
    cells = as_array(y)
    if cells.ndim not in (1, 2) or cells.size != len(cells):
        raise InputError(f"y must hold one label for each row, but its shape is {cells.shape}.")
    return levels_of(cells.ravel())


def known_codes(
    y: Any, classes: Sequence[Hashable], positive: int, merged: Sequence[Hashable], holder: str
) -> np.ndarray:
    """New labels as places in `classes`, or -1 if blank. `merged` were joined into the positive."""
    (codes, values), lookup = label_levels(y), Lookup(merged or classes, label_key)

    def code_of(label: Hashable) -> int:
        found = lookup.matches(label)
        if not found and isinstance(label, str) and label.strip().lower() in NOT_A_VALUE:
            return -1
        if merged:
            return positive if found or label == classes[positive] else 1 - positive
        if len(found) != 1:
            raise InputError(f"{holder} has the label {quoted(label)}, which is no class here.")
        return found[0]

    known, used = np.full(len(values) + 1, -1), np.unique(codes[codes >= 0])
    known[used] = list(map(code_of, values[used].tolist()))
    return known[codes]


def _as_classes(values: np.ndarray) -> np.ndarray:
    if values.dtype == object and not any(isinstance(value, str) for value in values):
        values = np.array(values.tolist())
    if values.dtype.kind in "fc" and (not np.isfinite(values).all() or (values.real % 1).any()):
        raise InputError(
            "Unknown label type: continuous. The target must hold classes, not measurements. "
            "`lopsided.regression` resamples for a rare range of a number."
        )
    return values


def read_labels(y: Any, n_rows: int | None = None, *, allow_blank: bool = False) -> Labels:
    """Labels from a vector of any library, a one-column frame, or a one-hot matrix."""
    codes, values = label_levels(y)
    check_length(len(codes), n_rows)
    counts = _count(codes, len(values))
    if allow_blank and values.dtype.kind in "OUT":  # Empty text is no label either.
        counts = counts * [not isinstance(each, str) or bool(each.strip()) for each in values]
    used = counts.nonzero()[0]
    classes = _as_classes(values[used])
    _check_blanks(len(codes) - int(counts.sum()), allow_blank)
    if len(classes) < 2:
        found = f"only 1 class, {classes.tolist()[0]!r}" if len(classes) else "no class"
        raise InputError(f"The target has {found}; at least two classes are needed.")
    try:
        order = classes.argsort()
    except TypeError:
        raise InputError("Unknown label type: the labels mix text with other values.") from None
    if used[order].tolist() != list(range(len(values))):
        recoded = np.full(len(values) + 1, BLANK, np.int32)
        recoded[used[order]] = np.arange(len(classes))
        codes = recoded.take(codes)
    labels = Labels(codes, classes[order])
    labels.counts = counts[used[order]]
    return labels


def check_labelled(labels: Labels, n_rows: int, allow_blank: bool) -> None:
    check_length(len(labels), n_rows)
    _check_blanks(len(labels) - int(labels.counts.sum()), allow_blank)


def check_length(count: int, n_rows: int | None) -> None:
    if n_rows is not None and count != n_rows:
        raise InputError(
            f"X has {n_rows:,} rows but y has {count:,}: inconsistent numbers of samples."
        )


def _check_blanks(blanks: int, allowed: bool) -> None:
    if blanks and not allowed:
        raise InputError(f"The label is blank (NaN) in {blanks:,} row(s). Drop or label them.")
