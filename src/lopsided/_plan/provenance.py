"""Where each output row came from."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from lopsided._data import take_rows
from lopsided._plan.blocks import Blend, Block, Plan, Synthetic, Take
from lopsided._runtime.typing import VectorLike
from lopsided.exceptions import InputError


class Provenance:
    """Where each output row of a sampler came from, as its `provenance_` holds it.

    Input rows are numbered from 0 by position.

    Parameters
    ----------
    plan : Plan
        What the sampler decided.
    n_input_rows : int
        The rows that it was given.

    Examples
    --------
    >>> from lopsided.over_sampling import SMOTE
    >>> smote = SMOTE(k_neighbors=1, random_state=0)
    >>> X, y = smote.fit_resample([[0.0], [1.0], [7.0], [8.0], [9.0]], [1, 1, 0, 0, 0])
    >>> smote.provenance_.synthetic.tolist()
    [False, False, False, False, False, True]
    >>> int(smote.provenance_.base[-1]), int(smote.provenance_.neighbor[-1])
    (0, 1)
    """

    def __init__(self, plan: Plan, n_input_rows: int) -> None:
        self._plan, self._n_input_rows = plan, n_input_rows

    def __len__(self) -> int:
        return len(self._plan)

    def __repr__(self) -> str:
        return f"<Provenance of {len(self):,} rows, {self.synthetic.sum():,} synthetic>"

    def _collect(self, entries: Callable[[Block], np.ndarray | int], dtype: type) -> np.ndarray:
        collected: np.ndarray = np.empty(len(self), dtype)
        for span, block in self._plan:
            collected[span] = entries(block)
        return collected

    @cached_property
    def synthetic(self) -> np.ndarray:
        """True for rows whose values were computed."""
        return self._collect(lambda block: isinstance(block, Synthetic), bool)

    @cached_property
    def repeated(self) -> np.ndarray:
        """True for the extra copies that random over-sampling adds."""
        return self._collect(lambda block: isinstance(block, Take) and block.repeats, bool)

    @property
    def base(self) -> np.ndarray:
        """The input row that a row copies or starts from; for a centroid, the nearest one."""
        return self._plan.sources

    @cached_property
    def neighbor(self) -> np.ndarray:
        """The input row that a synthetic row steps towards, or -1."""
        return self._collect(
            lambda block: block.pool[block.neighbor] if isinstance(block, Blend) else -1, np.int64
        )

    @cached_property
    def gap(self) -> np.ndarray:
        """The share of the way from `base` to `neighbor`; negative leads away; else 0."""
        return self._collect(lambda block: block.gap if isinstance(block, Blend) else 0, float)

    def carry(self, values: Any) -> Any:
        """Give each output row its base row's value, such as its group.

        Parameters
        ----------
        values : array-like or table
            One for each input row.

        Returns
        -------
        array-like or table
            One for each output row, in the same container.
        """
        if len(values) != self._n_input_rows:
            raise InputError(
                f"There are {len(values):,} values for {self._n_input_rows:,} input rows."
            )
        return take_rows(values, self.base)

    def carry_weights(self, weights: VectorLike) -> np.ndarray:
        """Weights for the output rows; a synthetic row's lies between its parents'.

        Parameters
        ----------
        weights : array-like of shape (n_samples,)
            One for each input row.

        Returns
        -------
        ndarray
            One for each output row.
        """
        weights = np.asarray(weights, float)
        start = self.carry(weights)
        return start + self.gap.clip(0, 1) * (weights[self.neighbor] - start)
