"""A forged model file works, or gives one clear line. LOPSIDED_FUZZ sets the runs."""

import gzip
import json
import os
import random
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from lopsided import evaluate, load_model
from lopsided.exceptions import InputError, ParameterError
from lopsided.model._file import sealed

RUNS = int(os.environ.get("LOPSIDED_FUZZ", 150))
SAVED = Path(__file__).with_name("version_3.lopsided")
VALUES = [None, True, -1, 0, 1, 7, 2**31, -(2**40), 1e308, 0.5, "", "a", [], [0], [[1]], {}]


def forge(content, rng):
    """Change, drop or repeat one part, at any depth."""
    holder = content
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.92):
            break
        holder = holder[key]
    if (draw := rng.random()) < 0.15:
        del holder[key]
    elif draw < 0.3 and isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[key] = rng.choice(VALUES)


@pytest.mark.filterwarnings("ignore")
def test_a_forged_file_never_crashes(subtests):
    text = gzip.decompress(SAVED.read_bytes().partition(b"\n")[2])
    rows, opened = pl.DataFrame(json.loads(SAVED.with_suffix(".json").read_text())["rows"]), 0
    for seed in range(RUNS):
        content = json.loads(text)
        forge(content["model"] if seed % 8 else content, random.Random(seed))
        Path("forged").write_bytes(sealed(json.dumps(content)))
        with subtests.test(seed=seed), suppress(InputError, ParameterError):
            model = load_model("forged")
            opened += 1
            assert len(model.predict(rows)) == len(model.reasons(rows)) == len(rows)
            evaluate(model, rows)
            model.with_rule(capacity=0.1)
    assert 0 < opened < RUNS
