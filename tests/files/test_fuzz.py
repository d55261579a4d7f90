"""Any file gives a table or one clear line. LOPSIDED_FUZZ sets the runs."""

import os
import random

import numpy as np
import pytest
from polars.testing import assert_frame_equal

from lopsided.exceptions import InputError
from lopsided.files import open_table
from lopsided.files._writing import write_rows

RUNS = int(os.environ.get("LOPSIDED_FUZZ", 150))
CELLS = [
    *("", " ", "?", "NA", "null", "-", ".", "0", "-0", "007", "1", "12", "1.5", "1,5", "1,200"),
    *("1.234,5", "1e308", "1e999", "-inf", "nan", "9" * 19, "9" * 40, "1e-400", "$5", "5%", "(3)"),
    *("3-", "5 kg", "٣", "１２", "²", "true", "No", "no.", "2024-01-31", "31/01/2024", "1/2/3"),
    *("0000-00-00", "9999-12-31 23:59:60", "2024-01-31T10:00:00+02:00", "5 Feb 24", "é", "\0"),
    *("a b", '"', '"a,b"', "'", "^a.*$", "*", "=1+1", "total", "y"),
]
MARKS = [*",;\t|\"' \n\r{}%@?\\[]", "\r\n", "\ufeff", "@data", "@attribute", "sep=;\n", "\0"]
ARFF = """% a comment
@relation r
@attribute 'a b' numeric
@attribute when date "yyyy-MM-dd"
@attribute note string
@attribute y {no, 'y,es'}
@data
1.5,2024-01-31,'x y',no
?,2024-02-01,z,'y,es'
{0 2, 3 'y,es'}
"""
KEEL = """@relation r
@attribute a real [0.0, 1.0]
@attribute b integer[1,9]
@attribute y{negative,positive}
@inputs a, b
@outputs y
@data
0.5, 1, negative
<null>, 9, positive
"""


def table(chance):
    pools = [chance.sample(CELLS, chance.randint(1, 4)) for _ in range(chance.randint(1, 4))]
    rows = [[chance.choice(pool) for pool in pools] for _ in range(chance.randint(0, 14))]
    names = [chance.choice([f"c{at}", *chance.sample(CELLS, 1)]) for at in range(len(pools))]
    separator = chance.choice(",;\t")
    lines = [[*names, "y"], *([*row, str(at % 2)] for at, row in enumerate(rows))]
    return "\n".join(map(separator.join, lines))


def spoilt(text, chance):
    for _ in range(chance.randint(0, 3)):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice([*MARKS, *CELLS]) + text[at + chance.choice([0, 1, 9]) :]
    return text


def outcome(path, **settings):
    try:
        return open_table(path, target="y", **settings)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return None


@pytest.mark.parametrize("name", ["t.csv", "t.arff", "t.dat"])
def test_a_file_is_read_and_written_or_refused(name, tmp_path):
    path, opened = tmp_path / name, 0
    for seed in range(RUNS):
        chance = random.Random(seed)
        text = {"t.arff": ARFF, "t.dat": KEEL}.get(name) or table(chance)
        path.write_bytes(spoilt(text, chance).encode())
        print(seed, path.read_bytes())
        if (file := outcome(path)) is None:
            continue
        opened += 1
        # Every other row is written as if it were synthetic.
        rows = np.where(np.arange(file.n_rows) % 2, -1, np.arange(file.n_rows))
        output = tmp_path / chance.choice([f"out-{name}", "out.parquet"])
        write_rows(file, output, file.frame, rows)
        if output.suffix == ".parquet":
            assert open_table(output, target="y").frame.schema == file.frame.schema
        if file.layout.format == "text" and (streamed := outcome(path, block_bytes=40)):
            assert_frame_equal(streamed.take(np.arange(streamed.n_rows)).frame, file.frame)
    assert opened > RUNS / 10


def test_a_late_huge_number_still_counts_as_a_number(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text('x\t\tc2\ty\n1e-400\t5 kg\t\t0\n1e308\t5 kg\t\t1\n"a,b"\t5 kg\t1\t0')
    assert outcome(path, block_bytes=40).take(np.arange(3)).frame["x"].to_list() == [0, 1e308, None]


@pytest.mark.parametrize("separator", ",;")
def test_counting_numbers_by_shape_types_them_as_counting_each_would(
    tmp_path, monkeypatch, separator
):
    cells = ["0", "7", "-3", "+4", "12.0", "0.5", "00.5", "007", "-07", "1e3", "1e-400", "", "1e19"]
    cells += ["1234", "0123", "1.234", "12.34", "1,234", "12,34", " 1234", "1.000", "9" * 16, "0,5"]
    chance, path = random.Random(0), tmp_path / "t.csv"
    pools = [chance.sample(cells, chance.randint(1, 3)) for _ in range(300)]
    lines = [[*(f"c{at}" for at in range(300)), "y"]]
    lines += [[*(f'"{chance.choice(pool)}"' for pool in pools), str(at % 2)] for at in range(12)]
    path.write_text("\n".join(map(separator.join, lines)))
    by_shape = outcome(path)
    monkeypatch.setattr(
        "lopsided._data.schema.tally._shapes", lambda text, *_: np.arange(len(text))
    )
    monkeypatch.setattr("lopsided.files._typed._follows_from_floats", lambda *_: False)
    singly = outcome(path)
    assert_frame_equal(by_shape.frame, singly.frame)
    assert (by_shape.schema, by_shape.notes) == (singly.schema, singly.notes)
