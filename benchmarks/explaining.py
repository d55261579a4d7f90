"""Shapley values of the same trees, beside the shap package and LightGBM; and `evaluate`'s alarms.

`python -m benchmarks.explaining speed|alarms`
"""

import argparse
import time
import warnings
from collections import defaultdict

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks import habits
from benchmarks.public import load
from lopsided import compare, evaluate
from lopsided._runtime.threads import in_threads, spans
from lopsided.datasets import make_loans
from lopsided.model._predictors import LEAF, Trees
from lopsided.model._shapley import TreeShapley

_TABLES = [
    "telco_churn",
    "adult",
    "bank_marketing",
    "online_shoppers",
    "stroke",
    "hmeq",
    "mammography",
]


def as_our_trees(booster):
    """LightGBM's own trees and counts of rows."""
    nodes, values, covers = [], [], []

    def add(node):
        at = len(nodes)
        nodes.append([LEAF, 0.0, len(values), 0])
        if "leaf_value" in node:
            values.append([node["leaf_value"]])
            covers.append(node["leaf_count"])
        else:
            children = add(node["left_child"]), add(node["right_child"])
            nodes[at] = [node["split_feature"], node["threshold"], *children]
        return at

    roots = np.array([add(each["tree_structure"]) for each in booster.dump_model()["tree_info"]])
    feature, threshold, left, right = map(np.array, zip(*nodes, strict=True))
    values, covers = np.array(values), np.array(covers)
    return Trees(
        roots, 0 * roots, feature, threshold, left, right, values, np.zeros(1), True, covers
    )


def ours(trees, matrix):
    shapley = TreeShapley(trees, np.arange(matrix.shape[1]))

    def of_block(span):
        found = np.zeros(matrix[span].shape)
        shapley.add(matrix[span], np.ones((len(found), 1)), found)
        return found

    return np.concatenate(list(in_threads(of_block, spans(len(matrix), 192))))


def _timed(work, *given, **named):
    start = time.perf_counter()
    return work(*given, **named), time.perf_counter() - start


def speed():
    import shap

    print(
        "| Table | Leaves | Rows | Ours | shap | LightGBM | Ratio | Largest gap |\n"
        + "|---" * 8
        + "|"
    )
    for name, leaves, rows in (
        ("adult", 31, 5000),
        ("stroke", 8, 5000),
        ("polish_bankruptcy", 127, 1000),
        ("adult", 31, 10),
    ):
        X, y = load(name)
        matrix = habits.preprocessing().fit_transform(X).astype(np.float32)
        booster = habits.lightgbm(num_leaves=leaves, n_estimators=200).fit(matrix, y).booster_
        trees, explainer, matrix = as_our_trees(booster), shap.TreeExplainer(booster), matrix[:rows]
        ours(trees, matrix[:1])
        found, seconds = _timed(ours, trees, matrix)
        theirs, by_lightgbm = _timed(booster.predict, matrix, pred_contrib=True)
        by_shap = _timed(explainer.shap_values, matrix)[1]
        times = " | ".join(f"{each:.3g} s" for each in (seconds, by_shap, by_lightgbm))
        ratio, gap = min(by_shap, by_lightgbm) / seconds, np.abs(found - theirs[:, :-1]).max()
        print(f"| {name} | {leaves} | {rows:,} | {times} | {ratio:.1f}x | {gap:.0e} |")


def _sources():
    """Training rows, and a function that draws so many fresh ones if it can."""
    for name in _TABLES:
        X, y = load(name)
        X, rest, y, truth = train_test_split(X, y, test_size=0.6, random_state=0)

        def draw(size, seed, rest=rest, truth=truth):
            rows = np.random.default_rng(seed).permutation(len(truth))[:size]
            return (rest.iloc[rows], truth[rows]) if size <= len(truth) else None

        yield X, y, draw

    def loans(size, seed):
        table = make_loans(size, random_state=seed).to_pandas()
        return table, np.array(table.pop("status") == "default", int)

    yield *loans(5000, 0), lambda size, seed: loans(size, seed + 1)


def alarms():
    tally = defaultdict(list)
    for X, y, draw in _sources():
        model = compare(X, y, positive=1, samplers=[], diagnosis=False).model
        measured = [
            x.column
            for x in model.drivers_
            if X[x.column].dtype.kind in "if" and X[x.column].nunique() > 12
        ]
        for size, runs in (200, 20), (2000, 10), (20_000, 3), (200_000, 3):
            for seed in range(runs):
                if (drawn := draw(size, seed)) is None:
                    continue
                (new, truth), column = drawn, measured[seed % min(3, len(measured))]
                tally["The same source: `ok`", size].append(
                    evaluate(model, new, truth).status == "ok"
                )
                risk = model.predict_proba(new)[:, 1]
                riskier = (risk > np.median(risk)) | (np.arange(size) % 5 == 0)
                for fault, given in {
                    "A unit, times 100": (new.assign(**{column: 100 * new[column]}),),
                    "A column stuck at 0": (new.assign(**{column: 0}),),
                    "Most of the safer half gone": (new[riskier],),
                    "Labels shuffled": (new, np.random.default_rng(seed).permutation(truth)),
                }.items():
                    wanted = "degraded" if given[1:] else "drifted"
                    tally[f"{fault}: `{wanted}`", size].append(
                        evaluate(model, *given).status == wanted
                    )
    kinds, sizes = (list(dict.fromkeys(each)) for each in zip(*tally, strict=True))
    print(
        f"| Rows | {' | '.join(f'{size:,}' for size in sizes)} |\n"
        + "|---" * (len(sizes) + 1)
        + "|"
    )
    for kind in kinds:
        print(
            f"| {kind} | "
            + " | ".join(f"{sum(tally[kind, x])} of {len(tally[kind, x])}" for x in sizes)
            + " |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["speed", "alarms"])
    warnings.simplefilter("ignore")
    {"speed": speed, "alarms": alarms}[parser.parse_args().part]()
