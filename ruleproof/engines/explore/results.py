"""What a search has found so far, and what that means for each goal once it ends."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any

from ruleproof.engines.explore.request import Request
from ruleproof.engines.findings import Finding
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.runtime.choices import for_all_picks, for_some_picks
from ruleproof.verdicts import Verdict

MOST_OUTCOMES = 1000
ACCEPTS_ALL = "deadlock is not checked, since final= accepts every state"


def truth(test: Callable[..., object], *args: Any) -> bool | None:
    """None if the test raises."""
    try:
        return bool(test(*args))
    except Exception:
        return None


class Ending(Enum):
    COMPLETE = auto()
    CUT = auto()
    EXHAUSTED = auto()
    """The search ran out of time, steps or memory."""
    STOPPED = auto()
    """A goal has failed, or every goal is decided."""


@dataclass
class Results:
    request: Request
    why_not_compiled: str | None = None
    findings: dict[Goal, Finding] = field(default_factory=dict)
    reached: dict[Goal, set[int]] = field(default_factory=dict)
    """Each `reachable` goal maps to the positions of the arguments that have a witness."""
    has_skipped_a_step: bool = False
    """A step fails beyond the depth that was asked for, so it is neither reported nor in the graph."""
    has_skipped_a_pick: bool = False
    has_compiled_steps: bool = False
    """The search was in CPython, but the compiler of concrete code took its steps."""
    is_constrained: bool = False
    """The constraint has cut something off."""
    doubts: dict[Goal, list[str]] = field(default_factory=dict)
    """What keeps a goal from being proved, although no counterexample is found."""
    notes: list[str] = field(default_factory=list)
    states: int = 0
    depth: int = 0
    ending: Ending = Ending.COMPLETE
    why: str = ""

    def __post_init__(self) -> None:
        self.fired = {operation.name: 0 for operation in self.request.claim.operations}
        self._deferred: deque[tuple[int, Callable[[], None]]] = deque()

    def defer(self, depth: int, check: Callable[[], None]) -> None:
        """A successor of a state at this depth waits for the other states there, whose traces are shorter."""
        self._deferred.append((depth, check))

    def catch_up(self, depth: float = math.inf) -> None:
        """Make the deferred checks, once the search has come to this depth or to its end."""
        while self._deferred and self._deferred[0][0] < depth and not self.is_stopped:
            self._deferred.popleft()[1]()

    def doubt(self, goals: Iterable[Goal], text: str) -> None:
        for goal in goals:
            self.doubts.setdefault(goal, []).append(text)

    def check_predicates(self, state: Any, trace: Callable[[], Run]) -> None:
        """Check the invariants and the `reachable` goals in CPython."""
        for goal in self.request.of_form("always", "reachable"):
            for position, arguments in enumerate(self.request.space(goal)):
                if goal in self.findings or self.is_stopped:
                    break
                test = partial(self.request.claim.value, goal.functions[0], state, arguments)
                is_wanted = goal.form == "reachable"
                value = truth(for_some_picks if is_wanted else for_all_picks, test, MOST_OUTCOMES)
                if value is None or not (value or is_wanted):
                    self.fail(goal, trace())
                elif value and is_wanted and position not in self.reached.get(goal, ()):
                    self.reach(goal, position, trace)

    def fail(self, goal: Goal, run: Run, *, is_certain: bool = False) -> None:
        """That no call does something is certain only if every call was tried."""
        cuts = self.request.cuts if goal.form == "deadlock" else []
        cuts = self.request.cuts_in_abstract(goal) if goal.form == "refines" and not is_certain else cuts
        if cuts:
            lack = "nothing is enabled" if goal.form == "deadlock" else "no abstract step fits"
            reason = f"after {len(run.actions)} steps {lack}, but only {'; '.join(cuts)} was tried"
            self.findings[goal] = Finding(Verdict.UNKNOWN, reason)
            self._settle(is_failure=False)
        else:
            self.findings[goal] = Finding(Verdict.REFUTED, run=run)
            self._settle(is_failure=not goal.meant_to_fail)

    def reach(self, goal: Goal, position: int, trace: Callable[[], Run]) -> None:
        self.reached.setdefault(goal, set()).add(position)
        space = self.request.space(goal)
        if len(self.reached[goal]) == space.count:
            run, verdict = trace(), Verdict.BOUNDED if space.cuts else Verdict.PROVED
            reason = "; ".join([f"reached in {len(run.actions)} steps", *space.cuts])
            self.findings[goal] = Finding(verdict, reason, run=run)
            self._settle(is_failure=False)

    def _settle(self, is_failure: bool) -> None:
        is_settled = is_failure or all(goal in self.findings for goal in self.request.goals)
        if is_settled and not self.request.is_drawn:
            self.ending, self.why = Ending.STOPPED, "the search stopped at a failure"

    def _end(self, ending: Ending, why: str) -> None:
        if not self.is_stopped:
            self.ending, self.why = ending, why

    def exhaust(self, error: BaseException) -> None:
        self._end(Ending.EXHAUSTED, self.request.why_exhausted(error, self.states))

    def cut(self, max_states: int) -> None:
        is_full, depth = self.states >= max_states, self.request.max_depth
        self._end(Ending.CUT, f"the first {self.states:,} states" if is_full else f"up to depth {depth}")

    @property
    def is_stopped(self) -> bool:
        return self.ending is Ending.STOPPED

    @property
    def has_graph(self) -> bool:
        """There is a graph only if each state that was kept has been expanded."""
        return self.ending in (Ending.COMPLETE, Ending.CUT)

    @property
    def has_failed_step(self) -> bool:
        return any(goal.form in ("step", "measure") for goal in self.findings)

    @property
    def is_partial(self) -> bool:
        return self.is_constrained or self._is_partial_within_the_constraint

    @property
    def _is_partial_within_the_constraint(self) -> bool:
        has_skipped_calls = bool(self.request.cuts) or self.has_skipped_a_pick
        return self.ending is not Ending.COMPLETE or has_skipped_calls or self.has_failed_step

    def close(self) -> dict[Goal, Finding]:
        caveats = self.request.cuts + [self.why] * (self.ending is Ending.CUT)
        if self.has_compiled_steps:
            caveats.append("compiled as it is written, which no proof rests on")
        elif self.why_not_compiled:
            caveats.append("searched in CPython, which assumes determinism")
        caveats += ["only the first picks of a free choice"] * self.has_skipped_a_pick
        caveats += ["within the constraint"] * self.is_constrained
        return {
            goal: self.findings.get(goal) or self._without_counterexample(goal, caveats)
            for goal in self.request.goals
        }

    def _without_counterexample(self, goal: Goal, caveats: list[str]) -> Finding:
        if self.ending in (Ending.EXHAUSTED, Ending.STOPPED):
            return Finding(Verdict.UNKNOWN, self.why)
        if self.has_failed_step:
            return Finding(Verdict.UNKNOWN, "the search could not go past a step that fails")
        if goal.form == "reachable":
            if caveats:
                return Finding(Verdict.UNKNOWN, f"not reached in a partial search: {'; '.join(caveats)}")
            return Finding(Verdict.REFUTED, f"true in none of the {self.states:,} reachable states")
        if goal.is_liveness and self._is_partial_within_the_constraint:
            return Finding(Verdict.UNKNOWN, f"no lasso in a partial search: {'; '.join(caveats)}")
        notes = [*caveats, *(self.request.space(goal).cuts if goal.form != "step" and goal.subject else ())]
        notes += self.doubts.get(goal, ())
        is_idle = goal.form == "step" and goal.subject is not None and not self.fired.get(goal.subject.name)
        remarks = [
            *notes,
            *["it never fires"] * is_idle,
            *([_on_fairness(self.request.claim)] if goal.is_liveness else ()),
        ]
        return Finding(Verdict.BOUNDED if notes else Verdict.PROVED, "; ".join(remarks) or None)


def _on_fairness(claim: MachineClaim) -> str:
    """What a verdict on whole runs rests on."""
    kinds = []
    for kind in ("weak", "strong"):
        if names := [each.name for each in claim.operations if claim.fairness(each.function) == kind]:
            kinds.append(f"{kind} fairness of {', '.join(names)}")
    fairness = f"under {', and '.join(kinds)}" if kinds else "with no fairness"
    return f"{fairness}; runs do not stutter: they go on while anything is enabled"
