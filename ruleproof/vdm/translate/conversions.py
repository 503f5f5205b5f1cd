"""Converts a value to an expected type. One that never fits is refused, and one that may not is checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate.annotations import named
from ruleproof.vdm.translate.context import Context, Expr, Mismatch
from ruleproof.vdm.translate.representation import held_as, unboxed, with_whole_numbers
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import ANY, BOOL, INT, NAT1, NUMBERS, REAL, Function, Type

T = TypeVar("T", bound=Type)

_MOST_GENERAL: dict[type, tuple[str, Type]] = {
    types.Set: ("a set", types.Set(ANY)),
    types.Seq: ("a sequence", types.Seq(ANY)),
    types.Map: ("a map", types.Map(ANY, ANY)),
}


def test_of(cx: Context, node: Node) -> Code:
    return as_test(cx, cx.expression(node), node)


def as_test(cx: Context, found: Expr, node: Node) -> Code:
    if found.is_test:
        return found.code
    test = converted(cx, found, BOOL, node)
    return code.infix(test, "is", cx.boolean(True)) if cx.program.is_mixed else test


def mismatch(node: Node, found: Type, wanted: object) -> Mismatch:
    return Mismatch(node.at, f"type error: {node.quoted} is of type {found}, where {wanted} is needed")


def require_overlap(found: Type, wanted: Type, node: Node) -> None:
    """A stray `nil` is left to the run, as VDM's tools leave it."""
    if found != types.NIL and not types.overlap(found, wanted):
        raise mismatch(node, found, wanted)


def converted(cx: Context, found: Expr, wanted: Type, node: Node, *, is_checked: bool = False) -> Code:
    """`is_checked` says that an annotation will check the value anyway."""
    require_overlap(found.type, wanted, node)
    return coerced(cx, found, wanted, node, is_checked=is_checked)


def coerced(cx: Context, found: Expr, wanted: Type, node: Node, *, is_checked: bool = False) -> Code:
    found = held_as(cx, cx.as_value(found), wanted)
    if types.is_subtype(found.type, wanted):
        return found.code
    cx.program.note_comparison(found.type, wanted)
    for a, b in types.aligned_pairs(found.type, wanted):
        if isinstance(a, Function) and isinstance(b, Function) and not types.is_subtype(a, b):
            if types.options(found.type) != [a] or types.options(wanted) != [b]:
                raise node.error(f"using {found.type} as {wanted} is not covered; give both one type")
            found = Expr(_adapted(cx, found.code, a, b, node), b)
            break
    value = with_whole_numbers(found, wanted)
    if is_checked or types.is_subtype(found.type, wanted):
        return value
    return code.call("vdm.narrow", value, named(cx, wanted)).located(node.at)


def _adapted(cx: Context, function: Code, actual: Function, wanted: Function, node: Node) -> Code:
    """Wrap a function to check what its callers, who know only the wanted type, do not."""
    if len(actual.parameters) != len(wanted.parameters):
        raise mismatch(node, actual, wanted)
    with cx.scope():
        own, names = cx.fresh("f"), [cx.fresh("x") for _ in wanted.parameters]
        rows = zip(names, wanted.parameters, actual.parameters, strict=True)
        arguments = (coerced(cx, Expr(code.name(name), given), taken, node) for name, given, taken in rows)
        result = coerced(cx, Expr(code.call(own, *arguments), actual.result), wanted.result, node)
    return code.let([(own, function)], code.function(names, result))


def narrowed(
    cx: Context, found: Expr, node: Node, suits: Callable[[Type], bool], wanted: str, general: Type
) -> Expr:
    """Check at run time, if need be, that the value is of one of the alternatives that suit."""
    found = unboxed(cx, cx.as_value(found))
    options = types.options(found.type)
    kept = [general] if ANY in options else list(filter(suits, options))
    if options and not kept:
        raise mismatch(node, found.type, wanted)
    if kept == options:
        return found
    narrower = types.join(kept)
    return Expr(code.call("vdm.narrow", found.code, named(cx, narrower)).located(node.at), narrower)


def collection(cx: Context, found: Expr, node: Node, kind: type[T]) -> tuple[Code, list[T]]:
    found = narrowed(cx, found, node, lambda each: isinstance(each, kind), *_MOST_GENERAL[kind])
    return found.code, types.of_kind(found.type, kind)


def members(cx: Context, found: Expr, node: Node, kind: type[types.Collection]) -> Expr:
    """Narrow a value to a set or a sequence. The result has the type of its members."""
    value, options = collection(cx, found, node, kind)
    return Expr(value, types.join(each.element for each in options))


def mapping(cx: Context, found: Expr, node: Node) -> tuple[Code, Type, Type]:
    value, options = collection(cx, found, node, types.Map)
    return value, types.join(each.key for each in options), types.join(each.value for each in options)


def number(cx: Context, node: Node, found: Expr | None = None) -> Expr:
    found = narrowed(cx, found or cx.value(node), node, NUMBERS.__contains__, "a number", REAL)
    return Expr(found.code, types.widest(NAT1, *types.options(found.type)))


def integer(cx: Context, node: Node, found: Expr | None = None) -> Expr:
    found = number(cx, node, found)
    return Expr(converted(cx, found, INT, node), INT) if found.type == REAL else found
