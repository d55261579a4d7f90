"""Long work announces its steps here; whoever is listening (the command) draws them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


def step(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Open a step of `total` units (None if unknown); call what it yields with units done."""
    listener = _listener.get()
    return listener(description, total) if listener else nullcontext(lambda done: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
