"""What each column holds, and which ones describe nothing: ids, free text and constants.

No rule looks at the order of the rows, so a shuffled table gets the same profile. In a very long
table, a fixed random sample of the rows shows which columns are ids or free text.
"""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lopsided._data.base import Column, Kind, Table, Values
from lopsided._data.blocked import BlockedTable
from lopsided._data.containers import as_table
from lopsided._data.vectors import are_vectors
from lopsided._runtime.libraries import is_sparse

_ID_WORDS = {"id", "uuid", "guid", "key", "index", "idx", "rowid", "rownames", "unnamed"}
# These also end the names of counts and measurements, so they need every value to differ.
_WEAK_ID_WORDS = {"no", "nr", "number", "code", "ref", "reference"}

_STORED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_LEAST_ROWS = 20  # In fewer, all values may differ by chance.
_MANY_LEVELS = 50
_PROBE_ROWS = 200
_JUDGED_ROWS, _JUDGED_CELLS = (20_000, 300_000), 2**24

Verdict = tuple[str, str]  # A kind, and the reason for leaving it out.


@dataclass(frozen=True)
class ColumnProfile:
    """`kind` is numeric, categorical, boolean, datetime, id, text, embedding or constant.

    `missing` counts blanks. `role` is feature, or else why the column is left out: id, text,
    embedding, constant, group, time, weight, leak or dropped. `reason` says so in words.
    """

    name: str
    kind: str
    missing: int
    reason: str = ""
    role: str = "feature"

    @property
    def left_out(self) -> bool:
        return self.role != "feature"


def _judged(name: str, kind: Kind, missing: int, verdict: Verdict | None) -> ColumnProfile:
    if verdict is None:
        return ColumnProfile(name, kind.value, missing)
    return ColumnProfile(name, verdict[0], missing, verdict[1], role=verdict[0])


def profile_columns(table: Table) -> list[ColumnProfile]:
    """A profile for each column, in order."""
    if (rows := _judged_rows(table)) is None:
        return _profile_all(table)
    parts, counts = zip(*table.visit(partial(_survey, rows)), strict=True)
    taken = [each for each in parts if each is not None]
    sample = table.join(taken) if isinstance(table, BlockedTable) else taken[0]
    profiles, missing = _profile_all(as_table(sample)), np.sum(counts, axis=0).tolist()
    doubted = [at for at, profile in enumerate(profiles) if profile.kind == "constant"]
    values = list(table.visit(lambda block, _: _first_values(block, doubted))) if doubted else []
    for place, at in enumerate(doubted):
        one_value = len({value for each in values for value in each[place]}) == 1
        if not _constant(table.n_rows, missing[at], one_value):
            profiles[at] = _judged(profiles[at].name, table.kinds[at], 0, None)
    return [replace(each, missing=count) for each, count in zip(profiles, missing, strict=True)]


def ids_and_text(table: Table) -> list[ColumnProfile]:
    """The profiles of those columns, often without a pass. Blanks may be counted in a sample."""
    if isinstance(table, BlockedTable):
        head = as_table(table.take(np.arange(min(_PROBE_ROWS, table.n_rows))))
        if not any(map(_may_be_named, head.columns)):
            return []
    rows = _judged_rows(table)
    profiles = _profile_all(table if rows is None else as_table(table.take(rows)))
    return [each for each in profiles if each.kind in ("id", "text", "embedding")]


def _may_be_named(column: Column) -> bool:
    if column.kind is not Kind.NUMERIC:
        return column.kind is Kind.CATEGORICAL
    numbers = column.values().as_floats()
    return not (np.floor(numbers) < numbers).any()


def _judged_rows(table: Table) -> np.ndarray | None:
    """Rising, or None for a table that is judged as it is."""
    count = int(np.clip(_JUDGED_CELLS // table.n_columns, *_JUDGED_ROWS))
    if table.n_rows > count and not is_sparse(table.matrix):
        drawn = np.random.default_rng(0).choice(table.n_rows, count, replace=False)
        return np.union1d(drawn, np.arange(_PROBE_ROWS))
    return np.arange(table.n_rows) if isinstance(table, BlockedTable) else None


def _survey(rows: np.ndarray, block: Table, start: int) -> tuple[Any, Any]:
    """Those of the table's `rows` that are in the block, if any, and each column's blanks."""
    own = rows[slice(*rows.searchsorted([start, start + block.n_rows]))] - start
    taken = block.take(own) if len(own) else None
    if block.matrix is not None:
        return taken, np.count_nonzero(block.matrix != block.matrix, axis=0)
    return taken, [np.count_nonzero(column.blank()) for column in block.columns]


def _first_values(block: Table, columns: list[int]) -> list[list[Any]]:
    """Up to two values of each."""
    levels = (block.columns[at].levels() for at in columns)
    return [each.values[np.unique(each.codes[each.codes >= 0])[:2]].tolist() for each in levels]


def _profile_all(table: Table) -> list[ColumnProfile]:
    if table.matrix is not None:
        return _profile_matrix(table)
    return [_profile(table.name_of(at), column) for at, column in enumerate(table.columns)]


def _profile(name: str, column: Column) -> ColumnProfile:
    if column.kind is Kind.CATEGORICAL:
        codes, values = column.levels()
        counts = np.bincount(codes + 1, minlength=len(values) + 1)
        missing, used = int(counts[0]), values[counts[1:] > 0]
        verdict = _constant(len(codes), missing, len(used) == 1)
        verdict = verdict or _id_or_text(name, used, len(codes) - missing)
    else:
        cells = column.values()
        missing = int(np.count_nonzero(cells.blank))
        filled = cells.data[~cells.blank] if missing else cells.data
        verdict = _constant(len(cells.data), missing, not (filled != filled[:1]).any())
        if not verdict and column.kind is Kind.NUMERIC and _may_be_id(_probe(filled)):
            verdict = _numeric_id(name, filled)
    return _judged(name, column.kind, missing, verdict)


def _profile_matrix(table: Table) -> list[ColumnProfile]:
    """All columns at once, as visiting thousands one by one is slow."""
    matrix, rows, width = table.matrix, table.n_rows, table.n_columns
    if is_sparse(matrix):
        missing = np.bincount(matrix.indices[matrix.data != matrix.data], minlength=width)
        stored = np.bincount(matrix.indices, minlength=width)
        same = (matrix.min(axis=0).toarray() == matrix.max(axis=0).toarray()).ravel()
        may_be_id = stored >= rows / 2
    else:
        blank = matrix != matrix
        missing = blank.sum(axis=0) if blank.any() else np.zeros(width, int)
        probe = _probe(matrix)
        same = (probe == matrix[0]).all(axis=0)
        same[same] = (matrix[:, same] == matrix[0, same]).all(axis=0)
        may_be_id = _may_be_id(probe)
    profiles = []
    for at in range(width):
        name, verdict = table.name_of(at), _constant(rows, missing[at], same[at])
        if not verdict and may_be_id[at] and table.kinds[at] is Kind.NUMERIC:
            cells: Values = table.columns[at].values()
            verdict = _numeric_id(name, cells.data[~cells.blank])
        profiles.append(_judged(name, table.kinds[at], int(missing[at]), verdict))
    return profiles


def _constant(rows: int, missing: int, one_value: bool) -> Verdict | None:
    if missing == rows:
        return "constant", "it is blank in every row"
    # With blanks too, a single value still tells rows apart.
    return ("constant", "it has the same value in every row") if one_value and not missing else None


def _probe(cells: np.ndarray) -> np.ndarray:
    return cells[:: max(1, len(cells) // _PROBE_ROWS)]


def _may_be_id(probe: np.ndarray) -> Any:
    """For each column, whether a few of its cells are whole numbers and more than flags."""
    probe = probe.astype(np.float64)
    return ~((np.floor(probe) < probe).any(axis=0) | (np.abs(probe) <= 1).all(axis=0))


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)] or [""]


def _named_as_id(name: str, distinct: int, filled: int) -> Verdict | None:
    if _STORED_INDEX.fullmatch(name):
        return "id", "it is the index that pandas stored"
    words = name_words(name)
    # Body mass index and price index are measurements.
    clear = words[0] == "id" or (words[-1] in _ID_WORDS and (words[-1] != "index" or not words[1:]))
    if clear and (distinct == filled or distinct >= max(_MANY_LEVELS, filled / 2)):
        return "id", "its name and its many different values mark it as an identifier"
    if words[-1] in _WEAK_ID_WORDS and distinct == filled >= _LEAST_ROWS:
        return "id", "it is named like an identifier and differs in every row"
    return None


def _numeric_id(name: str, filled: np.ndarray) -> Verdict | None:
    if filled.dtype.kind == "f" and not (np.isfinite(filled) & (np.floor(filled) == filled)).all():
        return None
    values, count = np.unique(filled), len(filled)
    if len(values) < max(3, count / 2) and not _STORED_INDEX.fullmatch(name):
        return None
    if len(values) == count >= _LEAST_ROWS / 2 and int(values[-1]) - int(values[0]) == count - 1:
        return "id", "it numbers the rows"
    # Measured whole numbers repeat by chance, as birthdays do. Assigned ones avoid each other.
    middle = values[len(values) // 4 : len(values) - len(values) // 4]
    density = len(middle) / (int(middle[-1]) - int(middle[0]) + 1)
    expected_repeats, repeats = len(values) * density / 2, count - len(values)
    if expected_repeats >= 12 + 5 * repeats:
        return "id", "its whole numbers are handed out one to a row, as identifiers are"
    return _named_as_id(name, len(values), count)


def _id_or_text(name: str, values: np.ndarray, filled: int) -> Verdict | None:
    distinct = len(values)
    if distinct > _MANY_LEVELS and are_vectors(values[:_MANY_LEVELS]):
        return "embedding", "its cells are vectors"
    if distinct >= 3 and (named := _named_as_id(name, distinct, filled)):
        return named
    unique = filled >= _LEAST_ROWS and distinct >= 0.9 * filled
    if not unique and distinct <= _MANY_LEVELS:
        return None
    words = np.mean([len(str(value).split()) for value in values.tolist()])
    if words >= 1.5 and distinct >= filled * (0.05 if words >= 5 else 0.3):
        return "text", f"it is free text, with {distinct:,} different entries"
    return ("id", "nearly every row has a code of its own") if unique else None
