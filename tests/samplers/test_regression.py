"""Samplers for a rare range of a number, beside references written from their papers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import boxplot_stats
from scipy.interpolate import CubicHermiteSpline

from lopsided.exceptions import InputError, ParameterError, SamplingWarning
from lopsided.regression import SMOGN, SMOTER, RandomOverSampler, RandomUnderSampler, relevance_of
from tests import naive

seeds = st.integers(0, 10_000)
BOTH_ENDS = {-2.5: 1, 0: 0, 2: 1}


def table(seed, size=201):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(size, 5)), rng.standard_t(3, size)


def ranges_of(y):
    is_rare = relevance_of(y, BOTH_ENDS) >= 0.5
    return [np.flatnonzero(each) for each in (is_rare & (y < 0), ~is_rare, is_rare & (y > 0))]


@given(seeds)
def test_relevance_runs_from_the_median_to_the_whiskers(seed):
    y = table(seed)[1]  # With an odd count, quartiles are Tukey's hinges.
    [box] = boxplot_stats(y)
    places = [box["whislo"], box["med"], box["whishi"]]
    heights = [float(y.min() < places[0]), 0, float(y.max() > places[2])]
    expected = CubicHermiteSpline(places, heights, [0, 0, 0])(y.clip(places[0], places[2]))
    np.testing.assert_allclose(relevance_of(y), expected, atol=1e-12)
    np.testing.assert_allclose(relevance_of(y, "high"), expected * (y > places[1]), atol=1e-12)


def test_claims_that_are_mostly_zero_have_a_rare_range():
    assert relevance_of([0] * 9 + [5, 90]).tolist() == [0] * 9 + [1, 1]


@given(seeds)
def test_the_sizes_of_the_ranges(seed):
    X, y = table(seed)
    before = np.array([len(rows) for rows in ranges_of(y)])

    def sizes(cls, strategy="balance"):
        sampler = cls(relevance=BOTH_ENDS, sampling_strategy=strategy, random_state=0)
        X_out, y_out = sampler.fit_resample(X, y)
        if cls is not SMOTER:
            np.testing.assert_array_equal(np.c_[X_out, y_out], np.c_[X, y][sampler.sample_indices_])
        counts = [len(rows) for rows in ranges_of(y_out)]
        assert counts == [each.after for each in sampler.ranges_]
        return counts

    assert sizes(SMOTER) == [67, 67, 67]
    assert sizes(SMOTER, [2, 1, 3]) == (before * [2, 1, 3]).tolist()
    inverse = 201 / before / (1 / before).sum()
    np.testing.assert_allclose(sizes(SMOTER, "extreme"), inverse, atol=1)
    assert sizes(RandomOverSampler) == [before[1]] * 3
    assert sizes(RandomUnderSampler) == [before[0], round((201 - before[1]) / 2), before[2]]


@given(seeds)
def test_smoter_weighs_the_parents_targets_by_inverse_distance(seed):
    X, y = table(seed)
    sampler = SMOTER(relevance=BOTH_ENDS, scale=False, random_state=0)
    X_out, y_out = sampler.fit_resample(X, y)
    near, origin = {}, sampler.provenance_
    for rows in ranges_of(y)[::2]:
        near |= zip(rows, rows[naive.neighbors(X[rows], 5)], strict=True)
    for at in np.flatnonzero(origin.synthetic):
        start, end = origin.base[at], origin.neighbor[at]
        first, second = np.linalg.norm(X[[start, end]] - X_out[at], axis=1)
        assert end in near[start]
        assert first + second == pytest.approx(np.linalg.norm(X[start] - X[end]))
        assert y_out[at] == pytest.approx((second * y[start] + first * y[end]) / (first + second))


@given(seeds, st.sampled_from([1, 0.005]))
def test_smogn_interpolates_only_within_half_the_median_distance(seed, unit):
    X, y = table(seed, 600)
    X *= unit
    options = {"relevance": BOTH_ENDS, "sampling_strategy": [1, 1, 20], "k_neighbors": 1}
    sampler = SMOGN(scale=False, random_state=0, **options)
    made, origin = np.c_[*sampler.fit_resample(X, y)], sampler.provenance_
    rows, noise = ranges_of(y)[2], []
    own = np.c_[X, y][rows]
    for at, distances in enumerate(np.sqrt(naive.squared_distances(X[rows]))):
        distances = np.delete(distances, at)
        safe, children = np.median(distances) / 2, origin.synthetic & (origin.base == rows[at])
        assert children.sum() == 19
        assert ((origin.neighbor[children] >= 0) == (distances.min() < safe)).all()
        if distances.min() >= safe:
            noise.append((made[children] - own[at]) / (min(safe, 0.02) * own.std(axis=0)))
    assert not noise or np.std(noise) == pytest.approx(1, abs=0.25)


def test_what_cannot_be_done_is_said():
    X, y = table(0)
    for target, options, error, words in [
        (np.arange(201), {}, InputError, "No value of y"),
        (y.astype(str), {}, InputError, "must hold numbers"),
        (np.append(y[1:], np.nan), {}, InputError, "blank or infinite in 1"),
        (np.c_[y, y], {}, InputError, "one number for each row"),
        (y[1:], {}, InputError, "inconsistent"),
        (y, {"sampling_strategy": [1]}, ParameterError, "3 ranges"),
        (y, {"relevance": lambda values: values}, ParameterError, "from 0 to 1"),
    ]:
        with pytest.raises(error, match=words):
            SMOGN(**options).fit_resample(X, target)
    with pytest.warns(SamplingWarning, match="has 1 row"):
        SMOGN(relevance=lambda values: values == y.max()).fit_resample(X, y)
