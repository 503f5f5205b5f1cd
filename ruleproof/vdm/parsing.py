"""Words to a syntax tree, by the grammar in `grammar.lark`."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedToken

from ruleproof.vdm.lexer import Lexer
from ruleproof.vdm.syntax import Document, Node, VdmError, Word

DEEPEST = 150
"""Of brackets, and of phrases inside one another."""

_TOO_DEEP = f"this nests more than {DEEPEST} deep, which is the limit; name some of its parts"
_BEFORE = {"mu": "(", "set1": "of", "pure": "NAME", "struct": "NAME"}
"""Each is a keyword only before that."""

_SOFT = ("eq", "ord", "measure", "reverse", *_BEFORE)
"""Words that the classic dialect, or VDM's tools, also allow as names."""

_OBJECT_ORIENTED = {
    "class",
    "system",
    "public",
    "private",
    "protected",
    "static",
    "instance",
    "thread",
    "sync",
}
_OBJECT_ORIENTED |= {"new", "self", "subclass", "async"}
_PHRASES = {"floor": "an expression", "skip": "a statement", "nat1": "a type", "mk_": "a pattern"}
"""Each with a word that can start it, and none of those that follow."""

_WORDS = {"NAME": "a name", "NUMBER": "a number", "TYPE_VARIABLE": "a type variable", "$END": "the end"}
_CLOSING = (
    ";",
    ",",
    ")",
    "]",
    "}",
    "&",
    "|",
    "==",
    "=",
    ":",
    ":=",
    "->",
    "==>",
    "then",
    "else",
    "in",
    "do",
    "end",
)


@cache
def _grammar() -> tuple[Lark, dict[str, str]]:
    """The parser, and its name for each keyword and symbol."""
    file = Path(__file__).with_name("grammar.lark")
    # The tables take seconds to build, so they are kept beside the bytecode, if that can be written.
    tables = file.with_name("__pycache__") / f"grammar.{sys.implementation.cache_tag}.tables"
    parser = Lark(
        file.read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["document", "formula"],
        propagate_positions=True,
        cache=os.access(tables.parent, os.W_OK) and str(tables),
    )
    return parser, {each.pattern.value: each.name for each in parser.terminals}


def parse(file: str, text: str, start: str = "document") -> Document:
    grammar, terminals = _grammar()
    lexer = Lexer(file, text, terminals)
    words, parser, depth = lexer.words(), grammar.parse_interactive(start=start), 0
    last = words[-1].end if words else 0
    words.append(Word("$END", "", lexer.position(last), last, last))
    for index, word in enumerate(words):
        if word.kind == "stray":
            raise _stray_line(words, index) or VdmError(word.at, word.text)
        depth += (word.kind in ("(", "[", "{")) - (word.kind in (")", "]", "}"))
        if depth > DEEPEST:
            raise VdmError(word.at, _TOO_DEEP)
        if word.kind in _SOFT and _is_a_name(parser, terminals[word.kind], words[index : index + 2]):
            word.kind = "NAME"
        # The parser carries a word as its index, which is also where it starts and ends.
        token = Token(terminals.get(word.kind, word.kind), index, index, 1, 1, 1, 1, index)
        try:
            tree = parser.feed_token(token)
        except UnexpectedToken:
            raise _syntax_error(words, index, _expected(words[:index], start)) from None
    return Document(file, _node(tree, words, lexer.without_comments, 0), lexer.comments)


def _is_a_name(parser: Any, terminal: str, words: list[Word]) -> bool:
    word, following = words[0].kind, words[1].kind
    if word in _BEFORE:
        return following != _BEFORE[word]
    if word in ("eq", "ord") and following == "(":
        return True
    return terminal not in parser.choices() or following in (*_CLOSING, ":-", "::", ".", "^")


def _node(tree: Tree[Any], words: list[Word], source: str, depth: int) -> Node:
    first, last = (
        (words[-1],) * 2 if tree.meta.empty else (words[tree.meta.start_pos], words[tree.meta.end_pos])
    )
    if depth > DEEPEST:
        raise VdmError(first.at, _TOO_DEEP)
    parts = tuple(
        _node(part, words, source, depth + 1) if isinstance(part, Tree) else part and words[part.start_pos]
        for part in tree.children
    )
    return Node(str(tree.data), parts, first.at, last.at.line, source, (first.start, last.end))


def _expected(before: list[Word], start: str) -> set[str]:
    """What could have come next. The parser that failed has gone too far to say."""
    grammar, terminals = _grammar()
    parser: Any = grammar.parse_interactive(start=start)
    parser.parser_state.parse_conf.callbacks = {}  # No tree is wanted.
    for word in before:
        parser.feed_token(Token(terminals.get(word.kind, word.kind), ""))
    texts = {name: text for text, name in terminals.items()}
    return {texts.get(name, name) for name in parser.accepts()}


def _stray_line(words: list[Word], index: int) -> VdmError | None:
    if index > 0 or words[index].at.file.startswith("<"):
        return None
    cause = "a file starts with `module`, or a section such as `types` or `functions`"
    if words[index].kind == "stray":
        cause = f"{words[index].text}; {cause}"
    return VdmError(words[index].at, f"{cause}. If this line is a title, put `--` before it")


def _syntax_error(words: list[Word], index: int, expected: Collection[str]) -> VdmError:
    word = words[index]
    for near in words[max(index - 1, 0) : index + 1]:
        if near.text in _OBJECT_ORIENTED and near.kind == "NAME":
            return VdmError(near.at, f"`{near.text}` is VDM++ or VDM-RT, and only VDM-SL is read")
        if near.text == "dlmodule":
            return VdmError(near.at, "a `dlmodule` is not covered; specify its functions in a `module`")
    found = "the text ends" if word.kind == "$END" else f"found `{word.text[:40]}`"
    phrase = next((phrase for first, phrase in _PHRASES.items() if first in expected), None)
    wanted = [f"`{each}`" for each in _CLOSING if each in expected]
    if len(expected) <= 6:
        wanted = sorted(
            _WORDS.get(each, f"`{each}`") for each in expected if each not in ("QUALIFIED", "TRACES")
        )
    elif phrase is not None:
        wanted = [phrase, *wanted]
    elif "NAME" in expected:
        wanted = ["a name", *wanted]
    elif "div" in expected:
        wanted = [*wanted, "an operator"]
    if "functions" in expected and len(expected) > 6:
        wanted.append("a section such as `functions`")
    options = " or ".join(filter(None, [", ".join(wanted[:-1]), *wanted[-1:]])) or "something else"
    is_keyword = word.kind == word.text and word.text.isidentifier() and "NAME" in expected
    cause = f"syntax error: expected {options}, but {found}{', which is a keyword' * is_keyword}"
    return _stray_line(words, index) or VdmError(word.at, cause)
