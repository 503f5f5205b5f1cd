"""Runs a witness in CPython. Only one that fails there becomes a counterexample."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ruleproof.declarations.types.model import Type
from ruleproof.driver.counterexamples.drawing import drawing_of, move_text, pictures_of
from ruleproof.driver.counterexamples.lassos import how_it_fails, why_not_a_run
from ruleproof.driver.counterexamples.outlines import outline_of
from ruleproof.exhaustion import is_out_of_memory
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.project.claims.buildable import refused_in
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.claims.programs import built_by
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime import monitor
from ruleproof.runtime.arguments import shared_places, write_arguments
from ruleproof.runtime.choices import Picks, all_picks, for_all_picks, for_some_picks
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.failures import describe, how_to_declare
from ruleproof.runtime.literals import brief, speaks_vdm, write
from ruleproof.runtime.seeding import Seeding
from ruleproof.runtime.violations import Violation, class_name
from ruleproof.symbolic.obligations.arguments import accepts, argument_space, ranging
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.obligations.steps import complaint_about_start, complaint_about_step
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Counterexample, Result, Step, Verdict

_MOST_SHOWN = 8
_NOT_REPRODUCED = "a counterexample was found, but in CPython"


def is_in_doubt(row: Result) -> bool:
    """Whether it is `unknown` for a failure that may happen in another run, which no test can rule out."""
    return _NOT_REPRODUCED in str(row.reason)


class NotReproduced(Exception):
    """The witness does not fail. The message says what happened instead."""

    def __init__(self, instead: str, *, is_unsupported: bool = False) -> None:
        super().__init__(instead)
        self.is_unsupported = is_unsupported

    def result(self, row: Result) -> Result:
        if self.is_unsupported:
            return replace(row, verdict=Verdict.UNSUPPORTED, reason=f"a failure cannot be replayed: {self}")
        reason = f"{_NOT_REPRODUCED} {self}; a set's order or chance may be at work"
        return replace(row, verdict=Verdict.UNKNOWN, reason=reason)


class NotReplayed(NotReproduced):
    """The witness has run out of memory, which says nothing about the claim."""

    def result(self, row: Result) -> Result:
        return replace(row, verdict=Verdict.UNKNOWN, reason=str(self))


class NotBuildable(NotReproduced):
    """The witness has an object that its constructor refuses, by a check that the engine could not follow."""

    def result(self, row: Result) -> Result:
        return replace(row, verdict=Verdict.UNSUPPORTED, reason=str(self))


def _require_memory(error: BaseException) -> None:
    if is_out_of_memory(error):
        raise NotReplayed(describe(error)) from None


@dataclass(frozen=True)
class Failure:
    counterexample: Counterexample
    claim: str | None = None
    """The contract that is broken, if it is one."""
    has_raised: bool = True
    advice: str | None = None

    def result(self, row: Result, *, keeps_claim: bool) -> Result:
        claim = row.claim if keeps_claim else self.claim or row.claim
        return replace(row, verdict=Verdict.REFUTED, claim=claim, counterexample=self.counterexample)


def require_valid(arguments: Mapping[str, Any], types: Mapping[str, Type]) -> None:
    for name, value in arguments.items():
        try:
            is_valid = checker(types[name])(value)
            monitor.monitored(monitor.check_deeply, value)
        except Violation as violation:
            if violation.culprit is None and is_valid and violation.place is not None:
                raise  # An invariant itself breaks a contract.
            is_valid = False
        if not is_valid:
            raise NotReproduced(f"{name}={brief(value)} is not a valid {types[name]}")
    if (refused := refused_in(arguments, types)) is not None:
        raise NotBuildable(f"it would fail on {brief(refused)}, which the constructor does not give back")


def _failure(
    error: BaseException, drawings: dict[str, str | None], machines: Sequence[MachineClaim]
) -> Failure:
    _require_memory(error)
    if isinstance(error, Violation) and error.culprit is not None:
        wrong = drawing_of(error.culprit, machines)
        drawings = drawings if wrong in drawings.values() else {**drawings, "leads to": wrong}
    shown = {label: text for label, text in drawings.items() if text}
    claim = error.claim if isinstance(error, Violation) else None
    cause = (claim or "") if isinstance(error, Violation) else f"raises {class_name(error)}"
    return Failure(Counterexample(describe(error), drawings=shown, cause=cause), claim)


def _with_picks(
    failure: Failure, picks: Sequence[str], last: tuple[str, ...], calls: Sequence[str] = ()
) -> Failure:
    example, shown = (
        failure.counterexample,
        ", ".join(last[:_MOST_SHOWN] + ("…",) * (len(last) > _MOST_SHOWN)),
    )
    error = f"{example.error}, after choosing {shown}" if last else example.error
    error = f"{example.error}, in the run {'; '.join(calls)}" if calls else error
    return replace(failure, counterexample=replace(example, error=error, picks=tuple(picks)))


@contextmanager
def _blaming_inference() -> Iterator[None]:
    """An engine that relies on an inferred type sees a failure where a field leaves that type."""
    monitor.MONITOR.wrong_inference = None
    try:
        yield
    except NotReproduced:
        if (mistake := monitor.MONITOR.wrong_inference) is None:
            raise
        raise NotReproduced(str(mistake), is_unsupported=True) from None


def _built(calls: Sequence[str], claim: FunctionClaim, seeding: Seeding) -> dict[str, Any]:
    seeding.restart()
    try:
        return monitor.monitored(built_by, calls, claim.parameters)  # type: ignore[no-any-return]
    except RuleproofError:
        raise
    except Exception as error:
        raise NotReproduced(f"its arguments cannot be built: {describe(error)}") from None


def _on_the_order(claim: FunctionClaim, arguments: Mapping[str, Any]) -> str | None:
    """A precondition has raised. Another may have been meant to guard it."""
    known, groups = claim.with_class(arguments), claim.declaration.contracts.alternatives
    for each in groups[0] if len(groups) == 1 and not speaks_vdm() else ():
        with contextlib.suppress(Exception, NotExecutable):
            if not monitor.monitored(each.function, **{name: known[name] for name in each.mandatory}):
                return (
                    f'icontract checks the lowest precondition first, so put "{each.text}" below the others'
                )
    return None


@_blaming_inference()
def replay_call(
    claim: FunctionClaim,
    arguments: Mapping[str, Any],
    machines: Sequence[MachineClaim],
    preferred: Collection[str] = (),
    calls: Sequence[str] = (),
) -> Failure:
    """Tries each outcome of the call's free choices, the preferred values first, until one fails.

    If there are `calls`, they build the arguments.
    """
    seeding = Seeding.among(preferred)
    arguments = (
        _built(calls, claim, seeding) if calls else {name: arguments[name] for name in claim.parameters}
    )
    is_admitted = False
    for picks in all_picks(preferred):
        try:
            require_valid(arguments, claim.parameters)
            with picks:
                # A copy of a set may have another order, so the preconditions are asked of the copy.
                own = copy.deepcopy(arguments) if claim.mutable_parameters and not calls else arguments
                if claim.admits(own):
                    is_admitted = True
                    own = _built(calls, claim, seeding) if calls else own
                    seeding.restart()
                    claim.run(own)
        except NotReproduced:
            raise
        except NotExecutable as problem:
            raise NotReproduced(str(problem), is_unsupported=True) from None
        except (Exception, SystemExit) as error:
            drawings = {name: drawing_of(value, machines) for name, value in arguments.items()}
            chosen = (*picks.written, *seeding.written)
            failure = _with_picks(_failure(error, drawings, machines), chosen, chosen, picks.calls)
            example = replace(
                failure.counterexample,
                arguments=write_arguments(arguments),
                pictures=pictures_of(list(arguments.items()), machines),
                has_shared_objects=bool(shared_places(arguments)),
                calls=tuple(calls),
            )
            advice = how_to_declare(error) if claim.theorem is None else None
            advice = advice if is_admitted else _on_the_order(claim, arguments)
            return replace(failure, counterexample=example, advice=advice)
    raise NotReproduced("the call succeeds" if is_admitted else "the preconditions do not hold")


class _Walk:
    def __init__(self, claim: MachineClaim, run: Run) -> None:
        self.claim, self.run = claim, run
        self.state = run.initial
        self.states = [run.initial]
        self.steps: list[Step] = []
        self.moves: list[str] = []
        self.arguments: dict[str, str] = {}
        self.picks: list[Picks] = []

    def follow(self, goal: Goal) -> None:
        """Takes the run's steps. A failure of the goal is raised, and any other is `NotReproduced`."""
        claim = self.claim
        if goal.form == "initial":
            claim.check_state(self.state)
        for at, action in enumerate(self.run.actions, 1):
            operation, is_last, before = claim.operation_of(action), at == len(self.run.actions), self.state
            named = dict(zip(operation.parameters, action.arguments, strict=True))
            require_valid(named, operation.parameters)
            self.steps.append(
                Step(operation.name, {name: write(value) for name, value in named.items()}, None)
            )
            self.moves.append(move_text(claim, before, action))
            try:
                if not claim.is_enabled(before, operation, action.arguments):
                    raise NotReproduced(f"step {at}, {self.moves[-1]}, is not enabled")
                self._take(operation, action.arguments, goal if is_last else None)
            except NotReproduced:
                raise
            except NotExecutable as problem:
                raise NotReproduced(str(problem), is_unsupported=True) from None
            except Exception as error:
                _require_memory(error)
                if not (is_last and goal.form == "step"):
                    raise NotReproduced(f"step {at} fails in another way: {describe(error)}") from None
                raise
            self.states.append(self.state)
            self.steps[-1] = replace(self.steps[-1], state=write(self.state))
            if is_last and goal.form == "measure":
                claim.check_measure(goal, before, self.state)

    def _take(self, operation: Operation, arguments: tuple[Any, ...], goal: Goal | None) -> None:
        """Takes one step. Its free choices are made to fail the goal, or to reach the recorded state."""
        before, at, form = self.state, len(self.picks), goal and goal.form
        wanted = self.run.states[at] if at < len(self.run.states) else None
        self.picks.append(Picks())
        for picks in all_picks([*self.run.picks, *filter(None, [wanted])]):
            self.picks[at] = picks
            try:
                with picks:
                    after = self.claim.step(before, operation, arguments)
            except Exception:
                if form == "step" or not picks.made:
                    raise
                continue
            if not picks.made:
                is_it = True
            elif goal is not None and goal.is_about_steps:
                is_it = _breaks(self.claim, goal, before, after, self.run)
            else:
                is_it = form != "step" and wanted in (None, write(after))
            if is_it:
                self.state = after
                return
        raise NotReproduced(f"step {at + 1} does not go that way, whatever it chooses")

    def complaint(self, goal: Goal) -> str | None:
        """Says how the last state breaks the goal, if it does."""
        claim = self.claim
        if goal.form == "deadlock":
            is_final = accepts(claim, goal, self.state)
            is_stuck = not is_final and not enabled_actions(claim, self.state)
            return "nothing is enabled, and `final` does not accept this state" if is_stuck else None
        if goal.form in ("initial", "step", "measure") or goal.subject is None:
            return None
        if goal.is_about_steps:
            return self._about_the_last_step(goal)
        for row in self.run.rows or argument_space(claim, ranging(goal)):
            self.arguments = dict(zip(ranging(goal).parameters, map(write, row), strict=True))
            if goal.is_liveness:
                if (how := how_it_fails(claim, goal, self.run, self.states, row)) and self.run.rows:
                    if (doubt := why_not_a_run(claim, self.run, self.states)) is not None:
                        raise NotReproduced(doubt)
                    return how
            elif (
                not for_all_picks(partial(claim.value, goal.subject, self.state, row))
                and goal.form == "always"
            ):
                return f"{goal.claim} is false"
        return None

    def _about_the_last_step(self, goal: Goal) -> str | None:
        try:
            if self.steps:
                return complaint_about_step(self.claim, goal, self.states[-2], self.state, self.run.rows)
            return complaint_about_start(self.claim, goal, self.state) if goal.form == "refines" else None
        except Refusal as refusal:
            raise NotReproduced(str(refusal), is_unsupported=True) from None


def _breaks(claim: MachineClaim, goal: Goal, before: Any, after: Any, run: Run) -> bool:
    try:
        return complaint_about_step(claim, goal, before, after, run.rows) is not None
    except Exception:
        return True


@_blaming_inference()
def replay_run(claim: MachineClaim, goal: Goal, run: Run) -> Failure:
    walk = _Walk(claim, run)
    try:
        walk.follow(goal)
        if (complaint := walk.complaint(goal)) is None:
            raise NotReproduced("the run succeeds")
        drawing = drawing_of(walk.state, [claim])
        failure = Failure(
            Counterexample(complaint, drawings={"state": drawing} if drawing else {}), has_raised=False
        )
    except NotReproduced:
        raise
    except Exception as error:
        failure = _failure(error, {"state": drawing_of(walk.state, [claim])}, [claim])
    picks = [each.written for each in walk.picks]
    last = picks[-1] if picks and goal.form == "step" else ()
    failure = _with_picks(failure, [text for each in picks for text in each], last)
    captions = ["at the start", *(f"{number}. {move}" for number, move in enumerate(walk.moves, 1))]
    details = {
        "pictures": pictures_of(list(zip(captions, walk.states, strict=False)), [claim]),
        "initial": write(run.initial),
        "state_type": outline_of(claim.state_type),
        "trace": tuple(walk.steps),
        "moves": tuple(walk.moves),
        "arguments": walk.arguments,
        "loop": run.loop,
        "is_whole_run": goal.is_liveness and not failure.has_raised,
    }
    return replace(failure, counterexample=replace(failure.counterexample, **details))  # type: ignore[arg-type]


def state_after(claim: MachineClaim, run: Run) -> Any:
    walk = _Walk(claim, run)
    walk.follow(Goal("always", "", claim.place))
    return walk.state


def confirm_witness(claim: MachineClaim, goal: Goal, run: Run) -> None:
    """Checks that the witness of a `reachable` goal ends in a state where the goal is true."""
    assert goal.subject is not None
    state = state_after(claim, run)
    rows = argument_space(claim, goal.subject)
    if not any(for_some_picks(partial(claim.value, goal.subject, state, row)) for row in rows):
        raise NotReproduced("the goal is false at the end of the run")
