import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, precision_recall_fscore_support, roc_auc_score

from lopsided import metrics
from lopsided.datasets import make_example
from lopsided.exceptions import InputError, ParameterError
from lopsided.metrics import (
    classification_report_imbalanced,
    geometric_mean_score,
    macro_averaged_mean_absolute_error,
    make_index_balanced_accuracy,
    sensitivity_score,
    sensitivity_specificity_support,
    specificity_score,
)
from tests.support import run_with_imblearn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")


def predictions(seed, n_classes=4, n_rows=300):
    random = np.random.default_rng(seed)
    shares = random.dirichlet(np.full(n_classes, 0.4))
    true = random.choice(n_classes, n_rows, p=shares)
    predicted = np.where(random.random(n_rows) < 0.7, true, random.integers(n_classes, size=n_rows))
    return true, predicted, random.integers(0, 4, n_rows) * random.random(n_rows)


def naive_rates(true, predicted, weights):
    def share(chosen, among):
        return weights[chosen & among].sum() / (weights[among].sum() or 1)

    labels = sorted({*true, *predicted})
    return (
        np.array([share(predicted == label, true == label) for label in labels]),
        np.array([share(predicted != label, true != label) for label in labels]),
        np.array([weights[true == label].sum() for label in labels]),
    )


@pytest.mark.parametrize("seed", range(25))
def test_weighted_rates_equal_their_definitions(seed):
    true, predicted, weights = predictions(seed, n_classes=2 + seed, n_rows=10 + 20 * seed)
    sensitivity, specificity, support = naive_rates(true, predicted, weights)
    actual = sensitivity_specificity_support(true, predicted, sample_weight=weights)
    assert_allclose(actual, (sensitivity, specificity, support), atol=1e-12)
    each = np.sqrt(sensitivity * specificity)
    for average, expected in [
        (None, each),
        ("macro", each.mean()),
        ("weighted", np.average(each, weights=support)),
        ("multiclass", sensitivity.prod() ** (1 / len(each))),
    ]:
        score = geometric_mean_score(true, predicted, average=average, sample_weight=weights)
        assert_allclose(score, expected, atol=1e-7)


WORDS = np.array([f"class {number:02d}" for number in range(20)])


@pytest.mark.parametrize(
    "spell",
    [
        lambda codes: codes - 7,
        lambda codes: codes * 10**12,
        lambda codes: (codes * 13 - 128).astype(np.int8),
        lambda codes: codes.astype(np.uint64) + np.uint64(2**63),
        lambda codes: codes.astype(np.float32) * 2 + 2**24,
        lambda codes: codes.astype(float),
        lambda codes: codes.astype(object),
        lambda codes: codes[:, None],
        lambda codes: WORDS[codes],
        lambda codes: WORDS[codes].tolist(),
        lambda codes: pd.Series(WORDS[codes], dtype="category"),
        lambda codes: pd.Series(codes, dtype="Int64"),
        lambda codes: pl.Series(WORDS[codes]),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_spelling_of_labels_does_not_matter(spell, seed):
    true, predicted, _ = predictions(seed, n_classes=20, n_rows=1000)
    assert_array_equal(
        sensitivity_specificity_support(spell(true), spell(predicted)),
        sensitivity_specificity_support(true, predicted),
    )


@pytest.mark.parametrize("average", [None, "binary", "micro", "macro", "weighted"])
@pytest.mark.parametrize("score", [sensitivity_score, specificity_score, geometric_mean_score])
def test_equal_weights_change_nothing(score, average):
    true, predicted = [0, 0, 0, 1, 1], [0, 1, 0, 1, 0]
    weighted = score(true, predicted, average=average, sample_weight=[2] * 5)
    assert_allclose(weighted, score(true, predicted, average=average))


def test_booleans_have_true_as_their_positive_class():
    assert sensitivity_score([True, True, False], [True, False, False]) == 0.5


CALLS = [
    *(
        (name, {"average": average, "labels": labels})
        for name in ("sensitivity_score", "specificity_score")
        for average in (None, "micro", "macro", "weighted")
        for labels in (None, [3, 9, 0])
    ),
    *(("geometric_mean_score", {"average": average}) for average in (None, "micro", "multiclass")),
    ("geometric_mean_score", {"labels": [0, 9], "correction": 0.01}),
    ("macro_averaged_mean_absolute_error", {}),
    ("classification_report_imbalanced", {}),
    ("classification_report_imbalanced", {"labels": [2, 9], "zero_division": 1, "digits": 4}),
    ("classification_report_imbalanced", {"target_names": ["a" * 20, *"bcd"], "alpha": 0.7}),
]


def test_agrees_with_imbalanced_learn():
    true, predicted = np.random.default_rng(0).integers(4, size=(2, 200))
    expected = run_with_imblearn(
        """
        from imblearn import metrics
        true, predicted, calls = given
        result = [getattr(metrics, name)(true, predicted, **options) for name, options in calls]
        """,
        (true, predicted, CALLS),
    )
    for (name, options), value in zip(CALLS, expected, strict=True):
        actual = getattr(metrics, name)(true, predicted, **options)
        assert actual == (value if isinstance(value, str) else pytest.approx(value)), options


def test_the_weighted_report_agrees_with_the_single_metrics():
    true, predicted, weights = predictions(1)
    options = {"y_true": true, "y_pred": predicted, "sample_weight": weights}
    report = classification_report_imbalanced(**options, output_dict=True)
    expected = dict(
        zip(
            ["pre", "rec", "f1", "sup"],
            precision_recall_fscore_support(**options, average=None),
            strict=True,
        ),
        spe=specificity_score(**options, average=None),
        iba=make_index_balanced_accuracy()(geometric_mean_score)(**options, average=None),
    )
    for heading, values in expected.items():
        assert_allclose([report[str(label)][heading] for label in range(4)], values, atol=1e-12)
    assert_allclose(report["avg_geo"], geometric_mean_score(**options, average="weighted"))


def test_ordinal_error_averages_over_the_true_classes():
    true, predicted = np.array([[1, 1, 2], [1, 5, 1]], dtype=np.uint8)
    assert macro_averaged_mean_absolute_error(true, predicted) == (2 + 1) / 2
    assert macro_averaged_mean_absolute_error(true, predicted, sample_weight=[1, 3, 0]) == 3


def test_a_rate_with_nothing_to_count_warns_and_is_zero():
    with pytest.warns(UndefinedMetricWarning, match="every row has the label 1"):
        assert specificity_score([1, 1], [1, 1]) == 0


@pytest.mark.parametrize(
    ("true", "predicted", "options", "words"),
    [
        ([], [], {}, "empty"),
        ([0, 1], [0], {}, "2 rows"),
        ([0, 1], [0.2, 0.9], {}, "probabilities"),
        ([0, 1], [0, np.nan], {}, "blank"),
        (["a", None], ["a", "b"], {}, "blanks"),
        ([0, 1], ["0", "1"], {}, "text"),
        ([[0, 1], [1, 0]], [[0, 1], [1, 0]], {}, "one value a row"),
        ([0, 1, 2], [0, 1, 2], {}, "two classes"),
        (["a", "b"], ["a", "b"], {}, "pos_label=1"),
        ([0, 1], [0, 1], {"sample_weight": [1]}, "1 values"),
        ([0, 1], [0, 1], {"sample_weight": [1, -1]}, "negative"),
        ([0, 1], [0, 1], {"sample_weight": [1, np.nan]}, "finite"),
    ],
)
def test_bad_input_is_named(true, predicted, options, words):
    with pytest.raises(InputError, match=words):
        sensitivity_score(true, predicted, **options)


def test_bad_options_are_refused():
    with pytest.raises(ParameterError, match="average"):
        specificity_score([0, 1], [0, 1], average="samples")
    with pytest.raises(InputError, match="target_names"):
        classification_report_imbalanced([0, 1], [0, 1], target_names=["one"])
    with pytest.raises(AttributeError, match="roc_auc_score"):
        make_index_balanced_accuracy()(roc_auc_score)([0, 1], [0, 1])


@pytest.mark.parametrize("names", [("no", "yes"), (2, 3)])
@pytest.mark.parametrize(
    ("metric", "options"),
    [
        (geometric_mean_score, {}),
        (geometric_mean_score, {"average": "weighted"}),
        (sensitivity_score, {"average": "macro"}),
        (specificity_score, {"average": "macro"}),
        (make_index_balanced_accuracy()(geometric_mean_score), {}),
    ],
)
def test_a_scorer_over_all_classes_needs_no_label_1(metric, options, names):
    X, y = make_example("overlap")
    model, named = LogisticRegression(class_weight="balanced"), np.array(names)[y]
    expected = metric(y, model.fit(X, y).predict(X), **options)
    assert make_scorer(metric, **options)(model.fit(X, named), X, named) == pytest.approx(expected)


def test_the_positive_class_is_1_unless_named():
    true, predicted = [1, 1, 2, 2], [1, 2, 2, 2]
    assert sensitivity_score(true, predicted) == 0.5
    assert sensitivity_score(true, predicted, pos_label=2) == 1
