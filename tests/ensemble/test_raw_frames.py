"""Frames with text, categories and dates."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

from lopsided import ensemble


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("name", ensemble.__all__)
def test_a_raw_frame_gives_the_model_of_its_codes(name, container):
    rng = np.random.default_rng(0)
    codes, days, x = rng.integers(3, size=300), rng.integers(900, size=300), rng.normal(size=300)
    y = (codes == 1) & (x + days / 900 > 0.7)
    raw = {"x": x, "kind": np.array(["a", "b", "c"])[codes].tolist(), "day": days.astype("M8[D]")}
    coded = container({"x": x, "kind": codes, "day": days})
    model = getattr(ensemble, name)(n_estimators=5, random_state=0)
    expected = clone(model).fit(coded, y)
    model.fit(container(raw), y)
    for method in ("predict", "predict_proba", "decision_function"):
        assert hasattr(model, method) == hasattr(expected, method)
        if hasattr(model, method):
            found = getattr(model, method)(container(raw))
            np.testing.assert_array_equal(found, getattr(expected, method)(coded))
    assert model.score(container(raw | {"kind": ["new", None] * 150}), y) > 0
