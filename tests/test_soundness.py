"""Every entry point, on odd input and in odd surroundings."""

import gzip
import hashlib
import multiprocessing
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import lopsided
from lopsided._runtime.threads import Abandoned, thread_count, thread_pool
from lopsided.combine import SMOTEENN
from lopsided.ensemble import BalancedRandomForestClassifier
from lopsided.exceptions import InputError
from lopsided.files._text import unpacked_blocks
from lopsided.model._learners.boosting import Boosting
from lopsided.model._learners.forest import fit_forest
from lopsided.model._rows import Sample
from lopsided.over_sampling import ADASYN, SMOTE, RandomOverSampler
from lopsided.pipeline import make_pipeline
from lopsided.under_sampling import NearMiss


def compared(X, y):
    found = lopsided.compare(X, y, learners=["logistic", "boosting", "kernel"], samplers=["smote"])
    return found.model.predict_proba(X)


def forest(X, y):
    return BalancedRandomForestClassifier(5, random_state=0).fit(X, y).predict_proba(X)


WORK = {
    "smote": lambda X, y: SMOTE(random_state=0, scale=True).fit_resample(X, y)[0],
    "adasyn": lambda X, y: ADASYN(random_state=0).fit_resample(X, y)[0],
    "near-miss": lambda X, y: NearMiss(version=2).fit_resample(X, y)[0],
    "smote-enn": lambda X, y: SMOTEENN(random_state=0).fit_resample(X, y)[0],
    "diagnose": lambda X, y: lopsided.diagnose(X, y).coordinates,
    "compare": compared,
    "forest": forest,
}


def table():
    rng = np.random.default_rng(0)
    y = (np.arange(300) % 6 == 0).astype(int)
    return rng.normal(size=(300, 4)) + y[:, None], y


def everything(_=None):
    return [work(*table()) for work in WORK.values()]


def test_threads_forks_and_joblib_workers_give_the_same_results():
    expected = everything()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(everything, range(3)))
    with (
        warnings.catch_warnings(action="ignore"),
        multiprocessing.get_context("fork").Pool(1) as pool,
    ):
        results.append(pool.apply_async(everything).get(120))
    results += Parallel(2)([delayed(everything)()])
    for found in results:
        for ours, wanted in zip(found, expected, strict=True):
            np.testing.assert_allclose(ours, wanted, rtol=1e-4, atol=1e-5)


def test_a_grid_search_shares_the_cores():
    search = GridSearchCV(
        make_pipeline(SMOTE(), LogisticRegression()),
        {"smote__k_neighbors": [3, 5]},
        scoring=lambda *_: thread_count(),
        n_jobs=-1,
        cv=2,
    )
    assert search.fit(*table()).cv_results_["mean_test_score"].tolist() == [1, 1]


@pytest.mark.parametrize("name", WORK)
def test_input_may_be_read_only_and_is_never_changed(name):
    X, y = table()
    X[3, 1] = np.nan
    frame = pd.DataFrame(X.copy())
    X.flags.writeable = y.flags.writeable = False
    np.testing.assert_allclose(WORK[name](frame, y), WORK[name](X, y), rtol=1e-4, atol=1e-5)
    np.testing.assert_array_equal(frame, X)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name in WORK if name != "forest"])
@pytest.mark.parametrize("size", [np.inf, 1e308, 1e149, 1e-200, 5e-324])
def test_extreme_values_give_finite_results_or_name_the_column(name, size):
    X, y = table()
    X[:, 2] = np.sign(X[:, 2]) * size * np.linspace(0.5, 1, len(X))
    try:
        assert np.isfinite(WORK[name](X, y)).all()
    except InputError as error:
        assert not 1e-150 < size < 1e150 and "'x2'" in str(error)


@pytest.mark.parametrize("size", [1e140, 1e-140])
def test_the_size_of_all_values_does_not_change_scaled_neighbours(size):
    X, y = table()
    np.testing.assert_allclose(WORK["smote"](X * size, y) / size, WORK["smote"](X, y))
    with pytest.raises(InputError, match="round to 0"):
        WORK["adasyn"](X * 1e-200, y)


@pytest.mark.parametrize("name", [name for name in WORK if name != "forest"])
def test_a_blank_column_changes_nothing(name):
    X, y = table()
    expected = WORK[name](X, y)
    found = WORK[name](np.column_stack([X, np.full(len(X), np.nan)]), y)
    np.testing.assert_allclose(found[:, : expected.shape[1]], expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", WORK)
def test_repeated_names_work_or_are_named(name):
    X, y = table()
    try:
        found = WORK[name](pd.DataFrame(X, columns=["a", "b", "a", "c"]), y)
    except ValueError as error:
        assert "'a'" in str(error)
    else:
        np.testing.assert_allclose(found, WORK[name](X, y), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", WORK)
def test_a_continuous_target_is_refused(name):
    X, _ = table()
    with pytest.raises(InputError, match="continuous"):
        WORK[name](X, X[:, 0])


@pytest.mark.parametrize("kind", [SMOTE, RandomOverSampler, SMOTEENN])
def test_an_output_too_large_for_memory_is_refused(kind):
    with pytest.raises(InputError, match="GB of memory"):
        kind(sampling_strategy={1: 10**13}).fit_resample(*table())


@pytest.mark.parametrize(("work", "most"), [(lopsided.diagnose, 1000), (lopsided.compare, 200)])
def test_too_many_classes_are_refused(work, most):
    y = np.arange(20_000) % (most + 1)
    with pytest.raises(InputError, match=f"at most {most:,} classes"):
        work(np.random.default_rng(0).random((len(y), 2)), y)


def test_small_files_that_stand_for_huge_ones_are_refused(tmp_path):
    # A sound model, so that only its size can be the reason to refuse it.
    sound = Path(__file__).with_name("model").joinpath("version_2.lopsided").read_bytes()
    body = gzip.compress(b" " * 2**26 + gzip.decompress(sound.partition(b"\n")[2]))
    checksum = hashlib.sha256(body).hexdigest().encode()
    (tmp_path / "m").write_bytes(b"lopsided-model 2 %s\n%s" % (checksum, body))
    with pytest.raises(InputError, match="damaged"):
        lopsided.load_model(tmp_path / "m")
    columns = "".join(f"@attribute a{at} real\n" for at in range(5000))
    (tmp_path / "t.arff").write_text(columns + "@data\n" + "{}\n" * 50_000)
    with pytest.raises(InputError, match="limit"):
        lopsided.read_table(tmp_path / "t.arff")


LONG_SEARCH = """
import numpy as np
from lopsided.neighbors import ExactNeighbors
X = np.random.default_rng(0).normal(size=(1_000_000, 30))
ExactNeighbors().fit(X[:2000]).kneighbors()
import os, signal, threading
threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
ExactNeighbors().fit(X).kneighbors()
"""


def test_ctrl_c_ends_a_search_that_would_take_many_minutes():
    done = subprocess.run([sys.executable, "-c", LONG_SEARCH], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT and b"KeyboardInterrupt" in done.stderr


@pytest.mark.parametrize("learner", ["boosting", "forest"])
def test_a_fit_in_a_thread_ends_once_its_result_is_unwanted(learner):
    rng, started = np.random.default_rng(0), Event()
    sample = Sample(rng.normal(size=(500, 4)), rng.integers(0, 2, 500), None)

    def endless():
        started.set()
        if learner == "forest":
            fit_forest(sample, 0, trees=10**6, leaf=1)
        Boosting(sample, 0, rounds=10**6, rate=0.1, leaves=4).predictor()

    with thread_pool(1, 1) as pool:
        fit = pool.submit(endless)
        started.wait()
    assert isinstance(fit.exception(), Abandoned)


def test_a_gzip_bomb_is_refused_from_its_start(tmp_path):
    path, unpacked = tmp_path / "bomb.csv.gz", 0
    path.write_bytes(gzip.compress(b"1,0\n" * 2**22) * 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        for block in unpacked_blocks(path):
            unpacked += len(block)
    assert unpacked < 2**28
