"""Seeded random programs, on which CPython and the engines must agree.

A program is a module with `def main(...) -> int`, whose parameters have finite types. It has no
contracts, keeps no state between calls, always ends, and never depends on a set's order. It
keeps within the bounds of its annotations, so an exception is the only way for it to go wrong.
"""

import ast

from tests.differential.assignments import indent
from tests.differential.containers import SET, TUPLE
from tests.differential.control import Control, number
from tests.differential.grammar import SMALL_BITS, Kind, Variable
from tests.differential.scalars import BOOL, COLOR, INT, OPTIONAL, POINT

MIN_LINES, MAX_LINES = 8, 30

PRELUDE = """\
from dataclasses import dataclass, replace
from enum import Enum
from typing import Annotated

from annotated_types import Interval, MaxLen

Small = Annotated[int, Interval(ge=-2, le=3)]
Coordinate = Annotated[int, Interval(ge=-4, le=3)]


class Color(Enum):
    RED = 0
    GREEN = 1
    BLUE = 2


@dataclass(frozen=True)
class Point:
    x: Coordinate
    y: Coordinate


def digest(values):
    result = 0
    for value in values:
        result = 3 * result + value + 5
    return result
"""

NARROW = (0, 1), (0, 7), (1, 9), (-4, 4), (-8, 7), (-9, -1), (0, 255), (-128, 127)
WIDE = (
    (0, 2**32 - 1),
    (-(2**31), 2**31 - 1),
    (-(2**63), 2**63 - 1),
    (0, 2**64 - 1),
    (2**63 - 4, 2**63 + 4),
    (-(2**70), 2**70),
)
ANNOTATIONS = {
    BOOL: "bool",
    COLOR: "Color",
    OPTIONAL: "Small | None",
    TUPLE: "Annotated[tuple[Small, ...], MaxLen(3)]",
    SET: "frozenset[Small]",
    POINT: "Point",
}


def program(seed: int) -> str:
    """The text of a module. The same seed always gives the same text."""
    return Writer(seed).module()


class Writer(Control):
    def module(self):
        helpers = [
            self.pick(self.plain_helper, self.recursive_helper)() for _ in range(self.pick(0, 1, 1, 2))
        ]
        # Rules put parentheses around everything; unparsing keeps those that matter.
        functions = [ast.unparse(ast.parse("\n".join(lines))) for lines in [*helpers, self.main()]]
        return "\n\n".join([PRELUDE, *(f"{text}\n" for text in functions)])

    def plain_helper(self):
        name = self.fresh("helper")
        with self.within(number("a"), number("b")):
            test, early, late = self.condition(), self.small(), self.small()
        self.declare(Variable(name, Kind.FUNCTION))
        body = [f"if {test}:", f"    return {early}", f"return {late}"]
        return [f"def {name}(a: int, b: int = {self.pick(-1, 0, 2)}) -> int:", *indent(body)]

    def recursive_helper(self):
        name = self.fresh("recurse")
        with self.within(number("a"), number("b"), depth=1):
            base, passed = self.small(), self.small()
            with self.within(number("below", SMALL_BITS)):
                result = self.small()
        self.declare(Variable(name, Kind.FUNCTION, SMALL_BITS + 3))
        body = [
            "a %= 5",
            "if a == 0:",
            f"    return {base}",
            f"below = {name}(a - 1, {passed})",
            f"return {result} {self.pick('+', '-', '^')} below % 7",
        ]
        return [f"def {name}(a: int, b: int = 1) -> int:", *indent(body)]

    def parameter(self, name, kind):
        if kind is not INT:
            self.declare(Variable(name, kind))
            return f"{name}: {ANNOTATIONS[kind]}"
        low, high = self.pick(*(WIDE if self.chance(0.25) else NARROW))
        self.declare(number(name, max(-low, high).bit_length()))
        return f"{name}: Annotated[int, Interval(ge={low}, le={high})]"

    def main(self):
        kinds = [INT, *(self.pick(INT, INT, TUPLE, *ANNOTATIONS) for _ in range(self.pick(1, 2, 3)))]
        self.random.shuffle(kinds)
        parameters = [self.parameter(name, kind) for name, kind in zip("pqrs", kinds, strict=False)]
        start = self.write(INT)
        self.declare(Variable("total", INT, max(start.bits, SMALL_BITS + 2)))
        body, wanted = [f"total = {start}"], self.random.randint(MIN_LINES, MAX_LINES - 8)
        while len(body) < wanted:
            before = self.place
            lines = self.statement()
            if len(body) + len(lines) < MAX_LINES:
                body += lines
            else:
                self.place = before
        return [f"def main({', '.join(parameters)}) -> int:", *indent([*body, f"return {self.summary()}"])]
