"""What the parent process asks of a worker, and what comes back."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeVar

from ruleproof.budget import Deadline
from ruleproof.driver.free_constants import ANY
from ruleproof.engines.resources import Amount, Resources
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project import looseness
from ruleproof.project.claims.accounting import unclaimed_in
from ruleproof.project.claims.discovery import Claim, FaultClaim, claims_of, faults_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation
from ruleproof.project.loading.loader import Spec, open_spec
from ruleproof.runtime.failures import short_path
from ruleproof.verdicts import Engine, Exploration, Kind, Result, Verdict

T = TypeVar("T")
DEFAULT_TIMEOUT = 300.0
DEFAULT_SLOW_TIMEOUT = 3600.0
_SECONDS_PAST_A_BOUND = 60.0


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
    """The claims that are marked slow are checked too."""
    has_callers: bool = False
    """So are the functions without contracts that call some with preconditions."""
    slow_timeout: float = DEFAULT_SLOW_TIMEOUT
    resources: Resources = field(default_factory=Resources)
    is_drawn: bool = False
    """Each search gives its graph."""
    effort: float = 1.0
    """Multiplies the work that is spent on widening a `bounded` verdict."""
    is_audited: bool = False
    """Each proof is checked again by other means, which has a timeout of its own."""
    amount: Amount = field(default_factory=Amount)

    @property
    def audit_seconds(self) -> float:
        return self.timeout if self.is_audited else 0

    def with_timeout(self, seconds: float | None) -> Options:
        """A timeout that the user gives holds for slow claims too."""
        return self if seconds is None else replace(self, timeout=seconds, slow_timeout=seconds)

    def for_long_proof(self, is_slow: bool) -> Options:
        """A split proof gets three times the default, so that a busy machine does not end it early."""
        return replace(self, timeout=min(self.slow_timeout, math.inf if is_slow else 3 * self.timeout))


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
    """The machines whose state, or part of it, is a parameter. They draw it, and tell if it is reachable."""
    peers: tuple[str, ...] = ()
    """The modules that may change the state of others. A proof must see them, imported by its own or not."""
    heeds_docstrings: bool = True
    free: tuple[str, ...] = ()
    """The constants that stand for all their values. In `spec` they have one that it accepts."""

    @property
    def spec(self) -> Spec:
        return open_spec(self.root, self.overrides, variant=self.fault)

    @property
    def constants(self) -> dict[str, object]:
        return open_spec(self.root, self.overrides).constants(self.claim.module) | dict.fromkeys(
            self.free, ANY
        )

    def at(self, values: Mapping[str, object]) -> Address:
        """The address with single values for its free constants."""
        return replace(self, overrides={**self.overrides, **values}, free=())

    @property
    def files(self) -> list[Path]:
        return list(self.spec.contents)

    def open(self) -> Claim:
        spec = self.spec
        for name in self.peers:
            with contextlib.suppress(RuleproofError):  # It is no part of the project at these constants.
                spec.module(name)
        if self.fault is not None:
            fault = _named(faults_of(spec.module(self.fault.module)), self.fault)
            fault.replaces.fault = fault.body
            spec.clear_caches()
        claims = claims_of(module := spec.module(self.claim.module))
        if self.claim.name not in claims:
            from ruleproof.project.claims.callers import callers_in  # Few runs need it.

            claims = {**callers_in(module), **claims, **unclaimed_in(module)}
        claim = _named(claims, self.claim)
        return claim if self.heeds_docstrings else claim.readings[0]

    def why_loose(self, deadline: Deadline) -> str | None:
        """Says why a verdict covers only the picks that the import made, if it does."""
        return looseness.why_loose(self.spec, *self.claim, deadline)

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
    """The pair `(i, n)` stands for every n-th of a theorem's cases, starting with the i-th."""
    constants: str = ""
    """The values of all the constants that the claim sees, as text. Tasks are batched by them."""
    fallbacks: tuple[Address, ...] = ()
    """Further constants at which a fault is tried, until it is refuted."""
    lemmas: tuple[Name, ...] = ()
    """Other tasks prove these, and the answer holds only if they succeed. `driver/lemmas.py` sees to that."""
    is_lemma: bool = False

    @property
    def addresses(self) -> tuple[Address, ...]:
        return self.address, *self.fallbacks

    def needs_tests(self, answer: Answer | str) -> bool:
        """`verify` tests what is left open, unless a failure stopped the search or an audit disagrees."""
        if self.command is not Command.VERIFY or self.is_stateful or isinstance(answer, BadInput):
            return False
        if any(each.free for each in self.addresses):  # Each of its trials has had its own tests.
            return False
        return isinstance(answer, str) or (
            not all(row.verdict.is_final for row in answer.results)
            and not any(row.counterexample and not row.expects_refutation for row in answer.results)
            and not any(row.audit and row.audit.disagreement for row in answer.results)
        )

    def seconds_for_tests(self, answer: Answer | str) -> float:
        """Where the verdict passes already, a test that hangs is not worth the whole timeout."""
        is_bounded = isinstance(answer, Answer) and answer.results[-1].verdict is Verdict.BOUNDED
        timeout = self.options.timeout
        return max(min(timeout, _SECONDS_PAST_A_BOUND), timeout / 5) if is_bounded else timeout


class BadInput(str):
    """Stands for the answer of a task that has shown the spec to be written wrongly."""


@dataclass(frozen=True)
class Call:
    """Work for a worker other than deciding a claim. The action and what it returns must pickle."""

    action: Callable[[], object]
    timeout: float


@dataclass(frozen=True)
class Answer:
    results: tuple[Result, ...] = ()
    explorations: tuple[Exploration, ...] = ()
    replays: dict[int, tuple[Address, tuple[str, str] | None]] = field(default_factory=dict)
    """Maps a result's position to where its counterexample replays, and to its goal's form and claim."""
    is_timed_out: bool = False
    """The clock has ended some of the work, so another run may come out otherwise."""
    leads: tuple[dict[str, str], ...] = ()
    """Arguments, as text, on which the prover has met code that it does not model. Tests start from them."""

    def left_untested(self, why: str) -> Answer:
        """The answer after its tests were killed or crashed. Where they were all there is, it is unknown."""
        rows = (
            replace(row, verdict=Verdict.UNKNOWN, reason=why) if row.awaits_tests else row.left_untested(why)
            for row in self.results
        )
        return replace(self, results=tuple(rows), is_timed_out=True)


def goals_for(claim: MachineClaim, command: Command) -> list[Goal]:
    if command is Command.PROVE:
        return [goal for goal in claim.inductive_goals if goal.form != "step"]
    return claim.goals


def blank_result(address: Address, claim: Claim, command: Command, goal: Goal | None = None) -> Result:
    """A row without a verdict. For a machine, no goal means its stateful test."""
    engine = Engine.SAMPLE if command is Command.TEST else Engine.SMT
    if isinstance(claim, FunctionClaim):
        subject = claim.subject.removesuffix(".deleter")
        text = claim.text if subject == claim.subject else f"after del, {claim.text}"
        row = Result(subject, claim.kind, text, *_at(claim), engine=engine, warnings=claim.warnings)
        is_false = bool(claim.theorem and claim.theorem.refuted)
    elif goal is None:
        row = Result(claim.name, Kind.STATEFUL, "random runs", *_at(claim), engine=Engine.SAMPLE)
        is_false = claim.meant_to_fail
    else:
        engine = Engine.SMT if command is Command.PROVE else Engine.EXPLORE
        row = Result(claim.name, goal.kind, goal.claim, *_at(goal), engine=engine)
        if isinstance(goal.subject, Operation):
            row = replace(row, warnings=goal.subject.warnings)
        is_false = goal.meant_to_fail or claim.meant_to_fail
    if address.fault is not None:
        return as_row_of_fault(row, address.fault, address.spec)
    return replace(row, constants=address.constants, expects_refutation=is_false)


def as_row_of_fault(row: Result, name: Name, spec: Spec) -> Result:
    """Turns the row of a claim into that of a fault which must break it."""
    fault = faults_of(spec.module(name.module))[name.name]
    (file, line), constants = _at(fault), spec.constants(name.module)
    row = replace(row, subject=fault.name, claim=row.subject, file=file, line=line, constants=constants)
    return replace(row, expects_refutation=True)


def _at(located: Claim | Goal | FaultClaim) -> tuple[str, int]:
    return short_path(located.place.file), located.place.line
