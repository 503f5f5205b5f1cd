"""An operation's preconditions as the conjuncts that are evaluated in turn, so that each can run alone."""

from __future__ import annotations

import ast
import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.model import ANYTHING, Type
from ruleproof.project.claims.subjects import Operation
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.syntax.closures import Closure, closure_of

_DEEPEST_CALLS = 3


@dataclass(frozen=True, eq=False)
class Clause:
    """An expression inside a function of the spec, whose parameters are some of the operation's."""

    function: Any
    names: Mapping[str, str]
    """For each parameter of the function, that of the operation."""
    node: ast.expr | None
    """None stands for a call of the whole function."""

    def part(self, node: ast.expr) -> Clause:
        return replace(self, node=node)

    def parameter(self, node: ast.expr) -> str | None:
        """The operation's parameter, if the expression is just that."""
        return self.names.get(node.id) if isinstance(node, ast.Name) else None

    def outside(self, node: ast.expr) -> Any:
        """The value of a name of the function's module, or None."""
        is_global = isinstance(node, ast.Name) and node.id not in (*self.names, *self._cells)
        return self.function.__globals__.get(getattr(node, "id", "")) if is_global else None

    @cached_property
    def _used(self) -> dict[str, str]:
        found = {each.id for each in ast.walk(self.node) if isinstance(each, ast.Name)} if self.node else None
        return {own: name for own, name in self.names.items() if found is None or own in found}

    @property
    def mentions(self) -> set[str]:
        return set(self._used.values())

    @property
    def _cells(self) -> dict[str, Any]:
        return dict(zip(self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True))

    def _lambda(self, names: list[str]) -> ast.Lambda:
        assert self.node is not None
        arguments = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])
        return ast.fix_missing_locations(ast.copy_location(ast.Lambda(arguments, self.node), self.node))

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        tree = ast.Expression(self._lambda([*self._used, *self._cells]))
        return eval(compile(tree, self.function.__code__.co_filename, "eval"), self.function.__globals__)  # type: ignore[no-any-return]

    @cached_property
    def _closure(self) -> Closure:
        return Closure(self._lambda(list(self._used)), closure_of(self.function).namespace, None, {}, {})

    def run(self, known: Mapping[str, Any]) -> Any:
        """Its value in CPython."""
        arguments = {own: known[name] for own, name in self._used.items()}
        if self.node is None:
            return self.function(**arguments)
        return self._compiled(**arguments, **{name: cell.cell_contents for name, cell in self._cells.items()})

    def evaluate(self, ev: Evaluator, known: Mapping[str, Value]) -> Value:
        arguments = {own: known[name] for own, name in self._used.items()}
        return ev.call(self.function if self.node is None else self._closure, (), arguments)


def clauses_of(operation: Operation) -> list[Clause]:
    """The first conjuncts of the preconditions: a call is enabled only if all of them hold."""
    groups, known = operation.declaration.contracts.alternatives, operation.declaration.signature.parameters
    types, found = operation.declaration.parameter_types, list[Clause]()
    for each in groups[0] if len(groups) == 1 else ():
        if each.is_awaited or not inspect.isfunction(each.function) or set(each.parameters) - set(known):
            break
        whole = Clause(each.function, {name: name for name in each.parameters}, None)
        found += _opened(whole, types, _DEEPEST_CALLS) or [whole]
    return found


def _opened(call: Clause, types: Mapping[str, Type], depth: int) -> list[Clause] | None:
    """The conjuncts of a function that is one expression, if calling it checks nothing else."""
    declaration = declaration_of(call.function)
    match definition_of(declaration.body):
        case (
            ast.Lambda(body=body)
            | ast.FunctionDef(
                body=[ast.Return(body)] | [ast.Expr(ast.Constant()), ast.Return(body)], decorator_list=[]
            )
        ) if body is not None and not declaration.contracts and depth:
            parts = list(_conjuncts(body))
        case _:
            return None
    narrows = any(
        str(each) != str(types.get(call.names[own])) for own, each in declaration.parameter_types.items()
    )
    # A conjunct that is false is the result, and the result's type is checked.
    is_typed = declaration.result_type is not ANYTHING
    if narrows or (
        is_typed and not (str(declaration.result_type) == "bool" and all(map(_is_boolean, parts[:-1])))
    ):
        return None
    if any(isinstance(each, ast.NamedExpr | ast.Yield | ast.YieldFrom) for each in ast.walk(body)):
        return None
    clauses = (Clause(declaration.body, call.names, part) for part in parts)
    return [each for clause in clauses for each in _inlined(clause, types, depth) or [clause]]


def _inlined(clause: Clause, types: Mapping[str, Type], depth: int) -> list[Clause] | None:
    match clause.node:
        case ast.Call(callee, arguments, []) if inspect.isfunction(function := clause.outside(callee)):
            own = declaration_of(function).signature.parameters.values()
            names = [name for each in arguments if (name := clause.parameter(each))]
            is_plain = all(each.kind is each.POSITIONAL_OR_KEYWORD for each in own)
            if is_plain and len(names) == len(arguments) == len(own):
                call = Clause(
                    function, {each.name: name for each, name in zip(own, names, strict=True)}, None
                )
                return _opened(call, types, depth - 1)
    return None


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BoolOp(ast.And(), parts):
            for part in parts:
                yield from _conjuncts(part)
        case ast.Compare(left, operators, rights) if len(operators) > 1:
            for operator, (a, b) in zip(operators, itertools.pairwise([left, *rights]), strict=True):
                yield ast.copy_location(ast.Compare(a, [operator], [b]), node)
        case _:
            yield node


def _is_boolean(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(_, parts):
            return all(map(_is_boolean, parts))
        case (
            ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("isinstance" | "all" | "any" | "bool"))
        ):
            return True
    return False
