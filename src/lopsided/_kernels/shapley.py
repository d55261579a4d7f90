"""Exact Shapley values of trees, for many rows at once.

The game is path-dependent TreeSHAP's (Lundberg and others): at a split of a player that is absent,
a row goes both ways, in the shares that the usual rows did. If each player is present with chance
t, a leaf is reached with a product of one factor for each player on its path, and a Shapley value
is the integral over t of that product's derivative by the player's own chance (Owen). The integrand
is a polynomial, so a few Gauss-Legendre points give it exactly. One walk of a tree then serves all
leaves, and every row takes the same steps, which the processor does side by side.
"""

from typing import NamedTuple

import numpy as np

from lopsided._kernels import inlined, kernel
from lopsided._kernels.leaves import LEAF, Nodes

BLOCK_ROWS = 64


class Paths(NamedTuple):
    """For each node, of the step into it from its parent.

    `passed` is the share of usual rows that take it, and `earlier` the node of the same player's
    step before it, or the root. `kept` multiplies `passed` over that player's steps so far. `width`
    counts the players on the fullest path through it, and `reach` is its share of usual rows.
    """

    parent: np.ndarray
    depth: np.ndarray
    player: np.ndarray
    earlier: np.ndarray
    width: np.ndarray
    covers: np.ndarray
    passed: np.ndarray
    kept: np.ndarray
    reach: np.ndarray


class Room(NamedTuple):
    """For each depth of a walk: at each point, the product so far and the sum over the leaves
    below; and whether the row took all steps of the player.
    """

    products: np.ndarray
    sums: np.ndarray
    agrees: np.ndarray


@kernel
def trace_paths(nodes: Nodes, players: np.ndarray, paths: Paths) -> None:
    """`paths` comes with the leaves' covers, and otherwise as it should be at a root."""
    for node in range(len(nodes.feature) - 1, -1, -1):
        if nodes.feature[node] != LEAF:
            paths.covers[node] = paths.covers[nodes.left[node]] + paths.covers[nodes.right[node]]
    for node in range(len(nodes.feature)):
        if nodes.feature[node] == LEAF:
            continue
        player, earlier = players[nodes.feature[node]], node
        while paths.depth[earlier] and paths.player[earlier] != player:
            earlier = paths.parent[earlier]
        is_new = paths.depth[earlier] == 0
        for child in (nodes.left[node], nodes.right[node]):
            passed = paths.covers[child] / paths.covers[node] if paths.covers[node] else 0.5
            paths.parent[child], paths.depth[child] = node, paths.depth[node] + 1
            paths.player[child], paths.earlier[child] = player, earlier
            paths.width[child] = paths.width[node] + is_new
            paths.passed[child], paths.kept[child] = passed, passed * paths.kept[earlier]
            paths.reach[child] = passed * paths.reach[node]
    for node in range(len(nodes.feature) - 1, -1, -1):
        if paths.depth[node]:
            parent = paths.parent[node]
            paths.width[parent] = max(paths.width[parent], paths.width[node])


@inlined
def _enter(
    nodes: Nodes, paths: Paths, node: int, block: np.ndarray, points: np.ndarray, room: Room
) -> None:
    parent, depth, earlier = paths.parent[node], paths.depth[node], paths.earlier[node]
    cells, limit = block[nodes.feature[parent]], nodes.threshold[parent]
    before = room.agrees[paths.depth[earlier]]
    now = room.agrees[depth]
    is_left = nodes.left[parent] == node
    for row in range(len(cells)):
        now[row] = before[row] * ((cells[row] <= limit) == is_left)
    passed = paths.passed[node]
    for at in range(len(points)):
        t = points[at]
        above = room.products[depth - 1, at]
        own = room.products[depth, at]
        sums = room.sums[depth, at]
        # The player's new factor over its old one, by whether the row agreed before and does now.
        inverse = 1 / (paths.kept[earlier] * (1 - t) + t)
        if_before, if_now = paths.kept[node] * (1 - t) * inverse - passed, t * inverse
        for row in range(len(cells)):
            own[row] = above[row] * (passed + before[row] * if_before + now[row] * if_now)
            sums[row] = 0


@inlined
def _leave(
    paths: Paths, node: int, points: np.ndarray, weights: np.ndarray, room: Room, found: np.ndarray
) -> None:
    """A player's term is that of its last step on a path, so each step undoes the one before."""
    depth, earlier = paths.depth[node], paths.earlier[node]
    before, now = room.agrees[paths.depth[earlier]], room.agrees[depth]
    kept, old, line = paths.kept[node], paths.kept[earlier], found[paths.player[node]]
    for at in range(len(points)):
        t, sums, above = points[at], room.sums[depth, at], room.sums[depth - 1, at]
        if_before = -weights[at] * (1 / (1 - t) + (1 - old) / (old * (1 - t) + t))
        if_now = weights[at] * (1 / (1 - t) + (1 - kept) / (kept * (1 - t) + t))
        for row in range(len(line)):
            line[row] += sums[row] * (before[row] * if_before + now[row] * if_now)
        for row in range(len(line)):
            above[row] += sums[row]


@kernel
def add_shapley_values(
    blocks: np.ndarray,
    slopes: np.ndarray,
    nodes: Nodes,
    paths: Paths,
    rules: np.ndarray,
    room: Room,
    found: np.ndarray,
) -> None:
    """Of the sum of the outputs, each times a row's own slope.

    `blocks`, `slopes` and `found` are blocks x (columns, outputs or players) x rows. `rules[n]`
    holds the n points of a quadrature on 0 to 1, and their weights.
    """
    for tree in range(len(nodes.outputs)):
        root = nodes.roots[tree]
        count = (paths.width[root] + 1) // 2
        points, weights = rules[count, 0, :count], rules[count, 1, :count]
        for number in range(len(blocks) if count else 0):
            node = nodes.left[root]
            while node != root:
                _enter(nodes, paths, node, blocks[number], points, room)
                if nodes.feature[node] != LEAF:
                    node = nodes.left[node]
                    continue
                for output in range(nodes.values.shape[1]):
                    value = nodes.values[nodes.left[node], output]
                    slope = slopes[number, nodes.outputs[tree] + output]
                    for at in range(count):
                        own = room.products[paths.depth[node], at]
                        sums = room.sums[paths.depth[node], at]
                        for row in range(len(slope)):
                            sums[row] += value * slope[row] * own[row]
                while node != root:
                    _leave(paths, node, points, weights, room, found[number])
                    parent = paths.parent[node]
                    if node == nodes.left[parent]:
                        node = nodes.right[parent]
                        break
                    node = parent
