"""From targets to jobs. All bad input is found here, before any engine starts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from ruleproof.declarations.sources import modules_in
from ruleproof.driver.free_constants import parted
from ruleproof.driver.tasks import (
    Address,
    Answer,
    Command,
    Name,
    Options,
    Task,
    as_row_of_fault,
    blank_result,
    goals_for,
)
from ruleproof.driver.workers.child import report_progress
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.claims.accounting import Ledger, Unclaimed, unclaimed_in
from ruleproof.project.claims.completeness import missing_contracts
from ruleproof.project.claims.discovery import Claim, claims_of, faults_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.constancy.fields import modules_that_matter
from ruleproof.project.constancy.program import program_around
from ruleproof.project.loading.constants import plain, require_declared
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.settings import Settings, settings_for
from ruleproof.project.loading.targets import Target
from ruleproof.project.loading.vdm_specs import is_vdm
from ruleproof.runtime.failures import short_place
from ruleproof.verdicts import Audit, Result, Verdict, resting_on

_HINTS = {
    Command.CHECK: "`check` needs a module-level Machine",
    Command.PROVE: "add @require or @ensure to a function, a @theorem, or a Machine with invariants",
}
_FOR_OTHER_GOALS = (
    "`prove` decides only a machine's invariants and measure; use `check` for its liveness and other goals"
)
_FOR_A_VDM_MACHINE = "`check` needs a state, operations, and an `init` that some small state meets"


class NothingToCheck(RuleproofError):
    """The targets have no claim that the command decides."""


@dataclass(frozen=True)
class Job:
    """Tasks whose answers make up one set of rows."""

    tasks: tuple[Task, ...]
    blanks: tuple[Result, ...]
    """The rows to show if no answer comes."""
    settings: Settings
    is_slow: bool = False
    is_left_out: bool = False
    """The job is slow, and was not asked for."""
    has_lemmas: bool = False
    is_hidden: bool = False
    """It proves a lemma for another job, and has no row of its own."""

    def answer_from(self, parts: Sequence[Answer | str]) -> Answer:
        """Combines the answers of the tasks. A string says why a task has none.

        A theorem is as strong as the weakest share of its cases. A share that no input meets adds nothing.
        """
        shares = [
            each
            if isinstance(each, Answer)
            else Answer(tuple(replace(row, reason=each) for row in self.blanks))
            for each in parts
        ]
        if len(shares) == 1:
            return shares[0]
        rows = [each.results[0] for each in shares]
        inhabited = [each for each in shares if each.results[0].verdict is not Verdict.VACUOUS] or shares
        weakest = min(
            inhabited,
            key=lambda each: (each.results[0].verdict.strength, repr(each.results[0].counterexample)),
        )
        row = replace(
            resting_on(weakest.results[0], rows),
            seconds=sum(each.seconds for each in rows),
            strategies=tuple(sorted({name for each in rows for name in each.strategies})),
        )
        if row.audit is not None:
            row = replace(row, audit=reduce(Audit.__add__, (each.audit for each in rows if each.audit)))
        return replace(weakest, results=(row,), is_timed_out=any(each.is_timed_out for each in shares))


def plan(
    targets: Sequence[Target],
    command: Command,
    constants: Mapping[str, object],
    options: Options,
    workers: int,
) -> list[Job]:
    def declared(overrides: Mapping[str, object]) -> dict[str, object]:
        found = (open_spec(each.root, overrides).constants_in(each.modules) for each in targets)
        return {name: value for each in found for name, value in each.items()}

    constants, free = parted(constants, declared)
    require_declared(constants, declared(constants))
    jobs: dict[str, Job] = {}
    has_machine = False
    loaded = [open_spec(each.root, constants).module(name) for each in targets for name in each.modules]
    ledger = Ledger(claim for module in loaded for claim in claims_of(module).values())
    for target in targets:
        planner = _Planner(target, command, dict(constants), free, options, workers, ledger)
        found = list(planner.jobs())
        has_machine |= bool(planner.machines)
        if not found and (target.name is not None or len(targets) == 1):
            raise nothing_to_check(target.text, command, is_vdm(target.modules[0]), has_machine=has_machine)
        for job in found:
            key = repr((job.tasks[0].address.root, job.tasks[0].address.claim, job.blanks))
            if key not in jobs or not job.is_left_out:
                jobs[key] = job
    if not jobs:
        raise nothing_to_check(" ".join(target.text for target in targets), command, has_machine=has_machine)
    if all(job.is_left_out for job in jobs.values()):
        raise RuleproofError("every claim here is marked slow; --full checks them")
    return list(jobs.values())


def nothing_to_check(
    where: str, command: Command, is_translated: bool = False, *, has_machine: bool = False
) -> RuleproofError:
    hint = _HINTS.get(command, "add @require or @ensure to a function, a @theorem, or a Machine")
    if has_machine and command is Command.PROVE:
        hint = _FOR_OTHER_GOALS
    elif is_translated:
        is_search = command is Command.CHECK
        hint = _FOR_A_VDM_MACHINE if is_search else "it has no function and no operation for this command"
    return NothingToCheck(f"{where}: nothing to check; {hint}")


@dataclass
class _Planner:
    target: Target
    command: Command
    constants: dict[str, object]
    free: tuple[str, ...]
    options: Options
    workers: int
    ledger: Ledger

    def __post_init__(self) -> None:
        target = self.target
        self.settings = settings_for(target.root)
        self.spec = open_spec(target.root, self.constants)
        modules = {name: self.spec.module(name) for name in target.modules}
        self.claims = {Name(at, n): c for at, module in modules.items() for n, c in claims_of(module).items()}
        for at, module in modules.items() if self.command is not Command.CHECK else ():
            left = {} if is_vdm(at) else unclaimed_in(module)
            self.claims |= {
                Name(at, name): each
                for name, each in left.items()
                if self._is_wanted(Name(at, name)) and not self.ledger.covers(each, module)
            }
        if (self.options.has_callers or self.settings.callers) and self.command is not Command.CHECK:
            from ruleproof.project.claims.callers import callers_in  # Few runs need it.

            own = {at: module for at, module in modules.items() if not is_vdm(at)}
            self.claims = {Name(at, n): c for at in own for n, c in callers_in(own[at]).items()} | self.claims
        self.machines = {name: each for name, each in self.claims.items() if isinstance(each, MachineClaim)}
        self.faults = {Name(at, n): f for at, module in modules.items() for n, f in faults_of(module).items()}

    @cached_property
    def peers(self) -> tuple[str, ...]:
        loaded = modules_in(self.spec.package)
        if len(loaded) < 2 or any(map(is_vdm, self.target.modules)):
            return ()
        changing = modules_that_matter(program_around(vars(self.spec.module(self.target.modules[0]))))
        names = (each["__name__"].partition(".") for each in changing)
        return tuple(name for package, _, name in names if package == self.spec.package)

    def _is_wanted(self, name: Name) -> bool:
        return self.target.name in (None, name.name) or name.name.startswith(
            (f"{self.target.name}.", f"{self.target.name}#")
        )

    def jobs(self) -> Iterator[Job]:
        names = [*self.claims, *self.faults]
        if self.target.name is not None and not any(map(self._is_wanted, names)):
            hint = suggestion(self.target.name, (each.name for each in names))
            raise RuleproofError(f"{self.target.text}: no claim is named {self.target.name}. {hint}")
        wanted = {name: claim for name, claim in self.claims.items() if self._is_wanted(name)}
        if self.command is Command.VERIFY and self.settings.complete_contracts:
            machines = [claim for claim in wanted.values() if isinstance(claim, MachineClaim)]
            if missing := list(
                dict.fromkeys(each for claim in machines for each in missing_contracts(claim))
            ):
                raise RuleproofError("\n".join([*missing, "(complete-contracts is on in pyproject.toml)"]))
        # A function that lacks a type is bad input only if there is no other claim to decide.
        untyped = [
            getattr(claim, "why_untyped", None)
            for claim in wanted.values()
            if not isinstance(claim, Unclaimed)
        ]
        if untyped and all(untyped) and self.command is not Command.CHECK:
            raise RuleproofError(str(untyped[0]))
        for name, claim in wanted.items():
            report_progress(name.name)
            for address in self._addresses(name, claim):
                yield from self._jobs_for(address)
        for name, fault in self.faults.items():
            for broken in map(Name._make, fault.breaks if self._is_wanted(name) else ()):
                claim = claims_of(self.spec.module(broken.module))[broken.name]
                first, *others = self._addresses(broken, claim)
                for job in self._jobs_for(first, name):
                    fallbacks = tuple(replace(each, fault=name) for each in others)
                    yield replace(job, tasks=(replace(job.tasks[0], fallbacks=fallbacks),))

    def _addresses(self, name: Name, claim: Claim) -> list[Address]:
        machines: tuple[Name, ...]
        if isinstance(claim, MachineClaim):
            sizes, machines = claim.machine.at, ()
        else:
            sizes, machines = claim.effort.at, self._machines_for(claim)
        addresses = {}
        for size in sizes or [{}]:
            assert isinstance(size, Mapping)
            own = {key: plain(value) for key, value in size.items()}
            try:
                address = self._address(name, own | self.constants, machines)
            except RuleproofError:
                if not self.constants:
                    raise
                # The constants from `--set` clash with this size, so they are used with the defaults instead.
                self._address(name, own, machines)
                address = self._address(name, self.constants, machines)
            constants = address.constants
            require_declared(size, constants, f"{short_place(claim.place)}: in at=, ")
            addresses[repr(constants)] = address
        return list(addresses.values())

    def _address(self, name: Name, given: dict[str, object], machines: tuple[Name, ...]) -> Address:
        def constants(overrides: Mapping[str, object]) -> dict[str, object]:
            return open_spec(self.target.root, overrides).constants(name.module)

        overrides, own = parted(given, constants)
        free = tuple(each for each in constants(overrides) if each in own or each in self.free)
        return Address(self.target.root, name, overrides, machines=machines, peers=self.peers, free=free)

    def _machines_for(self, claim: FunctionClaim) -> tuple[Name, ...]:
        machines = () if claim.why_untyped else self.machines.items()
        return tuple(name for name, each in machines if not each.meant_to_fail and each.supplies(claim))

    def _jobs_for(self, address: Address, fault: Name | None = None) -> Iterator[Job]:
        jobs = jobs_for(address, self.command, self.options, self.settings, self.workers, fault)
        return (job if self.target.name is None else replace(job, is_left_out=False) for job in jobs)


def jobs_for(
    address: Address,
    command: Command,
    options: Options,
    settings: Settings,
    workers: int = 1,
    fault: Name | None = None,
) -> Iterator[Job]:
    claim = address.open()
    task = Task(replace(address, fault=fault), command, options, constants=repr(address.constants))

    def blank(goal: Goal | None = None) -> Result:
        # The copy of the spec in which a fault is planted takes long to load, and is left to the worker.
        row = blank_result(address, claim, command, goal)
        return row if fault is None else as_row_of_fault(row, fault, address.spec)

    if isinstance(claim, FunctionClaim):
        if command is not Command.CHECK:
            is_proof = command is not Command.TEST and fault is None
            count = workers if is_proof and claim.effort.split and not address.free else 1
            is_slow = is_proof and claim.effort.is_slow
            if is_slow or (is_proof and claim.effort.split):
                task = replace(task, options=options.for_long_proof(is_slow))
            tasks = tuple(replace(task, share=(at, count)) for at in range(count))
            is_left_out, has_lemmas = is_slow and not options.is_full, is_proof and claim.using is not None
            yield Job(tasks, (blank(),), settings, is_slow, is_left_out, has_lemmas)
        return
    must_fail = claim.meant_to_fail or fault is not None
    goals = goals_for(claim, command) or claim.goals[1:2] * must_fail
    if command is not Command.TEST and goals:
        blanks = tuple(map(blank, goals[-1:] if must_fail else goals))
        yield Job((replace(task, is_search=command is not Command.PROVE),), blanks, settings)
    if command is Command.TEST or (command is Command.VERIFY and not must_fail):
        address = address.at({})  # Random runs need values.
        task = replace(task, address=task.address.at({}), is_stateful=True)
        yield Job((task,), (blank(),), settings)
