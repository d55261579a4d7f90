"""Random draws for added rows: made now, or for a table in blocks, made again when needed.

A generator gives the same numbers in one call as in several, so the rows are the same either way.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

import numpy as np

from lopsided._data import BlockedTable, Table
from lopsided._plan import Block, LazyBlock
from lopsided._runtime.threads import spans

# The random numbers for a span of the added rows.
Draw = Callable[[np.random.RandomState, slice], np.ndarray]


def uniform(rng: np.random.RandomState, span: slice) -> np.ndarray:
    return rng.random_sample(span.stop - span.start)


def below(limit: int) -> Draw:
    return lambda rng, span: rng.randint(0, limit, span.stop - span.start)


def drawn_rows(
    table: Table,
    pool: np.ndarray,
    count: int,
    rng: np.random.RandomState,
    draws: Sequence[Draw],
    make: Callable[[Iterator[np.ndarray]], Block],
) -> Block | LazyBlock:
    """`make` gets the result of each draw in turn, and must take them all."""
    if not isinstance(table, BlockedTable):
        return make(draw(rng, slice(0, count)) for draw in draws)
    stretches = spans(count, table.block_rows)
    states: list[list[np.random.RandomState]] = [[] for _ in stretches]
    for draw in draws:
        for saved, span in zip(states, stretches, strict=True):
            saved.append(deepcopy(rng))
            draw(rng, span)

    def again(at: int) -> Block:
        pairs = zip(draws, states[at], strict=True)
        return make(draw(deepcopy(state), stretches[at]) for draw, state in pairs)

    return LazyBlock(pool, [span.stop - span.start for span in stretches], again)
