"""Indicator columns stay valid if a new row takes them all from one parent."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lopsided._data import View, view_of
from lopsided._plan import Block, LazyBlock, Plan, Synthetic
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.typing import Columns


def with_valid_indicators(plan: Plan, view: View, one_hot: Columns | None) -> Plan:
    """`one_hot` lists columns or groups of them, or is "auto" for all that hold only 0 and 1."""
    if one_hot is None:
        return plan
    parts: list[Block | LazyBlock] = []
    for part in plan.parts:
        first = part.make(0) if isinstance(part, LazyBlock) else part
        if not isinstance(first, Synthetic):
            parts.append(part)
            continue
        is_auto = isinstance(one_hot, str)
        columns = _indicators(view, first.pool) if is_auto else _named(view, one_hot)
        if isinstance(part, LazyBlock):
            parts.append(replace(part, make=partial(_stretch, part.make, columns)))
        else:
            parts.append(_from_nearer(first, columns))
    return Plan(*parts)


def _named(view: View, groups: Any) -> list[int]:
    given = list(groups)
    if all(np.ndim(each) == 0 for each in given):
        return view.table.positions_of(given)
    return [at for group in given for at in view.table.positions_of(group)]


def _indicators(view: View, pool: np.ndarray) -> list[int]:
    """Those of the `pool` rows. Numbers that were declared to be categories count too."""
    plain = view_of(view.table, ignored=view.ignored, is_lenient=True)
    if not plain.numeric:
        return []
    numbers = plain.numbers(pool)
    cells = numbers.data if is_sparse(numbers) else numbers
    is_other = (cells != 0) & (cells != 1) & (cells == cells)
    others = numbers.indices[is_other] if is_sparse(numbers) else is_other.any(axis=0)
    return np.delete(plain.numeric, others).tolist()


def _from_nearer(block: Block, columns: list[int]) -> Block:
    assert isinstance(block, Synthetic)
    return replace(block, donors={**block.donors, **dict.fromkeys(columns, block.nearer)})


def _stretch(make: Callable[[int], Block], columns: list[int], at: int) -> Block:
    return _from_nearer(make(at), columns)
