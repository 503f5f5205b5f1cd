"""The portable notation of tags and numbered moves, of which PGN and PDN are dialects."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ruleproof.language.errors import RuleproofError

_TO = r"\s?[-–—:]\s?"
_HALF = r"(?:1/2|½|0[.,]5)"
_RESULT = rf"[12]{_TO}0 | 0{_TO}[12] | 1[-–]1 | {_HALF}{_TO}{_HALF} | 1/2 | \*"
_FORFEIT = "0-0"
"""In PDN both players have lost by this result, and in chess it is castling."""

_SIGN = r"[-+=/!?\#*~&±©Δ†‡‼⁇⁈⁉–—\u2190-\u23ff\u25a0-\u25ff\u27c0-\u27ff\u2a00-\u2bff]"
"""The signs that judge a move or a position. The ranges are arrows, mathematical signs and shapes."""
_MARKS = rf"(?:{_SIGN}|T?N){{1,8}}"
"""N marks a novelty."""
_REMARK = re.compile(rf"{_MARKS}|D|RR")
NULL_MOVE = re.compile(r"(?:--|Z0|0000|@@@@|<>|(?i:null|pass)|[BW]::)[!?]*")
"""PDN writes one as a set-up that gives only the player to move."""
_SET_UP = r"/(?:[\s\[]{0,9}(?i:FEN)\s{0,9}|(?=[BW]:))"
"""This opens a set-up. PDN's grammar also allows a position alone between the slashes."""

_SKIPPED = r"\s+ | ^%.* | ;.* | \{[^}]*\} | <[^>\n]+> | \$[0-9]+ | \(?e\.?p\.?\)?[+\#!?]*(?!\S*[0-9])"
_NUMBER = r"""
    [0-9]{1,6}\s*\.(?!\.*[0-9]+\.)[.…\s]* | [0-9]{1,6}(?:\.+|\s*…)
  | [0-9]{1,3}(?![^\s({;$])(?!\s*[-x×]\s*[0-9])
"""
_MOVE = rf"""
    [0-9]+ (?:\s*[-x×]\s*[0-9]+)+ (?:{_MARKS})? (?:(?![^\s(){{\[;$])|(?={_SET_UP}))
  | [^\s(){{}}\[\];$]+ (?:\([A-Za-z]\)[+\#!?]*)?
"""
"""Numbered squares may have spaces between them, and a letter in brackets is no variation."""

_TOKEN = re.compile(
    rf"""
    (?P<result>(?:{_RESULT})\.?(?![^\s)\[{{;]))
  | \[\s*(?P<tag>\w+)\s*["“](?P<value>(?:[^\\\n]|\\.)*?)["”]\s*\]
  | {_SET_UP}(?P<set_up>["“][^"”]{{0,500}}["”]|[^/"“]{{1,500}})[\s\]]{{0,9}}/
  | (?P<skipped>{_SKIPPED})
  | (?P<number>{_NUMBER}) | (?P<dots>[.…]+)
  | (?P<open>\() | (?P<close>\))
  | (?P<move>{_MOVE})
  | (?P<stray>.)
    """,
    re.VERBOSE | re.MULTILINE,
)
_WITH_A_RESULT = re.compile(rf"(.{{1,40}}?)(?:{_RESULT}|(?<=[1-9]){_FORFEIT})", re.VERBOSE)
_SQUARES = re.compile(r"[1-9][0-9]?(?:[-–—x×:][1-9][0-9]?)+")
"""Such a move may look as if it ended in a result, as 17-10-1 does."""
_NEXT_GAME = re.compile(r"\s*(?:\[|1\s*\.(?!\.)|\Z)")
_STRAYS = {"{": "this comment is never closed with }", "[": 'a tag is written [Name "value"]'}
_WIDEST_LINE = 79

IsMove = Callable[[str], bool]
"""Tells whether a word is a move in the game's notation."""


@dataclass
class Record:
    """One game as it is written down. Its moves are not yet read."""

    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    places: list[tuple[int, int | None]] = field(default_factory=list)
    """The line of each move, and its number where the text numbers them."""
    set_ups: dict[int, tuple[int, str]] = field(default_factory=dict)
    """The line and the text of each position that is set up, by the count of the moves before it."""
    resigned: dict[str, int] = field(default_factory=dict)

    def tag(self, name: str) -> str | None:
        return next((value for key, value in self.tags.items() if key.lower() == name.lower()), None)

    def place(self, at: int) -> str:
        line, number = self.places[at] if self.places else (1, None)
        has_lines = bool(self.places) and self.places[-1][0] > 1
        return f"line {line}, " * has_lines + f"move {at + 1 if number is None else number}"


def without_marks(move: str) -> str:
    return re.sub(rf"^{_SIGN}+|{_MARKS}$", "", move)


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return _TOKEN.finditer(re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").replace("\x1a", ""))


class _Reader:
    """Gathers the main lines of the games, token by token."""

    def __init__(self, is_move: IsMove) -> None:
        self.records: list[Record] = []
        self._is_move, self._record = is_move, Record()
        self._ply: int | None = None
        """The next move's place from 0, as the latest move number gives it."""
        self._is_after_number = False

    def _drop_prose(self) -> None:
        """Words before a game's first number are its title, unless a move is among them."""
        record = self._record
        if self._ply is not None or record.set_ups:
            return
        if not any(self._is_move(without_marks(each)) for each in record.moves):
            record.moves, record.places = [], []

    def end_game(self) -> None:
        record = self._record
        if self.records and not record.tags:
            self._drop_prose()
        if record.tag("Result") == _FORFEIT and record.moves[-1:] == [_FORFEIT]:
            del record.moves[-1]
        if record.moves or record.tags or record.set_ups:
            self.records.append(record)
        self._record, self._ply = Record(), None

    def _tag(self, name: str, value: str) -> None:
        if not self._record.tags:
            self._drop_prose()
        if self._record.moves or self._record.set_ups or name in self._record.tags:
            self.end_game()
        self._record.tags[name] = re.sub(r'\\([\\"])', r"\1", value)

    def _number(self, word: str) -> None:
        if (number := int(re.sub(r"\D", "", word))) == 1:
            self._drop_prose()
        self._ply = 2 * (number - 1) + (word.count(".") > 1 or "…" in word)
        self._is_after_number = True

    def _move(self, word: str, line: int) -> None:
        self._record.moves.append(word)
        self._record.places.append((line, None if self._ply is None else self._ply // 2 + 1))
        self._ply, self._is_after_number = None if self._ply is None else self._ply + 1, False

    def _set_up(self, position: str, line: int) -> None:
        if NULL_MOVE.fullmatch(position):
            self._ply = self._ply or 0  # It would otherwise be dropped as the game's title.
            self._move(position, line)
        else:
            self._record.set_ups[len(self._record.moves)] = line, position

    def _word(self, token: re.Match[str], line: int) -> None:
        word = "".join(token[0].split())
        joined = None if _SQUARES.fullmatch(word) else _WITH_A_RESULT.fullmatch(word)
        if word.endswith("*") and not _NEXT_GAME.match(token.string, token.end()):
            joined = None  # Within a game, PDN's star says that the move was forced.
        word = joined[1] if joined else word
        is_other = word == _FORFEIT or (_REMARK.fullmatch(word) and not NULL_MOVE.fullmatch(word))
        if not is_other or self._is_move(word):
            self._move(word, line)
        elif word == _FORFEIT:
            self.end_game()
        if joined:
            self.end_game()

    def take(self, token: re.Match[str], line: int) -> None:
        match token.lastgroup:
            case "value":
                self._tag(token["tag"], token["value"])
            case "set_up":
                self._set_up(token["set_up"].strip('"“”] \n'), line)
            case "number":
                self._number(token[0])
            case "dots" if self._is_after_number and self._ply is not None:
                self._ply |= 1
            case "move":
                self._word(token, line)
            case "result":
                self.end_game()


def read_records(text: str, is_move: IsMove = lambda word: not _REMARK.fullmatch(word)) -> Iterator[Record]:
    """The main line of each game. A game ends at its result, or where the tags of the next one begin."""
    reader, line = _Reader(is_move), 1
    variations: list[int] = []
    for token in _tokens(text):
        kind, word = token.lastgroup, token[0]
        if kind == "stray" or (kind == "close" and not variations):
            raise RuleproofError(f"line {line}: {_STRAYS.get(word, f'this {word} closes nothing')}")
        if kind == "open":
            variations.append(line)
        elif kind == "close":
            variations.pop()
        elif kind == "value" or not variations:
            _require_closed(variations)
            reader.take(token, line)
        line += word.count("\n")
    _require_closed(variations)
    reader.end_game()
    yield from reader.records


def is_record(text: str, is_move: IsMove) -> bool:
    """Whether the text is meant as a game: it has a tag, or a move where the first one would stand."""
    if re.match(r"\s*(?:\[[A-Z]\w* |\*\s*\Z)", text):
        return True
    is_first = True
    for token in _tokens(text):
        if (kind := token.lastgroup) in ("value", "set_up"):
            return True
        if kind == "move":
            joined = _WITH_A_RESULT.fullmatch(word := token[0])
            spellings = (word, without_marks(joined[1] if joined else word))
            if is_first and (word in ("--", "Z0") or any(map(is_move, spellings))):
                return True
            is_first = False
        is_first |= kind == "number" and token[0].startswith("1.")
    return False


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
