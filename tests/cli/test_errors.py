"""A mistake gets one line and a non-zero exit, and leaves no file."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.cli.running import run

COMMANDS = {
    "report": ["--output", "out.html"],
    "diagnose": ["--rows", "out.csv"],
    "resample": ["--method", "smote", "--output", "out.csv"],
    "compare": ["--model", "out.model"],
}


def assert_refused(done, message, lines=1):
    assert (done.status, done.output) == (1, "")
    assert len(done.errors.splitlines()) == lines
    assert message in done.errors.splitlines()[-1]
    assert [path.name for path in Path().iterdir()] == ["loans.csv"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, ["absent.csv", "--target", "status"], "no such file"),
        (None, ["loans.csv", "--target", "staus"], "Did you mean 'status'?"),
        (None, ["loans.csv", "--target", "status", "--drop", "regoin"], "Did you mean 'region'?"),
        (None, ["loans.csv", "--target", "status", "--drop", "status"], "is the target"),
        (None, ["loans.csv", "--target", "status", "--positive", "late"], "no class 'late'"),
        (None, ["loans.csv", "--target", "debt_ratio"], "continuous"),
        (None, ["loans.csv", "--target", "loan_id"], "does not hold classes"),
        (None, ["loans.csv", "--target", "status", "--jobs", "0"], "--jobs"),
        ("", ["loans.csv", "--target", "y"], "empty"),
        ("x,y\n", ["loans.csv", "--target", "y"], "no rows"),
        ("x,y\n1,a\n2,a\n", ["loans.csv", "--target", "y"], "only 1 class"),
        ("y\na\nb\n", ["loans.csv", "--target", "y"], "no column beside"),
    ],
)
def test_a_bad_table(loans, command, content, options, message):
    if content is not None:
        Path("loans.csv").write_text(content)
    assert_refused(run(command, *options, *COMMANDS[command]), message)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("output", "message"), [("loans.csv", "the input"), ("no/out.csv", "not exist")]
)
def test_a_bad_output(loans, command, output, message):
    before = Path("loans.csv").read_bytes()
    assert_refused(
        run(command, "loans.csv", "--target", "status", *COMMANDS[command][:-1], output), message
    )
    assert Path("loans.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("command", "options", "message", "lines"),
    [
        ("resample", ["--method", "smoet"], "Did you mean 'smote'?", 1),
        ("resample", ["--ratio", "3"], "at most 1", 2),
        ("resample", ["--method", "enn", "--ratio", "1"], "does not apply", 2),
        ("resample", ["--set", "k=3"], "no parameter 'k'", 2),
        ("resample", ["--set", "k_neighbors=many"], "whole number", 2),
        ("compare", ["--miss-cost", "amuont"], "Did you mean 'amount'?", 1),
        ("compare", ["--capacity", "2"], "0.02 or 2%", 1),
        ("compare", ["--class-cost", "default"], "CLASS=NUMBER", 1),
        ("report", ["--model", "out.html"], "the same file", 1),
    ],
)
def test_a_bad_option(loans, command, options, message, lines):
    done = run(command, "loans.csv", "--target", "status", *COMMANDS[command], *options)
    assert_refused(done, message, lines)


def test_a_tables_text_cannot_steer_the_terminal(loans):
    pl.DataFrame({"x": range(27), "y": ["a\x1b[2J", "[red]b", "[red]b"] * 9}).write_parquet(
        "t.parquet"
    )
    done = run(
        "resample", "t.parquet", "--target", "y", "--method", "random-over", "--output", "o.csv"
    )
    assert "\x1b" not in done.output + done.errors
    assert "a\\x1b[2J" in done.output
    assert "[red]b" in done.output


@pytest.mark.parametrize("arguments", [["--help"], ["report", "--help"]])
def test_help_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "lopsided", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Usage: lopsided" in done.stdout
    assert "typer" in loaded
    assert not loaded & {"sklearn", "numba", "polars", "numpy"}
