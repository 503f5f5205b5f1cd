"""What a library knows of a class whose constructor it has written."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ruleproof.declarations.footprints import parameters_of, plain_method

MISSING: Any = object()
LIBRARIES = ("attr", "attrs", "pydantic", "pydantic_core")
_READERS = ("len", "all", "any", "sum", "min", "max", "sorted", "set", "list", "tuple", "enumerate", "zip")


@dataclass(frozen=True)
class Among:
    """A mark: the value is equal to one of these."""

    values: tuple[object, ...]


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    keyword: str | None
    """Its name as a parameter of the constructor, if it is one."""
    annotation: object = MISSING
    marks: tuple[object, ...] = ()
    """The bounds that validation puts on it, as `Annotated` would have them."""
    excludes_none: bool = False
    default: object = MISSING
    has_factory: bool = False
    converter: Callable[..., object] | None = None
    is_transformed: bool = False
    """Whether the user's code may replace its value after the bounds have been checked."""
    validators: tuple[Callable[..., object], ...] = ()
    """The user's functions that a value has passed as it is, unless it is a default of pydantic's."""
    is_guarded: bool = False
    """Whether an assignment is validated, or refused."""
    is_compared: bool = True
    is_shown: bool = True


@dataclass(frozen=True, eq=False)
class Schema:
    cls: Any
    members: dict[str, Member]
    is_frozen: bool
    is_pydantic: bool
    why_not_modelled: str | None
    finishers: tuple[Callable[..., object], ...]
    """The methods that the constructor calls last, with the object alone."""
    hooks: tuple[Callable[..., object], ...]
    """The user's other functions that get the object while it is made."""
    is_opaque: bool
    """Whether an instance may have been made in a way that the members do not tell."""
    reshapes: bool
    """Whether the constructor may refuse or change what it has itself given, as one that doubles does."""


def package_of(function: object) -> str:
    """Unlike `__module__`, a function's globals are not changed to look like the user's."""
    if getattr(getattr(function, "__code__", None), "co_filename", "").startswith("<attrs generated"):
        return "attr"
    return str(getattr(function, "__globals__", {}).get("__name__")).partition(".")[0]


def returns_its_argument(function: Any, position: int, depth: int) -> bool:
    """Whether each way out of the function that does not raise returns this parameter, unchanged.

    `depth` is how many lists, sets and dicts may lie one inside the other in it.
    """
    if (plain := plain_method(function)) is None or len(names := parameters_of(plain[1])) <= position:
        return False
    name, body = names[position], plain[1].body
    for node in ast.walk(plain[1]):
        match node:
            case ast.Return(value) if getattr(value, "id", None) != name:
                return False
            case ast.Name(other, ast.Store() | ast.Del()) | ast.MatchAs(_, other) if other == name:
                return False
            case ast.Attribute(ast.Name(other), _, ast.Store() | ast.Del()) if other == name:
                return False
        is_used = any(getattr(each, "id", None) == name for each in ast.iter_child_nodes(node))
        if depth and is_used and not _only_reads(node, plain[0], is_flat=depth == 1):
            return False
    return isinstance(body[-1], ast.Return | ast.Raise)


def _only_reads(node: ast.AST, function: Any, *, is_flat: bool) -> bool:
    """Whether a collection that is a direct part of this node stays as it is, and so do those inside it."""
    match node:
        case ast.Call(ast.Name(callee)) if callee in _READERS:
            is_built_in = callee not in (*function.__globals__, *function.__code__.co_varnames)
            return is_built_in and (is_flat or callee == "len")
        case ast.Attribute(attr=method):
            return is_flat and method in ("count", "index", "get", "keys", "values", "items")
        case ast.Subscript(ctx=ast.Load()) | ast.For() | ast.comprehension():
            return is_flat
    return isinstance(node, ast.Return | ast.If | ast.Assert | ast.Compare | ast.UnaryOp | ast.FormattedValue)
