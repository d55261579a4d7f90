"""Tables with one planted difficulty, or none, and how often `diagnose` names exactly that one.

`python -m benchmarks.planted [--set tuning] [--tables N] [--seed S] [--misses]`

Shape rules on the tuning set. The held-out set has other shapes and seeds, and is for reporting.
"""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np

from lopsided.diagnosis import diagnose

CAUSES = ("none", "overlap", "small_sample", "subclusters", "noise", "dimensionality", "outliers")
MOST_ROWS = 40_000


def _standard(rows):
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


def _banana(rng, size):
    rows = rng.normal(size=size)
    rows[:, 1] = 0.4 * rows[:, 1] + 0.6 * rows[:, 0] ** 2
    return rows


def _arc(rng, size):
    rows, angle = rng.normal(size=size), rng.uniform(0, np.pi, size[0])
    rows[:, :2] = 0.15 * rows[:, :2] + np.column_stack([np.cos(angle), np.sin(angle)])
    return rows


def _wave(rng, size):
    rows, along = rng.normal(size=size), rng.uniform(-np.pi, np.pi, size[0])
    rows[:, :2] = 0.3 * rows[:, :2] + np.column_stack([along, np.sin(along)])
    return rows


def _ball(rng, size):
    rows = rng.normal(size=size)
    radii = rng.random((size[0], 1)) ** (1 / size[1])
    return rows * radii / np.linalg.norm(rows, axis=1, keepdims=True)


def _student(freedom):
    return lambda rng, size: rng.normal(size=size) / rng.chisquare(freedom, (size[0], 1)) ** 0.5


SHAPES = {
    "tuning": {
        "gaussian": lambda rng, size: rng.normal(size=size),
        "box": lambda rng, size: rng.random(size),
        "student 5": _student(5),
        "lognormal": lambda rng, size: rng.lognormal(0, 0.5, size),
        "banana": _banana,
        "arc": _arc,
    },
    "held-out": {
        "laplace": lambda rng, size: rng.laplace(size=size),
        "gamma": lambda rng, size: rng.gamma(2, size=size),
        "ball": _ball,
        "wave": _wave,
        "student 4 by column": lambda rng, size: rng.standard_t(4, size),
        "beta": lambda rng, size: rng.beta(2, 5, size),
        "counts": lambda rng, size: rng.poisson(12, size).astype(float),
    },
}


@dataclass(frozen=True)
class Planted:
    X: np.ndarray
    y: np.ndarray
    description: str


def _between(rng, low, high):
    """A whole number, spread evenly on a logarithmic scale."""
    return round(np.exp(rng.uniform(np.log(low), np.log(high))))


def _rotation(rng, width):
    return np.linalg.qr(rng.normal(size=(width, width)))[0]


def _directions(rng, count, width):
    rows = rng.normal(size=(count, width))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _spread_out(rng, count, width, gap):
    """Centres at least `gap` from each other and from the origin."""
    centres = [np.zeros(width)]
    while len(centres) <= count:
        centre = _directions(rng, 1, width)[0] * gap * rng.uniform(1, 1.6)
        if np.linalg.norm(centres - centre, axis=1).min() >= gap:
            centres.append(centre)
    return np.array(centres[1:])


def plant(cause, shape, rng):
    """A table whose class 1 is rare. Distances are in deviations of the shape."""
    width, rare = _between(rng, 2, 50), _between(rng, 60, 300)
    if cause == "small_sample":
        rare = _between(rng, 6, 25)
    elif cause == "dimensionality":
        rare = _between(rng, 50, 100)
        width = _between(rng, rare, 5 * rare)
    ratio = _between(rng, 5, min(500, MOST_ROWS / rare / max(1, width / 50)))
    y = (np.arange(rare * (ratio + 1)) < rare).astype(np.int64)
    X = _standard(shape(rng, (len(y), width)))
    gap = rng.uniform(0.5, 2) if cause == "overlap" else rng.uniform(6, 11)
    detail = ""
    if cause == "subclusters":
        count, gap = rng.integers(2, 6), rng.uniform(8, 13)
        shares = rng.uniform(1, 4, count)
        chosen = (shares.cumsum() / shares.sum()).searchsorted((np.arange(rare) + 0.5) / rare)
        X[:rare] += _spread_out(rng, count, width, gap)[chosen]
        detail = f", clusters {np.bincount(chosen).tolist()}"
    else:
        used = rng.integers(1, min(width, 5) + 1) if rng.random() < 0.4 else width
        X[:rare, :used] += gap * _directions(rng, 1, used)
    if cause == "noise":
        detail = _flip(y, rare, rng)
    elif cause == "outliers":
        count = rng.integers(3, max(5, rare // 14))
        reach = (gap + 4 * np.sqrt(width) + 6) * rng.uniform(1, 2.5, (count, 1))
        X[:count] += reach * _directions(rng, count, width)
        detail = f", {count} outliers"
    X, disguise = _disguise(X, rng)
    order = rng.permutation(len(y))
    description = f"{width} columns, {rare} rare, ratio {ratio}, gap {gap:.1f}{detail}{disguise}"
    return Planted(X[order], y[order], description)


def _flip(y, rare, rng):
    """Give common rows the rare label, or rare rows the common one, or both."""
    way = rng.choice(["to rare", "to common", "both ways"], p=[0.5, 0.2, 0.3])
    count = round(rare * rng.uniform(0.08, 1 if way == "to rare" else 0.25))
    if way != "to common":
        y[-count:] = 1
    if way != "to rare":
        y[:count] = 0
    return f", {count} flips {way}"


def _disguise(X, rng):
    """Stretch, rotate and change units, none of which alters what can be learnt."""
    width, done = X.shape[1], ""
    if rng.random() < 0.4:
        X, done = X * np.exp(rng.uniform(-0.9, 0.9, width)), ", elongated"
    if rng.random() < 0.7:
        X, done = X @ _rotation(rng, width), done + ", rotated"
    return (X + rng.normal(0, 10, width)) * 10 ** rng.uniform(-3, 3, width), done


def named_causes(X, y):
    """The medium and high findings, but for the ratio, which every table has."""
    serious = {each.code for each in diagnose(X, y).findings if each.severity != "info"}
    return serious - {"imbalance"}


def trials(shapes, tables, seed, causes=CAUSES):
    """Yield the planted cause, the named ones, and the table in words."""
    for cause in causes:
        for number in range(tables):
            name = list(shapes)[number % len(shapes)]
            rng = np.random.default_rng([seed, CAUSES.index(cause), number])
            table = plant(cause, shapes[name], rng)
            yield cause, named_causes(table.X, table.y), f"{number}, {name}: {table.description}"


def main():
    parser = argparse.ArgumentParser(description="Print the confusion table of planted causes.")
    parser.add_argument("--set", choices=SHAPES, default="held-out")
    parser.add_argument("--tables", type=int, default=140, help="for each cause")
    parser.add_argument("--seed", type=int, help="by default 0 for tuning and 4000 for held-out")
    parser.add_argument("--causes", nargs="+", choices=CAUSES, default=CAUSES)
    parser.add_argument("--misses", action="store_true", help="describe each missed table")
    options = parser.parse_args()
    seed = 4000 * (options.set == "held-out") if options.seed is None else options.seed
    tallies = {cause: Counter() for cause in options.causes}
    for cause, named, table in trials(SHAPES[options.set], options.tables, seed, options.causes):
        right = named == {cause} - {"none"}
        tallies[cause].update({code if code in CAUSES else "other" for code in named} or {"none"})
        tallies[cause]["exactly right"] += right
        if options.misses and not right:
            print(f"{cause} named {sorted(named)} in table {table}")
    heads = [*CAUSES, "other", "exactly right"]
    print("| Planted | " + " | ".join(heads) + " |\n" + "|---" * (len(heads) + 1) + "|")
    for cause, tally in tallies.items():
        print(f"| {cause} | " + " | ".join(str(tally[head]) for head in heads) + " |")
    right = sum(tally["exactly right"] for tally in tallies.values())
    total = options.tables * len(tallies)
    print(f"\nExactly right in {right} of {total} tables ({right / total:.1%}).")


if __name__ == "__main__":
    main()
