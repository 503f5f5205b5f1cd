"""What the parent process asks of a worker, and what comes back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeVar

from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.claims.discovery import Claim, FaultClaim, claims_of, faults_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import Goal, MachineClaim
from ruleproof.project.loading.loader import Spec, open_spec
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Engine, Exploration, Kind, Result

T = TypeVar("T")
DEFAULT_TIMEOUT = 300.0
DEFAULT_SLOW_TIMEOUT = 3600.0


class Command(StrEnum):
    VERIFY = "verify"
    PROVE = "prove"
    CHECK = "check"
    TEST = "test"


@dataclass(frozen=True)
class Options:
    timeout: float = DEFAULT_TIMEOUT
    seed: int = 0
    max_states: int | None = None
    max_depth: int | None = None
    is_full: bool = False
    """Whether the claims that are marked slow are checked too."""
    slow_timeout: float = DEFAULT_SLOW_TIMEOUT
    resources: Resources = field(default_factory=Resources)
    is_drawn: bool = False
    """Whether each search is to give its graph."""


class Name(NamedTuple):
    module: str
    name: str


@dataclass(frozen=True)
class Address:
    """Where to find a claim, at which constants, and with which fault planted."""

    root: Path
    claim: Name
    overrides: dict[str, object]
    fault: Name | None = None
    machines: tuple[Name, ...] = ()
    """Machines whose state, or a part of it, is a parameter. They draw it, and show if it is reachable."""

    @property
    def spec(self) -> Spec:
        return open_spec(self.root, self.overrides, variant=self.fault)

    @property
    def constants(self) -> dict[str, object]:
        # The copy for a fault would take long to load.
        return open_spec(self.root, self.overrides).constants((self.fault or self.claim).module)

    def open(self) -> Claim:
        spec = self.spec
        if self.fault is not None:
            fault = _named(faults_of(spec.module(self.fault.module)), self.fault)
            fault.replaces.fault = fault.body
            spec.clear_caches()
        return _named(claims_of(spec.module(self.claim.module)), self.claim)

    def open_machines(self) -> list[MachineClaim]:
        found = (claims_of(self.spec.module(module)).get(name) for module, name in self.machines)
        return [each for each in found if isinstance(each, MachineClaim)]


def _named(found: dict[str, T], wanted: Name) -> T:
    if wanted.name not in found:
        raise RuleproofError(
            f"{wanted.module} has no {wanted.name} at these constants. {suggestion(wanted.name, found)}"
        )
    return found[wanted.name]


@dataclass(frozen=True)
class Task:
    address: Address
    command: Command
    options: Options
    is_stateful: bool = False
    is_search: bool = False
    share: tuple[int, int] = (0, 1)
    """Of a theorem's cases, every n-th from the i-th."""
    fallbacks: tuple[Address, ...] = ()
    """For a fault: further constants to try until it is refuted."""


@dataclass(frozen=True)
class Errand:
    """Work for a worker other than deciding a claim. The action and what it returns must pickle."""

    action: Callable[[], object]
    options: Options
    share: tuple[int, int] = (0, 1)
    address: None = None


@dataclass(frozen=True)
class Answer:
    results: tuple[Result, ...] = ()
    explorations: tuple[Exploration, ...] = ()
    replays: dict[int, tuple[Address, tuple[str, str] | None]] = field(default_factory=dict)
    """By a result's position: where its counterexample replays, and its goal's form and claim."""


def goals_for(claim: MachineClaim, command: Command) -> list[Goal]:
    if command is Command.PROVE:
        return [goal for goal in claim.goals if goal.form in ("always", "measure")]
    return claim.goals


def blank_result(address: Address, claim: Claim, command: Command, goal: Goal | None = None) -> Result:
    """A row without a verdict. For a machine, no goal means its stateful test."""
    if isinstance(claim, FunctionClaim):
        engine = Engine.SAMPLE if command is Command.TEST else Engine.SMT
        is_false = claim.theorem and claim.theorem.refuted
        row = Result(
            claim.subject,
            claim.kind,
            claim.text,
            *_at(claim),
            expects_refutation=bool(is_false),
            engine=engine,
        )
    elif goal is None:
        row = Result(
            claim.name,
            Kind.STATEFUL,
            "random runs",
            *_at(claim),
            expects_refutation=claim.meant_to_fail,
            engine=Engine.SAMPLE,
        )
    else:
        engine = Engine.SMT if command is Command.PROVE else Engine.EXPLORE
        is_false = goal.meant_to_fail or claim.meant_to_fail
        row = Result(
            claim.name, goal.kind, goal.claim, *_at(goal), expects_refutation=is_false, engine=engine
        )
    if address.fault is not None:
        spec = open_spec(address.root, address.overrides)
        fault = faults_of(spec.module(address.fault.module))[address.fault.name]
        file, line = _at(fault)
        row = replace(
            row, subject=fault.name, claim=row.subject, file=file, line=line, expects_refutation=True
        )
    return replace(row, constants=address.constants)


def _at(located: Claim | Goal | FaultClaim) -> tuple[str, int]:
    return short_path(located.place.file), located.place.line
