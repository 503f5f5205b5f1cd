"""Strings that a regular expression matches: random ones, mostly short and plain, or all of them."""

from __future__ import annotations

import contextlib
import re
import string
import sys
from functools import cache
from random import Random
from typing import Any

_parser: Any = sys.modules["re._parser"]
_TRIES = 8
_ANY = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + " \t\né٣"
_CATEGORIES = {
    "DIGIT": (string.digits, "٣"),
    "SPACE": (" ", "\t\n\x1c\u00a0"),
    "WORD": (string.ascii_lowercase + string.digits, "_Zé"),
    "NOT_DIGIT": (string.ascii_lowercase + " ", string.punctuation),
    "NOT_SPACE": (string.ascii_lowercase + string.digits, string.punctuation),
    "NOT_WORD": (" .,-", string.punctuation.replace("_", "")),
}
"""The usual letters of each class, and some rare ones."""


@cache
def _parsed(pattern: str | re.Pattern[str]) -> tuple[re.Pattern[str], Any]:
    compiled = re.compile(pattern)
    return compiled, _parser.parse(compiled.pattern, compiled.flags)


def matching(pattern: str | re.Pattern[str], how: str, chance: Random, letters: str = "") -> str | None:
    """`how` is `match`, `fullmatch` or `search`. Where any letter will do, `letters` are preferred."""
    try:
        compiled, tree = _parsed(pattern)
    except re.error:
        return None
    for _ in range(_TRIES):
        writer = _Writer(chance, letters)
        before = writer.noise() if how == "search" else ""
        text = before + writer.sequence(tree) + (writer.noise() if how != "fullmatch" else "")
        if getattr(compiled, how)(text):  # The writer passes over look-arounds and anchors.
            return text
    return None


def all_matches(pattern: str | re.Pattern[str], how: str, most: int) -> set[str] | None:
    """Every string that `match` or `fullmatch` accepts. None if they may be more than `most`."""

    def of_sequence(items: Any) -> set[str]:
        found = {""}
        for kind, detail in items:
            endings = of_item(str(kind), detail)
            if len(found := {text + ending for text in found for ending in endings}) > most:
                raise OverflowError
        return found

    def of_item(kind: str, detail: Any) -> set[str]:
        match kind:
            case "LITERAL":
                return {chr(detail)}
            case "RANGE" if detail[1] - detail[0] < most:
                return set(map(chr, range(detail[0], detail[1] + 1)))
            case "IN":
                return {text for each in detail for text in of_sequence([each])}
            case "BRANCH":
                return {text for each in detail[1] for text in of_sequence(each)}
            case "SUBPATTERN" if not detail[1]:
                return of_sequence(detail[-1])
            case "MAX_REPEAT" | "MIN_REPEAT" if detail[1] < most:
                return {x for n in range(detail[0], detail[1] + 1) for x in of_sequence([*detail[2]] * n)}
            case "AT":
                return {"", "\n"} if str(detail) == "AT_END" else {""}
        raise OverflowError

    with contextlib.suppress(OverflowError, re.error):
        compiled, tree = _parsed(pattern)
        is_closed = how == "fullmatch" or (len(tree) > 0 and str(tree[-1][1]).startswith("AT_END"))
        if is_closed and not compiled.flags & (re.IGNORECASE | re.MULTILINE):
            return set(filter(getattr(compiled, how), of_sequence(tree)))
    return None


class _Writer:
    def __init__(self, chance: Random, letters: str) -> None:
        self._chance, self._letters = chance, letters
        self._groups: dict[int, str] = {}
        self._extra = chance.choice([0.3, 0.5, 0.5, 0.7, 0.9])
        """The chance of one more repetition."""

    def noise(self) -> str:
        count = self._chance.choice([0, 0, 0, 1, 2])
        return "".join(self._letter() for _ in range(count))

    def _letter(self) -> str:
        return self._chance.choice(self._letters if self._letters and self._chance.random() < 0.5 else _ANY)

    def sequence(self, items: Any) -> str:
        return "".join(self._item(str(kind), detail) for kind, detail in items)

    def _item(self, kind: str, detail: Any) -> str:
        chance = self._chance
        match kind:
            case "LITERAL":
                return chr(detail)
            case "ANY" | "NOT_LITERAL":
                return self._other_than([("LITERAL", 10 if detail is None else detail)])
            case "IN":
                return self._other_than(detail[1:]) if str(detail[0][0]) == "NEGATE" else self._among(detail)
            case "BRANCH":
                return self.sequence(chance.choice(detail[1]))
            case "SUBPATTERN":
                self._groups[detail[0]] = text = self.sequence(detail[-1])
                return text
            case "ATOMIC_GROUP":
                return self.sequence(detail)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                count, most, inner = detail
                extra = self._extra if len(inner) == 1 and str(inner[0][0]) != "SUBPATTERN" else 0.5
                while count < most and chance.random() < extra:
                    count += 1
                return "".join(self.sequence(inner) for _ in range(count))
            case "GROUPREF":
                return self._groups.get(detail, "")
            case "AT" if str(detail) == "AT_END":  # `$` also matches before a last line break.
                return "\n" * (chance.random() < 0.1)
        return ""

    def _among(self, members: Any) -> str:
        chance = self._chance
        kind, detail = chance.choice(members)
        if str(kind) == "RANGE":
            return chr(chance.choice([chance.randint(*detail)] * 4 + list(detail)))
        if str(kind) == "CATEGORY":
            return chance.choice(_CATEGORIES[str(detail).removeprefix("CATEGORY_")][chance.random() < 0.05])
        return chr(detail)

    def _other_than(self, members: Any) -> str:
        def is_member(letter: str) -> bool:
            return any(
                detail[0] <= ord(letter) <= detail[1]
                if str(kind) == "RANGE"
                else letter in "".join(_CATEGORIES[str(detail).removeprefix("CATEGORY_")])
                if str(kind) == "CATEGORY"
                else ord(letter) == detail
                for kind, detail in members
            )

        return next((each for _ in range(_TRIES) if not is_member(each := self._letter())), "é")
