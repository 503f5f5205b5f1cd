"""The types of attributes that a class does not declare, from all that its methods assign to them.

An attribute gets a type only if every assignment is understood. Bounds are dropped, since nothing says that
the attribute keeps those of a parameter.
"""

from __future__ import annotations

import ast
import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from typing import Any, NoReturn

from ruleproof.project.attributes import methods_of
from ruleproof.project.sources import known_sources
from ruleproof.project.types import (
    ANY_LENGTH,
    Bool,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Refined,
    Text,
    Type,
    Union,
)

Read = Callable[[object, dict[str, Any]], Type]
_NOTHING = Union(())
"""The items of `[]`, and an attribute of which no assignment has been seen yet."""

_ROUNDS = 4
_COLLECTIONS = {
    "list": list,
    "sorted": list,
    "set": set,
    "dict": dict,
    "tuple": tuple,
    "frozenset": frozenset,
}


class _NotUnderstood(Exception):
    pass


def _options(described: Type) -> tuple[Type, ...]:
    return described.options if isinstance(described, Union) else (described,)


def _joined(*types: Type) -> Type:
    found: dict[object, Type] = {}
    for each in (option for described in types for option in _options(described)):
        while isinstance(each, Refined):
            each = each.base
        if isinstance(each, Collection):
            old = found.get(each.kind, each)
            assert isinstance(old, Collection)
            value = each.value and old.value and _joined(old.value, each.value)
            found[each.kind] = Collection(each.kind, _joined(old.element, each.element), value, ANY_LENGTH)
        elif isinstance(each, Product):
            plain = Product(tuple(map(_joined, each.items)))
            found[str(plain)] = plain
        else:
            each = Integer() if isinstance(each, Integer) else each
            found[str(each)] = each
    return next(iter(found.values())) if len(found) == 1 else Union(tuple(found.values()))


class _Method:
    def __init__(
        self, node: ast.FunctionDef, names: dict[str, Any], known: Mapping[str, Type], read: Read
    ) -> None:
        self.node, self.names, self.known, self.read = node, names, known, read
        self.receiver = node.args.args[0].arg
        assigned = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        parameters = (*node.args.args[1:], *node.args.kwonlyargs)
        defaults = [*[None] * len(parameters), *node.args.defaults, *node.args.kw_defaults][
            -len(parameters) :
        ]
        self.parameters = {
            each.arg: _annotation_of(each.annotation, default)
            for each, default in zip(parameters, defaults, strict=False)
            if each.arg not in assigned
        }
        self.locals = {*assigned, *self.parameters, self.receiver}

    def own(self, node: ast.AST) -> str | None:
        match node:
            case ast.Attribute(ast.Name(owner), name) if owner == self.receiver:
                return name
        return None

    def stores(self) -> Iterator[tuple[str, Callable[[], Type]]]:
        """Each attribute that is assigned or filled, and the type that it needs for that."""
        seen: set[ast.AST] = set()
        for node in ast.walk(self.node):
            for target, value in _assignments(node):
                seen.add(target)
                if name := self.own(target):
                    yield name, lambda value=value: self.type_of(value)  # type: ignore[misc]
                elif isinstance(target, ast.Subscript) and (name := self.own(target.value)):
                    yield name, lambda n=name, k=target.slice, v=value: self._holding(n, k, v)  # type: ignore[misc]
            match node:
                case ast.Call(ast.Attribute(owner, "append" | "add" | "insert"), [*_, item]) if self.own(
                    owner
                ):
                    yield str(self.own(owner)), lambda o=owner, v=item: self._holding(self.own(o), None, v)  # type: ignore[misc]
                case ast.Call(ast.Attribute(owner, "extend" | "update"), [more]) if self.own(owner):
                    yield str(self.own(owner)), lambda o=owner, v=more: self._copy(self.own(o), v)  # type: ignore[misc]
                case ast.Attribute(_, name, ast.Store()) if self.own(node) and node not in seen:
                    yield name, _give_up

    def _kinds(self, name: str | None) -> list[type]:
        return [
            each.kind
            for each in _options(self.known.get(str(name), _NOTHING))
            if isinstance(each, Collection)
        ]

    def _holding(self, name: str | None, key: ast.expr | None, value: ast.expr) -> Type:
        item = self.type_of(value)
        return _joined(
            *(
                Collection(dict, self.type_of(key), item) if kind is dict and key else Collection(kind, item)
                for kind in self._kinds(name)
            )
        )

    def _copy(self, name: str | None, source: ast.expr) -> Type:
        return _joined(*(self._converted(kind, source) for kind in self._kinds(name)))

    def _converted(self, kind: type, source: ast.expr) -> Type:
        parts = [(each.parts() or _give_up()) for each in _options(self.type_of(source)) if _has_items(each)]
        return _joined(*(Collection(kind, each[0], each[-1] if kind is dict else None) for each in parts))

    def type_of(self, node: ast.expr) -> Type:
        match node:
            case ast.Constant(value):
                return self.read(type(value), {})
            case ast.Name(name) if (annotation := self.parameters.get(name)) is not None:
                plain = annotation.removesuffix(" | None")
                return _joined(
                    *(self.read(each, self.names) for each in (plain, *[None] * (plain != annotation)))
                )
            case ast.Attribute(_, name) if self.own(node):
                return self.known[name] if name in self.known else _give_up()
            case ast.Name() | ast.Attribute():
                value = self._global(node)
                return self.read(type(value), {}) if isinstance(value, int | str | Enum) else _give_up()
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return Bool()
            case ast.UnaryOp(_, operand):
                return self._number(operand)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.FloorDiv() | ast.Mod(), right):
                return self._number(left, right)
            case ast.IfExp(ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None)]) as test, a, b):
                sides = [self.type_of(each) for each in (a, b)]
                at = isinstance(test.ops[0], ast.Is)  # The side on which the tested value is not None.
                sides[at] = _but_none(sides[at]) if ast.dump((a, b)[at]) == ast.dump(test.left) else sides[at]
                return _joined(*sides)
            case ast.IfExp(_, a, b):
                return _joined(self.type_of(a), self.type_of(b))
            case ast.BoolOp(ast.Or(), [*firsts, last]):
                return _joined(*(_but_none(self.type_of(each)) for each in firsts), self.type_of(last))
            case ast.List(items) | ast.Set(items):
                return Collection(
                    list if isinstance(node, ast.List) else set, _joined(*map(self.type_of, items))
                )
            case ast.Dict([], []) | ast.Call(ast.Name("dict"), [], []):
                return Collection(dict, _NOTHING, _NOTHING)
            case ast.Subscript(whole, ast.Slice()) | ast.Call(ast.Attribute(whole, "copy"), []):
                return self.type_of(whole)
            case ast.Subscript(whole) | ast.Call(ast.Attribute(whole, "pop"), [] | [_]):
                return self._item(whole)
            case ast.Call(ast.Attribute(whole, "get"), [_, *default]):
                return _joined(self._item(whole), self.type_of(next(iter(default), ast.Constant(None))))
            case ast.Call(ast.Name(name), arguments) if name not in self.names and name not in self.locals:
                return self._built_in(name, arguments)
            case ast.Call(called):
                return self._result(self._global(called))
        return _give_up()

    def _item(self, whole: ast.expr) -> Type:
        options = _options(self.type_of(whole))
        return _joined(
            *(each.parts()[-1] if isinstance(each, Collection) else _give_up() for each in options)
        )

    def _number(self, *nodes: ast.expr) -> Type:
        options = [option for node in nodes for option in _options(_joined(self.type_of(node)))]
        return Integer() if all(isinstance(each, Integer | Bool) for each in options) else _give_up()

    def _built_in(self, name: str, arguments: list[ast.expr]) -> Type:
        if name in _COLLECTIONS:
            kind = _COLLECTIONS[name]
            return self._converted(kind, arguments[0]) if arguments else Collection(kind, _NOTHING)
        if name in ("abs", "min", "max"):
            number = self._number(*arguments)
            return number if name == "abs" else _joined(*map(self.type_of, arguments))
        return {"len": Integer(), "int": Integer(), "bool": Bool(), "str": Text()}.get(name) or _give_up()

    def _global(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name in self.names and name not in self.locals:
                return self.names[name]
            case ast.Attribute(owner, name):
                return inspect.getattr_static(self._global(owner), name, None)
        return _give_up()

    def _result(self, called: Any) -> Type:
        if called is logging.getLogger:
            return self.read(logging.Logger, {})
        if isinstance(called, type):
            return self.read(called, {})
        function = inspect.unwrap(called) if inspect.isfunction(called) else None
        annotation = getattr(function, "__annotations__", {}).get("return", _give_up)
        return _give_up() if annotation is _give_up else self.read(annotation, function.__globals__)  # type: ignore[union-attr]


def _annotation_of(annotation: ast.expr | None, default: ast.expr | None) -> str | None:
    kind = type(default.value) if isinstance(default, ast.Constant) else object
    if annotation is None:
        return kind.__name__ if kind in (bool, int, str) else None
    return ast.unparse(annotation) + " | None" * (kind is type(None))


def _give_up() -> NoReturn:
    raise _NotUnderstood


def _has_items(described: Type) -> bool:
    if isinstance(described, OneOf) and described.values == (None,):
        return False
    return isinstance(described, Collection | Opaque) or _give_up()


def _but_none(described: Type) -> Type:
    return _joined(*(each for each in _options(described) if getattr(each, "values", ()) != (None,)))


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from zip(targets, values, strict=True)
        case ast.Assign(targets, value):
            yield from ((each, value) for each in targets)
        case ast.AugAssign(target, operator, value):
            yield target, ast.BinOp(target, operator, value)


def _set_at_the_start(cls: type) -> set[str]:
    """The attributes that `__init__` assigns on every way, with those of the bases that it calls."""

    def assigned(block: list[ast.stmt], receiver: str) -> set[str]:
        found = set[str]()
        for each in block:
            if isinstance(each, ast.If):
                ways = [
                    way for way in (each.body, each.orelse) if not isinstance([None, *way][-1], ast.Raise)
                ]
                found |= set.intersection(*(assigned(way, receiver) for way in ways)) if ways else set()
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


def _assigned_from_outside(cls: type) -> set[str]:
    """The names of attributes that the project assigns on anything but `self`."""
    files = {function.__code__.co_filename for function, _ in methods_of(cls)}
    trees = {source.tree for file in files for source in known_sources(file)}
    stores = (each for tree in trees for each in ast.walk(tree) if isinstance(each, ast.Attribute))
    return {
        e.attr for e in stores if not isinstance(e.ctx, ast.Load) and getattr(e.value, "id", "") != "self"
    }


def inferred_attributes(cls: type, declared: Mapping[str, Type], read: Read) -> dict[str, Type]:
    known = dict(declared)
    methods = [_Method(node, function.__globals__, known, read) for function, node in methods_of(cls)]
    stores = [(name, needs) for method in methods for name, needs in method.stores() if name not in declared]
    if not stores:
        return {}
    started, outside = _set_at_the_start(cls), _assigned_from_outside(cls)
    for name in (name for name, _ in stores if name not in outside):
        default = inspect.getattr_static(cls, name, _NOTHING)
        if type(default) in (bool, int, str, type(None)):
            known[name] = read(type(default), {})
        elif name in started and (default is _NOTHING or inspect.ismemberdescriptor(default)):
            known[name] = _NOTHING
    for _ in range(_ROUNDS * len(known)):
        before = list(map(str, known.values()))
        for name, needs in stores:
            try:
                known |= {name: _joined(known[name], needs())} if name in known else {}
            except _NotUnderstood:
                del known[name]
        if before == list(map(str, known.values())):
            return {name: each for name, each in known.items() if name not in declared and _is_whole(each)}
    return {}


def _is_whole(described: Type) -> bool:
    if isinstance(described, Collection | Union):
        return bool(described.parts()) and all(map(_is_whole, described.parts()))
    return True
