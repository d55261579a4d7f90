"""Add up, column by column, how differently two rows' categories mix the classes."""

import numpy as np

from lopsided._kernels import kernel


@kernel
def add_column(
    shares: np.ndarray,
    asked: np.ndarray,
    present: np.ndarray,
    positions: np.ndarray,
    norm: int,
    power: int,
    lookup: np.ndarray,
    distances: np.ndarray,
) -> None:
    """`asked` holds the queries' levels, and `present[positions]` those of the other rows."""
    for query in range(len(asked)):
        own = shares[asked[query]]
        for at in range(len(present)):
            other, total = shares[present[at]], 0.0
            for code in range(len(own)):
                difference = abs(own[code] - other[code])
                total += difference if norm == 1 else difference**norm
            total = total if norm == 1 else total ** (1 / norm)
            lookup[at] = total * total if power == 2 else total**power
        line = distances[query]
        for row in range(len(positions)):
            line[row] += lookup[positions[row]]
