"""A regular expression as a tree, read from that of Python's own parser. What is not here is refused."""

from __future__ import annotations

import importlib
import math
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, TypeAlias

from ruleproof import logic
from ruleproof.logic import Domain, Term
from ruleproof.logic.domain import Bound, times
from ruleproof.symbolic.state.values import Refusal
from ruleproof.symbolic.stdlib.strings.unicode import LetterTest

Passes: TypeAlias = Callable[[LetterTest, Term], Term]
"""Gives the condition that the letter with a code passes a test."""
_parser: Any = importlib.import_module("re._parser")
_compiler: Any = importlib.import_module("re._compiler")
FLAGS = int(re.ASCII | re.UNICODE | re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE)


@dataclass(eq=False, repr=False)
class Letter:
    """One letter that is in one of the ranges or classes, or passes one of the tests; or that does not."""

    ranges: tuple[tuple[int, int], ...] = ()
    tests: tuple[LetterTest, ...] = ()
    classes: tuple[Letter, ...] = ()
    is_negated: bool = False

    def has(self, code: Term, passes: Passes) -> Term:
        found = logic.any_of(
            [
                *(
                    logic.equal(code, logic.integer(a)) if a == b else logic.within(code, a, b)
                    for a, b in self.ranges
                ),
                *(passes(test, code) for test in self.tests),
                *(each.has(code, passes) for each in self.classes),
            ]
        )
        return logic.negate(found) if self.is_negated else found


@dataclass(eq=False, repr=False)
class Row:
    items: tuple[Node, ...]


@dataclass(eq=False, repr=False)
class Either:
    options: tuple[Node, ...]


@dataclass(eq=False, repr=False)
class Repeat:
    """Its body is never empty, unless it is taken at most once."""

    body: Node
    least: int
    most: Bound
    is_greedy: bool


@dataclass(eq=False, repr=False)
class Group:
    number: int
    body: Node


@dataclass(eq=False, repr=False)
class Look:
    """A look ahead, or behind by a fixed width. It holds no group."""

    body: Node
    behind: int
    is_negated: bool


@dataclass(eq=False, repr=False)
class Boundary:
    word: Letter
    is_negated: bool


class Anchor(Enum):
    START, LINE_START, END, LINE_END = auto(), auto(), auto(), auto()
    LAST_LINE_END = auto()
    """The end, or just before a newline that is the last letter."""


Node: TypeAlias = Letter | Row | Either | Repeat | Group | Look | Boundary | Anchor


def _spanning(*pairs: str) -> tuple[tuple[int, int], ...]:
    return tuple((ord(each[0]), ord(each[-1])) for each in pairs)


_CLASSES = {
    "DIGIT": (Letter(_spanning("09")), Letter(tests=(str.isdecimal,))),
    "SPACE": (Letter(_spanning("\t\r", " ")), Letter(tests=(str.isspace,))),
    "WORD": (Letter(_spanning("09", "AZ", "_", "az")), Letter(_spanning("_"), (str.isalnum,))),
}
"""Each in ASCII and in Unicode."""


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Row | Either):
        return node.items if isinstance(node, Row) else node.options
    return (node.body,) if isinstance(node, Repeat | Group) else ()


def walk(node: Node) -> Iterator[Node]:
    """The node and all inside it, but for what it only looks at."""
    yield node
    for each in children(node):
        yield from walk(each)


@cache
def width(node: Node) -> Domain:
    """How many letters it may take."""
    widths = list(map(width, children(node)))
    if isinstance(node, Either):
        return Domain(min(each.low for each in widths), max(each.high for each in widths))
    low, high = sum(each.low for each in widths), sum(each.high for each in widths)
    if isinstance(node, Repeat):
        return Domain(node.least * low, times(node.most, high))
    return Domain(1, 1) if isinstance(node, Letter) else Domain(low, high)


@cache
def tree_of(pattern: re.Pattern[Any]) -> Group:
    """The whole pattern as group 0."""
    with warnings.catch_warnings(action="ignore"):
        parsed = _parser.parse(pattern.pattern, pattern.flags)
    if (flags := parsed.state.flags) & ~FLAGS:
        raise Refusal("these flags of a regular expression are not modelled")
    return Group(0, _row(parsed, flags if flags & re.UNICODE else flags | re.ASCII.value))


def _row(items: Any, flags: int) -> Row:
    return Row(tuple(_node(kind, content, flags) for kind, content in items))


def _node(kind: Any, content: Any, flags: int) -> Node:
    match kind.name, content:
        case "ANY", _:
            return Letter(() if flags & re.DOTALL else _spanning("\n"), is_negated=True)
        case "LITERAL" | "NOT_LITERAL" | "IN", _ if flags & re.IGNORECASE:
            return Letter(
                tests=(_in_any_case(kind, tuple(content) if kind.name == "IN" else content, flags),)
            )
        case "LITERAL" | "NOT_LITERAL" | "RANGE" | "CATEGORY" | "IN", _:
            return _letter(kind, content, flags)
        case "BRANCH", (None, options):
            return Either(tuple(_row(each, flags) for each in options))
        case "SUBPATTERN", (number, 0, 0, items):
            return _row(items, flags) if number is None else Group(number, _row(items, flags))
        case "MAX_REPEAT" | "MIN_REPEAT", (least, most, items):
            if width(body := _row(items, flags)).low == 0 and most > 1:
                raise Refusal("a pattern that repeats what may be empty is not modelled")
            return Repeat(body, least, math.inf if most == _parser.MAXREPEAT else most, kind.name[1] == "A")
        case "ASSERT" | "ASSERT_NOT", (direction, items):
            body = _row(items, flags)
            if any(isinstance(each, Group) for each in walk(body)):
                raise Refusal("a group inside a look ahead or behind is not modelled")
            return Look(body, width(body).low if direction < 0 else 0, kind.name == "ASSERT_NOT")
        case "AT", _:
            return _anchor(content.name.removeprefix("AT_"), flags)
    raise Refusal(
        "back references, possessive or atomic parts and local flags of a regular expression are not modelled"
    )


def _anchor(name: str, flags: int) -> Node:
    if name.endswith("BOUNDARY"):
        return Boundary(_CLASSES["WORD"][not flags & re.ASCII], name.startswith("NON"))
    by_lines = bool(flags & re.MULTILINE)
    return {
        "BEGINNING": Anchor.LINE_START if by_lines else Anchor.START,
        "BEGINNING_STRING": Anchor.START,
        "END": Anchor.LINE_END if by_lines else Anchor.LAST_LINE_END,
        "END_STRING": Anchor.END,
    }[name]


def _letter(kind: Any, content: Any, flags: int) -> Letter:
    match kind.name:
        case "LITERAL" | "NOT_LITERAL":
            return Letter(((content, content),), is_negated=kind.name != "LITERAL")
        case "RANGE":
            return Letter((content,))
        case "CATEGORY":
            letters = _CLASSES[content.name.rpartition("_")[2]][not flags & re.ASCII]
            return Letter(classes=(letters,), is_negated="_NOT_" in content.name)
        case "IN":
            is_negated = content[0][0].name == "NEGATE"
            classes = tuple(_letter(part, inside, flags) for part, inside in content[is_negated:])
            return Letter(classes=classes, is_negated=is_negated)
    raise Refusal("this class of letters is not modelled")


@cache
def _in_any_case(kind: Any, content: Any, flags: int) -> LetterTest:
    """Which letters count as alike is the engine's own affair, so it is asked about each."""
    state = _parser.State()
    state.flags = flags
    item = kind, list(content) if kind.name == "IN" else content
    compiled: re.Pattern[str] = _compiler.compile(_parser.SubPattern(state, [item]), flags)
    return compiled.match
