"""Reads a loop's body for the statements that could commute with themselves in other rounds."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from ruleproof.caching import cache

_FAMILIES = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.BitOr: "|", ast.BitAnd: "&", ast.BitXor: "^"}
_EXTREMES = {ast.Gt: "max", ast.GtE: "max", ast.Lt: "min", ast.LtE: "min"}
_METHODS = ("add", "discard", "append")


@dataclass(frozen=True)
class Update:
    """`name += operand`, `name.add(operand)`, `name[key] = value` and their like."""

    name: str
    form: str
    operands: tuple[ast.expr, ...]
    """The expressions that the update uses, in the order in which Python evaluates them."""
    operator: type[ast.operator] = ast.Add
    is_in_place: bool = True

    @property
    def family(self) -> object:
        """Updates of one family commute."""
        return ast.dump(self.operands[0]) if self.form == "flag" else self.form.replace("-", "+")


@dataclass(frozen=True)
class Accumulation:
    """The part that each statement and variable of a loop would play if its rounds commute."""

    updates: dict[ast.stmt, Update]
    exits: tuple[ast.Return | ast.Break, ...]
    temporaries: frozenset[str]


def _as_update(node: ast.AST) -> Update | None:
    match node:
        case ast.AugAssign(ast.Name(name), operator, operand) if type(operator) in _FAMILIES:
            return Update(name, _FAMILIES[type(operator)], (operand,), type(operator))
        case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same), operator, operand)):
            if same == name and type(operator) in _FAMILIES:
                return Update(name, _FAMILIES[type(operator)], (operand,), type(operator), is_in_place=False)
        case ast.Assign(
            [ast.Name(name)], ast.Call(ast.Name("min" | "max" as form), [ast.Name(same), operand], [])
        ):
            return Update(name, form, (operand,)) if same == name else None
        case ast.Assign([ast.Name(name)], ast.Constant() as constant):
            return Update(name, "flag", (constant,))
        case ast.If(ast.Compare(a, [relation], [ast.Name(name)]), [ast.Assign([ast.Name(same)], b)], []):
            if same == name and ast.dump(a) == ast.dump(b) and type(relation) in _EXTREMES:
                return Update(name, _EXTREMES[type(relation)], (a,))
        case ast.Assign(
            [ast.Subscript(ast.Name(name), key)],
            ast.BinOp(
                ast.Call(ast.Attribute(ast.Name(same), "get"), [again, ast.Constant(0)], []),
                ast.Add(),
                operand,
            ),
        ) if same == name and ast.dump(key) == ast.dump(again):
            return Update(name, "tally", (key, operand))
        case ast.Assign([ast.Subscript(ast.Name(name), key)], value):
            return Update(name, "item", (value, key))
        case ast.AugAssign(ast.Subscript(ast.Name(name), key), ast.Add() | ast.Sub() as operator, operand):
            return Update(name, "item+", (key, operand), type(operator))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), [operand], [])) if method in _METHODS:
            return Update(name, method, (operand,))
    return None


def _walk(node: ast.AST, is_inner_loop: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    yield node, is_inner_loop
    for child in ast.iter_child_nodes(node):
        yield from _walk(
            child, is_inner_loop or (isinstance(node, ast.For | ast.While) and child in node.body)
        )


def _names(nodes: tuple[ast.AST, ...] | list[ast.AST]) -> list[ast.Name]:
    return [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


@cache
def accumulation_in(loop: ast.For) -> Accumulation | None:
    """What the loop accumulates, or None if it is not of a form that `commuting` can run."""
    walked = [pair for statement in loop.body for pair in _walk(statement)]
    nodes = [node for node, _ in walked]
    if any(
        isinstance(node, ast.Yield | ast.YieldFrom | ast.FunctionDef | ast.Try | ast.Match | ast.Delete)
        for node in nodes
    ):
        return None
    proposed = {node: update for node in nodes if isinstance(node, ast.stmt) and (update := _as_update(node))}
    inside = {id(name) for node in proposed for name in _names([node])}
    inside -= {id(name) for update in proposed.values() for name in _names(update.operands)}
    # An accumulator appears nowhere but as the target of its updates.
    elsewhere = {name.id for name in _names([loop.target, *loop.body]) if id(name) not in inside}
    updates = {node: update for node, update in proposed.items() if update.name not in elsewhere}
    accumulators = {update.name for update in updates.values()}
    if len({(update.name, update.family) for update in updates.values()}) > len(accumulators):
        return None
    stored = {name.id for name in _names([loop.target, *loop.body]) if isinstance(name.ctx, ast.Store)}
    exits = tuple(
        n
        for n, is_inner in walked
        if isinstance(n, ast.Return) or (isinstance(n, ast.Break) and not is_inner)
    )
    return (
        Accumulation(updates, exits, frozenset(stored - accumulators))
        if _exits_agree(exits, updates, [loop, *nodes])
        else None
    )


def _exits_agree(
    exits: tuple[ast.Return | ast.Break, ...], updates: dict[ast.stmt, Update], nodes: list[ast.AST]
) -> bool:
    """Whether the outcome is the same whichever round leaves the loop."""
    if not exits:
        return True
    if len(set(map(ast.dump, exits))) > 1:
        return False
    if isinstance(exits[0], ast.Return):
        return not updates and isinstance(exits[0].value, ast.Constant | None)
    blocks = [
        block
        for node in nodes
        for name in ("body", "orelse")
        if isinstance(block := getattr(node, name, None), list)
    ]
    before_breaks = {
        block[at - 1] for block in blocks for at, node in enumerate(block) if node in exits and at
    }
    is_one_flag = len({update.name for update in updates.values() if update.form == "flag"}) == 1
    return not updates or (
        is_one_flag
        and before_breaks == set(updates)
        and len(updates) == len(exits)
        and all(u.form == "flag" for u in updates.values())
    )
