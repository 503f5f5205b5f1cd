"""The functions through which a mutant can be seen, as claims whose inputs can be drawn and proved over."""

from __future__ import annotations

import ast
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from types import FunctionType
from typing import Any

from ruleproof.declarations.functions import Declaration, innermost_layer
from ruleproof.declarations.sources import Place, tree_of
from ruleproof.declarations.types.model import Record, Refined
from ruleproof.graphs import reachable
from ruleproof.language.theorems import FAULT, THEOREM
from ruleproof.mutation.reach import Builder, Node, Reach, home_of, is_nested
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import Spec

_EAGER = {"tuple", "list", "set", "frozenset", "dict", "sum", "min", "max", "sorted", "any", "all"}


class Entries:
    def __init__(self, spec: Spec) -> None:
        self._reach = reach = Reach(spec)
        claims = [claim for module in reach.modules for claim in claims_of(module).values()]
        self._roots = {node for claim in claims for nodes in reach.roots(claim) for node in nodes}
        self._nodes = reach.closure(reach.named | self._roots)
        self._functions: dict[Place, list[FunctionType]] = defaultdict(list)
        for node in self._nodes:
            if (home := home_of(node)) is not None:
                assert isinstance(node, FunctionType)
                self._functions[home].append(node)
        self.claims = cache(self._claims)

    def declaration(self, home: Place) -> Declaration | None:
        """Give None if the function is missing, or if inner functions that it made are still in use."""
        found = self._functions.get(home, [])
        is_alone = len(found) == 1 and not is_nested(found[0])
        return self._reach.declarations.get(found[0]) if is_alone else None

    def is_loaded(self, home: Place) -> bool:
        return home in self._functions

    def is_private(self, home: Place) -> bool:
        """Whether only the project can call the function. One that is passed on may end up anywhere."""
        name = self._functions[home][0].__name__
        return name.startswith("_") and not name.endswith("__") and name not in self._passed_on

    @cached_property
    def _passed_on(self) -> set[str]:
        """The names that are used other than to call them or to plant a fault."""
        nodes = [node for module in self._reach.modules for node in ast.walk(tree_of(module))]
        kept = {called for node in nodes for called in _only_called(node)}
        names = set[str]()
        for node in (each for each in nodes if each not in kept):
            match node:
                case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name, str()):
                    names.add(name)
        return names

    def _claims(self, home: Place) -> list[FunctionClaim]:
        """The claims about a function. A method has one for each class that has it."""
        declaration = self.declaration(home)
        return list(_claims_about(declaration)) if declaration else []

    @cached_property
    def _users(self) -> dict[Node, set[Node]]:
        users = defaultdict(set)
        for node in self._nodes:
            for used in (each for nodes in self._reach.edges(node) for each in nodes):
                users[used].add(node)
        return users

    def callers(self, home: Place) -> tuple[list[Place], bool]:
        """List the functions that call this one, and tell whether nothing else does but module-level code."""
        callers, is_all = set(), self._roots.isdisjoint(self._functions[home])
        for function in self._functions[home]:
            for user in self._users[function]:
                if isinstance(user, Builder) or self._is_marked(user, FAULT):
                    continue
                is_claim = function in self._reach.edges(user).contracts or self._is_marked(user, THEOREM)
                if (place := home_of(user)) is None or is_claim:
                    is_all = False
                else:
                    callers.add(place)
        return sorted(callers, key=lambda each: (each.file, each.line)), is_all

    def _is_marked(self, node: Node, mark: str) -> bool:
        declaration = self._reach.declarations.get(node) if isinstance(node, FunctionType) else None
        return declaration is not None and hasattr(declaration.function, mark)

    def is_recursive(self, home: Place) -> bool:
        [function] = self._functions[home]
        return function in self._reach.closure(self._reach.edges(function).calls, with_contracts=False)

    def decides_validity(self, home: Place, claim: FunctionClaim) -> bool:
        """Whether a function helps to decide which inputs are valid, and so sees invalid ones too."""
        predicates: list[Any] = []
        for part in (each for described in claim.parameters.values() for each in described.walk()):
            if isinstance(part, Refined):
                predicates.append(part.predicate)
            elif isinstance(part, Record):
                predicates += [each.function for each in part.invariants]
                predicates += [] if part.is_mutable else [getattr(part.cls, "__post_init__", None)]
        return not self._reach.run_by(*predicates).isdisjoint(self._functions[home])


entries_of = cache(Entries)


def _claims_about(declaration: Declaration) -> Iterator[FunctionClaim]:
    *path, name = declaration.body.__qualname__.split(".")
    holder: Any = sys.modules[declaration.body.__module__]
    for part in path:
        holder = vars(holder).get(part, object)
    mangled = f"_{path[-1].lstrip('_')}{name}" if path else name
    member = vars(holder).get(name, vars(holder).get(mangled))
    layers = [getattr(member, each, None) for each in ("__func__", "func", "fget", "fset")]
    found = (each for each in (*layers, member) if callable(each) and innermost_layer(each) is declaration)
    if (function := next(found, None)) is None:
        return
    if not path or isinstance(member, staticmethod):
        yield FunctionClaim(".".join([*path, name]), function)
        return
    for cls in reachable([holder], type.__subclasses__):
        is_overridden = name == "__init__" and inspect.getattr_static(cls, name) is not member
        if not inspect.isabstract(cls) and not is_overridden:
            yield FunctionClaim(f"{cls.__qualname__}.{name}", function, cls, isinstance(member, classmethod))


def _only_called(node: ast.AST) -> Iterator[ast.expr]:
    """The functions that a call runs or replaces there and then, and does not keep."""
    if not isinstance(node, ast.Call):
        return
    yield node.func
    yield from (each.value for each in node.keywords if each.arg == "replaces")
    if isinstance(node.func, ast.Name) and node.func.id in _EAGER:
        yield from (each.value for each in node.keywords if each.arg == "key")
        match node.args:
            case [ast.Call(ast.Name("map" | "filter"), [function, *_]), *_]:
                yield function
