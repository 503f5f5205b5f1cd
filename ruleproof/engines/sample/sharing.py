"""Inputs in which one argument is an object from inside another, as `book in self.books` demands."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ruleproof.declarations.types.model import Record, Type, alternatives_in
from ruleproof.runtime.arguments import parts_with_paths
from ruleproof.runtime.conformance import checker


def inner_parameters(types: Mapping[str, Type]) -> list[str]:
    """Those that take a mutable object, of a class that another parameter can hold."""

    def can_hold(outer: Type, classes: Iterable[type]) -> bool:
        inside = (part for form in alternatives_in(outer) for each in form.parts() for part in each.walk())
        return not {each.cls for each in inside if isinstance(each, Record)}.isdisjoint(classes)

    found: list[str] = []
    for name, described in reversed(list(types.items())):
        classes = [
            each.cls for each in alternatives_in(described) if isinstance(each, Record) and each.is_mutable
        ]
        if any(can_hold(types[other], classes) for other in types if other not in (name, *found)):
            found.append(name)
    return found


def part_of(arguments: Mapping[str, Any], wanted: Type, at: int) -> tuple[str, Any]:
    """One of the objects of that type inside the arguments, after its path. It raises if there is none."""
    found, seen = list(arguments.items()), set(map(id, arguments.values()))
    for path, value in found:
        for part in parts_with_paths(path, value):
            if id(part[1]) not in seen:
                seen.add(id(part[1]))
                found.append(part)
    fitting = [each for each in found[len(arguments) :] if each[1] is not None and checker(wanted)(each[1])]
    return fitting[at % len(fitting)]
