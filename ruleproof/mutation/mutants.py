"""The small changes to a function's body or to a table. Each is an edit that moves no line."""

from __future__ import annotations

import ast
import copy
import itertools
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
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
PROBE_NAME = "__ruleproof_probe__"
_STATING = ("constant", "Annotated", "Literal")
_NOT_IN_A_LAMBDA = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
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
    watched: str = field(compare=False, repr=False)
    """As `edit`, with calls of the probe, which tells a search whether a run has reached the change."""
    before: str = field(compare=False, repr=False)
    after: str = field(compare=False, repr=False)
    """The rest of the function's text, on either side of the change."""
    digest: str = field(compare=False, repr=False)
    """That of the function with its decorators. Layout, comments and the docstring do not count."""
    is_in_a_table: bool = False
    """Then `function` is the name that a module-level statement assigns, and `home` is that statement."""

    def applied_to(self, text: str, *, is_watched: bool = False) -> str:
        if _checksum(text) != self.checksum:
            raise RuleproofError("the file has changed since the run began")
        lines = [line.encode() for line in text.split("\n")]
        (first, left), (last, right) = self.start, self.end
        new = (self.watched if is_watched else self.edit)[:-1] + "\n" * (last - first) + ")"
        lines[first - 1 : last] = [lines[first - 1][:left] + new.encode() + lines[last - 1][right:]]
        return b"\n".join(lines).decode()


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _digest(owner: ast.stmt) -> str:
    if isinstance(owner, ast.FunctionDef) and ast.get_docstring(owner) is not None:
        owner = _with(owner, body=owner.body[1:])
    # The versions of Python choose different quotes inside f-strings.
    return f"{_checksum(ast.unparse(owner).replace(chr(34), chr(39))):08x}"


def definitions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """The functions and methods that are not inside another function, by their qualified names."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.AsyncFunctionDef | ast.expr):
            yield from definitions(child, prefix)


def tables(tree: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """The module-level statements that assign, each by the first name that it assigns or fills."""
    for statement in statements_at_import(tree.body):
        parts = (
            each
            for each in ast.walk(statement)
            if isinstance(each, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.For)
        )
        targets = [each.targets[0] if isinstance(each, ast.Assign) else each.target for each in parts]
        for target in targets[:1]:
            yield next((each.id for each in ast.walk(target) if isinstance(each, ast.Name)), "_"), statement


def statements_at_import(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that run at import, other than definitions. A loop or a branch counts as one."""
    for each in block:
        if not any(isinstance(part, ast.FunctionDef | ast.ClassDef) for part in ast.walk(each)):
            yield each
        elif isinstance(each, ast.If):
            yield from statements_at_import([*each.body, *each.orelse])


def mutants_of(file: str, text: str, *, with_tables: bool = False) -> dict[tuple[str, Place], list[Mutant]]:
    """List the mutants of each function of a module, in the order of the text."""
    found, checksum, tree, data = {}, _checksum(text), ast.parse(text), text.encode()
    starts = [0, 0, *itertools.accumulate(len(line) + 1 for line in data.split(b"\n"))]

    def between(start: tuple[int, int], end: tuple[int, int]) -> str:
        return data[starts[start[0]] + start[1] : starts[end[0]] + end[1]].decode()

    owners: list[tuple[str, ast.stmt]] = [*definitions(tree), *(tables(tree) if with_tables else ())]
    for name, owner in sorted(owners, key=lambda each: each[1].lineno):
        home, (first, last), distinct = Place(file, owner.lineno), span(owner), {}
        is_table, digest = not isinstance(owner, ast.FunctionDef), _digest(owner)
        for kind, old, new in _changes(owner):
            (start, end), texts = span(old), (ast.unparse(old), ast.unparse(new))
            edit = _edit(new)
            watched = edit if is_table else _watched(old, new)
            context = between(first, start), between(end, last)
            if texts[0] != texts[1]:
                distinct[start, end, texts[1]] = Mutant(
                    name, home, kind, start, end, *texts, edit, checksum, watched, *context, digest, is_table
                )
        found[name, home] = sorted(distinct.values(), key=lambda each: each.start)
    return found


def _watched(old: ast.expr | ast.stmt, new: ast.expr | ast.stmt) -> str:
    infect, edit = f"{PROBE_NAME}.infect()", _edit(new)
    if isinstance(new, ast.AugAssign):
        return _edit(_with(new, value=ast.BoolOp(ast.Or(), [ast.Name(infect), new.value])))
    parts = list(ast.walk(old))
    if isinstance(new, ast.stmt) or any(isinstance(each, _NOT_IN_A_LAMBDA) for each in parts):
        return f"({infect} or {edit})"
    return f"({PROBE_NAME}.compare({edit}, lambda: ({ast.unparse(old)})) if {PROBE_NAME}.reach() else {edit})"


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
        case ast.Call(ast.Name(name)) | ast.Subscript(ast.Name(name)) if name in _STATING:
            return
    yield node
    for name, value in () if isinstance(node, ast.Raise) else ast.iter_fields(node):
        if name not in _NOT_CODE or isinstance(node, ast.Call):
            for child in value if isinstance(value, list) else [value]:
                yield from _code_in(child) if isinstance(child, ast.AST) else ()


def _changes(function: ast.stmt) -> Iterator[_Change]:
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
        if isinstance(node, ast.stmt) and node is not function and _can_be_dropped(node, function, bindings):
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


def _can_be_dropped(node: ast.stmt, function: ast.stmt, bindings: Counter[str]) -> bool:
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
            return isinstance(function, ast.FunctionDef) and node is not function.body[-1]
    return isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Raise | ast.Delete)
