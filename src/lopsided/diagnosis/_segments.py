"""Readable rules for where the rare rows are, and for where the classes meet."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lopsided._data import Kind, as_table
from lopsided._data.matching import Matcher
from lopsided._data.schema import Schema
from lopsided._runtime.odds import expit, logit
from lopsided._runtime.typing import TableLike
from lopsided.diagnosis._quick.blend import QuickBlend
from lopsided.diagnosis._rules import Condition, RuleSearch, all_hold, in_words

_MOST_COLUMNS, _MOST_SEGMENTS, _MOST_TRIES = 12, 4, 6
_LEAST_ROWS, _LEAST_NEW_SHARE = 20, 0.05
_HOLDS = 0.75  # Of its rate where it was found, a rule must keep so much on other rows.
_LEAST_LIFT, _KIND_LIFT = np.log(2), np.log(3)  # Of the odds.
_KIND_SHARE, _SHARED = 0.1, 0.1


@dataclass(frozen=True)
class Segment:
    """A part of the table in which the rare class is much more common. Segments may overlap.

    Attributes
    ----------
    rule : str
        The conditions, in words.
    rate : float
        The share of its rows that are rare.
    share_of_rare : float
        The share of all rare rows that it holds.
    rows : int
        The count of its rows.
    recall : float
        The share of its rare rows that a quick model catches, at the threshold with the best F1.
    columns : tuple of str
        Those that the rule names.

    Examples
    --------
    >>> from lopsided import diagnose
    >>> X = np.random.default_rng(0).random((2000, 3))
    >>> y = X[:, 1] > 0.9
    >>> diagnose(X, y).segments[0].columns
    ('x1',)
    """

    rule: str
    rate: float
    share_of_rare: float
    rows: int
    recall: float
    columns: tuple[str, ...]
    _conditions: tuple[Condition, ...] = field(repr=False, compare=False)
    _schema: Schema = field(repr=False, compare=False)
    _matcher: Matcher = field(repr=False, compare=False)

    def mask(self, X: TableLike) -> np.ndarray:
        """Say which rows of a table the rule holds for.

        Parameters
        ----------
        X : table
            With the rule's columns, which are matched by name.

        Returns
        -------
        ndarray of bool, of shape (n_samples,)
        """
        table = as_table(X)
        values, _ = self._schema.read(self._matcher.columns(table, self.columns), table.n_rows)
        places = list(dict.fromkeys(each.place for each in self._conditions))
        own = [each._replace(place=places.index(each.place)) for each in self._conditions]
        return all_hold(own, values)


class Meeting(NamedTuple):
    """A rule, and its shares of all rows and of the quick model's errors."""

    rule: str
    share_of_rows: float
    share_of_errors: float


class Segments(NamedTuple):
    """`numbers` has each row's first segment, or -1. `kinds` are those with no rows in common."""

    found: tuple[Segment, ...]
    numbers: np.ndarray
    unexplained: float
    kinds: tuple[Segment, ...]
    meeting: Meeting | None


def find_segments(blend: QuickBlend, threshold: float) -> Segments:
    quick, dataset, truth = blend.quick, blend.dataset, blend.marked
    # A rule about past dates would hold for no new row.
    gains = blend.gains * [kind is not Kind.DATETIME for kind in dataset.kinds]
    leading = [at for at in np.argsort(-gains)[:_MOST_COLUMNS].tolist() if gains[at]]
    numbers = np.full(len(truth), -1, np.int8)
    if not leading or quick.truth.sum() < _LEAST_ROWS:
        return Segments((), numbers, 1.0, (), None)
    search = RuleSearch(quick.values, dataset.kinds, leading, quick.truth)
    weights = np.ones(len(truth)) if dataset.weights is None else dataset.weights
    rare, names, found, masks = weights * truth, list(dataset.schema.types), list[Segment](), []
    for rule in _covering_rules(blend, search):
        inside = all_hold(rule, dataset.values)
        numbers[inside & (numbers < 0)] = len(found)
        masks.append(inside)
        found.append(
            Segment(
                rule=in_words(rule, dataset.schema),
                rate=float(rare @ inside / (weights @ inside)),
                share_of_rare=float(rare @ inside / rare.sum()),
                rows=blend.study.stand_for(np.flatnonzero(inside)),
                recall=float(np.average(blend.of_all_rows >= threshold, weights=rare * inside)),
                columns=tuple(dict.fromkeys(names[each.place] for each in rule)),
                _conditions=tuple(rule),
                _schema=dataset.schema,
                _matcher=Matcher.of(dataset.source),
            )
        )
    least_rate = expit(logit(quick.chance) + _KIND_LIFT)
    alone = rare * (np.sum(masks, axis=0) == 1) / rare.sum()
    large = [
        at for at, x in enumerate(found) if alone @ masks[at] >= _KIND_SHARE and x.rate > least_rate
    ]
    apart = [
        pair
        for pair in combinations(large, 2)
        if rare @ (masks[pair[0]] & masks[pair[1]])
        <= _SHARED * min(rare @ masks[at] for at in pair)
    ]
    kinds = tuple(found[at] for at in sorted({at for pair in apart for at in pair}))
    unexplained = float(rare @ (numbers < 0) / rare.sum())
    return Segments(tuple(found), numbers, unexplained, kinds, _meeting(blend, search))


def _covering_rules(blend: QuickBlend, search: RuleSearch) -> list[list[Condition]]:
    """Each is found among the rows that earlier ones left, and must hold on rows kept from that."""
    quick, rules = blend.quick, list[list[Condition]]()
    weights, hits, usual = quick.weights, quick.weights * quick.truth, quick.chance
    is_fresh = blend.groups % 3 == 0
    if blend.times is not None and (is_late := blend.times > np.quantile(blend.times, 2 / 3)).any():
        is_fresh = is_late
    is_left, is_new = np.ones((2, len(hits)), bool)
    least = _LEAST_NEW_SHARE * hits.sum()

    def rate(rows: np.ndarray) -> float:
        return float(hits @ rows / (weights @ rows + 1e-12))

    def holds(rule: list[Condition]) -> bool:
        inside = all_hold(rule, quick.values)
        return bool(
            len(np.unique(blend.groups[inside & quick.truth])) >= _LEAST_ROWS
            and hits @ (inside & is_new) >= least
            and rate(inside & is_fresh) >= _HOLDS * rate(inside & ~is_fresh)
            and rate(inside & is_fresh & is_new) >= expit(logit(usual) + _LEAST_LIFT)
        )

    for _ in range(_MOST_TRIES):
        rule = search.best(np.flatnonzero(is_left & ~is_fresh), hits, weights, usual, least / 2)
        if not rule or len(rules) == _MOST_SEGMENTS:
            break
        kept = next(filter(holds, (rule[:count] for count in range(len(rule), 0, -1))), None)
        is_left &= ~all_hold(kept or rule, quick.values)
        if kept:
            is_new &= ~all_hold(kept, quick.values)
            rules.append(kept)
    return rules


def _meeting(blend: QuickBlend, search: RuleSearch) -> Meeting | None:
    """Errors are counted as if the classes were of equal size."""
    quick, truth = blend.quick, blend.quick.truth
    ratios = blend.log_odds - np.log(truth.sum() / (~truth).sum())
    is_wrong = (ratios > 0) != truth
    even = quick.weights / np.where(truth, quick.weights @ truth, quick.weights @ ~truth)
    errors = even * is_wrong
    if is_wrong.sum() < _LEAST_ROWS:
        return None
    weights, hits, usual = even * len(even), errors * len(even), errors.sum() / even.sum()
    rule = search.best(np.arange(len(truth)), hits, weights, usual, hits.sum() / 4)
    if not rule:
        return None
    inside = all_hold(rule, quick.values)
    shares = (float(np.average(inside, weights=each)) for each in (quick.weights, errors))
    meeting = Meeting(in_words(rule, blend.dataset.schema), *shares)
    return meeting if meeting.share_of_errors > 1.3 * meeting.share_of_rows else None
