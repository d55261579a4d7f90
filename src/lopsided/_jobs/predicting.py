"""Score a file with a saved model."""

from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lopsided._data import as_table
from lopsided._jobs.labelled import with_new_columns
from lopsided._jobs.opening import open_file
from lopsided.files import Piece, ReadOptions, TableFile, write_pieces
from lopsided.model import TableClassifier, load_model
from lopsided.model._drift import Drift


class Predicted(NamedTuple):
    file: TableFile
    flagged: int
    notes: list[str]


def predict_file(
    model_path: Path, path: Path, output: Path, options: ReadOptions, *, folder: bool
) -> Predicted:
    model = load_model(model_path)
    # A new file's few rows cannot show that "1" is a category, or that "NA" is one: the model can.
    file = open_file(path, None, replace(options, text=[*options.text, *model.categories_]))
    positive = model.classes_.tolist().index(model.positive_)

    def scored(number: int) -> Piece:
        block = file.block(number)
        X = _features(block, model, options)
        probabilities, drift = model._fitted.probabilities(as_table(X))
        predictions = pl.Series("prediction", model.decide(X, probabilities).tolist())
        scores = pl.DataFrame([pl.Series("probability", probabilities[:, positive]), predictions])
        frame, notes = with_new_columns(block.frame, scores)
        flagged = int((predictions == model.positive_).sum())
        return Piece(block, frame, np.arange(frame.height), (flagged, drift, notes))

    _features(file, model, options)  # A missing column is named before any work.
    remarks = write_pieces(file, output, scored, range(len(file.starts) - 1), folder=folder)
    flagged, drifts, notes = zip(*remarks, strict=True)
    model._fitted.warn_of(reduce(Drift.join, drifts))
    return Predicted(file, sum(flagged), notes[0])


def _features(file: TableFile, model: TableClassifier, options: ReadOptions) -> pl.DataFrame:
    categories = model.categories_

    def column(name: str) -> pl.Series:
        found = file.column(name)
        if name not in categories:
            return file.frame[found].alias(name)
        return file.as_categories(found, categories[name], options.missing).alias(name)

    return pl.DataFrame([column(each.name) for each in model.columns_])
