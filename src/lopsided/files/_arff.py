"""Weka's ARFF and its dialect KEEL: declared columns, then rows split by commas."""

import re
from codecs import BOM_UTF8
from pathlib import Path

import polars as pl

from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, Layout
from lopsided.files._delimited import grid_of
from lopsided.files._header import Row
from lopsided.files._limits import MAX_SHEET_CELLS, check_columns
from lopsided.files._names import quoted, unique_names

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*(?:,|$)")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,]*)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)", re.IGNORECASE)
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "date": "date"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(data: bytes) -> bool:
    lines = (line.strip().lower() for line in data[: 2**20].removeprefix(BOM_UTF8).splitlines())
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first.startswith((b"@relation", b"@attribute"))


def read_arff(data: bytes, encoding: str, is_keel: bool) -> Cells:
    stripped = (line.decode().strip() for line in data.splitlines())
    content = ((n, text) for n, text in enumerate(stripped, 1) if text[:1] not in ("", "%"))
    headings, kinds, zeros = [], [], []
    for line, text in content:
        if text.lower().startswith("@data"):
            break
        if not text.lower().startswith("@attribute"):
            continue
        found = _ATTRIBUTE.match(text)
        if not found or found[2].lower() == "relational":
            raise InputError(f"line {line} declares a column that cannot be read: {quoted(text)}.")
        headings.append(_unquote(found[1]))
        kinds.append(_KINDS.get(found[2].lower(), "text"))
        zeros.append(_split(found[2][1:-1])[0] if found[2].startswith("{") else "0")
    else:
        raise InputError("the file declares columns but has no @data line.")
    check_columns(len(headings))

    # A sparse row of two characters stands for a cell in every column.
    if data.count(b"\n") * len(headings) > MAX_SHEET_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_SHEET_CELLS:,} cells.")
    rows = []
    for line, text in content:
        cells = _expand(text, zeros, line) if text.startswith("{") else _split(text)
        if len(cells) != len(headings):
            raise InputError(
                f"line {line} has {len(cells)} cells where {len(headings)} are declared."
            )
        rows.append(Row(line, cells))
    names = unique_names(headings)
    grid, lines = grid_of(rows, len(names))
    grid.columns = names
    layout = Layout("keel" if is_keel else "arff", encoding=encoding)
    declared = dict(zip(names, kinds, strict=True))
    return Cells(grid, lines, dict(zip(names, headings, strict=True)), layout, (), declared)


def _split(text: str) -> list[str]:
    if "'" not in text and '"' not in text:
        return [cell.strip() for cell in text.split(",")]
    return [_unquote(cell) for cell in _VALUE.findall(text + ",")[:-1]]


def _expand(text: str, zeros: list[str], line: int) -> list[str]:
    """A sparse row, which lists only the cells that are not zero or the first category."""
    cells = list(zeros)
    for position, value in _SPARSE_VALUE.findall(text[1:].rpartition("}")[0]):
        if int(position) >= len(cells):
            raise InputError(f"line {line} fills column {position}, which is not declared.")
        cells[int(position)] = _unquote(value)
    return cells


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])


def _quote(text: pl.Series) -> pl.Series:
    escaped = text.str.replace_many(["\\", "'", "\n", "\r"], ["\\\\", "\\'", "\\n", "\\r"])
    return ("'" + escaped + "'").zip_with(text.str.contains(r"""^$|[\s,'"%{}\\]"""), text)


def write_arff(
    path: Path,
    frame: pl.DataFrame,
    number_text: dict[str, pl.Series],
    *,
    relation: str,
    is_keel: bool,
    target: str | None,
) -> None:
    """Write `frame`, spelling the numbers of some columns as in `number_text`."""
    names = dict(zip(frame.columns, _quote(pl.Series(frame.columns)), strict=True))
    head = [f"@relation {_quote(pl.Series([relation]))[0]}"]
    columns = []
    for values in frame.iter_columns():
        if values.dtype.is_numeric() and values.name != target:
            text = number_text.get(values.name, values.cast(pl.String))
            kind = "integer" if values.dtype.is_integer() else "real"
            if is_keel and values.count():
                kind += f" [{values.min()!s}, {values.max()!s}]"
        elif values.dtype in (pl.Date, pl.Datetime) and not is_keel:
            text = values.cast(pl.Datetime).dt.to_string("%Y-%m-%dT%H:%M:%S")
            kind = "date"
        else:
            text = _quote(values.cast(pl.String))
            kind = "{" + ", ".join(text.drop_nulls().unique(maintain_order=True)) + "}"
        head.append(f"@attribute {names[values.name]} {kind}")
        columns.append(text.fill_null("?").alias(values.name))
    if is_keel and target in names:
        inputs = ", ".join(spelled for name, spelled in names.items() if name != target)
        head += [f"@inputs {inputs}", f"@outputs {names[target]}"]
    with path.open("wb") as stream:
        stream.write("\n".join([*head, "@data", ""]).encode())
        pl.DataFrame(columns).write_csv(stream, include_header=False, quote_style="never")
