"""Compute the cells of new rows, in their column's own type."""

from functools import cache
from typing import Any

import numpy as np
lazy import polars as pl

from lopsided._data.base import Values
from lopsided._plan.blocks import Blend, Literal, Synthetic
lazy from lopsided._kernels import frozen, spares_compiling
lazy from lopsided._kernels.blend import blend_rows

_INTERPRETED_CELLS_A_SECOND = 300_000
_GRAINS: Any = ("D", "h", "m", "s", "ms", "us")


@cache
def limits_of(dtype: np.dtype) -> np.ndarray:
    """The least and greatest value of a type, in the type that kernels compute it in."""
    if dtype.kind == "b":
        return np.array([0, 1], np.uint8)
    if dtype.kind == "f":
        working = np.float32 if dtype.itemsize <= 4 else np.float64
        largest = min(float(np.finfo(dtype).max), np.finfo(np.float64).max)
        return np.array([-largest, largest], working)
    return np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype.newbyteorder("="))


def blend_into(out: np.ndarray, pool: np.ndarray, block: Blend, part: slice = slice(None)) -> None:
    """Fill `out` with part of the block, where `pool` holds its pool's rows as a matrix."""

    limits = limits_of(pool.dtype)
    blended = out if out.dtype == limits.dtype else np.empty(out.shape, limits.dtype)
    steps = frozen(block.base[part]), frozen(block.neighbor[part]), frozen(block.gap[part])
    seconds = out.size / _INTERPRETED_CELLS_A_SECOND
    if limits.dtype.kind == "f" and spares_compiling(blend_rows, seconds):
        with np.errstate(all="ignore"):  # The same source, run by Python.
            blend_rows.py_func(frozen(pool, limits.dtype), *steps, limits, blended)  # type: ignore[attr-defined]
    else:
        blend_rows(frozen(pool, limits.dtype), *steps, limits, blended)
    if blended is not out:
        out[...] = blended


def cast(values: np.ndarray, base: np.ndarray) -> np.ndarray:
    """Computed floats in the type of their base rows' cells, which stay where either is blank."""
    values = np.where(np.isnan(values) | (base != base), base, values)
    low, high = limits_of(base.dtype).astype(np.float64)
    if base.dtype.kind != "f":
        # The float nearest a 64-bit type's greatest value lies beyond it.
        values, high = np.rint(values), np.nextafter(high, 0) if high > 2**53 else high
    return values.clip(low, high).astype(base.dtype)


def _grain(ticks: np.ndarray, dtype: np.dtype) -> int:
    """The ticks in the coarsest unit that the values are whole numbers of, so dates stay dates."""
    unit: Any = np.datetime_data(dtype)[0]
    if unit in ("Y", "M"):
        return 1
    sizes = (int(np.timedelta64(1, grain) // np.timedelta64(1, unit)) for grain in _GRAINS)
    return next((size for size in sizes if size and not ((ticks - ticks[0]) % size).any()), 1)


def numbers(block: Synthetic, column: int, pool: np.ndarray) -> np.ndarray:
    """The block's cells of a column of numbers, whose pool rows hold `pool`."""
    if isinstance(block, Literal):
        return cast(block.values[:, block.place_of[column]], pool[block.base])
    assert isinstance(block, Blend)
    blended = np.empty((len(block), 1), pool.dtype)
    blend_into(blended, pool[:, None], block)
    return blended[:, 0]


def _times(block: Synthetic, column: int, pool: Values) -> np.ndarray:
    dtype: Any = pool.data.dtype
    filled = pool.data[~pool.blank]
    ticks = np.where(pool.blank, filled[0], pool.data).view(np.int64)
    grain = _grain(ticks, dtype)
    if isinstance(block, Literal):
        days = block.values[:, block.place_of[column]] - Values(filled[:1]).as_floats()
        per_day = np.timedelta64(1, "D") / np.diff(np.array([0, grain]).view(dtype))[0]
        grains = cast(days * per_day, ticks[block.base] // grain - ticks[0] // grain)
        grains += ticks[0] // grain
    else:
        grains = numbers(block, column, ticks // grain)
    return (grains * grain + ticks[0] % grain).view(dtype)


def _local_days(block: Synthetic, column: int, pool: Values, zone: str) -> np.ndarray | None:
    """Dates at one local time of day keep it, though clock changes make some days 23 hours long."""
    utc = pl.Series(pool.data.astype(np.result_type(pool.data, "M8[ms]")))
    local = utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None)
    if local.dt.time().drop_nulls().n_unique() > 1:
        return None
    made = pl.Series(_times(block, column, Values(local.to_numpy())))
    made = made.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    return (
        made.dt.convert_time_zone("UTC")
        .fill_null(utc.dt.replace_time_zone("UTC").gather(block.base))
        .to_numpy()
        .astype(pool.data.dtype)
    )


def new_vectors(block: Blend, pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places in the block whose base row has a vector, and theirs."""
    places = np.flatnonzero(~np.isnan(pool).all(axis=1)[block.base])
    blended = np.empty((len(block), pool.shape[1]), pool.dtype)
    blend_into(blended, pool, block)
    return places, blended if len(places) == len(block) else blended[places]


def computes(block: Synthetic, column: int) -> bool:
    """Whether the block computes this column, given that it is not categorical by type."""
    return column not in block.donors and (
        not isinstance(block, Literal) or column in block.place_of
    )


def new_cells(
    block: Synthetic, column: int, pool: Values, zone: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The places in the block that have no blank parent, and their cells."""
    blank = pool.blank
    unusable = blank[block.base]
    if isinstance(block, Blend):
        unusable |= blank[block.neighbor]
    places = np.flatnonzero(~unusable)
    if not len(places):
        return places, pool.data[:0]
    if pool.data.dtype.kind in "mM":
        days = None if zone in (None, "UTC") else _local_days(block, column, pool, str(zone))
        return places, (_times(block, column, pool) if days is None else days)[places]
    return places, numbers(block, column, pool.data)[places]
