"""The arguments of one call as text, which shows where one mutable object stands in several places.

Assigning the texts in order gives the same objects: `source = []` and `target = source`. Inside one argument
the object gets a name, as in `Queue(front=(shared := []), back=shared)`.
"""

from __future__ import annotations

import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Type, is_frozen
from ruleproof.language.maps import Map
from ruleproof.runtime.literals import fields_of, read, speaks_vdm, write, written_with


def _is_mutable(value: object) -> bool:
    return type(value) in (list, set, dict, Counter) or (
        is_record(type(value)) and not is_frozen(type(value))
    )


def parts_with_paths(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if is_record(type(value)):
        yield from ((f"{path}.{name}", each) for name, each in fields_of(value).items())
    elif type(value) in (list, tuple, deque):
        yield from ((f"{path}[{at}]", each) for at, each in enumerate(value) if type(each) is not int)
    elif type(value) in (dict, Map, Counter):
        yield from ((f"{path}[{write(key)}]", each) for key, each in value.items() if type(each) is not int)


def _places(arguments: Mapping[str, Any]) -> dict[int, list[str]] | None:
    """The places of each mutable object that has several, by its `id`. None if an object holds itself."""
    found: dict[int, list[str]] = {}
    pending = list(arguments.items())[::-1]
    while pending and not speaks_vdm():  # VDM has only values.
        path, value = pending.pop()
        places = found.setdefault(id(value), []) if _is_mutable(value) else []
        if places and path.startswith((f"{places[0]}.", f"{places[0]}[")):
            return None
        pending += [] if places else reversed(list(parts_with_paths(path, value)))
        places.append(path)
    return {key: places for key, places in found.items() if len(places) > 1}


def shared_places(arguments: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Two of the places of each object that has several."""
    return [(first, second) for first, second, *_ in (_places(arguments) or {}).values()]


def write_arguments(arguments: Mapping[str, Any]) -> dict[str, str]:
    if not (shared := _places(arguments)):
        return {name: write(value) for name, value in arguments.items()}
    unused = (name for at in itertools.count(1) if (name := f"shared{at if at > 1 else ''}") not in arguments)
    names: dict[int, str] = {}

    def text_of(value: Any) -> str:
        if id(value) in names:
            return names[id(value)]
        text = written_with(value, text_of)
        if id(value) not in shared:
            return text
        first, second, *_ = shared[id(value)]
        if "[" not in first and first.partition(".")[0] != re.split(r"[.\[]", second)[0]:
            names[id(value)] = first
            return text
        names[id(value)] = next(unused)
        return f"({names[id(value)]} := {text})"

    return {name: text_of(value) for name, value in arguments.items()}


def read_arguments(written: Mapping[str, str], types: Mapping[str, Type]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for name in (each for each in written if each in types):
        names[name] = read(written[name], types[name], names)
    return {name: names[name] for name in types}
