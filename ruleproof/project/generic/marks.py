"""Bounds in `Annotated` that depend on a free constant. They become predicates, so the type still exists."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import annotated_types as marks

from ruleproof.declarations.deferred import DeferredBound, Expression, ReadOfDeferred, unless_deferred
from ruleproof.declarations.names import names_bound_by
from ruleproof.declarations.sources import Def

HOOK = "__ruleproof_mark__"
_BY_FIELD: dict[str, Callable[[Any], object]] = {
    "gt": marks.Gt,
    "ge": marks.Ge,
    "lt": marks.Lt,
    "le": marks.Le,
    "min_length": marks.MinLen,
    "max_length": marks.MaxLen,
    "multiple_of": marks.MultipleOf,
}
BOUNDS = (marks.Interval, marks.Len, *_BY_FIELD.values())


def with_hooks(statement: ast.stmt, calls: list[ast.Call]) -> ast.stmt:
    """Put `HOOK(n)` in place of each call among the marks of an `Annotated`, which becomes `calls[n]`."""

    def visit(node: ast.AST, hidden: frozenset[str]) -> None:
        """`hidden` has the names that may not be globals here."""
        match node:
            case ast.Subscript(ast.Name("Annotated") | ast.Attribute(attr="Annotated"), ast.Tuple(items)):
                for at, each in list(enumerate(items))[1:]:
                    if isinstance(each, ast.Call) and _is_plain(each, hidden):
                        hook = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(len(calls))], [])
                        items[at] = ast.fix_missing_locations(ast.copy_location(hook, each))
                        calls.append(each)
        if isinstance(node, ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            return
        hidden |= {each.name for each in getattr(node, "type_params", ())}
        if isinstance(node, ast.ClassDef):
            hidden |= frozenset(_bound_in(node))
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, Def) and child in node.body):
                visit(child, hidden)

    visit(statement, frozenset())
    return statement


def _is_plain(call: ast.Call, hidden: frozenset[str]) -> bool:
    """Whether it means the same on its own. A lambda keeps its place, by which its text is found."""
    parts = list(ast.walk(call))
    names = {each.id for each in parts if isinstance(each, ast.Name)}
    is_special = any(isinstance(each, ast.Lambda | ast.NamedExpr | ast.Starred) for each in parts)
    return not (is_special or names & hidden or any(each.startswith("__") for each in names))


def _bound_in(cls: ast.ClassDef) -> Iterator[str]:
    """At least the names that the body of a class binds."""
    pending: list[ast.AST] = list(cls.body)
    for node in pending:
        pending += () if isinstance(node, Def | ast.ClassDef) else ast.iter_child_nodes(node)
    return names_bound_by(pending)


class _Marks(marks.GroupedMetadata):
    def __init__(self, parts: list[object], text: str) -> None:
        self._parts, self._text = parts, text

    def __iter__(self) -> Iterator[object]:
        return iter(self._parts)

    def __repr__(self) -> str:
        return self._text

    def __getattr__(self, name: str) -> NoReturn:
        raise ReadOfDeferred(self._text) if name in _BY_FIELD else AttributeError(name)


def mark_from(
    call: ast.Call, evaluate: Callable[[ast.expr], Any], defer: Callable[[ast.expr], Expression]
) -> object:
    """What the call gives, or else a mark that means the same and has deferred limits."""

    def in_parts(read: ReadOfDeferred) -> object:
        cls, named = evaluate(call.func), {each.arg: each.value for each in call.keywords if each.arg}
        if not any(cls is each for each in BOUNDS) or len(named) < len(call.keywords):
            raise ReadOfDeferred(ast.unparse(call))
        limits = inspect.signature(cls).bind(*call.args, **named).arguments
        return _Marks([each for pair in limits.items() for each in one(*pair)], ast.unparse(call))

    def one(field: str, node: ast.expr) -> list[object]:
        if isinstance(node, ast.Constant):
            return [] if node.value is None else [_BY_FIELD[field](node.value)]
        return [marks.Predicate(DeferredBound(field, defer(node)))]

    return unless_deferred(lambda: evaluate(call), in_parts)
