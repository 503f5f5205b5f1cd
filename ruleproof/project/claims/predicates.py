"""Refuses what is given to a machine as a predicate and is none.

A function is always true, so a predicate whose call was forgotten would pass every check. The text shows most
such slips. The others show when the predicate is run, and `Mistakes` carries them out of the engine.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from ruleproof.declarations.sources import Def, Place, covers, definition_of, name_of, place_of, span, tree_of
from ruleproof.language.errors import RuleproofError
from ruleproof.language.properties import Property, makes_formulas
from ruleproof.project.claims.validation import spec_error

NO_TRUTH_VALUES = (FunctionType, MethodType, partial, Property)
_ADVICE = {
    "function": "a function, which is always true; call it",
    "formula": "a formula; formulas nest outside predicates, as in always(eventually(p))",
}


class Mistakes(list[str]):
    """The bad input that running a spec has shown. An engine may take the error itself for a failure."""

    def noted(self, place: Place, message: str) -> RuleproofError:
        error = spec_error(place, message)
        self[:] = self or [str(error)]
        return error


MISTAKES = Mistakes()


def check_result(function: Callable[..., object], result: object) -> None:
    if isinstance(result, NO_TRUTH_VALUES):
        advice = _ADVICE["formula" if isinstance(result, Property) else "function"]
        raise MISTAKES.noted(place_of(function), f"{name_of(function)} gives {advice}")


def check_text(function: Callable[..., object]) -> None:
    """Refuse a predicate whose text gives a function or a formula."""
    inner: Any = inspect.unwrap(function)
    if (definition := definition_of(inner)) is None:
        return
    own = {*inner.__code__.co_varnames, *inner.__code__.co_cellvars, *inner.__code__.co_freevars}
    names = {name: value for name, value in inner.__globals__.items() if name not in own}
    returned = [definition.body] if isinstance(definition, ast.Lambda) else _returned(definition)
    for node in (part for whole in returned for part in _operands(whole)):
        if kind := _kind_of(node, names):
            place = Place(place_of(function).file, node.lineno)
            raise spec_error(place, f"a predicate gives {ast.unparse(node)}, {_ADVICE[kind]}")


def check_connectives(module: ModuleType) -> None:
    """Refuse `p and q` of two functions, which is just `q`, where a machine may be given it."""
    tree, names = tree_of(module), vars(module)
    joined = [each for each in _outside_predicates(tree, names) if isinstance(each, ast.BoolOp)]
    for node in joined:
        functions = (each for each in ast.walk(tree) if isinstance(each, Def | ast.Lambda))
        local = {name for each in functions if covers(span(each), span(node)) for name in _variables_in(each)}
        # A variable may be None at other constants, and `given or default` is then meant.
        unsure = local | (_variables_in(tree) if isinstance(node.op, ast.Or) else set())
        known = {name: value for name, value in names.items() if name not in unsure}
        if any(_kind_of(each, known) == "function" for each in node.values[:-1]):
            word = "and" if isinstance(node.op, ast.And) else "or"
            message = f"`{ast.unparse(node)}` is only one of these functions"
            raise spec_error(
                Place(str(module.__file__), node.lineno), f"{message}; write `lambda s: p(s) {word} q(s)`"
            )


def _variables_in(node: ast.AST) -> set[str]:
    """The parameters and the assigned names, but no name that only a `def` or an import binds."""
    return {
        each.arg if isinstance(each, ast.arg) else each.id
        for each in ast.walk(node)
        if isinstance(each, ast.arg) or (isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    }


def _outside_predicates(node: ast.AST, names: Mapping[str, Any], is_wanted: bool = True) -> Iterator[ast.AST]:
    """Yield the module-level code, and elsewhere the arguments of the calls that make formulas."""
    if is_wanted:
        yield node
    is_wanted = not isinstance(node, Def | ast.Lambda) and (is_wanted or _kind_of(node, names) == "formula")
    for child in ast.iter_child_nodes(node):
        yield from _outside_predicates(child, names, is_wanted)


def _returned(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Return):
        return [node.value] if node.value else []
    children = (each for each in ast.iter_child_nodes(node) if not isinstance(each, Def | ast.ClassDef))
    return [each for child in children for each in _returned(child)]


def _operands(node: ast.expr) -> Iterator[ast.expr]:
    """Yield the parts whose truth decides that of the whole."""
    match node:
        case ast.BoolOp(_, parts):
            pass
        case ast.IfExp(_, then, otherwise):
            parts = [then, otherwise]
        case ast.UnaryOp(ast.Not(), operand):
            parts = [operand]
        case _:
            parts = []
            yield node
    for part in parts:
        yield from _operands(part)


def _kind_of(node: ast.AST, names: Mapping[str, Any]) -> str | None:
    match node:
        case ast.Lambda():
            return "function"
        case ast.Name(name) if isinstance(names.get(name), NO_TRUTH_VALUES):
            return "formula" if isinstance(names[name], Property) else "function"
        case ast.Call(ast.Name(name)) if makes_formulas(names.get(name)):
            return "formula"
    return None
