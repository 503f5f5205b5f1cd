"""Parses tokens to a syntax tree, by the grammar in `grammar.lark`."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Tree
from lark.exceptions import UnexpectedToken

from ruleproof.vdm.syntax.lexer import Lexer
from ruleproof.vdm.syntax.recovery import without_definition
from ruleproof.vdm.syntax.tree import Document, Errors, Node, Token, VdmError

DEEPEST = 150

_TOO_DEEP = f"this nests more than {DEEPEST} deep, which is the limit; name some of its parts"
_BEFORE = {"mu": "(", "set1": "of", "pure": "NAME", "struct": "NAME"}
"""Each key is a keyword only before a token of the given kind."""

_SOFT = ("eq", "ord", "measure", "reverse", *_BEFORE)
"""The classic dialect, or VDM's tools, also allow these keywords as names."""

_OBJECT_ORIENTED = {
    *("class", "system", "public", "private", "protected", "static", "instance", "thread", "sync"),
    *("new", "self", "subclass", "async"),
}
_PHRASES = {"floor": "an expression", "skip": "a statement", "nat1": "a type", "mk_": "a pattern"}
"""Each key can start its phrase, and none of the phrases after it."""

_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "TYPE_VARIABLE": "a type variable",
    "$END": "the end",
}
_CLOSING = (
    *(";", ",", ")", "]", "}", "&", "|", "==", "=", ":", ":=", "->", "==>"),
    *("then", "else", "in", "do", "end"),
)


@cache
def _grammar() -> tuple[Lark, dict[str, str]]:
    file = Path(__file__).with_name("grammar.lark")
    # The tables take seconds to build, so they are kept beside the bytecode, if that can be written.
    tables = file.with_name("__pycache__") / f"grammar.{sys.implementation.cache_tag}.tables"
    parser = Lark(
        file.read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["document", "formula", "trace_list"],
        propagate_positions=True,
        cache=os.access(tables.parent, os.W_OK) and str(tables),
    )
    return parser, {each.pattern.value: each.name for each in parser.terminals}


def tokens_of(file: str, text: str) -> list[Token]:
    return Lexer(file, text, _grammar()[1]).tokens()


def parse(file: str, text: str, start: str = "document") -> Document:
    document = recovered(file, text, errors := Errors(), start)
    errors.report()
    return document


def recovered(file: str, text: str, errors: Errors, start: str = "document") -> Document:
    """The document without the definitions that have syntax errors. It raises if there is none even so."""
    lexer = Lexer(file, text, _grammar()[1])
    found = lexer.tokens()
    last = found[-1].end if found else 0
    tokens: list[Token] | None = [*found, Token("$END", "", lexer.position(last), last, last)]
    while tokens is not None:
        if isinstance(tree := _fed(tokens, start), Tree):
            return Document(file, _node(tree, tokens, "".join(lexer.pieces), 0), lexer.comments)
        index, error = tree
        errors.add(error)
        # Nothing is read after a stray character, so whatever is open there would seem to be wrong too.
        tokens = None if tokens[index].kind == "stray" else without_definition(tokens, index)
    raise errors.together()


def _fed(tokens: list[Token], start: str) -> Tree[Any] | tuple[int, VdmError]:
    """The tree, or the first error with the index of its token."""
    grammar, terminals = _grammar()
    parser, depth = grammar.parse_interactive(start=start), 0
    for index, token in enumerate(tokens):
        if token.kind == "stray":
            return index, _stray_line(tokens, index) or token.error(token.text)
        depth += (token.kind in ("(", "[", "{")) - (token.kind in (")", "]", "}"))
        if depth > DEEPEST:
            raise token.error(_TOO_DEEP)
        if token.kind in _SOFT and _is_a_name(parser, terminals[token.kind], tokens[index : index + 2]):
            token.kind = "NAME"
        # The parser carries a token as its index, which is also where it starts and ends.
        terminal = lark.Token(terminals.get(token.kind, token.kind), index, index, 1, 1, 1, 1, index)
        try:
            tree: Tree[Any] = parser.feed_token(terminal)
        except UnexpectedToken:
            return index, _syntax_error(tokens, index, _expected(tokens[:index], start))
    return tree


def _is_a_name(parser: Any, terminal: str, tokens: list[Token]) -> bool:
    token, following = tokens[0].kind, tokens[1].kind
    if token in _BEFORE:
        return following != _BEFORE[token]
    if token in ("eq", "ord") and following == "(":
        return True
    return terminal not in parser.choices() or following in (*_CLOSING, ":-", "::", ".", "^")


def _node(tree: Tree[Any], tokens: list[Token], source: str, depth: int) -> Node:
    start, end = (-1, -1) if tree.meta.empty else (tree.meta.start_pos, tree.meta.end_pos)
    first, last = tokens[start], tokens[end]
    if depth > DEEPEST:
        raise first.error(_TOO_DEEP)
    parts: tuple[Any, ...] = tuple(
        _node(part, tokens, source, depth + 1) if isinstance(part, Tree) else part and tokens[part.start_pos]
        for part in tree.children
    )
    if tree.data == "type_definition":
        parts = (*parts[:2], *_in_their_places(parts[2:]))
    return Node(str(tree.data), parts, first.at, last.at.line, source, (first.start, last.end))


def _in_their_places(clauses: Sequence[Node]) -> list[Node | None]:
    """A type's clauses may be written in any order."""
    found: dict[str, Node] = {}
    for clause in clauses:
        if found.setdefault(clause.kind, clause) is not clause:
            raise clause.error(f"a type has one `{clause.text.split()[0]}` clause")
    return list(map(found.get, ("invariant", "equality", "order")))


def _expected(before: list[Token], start: str) -> set[str]:
    """Parse again to find what could have come next, since the parser that failed has gone too far."""
    grammar, terminals = _grammar()
    parser: Any = grammar.parse_interactive(start=start)
    parser.parser_state.parse_conf.callbacks = {}  # No tree is wanted.
    for token in before:
        parser.feed_token(lark.Token(terminals.get(token.kind, token.kind), ""))
    texts = {name: text for text, name in terminals.items()}
    return {texts.get(name, name) for name in parser.accepts()}


def _stray_line(tokens: list[Token], index: int) -> VdmError | None:
    if index > 0 or tokens[index].at.file.startswith("<"):
        return None
    cause = "a file starts with `module`, or a section such as `types` or `functions`"
    if tokens[index].kind == "stray":
        cause = f"{tokens[index].text}; {cause}"
    return tokens[index].error(f"{cause}. If this line is a title, put `--` before it")


def _syntax_error(tokens: list[Token], index: int, expected: Collection[str]) -> VdmError:
    token = tokens[index]
    for near in tokens[max(index - 1, 0) : index + 1]:
        if near.text in _OBJECT_ORIENTED and near.kind == "NAME":
            return near.error(f"`{near.text}` is VDM++ or VDM-RT, and only VDM-SL is read")
        if near.text == "dlmodule":
            return near.error("a `dlmodule` is not covered; specify its functions in a `module`")
    if token.kind in ("MK", "IS") and "NAME" in expected:
        cause = f"`{token.text[:3]}` is reserved in VDM-SL, to stand before the name of a type"
        return token.error(f"{token.text} cannot be defined: {cause}; choose another name")
    found = "the text ends" if token.kind == "$END" else f"found `{token.text[:40]}`"
    phrase = next((phrase for first, phrase in _PHRASES.items() if first in expected), None)
    wanted = [f"`{each}`" for each in _CLOSING if each in expected]
    if len(expected) <= 6:
        shown = (each for each in expected if each not in ("QUALIFIED", "TRACES"))
        wanted = sorted(_DESCRIPTIONS.get(each, f"`{each}`") for each in shown)
    elif phrase is not None:
        wanted = [phrase, *wanted]
    elif "NAME" in expected:
        wanted = ["a name", *wanted]
    elif "div" in expected:
        wanted = [*wanted, "an operator"]
    if "functions" in expected and len(expected) > 6:
        wanted.append("a section such as `functions`")
    options = " or ".join(filter(None, [", ".join(wanted[:-1]), *wanted[-1:]])) or "something else"
    is_keyword = token.kind == token.text and token.text.isidentifier() and "NAME" in expected
    cause = f"syntax error: expected {options}, but {found}{', which is a keyword' * is_keyword}"
    return _stray_line(tokens, index) or token.error(cause)
