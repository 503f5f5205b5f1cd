"""The one module that knows icontract's private attributes.

icontract is treated as notation. In the modules that the loader watches, its decorators record
their conditions as usual, and the toolkit's own wrappers evaluate them.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import icontract._checkers as checkers

from ruleproof.declarations.sources import Place, name_of, place_of

_LISTS = ("__preconditions__", "__postcondition_snapshots__", "__postconditions__")


@dataclass(frozen=True, eq=False)
class Condition:
    """A precondition, a postcondition, an invariant or a snapshot (whose description is its name)."""

    function: Callable[..., Any]
    parameters: tuple[str, ...]
    mandatory: tuple[str, ...]
    description: str | None

    @cached_property
    def text(self) -> str:
        return self.description or name_of(self.function)

    @property
    def place(self) -> Place:
        return place_of(self.function)


@dataclass(frozen=True)
class Contracts:
    alternatives: tuple[tuple[Condition, ...], ...] = ()
    """The preconditions. All those of any one group suffice; only inheritance makes several groups."""
    snapshots: tuple[Condition, ...] = ()
    postconditions: tuple[Condition, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.alternatives or self.postconditions)

    @property
    def preconditions(self) -> tuple[Condition, ...]:
        return tuple(condition for group in self.alternatives for condition in group)


def _condition(contract: Any) -> Condition:
    names = tuple(contract.condition_args)
    return Condition(contract.condition, names, tuple(contract.mandatory_args), contract.description)


def checker_of(function: Callable[..., object]) -> object:
    """The layer of a decorated function that its contracts belong to."""
    return checkers.find_checker(function)


def contracts_of(function: Callable[..., object]) -> Contracts:
    checker = checker_of(function)
    if checker is None:
        return Contracts()
    groups, snapshots, postconditions = (getattr(checker, name) for name in _LISTS)
    return Contracts(
        tuple(tuple(map(_condition, group)) for group in groups if group),
        tuple(Condition(each.capture, tuple(each.args), tuple(each.args), each.name) for each in snapshots),
        tuple(map(_condition, postconditions)),
    )


def invariants_of(cls: type) -> tuple[Condition, ...]:
    return tuple(map(_condition, getattr(cls, "__invariants__", ())))


def is_own_attribute(name: str) -> bool:
    """Whether icontract keeps its contracts under this name."""
    return name in _LISTS or name.startswith("__invariants")


def checks_on_assignment(cls: type) -> bool:
    return bool(getattr(cls, "__invariants_on_setattr__", ()))


def _is_wrapper(function: object) -> bool:
    return inspect.isfunction(function) and function.__code__.co_filename == checkers.__file__


def is_contract_wrapper(function: Any) -> bool:
    """Whether this is icontract's own wrapper that checks pre- and postconditions."""
    return _is_wrapper(function) and "postconditions" in function.__code__.co_varnames


def is_invariant_wrapper(function: Any) -> bool:
    """Whether this is icontract's own wrapper that checks invariants around a method."""
    return _is_wrapper(function) and not is_contract_wrapper(function)


Wrapper = Callable[[Any], Any]

_function_wrappers: dict[str, Wrapper] = {}
_class_wrappers: dict[str, Wrapper] = {}
_wrap_function = checkers.decorate_with_checker
_wrap_class = checkers.add_invariant_checks


def take_over(package: str, wrap_function: Wrapper, wrap_class: Wrapper) -> None:
    """Make icontract's decorators use these wrappers inside `package`. Other code is not affected."""
    _function_wrappers[package], _class_wrappers[package] = wrap_function, wrap_class
    checkers.decorate_with_checker = _decorate_with_checker
    checkers.add_invariant_checks = lambda cls: _class_wrappers.get(_package_of(cls), _wrap_class)(cls)


def _package_of(owner: object) -> str:
    return str(getattr(owner, "__module__", "")).partition(".")[0]


def _decorate_with_checker(func: Any) -> Any:
    wrap = _function_wrappers.get(_package_of(func))
    if wrap is None or inspect.iscoroutinefunction(func):
        return _wrap_function(func)
    checker = wrap(func)
    for name in _LISTS:
        setattr(checker, name, [])
    return checker
