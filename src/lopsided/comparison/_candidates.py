"""The candidates: which learners meet which treatments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from lopsided._methods import make_sampler
from lopsided.comparison.result import Treatment
from lopsided.diagnosis import Finding
from lopsided.exceptions import InputError
from lopsided.model._learners import LEARNERS
from lopsided.model._members import check_member
from lopsided.model._treatments import TREATMENTS, UNTREATED, sampler_parameters, treatment_named

BLEND = "blend"

# Other settings of a learner, which go on only if they beat it in the quick round.
_VARIANTS = {
    "logistic-loose": "logistic",
    "boosting-shallow": "boosting",
    "forest-smooth": "forest",
}
# These seldom win alone, but err differently from the others, which is what a blend needs.
_FOR_THE_BLEND = ("boosting-deep", "kernel")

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
    def of(cls, *pairs: Pair) -> "Entry":
        return cls(BLEND if pairs[1:] else pairs[0].learner, pairs[-1].treatment, pairs)

    @property
    def treated(self) -> bool:
        return self.treatment != UNTREATED

    @property
    def name(self) -> str:
        return f"{self.learner}, {self.treatment if self.treated else 'untreated'}"


@dataclass(frozen=True)
class CandidateGrid:
    """Learners and treatments by name, simplest first. A built-in one maps to its own name.

    `variants` maps each further setting of a learner to that learner. The learners in
    `untreated_only` meet no treatment.
    """

    learners: dict[str, Any]
    treatments: dict[str, Any]
    variants: dict[str, str]
    untreated_only: frozenset[str]

    @property
    def pairs(self) -> list[Pair]:
        return [
            Pair(learner, treatment)
            for treatment in self.treatments
            for learner in self.learners
            if treatment == UNTREATED or learner not in self.untreated_only
        ]

    @property
    def baselines(self) -> list[Pair]:
        return [Pair(name, UNTREATED) for name in self.learners if name not in self.variants]

    def is_own(self, pair: Pair) -> bool:
        """Whether the user supplied the learner or the sampler."""
        return not all(isinstance(part, str) for part in self.member(pair))

    def member(self, pair: Pair) -> tuple[Any, Any]:
        return self.learners[pair.learner], self.treatments[pair.treatment]

    def describe_treatments(self, counts: dict[Any, int], seed: int) -> tuple[Treatment, ...]:
        return tuple(_describe(*each, counts, seed) for each in self.treatments.items())


def make_grid(learners: Any, samplers: Any, findings: Iterable[Finding]) -> CandidateGrid:
    variants, untreated_only = {}, frozenset[str]()
    if learners is None:
        learners, variants = list(LEARNERS), _VARIANTS
        untreated_only = frozenset([*_VARIANTS, *_FOR_THE_BLEND])
    if samplers is None:
        found = {finding.code for finding in findings if finding.severity != "info"}
        unwanted = [name for code, name in _SUGGESTED.items() if code not in found]
        samplers = [name for name in TREATMENTS if name not in unwanted]
    treatments = {UNTREATED: UNTREATED} | _by_name(samplers)
    grid = CandidateGrid(_by_name(learners), treatments, variants, untreated_only)
    if not grid.learners:
        raise InputError("`learners` is empty. Name at least one, such as 'boosting'.")
    if BLEND in grid.learners or grid.treatments[UNTREATED] != UNTREATED:
        raise InputError(f"The names {BLEND!r} and {UNTREATED!r} are taken. Choose another.")
    for pair in grid.pairs:
        check_member(*grid.member(pair))
    return grid


def _by_name(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {str(name): each for name, each in given.items()}
    named: dict[str, Any] = {}
    for each in given if isinstance(given, list | tuple) else [given]:
        name = each if isinstance(each, str) else type(each).__name__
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
    module, parameters = (
        sampler.__module__.partition("._")[0],
        sampler_parameters(built_in, counts, seed),
    )
    return Treatment(name, built_in.description, sampler.__name__, module, parameters)
