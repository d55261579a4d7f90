"""The one registry of samplers by their short names, for the command and for `compare`."""

from collections.abc import Mapping
from difflib import get_close_matches

from lopsided.exceptions import InputError
lazy from lopsided import (  # `--help` lists the names alone.
    combine,
    diagnosis,
    over_sampling,
    under_sampling,
)
lazy from lopsided.base import BaseSampler

# The class, and the parameters that the name implies.
METHODS: dict[str, tuple[str, dict[str, object]]] = {
    "random-over": ("RandomOverSampler", {}),
    "smote": ("SMOTE", {}),
    "smotenc": ("SMOTENC", {"categorical_features": "auto"}),
    "smoten": ("SMOTEN", {}),
    "borderline-smote": ("BorderlineSMOTE", {}),
    "borderline-smote-2": ("BorderlineSMOTE", {"kind": "borderline-2"}),
    "svm-smote": ("SVMSMOTE", {}),
    "kmeans-smote": ("KMeansSMOTE", {}),
    "adasyn": ("ADASYN", {}),
    "polynom-fit-smote": ("PolynomFitSMOTE", {}),
    "prowsyn": ("ProWSyn", {}),
    "smote-ipf": ("SMOTEIPF", {}),
    "smote-enn": ("SMOTEENN", {}),
    "smote-tomek": ("SMOTETomek", {}),
    "random-under": ("RandomUnderSampler", {}),
    "near-miss": ("NearMiss", {}),
    "near-miss-2": ("NearMiss", {"version": 2}),
    "near-miss-3": ("NearMiss", {"version": 3}),
    "cluster-centroids": ("ClusterCentroids", {}),
    "instance-hardness": ("InstanceHardnessThreshold", {}),
    "tomek": ("TomekLinks", {}),
    "enn": ("EditedNearestNeighbours", {}),
    "repeated-enn": ("RepeatedEditedNearestNeighbours", {}),
    "all-knn": ("AllKNN", {}),
    "ncr": ("NeighbourhoodCleaningRule", {}),
    "cnn": ("CondensedNearestNeighbour", {}),
    "oss": ("OneSidedSelection", {}),
    "drop-suspects": ("SuspectRemover", {}),
}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def method_named(given: str, *others: str) -> str:
    """The method meant by a short name or a class's name, in any case and with any hyphens."""
    spellings = {_letters(METHODS[name][0]): name for name in reversed(METHODS)}
    spellings |= {_letters(name): name for name in (*METHODS, *others)}
    if _letters(given) in spellings:
        return spellings[_letters(given)]
    close = get_close_matches(_letters(given), spellings, n=1)
    choices = ", ".join(dict.fromkeys([*others, *METHODS]))
    advice = f"Did you mean {spellings[close[0]]!r}?" if close else f"Choose from {choices}."
    raise InputError(f"There is no method {given!r}. {advice}")


def make_sampler(
    method: str, chosen: Mapping[str, object] = {}, defaults: Mapping[str, object] = {}
) -> BaseSampler:
    """With the parameters that were `chosen`, and those of the `defaults` that it has."""

    name, implied = METHODS[method]
    classes = vars(combine) | vars(over_sampling) | vars(under_sampling)
    if name not in classes:
        classes = vars(diagnosis)
    sampler = classes[name](**implied)
    known = sampler.get_params()
    if unknown := chosen.keys() - known.keys():
        raise InputError(f"{method} has no parameter {min(unknown)!r}. It has {', '.join(known)}.")
    return sampler.set_params(
        **{key: defaults[key] for key in defaults if key in known} | dict(chosen)
    )


def refusal_of_blocks(method: str) -> str:
    """Why a method cannot run on a table that is not held, or "" if it can."""
    sampler = make_sampler(method)
    if sampler._takes_blocks:
        return ""
    others = ((name, make_sampler(name)) for name in METHODS)
    alike = [n for n, s in others if s._takes_blocks and s._sampling_type == sampler._sampling_type]
    return (
        f"{method} needs the whole table in the memory of one machine. For a larger table, or on a "
        f"cluster, use {', '.join(alike[:-1])} or {alike[-1]}."
    )
