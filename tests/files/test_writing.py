import errno
import gzip
from datetime import date

import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from lopsided.exceptions import InputError
from lopsided.files import open_table, write_table
from lopsided.files._atomic import atomic_write
from lopsided.files._writing import check_output, write_rows

GERMAN = (
    "Nr;Größe;Tag;Preis;Ort\r\n"
    "007;1,50;31.01.2024;1.200 €;Köln\r\n"
    "008;k.A.;01.02.2024;35 €;KÖLN \r\n"
    "009;2,25;02.02.2024;7 €;=1+1\r\n"
)


def with_synthetic(table, *row):
    new = pl.DataFrame([row], table.frame.schema, orient="row")
    return pl.concat([table.frame, new]), np.array([*range(table.frame.height), -1])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_kept_rows_are_unchanged_and_new_ones_look_alike(opened, tmp_path, encoding):
    table = opened(GERMAN.encode(encoding))
    output = with_synthetic(table, "007", 1.7012, date(2024, 3, 4), 1234567, "Köln")
    write_rows(table, tmp_path / "out.csv", *output)
    expected = GERMAN + "007;1,70;04.03.2024;1.234.567 €;Köln\r\n"
    assert (tmp_path / "out.csv").read_bytes() == expected.encode(encoding)


def test_no_header_padding_and_markers_carry_over(opened, tmp_path):
    text = "1, 2.5, ?, no\n4, 3.25, red, no\n9, 1.5, red, yes\n"
    table = opened(text, "a.data")
    write_rows(table, tmp_path / "b.data", *with_synthetic(table, 5, 2.98765, None, "yes"))
    assert (tmp_path / "b.data").read_text() == text + "5, 2.99, ?, yes\n"


def test_any_order_fewer_columns_and_new_ones(opened, tmp_path):
    table = opened("a;b;probability\n+1;x;0,9\n+2;y;0,8\n")
    frame = pl.DataFrame({"a": [5, 2, 6, 1], "probability": [0.5, 0.25, 0.5, 0.125]})
    write_rows(table, tmp_path / "out.tsv.gz", frame, np.array([-1, 1, -1, 0]))
    written = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes())
    assert written == b"a\tprobability\n5\t0,5\n+2\t0,25\n6\t0,5\n+1\t0,125\n"


def test_excel_keeps_text_as_text(opened, tmp_path):
    table = opened(GERMAN)
    write_rows(table, tmp_path / "out.xlsx", table.frame, np.arange(3))
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[2:] == [
        ["008", "k.A.", date(2024, 2, 1), 35, "KÖLN "],
        ["009", 2.25, date(2024, 2, 2), 7, "=1+1"],
    ]


@pytest.mark.parametrize("extension", ["csv", "TSV", "csv.gz", "parquet", "xlsx", "arff", "dat"])
def test_every_format_reads_back(tmp_path, extension):
    frame = pl.DataFrame(
        {"an id": [2**60, 2, None], "x": [0.5, None, 1e-9], "y": ['it\'s, "a"', "违约", None]}
    )
    write_table(tmp_path / f"a.{extension}", frame)
    table = open_table(tmp_path / f"a.{extension}")
    assert table.frame.equals(frame)
    write_rows(table, tmp_path / f"b.{extension}", frame[[1, 0]], np.array([1, 0]))
    assert open_table(tmp_path / f"b.{extension}").frame.equals(frame[[1, 0]])


def test_the_input_is_never_overwritten(opened, tmp_path):
    table = opened(GERMAN)
    (tmp_path / "soft.csv").symlink_to(table.path)
    (tmp_path / "hard.csv").hardlink_to(table.path)
    for name in ("table.csv", "soft.csv", "hard.csv"):
        with pytest.raises(InputError, match="is the input"):
            write_rows(table, tmp_path / name, table.frame.head(1), np.array([0]))
    assert table.path.read_bytes() == GERMAN.encode()


@pytest.mark.parametrize(
    ("name", "cause"), [("", "is a folder"), ("no/a.csv", "does not exist"), ("a.doc", "format")]
)
def test_bad_outputs_are_refused_early(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name, [])


def test_a_report_may_have_any_extension(tmp_path):
    check_output(tmp_path / "report.html", [], table=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), InputError)],
)
def test_a_failed_write_leaves_the_earlier_file(tmp_path, failure, seen):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(seen), atomic_write(path) as temporary:
        temporary.write_text("half")
        raise failure
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [("a.csv", [1], "Only .parquet"), ("a.xlsx", "x" * 40_000, "longer")],
    ids=["nested", "long"],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, cell, cause):
    with pytest.raises(InputError, match=cause):
        write_table(tmp_path / name, pl.DataFrame({"a": [cell]}))
    assert not list(tmp_path.iterdir())
