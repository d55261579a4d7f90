"""Gather what the report shows beyond the two results, and write it."""

import pprint
import textwrap
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from lopsided._data import as_table
from lopsided._jobs.diagnosing import id_columns
from lopsided._jobs.labelled import LabelledFile
from lopsided._jobs.methods import set_known
from lopsided._plan import Provenance
from lopsided._report.page import Run, report_html
from lopsided._runtime.environment import versions
from lopsided._runtime.progress import step
from lopsided.comparison import Comparison
from lopsided.diagnosis import Diagnosis
from lopsided.exceptions import InputError, SamplingWarning
from lopsided.files import atomic_write
from lopsided.over_sampling import SMOTE
from lopsided.under_sampling import RandomUnderSampler


def write_report(
    source: LabelledFile,
    diagnosis: Diagnosis,
    comparison: Comparison,
    path: Path,
    *,
    command: str,
    read_options: dict[str, Any],
    seed: int,
) -> None:
    with step("Drawing the report"):
        ids, suspects = id_columns(diagnosis), diagnosis.suspicious_rows()
        rows = np.array([each.row for each in suspects if ids], np.int64)
        names = source.X.take(rows)[ids[0]] if len(rows) else []
        run = Run(
            title=source.file.path.name,
            target=source.target,
            reading=[source.file.description, *source.file.notes[:20]],
            command=command,
            code=_code(source, comparison, read_options),
            seed=seed,
            versions=versions(),
            row_names=dict(zip(rows.tolist(), map(str, names), strict=True)),
            resampled=_resampled(source, diagnosis, comparison, seed),
        )
        page = report_html(diagnosis, comparison, run)
    with atomic_write(path, inputs=[source.file.path]) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def _resampled(
    source: LabelledFile, diagnosis: Diagnosis, comparison: Comparison, seed: int
) -> dict[str, Provenance]:
    """Plans for the map: the recommended treatment's if it has a sampler, then the usual two."""
    samplers: dict[str, Any] = {"SMOTE": SMOTE(), "random under-sampling": RandomUnderSampler()}
    for each in comparison.treatments:
        if each.name == comparison.winner.treatment and each.module and each.sampler:
            chosen = getattr(import_module(each.module), each.sampler)(**each.parameters)
            others = {
                name: other for name, other in samplers.items() if type(other) is not type(chosen)
            }
            samplers = {each.name: chosen} | others
    rows = diagnosis.details.rows[diagnosis.class_codes >= 0]
    table = (
        source.X
        if len(rows) == diagnosis.rows and not source.file.parts
        else as_table(source.X.take(rows))
    )
    aside = [column.name for column in diagnosis.columns if column.left_out]
    settings = {"random_state": seed, "scale": True, "passthrough": aside}
    plans = {}
    for name, sampler in list(samplers.items())[:2]:
        set_known(sampler, settings)
        try:
            with warnings.catch_warnings(action="ignore", category=SamplingWarning):
                sampler._fit_plan(table, source.labels.take(rows))
        except InputError:  # Such as SMOTE on a class of one row: that map is not drawn.
            continue
        plans[name] = sampler.provenance_
    return plans


def _code(source: LabelledFile, comparison: Comparison, read_options: dict[str, Any]) -> str:
    """Python that fits the recommended model. Names from the table enter only as literals."""
    target, known = source.target, set(comparison.model.feature_names_in_)
    dropped = [name for name in source.file.frame.columns if name not in known]
    options = "".join(f", {name}={value!r}" for name, value in read_options.items())
    recipe = pprint.pformat(comparison.recipe, width=86, sort_dicts=False, compact=True)
    lines = [
        "import lopsided",
        "from lopsided.model import TableClassifier",
        "",
        f"table = lopsided.read_table({str(source.file.path)!r}, target={target!r}{options})",
        f"table = table.filter(table[{target!r}].is_not_null())",
        f"X, y = table.drop({dropped!r}), table[{target!r}]",
        "recipe = " + textwrap.indent(recipe, " " * 9).lstrip(),
        "model = TableClassifier(**recipe).fit(X, y)",
        "print(model.predict_proba(X.head()), model.predict(X.head()))",
    ]
    if source.file.parts:
        lines.insert(3, "# This reads the whole table, which must then fit in memory.")
    return "\n".join(lines)
