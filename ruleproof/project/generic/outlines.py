"""A deferred statement as the evaluator can run it.

Making a machine, a property or a function changes nothing that exists, whatever the arguments are. So only
those arguments are left to be evaluated, and the name gets no value. All else is kept as it is written.
"""

from __future__ import annotations

import ast
import copy
import inspect
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import icontract

from ruleproof.declarations.names import names_bound_by
from ruleproof.declarations.sources import Def
from ruleproof.language import games, machines, properties, theorems
from ruleproof.language.constants import constant
from ruleproof.language.logic import measure
from ruleproof.language.raising import raises
from ruleproof.project.generic.marks import BOUNDS

CONSTANT = "__ruleproof_free_constant__"
"""The name by which an outline calls `constant`."""

MACHINES = (machines.Machine, games.Game)
_DECLARING = (
    *MACHINES,
    *BOUNDS,
    *(games.Portable, machines.refines, machines.refuted, properties.always, properties.each_step),
    *(properties.eventually, properties.infinitely_often, properties.leads_to, properties.reachable),
    properties.until,
)
_DECORATORS = (
    *(theorems.contract, theorems.fault, theorems.theorem, measure, raises),
    *(icontract.ensure, icontract.require, icontract.snapshot),
)


class Outline:
    def __init__(self, statement: ast.stmt, namespace: Mapping[str, Any]) -> None:
        self._namespace = namespace
        self._bound = set(names_bound_by(ast.walk(statement)))
        self.declared: set[str] = set()
        """The names that get no value."""
        self.annotations: list[ast.stmt] = []
        """The calls in its annotations."""
        self.body = self._statements([copy.deepcopy(statement)])
        for node in (node for each in (*self.body, *self.annotations) for node in ast.walk(each)):
            if isinstance(node, ast.Call) and self.callee(node.func) is constant:
                node.func = ast.copy_location(ast.Name(CONSTANT, ast.Load()), node.func)

    def callee(self, node: ast.expr) -> object:
        """What a dotted name stands for, or None."""
        match node:
            case ast.Name(name) if name not in self._bound:
                return self._namespace.get(name)
            case ast.Attribute(owner, name) if isinstance(found := self.callee(owner), ModuleType):
                return inspect.getattr_static(found, name, None)
        return None

    def _is_among(self, node: ast.expr, known: tuple[object, ...]) -> bool:
        found = self.callee(node.func if isinstance(node, ast.Call) else node)
        return any(found is each for each in known)

    def _statements(self, body: list[ast.stmt]) -> list[ast.stmt]:
        for each in body:
            self.annotations += (ast.copy_location(ast.Expr(x), each) for x in self._in_annotations(each))
        return [ast.copy_location(new, each) for each in body for new in self._statement(each)]

    def _statement(self, node: ast.stmt) -> Iterator[ast.stmt]:
        match node:
            case ast.If(test, yes, no):
                yield ast.If(test, self._statements(yes), self._statements(no))
            case ast.Assign([ast.Name(name)], ast.Call() as call) | ast.AnnAssign(
                ast.Name(name), _, ast.Call() as call
            ) if self._is_among(call, _DECLARING):
                self.declared.add(name)
                yield from map(ast.Expr, self._arguments(call))
            case ast.FunctionDef() | ast.AsyncFunctionDef() if all(
                self._is_among(each, _DECORATORS) for each in node.decorator_list
            ):
                self.declared.add(node.name)
                given = [part for each in node.decorator_list for part in self._arguments(each)]
                defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
                given += [part for each in defaults for part in self._parts(each)]
                yield from map(ast.Expr, given)
            case _:
                yield node

    def _arguments(self, call: ast.expr) -> Iterator[ast.expr]:
        if isinstance(call, ast.Call):
            for each in (*call.args, *(keyword.value for keyword in call.keywords)):
                yield from self._parts(each)

    def _parts(self, node: ast.expr) -> Iterator[ast.expr]:
        """The expressions in an argument that may run the spec's own code."""
        match node:
            case ast.Call() if self._is_among(node, _DECLARING):
                yield from self._arguments(node)
            case ast.List(items) | ast.Tuple(items):
                yield from (part for each in items for part in self._parts(each))
            case ast.IfExp(test, yes, no):
                sides = (ast.Tuple(list(self._parts(each)), ast.Load()) for each in (yes, no))
                yield ast.fix_missing_locations(ast.copy_location(ast.IfExp(test, *sides), node))
            case ast.Name() | ast.Constant():
                pass
            case ast.Lambda(spec) if not (spec.defaults or spec.kw_defaults):
                pass
            case _ if self.callee(node) is None:
                yield node

    def _in_annotations(self, node: ast.stmt) -> Iterator[ast.expr]:
        holders = [node, *ast.iter_child_nodes(node.args)] if isinstance(node, Def) else [node]
        pending = [getattr(each, key, None) for each in holders for key in ("annotation", "returns")]
        for each in filter(None, pending):
            if isinstance(each, ast.Subscript | ast.Tuple | ast.List | ast.BinOp | ast.Attribute):
                pending += (part for part in ast.iter_child_nodes(each) if isinstance(part, ast.expr))
            else:
                yield from self._parts(each)
