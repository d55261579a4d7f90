"""The candidates: which learners meet which treatments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from lopsided._methods import make_sampler
from lopsided.comparison.result import Treatment
from lopsided.diagnosis import Finding
from lopsided.exceptions import InputError
from lopsided.model._learners.own import unwrapped
from lopsided.model._learners.registry import LEARNERS
from lopsided.model._members import check_member
from lopsided.model._rows import Task
from lopsided.model._treatments import TREATMENTS, UNTREATED, sampler_parameters, treatment_named

BLEND = "blend"

# They err in different ways, as a blend needs. Under a time limit they run in this order.
_USUAL = ("logistic", "boosting", "boosting-random", "forest", "boosting-ratios")
PROBE, PROMOTED = "boosting-quick", "boosting"
# These two come first, so that a time limit spares them.
_HABITS = ("random-under", "smote")

# Treatments that are tried only on a finding of the diagnosis.
_SUGGESTED = {"dimensionality": "pca", "overlap": "borderline-smote"}


class Pair(NamedTuple):
    learner: str
    treatment: str


class Entry(NamedTuple):
    """A candidate: one pair, or a blend of several."""

    learner: str
    treatment: str
    pairs: tuple[Pair, ...]

    @classmethod
    def of(cls, *pairs: Pair) -> Entry:
        return cls(BLEND if pairs[1:] else pairs[0].learner, pairs[-1].treatment, pairs)

    @property
    def treated(self) -> bool:
        return self.treatment != UNTREATED

    @property
    def name(self) -> str:
        return f"{self.learner}, {self.treatment if self.treated else 'untreated'}"


@dataclass(frozen=True)
class CandidateGrid:
    """Learners and treatments by name. A built-in one maps to its own name.

    Learners that the user chose meet every treatment. Otherwise, where it `has_probes`, a quick
    learner meets the built-in ones, and one of the usual learners any others.
    """

    learners: dict[str, Any]
    treatments: dict[str, Any]
    has_probes: bool

    @cached_property
    def pairs(self) -> list[Pair]:
        treated = [name for name in self.treatments if name != UNTREATED]
        if not self.has_probes:
            return [Pair(each, name) for name in (UNTREATED, *treated) for each in self.learners]
        own = [Pair(PROMOTED, name) for name in treated if Pair(PROBE, name) not in self.probes]
        return [*self.baselines, *self.probes, *own]

    @property
    def baselines(self) -> list[Pair]:
        return [Pair(name, UNTREATED) for name in self.learners]

    @cached_property
    def probes(self) -> list[Pair]:
        names = [name for name, each in self.treatments.items() if isinstance(each, str)]
        names.sort(key=lambda name: name not in (UNTREATED, *_HABITS))
        return [Pair(PROBE, name) for name in names] if self.has_probes and names[1:] else []

    @property
    def has_own_learner(self) -> bool:
        return not all(isinstance(each, str) for each in self.learners.values())

    def is_own(self, pair: Pair) -> bool:
        """Whether the user supplied the learner or the sampler."""
        return not all(isinstance(part, str) for part in self.member(pair))

    def member(self, pair: Pair) -> tuple[Any, Any]:
        return self.learners.get(pair.learner, pair.learner), self.treatments[pair.treatment]

    def describe_treatments(self, counts: dict[Any, int], seed: int) -> tuple[Treatment, ...]:
        return tuple(_describe(*each, counts, seed) for each in self.treatments.items())


def make_grid(
    learners: Any, samplers: Any, findings: Iterable[Finding], task: Task
) -> CandidateGrid:
    if samplers is None:
        found = {finding.code for finding in findings if finding.severity != "info"}
        unwanted = [name for code, name in _SUGGESTED.items() if code not in found]
        unwanted += ["pca"] * bool(task.signs.any())
        samplers = [name for name in TREATMENTS if name not in unwanted]
    # Each class has its own trees, so more classes leave room for fewer boosters.
    spared = ["boosting-ratios"] * (task.n_classes > 2) + ["boosting"] * (task.n_classes > 6)
    usual = [name for name in _USUAL if name not in spared]
    usual = [name for name in usual if LEARNERS[name].keeps_directions or not task.signs.any()]
    treatments = {UNTREATED: UNTREATED} | _by_name(samplers)
    grid = CandidateGrid(
        _by_name(usual if learners is None else learners), treatments, learners is None
    )
    if not grid.learners:
        raise InputError("`learners` is empty. Name at least one, such as 'boosting'.")
    if BLEND in grid.learners or grid.treatments[UNTREATED] != UNTREATED:
        raise InputError(f"The names {BLEND!r} and {UNTREATED!r} are taken. Choose another.")
    for pair in grid.pairs:
        check_member(*grid.member(pair), task)
    return grid


def _by_name(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {str(name): each for name, each in given.items()}
    named: dict[str, Any] = {}
    for each in given if isinstance(given, list | tuple) else [given]:
        name = each if isinstance(each, str) else type(unwrapped(each)).__name__
        repeats = name in named and not isinstance(each, str)
        named[f"{name} {len(named) + 1}" if repeats else name] = each
    return named


def _describe(name: str, given: Any, counts: dict[Any, int], seed: int) -> Treatment:
    if not isinstance(given, str):
        parameters = given.get_params(deep=False) if hasattr(given, "get_params") else {}
        return Treatment(name, name, type(given).__name__, type(given).__module__, parameters)
    built_in = treatment_named(given)
    if built_in.method is None:
        return Treatment(name, built_in.description, None, None, {})
    sampler = type(make_sampler(built_in.method))
    module = sampler.__module__.partition("._")[0]
    parameters = sampler_parameters(built_in, counts, seed)
    return Treatment(name, built_in.description, sampler.__name__, module, parameters)
