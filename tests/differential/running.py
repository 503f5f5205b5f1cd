"""Run a generated program in CPython, on random arguments of its parameters' types."""

from dataclasses import is_dataclass
from types import ModuleType, NoneType, UnionType
from typing import Annotated, Union, get_args, get_origin, get_type_hints


def load(text):
    module = ModuleType("generated")
    exec(compile(text, "<generated>", "exec"), vars(module))
    return module


def outcome(function, arguments):
    """What the call returns, or the class of the exception that it raises."""
    try:
        return function(**arguments)
    except Exception as error:
        return type(error)


def sample_arguments(owner, random):
    """A value for each parameter of a function, or each field of a dataclass."""
    hints = get_type_hints(owner, include_extras=True)
    return {name: sample(annotation, random) for name, annotation in hints.items() if name != "return"}


def sample(annotation, random):
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated and parts[0] is int:
        return sample_integer(parts[1].ge, parts[1].le, random)
    if origin is Annotated:
        item, _ = get_args(parts[0])
        return tuple(sample(item, random) for _ in range(random.randint(0, parts[1].max_length)))
    if origin in (Union, UnionType):
        return sample(random.choice(parts), random)
    if origin is frozenset:
        return frozenset(sample(parts[0], random) for _ in range(random.randint(0, 5)))
    if annotation is NoneType:
        return None
    if is_dataclass(annotation):
        return annotation(**sample_arguments(annotation, random))
    return random.choice([False, True] if annotation is bool else list(annotation))


def sample_integer(low, high, random):
    """Often an end of the range, or a value near zero or the edge of a machine word."""
    if random.random() < 0.5:
        return random.randint(low, high)
    edges = [edge for edge in (low, high, 0, 2**31, 2**63, -(2**63), 2**64) if low <= edge <= high]
    return max(low, min(random.choice(edges) + random.randint(-1, 1), high))
