import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from lopsided.exceptions import InputError
from lopsided.model import load_model

SAVED = Path(__file__).with_name("version_1.lopsided")


@pytest.mark.parametrize("version", [1, 2])
def test_every_version_scores_as_it_did(version):
    saved = SAVED.with_stem(f"version_{version}")
    known = json.loads(saved.with_suffix(".json").read_text())
    found = load_model(saved).predict_proba(pl.DataFrame(known["rows"]))
    np.testing.assert_allclose(found, known["probabilities"], rtol=1e-5)


def test_a_damaged_file_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes(SAVED.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "cut")
