"""Score a file with a saved model."""

from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lopsided._data import as_table
from lopsided._jobs.labelled import with_new_columns
from lopsided._jobs.scoring import ScoredFile
from lopsided._runtime.progress import step
from lopsided._runtime.workers import in_workers
from lopsided.files._writing import Piece, write_pieces
from lopsided.model._drift import Drift
from lopsided.model._rule import by_queue, decide, queue_places
lazy from lopsided.model._explaining import Explainer
lazy from lopsided.model._explanation import reasons as reasons_for


class Predicted(NamedTuple):
    flagged: int
    notes: list[str]


def predict_file(
    opened: ScoredFile, output: Path, *, reasons: int | None, top: float | None, folder: bool
) -> Predicted:
    fitted, file = opened.fitted, opened.file
    # A model that cannot explain is refused before any work.
    explainer = Explainer(fitted) if reasons else None

    def scored(item: tuple[int, np.ndarray | None]) -> Piece:
        block, places = file.block(item[0]), item[1]
        table = as_table(opened.columns(block))
        (probabilities, _, drift), costs = fitted.scored(table), fitted.costs(table, {})
        given = probabilities, costs, fitted.positive
        codes = decide(*given, fitted.rule) if places is None else by_queue(*given, places)
        new = [
            pl.Series("probability", probabilities[:, fitted.positive]),
            pl.Series("prediction", fitted.classes.tolist()).gather(codes),
        ]
        if len(fitted.classes) > 2:
            each = zip(fitted.classes, probabilities.T, strict=True)
            new += [pl.Series(f"probability_{label}", column) for label, column in each]
        if places is not None:
            new.append(pl.Series("queue", places).replace(0, None))
        listed = reasons_for(fitted, explainer, table, reasons).T if explainer and reasons else ()
        for at, texts in enumerate(listed):
            new.append(pl.Series(f"reason_{at + 1}", texts.tolist(), pl.String))
        frame, renamed = with_new_columns(block.frame, pl.DataFrame(new))
        remark = int(np.count_nonzero(codes == fitted.positive)), drift, renamed
        return Piece(block, frame, np.arange(frame.height), remark, verbatim=True)

    queue = [None for _ in opened.blocks] if top is None else _queue(opened, top)
    remarks = write_pieces(file, output, scored, list(enumerate(queue)), folder=folder)
    flagged, drifts, renamed = zip(*remarks, strict=True)
    fitted.warn_of(reduce(Drift.join, drifts))
    return Predicted(sum(flagged), opened.notes + renamed[0])


def _queue(opened: ScoredFile, top: float) -> list[np.ndarray]:
    """Each block's places in the queue of the whole file, which takes a pass of its own."""

    def priorities(number: int) -> np.ndarray:
        fitted, table = opened.fitted, as_table(opened.columns(opened.file.block(number)))
        return fitted.priorities(fitted.scored(table)[0], fitted.costs(table, {}))

    with step("Ranking the rows"):
        found = np.concatenate(list(in_workers(priorities, opened.blocks)))
    return np.split(queue_places(found, top), opened.file.starts[1:-1])
