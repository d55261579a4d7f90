"""Spread work that releases the GIL over the cores.

Threads live for one call only. A lasting pool, like numba's own, does not survive a fork.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from math import inf
from threading import Event

lazy from joblib import cpu_count

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


class OutOfTime(Exception):
    pass


class Abandoned(BaseException):
    """Like KeyboardInterrupt, it passes the handlers of failed work."""


@cache
def _cores() -> int:
    return int(cpu_count())


def thread_count() -> int:
    """How many threads work may use here."""
    jobs = _jobs.get()
    if jobs is not None:
        return jobs if jobs > 0 else max(1, _cores() + 1 + jobs)
    # joblib tells its workers their share of the machine through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(share), _cores())) if share.isdigit() else _cores()


@contextmanager
def using_jobs(jobs: int | None) -> Iterator[None]:
    """Limit the threads inside the block. -1 means every core; None changes nothing."""
    token = _jobs.set(_jobs.get() if jobs is None else jobs)
    try:
        yield
    finally:
        _jobs.reset(token)


@contextmanager
def thread_pool(threads: int, jobs_each: int) -> Iterator[ThreadPoolExecutor]:
    """On Ctrl-C or an error, it waits only until the running items call `end_if_abandoned`."""
    abandoned = Event()

    def start() -> None:
        _jobs.set(jobs_each)
        _abandoned.set(abandoned)

    pool = ThreadPoolExecutor(threads, initializer=start)
    try:
        yield pool
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def end_if_abandoned() -> None:
    """For long work in a pool's thread, which Ctrl-C does not reach."""
    if (abandoned := _abandoned.get()) is not None and abandoned.is_set():
        raise Abandoned
    if time.time() > _deadline.get():
        raise OutOfTime


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Long work in this thread stops with `OutOfTime` once `time.time` passes the deadline."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def _awaited[Result](future: Future[Result]) -> Result:
    """Waits in steps: once polars is loaded, Ctrl-C no longer breaks into a wait."""
    while not future.done():
        end_if_abandoned()
        with suppress(TimeoutError):
            future.exception(timeout=0.2)
    return future.result()


def in_pool[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, jobs_each: int, ahead: int
) -> Iterator[Result]:
    """Yield `work(item)` in order, with at most `ahead` items begun past the one awaited."""
    if threads <= 1:
        for item in items:
            end_if_abandoned()
            yield work(item)
        return
    running = deque[Future[Result]]()
    with thread_pool(threads, jobs_each) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > ahead:
                yield _awaited(running.popleft())
        while running:
            yield _awaited(running.popleft())


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], *, worthwhile: bool = True
) -> Iterator[Result]:
    """Yield `work(item)` in order. Work started inside `work` stays on that thread."""
    items = list(items)
    threads = min(thread_count(), len(items)) if worthwhile and len(items) > 1 else 1
    yield from in_pool(work, items, threads, jobs_each=1, ahead=len(items))


def run_all[Item](
    work: Callable[[Item], object], items: Iterable[Item], *, worthwhile: bool = True
) -> None:
    """Like `in_threads`, for work that writes its results in place.

    With no results to pass on, the calling thread takes a share, which halves the cost of a call.
    """
    left = deque(items)

    def drain() -> None:
        while True:
            end_if_abandoned()
            try:
                item = left.popleft()
            except IndexError:
                return
            work(item)

    if not worthwhile or len(left) < 2 or (helpers := min(thread_count(), len(left)) - 1) < 1:
        drain()
        return
    with thread_pool(helpers, jobs_each=1) as pool, using_jobs(1):
        running = [pool.submit(drain) for _ in range(helpers)]
        drain()
        for future in running:
            _awaited(future)


def spans(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into slices of at most `size`."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
