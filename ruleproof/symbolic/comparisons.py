"""The comparison operators, `in` among them, with classes' own methods taken into account."""

from __future__ import annotations

import ast
from dataclasses import is_dataclass
from enum import EnumType
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import FALSE, Term, negate
from ruleproof.symbolic import contracts, keyed, operators, rationals, sequences
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.equality import content, equal, identical, is_plain_row, is_understood
from ruleproof.symbolic.fingerprints import fingerprint
from ruleproof.symbolic.iteration import Stream, View, first_match, merged_kinds, snapshot
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.ordering import ordering
from ruleproof.symbolic.values import (
    Keyed,
    Ref,
    Refusal,
    Span,
    Union,
    Value,
    is_concrete,
    is_number,
    kind_of,
    lowered,
    options_of,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Relation = type[ast.cmpop]
METHODS: dict[Relation, tuple[str, str]] = {
    ast.Eq: ("__eq__", "__eq__"),
    ast.NotEq: ("__ne__", "__ne__"),
    ast.Lt: ("__lt__", "__gt__"),
    ast.LtE: ("__le__", "__ge__"),
    ast.Gt: ("__gt__", "__lt__"),
    ast.GtE: ("__ge__", "__le__"),
}


def compare(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Value:
    if relation is ast.Is or relation is ast.IsNot:
        result = identical(ev, a, b)
    elif relation is ast.In or relation is ast.NotIn:
        result = contains(ev, b, a)
    elif _needs_dispatch(relation, a) or _needs_dispatch(relation, b):
        return ev.each(
            merged_kinds(ev, a),
            lambda x: ev.each(merged_kinds(ev, b), lambda y: _dispatch(ev, relation, x, y)),
        )
    else:
        result = _built_in(ev, relation, a, b)
    return lowered(negate(result) if relation is ast.IsNot or relation is ast.NotIn else result)


def _needs_dispatch(relation: Relation, value: Value) -> bool:
    if type(value) is Term or type(value) is int:
        return False
    is_equality = relation is ast.Eq or relation is ast.NotEq
    kinds = set(map(kind_of, value.options)) if isinstance(value, Union) else (kind_of(value),)
    names = ("__eq__", "__ne__") if is_equality else METHODS[relation]
    return any(
        own_method(kind, name)
        or (issubclass(kind, set | frozenset) and not is_equality)
        or kind.__name__.startswith("dict_")
        for kind in kinds
        for name in names
    )


def _dispatch(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Value:
    forward, backward = METHODS[relation]
    left, right = kind_of(a), kind_of(b)
    if own_method(left, forward) or own_method(right, backward):
        return operators.overloaded(ev, forward, backward, a, b, lambda: _unimplemented(ev, relation, a, b))
    if relation is ast.NotEq and (own_method(left, "__eq__") or own_method(right, "__eq__")):
        if issubclass(left, tuple) or issubclass(right, tuple):
            raise Refusal("!= on a NamedTuple ignores its own __eq__; write `not a == b`")
        return lowered(negate(ev.truth(_dispatch(ev, ast.Eq, a, b))))
    if any(isinstance(each, View) and each.part == "values" for each in (a, b)):
        raise Refusal("`.values()` is compared by identity; make it a set or a sorted list first")
    x, y = (operators.as_set(ev, each) if isinstance(each, View) else content(ev, each) for each in (a, b))
    if all(isinstance(each, Keyed) and not each.is_mapping for each in (x, y)):
        if relation is ast.Eq or relation is ast.NotEq:
            return lowered(_built_in(ev, relation, x, y))
        inner, outer = (x, y) if relation in (ast.Lt, ast.LtE) else (y, x)
        is_strict = relation in (ast.Lt, ast.Gt)
        is_whole = keyed.is_subset(ev, outer, inner) if is_strict else FALSE
        return lowered(logic.both(keyed.is_subset(ev, inner, outer), negate(is_whole)))
    return lowered(_built_in(ev, relation, x if isinstance(a, View) else a, y if isinstance(b, View) else b))


def _unimplemented(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Value:
    if relation is not ast.Eq and relation is not ast.NotEq:
        ev.fail(TypeError)
    if kind_of(a) is kind_of(b):
        raise Refusal("an __eq__ that declines its own class is not modelled")
    return relation is ast.NotEq


def _built_in(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Term:
    if any(isinstance(each, Ref) and is_dataclass(each.kind) for each in options_of(a)):
        # A generated comparison is a public method, before which the invariants must hold.
        ev.each(a, lambda each: contracts.guarded(ev, each, lambda: None, is_new=False))
    if relation is ast.Eq and ev.equations is not None:
        is_reached = logic.all_of([ev.path.term, *(negate(when) for when, _ in ev.events)])
        ev.equations.append((is_reached, a, b))
    if relation is ast.Eq or relation is ast.NotEq:
        return equal(ev, a, b) if relation is ast.Eq else negate(equal(ev, a, b))
    if relation is ast.Gt or relation is ast.GtE:
        a, b = b, a
    result, raises = ordering(ev, a, b, relation is ast.LtE or relation is ast.GtE)
    ev.fail_if(raises, TypeError)
    return result


def contains(ev: Evaluator, container: Value, item: Value) -> Term:
    if type(container) in (tuple, frozenset) and (found := _in_constant(container, item)) is not None:
        return found
    is_look_up = isinstance(container, Union) and container.is_table and is_concrete(item)
    options = container if is_look_up else merged_kinds(ev, container)
    return term_of(ev.each(options, lambda option: lowered(_contains(ev, option, item))))


def _in_constant(container: Value, item: Value) -> Term | None:
    """A look-up in a table, where CPython's `==` can be asked about each row."""
    if type(item) is not Union:
        return None
    key = contains, fingerprint(container)
    if key not in item.answers and all(map(is_plain_row, (container, *item.options))):
        item.answers[key] = logic.select(item.tag, [logic.boolean(row in container) for row in item.options])
    return item.answers.get(key)


def _contains(ev: Evaluator, container: Value, item: Value) -> Term:
    if method := own_method(kind_of(container), "__contains__"):
        return ev.truth(ev.call(method, [container, item]))
    if isinstance(container, range | Span):
        span = sequences.span_of(container)
        return term_of(ev.each(item, lambda each: lowered(_in_span(span, each))))
    if kind_of(container) is str:
        return term_of(natively(ev, str.__contains__, [container, item]))
    if isinstance(container, Stream) or own_method(kind_of(container), "__iter__"):
        return term_of(
            first_match(ev, container, lambda each: equal(ev, item, each), lambda _: True, lambda: False)
        )
    is_keys = isinstance(container, View) and container.part == "keys"
    form = content(ev, container.mapping if is_keys else container)
    if isinstance(form, Keyed):
        keyed.require_findable(ev, item)
        return keyed.has(ev, form, item)
    if isinstance(container, EnumType) or (isinstance(container, View) and container.part == "items"):
        return _in_checked(ev, container, item)
    return _among(ev, container, item)


def _among(ev: Evaluator, container: Value, item: Value) -> Term:
    pairs = sequences.pairs_of(snapshot(ev, container))
    return logic.any_of(logic.both(guard, equal(ev, item, each)) for guard, each in pairs)


def _in_checked(ev: Evaluator, container: Value, item: Value) -> Term:
    """These two look at their operand's class first, and differently from one Python to the next."""
    wanted = container if isinstance(container, EnumType) else tuple
    if not all(kind_of(each) is wanted for each in (options_of(item))):
        raise Refusal(f"`in` is modelled here only for a {wanted.__name__}")
    return _among(ev, container, item)


def _in_span(span: Span, item: Value) -> Term:
    if is_number(item):
        return sequences.span_has(span, logic.as_int(term_of(item)))
    if rationals.is_fraction(item):
        whole = rationals.floor(item)
        return logic.both(logic.equal(*rationals.aligned([item, whole])[0]), sequences.span_has(span, whole))
    if issubclass(kind := kind_of(item), float) or own_method(kind, "__eq__") or not is_understood(kind):
        raise Refusal("`in range(…)` is modelled for integers")
    return FALSE
