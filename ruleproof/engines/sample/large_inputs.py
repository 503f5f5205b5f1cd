"""A short hunt for a failure on a large input, past the limits of a proof.

A limit in the code is where a fault hides, so the sizes are those around the numbers that it mentions, on a
ladder of powers of two. The contents are plain: constant, rising or falling. Those meet preconditions such as
sortedness, make search trees, and print shortly.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.declarations.types.model import Text
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.examples import examples_of
from ruleproof.engines.sample.growing import (
    Grower,
    Pattern,
    Scale,
    can_be_large,
    can_be_long,
    numbers_among,
)
from ruleproof.engines.sample.guard import SMALL, Guard, Sizes, TooCostly, sizes_of
from ruleproof.engines.sample.inputs import Inputs, kinds_of_input
from ruleproof.engines.sample.mentioned import constants_in
from ruleproof.engines.sample.trials import Trial
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.abridging import abridged
from ruleproof.runtime.arguments import write_arguments
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

Arguments = Mapping[str, Any]

_LADDER = tuple(2**bits + 1 for bits in range(3, 11))
_LARGEST = 70_000
_SMALL_ROUNDS = 200
_LINES_FOR_HUNTING, _LINES_FOR_SHRINKING = 1_000_000, 300_000
_LINES_PER_ITEM = 5
"""This is about what it costs to copy and to check an item, which no trace sees."""
_MOST_CONSTANTS, _MOST_BITS = 3, 12
_PATTERNS = (
    Pattern(0, 0),
    Pattern(0, 1),
    Pattern(1, 0, is_deep=True),
    Pattern(0, -1),
    None,
    Pattern(0, 1, is_deep=True),
    Pattern(0, 1, shift=1),
    Pattern(0, 1, shift=0.5),
)


class _Draw(NamedTuple):
    """A recipe for an input of any size."""

    long: tuple[str, ...]
    large: tuple[str, ...]
    pattern: Pattern | None
    seed: int


class _Hunt:
    def __init__(self, inputs: Inputs, deadline: Deadline, effort: float, seed: int) -> None:
        self.chance = Random(seed)
        self.inputs, self.types, self.effort = inputs, inputs.types, effort
        self.guard = Guard(deadline, most_lines=2 * effort * _LINES_FOR_HUNTING)
        self.trial = Trial(inputs, deadline, self.guard)

    def fails(self, arguments: Arguments) -> bool:
        sizes = sizes_of(arguments)
        self.guard.spent += _LINES_PER_ITEM * int(sum(n for (_, of), n in sizes.items() if of == "items"))
        return self.trial.fails(tuple(arguments[name] for name in self.types))

    def fails_at(self, draw: _Draw, size: int) -> bool:
        scales = {name: Scale(length=size, pattern=draw.pattern) for name in draw.long}
        for name in draw.large:
            scales[name] = scales.get(name, Scale())._replace(number=size, pattern=draw.pattern)
        asked: Sizes = {(name, "asked"): float(size) for name in scales}
        try:  # Invariants and predicates run on a value while it is made.
            make = partial(Grower(Random(draw.seed), examples_of).arguments, self.types, scales)
            arguments = self.guard.run(make, asked)
        except (Exception, TooCostly):
            return False
        return self.fails(arguments)

    def draws(self, patterns: Sequence[Pattern | None]) -> Iterator[_Draw]:
        """Each argument grows alone, and then all do, since a precondition may tie them together."""
        long = tuple(name for name, each in self.types.items() if can_be_long(each))
        large = tuple(name for name, each in self.types.items() if can_be_large(each) and name not in long)
        alone = [*(((name,), ()) for name in long), *(((), (name,)) for name in large)]
        for pattern in patterns:
            for group in dict.fromkeys([*alone, (long, ()), (long, large)]):
                if pattern is not None and pattern.shift and len(group[0]) < 2:
                    continue
                if group[0] or (group[1] and pattern in (patterns[0], None)):
                    yield _Draw(*group, pattern, self.chance.getrandbits(32))

    def _variants(self, starts: Sequence[Arguments]) -> Iterator[Arguments]:
        """A solver's candidate is right where it has looked, and may have any items in between."""
        for start in starts:
            yield start
            for name, value in start.items():
                if type(value) in (list, tuple) and len(value) > SMALL and all(type(x) is int for x in value):
                    rows = sorted(value), *([each] * len(value) for each in list(dict.fromkeys(value))[:3])
                    yield from ({**start, name: type(value)(row)} for row in rows)

    def search(self, starts: Sequence[Arguments], from_small: bool) -> None:
        if any(map(self.trial.fails, self.inputs.rows_like(self._variants(starts)))):
            return
        small = (draw for _ in range(_SMALL_ROUNDS * from_small) for draw in self.draws([None]))
        if any(self.guard.spent < _LINES_FOR_SHRINKING and self.fails_at(draw, SMALL) for draw in small):
            return
        constants = constants_in(self.inputs.roots)
        numbers = [*(int(n) for each in starts for n in sizes_of(each).values()), *numbers_among(constants)]
        limits = [*numbers, *(2**each for each in numbers if each <= _MOST_BITS)]
        near = {each + step for each in limits for step in (-1, 0, 1) if SMALL < each + step <= _LARGEST}
        patterns = [*_PATTERNS, *(Pattern(each, 0) for each in numbers[:_MOST_CONSTANTS])]
        if any(isinstance(part, Text) for each in self.types.values() for part in each.walk()):
            texts = [each for each in constants if isinstance(each, str) and 0 < len(each) <= SMALL]
            patterns += [Pattern(0, 1, letters=each) for each in (*texts[:_MOST_CONSTANTS], "ab")]
        if not self._climb(near, patterns):
            self._leap(sorted(each for each in near if each > _LADDER[-1]), patterns)

    def _climb(self, near: set[int], patterns: Sequence[Pattern | None]) -> bool:
        """Try each draw at each size up to the top of the ladder. Tell if one fails."""
        most, sizes = self.effort * _LINES_FOR_HUNTING, {each for each in near if each <= _LADDER[-1]}
        before = self.guard.spent  # A solver's candidate may have been costly to try.
        for size in sorted(sizes.union(_LADDER)):
            # Where the budget is short, it is kept for the sizes that the code mentions.
            is_short = self.guard.spent - before > most / 4
            is_skipped = is_short and size not in sizes and size < max(sizes, default=0)
            # Most failures that begin at a size go on past it, so its next neighbour gets most of the draws.
            for draw in () if is_skipped else self.draws(patterns[:3] if size + 1 in sizes else patterns):
                if self.guard.spent - before > most:
                    return False
                if self.fails_at(draw, size):
                    self._bisect(draw, SMALL, size)
                    return True
        return False

    def _leap(self, sizes: Sequence[int], patterns: Sequence[Pattern | None]) -> None:
        """Few such inputs can be afforded, so the plainest draw goes through all their sizes first."""
        most = self.guard.spent + self.effort * _LINES_FOR_HUNTING
        for draw in self.draws(patterns):
            for size in sorted(sizes, key=lambda each: each + 1 in sizes):
                if self.guard.spent > most:
                    return
                if self.fails_at(draw, size):
                    self._bisect(draw, size - 3, size)
                    return

    def _bisect(self, draw: _Draw, low: int, high: int) -> None:
        """The trial keeps the latest failure, which is the smallest."""
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.fails_at(draw, middle) else (middle, high)

    def smallest(self) -> Finding:
        """A large input that is partly shrunk has lost its pattern, so the shortest to print is kept."""
        first = self.trial.refutation(0)
        return min(self.trial.refutation(_LINES_FOR_SHRINKING), first, key=_length_in_print)


def _length_in_print(finding: Finding) -> int:
    return sum(len(abridged(each)) for each in write_arguments(finding.arguments or {}).values())


def hunt(
    claim: FunctionClaim,
    starts: Sequence[Arguments],
    deadline: Deadline,
    effort: float,
    seed: int,
    *,
    from_small: bool,
) -> Finding | None:
    """A failure, or else `tested` if any input ran. The sizes and numbers of `starts` are tried too."""
    is_tested = False
    with contextlib.suppress(Refusal):
        for inputs in kinds_of_input(claim):
            state = _Hunt(inputs, deadline, effort, seed)
            with contextlib.suppress(OutOfTime, NotExecutable):
                state.search(starts, from_small)
            if state.trial.failing is not None:
                return state.smallest()
            is_tested |= bool(state.trial.passed)
    return Finding(Verdict.TESTED) if is_tested else None
