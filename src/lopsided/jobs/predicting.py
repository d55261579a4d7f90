"""Score a file with a saved model."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lopsided._progress import step
from lopsided.files import ReadOptions, TableFile, open_table, write_rows
from lopsided.jobs.labelled import with_new_columns
from lopsided.model import TableClassifier, load_model


class Predicted(NamedTuple):
    file: TableFile
    flagged: int
    notes: list[str]


def predict_file(model_path: Path, path: Path, output: Path, options: ReadOptions) -> Predicted:
    model = load_model(model_path)
    # A new file's few rows cannot show that "1" is a category, or that "NA" is one: the model can.
    categories = model.categories_
    with step("Reading the file"):
        file = open_table(path, options=replace(options, text=[*options.text, *categories]))
    with step("Scoring"):
        X = _features(file, model, categories, options)
        probabilities = model.predict_proba(X)
        predictions = pl.Series("prediction", model.decide(X, probabilities).tolist())
    positive = model.classes_.tolist().index(model.positive_)
    scores = pl.DataFrame([pl.Series("probability", probabilities[:, positive]), predictions])
    frame, notes = with_new_columns(file.frame, scores)
    with step("Writing the file"):
        write_rows(file, output, frame, np.arange(frame.height))
    return Predicted(file, int((predictions == model.positive_).sum()), notes)


def _features(
    file: TableFile, model: TableClassifier, categories: dict[str, list[str]], options: ReadOptions
) -> pl.DataFrame:
    def column(name: str) -> pl.Series:
        found = file.column(name)
        if name not in categories:
            return file.frame[found].alias(name)
        return file.as_categories(found, categories[name], options.missing).alias(name)

    return pl.DataFrame([column(each.name) for each in model.columns_])
