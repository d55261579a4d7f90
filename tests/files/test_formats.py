import csv
import json
import subprocess
import sys
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from lopsided.exceptions import InputError
from lopsided.files import ReadOptions, open_table
from tests.support import shared_file

PUBLISHED = [
    *("bank.csv", "adult.data", "Telco-Customer-Churn.csv", "abalone19.dat", "sick.arff"),
    *("healthcare-dataset-stroke-data.csv", "credit-g.arff", "bankloan_gbk.csv"),
    *("default of credit card clients.xlsx", "bankloan_utf8_bom.csv"),
    *("PimaIndiansDiabetes.csv", "mammography.csv"),
]


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_files_read_as_the_manifest_says(name):
    with shared_file("MANIFEST.csv").open(encoding="utf-8") as manifest:
        facts = next(row for row in csv.DictReader(manifest) if row["file"] == f"files/{name}")
    target = int(facts["features"]) + 1 if "no header" in facts["read_as"] else facts["label"]
    table = open_table(shared_file(facts["file"]), target=target)
    features, labels = table.frame.drop(table.target), table.frame[table.target]
    assert features.shape == (int(facts["rows"]), int(facts["features"]))
    assert sum(dtype.is_numeric() for dtype in features.dtypes) == int(facts["n_numeric"])
    assert sum(features.null_count().row(0)) == int(facts["missing_cells"])
    counts = labels.drop_nulls().cast(pl.String).value_counts()
    assert dict(counts.rows()) == json.loads(facts["class_counts"])


def test_arff(opened):
    table = opened(
        "% a comment\n@RELATION r\n@attribute 'the size' numeric\n@attribute grade {1,2}\n"
        "@attribute note string\n@data\n1.5, 2, 'it\\'s, well'\n?,1,\"NA\"\n{2 x}\n",
        "a.arff",
    )
    assert table.frame.columns == ["the size", "grade", "note"]
    assert table.frame.rows() == [(1.5, "2", "it's, well"), (None, "1", "NA"), (0.0, "1", "x")]


def test_keel(opened):
    text = (
        "@relation r\n@attribute a real[0, 9]\n@attribute c{p,n}\n@outputs c\n@data\n<null>, p\n2,n"
    )
    assert opened(text, "a.dat").frame.rows() == [(None, "p"), (2, "n")]


def test_parquet_keeps_its_schema_and_tidies_labels(tmp_path):
    frame = pl.DataFrame(
        {"x": [1, 2, 3, 4], "y": ["no", "no", "No ", " "]}, {"x": pl.Float32, "y": pl.Categorical}
    )
    frame.write_parquet(tmp_path / "a[1].parquet")
    table = open_table(tmp_path / "a[1].parquet", target="Y")
    assert table.frame.schema == frame.schema
    assert table.frame["y"].to_list() == ["no", "no", "no", None]


def test_excel_sheets_and_cells(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheets = {
            "Key": [["word", "meaning"], ["a", "b"]],
            "Loans": [
                ["Loans in 2024"],
                [],
                ["code", "rate", "day", "bad"],
                ["007", 1.234, date(2024, 2, 1), True],
                ["012", 5.678, date(2024, 4, 3), False],
            ],
        }
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    with pytest.raises(InputError, match=r"'Key' and 'Loans'.*`sheet"):
        open_table(path)
    for how in ({"target": "bad"}, *({"options": ReadOptions(sheet=s)} for s in ("loans", 2))):
        assert open_table(path, **how).frame.row(0) == ("007", 1.234, date(2024, 2, 1), True)


def test_importing_loads_no_format_library():
    script = "import sys, lopsided.files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert not {b"chardet", b"xlsxwriter", b"python_calamine", b"pandas"} & set(loaded.split())
