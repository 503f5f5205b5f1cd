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
from collections.abc import Container, Iterator, Mapping
from types import FunctionType
from typing import Any

from ruleproof.declarations.attributes import methods_of
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.sources import Def, definition_of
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
    found = list(_makings(cls, name))
    if None in found or len(kinds := {each[0] for each in found if each}) != 1:
        return declared
    [kind], settings = kinds, [each[1] for each in found if each]
    if not issubclass(kind, declared.kind) or _may_come_from_outside(cls, name):
        return declared
    if kind is Counter and not isinstance(declared.value, Integer):
        return declared
    is_reset = kind is defaultdict and is_assigned_from_outside(cls, "default_factory")
    is_known = (
        len({text_of(each) or each for each in settings}) == 1 and settings[0] is not ... and not is_reset
    )
    if not is_known:
        return dataclasses.replace(declared, kind=kind)
    value = declared.value if _is_filled(cls, name) else _as_made_by(settings[0], declared.value)
    return dataclasses.replace(declared, kind=kind, value=value, setting=_type_of(kind, settings[0]))


def _as_made_by(factory: Any, declared: Type | None) -> Type | None:
    """The type of a defaultdict's values. Only their class is narrowed, since only that is checked."""
    if isinstance(node := definition_of(factory), ast.Lambda):
        factory = _resolved(node.body.func, factory.__globals__) if isinstance(node.body, ast.Call) else None
    if not (isinstance(declared, Collection) and declared.kind is dict):
        return declared
    is_counter = factory is Counter and isinstance(declared.value, Integer)
    is_narrower = is_counter or factory is defaultdict or factory is OrderedDict
    return dataclasses.replace(declared, kind=factory) if is_narrower else declared


def class_of_values(described: Type) -> type | None:
    """The class to which a factory may have narrowed the values. Other code can still put in a plain dict."""
    if not (isinstance(described, Collection) and described.kind is defaultdict and described.setting):
        return None
    kind = described.value.kind if isinstance(described.value, Collection) else None
    return kind if kind in (Counter, defaultdict, OrderedDict) else None


def _is_filled(cls: type, name: str) -> bool:
    """Whether a method may put a value into the mapping that does not come from its factory."""
    for node in (node for _, method in methods_of(cls) for node in ast.walk(method)):
        match node:
            case ast.Subscript(ast.Attribute(_, owner), _, ast.Store()) if owner == name:
                return True
            case ast.AugAssign(ast.Attribute(_, owner)) | ast.Assign(_, ast.Attribute(_, owner)) if (
                owner == name
            ):
                return True
            case ast.Attribute(ast.Attribute(_, owner), "update" | "setdefault") if owner == name:
                return True
            case ast.Assign([ast.Attribute(_, owner)], ast.Call(_, [_, _, *_])) if owner == name:
                return True
            case ast.AnnAssign(ast.Attribute(_, owner), _, ast.Call(_, [_, _, *_])) if owner == name:
                return True
    return False


def _resolved(node: ast.expr, names: Mapping[str, object], hidden: Container[str] = ()) -> object:
    """What a global name stands for, or `...`."""
    match node:
        case ast.Name(name) if name not in hidden:
            return names.get(name, getattr(builtins, name, ...))
        case ast.Attribute(owner, name) if inspect.ismodule(module := _resolved(owner, names, hidden)):
            return vars(module).get(name, ...)
        case ast.Subscript(generic):
            return _resolved(generic, names, hidden)
    return ...


def text_of(factory: object) -> str | None:
    """The source of a factory that is a `lambda`."""
    node = definition_of(factory)
    return ast.unparse(node) if isinstance(node, ast.Lambda) else None


def lambdas_in(described: Type) -> dict[str, object]:
    """The factories that a value of the type may hold, by their source."""
    factories = (
        each.factory for each in described.walk() if isinstance(each, Collection) and each.kind is defaultdict
    )
    return {text: each for each in factories if (text := text_of(each))}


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
                case ast.Attribute(ast.Attribute(_, attribute), "__init__") if attribute == name:
                    yield None
                case ast.Attribute(_, attribute, ast.Store()) if attribute == name:
                    if (given := values.get(node, node)) is not None:
                        yield _Reader(method, function).making(given)


class _Reader:
    def __init__(self, method: Def, function: Any) -> None:
        self._globals, self._code = function.__globals__, function.__code__
        stored = (each.id for each in ast.walk(method) if isinstance(each, ast.Name) and _is_stored(each))
        self._stored = {*stored, *function.__code__.co_freevars}
        self._locals = {*self._stored, *function.__code__.co_varnames, *function.__code__.co_cellvars}
        never_none = (
            name for name, each in signature_of(function).parameters.items() if each.default is not None
        )
        parameters = (*method.args.args, *method.args.kwonlyargs)
        integers = {
            each.arg for each in parameters if each.annotation and ast.unparse(each.annotation) == "int"
        }
        self._integers = integers.intersection(never_none)

    def _global(self, node: ast.expr) -> object:
        return _resolved(node, self._globals, self._locals)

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
        """`callable` stands for a factory that is not known."""
        if isinstance(node, ast.Lambda) and not ast.unparse(node.args):
            codes = (each for each in self._code.co_consts if inspect.iscode(each) and not each.co_freevars)
            functions = (FunctionType(each, self._globals) for each in codes)
            return next((each for each in functions if definition_of(each) is node), callable)
        found = self._global(node)
        return found if any(found is each for each in FACTORIES) else callable


def _is_stored(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Load)
