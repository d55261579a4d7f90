import json

import numpy as np
import pytest

from lopsided.comparison import compare

ROWS = np.arange(400)


@pytest.mark.parametrize(
    "options", [{}, {"groups": ROWS // 4}, {"time": ROWS}, {"capacity": 0.1}, {"time_limit": 1e-6}]
)
@pytest.mark.parametrize("cuts", [[1.2], [0.5, 1.4]])
def test_a_clear_signal_is_found(options, cuts):
    X = np.random.default_rng(0).normal(size=(400, 3))
    found = compare(X, np.digitize(X[:, 0], cuts), learners="logistic", samplers="smote", **options)
    assert found.verdict != "no_signal"
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["rows"] == 400
