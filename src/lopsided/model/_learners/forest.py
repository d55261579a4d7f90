"""Extremely randomised trees, whose leaves add up in log-odds as a booster's do."""

import numpy as np

from lopsided._runtime.odds import logit
from lopsided._runtime.threads import end_if_abandoned
from lopsided.model._learners.binning import Bins
from lopsided.model._predictors import LEAF, Trees, count_outputs
from lopsided.model._rows import Sample
lazy from lopsided._kernels.forest import NODE, Room, grow_random_tree

_MOST_RARE_LEAVES = 700  # Roughly, in a tree. More would only make the model large and slow.
_SMALL_TABLE = 12_000  # Below so many rows, trees are cheap and noisy, and more are grown.
_PRIOR_ROWS = 2.0  # A leaf is drawn to the usual shares as if it had so many more rows.


def fit_forest(sample: Sample, seed: int, *, trees: int, leaf: int) -> Trees:
    used, size = sample.columns.in_order(sample.columns.is_used), len(sample.codes)
    matrix, width = sample.matrix.take(used, axis=1), len(sample.classes)
    edges = Bins.even(matrix)
    bins, codes = edges.of(matrix), sample.targets.astype(np.uint8)
    weights = np.ones(size) if sample.weights is None else sample.weights
    room = Room(
        weights=np.ceil(weights * 2**30 / weights.sum()).astype(np.int64),
        packed=np.empty(size, np.int64),
        cells=np.empty(size, np.uint8),
        spare=np.empty(size + 1, np.uint32),
        rows=np.empty(size, np.uint32),
        columns=np.arange(len(used)),
        random=np.random.SeedSequence(seed).generate_state(1, np.uint64),
    )
    tries = int(np.ceil(max(len(used) ** 0.5, min(len(used) / 4, 12))))
    leaf = max(leaf, round((size - np.bincount(codes).max()) / _MOST_RARE_LEAVES))
    trees = round(trees * float(np.clip(_SMALL_TABLE / size, 1, 3)))
    nodes, grown, values = np.zeros(2 * size, NODE), [], []
    for _ in range(trees):
        end_if_abandoned()
        room.rows[:] = np.arange(size)
        grown.append(nodes[: grow_random_tree(bins, codes, room, tries, leaf, nodes)].copy())
        starts = grown[-1]["start"][grown[-1]["left"] == LEAF]
        order = starts.argsort()
        leaves = order.repeat(np.diff(starts[order], append=size))
        mass = np.bincount(
            leaves * width + codes[room.rows], weights[room.rows], len(starts) * width
        )
        mass = mass.reshape(-1, width) + _PRIOR_ROWS * sample.shares
        values.append(logit(mass[:, -count_outputs(width) :] / mass.sum(axis=1, keepdims=True)))
    sizes, base = np.array(list(map(len, grown))), np.zeros(count_outputs(width))
    found = edges.trees(
        np.concatenate(grown), sizes, np.concatenate(values) / trees, base, 0 * sizes
    )
    return found.on_columns(used)
