"""The classes and functions among the edge values. Both CPython and the evaluator run this source."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum
from typing import NamedTuple


class Color(Enum):
    RED, BLUE = 1, 2


class Level(IntEnum):
    LOW, HIGH = 0, 1


class Word(StrEnum):
    A = "a"


class Pair(NamedTuple):
    left: object
    right: object


@dataclass(frozen=True, order=True)
class Point:
    x: object


@dataclass(frozen=True)
class Labelled:
    x: object
    label: object = field(compare=False)


@dataclass
class Box:
    x: object


class Whole(int):
    pass


class Letters(str):
    pass


class Row(list):
    pass


@dataclass(frozen=True)
class Position:
    x: object

    def __index__(self):
        return self.x


@dataclass(frozen=True)
class Sized:
    x: object

    def __len__(self):
        return self.x


@dataclass(frozen=True)
class Walk:
    x: object

    def __iter__(self):
        return iter(self.x)


@dataclass(frozen=True)
class NoIterator:
    def __iter__(self):
        return (1, 2)


@dataclass(frozen=True)
class Unprintable:
    def __repr__(self):
        raise KeyError


@dataclass(frozen=True)
class Vector:
    x: object

    def __matmul__(self, other):
        return self.x

    def __radd__(self, other):
        return self

    def __floordiv__(self, other):
        return self

    def __mod__(self, other):
        return self

    def __eq__(self, other):
        return True


def first(*values):
    return values[0]


def is_odd(number):
    return number % 2


def inverse(number):
    return 6 // number


def plus(a, b):
    return a + b


def noting(log):
    def note(*values):
        log.append(values)
        return values[0]

    return note


def generator(items, log):
    for item in items:
        log.append("read")
        yield item


def failing(items):
    for item in items:  # noqa: UP028
        yield item
    raise ZeroDivisionError


def take(iterator, count, items):
    for item in iterator:
        items.append(item)
        if len(items) >= count:
            break


def enter(manager, error, log):
    with manager as value:
        log.append(value)
        if error is not None:
            raise KeyError
    return "left"


class Door:
    def close(self):
        return True
