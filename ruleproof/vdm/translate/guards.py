"""Reads out of a condition which values of an infinite type can meet it, so that only those are tried."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import chain, repeat

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Clause, Code
from ruleproof.vdm.syntax import lexer
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.translate import operators
from ruleproof.vdm.translate.annotations import named
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.translate.representation import with_whole_numbers
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import ANY, BOOL, INT, NAT, NAT1, REAL, Alias, Record, Type

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
_BY_ORDER = ("<", "<=", ">", ">=")
_DIVISIONS = ("div", "mod", "rem")
_SET, _SEQ, _MAP = types.Set(ANY), types.Seq(ANY), types.Map(ANY, ANY)
_TOTAL_ON: dict[str, tuple[Type, ...]] = {
    **dict.fromkeys(("+", "-", "*", "abs", "floor", "<", "<=", ">", ">=", "set_range"), (REAL,)),
    **dict.fromkeys(_DIVISIONS, (INT,)),
    **dict.fromkeys(("card", "union", "inter", "\\", "subset", "psubset"), (_SET,)),
    **dict.fromkeys(("len", "inds", "elems"), (_SEQ,)),
    **dict.fromkeys(("dom", "rng"), (_MAP,)),
    **dict.fromkeys(("conjunction", "disjunction", "not", "implies", "iff"), (BOOL,)),
    **dict.fromkeys(("=", "<>", "set", "sequence", "tuple"), (ANY,)),
    **dict.fromkeys(("in set", "not in set"), (ANY, _SET)),
}
"""The operators that have a value for all operands of these types. The last type stands for the rest too.

A divisor must also be a numeral other than 0.
"""


def is_total(cx: Context, node: Node) -> bool:
    """Say whether the expression is shown to have a value, whatever values of their types its names have."""
    if node.kind == "literal":
        return True
    if node.kind in ("name", "old_name"):
        variable, state = cx.variables.get(node.parts[0].text), cx.module.state
        is_of_state = variable is None and state is not None and _reads_state(cx, node)
        return variable not in cx.unset and not (is_of_state and state and cx.program.may_be_unset(state))
    tokens = [each.text for each in node.parts if isinstance(each, Token)]
    operator = tokens[0] if node.kind in ("unary", "binary") else node.kind
    operands = [each for each in node.parts if isinstance(each, Node)]
    if operator not in (*_TOTAL_ON, "field_of") or not all(is_total(cx, each) for each in operands):
        return False
    if operator in _DIVISIONS and not (operands[1].text.isdecimal() and int(operands[1].text)):
        return False
    found = [cx.value(each).type for each in operands]
    if operator == "field_of":
        return all(isinstance(each, Record) and each.named(tokens[0]) for each in types.options(found[0]))
    wanted = chain(_TOTAL_ON[operator], repeat(_TOTAL_ON[operator][-1]))
    # Comparing two values may run the spec's own `eq` or `ord`.
    parts = (part for each in found for part in types.components(each, enters_records=True))
    return all(map(types.is_subtype, found, wanted)) and not any(
        each == ANY or each.equality or (each.order and operator in _BY_ORDER) for each in parts
    )


def _reads_state(cx: Context, node: Node) -> bool:
    return cx.may_name_state(node) or cx.program.effects.needs_state(node, cx.module)


def _is_steady(cx: Context, node: Node, bound: Collection[str]) -> bool:
    """Say whether the expression has one value, for all values of the bound names."""
    effects = cx.program.effects
    writes = not effects.writers.isdisjoint(effects.called(node, cx.module))
    return not (writes or set(bound) & set(node.mentions()) or (cx.is_in_cell and _reads_state(cx, node)))


def conjuncts(condition: Node) -> list[Node]:
    is_and = condition.kind == "conjunction"
    return [each for part in condition.parts for each in conjuncts(part)] if is_and else [condition]


def _limits(cx: Context, name: str, condition: Node, bound: Mapping[str, Type]) -> list[tuple[str, Node]]:
    """List the relations of the name, outside which the condition is shown to be false and not to fail.

    So all the conjuncts before a limit must be total. So must the limit be, unless it comes first: then it is
    evaluated for every value anyway.
    """
    found = []
    with cx.scope():
        for each, type_ in bound.items():
            cx.declare(each, type_)
        for at, part in enumerate(conjuncts(condition)):
            is_defined = is_total(cx, part) and types.is_subtype(cx.value(part).type, BOOL)
            if part.kind == "binary" and (is_defined or (at == 0 and not _has_own_order(cx, part))):
                left, token, right = part.parts
                sides = (left, token.text, right), (right, _MIRRORED.get(token.text), left)
                found += [
                    (relation, other)
                    for own, relation, other in sides
                    if own.kind == "name" and own.text == name and relation and _is_steady(cx, other, bound)
                ]
            if not is_defined:
                break
    return found


def _has_own_order(cx: Context, relation: Node) -> bool:
    left, token, right = relation.parts
    return token.text in _BY_ORDER and any(types.ordered_aliases(cx.value(x).type) for x in (left, right))


def is_finite(type_: Type) -> bool:
    """Say whether the type is finite even without its invariants."""
    parts = list(types.components(type_, enters_records=True))
    infinite = (*types.NUMBERS, types.CHAR, types.TOKEN, types.ANY)
    return not any(each in infinite or isinstance(each, types.Seq | types.Function) for each in parts)


def is_infinite(type_: Type, seen: frozenset[Type] = frozenset()) -> bool:
    """Say whether the type is certainly infinite. An invariant could make a part of it finite."""
    if type_.invariant is not None or type_ in seen:
        return type_ in seen
    is_unbounded = isinstance(type_, types.Seq) or (isinstance(type_, types.Basic) and not is_finite(type_))
    return is_unbounded or any(is_infinite(each, seen | {type_}) for each in types.made_of(type_))


def candidates(
    cx: Context, name: str, type_: Type, condition: Node, bound: Mapping[str, Type]
) -> Code | None:
    """Give the values of the type that the condition allows, if it says `x in set s`, `x = e` or `x < n`."""
    if types.may_hide_differences(type_):
        return None
    limits = dict(_limits(cx, name, condition, bound))
    if "in set" in limits or "=" in limits:
        found = cx.value(limits.get("in set") or Node("set", (limits["="],), limits["="].at))
        if not types.is_subtype(found.type, types.Set(types.ANY)):
            return None
        cx.program.note_comparison(found.type, types.Set(type_))
        source = Expr(with_whole_numbers(found, types.Set(type_)), found.type)
    elif types.is_subtype(type_, INT) and (span := _range(cx, type_, limits)) is not None:
        source = Expr(span, types.Set(INT))
    else:
        return None
    if types.is_subtype(source.type, types.Set(type_)):
        return source.code
    with cx.scope():
        each = code.name(cx.fresh("each"))
    fits = code.call("vdm.is_a", each, named(cx, type_))
    clauses = [Clause(str(each.doc), source.code), Clause(None, fits)]
    return code.call("frozenset", code.generator(each, clauses))


def _range(cx: Context, type_: Type, limits: dict[str, Node]) -> Code | None:
    """Give a range that holds every integer that the limits allow, and maybe a few more."""
    low, high = limits.get(">=") or limits.get(">"), limits.get("<=") or limits.get("<")
    if high is None or (low is None and not types.is_subtype(type_, NAT)):
        return None
    least = code.constant(int(types.is_subtype(type_, NAT1)))
    first = operators.bound(cx, low, "math.floor").code if low else least
    return code.call("range", first, operators.range_end(operators.bound(cx, high, "math.floor").code))


def _fixed(cx: Context, node: Node) -> int | None:
    """Give the integer that a literal, or a value that is defined as a literal, stands for."""
    if node.kind == "name" and node.text.rpartition("`")[2] not in cx.program.settable:
        found = cx.program.modules.find(node.text, cx.module)
        if found is not None and found[1].kind == "value" and found[1].node.parts[0].kind == "name_pattern":
            node = found[1].node.parts[2]
    sign, last = (-1, node.parts[1]) if node.kind == "unary" and node.parts[0].text == "-" else (1, node)
    is_whole = last.kind == "literal" and last.text.isdigit()
    return sign * int(lexer.number_in(last.parts[0])) if is_whole else None


def interval(cx: Context, alias: Alias) -> Code | None:
    """Give the bounds that an invariant puts on integers, so that the engines can list them all."""
    if alias.invariant is None or not types.is_subtype(alias.base, INT):
        return None
    pattern, body = alias.invariant.parts
    if pattern.kind != "name_pattern":
        return None
    lows, highs = list[int](), list[int]()
    for relation, other in _limits(cx, pattern.text, body, {pattern.text: alias.base}):
        is_listed = relation == "in set" and other.kind in ("set", "set_range")
        numbers = [_fixed(cx, each) for each in (other.parts if is_listed else [other])]
        known = [each for each in numbers if each is not None]
        if known and known == numbers and (is_listed or relation in _MIRRORED):
            lows += [min(known) + (relation == ">")] * (not relation.startswith("<"))
            highs += [max(known) - (relation == "<")] * (not relation.startswith(">"))
    ends = [("ge", max(lows, default=None)), ("le", min(highs, default=None))]
    given = [(key, code.constant(end)) for key, end in ends if end is not None]
    return code.call("Interval", keywords=given) if given else None
