"""Seeks an input for each outcome of each test in the code, and so for the failure of each contract.

For every such target the input that came nearest is kept, and changed again and again, as in Arcuri's MIO.
An input that the preconditions reject is repaired toward them. The search ends when it has stopped getting
anywhere. Its work is counted in lines and runs, so the seed alone decides what it tries.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ruleproof.declarations.types.model import Product
from ruleproof.engines.sample.drawing.variations import Row, Variations
from ruleproof.engines.sample.guard import TooCostly
from ruleproof.engines.sample.guided.observing import Observer, Target, Test
from ruleproof.engines.sample.guided.probes import probed
from ruleproof.engines.sample.guided.repairs import repaired
from ruleproof.engines.sample.guided.stepping import Runner
from ruleproof.engines.sample.mentioned import code_around
from ruleproof.engines.sample.trials import Status, Trial
from ruleproof.runtime.literals import write

_MOST_PROBED = 80
_SIMPLEST = 3
_MOST_REPAIRS = 40
_MOST_KEPT = 60
_RESTART = 400
"""A target that so many changes have brought no nearer starts again from another input."""


class Effort(NamedTuple):
    inputs: int
    """The valid inputs that are wanted at least."""
    patience: int
    """The tries in vain after which the search ends. Some more are allowed for each that was not."""
    lines: float
    most_inputs: float = math.inf


@dataclass
class _Nearest:
    gap: float
    row: Row
    test: Test
    size: int
    is_valid: bool
    record: float = math.inf
    """The least gap of a valid input so far, before any restart too."""
    tries: int = 0
    """Those since the gap last fell."""
    restarts: int = 0


class Search:
    def __init__(self, trial: Trial, variations: Variations) -> None:
        self._trial, self._variations, self._chance = trial, variations, variations.chance
        self._described = Product(tuple(trial.inputs.types.values()))
        self._observer, self._runner = Observer(), Runner(trial, self._described, self._chance)
        self._open: dict[Target, _Nearest] = {}
        self._known: set[Target] = set()
        self._met: set[Target] = set()
        self._valid: list[Row] = []
        self._seen: set[int] = set()
        self._tries = self._last_gain = 0
        self._aim: Target | None = None
        """The target toward which the latest input was repaired."""

    def run(self, seeds: Iterable[Row], effort: Effort) -> None:
        """It ends at the first failure, which the trial keeps."""
        trial, code = self._trial, code_around(self._trial.inputs.roots)
        for constant in code.constants:
            self._variations.words.learn(constant)
        most, self._last_gain = trial.guard.spent + effort.lines, self._tries
        with probed(code.functions[:_MOST_PROBED], self._observer):
            for seed in seeds:
                if trial.failing is None:
                    self._variations.words.learn(seed)
                    self._attempt(seed, effort)
            while trial.failing is None and not (self._runner.is_hopeless or self._is_over(effort, most)):
                self._attempt(self._made(self._next), effort)
        self._runner.finish()

    def _is_over(self, effort: Effort, most: float) -> bool:
        spent, idle = self._trial.guard.spent, self._tries - self._last_gain
        if len(self._trial.passed) >= effort.most_inputs:
            return True
        if len(self._trial.passed) < effort.inputs:
            return idle > 3 * effort.patience + 8 * effort.inputs or spent > most + 3 * effort.lines
        return idle > effort.patience + self._last_gain or spent > most

    def _made(self, make: Callable[[], Row | None]) -> Row | None:
        """Predicates and constructors may run while a value is made, and anything may come of that."""
        with contextlib.suppress(Exception, TooCostly):
            return make()
        return None

    def _next(self) -> Row:
        chance, variations, tries = self._chance, self._variations, self._tries
        self._aim = None
        is_early = tries < 40 and chance.random() < 0.7
        if is_early or chance.random() < 0.12 or not (self._open or self._valid):
            size = 0 if tries < _SIMPLEST else 1 + tries // 12 if is_early else chance.randint(1, 10)
            return variations.fresh(self._described, size)  # type: ignore[no-any-return]
        if self._valid and (not self._open or chance.random() < 0.25):
            row = chance.choice(self._valid)
        else:
            # Of two targets, the one that has had fewer tries since it came nearer gets this one.
            pair = chance.choices(list(self._open.items()), k=2)
            target, nearest = min(pair, key=lambda each: each[1].tries + _RESTART * each[1].restarts)
            row, nearest.tries = nearest.row, nearest.tries + 1
            if nearest.tries > _RESTART:
                nearest.gap, nearest.tries, nearest.restarts = math.inf, 0, nearest.restarts + 1
                return variations.fresh(self._described, chance.randint(1, 6))  # type: ignore[no-any-return]
            is_due = chance.random() < (0.6 if nearest.tries < 8 else 0.25)
            if is_due and (found := repaired(row, self._described, nearest.test, target[1], variations)):
                self._aim = target
                return found
        for _ in range(chance.choice([1, 1, 1, 2, 2, 4])):
            row = variations.changed(row, self._described, self._valid)
        return row

    def _attempt(self, row: Row | None, effort: Effort) -> None:
        """Run the input, and repair it while the preconditions reject it, or it turns off before its aim."""
        if row is None:
            self._tries += 1
            self._runner.charge(0)
            return
        for _ in range(
            _MOST_REPAIRS if len(self._valid) < _MOST_KEPT // 2 or self._chance.random() < 0.1 else 4
        ):
            if len(self._trial.passed) >= effort.most_inputs:
                return
            self._tries += 1
            self._runner.charge(len(text := write(row)))
            if hash(text) in self._seen and not self._trial.has_chosen:
                return
            if (status := self._runner.run(row, self._observer.start)) is not Status.REJECTED:
                self._seen.add(hash(text))
            if status in (Status.FAILED, Status.GIVEN_UP):
                return
            tests = list(self._observer.recent)
            for recipe in self._trial.accepted[-2:]:
                self._variations.remember(recipe)
            self._note(row, len(text), is_valid=status is Status.PASSED)
            is_astray = self._aim in self._open and self._aim not in self._observer.nearest
            if status is Status.PASSED and not (is_astray and self._chance.random() < 0.7):
                return
            row = self._made(partial(self._turned, row, tests)) or row

    def _turned(self, row: Row, tests: list[Test]) -> Row:
        """The last test is mostly to blame, but another outcome of an earlier one may get round it."""
        chance = self._chance
        for test in tests[::-1] if chance.random() < 0.8 else chance.sample(tests, len(tests)):
            if (gaps := test.gaps) is not None and chance.random() < 0.95:
                found = repaired(row, self._described, test, gaps[0] > 0, self._variations)
                if found is not None:
                    return found
        return self._variations.changed(row, self._described, self._valid)

    def _note(self, row: Row, size: int, *, is_valid: bool) -> None:
        is_new = False
        for target, (gap, test) in self._observer.nearest.items():
            if target in self._met:
                continue
            old = self._open.get(target)
            for operand in test[1:] if target not in self._known else ():
                self._variations.words.learn(operand)
            if gap == 0 and is_valid:
                is_new = True
                self._meet(target)
            elif old is None and (is_valid or not self._valid):
                self._open[target] = _Nearest(gap, row, test, size, is_valid, gap if is_valid else math.inf)
            elif old is not None and is_valid >= old.is_valid:
                self._consider(old, _Nearest(gap, row, test, size, is_valid))
            if target not in self._known:
                self._known.add(target)
                self._last_gain = self._tries
        if is_new:
            self._last_gain = self._tries
        if is_valid and (is_new or len(self._valid) < _MOST_KEPT):
            self._valid.append(row)
        elif is_valid and self._chance.random() < 0.1:
            self._valid[self._chance.randrange(_MOST_KEPT)] = row
        if (
            is_valid and len(self._valid) == 1
        ):  # An outcome that only rejected inputs have come near is no goal any more.
            self._open = {target: each for target, each in self._open.items() if each.is_valid}

    def _meet(self, target: Target) -> None:
        self._met.add(target)
        self._open.pop(target, None)
        if (target[0], not target[1]) in self._met:
            self._observer.settled.add(target[0])

    def _consider(self, old: _Nearest, new: _Nearest) -> None:
        """An input that is as near takes the place of the old one, so that the search can cross a plateau."""
        is_nearer = new.gap < old.gap or new.is_valid > old.is_valid
        if is_nearer or (new.gap == old.gap and (new.size <= old.size or self._chance.random() < 0.3)):
            old.gap, old.row, old.test, old.size, old.is_valid = (
                new.gap,
                new.row,
                new.test,
                new.size,
                new.is_valid,
            )
        if is_nearer:
            old.tries = 0
        if new.is_valid and new.gap < old.record * 0.99:
            old.record, self._last_gain = new.gap, self._tries
