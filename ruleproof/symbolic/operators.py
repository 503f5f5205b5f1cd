"""Truth, and the unary and binary operators on every kind of value."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, Any

from ruleproof import logic
from ruleproof.declarations.types.annotations import is_record
from ruleproof.language.maps import Map
from ruleproof.logic import TRUE, Term, boolean, integer, negate
from ruleproof.symbolic import fractions, integers, keyed, rationals, sequences
from ruleproof.symbolic.building import finished, guarded
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.iteration import View, collect, merged_kinds, snapshot
from ruleproof.symbolic.merging import rekinded
from ruleproof.symbolic.natively import is_inert, natively, tables_of
from ruleproof.symbolic.text import unknown_text
from ruleproof.symbolic.values import (
    Keyed,
    Ratio,
    Ref,
    Refusal,
    Seq,
    Span,
    Token,
    Union,
    Unknown,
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

Operator = type[ast.operator]
NAMES: dict[Operator, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.MatMult: "matmul"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
}
SET_OPERATIONS = {
    ast.BitOr: keyed.united,
    ast.BitAnd: keyed.intersected,
    ast.Sub: keyed.difference,
    ast.BitXor: keyed.symmetric_difference,
}
_MAPPING_UNIONS = ((Map, Map), (Map, dict), (dict, dict))
_UNARY: dict[type[ast.unaryop], str] = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}
_SAMPLES: dict[type, Any] = {int: 1, bool: True, str: "%s", Map: Map(), range: range(1)}
_LONGEST_REPETITION = 100_000
_ZERO = integer(0)


def truth(ev: Evaluator, value: Value) -> Term:
    if isinstance(value, Term):
        return value if value.is_bool else negate(logic.equal(value, _ZERO))
    if isinstance(value, Union):
        return term_of(ev.each(value, lambda option: lowered(truth(ev, option))))
    kind = kind_of(value)
    if method := own_method(kind, "__bool__"):
        result = ev.call(method, [value])
        return term_of(ev.each(result, lambda each: each if kind_of(each) is bool else ev.fail(TypeError)))
    if own_method(kind, "__len__") and not hasattr(kind, "__bool__"):
        return truth(ev, ev.call(len, [value]))
    if is_concrete(value):
        if not (
            is_inert(value)
            or is_record(kind)
            or callable(value)
            or kind.__module__ == "builtins"
            or kind is Map
        ):
            raise Refusal(f"the truth of a {kind.__name__} is not modelled")
        return boolean(value is NotImplemented or value)
    form = snapshot(ev, value) if isinstance(value, View) else content(ev, value)
    match form:
        case Seq(_, guards, _, length):
            return logic.any_of(guards) if length is None else logic.less(_ZERO, length)
        case Keyed():
            return logic.any_of(entry.guard for entry in form.entries)
        case Span():
            return logic.less(_ZERO, sequences.span_length(form))
        case Token(number) | Ratio(number):
            return truth(ev, number)
        case Unknown(_, why, length) if not issubclass(kind, BaseException):
            if length is None:
                raise Refusal(f"the truth of {why} is not modelled")
            return truth(ev, length)
    return TRUE


def unary(ev: Evaluator, kind: type[ast.unaryop], operand: Value) -> Value:
    def on_one(value: Value) -> Value:
        if method := own_method(kind_of(value), _UNARY[kind]):
            return ev.call(method, [value])
        if isinstance(value, Term):
            number = logic.scale(1 if kind is ast.UAdd else -1, value)
            return lowered(logic.add(number, integer(-1)) if kind is ast.Invert else number)
        if isinstance(value, Ratio) and kind is not ast.Invert:
            return rationals.product(value, 1 if kind is ast.UAdd else -1)
        if not hasattr(kind_of(value), _UNARY[kind]):
            ev.fail(TypeError)
        return natively(ev, getattr(operator, _UNARY[kind]), [value])

    return ev.each(operand, on_one)


def binary(ev: Evaluator, kind: Operator, a: Value, b: Value) -> Value:
    if type(a) is Term and type(b) in (Term, int):
        return integers.arithmetic(ev, kind, a, term_of(b))
    if isinstance(a, Union) or isinstance(b, Union):
        a, b = merged_kinds(ev, a), merged_kinds(ev, b)
        return ev.each(a, lambda x: ev.each(b, lambda y: _binary(ev, kind, x, y)))
    return _binary(ev, kind, a, b)


def overloaded(
    ev: Evaluator, forward: str, backward: str, a: Value, b: Value, otherwise: Callable[[], Value]
) -> Value:
    """Python's protocol: the left operand's method, then the right one's, until one is implemented."""
    left, right = kind_of(a), kind_of(b)
    attempts = [(own_method(left, forward), a, b), (own_method(right, backward), b, a)]
    is_comparison = not backward.startswith("__r")
    if left is not right and issubclass(right, left):
        if not is_comparison and attempts[1][0] is not None:
            raise Refusal("an operator between a class and its subclass is not modelled")
        attempts.reverse()
    elif left is right and not is_comparison:
        attempts.pop()

    def attempt(index: int) -> Value:
        if index == len(attempts):
            return otherwise()
        method, receiver, other = attempts[index]
        if method is None:
            name = forward if receiver is a else backward
            if not _declines(kind_of(receiver), name, kind_of(other)):
                raise Refusal(
                    f"mixing {kind_of(receiver).__name__}'s {name} with a class's own is not modelled"
                )
            return attempt(index + 1)
        result = ev.call(method, [receiver, other])
        return ev.each(result, lambda each: attempt(index + 1) if each is NotImplemented else each)

    return attempt(0)


def _declines(kind: type, name: str, other: type) -> bool:
    """Whether a built-in or generated method returns NotImplemented for an instance of `other`."""
    if getattr(kind, name, None) is getattr(object, name, None) or kind is type(None):
        return True
    is_plain_record = is_record(other) and not issubclass(other, tuple)
    return is_plain_record and kind is not other and kind is not str


def _binary(ev: Evaluator, kind: Operator, a: Value, b: Value) -> Value:
    name, left, right = NAMES[kind], kind_of(a), kind_of(b)
    function = getattr(operator, f"__{name}__")
    if own_method(left, f"__{name}__") or own_method(right, f"__r{name}__"):
        return overloaded(ev, f"__{name}__", f"__r{name}__", a, b, lambda: ev.fail(TypeError))
    is_flag = isinstance(a, Enum) or isinstance(b, Enum)
    if is_number(a) and is_number(b) and not (is_flag and name in ("and", "or", "xor")):
        return integers.arithmetic(ev, kind, term_of(a), term_of(b))
    if rationals.are_rational(a, b) and not (is_concrete(a) and is_concrete(b)):
        return fractions.arithmetic(ev, kind, a, b)
    x, y = (as_set(ev, each) if isinstance(each, View) else content(ev, each) for each in (a, b))
    if isinstance(x, Seq) and isinstance(y, Seq) and kind is ast.Add and _base(x) is _base(y):
        return fresh(ev, sequences.concatenated(_base(x), x, y))
    if kind is ast.Mult and ((isinstance(x, Seq) and is_number(b)) or (isinstance(y, Seq) and is_number(a))):
        return _repeated(ev, *((x, b) if isinstance(x, Seq) else (y, a)))
    if isinstance(x, Keyed) and isinstance(y, Keyed):
        are_sets = not (x.is_mapping or y.is_mapping)
        if (are_sets and kind in SET_OPERATIONS) or (
            kind is ast.BitOr and (x.kind, y.kind) in _MAPPING_UNIONS
        ):
            result = SET_OPERATIONS[kind](ev, x, y)
            return fresh(ev, rekinded(result, set) if isinstance(b, View) else result)
    if isinstance(a, type) and (isinstance(b, type) or b is None) and kind is ast.BitOr:
        return function(a, b)
    if kind is ast.Add and left is right is str and tables_of(ev, [a, b]) is None:
        return unknown_text()
    if _is_rejected(function, a, b):
        ev.fail(TypeError)
    return natively(ev, function, [a, b])


def _is_rejected(function: Callable[[Any, Any], object], a: Value, b: Value) -> bool:
    """Whether Python has no such operator for these classes, found by trying it on samples."""
    samples = []
    for value in (a, b):
        kind = kind_of(value)
        if kind in (tuple, list, set, frozenset, dict, type(None)) or kind in _SAMPLES:
            samples.append(_SAMPLES[kind] if kind in _SAMPLES else kind())
        elif is_record(kind) and not issubclass(kind, tuple):
            samples.append(object())
        else:
            return False
    try:
        function(*samples)
    except TypeError:
        return not isinstance(samples[0], str) or function is not operator.__mod__
    return False


def _base(sequence: Seq) -> type:
    return list if sequence.kind is list else tuple


def fresh(ev: Evaluator, form: Seq | Keyed) -> Value:
    """A new collection with this content."""
    return ev.new(form) if form.kind in (list, set, dict) else finished(form)


def as_set(ev: Evaluator, source: Value, kind: type = set) -> Keyed:
    """The elements of any iterable."""
    value = merged_kinds(ev, source)
    form = content(ev, value.mapping if isinstance(value, View) and value.part == "keys" else value)
    if isinstance(form, Keyed):
        return keyed.keys_as(kind, form) if form.is_mapping else rekinded(form, kind)
    return keyed.set_of(ev, kind, collect(ev, value))


def _repeated(ev: Evaluator, sequence: Seq, count: Value) -> Value:
    kind, most = _base(sequence), max(0, ev.path.facts.domain(term_of(count)).high)
    if most * len(sequence.items) > _LONGEST_REPETITION or (isinstance(count, Term) and most > 256):
        most = ev.unrolling
        ev.refuse_if(
            logic.less(integer(most), term_of(count)), f"{most} copies of the sequence", is_limit=True
        )
    pairs = [
        (logic.both(logic.less(integer(copy), term_of(count)), guard), item)
        for copy in range(most)
        for guard, item in sequences.pairs_of(sequence)
    ]
    return fresh(ev, guarded(kind, pairs, sequence.ordered))


def in_place(ev: Evaluator, kind: Operator, target: Value, operand: Value) -> Value:
    def on_one(value: Value) -> Value:
        cls = kind_of(value)
        if method := own_method(cls, f"__i{NAMES[kind]}__"):
            result = ev.call(method, [value, operand])
            return ev.each(
                result, lambda each: binary(ev, kind, value, operand) if each is NotImplemented else each
            )
        if cls not in (list, set, dict):
            return binary(ev, kind, value, operand)
        if (cls, kind) in ((list, ast.Add), (dict, ast.BitOr)):
            ev.call(ev.attribute(value, "extend" if cls is list else "update"), [operand])
        elif isinstance(operand, View):
            return binary(ev, kind, value, operand)
        else:
            ev.write(changeable(value), content(ev, merged_kinds(ev, binary(ev, kind, value, operand))))
        return value

    options = options_of(target)
    if all(type(each) in (Term, int, tuple, frozenset, Seq, Keyed) for each in options):
        return binary(ev, kind, target, operand)
    return ev.each(target, on_one)


def changeable(value: Value) -> Ref:
    if not isinstance(value, Ref):
        raise Refusal(
            f"this {kind_of(value).__name__} is shared between calls and changes; copy it, or pass it in"
        )
    return value
