"""Step from one row towards another, in the rows' own type."""

import numpy as np
from numba import types
from numba.extending import overload

from lopsided._kernels import kernel


def _between_floats(start, end, gap, limits):  # type: ignore[no-untyped-def]
    # A blank or infinite parent leaves no line to step along.
    value = start + gap * (end - start)
    return value if abs(value) <= limits[1] else np.float64(start)


def _between_integers(start, end, gap, limits):  # type: ignore[no-untyped-def]
    # Unsigned differences are exact over the whole range of every type, which floats are not.
    origin = np.uint64(start)
    span = np.uint64(max(start, end)) - np.uint64(min(start, end))
    upwards = (end > start) == (gap >= 0)
    room = span
    if gap < 0:
        room = np.uint64(limits[1]) - origin if upwards else origin - np.uint64(limits[0])
    step = min(np.uint64(min(abs(gap) * span + 0.5, 2.0**64 - 2048)), room)
    return origin + step if upwards else origin - step


def _between(start: float, end: float, gap: float, limits: np.ndarray) -> float:
    """`start + gap * (end - start)`, rounded to the type and kept within `limits`."""
    return _between_floats(start, end, gap, limits)  # Python is given only floats.


@overload(_between, jit_options={"forceinline": True, "_nrt": False})  # type: ignore[typeddict-unknown-key]
def _for_type(start, end, gap, limits):  # type: ignore[no-untyped-def]
    return _between_floats if isinstance(start, types.Float) else _between_integers


@kernel
def blend_rows(
    pool: np.ndarray,
    base: np.ndarray,
    neighbor: np.ndarray,
    gap: np.ndarray,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    if pool.shape[1] == 1:
        for row in range(len(base)):
            start, end = pool[np.uint64(base[row]), 0], pool[np.uint64(neighbor[row]), 0]
            out[row, 0] = _between(start, end, gap[row], limits)
        return
    for row in range(len(base)):
        starts, ends, step, blended = pool[base[row]], pool[neighbor[row]], gap[row], out[row]
        for column in range(len(blended)):
            blended[column] = _between(starts[column], ends[column], step, limits)


@kernel
def blend_sparse_rows(
    pool: tuple[np.ndarray, np.ndarray, np.ndarray],
    base: np.ndarray,
    neighbor: np.ndarray,
    gap: np.ndarray,
    limits: np.ndarray,
    out: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """The same for compressed rows: (values, columns, starts).

    The pool's values start with an extra 0, and its columns end with one.
    """
    (values, columns, starts), (out_values, out_columns, out_starts) = pool, out
    count = 0
    for row in range(len(base)):
        a, a_stop = starts[base[row]], starts[base[row] + 1]
        b, b_stop = starts[neighbor[row]], starts[neighbor[row] + 1]
        while (a < a_stop) | (b < b_stop):
            # Branchless: these comparisons would be mispredicted half the time.
            column_a = columns[np.uint64(a)] + ((a == a_stop) << 32)
            column_b = columns[np.uint64(b)] + ((b == b_stop) << 32)
            in_a, in_b = column_a <= column_b, column_b <= column_a
            start, end = values[np.uint64((a + 1) * in_a)], values[np.uint64((b + 1) * in_b)]
            out_values[np.uint64(count)] = _between(start, end, gap[row], limits)
            out_columns[np.uint64(count)] = min(column_a, column_b)
            count += out_values[np.uint64(count)] != 0
            a += in_a
            b += in_b
        out_starts[row + 1] = count
