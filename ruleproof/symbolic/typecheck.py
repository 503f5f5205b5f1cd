"""The condition that a symbolic value lies within a type: the twin of `project.conformance`."""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.declarations.types.annotations import ANYTHING, Unchecked, Unresolved
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
)
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.logic import FALSE, TRUE, Term, boolean, integer, negate
from ruleproof.runtime.conformance import BUILT_IN_COLLECTIONS, checker, is_option, key_count
from ruleproof.runtime.enumeration import listed_values
from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.equality import content, equal
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.iteration import Stream, View, Visit, collect, iterate
from ruleproof.symbolic.orders import in_order
from ruleproof.symbolic.values import (
    UNBOUND,
    Keyed,
    Refusal,
    Seq,
    Span,
    Union,
    Unknown,
    Value,
    is_concrete,
    kind_of,
    lowered,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def require_type(ev: Evaluator, value: Value, expected: Type) -> None:
    if expected is not ANYTHING:
        ev.violate_if(negate(fits(ev, value, expected)))


def checked_lazily(ev: Evaluator, result: Value, expected: Type) -> Value:
    """A generator's items are checked as they are made."""
    element = expected.element if isinstance(expected, Opaque) else None
    if not isinstance(result, Stream) or element is None or element is ANYTHING:
        return result

    def checked(visit: Visit, item: Value) -> None:
        require_type(ev, item, element)
        visit(item)

    return Stream(lambda visit, promise: iterate(ev, result, partial(checked, visit), promise))


@cache
def _unreadable_part(expected: Type) -> Type | None:
    if isinstance(expected, Unresolved):
        return expected
    return next(
        filter(None, map(_unreadable_part, () if isinstance(expected, Record) else expected.parts())), None
    )


def fits(ev: Evaluator, value: Value, expected: Type) -> Term:
    if (part := _unreadable_part(expected)) is not None:
        fix = (
            "has bounds that cannot be checked"
            if isinstance(part, Unchecked)
            else "is not defined at run time"
        )
        raise Refusal(f"the type {part} {fix}; use a type that the module imports, with no type arguments")
    if expected.is_refined:
        return _fits(ev, value, expected)
    if is_concrete(value):
        return boolean(value is NotImplemented or value is UNBOUND or checker(expected)(value))
    key = fingerprint(value), expected
    if key[0] == CHANGEABLE:
        return _fits(ev, value, expected)
    if key not in ev.conformance:
        ev.conformance[key] = _fits(ev, value, expected)
    return ev.conformance[key]


def _where(ev: Evaluator, guard: Term, value: Value, expected: Type) -> Term:
    if expected.is_refined:  # A predicate may raise, and only runs on values that are there.
        return term_of(ev.branch(guard, lambda: lowered(fits(ev, value, expected)), lambda: True))
    return logic.either(negate(guard), fits(ev, value, expected))


def _fits(ev: Evaluator, value: Value, expected: Type) -> Term:
    if isinstance(value, Union):
        if expected.is_refined:
            return term_of(ev.each(value, lambda option: lowered(fits(ev, option, expected))))
        return logic.select(value.tag, [fits(ev, option, expected) for option in value.options])
    kind = kind_of(value)
    match expected:
        case Bool():
            return boolean(kind is bool)
        case Integer(domain):
            return logic.within(term_of(value), domain.low, domain.high) if issubclass(kind, int) else FALSE
        case Text():
            return boolean(issubclass(kind, str))
        case OneOf(options) if is_concrete(value):
            return boolean(any(is_option(value, option) for option in options))
        case OneOf(options):
            alike = [each for each in options if issubclass(kind, type(each))]
            return logic.any_of(equal(ev, value, option) for option in alike)
        case UnionType(options):
            return logic.any_of(fits(ev, value, option) for option in options)
        case Refined(base, predicate):
            accepted = ev.branch(
                fits(ev, value, base), lambda: lowered(ev.truth(ev.call(predicate, [value]))), lambda: False
            )
            return term_of(accepted)
        case Record(cls):
            return boolean(checker(expected)(value) if is_concrete(value) else issubclass(kind, cls))
        case Product(items) if issubclass(kind, tuple):
            sequence = sequences.compact(in_order(ev, _form(ev, value)))
            length = logic.equal(sequences.length_of(sequence), integer(len(items)))
            return logic.all_of(
                [length, *(_where(ev, length, *pair) for pair in zip(sequence.items, items, strict=False))]
            )
        case Collection() if issubclass(kind, expected.kind):
            return _collection_fits(ev, _form(ev, value), expected)
        case Opaque(_, classes) if issubclass(kind, classes):
            if expected.element is not None and isinstance(value, Span | View):
                return _contents_fit(ev, collect(ev, value), expected)
            is_inspected = kind in BUILT_IN_COLLECTIONS and expected.element is not None
            return _contents_fit(ev, _form(ev, value), expected) if is_inspected else TRUE
    return FALSE


def _form(ev: Evaluator, value: Value) -> Value:
    form = content(ev, value)
    if isinstance(form, Unknown):
        raise Refusal(f"the type of {form.why} cannot be checked")
    return form


def _collection_fits(ev: Evaluator, form: Seq | Keyed, expected: Collection) -> Term:
    parts = [_contents_fit(ev, form, expected)]
    if expected.length.low > 0 or expected.length.high < len(
        form.items if isinstance(form, Seq) else form.entries
    ):
        size = sequences.length_of(form) if isinstance(form, Seq) else keyed.size_of(form)
        parts.append(logic.within(size, expected.length.low, expected.length.high))
    if expected.is_total and isinstance(form, Keyed):
        keys = listed_values(expected.element)
        if keys is None or len(keys) != key_count(expected):
            raise Refusal(f"a total map needs a key type whose values can be listed, not {expected.element}")
        parts += [keyed.has(ev, form, key) for key in keys]
    return logic.all_of(parts)


def _contents_fit(ev: Evaluator, form: Seq | Keyed, expected: Collection | Opaque) -> Term:
    assert expected.element is not None
    if isinstance(form, Seq):
        return logic.all_of(
            _where(ev, guard, item, expected.element) for guard, item in sequences.pairs_of(form)
        )
    parts = [_where(ev, guard, key, expected.element) for guard, key, _ in form.entries]
    if expected.value is not None:
        parts += [_where(ev, guard, each, expected.value) for guard, _, each in form.entries]
    return logic.all_of(parts)
