"""`<` and `<=` on built-in values and ordered dataclasses. These run no user's code."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, boolean, integer
from ruleproof.symbolic import rationals
from ruleproof.symbolic.building import fixed
from ruleproof.symbolic.classes import compared_fields, own_method
from ruleproof.symbolic.equality import content, equal, family_of, is_understood
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.sequences import compact, length_of
from ruleproof.symbolic.values import (
    UNORDERED,
    Refusal,
    Seq,
    Struct,
    Union,
    Unknown,
    Value,
    is_number,
    kind_of,
    term_of,
)


def ordering(flow: Flow, a: Value, b: Value, or_equal: bool) -> tuple[Term, Term]:
    """Whether `a < b` (or `a <= b`), and whether asking raises TypeError."""
    if isinstance(a, Union) or isinstance(b, Union):
        chosen = a if isinstance(a, Union) else b
        rows = [ordering(flow, *((o, b) if chosen is a else (a, o)), or_equal) for o in chosen.options]
        return logic.select(chosen.tag, [row[0] for row in rows]), logic.select(
            chosen.tag, [row[1] for row in rows]
        )
    left, right = kind_of(a), kind_of(b)
    if any(
        own_method(kind, name) for kind in (left, right) for name in ("__lt__", "__le__", "__gt__", "__ge__")
    ):
        raise Refusal("a class's own ordering is modelled only where < or > is written out; pass key=")
    if is_number(a) and is_number(b):
        return (logic.at_most if or_equal else logic.less)(term_of(a), term_of(b)), FALSE
    if rationals.are_rational(a, b):
        return (logic.at_most if or_equal else logic.less)(*rationals.aligned([a, b])[0]), FALSE
    if {left, right} == {Fraction, float}:
        raise Refusal("ordering a Fraction and a float is not modelled; make both fractions")
    if isinstance(a, str | int | float) and isinstance(b, str | int | float):
        return _concrete_ordering(operator.le if or_equal else operator.lt, a, b)
    if (isinstance(a, Term) and isinstance(b, float)) or (isinstance(b, Term) and isinstance(a, float)):
        return _mixed_ordering(a, b, or_equal), FALSE
    x, y = content(flow, a), content(flow, b)
    if family_of(left) == family_of(right):
        if isinstance(x, Seq) and isinstance(y, Seq):
            return _lexicographic(flow, x, y, or_equal)
        if (
            isinstance(x, Struct)
            and isinstance(y, Struct)
            and (names := compared_fields(left, "__lt__")) is not None
        ):
            first, second = (fixed(tuple, [each.fields[name] for name in names]) for each in (x, y))
            return _lexicographic(flow, first, second, or_equal)
        if issubclass(left, str | set | frozenset) or isinstance(x, Unknown) or isinstance(y, Unknown):
            raise Refusal(f"ordering {left.__name__} values here is not modelled; order by a number")
    if not (is_understood(left) and is_understood(right)):
        raise Refusal(f"ordering a {left.__name__} and a {right.__name__} is not modelled")
    return FALSE, TRUE


def _concrete_ordering(relation: Callable[[Any, Any], object], a: object, b: object) -> tuple[Term, Term]:
    if a != a or b != b:
        raise Refusal("NaN has no order")
    try:
        return boolean(relation(a, b)), FALSE
    except TypeError:
        return FALSE, TRUE


def _mixed_ordering(a: Value, b: Value, or_equal: bool) -> Term:
    """An integer against a float, which Python compares exactly."""
    real = a if isinstance(a, float) else b
    if real - real != 0:
        return _concrete_ordering(operator.lt, *((real, 0) if real is a else (0, real)))[0]
    numerator, denominator = real.as_integer_ratio()
    scaled = logic.scale(denominator, b if real is a else a)
    sides = (integer(numerator), scaled) if real is a else (scaled, integer(numerator))
    return (logic.at_most if or_equal else logic.less)(*sides)


def _lexicographic(flow: Flow, a: Seq, b: Seq, or_equal: bool) -> tuple[Term, Term]:
    if not (a.ordered and b.ordered):
        raise Refusal(UNORDERED)
    a, b = compact(a), compact(b)
    result, raises = (logic.at_most if or_equal else logic.less)(length_of(a), length_of(b)), FALSE
    rows: Sequence[tuple[Term, Term, Value, Value]] = list(
        zip(a.guards, b.guards, a.items, b.items, strict=False)
    )
    for in_a, in_b, x, y in reversed(rows):
        differs = logic.all_of([in_a, in_b, logic.negate(equal(flow, x, y))])
        if differs is not FALSE:
            smaller, fails = ordering(flow, x, y, False)
            result, raises = logic.ite(differs, smaller, result), logic.ite(differs, fails, raises)
    return result, raises
