"""Boost trees for log loss, leaf by leaf, from histograms of binned columns.

Two things make it quick where a class is rare. A tree's splits are chosen on a sample of the rows,
drawn by the size of their gradients, which passes over most common rows; its leaves' values still
come from all. And a row's gradient and curvature share one integer, so that adding it to a
histogram is one instruction, and subtracting histograms is exact.
"""

from typing import NamedTuple

import numpy as np

from lopsided._kernels import inlined, kernel, not_inlined
from lopsided._kernels.bins import draw, draw_next, partition
from lopsided._kernels.layout import LEAF

AT_ONCE = 4  # Columns, whose additions then do not wait for each other.
_DENSITY, _FEWEST_DRAWN = 4.0, 500  # Rows drawn for each unit of gradient, and in all.
_RANGE = 2.0**30
_LONGEST_STEP = 3.0  # A pure leaf of a rare class would otherwise take one in the hundreds.

NODE = np.dtype(
    [
        *((name, np.int64) for name in ("start", "end", "total", "slot", "column", "bin", "left")),
        *((name, np.float64) for name in ("gain", "low", "high", "middle", "value")),
    ]
)


class Settings(NamedTuple):
    """A tree chooses from `columns`, and if it `is_random`, from one random cut of each."""

    rate: float
    penalty: float
    least_rows: float
    columns: int
    is_random: bool
    most_drawn: int


class Data(NamedTuple):
    """`bins` and `odds` go on past the training rows, for rows that are only followed."""

    bins: np.ndarray
    sizes: np.ndarray
    signs: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    heaviest: float
    odds: np.ndarray


class Room(NamedTuple):
    """`whole` packs every row, and `halves` is the same memory; `packed` is for the drawn rows."""

    slopes: np.ndarray
    curvatures: np.ndarray
    chances: np.ndarray
    whole: np.ndarray
    halves: np.ndarray
    packed: np.ndarray
    rows: np.ndarray
    spare: np.ndarray
    reached: np.ndarray
    columns: np.ndarray
    histograms: np.ndarray
    sums: np.ndarray
    factors: np.ndarray
    random: np.ndarray


@not_inlined
def _sample(data: Data, room: Room, settings: Settings) -> tuple[int, float]:
    """Draw rows, and pack their gradients. Return their count and the packed unit."""
    slopes, curvatures, chances, halves = room.slopes, room.curvatures, room.chances, room.halves
    odds, truth, weights = data.odds, data.truth, data.weights
    one, total = np.float32(1), np.int64(1)
    fine = np.float32(_RANGE / data.heaviest)  # Only a sum of whole numbers is vectorised.
    for row in range(len(slopes)):
        rest = one / (one + odds[row])
        chance = odds[row] * rest
        slopes[row] = weights[row] * (rest if truth[row] else -chance)
        curvatures[row] = weights[row] * chance * rest
        total += np.int32(abs(slopes[row]) * fine)
    mass = float((total + len(slopes)) / fine)
    density = np.float32(min(max(_DENSITY, _FEWEST_DRAWN / mass), settings.most_drawn / mass))
    scale = np.float32(_RANGE / (2 * mass + 1 / density))
    for row in range(len(slopes)):
        halves[2 * row] = np.int32(curvatures[row] * scale)
        halves[2 * row + 1] = np.int32(slopes[row] * scale)
        chances[row] = np.int32(min(abs(slopes[row]) * density, one) * np.float32(65_536))
    # Systematic sampling: a row is drawn where the sum of the chances passes a whole.
    passed, rows = draw(room.random, 65_536), room.rows
    for row in range(len(slopes)):
        rows[np.uint32(passed >> 16)] = row
        passed += chances[row]
    for row in rows[: passed >> 16]:
        weight = scale * max(one, one / (abs(slopes[row]) * density))
        slope, curvature = np.int64(slopes[row] * weight), np.int64(curvatures[row] * weight)
        room.packed[row] = (slope << 32) + curvature
    return passed >> 16, 1 / float(scale)


@not_inlined
def _count(data: Data, room: Room, rows: np.ndarray, histogram: np.ndarray) -> None:
    bins, columns, packed, last = data.bins, room.columns, room.packed, len(room.columns) - 1
    for place in range(0, len(histogram), AT_ONCE):
        a, b = bins[columns[place]], bins[columns[min(place + 1, last)]]
        c, d = bins[columns[min(place + 2, last)]], bins[columns[min(place + 3, last)]]
        for each in range(place, place + AT_ONCE):
            for at in range(data.sizes[columns[min(each, last)]]):
                histogram[each, at] = 0
        in_a, in_b = histogram[place], histogram[place + 1]
        in_c, in_d = histogram[place + 2], histogram[place + 3]
        for at in range(len(rows)):
            row = rows[at]
            both = packed[row]
            in_a[a[row]] += both
            in_b[b[row]] += both
            in_c[c[row]] += both
            in_d[d[row]] += both


@inlined
def _unpacked(both: int) -> tuple[float, float]:
    return float(both >> 32), float(both & 0xFFFFFFFF)


@not_inlined
def _find_split(data: Data, room: Room, settings: Settings, node: np.void, penalty: float) -> None:
    slope, curvature = _unpacked(node["total"])
    least = max(1.0, settings.least_rows * curvature / max(node["end"] - node["start"], 1))
    best = plain = slope * slope / (curvature + penalty)
    for place in range(settings.columns if curvature >= 2 * least else 0):
        column, line = room.columns[place], room.histograms[node["slot"], place]
        first, stop, sign, left = 0, data.sizes[column] - 1, data.signs[column], 0
        if settings.is_random:
            while first < stop and not line[first]:
                first += 1
            while first < stop and not line[stop]:
                stop -= 1
            first += draw(room.random, stop - first)
            stop = min(stop, first + 1)
            for at in range(first):
                left += line[np.uint32(at)]
        for at in range(first, stop):
            left += line[np.uint32(at)]
            g, h = _unpacked(left)
            one, other, rest = h + penalty, curvature - h + penalty, slope - g
            top = g * g * other + rest * rest * one
            if (
                top > best * one * other
                and least <= h <= curvature - least
                and sign * (rest * one - g * other) >= 0
            ):
                best, node["column"], node["bin"] = top / (one * other), column, at
                node["middle"] = (g / one + rest / other) / 2
    node["gain"] = best - plain


@inlined
def _open(node: np.void, start: int, end: int, slot: int, low: float, high: float) -> None:
    node["start"], node["end"], node["slot"], node["left"] = start, end, slot, LEAF
    node["low"], node["high"] = low, high


@not_inlined
def _split(data: Data, room: Room, tree: np.ndarray, parent: int, left: int) -> None:
    """The smaller child is counted into a new slot, and the larger is what its parent's lacks."""
    node, slot = tree[parent], (left + 1) // 2
    start, end, sign = node["start"], node["end"], data.signs[node["column"]]
    cut = start + partition(
        data.bins[node["column"]], node["bin"], room.rows[start:end], room.spare
    )
    small = left + (cut - start > end - cut)
    middle = min(max(node["middle"], node["low"]), node["high"])
    for child in range(left, left + 2):
        side = sign if child > left else -sign
        _open(
            tree[child],
            cut if child > left else start,
            end if child > left else cut,
            slot if child == small else node["slot"],
            middle if side > 0 else node["low"],
            middle if side < 0 else node["high"],
        )
    own, whole = room.histograms[slot], room.histograms[node["slot"]]
    _count(data, room, room.rows[tree[small]["start"] : tree[small]["end"]], own)
    for place in range(min(len(own), len(room.columns))):
        for at in range(data.sizes[room.columns[place]]):
            whole[place, at] -= own[place, at]
    node["left"] = left


@not_inlined
def _grow(
    data: Data, room: Room, settings: Settings, tree: np.ndarray, count: int, unit: float
) -> int:
    """On the `count` rows that were drawn. Return the count of nodes."""
    for place in range(settings.columns):
        draw_next(room.random, room.columns, place)
    _open(tree[0], 0, count, 0, -_LONGEST_STEP, _LONGEST_STEP)
    _count(data, room, room.rows[:count], room.histograms[0])
    searched, size = 0, 1
    while size < len(tree):
        best = 0
        for at in range(size):
            node = tree[at]
            if at >= searched:
                node["total"] = 0
                for each in room.histograms[node["slot"], 0, : data.sizes[room.columns[0]]]:
                    node["total"] += each
                _find_split(data, room, settings, node, settings.penalty / unit)
                node["gain"] *= unit
            if node["left"] == LEAF and (
                tree[best]["left"] != LEAF or node["gain"] > tree[best]["gain"]
            ):
                best = at
        if tree[best]["gain"] <= 0:
            break
        _split(data, room, tree, best, size)
        searched, size = size, size + 2
    return size


@not_inlined
def _apply(data: Data, room: Room, settings: Settings, tree: np.ndarray, unit: float) -> None:
    """Send every row down the tree, set the leaves' values, and move the rows' odds by them."""
    reached, factors, odds = room.reached, room.factors, data.odds
    sums, whole = room.sums, room.whole
    for row in range(len(reached)):
        reached[row] = 0
    for at in range(len(tree)):
        if tree[at]["left"] != LEAF:
            cells, here = data.bins[tree[at]["column"]], np.uint8(at)
            left, last = np.uint8(tree[at]["left"] - at), np.uint8(tree[at]["bin"])
            for row in range(len(reached)):
                step = np.uint8(left + (cells[row] > last))
                reached[row] += step if reached[row] == here else np.uint8(0)
    for at in range(len(tree)):
        sums[at] = 0
    for row in range(len(whole)):
        sums[reached[row]] += whole[row]
    for at in range(len(tree)):
        node, (slope, curvature) = tree[at], _unpacked(sums[at])
        newton = slope / (curvature + settings.penalty / unit)
        node["value"] = settings.rate * min(max(newton, node["low"]), node["high"])
        factors[at] = np.exp(node["value"])
    for row in range(len(reached)):
        odds[row] *= factors[reached[row]]
    for row in range(len(reached)):
        odds[row] = min(max(odds[row], np.float32(1e-15)), np.float32(1e15))


@kernel
def boost(data: Data, room: Room, settings: Settings, trees: np.ndarray, sizes: np.ndarray) -> None:
    """Fill each line of `trees` with at most 255 nodes, and `sizes` with their counts."""
    for number in range(len(trees)):
        count, unit = _sample(data, room, settings)
        sizes[number] = _grow(data, room, settings, trees[number], count, unit)
        _apply(data, room, settings, trees[number, : sizes[number]], unit)
