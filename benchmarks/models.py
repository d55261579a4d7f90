"""The recommended model against CatBoost and AutoGluon, on outer folds and one core.

`python -m benchmarks.models [--methods ...] [--tables ...] [--store DIR]`

With `--store`, each table and result is kept and not made again. The peers need an older Python and
their own versions of other libraries, so they run afterwards, from a second environment.
"""

import argparse
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.public import TABLES, load

MISS = 10
_BREAK_EVEN = 1 / (MISS + 1)


def cost(y, flagged):
    return np.where(y == 1, MISS * (1 - flagged), flagged).mean()


def lopsided(X, y):
    from lopsided import compare

    shuffled = {"groups": "none", "time": "none"}  # As the outer folds are.
    model = compare(
        X, y, positive=1, miss_cost=MISS, false_alarm_cost=1, n_jobs=1, **shuffled
    ).model
    return lambda new: (model.predict_proba(new)[:, 1], model.predict(new))


def _at_break_even(probabilities):
    return probabilities, probabilities > _BREAK_EVEN


def catboost(X, y):
    from catboost import CatBoostClassifier

    dates = list(X.select_dtypes("datetime"))
    text = list(X.select_dtypes(exclude=["number", "datetime"]))

    def prepared(frame):
        frame = frame.assign(**{name: frame[name].fillna("").astype(str) for name in text})
        return frame.assign(**{name: frame[name].astype("int64") for name in dates})

    model = CatBoostClassifier(
        cat_features=text, thread_count=1, verbose=0, allow_writing_files=False
    )
    model.fit(prepared(X), y)
    return lambda new: _at_break_even(model.predict_proba(prepared(new))[:, 1])


def autogluon(X, y):
    from autogluon.tabular import TabularPredictor

    folder = tempfile.TemporaryDirectory()
    model = TabularPredictor("label_", eval_metric="log_loss", path=folder.name, verbosity=0).fit(
        X.assign(label_=y),
        hyperparameters={
            "GBM": [{}, {"extra_trees": True, "ag_args": {"name_suffix": "XT"}}],
            **{name: {} for name in ("CAT", "XGB", "RF", "XT", "LR")},
        },
        num_bag_folds=5,
        time_limit=60,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )

    def scores(new):
        with folder:
            return _at_break_even(model.predict_proba(new)[1].to_numpy())

    return scores


METHODS = {"Lopsided": lopsided, "CatBoost": catboost, "AutoGluon": autogluon}


def stored_table(name, folder):
    if not (path := Path(folder, f"{name}.parquet")).exists():
        X, y = load(name)
        X.assign(label_=y).to_parquet(path)
    X = pd.read_parquet(path)
    return X, X.pop("label_").to_numpy()


def measure(method, X, y, folds):
    """For each outer fold: average precision, cost relative to no model, and CPU seconds."""
    results = []
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=0).split(X, y):
        start, truth = time.process_time(), y[test]
        scores = METHODS[method](X.iloc[train], y[train])
        seconds = time.process_time() - start
        given, flags = scores(X.iloc[test])
        relative = cost(truth, flags) / min(cost(truth, 0), cost(truth, 1))
        results.append([average_precision_score(truth, given), relative, seconds])
    return results


def _print_line(name, results):
    cells = (
        f"{precision:.3f} / {cost:.3f} / {seconds:.1f}" for precision, cost, seconds in results
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--tables", nargs="+", default=list(TABLES))
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--store", type=Path)
    options, lines = parser.parse_args(), []
    warnings.simplefilter("ignore")
    print(
        f"| Table | {' | '.join(options.methods)} |\n" + "|---" * (len(options.methods) + 1) + "|"
    )
    with tempfile.TemporaryDirectory() as unkept, threadpool_limits(1):
        if "Lopsided" in options.methods:
            lopsided(*load("pima"))  # Imports and compiled kernels load once in a process.
        for name in options.tables:
            line = []
            for method in options.methods:
                stored = Path(options.store or unkept, f"{method}-{name}-{options.folds}.json")
                if not stored.exists():
                    stored.write_text(
                        json.dumps(
                            measure(method, *stored_table(name, stored.parent), options.folds)
                        )
                    )
                line.append(np.mean(json.loads(stored.read_text()), axis=0))
            _print_line(name, line)
            lines.append(line)
    _print_line("Mean", np.mean(lines, axis=0))


if __name__ == "__main__":
    main()
