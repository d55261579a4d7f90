"""A file that is streamed gives what it gives when held."""

import gzip
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lopsided
from lopsided._jobs import planned_rows
from lopsided._methods import METHODS, refusal_of_blocks
from lopsided._runtime import memory
from lopsided.datasets import make_loans
from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, _reading, open_table
from lopsided.model import TableClassifier
from tests.cli.running import run

COVERED = [name for name in METHODS if not refusal_of_blocks(name)]
ROWS = 6000


@pytest.fixture(autouse=True)
def loans(tmp_path, monkeypatch):
    """Sorted by label, with blank labels and a last row whose category is new."""
    monkeypatch.chdir(tmp_path)
    row = pl.int_range(pl.len())
    frame = make_loans(1500).sort("status", maintain_order=True)
    frame = frame.with_columns(
        status=pl.when(row % 97 > 0).then("status"),
        purpose=pl.when(row < 1499).then("purpose").otherwise(pl.lit("boat")),
    )
    frame.write_csv("loans.csv")
    frame.write_parquet("loans.parquet", row_group_size=400)
    Path("loans").mkdir()
    for number, (start, length) in enumerate([(0, 700), (700, 0), (700, 1), (701, 799)], 8):
        frame.slice(start, length).write_parquet(f"loans/part.{number}.parquet")
    Path("loans/_SUCCESS").touch()
    return frame


def resample(source, method, output, *more):
    done = run(
        "resample", source, "--target", "status", "--method", method, "--output", output, *more
    )
    assert done.status == 0, done.errors
    return done


def test_the_methods_that_take_blocks():
    assert len(COVERED) == 12 and {"smote", "smotenc", "adasyn", "tomek", "enn"} < set(COVERED)


@pytest.mark.parametrize("method", COVERED)
@pytest.mark.parametrize(("source", "suffix"), [("loans.csv", ".csv"), ("loans", ".parquet")])
def test_resampled_rows_do_not_depend_on_the_blocks(method, source, suffix, hold):
    held = resample(source, method, "held" + suffix, "--provenance")
    hold(100)
    streamed = resample(source, method, "out" + suffix, "--provenance")
    assert "block(s)" in streamed.errors and "block(s)" not in held.errors
    assert streamed.output.splitlines()[1:] == held.output.splitlines()[1:]
    if suffix == ".csv":
        assert Path("out.csv").read_bytes() == Path("held.csv").read_bytes()
    else:
        assert_frame_equal(*map(pl.read_parquet, ["out.parquet", "held.parquet"]), check_exact=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("output", ["out.parquet", "out.csv.gz", "out.xlsx", "out.arff", "out"])
def test_every_format_is_written_from_blocks(output, hold):
    held = "held" + ("".join(Path(output).suffixes) or ".parquet")
    resample("loans.csv", "smote", held, "--ratio", 0.2)
    hold(100)
    resample("loans.csv", "smote", output, "--ratio", 0.2)
    assert_frame_equal(lopsided.read_table(output), lopsided.read_table(held))


def late(usual, *last):
    """A column whose odd cells come in a late block."""
    cells = [usual(row) for row in range(ROWS)]
    cells[-len(last) - 20 : -20] = last
    return cells


COLUMNS = {
    "a fraction": late(str, "2.6"),
    "a code": late(str, "007"),
    "a long number": late(str, "9007199254740993"),
    "too long a number": late(str, "123456789012345678901"),
    "more places": late(lambda row: f"{row / 10:.1f}", "0.12", "0.1234"),
    "strays": late(str, *["?", "oops"] * 9),
    "mostly words": [*map(str, range(4000)), *(f"w{row % 9}" for row in range(2000))],
    "levels": late(lambda row: str(row % 3), *["3+"] * 100),
    "a settled date": late(lambda row: f"0{row % 9 + 1}/02/2024", "01/31/2024"),
    "another spelling": late(lambda row: "2024-01-31", *["oops"] * 7, "5 Feb 2024 10:30"),
    "the usual case": [*["North"] * 1000, *["north", "south"] * 2500],
    "filled late": late(lambda row: "", *map(str, range(30))),
    "ids": late(lambda row: f"id-{row}", "N/A"),
    "truths": late(lambda row: "true", "FALSE", "maybe"),
    "thousands": late(str, '"1,200"'),
    "line ends": [f'"one\ntwo ""{row % 5}"""' for row in range(ROWS)],
    "a lone quote": late(lambda row: "nail", '5" nail'),
}


def assert_streams_alike(path, **options):
    held = open_table(path, target="y", options=ReadOptions(**options))
    for size in 3000, 20_000:
        file = open_table(path, target="y", options=ReadOptions(**options), block_bytes=size)
        whole = file.take(np.arange(file.n_rows))
        assert len(file.parts) > 1
        assert_frame_equal(whole.frame, held.frame, check_exact=True)
        assert whole.cells.lines.to_list() == held.cells.lines.to_list()
        assert (file.notes, file.layout) == (held.notes, held.layout)


@pytest.mark.parametrize("cached", [True, False])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_late_cell_decides_a_type_as_it_does_in_memory(name, cached, monkeypatch):
    if not cached:
        monkeypatch.setattr("lopsided.files._typed._cache_for", lambda path: None)
    rows = (f"{cell},{row % 7},{row % 2}" for row, cell in enumerate(COLUMNS[name]))
    Path("t.csv").write_text("\n".join(["x,z,y", *rows]))
    assert_streams_alike("t.csv")


def untidy(end="\n"):
    rows = [f"{row},5;Málaga;{row % 2};" for row in range(ROWS)]
    rows[2000], rows[3000], rows[4000] = "", "x;town;y;", ";;;"
    return end.join(["Sales", "", "x;town;y;", *rows, "Total;;;", "Source: the ledger", ""])


@pytest.mark.parametrize(
    "data",
    [
        untidy().encode(),
        untidy("\r\n").encode("utf-8-sig"),
        untidy("\r").encode("cp1252"),
        ("sep=;\n" + untidy()).encode("utf-16"),
        gzip.compress(untidy().encode(), mtime=0),
    ],
    ids=["plain", "windows", "old mac", "utf-16", "gzip"],
)
def test_an_untidy_file_streams_as_it_is_read(data):
    Path("t.csv").write_bytes(data)
    assert_streams_alike("t.csv")


def test_a_late_fault_is_named_by_its_line():
    rows = [f"{row},a,{row % 2}" for row in range(ROWS)]
    rows[4998] = rows[5500] = "1,2"
    Path("t.csv").write_text("\n".join(["x,z,y", *rows]))
    with pytest.raises(InputError, match=r"line (5000|5502) has 2 cells"):
        open_table("t.csv", block_bytes=3000)
    assert_streams_alike("t.csv", uneven_rows="skip", missing=["7"], text=["z"])


def test_folders_give_their_keys_as_columns_and_name_a_file_that_differs(loans):
    loans.write_parquet("by", partition_by="status")
    found = lopsided.read_table("by").select(loans.columns)
    assert_frame_equal(found.sort("loan_id"), loans.sort("loan_id"))
    for year, part in zip((2023, 2024), loans.iter_slices(750), strict=True):
        Path(f"years/year={year}").mkdir(parents=True)
        part.write_parquet(f"years/year={year}/0.parquet")
    assert lopsided.read_table("years")["year"].to_list() == [2023] * 750 + [2024] * 750
    loans.drop("income").write_parquet("loans/odd.parquet")
    with pytest.raises(InputError, match=r"odd\.parquet.*'income'"):
        lopsided.read_table("loans")


@pytest.mark.parametrize("source", ["loans.csv", "loans.parquet"])
def test_predictions_and_warnings_do_not_depend_on_the_blocks(source, loans, hold):
    known = loans.head(-1).drop_nulls("status")
    TableClassifier([("logistic", "none")]).fit(known.drop("status"), known["status"]).save("m")
    held = run("predict", "m", source, "--output", "held.csv")
    hold(50)
    streamed = run("predict", "m", source, "--output", "out.csv")
    assert (
        streamed.errors.splitlines()[0] == held.errors.splitlines()[0] and "'boat'" in held.errors
    )
    assert streamed.output == held.output.replace("held", "out")
    assert_frame_equal(pl.read_csv("out.csv"), pl.read_csv("held.csv"))


def test_diagnose_and_report_say_what_was_sampled(hold, monkeypatch):
    options = ["loans", "--target", "status"]
    held = json.loads(run("diagnose", *options, "--json").output)
    hold(150)
    monkeypatch.setattr(_reading, "fits", lambda size: False)
    done = run("diagnose", *options, "--json", "--rows", "rows.csv")
    for ours, theirs in zip(json.loads(done.output)["classes"], held["classes"], strict=True):
        assert (ours["count"], ours["types"]) == (theirs["count"], theirs["types"])
    rows, ids = pl.read_csv("rows.csv"), lopsided.read_table("loans")["loan_id"]
    assert "were examined" in done.errors
    assert rows["loan_id"].to_list() == ids.gather(rows["row"] - 1).to_list()
    costs = [
        "--miss-cost",
        "amount",
        "--false-alarm-cost",
        900,
        "--drop",
        "amount",
        "--time-limit",
        1,
    ]
    done = run("report", *options, *costs)
    assert done.status == 0, done.errors
    assert "stand for the whole table" in " ".join(done.output.split())
    assert "stand for the whole table" in Path("report.html").read_text()


def test_another_method_holds_a_table_that_fits_and_refuses_one_that_does_not(hold, monkeypatch):
    hold(50)
    assert "block(s)" not in resample("loans.csv", "all-knn", "out.csv").errors
    monkeypatch.setattr(memory, "_SURELY_FITS", 0)
    monkeypatch.setattr(memory, "machine_bytes", lambda: 100_000)
    done = run(
        "resample", "loans.csv", "--target", "status", "--method", "all-knn", "--output", "o.csv"
    )
    assert done.status == 1 and done.errors.endswith("use tomek or enn.\n")
    assert "Read" not in done.errors


@pytest.mark.parametrize("output", ["out.parquet", "out.csv", "out"])
def test_an_interrupted_run_leaves_nothing(output, hold, monkeypatch):
    hold(50)
    before = sorted(Path().iterdir())

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(planned_rows, "write_table", interrupt)
    done = run("resample", "loans", "--target", "status", "--method", "smote", "--output", output)
    assert done.status != 0 and sorted(Path().iterdir()) == before


@pytest.mark.parametrize(("output", "cause"), [("loans/new.parquet", "input"), ("taken", "taken")])
def test_no_output_spoils_a_folder(output, cause):
    Path("taken/kept").mkdir(parents=True)
    done = run("resample", "loans", "--target", "status", "--method", "smote", "--output", output)
    assert done.status == 1 and cause in done.errors
