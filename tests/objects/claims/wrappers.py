"""Classes whose `__new__` returns its argument."""

import typing
from collections.abc import Sequence
from typing import cast

from icontract import DBC, ensure, require


class Scores(DBC):
    @require(lambda values: all(v >= 0 for v in values))
    def __new__(cls, values: list[int]) -> "Scores":
        return cast(Scores, values)

    def __len__(self) -> int:
        raise NotImplementedError


class Span:
    @require(lambda low, high: low <= high)
    def __new__(cls, low: int, high: int) -> "Span":
        return typing.cast(Span, (low, high))


class Word(DBC, str):
    def __new__(cls, text: str) -> "Word":
        if len(text) == 0:
            raise ValueError("empty")
        return cast(Word, text)


class Name(Word): ...


class Lines(DBC):
    @require(lambda lines: all("\n" not in line for line in lines))
    def __new__(cls, lines: Sequence[str]) -> "Lines":
        return cast(Lines, lines)


class Frozen:
    def __new__(cls, items: list[int]) -> "Frozen":
        return cast(Frozen, tuple(items))


@ensure(lambda result: result >= 0)
def holds_sum(s: Scores) -> int:
    return sum(s)


@ensure(lambda result: result > 0)
def fails_sum(s: Scores) -> int:
    return sum(s)


@ensure(lambda result: result >= 0)
def holds_made(n: int) -> int:
    return holds_sum(Scores([abs(n)]))


@ensure(lambda result: True)
def fails_cast(n: int) -> int:
    return holds_sum(cast(Scores, [n]))


@ensure(lambda result: result >= 0)
def holds_width(s: Span) -> int:
    return s[1] - s[0]


@ensure(lambda result: len(result) == 1)
def holds_initial(s: Name) -> str:
    return s[0]


@ensure(lambda result: result >= 0)
def holds_lines(s: Lines) -> int:
    return len(s)


@ensure(lambda result: len(result) == 1)
def holds_frozen(n: int) -> Frozen:
    return Frozen([n])
