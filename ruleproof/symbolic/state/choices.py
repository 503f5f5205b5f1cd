"""The variables that are not inputs. A claim must hold whatever values they take."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from random import Random

from ruleproof.logic import TRUE, Domain, Term, flag, variable
from ruleproof.logic.symbols import Symbol
from ruleproof.symbolic.state.heap import Heap, Store
from ruleproof.symbolic.state.values import Refusal, Value


class Choices:
    def __init__(self, heap: Heap, *, covers_orders: bool) -> None:
        self._heap = heap
        self.covers_orders = covers_orders
        """Whether free variables may stand for the order of a set."""
        self.variables: list[Term] = []
        self.picks: list[tuple[Value, Store]] = []
        """The values that CPython is free to pick too, which a replay needs. An order is listed as None."""
        self.ties: set[Term] = set()
        """The variables that say which of several tied items of a set comes first."""
        self.free: list[Term] = []
        """The variables that stand for a call of `choose`. A real call can make any of their picks."""
        self.unordered_dicts = 0
        """How often a dict has been read whose order is defined, but not known."""
        self._knows_order = True
        self.recent_ties: dict[Hashable, Term] = {}
        self._repeated_ties: dict[Hashable, Term] = {}
        self._bound: tuple[Term, ...] = ()
        self._dice: Random | None = None

    def settle_by(self, dice: Random) -> None:
        """Make each free choice at random, so that the evaluation is one run. It then proves nothing."""
        self._dice = dice

    def unknown(self, name: str, domain: Domain | None) -> Term:
        """A new variable, which is a Boolean if it has no domain."""
        if self._bound and (domain is None or domain.low < domain.high):
            self.variables.append(Symbol("choice", domain)(*self._bound))
        else:
            self.variables.append(flag(name) if domain is None else variable(name, domain))
        return self.variables[-1]

    @contextmanager
    def under(self, variables: Sequence[Term]) -> Iterator[None]:
        """In here, code runs for each value of these bound variables, and each run has its own choices."""
        outer, self._bound = self._bound, (*self._bound, *variables)
        try:
            yield
        finally:
            self._bound = outer

    def require_single_run(self) -> None:
        """For code that makes a variable by other means, which would be the same in every run."""
        if self._bound:
            raise Refusal("this is not modelled for each item of a collection of any size")

    def add(self, variables: Sequence[Term]) -> None:
        self.require_single_run()
        self.variables += variables or [TRUE]  # Even a choice of one keeps a call from being summarized.

    def forget(self, count: int) -> None:
        """Keep only the first `count` variables."""
        del self.variables[count:]

    def position(self, count: float) -> Term:
        """A free choice of one among `count` positions."""
        self.picks.append((None, {}))
        positions = Domain(0, count - 1)
        if self._dice is not None and positions.is_finite:
            positions = Domain.of([self._dice.randrange(int(count))])
        return self.unknown(f"order{len(self.variables)}", positions)

    def pick(self, count: float) -> Term:
        self.free.append(found := self.position(count))
        return found

    def is_in_order(self, cls: type, ordered: bool) -> bool:
        """Whether a set or a mapping is read in a known order. Its entries may be `ordered`."""
        ordered = ordered and self._knows_order
        self.unordered_dicts += cls is dict and not ordered
        return ordered

    @contextmanager
    def forgetting_order(self) -> Iterator[None]:
        """In here every dict is read as if its order were not known."""
        outer, self._knows_order = self._knows_order, False
        try:
            yield
        finally:
            self._knows_order = outer

    def tie(self, count: int, where: Hashable) -> Term:
        """Which of so many tied items comes first. `where` tells one tie of an evaluation from another."""
        if (found := self._repeated_ties.pop(where, None)) is None:
            self.ties.add(found := self.position(count))
            self.recent_ties[where] = found
        return found

    @contextmanager
    def repeating_ties(self) -> Iterator[None]:
        """For code that starts by running again what made the `recent_ties`, on the very same sets."""
        self._repeated_ties = dict(self.recent_ties)
        try:
            yield
        finally:
            self._repeated_ties = {}

    def picked(self, value: Value) -> Value:
        """Note what a free choice gives."""
        self.picks.append((value, self._heap.snapshot()))
        return value
