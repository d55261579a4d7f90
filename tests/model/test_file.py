import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from lopsided import evaluate
from lopsided.exceptions import InputError
from lopsided.model import load_model

SAVED = Path(__file__).with_name("version_1.lopsided")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_version_scores_as_it_did(version):
    saved = SAVED.with_stem(f"version_{version}")
    known = json.loads(saved.with_suffix(".json").read_text())
    found = load_model(saved).predict_proba(pl.DataFrame(known["rows"]))
    np.testing.assert_allclose(found, known["probabilities"], rtol=1e-5)


def test_a_damaged_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(SAVED.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "cut")


def test_version_3_keeps_its_reasons_promise_and_histograms():
    saved = SAVED.with_stem("version_3")
    known, model = json.loads(saved.with_suffix(".json").read_text()), load_model(saved)
    rows = pl.DataFrame(known["rows"])
    np.testing.assert_allclose(model.explain(rows).values, known["contributions"], atol=1e-5)
    assert model.with_rule(capacity=0.1).promise_["recall"].value == pytest.approx(known["recall"])
    assert {x.column: x.psi for x in evaluate(model, rows).drift} == pytest.approx(known["psi"])


def test_the_command_scores_without_scikit_learn_scipy_or_numba(tmp_path):
    saved = SAVED.with_stem("version_1")
    pl.DataFrame(json.loads(saved.with_suffix(".json").read_text())["rows"]).write_csv("new.csv")
    command = [
        "-X",
        "importtime",
        "-m",
        "lopsided",
        "predict",
        saved,
        "new.csv",
        "--output",
        "a.csv",
    ]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    assert not re.search(r"\| +(sklearn|scipy|numba)\b", done.stderr)
    assert "probability" in pl.read_csv("a.csv")
