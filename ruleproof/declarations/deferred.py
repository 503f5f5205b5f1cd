"""What a generic copy of a spec has in place of the values that depend on a free constant.

A free constant stands for all its values at once, so CPython can compute nothing from it. Its name, and
every name that is computed from it, stays unbound in that copy, and has a `Definition` for the prover.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from ruleproof.declarations.sources import Place

T = TypeVar("T")

_unanswered: list[ReadOfDeferred] = []


class ReadOfDeferred(BaseException):
    """CPython has asked for a deferred value. A spec can swallow this, so each is also kept in a list."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is needed where it has no single value")
        _unanswered.append(self)

    def answer(self) -> None:
        """Say that nothing rests on the run which this has ended."""
        _unanswered.remove(self)


def unless_deferred(action: Callable[[], T], otherwise: Callable[[ReadOfDeferred], T]) -> T:
    """What the action gives, unless it asks for a deferred value, whatever it does after that."""
    count = len(_unanswered)
    try:
        result = action()
    except (Exception, ReadOfDeferred):
        if len(_unanswered) == count:
            raise
    if len(_unanswered) == count:
        return result
    first, _unanswered[count:] = _unanswered[count], []
    return otherwise(first)


@dataclass(eq=False)
class Definition:
    name: str
    place: Place
    witness: Mapping[str, object]
    """The globals of its module in an ordinary copy, where one can ask whether it ever changes."""
    value: Any = None
    """The evaluator puts its own form of the value here."""
    why_unknown: str | None = "it is read before it is assigned"


class Builtins(dict[str, object]):
    """The built-ins of one module of a generic copy. CPython looks here for a name that is no global."""

    def __init__(self, usual: Mapping[str, object], witness: Mapping[str, object]) -> None:
        super().__init__(usual)
        self.witness = witness
        self.definitions: dict[str, Definition] = {}

    def __missing__(self, name: str) -> NoReturn:
        raise ReadOfDeferred(name) if name in self.definitions else KeyError(name)


def definitions_in(namespace: Mapping[str, object]) -> Mapping[str, Definition]:
    found = namespace.get("__builtins__")
    return found.definitions if isinstance(found, Builtins) else {}


@dataclass(eq=False, frozen=True)
class Expression:
    """A deferred expression at the top of a module. Only the evaluator can give its value."""

    node: ast.expr = field(repr=False)
    home: Callable[[], None] = field(repr=False)
    """A function with the globals and the file of that module."""


@dataclass(eq=False, frozen=True)
class DeferredBound:
    """The predicate of a mark such as `Lt(WORKERS)`."""

    field: str
    """What annotated-types calls the limit, such as `lt` or `max_length`."""
    limit: Expression

    @property
    def __name__(self) -> str:
        return f"{self.field}={ast.unparse(self.limit.node)}"

    def __call__(self, value: object) -> NoReturn:
        raise ReadOfDeferred(ast.unparse(self.limit.node))
