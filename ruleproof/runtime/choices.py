"""The free choices of a call in CPython, and every way of making them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from ruleproof.language.logic import PICKER
from ruleproof.runtime.literals import write

MOST_WAYS = 20_000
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
        """Written values, which come before the others."""
        self.made: list[tuple[int, int]] = []
        """The position of each pick, and how many options it had."""
        self.values: list[Any] = []
        self.is_partial = False
        """Whether there are other ways, which `every_way` will not come to."""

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
        """What was picked, where there was a choice."""
        return tuple(
            write(each) for each, (_, count) in zip(self.values, self.made, strict=True) if count > 1
        )


def every_way(preferred: Collection[str] = (), most: int = MOST_WAYS) -> Iterator[Picks]:
    """Run the same call inside each. The next follows from the choices that the last one met."""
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


def in_any_way(test: Callable[[], object], most: int = MOST_WAYS) -> bool:
    for picks in every_way(most=most):
        with picks:
            if test():
                return True
    return False


def in_every_way(test: Callable[[], object], most: int = MOST_WAYS) -> bool:
    return not in_any_way(lambda: not test(), most)
