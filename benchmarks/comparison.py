"""`compare`, beside the same candidates through imbalanced-learn and `cross_validate`."""

import time
from functools import partial

import numpy as np

from benchmarks.harness import Case, Side


def ours(X, y):
    from lopsided import compare

    return compare(X, y, miss_cost=10, false_alarm_cost=1)


def our_best(found):
    scores = [each.average_precision.value for each in found.candidates if each.status != "dropped"]
    return max(scores), len(found.candidates)


def _learners():
    """Our learners' settings, in their libraries' own estimators."""
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from benchmarks.habits import lightgbm
    from lopsided.model._learners import LEARNERS

    for name, (_, given, _) in LEARNERS.items():
        if "centres" in given:
            features = Nystroem(n_components=given["centres"], random_state=0)
            yield name, make_pipeline(features, LogisticRegression(C=given["C"], max_iter=200))
        elif "C" in given:
            yield name, LogisticRegression(C=given["C"], max_iter=200)
        elif "trees" in given:
            leaf = given["leaf"]
            yield (
                name,
                ExtraTreesClassifier(given["trees"], criterion="entropy", min_samples_leaf=leaf),
            )
        else:
            sizes = {"num_leaves": given["num_leaves"], "n_estimators": given["rounds"]}
            steps = {"learning_rate": given["rate"], "reg_lambda": given["lambda_l2"]}
            share = given.get("feature_fraction", 0.5)
            yield name, lightgbm(**sizes, **steps, colsample_bytree=share, max_bin=127, n_jobs=1)


def _candidates(counts):
    """Those that `compare` always tries; the peer is spared its blends and suggested ones."""
    from imblearn import over_sampling, under_sampling
    from imblearn.ensemble import BalancedBaggingClassifier
    from sklearn.base import clone

    from lopsided._methods import METHODS
    from lopsided.model._treatments import TREATMENTS, sampler_parameters

    learners = dict(_learners())
    yield from ([learner] for learner in learners.values())
    usual = [learners[name] for name in ("logistic", "boosting", "forest")]
    yield from ([clone(learner).set_params(class_weight="balanced")] for learner in usual)
    for name in "random-under", "random-over", "smote-partial", "smote", "enn":
        kind = METHODS[TREATMENTS[name].method][0]
        make = getattr(over_sampling, kind, None) or getattr(under_sampling, kind)
        settings = sampler_parameters(TREATMENTS[name], counts, 0)
        yield from ([make(**settings), learner] for learner in usual)
    yield from ([BalancedBaggingClassifier(learner, 5, bootstrap=False)] for learner in usual)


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
            flat = [part for step in steps for _, part in getattr(step, "steps", [(0, step)])]
            model = make_pipeline(preprocessing(), *flat)
            done = cross_validate(model, X, y, cv=folds, scoring="average_precision", n_jobs=-1)
            scores.append(done["test_score"].mean())
    return max(scores), len(scores), len(candidates)


def _verdict(mine, theirs):
    done = (
        "" if theirs[1] == theirs[2] else f"; stopped after {theirs[1]} of {theirs[2]} candidates"
    )
    return f"best average precision {mine[0]:.3f} / {theirs[0]:.3f}{done}"


def cases():
    for table, patience in ("stroke", 600), ("fraud", 170):
        sides = Side(ours, our_best), "cross_validate", Side(partial(peer, patience), tuple)
        yield Case("compare", table, *sides, 3, _verdict)
