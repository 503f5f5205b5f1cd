"""Takes the moves that `moves=` offers in compiled code, under their contracts and types.

The code gives the successors of a state only if every check has passed. Otherwise CPython expands that state,
and so finds each failure itself. Since only the offered moves are tried, no verdict is better than `bounded`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ruleproof.engines.explore.concrete.compiled import Compiled
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.monitor import require_type
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.obligations.outside_state import why_not_self_contained
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.state.values import Refusal

_STATES_PER_SAMPLE = 128


def _expander(claim: MachineClaim) -> Callable[[Any, bool], list[Any]]:
    assert isinstance(claim.machine, Game) and claim.machine.moves is not None
    moves, state_type = claim.machine.moves, claim.state_type
    operations = tuple(each.function for each in claim.operations)

    def expand(state: Any, takes_one: bool) -> list[Any]:
        """Each action is followed by the state that it leads to."""
        offered = list(moves(state))
        found: list[Any] = []
        for action in [each for operation in operations for each in offered if each.operation == operation]:
            require_type(after := action.operation(state, *action.arguments), state_type, "a state")
            found += (action, after)
            if takes_one:
                break
        return found

    return expand


class CompiledMoves:
    """A state is held as bytes, which are equal exactly if nothing can tell two states apart."""

    def __init__(self, claim: MachineClaim) -> None:
        for each in claim.operations:
            if not claim.is_plain(each) or each.owner is not None:
                raise NotCompiled(f"{each.name} is not a function from immutable values to the next state")
        if outside := why_not_self_contained(claim.machine):
            raise NotCompiled(outside)
        self._claim, self.expanded, self._given_up = claim, 0, 0
        self.why_given_up: str | None = None
        # Most of the time goes to keeping the states, so optimizing would not pay.
        self._code = Compiled(_expander(claim), claim.initials, checks_types=True, is_optimized=False)
        self.state = self._code.catalog.value

    @property
    def notes(self) -> list[str]:
        if not (self.expanded and self._given_up):
            return []
        return [f"{self._given_up:,} of its states went back to CPython: {self.why_given_up}"]

    def packed(self, state: Any) -> bytes | None:
        try:
            return self._code.canonical(state)
        except NotCompiled:
            return None

    def steps(self, state: bytes, *, takes_one: bool) -> list[tuple[Action, bytes]] | None:
        """Gives None if CPython must expand the state."""
        code = self._code
        try:
            parts = code.items_on_flat(code.catalog.flat_tuple(state, code.catalog.flat(takes_one)))
            steps = list(zip(map(code.catalog.value, parts[::2]), parts[1::2], strict=True))
        except NotCompiled as problem:
            self._given_up, self.why_given_up = self._given_up + 1, self.why_given_up or str(problem)
            return None
        if self.expanded % _STATES_PER_SAMPLE == 0 and not self._agrees(self.state(state), steps, takes_one):
            raise Refusal("compiled code and CPython disagree on a step, which is a fault of Ruleproof")
        self.expanded += 1
        return steps

    def _agrees(self, state: Any, steps: list[tuple[Action, bytes]], takes_one: bool) -> bool:
        """Compares the moves, and one of the steps."""
        claim = self._claim
        try:
            offered = enabled_actions(claim, state)
            actions = [x for each in claim.operations for x in offered if x.operation == each.function]
            if actions[: 1 if takes_one else None] != [action for action, _ in steps]:
                return False
            if not steps:
                return True
            action, after = steps[self.expanded // _STATES_PER_SAMPLE % len(steps)]
            expected = claim.step(state, claim.operation_of(action), action.arguments)
        except Exception:
            return False
        return state_key(expected) == state_key(self.state(after))
