"""The comparison operators, `in` among them, with classes' own methods taken into account."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from decimal import Decimal
from enum import EnumType, Flag
from typing import Any

from ruleproof import logic
from ruleproof.logic import FALSE, Term, negate
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.equality import equal, identical, is_plain_constant, ordering, require_valid
from ruleproof.symbolic.datamodel.kind import Kind, Relation, form_of
from ruleproof.symbolic.operations import operators
from ruleproof.symbolic.operations.iteration import first_match, merged_collections, merged_operands
from ruleproof.symbolic.state.classes import own_method, require_plain_items
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.unions import Union, classes_of, nominal_classes_of, options_of
from ruleproof.symbolic.state.values import (
    Ref,
    Refusal,
    Value,
    class_of,
    is_concrete,
    lowered,
    plain,
    term_of,
)
from ruleproof.symbolic.values import floats, keyed
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.views import View

METHODS: dict[Relation, tuple[str, str]] = {
    ast.Eq: ("__eq__", "__eq__"),
    ast.NotEq: ("__ne__", "__ne__"),
    ast.Lt: ("__lt__", "__gt__"),
    ast.LtE: ("__le__", "__ge__"),
    ast.Gt: ("__gt__", "__lt__"),
    ast.GtE: ("__ge__", "__le__"),
}
_ON_INTEGERS: dict[Relation, Callable[[int, int], bool]] = {
    relation: getattr(operator, names[0]) for relation, names in METHODS.items()
}


def compare(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Value:
    if relation is ast.Is or relation is ast.IsNot:
        result = identical(ev, a, b)
    elif relation is ast.In or relation is ast.NotIn:
        result = contains(ev, b, a)
    elif type(a) is int and type(b) is int and ev.equations is None:
        return _ON_INTEGERS[relation](a, b)
    elif (_needs_dispatch(relation, a) or _needs_dispatch(relation, b)) and not _is_abstract_set(a, b):
        a, b = merged_operands(ev, a, b)
        return ev.flow.each(a, lambda x: ev.flow.each(b, lambda y: _dispatch(ev, relation, x, y)))
    elif _may_be_nan(a) or _may_be_nan(b):
        a, b = floats.as_one_term(ev, a, b)
        return ev.flow.each(a, lambda x: ev.flow.each(b, lambda y: lowered(_with_nan(ev, relation, x, y))))
    else:
        result = _built_in(ev, relation, a, b)
    return lowered(negate(result) if relation is ast.IsNot or relation is ast.NotIn else result)


def _may_be_nan(value: Value) -> bool:
    return type(value) not in (Term, int) and not nominal_classes_of([value]).isdisjoint((float, Decimal))


def _with_nan(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Term:
    x, y = form_of(ev, a), form_of(ev, b)
    for kind in (x, y):
        if (answer := kind.compare(ev, relation, x, y)) is not None:
            return answer
    return _built_in(ev, relation, a, b)


def _needs_dispatch(relation: Relation, value: Value) -> bool:
    if type(value) is Term or type(value) is int:
        return False
    is_equality = relation is ast.Eq or relation is ast.NotEq
    classes = nominal_classes_of([value])
    names = ("__eq__", "__ne__") if is_equality else METHODS[relation]
    return any(
        own_method(cls, name)
        or (issubclass(cls, set | frozenset) and not is_equality)
        or cls.__name__.startswith("dict_")
        for cls in classes
        for name in names
    )


def _is_abstract_set(*operands: Value) -> bool:
    """Whether an abstract collection meets a built-in set, which has no methods of a user's."""
    others = [each for each in operands if not isinstance(each, Abstract)]
    return len(others) == 1 and nominal_classes_of(others) <= {set, frozenset}


def _dispatch(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Value:
    forward, backward = METHODS[relation]
    left, right = class_of(a), class_of(b)
    if own_method(left, forward) or own_method(right, backward):
        return operators.overloaded(ev, forward, backward, a, b, lambda: _unimplemented(ev, relation, a, b))
    if relation is ast.NotEq and (own_method(left, "__eq__") or own_method(right, "__eq__")):
        if issubclass(left, tuple) or issubclass(right, tuple):
            raise Refusal("!= on a NamedTuple ignores its own __eq__; write `not a == b`")
        return lowered(negate(ev.truth(_dispatch(ev, ast.Eq, a, b))))
    if any(isinstance(each, View) and each.part == "values" for each in (a, b)):
        raise Refusal("`.values()` is compared by identity; make it a set or a sorted list first")
    x, y = (each.as_operand(ev) if isinstance(each, View) else form_of(ev, each) for each in (a, b))
    if isinstance(x, Keyed) and isinstance(y, Keyed) and not (x.is_mapping or y.is_mapping):
        if relation is ast.Eq or relation is ast.NotEq:
            return lowered(_built_in(ev, relation, x, y))
        inner, outer = (x, y) if relation in (ast.Lt, ast.LtE) else (y, x)
        is_strict = relation in (ast.Lt, ast.Gt)
        is_whole = keyed.is_subset(ev, outer, inner) if is_strict else FALSE
        return lowered(logic.both(keyed.is_subset(ev, inner, outer), negate(is_whole)))
    return lowered(_built_in(ev, relation, x if isinstance(a, View) else a, y if isinstance(b, View) else b))


def _unimplemented(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Value:
    if relation is not ast.Eq and relation is not ast.NotEq:
        ev.flow.fail(TypeError)
    if class_of(a) is class_of(b):
        raise Refusal("an __eq__ that declines its own class is not modelled")
    return relation is ast.NotEq


def _built_in(ev: Evaluator, relation: Relation, a: Value, b: Value) -> Term:
    if any(isinstance(each, Ref) for each in options_of(a)):  # Here an object is asked about itself too.
        ev.flow.each(a, lambda option: require_valid(ev, option))
    if relation is ast.Eq and ev.equations is not None:
        is_reached = logic.all_of([ev.flow.path.term, *(negate(each.when) for each in ev.flow.checks)])
        ev.equations.append((is_reached, a, b))
    if relation is ast.Eq or relation is ast.NotEq:
        return equal(ev, a, b) if relation is ast.Eq else negate(equal(ev, a, b))
    if relation is ast.Gt or relation is ast.GtE:
        a, b = b, a
    result, raises = ordering(ev, a, b, relation is ast.LtE or relation is ast.GtE)
    ev.flow.fail_if(raises, TypeError)
    return result


def contains(ev: Evaluator, container: Value, item: Value) -> Term:
    if type(container) in (tuple, frozenset) and (found := _in_constant(container, item)) is not None:
        return found
    is_look_up = isinstance(container, Union) and container.is_table and is_concrete(item)
    options = container if is_look_up else merged_collections(ev, container)
    return ev.flow.test_each(options, lambda option: _contains(ev, plain(option), item))


def _in_constant(container: Any, item: Value) -> Term | None:
    """A look-up in a table, where CPython's `==` can be asked about each row."""
    if not isinstance(item, Union):
        return None

    def of_rows() -> list[Term] | None:
        is_plain = all(map(is_plain_constant, (container, *item.options)))
        return [logic.boolean(row in container) for row in item.options] if is_plain else None

    return item.answer((contains, fingerprint(container)), of_rows)


def _contains(ev: Evaluator, container: Value, item: Value) -> Term:
    if isinstance(container, Abstract):
        return container.contains(ev, item)
    if method := own_method(class_of(container), "__contains__"):
        return ev.truth(ev.call(method, [container, item]))
    if isinstance(container, Flag):
        return term_of(run_concretely(ev, Flag.__contains__, [container, item]))
    if isinstance(container, Stream) or own_method(class_of(container), "__iter__"):
        require_plain_items(class_of(container))
        return term_of(
            first_match(ev, container, lambda each: equal(ev, item, each), lambda _: True, lambda: False)
        )
    if isinstance(container, EnumType) and issubclass(container, Flag):
        raise Refusal("`in` is not modelled for a Flag class, which also holds combinations of its members")
    if isinstance(container, EnumType) and classes_of([item]) != {container}:  # Pythons differ on any other.
        raise Refusal(f"`in` is modelled here only for a {container.__name__}")
    form = form_of(ev, container)
    found = item.is_within(ev, form) if isinstance(item, Kind) else None
    return form.contains(ev, item) if found is None else found
