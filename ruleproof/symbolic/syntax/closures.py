"""Running a function's body: its parameters, its variables, and `yield`."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.functions import parameter_type
from ruleproof.declarations.sources import Def, Definition, definition_of, has_changed
from ruleproof.declarations.types.annotations import read_type
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import Type
from ruleproof.runtime import rules, violations
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.operations.typecheck import require_type
from ruleproof.symbolic.state.constants import read_default
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Namespace, Scope
from ruleproof.symbolic.state.values import Refusal, Value, is_concrete
from ruleproof.symbolic.syntax.names import is_generator, local_names, own_nodes
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.coroutines import Coroutine
from ruleproof.symbolic.values.functions import Function
from ruleproof.symbolic.values.sequences import tuple_of
from ruleproof.symbolic.values.streams import AnyOrder, AsyncStream, Stream, Visit

_RESULT = "return"


@dataclass(eq=False)
class Closure(Function):
    node: Definition
    namespace: Namespace
    parent: Scope | None
    defaults: dict[str, Value]
    types: dict[str, Type]
    """The annotations of a nested `def`. A real function's types are checked by its declaration."""
    is_plain_function = True

    def call(self, ev: Evaluator, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        start = partial(ev.limiter.call, self.node, lambda: run(ev, self, args, kwargs))
        if isinstance(self.node, ast.AsyncFunctionDef) and not is_generator(self.node):
            _bind(ev, self, args, kwargs)
            return Coroutine(start)
        return start()


@cache
def closure_of(function: Any) -> Closure:
    namespace = Namespace(function, is_library(function.__globals__.get("__name__")))
    if not namespace.is_prelude and has_changed(function):
        raise Refusal(f"{namespace.file} has changed since it was imported; reload it, or name the file")
    node = definition_of(function)
    if node is None:
        raise Refusal(
            f"the source of {function.__qualname__} cannot be read; define it in a .py file or a plain cell"
        )
    positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    return Closure(node, namespace, None, {**defaults, **(function.__kwdefaults__ or {})}, {})


def make_closure(ev: Evaluator, scope: Scope, node: Definition) -> Closure:
    if getattr(node, "type_params", None):
        raise Refusal("a nested function with type parameters is not modelled; move it to the module")
    declared = (name for part in own_nodes(node) if isinstance(part, ast.Global) for name in part.names)
    for name in (each for each in declared if scope.ref(each) or each in scope.namespace.cells):
        raise Refusal(
            f"`global {name}` is not modelled inside a function that has its own {name}; rename one"
        )
    spec = node.args
    positional = [*spec.posonlyargs, *spec.args]
    given = [
        *zip(positional[len(positional) - len(spec.defaults) :], spec.defaults, strict=True),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    defaults = {each.arg: ev.value(scope, default) for each, default in given if default is not None}
    types = {} if isinstance(node, ast.Lambda) or scope.namespace.is_prelude else _types(ev, scope, node)
    return Closure(node, scope.namespace, scope.capture(), defaults, types)


def _types(ev: Evaluator, scope: Scope, node: Def) -> dict[str, Type]:
    spec = node.args
    kinds = {spec.vararg: inspect.Parameter.VAR_POSITIONAL, spec.kwarg: inspect.Parameter.VAR_KEYWORD}
    types = {}
    for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs, spec.vararg, spec.kwarg):
        if each is not None and each.annotation is not None:
            types[each.arg] = parameter_type(kinds.get(each), _annotation(ev, scope, each.annotation))
    if node.returns is not None:
        types[_RESULT] = _annotation(ev, scope, node.returns)
    return types


def _annotation(ev: Evaluator, scope: Scope, node: ast.expr) -> Type:
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    local = {
        name: variables.read(ev, scope, name)
        for name in names
        if scope.ref(name) or name in scope.namespace.cells
    }
    if not all(map(is_concrete, local.values())):
        raise Refusal("this annotation depends on a value that is not known")
    if local:
        return read_type(ast.unparse(node), {**scope.namespace.globals, **local})
    return _global_annotation(node, scope.namespace)


@cache
def _global_annotation(node: ast.expr, namespace: Namespace) -> Type:
    return read_type(ast.unparse(node), namespace.globals)


def _bind(
    ev: Evaluator, closure: Closure, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> dict[str, Value]:
    spec = closure.node.args
    positional = [each.arg for each in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(positional, args, strict=False))
    by_name = {each.arg for each in (*spec.args, *spec.kwonlyargs)}
    surplus = {name: value for name, value in kwargs.items() if name not in by_name}
    if (len(args) > len(positional) and not spec.vararg) or (surplus and not spec.kwarg):
        ev.flow.fail(TypeError)
    for name in (*positional, *(each.arg for each in spec.kwonlyargs)):
        is_named = name in kwargs and name in by_name
        if (name in bound) == is_named and (is_named or name not in closure.defaults):
            ev.flow.fail(TypeError)
        if name not in bound:
            bound[name] = kwargs[name] if is_named else closure.defaults[name]
            if not is_named and closure.parent is None:
                read_default(ev.assumptions, closure.namespace.globals, name, bound[name])
    if spec.vararg:
        bound[spec.vararg.arg] = tuple_of(*args[len(positional) :])
    if spec.kwarg:
        bound[spec.kwarg.arg] = ev.heap.new(keyed.dict_of(ev, surplus))
    return bound


def run(ev: Evaluator, closure: Closure, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    node = closure.node
    arguments = _bind(ev, closure, args, kwargs)
    for name, expected in closure.types.items():
        if name != _RESULT:
            require_type(ev, arguments[name], expected)

    def body(emit: Visit | None = None, *, is_hosting: bool = False) -> Value:
        scope = Scope(local_names(node), closure.parent, closure.namespace, is_call=True)
        scope.emit, scope.is_hosting, scope.receiver = emit, is_hosting, next(iter(arguments), None)
        for name, value in arguments.items():
            variables.write(ev, scope, name, value)
        place = ev.flow.file, ev.flow.line
        if isinstance(node, ast.Lambda):
            result = ev.value(scope, node.body)
        else:
            result = ev.flow.block(scope, lambda: ev.execute(scope, node.body))
        scope.close(ev.heap)
        ev.flow.move_to(*place)
        return result

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        handler = ev.flow.handler

        def emit(item: Value) -> None:
            if ev.flow.handler is not handler:
                raise Refusal("`yield` inside `try` is not modelled; move it out")
            visit(item)

        body(emit)

    def generator() -> Value:
        stream = Stream(produce, host=lambda visit, _: body(visit, is_hosting=True))
        return AsyncStream(stream) if isinstance(node, ast.AsyncFunctionDef) else stream

    result = generator() if is_generator(node) else body()
    if _RESULT in closure.types:
        expected = closure.types[_RESULT]
        fits = rules.fits_as_result(ev.contracts, result, expected)
        ev.contracts.require(
            fits, violations.wrong_type, result, expected, "the result of a nested function", None
        )
        if isinstance(result, Stream | AsyncStream):
            return rules.checking_items(ev.contracts, result, expected, "a nested function")
    return result
