"""Which functions a claim can run, and whether it runs them as code or as a part of a contract.

It errs toward more. A name is looked up in the loaded module, an attribute may be any method of that name,
and a table leads to the functions that built it. Unlike in the cache's digest, a class leads only to the
methods that Python calls by itself, and a game not to its drawing or its players.
"""

from __future__ import annotations

import ast
import functools
import inspect
import os
import sys
import typing
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ruleproof.declarations.contracts import contracts_of, invariants_of
from ruleproof.declarations.functions import Declaration, own_layer
from ruleproof.declarations.sources import Place, definition_of, source_of
from ruleproof.language.games import Game
from ruleproof.language.machines import Machine
from ruleproof.mutation.mutants import definitions
from ruleproof.project.claims.discovery import Claim
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import Spec

_SHOWING = {"__str__", "__repr__", "__format__"}
_SHOWERS = {"str", "repr", "format", "print"}
_MAKERS = {"type", "cls", "replace", "__class__"}
_BY_NAME = {"getattr", "globals", "vars", "eval", "exec", "methodcaller", "attrgetter", "__import__"}
_HOLDERS = ("__wrapped__", "__func__", "__self__", "fget", "fset", "fdel", "func", "args", "keywords")
_PLAIN = (int, float, str, bytes, type(None))


class Builder(NamedTuple):
    """Module-level text that makes or fills a value."""

    module: ModuleType
    node: ast.AST


Node = FunctionType | type | Builder


class Edges(NamedTuple):
    calls: frozenset[Node]
    states: frozenset[Node]
    """Through contracts and invariants."""


class Reach:
    def __init__(self, spec: Spec) -> None:
        self._prefix = f"{spec.package}."
        self.modules = [each for name, each in list(sys.modules.items()) if name.startswith(self._prefix)]
        self.declarations: dict[FunctionType, Declaration] = {}
        self._contracts: dict[FunctionType, set[Any]] = defaultdict(set)
        self._inside: dict[int, tuple[object, frozenset[Node]]] = {}
        self._edges: dict[Node, Edges] = {}
        self._builders: dict[int, list[Builder]] = defaultdict(list)
        self._members: dict[str, set[Node]] = defaultdict(set)
        self.named: set[Node] = set()
        """All that the modules and their classes hold."""
        for module in self.modules:
            self._index(module)

    def _index(self, module: ModuleType) -> None:
        source = source_of(module.__file__) if vars(module).get("__file__") else None  # type: ignore[arg-type]
        for statement in _statements(source.tree) if source else ():
            for name in _changed_by(statement) & vars(module).keys():
                if not isinstance(vars(module)[name], ModuleType | Machine):
                    self._builders[id(vars(module)[name])].append(Builder(module, statement))
        pending = [
            each for name, value in vars(module).items() if name[:2] != "__" for each in self._in(value)
        ]
        for node in pending:
            if node not in self.named and isinstance(node, type):
                for name, member in vars(node).items():
                    self._members[name] |= self._in(member)
                    pending += self._in(member)
            self.named.add(node)

    def _is_own(self, value: object) -> bool:
        if isinstance(value, FunctionType):
            return str(value.__globals__.get("__name__")).startswith(self._prefix) and bool(
                definition_of(value)
            )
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
        if isinstance(value, FunctionType):
            body = inspect.unwrap(value)
            if (contracts := contracts_of(value)) and isinstance(body, FunctionType):
                conditions = (*contracts.preconditions, *contracts.snapshots, *contracts.postconditions)
                self._contracts[body].update(each.function for each in conditions)
            if (layer := own_layer(value)) and layer.body is body and isinstance(body, FunctionType):
                self.declarations[body] = layer
            own = [value] * self._is_own(value)
            is_foreign = not own and not value.__globals__.get("__name__", "").startswith("ruleproof.")
            return self._in(vars(value).get("__wrapped__"), *_captured(value) * is_foreign).union(own)
        if typing.get_origin(value) is not None:
            return self._in(typing.get_origin(value), *typing.get_args(value))
        if isinstance(value, type) and self._is_own(value):
            return self._in(*(vars(each).get("__init__") for each in value.__mro__)) | {value}
        if isinstance(value, type | ModuleType | Machine):
            return frozenset()
        parts: list[Any] = []
        if isinstance(value, Mapping | tuple | list | set | frozenset):
            parts += [*value, *(value.values() if isinstance(value, Mapping) else ())]
        if not self._is_own(type(value)):
            return self._in(*parts, *(getattr(value, name, None) for name in _HOLDERS if _has(value, name)))
        slots = (name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ()))
        parts += [*getattr(value, "__dict__", {}).values(), *(getattr(value, name, None) for name in slots)]
        return self._in(*parts) | {type(value)}

    def _as_types(self, *values: Any) -> frozenset[Node]:
        """Having an instance is not making one."""
        return frozenset(each for each in self._in(*values) if getattr(each, "__name__", "") != "__init__")

    def _mentioned(self, nodes: Iterable[ast.AST], namespace: Mapping[str, Any]) -> frozenset[Node]:
        names, attributes = _words(nodes)
        if (names | attributes) & _BY_NAME:
            return frozenset(self.named)
        values = [namespace[name] for name in names & namespace.keys()]
        for value in values:
            if isinstance(value, ModuleType) and value.__name__.startswith(self._prefix):
                found = (vars(value)[name] for name in attributes & vars(value).keys())
                values += [each for each in found if not any(each is known for known in values)]
        attributes |= _SHOWING if (names | attributes) & _SHOWERS else set()
        attributes |= {"__init__"} if (names | attributes) & _MAKERS else set()
        builders = (each for value in values for each in self._builders.get(id(value), ()))
        return self._in(*values).union(builders, *(self._members.get(name, ()) for name in attributes))

    def _annotated(self, annotations: Mapping[str, Any], namespace: Mapping[str, Any]) -> frozenset[Node]:
        words = (word for each in annotations.values() if isinstance(each, str) for word in _names_in(each))
        return self._as_types(*annotations.values(), *(namespace.get(word) for word in words))

    def edges(self, node: Node) -> Edges:
        if node not in self._edges:
            self._edges[node] = self._edges_of(node)
        return self._edges[node]

    def _edges_of(self, node: Node) -> Edges:
        if isinstance(node, Builder):
            return Edges(self._mentioned([node.node], vars(node.module)), frozenset())
        if isinstance(node, type):
            namespace = vars(sys.modules[node.__module__])
            special = (each for name, each in vars(node).items() if name[:2] == "__" and name not in _SHOWING)
            factories = (each.default_factory for each in getattr(node, "__dataclass_fields__", {}).values())
            family = (*node.__bases__, *type.__subclasses__(node))
            types = self._annotated(vars(node).get("__annotations__", {}), namespace)
            calls = self._as_types(*filter(callable, special), *family) | self._in(*factories)
            return _with_types(calls, self._in(*(each.function for each in invariants_of(node))), types)
        definition = definition_of(node)
        assert definition is not None
        body = definition.body if isinstance(definition.body, list) else [definition.body]
        defaults = (*(node.__defaults__ or ()), *(node.__kwdefaults__ or {}).values())
        calls = self._mentioned(body, node.__globals__) | self._in(*defaults, *_captured(node))
        types = self._annotated(node.__annotations__, node.__globals__)
        return _with_types(calls, self._in(*self._contracts.get(node, ())), types)

    def roots(self, claim: Claim) -> Edges:
        if isinstance(claim, FunctionClaim):
            return Edges(self._in(claim.function) | self._as_types(claim.owner), frozenset())
        machine = claim.machine
        playing = (machine.outcome, machine.moves) if isinstance(machine, Game) else ()
        subjects = (each for goal in claim.goals for each in (goal.subject, goal.cause) if each is not None)
        calls = self._in(*machine.operations, *playing, machine.initial).union(self._starts(claim.place))
        return Edges(calls, self._in(*(each.function for each in subjects)))

    def _starts(self, machine: Place) -> Iterator[Builder]:
        for module in (each for each in self.modules if vars(each).get("__file__") == machine.file):
            source = source_of(machine.file)
            for statement in _statements(source.tree) if source else ():
                if statement.lineno <= machine.line <= (statement.end_lineno or 0):
                    keywords = (each for each in ast.walk(statement) if isinstance(each, ast.keyword))
                    given: list[ast.AST] = [each for each in keywords if each.arg == "initial"]
                    yield from (Builder(module, each) for each in given or [statement])

    def closure(self, starts: Iterable[Node], *, with_contracts: bool = True) -> set[Node]:
        seen = set(pending := list(starts))
        for node in pending:
            calls, states = self.edges(node)
            pending += (fresh := (calls | states if with_contracts else calls) - seen)
            seen |= fresh
        return seen

    def run_by(self, *values: object) -> set[Node]:
        return self.closure(self._in(*values))


@functools.cache
def _outermost(file: str, text: str) -> list[ast.FunctionDef]:
    return [node for _, node in definitions(ast.parse(text, file))]


def home_of(node: Node) -> Place | None:
    """The outermost `def` that a function is, or is in the body of."""
    if not isinstance(node, FunctionType) or (source := source_of(node.__code__.co_filename)) is None:
        return None
    own = definition_of(node)
    for each in _outermost(source.file, source.text) if own is not None else ():
        assert own is not None
        is_inside = is_nested(node) and each.lineno <= own.lineno <= (each.end_lineno or 0)
        if is_inside or (isinstance(own, ast.FunctionDef) and own.lineno == each.lineno):
            return Place(os.path.normpath(source.file), each.lineno)
    return None


def is_nested(function: FunctionType) -> bool:
    return "<locals>" in function.__code__.co_qualname


def _with_types(calls: frozenset[Node], states: frozenset[Node], types: frozenset[Node]) -> Edges:
    """A function in a type is a predicate."""
    classes = frozenset(each for each in types if isinstance(each, type))
    return Edges(calls | classes, states | (types - classes))


def _has(value: object, name: str) -> bool:
    """Without asking a `__getattr__`, which may make up values for ever."""
    return inspect.getattr_static(value, name, None) is not None


def _captured(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:
            continue
    return values


def _statements(node: ast.Module) -> Iterator[ast.stmt]:
    """Those that run at import, other than definitions. A loop or a branch is one with all that is in it."""
    for each in node.body:
        if not any(isinstance(part, ast.FunctionDef | ast.ClassDef) for part in ast.walk(each)):
            yield each
        elif isinstance(each, ast.If):
            yield from _statements(ast.Module([*each.body, *each.orelse], []))


def _changed_by(statement: ast.stmt) -> set[str]:
    """The names that it assigns, and those whose values it may fill."""
    changed: list[ast.AST] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            changed.append(node)
    return _words(changed)[0]


def _names_in(annotation: str) -> set[str]:
    try:
        return _words([ast.parse(annotation)])[0]
    except SyntaxError:
        return set()


def _words(nodes: Iterable[ast.AST]) -> tuple[set[str], set[str]]:
    """The names and the attributes. An f-string counts as `format`, unless it words an error."""
    names, attributes = set[str](), set[str]()
    pending = [(each, False) for each in nodes]
    for node, is_message in pending:
        match node:
            case ast.Name(name):
                names.add(name)
            case ast.Attribute(_, name) | ast.alias(name):
                attributes.add(name)
            case ast.MatchClass(kwd_attrs=listed):
                attributes.update(listed)
            case ast.FormattedValue() if not is_message:
                names.add("format")
        if isinstance(node, ast.Import | ast.ImportFrom):
            names.add("__import__")
        pending += ((each, is_message or isinstance(node, ast.Raise)) for each in ast.iter_child_nodes(node))
    return names, attributes
