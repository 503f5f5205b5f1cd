"""The call graph of a project: which functions a claim can run, as code or as a part of a contract.

It is the graph of references, seen from the project's own functions and classes, and it errs toward more. An
attribute may be any method of that name, and a module's value leads to the statements that built it. A class
leads only to the methods that Python calls by itself, and a game not to its drawing or its players.
"""

from __future__ import annotations

import ast
import functools
import inspect
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ruleproof.declarations.functions import Declaration, own_layer
from ruleproof.declarations.sources import Place, definition_of, modules_in, source_of, tree_of
from ruleproof.graphs import reachable
from ruleproof.language.games import Game
from ruleproof.language.machines import Machine
from ruleproof.mutation.mutants import definitions, statements_at_import
from ruleproof.project.claims.discovery import Claim
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import Spec
from ruleproof.project.mentions import REFLECTION, Mentions, in_body, mentions_in
from ruleproof.project.references import Link, Reference, looked_up, references

_SHOWING = {"__str__", "__repr__", "__format__"}
_SHOWERS = {"str", "repr", "format", "print"}
_RULES_OF_A_GAME = ("to_move", "outcome", "scores", "moves", "chance")
_MAKERS = {"type", "cls", "replace", "__class__"}
_BY_NAME = REFLECTION | {"methodcaller", "attrgetter"}
_PLAIN = (int, bool, float, str, bytes, type(None))


class Builder(NamedTuple):
    """Module-level text that makes or fills a value."""

    module: ModuleType
    node: ast.AST


Node = FunctionType | type | Builder


class Edges(NamedTuple):
    calls: frozenset[Node]
    contracts: frozenset[Node]


class Reach:
    def __init__(self, spec: Spec) -> None:
        self._prefix = f"{spec.package}."
        self.modules = modules_in(spec.package)
        self.declarations: dict[FunctionType, Declaration] = {}
        self._contracts: dict[FunctionType, set[Any]] = defaultdict(set)
        self._inside: dict[int, tuple[object, frozenset[Node]]] = {}
        self.edges = functools.cache(self._edges_of)
        self._builders: dict[object, list[Builder]] = defaultdict(list)
        self._members: dict[str, set[Node]] = defaultdict(set)
        for module in self.modules:
            for statement in statements_at_import(tree_of(module).body):
                for name in _changed_by(statement) & vars(module).keys():
                    if not isinstance(value := vars(module)[name], ModuleType | Machine):
                        # Equal numbers may be one object, so only their names tell them apart.
                        key = (name, id(value)) if type(value) in _PLAIN else id(value)
                        self._builders[key].append(Builder(module, statement))
        values = (value for each in self.modules for name, value in vars(each).items() if name[:2] != "__")
        self.named = set(reachable(self._in(*values), self._index_members))
        """All that the modules and their classes hold."""

    def _index_members(self, node: Node) -> Iterator[Node]:
        for link, name, member in references(node) if isinstance(node, type) else ():
            if link is Link.MEMBER:
                self._members[name] |= self._in(member)
                yield from self._in(member)

    def _is_own(self, value: object) -> bool:
        if isinstance(value, FunctionType):
            is_inside = str(value.__globals__.get("__name__")).startswith(self._prefix)
            return is_inside and definition_of(value) is not None
        return isinstance(value, type) and value.__module__.startswith(self._prefix)

    def _in(self, *values: Any) -> frozenset[Node]:
        """The project's functions and classes that the values are or hold."""
        found: set[Node] = set()
        for value in values:
            if type(value) not in _PLAIN:
                if id(value) not in self._inside:
                    self._inside[id(value)] = value, frozenset()
                    self._inside[id(value)] = value, self._held_by(value)
                found |= self._inside[id(value)][1]
        return frozenset(found)

    def _held_by(self, value: Any) -> frozenset[Node]:
        if isinstance(value, type) and self._is_own(value):
            return self._in(*(vars(each).get("__init__") for each in value.__mro__)) | {value}
        if isinstance(value, type | ModuleType | Machine):
            return frozenset()
        found = _by_link(references(value))
        if isinstance(value, Enum):  # A member is made by its class's initializer, which no statement names.
            found[Link.PART].append(type(value))
        own = filter(self._is_own, (value, *found[Link.RELATIVE]))
        if not isinstance(value, FunctionType):
            return self._in(*found[Link.PART], *found[Link.TYPE]).union(own)
        if isinstance(body := inspect.unwrap(value), FunctionType):
            self._contracts[body].update(found[Link.CONTRACT])
            if (layer := own_layer(value)) and layer.body is body:
                self.declarations[body] = layer
        # An outside function is no node of the graph, so what it has captured counts as a part of it.
        return self._in(*found[Link.PART], *([] if self._is_own(value) else found[Link.LOCAL])).union(own)

    def _as_types(self, *values: Any) -> frozenset[Node]:
        """Leave out the initializers, since having an instance is not making one."""
        return frozenset(each for each in self._in(*values) if getattr(each, "__name__", "") != "__init__")

    def _called_by(self, code: Mentions, values: list[Any]) -> frozenset[Node]:
        """Find what a piece of code may call, given the `values` of the globals that it looks up."""
        if (words := code.names | code.attributes) & _BY_NAME:
            return frozenset(self.named)
        methods = code.attributes.union(
            _SHOWING if words & _SHOWERS else (), ["__init__"] if words & _MAKERS else ()
        )
        keys = (key for each in values for key in (id(each), *((word, id(each)) for word in words)))
        builders = (each for key in keys for each in self._builders.get(key, ()))
        return self._in(*values).union(builders, *(self._members.get(name, ()) for name in methods))

    def _edges_of(self, node: Node) -> Edges:
        if isinstance(node, Builder):
            code = mentions_in([node.node])
            found = _by_link(looked_up(vars(node.module), code, code))
            return Edges(self._called_by(code, found[Link.GLOBAL]), frozenset())
        found = _by_link(references(node))
        if isinstance(node, type):
            special = (each for name, each in vars(node).items() if name[:2] == "__" and name not in _SHOWING)
            factories = (each.default_factory for each in getattr(node, "__dataclass_fields__", {}).values())
            calls = self._as_types(*filter(callable, special), *found[Link.RELATIVE]) | self._in(*factories)
            conditions = self._in(*found[Link.CONTRACT])
        else:
            definition = definition_of(node)
            assert definition is not None
            calls = self._called_by(in_body(definition), found[Link.GLOBAL]) | self._in(*found[Link.LOCAL])
            conditions = self._in(*self._contracts.get(node, ()))
        # A function in a type is a predicate, and so a part of a contract.
        types = self._as_types(*found[Link.TYPE])
        classes = frozenset(each for each in types if isinstance(each, type))
        return Edges(calls | classes, conditions | (types - classes))

    def roots(self, claim: Claim) -> Edges:
        if isinstance(claim, FunctionClaim):
            return Edges(self._in(claim.function) | self._as_types(claim.owner), frozenset())
        machine = claim.machine
        playing = (machine.outcome, machine.moves) if isinstance(machine, Game) else ()
        subjects = (each for goal in claim.goals for each in goal.functions)
        abstracts = (claim.abstract_of(goal).machine for goal in claim.goals if goal.form == "refines")
        conditions = [
            *(each.function for each in subjects),
            *(step for each in abstracts for step in each.operations),
        ]
        calls = self._in(*machine.operations, *playing, machine.initial).union(self._starts(claim.place))
        return Edges(calls, self._in(*conditions))

    def _starts(self, machine: Place) -> Iterator[Builder]:
        """The text that computes a machine's initial states."""
        for module in (each for each in self.modules if vars(each).get("__file__") == machine.file):
            for statement in statements_at_import(tree_of(module).body):
                if statement.lineno <= machine.line <= (statement.end_lineno or 0):
                    keywords = (each for each in ast.walk(statement) if isinstance(each, ast.keyword))
                    given: list[ast.AST] = [each for each in keywords if each.arg == "initial"]
                    yield from (Builder(module, each) for each in given or [statement])

    def closure(self, starts: Iterable[Node], *, with_contracts: bool = True) -> set[Node]:
        def successors(node: Node) -> frozenset[Node]:
            calls, contracts = self.edges(node)
            return calls | contracts if with_contracts else calls

        return set(reachable(starts, successors))

    def for_showing(self, claim: Claim) -> set[Node]:
        """What only a game's drawing, notation and players run, or what writes a value as text."""
        roots = {each for name in _SHOWING for each in self._members.get(name, ())}
        if isinstance(claim, FunctionClaim) or not isinstance(game := claim.machine, Game):
            return self.closure(roots)
        own = (value for name, value in vars(game).items() if name not in Machine.__dataclass_fields__)
        rules = self.run_by(*(getattr(game, name) for name in _RULES_OF_A_GAME))
        return self.closure(roots | self._in(*own)) - rules

    def run_by(self, *values: object) -> set[Node]:
        return self.closure(self._in(*values))


def _by_link(found: Iterable[Reference]) -> dict[Link, list[Any]]:
    values = defaultdict(list)
    for link, _, value in found:
        values[link].append(value)
    return values


@functools.cache
def _homes(file: str, text: str) -> dict[int, int]:
    """For each line of a function that is not inside another, the line of its `def`."""
    functions = (node for _, node in definitions(ast.parse(text, file)))
    return {
        line: each.lineno for each in functions for line in range(each.lineno, (each.end_lineno or 0) + 1)
    }


def home_of(node: Node) -> Place | None:
    """The outermost `def` that a function is, or is in the body of."""
    if not isinstance(node, FunctionType) or (own := definition_of(node)) is None:
        return None
    source = source_of(node.__code__.co_filename)
    assert source is not None
    line = _homes(source.file, source.text).get(own.lineno)
    is_inside = is_nested(node) or (isinstance(own, ast.FunctionDef) and own.lineno == line)
    return Place(os.path.normpath(source.file), line) if line and is_inside else None


def is_nested(function: FunctionType) -> bool:
    return "<locals>" in function.__code__.co_qualname


def _changed_by(statement: ast.stmt) -> set[str]:
    """The names that a statement assigns, and those whose values it may fill."""
    parts = ast.walk(statement)
    return mentions_in(
        e for e in parts if isinstance(e, ast.Expr) or isinstance(getattr(e, "ctx", None), ast.Store)
    ).names
