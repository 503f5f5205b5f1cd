"""The limits that the toolkit chose, and how far an evaluation has gone toward them."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ruleproof.budget import Budget
from ruleproof.logic import TRUE
from ruleproof.symbolic.state.flow import Flow, Thunk
from ruleproof.symbolic.state.values import Refusal, Value

_DEEPEST_CALLS = 300
_MOST_ROUNDS = 200_000


@dataclass(frozen=True)
class Limits:
    """What the toolkit chose, as opposed to what the spec says."""

    length: int = 4
    """The most items in a collection whose type sets no bound."""
    bits: int = 15
    """The width of an unbounded integer in a native state."""
    unrolling: int = 8
    """How often a loop or a recursion may repeat when the inputs decide whether it does."""
    inlined: int = 300
    """The most terms of one call that native code repeats in place."""
    has_few_keys: bool = False
    """Whether the integers and tokens in an input's sets and keys come from a few values."""

    @property
    def depth(self) -> int:
        """How often a recursive type is unfolded."""
        return 1 + self.length.bit_length() // 2 + (self.length > 2)


class Limiter:
    """Counts calls and rounds of loops, and cuts a path off where it passes a limit."""

    def __init__(self, flow: Flow, limits: Limits, budget: Budget) -> None:
        self._flow, self.limits, self.budget = flow, limits, budget
        self.depth = 0
        """How many calls are running."""
        self.generators = 0
        """How many generators are being consumed."""
        self._conditional_calls: Counter[object] = Counter()

    def charge_to(self, budget: Budget) -> None:
        self.budget = budget

    def call(self, function: object, action: Thunk) -> Value:
        """Run a call, unless it is too deep in a recursion whose depth the inputs decide."""
        self.budget.spend()
        is_conditional = self._flow.path.depth > 0
        if self.depth >= _DEEPEST_CALLS:
            raise Refusal(f"calls nest more than {_DEEPEST_CALLS} deep here, and may never end")
        if is_conditional and self._conditional_calls[function] >= self.limits.unrolling:
            self._flow.refuse_if(TRUE, f"{self.limits.unrolling} recursive calls", is_limit=True)
        self.depth += 1
        self._conditional_calls[function] += is_conditional
        try:
            return action()
        finally:
            self.depth -= 1
            self._conditional_calls[function] -= is_conditional

    def run_generator(self, action: Callable[[], object]) -> None:
        self.generators += 1
        try:
            action()
        finally:
            self.generators -= 1

    def repeat(
        self, done: object, body: Callable[[int], object], test: Callable[[], object] = lambda: None
    ) -> None:
        """Run `test` and `body` until every path has jumped to `done`, or is cut off."""

        def rounds() -> None:
            conditional = 0
            for index in itertools.count():
                before = self._flow.path
                test()
                self.require_progress(index, conditional)
                body(index)
                conditional += self._flow.path is not before

        self._flow.block(done, rounds)

    def require_progress(self, rounds: int, conditional_rounds: int) -> None:
        """Stop a loop that has gone on for as long as this evaluation allows."""
        self.budget.spend()
        if conditional_rounds >= self.limits.unrolling:
            self._flow.refuse_if(TRUE, f"{self.limits.unrolling} rounds of the loop", is_limit=True)
        if rounds >= _MOST_ROUNDS:
            raise Refusal(f"this loop runs more than {_MOST_ROUNDS:,} times, and may never end")
