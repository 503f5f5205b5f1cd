"""Python expressions, with just the parentheses that they need.

Nothing of a spec gets into one but through `names.identifier` or `constant`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ruleproof.vdm.python.layout import Bracket, Break, Doc, From, Group, Indent
from ruleproof.vdm.syntax.tree import Position


class Level(IntEnum):
    GENERATOR = auto()
    LAMBDA = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    UNION = auto()
    INTERSECTION = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


class Code(NamedTuple):
    doc: Doc
    level: Level = Level.ATOM
    is_simple: bool = False
    """The code is a name, a field of one or a literal, so it may be written twice."""

    def within(self, level: Level) -> Doc:
        return self.doc if self.level >= level else bracketed("(", [self.doc], ")")

    @property
    def alone(self) -> Doc:
        """Lay the code out as a part of a statement, where it needs parentheses to span several lines."""
        if self.level is Level.ATOM:
            return [Bracket("("), self.doc, Bracket(")")]
        return Group(Bracket("("), Indent([Break(""), self.within(Level.LAMBDA)]), Break(""), Bracket(")"))

    def located(self, at: Position) -> Code:
        return self if self.is_simple else self._replace(doc=From(at, self.doc))

    def dot(self, attribute: str) -> Code:
        return Code([self.within(Level.ATOM), ".", attribute], is_simple=self.is_simple)

    def item(self, index: Code | int | str) -> Code:
        if isinstance(index, Code):
            return Code([self.within(Level.ATOM), bracketed("[", [index.within(Level.LAMBDA)], "]")])
        return Code([self.within(Level.ATOM), f"[{index}]"], is_simple=self.is_simple)

    def method(self, attribute: str, *arguments: Code) -> Code:
        return call(self.dot(attribute), *arguments)


_LEVELS = {"or": Level.OR, "and": Level.AND, "|": Level.UNION, "&": Level.INTERSECTION, "**": Level.POWER}
_LEVELS |= dict.fromkeys(("+", "-"), Level.SUM) | dict.fromkeys(("*", "/", "//", "%"), Level.PRODUCT)


def name(text: str) -> Code:
    return Code(text, is_simple=True)


def constant(value: str | int | bool | None) -> Code:
    return Code(repr(value) if not isinstance(value, str) else _string(value), is_simple=True)


def _string(text: str) -> str:
    written = repr(text)
    return f'"{written[1:-1]}"' if '"' not in text else written


def joined(items: Iterable[Doc], separator: str = ",") -> list[Doc]:
    return [part for item in items for part in (separator, Break(), item)][2:]


def bracketed(opening: str, items: Sequence[Doc], closing: str) -> Group:
    if not items:
        return Group(opening, closing)
    return Group(opening, Indent([Break(""), Group(*joined(items))]), Break(""), closing)


def call(function: Code | str, *arguments: Code, keywords: Sequence[tuple[str, Code]] = ()) -> Code:
    is_only = len(arguments) == 1 and not keywords
    given: list[Doc] = [each.doc if is_only else each.within(Level.LAMBDA) for each in arguments]
    given += ([key, "=", value.within(Level.LAMBDA)] for key, value in keywords)
    head = function if isinstance(function, str) else function.within(Level.ATOM)
    return Code([head, bracketed("(", given, ")")])


def display(opening: str, items: Sequence[Code], closing: str) -> Code:
    docs = [each.doc if len(items) == 1 else each.within(Level.LAMBDA) for each in items]
    return Code(bracketed(opening, docs, closing))


def tuple_of(*items: Code) -> Code:
    return display("(", items, ",)" if len(items) == 1 else ")")


def packed(items: Sequence[Code]) -> Code:
    return items[0] if len(items) == 1 else tuple_of(*items)


def enumerated(kind: str, items: Sequence[Code]) -> Code:
    return call(kind, display("{", items, "}")) if items else call(kind)


def entry(key: Code, value: Code) -> Code:
    return Code([key.within(Level.OR), ": ", value.within(Level.LAMBDA)], Level.LAMBDA)


def infix(left: Code, operator: str, right: Code) -> Code:
    level = _LEVELS.get(operator, Level.COMPARISON)
    tighter = Level(level + 1)
    first = left.within(tighter if level in (Level.COMPARISON, Level.POWER) else level)
    return Code(Group(first, Break(), operator, " ", right.within(tighter)), level)


def chain(operator: str, operands: Sequence[Code]) -> Code:
    if len(operands) < 2:
        return operands[0] if operands else constant(operator == "and")
    level = _LEVELS[operator]
    # An `and` inside an `or` gets parentheses for the reader's sake.
    docs = [each.doc if each.level == level else each.within(max(level, Level.NOT)) for each in operands]
    return Code(Group(*[part for doc in docs for part in (Break(), operator + " ", doc)][2:]), level)


def negation(operand: Code) -> Code:
    return Code(["not ", operand.within(Level.UNION)], Level.NOT)


def conditional(branches: Sequence[tuple[Code, Code]], otherwise: Code) -> Code:
    parts: list[Doc] = []
    for test, value in branches:
        parts += [Group(value.within(Level.OR), Break(), "if ", test.within(Level.OR)), Break(), "else "]
    return Code(Group(*parts, otherwise.within(Level.CONDITIONAL)), Level.CONDITIONAL) if parts else otherwise


def function(parameters: Iterable[str], body: Code) -> Code:
    head = f"lambda {', '.join(parameters)}".rstrip()
    return Code([head, ": ", body.within(Level.LAMBDA)], Level.LAMBDA)


def let(bindings: Sequence[tuple[str, Code]], body: Code) -> Code:
    if not bindings:
        return body
    return call(function((each for each, _ in bindings), body), *(value for _, value in bindings))


def let_unpacked(names: Sequence[str], values: Code, body: Code) -> Code:
    """Bind names to a value that has the form of `packed`."""
    return call(function(names, body), values if len(names) == 1 else Code(["*", values.doc]))


def undefined(cause: str) -> Code:
    return call("vdm.undefined", constant(cause))


class Clause(NamedTuple):
    """A clause of a comprehension: `for target in code`, or with no target `if code`."""

    target: str | None
    code: Code


def generator(element: Code, clauses: Sequence[Clause]) -> Code:
    parts: list[Doc] = [element.within(Level.LAMBDA)]
    for target, code in clauses:
        parts += [Break(), "if " if target is None else f"for {target} in ", code.within(Level.OR)]
    return Code(Group(*parts), Level.GENERATOR)
