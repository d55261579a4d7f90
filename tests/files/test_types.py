from datetime import date, datetime

import polars as pl
import pytest

from lopsided.exceptions import InputError
from lopsided.files import open_table


def table_of(cells, separator=","):
    rows = [f'{n}{separator}"{cell}"\n' for n, cell in enumerate(cells, 7)]
    return f"n{separator}x\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2 ", "", "?", "N/A", "-"], [1, 2, None, None, None, None]),
        (["1.0", "2.0"], [1, 2]),
        (["1e-3", "−2.5", "(3.5)", "4.5-", "５.５"], [0.001, -2.5, -3.5, -4.5, 5.5]),
        (["1,200", "35", "1,00,000"], [1200, 35, 100000]),
        (["$1,200.50", "-$3.25"], [1200.5, -3.25]),
        (["12.5%", "3%"], [12.5, 3.0]),
        (["00123", "45"], ["00123", "45"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["EU", "NA", "US", ""], ["EU", "NA", "US", None]),
        (["yes", "NA", "no", "None"], ["yes", None, "no", "None"]),
        (["Süd", "Su\u0308d", "süd "], ["Süd"] * 3),
        (["TRUE", "false", ""], [True, False, None]),
        (["0", "1", "2", "3+"] * 3, ["0", "1", "2", "3+"] * 3),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["2024-01-31 10:30", "2024-02-01"], [datetime(2024, 1, 31, 10, 30), datetime(2024, 2, 1)]),
        (["2024-01-31T10:30:00+02:00"], [datetime(2024, 1, 31, 8, 30)]),
    ],
)
def test_cells_become_values(opened, cells, values):
    assert repr(opened(table_of(cells)).frame["x"].to_list()) == repr(values)


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"],
)
def test_date_spellings(opened, spelling):
    days = [date(2024, 2, 1), date(2024, 1, 31)]
    assert opened(table_of([day.strftime(spelling) for day in days])).frame["x"].to_list() == days


@pytest.mark.parametrize(("last", "dtype"), [("2.6", pl.Float64), ("1" * 20, pl.String)])
def test_the_last_cell_counts(opened, last, dtype):
    column = opened(table_of([*range(30_000), last])).frame["x"]
    assert (column.dtype, str(column[-1])) == (dtype, last)


def test_doubtful_dates_need_an_option(opened):
    text = table_of(["01/02/2024", "03/04/2024"])
    with pytest.raises(InputError, match=r"line 2, '01/02/2024'.*`date_order"):
        opened(text)
    assert opened(text, date_order="mdy").frame["x"][0] == date(2024, 1, 2)


def test_doubtful_numbers_need_an_option(opened):
    text = table_of(["1.234", "5.678"], ";")
    with pytest.raises(InputError, match=r"line 2, '1.234'.*`decimal"):
        opened(text)
    assert opened(text, decimal=",").frame["x"].to_list() == [1234, 5678]


def test_another_column_settles_the_decimal_mark(opened):
    assert opened("a;b\n1.234;0,5\n5.678;2,25\n").frame["a"].to_list() == [1234, 5678]


def test_stray_text_is_pointed_out_with_its_line(opened):
    text = 'x,note\n1.5,"two\nlines"\n\n2.5,a\nabout 3,b\n4.5,c\n'
    table = opened(text)
    assert table.frame["x"].to_list() == [1.5, 2.5, None, 4.5]
    assert "line 6, 'about 3' in column 'x' is not a number" in table.notes[0]
    assert opened(text, text=["X"]).frame["x"][2] == "about 3"


def test_a_label_is_never_dropped_as_stray(opened):
    labels = opened(table_of(["0", "1"] * 10 + ["unsure", " "]), target="x").frame["x"]
    assert labels.to_list()[-3:] == ["1", "unsure", None]


def test_ids_that_differ_by_case_stay_apart(opened):
    ids = [f"{letter}{n}" for n in range(40) for letter in "aA"]
    assert opened(table_of(ids)).frame["x"].to_list() == ids


def test_missing_replaces_the_usual_markers(opened):
    assert opened(table_of(["5", "-999"]), missing=["-999"]).frame["x"].to_list() == [5, None]
    assert opened(table_of(["NA", "Asia"]), missing=[]).frame["x"].to_list() == ["NA", "Asia"]


def test_day_numbers_are_pointed_out(opened):
    (note,) = opened("start_date,salary\n45306,45000\n45325,52000\n").notes
    assert "'start_date' is read as numbers" in note


def test_a_full_stop_does_not_make_a_class(tmp_path):
    path = tmp_path / "incomes.csv"
    path.write_text("age,income\n30,low\n40,low.\n50,high.\n60,low\n70,high\n80,high\n")
    assert open_table(path, target="income").frame["income"].unique().sort().to_list() == [
        "high",
        "low",
    ]
