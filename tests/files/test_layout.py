import gzip

import pytest

from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, _limits, open_table, read_table

HEADER = "age,income,city,label\n"
BODY = "31,1200.5,Leeds,no\n45,80.25,York,no\n52,7.5,Leeds,yes\n28,19.75,York,no\n"
CLEAN = HEADER + BODY
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned by spaces": " " + CLEAN.replace(",", "   ").replace("\n", " \n "),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "space after commas": CLEAN.replace(",", ", "),
    "space before quotes": CLEAN.replace(",Leeds", ', "Leeds"'),
    "single quotes": CLEAN.replace(",no", ",'no'").replace(",yes", ",'yes'"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("yes\n", "yes\n\n  \n,,,\n") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the body": HEADER + BODY.replace("\n", ",\n"),
    "title": "Loans, by city\n\n" + CLEAN,
    "padded details": "Exported,2024-01-31,,\n,,,\n" + CLEAN,
    "comment": "# made by hand, with care, on a Monday, in Leeds, UK\n" + CLEAN,
    "group names": "person,,place,\n" + CLEAN,
    "units": HEADER + "years,GBP,,\n" + BODY,
    "dashes for units": HEADER + "years,$,-,\n" + BODY,
    "totals": CLEAN + "Total,1308,,\n",
    "footer": CLEAN + "(4 rows)\n",
    "two files joined": CLEAN.replace("yes\n", "yes\n" + HEADER),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "case and spaces": CLEAN.replace("19.75,York,no", "19.75, YORK,No "),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
}


@pytest.mark.parametrize("target", [None, " LABEL"])
@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_read_as_the_clean_file(opened, form, target):
    frame = opened(FORMS[form], target=target).frame
    assert frame.to_dict(as_series=False) == {
        "age": [31, 45, 52, 28],
        "income": [1200.5, 80.25, 7.5, 19.75],
        "city": ["Leeds", "York", "Leeds", "York"],
        "label": ["no", "no", "yes", "no"],
    }


@pytest.mark.parametrize("form", ["title", "units", "totals", "footer", "two files joined"])
def test_rows_left_out_are_reported(opened, form):
    (note,) = opened(FORMS[form]).notes
    assert "Left out" in note


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["年龄", "收入", "教育程度", "违约"]),
        ("big5", ["年齡", "收入", "教育程度", "違約"]),
        ("cp1252", ["âge", "Größe", "città", "défaut"]),
    ],
)
def test_encodings(opened, encoding, names):
    assert opened((",".join(names) + "\n" + BODY).encode(encoding)).frame.columns == names


def test_accents_far_into_a_file(opened):
    text = HEADER + BODY * 5000 + "1,2.5,Köln,no\n"
    assert opened(text).frame["city"][-1] == "Köln"
    with pytest.raises(InputError, match=r"line 20002 .*`encoding"):
        opened(text.encode("cp1252"))


def test_description(opened):
    assert opened("Loans\n" + SEMICOLONS).description == (
        "Read 4 rows and 4 columns as semicolon-separated text, UTF-8, decimal comma, "
        "header on line 2."
    )


def test_without_a_header_columns_go_by_number(opened):
    table = opened(BODY, target="4")
    assert (table.frame.height, table.target, table.column(1)) == (4, "column_4", "column_1")
    with pytest.raises(InputError, match="number from 1 to 4"):
        table.column("label")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0,1,2,label\n5,7,1,0\n6,3,2,1\n4,4,4,0\n", 3),
        ("0,1,2\n5.5,7,1\n6.5,3,0\n", 2),
        ("name,2019,2020,2021\nann,5,7,1\nbob,6,3,0\n", 2),
        ("colour,fraud\nred,fraud\nred,ok\nblue,ok\nblue,ok\n", 4),
        ("low,big,no\nlow,small,no\nhigh,big,yes\nhigh,big,no\n", 4),
        ("Exported,2024-01-31\nRows,2\nx,y,label\n1,5,no\n3,4,yes\n", 2),
        ("1,2,3\n4,7,0\n5,9,1\n", 3),
        ("x,y,label\nabc,def,no\n1,2,no\n3,4,yes\n5,6,no\n7,8,no\n9,1,no\n", 6),
    ],
)
def test_header_or_data(opened, text, rows):
    assert opened(text).frame.height == rows


def test_options_override_guesses(opened):
    assert opened(CLEAN, header=0).frame.height == 5
    assert opened(CLEAN, header=2).frame.columns == ["31", "1200.5", "Leeds", "no"]
    assert opened(CLEAN.replace(",", "~"), separator="~").frame.width == 4
    assert opened("я,b\n1,2\n".encode("cp1251"), encoding="cp1251").frame.columns == ["я", "b"]


def test_blank_and_repeated_names(opened):
    assert opened(",a,a,a_2\n1,5,3,9\n2,6,4,9\n").frame.columns == ["column_1", "a", "a_3", "a_2"]


def test_inch_marks_are_not_quotes(opened):
    assert opened('n,size\n1,5" nail\n2,bolt\n3,2" pin\n').frame["size"].to_list() == [
        '5" nail',
        "bolt",
        '2" pin',
    ]


@pytest.mark.parametrize("row", ["9,1,200.5,York,no", "9,York,no"])
@pytest.mark.parametrize("clean", [CLEAN, SEMICOLONS])
def test_a_shifted_row_is_refused_by_line(opened, clean, row):
    row = row if clean is CLEAN else row.replace(",", ";")
    text = clean.replace("yes\n", f"yes\n{row}\n")
    with pytest.raises(InputError, match=r"line 5 has . cells where 4 .*`uneven_rows"):
        opened(text)
    assert opened(text, uneven_rows="skip").frame.equals(opened(CLEAN).frame)


def test_short_rows_can_be_padded(opened):
    assert opened(CLEAN + "9,2.5\n", uneven_rows="pad").frame.row(-1) == (9, 2.5, None, None)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", "\n \n", "empty"),
        ("a.csv", HEADER, "no rows"),
        ("a.json", '[\n{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "JSON"),
        ("a.csv", bytes(range(256)) * 8, "binary"),
        ("a.csv", CLEAN.replace("York,no\n52", 'York,"no\n52'), "line 3 has a quote"),
        ("a.csv", CLEAN * 60 + "1,2," + "x" * 140_000 + ",no\n", "line 301 .* limit"),
        ("a.csv", "a," * 50_001 + "\n", "limit is 50,000"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], "gzip file is damaged"),
        ("a.parquet", b"PAR1 and nothing else", "Parquet file is damaged"),
        ("a.xlsx", b"PK\x03\x04 and nothing else", "damaged"),
        ("a.arff", "@relation r\n@attribute a real\n", "no @data"),
        ("a.arff", "@relation r\n@attribute a real\n@data\n1,2\n", "line 4 has 2 cells"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_failures_name_the_file_and_cause_in_one_line(opened, name, content, cause):
    with pytest.raises(InputError, match=rf"\A.*{name}: .*{cause}.*\Z"):
        opened(content, name)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        open_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        open_table(tmp_path)


def test_unpacked_size_is_limited(opened, monkeypatch):
    monkeypatch.setattr(_limits, "MAX_UNPACKED_BYTES", 50)
    with pytest.raises(InputError, match="unpacks to more"):
        opened(FORMS["gzip"])


@pytest.mark.parametrize(
    "option", ["separator", "decimal", "encoding", "header", "date_order", "uneven_rows"]
)
def test_bad_options_are_named(option):
    with pytest.raises(InputError, match=f"`{option}`"):
        ReadOptions(**{option: "nonsense"})


def test_mistyped_names_get_the_nearest_match(opened):
    with pytest.raises(InputError, match="Did you mean 'label'"):
        opened(CLEAN, target="lable")


def test_read_table_warns_of_notes(tmp_path):
    (tmp_path / "a.csv").write_text(FORMS["totals"])
    with pytest.warns(UserWarning, match="totals on line 6"):
        assert read_table(tmp_path / "a.csv", decimal="point").height == 4
