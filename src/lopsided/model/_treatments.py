"""What may be done to training rows before a learner sees them."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.decomposition import PCA

from lopsided._methods import make_sampler, method_named
from lopsided._sampling.strategy import CLEAN
from lopsided.exceptions import InputError
from lopsided.model._learners.own import seeded_copy
from lopsided.model._rows import Sample

UNTREATED = "none"
_COMPONENTS = 30


class BuiltIn(NamedTuple):
    """`method` names its sampler in the registry; `bags` is how many samples are each learned.

    The ratio of the classes afterwards is about the ratio before, to the power `ratio_power`.
    """

    description: str
    method: str | None = None
    bags: int = 1
    ratio_power: float = 0.0


# Those that are tried unasked, simplest first. Any other method can be named too.
TREATMENTS = {
    UNTREATED: BuiltIn("no treatment"),
    "weights": BuiltIn("class weights"),
    "random-under": BuiltIn("random under-sampling", "random-under"),
    "random-over": BuiltIn("random over-sampling", "random-over"),
    "smote-partial": BuiltIn("SMOTE, part of the way to balance", "smote", ratio_power=0.5),
    "smote": BuiltIn("SMOTE", "smote"),
    "enn": BuiltIn("cleaning by edited nearest neighbours", "enn", ratio_power=1.0),
    "under-ensemble": BuiltIn("an ensemble of five under-samples", "random-under", bags=5),
    "borderline-smote": BuiltIn("Borderline-SMOTE", "borderline-smote"),
    "pca": BuiltIn("fewer dimensions, by principal components"),
}


def treatment_named(given: str) -> BuiltIn:
    name = method_named(given, *TREATMENTS)
    if name in TREATMENTS:
        return TREATMENTS[name]
    sampler = make_sampler(name)
    return BuiltIn(type(sampler).__name__, name, ratio_power=sampler._sampling_type == CLEAN)


class Treated(NamedTuple):
    """The samples to learn from, and the matrix that projects rows first, if any."""

    samples: list[Sample]
    projection: np.ndarray | None = None


def sampler_parameters(treatment: BuiltIn, counts: Mapping[Any, int], seed: int) -> dict[str, Any]:
    """The parameters of a treatment's sampler, for classes of these sizes."""
    known = make_sampler(str(treatment.method)).get_params()
    parameters: dict[str, Any] = {"random_state": seed} if "random_state" in known else {}
    if treatment.ratio_power == 1:
        # With several classes, the default would also wear away all rare classes but one.
        return parameters | {"sampling_strategy": "majority"}
    if "smote" not in str(treatment.method):
        return parameters
    most, least, power = max(counts.values()), min(counts.values()), treatment.ratio_power
    if len(counts) == 2:
        return parameters | {"sampling_strategy": min(1.0, (least / most) ** power)}
    wanted = {
        key: round(n * (most / n) ** (1 - power)) for key, n in counts.items() if 1 < n < most
    }
    return parameters | {"sampling_strategy": wanted}


def treat(treatment: Any, sample: Sample, seed: int) -> Treated:
    """Apply a built-in treatment by name, or a copy of any object with `fit_resample`.

    Within a class, rows keep their weights. Between classes, weights restore the balance that
    the treatment would give the cases that the rows stand for.
    """
    matrix, codes, weights = sample.matrix, sample.codes, sample.weights
    counts = np.bincount(codes)
    if not isinstance(treatment, str):
        return Treated([_resample(seeded_copy(treatment, seed), sample, 0)])
    built_in = treatment_named(treatment)
    if built_in is TREATMENTS["weights"]:
        own = np.ones(len(codes)) if weights is None else weights
        return Treated(
            [replace(sample, weights=own * counts.max() / np.bincount(codes, own)[codes])]
        )
    if built_in is TREATMENTS["pca"]:
        if sample.layout is None or sample.layout.signs.any():
            raise InputError("Principal components need encoded columns that have no direction.")
        projection = _principal_axes(matrix, seed)
        return Treated([Sample(matrix @ projection, codes, weights)], projection)
    if built_in.method is None:
        return Treated([sample])
    sizes = {int(code): int(counts[code]) for code in sample.classes}
    settings = (sampler_parameters(built_in, sizes, seed + bag) for bag in range(built_in.bags))
    scale = {"scale": sample.layout is None}
    samplers = (make_sampler(built_in.method, each, scale) for each in settings)
    return Treated([_resample(each, sample, built_in.ratio_power) for each in samplers])


def _resample(sampler: Any, sample: Sample, ratio_power: float) -> Sample:
    # Candidates share the matrix, which another author's sampler might write to.
    ours = type(sampler).__module__.startswith("lopsided.")
    given = (
        (sample.matrix, sample.codes) if ours else (deepcopy(sample.matrix), sample.codes.copy())
    )
    matrix, codes = sampler.fit_resample(*given)
    if sample.layout is not None:
        matrix = np.asarray(matrix, np.float32)
        # Half a category would let trees tell synthetic rows from real ones. Rounding gives each
        # the categories of its nearer parent.
        matrix = np.where(sample.layout.is_one_hot, matrix > 0.5, matrix)
    resampled = Sample(matrix, np.asarray(codes, np.intp), None, sample.layout)
    if len(resampled.classes) < 2:
        raise InputError("Resampling left fewer than two classes.")
    if sample.weights is None:
        return resampled
    means = np.bincount(sample.codes, sample.weights) / np.maximum(np.bincount(sample.codes), 1)
    weights = means[resampled.codes] ** ratio_power
    origin = getattr(sampler, "provenance_", None)
    bases = getattr(sampler, "sample_indices_", None) if origin is None else origin.base
    if bases is not None:
        weights = weights * sample.weights[bases] / means[resampled.codes]
    return replace(resampled, weights=None if np.allclose(weights, 1) else weights)


def _principal_axes(matrix: np.ndarray, seed: int) -> np.ndarray:
    count = max(1, min(_COMPONENTS, matrix.shape[1] // 2, len(matrix) - 1))
    analysis = PCA(count, svd_solver="randomized", random_state=seed).fit(matrix)
    return np.ascontiguousarray(analysis.components_.T, np.float32)
