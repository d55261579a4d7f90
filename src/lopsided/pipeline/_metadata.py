"""Send fit parameters to their steps, and keep per-row ones beside their rows."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter, get_routing_for_object

from lopsided._data import take_rows
from lopsided._runtime.typing import TableLike
from lopsided.exceptions import InputError
from lopsided.pipeline._steps import Arguments, is_skipped

# Validation sets and per-column settings can be as long as the training set by coincidence.
_NOT_ABOUT_TRAINING_ROWS = re.compile(r"^eval_|_val$|feature")


def split_by_prefix(
    steps: Sequence[tuple[str, object]], params: Mapping[str, object]
) -> dict[str, Arguments]:
    """Give each `step__parameter` to its step, as is done while metadata routing is off."""
    own: dict[str, dict[str, object]] = {name: {} for name, _ in steps}
    for key, value in params.items():
        name = next((name for name in own if key.startswith(f"{name}__")), None)
        if name is None:
            raise InputError(
                f"Pipeline.fit does not accept the {key} parameter. Put a step's name before it, "
                f"as in {steps[-1][0]}__{key.rpartition('__')[2]}, or enable metadata routing."
            )
        own[name][key.removeprefix(f"{name}__")] = value
    return {
        name: {method: dict(own[name]) for method in ("fit", "fit_transform", "fit_predict")}
        for name, step in steps
        if not is_skipped(step)
    }


def sampler_request(sampler: object) -> MetadataRequest | MetadataRouter:
    """The metadata that a sampler asks for, as a request for `fit`."""
    request = get_routing_for_object(sampler)
    # imbalanced-learn's samplers keep theirs under a method that it adds to scikit-learn.
    if isinstance(request, MetadataRequest) and hasattr(request, "fit_resample"):
        for name, alias in request.fit_resample.requests.items():
            if alias is not None:
                request.fit.add_request(param=name, alias=alias)
    return request


def _length(value: Any) -> int | None:
    if hasattr(value, "shape"):
        return value.shape[0] if len(value.shape) else None
    if isinstance(value, str | bytes | Mapping) or not hasattr(value, "__getitem__"):
        return None
    return len(value) if hasattr(value, "__len__") else None


def per_row_names(arguments: Arguments, X: TableLike, exempt: Collection[str]) -> set[str]:
    """The names of the arguments that hold one value for each row of X."""
    return {
        name
        for given in arguments.values()
        for name, value in given.items()
        if name not in exempt
        and not _NOT_ABOUT_TRAINING_ROWS.search(name)
        and _length(value) is not None
        and _length(value) == _length(X)
    }


class Crossing:
    """How values for the rows that entered a fitted sampler map to the rows that left it."""

    def __init__(self, name: str, sampler: object, given: dict[str, Any], output: tuple) -> None:
        """`given` is the per-row metadata that the sampler took; `output` all that it returned."""
        self.name = name
        self.sampler = sampler
        self.given = given
        self.n_rows = _length(output[0])
        extra = output[2:]
        named = len(extra) == 1 and isinstance(extra[0], Mapping)
        self.returned = extra[0] if named else dict(zip(given, extra, strict=False))

    def carry_all(self, waiting: dict[str, Arguments], per_row: dict[str, set[str]]) -> None:
        """Replace the per-row arguments of the steps still `waiting` to be fitted."""
        for step, arguments in waiting.items():
            for given in arguments.values():
                for name in per_row[step] & given.keys():
                    given[name] = self.carry(name, given[name])

    def carry(self, name: str, values: Any) -> Any:
        if name in self.returned and np.array_equal(self.given.get(name, values), values):
            return self.returned[name]
        provenance = getattr(self.sampler, "provenance_", None)
        if provenance is not None:
            is_weight = "weight" in name and np.ndim(values) == 1
            return provenance.carry_weights(values) if is_weight else provenance.carry(values)
        rows = getattr(self.sampler, "sample_indices_", None)
        if rows is not None and len(rows) == self.n_rows:
            return take_rows(values, np.asarray(rows))
        raise InputError(
            f"`{name}` has a value for each row, but step {self.name!r} does not say where its "
            "rows came from. Use a sampler with `provenance_` or `sample_indices_`, or one that "
            f"takes `{name}` and returns it after X and y."
        )
