"""What a step can be, and how each kind is fitted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from sklearn.base import BaseEstimator

from lopsided._runtime.typing import TableLike, VectorLike
from lopsided.exceptions import ParameterError

# A step's keyword arguments, by the method that takes them. A sampler's are under "fit", because
# scikit-learn's routing does not know `fit_resample`.
Arguments = dict[str, dict[str, Any]]


def is_skipped(step: object) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def resamples(step: object) -> bool:
    """By its methods, so that a step need not be built on any library's base class."""
    return hasattr(step, "fit_resample") and not any(
        hasattr(step, method) for method in ("transform", "predict")
    )


def check_names(steps: Sequence[Any], reserved: Sequence[str]) -> None:
    """Refuse names that `set_params` could not tell apart."""
    pairs = all(
        isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str)
        for pair in steps
    )
    if not steps or not pairs:
        raise ParameterError(f"`steps` must be one or more (name, step) pairs, not {steps!r}.")
    names = [name for name, _ in steps]
    for name in names:
        if names.count(name) > 1:
            raise ParameterError(f"Two steps are named {name!r}; each needs its own name.")
        if "__" in name or name in reserved:
            raise ParameterError(
                f"A step cannot be named {name!r}: a name must hold no '__' and be none of "
                f"{', '.join(reserved)}."
            )


def check_step(name: str, step: object, *, last: bool) -> None:
    if is_skipped(step):
        return
    if isinstance(step, type):
        raise TypeError(f"Step {name!r} is a class. Pass an instance: {step.__name__}().")
    if last:
        if not hasattr(step, "fit") and not resamples(step):
            raise TypeError(
                f"The last step, {name!r}, needs a `fit` method, and {step!r} has none."
            )
    elif hasattr(step, "fit_resample") and not resamples(step):
        raise TypeError(
            f"Step {name!r} has `fit_resample` but also transforms or predicts, so it is unclear "
            "whether it should run on new rows. Split it into two steps."
        )
    elif not resamples(step) and not (hasattr(step, "fit") and hasattr(step, "transform")):
        raise TypeError(
            f"Step {name!r} must implement fit and transform or fit_resample, or be "
            f"'passthrough'; it is {step!r}."
        )


def call_fitting(
    method: str, step: object, X: TableLike, y: VectorLike | None, arguments: Arguments
) -> Any:
    """Call one of a step's fitting methods with the arguments meant for it."""
    given = arguments.get("fit" if method == "fit_resample" else method, {})
    if method == "fit" and not hasattr(step, "fit"):
        method = "fit_resample"
    return getattr(step, method)(X, y, **given)


def fit_and_apply(
    step: BaseEstimator, X: TableLike, y: VectorLike | None, arguments: Arguments
) -> tuple[BaseEstimator, tuple[Any, ...]]:
    """Fit a sampler or transformer. Returns it, for the cache, and (X, y, any further output)."""
    if resamples(step):
        return step, tuple(call_fitting("fit_resample", step, X, y, arguments))
    if hasattr(step, "fit_transform"):
        return step, (call_fitting("fit_transform", step, X, y, arguments), y)
    call_fitting("fit", step, X, y, arguments)
    return step, (step.transform(X, **arguments.get("transform", {})), y)


@contextmanager
def announce(name: str, number: int, count: int, *, verbose: bool) -> Iterator[None]:
    """Print a step's duration in the form of scikit-learn's own pipeline."""
    start = perf_counter()
    yield
    if verbose:
        line = (
            f" (step {number} of {count}) Processing {name}, total={perf_counter() - start:6.1f}s"
        )
        print(f"[Pipeline] {line:.>59}")
