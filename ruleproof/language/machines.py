"""State machines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, Generic, TypeVar, overload

from ruleproof.language.errors import RuleproofError
from ruleproof.language.properties import Predicate, Property, can_be_predicate, shown
from ruleproof.language.theorems import Sizes, sizes_from

S = TypeVar("S")
M = TypeVar("M", bound="Machine[Any]")
Operation = Callable[..., object]


class _Symmetric:
    def __repr__(self) -> str:
        return "Symmetric"


Symmetric: Final = _Symmetric()
"""`Annotated[T, Symmetric]` is a finite type whose values are interchangeable, as workers are."""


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
    constraint: Predicate | None = None
    """Search only the states where this holds. A search that this cuts short is `bounded`."""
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
        if not all(map(_is_invariant, self.invariants)):
            raise RuleproofError("invariants are functions of the state; a formula goes in properties=")
        for each in (each for each in self.properties if not isinstance(each, Property)):
            raise RuleproofError(
                f"{shown(each)} is no property; properties are made by always, "
                "eventually, infinitely_often, leads_to, until, reachable, each_step or refines"
            )
        if not all(
            each is None or can_be_predicate(each) for each in (self.final, self.measure, self.constraint)
        ):
            raise RuleproofError("final=, measure= and constraint= each take a function of the state")
        if any(each not in self.operations for each in (*self.fair, *self.strongly_fair)):
            raise RuleproofError("fair= and strongly_fair= list only the machine's own operations")
        if self.max_depth is not None and not (isinstance(self.max_depth, int) and self.max_depth >= 0):
            raise RuleproofError(f"max_depth= takes a number of steps, not {self.max_depth!r}")


def _is_invariant(given: object) -> bool:
    if isinstance(given, Property):
        return given.form == "always" and callable(given.predicates[0])
    return can_be_predicate(given)


def refines(abstract: Machine[Any], *, by: Callable[..., object]) -> Property:
    """Seen through the retrieve function `by`, the machine behaves as `abstract` does.

    Each initial state is then one of `abstract`, and each step is a step of it or changes nothing.
    """
    if not isinstance(abstract, Machine):
        raise RuleproofError(f"refines takes a Machine, not {abstract!r}")
    return Property("refines", (by,), abstract=abstract)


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
