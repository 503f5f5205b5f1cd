"""The keys with which other callers may have filled a cache: any equal ones of the declared types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from fractions import Fraction
from functools import partial
from types import FunctionType

from ruleproof import logic
from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.annotations import ANYTHING, record_type
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.cases import terms_in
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


def require_fixed_classes(
    ev: Evaluator, values: Sequence[Value], declared: Sequence[types.Type | None]
) -> None:
    _rebuilt_row(ev, values, declared, lowered)


def for_equal_keys(
    ev: Evaluator,
    values: Sequence[Value],
    declared: Sequence[types.Type | None],
    run: Callable[[Sequence[Value]], Value],
) -> Value:
    """What `run` gives for any values of the declared types that are equal to these.

    A free variable decides whether each 0 or 1 is a `bool`, and is dropped if it makes no difference. In a
    concrete number it mostly cancels at once, so a few symbolic ones are first split into 0, 1 and the rest.
    """
    unknown: dict[Term, None] = {}

    def note(number: Term) -> Value:
        if not number.is_constant and ev.flow.path.facts.truth(logic.within(number, 0, 1)) is not False:
            unknown[number] = None
        return lowered(number)

    def split(terms: list[Term], known: dict[Term, Term | None]) -> Value:
        if not terms:
            return _as_integers_or_booleans(ev, values, declared, known, run)
        zero, one, other = (
            partial(split, terms[1:], {**known, terms[0]: each}) for each in (ZERO, ONE, None)
        )
        is_zero, is_one = logic.equal(terms[0], ZERO), logic.equal(terms[0], ONE)
        return ev.flow.branch(is_zero, zero, lambda: ev.flow.branch(is_one, one, other))

    _rebuilt_row(ev, values, declared, note)
    return split(list(unknown) if len(unknown) <= _MOST_SPLIT else [], {})


def _as_integers_or_booleans(
    ev: Evaluator,
    values: Sequence[Value],
    declared: Sequence[types.Type | None],
    known: dict[Term, Term | None],
    run: Callable[[Sequence[Value]], Value],
) -> Value:
    """`known` has the value of some terms, or None for one that is neither 0 nor 1."""
    first, mark = len(ev.choices.variables), len(ev.flow.checks)

    def either(number: Term) -> Value:
        value = known.get(number, number)
        if value is None or ev.flow.path.facts.truth(is_small := logic.within(value, 0, 1)) is False:
            return lowered(number)
        is_bool = logic.both(is_small, ev.choices.unknown("a bool in a cache", None))
        return merge(is_bool, lowered(logic.equal(value, ONE)), lowered(value))

    given = _rebuilt_row(ev, values, declared, either)
    flags = ev.choices.variables[first:]
    result = run(given)
    if flags and ev.flow.handler is None and len(ev.choices.variables) == first + len(flags):
        roots = [*terms_in({}, result), *(check.when for check in ev.flow.checks[mark:])]
        if set(flags).isdisjoint(logic.postorder(roots)):
            ev.choices.forget(first)
    return result


def _rebuilt_row(
    ev: Evaluator, values: Sequence[Value], declared: Sequence[types.Type | None], change: _Change
) -> list[Value]:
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
        return change(logic.as_int(term_of(value)))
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


def _alternatives(declared: types.Type) -> list[types.Type]:
    if isinstance(declared, types.Union | types.Refined):
        return [each for part in declared.parts() for each in _alternatives(part)]
    return [declared]


def _narrowed(declared: types.Type, cls: type) -> types.Type:
    """The one alternative of the type whose values can equal an instance of the class."""
    _require_plain(cls)
    if declared is RECEIVER:
        return ANYTHING
    rivals = [
        (each, other)
        for each in _alternatives(declared)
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
