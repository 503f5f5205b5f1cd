"""A field that only constructors assign keeps what they gave it."""

import random
from dataclasses import InitVar, dataclass, field
from typing import Annotated

from annotated_types import Ge
from icontract import ensure, invariant, require


@invariant(lambda self: len(self.items) <= self.capacity)
class Recent:
    @require(lambda capacity: capacity >= 1)
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.items: list[int] = []

    def holds_add(self, item: int) -> None:
        if len(self.items) == self.capacity:
            self.items.pop(0)
        self.items.append(item)

    @ensure(lambda result: result >= 2)
    def fails_capacity(self) -> int:
        return self.capacity


class Grid:
    def __init__(self, width: int, half: int, cells: list[int]) -> None:
        self.seed: int = random.randrange(9)
        if width <= 0:
            raise ValueError(f"{width!r} is no width for {cells}")
        self.width = width
        self.height = 2 * half
        self.count = len(cells)
        self.uses = 0
        self._check()

    def _check(self) -> None:
        assert self.height > self.width

    def use(self) -> None:
        self.uses += 1

    @ensure(lambda result: result >= 2 and result % 2 == 0)
    def holds_height(self) -> int:
        return self.height

    @ensure(lambda result: result >= 0)
    def holds_count(self) -> int:
        return self.count

    @ensure(lambda result: result == 0)
    def fails_uses(self) -> int:
        return self.uses

    @ensure(lambda result: result == 0)
    def fails_seed(self) -> int:
        return self.seed


class Shape:
    @require(lambda sides: sides >= 3)
    def __init__(self, sides: int, scale: int = 1) -> None:
        self.sides = sides
        self.scale = scale


class Even(Shape):
    def __init__(self, pairs: int) -> None:
        super().__init__(pairs * 2)


class Loose(Shape):
    def __init__(self, sides: int) -> None:
        super().__init__(3)
        self.sides = sides


@ensure(lambda result: result >= 4)
def holds_through_the_base(shape: Even) -> int:
    return shape.sides * shape.scale


@ensure(lambda result: result >= 3)
def fails_for_a_subclass(shape: Shape) -> int:
    return shape.sides


@dataclass
class Span:
    low: int
    high: int
    notes: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError


@ensure(lambda result: result >= 0)
def holds_span(span: Span | None) -> int:
    return 0 if span is None else span.high - span.low


@ensure(lambda result: result >= 0)
def holds_spans(spans: list[Span]) -> int:
    return sum(each.high - each.low for each in spans)


@ensure(lambda result: result)
def fails_spans_alike(first: Span, second: Span) -> bool:
    return first.low == second.low


@ensure(lambda result: result)
def fails_grids_alike(first: Grid, second: Grid) -> bool:
    return first.height == second.height


@dataclass
class Bumped:
    size: Annotated[int, Ge(0)]
    extra: InitVar[int] = 0
    total: int = field(init=False)

    def __post_init__(self, extra: int) -> None:
        self.size += 1
        self.total = abs(extra)


@ensure(lambda result: result >= 1)
def fails_bumped_from_below(value: Bumped) -> int:
    return value.size


@ensure(lambda result: result >= 0)
def holds_init_var(value: Bumped) -> int:
    return value.total


class Early:
    def __init__(self, level: int) -> None:
        self.stage = 0
        self.level = level
        self.unproved_stage()
        self.stage = 1
        assert level > 0

    @ensure(lambda result: result == 1)
    def unproved_stage(self) -> int:
        return self.stage

    @ensure(lambda result: result > 0)
    def unproved_level(self) -> int:
        return self.level


class Changed:
    closed: int

    def __init__(self) -> None:
        self.closed = 1

        def close() -> None:
            self.closed = 0

        CALLBACKS.append(close)


class Partly:
    outside: int
    named: int
    skipped: int
    looped: int
    caught: int

    def __init__(self, skip: bool, values: list[int]) -> None:
        self.outside = self.named = self.skipped = self.looped = self.caught = 1
        for _ in values:
            self.looped = 0
        try:
            raise ValueError
        except ValueError:
            self.caught = 0
        if skip:
            return
        self.skipped = 2


CALLBACKS = []


def change(value: Partly) -> None:
    value.outside = 0
    setattr(value, "named", 0)  # noqa: B010


@ensure(lambda result: result == 1)
def unproved_closure(value: Changed) -> int:
    return value.closed


@ensure(lambda result: result == 1)
def fails_outside(value: Partly) -> int:
    return value.outside


@ensure(lambda result: result == 1)
def fails_named(value: Partly) -> int:
    return value.named


@ensure(lambda result: result == 2)
def fails_skipped(value: Partly) -> int:
    return value.skipped


@ensure(lambda result: result in (1, 2))
def holds_skipped(value: Partly) -> int:
    return value.skipped


@ensure(lambda result: result == 1)
def fails_looped(value: Partly) -> int:
    return value.looped


@ensure(lambda result: result == 1)
def fails_caught(value: Partly) -> int:
    return value.caught


class Masked:
    @require(lambda bits: random.Random(0).randrange(1) < bits)
    def __init__(self, bits: int) -> None:
        self.bits = bits


@ensure(lambda result: result > 0)
def unrefuted_by_an_unmodelled_check(value: Masked) -> int:
    return value.bits


TABLE = [1]


class Entry:
    def __init__(self) -> None:
        self.place = len(TABLE)


FIRST = Entry()
TABLE.append(2)


@ensure(lambda result: result == 2)
def unproved_for_an_object_of_the_import(entry: Entry) -> int:
    return entry.place


class Reflecting:
    level: int

    def __init__(self) -> None:
        self.level = 1
        setattr(self, "level", 2)  # noqa: B010


@ensure(lambda result: result == 1)
def fails_by_reflection(value: Reflecting) -> int:
    return value.level


class Deferring:
    level: int

    def __init__(self) -> None:
        self.level = 1
        CALLBACKS.append(lambda: object.__setattr__(self, "level", 2))


@ensure(lambda result: result == 1)
def unproved_by_a_lambda(value: Deferring) -> int:
    return value.level
