"""Open a large text file without holding it: type a sample, then check every block against that."""

import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl

from lopsided._runtime.progress import step
from lopsided._runtime.workers import current_cluster
from lopsided.exceptions import InputError
from lopsided.files._cells import named_cells, only_data, used_columns
from lopsided.files._columns import Totals
from lopsided.files._delimited import row_notes, split
from lopsided.files._dialect import Shape
from lopsided.files._options import ReadOptions
from lopsided.files._survey import LINE, survey_blocks, with_lines
from lopsided.files._table import TableFile
from lopsided.files._text_blocks import TextBlock, cut_into_blocks, scratch_folder, seekable_text
from lopsided.files._text_part import Reader, TextPart
from lopsided.files._typed import typed_file
from lopsided.files._words import TextType

_SAMPLE_BYTES = 2**23


def stream_text(path: Path, target: str | int | None, options: ReadOptions, size: int) -> TableFile:
    """The file in blocks of about `size` bytes."""
    plain, shape = seekable_text(path, options, target)
    blocks, sample = _blocks_and_sample(plain, shape, size)
    cache, totals = _cache_for(plain), Totals(complete=False)

    def typed(notes: list[str]) -> tuple[TableFile, Reader]:
        grid, lines, headings = sample.drop(LINE), sample[LINE], shape.header.cells
        used = used_columns(grid, headings, shape.layout)
        named = named_cells(grid, lines, headings, used, shape.layout, notes)
        cells = replace(only_data(named, is_end=False), notes=named.notes)
        file = typed_file(path, cells, target, options, totals)
        as_text = frozenset(map(file.column, options.text))
        return file, Reader(shape, used, file.types, as_text, options, cache)

    file, reader = typed([])
    while True:
        survey = survey_blocks(blocks, reader, file, totals)
        sample = pl.concat([sample, survey.rows]).unique(LINE).sort(LINE)
        before, (file, reader) = reader, typed([])
        if _readings(reader) == _readings(before):
            break
    totals.complete = True
    notes = row_notes(shape, survey.n_uneven, survey.first_uneven, survey.footer) + survey.notes
    file, reader = typed(notes)
    pairs = zip(blocks, survey.lengths, strict=True)
    return replace(file, parts=tuple(TextPart(block, n, reader) for block, n in pairs if n))


def _readings(reader: Reader) -> list[object]:
    """What a survey depends on. Text is counted as it came, so its spellings do not matter."""
    return [reader.used, *(isinstance(kind, TextType) or kind for kind in reader.types.values())]


def _blocks_and_sample(path: Path, shape: Shape, size: int) -> tuple[list[TextBlock], pl.DataFrame]:
    total, blocks, grids = path.stat().st_size, list[TextBlock](), []
    each = max(2**13, _SAMPLE_BYTES * size // total // 2)
    with step("Finding the rows", total) as advance:
        for block, start in cut_into_blocks(path, shape, size, each):
            if not blocks or not block.is_end:  # The last rows may be totals or a footer.
                rows = start if start or blocks else block.read()  # One very long row, or a few.
                grids.append(with_lines(*split(rows, shape, block.line, False)[:2]))
            blocks.append(block)
            advance(block.stop - block.start)
    if not grids:
        raise InputError("the file has a header but no rows of data.")
    return blocks, pl.concat(grids)


def _cache_for(path: Path) -> Path | None:
    """Typed cells may take four times their text, as a digit and a comma become eight bytes."""
    if current_cluster() is not None:
        return None
    folder = scratch_folder()
    return folder if shutil.disk_usage(folder).free > 5 * path.stat().st_size else None
