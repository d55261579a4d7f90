"""A plan says which rows to keep and which to make. It holds all the randomness."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Take:
    """Source rows, unchanged. `repeats` marks extra copies of rows that the plan also keeps."""

    rows: np.ndarray | range
    repeats: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def sources(self) -> np.ndarray:
        rows = self.rows
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows

    def select(self, positions: np.ndarray) -> Take:
        return replace(self, rows=self.sources[positions])


@dataclass(frozen=True, kw_only=True)
class Synthetic:
    """New rows, each of the class of its base row.

    `pool` lists the source rows involved, and the other fields hold positions in it. A column in
    `donors` is copied from those rows. Other categories, and blanks, come from the base row.
    """

    pool: np.ndarray
    base: np.ndarray
    donors: Mapping[int, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.base)

    @property
    def sources(self) -> np.ndarray:
        return self.pool.take(self.base)

    @property
    def nearer(self) -> np.ndarray:
        """Each row's nearer parent."""
        return self.base

    def columns_by_donors(self) -> list[tuple[list[int], np.ndarray]]:
        """Thousands of columns may share one array of donors."""
        shared: dict[int, tuple[list[int], np.ndarray]] = {}
        for column, rows in self.donors.items():
            shared.setdefault(id(rows), ([], rows))[0].append(column)
        return list(shared.values())

    def select(self, positions: np.ndarray) -> Synthetic:
        donors: dict[int, np.ndarray] = {}
        for columns, rows in self.columns_by_donors():
            donors |= dict.fromkeys(columns, rows[positions])
        return replace(self, base=self.base[positions], donors=donors)


@dataclass(frozen=True, kw_only=True)
class Blend(Synthetic):
    """Rows at `gap` of the way from the base row to the neighbour; a negative gap leads away."""

    neighbor: np.ndarray
    gap: np.ndarray

    @property
    def nearer(self) -> np.ndarray:
        return np.where(self.gap < 0.5, self.base, self.neighbor)

    def select(self, positions: np.ndarray) -> Synthetic:
        chosen = {"neighbor": self.neighbor[positions], "gap": self.gap[positions]}
        return replace(super().select(positions), **chosen)


@dataclass(frozen=True, kw_only=True)
class Literal(Synthetic):
    """Rows whose `columns` take computed `values`, in the units of `View.numbers`."""

    columns: list[int]
    values: np.ndarray

    @cached_property
    def place_of(self) -> dict[int, int]:
        return {column: place for place, column in enumerate(self.columns)}

    def select(self, positions: np.ndarray) -> Synthetic:
        return replace(super().select(positions), values=self.values[positions])  # type: ignore[call-arg]


Block = Take | Synthetic


@dataclass(frozen=True)
class LazyBlock:
    """Added rows, too many to plan at once. `make(i)` gives the i-th stretch of them, at any time.

    All start from the source rows in `pool`.
    """

    pool: np.ndarray
    lengths: list[int]
    make: Callable[[int], Block]

    @classmethod
    def of(cls, block: Block | LazyBlock) -> LazyBlock:
        if isinstance(block, LazyBlock):
            return block
        pool = block.pool if isinstance(block, Synthetic) else np.unique(block.sources)
        return cls(pool, [len(block)], lambda _: block)

    def __len__(self) -> int:
        return sum(self.lengths)

    def in_pool(self, stretch: int) -> Block:
        """A stretch, as a block for a table that holds the pool alone."""
        block = self.make(stretch)
        if isinstance(block, Synthetic):
            return replace(block, pool=np.arange(len(self.pool)))
        return replace(block, rows=self.pool.searchsorted(block.sources))


def _expanded(part: Block | LazyBlock) -> Iterator[Block]:
    return map(part.make, range(len(part.lengths))) if isinstance(part, LazyBlock) else iter([part])


class Plan:
    """Blocks of output rows, in order."""

    def __init__(self, *parts: Block | LazyBlock) -> None:
        self.parts = [part for part in parts if len(part)]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    @property
    def blocks(self) -> Iterator[Block]:
        return (block for part in self.parts for block in _expanded(part))

    def __iter__(self) -> Iterator[tuple[slice, Block]]:
        """Each block with the output rows that it fills."""
        start = 0
        for block in self.blocks:
            yield slice(start, start + len(block)), block
            start += len(block)

    @property
    def only_takes(self) -> bool:
        return all(isinstance(block, Take) for block in self.blocks)

    @cached_property
    def sources(self) -> np.ndarray:
        """For each output row, the source row that it copies or starts from."""
        parts = [block.sources for block in self.blocks]
        return parts[0] if len(parts) == 1 else np.concatenate(parts or [np.empty(0, np.int64)])

    def select(self, positions: np.ndarray) -> Plan:
        """The plan for some of this plan's output rows, in the order given."""
        starts = np.array([span.start for span, _ in self])
        owners = np.searchsorted(starts, positions, side="right") - 1
        cuts = np.flatnonzero(np.diff(owners)) + 1
        runs = zip(owners[np.append(0, cuts)], np.split(positions, cuts), strict=True)
        blocks = list(self.blocks)
        return Plan(*(blocks[owner].select(run - starts[owner]) for owner, run in runs))
