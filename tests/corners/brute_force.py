"""Decide a spec by running it in CPython on every input.

This is the oracle for the toolkit's verdicts, so it shares no code with the toolkit. Bounds are
checked on results, on the arguments of the spec's module-level functions and on the fields of its
records. They are not checked on methods or nested functions, and icontract skips the contracts
of recursive calls, so no spec's truth may hinge on those.
"""

import dataclasses
import inspect
import sys
from contextlib import ExitStack, contextmanager
from enum import Enum
from functools import cache, wraps
from itertools import combinations, product
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints
from unittest.mock import patch

from annotated_types import Ge, GroupedMetadata, Gt, Le, Lt, MaxLen, MinLen
from icontract import ViolationError


class OutOfBounds(AssertionError):
    """A value is not of the type that its annotation gives."""


def settle(function):
    """The first input on which `function` fails, as keyword arguments, or None if there is none."""
    with checking_bounds(sys.modules[function.__module__]):
        checked = with_bounds(function)
        for arguments in inputs(function):
            try:
                if meets_preconditions(function, arguments):
                    checked(**arguments)
            except Exception:
                return arguments
    return None


def inputs(function):
    """Every input that meets the parameters' types and their invariants."""
    names = list(inspect.signature(function).parameters)
    for chosen in product(*(values(hints(function)[name]) for name in names)):
        yield dict(zip(names, chosen, strict=True))


def meets_preconditions(function, arguments):
    # Calling the conditions directly tells this function's violations from those of its callees.
    def met(contract):
        return contract.condition(**{name: arguments[name] for name in contract.condition_args})

    groups = getattr(function, "__preconditions__", [])
    return not groups or any(all(map(met, group)) for group in groups)


@cache
def hints(owner):
    return get_type_hints(owner, include_extras=True)


def is_record(kind):
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"))


def unpack(annotation):
    """The bare type, and the inclusive limits on its value (an int) or its length (a collection)."""
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    low, high = float("-inf"), float("inf")
    for mark in marks:
        for part in mark if isinstance(mark, GroupedMetadata) else [mark]:
            match part:
                case Ge(ge=limit) | MinLen(min_length=limit):
                    low = max(low, limit)
                case Le(le=limit) | MaxLen(max_length=limit):
                    high = min(high, limit)
                case Gt(gt=limit):
                    low = max(low, limit + 1)
                case Lt(lt=limit):
                    high = min(high, limit - 1)
                case _:
                    raise NotImplementedError(f"unknown constraint {part}")
    return kind, low, high


def values(annotation):
    """Every value of a finite, immutable type."""
    kind, low, high = unpack(annotation)
    origin, parts = get_origin(kind), get_args(kind)
    if kind is NoneType:
        return [None]
    if kind is bool:
        return [False, True]
    if kind is int:
        return list(range(low, high + 1))
    if origin is Literal:
        return list(parts)
    if origin in (Union, UnionType):
        return [value for part in parts for value in values(part)]
    if origin is tuple and parts[-1] is ...:
        return [row for n in range(max(low, 0), high + 1) for row in product(values(parts[0]), repeat=n)]
    if origin is tuple:
        return list(product(*map(values, parts)))
    if origin is frozenset:
        members = values(parts[0])
        sizes = range(max(low, 0), min(high, len(members)) + 1)
        return [frozenset(chosen) for n in sizes for chosen in combinations(members, n)]
    if is_record(kind):
        return list(records(kind))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return list(kind)
    raise NotImplementedError(f"cannot enumerate {annotation}")


def records(kind):
    for fields in product(*map(values, hints(kind).values())):
        try:
            yield kind(*fields)
        except ViolationError:
            continue


def conforms(value, annotation):
    kind, low, high = unpack(annotation)
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return value in parts
    if origin in (Union, UnionType):
        return any(conforms(value, part) for part in parts)
    if not isinstance(value, origin or kind):
        return False
    if kind is int:
        return low <= value <= high
    if origin is tuple and parts[-1] is not ...:
        return len(value) == len(parts) and all(map(conforms, value, parts))
    if origin in (tuple, list, set, frozenset):
        return low <= len(value) <= high and all(conforms(item, parts[0]) for item in value)
    if origin is dict:
        return all(conforms(key, parts[0]) and conforms(item, parts[1]) for key, item in value.items())
    if is_record(kind):
        return all(conforms(getattr(value, name), field) for name, field in hints(kind).items())
    return True


def with_bounds(function, annotations=None):
    """`function`, but raising OutOfBounds where an argument or the result leaves its type."""
    signature = inspect.signature(function)
    annotations = annotations or hints(function)

    def check(name, value):
        if name in annotations and not conforms(value, annotations[name]):
            raise OutOfBounds(f"{function.__qualname__}: {name} is {value!r}")

    @wraps(function)
    def checked(*args, **kwargs):
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            check(name, value)
        result = function(*args, **kwargs)
        check("return", result)
        return result

    return checked


@contextmanager
def checking_bounds(module):
    """Check the bounds of every call to a function or a record's constructor in `module`."""
    with ExitStack() as patches:
        for name, member in list(vars(module).items()):
            if getattr(member, "__module__", None) != module.__name__:
                continue
            if inspect.isfunction(member):
                patches.enter_context(patch.object(module, name, with_bounds(member)))
            elif is_record(member):
                method = "__init__" if dataclasses.is_dataclass(member) else "__new__"
                checked = with_bounds(getattr(member, method), hints(member))
                patches.enter_context(patch.object(member, method, checked))
        yield
