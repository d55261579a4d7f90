"""Fit a quick model as the command does, and score files with it."""

import csv
from pathlib import Path

import numpy as np
import polars as pl

from lopsided._jobs.labelled import with_labels
from lopsided.files import ReadOptions, open_table
from lopsided.model import TableClassifier
from tests.cli.running import run

RISK = np.random.default_rng(0).random(300)
LABELS = np.where(np.random.default_rng(1).random(300) < 0.05 + 0.6 * RISK**3, "bad", "good")
AGES = np.random.default_rng(2).integers(20, 70, 300)


def save_csv(path, rows, separator=","):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)


def fit_file(path, target="y", **options):
    file = open_table(path, target, ReadOptions(**options))
    dataset = with_labels(file, [], [], []).dataset(seed=0)
    alone = np.arange(len(dataset.labels))
    TableClassifier([("logistic", "none")])._fit_dataset(dataset, alone, None).save("m")


def fit(spell, separator=",", **options):
    """On the columns `age` and `v`, where `v` spells a risk from 0 to 1."""
    rows = zip(AGES, map(spell, RISK), LABELS, strict=True)
    save_csv("train.csv", [("age", "v", "y"), *rows], separator)
    fit_file("train.csv", **options)


def predict(text, *options, output="out.parquet"):
    Path("new.csv").write_text(text, "utf-8")
    return run("predict", "m", "new.csv", "--output", output, *options)


def scores(text, *options):
    done = predict(text, *options)
    assert done.status == 0, done.errors
    return pl.read_parquet("out.parquet")["probability"].to_list()


def european(number, places=2):
    return f"{number:,.{places}f}".translate(str.maketrans(",.", ".,"))
