"""Tables that flatter a careless experiment, each with fresh rows that show the true score."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from lopsided.over_sampling import SMOTE, RandomOverSampler

KINDS = (
    "independent",
    "recurring levels",
    "subjects by id",
    "subjects by traits",
    "near-copies",
    "drift",
    "leak",
    "flags",
    "smote",
    "copies",
    "survey weight",
    "subjects by id + drift",
    "subjects by traits + leak",
    "drift + flags",
    "leak + smote",
)
_DAYS, _NEXT = 1000, 120


class Trap(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    fresh_X: pd.DataFrame
    fresh_y: np.ndarray


def make_trap(kind, seed, rows=None, fresh_rows=100_000):
    """The size, the rare share and the strength of each effect vary with the seed."""
    parts, rng = kind.split(" + "), np.random.default_rng([seed, *kind.encode()])
    world = {
        "rows": rng.integers(2500, 6000),
        "slopes": rng.normal(size=6) * rng.uniform(0.3, 0.7),
        "level": rng.uniform(-4, -2.8),
        "visits": rng.integers(4, 12),
        "luck": rng.uniform(1.5, 2.5),
        "turn": rng.uniform(1.2, 2.2),
        "shops": rng.normal(size=40) * 0.8,
    }
    X, y = _rows(parts, world, rows or world["rows"], rng, later=False)
    fresh = _rows(parts, world, fresh_rows, rng, later=True)
    if "smote" in parts:
        X, y = SMOTE(sampling_strategy=rng.choice([0.5, 1.0]), random_state=seed).fit_resample(X, y)
    if "copies" in parts:
        X, y = RandomOverSampler(random_state=seed).fit_resample(X, y)
    order = rng.permutation(len(y))
    return Trap(X.iloc[order].reset_index(drop=True), y[order], *fresh)


def _rows(parts, world, size, rng, later):
    is_surveyed = "survey weight" in parts and not later
    size *= 5 if is_surveyed else 1
    repeats = any(part.startswith(("subjects", "near")) for part in parts)
    who = rng.integers(0, size // world["visits"], size) if repeats else np.arange(size)
    traits, x = rng.normal(size=(size, 4))[who], rng.normal(size=(size, 6))
    if "near-copies" in parts:
        x, traits = x[who] + 0.03 * x, traits + 0.03 * rng.normal(size=traits.shape)
    day = rng.integers(_DAYS, _DAYS + _NEXT, size) if later else rng.integers(0, _DAYS, size)
    X = pd.DataFrame(x.round(3), columns=[f"measure_{letter}" for letter in "abcdef"]).assign(
        age=(50 + 12 * traits[:, 0]).round(),
        height=(170 + 9 * traits[:, 1]).round(1),
        income=np.exp(10 + traits[:, 2] / 2).round(-1),
    )
    odds = world["level"] + x @ world["slopes"] + 0.5 * traits[:, 0] + 0.5 * x[:, 0] * x[:, 1]
    odds += repeats * (world["luck"] * traits[:, 3] - 1)
    if "drift" in parts:  # The sign of trouble moves from one column to another.
        angle = world["turn"] * day / _DAYS
        odds += 1.5 * (np.cos(angle) * x[:, 4] + np.sin(angle) * x[:, 5]) - 0.5
    if "drift" in parts or "independent" in parts:
        X["opened"] = np.datetime64("2021-01-01") + day.astype("m8[D]")
    if "recurring levels" in parts:
        shop = rng.integers(0, 40, size)
        X["merchant"], odds = [f"m{at}" for at in shop], odds + world["shops"][shop]
    if "subjects by id" in parts:
        X["patient_id"] = 10_000 + later * 10**6 + rng.permutation(size)[who]
    y = (rng.random(size) < expit(odds)).astype(int)
    known = 0 * y if later else y  # A leak is still empty when the decision is made.
    if "leak" in parts:
        X["recovered"] = (known * rng.gamma(2, 300, size) * (rng.random(size) < 0.97)).round(2)
    if "flags" in parts:
        cause = rng.integers(0, 4, size)
        X = X.assign(**{f"code_{at}": known * (cause == at) for at in range(3)})
    if "survey weight" in parts:
        chance = np.where(y == 1, 0.6, 0.17) * np.where(x[:, 0] > 0, 1.3, 0.7)
        X["survey_weight"] = (1 / chance).round(2) if is_surveyed else 1.0
        is_asked = rng.random(size) < (chance if is_surveyed else 1)
        X, y = X[is_asked], y[is_asked]
    return X, y
