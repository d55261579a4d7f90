"""Helpers shared by the tests."""

import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_file(relative):
    """The path of a public data file, or skip the test where that data is absent."""
    path = SHARED_DATA / relative
    if not path.exists():
        pytest.skip("the public data is not beside this checkout")
    return path


def run_with_imblearn(script, given=None):
    """Run `script` with the variable `given`, and return its variable `result`.

    Importing imbalanced-learn patches scikit-learn, so it gets a process of its own. Starting one
    is slow: ask for all of a module's expected values at once, in a module-scoped fixture.
    """
    program = "\n".join(
        [
            "import pickle, sys",
            "given = pickle.load(sys.stdin.buffer)",
            textwrap.dedent(script),
            "pickle.dump(result, sys.stdout.buffer)",
        ]
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(given), capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)
