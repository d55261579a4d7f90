"""Run tasks on whichever scheduler Dask is set to use.

Whatever a task needs is part of its graph, never scattered, so a lost worker's share is redone.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle

import cloudpickle
import dask
from dask.delayed import Delayed
from dask.distributed import Client, default_client

from lopsided._runtime.threads import spans, thread_count, using_jobs
from lopsided._runtime.workers import using_cluster
from lopsided.exceptions import InputError

_TASKS_A_THREAD = 32  # In one graph; more would only pile up results.
_PATIENCE = 10  # Seconds.
# The held rows travel in the graph on purpose.
_QUIET = {"distributed.admin.large-graph-warning-threshold": "100GB"}


def shared(value: object) -> Delayed:
    """A node that gives `value` to many tasks. As bytes, the scheduler need not understand it."""
    return dask.delayed(pickle.loads)(cloudpickle.dumps(value))


def task(work: Delayed | Callable[..., object], given: object, *inputs: Delayed) -> Delayed:
    """A node for `work(*inputs, given)`, where `work` and `inputs` may be nodes."""
    return dask.delayed(_run)(work, cloudpickle.dumps(given), *inputs)


def _run[Result](work: Callable[..., Result], given: bytes, *inputs: object) -> Result:
    with using_jobs(1):  # Dask runs a task on each thread already.
        return work(*inputs, pickle.loads(given))


def _client() -> Client | None:
    try:
        return default_client()
    except ValueError:
        return None


class DaskCluster:
    @staticmethod
    def is_remote() -> bool:
        return _client() is not None

    @property
    def size(self) -> int:
        client = _client()
        return thread_count() if client is None else max(1, sum(client.nthreads().values()))

    def map[Result](
        self,
        work: Callable[..., Result],
        items: Sequence[object],
        inputs: Sequence[Delayed] | None = None,
    ) -> Iterator[Result]:
        """With `inputs`, each task first gets the result of its node there."""
        size, pickled = self.size, cloudpickle.dumps(work)
        first = [()] * len(items) if inputs is None else list(zip(inputs))
        # Tasks go where their inputs are, so a single copy would draw them all to one worker.
        copies = [dask.delayed(pickle.loads)(pickled) for _ in range(min(size, len(items)))]
        for span in spans(len(items), _TASKS_A_THREAD * size):
            triples = zip(cycle(copies), items[span], first[span], strict=False)
            tasks = [task(copy, item, *nodes) for copy, item, nodes in triples]
            with dask.config.set(_QUIET):
                results = dask.compute(*tasks)
            yield from results


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Within this block, blocks and candidates go to the workers of that scheduler."""
    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r} ({error}).") from None
    with client, using_cluster(DaskCluster()):
        try:
            client.wait_for_workers(1, timeout=3 * _PATIENCE)
        except TimeoutError:
            raise InputError(f"The scheduler at {address!r} has no workers.") from None
        yield
