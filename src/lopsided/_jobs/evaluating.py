"""Check a saved model on a file."""

from collections.abc import Sequence

import polars as pl

from lopsided._data import as_table
from lopsided._data.names import Lookup, name_key
from lopsided._folds.dating import may_date_rows
from lopsided._jobs.labelled import columns_in
from lopsided._jobs.scoring import ScoredFile
from lopsided._runtime.workers import in_workers
from lopsided.evaluation import Evaluation
from lopsided.evaluation._observed import Observed
from lopsided.evaluation._run import judge


def evaluate_file(
    opened: ScoredFile,
    target: str | None,
    by: Sequence[str],
    time: str | None,
    prevalence: float | None,
) -> Evaluation:
    """Without a `target`, the column that held the labels in training serves, if there is one."""
    model, file, names = opened.model, opened.file, Lookup(opened.file.frame.columns, name_key)
    known = model._fitted.schema.target
    if not target and known and names.matches(known):
        target = known
    target = file.column(target) if target else None
    by = [each for given in by for each in columns_in(given, file)]
    time = time and file.column(time)
    own = (
        name
        for name in (*(model.groups or ()), model.weight, model.time)
        if name and names.matches(name)
    )
    dates = (x.name for x in file.frame if x.dtype.is_temporal() and may_date_rows(x.name))
    wanted = dict.fromkeys(filter(None, [*by, time, *map(file.column, own), next(dates, None)]))

    def observe(number: int) -> tuple[Observed, pl.DataFrame, pl.Series | None]:
        block = file.block(number)
        cells = block.frame if block.cells is None else block.cells.text
        observed = Observed.of(opened.fitted, as_table(opened.columns(block)))
        roles = pl.DataFrame([block.frame[name] for name in wanted] or {"row": observed.decisions})
        return observed, roles, cells[target] if target else None

    observed, roles, labels = zip(*in_workers(observe, opened.blocks), strict=True)
    y = pl.concat(labels) if target else None
    return judge(
        model, Observed.joined(observed), as_table(pl.concat(roles)), y, by, time, prevalence
    )
