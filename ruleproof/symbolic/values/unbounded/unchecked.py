"""Keeps a new record out of the sorts until its invariants have been checked.

A value that a sort gives is taken to be valid, and so is the argument of a call that stands as its contract.
If the record under check got there, its invariant would prove itself. A merge copies a record, so identity
does not tell. Of its class, only what has a name already and its own parts are let through.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.symbolic.state.classes import is_ill_typed
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.values import (
    Ref,
    Refusal,
    Symbolic,
    Value,
    is_concrete,
    lifted,
    nominal_class_of,
)

_under_check: list[Value] = []


@contextmanager
def checking(record: Value) -> Iterator[None]:
    _under_check.append(record)
    try:
        yield
    finally:
        _under_check.pop()


@contextmanager
def in_another_proof() -> Iterator[None]:
    """A callee's own claim has nothing to do with the records that its caller is making."""
    outer, _under_check[:] = list(_under_check), []
    try:
        yield
    finally:
        _under_check[:] = outer


def require_checked(value: Value) -> None:
    """Raises `Refusal` if the value, which is no union, may be a record that has not passed its check."""
    if is_concrete(value) and is_ill_typed(value):
        raise Refusal(f"a constant {type(value).__name__} has a field outside its type")
    for record in _under_check:
        cls = nominal_class_of(record)
        is_named = isinstance(value, Symbolic) and value.generality > 0
        may_be_it = nominal_class_of(value) is cls and record_type(cls).invariants and not is_named
        if may_be_it and fingerprint(value) not in set(map(fingerprint, _parts(record))) - {CHANGEABLE}:
            raise Refusal(f"the invariant of {cls.__name__} takes the new record into data of any size")


def _parts(value: Value) -> Iterator[Value]:
    is_compound = isinstance(value, Symbolic | tuple) or is_record(type(value))
    if is_compound and not isinstance(value, Ref) and (form := lifted(value)) is not None:
        for part in form.parts():
            yield part
            yield from _parts(part)
