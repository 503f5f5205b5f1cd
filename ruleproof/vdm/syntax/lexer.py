"""Splits VDM-SL text into tokens and comments."""

from __future__ import annotations

import bisect
import re
import unicodedata
from collections.abc import Container, Iterator
from fractions import Fraction

from ruleproof.vdm.syntax.source import blanked
from ruleproof.vdm.syntax.tree import Comment, Position, Token

LONGEST_NUMBER = 1000
"""This limits both the digits of a number and its exponent."""

_NAME = r"(?:[^\W\d_]|\$)[\w'$]*"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\ufeff\u200b]+)
    |(?P<comment>--[^\n]*|/\*[\s\S]*?\*/)
    |(?P<open_comment>/\*)
    |(?P<NUMBER>0[xX][0-9a-fA-F]+|[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)
    |(?P<name>{_NAME}(?:`{_NAME})?~?)
    |(?P<QUOTE><{_NAME}>)
    |(?P<TYPE_VARIABLE>@{_NAME})
    |(?P<TEXT>"(?:[^"\\\n]|\\.)*+")
    |(?P<CHARACTER>'(?:\\(?:x[0-9a-fA-F]{{2}}|u[0-9a-fA-F]{{4}}|[0-7]{{3}}|c.|.)|[^\\\n])')
    |(?P<symbol>\.\.\.|==>|<=>|\|->|<-:|:->|\.\#|\|\||::|:=|:-|:>|<:|<=|>=|<>|=>|==|->|\+>|\+\+|\*\*
        |[-+*/\\^=<>()\[\]{{}},;:.|&?])""",
    re.VERBOSE,
)
_PHRASES = {
    "not": ("not in set",),
    "in": ("in set", "in seq"),
    "be": ("be st",),
    "is": ("is not yet specified",),
    ",": (", ... ,",),
}
_SECTIONS = ("types", "values", "functions", "operations", "state", "traces", "module")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-7]{3})|c(.)|(.))")
_ESCAPED = dict(zip("\\\"'rntfea", "\\\"'\r\n\t\f\x1b\a", strict=True))
_CAUSES = {
    "/*": "this comment is never closed with */",
    '"': "this string does not end on its line",
    "'": "a character is one letter in single quotes, as 'a'; a string has double quotes",
    "#": "directives such as #ifdef are not covered",
    "!": "`!` is not covered; write `<>` for inequality",
}


class Lexer:
    def __init__(self, file: str, text: str, keywords: Container[str]) -> None:
        self.file, self.text, self.keywords = file, text, keywords
        self.comments: list[Comment] = []
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self.pieces: list[str] = []
        """Together these are the text that has been read, with its comments blanked."""

    def position(self, offset: int) -> Position:
        line = bisect.bisect_right(self._lines, offset)
        return Position(self.file, line, offset - self._lines[line - 1] + 1)

    def tokens(self) -> list[Token]:
        tokens = list(_without_traces(list(_joined(list(self._single_tokens())))))
        for token in (each for each in tokens if each.kind == "TRACES"):
            skipped = range(token.at.line, self.position(token.end).line + 1)
            self.comments = [each for each in self.comments if each.line not in skipped]
        return tokens

    def _single_tokens(self) -> Iterator[Token]:
        offset = last_line = 0
        while offset < len(self.text):
            match, at = _TOKEN.match(self.text, offset), self.position(offset)
            if match is None or match.lastgroup == "open_comment":
                yield self._stray(match[0] if match else self.text[offset], at, offset)
                return
            kind, text, offset = str(match.lastgroup), match[0], match.end()
            self.pieces.append(blanked(text) if kind == "comment" else text)
            if kind == "comment":
                body = text[2:] if text.startswith("--") else text[2:-2]
                self.comments.append(Comment(at.line, body, at.line == last_line, at.column + 2, offset))
            elif kind != "space":
                last_line = at.line
                kind = text if kind == "symbol" else self._kind(text, offset) if kind == "name" else kind
                yield Token(kind, text.removesuffix("~"), at, match.start(), offset)

    def _stray(self, text: str, at: Position, offset: int) -> Token:
        """A stray character is reported when the parser gets to it, after any earlier error."""
        shown = f"`{text}`" if text.isascii() and text.isprintable() else f"U+{ord(text[0]):04X}"
        name = "" if text.isascii() else f" ({unicodedata.name(text[0], 'no letter').lower()})"
        cause = _CAUSES.get(text, f"the character {shown}{name} is not VDM-SL")
        return Token("stray", cause, at, offset, offset)

    def _kind(self, text: str, end: int) -> str:
        if text in self.keywords:
            return text
        if text.startswith(("mk_", "is_")) and _OPENS.match(self.text, end):
            return text[:2].upper()
        return "OLD_NAME" if text.endswith("~") else "QUALIFIED" if "`" in text else "NAME"


_OPENS = re.compile(r"(?:\s|--[^\n]*\n)*+\(")


def _joined(tokens: list[Token]) -> Iterator[Token]:
    """Phrases such as `not in set` become one token, which one token of lookahead can tell apart."""
    at = 0
    while at < len(tokens):
        token, count = tokens[at], 1
        for phrase in _PHRASES.get(token.text, ()):
            parts = phrase.split()
            if [each.text for each in tokens[at : at + len(parts)]] == parts:
                count, text = len(parts), phrase.replace(" ... ", "...")
                token = Token(text, text, token.at, token.start, tokens[at + count - 1].end)
        yield token
        at += count


def _without_traces(tokens: list[Token]) -> Iterator[Token]:
    """A `traces` section becomes one token."""
    module, traces = None, None
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        name = following and following.text
        if token.kind == "module":
            module = name
        ends_module = token.kind == "end" and module and name == module
        if token.text in _SECTIONS or token.kind == "stray" or ends_module:
            traces = None
        if token.text == "traces":
            yield (traces := Token("TRACES", token.text, token.at, token.start, token.end))
        elif traces is None:
            yield token
        else:
            traces.end = token.end


def number_in(token: Token) -> Fraction:
    is_hexadecimal = token.text[:2] in ("0x", "0X")
    exponent = "" if is_hexadecimal else token.text.lower().partition("e")[2]
    if len(token.text) > LONGEST_NUMBER or abs(int(exponent or 0)) > LONGEST_NUMBER:
        raise token.error(f"a number may have at most {LONGEST_NUMBER:,} digits")
    return Fraction(int(token.text, 16) if is_hexadecimal else token.text)


def text_in(token: Token) -> str:
    def unescaped(match: re.Match[str]) -> str:
        hexadecimal, octal, control, letter = match[1] or match[2], match[3], match[4], match[5]
        if letter is not None and letter not in _ESCAPED:
            raise token.error(f"`\\{letter}` is no escape sequence; a backslash is written `\\\\`")
        if letter is not None:
            return _ESCAPED[letter]
        return chr(ord(control) % 32 if control else int(octal, 8) if octal else int(hexadecimal, 16))

    return _ESCAPE.sub(unescaped, token.text[1:-1])
