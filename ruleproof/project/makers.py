"""The calls by which a program gets an object: its constructor, and the methods that may change it."""

from __future__ import annotations

import ast
import dataclasses
import inspect
import sys
import typing
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.attributes import assigned_attributes, changed_from_outside
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import definition_of, file_of
from ruleproof.declarations.types.annotations import read_type, record_type
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.classes import is_library, is_record
from ruleproof.declarations.types.model import (
    ANYTHING,
    Integer,
    Opaque,
    Record,
    Type,
    alternatives_in,
    is_frozen,
    union_of,
)
from ruleproof.project.changes import changed_by, changed_fields
from ruleproof.project.effects import may_have_effects
from ruleproof.project.references import is_installed
from ruleproof.runtime.monitor import MONITOR

_CHANGING_SPECIALS = ("__setitem__", "__delitem__", "__call__", "__next__")
_VALUE_CLASSES = (int, float, str, bytes)


@dataclass(frozen=True, eq=False)
class Maker:
    """A constructor, a method or a property's setter."""

    name: str
    function: Callable[..., Any]
    parameters: dict[str, Type]
    by_position: int = 0
    """So many of the first parameters cannot be passed by name."""
    is_setter: bool = False
    is_starred: bool = False
    """The last of those is `*args`."""
    is_method: bool = True
    """Otherwise it is a function of the class's module, which takes the object first."""

    def split(self, values: Iterable[Any], made: Callable[[Any], Any]) -> tuple[list[Any], dict[str, Any]]:
        """The positional and the keyword arguments of a call, each as it is made from its value."""
        pairs = list(zip(self.parameters, values, strict=True))
        positional = [value for _, value in pairs[: self.by_position]]
        positional += positional.pop() if self.is_starred else ()
        return list(map(made, positional)), {name: made(value) for name, value in pairs[self.by_position :]}


def class_in(described: Type) -> type | None:
    """The project's class that the type stands for, if it is one."""
    if isinstance(described, Record):
        return described.cls
    cls = described.annotation if type(described) is Opaque else None
    is_own = isinstance(cls, type) and not (is_installed(cls.__module__) or issubclass(cls, Enum))
    return cls if is_own and not getattr(cls, "_is_protocol", False) else None  # type: ignore[return-value]


def _is_written(member: Any) -> bool:
    """Whether it is a `def` of the project, and no method that a library has generated."""
    if not inspect.isfunction(member):
        return False
    return not (is_installed(inspect.unwrap(member).__module__) or file_of(member).startswith("<"))


def _written_constructor(cls: type) -> Any:
    return next((each for each in (cls.__init__, cls.__new__) if _is_written(each)), None)  # type: ignore[misc]


def has_own_constructor(cls: type) -> bool:
    """Whether some values of its fields, although valid, may belong to no instance that can be made."""
    if not is_record(cls) or schema_of(cls) or _written_constructor(cls) is not None:
        return True
    if not dataclasses.is_dataclass(cls):
        return False
    is_derived = hasattr(cls, "__post_init__") or not all(each.init for each in dataclasses.fields(cls))
    return bool(record_type(cls).why_not_an_input) or (is_derived and not is_frozen(cls))


def _maker(name: str, cls: type, function: Any, fields: dict[str, Type]) -> Maker | None:
    """A parameter without a type has that of its field, or is left to its default. None if it has neither."""
    declaration = declaration_of(function).for_class(cls)
    types, by_position, is_starred = dict[str, Type](), 0, False
    for at, each in enumerate(list(declaration.signature.parameters.values())[1:]):
        found = declaration.parameter_types.get(each.name)
        if each.kind is each.VAR_POSITIONAL and found is not None and len(types) == at:
            types[each.name], by_position, is_starred = found, at + 1, True
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        found = found or fields.get(each.name.lstrip("_"))
        if found is None and type(each.default) in _VALUE_CLASSES:
            found = read_type(type(each.default), {})
        if found is None and each.default is not each.empty:
            continue
        if found is None:
            return None
        types[each.name] = found
        by_position += each.kind is each.POSITIONAL_ONLY
    return Maker(name, function, types, by_position, is_starred=is_starred)


@cache
def constructor_of(cls: type) -> Maker | None:
    """None if the types of its parameters are not known."""
    fields = record_type(cls).fields if is_record(cls) else {}
    plain = {name.lstrip("_"): each for name, each in fields.items()}
    if (function := _written_constructor(cls)) is not None:
        found = _maker(cls.__name__, cls, function, plain)
        return found and dataclasses.replace(found, function=cls)
    if base := next((each for each in _VALUE_CLASSES if issubclass(cls, each)), None):
        return Maker(cls.__name__, cls, {"value": read_type(base, {})}, by_position=1)
    if not is_record(cls):
        return None
    return Maker(cls.__name__, cls, dict(_generated_parameters(cls, plain)))


def _generated_parameters(cls: type, fields: dict[str, Type]) -> Iterator[tuple[str, Type]]:
    for name, each in signature_of(cls).parameters.items():
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            annotation = ANYTHING.annotation if each.annotation is each.empty else each.annotation
            found = fields.get(name.lstrip("_")) or read_type(annotation, {})
            # Only the field is checked, and `__post_init__` may bring its argument within the bounds.
            is_open = hasattr(cls, "__post_init__") and isinstance(found, Integer) and is_narrowed(found)
            yield name, union_of([found, Integer()]) if is_open else found


@cache
def methods_of(cls: type) -> dict[str, Maker]:
    """The public methods and setters that may change an instance, where their parameters have types."""
    found: dict[str, Maker | None] = {}
    members = {name: each for base in cls.__mro__[::-1] for name, each in vars(base).items()}
    for name, member in members.items() if not is_frozen(cls) else ():
        function = member.fset if isinstance(member, property) else member
        if (name[0] == "_" and name not in _CHANGING_SPECIALS) or not _is_written(function):
            continue
        body = inspect.unwrap(function)  # type: ignore[arg-type]
        is_lazy = inspect.iscoroutinefunction(body) or inspect.isgeneratorfunction(body)
        if not is_lazy and changed_by(cls, name):
            maker = _maker(name, cls, function, {})
            found[name] = maker and dataclasses.replace(maker, is_setter=function is not member)
    found = {**dict(_linking_functions(cls)), **found}
    return {name: each for name, each in found.items() if each is not None} | _open_fields(cls)


def _linking_functions(cls: type) -> Iterator[tuple[str, Maker]]:
    """Those of its module that link an object to others, as `insert(tree, key)` does."""
    fields = {*record_type(cls).fields, *assigned_attributes(cls)} if is_record(cls) else set()
    links = (fields & changed_from_outside(cls)) - _open_fields(cls).keys()
    for name, function in vars(sys.modules[cls.__module__]).items() if links else ():
        if name[0] == "_" or not _is_written(function) or function.__name__ != name:
            continue
        declaration, node = declaration_of(function), definition_of(inspect.unwrap(function))
        first = declaration.parameter_types.get(next(iter(declaration.signature.parameters), ""))
        if not isinstance(node, ast.FunctionDef) or cls not in map(
            class_in, alternatives_in(first or ANYTHING)
        ):
            continue
        stored = (x.attr for x in ast.walk(node) if isinstance(x, ast.Attribute) and type(x.ctx) is ast.Store)
        is_wanted = not (links.isdisjoint(stored) or may_have_effects([function]))
        if is_wanted and (maker := _maker(name, cls, function, {})):
            yield name, dataclasses.replace(maker, is_method=False)


def _plain_setters(cls: type, names: Container[str]) -> dict[str, Maker]:
    """A field that links objects is left out, since few values of its type keep the links in order."""
    fields = record_type(cls).fields if is_record(cls) and not is_frozen(cls) else {}
    return {
        name: Maker(name, setattr, {"value": each}, is_setter=True)
        for name, each in fields.items()
        if name in names and not any(isinstance(part, Record) and part.is_mutable for part in each.walk())
    }


def _open_fields(cls: type) -> dict[str, Maker]:
    """The project's other code changes these public fields, so a program may give them any value."""
    return _plain_setters(cls, {name for name in changed_from_outside(cls) if name[0] != "_"})


@cache
def assignments_to(cls: type) -> tuple[Maker, ...]:
    """One for each field that may come to differ from what the constructor gave it."""
    return tuple(_plain_setters(cls, changed_fields(cls)).values())


def types_around(types: Iterable[Type]) -> list[Type]:
    """These types and all inside them, with those that their constructors, methods and callables take."""
    found = list(dict.fromkeys(part for each in types for part in each.walk()))
    classes: set[type] = set()
    for described in found:
        if typing.get_origin(annotation := getattr(described, "annotation", None)) is Callable:
            taken_by_it, *given = typing.get_args(annotation) or ((), Any)
            inside = [*(taken_by_it if isinstance(taken_by_it, list) else ()), *given]
            found += [x for each in inside for x in read_type(each, {}).walk() if x not in found]
        if (cls := class_in(described)) is not None and cls not in classes and not is_library(cls.__module__):
            classes.add(cls)
            makers = filter(None, [constructor_of(cls), *methods_of(cls).values()])
            taken = (part for maker in makers for each in maker.parameters.values() for part in each.walk())
            found += [each for each in dict.fromkeys(taken) if each not in found]
    return found


def made_objects(arguments: Mapping[str, Any]) -> list[Any]:
    """Those in the arguments that have constructors of their own, inner ones first."""
    found: list[Any] = []
    MONITOR.for_each_record(list(arguments.values()), found.append)
    return [each for each in found if has_own_constructor(type(each))]
