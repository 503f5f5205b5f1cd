"""What a class's text says of the `deque`, `defaultdict` or `OrderedDict` in one of its attributes.

An annotation cannot state a `maxlen` or a `default_factory`, and often says just `dict`. If every assignment
to the attribute makes the same kind of collection in the same way, then every instance holds such a one.
"""

from __future__ import annotations

import ast
import builtins
import dataclasses
import inspect
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterator
from typing import Any

from ruleproof.declarations.attributes import methods_of
from ruleproof.declarations.sources import Def
from ruleproof.declarations.types.inference import is_assigned_from_outside
from ruleproof.declarations.types.model import (
    FACTORIES,
    NATURAL,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Type,
)
from ruleproof.logic.domain import Domain

_Making = tuple[type, object]
"""A class, and its `maxlen` or its factory. `int` is any `maxlen`, and `...` is a setting that is unknown."""


def as_made(cls: type, name: str, declared: Type) -> Type:
    """The type of an attribute, with what all the assignments to it agree on."""
    if not isinstance(declared, Collection) or not issubclass(declared.kind, dict | deque):
        return declared
    found = set(_makings(cls, name))
    if None in found or len(kinds := {each[0] for each in found if each}) != 1:
        return declared
    [kind], settings = kinds, [each[1] for each in found if each]
    if not issubclass(kind, declared.kind) or _may_come_from_outside(cls, name):
        return declared
    if kind is Counter and not isinstance(declared.value, Integer):
        return declared
    is_reset = kind is defaultdict and is_assigned_from_outside(cls, "default_factory")
    is_known = len(settings) == 1 and settings[0] is not ... and not is_reset
    return dataclasses.replace(declared, kind=kind, setting=_type_of(kind, settings[0]) if is_known else None)


def _type_of(kind: type, setting: Any) -> Type | None:
    if kind is deque and setting is not None:
        return NATURAL if setting is int else Integer(Domain(setting, setting))
    return Opaque(object) if setting is callable else OneOf((setting,))


def _may_come_from_outside(cls: type, name: str) -> bool:
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    is_given = any(
        each.name == name and (each.init or each.default_factory is not dataclasses.MISSING)
        for each in fields
    )
    member = inspect.getattr_static(cls, name, None)
    is_inherited = member is not None and not inspect.ismemberdescriptor(member)
    return is_given or is_inherited or is_assigned_from_outside(cls, name)


def _makings(cls: type, name: str) -> Iterator[_Making | None]:
    """One for each place that assigns an attribute of this name. None if it is not understood."""
    for function, method in methods_of(cls):
        values: dict[ast.AST, ast.expr | None] = {}
        for node in ast.walk(method):
            match node:
                case ast.Assign([target], value) | ast.AnnAssign(target, _, value):
                    values[target] = value
                case ast.AugAssign(target, ast.Add() | ast.BitOr()):  # It changes the collection in place.
                    values[target] = None
                case ast.Attribute(_, attribute, ast.Store()) if attribute == name:
                    if (given := values.get(node, node)) is not None:
                        yield _Reader(method, function).making(given)


class _Reader:
    def __init__(self, method: Def, function: Any) -> None:
        self._globals = function.__globals__
        stored = (each.id for each in ast.walk(method) if isinstance(each, ast.Name) and _is_stored(each))
        self._stored = {*stored, *function.__code__.co_freevars}
        self._locals = {*self._stored, *function.__code__.co_varnames, *function.__code__.co_cellvars}
        parameters = (each for each in (*method.args.args, *method.args.kwonlyargs) if each.annotation)
        self._integers = {each.arg for each in parameters if ast.unparse(each.annotation) == "int"}  # type: ignore[arg-type]

    def _global(self, node: ast.expr) -> object:
        match node:
            case ast.Name(name) if name not in self._locals:
                return self._globals.get(name, getattr(builtins, name, ...))
            case ast.Attribute(owner, name) if inspect.ismodule(module := self._global(owner)):
                return vars(module).get(name, ...)
            case ast.Subscript(generic):
                return self._global(generic)
        return ...

    def making(self, node: ast.expr) -> _Making | None:
        if not isinstance(node, ast.Call):
            return None
        kind = self._global(node.func)
        is_spread = any(isinstance(each, ast.Starred) for each in node.args) or any(
            each.arg is None for each in node.keywords
        )
        if kind is deque:
            given = [*node.args[1:], *(each.value for each in node.keywords if each.arg == "maxlen")]
            return deque, ... if is_spread else self._maxlen(given[0]) if given else None
        if kind is defaultdict:
            return defaultdict, ... if is_spread else self._factory(node.args[0]) if node.args else None
        return (kind, None) if kind is OrderedDict or kind is Counter else None

    def _maxlen(self, node: ast.expr) -> object:
        match node:
            case ast.Constant(value) if value is None or type(value) is int:
                return value
            case ast.Name(name) if name in self._integers - self._stored:
                return int
        return ...

    def _factory(self, node: ast.expr) -> object:
        """`callable` stands for any function but a listed class."""
        found = self._global(node)
        return found if any(found is each for each in FACTORIES) else callable


def _is_stored(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Load)
