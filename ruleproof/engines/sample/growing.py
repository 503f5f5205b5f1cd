"""Random values of a chosen size, for testing past the limits of a proof. Hypothesis prefers small ones.

Purely random values seldom meet a precondition. So the numbers in one value follow a pattern, such as rising,
which gives sorted lists and search trees; and a lone number often repeats a length or an earlier number.
"""

from __future__ import annotations

import copy
import itertools
import math
import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.model import Collection, Integer, Opaque, Record, Type, is_none
from ruleproof.engines.sample.guard import SMALL
from ruleproof.engines.sample.mentioned import constants_in
from ruleproof.logic.domain import Domain
from ruleproof.runtime import enumeration
from ruleproof.runtime.truncation import as_built_in

LONGEST = 1100
_MOST_NODES = 150
_TRIES = 6
_MOST_LITERALS = 20
_ALPHABETS = ("a", "ab", "ab ", "()", string.digits, string.ascii_lowercase, string.printable, "aßİΣ²٣\u00a0")
_USUAL_LEVELS = {
    *range(SMALL + 1, 34),
    *(50, 65, 101, 129, 257, 1001),
    *(int(32 * 1.5**step) for step in range(1, 20)),
    *(2**bits + 1 for bits in (*range(17, 33), 40, 53, 63, 64, 100, 128)),
}


class Pattern(NamedTuple):
    """Contents that leave nothing to chance. Falling numbers end at `start`, and others begin there."""

    start: int
    step: int
    is_deep: bool = False
    """A tree is one long branch, and else it is balanced. Either way its numbers run from left to right."""
    letters: str = string.ascii_lowercase
    shift: float = 0
    """Each argument starts this part of a length later than the last. At 1 they have no item in common."""


class Scale(NamedTuple):
    length: int = 3
    number: int = SMALL // 2
    pattern: Pattern | None = None


class Rejected(Exception):
    """No value was found that the type's predicates and invariants accept."""


def levels_for(functions: Iterable[object]) -> list[int]:
    """The sizes to try, rising slowly. The numbers that the code mentions are among them."""
    near = (each + step for each in numbers_among(constants_in(functions)) for step in (0, 1, 2))
    return sorted(_USUAL_LEVELS.union(near))


def numbers_among(constants: Iterable[object]) -> list[int]:
    """The first few that are not small, without their signs."""
    numbers = (abs(each) for each in constants if type(each) is int and abs(each) > SMALL)
    return list(dict.fromkeys(numbers))[:_MOST_LITERALS]


@cache
def can_be_long(described: Type) -> bool:
    return any(
        is_recursive(part)
        or (isinstance(part, types.Text) and part.name == "str")
        or (isinstance(part, Opaque) and part.element is not None)
        or (isinstance(part, Collection) and part.length.high > SMALL and not _has_few_keys(part))
        for part in described.walk()
    )


@cache
def can_be_large(described: Type) -> bool:
    return any(
        (isinstance(part, Integer) and part.domain.size > 64)
        or (isinstance(part, Opaque) and isinstance(as_built_in(part), Integer))
        for part in described.walk()
    )


def _has_few_keys(collection: Collection) -> bool:
    element = collection.element
    is_few = element.is_scalar and enumeration.is_finite(element) and not can_be_large(element)
    return is_few and not collection.is_sequence and (collection.is_total or isinstance(element, Record))


@cache
def is_recursive(described: Type) -> bool:
    return isinstance(described, Record) and any(described in part.walk() for part in described.parts())


@cache
def nests(described: Type) -> bool:
    """Whether it has a recursive record in it."""
    return any(map(is_recursive, described.walk()))


def _is_lone(described: Type) -> bool:
    return described.is_scalar and not nests(described)


class Grower:
    def __init__(self, chance: Random, examples: Callable[[Type], Sequence[Any]]) -> None:
        """`examples` gives some values of a type of which none can be built here."""
        self._chance, self._examples = chance, examples
        self._earlier: list[int] = []
        self._lengths: list[int] = []
        self._numbers: Iterator[int] = iter(())
        self._is_even = False
        """Collections side by side get the same length."""
        self._plan: Pattern | None = None

    def arguments(self, parameters: Mapping[str, Type], scales: Mapping[str, Scale]) -> dict[str, Any]:
        """Raises `Rejected`. Lone numbers come last, so that they can be indexes."""
        self._earlier, self._is_even, found = [], self._chance.random() < 0.7, dict[str, Any]()
        for name in sorted(parameters, key=lambda each: _is_lone(parameters[each])):
            described, scale = parameters[name], scales.get(name, Scale())
            self._numbers = self._lone(scale.number) if _is_lone(described) else self._pattern(scale)
            length = scale.length if scale.length > SMALL else self._chance.randint(0, scale.length)
            if (plan := scale.pattern) is not None:
                plan = plan._replace(start=plan.start + int(plan.shift * length) * len(found))
                first, self._is_even = plan.start + length * (plan.step < 0), True
                is_lone = _is_lone(described) and not can_be_long(described)
                self._numbers = itertools.count(
                    *((scale.number - plan.step, 0) if is_lone else (first, plan.step))
                )
            self._plan, is_limited = plan, nests(described) and (plan is None or plan.is_deep)
            found[name] = self._value(described, min(length, _MOST_NODES) if is_limited else length)
        return {name: found[name] for name in parameters}

    def _lone(self, size: int) -> Iterator[int]:
        chance = self._chance
        while True:
            if self._earlier and chance.random() < (0.3 if size > SMALL else 0.6):
                other = chance.choice(self._earlier)
                yield chance.choice([other, other - 1, other + 1, chance.randint(0, abs(other))])
            elif size > SMALL:
                yield chance.choice([size, size, size, chance.randint(size * 2 // 3, size), -size])
            else:
                yield chance.randint(-size // 2, size)

    def _pattern(self, scale: Scale) -> Iterator[int]:
        chance = self._chance
        reach = scale.number if scale.number > SMALL else chance.choice([1, SMALL, 2 * scale.length])
        low, start = chance.choice([0, 1, -reach]), chance.choice([chance.randint(0, 2), reach])
        gaps = chance.choice([(1,), (0, 1, 2), (1, 2, 3), (-1, -2), (0,), None, None, None])
        number = start
        while True:
            yield number if gaps else chance.choice([chance.randint(low, reach)] * 3 + [reach])
            number += chance.choice(gaps) if gaps else 0

    def _integer(self, domain: Domain) -> int:
        if domain.is_empty:
            raise Rejected
        if not domain.has(number := next(self._numbers)):
            if domain.is_finite:
                number = int(domain.low + number % domain.size)
            else:
                number = int(
                    domain.high - abs(number) if domain.low == -math.inf else domain.low + abs(number)
                )
        self._earlier.append(number)
        return number

    def _value(self, described: Type, room: int) -> Any:
        """`room` is the length of a collection, or the count of nodes that a recursive record has left."""
        chance = self._chance
        match described:
            case types.Bool():
                return bool(next(self._numbers) % 2) if self._plan else chance.random() < 0.5
            case Integer(domain):
                return self._integer(domain)
            case types.Text("str"):
                self._earlier.append(room)
                if self._plan:
                    letters = self._plan.letters
                    return "".join(letters[next(self._numbers) % len(letters)] for _ in range(room))
                return "".join(chance.choices(chance.choice(_ALPHABETS), k=max(room, 0)))
            case types.Text():
                number = abs(next(self._numbers))
                return f"t{number if self._plan else number % (4 * LONGEST)}"
            case types.OneOf(values) if values:
                return values[next(self._numbers) % len(values)] if self._plan else chance.choice(values)
            case types.Union(options):
                fitting = [each for each in options if nests(each) == (room > 0)]
                first = (each for each in fitting if self._plan and not is_none(each))
                return self._value(next(first, None) or chance.choice(fitting or options), room)
            case types.Product(items):
                return tuple(map(self._value, items, self._shares(items, room)))
            case types.Refined(base, predicate):
                for value in (self._value(base, room) for _ in range(_TRIES)):
                    if predicate(value):
                        return value
            case Record():
                if (record := self._record(described, room)) is not None:
                    return record
            case Collection():
                return self._collection(described, room)
            case types.Entries(fields=fields):
                return {key: self._value(each, room) for key, each in fields.items()}
            case Opaque() if (built_in := as_built_in(described)) is not None:
                return self._value(built_in, room)
        is_wanted_long = nests(described) or (room > SMALL and can_be_long(described))
        if is_wanted_long or not (examples := self._examples(described)):
            raise Rejected
        return copy.deepcopy(chance.choice(examples))

    def _shares(self, parts: Sequence[Type], room: int) -> list[int]:
        """The nodes of a tree are divided among its branches: evenly, or all to one."""
        branches = [at for at, each in enumerate(parts) if nests(each)]
        if not branches:
            return [
                room if self._is_even else self._chance.randint(min(room, 0), max(room, 0)) for _ in parts
            ]
        shares = [min(room, 0 if nests(each) else 2) for each in parts]
        if self._plan:
            takers = branches[-1:] if self._plan.is_deep else branches
            for place, at in enumerate(takers):
                shares[at] += (max(room, 0) + place) // len(takers)
            return shares
        for at in self._chance.choices(branches, k=room) if self._is_even else []:
            shares[at] += 1
        if not self._is_even:
            shares[self._chance.choice(branches)] = room
        return shares

    def _record(self, record: Record, room: int) -> Any:
        if room < -SMALL:
            raise Rejected
        fields = enumeration.constructor_fields(record, enumeration.field_types(record))
        for attempt in range(1 if is_recursive(record) else _TRIES):
            shares = self._shares(list(fields.values()), room - is_recursive(record))
            rooms = dict(zip(fields, shares, strict=True))
            made = {name: self._value(fields[name], rooms[name]) for name in self._in_order(fields)}
            values = {name: made[name] for name in fields}
            for name, field in fields.items() if attempt else ():  # The invariant may tie it to a length.
                if isinstance(field, Integer) and (fitting := list(filter(field.domain.has, self._lengths))):
                    values[name] = self._chance.choice([values[name], fitting[-1]])
            if (instance := enumeration.admitted(record, values)) is not None:
                return instance
        return None

    def _in_order(self, fields: Mapping[str, Type]) -> list[str]:
        """Under a pattern, a node's own numbers come between its branches, as in a search tree."""
        branches = [name for name, each in fields.items() if nests(each)]
        if not self._plan or len(branches) < 2:
            return list(fields)
        return [branches[0], *(name for name in fields if name not in branches), *branches[1:]]

    def _collection(self, collection: Collection, room: int) -> Any:
        chance, (low, high, *_) = self._chance, collection.length
        count, inner = room, chance.randint(1, 3)
        if nests(collection):
            count = min(room, chance.randint(1, 3)) if chance.random() < 0.8 else room
            count = min(room, 1 if self._plan.is_deep else room) if self._plan else count
            inner = room // count if count > 0 else room
        elif room > SMALL and any(map(can_be_long, collection.parts())):
            side = min(room, 40)
            count, inner = chance.choice([(room, inner), (inner, room), (side, side)])
            if self._plan:
                count, inner = (1, room) if self._plan.is_deep else (room, 1)
        count = int(max(low, min(high, count)))
        self._earlier.append(count)
        self._lengths = [*self._lengths[-3:], count]

        def item(described: Type) -> Any:
            is_even = self._is_even or nests(described)
            return self._value(described, inner if is_even else chance.randint(0, inner))

        if collection.is_sequence:
            return collection.of([item(collection.element) for _ in range(count)])
        keys = dict.fromkeys(
            enumeration.listed_values(collection.element) or () if collection.is_total else ()
        )
        numbers = self._numbers
        if self._plan:  # Keys must differ whatever the pattern is, and their values follow it afresh.
            self._numbers = itertools.count(self._plan.start, self._plan.step or 1)
        for _ in range(0 if collection.is_total else 3 * count):
            if len(keys) < count:
                is_text = self._plan and isinstance(collection.element, types.Text)
                keys[f"t{abs(next(self._numbers))}" if is_text else item(collection.element)] = None
        self._numbers = numbers
        if len(keys) < low:
            raise Rejected
        image = collection.value
        return collection.of(keys if image is None else [(key, item(image)) for key in keys])
