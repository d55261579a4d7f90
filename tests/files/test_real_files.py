"""Files as other programs and people leave them."""

import datetime as dt
import zipfile
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, open_table, read_table, write_table
from lopsided.files._writing import write_rows
from tests.support import shared_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def column(opened, cells, **options):
    rows = "".join(f'{n},"{cell}"\n' for n, cell in enumerate(cells))
    return opened("n,x\n" + rows, **options).frame["x"]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["USD 12.50", "$3"], 12.5),
        (["1 month", "36 months", "60 Months"], 1),
        (["07:05:09", "23:00:00"], dt.time(7, 5, 9)),
        (["Mar-2021", "Apr-2021"], dt.date(2021, 3, 1)),
        ([f"13-Mar-{year}" for year in range(35, 85)], dt.date(1935, 3, 13)),
        ([f"13/03/{year:02}" for year in (*range(40, 100), 0, 4)], dt.date(1940, 3, 13)),
        (["45-03-13", "99-12-31"], dt.date(1945, 3, 13)),
        (["0450", *range(1000, 900_000, 3000)], 450),
        (["01234", *range(10_000, 90_000, 300)], "01234"),
        (["V12.5", "E901.1", *(f"{n}.5" for n in range(300, 318))] * 3, "V12.5"),
        (["maybe", *["true", "false"] * 500], None),
        (["Aa", "AA", "AA", "aa"], "Aa"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_columns_type_comes_from_all_its_cells_in_any_order(opened, cells, first):
    assert column(opened, cells)[0] == column(opened, cells[::-1])[-1] == first


def test_a_year_that_may_come_first_needs_an_option(opened):
    cells = [f"{dt.date(2020, 1, 8) + dt.timedelta(7 * week):%y-%m-%d}" for week in range(150)]
    with pytest.raises(InputError, match="date_order='ymd'"):
        column(opened, cells)
    assert column(opened, cells, date_order="ymd")[0] == dt.date(2020, 1, 8)


def test_ticked_answers_do_not_set_the_decimal_mark(opened):
    assert opened('height,answers\n1.600,"1,2"\n1.750,"1,3"\n').frame["height"][0] == 1.6


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.xlsx", "t.arff"])
def test_options_mean_the_same_in_every_format(tmp_path, name):
    frame = pl.DataFrame({"zip": [10001, 90210], "v": [1.5, -999.0], "kind": ["a", "Unknown"]})
    write_table(tmp_path / name, frame)
    options = ReadOptions(text="ZIP", missing=[-999, "unknown", "-1"])
    table = open_table(tmp_path / name, options=options)
    assert table.frame.rows() == [("10001", 1.5, "a"), ("90210", None, None)]
    assert table.notes == ("`missing` matched nothing: no cell is '-1'.",)


def test_an_option_that_a_format_has_no_use_for_is_named(tmp_path):
    write_table(tmp_path / "t.parquet", pl.DataFrame({"a": [1]}))
    table = open_table(tmp_path / "t.parquet", options=ReadOptions(separator=";"))
    assert table.notes == ("`separator` has no effect on this kind of file.",)


BODY = "".join(f"{n},{n}.5,{n % 4},{'no' if n % 5 else 'yes'}\n" for n in range(30))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,y\nunknown,unknown,unknown,yes\n" + BODY,
        "a,b,c,y\n,,,yes\n" + BODY,
        "a,b,c,y\n" + BODY + "Total,,3,no\n",
    ],
)
def test_a_row_that_has_a_label_is_data(opened, text):
    assert opened(text, target="y").frame.height == 31


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,y\n" + "web;app;shop,1\n" * 9, [("web;app;shop", 1)] * 9),
        ('"a" "y"\n"1" 5 0\n"2" 6 1\n', [(1, 5, 0), (2, 6, 1)]),
        ("a,y\nx^2,1\nx^3,0\n", [("x^2", 1), ("x^3", 0)]),
        (
            'y\ta\n1\t"call me\n0\t"b"\n1\tof 15"\n0\tc\n',
            [(1, '"call me'), (0, "b"), (1, 'of 15"'), (0, "c")],
        ),
        ('y\ta\n1\t"two\nlines"\n0\tb\n', [(1, "two\nlines"), (0, "b")]),
    ],
    ids=["lists", "R", "zlib", "bare quotes", "quoted"],
)
def test_rows_are_split_as_they_were_meant(opened, text, rows):
    assert opened(text).frame.rows() == rows


@pytest.mark.parametrize(
    ("encoding", "name", "value"),
    [
        ("cp1251", "город", "Казань"),
        ("cp1250", "województwo", "Łódź"),
        ("cp949", "지역", "서울"),
        ("cp932", "地域", "東京都"),
        ("cp1252", "año", "España"),
    ],
)
def test_windows_code_pages(opened, encoding, name, value):
    text = f"x;{name}\n" + "".join(f"{n};{value}\n" for n in range(200))
    assert opened(text.encode(encoding)).frame[name][0] == value


def test_a_zip_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/t.csv", "a,b,c,y\n" + BODY)
        archive.writestr("data/names.txt", "What the columns mean")
        archive.writestr("__MACOSX/._t.csv", "\0")
    assert read_table(path, "y").shape == (30, 4)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("data/u.csv", "a,y\n1,2\n")
    with pytest.raises(InputError, match=r"t\.csv' and 'data/u\.csv'.*`sheet`"):
        read_table(path)
    assert read_table(path, sheet="u.csv").shape == (1, 2)


def test_a_remote_path_is_explained():
    with pytest.raises(InputError, match=r"only local files.*Dask"):
        read_table("s3://bucket/key")


def test_published_files_of_the_hard_kind():
    claims = read_table(shared_file("hard/car_insurance_claim.csv"), "CLAIM_FLAG")
    assert claims["BIRTH"].dt.year().is_between(1900, 1999).all()
    assert claims["INCOME"][0] == 67_349
    loans = read_table(shared_file("hard/Bank_Personal_Loan_Modelling.xlsx"), "Personal Loan")
    assert loans.shape == (5000, 14)


def test_a_workbook_with_other_sheets_errors_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        about, hidden, data = map(book.add_worksheet, ["About", "Old", "Data"])
        for line, row in enumerate([["Variable", "Meaning"], ["rate", "a"], ["y", "b"]]):
            about.write_row(line, 0, row)
        for sheet in hidden, data:
            for line, row in enumerate([["region", "rate", "y"], *[["", 0.5, 1]] * 3]):
                sheet.write_row(line, 0, row)
        hidden.hide()
        data.merge_range(1, 0, 2, 0, "north")
        data.write_formula(3, 1, "=1/0", None, "#DIV/0!")
        data.write(500_000, 2, " ")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$B$2:$B$3"})
        book.add_chartsheet().set_chart(chart)
    table = open_table(path, "y")
    assert table.frame.rows() == [("north", 0.5, 1), ("north", 0.5, 1), (None, None, 1)]
    assert "merged" in table.notes[0] and "'#DIV/0!' in column 'rate' is an error" in table.notes[1]


def test_a_workbook_keeps_what_excel_would_change_as_text(tmp_path):
    moment = pl.Series([dt.datetime(2024, 1, 1, 20)]).dt.convert_time_zone("Asia/Tokyo")
    write_table(tmp_path / "a.xlsx", pl.DataFrame({"t": moment, "d": [Decimal("1" * 20)]}))
    sheet = CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert sheet.to_python()[1] == ["2024-01-02 05:00:00+09:00", "1" * 20]
    assert read_table(tmp_path / "a.xlsx")["t"][0] == dt.datetime(2024, 1, 1, 20)


ARFF = """@relation r
@attribute balance REAL
@attribute opened date "yy-MM-dd"
@attribute y {no, maybe, yes}
@data
"""


@pytest.mark.parametrize(
    "row",
    [
        "00012,24-01-31,yes % checked",
        "12\t24-01-31\tyes",
        "12 '24-01-31' yes",
        "12,24-01-31,yes,{3}",
        "{0 12,1 24-01-31,2 yes},{3}",
    ],
)
def test_arff_rows(opened, row):
    assert opened(ARFF + row, "a.arff").frame.rows() == [(12, dt.date(2024, 1, 31), "yes")]


def test_arff_output_keeps_the_inputs_header(opened, tmp_path):
    table = opened(ARFF + "12,24-01-31,yes\n", "a.arff", target="y")
    write_rows(table, tmp_path / "r.arff", table.frame, [0])
    assert (tmp_path / "r.arff").read_text() == ARFF + "12,24-01-31,yes\n"


def test_a_small_wide_arff(opened):
    head = "".join(f"@attribute a{n} numeric\n" for n in range(15_000))
    assert opened(head + "@data\n" + ",".join("1" * 15_000), "a.arff").frame.shape == (1, 15_000)


def test_sparks_far_dates_and_true_nanoseconds(tmp_path):
    far = [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1)]
    settings = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table({"t": far}), tmp_path / "a.parquet", **settings)
    assert read_table(tmp_path / "a.parquet")["t"].to_list() == far
    pq.write_table(pa.table({"t": pa.array([1], pa.timestamp("ns"))}), tmp_path / "b.parquet")
    assert read_table(tmp_path / "b.parquet")["t"].to_physical()[0] == 1


@pytest.mark.parametrize("kind", [pa.timestamp("us", "+05:30"), pa.decimal256(50, 0)])
def test_a_type_that_polars_lacks_is_called_unsupported(tmp_path, kind):
    pq.write_table(pa.table({"t": pa.array([1], kind)}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="not supported"):
        read_table(tmp_path / "a.parquet")


def test_a_folder_with_links_and_a_delta_folder(tmp_path):
    for folder in "t/part=1", "elsewhere":
        (tmp_path / folder).mkdir(parents=True)
        pl.DataFrame({"a": [1, 2]}).write_parquet(tmp_path / folder / "0.parquet")
    (tmp_path / "t/part=2").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "t/part=2/loop").symlink_to(tmp_path / "t")
    assert read_table(tmp_path / "t")["part"].to_list() == [1, 1, 2, 2]
    (tmp_path / "t/_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta"):
        read_table(tmp_path / "t")


def test_pandas_gets_its_index_and_ordered_categories_back(tmp_path):
    grade = pd.Categorical(["mid", "low", "mid"], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"grade": grade, "x": [1, 2, 3]}, pd.Index(list("abc"), name="key"))
    frame.to_parquet(tmp_path / "a.parquet")
    table = open_table(tmp_path / "a.parquet")
    write_rows(table, tmp_path / "b.parquet", table.frame[[2, 0]], [2, 0])
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "b.parquet"), frame.iloc[[2, 0]])
