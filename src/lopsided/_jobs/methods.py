"""The samplers by their short names."""

from difflib import get_close_matches
from importlib import import_module
from typing import Any

from lopsided.exceptions import InputError

# The module, the class, and the parameters that the name implies.
METHODS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "random-over": ("over_sampling", "RandomOverSampler", {}),
    "smote": ("over_sampling", "SMOTE", {}),
    "smotenc": ("over_sampling", "SMOTENC", {"categorical_features": "auto"}),
    "smoten": ("over_sampling", "SMOTEN", {}),
    "borderline-smote": ("over_sampling", "BorderlineSMOTE", {}),
    "borderline-smote-2": ("over_sampling", "BorderlineSMOTE", {"kind": "borderline-2"}),
    "svm-smote": ("over_sampling", "SVMSMOTE", {}),
    "kmeans-smote": ("over_sampling", "KMeansSMOTE", {}),
    "adasyn": ("over_sampling", "ADASYN", {}),
    "polynom-fit-smote": ("over_sampling", "PolynomFitSMOTE", {}),
    "prowsyn": ("over_sampling", "ProWSyn", {}),
    "smote-ipf": ("over_sampling", "SMOTEIPF", {}),
    "smote-enn": ("combine", "SMOTEENN", {}),
    "smote-tomek": ("combine", "SMOTETomek", {}),
    "random-under": ("under_sampling", "RandomUnderSampler", {}),
    "near-miss": ("under_sampling", "NearMiss", {}),
    "near-miss-2": ("under_sampling", "NearMiss", {"version": 2}),
    "near-miss-3": ("under_sampling", "NearMiss", {"version": 3}),
    "cluster-centroids": ("under_sampling", "ClusterCentroids", {}),
    "instance-hardness": ("under_sampling", "InstanceHardnessThreshold", {}),
    "tomek": ("under_sampling", "TomekLinks", {}),
    "enn": ("under_sampling", "EditedNearestNeighbours", {}),
    "repeated-enn": ("under_sampling", "RepeatedEditedNearestNeighbours", {}),
    "all-knn": ("under_sampling", "AllKNN", {}),
    "ncr": ("under_sampling", "NeighbourhoodCleaningRule", {}),
    "cnn": ("under_sampling", "CondensedNearestNeighbour", {}),
    "oss": ("under_sampling", "OneSidedSelection", {}),
}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def method_named(given: str) -> str:
    """The method meant by a short name or a class's name, in any case and with any hyphens."""
    spellings = {_letters(METHODS[name][1]): name for name in reversed(METHODS)}
    spellings |= {_letters(name): name for name in METHODS}
    if _letters(given) in spellings:
        return spellings[_letters(given)]
    close = get_close_matches(_letters(given), spellings, n=1)
    advice = (
        f"Did you mean {spellings[close[0]]!r}?" if close else f"Choose from {', '.join(METHODS)}."
    )
    raise InputError(f"There is no method {given!r}. {advice}")


def sampler_for(method: str, chosen: dict[str, Any]) -> Any:
    module, name, implied = METHODS[method]
    sampler = getattr(import_module(f"lopsided.{module}"), name)(**implied)
    known = sampler.get_params()
    if unknown := chosen.keys() - known.keys():
        raise InputError(f"{method} has no parameter {min(unknown)!r}. It has {', '.join(known)}.")
    return sampler.set_params(**chosen)


def set_known(sampler: Any, settings: dict[str, Any]) -> None:
    """Set those parameters that the sampler has."""
    sampler.set_params(**{key: settings[key] for key in settings.keys() & sampler.get_params()})


def refusal_of_blocks(method: str) -> str:
    """Why a method cannot run on a table that is not held, or "" if it can."""
    sampler = sampler_for(method, {})
    if sampler._takes_blocks:
        return ""
    others = ((name, sampler_for(name, {})) for name in METHODS)
    alike = [n for n, s in others if s._takes_blocks and s._sampling_type == sampler._sampling_type]
    return (
        f"{method} needs the whole table in the memory of one machine. For a larger table, or with "
        f"--scheduler, use {', '.join(alike[:-1])} or {alike[-1]}."
    )
