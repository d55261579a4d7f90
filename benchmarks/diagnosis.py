"""A whole diagnosis, beside peers that do only part of one.

`python -m benchmarks.diagnosis` prints how the time grows with the rows.
"""

import time
from importlib.util import find_spec

import numpy as np

from benchmarks import tables
from benchmarks.harness import Case, Side

K = 5


def ours(X, y, scale=True):
    from lopsided.diagnosis import diagnose

    return diagnose(X, y, k=K, scale=scale)


def our_counts(found):
    return {each.label: (each.count, each.overlap, each.noise) for each in found.classes}


def scikit_learn(X, y):
    """Only the plain counts, from a search of every row at the same distances."""
    import pandas as pd
    from sklearn.neighbors import NearestNeighbors

    X, y = pd.DataFrame(X), np.asarray(y)
    numbers = X.select_dtypes("number")
    parts = [((numbers - numbers.mean()) / numbers.std(ddof=0)).fillna(0).to_numpy(float)]
    if numbers.shape[1] < X.shape[1]:
        levels = pd.get_dummies(X.drop(columns=numbers.columns), dummy_na=True)
        parts.append(levels.to_numpy(float) * 0.5**0.5)
    search = NearestNeighbors(n_neighbors=K, n_jobs=-1).fit(np.hstack(parts))
    labels, codes = np.unique(y, return_inverse=True)
    own = (codes[search.kneighbors(return_distance=False)] == codes[:, None]).sum(axis=1)
    marks = np.ones(len(y)), (own > 0) & (own < K), own == 0
    counts = np.array([np.bincount(codes, marked) for marked in marks], int).T
    return dict(zip(labels.tolist(), map(tuple, counts.tolist()), strict=True))


def same_counts(mine, theirs):
    if mine == theirs:
        return "same counts"
    if mine.keys() != theirs.keys():
        return "DIFFER in classes"
    # scikit-learn has no rule for rows at equal distances.
    apart = max(np.abs(np.subtract(mine[label], theirs[label])).max() for label in mine)
    rows = sum(counts[0] for counts in mine.values())
    return f"counts within {apart} (ties)" if apart <= rows / 200 else f"DIFFER by {apart}"


def _by_range(X):
    """pycol divides each column by its range."""
    return (X - X.min(axis=0)) / np.ptp(X, axis=0)


def ours_by_range(X, y):
    return ours(_by_range(X), y, scale=False)


def our_measures(found):
    classes = sorted(found.classes, key=lambda each: each.label)
    shares = [[rows / each.count for rows in each.types.values()] for each in classes]
    return np.array([[each.n2, each.n3, *row] for each, row in zip(classes, shares, strict=True)])


def pycol(X, y):
    """N2, N3 and the shares of the four row types, for each class."""
    from pycol_complexity.complexity import Complexity

    data = {"X": _by_range(X), "y": y, "meta": [0] * X.shape[1]}
    measures = Complexity(dataset=data, file_type="array")
    borderline, safe, rare, outlier, _ = measures.borderline(imb=True, return_all=True)
    n2, n3 = measures.N2(imb=True), measures.N3(imb=True)
    return np.column_stack([n2, n3, safe, borderline, rare, outlier])


def same_measures(mine, theirs):
    return "same" if np.allclose(mine, theirs) else f"DIFFER by {np.abs(mine - theirs).max():.3g}"


def cases():
    for table in "fraud", "adult", "fars", "hiva":
        sides = Side(ours, our_counts), "scikit-learn's search", Side(scikit_learn, dict)
        yield Case("diagnose", table, *sides, same_counts)
    for table in "2,000 columns", "20 classes", "heavy overlap", "200 x 2":
        sides = Side(ours, our_counts), "scikit-learn's search", Side(scikit_learn, dict)
        yield Case("diagnose", table, *sides, same_counts)
    if find_spec("pycol_complexity"):
        sides = Side(ours_by_range, our_measures), "pycol-complexity", Side(pycol, np.asarray)
        yield Case("diagnose", "2,000 rows", *sides, same_measures)
    else:
        print("pycol-complexity is not installed, so its case is left out.")


def _seconds(common, rare, columns):
    X, y = tables.gaussians(common + rare, columns, common // rare)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        ours(X, y)
        times.append(time.perf_counter() - start)
    return min(times)


def growth(common=25_000, rare=500, widths=(5, 30)):
    """Print what ten times the rows cost, on overlapping Gaussians, which prune worst."""
    print("| Columns | Common rows | Rare rows | Seconds | Times the first |\n" + "|---" * 5 + "|")
    for columns in widths:
        sizes = [(common, rare), (10 * common, rare), (10 * common, 10 * rare)]
        times = [_seconds(*size, columns) for size in sizes]
        for (many, few), seconds in zip(sizes, times, strict=True):
            print(f"| {columns} | {many:,} | {few:,} | {seconds:.3g} | {seconds / times[0]:.1f} |")


if __name__ == "__main__":
    growth()
