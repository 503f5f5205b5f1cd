"""The variables that are not inputs. A claim must hold whatever values they take."""

from __future__ import annotations

from collections.abc import Sequence

from ruleproof.logic import TRUE, Domain, Term, flag, variable
from ruleproof.symbolic.state.heap import Heap, Store
from ruleproof.symbolic.state.values import Value


class Choices:
    def __init__(self, heap: Heap, *, covers_orders: bool) -> None:
        self._heap = heap
        self.covers_orders = covers_orders
        """Whether free variables may stand for the order of a set."""
        self.variables: list[Term] = []
        self.picks: list[tuple[Value, Store]] = []
        """The values that CPython is free to pick too, which a replay needs. An order is listed as None."""

    def unknown(self, name: str, domain: Domain | None) -> Term:
        """A new variable, which is a Boolean if it has no domain."""
        self.variables.append(flag(name) if domain is None else variable(name, domain))
        return self.variables[-1]

    def add(self, variables: Sequence[Term]) -> None:
        self.variables += variables or [TRUE]  # Even a choice of one keeps a call from being summarized.

    def forget(self, count: int) -> None:
        """Keep only the first `count` variables."""
        del self.variables[count:]

    def position(self, count: float) -> Term:
        """A free choice of one among `count` positions."""
        self.picks.append((None, {}))
        return self.unknown(f"order{len(self.variables)}", Domain(0, count - 1))

    def picked(self, value: Value) -> Value:
        """Note what a free choice gives."""
        self.picks.append((value, self._heap.snapshot()))
        return value
