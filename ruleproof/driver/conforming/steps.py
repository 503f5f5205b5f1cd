"""The steps that a call in a log can stand for, and the claims that break in them. Both are remembered."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

from ruleproof.budget import Deadline
from ruleproof.driver.conforming.arguments import guesses, is_valid, parts_of, rows_for
from ruleproof.driver.conforming.entries import Call
from ruleproof.driver.conforming.patterns import Exactly, Pattern
from ruleproof.exhaustion import is_out_of_memory
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.outcomes import NO_RESULT, outcome_of
from ruleproof.runtime.choices import all_picks, for_all_picks
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import write
from ruleproof.runtime.plain_data import data_of
from ruleproof.symbolic.obligations.arguments import argument_space
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.obligations.steps import complaint_about_start, complaint_about_step
from ruleproof.symbolic.state.values import Refusal

_MOST_REMEMBERED = 5000

Faults = dict[str, str]
"""How each claim breaks, under its text."""


@dataclass(eq=False)
class Node:
    """A state. Equal states share one node."""

    state: Any
    faults: Faults | None = None

    @cached_property
    def _data(self) -> object:
        return data_of(self.state)

    def meets(self, pattern: Pattern | None) -> bool:
        if isinstance(pattern, Exactly):
            return self._data == pattern.data
        return pattern is None or pattern.matches(self.state)


class Step(NamedTuple):
    arguments: tuple[Any, ...]
    target: Node
    result: Any
    """It is None if the call raises as it declares."""


@dataclass
class Tried:
    steps: list[Step] = field(default_factory=list)
    failures: list[tuple[tuple[Any, ...], str]] = field(default_factory=list)
    """The arguments on which the call breaks a contract or raises, each with how."""
    disabled: list[tuple[Any, ...]] = field(default_factory=list)
    """The first few arguments that a type or a precondition rules out."""
    cut: str | None = None
    """What has not been tried."""


class Stepper:
    def __init__(self, claim: MachineClaim, deadline: Deadline) -> None:
        self.claim, self.deadline = claim, deadline
        self._nodes: dict[object, Node] = {}
        self._tried: dict[tuple[Node, Call], Tried] = {}
        self._step_faults: dict[tuple[Node, Node], Faults] = {}
        self.unchecked: dict[str, str] = {}
        """Why some claims cannot be checked, under their texts."""
        goals = [each for each in claim.goals if not each.meant_to_fail]
        self._invariants = [each for each in goals if each.form == "always"]
        self._about_steps = [each for each in goals if each.is_about_steps]

    def node(self, state: Any) -> Node:
        return self._nodes.setdefault(state_key(state), Node(state))

    def trim(self, kept: Sequence[Node]) -> None:
        """Forgets what a long log has left behind."""
        if len(self._nodes) + len(self._tried) > _MOST_REMEMBERED + 4 * len(kept):
            self._nodes = {state_key(each.state): each for each in kept}
            self._tried, self._step_faults = {}, {}

    def tried(
        self, node: Node, call: Call, hint: Pattern | None = None, *, is_thorough: bool = False
    ) -> Tried:
        """Where not all can be tried, a thorough try takes values from the state and from `hint` too."""
        if (node, call) not in self._tried:
            self._tried[node, call] = self._try(node.state, call, [], [])
        if not (is_thorough and self._tried[node, call].cut):
            return self._tried[node, call]
        logged = [
            value for each in (hint, call.result, *call.arguments.values()) if each for value in each.known()
        ]
        guessed = guesses(node.state, logged)
        return self._try(node.state, call, guessed, [write(each) for each in parts_of(logged)])

    def _try(self, state: Any, call: Call, guessed: Sequence[Any], preferred: Sequence[str]) -> Tried:
        claim, operation = self.claim, call.operation
        rows, unsure = rows_for(claim, call, state, guessed)
        found = Tried()
        if unsure:
            found.cut = f"only some values of {' and '.join(unsure)} were tried for {operation.name}"
        given = [
            (at, each)
            for at, (name, each) in enumerate(operation.parameters.items())
            if name in call.arguments
        ]
        for row in rows:
            for picks in all_picks(preferred):
                self.deadline.check()
                try:
                    with picks:
                        if all(is_valid(row[at], each) for at, each in given) and claim.is_enabled(
                            state, operation, row
                        ):
                            outcome = outcome_of(claim, state, operation, row)
                        else:
                            outcome = None
                except Exception as error:
                    if is_out_of_memory(error):
                        raise
                    found.failures.append((row, describe(error)))
                else:
                    if outcome is not None:
                        result = None if outcome.result is NO_RESULT else outcome.result
                        found.steps.append(Step(row, self.node(outcome.state), result))
                    elif len(found.disabled) < 20:
                        found.disabled.append(row)
                if picks.is_partial:
                    found.cut = found.cut or f"only some of the choices of {operation.name} were tried"
        return found

    def faults(self, source: Node | None, target: Node) -> Faults:
        """Those of a step, or of an initial state if there is no source."""
        if target.faults is None:
            target.faults = self._broken(self._invariants, self._complaint_about_state, target.state)
        if source is None:
            refinements = [each for each in self._about_steps if each.form == "refines"]
            return target.faults | self._broken(
                refinements, partial(complaint_about_start, self.claim), target.state
            )
        if not self._about_steps:
            return target.faults
        if (source, target) not in self._step_faults:
            complaint = partial(complaint_about_step, self.claim)
            self._step_faults[source, target] = self._broken(
                self._about_steps, complaint, source.state, target.state
            )
        return target.faults | self._step_faults[source, target]

    def _complaint_about_state(self, goal: Goal, state: Any) -> str | None:
        [invariant] = goal.functions
        for row in argument_space(self.claim, invariant):
            if not for_all_picks(partial(self.claim.value, invariant, state, row)):
                named = (
                    f"{name}={write(each)}" for name, each in zip(invariant.parameters, row, strict=True)
                )
                return f"{goal.claim} is false" + f" for {', '.join(named)}" * bool(row)
        return None

    def _broken(self, goals: Sequence[Goal], complaint: Callable[..., str | None], *states: Any) -> Faults:
        found = {}
        for goal in goals:
            try:
                if (how := complaint(goal, *states)) is not None:
                    found[goal.claim] = how
            except Refusal as refusal:
                self.unchecked.setdefault(goal.claim, str(refusal))
            except Exception as error:
                found[goal.claim] = describe(error)
        return found
