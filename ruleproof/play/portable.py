"""The portable notation of tags and numbered moves, of which PGN and PDN are dialects."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ruleproof.language.errors import RuleproofError

_RESULT = r"[12]\s?[-–]\s?0 | 0\s?[-–]\s?[12] | 1[-–]1 | (?:1/2|½|0\.5)\s?[-–]\s?(?:1/2|½|0\.5) | 1/2 | \*"
_SKIPPED = r"""
    \s+ | ^%.* | ;.* | \{[^}]*\} | <[^>\n]*>
  | \$[0-9]+ | [0-9]+\s*\.(?!\.*[0-9]+\.)[.\s]* | [0-9]+(?:\.+|\s*…) | [.…]+
  | \(?e\.?p\.?\)?[+\#!?]*(?!\S*[0-9])
  | [-+=/!?\#±∓⩲⩱∞□]{1,4}(?<!--)(?![^\s(){])
"""
"""Space, comments, move numbers, and remarks on a move or a position."""

_MOVE = r"""
    [0-9]+ (?:\s*[-x×]\s*[0-9]+)+ [*!?+\#]* (?![^\s(){;$])
  | [^\s(){}\[\];$]+ (?:\([A-Za-z]\)[+\#!?]*)?
"""
"""Numbered squares may have spaces between them, and a letter in brackets is no variation."""

_TOKEN = re.compile(
    rf"""
    (?P<result>(?:{_RESULT})(?![^\s)\[{{;]))
  | \[\s*(?P<tag>\w+)\s*["“](?P<value>(?:[^\\\n]|\\.)*?)["”]\s*\]
  | (?P<skipped>{_SKIPPED})
  | (?P<open>\() | (?P<close>\))
  | (?P<move>{_MOVE})
  | (?P<stray>.)
    """,
    re.VERBOSE | re.MULTILINE,
)
_STRAYS = {"{": "this comment is never closed with }", "[": 'a tag is written [Name "value"]'}
_WIDEST_LINE = 79


@dataclass
class Record:
    """One game as it is written down. Its moves are not yet read."""

    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of each move."""

    def tag(self, name: str) -> str | None:
        return next((value for key, value in self.tags.items() if key.lower() == name.lower()), None)


def read_records(text: str) -> Iterator[Record]:
    """The main line of each game. A game ends at its result, or where the tags of the next one begin."""
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").replace("\x1a", "")
    record, line = Record(), 1
    variations: list[int] = []
    for token in _TOKEN.finditer(text):
        kind, word = token.lastgroup, token[0]
        if kind == "stray" or (kind == "close" and not variations):
            raise RuleproofError(f"line {line}: {_STRAYS.get(word, f'this {word} closes nothing')}")
        if kind == "open":
            variations.append(line)
        elif kind == "close":
            variations.pop()
        elif kind == "value":
            _require_closed(variations)
            if record.moves or token["tag"] in record.tags:
                yield record
                record = Record()
            record.tags[token["tag"]] = re.sub(r'\\([\\"])', r"\1", token["value"])
        elif kind == "result" and not variations and (record.moves or record.tags):
            yield record
            record = Record()
        elif kind == "move" and not variations and not word.isdigit():
            record.moves.append("".join(word.split()))
            record.lines.append(line)
        line += word.count("\n")
    _require_closed(variations)
    if record.moves or record.tags:
        yield record


def _require_closed(variations: list[int]) -> None:
    if variations:
        raise RuleproofError(f"line {variations[0]}: this variation is never closed with )")


def write_record(tags: Mapping[str, str], moves: Sequence[str], first_ply: int) -> str:
    """`first_ply` counts from 0, and is odd where the second player begins. `tags` has the result."""
    words = []
    for ply, move in enumerate(moves, first_ply):
        number = f"{ply // 2 + 1}.{'..' * (ply % 2)}\0" if ply % 2 == 0 or ply == first_ply else ""
        words.append(number + move)
    escaped = {name: re.sub(r'(["\\])', r"\\\1", " ".join(value.split())) for name, value in tags.items()}
    body = textwrap.fill(" ".join([*words, tags["Result"]]), _WIDEST_LINE, break_on_hyphens=False)
    return "".join(f'[{name} "{value}"]\n' for name, value in escaped.items()) + f"\n{body}\n".replace(
        "\0", " "
    )
