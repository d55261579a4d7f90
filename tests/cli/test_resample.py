from pathlib import Path

import numpy as np
import polars as pl
import pytest

from lopsided import combine, over_sampling, under_sampling
from lopsided._methods import METHODS, method_named
from tests.cli.running import run


def resample(method, *options, file="loans.csv", output="out.csv"):
    done = run(
        "resample", file, "--target", "status", "--method", method, "--output", output, *options
    )
    assert done.status == 0, done.errors
    return done


def counts(path="out.csv"):
    return dict(pl.read_csv(path)["status"].value_counts().iter_rows())


def test_every_sampler_has_a_name():
    every = {*over_sampling.__all__, *under_sampling.__all__, *combine.__all__}
    assert {METHODS[method_named(name)][0] for name in every} == every
    assert method_named("Smote_ENN") == "smote-enn"


@pytest.mark.parametrize("method", METHODS)
def test_kept_rows_keep_their_text_and_synthetic_ones_get_no_id(loans, method):
    resample(method)
    given, written = (Path(name).read_text().splitlines() for name in ("loans.csv", "out.csv"))
    assert written[0] == given[0]
    assert all(line in given or line.startswith(",") for line in written)
    assert pl.read_csv("out.csv", try_parse_dates=True).schema == loans.schema
    assert set(counts()) == {"default", "repaid"}


def test_it_ends_with_the_counts_and_a_reminder(loans):
    *_, rare, common, reminder = resample("smote", "--ratio", "0.25").output.splitlines()
    assert (rare.split(), common.split()) == (["default", "24", "144"], ["repaid", "576", "576"])
    assert "training rows only" in reminder


def test_under_sampling_keeps_the_files_order(loans):
    resample("random-under", "--ratio", "0.5")
    assert counts() == {"default": 24, "repaid": 48}
    assert pl.read_csv("out.csv")["loan_id"].is_sorted()


def test_distances_ignore_units_and_the_output_keeps_them(loans):
    loans.write_parquet("one.parquet")
    loans.with_columns(pl.col("debt_ratio") * 1e6).write_parquet("other.parquet")
    for name in "one", "other":
        resample("smote", file=f"{name}.parquet", output=f"{name}-out.parquet")
    one, other = pl.read_parquet("one-out.parquet"), pl.read_parquet("other-out.parquet")
    assert one.schema == loans.schema
    assert one.drop("debt_ratio").equals(other.drop("debt_ratio"))
    assert other["debt_ratio"].to_numpy() == pytest.approx(one["debt_ratio"].to_numpy() * 1e6)


def test_provenance_counts_the_files_rows_even_past_blank_labels(loans):
    blank = pl.int_range(600) % 50 == 0
    loans.with_columns(pl.when(~blank).then("status").alias("status")).write_csv("loans.csv")
    assert (
        "blank label (12)" in resample("smote", "--provenance", "--drop", "region,purpose").errors
    )
    out = pl.read_csv("out.csv", infer_schema_length=None)
    kept, made = out.filter(~pl.col("synthetic")), out.filter("synthetic")
    assert "region" not in out.columns
    assert kept["loan_id"].equals(loans["loan_id"].gather(kept["source_row"] - 1))
    assert kept["neighbor_row"].is_null().all()
    ends = pl.DataFrame(
        {end: loans["amount"].gather(made[end] - 1) for end in ("source_row", "neighbor_row")}
    )
    assert made["amount"].is_between(ends.min_horizontal(), ends.max_horizontal()).all()


def test_a_ratio_with_several_classes(loans):
    loans.with_columns(status=pl.Series(["a"] * 20 + ["b"] * 80 + ["c"] * 500)).write_csv(
        "loans.csv"
    )
    resample("smote", "--ratio", "0.1")
    assert counts() == {"a": 50, "b": 80, "c": 500}
    resample("random-under", "--ratio", "0.2")
    assert counts() == {"a": 20, "b": 80, "c": 100}
    resample("smote", "--positive", "B")
    assert counts() == {"a": 20, "b": 500, "c": 500}


def test_the_seed_decides_the_rows(loans):
    written = []
    for options in [], ["--seed", "0", "--jobs", "1"], ["--seed", "1"], ["--set", "k_neighbors=2"]:
        resample("smote", *options)
        written.append(Path("out.csv").read_text())
    assert written[0] == written[1]
    assert len(set(written)) == 3


def test_indicators_vectors_and_subjects_need_no_more_than_a_name(loans):
    rng = np.random.default_rng(0)
    level, who = rng.integers(3, size=300), np.arange(300) // 3
    table = pl.DataFrame(
        {f"is_{at}": (level == at).astype(float) for at in range(3)}
        | {"emb": rng.normal(size=(300, 4)), "who": who, "status": who < 10}
    )
    table.write_parquet("coded.parquet")
    files = {"file": "coded.parquet", "output": "out.parquet"}
    resample("smote", "--group", "who", "--provenance", **files)
    made = pl.read_parquet("out.parquet").filter("synthetic")
    indicators = made.select("^is_.*$").to_numpy()
    assert (np.sort(indicators) == [0, 0, 1]).all()
    assert made["emb"].n_unique() == len(made) == 240
    assert (made["who"] == who[made["source_row"] - 1]).all()
    assert (made["who"] != who[made["neighbor_row"] - 1]).all()
    resample("random-under", "--group", "who", **files)
    assert pl.read_parquet("out.parquet")["who"].value_counts()["count"].to_list() == [3] * 20
