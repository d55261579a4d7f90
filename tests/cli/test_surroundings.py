"""Closed streams and hang-ups lose no work and leave no litter."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from lopsided._jobs import planned_rows
from tests.cli.running import run

COMMAND = [sys.executable, "-m", "lopsided"]
RESAMPLE = ["resample", "loans.csv", "--target", "status", "--method", "smote", "--output", "o.csv"]


def test_a_closed_pipe_does_not_lose_the_model(loans):
    words = ["compare", "loans.csv", "--target", "status", "--time-limit", "0.01", "--model", "m"]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert Path("m").exists()


def test_a_closed_error_stream_stops_nothing(loans):
    done = subprocess.run(["sh", "-c", 'exec "$@" 2>&-', "-", *COMMAND, *RESAMPLE])
    assert done.returncode == 0 and Path("o.csv").exists()


def test_a_hang_up_leaves_no_partial_file(loans, monkeypatch):
    before = signal.signal(signal.SIGHUP, lambda *_: None)
    monkeypatch.setattr(planned_rows, "write_table", lambda *_: os.kill(os.getpid(), signal.SIGHUP))
    done = run(*RESAMPLE, "--jobs", 1)
    signal.signal(signal.SIGHUP, before)
    assert (done.status, os.listdir()) == (128 + signal.SIGHUP, ["loans.csv"])
