"""Reads a loop's body for the statements that could commute with themselves in other rounds.

An `Update` says what one statement does. All else here is a guess, which `commuting` checks as it evaluates.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass

from ruleproof.caching import cache
from ruleproof.symbolic.syntax.names import bound_by

_FAMILIES = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.BitOr: "|", ast.BitAnd: "&", ast.BitXor: "^"}
_EXTREMES = {ast.Gt: "max", ast.GtE: "max", ast.Lt: "min", ast.LtE: "min"}
_METHODS = ("add", "discard", "append")


@dataclass(frozen=True)
class Update:
    """`name += operand`, `name.add(operand)`, `name[key] = value` and their like."""

    name: str
    form: str
    operands: tuple[ast.expr, ...]
    """All the expressions in the statement, in the order in which Python evaluates them."""
    operator: type[ast.operator] = ast.Add
    is_in_place: bool = True


@dataclass(frozen=True)
class Accumulation:
    """The part that each statement and variable of a loop would play if its rounds commute."""

    updates: dict[ast.stmt, Update]
    temporaries: frozenset[str]


def _as_update(node: ast.AST) -> Update | None:
    match node:
        case ast.AugAssign(ast.Name(name), operator, operand) if type(operator) in _FAMILIES:
            return Update(name, _FAMILIES[type(operator)], (operand,), type(operator))
        case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same), operator, operand)):
            if same == name and type(operator) in _FAMILIES:
                return Update(name, _FAMILIES[type(operator)], (operand,), type(operator), is_in_place=False)
        case ast.Assign(
            [ast.Name(name)],
            ast.Call(ast.Name("min" | "max" as form) as function, [ast.Name(same), operand], []),
        ):
            return Update(name, form, (function, operand)) if same == name else None
        case ast.Assign([ast.Name(name)], ast.Constant() as constant):
            return Update(name, "flag", (constant,))
        case ast.If(ast.Compare(a, [relation], [ast.Name(name)]), [ast.Assign([ast.Name(same)], b)], []):
            if same == name and ast.dump(a) == ast.dump(b) and type(relation) in _EXTREMES:
                return Update(name, f"if {_EXTREMES[type(relation)]}", (a, b))
        case ast.Assign(
            [ast.Subscript(ast.Name(name), key)],
            ast.BinOp(
                ast.Call(ast.Attribute(ast.Name(same), "get"), [again, ast.Constant(0) as zero], []),
                ast.Add(),
                operand,
            ),
        ) if same == name and ast.dump(key) == ast.dump(again):
            return Update(name, "tally", (again, zero, operand, key))
        case ast.Assign([ast.Subscript(ast.Name(name), key)], value):
            return Update(name, "item", (value, key))
        case ast.AugAssign(ast.Subscript(ast.Name(name), key), ast.Add() | ast.Sub() as operator, operand):
            return Update(name, "item+", (key, operand), type(operator))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), [operand], [])) if method in _METHODS:
            return Update(name, method, (operand,))
    return None


def _names(nodes: Iterable[ast.AST]) -> list[ast.Name]:
    return [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


@cache
def accumulation_in(loop: ast.For) -> Accumulation | None:
    """What the loop seems to accumulate, or None if `commuting` is not worth trying."""
    nodes = [node for statement in loop.body for node in ast.walk(statement)]
    proposed = {node: update for node in nodes if isinstance(node, ast.stmt) and (update := _as_update(node))}
    inside = {id(name) for name in _names(proposed)}
    inside -= {id(name) for update in proposed.values() for name in _names(update.operands)}
    # An accumulator appears nowhere but as the target of its updates.
    elsewhere = {name.id for name in _names([loop.target, *loop.body]) if id(name) not in inside}
    updates = {node: update for node, update in proposed.items() if update.name not in elsewhere}
    stored = {name for node in (*ast.walk(loop.target), *nodes) for name in bound_by(node)}
    temporaries = frozenset(stored - {update.name for update in updates.values()})
    results = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    is_hopeless = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes) or any(
        name.id in temporaries for name in _names(results)
    )
    return None if is_hopeless else Accumulation(updates, temporaries)
