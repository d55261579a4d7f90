"""Printing. Results go to standard output; progress, notes and errors to standard error."""

import logging
import re
import signal
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from lopsided._runtime.messages import as_options
from lopsided._runtime.progress import Advance, listening
from lopsided.exceptions import InputError, ParameterError
lazy from lopsided._dask import connected
lazy from lopsided._runtime.threads import using_jobs

# A table's text must not steer the terminal or turn a line around.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

STARTED = ContextVar[float]("started")  # When the command's work began.

_SHOW_AFTER = 0.4  # Seconds; shorter steps would only flicker.


def say(text: str, *, is_note: bool = False) -> None:
    stream = sys.stderr if is_note else sys.stdout
    if stream is None:  # It was closed when the command started.
        return
    visible = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print(visible.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def note(*lines: str) -> None:
    with suppress(OSError):  # Work goes on when nobody is left to read of it.
        for line in lines:
            say(as_options(" ".join(line.splitlines())), is_note=True)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End on one line, not a traceback, for whatever the user can put right."""
    try:
        yield
    except (InputError, ParameterError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        note("Error: there is not enough memory for this table.")
        sys.exit(1)


class _Once(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            note(line)

    def emit(self, record: logging.LogRecord) -> None:
        self.say(record.getMessage())


@contextmanager
def working(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    """Within this block, warnings are single lines and long steps get progress bars."""

    STARTED.set(time.monotonic())
    if jobs == 0:
        raise InputError("--jobs needs at least 1 core, or -1 for all.")
    once, log = _Once(), logging.getLogger("lopsided")
    log.setLevel(logging.INFO)
    log.addHandler(once)
    try:
        with warnings.catch_warnings(), using_jobs(jobs), _progress_bars(), _tidy_on_stop():
            warnings.showwarning = lambda message, *_, **__: once.say(f"Warning: {message}")
            if scheduler is None:
                yield
                return

            with connected(scheduler):
                yield
    finally:
        log.removeHandler(once)


@contextmanager
def _tidy_on_stop() -> Iterator[None]:
    """Being told to stop unwinds as Ctrl-C does, which removes half-written files."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, a hang-up stays ignored.
    heeded = [number for number in stops if signal.getsignal(number) != signal.SIG_IGN]
    before = {
        each: signal.signal(each, lambda number, _: sys.exit(128 + number)) for each in heeded
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _progress_bars() -> Iterator[None]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return

    class Bars(Progress):
        def make_tasks_table(self, tasks: Iterable[Any]) -> Any:
            now = time.monotonic()
            return super().make_tasks_table(t for t in tasks if now - t.start_time > _SHOW_AFTER)

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bars = Bars(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    @contextmanager
    def bar(description: str, total: int | None) -> Iterator[Advance]:
        task = bars.add_task(description, total=total)
        bars.start()
        try:
            yield lambda done: bars.advance(task, done)
        finally:
            bars.remove_task(task)
            if not bars.tasks:  # Results print between steps, where no bar may redraw over them.
                bars.stop()

    with listening(bar):
        yield
