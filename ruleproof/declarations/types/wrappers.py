"""Wrapper classes, whose `__new__` checks its argument and returns that, as in `return cast(Scores, values)`.

Such a class has no instances, and its methods never run. As a type it means what `__new__` returns. That is
checked like any other type, so a caller that makes a wrong value with its own `cast` is the one refuted.
The prover evaluates the predicates here.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.contracts import contracts_of, is_contract_wrapper
from ruleproof.declarations.lazy import annotations_of, signature_of
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.model import Opaque, Product, Refined, Type

Predicate = Callable[[Any], object]


@dataclass(frozen=True)
class Wrapping:
    """A `__new__` that makes no instance."""

    function: Any
    node: ast.FunctionDef
    returned: ast.expr
    """The expression of its one `return`, without any `cast`."""

    @property
    def body(self) -> Any:
        return inspect.unwrap(self.function)

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in (*self.node.args.posonlyargs, *self.node.args.args)][1:]

    @property
    def kept(self) -> list[str] | None:
        """The parameters that the value is, or is a tuple of. None if it is computed in another way."""
        parts = self.returned.elts if isinstance(self.returned, ast.Tuple) else [self.returned]
        names = [getattr(each, "id", "") for each in parts]
        is_plain = set(names) <= set(self.parameters) and len(set(names)) == len(names)
        return names if is_plain and all(map(_only_checks, self.node.body[:-1])) else None


@cache
def wrapping_of(cls: type) -> Wrapping | None:
    function = layer = cls.__new__
    if issubclass(cls, Enum):  # To parse the module of its `__new__` takes as long as to load a spec.
        return None
    while is_contract_wrapper(layer) or _is_watcher(layer):
        layer = layer.__wrapped__  # type: ignore[attr-defined]
    is_plain = inspect.isfunction(layer) and not hasattr(layer, "__wrapped__")
    node = definition_of(layer) if is_plain else None
    if not isinstance(node, ast.FunctionDef) or not isinstance(last := node.body[-1], ast.Return):
        return None
    if last.value is None or sum(isinstance(each, ast.Return) for each in ast.walk(node)) > 1:
        return None
    found = Wrapping(function, node, _without_cast(last.value, layer.__globals__))
    return found if _is_no_instance(cls, found) else None


def _is_watcher(function: Any) -> bool:
    return inspect.isfunction(function) and function.__code__.co_name == "ruleproof_watcher"


def _without_cast(node: ast.expr, names: dict[str, Any]) -> ast.expr:
    match node:
        case ast.Call(ast.Name(name), [_, value]) if names.get(name) is typing.cast:
            return _without_cast(value, names)
        case ast.Call(ast.Attribute(ast.Name(name), "cast"), [_, value]) if names.get(name) is typing:
            return _without_cast(value, names)
    return node


def _is_no_instance(cls: type, wrapping: Wrapping) -> bool:
    """Whether the result is made of the arguments and built-ins alone, or by the `__new__` of a wrapper."""
    parts = list(ast.walk(wrapping.returned))
    if ast.unparse(wrapping.returned).startswith("super().__new__("):
        above = [each for each in cls.__mro__ if "__new__" in vars(each)][1]
        return wrapping_of(above) is not None
    if any(isinstance(each, ast.Attribute) and each.attr.startswith("__") for each in parts):
        return False
    inner = {each.id for each in parts if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    known = {
        *wrapping.parameters,
        *inner,
        *_collections_in(wrapping.node),
        *(vars(builtins).keys() - wrapping.body.__globals__.keys()),
    }
    return all(each.id in known for each in parts if isinstance(each, ast.Name))


def _collections_in(node: ast.FunctionDef) -> set[str]:
    """The variables that are only ever assigned a display or a comprehension."""
    displays = ast.List | ast.Set | ast.Dict | ast.Tuple | ast.ListComp | ast.SetComp | ast.DictComp
    plain: set[ast.AST] = set()
    for each in ast.walk(node):
        match each:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, value) if isinstance(value, displays):
                plain.add(target)
    stores = [x for x in ast.walk(node) if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)]
    return {each.id for each in stores} - {each.id for each in stores if each not in plain}


def _only_checks(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(_, body, orelse) | ast.For(_, _, body, orelse):
            return all(map(_only_checks, (*body, *orelse)))
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or isinstance(statement, ast.Assert | ast.Raise | ast.Pass)


def read_wrapper(cls: type, wrapping: Wrapping, read: Callable[..., Type]) -> Type:
    """The values that `__new__` returns. Where its text does not show them, any value passes for one."""
    names, annotations = wrapping.kept, annotations_of(wrapping.body)
    if names is None or _is_rebound(wrapping.node, names) or not annotations.keys() >= set(names):
        return Opaque(cls)
    parts = [read(annotations[name], namespace=wrapping.body.__globals__) for name in names]
    found = Product(tuple(parts)) if isinstance(wrapping.returned, ast.Tuple) else parts[0]
    for predicate, label in _demands(cls, wrapping, tuple(names)):
        found = Refined(found, predicate, label)
    return found


def _is_rebound(node: ast.FunctionDef, names: list[str]) -> bool:
    stores = (each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id in names)
    return any(not isinstance(each.ctx, ast.Load) for each in stores)


@cache
def _demands(cls: type, wrapping: Wrapping, names: tuple[str, ...]) -> list[tuple[Predicate, str]]:
    return list(_each_demand(cls, wrapping, names))


def _each_demand(cls: type, wrapping: Wrapping, names: tuple[str, ...]) -> Iterator[tuple[Predicate, str]]:
    """What needs an argument that the value does not keep is left out, which only widens the type."""
    is_tuple = isinstance(wrapping.returned, ast.Tuple)
    given = {*signature_of(wrapping.body).parameters, "_ARGS", "_KWARGS"}
    for condition in contracts_of(wrapping.function).preconditions:
        wanted = tuple(each for each in condition.parameters if each in given)
        if not set(wanted) <= set(names):
            continue
        if not is_tuple and wanted == condition.parameters == names:
            yield condition.function, condition.text
        else:
            yield partial(meets, condition.function, wanted, names, is_tuple), condition.text
    has_guards = any(isinstance(each, ast.Assert | ast.Raise) for each in ast.walk(wrapping.node))
    if has_guards and tuple(wrapping.parameters) == names and len(given) == len(names) + 3:
        yield partial(is_accepted, wrapping.body, cls, is_tuple), f"the checks of {cls.__name__}.__new__"


def meets(condition: Any, wanted: tuple[str, ...], names: tuple[str, ...], is_tuple: bool, value: Any) -> Any:
    items = value if is_tuple else (value,)
    return condition(**{name: items[names.index(name)] for name in wanted})


def is_accepted(new: Any, cls: type, is_tuple: bool, value: Any) -> bool:
    try:
        new(cls, *(value if is_tuple else (value,)))
    except Exception:
        return False
    return True
