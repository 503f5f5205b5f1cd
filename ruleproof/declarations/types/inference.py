"""The types of attributes that a class does not declare, from all that its methods assign to them.

An attribute gets a type only if every assignment is understood. Bounds are dropped, since nothing says that
the attribute keeps those of a parameter. `project.constancy.fields` looks for what other code puts there.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import logging
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import partial
from typing import Any, NoReturn

from ruleproof.caching import cache
from ruleproof.declarations.attributes import methods_of
from ruleproof.declarations.footprints import plain_method
from ruleproof.declarations.lazy import annotations_of, signature_of
from ruleproof.declarations.sources import Def, ProjectIndex, Source
from ruleproof.declarations.types.links import linked_attributes
from ruleproof.declarations.types.locks import read_lock
from ruleproof.declarations.types.model import (
    ANY_LENGTH,
    Bool,
    Collection,
    Entries,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
    options_in,
    outline,
)

_ROUNDS = 4
Read = Callable[[object, dict[str, Any]], Type]
NOTHING = Union(())
"""The items of `[]`, and an attribute of which no assignment has been seen yet."""

_COLLECTIONS = {each.__name__: each for each in (list, set, dict, tuple, frozenset)} | {"sorted": list}
_ADDING = ("heappush", "heappushpop", "heapreplace", "insort", "insort_left", "insort_right")
"""The library's functions that put their second argument into their first."""


class _NotUnderstood(Exception):
    """The text does not show the type of an expression."""


def _join(*types: Type) -> Type:
    """The least type without bounds that includes all these."""
    found: dict[object, Type] = {}
    for each in (option for described in types for option in options_in(described)):
        while isinstance(each, Refined):
            each = each.base
        if isinstance(each, Collection):
            old = found.get(each.kind, each)
            assert isinstance(old, Collection)
            value = each.value and old.value and _join(old.value, each.value)
            found[each.kind] = Collection(each.kind, _join(old.element, each.element), value, ANY_LENGTH)
        elif isinstance(each, Product):
            plain = Product(tuple(map(_join, each.items)))
            found[str(plain)] = plain
        else:
            each = Integer() if isinstance(each, Integer) else each
            found[str(each)] = each
    return next(iter(found.values())) if len(found) == 1 else Union(tuple(found.values()))


class _Method:
    """Types the expressions of one method, or raises `_NotUnderstood`. `known` has the attributes."""

    def __init__(self, function: Any, node: Def, known: Mapping[str, Type], read: Read) -> None:
        self.function, self.node, self.known, self.read = function, node, known, read
        self.names: dict[str, Any] = function.__globals__
        self.constants: list[ast.expr] = []
        """The globals and their attributes whose types have been taken from the values that they have now."""
        self.receiver, self._pending = node.args.args[0].arg, set[str]()
        assigned = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        inner = (part for each in node.body for part in ast.walk(each))
        assigned |= {name for part in inner for name in _bound_by(part)}
        parameters = (*node.args.args[1:], *node.args.kwonlyargs)
        defaults = [*[None] * len(parameters), *node.args.defaults, *node.args.kw_defaults]
        self.parameters = {
            each.arg: _annotation_of(each.annotation, default)
            for each, default in zip(parameters, defaults[-len(parameters) :], strict=False)
            if each.arg not in assigned
        }
        self.locals = {*assigned, *signature_of(function).parameters, *function.__code__.co_freevars}

    def attribute_in(self, node: ast.AST) -> str | None:
        """The name in `self.name`."""
        match node:
            case ast.Attribute(ast.Name(owner), name) if owner == self.receiver:
                return name
        return None

    def _converted(self, kind: type, source: ast.expr) -> Type:
        options = list(filter(_has_items, options_in(self.type_of(source))))
        is_mapping = issubclass(kind, dict)
        if is_mapping and not all(getattr(each, "value", None) for each in options):
            _give_up()  # It is made of pairs, or of items that are counted.
        parts = [each.parts() or _give_up() for each in options]
        return _join(*(Collection(kind, each[0], each[-1] if is_mapping else None) for each in parts))

    def type_of(self, node: ast.expr) -> Type:
        match node:
            case ast.Constant(value):
                return self.read(type(value), {})
            case ast.Name(name) if (annotation := self.parameters.get(name)) is not None:
                return self._parameter(name, annotation)
            case ast.Name(name) if name in self.locals and name not in self.parameters:
                return self._variable(name)
            case ast.Attribute(_, name) if self.attribute_in(node):
                return self.known[name] if name in self.known else _give_up()
            case ast.Name() | ast.Attribute():
                value = self._global(node)
                self.constants.append(node)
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
                return _join(*sides)
            case ast.IfExp(_, a, b):
                return _join(self.type_of(a), self.type_of(b))
            case ast.BoolOp(ast.Or(), [*firsts, last]):
                return _join(*(_but_none(self.type_of(each)) for each in firsts), self.type_of(last))
            case ast.List(items) | ast.Set(items):
                return Collection(
                    list if isinstance(node, ast.List) else set, _join(*map(self.type_of, items))
                )
            case ast.Dict([], []) | ast.Call(ast.Name("dict"), [], []):
                return Collection(dict, NOTHING, NOTHING)
            case ast.Subscript(whole, ast.Slice()):
                return _join(*map(_of_any_length, options_in(_but_none(self.type_of(whole)))))
            case ast.Call(ast.Attribute(whole, "copy"), []):
                return _join(*map(self._copied, options_in(_but_none(self.type_of(whole)))))
            case ast.Subscript(whole) | ast.Call(ast.Attribute(whole, "pop" | "popleft"), [] | [_]):
                return self._item(whole)
            case ast.Call(ast.Attribute(whole, "get"), [_, *default]):
                return _join(self._item(whole), self.type_of(next(iter(default), ast.Constant(None))))
            case ast.Call(ast.Name(name), arguments) if name not in self.names and name not in self.locals:
                return _give_up() if node.keywords and name != "sorted" else self._built_in(name, arguments)
            case ast.Call(called, arguments, keywords):
                if (function := self._global(called)) not in (deque, defaultdict, Counter, OrderedDict):
                    return self._result(function)
                is_plain = all(each.arg == "maxlen" and function is deque for each in keywords)
                return self._library(function, arguments) if is_plain else _give_up()
        return _give_up()

    def _parameter(self, name: str, annotation: str) -> Type:
        """A default of None is often left out of an annotation. Any other must be of a class in it."""
        parameter = signature_of(self.function).parameters[name]
        found = _join(self.read(annotation, self.names))
        if parameter.default is None:
            return _join(found, self.read(None, self.names))
        wider = (cls for each in options_in(found) if isinstance(each, Opaque) for cls in each.classes)
        classes = tuple(each for each in (*outline(found), *wider) if isinstance(each, type))
        is_named = parameter.default is parameter.empty or isinstance(parameter.default, classes)
        return found if is_named else _give_up()

    def _copied(self, original: Type) -> Type:
        if isinstance(original, Record):
            return self._result(inspect.getattr_static(original.cls, "copy", None), original)
        return _of_any_length(original)

    def _variable(self, name: str) -> Type:
        """A variable that is only assigned, or looped with. One that holds a collection may fill it."""
        if name in self._pending:
            return NOTHING
        sources: dict[ast.AST, Callable[[], Type]] = {}
        for node in ast.walk(self.node):
            sources |= {target: partial(self.type_of, value) for target, value in _assignments(node)}
            if isinstance(node, ast.For):
                sources[node.target] = partial(self._element, node.iter)
        stores = [
            each
            for each in ast.walk(self.node)
            if name in _bound_by(each)
            or (isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Store))
        ]
        self._pending.add(name)
        try:
            found = _join(*(sources.get(each, _give_up)() for each in stores))
        finally:
            self._pending.discard(name)
        is_simple = all(isinstance(each, Integer | Bool | Text | OneOf) for each in options_in(found))
        return found if stores and is_simple else _give_up()

    def _element(self, whole: ast.expr) -> Type:
        options = options_in(_but_none(self.type_of(whole)))
        return _join(*(each.element if isinstance(each, Collection) else _give_up() for each in options))

    def _item(self, whole: ast.expr) -> Type:
        options = options_in(_but_none(self.type_of(whole)))
        return _join(*(each.parts()[-1] if isinstance(each, Collection) else _give_up() for each in options))

    def _number(self, *nodes: ast.expr) -> Type:
        options = [option for node in nodes for option in options_in(_but_none(self.type_of(node)))]
        return Integer() if all(isinstance(each, Integer | Bool) for each in options) else _give_up()

    def _built_in(self, name: str, arguments: list[ast.expr]) -> Type:
        if name in _COLLECTIONS:
            kind = _COLLECTIONS[name]
            return self._converted(kind, arguments[0]) if arguments else Collection(kind, NOTHING)
        if name in ("abs", "min", "max"):
            number = self._number(*arguments)
            return number if name == "abs" else _but_none(_join(*map(self.type_of, arguments)))
        return {"len": Integer(), "int": Integer(), "bool": Bool(), "str": Text()}.get(name) or _give_up()

    def _global(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name in self.names and name not in self.locals:
                return self.names[name]
            case ast.Attribute(owner, name):
                return inspect.getattr_static(self._global(owner), name, None)
        return _give_up()

    def _library(self, kind: Any, arguments: list[ast.expr]) -> Type:
        """The type of a new collection of `collections`."""
        if kind is deque:
            return self._converted(deque, arguments[0]) if arguments else Collection(deque, NOTHING)
        if kind is defaultdict:
            is_counting = list(map(ast.unparse, arguments)) == ["int"]
            return Collection(kind, NOTHING, Integer()) if is_counting else _give_up()
        return (
            _give_up() if arguments else Collection(kind, NOTHING, Integer() if kind is Counter else NOTHING)
        )

    def _result(self, called: Any, receiver: Type | None = None) -> Type:
        if called is logging.getLogger:
            return self.read(logging.Logger, {})
        if isinstance(called, type) or read_lock(called):
            return self.read(called, {})
        # `functools.wraps` copies the annotations to a wrapper, which may give something else.
        function, _ = plain_method(called) or _give_up()
        annotations = annotations_of(function)
        if str(annotations.get("return")).rpartition(".")[2] == "Self":
            return receiver or _give_up()
        return (
            self.read(annotations["return"], function.__globals__) if "return" in annotations else _give_up()
        )

    def stores(self) -> Iterator[tuple[ast.Attribute, Callable[[], Type]]]:
        """Each `self.name` that is assigned or filled, and the type that it needs for that."""
        seen: set[ast.AST] = set()
        for node in ast.walk(self.node):
            for target, value in _assignments(node):
                seen.add(target)
                match target:
                    case ast.Attribute() if self.attribute_in(target):
                        yield target, partial(self.type_of, value)
                    case ast.Subscript(ast.Attribute() as whole, ast.Slice()) if self.attribute_in(whole):
                        yield whole, partial(self._copy, whole.attr, value)
                    case ast.Subscript(ast.Attribute() as whole, key) if self.attribute_in(whole):
                        yield whole, partial(self._holding, whole.attr, key, value)
            match node:
                case ast.Call(ast.Attribute(ast.Attribute() as whole, method), [*others, item], []) if (
                    self.attribute_in(whole)
                ):
                    if method in ("append", "appendleft", "add", "insert"):
                        yield whole, partial(self._holding, whole.attr, None, item)
                    elif method == "setdefault" and others:
                        yield whole, partial(self._holding, whole.attr, others[0], item)
                    elif method in ("extend", "extendleft", "update") and not others:
                        yield whole, partial(self._copy, whole.attr, item)
                case ast.Call(called, [ast.Attribute() as whole, item], []) if self.attribute_in(whole):
                    if ast.unparse(called).rpartition(".")[2] in _ADDING:
                        yield whole, partial(self._holding, whole.attr, None, item)
                case ast.Attribute(ctx=ast.Store()) if self.attribute_in(node) and node not in seen:
                    yield node, _give_up

    def lookups(self) -> Iterator[tuple[str, Callable[[], Type]]]:
        """Each `self.name[key]` that is read, since a defaultdict keeps that key."""
        for node in (node for statement in self.node.body for node in ast.walk(statement)):
            match node:
                case ast.Subscript(whole, key, ast.Load()) if name := self.attribute_in(whole):
                    yield name, partial(self._keeping, name, key)

    def _keeping(self, name: str, key: ast.expr) -> Type:
        is_kept = defaultdict in self._kinds(name)
        return Collection(defaultdict, self.type_of(key), NOTHING) if is_kept else NOTHING

    def _kinds(self, name: str) -> list[type]:
        return [
            each.kind for each in options_in(self.known.get(name, NOTHING)) if isinstance(each, Collection)
        ]

    def _holding(self, name: str, key: ast.expr | None, value: ast.expr) -> Type:
        item = self.type_of(value)
        return _join(
            *(
                Collection(kind, self.type_of(key), item)
                if issubclass(kind, dict) and key
                else Collection(kind, item)
                for kind in self._kinds(name)
            )
        )

    def _copy(self, name: str, source: ast.expr) -> Type:
        return _join(*(self._converted(kind, source) for kind in self._kinds(name)))


def _bound_by(node: ast.AST) -> list[str]:
    """The name that a nested function's parameter, a pattern, a handler or a definition binds."""
    names = (getattr(node, each, None) for each in ("name", "rest"))
    return [node.arg] if isinstance(node, ast.arg) else [each for each in names if isinstance(each, str)]


def _annotation_of(annotation: ast.expr | None, default: ast.expr | None) -> str | None:
    kind = type(default.value) if isinstance(default, ast.Constant) else object
    if annotation is None:
        return kind.__name__ if kind in (bool, int, str) else None
    return ast.unparse(annotation)


def _give_up() -> NoReturn:
    raise _NotUnderstood


def _of_any_length(described: Type) -> Type:
    """A slice or a copy has the same type only if that says nothing of the length or the letters."""
    return described if isinstance(described, Collection | Text | Opaque) else _give_up()


def _has_items(described: Type) -> bool:
    if isinstance(described, OneOf) and described.values == (None,):
        return False
    return (isinstance(described, Collection | Opaque) and not isinstance(described, Entries)) or _give_up()


def _but_none(described: Type) -> Type:
    return _join(*(each for each in options_in(described) if getattr(each, "values", ()) != (None,)))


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


@cache
def understood_stores(cls: type) -> dict[ast.Attribute, str]:
    """Each `self.name` whose assignment or filling the inferred types take into account, with its file."""
    return {
        node: function.__code__.co_filename
        for function, method in methods_of(cls)
        for node, _ in _Method(function, method, {}, lambda *_: NOTHING).stores()
    }


def constants_behind(record: Record, name: str, read: Read) -> Iterator[tuple[Any, ast.expr]]:
    """The globals whose present values give an attribute its type, each with the method that reads it."""
    for function, node in methods_of(record.cls):
        method = _Method(function, node, record.fields, read)
        stores = ((at.attr, needs) for at, needs in method.stores())
        for needs in (needs for each, needs in (*stores, *method.lookups()) if each == name):
            with contextlib.suppress(_NotUnderstood):
                needs()
        yield from ((function, each) for each in method.constants)


def is_assigned_from_outside(cls: type, name: str) -> bool:
    files = (function.__code__.co_filename for function, _ in methods_of(cls))
    return any(name in _assigned_from_outside.around(each) for each in files)


def inferred_attributes(cls: type, declared: Mapping[str, Type], read: Read) -> dict[str, Type]:
    """Links are tried only for what the methods alone do not show, and may then let more be shown."""
    found = _from_methods(cls, declared, read)
    missing = sorted(_set_at_the_start(cls) - declared.keys() - found.keys())
    if not (links := linked_attributes(cls, missing, read)):
        return found
    return links | _from_methods(cls, {**declared, **links}, read)


def _from_methods(cls: type, declared: Mapping[str, Type], read: Read) -> dict[str, Type]:
    known = dict(declared)
    methods = [_Method(function, node, known, read) for function, node in methods_of(cls)]
    stores = [(at.attr, needs) for each in methods for at, needs in each.stores() if at.attr not in declared]
    if not stores:
        return {}
    started = _set_at_the_start(cls)
    for name in (name for name, _ in stores if not is_assigned_from_outside(cls, name)):
        default = inspect.getattr_static(cls, name, NOTHING)
        if type(default) in (bool, int, str, type(None)):
            known[name] = read(type(default), {})
        elif name in started and (default is NOTHING or inspect.ismemberdescriptor(default)):
            known[name] = NOTHING
    stores += [(name, needs) for each in methods for name, needs in each.lookups() if name not in declared]
    for _ in range(_ROUNDS * len(known)):
        before = list(map(str, known.values()))
        for name, needs in stores:
            try:
                known |= {name: _join(known[name], needs())} if name in known else {}
            except _NotUnderstood:
                del known[name]
        if before == list(map(str, known.values())):
            return {
                name: each for name, each in known.items() if name not in declared and _is_inhabited(each)
            }
    return {}


def _is_inhabited(described: Type) -> bool:
    if isinstance(described, Collection | Union):
        return bool(described.parts()) and all(map(_is_inhabited, described.parts()))
    return True
