"""Finds the postconditions that repeat the call which they are about, as `result == share(room, tiles)` does.

Such a condition is proved of any body. It is found by following the call's arguments through the loaded
helpers, aliases and local names. Where their way is lost there is no warning, so a call on other arguments,
as in `result == gcd(b, a)`, never gets one.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import typing
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from types import FunctionType, ModuleType
from typing import Any

from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.sources import definition_of
from ruleproof.project.references import is_installed

REPEATS = "repeats the call"
_NEUTRAL = {ast.Add: 0, ast.Sub: 0, ast.Mult: 1, ast.FloorDiv: 1}
_COPIES = (int, str, list, tuple, set, frozenset, dict)
_MOST_HELPERS = 100


@dataclass(frozen=True)
class _Argument:
    name: str


@dataclass(frozen=True)
class _Field:
    record: _Argument
    name: str


@dataclass(frozen=True, eq=False)
class _Known:
    """An object of the spec. A function may have some of its arguments already."""

    value: Any
    args: tuple[object, ...] = ()


def repetition_warnings(declaration: Declaration, owner: type | None = None) -> tuple[str, ...]:
    return tuple(
        f'the postcondition "{each.text}" {REPEATS}: a result that is compared with itself is never wrong'
        for each in declaration.contracts.postconditions[::-1]
        if "result" in each.parameters and _Search(declaration, owner).finds_the_call(each)
    )


def layers_of(function: Any) -> list[Any]:
    """The function, and each that it wraps."""
    found: list[Any] = []
    with contextlib.suppress(ValueError):  # The wrappers form a cycle.
        found.append(inspect.unwrap(function, stop=found.append))
    return found


def variable_of(function: Any, name: str) -> object:
    """What a name that is not local means in the function, or None."""
    if name in function.__code__.co_freevars:
        with contextlib.suppress(ValueError):  # The cell is empty.
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    return function.__globals__.get(name, function.__builtins__.get(name))


class _Search:
    def __init__(self, declaration: Declaration, owner: type | None) -> None:
        self.owner, self._declaration = owner, declaration
        self.arguments = {name: _Argument(name) for name in declaration.signature.parameters}
        self._helpers_left = _MOST_HELPERS

    def finds_the_call(self, condition: Condition) -> bool:
        known: dict[str, object] = {**self.arguments, "OLD": self._snapshots()}
        known |= {"_ARGS": tuple(self.arguments.values()), "_KWARGS": {}}
        keywords = {name: known.get(name) for name in condition.parameters}
        return self.is_the_call(_Known(condition.function), (), keywords)

    def _snapshots(self) -> dict[str, object]:
        found = {}
        for each in self._declaration.contracts.snapshots:
            if isinstance(node := definition_of(each.function), ast.Lambda):
                found[each.text] = _Frame(self, each.function, node, self.arguments).value(node.body)
        return found

    def is_the_call(self, callee: object, args: Sequence[object], keywords: Mapping[str, object]) -> bool:
        """Whether this call is the one that the contract is about, or makes it."""
        if not isinstance(callee, _Known):
            return False
        function, args = callee.value, (*callee.args, *args)
        if isinstance(function, functools.partial):
            args = (*map(_Known, function.args), *args)
            keywords = {name: _Known(each) for name, each in function.keywords.items()} | dict(keywords)
            function = function.func
        layers = layers_of(function) if isinstance(function, FunctionType) or _wraps(function) else []
        if not layers or not isinstance(body := layers[-1], FunctionType) or is_installed(body.__module__):
            return False
        try:
            bound = signature_of(body).bind(*args, **keywords)
        except TypeError:
            return False
        if body is inspect.unwrap(self._declaration.body):
            return bound.arguments == self.arguments
        if not self._has_all(bound.arguments) or self._helpers_left <= 0 or not (node := definition_of(body)):
            return False
        self._helpers_left -= 1
        defaults = {name: _Known(each.default) for name, each in bound.signature.parameters.items()}
        return _Frame(self, body, node, defaults | bound.arguments).makes_the_call()

    def is_declared(self, argument: _Argument, cls: type) -> bool:
        declared = self._declaration.signature.parameters[argument.name].annotation
        return cls in (declared, typing.get_origin(declared))

    def _has_all(self, passed: Mapping[str, object]) -> bool:
        """A helper that lacks one of the arguments cannot repeat the call."""
        return set(_arguments_in(passed)) == set(self.arguments.values())


def _wraps(value: object) -> bool:
    return not isinstance(value, type) and inspect.getattr_static(value, "__wrapped__", None) is not None


def _arguments_in(value: object) -> Iterator[_Argument]:
    if isinstance(value, _Argument):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ():
        yield from _arguments_in(each)


class _Frame:
    """One function's names. A value is of a class above, or a tuple or a dict of values, or None."""

    def __init__(self, search: _Search, function: Any, node: Any, given: Mapping[str, object]) -> None:
        self._search, self._function = search, function
        body = node.body if isinstance(node.body, list) else [node.body]
        self._nodes = [each for part in body for each in ast.walk(part)]
        bindings = Counter([*given, *filter(None, map(_bound_by, self._nodes))])
        self._names = {name: given.get(name) if count == 1 else None for name, count in bindings.items()}
        for each in self._nodes:
            match each:
                case ast.Assign([target], source) | ast.NamedExpr(target, source):
                    self._assign(target, self.value(source), bindings)
                case ast.AnnAssign(target, _, ast.expr() as source):
                    self._assign(target, self.value(source), bindings)

    def _assign(self, target: ast.expr, value: object, bindings: Mapping[str, int]) -> None:
        if isinstance(target, ast.Name) and bindings[target.id] == 1:
            self._names[target.id] = value
        elif isinstance(target, ast.Tuple) and isinstance(value, tuple) and len(value) == len(target.elts):
            for part, each in zip(target.elts, value, strict=True):
                self._assign(part, each, bindings)

    def makes_the_call(self) -> bool:
        return any(self._is_the_call(each) for each in self._nodes)

    def _is_the_call(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            keywords: dict[str, object] = {}
            for each in node.keywords:
                value = self.value(each.value)
                keywords |= {each.arg: value} if each.arg else value if isinstance(value, dict) else {}
            return self._search.is_the_call(self.value(node.func), self._values(node.args), keywords)
        found = self.value(node) if isinstance(node, ast.Attribute) else None
        if isinstance(found, _Known) and isinstance(found.value, property):
            return self._search.is_the_call(_Known(found.value.fget), found.args, {})
        return False

    def _values(self, nodes: Sequence[ast.expr]) -> tuple[object, ...]:
        found: list[object] = []
        for each in nodes:
            value = self.value(each.value if isinstance(each, ast.Starred) else each)
            found += value if isinstance(each, ast.Starred) and isinstance(value, tuple) else [value]
        return tuple(found)

    def value(self, node: ast.expr) -> object:
        match node:
            case ast.Name(name):
                return self._names[name] if name in self._names else _Known(variable_of(self._function, name))
            case ast.Tuple(items) | ast.List(items):
                return self._values(items)
            case ast.Attribute(base, name):
                return self._member(self.value(base), name)
            case ast.BinOp(left, sign, ast.Constant(number)) if _NEUTRAL.get(type(sign), ...) == number:
                return self.value(left)
            case ast.Subscript(whole, ast.Slice(None, None, None)) | ast.UnaryOp(ast.UAdd(), whole):
                return self.value(whole)
            case ast.Subscript(whole, ast.Constant(int(at))) if isinstance(row := self.value(whole), tuple):
                return row[at] if at < len(row) else None
            case ast.Call(ast.Name() as name, [whole], []) if self._is_a_copy(name, whole):
                return self.value(whole)
            case ast.Call(ast.Name() as name, parts, []):
                return _rebuilt(self.value(name), self._values(parts))
        return None

    def _is_a_copy(self, name: ast.Name, whole: ast.expr) -> bool:
        """Whether this makes of an argument what it is declared to be, as `list(items)` may."""
        maker, given = self.value(name), self.value(whole)
        if not (isinstance(maker, _Known) and isinstance(given, _Argument)):
            return False
        return any(maker.value is each and self._search.is_declared(given, each) for each in _COPIES)

    def _member(self, base: object, name: str) -> object:
        if isinstance(base, dict):
            return base.get(name)
        receiver: tuple[object, ...]
        if isinstance(base, _Known) and isinstance(base.value, ModuleType | type):
            found, receiver = inspect.getattr_static(base.value, name, None), ()
        elif self._search.owner is not None and base == next(iter(self._search.arguments.values()), ...):
            found, receiver = inspect.getattr_static(self._search.owner, name, None), (base,)
        else:
            found = None
        if found is None:
            return _Field(base, name) if isinstance(base, _Argument) else None
        if isinstance(found, staticmethod):
            return _Known(found.__func__)
        return _Known(found.__func__ if isinstance(found, classmethod) else found, receiver)


def _rebuilt(maker: object, parts: tuple[object, ...]) -> _Argument | None:
    """The argument, if these are its fields put together again, as after the pattern `mk_R(x, y)`."""
    if not (
        isinstance(maker, _Known) and is_dataclass(maker.value) and parts and isinstance(parts[0], _Field)
    ):
        return None
    record = parts[0].record
    return record if parts == tuple(_Field(record, each.name) for each in fields(maker.value)) else None


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.MatchAs(_, captured) | ast.MatchStar(captured) | ast.ExceptHandler(_, captured):
            return captured
    return None
