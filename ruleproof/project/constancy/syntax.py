"""An index of one module's text: the parent of each node, and the variable that each name stands for."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.sources import Def, Definition, Source

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scopes = tuple[ast.AST, ...]
"""The functions, classes and comprehensions around a node, outermost first."""


class Variable(NamedTuple):
    scope: ast.AST | None
    """None for a global."""
    name: str


def parameters_of(function: Definition) -> list[ast.arg]:
    spec = function.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs, *filter(None, [spec.vararg, spec.kwarg])]


def position_of(items: list[ast.expr], node: ast.AST) -> int | None:
    """None if a starred item, up to this one, leaves it open."""
    at = next(at for at, each in enumerate(items) if each is node)
    return None if any(isinstance(each, ast.Starred) for each in items[: at + 1]) else at


class Syntax:
    def __init__(self, source: Source) -> None:
        self.parent: dict[ast.AST, ast.AST] = {}
        self.variable: dict[ast.AST, Variable] = {}
        """What each node that reads or binds a name refers to."""
        self.loads: defaultdict[Variable, list[ast.Name]] = defaultdict(list)
        self.bindings: defaultdict[Variable, list[ast.AST]] = defaultdict(list)
        self.attributes: defaultdict[str, list[ast.Attribute]] = defaultdict(list)
        self.class_variables: defaultdict[str, list[ast.Name]] = defaultdict(list)
        """The places where the body of a class reads a name that it has bound."""
        self.defined: set[str] = set()
        """The names of all functions, at any depth."""
        self.imports: list[ast.alias] = []
        self.classes: list[ast.ClassDef] = []
        self.class_patterns: list[ast.MatchClass] = []
        self._scopes: dict[ast.AST, _Scopes] = {}
        self._lazy: set[ast.AST] = set()
        """The parts of annotations, aliases and type parameters, which may run when they are first read."""
        self._of_script: set[ast.AST] = set()
        """What stands under `if __name__ == "__main__":`, which a script runs and an import does not."""
        self._locals: set[Variable] = set()
        self._declared: dict[Variable, ast.AST] = {}
        for node, name in list(self._walk(source.tree)):
            self._resolve(node, name)

    def _walk(self, tree: ast.AST) -> Iterator[tuple[ast.AST, str]]:
        """Yield each node that reads or binds a name, with that name."""
        pending: list[tuple[ast.AST, _Scopes]] = [(tree, ())]
        for node, scopes in pending:
            self._scopes[node] = scopes
            if (name := self._note(node, scopes)) is not None:
                if scopes and not isinstance(getattr(node, "ctx", None), ast.Load):
                    self._locals.add(Variable(scopes[-1], name))
                yield node, name
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr_context | ast.operator | ast.cmpop):
                    self.parent[child] = node
                    if node in self._lazy or _is_lazy(child, node):
                        self._lazy.add(child)
                    if node in self._of_script or _asks_for_script(node):
                        self._of_script.add(child)
                    pending.append((child, self._scopes_of(child, node, scopes)))

    def _note(self, node: ast.AST, scopes: _Scopes) -> str | None:
        match node:
            case ast.Name(name) | ast.arg(name) | ast.MatchMapping(rest=str(name)):
                return name
            case ast.Attribute(attr=name):
                self.attributes[name].append(node)
            case ast.alias(name, alias):
                self.imports.append(node)
                return alias or name.partition(".")[0]
            case ast.Global(names) | ast.Nonlocal(names) if scopes:
                self._declared |= {Variable(scopes[-1], each): node for each in names}
            case ast.MatchClass():
                self.class_patterns.append(node)
            case _ if _is_type_parameter(node):
                pass  # It hides the name in one definition, and binds nothing in the scope around.
            case _:  # A definition, a capture in a pattern, or `except … as name`.
                self.defined |= {node.name} if isinstance(node, Def) else set()
                self.classes += [node] if isinstance(node, ast.ClassDef) else []
                return own if isinstance(own := getattr(node, "name", None), str) else None
        return None

    def _scopes_of(self, child: ast.AST, node: ast.AST, scopes: _Scopes) -> _Scopes:
        """Defaults, decorators and a comprehension's first iterable belong to the scope around."""
        if isinstance(node, Definition | ast.ClassDef):
            return (*scopes, node) if isinstance(child, ast.stmt) or child is node.body else scopes
        if isinstance(node, Comprehension):
            return (*scopes, node)
        if isinstance(node, ast.arguments) and isinstance(child, ast.arg):
            return (*scopes, self.parent[node])
        around = self.parent.get(node)
        is_first_iterable = isinstance(around, Comprehension) and child is around.generators[0].iter
        if isinstance(node, ast.arg) or is_first_iterable:
            return scopes[:-1]
        if isinstance(node, ast.NamedExpr) and child is node.target:
            while scopes and isinstance(scopes[-1], Comprehension):
                scopes = scopes[:-1]
        return scopes

    def look_up(self, name: str, function: Definition) -> Variable:
        """What the name means in the body of the function."""
        return self._variable(name, (*self._scopes[function], function))

    def _variable(self, name: str, scopes: _Scopes) -> Variable:
        for scope in reversed(scopes):
            if isinstance(scope, ast.ClassDef) and scope is not scopes[-1]:
                continue
            declared = self._declared.get(own := Variable(scope, name))
            if isinstance(declared, ast.Global):
                break
            if declared is None and own in self._locals:
                return own
        return Variable(None, name)

    def _resolve(self, node: ast.AST, name: str) -> None:
        found = self.variable[node] = self._variable(name, self._scopes[node])
        if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
            self.bindings[found].append(node)
        if isinstance(node, ast.Name) and self.is_read(node):
            self.loads[found].append(node)
            if isinstance(found.scope, ast.ClassDef):  # Until the class has bound it, the name is a global.
                self.loads[Variable(None, name)].append(node)
                self.class_variables[name].append(node)

    def is_read(self, node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
        return isinstance(node.ctx, ast.Load) or isinstance(self.parent[node], ast.AugAssign)

    def function_around(self, node: ast.AST) -> Definition | None:
        return next((each for each in reversed(self._scopes[node]) if isinstance(each, Definition)), None)

    def class_around(self, node: ast.AST) -> ast.ClassDef | None:
        """The class in whose body the node stands directly."""
        return next((each for each in self._scopes[node][-1:] if isinstance(each, ast.ClassDef)), None)

    def runs_at_import(self, node: ast.AST) -> bool:
        """Whether the node has run for the last time once the module is loaded."""
        is_inside = any(isinstance(each, Definition | ast.GeneratorExp) for each in self._scopes[node])
        return not is_inside and node not in self._lazy and node not in self._of_script

    def is_of_script(self, variable: Variable) -> bool:
        """Whether the name exists only when the module is run as a script."""
        return self._of_script.issuperset(self.bindings.get(variable) or [None])

    def call_of(self, node: ast.AST) -> ast.Call | None:
        """The call whose function is this node."""
        parent = self.parent[node]
        return parent if isinstance(parent, ast.Call) and parent.func is node else None

    def assigned_value(self, binding: ast.AST) -> ast.expr | None:
        """The right side of `name = value`, if no other target gets the same object."""
        match self.parent[binding]:
            case ast.Assign([_], value) | ast.AnnAssign(value=ast.expr() as value):
                return value
        return None

    def late_binding(self, variable: Variable) -> ast.AST | None:
        """A binding that can still run when the variable's module or function has run to its end."""
        owner, bindings = variable.scope, self.bindings.get(variable, [])
        if owner is None:
            return next((each for each in bindings if not self.runs_at_import(each)), None)
        if _can_be_suspended(owner):
            return next((each for each in bindings if not isinstance(each, ast.arg)), None)
        return next((each for each in bindings if not self.is_directly_in(each, owner)), None)

    def is_directly_in(self, node: ast.AST, scope: ast.AST) -> bool:
        return self._scopes[node][-1:] == (scope,)


def _is_type_parameter(node: ast.AST) -> bool:
    return isinstance(node, getattr(ast, "type_param", ()))


def _asks_for_script(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and any(
        isinstance(each, ast.Name) and each.id == "__name__" for each in ast.walk(node.test)
    )


def _is_lazy(child: ast.AST, node: ast.AST) -> bool:
    field = (
        "value"
        if type(node).__name__ == "TypeAlias"
        else "returns"
        if isinstance(node, Def)
        else "annotation"
    )
    return child is getattr(node, field, None) or _is_type_parameter(child)


def _can_be_suspended(scope: ast.AST) -> bool:
    return isinstance(scope, ast.GeneratorExp) or any(
        isinstance(each, ast.Yield | ast.YieldFrom | ast.Await) for each in ast.walk(scope)
    )


syntax_of = cache(Syntax)
