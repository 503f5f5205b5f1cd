"""The cheap way to notice a mutant: run its claims in CPython.

A trial runs in a fork of the worker, which has loaded all that the mutant cannot affect. So a mutant
pays only for the rest, and leaves nothing behind. The search runs in a fork of that fork. A failure counts
only once it is replayed outside, and the unchanged claim has passed on the same input.
"""

from __future__ import annotations

import contextlib
import gc
import itertools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple, TypeVar

from ruleproof.budget import OutOfTime
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call
from ruleproof.driver.tasks import Name
from ruleproof.driver.workers.child import WorkerError
from ruleproof.driver.workers.process import fork_to_run
from ruleproof.language.errors import RuleproofError
from ruleproof.mutation.examples import CALL_SECONDS, CHECKED_SECONDS, Arguments, passes, values_of
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.planting import Configuration, original_text
from ruleproof.mutation.preloading import WatchedSpec, prepared, read_types
from ruleproof.mutation.scenes import Play, Scene, examples_in, plays_for, plays_of, scene_of
from ruleproof.mutation.searching import Hinted, Lead, Patience, Search, Target, read_fields
from ruleproof.mutation.timeouts import endless_loop, within
from ruleproof.mutation.walking import failure_in_play
from ruleproof.mutation.watching import PROBE, Progress
from ruleproof.project.claims.discovery import Claim, claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.loading.loader import Spec
from ruleproof.runtime.failures import short_place

T = TypeVar("T")
_IMPORT_SECONDS, _IMPORT_SLOWDOWN = 3.0, 20
"""An import with a mutant gets these seconds plus this multiple of its usual time."""

_CAN_FORK = hasattr(os, "fork")
_FOR_WALKS, _SECONDS_FOR_WALKS = 0.3, 0.1
"""Beside other claims the machines get this share of a trial's time, if it has at least so many seconds."""


class Claimed(NamedTuple):
    job: int
    config: Configuration
    name: Name

    def original(self) -> Claim:
        return claims_of(self.config.original().module(self.name.module))[self.name.name]


class Hint(NamedTuple):
    """An input of a claim that is worth trying: it has shown another mutant, say."""

    claim: Claimed
    arguments: tuple[tuple[str, str], ...]


@dataclass
class Trial:
    killer: int | None = None
    arguments: Arguments | None = None
    error: str | None = None
    """Without a killer, this is the error of the import."""
    hang: str | None = None
    leads: dict[int, Lead] = field(default_factory=dict)
    runs: int = 0


def _forked(action: Callable[[], T]) -> T:
    if not _CAN_FORK:
        return action()
    gc.freeze()  # Otherwise the fork's collector would touch, and so copy, every page.
    with contextlib.closing(fork_to_run(action)) as process:
        try:
            return process.receive(lambda message: None)  # type: ignore[no-any-return]
        except WorkerError as error:
            raise RuleproofError(str(error).splitlines()[-1]) from None


def tried(
    mutant: Mutant,
    claims: Sequence[Claimed],
    hints: Sequence[Hint],
    patience: Patience,
    seed: int,
    *,
    runs_at_import: bool,
) -> Trial:
    """Try the hints, and then search. With no time for a search, the hints are checked in full."""
    configs, whole = list(dict.fromkeys(each.config for each in claims)), Trial()
    scenes = [Hinted(each.claim.job, _scene(each), is_own=not patience.most) for each in hints]
    # Where each set of constants takes an import of its own, a failure with the first spares the others.
    for group in ([each] for each in configs) if runs_at_import else [configs]:
        own = [each for each in claims if each.config in group]
        run = _Run(mutant, own, patience.times(len(own) / len(claims)), seed)
        mutant.applied_to(original_text(mutant))  # This raises if the file was edited meanwhile.
        copy_of = partial(prepared, mutant=mutant, runs_at_import=runs_at_import) if _CAN_FORK else _unloaded
        trial = _forked(partial(run.trial, {each: copy_of(each) for each in group}, scenes))
        if trial.error is not None:
            return trial
        whole = Trial(
            hang=whole.hang or trial.hang, leads=whole.leads | trial.leads, runs=whole.runs + trial.runs
        )
    return whole


@cache
def _seconds_to_import(config: Configuration) -> float:
    started = time.process_time()
    config.fresh()
    return time.process_time() - started


def _unloaded(config: Configuration) -> WatchedSpec:
    return WatchedSpec(config.root, dict(config.overrides))


@cache
def _scene(hint: Hint) -> Scene:
    with contextlib.suppress(RuleproofError, KeyError):
        if isinstance(claim := hint.claim.original(), FunctionClaim):
            return scene_of(values_of(dict(hint.arguments), claim.parameters))
    return Scene((), ())


def passes_without_it(claimed: Claimed, arguments: Arguments) -> bool:
    claim = claimed.original()
    return isinstance(claim, FunctionClaim) and passes(claim, arguments, seconds=30 * CALL_SECONDS)


class _Run:
    """One trial. Making it plays the machines and reads the types, which the worker then remembers."""

    def __init__(self, mutant: Mutant, claims: Sequence[Claimed], patience: Patience, seed: int) -> None:
        self._mutant, self._patience, self._seed = mutant, patience, seed
        self._originals = {each: each.original() for each in claims}
        self._plays: dict[Claimed, list[Play]] = {}
        for claimed, claim in self._originals.items():
            read_types(claimed.config.original())
            _seconds_to_import(claimed.config)
            examples_in(claimed.config)
            if isinstance(claim, MachineClaim):
                self._plays[claimed] = plays_of(claim, seed)
            elif not (claim.why_untyped or claim.is_variadic):
                self._plays[claimed] = plays_for(claimed.config, claim, seed)
                read_fields(claim)

    def trial(self, copies: Mapping[Configuration, WatchedSpec], hints: Sequence[Hinted]) -> Trial:
        specs = {config: each.with_mutant(self._mutant) for config, each in copies.items()}
        packages = {config: (config.original().package, each.package) for config, each in specs.items()}
        PROBE.progress, PROBE.compares, mutated = Progress.NONE, False, dict[Claimed, Claim | None]()
        for claimed in self._originals:
            spec, module = specs[claimed.config], claimed.name.module
            seconds = _IMPORT_SECONDS + _IMPORT_SLOWDOWN * _seconds_to_import(claimed.config)
            try:
                claims = claims_of(within(seconds, partial(spec.module, module)))
            except RuleproofError as error:
                return Trial(error=str(error))
            except OutOfTime:
                return _hanging_import(spec, module, seconds)
            mutated[claimed] = claims.get(claimed.name.name)
        pairs = [(each, self._originals[each], mutated[each]) for each in self._plays]
        targets = [
            Target(
                claimed.job,
                old,
                new,
                self._plays[claimed],
                packages[claimed.config],
                examples_in(claimed.config),
            )
            for claimed, old, new in pairs
            if isinstance(old, FunctionClaim) and isinstance(new, FunctionClaim)
        ]
        trial = self._searched(targets, hints) if targets else Trial()
        if targets and self._patience.least < _SECONDS_FOR_WALKS:
            return trial
        end = time.process_time() + self._patience.least * (_FOR_WALKS if targets else 1)
        for claimed, old, new in pairs:
            if trial.killer is None and isinstance(old, MachineClaim) and isinstance(new, MachineClaim):
                for play in self._plays[claimed]:
                    walk = partial(failure_in_play, old, new, play, end)
                    if time.process_time() > end or _note(
                        trial, claimed.job, new.name, None, walk, CHECKED_SECONDS
                    ):
                        break
        return trial

    def _searched(self, targets: Sequence[Target], hints: Sequence[Hinted]) -> Trial:
        is_blind = self._mutant.is_in_a_table or PROBE.progress > Progress.NONE
        search = Search(targets, is_blind, f"{self._seed} {self._patience} {self._mutant.edit}")
        searched = _forked(partial(search.run, hints, self._patience))
        trial, by_job = Trial(leads=searched.leads, runs=searched.runs), {each.job: each for each in targets}
        failures = [(*searched.failure, CHECKED_SECONDS)] if searched.failure else []
        hangs = (
            (*each, 2 * CALL_SECONDS) for each in searched.hangs if passes(by_job[each[0]].original, each[1])
        )
        for job, arguments, seconds in itertools.chain(failures, hangs):
            PROBE.compares = False
            for claim in [by_job[job].claim] if _CAN_FORK else self._afresh(job):
                if _note(trial, job, claim.subject, arguments, partial(_failure, claim, arguments), seconds):
                    return trial
        return trial

    def _afresh(self, job: int) -> Iterator[FunctionClaim]:
        """Without forks the search has run on the copy itself, so the replay needs another."""
        _, config, name = next(each for each in self._originals if each.job == job)
        claim = claims_of(_unloaded(config).with_mutant(self._mutant).module(name.module))[name.name]
        if isinstance(claim, FunctionClaim):
            yield claim


def _failure(claim: FunctionClaim, arguments: Arguments) -> str | None:
    try:
        return replay_call(claim, values_of(arguments, claim.parameters), ()).counterexample.error
    except (NotReproduced, RuleproofError):
        return None


def _note(
    trial: Trial,
    job: int,
    name: str,
    arguments: Arguments | None,
    run: Callable[[], str | None],
    seconds: float,
) -> bool:
    """Note the failure of a run, or that it has not ended. Tell whether either was so."""
    try:
        failure = within(seconds, run)
    except OutOfTime:
        if (loop := endless_loop(run, seconds / 4)) is None:
            trial.hang = trial.hang or f"{name} has not ended on {_shown(arguments)}"
            return arguments is None
        failure = f"the loop at {short_place(loop)} never ends: its state repeats"
    if failure is not None:
        trial.killer, trial.arguments, trial.error = job, arguments, failure
    return failure is not None


def _hanging_import(copy: Spec, module: str, seconds: float) -> Trial:
    if (loop := endless_loop(partial(copy.module, module), CALL_SECONDS)) is not None:
        return Trial(error=f"{short_place(loop)}: the import never ends")
    return Trial(
        error=f"the import has not ended after {seconds:.0f} s, over {_IMPORT_SLOWDOWN} times its usual time"
    )


def _shown(arguments: Arguments | None) -> str:
    if arguments is None:
        return "a random run"
    return ", ".join(f"{name}={text[:60]}" for name, text in arguments.items()) or "its only call"
