"""What can be said of a machine's states, steps and runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Literal

from ruleproof.language.errors import RuleproofError

Predicate = Callable[..., object]
Form = Literal[
    "always", "eventually", "infinitely_often", "leads_to", "until", "&", "|", "~",
    "reachable", "each_step", "refines",
]  # fmt: skip

_NOT_TEMPORAL = ("reachable", "each_step", "refines")


def _is_a_word(given: object) -> bool:
    """Whether it is one of the toolkit's own functions and classes for writing machines."""
    homes = (__name__, "ruleproof.language.machines", "ruleproof.language.games")
    return isinstance(given, type | FunctionType) and given.__module__ in homes


def makes_formulas(given: object) -> bool:
    return _is_a_word(given) and isinstance(given, FunctionType)


def can_be_predicate(given: object) -> bool:
    return callable(given) and not _is_a_word(given)


def shown(given: object) -> str:
    return str(getattr(given, "__name__", None) or repr(given))


@dataclass(frozen=True)
class Property:
    """A statement about a machine's states, steps or runs. The temporal ones nest."""

    form: Form
    predicates: tuple[Predicate | Property, ...]
    meant_to_fail: bool = False
    abstract: object = None
    """The machine that `refines` names."""

    def __post_init__(self) -> None:
        for part in self.predicates:
            if not isinstance(part, Property):
                if not can_be_predicate(part):
                    raise RuleproofError(f"{self.form} takes a function of the state, not {shown(part)}")
            elif self.form in _NOT_TEMPORAL:
                raise RuleproofError(f"{self.form} takes a function, not a formula")
            elif part.form in _NOT_TEMPORAL:
                raise RuleproofError(f"{part.form}(…) is no part of a formula; list it on its own")
            elif part.meant_to_fail:
                raise RuleproofError("refuted(…) goes around a whole property; to negate a part, use ~")

    def __and__(self, other: Predicate | Property) -> Property:
        return Property("&", (self, other))

    def __rand__(self, other: Predicate) -> Property:
        return Property("&", (other, self))

    def __or__(self, other: Predicate | Property) -> Property:
        return Property("|", (self, other))

    def __ror__(self, other: Predicate) -> Property:
        return Property("|", (other, self))

    def __invert__(self) -> Property:
        return Property("~", (self,))

    def __bool__(self) -> bool:
        raise RuleproofError("formulas are joined by &, | and ~, not by `and`, `or` and `not`")


def reachable(goal: Predicate) -> Property:
    """Some run comes to a state where `goal` is true."""
    return Property("reachable", (goal,))


def always(goal: Predicate | Property) -> Property:
    """In every fair run, `goal` is true now and at all later times."""
    return Property("always", (goal,))


def eventually(goal: Predicate | Property) -> Property:
    """Every fair run comes to a state where `goal` is true."""
    return Property("eventually", (goal,))


def infinitely_often(goal: Predicate | Property) -> Property:
    """In every fair run, `goal` is true again and again."""
    return Property("infinitely_often", (goal,))


def leads_to(cause: Predicate | Property, effect: Predicate | Property) -> Property:
    """In every fair run, whenever `cause` is true, `effect` is true then or later.

    If `effect` is an `until`, it is true then.
    """
    return Property("leads_to", (cause, effect))


def until(meanwhile: Predicate | Property, goal: Predicate | Property) -> Property:
    """Every fair run comes to a state where `goal` is true, and before that `meanwhile` is true."""
    return Property("until", (meanwhile, goal))


def each_step(relation: Predicate) -> Property:
    """`relation(before, after)` is true of every step."""
    return Property("each_step", (relation,))
