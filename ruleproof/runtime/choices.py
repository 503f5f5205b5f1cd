"""The free choices of a call in CPython, and a search through all of them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from ruleproof.language.logic import PICKER
from ruleproof.runtime.literals import write

MOST_SCRIPTS = 20_000
_MOST_OPTIONS = 10_000


class Picks:
    """A context manager, inside which `choose` follows the script, and then chance or the first option."""

    def __init__(
        self,
        script: Sequence[int] = (),
        preferred: Collection[str] = (),
        chance: Callable[[int], int] | None = None,
    ) -> None:
        self._script, self._chance = script, chance
        self.preferred = preferred
        """Values, as they are written, that are offered before the others."""
        self.made: list[tuple[int, int]] = []
        """For each pick so far, its position and the number of options."""
        self.values: list[Any] = []
        self.calls: list[str] = []
        """The calls of a VDM-SL trace that the picks have led to."""
        self.is_partial = False
        """Whether some options were left out, so that `all_picks` does not cover every run."""

    def __enter__(self) -> Picks:
        self._token = PICKER.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        PICKER.reset(self._token)

    def __call__(self, values: Iterable[Any]) -> list[Any]:
        options = list(itertools.islice(values, _MOST_OPTIONS))
        self.is_partial |= len(options) == _MOST_OPTIONS
        if self.preferred and isinstance(values, range):
            numbers = (int(text) for text in self.preferred if re.fullmatch(r"-?[0-9]{1,999}", text))
            options += [each for each in numbers if each in values[_MOST_OPTIONS:]]
        if self.preferred:
            options.sort(key=lambda each: write(each) not in self.preferred)
        if not options:
            return []
        if len(self.made) < len(self._script):
            at = self._script[len(self.made)] % len(options)
        else:
            at = self._chance(len(options)) if self._chance else 0
        self.made.append((at, len(options)))
        self.values.append(options[at])
        return [options[at]]

    @property
    def written(self) -> tuple[str, ...]:
        """The values that were picked from more than one option."""
        return tuple(
            write(each) for each, (_, count) in zip(self.values, self.made, strict=True) if count > 1
        )


def all_picks(preferred: Collection[str] = (), most: int = MOST_SCRIPTS) -> Iterator[Picks]:
    """Every sequence of picks, depth first. The caller must make the same call inside each."""
    script: list[int] = []
    for left in reversed(range(most)):
        picks = Picks(script, preferred)
        picks.is_partial = not left
        yield picks
        made = list(picks.made)
        while made and made[-1][0] + 1 == made[-1][1]:
            made.pop()
        if not made:
            return
        script = [*(at for at, _ in made[:-1]), made[-1][0] + 1]


def for_some_picks(test: Callable[[], object], most: int = MOST_SCRIPTS) -> bool:
    for picks in all_picks(most=most):
        with picks:
            if test():
                return True
    return False


def for_all_picks(test: Callable[[], object], most: int = MOST_SCRIPTS) -> bool:
    return not for_some_picks(lambda: not test(), most)
