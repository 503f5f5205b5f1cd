"""The one module that knows icontract's private attributes.

icontract is treated as notation. In the modules that the loader watches, its decorators record
their conditions as usual, and the toolkit's own wrappers evaluate them.
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FrameType, ModuleType
from typing import Any

import icontract
import icontract._checkers as checkers

from ruleproof.declarations.sources import SPEC_PREFIX, Place, name_of, place_of

DECORATORS = (icontract.require, icontract.ensure, icontract.snapshot, icontract.invariant)
_LISTS = ("__preconditions__", "__postcondition_snapshots__", "__postconditions__")


@dataclass(frozen=True, eq=False)
class Condition:
    """A precondition, a postcondition, an invariant or a snapshot (whose description is its name)."""

    function: Callable[..., Any]
    parameters: tuple[str, ...]
    mandatory: tuple[str, ...]
    description: str | None
    is_awaited: bool = False
    """It belongs to an `async def`, and so may give a coroutine."""
    error: object = None
    """What icontract's `error=` was given."""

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

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return *self.preconditions, *self.snapshots, *self.postconditions


def _condition(contract: Any, is_awaited: bool = False) -> Condition:
    names, mandatory = tuple(contract.condition_args), tuple(contract.mandatory_args)
    return Condition(contract.condition, names, mandatory, contract.description, is_awaited, contract.error)


def _snapshot(snapshot: Any, is_awaited: bool) -> Condition:
    return Condition(snapshot.capture, tuple(snapshot.args), tuple(snapshot.args), snapshot.name, is_awaited)


def checker_of(function: Callable[..., object]) -> object:
    """The layer of a decorated function that its contracts belong to."""
    return checkers.find_checker(function)


def contracts_of(function: Callable[..., object]) -> Contracts:
    checker = checker_of(function)
    if checker is None:
        return Contracts()
    groups, snapshots, postconditions = (getattr(checker, name) for name in _LISTS)
    is_awaited = inspect.iscoroutinefunction(checker)
    return Contracts(
        tuple(tuple(_condition(each, is_awaited) for each in group) for group in groups if group),
        tuple(_snapshot(each, is_awaited) for each in snapshots),
        tuple(_condition(each, is_awaited) for each in postconditions),
    )


def invariants_of(cls: type) -> tuple[Condition, ...]:
    return tuple(map(_condition, getattr(cls, "__invariants__", ())))


def is_own_attribute(name: str) -> bool:
    """Whether icontract keeps its contracts under this name."""
    return name in _LISTS or name.startswith("__invariants")


def invariants_on_assignment(cls: type) -> tuple[Condition, ...]:
    return tuple(map(_condition, getattr(cls, "__invariants_on_setattr__", ())))


def are_invariants_enforced(cls: type) -> bool:
    """Whether icontract checks them whenever Ruleproof does.

    It wraps only the methods of a class that is decorated or inherits from `DBC`, and skips the assignments
    that a method makes.
    """
    return "__invariants__" in vars(cls) and not invariants_on_assignment(cls)


def checks_on_call(cls: type) -> bool:
    return bool(getattr(cls, "__invariants_on_call__", ()))


def check_events(cls: type) -> list[int]:
    """The `check_on` of each invariant, as a number."""
    return [each.check_on.value for each in getattr(cls, "__invariants__", ())]


def _is_wrapper(function: object) -> bool:
    return inspect.isfunction(function) and function.__code__.co_filename == checkers.__file__


def is_contract_wrapper(function: Any) -> bool:
    """Whether this is icontract's own wrapper that checks pre- and postconditions."""
    return _is_wrapper(function) and "postconditions" in function.__code__.co_varnames


def is_raised_by_icontract(frames: Sequence[FrameType]) -> bool:
    """Whether the exception with this traceback is icontract's report, or comes from a condition."""
    own = [each.f_code.co_name for each in frames if each.f_code.co_filename == checkers.__file__]
    is_report = bool(frames) and frames[-1].f_code.co_filename == checkers.__file__
    return is_report or any(name.startswith(("_assert_", "_capture_")) for name in own)


def is_invariant_wrapper(function: Any) -> bool:
    """Whether this is icontract's own wrapper that checks invariants around a method."""
    return _is_wrapper(function) and not is_contract_wrapper(function)


@dataclass(frozen=True, eq=False)
class Use:
    """One application of one of icontract's decorators."""

    target: Any
    """What the decorator gave back."""
    condition: Condition | None
    """None if the decorator is not enabled."""
    is_invariant: bool
    lines: tuple[Place, ...]
    """The lines that were running, from the module's own to the one that applied the decorator."""
    made_at: Place | None


_uses: defaultdict[str, list[Use]] = defaultdict(list)


def uses_in(module: ModuleType) -> list[Use]:
    """The decorators that were applied while the module's own code ran, if the loader imported it."""
    return _uses.get(module.__name__, [])


def _recording(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @functools.wraps(apply)
    def record(decorator: Any, *args: Any, **kwargs: Any) -> Any:
        target, lines = apply(decorator, *args, **kwargs), list[Place]()
        frame: FrameType | None = sys._getframe(1)
        while frame is not None:
            if (module := str(frame.f_globals.get("__name__"))).startswith(SPEC_PREFIX):
                lines.insert(0, Place(frame.f_code.co_filename, frame.f_lineno))
                if frame.f_code.co_name == "<module>":
                    _uses[module].append(_use(decorator, target, tuple(lines)))
                    break
            frame = frame.f_back
        return target

    return record


def _use(decorator: Any, target: object, lines: tuple[Place, ...]) -> Use:
    is_invariant = isinstance(decorator, icontract.invariant)
    if not decorator.enabled:
        return Use(target, None, is_invariant, lines, None)
    if isinstance(decorator, icontract.snapshot):
        made: Any = decorator._snapshot
        condition = _snapshot(made, False)
    else:
        condition = _condition(made := decorator._invariant if is_invariant else decorator._contract)
    found = re.fullmatch(r"File (.*), line (\d+) in .*", made.location or "")
    return Use(target, condition, is_invariant, lines, found and Place(found[1], int(found[2])))


_recording_calls = {each: _recording(each.__call__) for each in DECORATORS}

Wrapper = Callable[[Any], Any]

_function_wrappers: dict[str, Wrapper] = {}
_class_wrappers: dict[str, Wrapper] = {}
_wrap_function = checkers.decorate_with_checker
_wrap_class = checkers.add_invariant_checks


def take_over(package: str, wrap_function: Wrapper, wrap_class: Wrapper) -> None:
    """Make icontract's decorators use these wrappers inside `package`. Other code is not affected."""
    _function_wrappers[package], _class_wrappers[package] = wrap_function, wrap_class
    checkers.decorate_with_checker = _decorate_with_checker
    for decorator, apply in _recording_calls.items():
        decorator.__call__ = apply  # type: ignore[assignment]
    checkers.add_invariant_checks = lambda cls: _class_wrappers.get(_package_of(cls), _wrap_class)(cls)


def _package_of(owner: object) -> str:
    return str(getattr(owner, "__module__", "")).partition(".")[0]


def _decorate_with_checker(func: Any) -> Any:
    wrap = _function_wrappers.get(_package_of(func))
    if wrap is None:
        return _wrap_function(func)
    checker = wrap(func)
    for name in _LISTS:
        setattr(checker, name, [])
    return checker
