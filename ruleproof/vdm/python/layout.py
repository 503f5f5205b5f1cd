"""Lays Python out in lines, after Wadler's "A prettier printer", and notes where each line came from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

from ruleproof.vdm.syntax.tree import Position

WIDTH = 104


class Break(NamedTuple):
    """A new line if its group is too long for one. It stands only inside brackets."""

    flat: str = " "


class Bracket(NamedTuple):
    """A parenthesis that is needed only around several lines."""

    text: str


class Indent(NamedTuple):
    inner: Doc


class From(NamedTuple):
    at: Position
    inner: Doc


class Group:
    def __init__(self, *parts: Doc) -> None:
        self.parts = list(parts)
        self.width = _width(self.parts)


Doc: TypeAlias = "str | list[Doc] | Break | Bracket | Indent | From | Group"


def _width(doc: Doc) -> int:
    if isinstance(doc, str | Break):
        return len(doc if isinstance(doc, str) else doc.flat)
    if isinstance(doc, Indent | From):
        return _width(doc.inner)
    return doc.width if isinstance(doc, Group) else sum(map(_width, doc)) if isinstance(doc, list) else 0


class Assigned(Protocol):
    is_used: bool


class Line(NamedTuple):
    depth: int
    doc: list[Doc]
    at: Position
    only_for: Assigned | None = None
    """The line assigns this variable, and is left out unless the variable is read."""


@dataclass
class Block:
    lines: list[Line] = field(default_factory=list)
    depth: int = 0

    def add(self, at: Position, *doc: Doc, only_for: Assigned | None = None) -> None:
        self.lines.append(Line(self.depth, list(doc), at, only_for))

    @contextmanager
    def under(self, at: Position, *header: Doc) -> Iterator[None]:
        self.add(at, *header, ":")
        self.depth, start = self.depth + 1, len(self.lines)
        yield
        if not any(line.only_for is None for line in self.lines[start:]):
            self.add(at, "pass")
        self.depth -= 1

    @property
    def kept(self) -> list[Line]:
        return [line for line in self.lines if line.only_for is None or line.only_for.is_used]


class Page:
    """The rows of the output. On an exact page, a line of Python never holds parts of two lines of VDM-SL."""

    def __init__(self, is_exact: bool) -> None:
        self.is_exact = is_exact
        self.rows: list[str] = []
        self.origins: list[Position] = []

    def add(self, at: Position, *rows: str) -> None:
        self.rows += rows
        self.origins += [at] * len(rows)

    def write(self, line: Line) -> None:
        self.add(line.at, "    " * line.depth)
        pending: list[tuple[Doc, int, bool]] = [(line.doc, line.depth, True)]
        while pending:
            doc, depth, is_flat = pending.pop()
            match doc:
                case str():
                    self.rows[-1] += doc
                case Break(flat) if is_flat:
                    self.rows[-1] += flat
                case Break():
                    self.add(self.origins[-1], "    " * depth)
                case Bracket(text):
                    self.rows[-1] += text * (self.is_exact or not is_flat)
                case Indent(inner):
                    pending.append((inner, depth + 1, is_flat))
                case From(at, inner):
                    if self.is_exact and at[:2] != self.origins[-1][:2]:
                        self.add(at, "    " * (line.depth + 1))
                    pending.append((inner, depth, is_flat))
                case Group():
                    fits = self.is_exact or len(self.rows[-1]) + doc.width <= WIDTH
                    pending.append((doc.parts, depth, fits))
                case list():
                    pending.extend((part, depth, is_flat) for part in reversed(doc))
