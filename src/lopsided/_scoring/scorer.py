"""Score probabilities and decisions on one set of test rows."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from lopsided._folds.recency import effective_rows
from lopsided._scoring.intervals import Interval, Jackknife, unseen_share
from lopsided._scoring.ranking import leave_each_out, ranking_scores
from lopsided._scoring.results import Counts, Promise, Scores

_BINS = 10
_SIGNAL_TAIL = 0.02  # For each of two tests.


class Outcome(NamedTuple):
    """For each row, a probability for every class, and the class decided on."""

    probabilities: np.ndarray
    decisions: np.ndarray


class Judged(NamedTuple):
    """Rows with known classes. `prices` are those of getting each wrong, if errors have any.

    Rows of one of the `groups` are not independent, and `blocks` are the jackknife's.
    """

    codes: np.ndarray
    weights: np.ndarray
    prices: np.ndarray | None
    groups: np.ndarray
    blocks: np.ndarray
    positive: int
    n_classes: int

    def take(self, rows: np.ndarray) -> Judged:
        arrays = {name: x for name, x in self._asdict().items() if isinstance(x, np.ndarray)}
        return self._replace(**{name: each[rows] for name, each in arrays.items()})


class Scorer:
    """Variances are raised by the share `luck`, for that of training; a final model has none."""

    def __init__(self, judged: Judged, *, luck: float = 0, paired_luck: float = 0) -> None:
        self.judged, self.codes, self._positive = judged, judged.codes, judged.positive
        self._blocks = np.unique(judged.blocks, return_inverse=True)[1]
        self._n_blocks = int(self._blocks.max()) + 1
        self._weights = weights = judged.weights
        # The weight of the row behind a usual false alarm, in rare rows.
        others = weights[self.codes != judged.positive]
        self._heaviest = max(1.0, float(others @ others / others.sum())) if len(others) else 1.0
        self._size = self._sum(np.ones(len(self.codes)))
        self._is_priced = judged.prices is not None
        self._prices = np.ones(len(self.codes)) if judged.prices is None else judged.prices
        self._classes = (
            np.unique(self.codes).tolist() if judged.n_classes > 2 else [judged.positive]
        )

        cases = list(map(self._cases_of, self._classes))
        self._cases = len(cases) ** 2 / sum(1 / max(count, 1) for count in cases)
        self._n_groups = int(np.count_nonzero(np.bincount(judged.groups)))
        degrees = max(1, min(self._n_blocks, round(self._cases), self._n_groups - 1) - 1)
        self._single, self._paired = (Jackknife(degrees, 1 + x) for x in (luck, paired_luck))
        self._of_all_rows = Jackknife(max(1, min(self._n_blocks, self._n_groups) - 1), 1 + luck)

    def _cases_of(self, code: int) -> float:
        return _cases(self.judged.groups[self.codes == code], self._weights[self.codes == code])

    @property
    def positive_cases(self) -> float:
        return max(self._cases_of(self._positive), 1.0)

    def rate(self, marked: np.ndarray) -> Interval:
        """The share of the rows that are marked."""
        return self._of_all_rows.share(self._mean(marked), self._n_groups)

    @property
    def chance(self) -> float:
        """The average precision of guessing."""
        return float(self._rates()[0])

    def ranking(self, probabilities: np.ndarray) -> np.ndarray:
        """Replicates of average precision, and of ROC AUC."""
        each = [
            ranking_scores(probabilities[:, code], self.codes == code, self._blocks, self._weights)
            for code in self._classes
        ]
        return np.mean(each, axis=0)

    def counts(self, decisions: np.ndarray) -> Counts:
        """Of the positive class."""
        truth, flagged = self.codes == self._positive, decisions == self._positive
        caught, flags, rare = (self._weights @ each for each in (truth & flagged, flagged, truth))
        return Counts(
            flagged_per_1000=float(1000 * flags / self._size[0]),
            precision=float(_ratio(caught, flags)),
            recall=float(_ratio(caught, rare)),
            f1=float(_ratio(2 * caught, flags + rare)),
            cost=float(self._cost(decisions)[0]) if self._is_priced else None,
        )

    def difference(self, replicates: np.ndarray, comparisons: int) -> Interval:
        return self._paired.plain(replicates, (-1.0, 1.0), comparisons=max(comparisons, 1))

    def finds_signal(self, probabilities: np.ndarray) -> bool:
        """Whether the rows are ranked better than by guessing, at the top or overall."""
        precision, area = self.ranking(probabilities)
        needed, errors = self._paired.critical(_SIGNAL_TAIL), self._paired.error
        lift = precision - self._rates()
        # The spread of a guess's area is known, whatever a few lucky rows suggest.
        cases = min(self._cases, max(self._n_groups - self._cases, 1))
        guess = sqrt(self._paired.inflation / 12 / cases)
        by_area = area[0] - 0.5 > needed * max(errors(area), guess)
        return bool(by_area or (lift[0] > needed * errors(lift) and area[0] - 0.5 > guess))

    def scores(self, outcome: Outcome) -> Scores:
        share, plain, cases = self._single.share, self._single.plain, self._cases
        precision, area = self.ranking(outcome.probabilities)
        each = [self._of_class(outcome, code) for code in self._classes]
        brier, gap, flagged, hit_rate, recall, f1, g_mean, mcc = np.mean(each, axis=0)
        cost = self._single.amount(self._cost(outcome.decisions), self._unseen_cost(outcome))
        # One false alarm that a sample missed would stand for many.
        alarms = cases / self._heaviest
        return Scores(
            average_precision=share(precision, alarms),
            roc_auc=share(area, cases),
            brier=self._single.amount(brier, self.chance * recall[0] * unseen_share(cases)),
            calibration_error=plain(gap, (0.0, 1.0)),
            precision=share(hit_rate, flagged[0] / self._heaviest),
            recall=share(recall, cases),
            f1=share(f1, alarms),
            g_mean=share(g_mean, cases),
            mcc=plain(mcc, (-1.0, 1.0), least_drop=mcc[0] * unseen_share(alarms)),
            cost=cost if self._is_priced else None,
        )

    def promise(self, outcome: Outcome) -> Promise:
        positive = self._positive
        truth, flagged = self.codes == positive, outcome.decisions == positive
        others = np.bincount(self.codes, self._weights, 2) + 1
        others[positive] = 0

        def saving(against: int) -> Interval | None:
            saved = self._cost(against) - self._cost(outcome.decisions)
            interval = self._single.plain(saved, least_drop=self._unseen_cost(outcome))
            return interval if self._is_priced else None

        return Promise(
            scores=self.scores(outcome),
            saving_against_nobody=saving(int(others.argmax())),
            saving_against_everybody=saving(positive),
            flagged_per_1000=self.rate(flagged).times(1000),
            caught_per_1000=self.rate(flagged & truth).times(1000),
            missed_per_1000=self.rate(~flagged & truth).times(1000),
        )

    def _of_class(self, outcome: Outcome, code: int) -> list[np.ndarray]:
        truth, given = self.codes == code, outcome.probabilities[:, code]
        chosen = outcome.decisions == code
        bins = np.minimum((given * _BINS).astype(np.intp), _BINS - 1)
        gaps = self._sum_by(bins, _BINS, given - truth)
        passed, missed, alarms, caught = self._sum_by(2 * chosen + truth, 4).T.astype(float)
        flagged, positives, negatives = caught + alarms, caught + missed, alarms + passed
        recall = _ratio(caught, positives)
        margins = flagged * positives * negatives * (missed + passed)
        return [
            self._mean((given - truth) ** 2),
            np.abs(gaps).sum(axis=1) / self._size,
            flagged,
            _ratio(caught, flagged),
            recall,
            _ratio(2 * caught, flagged + positives),
            np.sqrt(recall * _ratio(passed, negatives)),
            _ratio(caught * passed - alarms * missed, np.sqrt(margins)),
        ]

    def _cost(self, decisions: np.ndarray | int) -> np.ndarray:
        return self._mean(self._prices * (decisions != self.codes))

    def _unseen_cost(self, outcome: Outcome) -> float:
        """What it would add if a kind of rare row that no fold held were always missed."""
        caught = (self.codes == self._positive) & (outcome.decisions == self.codes)
        return float(self._mean(self._prices * caught)[0]) * unseen_share(self._cases)

    def _rates(self) -> np.ndarray:
        return np.mean([self._mean(self.codes == code) for code in self._classes], axis=0)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return _ratio(self._sum(values), self._size)

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return leave_each_out(np.bincount(self._blocks, values * self._weights))

    def _sum_by(
        self, kinds: np.ndarray, count: int, values: np.ndarray | None = None
    ) -> np.ndarray:
        values = self._weights if values is None else values * self._weights
        sums = np.bincount(self._blocks * count + kinds, values, self._n_blocks * count)
        return leave_each_out(sums.reshape(-1, count))


def _cases(groups: np.ndarray, weights: np.ndarray) -> float:
    """How many groups there are; with uneven weights, Kish's effective number."""
    sizes = np.bincount(groups)
    means = np.bincount(groups, weights)[sizes > 0] / sizes[sizes > 0]
    return effective_rows(means) if len(means) else 0.0


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, 1)
