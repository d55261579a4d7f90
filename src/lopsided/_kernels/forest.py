"""Grow an extremely randomised tree (Geurts, Ernst and Wehenkel) on binned columns."""

from typing import NamedTuple

import numpy as np

from lopsided._kernels import inlined, kernel
from lopsided._kernels.bins import draw, draw_next, partition
from lopsided._kernels.layout import LEAF

NODE = np.dtype([(name, np.int32) for name in ("start", "end", "column", "bin", "left")])


class Room(NamedTuple):
    """`weights` are the rows' as whole numbers; the next three follow one node's rows."""

    weights: np.ndarray
    packed: np.ndarray
    cells: np.ndarray
    spare: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    random: np.ndarray


@inlined
def _purity(both: int) -> float:
    """Gini's impurity times the weight, up to its sign and a constant."""
    return float(both >> 32) ** 2 / (both & 0xFFFFFFFF)


@inlined
def _choose(
    bins: np.ndarray, codes: np.ndarray, room: Room, tries: int, least: int, node: np.void
) -> bool:
    """Each node tells one class from the rest: that of a random row."""
    rows, packed, cells = room.rows[node["start"] : node["end"]], room.packed, room.cells
    chosen, total, best = codes[rows[draw(room.random, len(rows))]], 0, 0.0
    for at in range(len(rows)):
        packed[at] = room.weights[rows[at]] * (1 + ((codes[rows[at]] == chosen) << 32))
        total += packed[at]
    if total >> 32 == total & 0xFFFFFFFF:
        return False
    for place in range(len(room.columns)):
        column, low, high = draw_next(room.random, room.columns, place), np.uint8(255), np.uint8(0)
        line = bins[column]
        for at in range(len(rows)):
            cells[at] = line[rows[at]]
        for at in range(len(rows)):
            low, high = min(low, cells[at]), max(high, cells[at])
        if low == high:
            continue
        last, left, count = np.uint8(low + draw(room.random, int(high - low))), 0, 0
        for at in range(len(rows)):
            left += packed[at] if cells[at] <= last else 0
            count += cells[at] <= last
        purity = _purity(left) + _purity(total - left)
        if least <= count <= len(rows) - least and purity > best:
            best, node["column"], node["bin"] = purity, column, last
        if not (tries := tries - 1):
            break
    return best > 0


@kernel
def grow_random_tree(
    bins: np.ndarray, codes: np.ndarray, room: Room, tries: int, least: int, tree: np.ndarray
) -> int:
    """Return the count of nodes. A leaf's rows lie in `room.rows`, from its start to its end."""
    tree[0]["start"], tree[0]["end"], size, at = 0, len(room.rows), 1, 0
    while at < size:
        node = tree[at]
        start, end, node["left"], at = node["start"], node["end"], LEAF, at + 1
        if end - start >= 2 * least and _choose(bins, codes, room, tries, least, node):
            cut = start + partition(
                bins[node["column"]], node["bin"], room.rows[start:end], room.spare
            )
            tree[size]["start"], tree[size]["end"] = start, cut
            tree[size + 1]["start"], tree[size + 1]["end"] = cut, end
            node["left"], size = size, size + 2
    return size
