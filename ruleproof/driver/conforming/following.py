"""Follows a log through a machine, carrying along every state that the lines so far allow.

A log fits only if a real run was found for it. It does not fit only if the set of states was complete, and
every call that the next line allows was tried in each.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ruleproof.driver.conforming.entries import Call, Entry
from ruleproof.driver.conforming.findings import Broken
from ruleproof.driver.conforming.notation import Notation
from ruleproof.driver.conforming.patterns import Exactly
from ruleproof.driver.conforming.steps import Faults, Node, Step, Stepper


class TooManyStates(Exception):
    pass


class _Past(NamedTuple):
    """The claims that have broken on the runs that lead to one state."""

    on_some: dict[str, Broken]
    on_all: frozenset[str]

    def joined(self, other: _Past) -> _Past:
        if other is self:
            return self
        both = sorted([*self.on_some.values(), *other.on_some.values()], key=lambda each: -each.line)
        return _Past({each.claim: each for each in both}, self.on_all & other.on_all)


_CLEAN = _Past({}, frozenset())


def fits(step: Step, call: Call, entry: Entry) -> bool:
    return step.target.meets(entry.state) and (call.result is None or call.result.matches(step.result))


class Follower:
    def __init__(self, stepper: Stepper, notation: Notation, most_states: int) -> None:
        self._stepper, self._notation, self._most_states = stepper, notation, most_states
        self.possible = dict.fromkeys(map(stepper.node, stepper.claim.initials), _CLEAN)
        self.steps = 0
        self.cut: str | None = None
        """Why some possible states may be missing. After a line that does not fit, it covers that too."""
        if stepper.claim.lacks_starts:
            self.cut = "only some of the machine's initial states are known"
        self._was_ever_cut = self.cut is not None
        self.failed_calls: dict[str, Broken] = {}

    def start(self, entry: Entry) -> bool:
        """Takes what the log says of the initial state. Tells whether it fits."""
        claim, found = self._stepper.claim, {}
        for node in (each for each in self.possible if each.meets(entry.state)):
            faults = self._stepper.faults(None, node)
            try:
                claim.check_state(node.state)
            except Exception as error:
                faults = {**faults, claim.goals[0].claim: str(error)}
            found[node] = self._after(_CLEAN, faults, entry, node)
        return self._move_to(found, entry)

    def follow(self, entry: Entry) -> bool:
        """Takes one step. If it does not fit, the possible states stay as they were."""
        self._stepper.trim(list(self.possible))
        found = self._successors(entry, is_thorough=False)
        if not found and self.cut:
            found = self._successors(entry, is_thorough=True)
        self.steps += bool(found)
        return self._move_to(found, entry)

    def _move_to(self, found: dict[Node, _Past], entry: Entry) -> bool:
        if found:
            self.possible, self._was_ever_cut = found, self._was_ever_cut or self.cut is not None
            # No other state is then possible. One with a dict might differ in its order, which no log tells.
            if isinstance(entry.state, Exactly) and not self._stepper.claim.state_type.holds_mutable:
                self.cut = None
        return bool(found)

    def _successors(self, entry: Entry, *, is_thorough: bool) -> dict[Node, _Past]:
        found: dict[Node, _Past] = {}
        for node, past in self.possible.items():
            for call in entry.calls or ():
                tried = self._stepper.tried(node, call, entry.state, is_thorough=is_thorough)
                if tried.cut and not self.cut:
                    self.cut = f"at line {entry.line} {tried.cut}"
                for step in (each for each in tried.steps if fits(each, call, entry)):
                    after = self._after(past, self._stepper.faults(node, step.target), entry, step.target)
                    found[step.target] = found.get(step.target, after).joined(after)
                if tried.failures and entry.names_operation:
                    claim = f"{self._notation.name(call.operation.name)} keeps its contracts and types"
                    if claim not in self.failed_calls:
                        self.failed_calls[claim] = self._broken(claim, tried.failures[0][1], entry, node)
                if len(found) > self._most_states:
                    raise TooManyStates
        return found

    def _broken(self, claim: str, error: str, entry: Entry, node: Node) -> Broken:
        return Broken(
            claim, entry.line, self._notation.placed(error), self._notation.value(node.state), False
        )

    def _after(self, past: _Past, faults: Faults, entry: Entry, node: Node) -> _Past:
        if faults.keys() <= past.on_all:
            return past
        fresh = {claim: self._broken(claim, error, entry, node) for claim, error in faults.items()}
        return _Past(fresh | past.on_some, past.on_all.union(faults))

    def broken(self, before_line: int | None) -> Iterator[Broken]:
        """What has broken on the runs that fit. A call that fails at the line in question is left out."""
        pasts = iter(self.possible.values())
        whole = next(pasts)
        for each in pasts:
            whole = whole.joined(each)
        for claim, found in whole.on_some.items():
            yield replace(found, is_certain=claim in whole.on_all and not self._was_ever_cut)
        yield from (each for each in self.failed_calls.values() if each.line != before_line)
