"""The phrases that are parsed apart from their file: annotations in comments, and traces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ruleproof.vdm.syntax import parser
from ruleproof.vdm.syntax.source import blanked
from ruleproof.vdm.syntax.tree import Comment, Document, Node, Position, Token

_ANNOTATION = re.compile(r"\s*@([A-Z]\w*)")
_BINDERS = ("let", ",", "forall", "exists", "exists1", "iota", "lambda")
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class Annotation(NamedTuple):
    name: str
    at: Position
    comment: Comment

    def arguments(self) -> tuple[Node, ...]:
        """What follows its closing parenthesis is a remark."""
        text = "\n" * (self.at.line - 1) + " " * self.at.column + self.comment.text.partition("@")[2]
        tokens = parser.tokens_of(self.at.file, text)
        ends = (token.end for token, depth in _with_depths(tokens) if token.kind == ")" and not depth)
        call: Node = parser.parse(self.at.file, text[: next(ends, None)], "formula").tree.parts[0]
        return call.parts[1:] if call.kind == "apply" else ()


def annotations_in(document: Document) -> Iterator[Annotation]:
    for comment in document.comments:
        if found := _ANNOTATION.match(comment.text):
            beside = found[0].partition("@")[0].rpartition("\n")[2]
            lines = found[0].count("\n")
            column = len(beside) + (1 if lines else comment.column)
            yield Annotation(found[1], Position(document.file, comment.line + lines, column), comment)


def _with_depths(tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    depth = 0
    for token in tokens:
        yield token, (depth := depth + _NESTING.get(token.kind, 0))


class Trace(NamedTuple):
    name: str
    at: Position
    text: str
    """Its definition, at its own line and column."""

    def parsed(self) -> Node:
        return parser.parse(self.at.file, self.text, "trace_list").tree


def traces_in(section: Node) -> Iterator[Trace]:
    """One token of lookahead cannot tell a trace's name from its next call, so they are parted here."""
    [whole], source = section.parts, section.source
    start = whole.start + len(whole.text)
    tokens = parser.tokens_of(whole.at.file, blanked(source[:start]) + source[start : whole.end])
    headings = []
    for colon, (token, depth) in enumerate(_with_depths(tokens)):
        first = colon - 1
        while first > 1 and tokens[first - 1].kind == "/":
            first -= 2
        if (
            token.kind == ":"
            and not depth
            and first >= 0
            and not (first and tokens[first - 1].kind in _BINDERS)
        ):
            headings.append((tokens[first], token))
    ends = [name.start for name, _ in headings[1:]] + [whole.end]
    for (name, colon_token), end in zip(headings, ends, strict=False):
        text = blanked(source[: colon_token.end]) + source[colon_token.end : end]
        yield Trace("".join(source[name.start : colon_token.start].split()), name.at, text)
