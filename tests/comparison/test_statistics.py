"""The scores, their intervals, the calibration and the choice, against references."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from lopsided import compare
from lopsided._folds.splits import make_split
from lopsided._runtime.ranks import ranks_of
from lopsided._scoring.intervals import Jackknife
from lopsided._scoring.scorer import Outcome
from lopsided._sources import as_dataset
from lopsided.comparison._candidates import Entry, Pair
from lopsided.comparison._fold_scorer import FoldScorer
from lopsided.comparison._goal import read_goal
from lopsided.comparison._out_of_fold import OutOfFold
from lopsided.comparison._selection import choose
from lopsided.comparison._trials import Tried
from lopsided.model._calibration import calibrate, fit_calibration

SIZE, FOLDS = 3000, tuple(range(5))
RANDOM = np.random.default_rng(0)
SIGNAL, NOISE = RANDOM.normal(size=(2, SIZE))
Y = (RANDOM.random(SIZE) < expit(2 * SIGNAL - 3)).astype(int)
MISS, WEIGHTS = RANDOM.uniform(5, 20, (2, SIZE))


def setting(weights=None, groups=None):
    dataset = as_dataset(SIGNAL[:, None], Y, sample_weight=weights, groups=groups)
    return make_split(dataset, dataset.groups, None), read_goal(dataset, MISS, 2.0, None, {})


def outcome(scorer, log_odds):
    chance = expit(log_odds[scorer.rows])
    return Outcome(np.column_stack([1 - chance, chance]), (chance > 0.2).astype(int))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_every_reported_score_equals_its_reference(weights):
    split, goal = setting(weights)
    scorer, given = FoldScorer(split, FOLDS, Y, goal), expit(1.5 * SIGNAL - 3)
    promise, flagged = scorer.promise(outcome(scorer, 1.5 * SIGNAL - 3)), (given > 0.2).astype(int)
    by = {"sample_weight": weights}

    def mean(values):
        return np.average(values, weights=weights)

    cost = mean(np.where(Y, MISS * (1 - flagged), 2 * flagged))
    scores = {
        "average_precision": metrics.average_precision_score(Y, given, **by),
        "roc_auc": metrics.roc_auc_score(Y, given, **by),
        "brier": metrics.brier_score_loss(Y, given, **by),
        "calibration_error": sum(abs(mean((given - Y) * (given // 0.1 == at))) for at in range(10)),
        "precision": metrics.precision_score(Y, flagged, **by),
        "recall": metrics.recall_score(Y, flagged, **by),
        "f1": metrics.f1_score(Y, flagged, **by),
        "g_mean": np.sqrt(metrics.recall_score(Y, flagged, average=None, **by).prod()),
        "mcc": metrics.matthews_corrcoef(Y, flagged, **by),
        "cost": cost,
    }
    rest = {
        "saving_against_nobody": mean(Y * MISS) - cost,
        "saving_against_everybody": mean(2 * (1 - Y)) - cost,
        "flagged_per_1000": 1000 * mean(flagged),
        "caught_per_1000": 1000 * mean(flagged * Y),
        "missed_per_1000": 1000 * mean((1 - flagged) * Y),
    }
    assert set(scores) == set(vars(promise.scores)) and {*rest, "scores"} == set(vars(promise))
    found = vars(promise.scores) | vars(promise)
    for name, expected in (scores | rest).items():
        assert found[name].value == pytest.approx(expected), name
        assert found[name].low < expected < found[name].high, name


def test_the_jackknife_of_a_mean_is_students_interval():
    values = NOISE[:30]
    replicates = np.array([values.mean(), *(np.delete(values, at).mean() for at in range(30))])
    found = Jackknife(29, 1.0).plain(replicates)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_the_jackknife_of_a_share_is_wilsons_interval():
    values = (np.arange(2000) < 100).astype(float)
    replicates = np.append(values.mean(), (values.sum() - values) / 1999)
    found = Jackknife(10**6, 1.0).share(replicates, 2000)
    expected = stats.binomtest(100, 2000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), rel=1e-3)


def test_intervals_count_subjects_rather_than_rows():
    def width(groups):
        split, goal = setting(groups=groups)
        scorer = FoldScorer(split, FOLDS, Y, goal)
        flagged = scorer.promise(outcome(scorer, SIGNAL)).flagged_per_1000
        return flagged.high - flagged.low

    assert width(SIGNAL.argsort().argsort() // 25) == pytest.approx(5 * width(None), rel=0.35)


@pytest.mark.parametrize("weights", [np.ones(SIZE), WEIGHTS / 10])
@pytest.mark.parametrize("members", [1, 2])
def test_calibration_is_logistic_regression_on_the_log_odds(weights, members):
    log_odds = np.column_stack([2 * SIGNAL + NOISE, 2 * SIGNAL - NOISE])[:, :members]
    reference = LogisticRegression(C=1e9).fit(log_odds, Y, weights).predict_proba(log_odds)
    found = calibrate(log_odds[:, None], fit_calibration(log_odds[:, None], Y, weights))
    np.testing.assert_allclose(found, reference, atol=0.01)


def entry(learner, treatment="none"):
    return Entry.of(Pair(learner, treatment))


@pytest.mark.parametrize(
    ("noises", "winner"),
    [((1, 1, 1), 0), ((1, 0.5, 1), 1), ((1, 1, 0), 2), ((0.15, 0.15, 0), 0)],
    ids=["a tie", "a better learner", "a clear treatment", "an unproven treatment"],
)
def test_the_simplest_wins_unless_another_is_better(noises, winner):
    split, goal = setting()
    scorer = FoldScorer(split, FOLDS, Y, goal)
    entries = [entry("logistic"), entry("boosting"), entry("boosting", "smote")]
    given = [outcome(scorer, 2 * SIGNAL - 3 + size * NOISE).probabilities for size in noises]
    assert choose(scorer, dict(zip(entries, given, strict=True)), 20).winner == entries[winner]


def test_a_folds_labels_never_shape_its_own_probabilities():
    (split, goal), one = setting(), entry("logistic")
    log_odds = {one.pairs[0]: Tried([SIGNAL[fold.test, None] for fold in split.folds], None)}
    own, flipped = split.folds[0].test, Y.copy()
    flipped[own] = 1 - Y[own]
    before, after = (OutOfFold(log_odds, split, y, goal).outcome(one)[0] for y in (Y, flipped))
    np.testing.assert_array_equal(before[: len(own)], after[: len(own)])
    assert not np.allclose(before[len(own) :], after[len(own) :])


def test_each_learner_is_fitted_once_on_each_fold_and_once_for_the_model():
    sizes = []

    class Counted(LogisticRegression):
        def fit(self, X, y):
            sizes.append(len(y))
            return super().fit(X, y)

    compare(SIGNAL[:, None], Y, learners=[Counted()], samplers=[], diagnosis=False)
    assert sorted(sizes) == [SIZE * 4 // 5] * 5 + [SIZE]


@pytest.mark.parametrize("shape", [(50,), (50, 3), (50, 0), (1, 2)])
def test_ranks_are_scipys(shape):
    values = np.random.default_rng(0).choice([-1, 0, 0.5, 2, np.inf], shape)
    np.testing.assert_array_equal(ranks_of(values), stats.rankdata(values, axis=0))
