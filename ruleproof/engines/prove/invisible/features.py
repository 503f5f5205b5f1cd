"""Conditions on a state `s` and a process `i`, as Python text. They are read off the states that occur.

A second process is `j`, and the free constants are `n0`, `n1` and so on.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from enum import Enum
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.runtime.literals import fields_of

_MOST_NUMBERS = 4
"""A place that holds more integers than this is compared only with a process."""


class Features:
    def __init__(self, constants: int) -> None:
        self._homes: dict[str, str] = {}
        """The module of each class that the texts name."""
        self._texts = {text for n in range(constants) for text in (f"0 <= i < n{n}", f"1 <= i <= n{n}")}
        self._numbers: dict[str, set[int]] = {}

    def note(self, state: Any) -> None:
        self._texts.update(self._of(state, "s", ""))

    @property
    def texts(self) -> list[str]:
        """One that raises counts as false."""
        few = {place: each for place, each in self._numbers.items() if len(each) <= _MOST_NUMBERS}
        return sorted({*self._texts, *(f"{place} == {n}" for place, each in few.items() for n in each)})

    def names(self, package: str, constants: Iterable[Any]) -> dict[str, Any]:
        """What the texts need of one copy of the spec: its classes, and the values of its free constants."""
        modules = {name: sys.modules.get(f"{package}.{home}") for name, home in self._homes.items()}
        classes = {name: vars(each)[name] for name, each in modules.items() if each and name in vars(each)}
        return classes | {f"n{at}": each for at, each in enumerate(constants)}

    def _of(self, value: Any, place: str, guard: str) -> Iterator[str]:
        index = "j" if "[i]" in place else "i"
        if type(value) is int:
            self._numbers.setdefault(guard + place, set()).add(value)
            yield from (f"{guard}{place} {relation} {index}" for relation in ("==", "<"))
        elif is_record(type(value)):
            for name, field in fields_of(value).items():
                yield from self._of(field, f"{place}.{name}", guard)
        elif isinstance(value, Set | Mapping):
            for key in value:
                if (text := self._literal(key, iter(index + "j"))) is not None:
                    yield f"{guard}{text} in {place}"
                    if isinstance(value, Mapping) and "[j]" not in place:
                        yield from self._of(value[key], f"{place}[{text}]", guard)
        elif isinstance(value, tuple | list) and "[j]" not in place:
            guard = f"{guard}{index} >= 0 and "
            yield f"{guard}{index} < len({place})"
            for item in value:
                yield from self._of(item, f"{place}[{index}]", guard)
        elif (text := self._literal(value, iter(""))) is not None:
            yield f"{guard}{place} == {text}"

    def _literal(self, value: Any, indexes: Iterator[str]) -> str | None:
        """The value as text, with a process in place of each integer."""
        cls = type(value)
        if cls is int:
            return next(indexes, None)
        if value is None or cls in (bool, str):
            return repr(value)
        if cls is tuple:
            parts = [self._literal(each, indexes) for each in value]
            return None if None in parts else f"({''.join(f'{each}, ' for each in parts)})"
        if isinstance(value, Enum):
            return self._named(cls, f".{value.name}") if str(value.name).isidentifier() else None
        if dataclasses.is_dataclass(value) or (isinstance(value, tuple) and is_record(cls)):
            fields = {name: self._literal(each, indexes) for name, each in fields_of(value).items()}
            given = ", ".join(f"{name}={each}" for name, each in fields.items())
            return None if None in fields.values() else self._named(cls, f"({given})")
        return None

    def _named(self, cls: type, rest: str) -> str | None:
        home = cls.__module__.partition(".")[2]
        is_free = len(cls.__name__) > 1 and self._homes.setdefault(cls.__name__, home) == home
        return cls.__name__ + rest if is_free else None
