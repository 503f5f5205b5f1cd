"""What lives outside a call is read as it was after import, or refused if the project may change it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.project.constancy.objects import (
    SCALARS,
    Namespace,
    Owner,
    Role,
    home_of,
    is_users_namespace,
    parts_of,
)
from ruleproof.project.constancy.program import (
    Change,
    of_bound,
    of_contents,
    of_field,
    of_library,
    of_member,
    program_around,
)
from ruleproof.project.references import is_annotation
from ruleproof.runtime import rules
from ruleproof.runtime.failures import short_place
from ruleproof.runtime.monitor import MONITOR, importing, monitored
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.values import Marker, Refusal, Value, as_value

_changes: dict[Hashable, tuple[object, str | None, str | None]] = {}
"""For each value that has been read: why it is refused, and what is assumed of it if it is not."""
_bound: dict[int, tuple[object, str | None]] = {}


def read_global(assumptions: Assumptions, namespace: Namespace, name: str, value: object) -> Value:
    def find() -> Change | None:
        if not is_users_namespace(namespace):
            return None
        program = program_around(namespace)
        return program.of_attribute(Owner(Role.MODULE, namespace), name) or program.of_contents(value)

    return _read(assumptions, (id(namespace), name), name, value, find)


def read_of_module(
    assumptions: Assumptions, reader: str, module: ModuleType, name: str, value: object
) -> Value:
    """Unlike the toolkit's own code, a spec may not rely on a library's lists, such as `sys.path`."""
    if is_users_namespace(vars(module)):
        return read_global(assumptions, vars(module), name, value)
    label = f"{module.__name__}.{name}"
    if change := of_library(reader, vars(module), name):
        raise Refusal(_why_refused(label, change))
    return _read(assumptions, (module, name), label, value, lambda: of_contents(None, value))


def read_captured(assumptions: Assumptions, function: FunctionType, name: str, value: object) -> Value:
    def find() -> Change | None:
        if not is_users_namespace(function.__globals__):
            return None
        program = program_around(function.__globals__)
        return program.of_captured(function, name) or program.of_contents(value)

    return _read(assumptions, (function, name), name, value, find)


def read_default(assumptions: Assumptions, namespace: Namespace | None, name: str, value: object) -> Value:
    if type(value) in SCALARS:
        return as_value(value)
    key, label = (id(namespace), name, id(value)), f"the default of {name}"
    return _read(assumptions, key, label, value, lambda: of_contents(namespace, value))


def read_member(
    assumptions: Assumptions, cls: type, name: str, value: object, *, may_be_hidden: bool = False
) -> Value:
    """With `may_be_hidden`, it is read through an object whose own attributes are not all known."""

    def find() -> Change | None:
        home = home_of(Owner(Role.CLASS, cls))
        return of_member(cls, name, may_be_hidden=may_be_hidden) or of_contents(home, value)

    return _read(assumptions, (cls, name, may_be_hidden), f"{cls.__name__}.{name}", value, find)


def require_bound(function: object) -> None:
    """A default factory, a condition or a predicate is called without being read through a name."""
    name = getattr(function, "__qualname__", f"a {type(function).__name__}")
    if (key := id(function)) not in _bound:
        change = of_bound(function)
        label = f"what {name} is bound to"
        _bound[key] = function, _why_refused(label, change) if change else _why_invalid(label, function)
    if reason := _bound[key][1]:
        raise Refusal(reason)


def require_member(cls: type, name: str) -> None:
    """Refuse a class in which the method may be replaced, added or removed."""
    if change := of_member(cls, name):
        raise Refusal(_why_refused(f"{cls.__name__}.{name}", change))


@cache
def require_field(cls: type, name: str) -> None:
    """Refuse a field that a property may come to replace."""
    if change := of_field(cls, name):
        raise Refusal(_why_refused(f"{cls.__name__}.{name}", change))


def _read(
    assumptions: Assumptions, key: Hashable, name: str, value: object, find: Callable[[], Change | None]
) -> Value:
    if (known := _changes.get(key)) is None or known[0] is not value:
        change = find()
        assumed = f"{name} stays as it is after import" if _is_data(value) else None
        reason = _why_refused(name, change) if change else _why_invalid(name, value)
        known = _changes[key] = value, reason, assumed
    if known[1]:
        raise Refusal(known[1])
    if known[2]:
        assumptions.assume(known[2])
    return as_value(value)


def _why_invalid(name: str, value: object) -> str | None:
    """A record is taken to keep its invariants once it is made, but the rest of the import can break them."""
    inside, seen = [value], {id(value)}
    for each in inside:
        if is_record(cls := type(each)) and not _keeps_its_invariants(each):
            return f"a {cls.__name__} in {name} does not meet its invariants after import"
        parts = {id(part): part for part in parts_of(each) if type(part) not in SCALARS}
        inside += [part for key, part in parts.items() if key not in seen]
        seen.update(parts)
    return None


def _keeps_its_invariants(record: object) -> bool:
    if not record_type(type(record)).invariants:
        return True
    try:
        with importing():
            return bool(monitored(rules.invariants_hold, MONITOR, record))
    except Exception:  # The spec's own code may raise anything.
        return False


def _is_data(value: Any) -> bool:
    is_code = callable(value) or hasattr(type(value), "__get__") or isinstance(value, ModuleType | Marker)
    return not (is_code or isinstance(value, Enum) or is_annotation(value))


def _why_refused(name: str, change: Change) -> str:
    cause = f"may change at {short_place(change.place)}" if change.place else "a library may change it"
    fix = "make it a tuple, frozenset or Map" if change.is_of_contents else "pass it in"
    return f"{name} is shared between calls and {cause}; {fix}, or keep it in the state"
