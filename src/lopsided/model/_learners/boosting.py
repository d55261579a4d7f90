"""Gradient boosting, in steps, so that several folds can stop together."""

from dataclasses import replace

import numpy as np

from lopsided._runtime.odds import logit
from lopsided._runtime.threads import end_if_abandoned, spans
from lopsided.exceptions import InputError
from lopsided.model._learners.binning import Bins
from lopsided.model._predictors import LEAF, Ratios, Trees, WithRatios, count_outputs
from lopsided.model._rows import Sample
lazy from lopsided._kernels.boosting import AT_ONCE, NODE, Data, Room, Settings, boost

_FEWEST_COLUMNS, _MOST_COLUMNS = 6, 64  # That one tree chooses from.
_STRIDE = 50  # Trees between two looks at the time.


class Boosting:
    """With several classes, each has its own trees against the rest.

    A tree chooses from a `share` of the columns, and with `ratios` from those too. Its splits come
    from at most `drawn` rows. `check` holds rows to follow the loss on.
    """

    def __init__(
        self,
        sample: Sample,
        seed: int,
        *,
        rounds: int,
        rate: float,
        leaves: int,
        penalty: float = 5.0,
        least_rows: float = 5.0,
        share: float = 0.5,
        bins: int = 64,
        drawn: int = 8_000,
        is_random: bool = False,
        ratios: bool = False,
        additive: bool = False,
        check: Sample | None = None,
    ) -> None:
        layout, size = sample.columns, len(sample.codes)
        self._rounds, self._leaves, self._width = rounds, leaves, len(layout.signs)
        self._used = layout.in_order(layout.for_scorecard if additive else layout.is_used)
        if not len(self._used):
            raise InputError("A scorecard needs a column of numbers or categories.")
        self._ratios = Ratios.among(layout.leading) if ratios and layout.leading else None
        matrix = self._seen(sample.matrix)
        self._bins, width = Bins.fit(matrix, sample.codes, bins), matrix.shape[1]
        binned = self._bins.of(matrix)
        self._classes = sample.classes[-count_outputs(len(sample.classes)) :]
        self._check = check and _at_shares_of(sample, check)
        if self._check is not None:
            binned = np.hstack([binned, self._bins.of(self._seen(self._check.matrix))])

        columns = round(np.clip(share * width, min(_FEWEST_COLUMNS, 0.8 * width), _MOST_COLUMNS))
        least_rows = min(least_rows, max(size / 20, 1))
        self._settings = Settings(
            rate, float(penalty), float(least_rows), columns, is_random, drawn
        )
        self._base = logit(sample.shares[-len(self._classes) :])
        signs = np.pad(layout.signs[self._used], (0, width - len(self._used)))
        weights = (
            np.ones(size, np.float32)
            if sample.weights is None
            else sample.weights.astype(np.float32)
        )
        self._data = [
            Data(
                binned,
                self._bins.sizes,
                signs,
                sample.codes == code,
                weights,
                float(weights.max()),
                np.full(binned.shape[1], odds, np.float32),
            )
            for code, odds in zip(self._classes, np.exp(self._base), strict=True)
        ]
        whole = np.empty(size, np.int64)
        self._room = Room(
            slopes=np.empty(size, np.float32),
            curvatures=np.empty(size, np.float32),
            chances=np.empty(size, np.int32),
            whole=whole,
            halves=whole.view(np.int32),
            packed=np.empty(size, np.int64),
            rows=np.empty(size + 1, np.uint32),
            spare=np.empty(size + 1, np.uint32),
            reached=np.empty(binned.shape[1], np.uint8),
            columns=np.arange(width),
            histograms=np.empty((leaves, columns + -columns % AT_ONCE, bins), np.int64),
            sums=np.empty(2 * leaves, np.int64),
            factors=np.empty(2 * leaves, np.float32),
            random=np.random.SeedSequence(seed).generate_state(1, np.uint64),
        )
        self._trees: list[np.ndarray] = []  # Each as classes x rounds x nodes.
        self._sizes = np.empty((len(self._classes), 0), np.int64)

    def _seen(self, matrix: np.ndarray) -> np.ndarray:
        own = matrix.take(self._used, axis=1)
        return own if self._ratios is None else np.hstack([own, self._ratios.of(matrix)])

    def grow(self, rounds: int) -> None:
        for span in spans(rounds - self._sizes.shape[1], _STRIDE):
            sizes = np.empty((len(self._data), span.stop - span.start), np.int64)
            self._trees.append(np.zeros((*sizes.shape, 2 * self._leaves - 1), NODE))
            for each in zip(self._data, self._trees[-1], sizes, strict=True):
                end_if_abandoned()
                boost(each[0], self._room, self._settings, *each[1:])
            self._sizes = np.hstack([self._sizes, sizes])

    def loss(self) -> float:
        if (check := self._check) is None:
            return 0.0
        odds = np.array([each.odds[len(each.truth) :] for each in self._data])
        losses = np.log1p(np.where(check.codes == self._classes[:, None], 1 / odds, odds))
        return float(losses.sum(axis=0) @ check.weights)

    def _nodes(self, rounds: int | None) -> tuple[np.ndarray, np.ndarray]:
        self.grow(rounds := rounds or self._rounds)
        trees, sizes = np.concatenate(self._trees, axis=1)[:, :rounds], self._sizes[:, :rounds]
        return trees[np.arange(trees.shape[2]) < sizes[:, :, None]], sizes

    def gains(self) -> np.ndarray:
        """Of each column of the sample, without any ratios."""
        nodes = self._nodes(None)[0]
        splits = nodes[(nodes["left"] != LEAF) & (nodes["column"] < len(self._used))]
        return np.bincount(self._used[splits["column"]], splits["gain"], self._width)

    def predictor(self, rounds: int | None = None) -> Trees | WithRatios:
        nodes, sizes = self._nodes(rounds)
        values, outputs = nodes["value"][nodes["left"] == LEAF, None], np.indices(sizes.shape)[0]
        trees = self._bins.trees(nodes, sizes.ravel(), values, self._base, outputs.ravel())
        # Only the ratios that a tree uses are kept, and they follow the matrix's own columns.
        terms = np.unique(trees.feature[trees.feature >= len(self._used)])
        places = np.pad(self._used, (0, len(self._bins.sizes) - len(self._used)))
        places[terms] = self._width + np.arange(len(terms))
        if self._ratios is None or not len(terms):
            return trees.on_columns(places)
        kept = replace(self._ratios, terms=self._ratios.terms[terms - len(self._used)])
        return WithRatios(kept, trees.on_columns(places))


def _at_shares_of(sample: Sample, check: Sample) -> Sample | None:
    """A treatment changes the classes' shares, and the loss must be taken at the same ones."""
    check = check.take(np.flatnonzero(np.isin(check.codes, sample.classes)))
    targets = sample.classes.searchsorted(check.codes)
    weights = np.ones(len(targets)) if check.weights is None else check.weights
    weights = weights * sample.shares[targets] / np.bincount(targets, weights)[targets]
    return replace(check, weights=weights) if len(targets) else None
