"""Running a function's body: its parameters, its variables, and `yield`."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ruleproof.declarations.functions import parameter_type
from ruleproof.declarations.sources import Definition, definition_of, has_changed
from ruleproof.declarations.types.annotations import is_library, read_type
from ruleproof.declarations.types.model import Type
from ruleproof.project.constancy import changeable_depth
from ruleproof.symbolic import keyed, scopes
from ruleproof.symbolic.building import tuple_of
from ruleproof.symbolic.iteration import AnyOrder, Stream, Visit
from ruleproof.symbolic.scopes import Home, Scope, is_generator, local_names
from ruleproof.symbolic.shared_state import require_constant
from ruleproof.symbolic.typecheck import require_type
from ruleproof.symbolic.values import ABSENT, Function, Refusal, Value, is_concrete

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_RESULT = "return"


@dataclass(eq=False)
class Closure(Function):
    node: Definition
    home: Home
    parent: Scope | None
    defaults: dict[str, Value]
    types: dict[str, Type]
    """Of a nested `def`. A real function's types are checked by its declaration."""


@cache
def closure_of(function: Any) -> Closure:
    home = Home(function, is_library(function.__globals__.get("__name__")))
    if not home.is_prelude and has_changed(function):
        raise Refusal(f"{home.file} has changed since it was imported; reload it, or name the file")
    node = definition_of(function)
    if node is None:
        raise Refusal(
            f"the source of {function.__qualname__} cannot be read; define it in a .py file or a plain cell"
        )
    positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    return Closure(node, home, None, {**defaults, **(function.__kwdefaults__ or {})}, {})


def make_closure(ev: Evaluator, scope: Scope, node: Definition) -> Closure:
    spec = node.args
    positional = [*spec.posonlyargs, *spec.args]
    given = [
        *zip(positional[len(positional) - len(spec.defaults) :], spec.defaults, strict=True),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    defaults = {each.arg: ev.value(scope, default) for each, default in given if default is not None}
    types = {} if isinstance(node, ast.Lambda) or scope.home.is_prelude else _types(ev, scope, node)
    return Closure(node, scope.home, scope.capture(), defaults, types)


def _types(ev: Evaluator, scope: Scope, node: ast.FunctionDef) -> dict[str, Type]:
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
        name: scopes.read(ev, scope, name) for name in names if scope.ref(name) or name in scope.home.cells
    }
    if not all(map(is_concrete, local.values())):
        raise Refusal("this annotation depends on a value that is not known")
    if local:
        return read_type(ast.unparse(node), {**scope.home.globals, **local})
    return _global_annotation(node, scope.home)


@cache
def _global_annotation(node: ast.expr, home: Home) -> Type:
    return read_type(ast.unparse(node), home.globals)


def _bind(
    ev: Evaluator, closure: Closure, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> dict[str, Value]:
    spec = closure.node.args
    positional = [each.arg for each in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(positional, args, strict=False))
    by_name = {each.arg for each in (*spec.args, *spec.kwonlyargs)}
    surplus = {name: value for name, value in kwargs.items() if name not in by_name}
    if (len(args) > len(positional) and not spec.vararg) or (surplus and not spec.kwarg):
        ev.fail(TypeError)
    for name in (*positional, *(each.arg for each in spec.kwonlyargs)):
        is_named = name in kwargs and name in by_name
        if (name in bound) == is_named and (is_named or name not in closure.defaults):
            ev.fail(TypeError)
        if name not in bound:
            bound[name] = kwargs[name] if is_named else closure.defaults[name]
            if not is_named and closure.parent is None and changeable_depth(bound[name]):
                require_constant(closure.home.file, name, bound[name], "local")
    if spec.vararg:
        bound[spec.vararg.arg] = tuple_of(*args[len(positional) :])
    if spec.kwarg:
        bound[spec.kwarg.arg] = ev.new(keyed.dict_of(ev, surplus))
    return bound


def run(ev: Evaluator, closure: Closure, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    node = closure.node
    arguments = _bind(ev, closure, args, kwargs)
    for name, expected in closure.types.items():
        if name != _RESULT:
            require_type(ev, arguments[name], expected)

    def body(emit: Visit | None = None) -> Value:
        scope = Scope(local_names(node), closure.parent, closure.home, is_call=True)
        scope.emit, scope.receiver = emit, next(iter(arguments.values()), ABSENT)
        for name, value in arguments.items():
            scopes.write(ev, scope, name, value)
        place = ev.file, ev.line
        if isinstance(node, ast.Lambda):
            result = ev.value(scope, node.body)
        else:
            result = ev.block(scope, lambda: ev.execute(scope, node.body))
        scope.close(ev)
        ev.file, ev.line = place
        return result

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        handler = ev.handler

        def emit(item: Value) -> None:
            if ev.handler is not handler:
                raise Refusal("`yield` inside `try` is not modelled; move it out")
            visit(item)

        body(emit)

    result = Stream(produce) if is_generator(node) else body()
    if _RESULT in closure.types:
        require_type(ev, result, closure.types[_RESULT])
    return result
