"""`<` and its kin, on numbers and on types with `ord`.

A record carries its order with it. The values of any other type do not, so their declared type decides.
"""

from __future__ import annotations

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Code
from ruleproof.vdm.syntax.tree import Node
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.translate.conversions import converted, mismatch, narrowed
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import REAL, Alias, Record, Type

BY_ORDER = {
    "<": "{less}({x}, {y})",
    "<=": "{less}({x}, {y}) or {x} == {y}",
    ">": "not ({x} == {y} or {less}({x}, {y}))",
    ">=": "{x} == {y} or not {less}({x}, {y})",
}
"""As the language manual defines them. Where an order is partial, `x > y` is not `y < x`."""


def _ordered_alias(found: Type, node: Node) -> Alias | None:
    aliases = [each for each in types.options(found, keeps_orders=True) if isinstance(each, Alias)]
    if len(aliases) > 1:
        raise node.error(f"the order of {node.quoted}, of type {found}, is not known; use narrow_ first")
    return aliases[0] if aliases else None


def _has_order(option: Type) -> bool:
    return option in types.NUMBERS or (isinstance(option, Record) and option.order is not None)


def compared(cx: Context, left: Node, operator: str, right: Node) -> Code:
    sides = (cx.value(left), left), (cx.value(right), right)
    aliases = [each for found, node in sides if (each := _ordered_alias(found.type, node))]
    if aliases:
        values = [converted(cx, found, aliases[0], node, is_checked=True) for found, node in sides]
        with cx.scope():
            x, y = map(cx.fresh, "xy")
        less = cx.use(cx.program.derived("ord_", aliases[0].python)).doc
        test = Code(BY_ORDER[operator].format(less=less, x=x, y=y), code.Level.OR)
        return code.let(list(zip((x, y), values, strict=True)), test)
    a, b = (narrowed(cx, *each, _has_order, "a number, or a type with `ord`", REAL) for each in sides)
    if not types.overlap(a.type, b.type):
        raise mismatch(right, b.type, a.type)
    return code.infix(a.code, operator, b.code)


def ascending(cx: Context, members: Expr, node: Node) -> Code | None:
    """Sort a set, which has the type of its members. None if they have no order."""
    if (alias := _ordered_alias(members.type, node)) is not None:
        cx.note_choice()
        return code.call("vdm.ascending", members.code, cx.use(cx.program.derived("ord_", alias.python)))
    return code.call("sorted", members.code) if all(map(_has_order, types.options(members.type))) else None
