"""What a library knows of a class whose constructor it has written."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ruleproof.declarations.footprints import parameters_of, plain_method

MISSING: Any = object()
LIBRARIES = ("attr", "attrs", "pydantic", "pydantic_core")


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


def returns_its_argument(function: Any, position: int) -> bool:
    """Whether each way out of the function that does not raise returns this parameter."""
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
            case ast.Subscript(ast.Name(other), _, ast.Store() | ast.Del()) if other == name:
                return False
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(other)))) if other == name:
                return False  # A call whose result is dropped may change it.
    return isinstance(body[-1], ast.Return | ast.Raise)
