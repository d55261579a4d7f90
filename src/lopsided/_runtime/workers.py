"""Run work on blocks of a table: a few at a time here, or on a cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from lopsided._runtime.threads import in_pool, thread_count

_MOST_WORKERS = 4  # Each holds a block, so further cores work inside the blocks.


class Cluster(Protocol):
    @property
    def size(self) -> int:
        """How many tasks run at once."""

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Yield `work(item)` in order. `work` is sent once, and a task may run twice."""


_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def current_cluster() -> Cluster | None:
    return _cluster.get()


@contextmanager
def using_cluster(cluster: Cluster | None) -> Iterator[None]:
    token = _cluster.set(cluster)
    try:
        yield
    finally:
        _cluster.reset(token)


def in_workers[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    cluster = current_cluster()
    return in_local_workers(work, items) if cluster is None else cluster.map(work, items)


def in_local_workers[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Yield `work(item)` in order, and never run far ahead of whoever takes the results."""
    if len(items) == 1:  # Counting the cores takes an import that a small job can spare.
        yield work(items[0])
        return
    threads = thread_count()
    workers = min(threads, _MOST_WORKERS, len(items))
    yield from in_pool(work, items, workers, jobs_each=threads // max(workers, 1), ahead=workers)
