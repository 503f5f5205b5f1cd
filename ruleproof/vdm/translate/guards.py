"""Reads out of a condition which values of an infinite type can meet it, so that only those are tried."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ruleproof.vdm.python import code
from ruleproof.vdm.python.code import Clause, Code
from ruleproof.vdm.syntax import lexer
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.translate import operators
from ruleproof.vdm.translate.annotations import named
from ruleproof.vdm.translate.context import Context, Expr
from ruleproof.vdm.translate.conversions import with_whole_numbers
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import INT, NAT, NAT1, Alias, Type

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
_TOTAL = {"name", "old_name", "literal", "field_of", "set", "set_range", "tuple"}
_TOTAL_OPERATORS = {"+", "-", "*", "card", "len", "dom", "rng", "inds", "elems", "union", "inter", "\\"}


def _conjuncts(condition: Node) -> list[Node]:
    is_and = condition.kind == "conjunction"
    return [each for part in condition.parts for each in _conjuncts(part)] if is_and else [condition]


def _is_total(node: Node) -> bool:
    def is_harmless(part: Node) -> bool:
        tokens = (each.text for each in part.parts if isinstance(each, Token))
        return part.kind in _TOTAL or (part.kind in ("unary", "binary") and next(tokens) in _TOTAL_OPERATORS)

    return all(map(is_harmless, node.walk()))


def _can_be_skipped(relation: Node, bound: Collection[str], numbers: Collection[str]) -> bool:
    """Say whether a relation is defined for all values of the bound names. Only numbers suit any operator."""
    left, token, right = relation.parts
    takes_any = {"=": (left, right), "<>": (left, right), "in set": (left,), "not in set": (left,)}
    if token.text not in (*takes_any, *_MIRRORED):
        return False
    free = takes_any.get(token.text, ())
    operands = [each for each in (left, right) if each.kind != "name" or each not in free]
    return all(_is_total(each) and set(bound) & set(each.mentions()) <= set(numbers) for each in operands)


def _limits(
    name: str, condition: Node, bound: Collection[str], numbers: Collection[str]
) -> Iterator[tuple[str, Node]]:
    """Yield each relation of the name to something that can be evaluated before any of the condition is."""
    for at, part in enumerate(_conjuncts(condition)):
        if part.kind != "binary" or not any(each.text in bound for each in part.parts[::2]):
            return  # The later conjuncts may be defined only where this one holds.
        left, token, right = part.parts
        for own, relation, other in ((left, token.text, right), (right, _MIRRORED.get(token.text), left)):
            is_free = not set(bound) & set(other.mentions()) and (at == 0 or _is_total(other))
            if own.kind == "name" and own.text == name and relation is not None and is_free:
                yield relation, other
        if not _can_be_skipped(part, bound, numbers):
            return  # This conjunct may fail at a value that a later limit would leave out.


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
    cx: Context, name: str, type_: Type, condition: Node, bound: Collection[str], numbers: Collection[str]
) -> Code | None:
    """Give the values of the type that the condition allows, if it says `x in set s`, `x = e` or `x < n`."""
    if is_finite(type_) or types.may_hide_differences(type_):
        return None
    limits = dict(_limits(name, condition, bound, numbers))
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
    lows, highs = list[int](), list[int]()
    for relation, other in _limits(pattern.text, body, [pattern.text], [pattern.text]):
        is_listed = relation == "in set" and other.kind in ("set", "set_range")
        numbers = [_fixed(cx, each) for each in (other.parts if is_listed else [other])]
        known = [each for each in numbers if each is not None]
        if known and known == numbers and (is_listed or relation in _MIRRORED):
            lows += [min(known) + (relation == ">")] * (not relation.startswith("<"))
            highs += [max(known) - (relation == "<")] * (not relation.startswith(">"))
    ends = [("ge", max(lows, default=None)), ("le", min(highs, default=None))]
    given = [(key, code.constant(end)) for key, end in ends if end is not None]
    return code.call("Interval", keywords=given) if given else None
