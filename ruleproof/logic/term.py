"""The node type. Equal terms are one object, so `is` compares them and sharing is free."""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterable
from enum import Enum, auto
from operator import attrgetter
from typing import Any

from ruleproof.budget import METER
from ruleproof.logic.domain import ANY_TRUTH, Domain


class Op(Enum):
    """What a node computes from its `args` and its `data`."""

    CONSTANT = auto()  # data
    VARIABLE = auto()  # data is a name, for people only
    NOT = auto()
    AND = auto()
    AT_MOST = auto()  # args[0] <= data
    EQUAL = auto()  # args[0] == data
    ITE = auto()
    SELECT = auto()  # args[1:][args[0]], or the last of them if the index is out of range
    LINEAR = auto()  # data is (offset, factors); a Boolean argument counts as 0 or 1
    MULTIPLY = auto()
    DIVIDE = auto()  # floors; 0 for a zero divisor
    MODULO = auto()  # has the divisor's sign; 0 for a zero divisor
    BITWISE = auto()  # data is "&", "|" or "^"; both arguments are finite
    FLOAT = auto()  # data is an Operation on floats, which `floats` describes
    CALL = auto()  # data is a Routine; has no value of its own
    OUTPUT = auto()  # output number data of the call args[0]
    FIRST = auto()  # data is (routine, count): the least i where routine(i, *args) holds, else count
    SUM = auto()  # data is (routine, count): the sum of routine(i, *args) for i below count
    APPLY = auto()  # data is a Symbol: a function that is known by its axioms

    __hash__ = object.__hash__


# Reading a member of an enum is slow before Python 3.12, so the builders use these names.
CONSTANT, NOT, AND, AT_MOST, EQUAL = Op.CONSTANT, Op.NOT, Op.AND, Op.AT_MOST, Op.EQUAL
ITE, SELECT, LINEAR = Op.ITE, Op.SELECT, Op.LINEAR

_serials = itertools.count()
_STEPS_PER_TERM = 10


class Term:
    __slots__ = ("args", "data", "domain", "is_bool", "is_constant", "op", "opposite", "serial")

    def __init__(self, op: Op, args: tuple[Term, ...], data: Any, domain: Domain | None) -> None:
        METER.steps += _STEPS_PER_TERM
        self.op = op
        self.args = args
        self.data = data
        self.is_bool = domain is None
        self.is_constant = op is CONSTANT
        self.domain = ANY_TRUTH if domain is None else domain
        self.serial = next(_serials)
        self.opposite: Term | None = None
        """This is a Boolean term's negation, once that has been made."""

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value until an engine gives it one")

    def __repr__(self) -> str:
        return f"<{self.op.name.lower()} #{self.serial} {'' if self.data is None else self.data}>"


TRUE = Term(Op.CONSTANT, (), True, None)
FALSE = Term(Op.CONSTANT, (), False, None)
TRUE.domain, FALSE.domain = Domain(1, 1), Domain(0, 0)
TRUE.opposite, FALSE.opposite = FALSE, TRUE

_interned: dict[object, Term] = {}


def known(op: Op, args: tuple[Term, ...], data: Any = None) -> Term | None:
    """Return the node if it has been made before, which saves working out its domain."""
    return _interned.get((op, args, data))


def node(op: Op, args: tuple[Term, ...], data: Any = None, domain: Domain | None = None) -> Term:
    """Return the one node of this form. It is Boolean if it has no domain."""
    if domain is not None and domain.low == domain.high:
        return integer(domain.low)
    key = (op, args, data)
    term = _interned.get(key)
    if term is None:
        term = _interned[key] = Term(op, args, data, domain)
    return term


def integer(value: int) -> Term:
    term = _interned.get(value)
    if term is None:
        value = int(value)
        term = _interned[value] = Term(Op.CONSTANT, (), value, Domain(value, value))
    return term


def boolean(value: object) -> Term:
    return TRUE if value else FALSE


def variable(name: str, domain: Domain) -> Term:
    """Return a new integer variable, or a constant if the domain leaves no choice."""
    return integer(domain.low) if domain.low == domain.high else Term(Op.VARIABLE, (), name, domain)


def flag(name: str, domain: Domain = ANY_TRUTH) -> Term:
    """Return a new Boolean variable, or a constant if the domain leaves no choice."""
    return boolean(domain.low) if domain.low == domain.high else Term(Op.VARIABLE, (), name, None)


def tightened(term: Term, domain: Domain) -> Term:
    """Record that `term` lies in `domain` whatever its variables are."""
    term.domain = term.domain.meet(domain)
    return integer(term.domain.low) if term.domain.low == term.domain.high else term


def terms_made() -> int:
    return len(_interned)


def postorder(roots: Iterable[Term], skip: Container[Term] = ()) -> list[Term]:
    """Return each node under `roots` once, after its arguments, not descending into `skip`."""
    seen: set[Term] = set()
    level = set(roots)
    while level := {term for term in level if term not in skip} if skip else level:
        seen |= level
        level = set(itertools.chain.from_iterable(map(_ARGS, level))) - seen
    METER.steps += len(seen)
    return sorted(seen, key=by_age)


_ARGS = attrgetter("args")
by_age = attrgetter("serial")
"""This sorts arguments before the nodes that use them, which are always younger."""
