"""Cut a target into rare and common ranges, then shrink the common ones and grow the rare."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lopsided._data import View
from lopsided._plan import Block, Literal, Plan, Take, write_vector
from lopsided._runtime.parameters import either, instance_of, one_of, real
from lopsided._runtime.typing import VectorLike
from lopsided._sampling.fields import Seeded, constructor
from lopsided._sampling.other_targets import TargetSampler
from lopsided._sampling.sampler import check_output_fits
from lopsided._sampling.seeds import generator
from lopsided._sampling.strategy import apportion
from lopsided.exceptions import InputError, ParameterError
from lopsided.regression._relevance import RELEVANCE, Relevance, read_numbers, relevance_of


class Range(NamedTuple):
    """A stretch of the target, with its rows before and after resampling."""

    low: float
    high: float
    is_rare: bool
    before: int
    after: int


class Target(NamedTuple):
    given: VectorLike
    values: np.ndarray
    members: list[np.ndarray]  # The rising rows of each range.


@dataclass(frozen=True, kw_only=True)
class Jittered(Literal):
    """Computed rows that have a computed `target` too."""

    target: np.ndarray


@constructor
class RangeSampler(Seeded, TargetSampler[Target]):
    """The output has the kept rows in their order, then the added ones, range by range."""

    _rules = {
        "sampling_strategy": either(one_of("balance", "extreme"), instance_of(list)),
        "relevance": RELEVANCE,
        "threshold": real(0, 1, above=True),
    }
    _grows = _shrinks = True

    sampling_strategy: str | list[float] = "balance"
    relevance: Relevance = "auto"
    threshold: float = 0.5

    def _read_target(self, y: VectorLike) -> Target:
        values = read_numbers(y)
        order = values.argsort()
        is_rare = (relevance_of(values, self.relevance) >= self.threshold)[order]
        if is_rare.all() or not is_rare.any():
            raise InputError(
                f"{'Every' if is_rare.any() else 'No'} value of y has a relevance of "
                f"{self.threshold:g} or more, so no range is rarer than the rest. Say what matters "
                "with `relevance`, such as {50: 0, 90: 1} for high values."
            )
        cuts = np.flatnonzero(np.diff(is_rare)) + 1
        runs, is_rare = np.split(order, cuts), is_rare[np.append(0, cuts)]
        before = np.array([len(run) for run in runs])
        after = self._sizes(before, is_rare)
        # A rare range never shrinks, and a common one never grows or goes.
        after = np.where(is_rare, np.maximum(after, before), after.clip(1, before))
        after = np.where(np.where(is_rare, self._grows, self._shrinks), after, before)
        self.ranges_ = [
            Range(float(values[run[0]]), float(values[run[-1]]), bool(rare), len(run), int(size))
            for run, rare, size in zip(runs, is_rare, after, strict=True)
        ]
        return Target(y, values, [np.sort(run) for run in runs])

    def _sizes(self, before: np.ndarray, is_rare: np.ndarray) -> np.ndarray:
        if isinstance(self.sampling_strategy, list):
            factors = self.sampling_strategy
            if len(factors) != len(before) or not all(map(real(0, 1e6).accepts, factors)):
                raise ParameterError(
                    f"y has {len(before)} ranges, so `sampling_strategy` needs as many factors of "
                    "at least 0, from the lowest range to the highest."
                )
            return np.rint(before * factors).astype(np.int64)
        shares = np.ones(len(before)) if self.sampling_strategy == "balance" else 1 / before
        if self._grows and self._shrinks:
            return apportion(int(before.sum()), shares)
        fixed = is_rare if self._shrinks else ~is_rare
        return np.rint(shares * before[fixed].sum() / shares[fixed].sum()).astype(np.int64)

    def _resample(self, view: View, target: Target) -> tuple[Plan, Any]:
        rng, kept = generator(self.random_state), np.ones(view.table.n_rows, bool)
        check_output_fits(
            view.table, sum(max(each.after - each.before, 0) for each in self.ranges_)
        )
        added: list[Block] = []
        for rows, each in zip(target.members, self.ranges_, strict=True):
            if each.after < each.before:
                kept[rng.permutation(rows)[each.after :]] = False
            elif each.after > each.before:
                added += self._add(view, target, rows, each.after - each.before, rng)
        plan = Plan(Take(np.flatnonzero(kept)), *added)
        return plan, write_vector(Plan(*map(_for_target, plan.blocks)), target.given)

    def _add(
        self, view: View, target: Target, rows: np.ndarray, count: int, rng: np.random.RandomState
    ) -> Iterable[Block]:
        return [Take(rows[rng.randint(0, len(rows), count)], repeats=True)]


def _for_target(block: Block) -> Block:
    if isinstance(block, Jittered):
        return Literal(pool=block.pool, base=block.base, columns=[0], values=block.target[:, None])
    return block if isinstance(block, Take) else replace(block, donors={})
