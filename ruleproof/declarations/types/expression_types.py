"""The type of an expression in a method, as far as its text shows, and without bounds."""

from __future__ import annotations

import ast
import inspect
import logging
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, NoReturn

from ruleproof.declarations.types.model import (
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
NOTHING = Union(())
"""The items of `[]`, and an attribute of which no assignment has been seen yet."""

_COLLECTIONS = {
    "list": list,
    "sorted": list,
    "set": set,
    "dict": dict,
    "tuple": tuple,
    "frozenset": frozenset,
}


class NotUnderstood(Exception):
    pass


def options_in(described: Type) -> tuple[Type, ...]:
    return described.options if isinstance(described, Union) else (described,)


def joined(*types: Type) -> Type:
    found: dict[object, Type] = {}
    for each in (option for described in types for option in options_in(described)):
        while isinstance(each, Refined):
            each = each.base
        if isinstance(each, Collection):
            old = found.get(each.kind, each)
            assert isinstance(old, Collection)
            value = each.value and old.value and joined(old.value, each.value)
            found[each.kind] = Collection(each.kind, joined(old.element, each.element), value, ANY_LENGTH)
        elif isinstance(each, Product):
            plain = Product(tuple(map(joined, each.items)))
            found[str(plain)] = plain
        else:
            each = Integer() if isinstance(each, Integer) else each
            found[str(each)] = each
    return next(iter(found.values())) if len(found) == 1 else Union(tuple(found.values()))


class ExpressionTypes:
    """Types the expressions of one method, or raises `NotUnderstood`. `known` has the attributes."""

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

    def _converted(self, kind: type, source: ast.expr) -> Type:
        parts = [(each.parts() or give_up()) for each in options_in(self.type_of(source)) if _has_items(each)]
        return joined(*(Collection(kind, each[0], each[-1] if kind is dict else None) for each in parts))

    def type_of(self, node: ast.expr) -> Type:
        match node:
            case ast.Constant(value):
                return self.read(type(value), {})
            case ast.Name(name) if (annotation := self.parameters.get(name)) is not None:
                plain = annotation.removesuffix(" | None")
                return joined(
                    *(self.read(each, self.names) for each in (plain, *[None] * (plain != annotation)))
                )
            case ast.Attribute(_, name) if self.own(node):
                return self.known[name] if name in self.known else give_up()
            case ast.Name() | ast.Attribute():
                value = self._global(node)
                return self.read(type(value), {}) if isinstance(value, int | str | Enum) else give_up()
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
                return joined(*sides)
            case ast.IfExp(_, a, b):
                return joined(self.type_of(a), self.type_of(b))
            case ast.BoolOp(ast.Or(), [*firsts, last]):
                return joined(*(_but_none(self.type_of(each)) for each in firsts), self.type_of(last))
            case ast.List(items) | ast.Set(items):
                return Collection(
                    list if isinstance(node, ast.List) else set, joined(*map(self.type_of, items))
                )
            case ast.Dict([], []) | ast.Call(ast.Name("dict"), [], []):
                return Collection(dict, NOTHING, NOTHING)
            case ast.Subscript(whole, ast.Slice()) | ast.Call(ast.Attribute(whole, "copy"), []):
                return self.type_of(whole)
            case ast.Subscript(whole) | ast.Call(ast.Attribute(whole, "pop"), [] | [_]):
                return self._item(whole)
            case ast.Call(ast.Attribute(whole, "get"), [_, *default]):
                return joined(self._item(whole), self.type_of(next(iter(default), ast.Constant(None))))
            case ast.Call(ast.Name(name), arguments) if name not in self.names and name not in self.locals:
                return self._built_in(name, arguments)
            case ast.Call(called):
                return self._result(self._global(called))
        return give_up()

    def _item(self, whole: ast.expr) -> Type:
        options = options_in(self.type_of(whole))
        return joined(*(each.parts()[-1] if isinstance(each, Collection) else give_up() for each in options))

    def _number(self, *nodes: ast.expr) -> Type:
        options = [option for node in nodes for option in options_in(joined(self.type_of(node)))]
        return Integer() if all(isinstance(each, Integer | Bool) for each in options) else give_up()

    def _built_in(self, name: str, arguments: list[ast.expr]) -> Type:
        if name in _COLLECTIONS:
            kind = _COLLECTIONS[name]
            return self._converted(kind, arguments[0]) if arguments else Collection(kind, NOTHING)
        if name in ("abs", "min", "max"):
            number = self._number(*arguments)
            return number if name == "abs" else joined(*map(self.type_of, arguments))
        return {"len": Integer(), "int": Integer(), "bool": Bool(), "str": Text()}.get(name) or give_up()

    def _global(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name in self.names and name not in self.locals:
                return self.names[name]
            case ast.Attribute(owner, name):
                return inspect.getattr_static(self._global(owner), name, None)
        return give_up()

    def _result(self, called: Any) -> Type:
        if called is logging.getLogger:
            return self.read(logging.Logger, {})
        if isinstance(called, type):
            return self.read(called, {})
        function = inspect.unwrap(called) if inspect.isfunction(called) else give_up()
        annotations = getattr(function, "__annotations__", {})
        return (
            self.read(annotations["return"], function.__globals__) if "return" in annotations else give_up()
        )


def _annotation_of(annotation: ast.expr | None, default: ast.expr | None) -> str | None:
    kind = type(default.value) if isinstance(default, ast.Constant) else object
    if annotation is None:
        return kind.__name__ if kind in (bool, int, str) else None
    return ast.unparse(annotation) + " | None" * (kind is type(None))


def give_up() -> NoReturn:
    raise NotUnderstood


def _has_items(described: Type) -> bool:
    if isinstance(described, OneOf) and described.values == (None,):
        return False
    return isinstance(described, Collection | Opaque) or give_up()


def _but_none(described: Type) -> Type:
    return joined(*(each for each in options_in(described) if getattr(each, "values", ()) != (None,)))
