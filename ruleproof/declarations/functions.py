"""A function as the toolkit sees it: a body, typed parameters and contracts."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from ruleproof.declarations.binding import bound_to
from ruleproof.declarations.contracts import (
    Condition,
    Contracts,
    checker_of,
    contracts_of,
    is_contract_wrapper,
    is_invariant_wrapper,
)
from ruleproof.declarations.lazy import ANNOTATING, signature_of
from ruleproof.declarations.raising import Clause, decorated
from ruleproof.declarations.sources import codes_in, definition_of, place_of
from ruleproof.declarations.types.annotations import meanings_in, read_type, type_of
from ruleproof.declarations.types.bounds import BadMark
from ruleproof.declarations.types.model import (
    ANYTHING,
    Collection,
    OneOf,
    Opaque,
    Type,
    is_none,
    options_in,
    union_of,
)
from ruleproof.declarations.types.variables import Meanings, has_variables
from ruleproof.language.logic import MEASURE

_UNGUARDED = {"__new__", "__repr__", "__getattribute__", "__setattr__", "__post_init__", "__del__"}
INITIALIZERS = ("__init__", "__setstate__")
"""The methods before which an object need not be valid."""


def is_async(function: object) -> bool:
    """Whether it is itself an `async def`, and not just marked as giving a coroutine."""
    return inspect.isfunction(function) and bool(function.__code__.co_flags & inspect.CO_COROUTINE)


def is_public_name(name: str) -> bool:
    return not name.startswith("_") or (name.endswith("__") and name not in (*_UNGUARDED, *ANNOTATING))


class Declaration:
    def __init__(self, function: Callable[..., Any], body: Callable[..., Any]) -> None:
        self.function = function
        """The outermost layer, which callers call."""
        self.body = body
        self.fault: Callable[..., Any] | None = None
        """The body of a planted fault, which runs in place of `body`."""
        self.name: str = getattr(function, "__qualname__", repr(function)).rpartition("<locals>.")[2]
        self._meanings: Meanings = {}
        self._by_class: dict[type, Declaration] = {}

    @cached_property
    def depends_on_receiver(self) -> bool:
        """Whether this is a method with `Self` or a type variable among its types."""
        types = (*self.parameter_types.values(), self.result_type)
        return "." in self.name and self._has_receiver and any(map(has_variables, types))

    @property
    def _has_receiver(self) -> bool:
        first = next(iter(self.signature.parameters.values()), None)
        return first is not None and (first.name in ("self", "cls") or first.annotation is first.empty)

    def for_class(self, cls: type) -> Declaration:
        """The declaration with the types that the method has in one class. Only its types are of use."""
        if not self.depends_on_receiver:
            return self
        if cls not in self._by_class:
            special = self._by_class[cls] = Declaration(self.function, self.body)
            special._meanings = meanings_in(cls, self.name.rpartition(".")[0].rpartition(".")[2])
        return self._by_class[cls]

    @cached_property
    def signature(self) -> inspect.Signature:
        try:
            return signature_of(self.body)
        except ValueError:  # A built-in predicate, such as `bool`.
            return inspect.Signature([inspect.Parameter("state", inspect.Parameter.POSITIONAL_ONLY)])

    @cached_property
    def contracts(self) -> Contracts:
        is_borrowed = self.function is not self.body and checker_of(self.function) is not self.function
        return Contracts() if is_borrowed else contracts_of(self.function)

    @cached_property
    def measure(self) -> Condition | None:
        """The measure takes the parameters that it names, or else all the parameters."""
        size = getattr(self.function, MEASURE, None)
        if size is None or getattr(self.function, "__wrapped__", None) is not self.body:
            return None
        names, own = tuple(signature_of(size).parameters), tuple(self.signature.parameters)
        names = own if len(names) == len(own) and not set(names) <= set(own) else names
        return Condition(size, names, names, None)

    @cached_property
    def raising(self) -> tuple[Clause, ...]:
        """What `@raises` says of each call. A generator raises only later, as it is read."""
        is_own = getattr(self.function, "__wrapped__", None) is self.body
        is_lazy = inspect.isgeneratorfunction(self.body) or inspect.isasyncgenfunction(self.body)
        return decorated(self.function) if is_own and not is_lazy else ()

    @cached_property
    def is_constrained(self) -> bool:
        return bool(self.contracts or self.raising) or self.measure is not None

    @cached_property
    def is_implicit(self) -> bool:
        """An implicit function has contracts, a result type, and `...` for a body."""
        node = definition_of(self.body) if self.contracts else None
        match node.body[bool(ast.get_docstring(node)) :] if isinstance(node, ast.FunctionDef) else None:
            case [ast.Expr(ast.Constant(value))] if value is ...:
                return self.result_type is not ANYTHING and not is_none(self.result_type)
        return False

    @cached_property
    def _namespace(self) -> dict[str, Any]:
        return getattr(inspect.unwrap(getattr(self.body, "func", self.body)), "__globals__", {})

    @cached_property
    def parameter_types(self) -> dict[str, Type]:
        """The types of the parameters that are annotated."""
        annotated = (each for each in self.signature.parameters.values() if each.annotation is not each.empty)
        return {each.name: parameter_type(each.kind, self._type_of(each)) for each in annotated}

    def _type_of(self, parameter: inspect.Parameter) -> Type:
        """`limit: int = None` is an old way to write an optional parameter."""
        annotated = self._read(parameter.annotation)
        admits_none = any(isinstance(each, Opaque) or is_none(each) for each in options_in(annotated))
        is_optional = parameter.default is None and not admits_none
        return union_of([annotated, OneOf((None,))]) if is_optional else annotated

    @cached_property
    def result_type(self) -> Type:
        annotation = self.signature.return_annotation
        return ANYTHING if annotation is self.signature.empty else self._read(annotation)

    @cached_property
    def may_decline(self) -> bool:
        """Whether it is a special method, which may return NotImplemented whatever its annotation says."""
        name = self.name.rpartition(".")[2]
        return name.startswith("__") and name.endswith("__")

    def _read(self, annotation: object) -> Type:
        owner = self._namespace.get(self.name.partition(".")[0])
        own = {
            each.__name__: each for at in (owner, self.body) for each in getattr(at, "__type_params__", ())
        }
        try:
            if self._meanings or own:
                return read_type(annotation, {**self._namespace, **own}, meanings=self._meanings)
            return type_of(annotation, self._namespace)
        except BadMark as mistake:
            raise mistake.at(place_of(self.body)) from None

    @cached_property
    def is_initializer(self) -> bool:
        return self.name.rpartition(".")[2] in INITIALIZERS

    @cached_property
    def is_public_method(self) -> bool:
        """Whether the invariants of a mutable `self` must hold before and after it."""
        is_public = is_public_name(self.name.rpartition(".")[2])
        return is_public and "." in self.name and next(iter(self.signature.parameters), None) == "self"

    @cached_property
    def is_recursive(self) -> bool:
        name = self.name.rpartition(".")[2]
        return any(name in code.co_names for code in codes_in(inspect.unwrap(self.body).__code__))

    @cached_property
    def positional(self) -> tuple[str, ...] | None:
        parameters = self.signature.parameters.values()
        is_simple = all(each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
        return tuple(self.signature.parameters) if is_simple else None

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        names = self.positional
        if names is not None and not kwargs and len(args) == len(names):
            return dict(zip(names, args, strict=True))
        bound = bound_to(self.signature, args, kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    @cached_property
    def is_variadic(self) -> bool:
        return bool(self._starred)

    @cached_property
    def _starred(self) -> set[str]:
        parameters = self.signature.parameters.values()
        return {each.name for each in parameters if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}

    def as_conditions_see(
        self, known: Mapping[str, Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> dict[str, Any]:
        """icontract pairs names with arguments by position, starred or not, and adds each keyword by name."""
        plain = {name: value for name, value in known.items() if name not in self._starred}
        return {**plain, **dict(zip(self.signature.parameters, args, strict=False)), **kwargs}

    def unbind(self, arguments: Mapping[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Turn named values into the positional and keyword arguments of a call."""
        parameters = [each for each in self.signature.parameters.values() if each.name in arguments]
        by_name = {each.name: arguments[each.name] for each in parameters if each.kind is each.KEYWORD_ONLY}
        args = [arguments[each.name] for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        for each in (each for each in parameters if each.name in self._starred):
            args += arguments[each.name] if each.kind is each.VAR_POSITIONAL else ()
            by_name |= arguments[each.name] if each.kind is each.VAR_KEYWORD else {}
        return tuple(args), by_name

    def repeats_a_name(self, arguments: Mapping[str, Any]) -> bool:
        """Whether `**kwargs` has a key that names a parameter, or that icontract keeps for itself."""
        parameters = self.signature.parameters
        keys = (key for x in parameters.values() if x.kind is x.VAR_KEYWORD for key in arguments[x.name])
        return any(key in parameters or key in ("_ARGS", "_KWARGS", "result", "OLD") for key in keys)


def parameter_type(kind: object, annotated: Type) -> Type:
    if kind is inspect.Parameter.VAR_POSITIONAL:
        return Collection(tuple, annotated)
    return Collection(dict, ANYTHING, annotated) if kind is inspect.Parameter.VAR_KEYWORD else annotated


def checking_layer(function: Any) -> Declaration | None:
    """Give the declaration if this very object is a wrapper that checks contracts or types."""
    if inspect.isfunction(function) and function.__code__.co_name == "ruleproof_watcher":
        # Read from the closure: `functools.wraps` would copy an attribute onto other wrappers.
        own: Declaration = (function.__closure__ or ())[0].cell_contents
        return own
    return _icontract_layer(function) if is_contract_wrapper(function) else None


@cache
def _icontract_layer(function: Any) -> Declaration:
    return Declaration(function, function.__wrapped__)


def own_layer(function: Any) -> Declaration | None:
    """Like `checking_layer`, but give None if `functools.wraps` has pointed it at another function."""
    layer = checking_layer(function)
    return layer if layer is not None and function.__wrapped__ is layer.body else None


def past_invariant_wrappers(function: Any) -> Any:
    while is_invariant_wrapper(function) and hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    return function


@cache
def declaration_of(function: Any) -> Declaration:
    """The contracts and types of any callable, seen through its decorators."""
    function = past_invariant_wrappers(function)
    return own_layer(function) or Declaration(function, function)


def innermost_layer(function: Any) -> Declaration | None:
    """The wrapper that is nearest to the function's own body."""
    found, function = None, getattr(function, "__func__", function)
    while function is not None:
        found = checking_layer(function) or found
        function = getattr(function, "__wrapped__", None)
    return found
