"""The rows and columns that one member of a bagged ensemble starts from."""

from collections.abc import Mapping
from numbers import Integral
from typing import NamedTuple

import numpy as np
from sklearn.utils.random import sample_without_replacement

from lopsided._data import Labels
from lopsided._runtime.typing import SamplingStrategy
from lopsided._sampling.seeds import generator
from lopsided._sampling.strategy import counts_from


class Subsample(NamedTuple):
    """`size` of the numbers below `population`."""

    population: int
    size: int
    replace: bool

    def make(self, rng: np.random.RandomState) -> np.ndarray:
        if self.replace:
            return rng.randint(0, self.population, self.size)
        if self.size == self.population:
            return np.arange(self.population)
        return sample_without_replacement(self.population, self.size, random_state=rng)


class Bag(NamedTuple):
    """A bag as its seed and sizes: all bags' row numbers could take more memory than the members.

    `forced` rows replace the first ones drawn.
    """

    seed: int
    columns: Subsample
    rows: Subsample
    forced: tuple[int, ...] = ()

    def open(self) -> tuple[np.ndarray, np.ndarray]:
        """The column numbers and the row numbers."""
        rng = generator(self.seed)
        columns, rows = self.columns.make(rng), self.rows.make(rng)
        rows[: len(self.forced)] = self.forced
        return columns, rows

    def with_other_classes(self, only: int, labels: Labels) -> Bag:
        """This bag, which drew the class `only` alone, with a row of each other that fits."""
        rng = generator(self.seed)
        others = [code for code in labels.rarest_first.tolist() if code != only]
        forced = [int(rng.choice(labels.rows(code))) for code in others]
        return self._replace(forced=tuple(forced[: self.rows.size - 1]))


def count_of(amount: float | None, total: float) -> int:
    """A whole number as it is, a float as a share of `total`, and None as all of it."""
    if isinstance(amount, Integral):
        return int(amount)
    return max(1, int(total if amount is None else amount * total))


def strategy_by_code(
    wanted: SamplingStrategy, labels: Labels, codes: np.ndarray, *, capped: bool
) -> SamplingStrategy:
    """`sampling_strategy` for a bag of these class codes, which is how members know the classes.

    A bag holds a chance number of each class. With `capped`, a count that the whole table could
    supply is lowered to what the bag has.
    """
    if callable(wanted):
        wanted = counts_from(wanted, labels.classes[codes])
    if not isinstance(wanted, Mapping):
        return wanted
    held = np.bincount(codes, minlength=len(labels.classes)).tolist()
    by_code = {labels.code_of(label): count for label, count in wanted.items()}
    return {
        code: min(count, held[code]) if capped else count
        for code, count in by_code.items()
        if held[code]
    }
