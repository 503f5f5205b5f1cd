"""The keys with which other callers may have filled a cache: any equal ones of the declared types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from fractions import Fraction
from functools import partial
from types import FunctionType

from ruleproof import logic
from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.model import ANYTHING
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.equality import are_unrelated
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.likeness import may_be_equal_but_unlike
from ruleproof.symbolic.state.classes import has_plain_equality, is_value_record
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, choose, merge, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    ONE,
    ZERO,
    Refusal,
    Value,
    class_of,
    is_concrete,
    lowered,
    term_of,
)
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.records import fields_in, record_of
from ruleproof.symbolic.values.sequences import Seq

RECEIVER = types.Opaque("self")
"""The type of a method's `self`, whose class no annotation needs to give."""

_MOST_SPLIT = 2
_ATOMS = (int, bool, str, bytes, Fraction, type(None), FunctionType)
_NUMBERS = (int, float, complex, Fraction)
_Types = Sequence[types.Type | None]
_Run = Callable[[Sequence[Value]], Value]
_Change = Callable[[Term], Value]


def _require_plain(cls: type) -> None:
    """Refuse a class that has instances which are equal although their parts differ, as 0.0 and -0.0 do."""
    is_known = cls in (*_ATOMS, tuple, frozenset, Map) or issubclass(cls, Enum | type) or is_value_record(cls)
    if not (is_known and has_plain_equality(cls)):
        raise Refusal(f"a {cls.__name__} is not modelled in the key of a cache")


def _outline(ev: Evaluator, key: Value) -> Hashable:
    """The classes of a key and of all its parts, each at its place."""
    found = set()
    for option in (each for each in options_of(key) if each is not ABSENT):
        _require_plain(cls := class_of(option))
        parts = () if cls in _ATOMS else form_of(ev, option).places()
        found.add((cls, frozenset((place, _outline(ev, part)) for place, part in parts)))
    return frozenset(found)


def require_alike_if_equal(ev: Evaluator, key: Value, earlier: dict[Hashable, Value]) -> None:
    """`earlier` has one key of each outline that a cache has seen, and gets this one if it is new."""
    if (outline := _outline(ev, key)) not in earlier:
        if may_be_equal_but_unlike([key, *earlier.values()]):
            raise Refusal("a cache may take this key for an equal one of another class, as 1 for True")
        earlier[outline] = key


def canonical(ev: Evaluator, values: Sequence[Value], declared: _Types) -> list[Value]:
    """An equal key that has no `bool` for an `int`. The declared types must fix all its other classes."""
    return _rebuilt_row(ev, values, declared, lambda number: lowered(logic.as_int(number)))


def require_canonical(ev: Evaluator, values: Sequence[Value], declared: _Types) -> None:
    def checked(number: Term) -> Value:
        if number.is_bool:
            raise Refusal("a cache may take this bool for an equal int; convert it with int(…)")
        return lowered(number)

    _rebuilt_row(ev, values, declared, checked)


def for_equal_keys(
    ev: Evaluator, key: Sequence[Value], declared: _Types, run: _Run, new_flag: Callable[[], Term]
) -> Value:
    """What `run` gives for any values of the declared types that are equal to the canonical key.

    A new flag decides whether each 0 or 1 is a `bool`. In a concrete number it mostly cancels at once, so a
    few symbolic ones are first split into 0, 1 and the rest.
    """
    unknown: dict[Term, None] = {}

    def may_be_bool(number: Term) -> bool:
        return ev.flow.path.facts.truth(logic.within(number, 0, 1)) is not False

    def note(number: Term) -> Value:
        if not number.is_constant and may_be_bool(number):
            unknown[number] = None
        return lowered(number)

    def either(known: dict[Term, Term | None], number: Term) -> Value:
        if (value := known.get(number, number)) is None or not may_be_bool(value):
            return lowered(number)
        is_bool = logic.both(logic.within(value, 0, 1), new_flag())
        return merge(is_bool, lowered(logic.equal(value, ONE)), lowered(value))

    def split(terms: list[Term], known: dict[Term, Term | None]) -> Value:
        """`known` has the value of some terms, or None for one that is neither 0 nor 1."""
        if not terms:
            return run(_rebuilt_row(ev, key, declared, partial(either, known)))
        zero, one, other = (
            partial(split, terms[1:], {**known, terms[0]: each}) for each in (ZERO, ONE, None)
        )
        is_zero, is_one = logic.equal(terms[0], ZERO), logic.equal(terms[0], ONE)
        return ev.flow.branch(is_zero, zero, lambda: ev.flow.branch(is_one, one, other))

    _rebuilt_row(ev, key, declared, note)
    return split(list(unknown) if len(unknown) <= _MOST_SPLIT else [], {})


def _rebuilt_row(ev: Evaluator, values: Sequence[Value], declared: _Types, change: _Change) -> list[Value]:
    pairs = zip(values, declared, strict=True)
    return [value if each is None else _rebuilt(ev, value, each, change) for value, each in pairs]


def _rebuilt(ev: Evaluator, value: Value, declared: types.Type, change: _Change) -> Value:
    """The value with `change` applied where it is declared as `int`. Its type must fix every other class."""
    if isinstance(value, Union):
        options = [_rebuilt(ev, each, declared, change) for each in value.options]
        is_same = all(new is old for new, old in zip(options, value.options, strict=True))
        return value if is_same else choose(value.tag, options)
    cls = class_of(value)
    declared = _narrowed(declared, cls)
    if isinstance(declared, types.Integer):
        return change(term_of(value))
    if is_value_record(cls):
        fields, of = fields_in(ev, value), record_type(cls).fields
        return record_of(
            cls, {n: _rebuilt(ev, each, of.get(n, ANYTHING), change) for n, each in fields.items()}
        )
    form, inner = form_of(ev, value), (*declared.parts(), ANYTHING, ANYTHING)
    if isinstance(form, Seq):
        form = form.compact() if (is_product := isinstance(declared, types.Product)) else form
        items = [
            _rebuilt(ev, item, inner[min(at, len(inner) - 1) if is_product else 0], change)
            for at, item in enumerate(form.items)
        ]
        return Seq(cls, form.guards, tuple(items), form.count, form.ordered).lowered()
    if isinstance(form, Keyed):
        entries = [
            Entry(guard, _rebuilt(ev, key, inner[0], change), _rebuilt(ev, each, inner[1], change))
            for guard, key, each in form.entries
        ]
        listed = {entry.key: entry for entry in entries[: len(form.known)] if is_concrete(entry.key)}
        rest = (
            entry for at, entry in enumerate(entries) if at >= len(form.known) or not is_concrete(entry.key)
        )
        return Keyed(cls, listed, tuple(rest)).lowered()
    return value


def _narrowed(declared: types.Type, cls: type) -> types.Type:
    """The one alternative of the type whose values can equal an instance of the class."""
    _require_plain(cls)
    if declared is RECEIVER:
        return ANYTHING
    rivals = [
        (each, other)
        for each in types.alternatives_in(declared)
        for other in types.outline(each)
        if not (isinstance(other, type) and are_unrelated(cls, other))
    ]
    if len(rivals) == 1 and (
        rivals[0][1] is cls or (cls is bool and isinstance(rivals[0][0], types.Integer))
    ):
        return rivals[0][0]
    is_ambiguous = issubclass(cls, _NUMBERS) or (issubclass(cls, (tuple, str)) and cls not in (tuple, str))
    if is_ambiguous or any(other not in (cls, None) for _, other in rivals):
        raise Refusal(
            f"a cache may take this {cls.__name__} for an equal key of another class; "
            "annotate the parameter with one class, as in `int` or `tuple[int, ...]`"
        )
    return ANYTHING
