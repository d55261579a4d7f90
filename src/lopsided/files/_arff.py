"""Weka's ARFF and its dialect KEEL: declared columns, then rows of values."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from lopsided._runtime.messages import quoted
from lopsided.exceptions import InputError
from lopsided.files._cells import Cells, CellSource, Columns
from lopsided.files._header import Header, Row
from lopsided.files._limits import MAX_SHEET_CELLS, check_columns
from lopsided.files._options import Request
from lopsided.files._rendering import Formatted, OutputRows, as_values, check_flat
from lopsided.files._sinks import Destination, collected
from lopsided.files._table import TableFile
from lopsided.files._text import layout_of, read_utf8, unpacked_blocks
from lopsided.files._typed import typed_file

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*(?:,|$)")
_SPACED_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,]*)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r"(?<=\S)\s*,?\s*\{\s*[0-9.eE+-]+\s*\}$")
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)(?:\s+({_QUOTED}|[yMd]\S*))?", re.I
)
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "date": "date"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>")
_DATE_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%3f",
    "a": "%p",
    "Z": "%z",
    "XXX": "%:z",
    "EEE": "%a",
}


def is_arff(path: Path) -> bool:
    start = next(unpacked_blocks(path, block_bytes=2**18), b"").removeprefix(BOM_UTF8)
    return re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)", start) is not None


def is_keel(path: Path) -> bool:
    return ".dat" in path.name.lower() and is_arff(path)


def read_arff(path: Path, request: Request) -> TableFile:
    form, start = "keel" if is_keel(path) else "arff", next(unpacked_blocks(path))
    layout = layout_of(path, form, start, request.options.encoding)
    data = read_utf8(path, layout.encoding).removeprefix(BOM_UTF8)
    stripped = (line.decode().strip() for line in data.splitlines())
    content = ((n, text) for n, text in enumerate(stripped, 1) if text[:1] not in ("", "%"))
    attributes = []
    for line, text in content:
        if text.lower().startswith("@data"):
            break
        if not text.lower().startswith("@attribute"):
            continue
        found = _ATTRIBUTE.match(text)
        if not found or found[2].lower() == "relational":
            raise InputError(f"line {line} declares a column that cannot be read: {quoted(text)}.")
        attributes.append(found)
    else:
        raise InputError("the file declares columns but has no @data line.")
    check_columns(len(attributes))
    # A sparse row of two characters stands for a cell in every column.
    if len(body := list(content)) * len(attributes) > MAX_SHEET_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_SHEET_CELLS:,} cells.")

    header = Header(1, [_unquote(each[1]) for each in attributes], 0, [])
    columns = Columns.of(header, len(attributes), request)
    by_name = dict(zip(columns.headings, attributes, strict=True))
    cells = _cells(body, [_levels(each[2])[0] if each[2][0] == "{" else "0" for each in attributes])
    cells.text.columns = list(by_name)
    dates = {
        n: _spelling(each[3])
        for n, each in by_name.items()
        if each[2].lower() == "date" and each[3]
    }
    cells = replace(
        cells, text=cells.text.with_columns(_as_iso(cells.text[n], dates[n]) for n in dates)
    )
    declared = {name: _KINDS.get(each[2].lower(), "text") for name, each in by_name.items()}
    file = typed_file(path, CellSource(layout, columns, [lambda: cells], declared), request)
    return replace(file, metadata={n: each.string[each.start(2) :] for n, each in by_name.items()})


def _cells(body: list[tuple[int, str]], zeros: list[str]) -> Cells:
    rows, weighted = [], []
    for line, text in body:
        cells = _values(bare := _without_comment(text), zeros, line)
        # Careless writers leave 5% unquoted. A comment takes a space before it.
        if "%" in text and (len(cells) != len(zeros) or text[len(bare) : len(bare) + 1] == "%"):
            cells = _values(bare := text, zeros, line)
        if len(cells) != len(zeros):
            raise InputError(f"line {line} has {len(cells)} cells where {len(zeros)} are declared.")
        weighted += [line] * bool(bare.endswith("}") and _WEIGHT.search(bare))
        rows.append(Row(line, cells))
    return Cells.of_rows(rows, len(zeros)).noting("Left out the weight of the row", weighted)


def _without_comment(text: str) -> str:
    found = _BEFORE_COMMENT.match(text) if "%" in text else None
    return found[0].rstrip() if found else text


def _values(text: str, zeros: list[str], line: int) -> list[str]:
    text = _WEIGHT.sub("", text) if text.endswith("}") else text
    if text.startswith("{"):  # A sparse row lists the cells that are not zero or the first level.
        cells = list(zeros)
        for position, value in _SPARSE_VALUE.findall(text[1:].rpartition("}")[0]):
            if int(position) >= len(cells):
                raise InputError(f"line {line} fills column {position}, which is not declared.")
            cells[int(position)] = _unquote(value)
        return cells
    cells = _split(text)
    return cells if len(cells) >= len(zeros) else list(map(_unquote, _SPACED_VALUE.findall(text)))


def _split(text: str) -> list[str]:
    if "'" in text or '"' in text or "?" in text or "<" in text:
        return [_unquote(cell) for cell in _VALUE.findall(text + ",")[:-1]]
    return [cell.strip() for cell in text.split(",")]


def _levels(declaration: str) -> list[str]:
    return _split(declaration[1:].rpartition("}")[0])


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if cell[:1] not in "'\"" or not re.fullmatch(_QUOTED, cell):
        return "" if cell in _MISSING else cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])


def _spelling(java: str) -> str:
    """A date format of Java's as one of strftime's."""
    fields = r"'([^']*)'|([A-Za-z])\2*"
    return re.sub(
        fields, lambda f: f[1] or _DATE_FIELDS.get(f[0], f[0]), _unquote(java).replace("%", "%%")
    )


def _as_iso(text: pl.Series, spelling: str) -> pl.Series:
    """Dates in their declared spelling, respelt so that they need no guess."""
    try:
        moments = text.str.to_datetime(spelling, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        return text
    iso = "%Y-%m-%dT%H:%M:%S%.f" if "%M" in spelling else "%Y-%m-%d"
    return moments.dt.to_string(iso).fill_null(text)


def _quote(text: pl.Series) -> pl.Series:
    escaped = text.str.replace_many(["\\", "'", "\n", "\r"], ["\\\\", "\\'", "\\n", "\\r"])
    return ("'" + escaped + "'").zip_with(text.str.contains(r"""^\??$|[\s,'"%{}\\]"""), text)


def format_rows(frame: pl.DataFrame, rows: OutputRows) -> Formatted:
    """Numbers from ARFF keep their spelling."""
    check_flat(frame)
    is_alike = rows.source is not None and rows.source.layout.format in ("arff", "keel")
    texts = {name: rows.text(frame[name]) for name in rows.own if is_alike}
    return as_values(frame, rows)._replace(overrides=texts)


def write_arff(path: Path, pieces: Iterator[Formatted], destination: Destination) -> None:
    """The columns of an ARFF source keep their declarations."""
    frame, number_text = collected(pieces)
    source, is_keel = destination.source, destination.layout.format == "keel"
    target = source.target if source else None
    is_alike = source is not None and source.layout.format == destination.layout.format
    declared = source.metadata if source is not None and is_alike else {}
    names = dict(zip(frame.columns, _quote(pl.Series(frame.columns)), strict=True))
    head, columns = [f"@relation {_quote(pl.Series([destination.stem]))[0]}"], []
    for values in frame.iter_columns():
        name = values.name
        before = declared.get(values.name) if values.name in number_text else None
        if values.dtype.is_numeric() and (name != target or before):
            text = number_text.get(name, values.cast(pl.String))
            kind = "integer" if values.dtype.is_integer() else "real"
            kind += f" [{values.min()!s}, {values.max()!s}]" * bool(is_keel and values.count())
        elif values.dtype in (pl.Date, pl.Datetime) and not is_keel:
            java = _ATTRIBUTE.match(f"@attribute x {before}")
            spelling = _spelling(java[3]) if java and java[3] else "%Y-%m-%dT%H:%M:%S"
            zoned = values.cast(pl.Datetime).dt.replace_time_zone("UTC")
            text, kind = _quote(zoned.dt.to_string(spelling)), "date"
        else:
            text = _quote(values.cast(pl.String))
            kind = "{" + ", ".join(text.drop_nulls().unique(maintain_order=True)) + "}"
        head.append(f"@attribute {names[name]} {before or kind}")
        columns.append(text.fill_null("?").alias(name))
    if is_keel and target in names:
        inputs = ", ".join(spelled for name, spelled in names.items() if name != target)
        head += [f"@inputs {inputs}", f"@outputs {names[target]}"]
    with path.open("wb") as stream:
        stream.write("\n".join([*head, "@data", ""]).encode())
        pl.DataFrame(columns).write_csv(stream, include_header=False, quote_style="never")
