"""The exceptions that a function declares: by `@raises`, in its docstring, or through a base class."""

from __future__ import annotations

import builtins
import inspect
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any

import icontract

from ruleproof.caching import cache
from ruleproof.declarations.contracts import Condition, contracts_of
from ruleproof.declarations.docstrings import declared_names
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.sources import SPEC_PREFIX, stable_module_name
from ruleproof.graphs import reachable
from ruleproof.language.raising import RAISES, is_exception_class

_ENDINGS = {"__next__": StopIteration, "__anext__": StopAsyncIteration}
"""Python's own protocols document these."""


@dataclass(frozen=True)
class Clause:
    """These exceptions may be raised or, with a condition, are raised exactly then."""

    errors: tuple[type[BaseException], ...]
    when: Condition | None = None
    is_documented: bool = False
    """It stands only in a docstring."""

    @property
    def names(self) -> str:
        return " or ".join(each.__name__ for each in self.errors)

    @property
    def text(self) -> str:
        return (
            f"raises {self.names} exactly when {self.when.text}" if self.when else f"may raise {self.names}"
        )


@dataclass(frozen=True)
class Raising:
    clauses: tuple[Clause, ...] = ()
    unresolved: tuple[str, ...] = ()
    """The names in a docstring that stand for no exception."""

    def __add__(self, other: Raising) -> Raising:
        known = {error for each in self.clauses for error in each.errors}
        more = (each for each in other.clauses if each.when or not known.issuperset(each.errors))
        names = dict.fromkeys(self.unresolved + other.unresolved)
        return Raising(tuple(dict.fromkeys([*self.clauses, *more])), tuple(names))


def has_contracts(function: Any) -> bool:
    """A docstring is no contract: it only excuses, in a claim that something else has made."""
    return bool(contracts_of(function)) or hasattr(function, RAISES)


def decorated(function: object) -> tuple[Clause, ...]:
    return tuple(
        Clause(each.errors, each.when and _when(each.when)) for each in getattr(function, RAISES, ())
    )


@cache
def _when(function: Any) -> Condition:
    parameters = signature_of(function).parameters
    mandatory = tuple(name for name, each in parameters.items() if each.default is each.empty)
    return Condition(function, tuple(parameters), mandatory, None)


def raising_of(function: Any, owner: type | None = None) -> Raising:
    """All that a function declares. `owner` is the class on which it is called as a method."""
    found = Raising(decorated(function)) + documented(function)
    if owner is None:
        return found
    name = getattr(function, "__name__", "")
    if name in ("__init__", "__new__"):
        for part in ("__new__", "__init__", "__post_init__", "__attrs_post_init__"):
            # The conditions of another method are about other parameters, and are checked around that one.
            method = getattr(owner, part, None)
            found += _permitted(Raising(decorated(method)) + documented(method))
        found += documented(owner)
    if name in _ENDINGS:
        found += Raising((Clause((_ENDINGS[name],), is_documented=True),))
    keeps_contracts = isinstance(owner, icontract.DBCMeta) and name not in ("__init__", "__new__")
    is_silent = not (found.clauses or getattr(function, "__doc__", None))
    for overridden in _overridden(function, owner, name):
        if keeps_contracts:
            found += Raising(decorated(overridden)) + documented(overridden)
        elif is_silent:
            found += _permitted(Raising(decorated(overridden)) + documented(overridden))
            is_silent = not (found.clauses or overridden.__doc__)
    return found


def _permitted(raising: Raising) -> Raising:
    return replace(raising, clauses=tuple(replace(each, when=None) for each in raising.clauses))


def _overridden(function: Any, owner: type, name: str) -> Iterator[Any]:
    """The other functions of this name in the class's bases, the nearest first."""
    body, role = inspect.unwrap(function), None
    for member in (vars(base)[name] for base in owner.__mro__ if name in vars(base)):
        parts = {each: getattr(member, each, None) for each in ("fget", "fset", "fdel")}
        parts["call"] = getattr(member, "__func__", member)
        own = next((key for key, each in parts.items() if each and inspect.unwrap(each) is body), None)
        if own is None and role is not None and inspect.isfunction(parts[role]):
            yield parts[role]
        role = role or own


def documented(subject: Any) -> Raising:
    """What the docstring of a function or a class declares."""
    if not isinstance(subject, type) and not inspect.isfunction(inspect.unwrap(subject)):
        return Raising()
    found = {name: _exception(name, subject) for name in declared_names(subject.__doc__)}
    clauses = (Clause((each,), is_documented=True) for each in found.values() if each is not None)
    return Raising(tuple(dict.fromkeys(clauses)), tuple(name for name, each in found.items() if each is None))


def _exception(name: str, subject: Any) -> Any:
    """A name means what it would in the code. Else it may be in a module that the code draws on."""
    home = getattr(sys.modules.get(subject.__module__), "__dict__", {})
    names = home if isinstance(subject, type) else inspect.unwrap(subject).__globals__
    around: list[str] = subject.__qualname__.split(".")
    for depth in range(len(around), -1, -1):
        head, *path = around[:depth] + name.split(".")
        value = names.get(head, builtins if head == "builtins" else vars(builtins).get(head))
        for attribute in path:
            value = inspect.getattr_static(value, attribute, None)
        if is_exception_class(value):
            return value
    found = {
        each
        for module in reachable(_modules_behind(names), _modules_below)
        for own, each in list(vars(module).items())
        if is_exception_class(each) and _is_same_name(name, f"{stable_module_name(module.__name__)}.{own}")
    }
    return found.pop() if len(found) == 1 else None


def _is_same_name(written: str, full: str) -> bool:
    """Either may be the longer, since the project's root can lie inside the package that is named."""
    written, full = f".{written}", f".{full.lstrip('.')}"
    return full.endswith(written) or (written.endswith(full) and full.count(".") > 1)


def _modules_behind(names: Mapping[str, object]) -> list[ModuleType]:
    values = list(names.values())
    homes = [
        names.get("__name__"),
        *(each.__module__ for each in values if isinstance(each, type | FunctionType)),
    ]
    found = [*values, *(sys.modules.get(str(each)) for each in homes)]
    return [each for each in found if isinstance(each, ModuleType)]


def _modules_below(module: ModuleType) -> list[ModuleType]:
    return _modules_behind(vars(module)) if module.__name__.startswith(SPEC_PREFIX) else []
