"""Calls. A generator or a nested function is inlined, and any other function is compiled once."""

from __future__ import annotations

import ast
import enum
import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from ruleproof.declarations.contracts import is_contract_wrapper
from ruleproof.declarations.functions import own_layer
from ruleproof.declarations.sources import Place, definition_of, has_changed
from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import Type
from ruleproof.engines.explore.concrete import attributes, contracts, records, streams
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.library import MODELS
from ruleproof.engines.explore.concrete.runtime import comparing, words
from ruleproof.engines.explore.concrete.values import (
    AnyOrder,
    Body,
    Closure,
    Known,
    Scope,
    Stream,
    Value,
    Word,
    contains_any,
    names_bound_in,
    own_nodes,
)

Definition = ast.FunctionDef | ast.Lambda
Arguments = dict[str, Value]
_MOST_LINES = 50_000
_COMPILED_FROM_SOURCE = (
    "ruleproof.engines.explore.",
    "ruleproof.language.maps",
    "ruleproof.play.",
    "ruleproof.project.claims.standings",
)
"""Any other function of a library needs a model. The monitor gives some of them a meaning of its own."""


def call(code: Code, callee: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if len(code.lines) > _MOST_LINES:
        return code.refuse("a function that is this long once its generators are inlined")
    if isinstance(callee, Closure):
        return _call_nested(code, callee, args, kwargs)
    if not isinstance(callee, Known):
        return attributes.call_value(code, callee, args, kwargs)
    function = callee.value
    if (model := next((each for key, each in MODELS.items() if key is function), None)) is not None:
        try:
            inspect.signature(model).bind(code, *args, **kwargs)
        except TypeError:
            return code.refuse(f"this form of `{function.__name__}`")
        return model(code, *args, **kwargs)
    if type(function) is FunctionType:
        return _call_function(code, function, args, kwargs)
    if type(function) is enum.EnumType and len(args) == 1 and not kwargs:
        return records.member_with(code, function, args[0])
    if isinstance(function, type):
        return records.constructed(code, function, args, kwargs)
    return code.refuse(f"`{getattr(function, '__name__', type(function).__name__)}`")


def body_of(function: FunctionType) -> Any:
    """The function without the layer that checks its contracts."""
    layer = own_layer(function)
    return function if layer is None else layer.body


def parameters_of(function: FunctionType) -> tuple[str, ...]:
    own = body_of(function).__code__
    return tuple(own.co_varnames[: own.co_argcount + own.co_kwonlyargcount])


def _statements(node: Definition) -> list[ast.stmt]:
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    return node.body


def _is_generator(node: Definition) -> bool:
    return contains_any(_statements(node), ast.Yield, ast.YieldFrom)


def _bound(
    node: Definition, args: Sequence[Value], kwargs: Mapping[str, Value], defaults: Mapping[str, object]
) -> Arguments | None:
    """Give the value of each parameter, in their order, or None if the call does not fit."""
    own = node.args
    positional = [each.arg for each in (*own.posonlyargs, *own.args)]
    by_name = [each.arg for each in (*own.args, *own.kwonlyargs)]
    given = dict(zip(positional, args, strict=False))
    if len(args) > len(positional) or any(name in given or name not in by_name for name in kwargs):
        return None
    found = {name: Known(value) for name, value in defaults.items()} | given | dict(kwargs)
    names = [*positional, *(each.arg for each in own.kwonlyargs)]
    return {name: found[name] for name in names} if found.keys() >= set(names) else None


def _definition(function: Any) -> Definition | None:
    node = definition_of(function) if type(function) is FunctionType else None
    if not isinstance(node, Definition) or node.args.vararg or node.args.kwarg:
        return None
    if is_library(module := function.__globals__.get("__name__")):
        return node if str(module).startswith(_COMPILED_FROM_SOURCE) else None
    return None if has_changed(function) else node


def _call_function(
    code: Code, function: FunctionType, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    body = body_of(function)
    if (node := _definition(body)) is None or is_contract_wrapper(function):
        return code.refuse(f"`{function.__name__}`")
    form = body.__code__, body.__defaults__, dict(body.__kwdefaults__ or {})
    code.catalog.guard(body, lambda: form == (body.__code__, body.__defaults__, body.__kwdefaults__ or {}))
    names = parameters_of(function)[: body.__code__.co_argcount]
    defaults = dict(zip(names[::-1], (body.__defaults__ or ())[::-1], strict=False)) | form[2]
    if (arguments := _bound(node, args, kwargs, defaults)) is None:
        return code.give_up()
    is_recursive = node in _running(code)
    takes_closure = any(isinstance(each, Closure) for each in arguments.values())
    if not _is_generator(node) and (is_recursive or not takes_closure):
        return code.invoke(code.program.function(function), list(arguments.values()))
    arguments = _fixed(code, arguments)
    if is_recursive:
        run = partial(_all_at_once, code, body, arguments)
    else:
        run = partial(_inlined, code, node, Scope(body), arguments)
    layer = own_layer(function)
    return run() if layer is None else contracts.checked_call(code, layer, arguments, run)


def _running(code: Code) -> tuple[ast.AST, ...]:
    return code.scope.running if hasattr(code, "scope") else ()


def _fixed(code: Code, arguments: Arguments) -> Arguments:
    return {name: x if isinstance(x, Closure) else Word(code.word(x)) for name, x in arguments.items()}


def _all_at_once(code: Code, generator: FunctionType, arguments: Arguments) -> Value:
    """A recursive generator gives a list. That is the same if nothing that it gets or gives can change."""
    for each in arguments.values():
        _demand_immutable(code, each)
    items = streams.stream_of(code, code.invoke(code.program.function(generator), list(arguments.values())))
    return Stream(items.each, is_generator=True)


def _demand_immutable(code: Code, value: Value) -> None:
    reason = "a recursive generator that gets or gives a mutable value is not compiled"
    code.demand(code.holds(comparing.is_hashable, value, words.DEEPEST), reason)


def define(code: Code, function: FunctionType, given: list[Word]) -> Value:
    """Emit the body of a function's compiled form. That of a generator makes a list."""
    arguments: Arguments = dict(zip(parameters_of(function), given, strict=True))
    node = _definition(body := body_of(function))
    assert node is not None
    code.place = place_in(body, node)
    run = partial(_inlined, code, node, Scope(body), arguments)
    if (layer := own_layer(function)) is not None:
        return contracts.checked_call(code, layer, arguments, run)
    if not isinstance(result := run(), Stream):
        return result
    made = streams.new_list(code)

    def keep(item: Value) -> None:
        _demand_immutable(code, item := Word(code.word(item)))
        streams.pushing(code, made)(item)

    result.each(keep, None)
    return made


def place_in(function: FunctionType, node: ast.stmt | ast.expr) -> Place | None:
    """Only the user's own code has places, so that a failure in a library is put down to its call."""
    return (
        None
        if is_library(function.__globals__.get("__name__"))
        else Place(function.__code__.co_filename, node.lineno)
    )


def _inlined(code: Code, node: Definition, scope: Scope, arguments: Arguments) -> Value:
    """Run the body in the new scope, or give the stream that will."""
    statements, scope.running = _statements(node), (*_running(code), node)
    if contains_any(statements, ast.Global, ast.Nonlocal):
        return code.refuse("a function with `global` or `nonlocal`")

    def run(on_return: Body) -> None:
        scope.on_return, scope.bindings = on_return, Counter([*arguments, *names_bound_in(statements)])
        scope.slots = {name: code.variable_with(0) for name in scope.bindings}
        loops = [each.target for each in own_nodes(statements) if isinstance(each, ast.For)]
        scope.fragile = {name for name in names_bound_in(loops) if scope.bindings[name] > 1}
        for name, value in arguments.items():
            if isinstance(value, Closure) and scope.bindings[name] == 1:
                scope.inlined[name], value = value, Known(None)
            code.store(scope.slots[name], code.word(value))
            scope.bound.add(name)
        with code.inside(scope, code.place):
            code.run(statements)
        on_return(Known(None))

    if not _is_generator(node):
        return code.joining(run)

    def emit(body: Body, order: AnyOrder | None) -> None:
        scope.on_yield = body
        code.joining(run)

    return Stream(emit, is_generator=True)


def _call_nested(code: Code, closure: Closure, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    node, home = closure.node, closure.scope
    if node in _running(code):
        return code.refuse("a nested function that calls itself")
    if (arguments := _bound(node, args, kwargs, {})) is None:
        return code.give_up()
    arguments = _fixed(code, arguments)
    run = partial(_inlined, code, node, Scope(home.function, home), arguments)
    if isinstance(node, ast.Lambda) or not code.catalog.checks_types:
        return run()
    return _with_types(code, node, home, arguments, run)


def _with_types(
    code: Code, node: ast.FunctionDef, home: Scope, arguments: Arguments, run: Callable[[], Value]
) -> Value:
    """The monitor checks the annotations of a nested function too."""

    def type_in(annotation: ast.expr) -> Type:
        names = home.function.__globals__
        for name in (each.id for each in ast.walk(annotation) if isinstance(each, ast.Name)):
            scope: Scope | None = home
            while scope is not None and name not in scope.slots:
                scope = scope.parent
            if scope is not None or name in home.function.__code__.co_freevars:
                raise NameError(name)
            code.catalog.read(names, name)
        return type_of(ast.unparse(annotation), names)

    own = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
    try:
        expected = {each.arg: type_in(each.annotation) for each in own if each.annotation}
        returns = node.returns and type_in(node.returns)
    except Exception:  # An annotation is any expression.
        return code.refuse(f"an annotation of {node.name}")
    for name, each in expected.items():
        code.demand(contracts.fits(code, arguments[name], each))
    if not returns:
        return run()
    result = Word(code.word(run()))
    code.demand(contracts.fits(code, result, returns))
    return result
