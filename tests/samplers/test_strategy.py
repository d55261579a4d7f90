import numpy as np
import pytest

from lopsided.utils import check_neighbors_object, check_sampling_strategy, check_target_type

Y = ["b"] * 10 + ["c"] * 30 + ["a"] * 20


@pytest.mark.parametrize(
    ("kind", "strategy", "expected"),
    [
        ("over", "auto", {"a": 10, "b": 20}),
        ("over", "not majority", {"a": 10, "b": 20}),
        ("over", "not minority", {"a": 10, "c": 0}),
        ("over", "minority", {"b": 20}),
        ("over", "all", {"a": 10, "b": 20, "c": 0}),
        ("over", {"c": 35, "b": 10}, {"b": 0, "c": 5}),
        ("over", lambda y: {y[0]: len(y)}, {"b": 50}),
        ("under", "auto", {"a": 10, "c": 10}),
        ("under", "majority", {"c": 10}),
        ("under", "not majority", {"a": 10, "b": 10}),
        ("under", {"c": 0}, {"c": 0}),
        ("clean", ["c", "b"], {"b": 10, "c": 10}),
        ("clean", lambda y: {"a": 1}, {"a": 10}),
    ],
)
def test_each_form(kind, strategy, expected):
    resolved = check_sampling_strategy(strategy, Y, f"{kind}-sampling")
    assert list(resolved.items()) == list(expected.items())


@pytest.mark.parametrize(
    ("kind", "strategy", "message"),
    [
        ("over", "majority", "must be"),
        ("over", 1.5, "at most 1"),
        ("over", {"z": 40}, "no class 'z'"),
        ("over", {"a": 19}, "has 20 rows"),
        ("over", {"a": 25.5}, "whole number"),
        ("over", lambda y: 3, "must return a dict"),
        ("under", {"a": 21}, "has 20 rows"),
        ("under", {"a": -1}, "whole number"),
        ("under", ["a"], "must be"),
        ("clean", {"a": 3}, "must be"),
        ("sideways", "auto", "sampling_type"),
    ],
)
def test_each_mistake(kind, strategy, message):
    with pytest.raises(ValueError, match=message):
        check_sampling_strategy(strategy, Y, f"{kind}-sampling")


def test_ratios_of_hundredths_are_exact():
    y = np.arange(1001) > 0
    for hundredths in range(1, 101):
        assert check_sampling_strategy(hundredths / 100, y, "over-sampling") == {
            False: hundredths * 10 - 1
        }
        assert check_sampling_strategy(hundredths / 100, y, "under-sampling") == {
            True: 100 // hundredths
        }


def test_the_other_checks():
    assert check_neighbors_object("k", 3, additional_neighbor=1).n_neighbors == 4
    labels, was_one_hot = check_target_type(np.eye(3)[[2, 0, 1]], indicate_one_vs_all=True)
    assert (labels.tolist(), was_one_hot) == ([2, 0, 1], True)
