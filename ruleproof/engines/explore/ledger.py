"""What a search has found so far, and what that means for each goal once it ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from ruleproof.budget import Deadline
from ruleproof.engines.findings import Finding
from ruleproof.engines.resources import Resources
from ruleproof.language.games import Game
from ruleproof.project.claims.machines import Goal, MachineClaim, OverState, Run
from ruleproof.symbolic.arguments import ArgumentSpace, argument_space, own_arguments, ranging
from ruleproof.symbolic.values import Refusal
from ruleproof.verdicts import Verdict

_MOST_TRIED = 5000


class Ending(Enum):
    COMPLETE = auto()
    CUT = auto()
    """A limit on states or depth."""
    EXHAUSTED = auto()
    """Time or memory."""
    STOPPED = auto()
    """At a failure, or because every goal is decided."""


class Observation(NamedTuple):
    goal: Goal | None
    subject: OverState
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Request:
    claim: MachineClaim
    goals: Sequence[Goal]
    deadline: Deadline
    max_states: int | None = None
    max_depth: int | None = None
    report: Callable[[int], None] = lambda states: None
    resources: Resources = field(default_factory=Resources)
    keeps_graph: bool = False
    is_drawn: bool = False
    """Then the search goes on past failures, so that the picture is whole."""
    is_optional: bool = False
    """There is another way to the answer, so this runs only natively, and only if it compiles in time."""
    start: Sequence[Any] = ()
    """In place of the machine's initial states."""
    halts: OverState | None = None
    """Where this is true, nothing is enabled."""
    numbers: Sequence[OverState] = ()
    """Functions to observe in each state, before those of the goals."""

    @property
    def initials(self) -> Sequence[Any]:
        return self.start or self.claim.initials

    @property
    def needs_graph(self) -> bool:
        return self.keeps_graph or self.is_drawn or any(goal.is_liveness for goal in self.goals)

    @cached_property
    def observations(self) -> list[Observation]:
        """After the numbers: for each row of each liveness goal, its cause if any, and its effect."""
        return [Observation(None, each, ()) for each in self.numbers] + [
            Observation(goal, predicate, own_arguments(goal, predicate, row))
            for goal in self.goals
            if goal.is_liveness
            for row in self.space(goal)
            for predicate in filter(None, (goal.cause, goal.subject))
        ]

    def space(self, goal: Goal) -> ArgumentSpace:
        return argument_space(self.claim, ranging(goal))

    @cached_property
    def is_by_offer(self) -> bool:
        """Whether a game's `moves=` is taken at its word: the arguments are too many to try each.

        Where they are merely many, that is done only if a depth makes the verdict `bounded` anyway.
        """
        machine = self.claim.machine
        if not (isinstance(machine, Game) and machine.moves is not None):
            return False
        try:
            count = sum(self.space(goal).count for goal in self.steps)
        except Refusal:
            return True
        return count > _MOST_TRIED and not (self.max_depth is None and machine.max_depth is None)

    @property
    def cuts(self) -> list[str]:
        """Which calls are not tried."""
        if self.is_by_offer:
            return ["the moves that moves= offers"]
        return [cut for goal in self.steps for cut in self.space(goal).cuts]

    @property
    def steps(self) -> list[Goal]:
        """Every operation is explored, whether or not its step is among the goals."""
        return self.claim.steps

    def of_form(self, *forms: str) -> list[Goal]:
        return [goal for goal in self.goals if goal.form in forms]


@dataclass
class Ledger:
    request: Request
    findings: dict[Goal, Finding] = field(default_factory=dict)
    reached: dict[Goal, set[int]] = field(default_factory=dict)
    """For `reachable`: the positions of the arguments that have a witness."""
    is_stopped: bool = False
    has_skipped_a_step: bool = False
    """One that fails, beyond the depth that was asked for."""
    has_skipped_a_pick: bool = False
    states: int = 0
    depth: int = 0
    fired: dict[str, int] = field(default_factory=dict)
    ending: Ending = Ending.COMPLETE
    why: str = ""

    def fail(self, goal: Goal, run: Run) -> None:
        if goal.form == "deadlock" and self.request.cuts:
            tried = "; ".join(self.request.cuts)
            reason = f"after {len(run.actions)} steps nothing is enabled, but only {tried} was tried"
            self.findings[goal] = Finding(Verdict.UNKNOWN, reason)
            self._settle(is_failure=False)
        else:
            self.findings[goal] = Finding(Verdict.REFUTED, run=run)
            self._settle(is_failure=not goal.meant_to_fail)

    def reach(self, goal: Goal, position: int, trace: Callable[[], Run]) -> None:
        self.reached.setdefault(goal, set()).add(position)
        space = self.request.space(goal)
        if len(self.reached[goal]) == space.count:
            run = trace()
            steps = f"reached in {len(run.actions)} steps"
            self.findings[goal] = Finding(
                Verdict.BOUNDED if space.cuts else Verdict.PROVED, "; ".join([steps, *space.cuts]), run=run
            )
            self._settle(is_failure=False)

    def _settle(self, is_failure: bool) -> None:
        is_settled = is_failure or all(goal in self.findings for goal in self.request.goals)
        if is_settled and not self.request.is_drawn:
            self.is_stopped, self.ending, self.why = True, Ending.STOPPED, "the search stopped at a failure"

    def end(self, ending: Ending, why: str) -> None:
        if not self.is_stopped:
            self.ending, self.why = ending, why

    def run_out_of_time(self) -> None:
        self.end(Ending.EXHAUSTED, f"{self.request.deadline.excuse} (stopped at {self.states:,} states)")

    def run_out_of_memory(self) -> None:
        self.end(Ending.EXHAUSTED, self.request.resources.out_of_memory(self.states))

    @property
    def has_failed_step(self) -> bool:
        return any(goal.form in ("step", "measure") for goal in self.findings)

    @property
    def is_partial(self) -> bool:
        is_thinned = bool(self.request.cuts) or self.has_skipped_a_pick
        return self.ending is not Ending.COMPLETE or is_thinned or self.has_failed_step

    def cut(self, *, is_by_states: bool) -> None:
        self.end(
            Ending.CUT,
            f"the first {self.states:,} states" if is_by_states else f"up to depth {self.request.max_depth}",
        )

    def tally(self, counts: Iterable[tuple[str, int]]) -> None:
        for name, count in counts:
            self.fired[name] = self.fired.get(name, 0) + count

    def close(self, assumption: str | None) -> dict[Goal, Finding]:
        caveats = [
            each for each in (*self.request.cuts, self.ending is Ending.CUT and self.why, assumption) if each
        ]
        caveats += ["only the first picks of a free choice"] * self.has_skipped_a_pick
        return {
            goal: self.findings.get(goal) or self._undisturbed(goal, caveats) for goal in self.request.goals
        }

    def _undisturbed(self, goal: Goal, caveats: list[str]) -> Finding:
        if self.ending in (Ending.EXHAUSTED, Ending.STOPPED):
            return Finding(Verdict.UNKNOWN, self.why)
        if self.has_failed_step:
            return Finding(Verdict.UNKNOWN, "the search could not go past a step that fails")
        if goal.form == "reachable":
            if caveats:
                return Finding(Verdict.UNKNOWN, f"not reached in a partial search: {'; '.join(caveats)}")
            return Finding(Verdict.REFUTED, f"true in none of the {self.states:,} reachable states")
        if goal.is_liveness and self.is_partial:
            return Finding(Verdict.UNKNOWN, f"no lasso in a partial search: {'; '.join(caveats)}")
        notes = [*caveats, *(self.request.space(goal).cuts if goal.form != "step" and goal.subject else ())]
        is_idle = goal.form == "step" and goal.subject is not None and not self.fired.get(goal.subject.name)
        remarks = [*notes, *["it never fires"] * is_idle]
        return Finding(Verdict.BOUNDED if notes else Verdict.PROVED, "; ".join(remarks) or None)
