"""The types of attributes that a class does not declare, from all that its methods assign to them.

An attribute gets a type only if every assignment is understood. Bounds are dropped, since nothing says that
the attribute keeps those of a parameter.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from ruleproof.declarations.attributes import methods_of
from ruleproof.declarations.sources import ProjectIndex, Source
from ruleproof.declarations.types.expression_types import (
    NOTHING,
    ExpressionTypes,
    NotUnderstood,
    Read,
    give_up,
    joined,
    options_in,
)
from ruleproof.declarations.types.model import Collection, Type, Union

_ROUNDS = 4


class _Method(ExpressionTypes):
    def stores(self) -> Iterator[tuple[str, Callable[[], Type]]]:
        """Each attribute that is assigned or filled, and the type that it needs for that."""
        seen: set[ast.AST] = set()
        for node in ast.walk(self.node):
            for target, value in _assignments(node):
                seen.add(target)
                if name := self.own(target):
                    yield name, partial(self.type_of, value)
                elif isinstance(target, ast.Subscript) and (name := self.own(target.value)):
                    yield name, partial(self._holding, name, target.slice, value)
            match node:
                case ast.Call(ast.Attribute(owner, method), [*others, item]) if name := self.own(owner):
                    if method in ("append", "add", "insert"):
                        yield name, partial(self._holding, name, None, item)
                    elif method in ("extend", "update") and not others:
                        yield name, partial(self._copy, name, item)
                case ast.Attribute(_, name, ast.Store()) if self.own(node) and node not in seen:
                    yield name, give_up

    def _kinds(self, name: str) -> list[type]:
        return [
            each.kind for each in options_in(self.known.get(name, NOTHING)) if isinstance(each, Collection)
        ]

    def _holding(self, name: str, key: ast.expr | None, value: ast.expr) -> Type:
        item = self.type_of(value)
        return joined(
            *(
                Collection(dict, self.type_of(key), item) if kind is dict and key else Collection(kind, item)
                for kind in self._kinds(name)
            )
        )

    def _copy(self, name: str, source: ast.expr) -> Type:
        return joined(*(self._converted(kind, source) for kind in self._kinds(name)))


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from zip(targets, values, strict=True)
        case ast.Assign(targets, value):
            yield from ((each, value) for each in targets)
        case ast.AugAssign(target, operator, value):
            yield target, ast.BinOp(target, operator, value)


def _set_at_the_start(cls: type) -> set[str]:
    """The attributes that `__init__` assigns on every path, with those of the bases that it calls."""

    def assigned(block: list[ast.stmt], receiver: str) -> set[str]:
        found = set[str]()
        for each in block:
            if isinstance(each, ast.If):
                arms = [
                    arm for arm in (each.body, each.orelse) if not isinstance([None, *arm][-1], ast.Raise)
                ]
                found |= set.intersection(*(assigned(arm, receiver) for arm in arms)) if arms else set()
            for target, _ in _assignments(each):
                match target:
                    case ast.Attribute(ast.Name(owner), name) if owner == receiver:
                        found.add(name)
            if any(isinstance(part, ast.Return) for part in ast.walk(each)):
                break
        return found

    found = set[str]()
    for node in (node for _, node in methods_of(cls) if node.name == "__init__"):
        found |= assigned(node.body, node.args.args[0].arg)
        if not any(isinstance(each, ast.Expr) and ".__init__(" in ast.unparse(each) for each in node.body):
            break
    return found


def _add_outside_stores(names: set[str], source: Source) -> None:
    for node in ast.walk(source.tree):
        match node:
            case ast.Attribute(owner, name, ast.Store() | ast.Del()) if getattr(owner, "id", "") != "self":
                names.add(name)


_assigned_from_outside = ProjectIndex(set[str], _add_outside_stores)
"""The names of the attributes that a project assigns on anything but `self`."""


def inferred_attributes(cls: type, declared: Mapping[str, Type], read: Read) -> dict[str, Type]:
    known = dict(declared)
    methods = [_Method(node, function.__globals__, known, read) for function, node in methods_of(cls)]
    stores = [(name, needs) for method in methods for name, needs in method.stores() if name not in declared]
    if not stores:
        return {}
    started = _set_at_the_start(cls)
    outside = [
        _assigned_from_outside.around(function.__code__.co_filename) for function, _ in methods_of(cls)
    ]
    for name in (name for name, _ in stores if not any(name in each for each in outside)):
        default = inspect.getattr_static(cls, name, NOTHING)
        if type(default) in (bool, int, str, type(None)):
            known[name] = read(type(default), {})
        elif name in started and (default is NOTHING or inspect.ismemberdescriptor(default)):
            known[name] = NOTHING
    for _ in range(_ROUNDS * len(known)):
        before = list(map(str, known.values()))
        for name, needs in stores:
            try:
                known |= {name: joined(known[name], needs())} if name in known else {}
            except NotUnderstood:
                del known[name]
        if before == list(map(str, known.values())):
            return {name: each for name, each in known.items() if name not in declared and _is_whole(each)}
    return {}


def _is_whole(described: Type) -> bool:
    if isinstance(described, Collection | Union):
        return bool(described.parts()) and all(map(_is_whole, described.parts()))
    return True
