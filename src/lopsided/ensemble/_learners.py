"""How the members of an ensemble are copied, fitted and asked for predictions."""

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import check_array, get_tags

from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.threads import in_threads, spans
from lopsided._runtime.typing import Matrix
from lopsided._sampling.seeds import SEED_LIMIT, generator, seeded_clone

_ROWS_A_THREAD = 2**15


class BaseLearner:
    """Any classifier, used through its ordinary methods."""

    suits_threads = False

    def __init__(self, estimator: BaseEstimator) -> None:
        self.prototype = clone(estimator)

    def prepare(self, X: Matrix) -> Matrix:
        """An array or CSR matrix in the form that the other methods take."""
        return X

    def new(self, rng: np.random.RandomState) -> BaseEstimator:
        """An unfitted member, seeded from `rng`."""
        return seeded_clone(self.prototype, rng)

    def fit(
        self, member: BaseEstimator, X: Matrix, y: np.ndarray, weights: np.ndarray | None = None
    ) -> BaseEstimator:
        member.fit(X, y, **({} if weights is None else {"sample_weight": weights}))
        return member

    def positions(self, member: BaseEstimator, X: Matrix, classes: np.ndarray) -> np.ndarray:
        """Each row's predicted class, as a position in the sorted `classes`."""
        return classes.searchsorted(member.predict(X))

    def probabilities(self, member: BaseEstimator, X: Matrix, classes: np.ndarray) -> np.ndarray:
        """A column for each of `classes`. A member without probabilities casts a whole vote."""
        if not hasattr(member, "predict_proba"):
            return np.eye(len(classes))[self.positions(member, X, classes)]
        return _widened(member.predict_proba(X), member, classes)


class TreeLearner(BaseLearner):
    """scikit-learn's own trees, spared the checks and conversions that each call would repeat."""

    suits_threads = True

    def __init__(self, estimator: BaseEstimator) -> None:
        self.parameters = estimator.get_params()
        self.prototype = type(estimator)(**self.parameters)
        self._parameters_passed = False

    def prepare(self, X: Matrix) -> Matrix:
        takes_blanks = not is_sparse(X) and get_tags(self.prototype).input_tags.allow_nan
        return as_tree_input(X, takes_blanks=takes_blanks)

    def new(self, rng: np.random.RandomState) -> BaseEstimator:
        return self.with_seed(rng.randint(SEED_LIMIT))

    def with_seed(self, seed: int) -> BaseEstimator:
        return type(self.prototype)(**self.parameters | {"random_state": seed})

    def fit(
        self, member: BaseEstimator, X: Matrix, y: np.ndarray, weights: np.ndarray | None = None
    ) -> BaseEstimator:
        # A tree learns where blanks go only if it checks its input.
        has_blanks = not is_sparse(X) and bool(np.isnan(X).any())
        seed, member.random_state = member.random_state, generator(member.random_state)
        with config_context(skip_parameter_validation=self._parameters_passed or None):
            member.fit(
                X if isinstance(X, np.ndarray) else X.tocsc(), y, weights, check_input=has_blanks
            )
        member.random_state, self._parameters_passed = seed, True
        return member

    def positions(self, member: BaseEstimator, X: Matrix, classes: np.ndarray) -> np.ndarray:
        by_node = classes.searchsorted(member.classes_)[member.tree_.value[:, 0].argmax(axis=1)]
        return _look_up(by_node, member, X)

    def probabilities(self, member: BaseEstimator, X: Matrix, classes: np.ndarray) -> np.ndarray:
        return _look_up(_widened(member.tree_.value[:, 0], member, classes), member, X)


def is_plain_tree(estimator: BaseEstimator) -> bool:
    """Subclasses do not count: they may do anything in `fit`."""
    return type(estimator) in (DecisionTreeClassifier, ExtraTreeClassifier)


def learner_for(estimator: BaseEstimator) -> BaseLearner:
    return TreeLearner(estimator) if is_plain_tree(estimator) else BaseLearner(estimator)


def as_tree_input(X: Matrix, *, takes_blanks: bool) -> Matrix:
    X = check_array(
        X,
        accept_sparse="csr",
        dtype=np.float32,
        order="C",
        ensure_all_finite="allow-nan" if takes_blanks else True,
        input_name="X",
    )
    if is_sparse(X):  # Trees need 32-bit indices, which this constructor prefers.
        return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape)
    return X


def _widened(probabilities: np.ndarray, member: BaseEstimator, classes: np.ndarray) -> np.ndarray:
    """Add zeros for the classes that the member never saw."""
    if probabilities.shape[1] == len(classes):
        return probabilities
    wide = np.zeros((len(probabilities), len(classes)))
    wide[:, classes.searchsorted(member.classes_)] = probabilities
    return wide


def _look_up(by_node: np.ndarray, tree: DecisionTreeClassifier, X: Matrix) -> np.ndarray:
    """The entry of `by_node` for the leaf that each row reaches."""

    def of(rows: Matrix) -> np.ndarray:
        return by_node.take(tree.apply(rows, check_input=False), axis=0)

    if is_sparse(X) or len(X) < 2 * _ROWS_A_THREAD:
        return of(X)
    return np.concatenate(list(in_threads(of, [X[part] for part in spans(len(X), _ROWS_A_THREAD)])))
