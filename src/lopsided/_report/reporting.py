"""`report`: the main job, from a table to a page."""

import pprint
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lopsided._data import as_table
from lopsided._data.dataset import Dataset
from lopsided._data.roles import ROLES
from lopsided._report.page import Run, report_html, write_page
from lopsided._runtime.environment import versions
from lopsided._runtime.progress import step
from lopsided._sources import as_dataset
from lopsided.comparison import Comparison, compare
from lopsided.exceptions import InputError, ParameterError
from lopsided.files import TableFile
from lopsided.files._atomic import AnyPath, check_destination


class Origin(NamedTuple):
    """The file behind a report, the options that it was read with, and the command that ran."""

    file: TableFile
    read_options: dict[str, object]
    command: str


def report(X: Any, y: Any, path: AnyPath = "report.html", **options: Any) -> Comparison:
    """Diagnose a table, compare treatments, and write the decision as one HTML page.

    Parameters
    ----------
    X : array-like, sparse matrix or table of shape (n_samples, n_features)
        Raw columns in any container.
    y : array-like of shape (n_samples,)
        The labels. Rows with a blank one are left out.
    path : str or path-like, default="report.html"
        The page to write. It needs no network.
    **options : dict
        Those of `compare`.

    Returns
    -------
    Comparison
        The result of `compare`, with its `model` and its `diagnosis`.

    Examples
    --------
    >>> import tempfile
    >>> from lopsided.datasets import make_example
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     found = report(*make_example("overlap"), f"{folder}/a.html", learners=["logistic"])
    >>> found.verdict
    'untreated'
    """
    check_destination(path, ())
    if options.get("diagnosis") is False:
        raise ParameterError("A report shows the diagnosis, so `diagnosis` cannot be False.")
    dataset = as_dataset(X, y, **{name: options[name] for name in ROLES if name in options})
    comparison = compare(dataset, None, **options)
    write_report(dataset, comparison, path, target=str(getattr(y, "name", None) or "the label"))
    return comparison


def write_report(
    dataset: Dataset,
    comparison: Comparison,
    path: AnyPath,
    target: str,
    origin: Origin | None = None,
) -> None:
    diagnosis, file = comparison.diagnosis, origin and origin.file
    if diagnosis is None:
        raise InputError(
            "A report needs a column of numbers, categories or vectors to diagnose. "
            "`compare` works without one."
        )
    with step("Drawing the report"):
        run = Run(
            title=file.path.name if file else Path(path).stem,
            target=target,
            reading=[file.description, *file.notes[:20]] if file else [],
            command=origin.command if origin else "",
            code=_code(comparison, origin),
            seed=dataset.seed,
            versions=versions(),
            row_names=_row_names(dataset, [each.row for each in diagnosis.suspicious_rows()]),
        )
        page = report_html(diagnosis, comparison, run)
    write_page(page, path, [file.path] if file else [])


def _row_names(dataset: Dataset, rows: Sequence[int]) -> dict[int, str]:
    ids = [at for at, column in enumerate(dataset.columns) if column.role == "id"]
    if not ids or not rows:
        return {}
    codes, values = as_table(dataset.source.take(np.array(rows))).columns[ids[0]].levels()
    return {row: str(values[code]) for row, code in zip(rows, codes, strict=True) if code >= 0}


def _code(comparison: Comparison, origin: Origin | None) -> str:
    """Python that fits the recommended model. Names from the table enter only as literals."""
    lines = ["import lopsided", "from lopsided.model import TableClassifier", ""]
    if origin is not None:
        file, options = origin.file, "".join(f", {n}={v!r}" for n, v in origin.read_options.items())
        lines += ["# This reads the whole table, which must then fit in memory."] * bool(file.parts)
        lines.append(f"X = lopsided.read_table({str(file.path)!r}, {file.target!r}{options})")
        lines.append(f"y = X.drop_in_place({file.target!r})")
    recipe = pprint.pformat(comparison.recipe, width=86, sort_dicts=False, compact=True)
    lines.append("recipe = " + textwrap.indent(recipe, " " * 9).lstrip())
    lines.append("model = TableClassifier(**recipe).fit(X, y)")
    return "\n".join([*lines, "print(model.predict_proba(X)[:5], model.predict(X)[:5])"])
