"""The readers, and scoring with a saved model."""

import tempfile
from functools import cache, partial
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks import habits
from benchmarks.harness import Case, Side

_fitted = {}


@cache
def _folder():
    return tempfile.TemporaryDirectory()


def _read(reader, suffix, X, y):
    """The harness's uncounted first run writes the file."""
    from lopsided.files import write_table

    path = Path(_folder().name, f"{X.shape}.{suffix}")
    if not path.exists():
        write_table(path, pl.DataFrame(X))
    return reader(path).shape


def _ours(path):
    from lopsided import read_table

    return read_table(path)


def _arff(path):
    from scipy.io.arff import loadarff

    return pd.DataFrame(loadarff(path)[0])


def _predict(ours, X, y):
    """Boosted trees of one size on raw columns. The uncounted first run fits them."""
    from sklearn.pipeline import make_pipeline

    from lopsided.model import TableClassifier

    if X.shape not in _fitted:
        theirs = make_pipeline(
            habits.preprocessing(), habits.lightgbm(num_leaves=10, n_estimators=160)
        )
        _fitted[X.shape] = (TableClassifier() if ours else theirs).fit(X, y)
    return _fitted[X.shape].predict_proba(X).shape


def _agree(mine, theirs):
    return "same shape" if mine == theirs else "DIFFER"


def cases():
    for table, suffix, name, reader in [
        *((table, "csv", "pandas", pd.read_csv) for table in ("fraud", "adult", "stroke", "hiva")),
        ("fraud", "csv", "polars", pl.read_csv),
        ("fraud", "parquet", "polars", pl.read_parquet),
        ("stroke", "xlsx", "pandas with calamine", partial(pd.read_excel, engine="calamine")),
        ("mammography", "arff", "SciPy", _arff),
    ]:
        ours, peer = (Side(partial(_read, each, suffix), tuple, True) for each in (_ours, reader))
        yield Case(f"Read {suffix}", table, ours, name, peer, _agree)
    for table in "fraud", "adult", "stroke", "200 x 2; pandas":
        ours, peer = (Side(partial(_predict, each), tuple, True) for each in (True, False))
        yield Case("predict_proba", table, ours, "scikit-learn and LightGBM", peer, _agree)
