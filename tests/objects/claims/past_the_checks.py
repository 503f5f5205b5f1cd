"""Objects that a program can have although a check seems to rule them out."""

import heapq
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated

import attrs
from attrs import validators
from icontract import ensure, require
from pydantic import BaseModel, Field, PositiveInt, field_validator

from ruleproof import Nat, raises, theorem


def half(n: Nat) -> Nat:
    return n // 2


class Halved:
    def __init__(self, n: int) -> None:
        self.n = n
        self.half: int = half(n)


@theorem
def unproved_by_the_bounds_of_a_helper(it: Halved) -> bool:
    return it.n >= 0


@dataclass(frozen=True)
class FrozenHalved:
    n: int

    def __post_init__(self) -> None:
        half(self.n)


@theorem
def unproved_by_the_bounds_of_a_helper_when_frozen(it: FrozenHalved) -> bool:
    return it.n >= 0


class Guarded:
    @raises(ValueError)
    @require(lambda n: n >= 0)
    def __init__(self, n: int) -> None:
        self.n = n
        self.half: int = half(n)
        self._check()

    def _check(self) -> None:
        if self.n < 2:
            raise ValueError(f"{self.n} is too small")


@theorem
def holds_within_the_bounds_of_a_helper(it: Guarded) -> bool:
    return 1 <= it.half < it.n


class Votes:
    count: int

    def __init__(self, is_for: bool) -> None:
        self.count = is_for


@theorem
def unproved_where_a_field_has_a_wider_class(it: Votes | None) -> bool:
    return it is None


class Entry:
    def __init__(self, day: date) -> None:
        self.has_time: bool = isinstance(day, datetime)


@theorem
def bounded_where_an_argument_may_be_of_a_subclass(it: Entry) -> bool:
    return not it.has_time


class Late:
    def __init__(self, n: int) -> None:
        pending = ((last := each) for each in (n,))
        last = 0
        list(pending)
        self.n: int = last


@theorem
def unproved_after_a_lazy_assignment(it: Late) -> bool:
    return it.n == 0


def wipe(items: list[int]) -> None:
    items.clear()


def first(items: list[int]) -> int:
    return items[0]


@attrs.define
class Aliased:
    jobs: list[int] = attrs.field(validator=validators.min_len(1))

    def take(self) -> int:
        jobs = self.jobs
        return jobs.pop()


@attrs.define
class Passed:
    rows: list[int] = attrs.field(validator=validators.min_len(1))

    def reset(self) -> None:
        wipe(self.rows)


@attrs.define
class Heap:
    heap: list[int] = attrs.field(validator=validators.min_len(1))

    def take(self) -> int:
        return heapq.heappop(self.heap)


@attrs.define
class OnlyRead:
    marks: list[int] = attrs.field(validator=validators.min_len(1))


@theorem
def bounded_by_a_change_through_a_local_name(it: Aliased) -> bool:
    return len(it.jobs) > 0


@theorem
def bounded_by_a_change_in_a_helper(it: Passed) -> bool:
    return len(it.rows) > 0


@theorem
def bounded_by_a_change_in_a_library(it: Heap) -> bool:
    return len(it.heap) > 0


@theorem
def holds_where_a_helper_only_reads(it: OnlyRead) -> bool:
    return first(it.marks) == it.marks[0]


class Loosened(BaseModel):
    n: Annotated[PositiveInt, Field(gt=-5)]


@theorem
def unproved_by_a_bound_that_another_replaces(it: Loosened) -> bool:
    return it.n > 0


class Beheaded(BaseModel):
    words: list[int] = Field(min_length=1)

    @field_validator("words")
    @classmethod
    def check(cls, words):
        head = words.pop(0)
        assert head == 1
        return words


@theorem
def unproved_after_a_validator_shortens_it(it: Beheaded) -> bool:
    return len(it.words) > 0


@attrs.define
class Lent:
    tasks: list[int] = attrs.field(validator=validators.min_len(1))

    @ensure(lambda result: len(result) > 0)
    def all_tasks(self) -> list[int]:
        return self.tasks


@attrs.define
class Copied:
    lines: list[list[int]] = attrs.field(validator=validators.min_len(1))

    @ensure(lambda result: len(result) > 0)
    def all_lines(self) -> list[list[int]]:
        return list(self.lines)

    @require(lambda self: len(self.lines) > 1)
    def drop(self) -> None:
        self.lines.pop()


@theorem
def bounded_by_a_getter_with_contracts(it: Lent) -> bool:
    return len(it.tasks) > 0


@theorem
def holds_where_a_getter_gives_a_copy(it: Copied) -> bool:
    return len(it.lines) > 0
