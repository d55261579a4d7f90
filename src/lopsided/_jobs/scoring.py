"""Read a file as a saved model's own was read."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lopsided._data.matching import find_columns
from lopsided._data.names import Lookup, label_key
from lopsided._data.schema import Inference, NumberType, Schema, Tally, TextType, tally_columns
from lopsided._data.schema.conventions import mark_of_file
from lopsided._data.schema.markers import NOT_A_VALUE
from lopsided._data.schema.missing import marked_cells, unmatched_notes
from lopsided._runtime.messages import quoted
from lopsided._runtime.workers import in_workers
from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, TableFile
from lopsided.files._cells import PERCENTAGE
from lopsided.files._options import Request
from lopsided.files._reading import open_file
from lopsided.model._file import read_model
from lopsided.model._fitted import Fitted
lazy from lopsided.model._classifier import TableClassifier


class ScoredFile(NamedTuple):
    """A model with its schema settled for one file, and that file's column for each of its own."""

    fitted: Fitted
    recipe: dict[str, Any]
    file: TableFile
    sources: dict[str, str]
    notes: list[str]

    @classmethod
    def open(cls, model_path: Path, path: Path, options: ReadOptions) -> ScoredFile:
        fitted, recipe = read_model(model_path)
        file = open_file(path, Request(options, model=fitted.schema))
        sources = _sources(file, fitted)
        schema, notes = settled_schema(file, sources, fitted.schema, options)
        return cls(replace(fitted, schema=schema, named=True), recipe, file, sources, notes)

    @property
    def model(self) -> TableClassifier:
        """Scoring does without it, as it brings in scikit-learn."""
        return TableClassifier._of(self.fitted, self.recipe)

    @property
    def blocks(self) -> range:
        return range(len(self.file.starts) - 1)

    def columns(self, block: TableFile) -> pl.DataFrame:
        return raw_columns(block, self.sources, self.fitted.schema)


def _sources(file: TableFile, fitted: Fitted) -> dict[str, str]:
    """The file's column for each of the model's."""
    given = names = file.frame.columns
    if not fitted.schema.has_header and not Request(ReadOptions(), model=fitted.schema).is_header(
        list(file.headings.values()) if file.tallies else given
    ):
        names = _by_position(file, fitted)
    return {name: given[at] for name, at in find_columns(names, list(fitted.schema.types)).items()}


def _by_position(file: TableFile, fitted: Fitted) -> list[str]:
    """Without names, the columns must be those of training, with or without the label."""
    trained, classes = list(fitted.schema.columns), Lookup(fitted.classes.tolist(), label_key)
    place, columns = trained.index(str(fitted.schema.target)), file.frame.get_columns()
    while len(columns) > len(trained) and not columns[-1].count():
        columns.pop()
    cells = [
        cell for each in columns[place : place + 1] for cell in each.drop_nulls().unique()[:100]
    ]
    has_labels = all(classes.matches(cell) or str(cell).lower() in NOT_A_VALUE for cell in cells)
    if len(columns) == len(trained) and (has_labels or place == len(trained) - 1):
        return trained
    if len(columns) == len(trained) - 1 and not (has_labels and len(cells)):
        return trained[:place] + trained[place + 1 :]
    raise InputError(
        f"The model learned from a file of {len(trained)} columns without a header, with the label "
        f"in column {place + 1}. These {len(columns)} columns cannot be matched to those. Give the "
        "same columns, with the label or a blank in its place."
    )


def raw_columns(block: TableFile, sources: dict[str, str], schema: Schema) -> pl.DataFrame:
    """The model's columns as they came, for its own schema to read."""
    cells = block.cells

    def column(name: str, source: str) -> pl.Series:
        kind = schema.types[name]
        text = block.frame[source] if cells is None else cells.text[source]
        if cells is None or cells.stored is None or not isinstance(kind, NumberType):
            return text
        stored, numbers = cells.stored[source], text.cast(pl.Float64, strict=False)
        if kind.unit == "%" and kind.percent == 1:
            if (stored > 0).any() and not _shows_formats(block.path):
                raise InputError(
                    f"Column {quoted(name)} holds percentages, and only in .xlsx can 95% be told "
                    "from 0.95. Save the workbook as that."
                )
            numbers = (100 * numbers).round(12).zip_with(stored == PERCENTAGE, numbers)
        # With an exponent, a stored 1.234 cannot be taken for thousands.
        return numbers.cast(pl.String).str.replace("^[^e]+$", "${0}e0").zip_with(stored > 0, text)

    return pl.DataFrame({name: column(name, source) for name, source in sources.items()})


def _shows_formats(workbook: Path) -> bool:
    return zipfile.is_zipfile(workbook) and workbook.suffix.lower() not in (".xlsb", ".ods")


def settled_schema(
    file: TableFile, sources: dict[str, str], schema: Schema, options: ReadOptions
) -> tuple[Schema, list[str]]:
    """The model's schema for this whole file, so that no score depends on a block."""
    texts = [
        name
        for name, column in raw_columns(file, sources, schema).to_dict().items()
        if column.dtype in (pl.String, pl.Categorical, pl.Enum)
        and not isinstance(schema.types[name], TextType)
    ]

    def tallied(number: int) -> list[Tally]:
        block = file.block(number)
        X = raw_columns(block, {name: sources[name] for name in texts}, schema).cast(pl.String)
        lines = np.zeros(X.height, np.int8) if block.cells is None else block.cells.lines.to_numpy()
        return tally_columns(X.get_columns(), lines, None)[0]

    is_text = file.layout.format == "text"
    tallies = {name: file.tallies[sources[name]] if is_text else Tally() for name in texts}
    for found in in_workers(tallied, range(len(file.starts) - 1)) if texts and not is_text else ():
        for name, tally in zip(texts, found, strict=True):
            tallies[name].add(tally)
    separator = file.layout.separator if is_text else None
    mark = mark_of_file(file.tallies.values(), separator) if is_text else "."
    decimal = "." if file.layout.format in ("arff", "keel") else None
    given = Inference(mark, options.decimal or decimal, options.date_order, options.missing)
    blanks = tuple(NOT_A_VALUE) if file.cells and options.missing is None else ()
    schema, notes = replace(schema, blanks=(*schema.blanks, *blanks)).settled(
        tallies, given, separator
    )
    return schema, notes + _unmatched(file, sources, options)


def _unmatched(file: TableFile, sources: dict[str, str], options: ReadOptions) -> list[str]:
    def marked(number: int) -> list[str]:
        block = file.block(number)
        frame = block.frame if block.cells is None else block.cells.text
        return marked_cells([frame[name] for name in sources.values()], options.missing or ())

    blocks = in_workers(marked, range(len(file.starts) - 1)) if options.missing else ()
    return unmatched_notes(options.missing, [text for each in blocks for text in each])
