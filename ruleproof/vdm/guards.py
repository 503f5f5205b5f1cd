"""Reads out of a condition which values of an infinite type can meet it, so that only those are tried."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ruleproof.vdm import code, lexer, operators, types
from ruleproof.vdm.annotations import named
from ruleproof.vdm.code import Clause, Code
from ruleproof.vdm.conversions import with_whole_numbers
from ruleproof.vdm.meanings import Expr
from ruleproof.vdm.syntax import Node, Word
from ruleproof.vdm.types import INT, NAT, NAT1, Alias, Type

if TYPE_CHECKING:
    from ruleproof.vdm.context import Context

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
_TOTAL = {"name", "old_name", "literal", "field_of", "set", "set_range", "tuple"}
_TOTAL_OPERATORS = {"+", "-", "*", "card", "len", "dom", "rng", "inds", "elems", "union", "inter", "\\"}


def _conjuncts(condition: Node) -> list[Node]:
    is_and = condition.kind == "conjunction"
    return [each for part in condition.parts for each in _conjuncts(part)] if is_and else [condition]


def _is_total(node: Node) -> bool:
    def is_harmless(part: Node) -> bool:
        words = (each.text for each in part.parts if isinstance(each, Word))
        return part.kind in _TOTAL or (part.kind in ("unary", "binary") and next(words) in _TOTAL_OPERATORS)

    return all(map(is_harmless, node.walk()))


def _can_be_skipped(relation: Node, bound: Collection[str], numbers: Collection[str]) -> bool:
    """Whether it has a value whatever the bound names are. Only numbers are sure to suit an operator."""
    left, word, right = relation.parts
    takes_any = {"=": (left, right), "<>": (left, right), "in set": (left,), "not in set": (left,)}
    if word.text not in (*takes_any, *_MIRRORED):
        return False
    operands = [
        each for each in (left, right) if each.kind != "name" or each not in takes_any.get(word.text, ())
    ]
    return all(_is_total(each) and set(bound) & set(each.mentions()) <= set(numbers) for each in operands)


def _limits(
    name: str, condition: Node, bound: Collection[str], numbers: Collection[str]
) -> Iterator[tuple[str, Node]]:
    """Each relation of the name to something that can be evaluated before any of the condition is."""
    for at, part in enumerate(_conjuncts(condition)):
        if part.kind != "binary" or not any(each.text in bound for each in part.parts[::2]):
            return  # It may be what gives the rest a value.
        left, word, right = part.parts
        for own, relation, other in ((left, word.text, right), (right, _MIRRORED.get(word.text), left)):
            is_free = not set(bound) & set(other.mentions()) and (at == 0 or _is_total(other))
            if own.kind == "name" and own.text == name and relation is not None and is_free:
                yield relation, other
        if not _can_be_skipped(part, bound, numbers):
            return  # It may fail at a value that a later limit would leave out.


def is_finite(meant: Type) -> bool:
    """Without a look at any invariant of a record."""
    parts = list(types.inside(meant, enters_records=True))
    endless = (*types.NUMBERS, types.CHAR, types.TOKEN, types.ANY)
    return not any(each in endless or isinstance(each, types.Seq | types.Function) for each in parts)


def is_endless(meant: Type, seen: frozenset[Type] = frozenset()) -> bool:
    """Whether it is infinite, whatever its invariants say."""
    if getattr(meant, "invariant", None) is not None or meant in seen:
        return meant in seen
    parts = [each.type for each in meant.fields] if isinstance(meant, types.Record) else list(meant.parts())
    parts += [meant.base] if isinstance(meant, Alias) else []
    is_open = isinstance(meant, types.Seq) or (isinstance(meant, types.Basic) and not is_finite(meant))
    return is_open or any(is_endless(each, seen | {meant}) for each in parts)


def candidates(
    cx: Context, name: str, meant: Type, condition: Node, bound: Collection[str], numbers: Collection[str]
) -> Code | None:
    """Those values of the type that the condition leaves, if it says `x in set s`, `x = e` or `x < n`."""
    if is_finite(meant) or types.may_hide_differences(meant):
        return None
    limits = dict(_limits(name, condition, bound, numbers))
    if "in set" in limits or "=" in limits:
        found = cx.value(limits.get("in set") or Node("set", (limits["="],), limits["="].at))
        if not types.is_subtype(found.type, types.Set(types.ANY)):
            return None
        cx.program.meet(found.type, types.Set(meant))
        source = Expr(with_whole_numbers(found, types.Set(meant)), found.type)
    elif types.is_subtype(meant, INT) and (span := _range(cx, meant, limits)) is not None:
        source = Expr(span, types.Set(INT))
    else:
        return None
    if types.is_subtype(source.type, types.Set(meant)):
        return source.code
    with cx.scope():
        each = code.name(cx.fresh("each"))
    clauses = [
        Clause(str(each.doc), source.code),
        Clause(None, code.call("vdm.is_a", each, named(cx, meant))),
    ]
    return code.call("frozenset", code.generator(each, clauses))


def _range(cx: Context, meant: Type, limits: dict[str, Node]) -> Code | None:
    """It may be wider than the condition allows."""
    low, high = limits.get(">=") or limits.get(">"), limits.get("<=") or limits.get("<")
    if high is None or (low is None and not types.is_subtype(meant, NAT)):
        return None
    first = (
        operators.bound(cx, low, "math.floor").code
        if low
        else code.constant(int(types.is_subtype(meant, NAT1)))
    )
    return code.call("range", first, operators.after(operators.bound(cx, high, "math.floor").code))


def _fixed(cx: Context, node: Node) -> int | None:
    """A whole number, or a value that is defined as one."""
    if node.kind == "name" and node.text.rpartition("`")[2] not in cx.program.settable:
        found = cx.program.modules.find(node.text, cx.module)
        if found is not None and found[1].kind == "value" and found[1].node.parts[0].kind == "name_pattern":
            node = found[1].node.parts[2]
    sign, last = (-1, node.parts[1]) if node.kind == "unary" and node.parts[0].text == "-" else (1, node)
    is_whole = last.kind == "literal" and last.text.isdigit()
    return sign * int(lexer.number_in(last.parts[0])) if is_whole else None


def interval(cx: Context, alias: Alias) -> Code | None:
    """The bounds that an invariant puts on integers, which let the engines go through all of them."""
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
