"""Truth, and the unary and binary operators: a class's own methods first, then the kinds, then CPython."""

from __future__ import annotations

import ast
import operator
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.classes import is_library, is_record
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, boolean, negate
from ruleproof.symbolic.datamodel.cases import MOST_CASES
from ruleproof.symbolic.datamodel.concretize import is_inert, run_concretely, tables_of
from ruleproof.symbolic.datamodel.indexes import as_size, require_modest
from ruleproof.symbolic.datamodel.kind import Kind, Operator, form_of
from ruleproof.symbolic.operations.formatting import joined_lazily, joined_text
from ruleproof.symbolic.operations.iteration import merged_collections, merged_operands
from ruleproof.symbolic.operations.templates import interpolated
from ruleproof.symbolic.operations.widening import Moment
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of, nominal_classes_of, options_of
from ruleproof.symbolic.state.values import (
    ZERO,
    Refusal,
    Value,
    Wrapped,
    as_value,
    class_of,
    is_concrete,
    is_number,
    plain,
    require_ref,
    term_of,
)
from ruleproof.symbolic.values import floats, integers
from ruleproof.symbolic.values.letters import Letters
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.text import Token
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.arrays import MOST_LISTED, as_array
from ruleproof.symbolic.values.unbounded.strings import String
from ruleproof.symbolic.values.views import View

NAMES: dict[Operator, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.MatMult: "matmul"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
}
UNARY: dict[type[ast.unaryop], str] = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}
_ON_INTEGERS: dict[Operator, Callable[[int, int], int]] = {
    op: getattr(operator, NAMES[op]) for op in (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
}
"""These cannot fail on two integers, if the second is not zero."""
_MOST_JOINED = 32
_SAMPLES: dict[type, Any] = {int: 1, bool: True, str: "%s", Map: Map(), range: range(1)}


def truth(ev: Evaluator, value: Value) -> Term:
    if type(value) is bool:
        return TRUE if value else FALSE
    if isinstance(value, Term):
        return value if value.is_bool else negate(logic.equal(value, ZERO))
    if isinstance(value, Wrapped):
        return truth(ev, value.content)
    if isinstance(value, Union):
        return ev.flow.test_each(value, ev.truth)
    if isinstance(value, Abstract):
        return value.truth(ev)
    cls = class_of(value)
    if method := own_method(cls, "__bool__"):
        result = _asked(ev, method, value)
        return term_of(
            ev.flow.each(result, lambda each: each if class_of(each) is bool else ev.flow.fail(TypeError))
        )
    if own_method(cls, "__len__") and not hasattr(cls, "__bool__"):
        return truth(ev, _asked(ev, len, value))
    if not is_concrete(value):
        return form_of(ev, value).truth(ev)
    if not (
        is_inert(value) or is_record(cls) or callable(value) or cls.__module__ == "builtins" or cls is Map
    ):
        raise Refusal(f"the truth of a {cls.__name__} is not modelled")
    if value is NotImplemented and sys.version_info >= (3, 14):
        ev.flow.fail(TypeError)
    return boolean(value is NotImplemented or value)


def _asked(ev: Evaluator, function: Value, value: Value) -> Value:
    """How often `and`, `or` and `not` ask for a truth depends on CPython's compiler, so it must not show."""
    before = Moment(ev.heap, ())
    result = ev.call(function, [value])
    if before.written():
        raise Refusal("a `__bool__` or `__len__` that changes something is not modelled in a test of truth")
    return result


def unary(ev: Evaluator, op: type[ast.unaryop], operand: Value) -> Value:
    def on_one(value: Value) -> Value:
        if method := own_method(class_of(value), UNARY[op]):
            return ev.call(method, [value])
        if not hasattr(class_of(value), UNARY[op]):
            ev.flow.fail(TypeError)
        result = form_of(ev, value).unary(ev, op)
        return run_concretely(ev, getattr(operator, UNARY[op]), [value]) if result is None else result

    return ev.flow.each(operand, lambda each: on_one(plain(each)))


def binary(ev: Evaluator, op: Operator, a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int and b and op in _ON_INTEGERS:
        return _ON_INTEGERS[op](a, b)
    if type(a) in (Term, int) and type(b) in (Term, int) and op is not ast.Div:
        return integers.arithmetic(ev, op, term_of(a), term_of(b))
    if isinstance(a, Union) or isinstance(b, Union):
        if op is ast.Add and _are_many_strings(ev, a, b):
            return joined_lazily(ev, [a, b])
        a, b = floats.as_one_term(ev, *merged_operands(ev, a, b))
        return ev.flow.each(a, lambda x: ev.flow.each(b, lambda y: _binary(ev, op, x, y)))
    return _binary(ev, op, a, b)


def _are_many_strings(ev: Evaluator, a: Value, b: Value) -> bool:
    """A loop that adds one of a few strings in each round would multiply the rows of their table."""
    most = _MOST_JOINED if ev.limiter.limits.letters else MOST_CASES
    is_large = len(options_of(a)) * len(options_of(b)) > most and ev.outliner is None
    return is_large and nominal_classes_of([a, b]) == {str}


def _binary(ev: Evaluator, op: Operator, a: Value, b: Value) -> Value:
    if isinstance(a, Wrapped) or isinstance(b, Wrapped):
        classes = classes_of([plain(a), plain(b)])
        # A class's own method would get the object itself, and `%` may show it or hand it back.
        if all(is_library(each.__module__) for each in classes) and not (op is ast.Mod and str in classes):
            return binary(ev, op, plain(a), plain(b))
    name, left, right = NAMES[op], class_of(a), class_of(b)
    function = getattr(operator, f"__{name}__")
    if own_method(left, f"__{name}__") or own_method(right, f"__r{name}__"):
        return overloaded(ev, f"__{name}__", f"__r{name}__", a, b, lambda: ev.flow.fail(TypeError))
    if op is ast.Div and is_number(a) and is_number(b):
        return floats.true_quotient(ev, *(logic.as_int(term_of(each)) for each in (a, b)))
    x, y = form_of(ev, a), form_of(ev, b)
    if op is ast.Mult and ev.limiter.limits.is_any_size:
        x, y = _repeatable(ev, x, b), _repeatable(ev, y, a)
    for kind in sorted((x, y), key=lambda each: -each.generality):
        if (result := kind.binary(ev, op, x, y)) is not None:
            return result
    if isinstance(a, type) and (isinstance(b, type) or b is None) and op is ast.BitOr:
        return as_value(function(a, b))
    if op is ast.Add and left is right is str and tables_of(ev, [a, b]) is None:
        return joined_text(ev, [a, b])
    if op is ast.Mod and type(a) is str and tables_of(ev, [b]) is None:
        return interpolated(ev, a, b)
    text, count = (a, b) if left is str else (b, a)
    if op is ast.Mult and type(text) is str and isinstance(count, Term) and tables_of(ev, [count]) is None:
        return Letters.lift(text).repeated(ev, as_size(ev, count)).lowered()
    if _is_rejected(function, a, b):
        ev.flow.fail(TypeError)
    if op is ast.Pow or (op is ast.Mult and any(issubclass(cls, str | bytes) for cls in (left, right))):
        require_modest(ev, a if op is ast.Mult and issubclass(left, int) else b)
    return run_concretely(ev, function, [a, b])


def _repeatable(ev: Evaluator, form: Kind, count: Value) -> Kind:
    """A sequence that may be repeated any number of times has any length."""
    if not (isinstance(count, Term) and count.domain.high > MOST_LISTED):
        return form
    return (
        as_array(ev, form)
        if isinstance(form, Seq)
        else String.converted(form)
        if type(form) in (Token, Letters) and form.cls is str
        else form
    )


def overloaded(
    ev: Evaluator, forward: str, backward: str, a: Value, b: Value, otherwise: Callable[[], Value]
) -> Value:
    """Python's protocol: the left operand's method, then the right one's, until one is implemented."""
    left, right = class_of(a), class_of(b)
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
            if not _declines(class_of(receiver), name, class_of(other)):
                raise Refusal(
                    f"mixing {class_of(receiver).__name__}'s {name} with a class's own is not modelled"
                )
            return attempt(index + 1)
        result = ev.call(method, [receiver, other])
        return ev.flow.each(result, lambda each: attempt(index + 1) if each is NotImplemented else each)

    return attempt(0)


def _declines(cls: type, name: str, other: type) -> bool:
    """Whether a built-in or generated method returns NotImplemented for an instance of `other`."""
    if getattr(cls, name, None) is getattr(object, name, None) or cls is type(None):
        return True
    is_plain_record = is_record(other) and not issubclass(other, tuple)
    return is_plain_record and cls is not other and cls is not str


def _is_rejected(function: Callable[[Any, Any], object], a: Value, b: Value) -> bool:
    """Whether Python has no such operator for these classes, found by trying it on samples."""
    samples = []
    for value in (a, b):
        cls = class_of(value)
        if cls in (tuple, list, set, frozenset, dict, type(None)) or cls in _SAMPLES:
            samples.append(_SAMPLES[cls] if cls in _SAMPLES else cls())
        elif is_record(cls) and not issubclass(cls, tuple):
            samples.append(object())
        else:
            return False
    try:
        function(*samples)
    except TypeError:
        return not isinstance(samples[0], str) or function is not operator.__mod__
    return False


def in_place(ev: Evaluator, op: Operator, target: Value, operand: Value) -> Value:
    def on_one(value: Value) -> Value:
        cls = class_of(value)
        if method := own_method(cls, f"__i{NAMES[op]}__"):
            result = ev.call(method, [value, operand])
            return ev.flow.each(
                result, lambda each: binary(ev, op, value, operand) if each is NotImplemented else each
            )
        # CPython does not let a subclass of `int` repeat a sequence in place.
        is_derived = op is ast.Mult and issubclass(cls, int) and cls not in (int, bool)
        if is_derived and any(issubclass(each, Sequence) for each in classes_of([operand])):
            raise Refusal(f"`*=` of a {cls.__name__} by a sequence is not modelled; use `*`")
        # CPython asks the operand before it extends or repeats a list.
        reflected = f"__r{NAMES[op]}__"
        if cls in (list, deque) and any(
            own_method(each, reflected) for each in nominal_classes_of([operand])
        ):
            raise Refusal(f"changing a list in place by an object with its own {reflected} is not modelled")
        if op is ast.Add and cls in (list, deque):
            ev.call(ev.attribute(value, "extend"), [operand])
        elif op is ast.BitOr and cls in (dict, defaultdict, OrderedDict):
            ev.call(ev.attribute(value, "update"), [operand])
        elif not hasattr(cls, f"__i{NAMES[op]}__") or isinstance(operand, View):
            return binary(ev, op, value, operand)
        elif cls not in (list, set, Counter):
            raise Refusal(f"this operator changes a {cls.__name__} in place, which is not modelled")
        else:
            ref, result = require_ref(value), merged_collections(ev, binary(ev, op, value, operand))
            ev.heap.write(ref, Kind.of(ev, result))
        return value

    if isinstance(target, Wrapped) and op is not ast.Mult:
        return binary(ev, op, target, operand)
    if classes_of([target]) <= {int, bool, tuple, frozenset, Map}:
        return binary(ev, op, target, operand)
    return ev.flow.each(target, on_one)
