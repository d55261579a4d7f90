"""What a model remembers of its training: counts and summaries, and no rows."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from lopsided._data.dataset import Dataset, restored
from lopsided._data.hashes import row_hashes
from lopsided._data.histogram import Histogram, has_levels
from lopsided._data.sources import quota_rows
from lopsided._scoring.intervals import Interval
from lopsided.model._rule import Rule

_COUNTED_ROWS = 60_000
Costs = list[float | str]  # For each class, a number or a column.


@dataclass(frozen=True)
class Effect:
    """What a level of a column, or a range of its values, does to the score.

    Attributes
    ----------
    value : str
        The level or range, in words.
    log_odds : float
        Its mean contribution.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> max(each.log_odds for each in found.drivers[0].effects) > 0
    True
    """

    value: str
    log_odds: float


@dataclass(frozen=True)
class Driver:
    """A column that the model uses.

    Attributes
    ----------
    column : str
        Its name.
    importance : float
        The mean size of its contribution to the log-odds, over as many rare rows as common ones.
    effects : tuple of Effect
        Its mean contribution for each level or range, each with `value` and `log_odds`.

    Examples
    --------
    >>> from lopsided import compare
    >>> from lopsided.datasets import make_example
    >>> X, y = make_example("overlap")
    >>> found = compare(X, y, miss_cost=9, learners="logistic", samplers=[])
    >>> sorted(each.column for each in found.drivers)
    ['x0', 'x1']
    """

    column: str
    importance: float
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Tradeoff:
    """What flagging all rows above each of the falling `levels` did, on rows unseen in training.

    The first level flags none and the last all. `final_levels` flag as many by the final model's
    own scores. The rest are means over the rows: of flags, of rare rows caught, and of the costs
    of those caught and of the false alarms.
    """

    levels: np.ndarray
    final_levels: np.ndarray
    flagged: np.ndarray
    caught: np.ndarray
    averted: np.ndarray
    wasted: np.ndarray


@dataclass(frozen=True)
class Tested:
    """What the folds of a comparison showed. The `promise` is for this `rule` and these `costs`.

    The trade-offs were priced at the `first_costs`, and rest on so many rare `cases`. `scores`
    holds the probabilities of the positive class.
    """

    promise: dict[str, Interval]
    rule: Rule
    costs: Costs | None
    first_costs: Costs | None
    cases: float
    by_probability: Tradeoff
    by_saving: Tradeoff | None
    scores: Histogram


@dataclass(frozen=True)
class Record:
    """`histograms` has one for each feature, counted on so many independent `cases`.

    `scores` holds the model's probabilities of the positive class on its own training rows.
    """

    made: str
    data_hash: str
    rows: int
    cases: int
    histograms: list[Histogram]
    scores: Histogram | None = None
    drivers: tuple[Driver, ...] = ()
    tested: Tested | None = None


def arrival_weights(dataset: Dataset) -> np.ndarray:
    """They make the sample's rows look as new rows will arrive, which have no weights."""
    codes = dataset.labels.codes
    given = dataset.sample.weights[codes]
    weights = restored(given, codes == dataset.positive, dataset.roles.prevalence)
    return np.ones(len(codes)) if weights is None else weights


def score_histogram(probabilities: np.ndarray, weights: np.ndarray | None = None) -> Histogram:
    """Always by ranges, as the same score may differ in its last digit on another machine."""
    marks = np.unique(np.quantile(probabilities, np.arange(1, 10) / 10, method="lower")) * (
        1 + 1e-6
    )
    mass = Histogram(marks, False, np.empty(0)).counts(probabilities, weights)
    return Histogram(marks, False, (mass / mass.sum()).round(7))


def make_record(dataset: Dataset, groups: np.ndarray) -> Record:
    schema, codes = dataset.schema, dataset.labels.codes
    rows, chances = quota_rows(codes, _COUNTED_ROWS, dataset.seed)
    weights = (arrival_weights(dataset) / chances)[rows]
    histograms = [
        Histogram.fit(dataset.values[rows, at], weights, are_levels=has_levels(schema, name))
        for at, name in enumerate(schema.types)
    ]
    hashes = np.sort(row_hashes(dataset.identities) + codes.astype(np.uint64))
    return Record(
        made=datetime.now(UTC).date().isoformat(),
        data_hash=hashlib.sha256(hashes.astype("<u8").tobytes()).hexdigest(),
        rows=len(dataset.labelled.labels),
        cases=len(np.unique(groups[rows])),
        histograms=histograms,
    )
