"""Share out a model's log-odds of the positive class among the table's own columns.

Each predictor's scores have exact Shapley values. A player is a column of the table, or the few
columns that one input is made of, such as a ratio, which then share its value equally. With two
classes the log-odds are a weighted sum of those scores, and so are their Shapley values.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lopsided._data.wide import SPARSE, Wide
from lopsided._runtime.threads import in_threads, spans
from lopsided.exceptions import InputError
from lopsided.model._calibration import calibrated_log_odds
from lopsided.model._fitted import Fitted
from lopsided.model._members import Member
from lopsided.model._predictors import Linear, Trees, WithRatios
from lopsided.model._shapley import LinearShapley, TreeShapley

_SPARSE_NAME = "(sparse columns)"
_BLOCK_ROWS, _MADE_UP_ROWS = 192, 4_000
_LEAST_STEP = 1e-4


class _Term(NamedTuple):
    """One predictor. `seen` makes its matrix from the encoded one."""

    scores: Callable[[np.ndarray], np.ndarray]
    seen: Callable[[np.ndarray], np.ndarray]
    shapley: LinearShapley | TreeShapley


def why_not(fitted: Fitted) -> str:
    """Why a model has no exact contributions, or "" if it has."""
    for member in fitted.members:
        for predictor, _ in member.parts:
            if not isinstance(predictor, Linear | Trees | WithRatios):
                return "a kernel model or a learner of your own, whose scores no column adds to"
            if member.projection is not None and not isinstance(predictor, Linear):
                return "trees on principal components, each of which mixes all columns"
    return ""


class Explainer:
    """`columns` names those that get a contribution."""

    def __init__(self, fitted: Fitted) -> None:
        if reason := why_not(fitted):
            raise InputError(
                f"This model cannot be explained exactly: it holds {reason}. A model from "
                "`compare` with its usual learners can."
            )
        wide = [each.source for each in fitted.encoder.scores]
        self.columns = [
            *fitted.features,
            *(_SPARSE_NAME if x.kind == SPARSE else x.name for x in wide),
        ]
        self._fitted, self._players = fitted, dict[tuple[int, ...], int]()
        origins = fitted.encoder.origins(len(fitted.features))
        members = fitted.members if fitted.record else _among_made_up_rows(fitted)
        self._terms = [
            self._term(predictor, member.projection, origins)
            for member in members
            for predictor, _ in member.parts
        ]
        self._sharing = np.zeros((len(self._players), len(self.columns)))
        for columns, player in self._players.items():
            self._sharing[player, columns] = 1 / len(columns)
        self._expected = np.concatenate([each.shapley.expected for each in self._terms])
        self._ends = np.cumsum([len(each.shapley.expected) for each in self._terms])[:-1]
        self.base_value = float(self._log_odds(self._expected[None])[0])

    def _term(
        self, predictor: Any, projection: np.ndarray | None, origins: list[tuple[int, ...]]
    ) -> _Term:
        def players(each: list[tuple[int, ...]]) -> np.ndarray:
            return np.array([self._players.setdefault(x, len(self._players)) for x in each])

        if isinstance(predictor, Linear):
            if projection is not None:
                predictor = replace(predictor, weights=projection @ predictor.weights)
            return _Term(predictor.scores, np.asarray, LinearShapley(predictor, players(origins)))
        if isinstance(predictor, Trees):
            return _Term(predictor.scores, np.asarray, TreeShapley(predictor, players(origins)))
        pairs = predictor.ratios.units.columns[predictor.ratios.terms[:, 1:]]
        more = [tuple(sorted({*origins[one], *origins[other]})) for one, other in pairs]
        shapley = TreeShapley(predictor.trees, players(origins + more))
        return _Term(predictor.trees.scores, predictor.widened, shapley)

    def _log_odds(self, scores: np.ndarray) -> np.ndarray:
        """From all predictors' scores, side by side."""
        fitted, parts = self._fitted, iter(np.split(scores, self._ends, axis=1))
        each = [
            x.joined([next(parts) for _ in x.parts], len(fitted.classes)) for x in fitted.members
        ]
        return calibrated_log_odds(np.stack(each, axis=2), fitted.calibration, fitted.positive)

    def _slopes(self, scores: np.ndarray) -> np.ndarray:
        """How much the log-odds gain for each unit of each score, on the way from the usual row.

        The scores move one at a time, in both orders, so that slopes times moves add up exactly
        where the log-odds are no plain sum: with several classes, or in an older model.
        """
        slopes, places = np.zeros(scores.shape), range(scores.shape[1])
        for order in (places, reversed(places)):
            here = np.tile(self._expected, (len(scores), 1))
            for at in order:
                start, move = self._log_odds(here), scores[:, at] - self._expected[at]
                step = np.where(np.abs(move) < _LEAST_STEP, _LEAST_STEP, move)
                here[:, at] += step
                slopes[:, at] += (self._log_odds(here) - start) / step / 2
                here[:, at] = scores[:, at]
        return slopes

    def contributions(self, values: np.ndarray, wide: Mapping[Wide, Any]) -> np.ndarray:
        """Rows x columns, for rows that have been read."""
        return np.concatenate(
            list(in_threads(partial(self._of_block, values, wide), spans(len(values), _BLOCK_ROWS)))
        )

    def _of_block(self, values: np.ndarray, wide: Mapping[Wide, Any], span: slice) -> np.ndarray:
        matrix = self._fitted.encoder.transform(
            values[span], {key: x[span] for key, x in wide.items()}
        )
        seen = [x.seen(matrix) for x in self._terms]
        found = np.zeros((len(matrix), len(self._players)))
        scores = np.hstack([term.scores(own) for term, own in zip(self._terms, seen, strict=True)])
        slopes = np.split(self._slopes(scores), self._ends, axis=1)
        for term, own, slope in zip(self._terms, seen, slopes, strict=True):
            term.shapley.add(own, slope, found)
        return found @ self._sharing


def _among_made_up_rows(fitted: Fitted) -> list[Member]:
    """An older file has no counts of the usual rows, so rows are drawn like each column."""
    columns, random = fitted.encoder.columns, np.random.default_rng(0)
    values = np.zeros((_MADE_UP_ROWS, len(fitted.features)))
    for place, at in enumerate(columns.numbers):
        draws = random.normal(size=len(values))
        draws = np.heaviside(draws, 0) if columns.two_valued[place] else draws
        values[:, at] = (columns.centre[place] + columns.scale[place] * draws).clip(
            *fitted.ranges[:, at]
        )
    for each in columns.categories:
        values[:, each.position] = random.choice(
            each.codes, len(values), p=np.divide(each.counts, sum(each.counts))
        )
    return [each.among(fitted.encoder.transform(values, {})) for each in fitted.members]
