"""Which format an output's name asks for."""

from dataclasses import replace
from pathlib import Path

from lopsided.exceptions import InputError
from lopsided.files._cells import Layout
from lopsided.files._table import TableFile

_TEXT_EXTENSIONS = (".csv", ".tsv", ".tab", ".txt", ".data")
_OTHER_FORMATS = {".parquet": "parquet", ".xlsx": "excel", ".arff": "arff", ".dat": "keel"}


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def output_layout(path: Path, source: TableFile | None) -> Layout:
    extension, gzipped = _extension(path), path.suffix.lower() == ".gz"
    layout = Layout("text", gzipped=gzipped)
    is_like_source = False
    if source is not None and source.layout.format == "text":
        layout = replace(source.layout, gzipped=gzipped)
        is_like_source = extension == _extension(source.path)
    elif source is not None:
        layout = replace(layout, header_line=source.layout.header_line)

    if extension in _OTHER_FORMATS and not gzipped and not (is_like_source and extension == ".dat"):
        return Layout(_OTHER_FORMATS[extension])
    if extension not in _TEXT_EXTENSIONS and not (is_like_source or (gzipped and not extension)):
        raise InputError(
            f"Cannot write {path}: end the name with .csv, .tsv, .txt, .csv.gz, .parquet, .xlsx, "
            ".arff or .dat, to choose the format."
        )
    if extension in (".tsv", ".tab") and not is_like_source:
        return replace(layout, separator="\t")
    if extension == ".csv" and layout.separator in "\t " and not is_like_source:
        return replace(layout, separator=";" if layout.decimal == "," else ",")
    return layout
