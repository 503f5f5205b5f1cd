"""Keeps a random run from going in circles.

Once a run has come back to a state, it prefers moves to states that it has not seen, and failing
that, moves that it has not made from here. This depends on the run alone, so that it repeats.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation

Row = tuple[Any, ...]
Choices = list[tuple[Goal, list[Row]]]
"""Each operation's step is paired with the arguments for which it is enabled."""

_MOST_LOOKED_AHEAD = 12


class Novelty:
    def __init__(self, claim: MachineClaim, is_wanted: bool) -> None:
        self._claim = claim
        self._seen: set[Any] = set()
        self._made: set[tuple[Any, Goal, Row]] = set()
        self._successors: dict[tuple[Any, Goal, Row], Any] = {}
        self._has_circled = False
        types = [claim.state_type, *(each for op in claim.operations for each in op.parameters.values())]
        self._is_usable = is_wanted and not any(each.holds_mutable for each in types)

    def note(self, state: Any, step: Goal, row: Row) -> None:
        if self._is_usable:
            self._made.add((state, step, row))

    def preferred(self, state: Any, choices: Choices) -> Choices:
        try:
            return self._preferred(state, choices) if self._is_usable else choices
        except TypeError:  # The state or an argument has no hash.
            self._is_usable = False
            return choices

    def _preferred(self, state: Any, choices: Choices) -> Choices:
        self._has_circled |= state in self._seen
        self._seen.add(state)
        unmade = _only(choices, lambda step, row: (state, step, row) not in self._made)
        looks_ahead = self._has_circled and sum(len(rows) for _, rows in unmade) <= _MOST_LOOKED_AHEAD
        return (_only(unmade, partial(self._is_new, state)) if looks_ahead else []) or unmade or choices

    def _is_new(self, state: Any, step: Goal, row: Row) -> bool:
        assert isinstance(step.subject, Operation)
        if (state, step, row) not in self._successors:
            try:
                self._successors[state, step, row] = self._claim.step(state, step.subject, row)
            except Exception:  # A move that fails is the most interesting of all.
                return True
        return self._successors[state, step, row] not in self._seen


def _only(choices: Choices, test: Callable[[Goal, Row], bool]) -> Choices:
    return [(step, kept) for step, rows in choices if (kept := [row for row in rows if test(step, row)])]
