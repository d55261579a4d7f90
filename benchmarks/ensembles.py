"""The ensembles' `fit`, and the metrics, beside imbalanced-learn's."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.harness import Case, Side

# Few enough members for the peer to take seconds on the largest table.
MEMBERS = {
    "BalancedBaggingClassifier": 10,
    "BalancedRandomForestClassifier": 50,
    "EasyEnsembleClassifier": 4,
    "RUSBoostClassifier": 30,
}
METRICS = {
    "geometric_mean_score": {},
    "sensitivity_specificity_support": {},
    "classification_report_imbalanced": {"output_dict": True},
}


def fit(library, name, X, y):
    kind = getattr(import_module(f"{library}.ensemble"), name)
    return kind(n_estimators=MEMBERS[name], random_state=0).fit(X, y), X


def probabilities(result):
    model, X = result
    return model.predict_proba(X[:2000])


def score(library, name, X, y):
    return getattr(import_module(f"{library}.metrics"), name)(y, y ^ (X[:, 1] > 1), **METRICS[name])


def numbers(result):
    if isinstance(result, dict):
        return [result[key] for key in sorted(result, key=str) if str(key).startswith("avg")]
    return np.ravel(result)


def agree(mine, theirs):
    return "same" if np.allclose(mine, theirs, atol=1e-9) else "DIFFER"


def case(run, summary, name, table):
    ours, peer = (Side(partial(run, each, name), summary) for each in ("lopsided", "imblearn"))
    return Case(name, table, ours, "imbalanced-learn", peer, agree)


def cases():
    for table in (
        "500 rows",
        "narrow",
        "wide",
        "sparse",
        "ratio 3",
        "fraud; array",
        "20 classes",
        "200 x 2; pandas",
    ):
        for name in MEMBERS:
            yield case(fit, probabilities, name, table)


def metric_cases():
    for table in "500 rows", "fraud; array", "20 classes", "3 million":
        for name in METRICS:
            yield case(score, numbers, name, table)
