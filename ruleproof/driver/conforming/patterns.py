"""What a line of a log says of a value: all of it, or some of its parts."""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from ruleproof.declarations.types.model import Collection, Product, Record, Type
from ruleproof.driver.conforming.notation import Notation
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.runtime.changes import field_path
from ruleproof.runtime.enumeration import NotListable, admitted, constructor_fields, listed_values
from ruleproof.runtime.plain_data import data_of

_MOST_COMPLETIONS = 1000


class Pattern(ABC):
    @abstractmethod
    def matches(self, value: Any) -> bool: ...

    @abstractmethod
    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        """Sentences on why a value does not match."""

    def completions(self) -> Sequence[Any] | None:
        """Every value that matches, if they are few."""
        return None

    def known(self) -> Iterator[Any]:
        """The parts that it gives whole."""
        return iter(())


def unlike(path: str, value: Any, notation: Notation, logged: str) -> list[str]:
    return [f"{path or 'the state'} is {logged} in the log, and {notation.value(value)} in the machine"]


def _rows(columns: Sequence[Sequence[Any] | None]) -> list[tuple[Any, ...]] | None:
    listed = [each for each in columns if each is not None]
    is_few = len(listed) == len(columns) and math.prod(map(len, listed)) <= _MOST_COMPLETIONS
    return list(itertools.product(*listed)) if is_few else None


@dataclass(frozen=True, eq=False)
class Exactly(Pattern):
    value: Any

    @cached_property
    def data(self) -> object:
        return data_of(self.value)

    def matches(self, value: Any) -> bool:
        return data_of(value) == self.data

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        return notation.contrasts(path, self.value, value)

    def completions(self) -> Sequence[Any]:
        return [self.value]

    def known(self) -> Iterator[Any]:
        yield self.value


@dataclass(frozen=True, eq=False)
class Rounded(Pattern):
    """A fraction, of which JSON has only the nearest float."""

    number: float

    def matches(self, value: Any) -> bool:
        return isinstance(value, int | Fraction) and -1e308 < value < 1e308 and float(value) == self.number

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        return unlike(path, value, notation, str(self.number))

    def completions(self) -> Sequence[Any]:
        return [Fraction(str(self.number))]


@dataclass(frozen=True, eq=False)
class AnyOf(Pattern):
    """A value that can be read as several alternatives of a union."""

    options: Sequence[Pattern]

    def matches(self, value: Any) -> bool:
        return any(each.matches(value) for each in self.options)

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        return min((each.objections(path, value, notation) for each in self.options), key=len)

    def completions(self) -> Sequence[Any] | None:
        found = [each.completions() for each in self.options]
        return None if None in found else [value for each in found for value in each or ()]

    def known(self) -> Iterator[Any]:
        return (value for each in self.options for value in each.known())


@dataclass(frozen=True, eq=False)
class Fields(Pattern):
    """Some fields of a record. Several paths may lead into one field."""

    record: Record
    parts: Sequence[tuple[str, Pattern]]

    def matches(self, value: Any) -> bool:
        return type(value) is self.record.cls and all(
            hasattr(value, name) and each.matches(getattr(value, name)) for name, each in self.parts
        )

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        if type(value) is not self.record.cls or not all(hasattr(value, name) for name, _ in self.parts):
            return unlike(path, value, notation, f"some {notation.type(self.record)}")
        return [
            text
            for name, each in self.parts
            if not each.matches(part := getattr(value, name))
            for text in each.objections(field_path(path, notation.name(name)), part, notation)
        ]

    def completions(self) -> Sequence[Any] | None:
        given, fields = dict(self.parts), constructor_fields(self.record, self.record.fields)
        columns = [
            given[name].completions() if name in given else _all(each) for name, each in fields.items()
        ]
        if self.record.why_not_an_input or (rows := _rows(columns)) is None:
            return None
        try:
            made = [admitted(self.record, dict(zip(fields, row, strict=True))) for row in rows]
        except NotListable:
            return None
        return [each for each in made if each is not None and self.matches(each)]

    def known(self) -> Iterator[Any]:
        return (value for _, each in self.parts for value in each.known())


def _all(described: Type) -> Sequence[Any] | None:
    return None if limits_of_inputs(described) else listed_values(described)


@dataclass(frozen=True, eq=False)
class Entries(Pattern):
    """The items of a sequence under their positions, or the values of a map under their keys."""

    collection: Collection | Product
    parts: Sequence[tuple[Any, Pattern]]
    is_whole: bool = True
    """There are no others."""

    @property
    def _is_map(self) -> bool:
        return isinstance(self.collection, Collection) and self.collection.value is not None

    def _has_the_keys(self, value: Any) -> bool:
        if not isinstance(value, Mapping if self._is_map else tuple | list | deque):
            return False
        keys = value if self._is_map else range(len(value))
        return (not self.is_whole or len(keys) == len(self.parts)) and all(k in keys for k, _ in self.parts)

    def _path(self, path: str, key: Any, notation: Notation) -> str:
        return notation.entry(path, key if self._is_map else key + notation.is_vdm)

    def matches(self, value: Any) -> bool:
        return self._has_the_keys(value) and all(each.matches(value[key]) for key, each in self.parts)

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        if self._has_the_keys(value):
            unmet = ((key, each) for key, each in self.parts if not each.matches(value[key]))
            return [
                t for k, e in unmet for t in e.objections(self._path(path, k, notation), value[k], notation)
            ]
        if not self.is_whole:
            return [f"{self._path(path, self.parts[0][0], notation)} is in the log, and not in the machine"]
        keys = f"a map with just the keys {', '.join(notation.value(key) for key, _ in self.parts)}"
        return unlike(path, value, notation, keys if self._is_map else f"of length {len(self.parts)}")

    def built(self, values: Sequence[Any]) -> Any:
        if isinstance(self.collection, Product):
            return tuple(values)
        keys = (key for key, _ in self.parts)
        return self.collection.of(zip(keys, values, strict=True) if self._is_map else values)

    def completions(self) -> Sequence[Any] | None:
        rows = _rows([each.completions() for _, each in self.parts]) if self.is_whole else None
        return rows and list(map(self.built, rows))

    def known(self) -> Iterator[Any]:
        return (value for key, each in self.parts for value in (key, *each.known()))


@dataclass(frozen=True, eq=False)
class Members(Pattern):
    """A set with one member for each pattern."""

    collection: Collection
    parts: Sequence[Pattern]

    def matches(self, value: Any) -> bool:
        if not isinstance(value, Set) or len(value) != len(self.parts):
            return False
        members, owners = list(value), dict[int, int]()
        fitting = [[at for at, member in enumerate(members) if each.matches(member)] for each in self.parts]

        def place(part: int, tried: set[int]) -> bool:
            """Kuhn's algorithm: a part takes a free member, or one whose owner can take another."""
            for at in sorted(fitting[part], key=owners.__contains__):
                if at not in tried:
                    tried.add(at)
                    if at not in owners or place(owners[at], tried):
                        owners[at] = part
                        return True
            return False

        return all(place(part, set()) for part in range(len(members)))

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        members = value if isinstance(value, Set) else ()
        unlogged = sorted(notation.value(m) for m in members if not any(e.matches(m) for e in self.parts))
        found = [f"{path or 'the state'} has {each} in the machine, and not in the log" for each in unlogged]
        return found or unlike(path, value, notation, f"another set, of size {len(self.parts)},")

    def completions(self) -> Sequence[Any] | None:
        rows = _rows([each.completions() for each in self.parts])
        return rows and list(filter(self.matches, map(self.collection.of, rows)))

    def known(self) -> Iterator[Any]:
        return (value for each in self.parts for value in each.known())
