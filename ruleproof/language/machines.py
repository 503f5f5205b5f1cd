"""State machines, and the properties of their runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar, overload

from ruleproof.language.errors import RuleproofError
from ruleproof.language.theorems import Sizes, sizes_from

S = TypeVar("S")
M = TypeVar("M", bound="Machine[Any]")
Predicate = Callable[..., object]
Operation = Callable[..., object]


@dataclass(frozen=True)
class Property:
    """A statement about a machine's states or runs."""

    form: Literal["always", "reachable", "eventually", "infinitely_often", "leads_to"]
    predicates: tuple[Predicate, ...]
    meant_to_fail: bool = False

    def __post_init__(self) -> None:
        for predicate in self.predicates:
            if not callable(predicate):
                raise RuleproofError(f"{self.form} takes a function of the state, not {predicate!r}")


class SomeStates(list[Any]):
    """A list of only some of a machine's initial states. No search from them is complete."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Machine(Generic[S]):
    """States and the operations between them. Assign it to a module-level variable, which names it.

    An operation takes the state first and returns the next one, or `(state, result)`, or is a
    method that changes `self`. Its preconditions say when it is enabled, and its other parameters
    range over their types.
    """

    initial: S | list[S]
    """The first state, or a list of them."""
    operations: Sequence[Operation]
    invariants: Sequence[Predicate | Property] = ()
    """Predicates that hold in every reachable state. They need not be inductive."""
    properties: Sequence[Property] = ()
    final: Predicate | None = None
    """Accepts the states in which it is right that nothing is enabled."""
    fair: Sequence[Operation] = ()
    strongly_fair: Sequence[Operation] = ()
    measure: Callable[[S], int] | None = None
    """A natural number that falls with every step, which proves that runs end."""
    max_depth: int | None = None
    """How many steps from the start to search. A search that this cuts short is `bounded`."""
    at: Sizes = ()
    """The constants to check the machine at."""
    _meant_to_fail: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("operations", "invariants", "properties", "fair", "strongly_fair"):
            given = getattr(self, name)
            if not isinstance(given, Iterable):
                raise RuleproofError(f"a machine's {name} are a list: write {name}=[…]")
            object.__setattr__(self, name, tuple(given))
        object.__setattr__(self, "at", sizes_from(self.at))
        if not self.operations or not all(map(callable, self.operations)):
            raise RuleproofError("a machine needs a list of at least one operation, each a function")
        if isinstance(self.initial, list) and not self.initial:
            raise RuleproofError("a machine needs at least one initial state")
        if not all(callable(each) or _is_form(each, "always") for each in self.invariants):
            raise RuleproofError("invariants are functions of the state; reachable(…) goes in properties=")
        if not all(isinstance(each, Property) and each.form != "always" for each in self.properties):
            raise RuleproofError("properties are made by reachable, eventually, infinitely_often or leads_to")
        if not all(each is None or callable(each) for each in (self.final, self.measure)):
            raise RuleproofError("final= and measure= each take a function of the state")
        if any(each not in self.operations for each in (*self.fair, *self.strongly_fair)):
            raise RuleproofError("fair= and strongly_fair= list only the machine's own operations")
        if self.max_depth is not None and not (isinstance(self.max_depth, int) and self.max_depth >= 0):
            raise RuleproofError(f"max_depth= takes a number of steps, not {self.max_depth!r}")


def _is_form(value: object, form: str) -> bool:
    return isinstance(value, Property) and value.form == form


def reachable(goal: Predicate) -> Property:
    """Some run comes to a state where `goal` is true."""
    return Property("reachable", (goal,))


def eventually(goal: Predicate) -> Property:
    """Every fair run comes to a state where `goal` is true."""
    return Property("eventually", (goal,))


def infinitely_often(goal: Predicate) -> Property:
    """In every fair run, `goal` is true again and again."""
    return Property("infinitely_often", (goal,))


def leads_to(cause: Predicate, effect: Predicate) -> Property:
    """In every fair run, whenever `cause` is true, `effect` is true then or later."""
    return Property("leads_to", (cause, effect))


@overload
def refuted(claim: M) -> M: ...
@overload
def refuted(claim: Predicate | Property) -> Property: ...
def refuted(claim: Machine[Any] | Predicate | Property) -> Machine[Any] | Property:
    """Mark an invariant, a property or a whole machine as meant to fail."""
    if isinstance(claim, Machine):
        return replace(claim, _meant_to_fail=True)
    if isinstance(claim, Property):
        return replace(claim, meant_to_fail=True)
    return Property("always", (claim,), meant_to_fail=True)
