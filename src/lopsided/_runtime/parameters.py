"""Rules for parameters, checked when an estimator is fitted or a function is called."""

from collections.abc import Callable, Iterable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from lopsided.exceptions import ParameterError


class Constraint(NamedTuple):
    """A test of a value, and the words for what passes it."""

    accepts: Callable[[Any], bool]
    description: str


def whole(least: int) -> Constraint:
    return Constraint(
        lambda value: isinstance(value, Integral) and int(value) >= least,
        f"a whole number of at least {least}",
    )


def real(low: float, high: float = inf, *, above: bool = False) -> Constraint:
    """A finite number from `low` to `high`; with `above`, `low` itself is refused."""

    def accepts(value: object) -> bool:
        if not isinstance(value, Real) or not np.isfinite(float(value)):
            return False
        return low <= float(value) <= high and not (above and value == low)

    start = f"a number {'above' if above else 'of at least'} {low}"
    return Constraint(accepts, start if high == inf else f"{start} and at most {high}")


def one_of(*options: str | int) -> Constraint:
    return Constraint(
        lambda value: isinstance(value, str | Integral) and value in options,
        "one of " + ", ".join(map(repr, options)),
    )


def instance_of(*types: type) -> Constraint:
    return Constraint(
        lambda value: isinstance(value, types), " or ".join(f"a {kind.__name__}" for kind in types)
    )


def has_methods(*names: str) -> Constraint:
    return Constraint(
        lambda value: all(callable(getattr(value, name, None)) for name in names),
        "an object with " + " and ".join(f"`{name}`" for name in names),
    )


def either(*rules: Constraint) -> Constraint:
    return Constraint(
        lambda value: any(rule.accepts(value) for rule in rules),
        ", or ".join(rule.description for rule in rules),
    )


def optional(rule: Constraint) -> Constraint:
    return either(rule, Constraint(lambda value: value is None, "None"))


BOOLEAN = Constraint(lambda value: isinstance(value, bool | np.bool_), "True or False")
CALLABLE = Constraint(callable, "a function")
LIST = Constraint(
    lambda value: isinstance(value, Iterable) and not isinstance(value, str), "a list"
)
METRIC = one_of("euclidean", "cosine")
SEED = optional(either(whole(0), instance_of(np.random.RandomState)))
PREVALENCE = optional(real(0, 0.999999, above=True))
JOBS = optional(
    Constraint(lambda value: isinstance(value, Integral) and value != 0, "a count of cores")
)


def check_parameters(
    owner: str, values: Mapping[str, object], rules: Mapping[str, Constraint]
) -> None:
    """Raise `ParameterError` for the first of `values` that breaks its rule."""
    for name, rule in rules.items():
        if name in values and not rule.accepts(values[name]):
            raise ParameterError(
                f"The {name!r} parameter of {owner} must be {rule.description}, "
                f"not {values[name]!r}."
            )
