"""Runs a claim on one input after another, and keeps the latest on which it fails."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from random import Random
from typing import Any

from ruleproof.budget import Deadline, OutOfBudget, OutOfTime
from ruleproof.declarations.types.model import Record
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.drawing.variations import Row
from ruleproof.engines.sample.growing import can_be_large, can_be_long
from ruleproof.engines.sample.guard import Guard, TooCostly, sizes_of
from ruleproof.engines.sample.inputs import Inputs
from ruleproof.engines.sample.recipes import Builder, Recipe, sketch
from ruleproof.engines.sample.shrinking import shrunk
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.buildable import refused_in
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import is_writable, write
from ruleproof.runtime.monitor import check_deeply, monitored
from ruleproof.runtime.seeding import Seeding
from ruleproof.runtime.violations import Violation

MOST_RETRIED = 512
_MOST_ENDLESS = 2


class Status(Enum):
    PASSED = auto()
    FAILED = auto()
    REJECTED = auto()
    GIVEN_UP = auto()


class Trial:
    """An input is tried with a `start`, a number that decides its free choices."""

    def __init__(self, inputs: Inputs, deadline: Deadline, guard: Guard) -> None:
        self.inputs, self.claim, self.deadline, self.guard = inputs, inputs.claim, deadline, guard
        guard.text_of = sketch if inputs.has_recipes else guard.text_of
        types = list(inputs.types.values())
        self.can_grow = any(can_be_long(each) or can_be_large(each) for each in types)
        """Otherwise the calls need no guard, whose tracing makes them several times slower."""
        self.passed: set[int] = set()
        """A hash of each input that has passed."""
        self.reach: dict[str, float] = {}
        """The greatest sizes of those."""
        self.accepted: list[Recipe] = []
        """The recipes in the latest input that gave an object, even if the whole was rejected."""
        self.given_up = 0
        self.has_chosen = False
        """Some call has made a free choice, so an input is worth trying again."""
        self.failing: Row | None = None
        self._picks: tuple[str, ...] = ()
        self._start = 0
        self._latest: tuple[Row, tuple[str, ...]] = (), ()
        """The input and the picks of the latest call that raised. The guard decides if that is a failure."""
        parts = [part for each in self.claim.parameters.values() for part in each.walk()]
        self._has_records = any(isinstance(each, Record) for each in parts)
        listed = [listed_values(each) or () if each.is_scalar else () for each in types]
        small = [(at, values) for at, values in enumerate(listed) if 1 < len(values) <= MOST_RETRIED]
        self._retried = small[-1] if small and not inputs.has_recipes else (0, ())

    def _arguments(self, row: Row) -> dict[str, Any] | None:
        """None if they are not within their types, or cannot be built."""
        builder = Builder()
        self.accepted = builder.accepted
        try:
            arguments = self.inputs.built(row, builder)
            if not all(checker(each)(arguments[name]) for name, each in self.claim.parameters.items()):
                return None
        except Exception:
            return None
        try:
            if self._has_records:
                monitored(check_deeply, list(arguments.values()))
        except Violation as violation:
            if violation.culprit is None and violation.place is not None:
                raise  # An invariant itself breaks a contract.
            return None
        is_made = self.inputs.is_real and self.inputs.has_recipes
        return arguments if is_made or refused_in(arguments, self.claim.parameters) is None else None

    def _run(self, row: Row, start: int, retries: int) -> Row | None:
        """If the preconditions reject the input, other values of one small parameter are tried."""
        self._latest, (at, values) = (row, ()), self._retried
        (seeding := Seeding(start)).restart()
        if (arguments := self._arguments(row)) is None:
            return None
        try:
            for step in range(min(retries, len(values)) + 1):
                if step:
                    arguments[list(arguments)[at]] = value = values[(start + step) % len(values)]
                    self._latest = (row := (*row[:at], value, *row[at + 1 :])), ()
                if self.claim.admits(arguments):
                    return row if self._call(row, arguments, start, seeding) else None
        except Exception as error:
            if not self.inputs.is_unmeant(row, error):
                raise
        return None

    def _call(self, row: Row, arguments: dict[str, Any], start: int, seeding: Seeding) -> bool:
        is_shared = self.claim.mutable_parameters and not self.inputs.has_recipes
        seeding.restart()
        with Picks(chance=Random(start).randrange) as picks:
            try:
                return self.claim.is_telling(
                    self.claim.run(copy.deepcopy(arguments) if is_shared else arguments)
                )
            except Violation:
                # A copy of a set may have another order, and then fail a precondition that the set met.
                if is_shared and not picks.made and not self.claim.admits(copy.deepcopy(arguments)):
                    return False
                raise
            finally:
                self._latest = row, (*picks.written, *(seeds := seeding.written))
                self.has_chosen |= bool(picks.made or seeds)

    def _judged(self, run: Callable[[], Row | None], start: int) -> Status:
        self.deadline.check()
        try:
            row = run()
        except (TooCostly, NotExecutable) as error:
            # Later on, an implicit function may just have no result that is small enough.
            if isinstance(error, NotExecutable) and not self.passed:
                raise
            self.given_up += 1
            return Status.GIVEN_UP
        except Exception:
            if not is_writable(self._latest[0]):
                return Status.GIVEN_UP
            (self.failing, self._picks), self._start = self._latest, start
            return Status.FAILED
        if row is None:
            return Status.REJECTED
        self.passed.add(hash(write(row)))
        for (_, measure), size in sizes_of(dict(enumerate(row))).items() if self.can_grow else ():
            self.reach[measure] = max(size, self.reach.get(measure, 0))
        return Status.PASSED

    def has_passed(self, row: Row) -> bool:
        return hash(write(row)) in self.passed

    def fails(self, row: Row, start: int = 0, retries: int = MOST_RETRIED) -> bool:
        """The guard gives the call all the time that it can."""
        if len(self.guard.endless) >= _MOST_ENDLESS:
            return False
        run: Callable[[], Row | None] = partial(self._run, row, start, retries)
        if self.can_grow:
            named = dict(zip(self.inputs.types, row, strict=True))
            run = partial(self.guard.run, run, sizes_of(named), named)
        return self._judged(run, start) is Status.FAILED

    def briefly(self, row: Row, start: int, most_lines: int) -> Status:
        """The call is given up after so many lines."""
        run = partial(self._run, row, start, MOST_RETRIED if start % 8 == 0 else 0)
        return self._judged(partial(self.guard.briefly, run, most_lines), start)

    def refutation(self, lines: float) -> Finding:
        """The failure, after so many lines of shrinking it."""
        assert self.failing is not None
        most = self.guard.spent + lines

        def fails(row: Row) -> bool:
            self.guard.spent += 100  # Even a call that is not made has its cost.
            if self.guard.spent > most:
                raise OutOfBudget
            return self.fails(row, self._start)

        with contextlib.suppress(OutOfBudget, OutOfTime, NotExecutable):
            shrunk(self.failing, list(self.inputs.types.values()), fails)
        return self.inputs.refutation(self.failing, self._picks)

    @property
    def extent(self) -> str:
        items = self.reach.get("items")
        return f"{len(self.passed):,} random inputs" + (f", of up to {items:,} items" if items else "")
