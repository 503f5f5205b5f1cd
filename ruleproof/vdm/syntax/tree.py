"""The syntax tree, places in a VDM-SL file, and the error that names one."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruleproof.language.errors import RuleproofError

_MOST_ERRORS = 50


class Position(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file.removeprefix(os.getcwd() + os.sep)}:{self.line}:{self.column}"


class VdmError(RuleproofError):
    def __init__(self, at: Position, cause: str, others: Sequence[VdmError] = ()) -> None:
        super().__init__("\n".join([f"{at}: {cause}", *map(str, others)]))
        self.at, self.cause, self._others = at, cause, others

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.at, self.cause, self._others)

    @property
    def all(self) -> list[VdmError]:
        return [self, *self._others]


class Errors:
    """Keeps the errors of one stage, so that all are reported at once. Each place has just its first."""

    def __init__(self) -> None:
        self.found: dict[Position, VdmError] = {}

    def add(self, error: VdmError) -> None:
        for each in error.all:
            self.found.setdefault(each.at, VdmError(each.at, each.cause))
        if len(self.found) >= _MOST_ERRORS:
            self.report()

    @contextmanager
    def kept(self) -> Iterator[None]:
        try:
            yield
        except VdmError as error:
            self.add(error)

    def report(self) -> None:
        if self.found:
            raise self.together()

    def together(self) -> VdmError:
        first, *others = (self.found[at] for at in sorted(self.found))
        return VdmError(first.at, first.cause, others)


class Comment(NamedTuple):
    line: int
    text: str
    is_trailing: bool
    column: int
    """That of its text."""
    end: int


class Located:
    at: Position

    def error(self, cause: str) -> VdmError:
        return VdmError(self.at, cause)


@dataclass(eq=False)
class Token(Located):
    """A token's kind is a name from the grammar, or for a keyword or a symbol its own text."""

    kind: str
    text: str
    at: Position
    start: int = 0
    end: int = 0


@dataclass(eq=False)
class Node(Located):
    """A node's kind is a rule of the grammar. Its parts are that rule's nodes and tokens, or None."""

    kind: str
    parts: tuple[Any, ...]
    at: Position
    last_line: int = 0
    source: str = field(default="", repr=False)
    """This is the whole file, without its comments."""
    span: tuple[int, int] = (0, 0)

    @property
    def text(self) -> str:
        return " ".join(self.source[slice(*self.span)].split())

    def excerpt(self, most: int) -> str:
        return self.text if len(self.text) <= most else self.text[: most - 1] + "…"

    @property
    def quoted(self) -> str:
        return f"`{self.excerpt(40)}`"

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(part for part in reversed(node.parts) if isinstance(part, Node))

    def mentions(self) -> list[str]:
        tokens = (node.parts[0] for node in self.walk() if node.kind in ("name", "old_name"))
        return list(dict.fromkeys(token.text for token in tokens))


class Document(NamedTuple):
    file: str
    tree: Node
    comments: list[Comment]
