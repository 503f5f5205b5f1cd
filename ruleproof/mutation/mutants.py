"""The small changes that can be made to a function's body. Each is an edit of the text that moves no line."""

from __future__ import annotations

import ast
import copy
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruleproof.declarations.sources import Place, span
from ruleproof.language.errors import RuleproofError

_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_ARITHMETIC: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr,
    ast.BitXor: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_LOOP_ANNOTATIONS = ("loop_invariant", "decreases")
_NOT_CODE = ("decorator_list", "args", "annotation", "returns", "pattern", "type_params")

_Change = tuple[str, ast.expr | ast.stmt, ast.expr | ast.stmt]
"""A change is its kind, a node, and the node that takes its place."""


@dataclass(frozen=True)
class Mutant:
    function: str
    home: Place
    """The place of the outermost `def` around the change."""
    kind: str
    start: tuple[int, int]
    end: tuple[int, int]
    """Positions are a line and a column in bytes."""
    original: str
    replacement: str
    edit: str
    """The replacement as it is compiled. It ends with a bracket, before which there may be new lines."""
    checksum: int
    """The checksum of the text that the mutant was made for."""

    def applied_to(self, text: str) -> str:
        if _checksum(text) != self.checksum:
            raise RuleproofError("the file has changed since the run began")
        lines = [line.encode() for line in text.split("\n")]
        (first, left), (last, right) = self.start, self.end
        new = self.edit[:-1] + "\n" * (last - first) + ")"
        lines[first - 1 : last] = [lines[first - 1][:left] + new.encode() + lines[last - 1][right:]]
        return b"\n".join(lines).decode()


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def definitions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """The functions and methods that are not inside another function, by their qualified names."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.AsyncFunctionDef | ast.expr):
            yield from definitions(child, prefix)


def mutants_of(file: str, text: str) -> dict[tuple[str, Place], list[Mutant]]:
    """List the mutants of each function of a module, in the order of the text."""
    found, checksum = {}, _checksum(text)
    for name, function in definitions(ast.parse(text)):
        home = Place(file, function.lineno)
        mutants = (
            Mutant(name, home, kind, *span(old), ast.unparse(old), ast.unparse(new), _edit(new), checksum)
            for kind, old, new in _changes(function)
        )
        distinct = {(each.start, each.end, each.replacement): each for each in mutants}.values()
        changed = (each for each in distinct if each.original != each.replacement)
        found[name, home] = sorted(changed, key=lambda each: each.start)
    return found


def _edit(node: ast.expr | ast.stmt) -> str:
    if isinstance(node, ast.AugAssign):
        return f"{ast.unparse(_with(node, value=ast.Name('')))}({ast.unparse(node.value)})"
    return f"({ast.unparse(node) if isinstance(node, ast.expr) else None})"


def _code_in(node: ast.AST) -> Iterator[ast.AST]:
    """Leaves out what states a claim or a type, and what only words a message."""
    match node:
        case ast.Assert() | ast.JoinedStr() | ast.AsyncFunctionDef():
            return
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name))) if name in _LOOP_ANNOTATIONS:
            return
    yield node
    for name, value in () if isinstance(node, ast.Raise) else ast.iter_fields(node):
        if name not in _NOT_CODE or isinstance(node, ast.Call):
            for child in value if isinstance(value, list) else [value]:
                yield from _code_in(child) if isinstance(child, ast.AST) else ()


def _changes(function: ast.FunctionDef) -> Iterator[_Change]:
    bindings = Counter(
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(function)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    )
    shared = (each for each in ast.walk(function) if isinstance(each, ast.Global | ast.Nonlocal))
    bindings.update(name for each in shared for name in each.names)
    for node in _code_in(function):
        yield from _operators(node)
        yield from _conditions(node)
        if isinstance(node, ast.stmt) and _can_be_dropped(node, function, bindings):
            yield "statement", node, ast.Pass()


def _with(node: Any, **fields: object) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _operators(node: ast.AST) -> Iterator[_Change]:
    match node:
        case ast.Compare(_, operators):
            for at, operator in enumerate(operators):
                for other in _COMPARISONS[type(operator)]:
                    changed = [*operators[:at], other(), *operators[at + 1 :]]
                    yield "comparison", node, _with(node, ops=changed)
        case ast.BinOp(_, binary) | ast.AugAssign(_, binary) if type(binary) in _ARITHMETIC:
            yield "arithmetic", node, _with(node, op=_ARITHMETIC[type(binary)]())
        case ast.UnaryOp(ast.USub() | ast.Invert(), operand):
            yield "arithmetic", node, operand
        case ast.UnaryOp(ast.Not(), operand):
            yield "boolean", node, ast.UnaryOp(ast.Not(), node)
        case ast.BoolOp(connective, values):
            yield "boolean", node, _with(node, op=ast.Or() if isinstance(connective, ast.And) else ast.And())
            for at in range(len(values)):
                rest = [*values[:at], *values[at + 1 :]]
                yield "boolean", node, _with(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.Call(ast.Name(name)) if name in _OPPOSITES:
            kind = "boolean" if name in ("any", "all") else "arithmetic"
            yield kind, node, _with(node, func=ast.Name(_OPPOSITES[name]))
        case ast.Constant(bool(truth)):
            yield "constant", node, ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from (("constant", node, ast.Constant(number + step)) for step in (1, -1))


def _conditions(node: ast.AST) -> Iterator[_Change]:
    tests: list[ast.expr] = []
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.match_case(_, ast.expr() as test):
            tests = [test]
        case ast.comprehension():
            tests = node.ifs
        case ast.While(test):
            yield "condition", test, ast.Constant(False)
    yield from (("condition", each, ast.Constant(truth)) for each in tests for truth in (True, False))


def _can_be_dropped(node: ast.stmt, function: ast.FunctionDef, bindings: Counter[str]) -> bool:
    """A variable's only assignment and the last `return` stay, since any run would notice their loss."""
    match node:
        case ast.Expr(value):
            return not isinstance(value, ast.Constant)
        case ast.AnnAssign(value=None):
            return False
        case ast.Assign() | ast.AnnAssign():
            stored = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            return all(bindings[each.id] > 1 for each in stored if isinstance(each.ctx, ast.Store))
        case ast.Return():
            return node is not function.body[-1]
    return isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Raise | ast.Delete)
