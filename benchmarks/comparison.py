"""`compare`, beside the same candidates through imbalanced-learn and `cross_validate`."""

import time
from functools import partial

import numpy as np

from benchmarks.harness import Case, Side


def ours(X, y):
    from lopsided import compare

    return compare(X, y, miss_cost=10, false_alarm_cost=1)


def our_best(found):
    scores = [each.average_precision.value for each in found.candidates if each.scores]
    return max(scores), len(found.candidates)


def _booster(name):
    """One of our boosters' settings, in LightGBM, which is spared ratios and early stopping."""
    from benchmarks.habits import lightgbm
    from lopsided.model._learners.registry import LEARNERS

    given = LEARNERS[name].settings
    return lightgbm(
        num_leaves=given["leaves"],
        n_estimators=given["rounds"],
        learning_rate=given["rate"],
        reg_lambda=given.get("penalty", 5),
        colsample_bytree=given.get("share", 0.5),
        max_bin=given.get("bins", 64) - 1,
        extra_trees=given.get("is_random", False),
        n_jobs=1,
    )


def _candidates(counts):
    """Those that `compare` always tries; the peer is spared its blend and suggested ones."""
    from imblearn import over_sampling, under_sampling
    from imblearn.ensemble import BalancedBaggingClassifier
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.linear_model import LogisticRegression

    from lopsided._methods import METHODS
    from lopsided.model._treatments import TREATMENTS, sampler_parameters

    yield from ([LogisticRegression(max_iter=200)], [ExtraTreesClassifier(60)])
    yield from ([_booster(f"boosting{each}")] for each in ("", "-random", "-ratios", "-quick"))
    yield [_booster("boosting-quick").set_params(class_weight="balanced")]
    yield [BalancedBaggingClassifier(_booster("boosting-quick"), 5, bootstrap=False)]
    for name in "random-under", "random-over", "smote-partial", "smote", "enn":
        kind = METHODS[TREATMENTS[name].method][0]
        make = getattr(over_sampling, kind, None) or getattr(under_sampling, kind)
        yield [make(**sampler_parameters(TREATMENTS[name], counts, 0)), _booster("boosting-quick")]


def peer(patience, X, y):
    """Starts no candidate after `patience` seconds, which makes its time a lower bound."""
    from imblearn.pipeline import make_pipeline
    from sklearn.model_selection import StratifiedKFold, cross_validate

    from benchmarks.habits import preprocessing

    start, scores = time.monotonic(), []
    candidates = list(_candidates(dict(enumerate(np.bincount(y)))))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for steps in candidates:
        if time.monotonic() - start < patience:
            model = make_pipeline(preprocessing(), *steps)
            done = cross_validate(model, X, y, cv=folds, scoring="average_precision", n_jobs=-1)
            scores.append(done["test_score"].mean())
    return max(scores), len(scores), len(candidates)


def _verdict(mine, theirs):
    done = (
        "" if theirs[1] == theirs[2] else f"; stopped after {theirs[1]} of {theirs[2]} candidates"
    )
    return f"best average precision {mine[0]:.3f} / {theirs[0]:.3f}{done}"


def cases():
    for table, patience in ("stroke", 600), ("fraud", 60):
        sides = Side(ours, our_best), "cross_validate", Side(partial(peer, patience), tuple)
        yield Case("compare", table, *sides, _verdict)
