"""The tables that benchmarks run on, each made or read by name."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy import sparse

DATA = Path(
    os.environ.get("LOPSIDED_DATA", Path(__file__).resolve().parents[2] / "shared" / "data")
)

PUBLIC = {
    "fraud": ("creditcard_fraud", "Class"),
    "adult": ("adult", "income"),
    "fars": ("fars", "INJURY_SEVERITY"),
    "hiva": ("hiva", "label"),
    "mammography": ("mammography", "class"),
    "stroke": ("stroke", "stroke"),
}

# Rows, columns, and common rows for each rare one.
GENERATED = {
    "500 rows": (500, 10, 9),
    "2,000 rows": (2_000, 10, 9),
    "narrow": (30_000, 3, 30),
    "wide": (3_000, 600, 15),
    "ratio 3": (8_000, 20, 3),
    "50,000 x 30": (50_000, 30, 50),
    "5,000 rows": (5_000, 10, 9),
    "50,000 x 100": (50_000, 100, 50),
    "8,000 x 768": (8_000, 768, 15),
    "200 x 2": (200, 2, 2),
    "2,000 columns": (1_500, 2_000, 8),
    "3 million": (3_000_000, 8, 5_000),
}


class MissingData(Exception):
    """The public table is not on this machine."""


def gaussians(rows, columns, ratio, seed=0):
    """Two overlapping classes of independent Gaussians, which no search can prune well."""
    rng = np.random.default_rng(seed)
    y = (rng.permutation(rows) < rows // (ratio + 1)).astype(np.int64)
    return rng.normal(size=(rows, columns)) + y[:, None] * 2.5 / columns**0.5, y


def _sparse():
    rng = np.random.default_rng(0)
    X = sparse.random(5_000, 5_000, density=0.004, format="csr", random_state=rng)
    score = X @ rng.normal(size=5_000)
    return X, (score > np.quantile(score, 0.9)).astype(np.int64)


def _embeddings(rows=15_000, columns=384):
    """Variances that fall as 1 / rank, in directions turned at random."""
    rng = np.random.default_rng(0)
    X, y = gaussians(rows, columns, 15)
    turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    return (X / np.arange(1, columns + 1) ** 0.5) @ turn, y


def _odd(name):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(12_000, 16)), (rng.random(12_000) < 0.1).astype(np.int64)
    if name == "20 classes":
        y = rng.choice(20, len(y), p=0.85 ** np.arange(20) / (0.85 ** np.arange(20)).sum())
        return X + rng.normal(size=(20, 16))[y] / 2, y
    if name == "heavy overlap":
        return X, (rng.random(len(y)) < 1 / 3).astype(np.int64)
    if name == "mostly identical":
        copies = (rng.random(len(y)) < 0.9) & (y == 0)
        return np.where(copies[:, None], X[rng.integers(0, 5, len(y))], X + y[:, None] / 2), y
    import pandas as pd

    levels = {column: pd.Categorical(rng.integers(0, 10_000, len(y))) for column in "ab"}
    return pd.DataFrame(X[:, :4], columns=list("cdef")).assign(**levels), pd.Series(y)


def path_of(name):
    path = DATA / "tables" / f"{PUBLIC[name][0]}.parquet"
    if not path.exists():
        raise MissingData(name)
    return path


@lru_cache(maxsize=2)
def load(description):
    """X and y for "name[; form]...". A form is a container, "standardised", or a share of rows."""
    import pandas as pd

    name, *forms = description.split("; ")
    if name in PUBLIC:
        X = pd.read_parquet(path_of(name))
        y = X.pop(PUBLIC[name][1])
    elif name in GENERATED:
        X, y = gaussians(*GENERATED[name])
    else:
        X, y = {"sparse": _sparse, "embeddings": _embeddings}.get(name, lambda: _odd(name))()
    for form in forms:
        if form.endswith("%"):
            rows = np.random.default_rng(0).random(len(y)) < float(form[:-1]) / 100
            X, y = X[rows], y[rows]
        elif form == "no tiny class":  # The peer refuses a class of under six rows.
            rows = y.map(y.value_counts()) >= 6
            X, y = X[rows], y[rows]
        elif form == "array":
            X, y = np.ascontiguousarray(X, np.float64), np.asarray(y)
        elif form == "standardised":
            X = (X - X.mean(axis=0)) / X.std(axis=0)
        elif form == "pandas":
            X, y = pd.DataFrame(X).copy(), pd.Series(y)
        elif form == "polars":
            import polars as pl

            X, y = pl.DataFrame(X), pl.Series(np.asarray(y))
        elif form == "categories":  # The peer refuses blanks, and finds categories by their dtype.
            text = X.select_dtypes(exclude="number").columns
            X = X.assign(**{column: X[column].fillna("?").astype("category") for column in text})
        else:
            raise ValueError(f"Unknown form {form!r}")
    return X, y
