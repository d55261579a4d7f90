"""Every sampler beside imbalanced-learn's."""

from functools import partial
from importlib import import_module

import numpy as np
from scipy import sparse

from benchmarks.harness import Case, Side

SEED = {"random_state": 0}

# The module, the class and its parameters, by the name shown.
SAMPLERS = {
    "RandomUnderSampler": ("under_sampling", "RandomUnderSampler", SEED),
    "RandomOverSampler": ("over_sampling", "RandomOverSampler", SEED),
    "SMOTE": ("over_sampling", "SMOTE", SEED),
    "SMOTENC": ("over_sampling", "SMOTENC", SEED | {"categorical_features": "auto"}),
    "SMOTEN": ("over_sampling", "SMOTEN", SEED),
    "BorderlineSMOTE": ("over_sampling", "BorderlineSMOTE", SEED),
    "ADASYN": ("over_sampling", "ADASYN", SEED),
    "SVMSMOTE": ("over_sampling", "SVMSMOTE", SEED),
    "KMeansSMOTE": ("over_sampling", "KMeansSMOTE", SEED | {"cluster_balance_threshold": 0.02}),
    "TomekLinks": ("under_sampling", "TomekLinks", {}),
    "ENN": ("under_sampling", "EditedNearestNeighbours", {}),
    "Repeated ENN": ("under_sampling", "RepeatedEditedNearestNeighbours", {}),
    "AllKNN": ("under_sampling", "AllKNN", {}),
    "NCR": ("under_sampling", "NeighbourhoodCleaningRule", {}),
    "CNN": ("under_sampling", "CondensedNearestNeighbour", SEED),
    "OSS": ("under_sampling", "OneSidedSelection", SEED),
    "NearMiss-1": ("under_sampling", "NearMiss", {}),
    "NearMiss-2": ("under_sampling", "NearMiss", {"version": 2}),
    "NearMiss-3": ("under_sampling", "NearMiss", {"version": 3}),
    "ClusterCentroids": ("under_sampling", "ClusterCentroids", SEED),
    "InstanceHardnessThreshold": ("under_sampling", "InstanceHardnessThreshold", SEED),
    "SMOTEENN": ("combine", "SMOTEENN", SEED),
    "SMOTETomek": ("combine", "SMOTETomek", SEED),
}
BOUND_BY_AN_ESTIMATOR = {"SVMSMOTE", "KMeansSMOTE", "ClusterCentroids", "InstanceHardnessThreshold"}
# docs/migration.md gives the reason for each.
DIFFERENT_ON_PURPOSE = {
    "ADASYN", "CNN", "InstanceHardnessThreshold", "KMeansSMOTE", "NCR", "NearMiss-3", "SMOTEN",
    "SMOTENC", "SVMSMOTE",
}  # fmt: skip


def resample(library, name, X, y):
    module, sampler, parameters = SAMPLERS[name]
    return getattr(import_module(f"{library}.{module}"), sampler)(**parameters).fit_resample(X, y)


def fingerprints(result):
    """One number for each output row, from its numeric columns."""
    X = result[0]
    if hasattr(X, "select_dtypes"):
        X = X.select_dtypes("number")
    X = X if sparse.issparse(X) else np.asarray(X, np.float64, order="C")
    return X @ np.random.default_rng(0).normal(size=X.shape[1])


def same_rows(on_purpose, has_ties, mine, theirs):
    if len(mine) == len(theirs) and np.allclose(mine, theirs, rtol=1e-9, atol=1e-9):
        return "same"
    shared = np.isin(np.float32(mine), np.float32(theirs)).sum() / max(len(mine), len(theirs))
    counts = f"{len(mine):,} / {len(theirs):,} rows"
    if on_purpose:
        return f"by design: {counts}"
    # The peer breaks ties between equal distances in no fixed way.
    return f"{'ties' if has_ties else 'DIFFER'}: {counts}, {shared:.1%} shared"


def case(name, table, peer_table=None):
    ours, peer = (
        Side(partial(resample, library, name), fingerprints) for library in ("lopsided", "imblearn")
    )
    # Among so many columns, the peer's SMOTEENN erases the common class.
    on_purpose = name in DIFFERENT_ON_PURPOSE or (
        name == "SMOTEENN" and table in ("wide", "2,000 columns")
    )
    on_purpose |= table == "20 classes" and name in ("ENN", "Repeated ENN")  # It erases five.
    # The centre of two rows is equally near both, and sparse input keeps the nearest row.
    has_ties = table.startswith(("fraud", "mammography", "mostly")) or (name, table) == (
        "ClusterCentroids",
        "sparse",
    )
    agree = partial(same_rows, on_purpose, has_ties)
    return Case(name, table, ours, "imbalanced-learn", peer, agree, peer_table)


def on_public_tables():
    for name in "SMOTE", "RandomUnderSampler", "RandomOverSampler":
        yield case(name, "fraud; array")
        yield case(name, "fraud; pandas")
        yield case(name, "fraud; polars", "fraud; pandas")
    for name in "BorderlineSMOTE", "ADASYN", "NearMiss-1", "NearMiss-2", "NearMiss-3":
        yield case(name, "fraud; array; standardised")
        yield case(name, "fraud; array")
    for name in "SMOTENC", "SMOTEN":
        yield case(name, "adult; categories")
        yield case(name, "fars; categories" + "; 25%; no tiny class" * (name == "SMOTEN"))
    yield case("CNN", "mammography; array")


def cleaning_the_fraud_table():
    """Where the peer would take over ten minutes on the whole table, a share of it serves."""
    for name, share in [
        ("TomekLinks", ""),
        ("ENN", ""),
        ("NCR", ""),
        ("OSS", ""),
        ("AllKNN", "; 25%"),
        ("Repeated ENN", "; 25%"),
        ("SMOTEENN", "; 25%"),
        ("SMOTETomek", "; 25%"),
    ]:
        yield case(name, f"fraud; array; standardised{share}")
        yield case(name, f"fraud; array{share}")


def on_other_shapes():
    for table in "500 rows", "500 rows; pandas", "narrow", "wide", "sparse", "ratio 3":
        for name in SAMPLERS:
            if name in ("SMOTENC", "SMOTEN"):
                continue
            # The peer's CNN refits for every row kept, and takes hours on larger tables.
            share = "; 15%" if name == "CNN" and not table.startswith("500") else ""
            yield case(name, table + share)


def on_extreme_shapes():
    """Left out is what would take the peer minutes: at 3 million rows, any cleaning."""
    quick = [
        name
        for name in SAMPLERS
        if name not in {*BOUND_BY_AN_ESTIMATOR, "SMOTENC", "SMOTEN", "CNN"}
    ]
    for table in "200 x 2", "2,000 columns", "20 classes", "heavy overlap", "mostly identical":
        yield from (case(name, table) for name in quick)
    for name in *quick[:5], "NearMiss-1", "NearMiss-3":
        yield case(name, "3 million")
    for name in "RandomUnderSampler", "SMOTE", "ADASYN", "ENN":
        for table in "200 x 2", "2,000 columns":
            yield case(name, f"{table}; pandas")
            yield case(name, f"{table}; polars", f"{table}; pandas")
    for name in "SMOTENC", "RandomOverSampler":
        yield case(name, "10,000 levels")
