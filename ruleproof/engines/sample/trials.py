"""Runs a claim on one input after another, and keeps the latest on which it fails."""

from __future__ import annotations

import copy
from functools import partial
from random import Random
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.declarations.types.model import Record, Type
from ruleproof.engines.sample.growing import can_be_large, can_be_long
from ruleproof.engines.sample.guard import Guard, TooCostly, sizes_of
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.buildable import refused_in
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.monitor import check_deeply, monitored

MOST_RETRIED = 512
_MOST_ENDLESS = 2


class Trial:
    def __init__(
        self, claim: FunctionClaim, types: dict[str, Type], deadline: Deadline, guard: Guard
    ) -> None:
        self.claim, self.deadline = claim, deadline
        self.guard = guard
        self.can_grow = any(can_be_long(each) or can_be_large(each) for each in types.values())
        """Otherwise the calls need no guard, whose tracing makes them several times slower."""
        self.passes = 0
        self.reach: dict[str, float] = {}
        """The greatest sizes of the inputs that have passed."""
        self._latest: tuple[dict[str, Any], tuple[str, ...]] = {}, ()
        """The arguments and picks of the latest call that raised. The guard decides if that is a failure."""
        parts = (part for each in types.values() for part in each.walk())
        self._has_invariants = any(isinstance(part, Record) and part.invariants for part in parts)
        self.failing: dict[str, Any] | None = None
        self.picks: tuple[str, ...] = ()
        listed = {name: listed_values(each) or () for name, each in types.items() if each.is_scalar}
        small = [(name, values) for name, values in listed.items() if 1 < len(values) <= MOST_RETRIED]
        self._retried = small[-1] if small else ("", ())

    def _admitted(self, arguments: dict[str, Any], start: int) -> dict[str, Any] | None:
        """If the preconditions reject the draw, try the other values of one small parameter."""
        name, values = self._retried
        others = ({**arguments, name: values[(start + at) % len(values)]} for at in range(len(values)))
        for candidate in (arguments, *others):
            try:
                if self._has_invariants and candidate is arguments:
                    monitored(check_deeply, list(candidate.values()))
                if refused_in(candidate, self.claim.parameters) is None and self.claim.admits(candidate):
                    return candidate
            except Exception:
                self._latest = candidate, ()
                raise
        return None

    def _run(self, drawn: dict[str, Any], start: int) -> bool:
        if (arguments := self._admitted(drawn, start)) is None:
            return False
        try:
            with Picks(chance=Random(start).randrange) as picks:
                result = self.claim.run(
                    copy.deepcopy(arguments) if self.claim.mutable_parameters else arguments
                )
        except Exception:
            self._latest = arguments, picks.written
            raise
        return self.claim.is_telling(result)

    def __call__(self, drawn: dict[str, Any], start: int) -> bool:
        """Tell if the input was tested. It raises if the claim fails on it."""
        self.deadline.check()
        if len(self.guard.endless) >= _MOST_ENDLESS:
            return False
        sizes, call = sizes_of(drawn) if self.can_grow else {}, partial(self._run, drawn, start)
        try:
            is_tested = self.guard.run(call, sizes, drawn) if self.can_grow else call()
        except TooCostly:
            return False
        except NotExecutable:
            if not (sizes and self.passes):  # An implicit function may have no result that is small enough.
                raise
            return False
        except Exception:
            self.failing, self.picks = self._latest
            raise
        self.passes += is_tested
        for (_, measure), size in sizes.items() if is_tested else ():
            self.reach[measure] = max(size, self.reach.get(measure, 0))
        return is_tested

    def fails(self, drawn: dict[str, Any], start: int) -> bool:
        try:
            self(drawn, start)
        except Exception:
            return True
        return False

    @property
    def extent(self) -> str:
        items = self.reach.get("items")
        return f"{self.passes:,} random inputs" + (f", of up to {items:,} items" if items else "")
