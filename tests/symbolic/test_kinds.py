"""Every kind of value against every other: an operation agrees with CPython, or is refused."""

import ast
import operator
from dataclasses import dataclass
from enum import Enum, IntEnum
from fractions import Fraction
from typing import NamedTuple

import pytest

from ruleproof import Map, logic
from ruleproof.budget import Budget
from ruleproof.logic.evaluate import evaluate
from ruleproof.symbolic.datamodel.cases import read_back
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.state.events import ERROR
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import choose


class Color(Enum):
    RED, BLUE = 1, 2


class Level(IntEnum):
    LOW, HIGH = 0, 1


class Pair(NamedTuple):
    left: int
    right: int


@dataclass(frozen=True, order=True)
class Point:
    x: int


SAMPLES = [
    (0, 2),
    (False, True),
    (Fraction(1, 2), Fraction(2)),
    (0.5, 2.0),
    ("", "ab"),
    ((), (0, 2)),
    (Pair(0, 2), Pair(1, 1)),
    (range(0), range(3)),
    (frozenset(), frozenset({0, 2})),
    (Map({0: 1}), Map({0: 2, 2: 2})),
    (Point(0), Point(2)),
    (Color.RED, Color.BLUE),
    (Level.LOW, Level.HIGH),
    (None, 1),
]
OPERATORS = [operator.eq, operator.lt, operator.le, operator.add, operator.sub, operator.mul, operator.or_]


def calling(function):
    return lambda ev, *operands: ev.call(function, operands)


OPERATIONS = [
    *((each, calling(each)) for each in (*OPERATORS, operator.getitem)),
    (operator.contains, lambda ev, a, b: compare(ev, ast.In, b, a)),
    (lambda a, _: bool(a), lambda ev, a, _: ev.call(bool, [a])),
    (lambda a, _: len(a), lambda ev, a, _: ev.call(len, [a])),
]


def in_cpython(function, *operands):
    try:
        return repr(function(*operands))
    except (TypeError, LookupError):
        return ERROR


@pytest.mark.parametrize("left", SAMPLES, ids=repr)
def test_an_operation_on_two_kinds_agrees_with_cpython(left):
    flags, compared = (logic.flag("left"), logic.flag("right")), 0
    for right in SAMPLES:
        for function, operation in OPERATIONS:
            ev = Evaluation(Budget(), Limits())
            a, b = (choose(*each, whole_rows=False) for each in zip(flags, (left, right), strict=True))
            end, events, _ = ev.flow.attempt(lambda: operation(ev, a, b))  # noqa: B023
            for picks in ((0, 0), (0, 1), (1, 0), (1, 1)):
                model = dict(zip(flags, picks, strict=True))
                met = [event for event, when in events.items() if evaluate([when], model)[0]]
                if met in ([], [ERROR]):
                    found = ERROR if met else repr(read_back(end.store, end.value, model))
                    operands = left[picks[0]], right[picks[1]]
                    assert found == in_cpython(function, *operands), (function, operands)
                    compared += 1
    assert compared > len(SAMPLES) * len(OPERATIONS)


@dataclass(eq=False)
class Bare(Kind):
    """It stands for a class that has all the operations, and models none of them."""

    code: logic.Term
    cls = bytes


@pytest.mark.parametrize("operation", [each for _, each in OPERATIONS])
def test_a_kind_refuses_whatever_it_does_not_define(operation):
    ev, value = Evaluation(Budget(), Limits()), Bare(logic.flag("code"))
    end, events, _ = ev.flow.attempt(lambda: operation(ev, value, value))
    assert end is None
    assert events and ERROR not in events


def test_a_dataclass_is_never_compared_by_its_fields_with_an_object_of_another_class(decided):
    verdicts = decided("""
        @dataclass(order=True)
        class Job:
            code: int
        class Failed(Exception):
            def __init__(self, code: int) -> None: self.code = code
        @dataclass
        class Coded(Exception):
            code: int
        @theorem
        def orders(n: Digit) -> bool: return Job(n) < Failed(n + 1)
        @theorem
        def equals(n: Digit) -> bool: return Job(n) == Failed(n)
        @theorem
        def differs(n: Digit) -> bool: return Coded(n) != Coded(n)
    """).verdicts
    assert verdicts == {"orders": "unsupported", "equals": "unsupported", "differs": "refuted"}


def test_classes_that_only_look_like_a_modelled_one_are_refused(decided):
    verdicts = decided("""
        from enum import Flag
        class Corner(tuple, Enum):
            LOW, HIGH = (0, 0), (1, 1)
        class Right(Flag):
            READ, WRITE = 1, 2
        @theorem
        def an_enum_has_no_order(a: bool) -> bool:
            try: return Corner.HIGH < Corner.LOW
            except TypeError: return True
        @theorem
        def values_are_a_set(a: Tiny) -> bool: return a in {0: a}.values() | {5}
        @theorem
        def a_flag_holds_only_its_members(a: bool) -> bool: return Right.READ | Right.WRITE not in Right
    """).verdicts
    assert list(verdicts.values()) == ["unsupported"] * 3
