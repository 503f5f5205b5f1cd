"""The limits of the toolkit and of the interpreter, and how far an evaluation has gone toward them."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Type
from ruleproof.logic import TRUE, Domain
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.events import LongLoop
from ruleproof.symbolic.state.flow import Flow, Thunk
from ruleproof.symbolic.state.values import Refusal, Value

_DEEPEST_CALLS = 300
_MOST_ROUNDS = 200_000
MOST_DIGITS = sys.int_info.default_max_str_digits
_TOO_LONG = 10**MOST_DIGITS
_SAFE_HEIGHT = 100
"""So many nested calls fit into Python's usual 1,000 frames, even with a few wrappers around each."""

Instantiation = tuple[tuple[object, Type], ...]
"""For each type variable with constraints, the one that it stands for."""


class Premise(NamedTuple):
    """One parameter's members are among another's keys. If both are one mapping, those of each value are."""

    inner: str
    outer: str

    def holds(self, arguments: Mapping[str, Any]) -> bool:
        inner = arguments[self.inner]
        sets = inner.values() if self.inner == self.outer else [inner]
        return all(each <= frozenset(arguments[self.outer]) for each in sets)


@dataclass(frozen=True)
class Limits:
    """What the toolkit chose, as opposed to what the spec says."""

    length: int = 4
    """The most items in a collection whose type sets no bound."""
    growth: tuple[str, ...] = ()
    """The parts of a native state that a search has outgrown, each as often as it has."""
    unrolling: int = 8
    """How often a loop or a recursion may repeat when the inputs decide whether it does."""
    inlined: int = 300
    """The most terms of one call that native code repeats in place."""
    has_few_keys: bool = False
    """Whether the integers and tokens in an input's sets and keys come from a few values."""
    has_any_keys: bool = False
    """Whether a state's sets and mappings are rows of entries with any keys, where those cannot be listed."""
    has_ordered_dicts: bool = False
    """Whether a dict among the inputs is a row of entries in its own order, which is slower than slots."""
    follows_ties: bool = False
    """Whether `max` and `min` over a large set give any of the items that tie, as in a machine's steps."""
    texts: tuple[str, ...] = ()
    """If there are any, each string among the inputs is one of these."""
    letters: int = 0
    """The most letters in a string whose length is free. With 0, a string among the inputs is a token."""
    alphabet: int = sys.maxunicode
    """The highest code point in such a string."""
    is_generic: bool = False
    """Whether a type variable without constraints is any type. Otherwise it is `int`."""
    instantiation: Instantiation = ()
    is_any_size: bool = False
    """Whether collections, strings and recursive records have any size, and proved functions are lemmas."""
    unfoldings: int = 1
    """How often a recursive function is then unfolded at a call."""
    inducts_unasked: bool = False
    """Whether a theorem is then assumed for the parts of its arguments, without a call of itself."""
    is_natural: bool = False
    """Whether the subject is then also proved never to give a negative number."""
    summed: str | None = None
    """A parameter of the subject, if that is then also proved to be a sum over it."""
    premise: Premise | None = None
    """The subject is then proved only for arguments that meet this, which gives a lemma and no verdict."""
    guessed_results: Literal["likely", "extreme"] | None = None
    """What is then tried as an implicit function's result, besides what its equations give."""
    is_modular: bool = True
    """Whether a costly function then stands as its contract, which may say less than its body."""

    def room(self, part: str, sizes: Sequence[int]) -> int:
        """The size that a part has come to, of those that it takes in turn."""
        return sizes[min(self.growth.count(part), len(sizes) - 1)]

    @property
    def depth(self) -> int:
        """How often a recursive type is unfolded."""
        return 1 + self.length.bit_length() // 2 + (self.length > 2)


class Limiter:
    """Counts calls and rounds of loops, and cuts a path off where it passes a limit."""

    def __init__(self, flow: Flow, limits: Limits, budget: Budget, assumptions: Assumptions) -> None:
        self._flow, self.limits, self.budget, self._assumptions = flow, limits, budget, assumptions
        self.height = 0
        """How deep the calls that the running one has made so far were nested."""
        self.depth = 0
        """How many calls are running."""
        self._conditional_calls: dict[object, int] = {}

    def charge_to(self, budget: Budget) -> None:
        self.budget = budget

    def call(self, function: object, action: Thunk) -> Value:
        """Run a call, unless it is too deep in a recursion whose depth the inputs decide."""
        self.budget.spend()
        is_conditional = self._flow.path.depth > 0
        if self.depth >= _DEEPEST_CALLS:
            raise Refusal(f"calls nest more than {_DEEPEST_CALLS} deep here, and may never end")
        if (running := self._conditional_calls.get(function, 0)) and is_conditional:
            most = max(self.limits.unrolling, Limits.unrolling * self.limits.is_any_size)
            if running >= most:
                self._flow.refuse_if(TRUE, f"{most} recursive calls", is_limit=True)
        self.depth += 1
        self._conditional_calls[function] = running + is_conditional
        outer, self.height = self.height, 0
        try:
            return action()
        finally:
            self.depth -= 1
            self._conditional_calls[function] -= is_conditional
            self.note_height(self.height + 1)
            if outer > self.height:
                self.height = outer

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """In here `height` starts at 0, and afterwards it is as it was."""
        outer, self.height = self.height, 0
        try:
            yield
        finally:
            self.height = outer

    def note_height(self, height: int = _SAFE_HEIGHT + 1) -> None:
        """Note that CPython nests so many calls here, although a summary or an induction may skip them.

        By default it is any number of them.
        """
        if height > self.height:
            self.height = height
        if height > _SAFE_HEIGHT:
            self._assumptions.assume("the recursion stays within Python's recursion limit")

    def note_digits(self, domain: Domain) -> None:
        """Note that an integer of this domain is converted to or from decimal text."""
        if domain.low <= -_TOO_LONG or domain.high >= _TOO_LONG:
            self._assumptions.assume(f"no integer's text passes Python's limit of {MOST_DIGITS:,} digits")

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
            reason = f"{self.limits.unrolling} rounds of the loop"
            self._flow.record(TRUE, LongLoop(reason, self._flow.place, is_limit=True))
        if rounds >= _MOST_ROUNDS:
            reason = f"this loop runs more than {_MOST_ROUNDS:,} times, and may never end"
            self._flow.record(TRUE, LongLoop(reason, self._flow.place))
