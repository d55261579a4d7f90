"""What may be done to training rows before a learner sees them."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from lopsided.exceptions import InputError
from lopsided.model._learners import Sample, seeded_copy

UNTREATED = "none"
_COMPONENTS = 30


class Method(NamedTuple):
    """`sampler` is a module and a class of ours; `bags` is how many samples are each learned.

    The ratio of the classes afterwards is about the ratio before, to the power `ratio_power`.
    """

    description: str
    sampler: tuple[str, str] | None = None
    bags: int = 1
    ratio_power: float = 0.0


_UNDER = ("lopsided.under_sampling", "RandomUnderSampler")
_SMOTE = ("lopsided.over_sampling", "SMOTE")

# Simplest first.
TREATMENTS = {
    UNTREATED: Method("no treatment"),
    "weights": Method("class weights"),
    "random-under": Method("random under-sampling", _UNDER),
    "random-over": Method("random over-sampling", ("lopsided.over_sampling", "RandomOverSampler")),
    "smote-partial": Method("SMOTE, part of the way to balance", _SMOTE, ratio_power=0.5),
    "smote": Method("SMOTE", _SMOTE),
    "enn": Method(
        "cleaning by edited nearest neighbours",
        ("lopsided.under_sampling", "EditedNearestNeighbours"),
        ratio_power=1.0,
    ),
    "under-ensemble": Method("an ensemble of five under-samples", _UNDER, bags=5),
    "borderline-smote": Method("Borderline-SMOTE", ("lopsided.over_sampling", "BorderlineSMOTE")),
    "pca": Method("fewer dimensions, by principal components"),
}


class Treated(NamedTuple):
    """The samples to learn from, and the matrix that projects rows first, if any."""

    samples: list[Sample]
    projection: np.ndarray | None = None


def sampler_parameters(name: str, counts: Mapping[Any, int], seed: int) -> dict[str, Any]:
    """The parameters of a built-in treatment's sampler, for classes of these sizes."""
    if name == "enn":
        # With several classes, the default would also wear away all rare classes but one.
        return {"sampling_strategy": "majority"}
    parameters: dict[str, Any] = {"random_state": seed}
    if "smote" not in name:
        return parameters
    most, least = max(counts.values()), min(counts.values())
    power = 1 - TREATMENTS[name].ratio_power
    if len(counts) == 2:
        return parameters | {"sampling_strategy": min(1.0, (least / most) ** (1 - power))}
    wanted = {key: round(n * (most / n) ** power) for key, n in counts.items() if 1 < n < most}
    return parameters | {"sampling_strategy": wanted}


def treat(
    treatment: Any,
    matrix: np.ndarray,
    codes: np.ndarray,
    is_one_hot: np.ndarray,
    seed: int,
    stands_for: np.ndarray | None = None,
) -> Treated:
    """Apply a built-in treatment by name, or a copy of any object with `fit_resample`.

    If the rows are a sample, one of a class `stands_for[code]` rows. Weights then restore the
    balance that the treatment would give the whole table.
    """

    def weighted(rows: np.ndarray, classes: np.ndarray, power: float = 1) -> Sample:
        unweighted = stands_for is None or not power
        return Sample(rows, classes, None if unweighted else stands_for[classes] ** power)  # type: ignore[index]

    sample, counts = weighted(matrix, codes), np.bincount(codes)
    if not isinstance(treatment, str):
        return Treated([_resample(seeded_copy(treatment, seed), sample, is_one_hot)])
    if treatment == "weights":
        return Treated([Sample(matrix, codes, counts.max() / counts[codes])])
    if treatment == "pca":
        projection = _principal_axes(matrix, seed)
        return Treated([weighted(matrix @ projection, codes)], projection)
    method = TREATMENTS[treatment]
    if method.sampler is None:
        return Treated([sample])
    make = getattr(import_module(method.sampler[0]), method.sampler[1])
    sizes = {int(code): int(counts[code]) for code in sample.classes}
    samplers = [make(**sampler_parameters(treatment, sizes, seed + n)) for n in range(method.bags)]
    bags = (_resample(sampler, sample, is_one_hot) for sampler in samplers)
    return Treated([weighted(bag.matrix, bag.codes, method.ratio_power) for bag in bags])


def _resample(sampler: Any, sample: Sample, is_one_hot: np.ndarray) -> Sample:
    # Candidates share the matrix, which another author's sampler might write to.
    ours = type(sampler).__module__.startswith("lopsided.")
    given = (sample.matrix, sample.codes) if ours else (sample.matrix.copy(), sample.codes.copy())
    matrix, codes = sampler.fit_resample(*given)
    matrix = np.asarray(matrix, np.float32)
    if is_one_hot.any():
        # Half a category would let trees tell synthetic rows from real ones. Rounding gives each
        # the categories of its nearer parent.
        matrix = np.where(is_one_hot, matrix > 0.5, matrix)
    resampled = Sample(matrix, np.asarray(codes, np.intp))
    if len(resampled.classes) < 2:
        raise InputError("Resampling left fewer than two classes.")
    return resampled


def _principal_axes(matrix: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.decomposition import PCA

    count = max(1, min(_COMPONENTS, matrix.shape[1] // 2, len(matrix) - 1))
    analysis = PCA(count, svd_solver="randomized", random_state=seed).fit(matrix)
    return np.ascontiguousarray(analysis.components_.T, np.float32)
