"""Checks in CPython that a run is whole, fair, and breaks a temporal formula."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ruleproof.language.games import Action
from ruleproof.project.claims.goals import Formula, Goal, Part
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.symbolic.obligations.arguments import own_arguments
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.obligations.state_keys import state_key

_NOT_CLOSED = "the run does not come back to the start of its cycle"


def how_it_fails(
    claim: MachineClaim, goal: Goal, run: Run, states: Sequence[Any], row: tuple[Any, ...]
) -> str | None:
    """Say how the run breaks the goal's formula, or give None if it does not.

    `states` has the state before each action, and the last. A predicate's exception passes through.
    """
    formula = goal.formula
    assert formula is not None
    values: dict[Part, list[bool]] = {
        atom: [bool(claim.value(atom, state, own_arguments(goal, atom, row))) for state in states]
        for atom in goal.functions
    }
    last = len(states) - 1
    if run.loop is not None and not 0 <= run.loop < last:
        return _NOT_CLOSED
    # The last state of a lasso is the first of its cycle over again.
    size, loop = (last + 1, last) if run.loop is None else (last, run.loop)
    reading = _Reading({atom: truths[:size] for atom, truths in values.items()}, size, loop)
    if reading.truths(formula)[0]:
        return None
    ending = "the run ends" if run.loop is None else "a fair run goes on for ever"
    text = f"{ending}, and {reading.why(formula, 0)}"
    if formula.form == "&":
        text += f", which breaks {reading.first_part(formula, 0).name}"
    return text


class _Reading:
    """The truth of each part of a formula at each position of a run, straight from the definitions.

    Position `n` is the state after `n` steps. The position `loop` follows the last one.
    """

    def __init__(self, atoms: dict[Part, list[bool]], size: int, loop: int) -> None:
        self._truths, self._size, self._loop = atoms, size, loop

    def truths(self, part: Part) -> list[bool]:
        if part not in self._truths:
            assert isinstance(part, Formula)
            self._truths[part] = self._of(part)
        return self._truths[part]

    def _of(self, formula: Formula) -> list[bool]:
        parts = list(map(self.truths, formula.parts))
        match formula.form:
            case "~":
                return [not each for each in parts[0]]
            case "&" | "|":
                return list(map(all if formula.form == "&" else any, zip(*parts, strict=True)))
            case "always":
                return [
                    not each for each in self._until([True] * self._size, [not each for each in parts[0]])
                ]
            case "eventually":
                return self._until([True] * self._size, parts[0])
            case "infinitely_often":
                return [any(parts[0][self._loop :])] * self._size
            case "leads_to":
                return self.truths(Formula("always", (_is_answered(formula),)))
        return self._until(*parts)

    def _until(self, meanwhile: list[bool], goal: list[bool]) -> list[bool]:
        """One pass backwards round the cycle settles its first position, and a second pass the others."""
        found, holds = [False] * self._size, False
        for at in reversed([*range(self._size), *range(self._loop, self._size)]):
            found[at] = holds = goal[at] or (meanwhile[at] and holds)
        return found

    def _times(self, part: Part, start: int, truth: bool) -> list[int]:
        """The positions from `start` on at which the part has this truth, in the order in which they come."""
        truths = self.truths(part)
        return [at for at in (*range(start, self._size), *range(self._loop, start)) if truths[at] == truth]

    def first_part(self, formula: Formula, at: int) -> Part:
        """The first part that has the truth of the whole."""
        return next(each for each in formula.parts if self.truths(each)[at] == self.truths(formula)[at])

    def why(self, part: Part, at: int) -> str:
        """Say what happens in the run that makes the part true at this position, or false."""
        holds = self.truths(part)[at]
        plain = f"{part.name} is {str(holds).lower()} {f'after step {at}' if at else 'at the start'}"
        if not isinstance(part, Formula):
            return plain
        first, last, since = part.parts[0], part.parts[-1], f" from step {at} on" * bool(at)
        match part.form, holds:
            case "~", _:
                return self.why(first, at)
            case ("&", False) | ("|", True):
                return self.why(self.first_part(part, at), at)
            case "&" | "|", _:
                return ", and ".join(dict.fromkeys(self.why(each, at) for each in part.parts))
            case ("always", False) | ("eventually", True):
                return self.why(last, self._times(last, at, holds)[0])
            case "always", True:
                return f"{last.name} is always true{since}"
            case "infinitely_often", True:
                return f"{last.name} is true again and again"
            case "infinitely_often", False:
                return self._never(last, " again")
            case "until", False if ends := self._times(first, at, False):
                return f"{self.why(first, ends[0])}, before {last.name} is true"
            case "eventually" | "until", False:
                return self._never(last, since)
            case "leads_to", False if isinstance(first, Formula) or isinstance(last, Formula):
                start = self._times(_is_answered(part), at, False)[0]
                return f"{self.why(first, start)}, but {self.why(part.response, start)}"
            case "leads_to", False:
                return self._never(last, f" after {first.name}")
        return plain

    def _never(self, part: Part, since: str) -> str:
        if not isinstance(part, Formula):
            return f"{part.name} is never true{since}"
        if part.form == "always":
            return f"{part.parts[0].name} is false again and again"
        return f"{part.name} is never true{since} ({self.why(part, self._loop)})"


def _is_answered(leads_to: Formula) -> Formula:
    return Formula("|", (Formula("~", leads_to.parts[:1]), leads_to.response))


def why_not_a_run(claim: MachineClaim, run: Run, states: Sequence[Any]) -> str | None:
    if run.loop is None:
        return "the run can go on" if enabled_actions(claim, states[-1]) else None
    if not 0 <= run.loop < len(run.actions) or state_key(states[run.loop]) != state_key(states[-1]):
        return _NOT_CLOSED
    if not (claim.machine.fair or claim.machine.strongly_fair):
        return None
    taken = set(map(_key, run.actions[run.loop :]))
    enabled = [
        {_key(each): each for each in enabled_actions(claim, state)} for state in states[run.loop : -1]
    ]
    for key, action in (pair for each in enabled for pair in each.items() if pair[0] not in taken):
        fairness = claim.fairness(action.operation)
        if fairness == "strong" or (fairness == "weak" and all(key in each for each in enabled)):
            return f"the cycle is not fair to {claim.operation_of(action).name}"
    return None


def _key(action: Action) -> object:
    return action.operation, state_key(action.arguments)
