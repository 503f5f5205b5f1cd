"""Takes the plain VDM-SL out of a file, and keeps every character at its line and column."""

from __future__ import annotations

import re
from pathlib import Path

from ruleproof.decoding import decode
from ruleproof.language.errors import RuleproofError
from ruleproof.vdm.syntax.tree import Position, VdmError

LARGEST_FILE = 1 << 20
_BEGIN = re.compile(r"^[ \t]*(?P<begin>\\begin[ \t]*\{vdm_al\})", re.MULTILINE)
_MARK_OR_WORD = re.compile(
    rf"""{_BEGIN.pattern}|(?P<end>\\end[ \t]*\{{vdm_al\}})
    |(?:--|%)[^\n]*|/\*[\s\S]*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:\\.|[^\\\n])'|\w[\w'$]*""",
    re.MULTILINE | re.VERBOSE,
)
_OPENING = re.compile(
    r"^[ \t]*(module[ \t]+\w+|types|values|functions|operations)[ \t]*(--.*)?$", re.MULTILINE
)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RuleproofError(f"{path}: {error.strerror}") from None
    if len(content) > LARGEST_FILE:
        raise RuleproofError(f"{path} is larger than {LARGEST_FILE >> 20} MB, the limit for a VDM-SL file")
    return content


def plain_text(file: str, content: bytes) -> str:
    try:
        text = decode(content)
    except RuleproofError as error:
        raise VdmError(Position(file, 1, 1), str(error)) from None
    return _without_latex(re.sub(r"\r+\n|\r", "\n", text).rstrip("\x1a").lstrip("\ufeff"))


def blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _next_mark(text: str, start: int, is_inside: bool) -> re.Match[str] | None:
    """Find the next `\\begin` or `\\end` of `vdm_al`. Inside VDM-SL, comments and strings are skipped."""
    if not is_inside:
        return _BEGIN.search(text, start)
    return next((each for each in _MARK_OR_WORD.finditer(text, start) if each.lastgroup), None)


def _without_latex(text: str) -> str:
    """Only what stands between `\\begin{vdm_al}` and `\\end{vdm_al}` is VDM-SL."""
    if "{vdm_al}" not in text:
        return text
    mark = _next_mark(text, 0, is_inside=not text.lstrip().startswith(("\\", "%")))
    if mark is None:
        return text
    preamble = re.sub(r"/\*[\s\S]*?(?:\*/|\Z)", "", text[: mark.start()])
    is_latex = re.search(r"^[ \t]*[\\%]", preamble, re.MULTILINE)
    is_inside = bool(mark.lastgroup == "end" or (_OPENING.search(preamble) and not is_latex))
    pieces, done = [], 0
    while mark is not None:
        start = mark.start(str(mark.lastgroup))
        pieces += [text[done:start] if is_inside else blanked(text[done:start]), " " * (mark.end() - start)]
        done, is_inside = mark.end(), mark.lastgroup == "begin"
        mark = _next_mark(text, done, is_inside)
    return "".join([*pieces, text[done:] if is_inside else blanked(text[done:])])
