"""SMOTE from CSV to CSV, as whole processes."""

import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from benchmarks.harness import Case, Side

SCRIPT = """
import sys
import pandas as pd
from imblearn.over_sampling import SMOTE

X = pd.read_csv(sys.argv[1])
y = X.pop("Class")
X, y = SMOTE(random_state=0).fit_resample(X, y)
X.assign(Class=y).to_csv(sys.argv[2], index=False)
"""


@cache
def _folder():
    return tempfile.TemporaryDirectory()


def _run(arguments, X, y):
    """The harness's uncounted first run writes the input."""
    source, output = Path(_folder().name, "in.csv"), Path(_folder().name, "out.csv")
    if not source.exists():
        X.with_columns(Class=y).write_csv(source)
    words = [word.format(source=source, output=output) for word in arguments]
    subprocess.run([sys.executable, *words], check=True, capture_output=True)
    return output


def _lines(path):
    return path.read_bytes().count(b"\n")


def _agree(mine, theirs):
    return f"{mine - 1:,} rows each" if mine == theirs else "DIFFER"


def cases():
    command = "-m lopsided resample {source} --target Class --method smote --output {output}"
    ours, peer = (
        Side(partial(_run, arguments), _lines, always_warm_up=True)
        for arguments in (command.split(), ["-c", SCRIPT, "{source}", "{output}"])
    )
    peer_name = "pandas and imbalanced-learn"
    yield Case("SMOTE, CSV to CSV", "fraud; polars", ours, peer_name, peer, _agree)


START = """
import numpy as np
from {}.over_sampling import SMOTE

X, y = np.random.default_rng(0).normal(size=(500, 10)), np.arange(500) % 10 == 0
print(len(SMOTE(random_state=0).fit_resample(X, y)[1]))
"""


def _script(library, X, y):
    return subprocess.check_output([sys.executable, "-c", START.format(library)])


def start_cases():
    ours, peer = (Side(partial(_script, name), int, True) for name in ("lopsided", "imblearn"))
    yield Case("A whole script", "500 rows", ours, "imbalanced-learn", peer, _same)


def _same(mine, theirs):
    return "same" if mine == theirs else "DIFFER"
