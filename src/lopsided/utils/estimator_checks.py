"""Checks for a sampler of your own. scikit-learn's never call `fit_resample`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_classification
from sklearn.utils import get_tags
lazy import pytest
lazy from sklearn.utils import estimator_checks

from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.typing import Matrix
from lopsided.base import is_sampler

__all__ = ["estimator_checks_generator", "parametrize_with_checks"]

ExpectedFailures = Callable[[BaseEstimator], Mapping[str, str]]


def _table() -> tuple[np.ndarray, np.ndarray]:
    return make_classification(
        300, 6, n_informative=4, n_classes=3, weights=[0.2, 0.3, 0.5], random_state=0
    )


def _resampled(sampler: BaseEstimator, X: Matrix, y: np.ndarray) -> tuple[Matrix, np.ndarray]:
    sampler = clone(sampler)
    if "random_state" in sampler.get_params():
        sampler.set_params(random_state=0)
    return sampler.fit_resample(X, y)


def check_sampler_moves_the_counts(name: str, sampler: BaseEstimator) -> None:
    X, y = _table()
    X_out, y_out = _resampled(sampler, X, y)
    before, after = Counter(y), Counter(y_out)
    assert X_out.shape == (len(y_out), X.shape[1]), f"{name} gave X and y of unlike shapes."
    assert after.keys() == before.keys(), f"{name} lost or invented a class."
    kind = getattr(sampler, "_sampling_type", None)
    if kind == "over-sampling":
        assert after[0] >= before[0], f"{name} shrank the rarest class."
    elif kind in ("under-sampling", "clean-sampling"):
        assert all(after[label] <= before[label] for label in before), f"{name} grew a class."


def check_sampler_leaves_its_input(name: str, sampler: BaseEstimator) -> None:
    X, y = _table()
    _resampled(sampler, X, y)
    assert all(map(np.array_equal, (X, y), _table(), strict=False)), f"{name} changed its input."


def check_sampler_keeps_dtypes(name: str, sampler: BaseEstimator) -> None:
    X, y = _table()
    X_out, y_out = _resampled(sampler, X.astype(np.float32), y.astype(np.int16))
    assert (X_out.dtype, y_out.dtype) == (np.float32, np.int16), f"{name} changed a dtype."


def check_sampler_ignores_spelling(name: str, sampler: BaseEstimator) -> None:
    X, y = _table()
    plain, spelt = (_resampled(sampler, X, labels)[0] for labels in (y, np.array([*"abc"])[y]))
    assert np.array_equal(plain, spelt), f"{name} depends on how the labels are spelt."


def check_sampler_keeps_sparse(name: str, sampler: BaseEstimator) -> None:
    X, y = _table()
    if get_tags(sampler).input_tags.sparse:
        X_out = _resampled(sampler, sparse.csr_matrix(X), y)[0]
        assert is_sparse(X_out), f"{name} made a sparse table dense."


_CHECKS = (
    check_sampler_moves_the_counts,
    check_sampler_leaves_its_input,
    check_sampler_keeps_dtypes,
    check_sampler_ignores_spelling,
    check_sampler_keeps_sparse,
)


def estimator_checks_generator(
    estimator: BaseEstimator, *, legacy: bool = True
) -> Iterator[tuple[BaseEstimator, partial[None]]]:
    """List the checks of an estimator: ours for a sampler, else scikit-learn's.

    Parameters
    ----------
    estimator : estimator
        The one to check.
    legacy : bool, default=True
        Passed on to scikit-learn, for an estimator that is no sampler.

    Yields
    ------
    estimator, check
        To run as `check(estimator)`.

    Examples
    --------
    >>> from lopsided.over_sampling import SMOTE
    >>> for sampler, check in estimator_checks_generator(SMOTE()):
    ...     check(sampler)
    """

    if is_sampler(estimator):
        yield from ((estimator, partial(check, type(estimator).__name__)) for check in _CHECKS)
    else:
        yield from estimator_checks.estimator_checks_generator(estimator, legacy=legacy)


def parametrize_with_checks(
    estimators: Iterable[BaseEstimator],
    *,
    legacy: bool = True,
    expected_failed_checks: ExpectedFailures | None = None,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Make a pytest case of each check of each estimator.

    Parameters
    ----------
    estimators : list of estimators
        Those to check.
    legacy : bool, default=True
        Passed on to scikit-learn, for an estimator that is no sampler.
    expected_failed_checks : callable, optional
        Given an estimator, it returns {name of a check: why it fails}.

    Returns
    -------
    callable
        A decorator for a test that takes `estimator` and `check`.

    Examples
    --------
    >>> from lopsided.over_sampling import SMOTE
    >>> @parametrize_with_checks([SMOTE()])
    ... def test_sampler(estimator, check):
    ...     check(estimator)
    """

    cases = []
    for given in estimators:
        expected = expected_failed_checks(given) if expected_failed_checks else {}
        for estimator, check in estimator_checks_generator(given, legacy=legacy):
            name = check.func.__name__
            marks = [pytest.mark.xfail(reason=expected[name])] if name in expected else []
            cases.append(pytest.param(estimator, check, marks=marks, id=f"{given!r}-{name}"))
    return pytest.mark.parametrize(("estimator", "check"), cases)
