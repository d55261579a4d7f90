"""A real scheduler and two worker processes, on loopback."""

import json
import os
import signal
import socket
from pathlib import Path

import dask
import pandas as pd
import polars as pl
import pytest
from dask.distributed import Client, LocalCluster
from polars.testing import assert_frame_equal
from sklearn.base import clone

import lopsided
from lopsided.datasets import make_loans
from tests.cli.running import run
from tests.large.tables import SAMPLERS, mixed, partitioned


@pytest.fixture(scope="module")
def address():
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(autouse=True)
def loans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_loans(2000).write_csv("loans.csv")
    make_loans(2000).write_parquet("loans.parquet")


def succeed(*arguments):
    done = run(*arguments)
    assert done.status == 0, done.errors
    return done.output


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("source", "method", "output"),
    [
        ("loans.csv", "random-over", "out.csv"),
        ("loans.csv", "adasyn", "out.parquet"),
        ("loans.parquet", "enn", "out"),
        ("loans.parquet", "near-miss", "out.csv"),
    ],
)
def test_workers_resample_as_one_machine_does(address, source, method, output):
    command = ["resample", source, "--target", "status", "--method", method, "--output"]
    held = "held" + (Path(output).suffix or ".parquet")
    succeed(*command, held)
    succeed(*command, output, "--scheduler", address)
    assert_frame_equal(lopsided.read_table(output), lopsided.read_table(held), check_exact=True)
    assert not list(Path().rglob(".*"))


def test_workers_diagnose_compare_and_predict_as_one_machine_does(address):
    make_loans(400).write_csv("few.csv")
    for command in "diagnose", "compare":
        given = [command, "few.csv", "--target", "status", "--json"]
        given += ["--model", "m"] * (command == "compare")
        assert json.loads(succeed(*given, "--scheduler", address)) == json.loads(succeed(*given))
    succeed("predict", "m", "loans.csv", "--output", "held.csv")
    succeed("predict", "m", "loans.csv", "--output", "out.csv", "--scheduler", address)
    assert_frame_equal(pl.read_csv("out.csv"), pl.read_csv("held.csv"))


def test_candidates_run_on_the_workers(address):
    from sklearn.linear_model import LogisticRegression

    here = Path().absolute()

    class Telling(LogisticRegression):
        def fit(self, X, y):
            (here / f"{os.getpid()}.pid").touch()
            return super().fit(X, y)

    X, y = mixed()
    with Client(address) as client:
        lopsided.compare(partitioned(X, [400]), y, learners=[Telling()], samplers=["smote"])
        workers = set(client.run(os.getpid).values())
    assert workers & {int(each.stem) for each in here.glob("*.pid")}


def test_a_worker_killed_in_mid_run_changes_nothing(address):
    X, y = mixed()
    calls = Path("calls").absolute()

    def dying(part):
        with calls.open("a") as log:
            log.write(".")
        # Past the passes that only look, and into the search.
        if calls.stat().st_size >= 20 and not calls.with_suffix(".killed").exists():
            calls.with_suffix(".killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    with Client(address):
        lazy = partitioned(X, [200, 400, 600]).map_partitions(dying, meta=X[:0])
        found, _ = dask.compute(*clone(SAMPLERS["enn"]).fit_resample(lazy, y))
    assert calls.with_suffix(".killed").exists()
    held = clone(SAMPLERS["enn"]).set_params(keep_index=True)
    pd.testing.assert_frame_equal(found, held.fit_resample(X, y)[0])


def test_a_method_that_needs_the_whole_table_is_refused(address):
    given = ["loans.csv", "--target", "status", "--output", "out.csv", "--scheduler", address]
    done = run("resample", *given, "--method", "kmeans-smote")
    assert done.status == 1 and "use random-over, smote" in done.errors


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("lopsided._dask.cluster._PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        done = run("diagnose", "loans.csv", "--target", "status", "--scheduler", address)
    assert done.status == 1 and "No Dask scheduler answers" in done.errors
