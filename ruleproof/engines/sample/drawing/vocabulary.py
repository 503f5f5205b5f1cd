"""The values that the code mentions or compares with, from which inputs are put together."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from random import Random
from typing import Any

from ruleproof.engines.sample.drawing.built_ins import MAPPINGS, NUMBERS, ROWS, SETS

_MOST_OF_A_CLASS, _MOST_ITEMS, _LONGEST_TEXT = 120, 40, 80
_DEEPEST = 3
_SEPARATORS = (" ", "", ",")


class Vocabulary:
    def __init__(self) -> None:
        self._words: defaultdict[type, dict[str, Any]] = defaultdict(dict)
        self.letters = ""

    def any(self, cls: type, chance: Random) -> Any:
        """One of that class, or None. All collections count as lists."""
        return chance.choice(list(words.values())) if (words := self._words.get(cls)) else None

    def learn(self, value: Any, depth: int = 0) -> None:
        if (cls := type(value)) is str and len(value) <= _LONGEST_TEXT:
            for word in (value, *re.findall(r"\w+", value)):
                self._add(word)
            self.letters += "".join(each for each in dict.fromkeys(value) if each not in self.letters)
            if re.fullmatch("-?[0-9]{1,18}", value):
                self._add(int(value))
        elif cls in NUMBERS or cls is bytes or (cls is re.Pattern and type(value.pattern) is str):
            if cls is not int or value.bit_length() < 256:
                self._add(value)
        elif (cls in ROWS or cls in SETS or cls in MAPPINGS) and cls is not str and depth < _DEEPEST:
            items = list(itertools.islice(value.items() if cls in MAPPINGS else value, _MOST_ITEMS))
            self._learn_items(sorted(items, key=_plain_text) if cls in SETS else items, depth)

    def _learn_items(self, items: list[Any], depth: int) -> None:
        for each in items:
            self.learn(each, depth + 1)
        if len(items) > 1 and all(type(each) in (int, float, str) for each in items):
            self._add(items)
            for separator in _SEPARATORS if all(type(each) is str for each in items) else ():
                self._add(separator.join(items))

    def _add(self, word: Any) -> None:
        if len(words := self._words[type(word)]) < _MOST_OF_A_CLASS:
            words.setdefault(repr(word), word)


def _plain_text(value: Any) -> str:
    return value if type(value) is str else hex(value) if type(value) is int else ""
