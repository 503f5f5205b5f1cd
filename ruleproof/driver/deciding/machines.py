"""The results for a machine: by search, then by induction for what that leaves open; or by random runs."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable
from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.driver.counterexamples.replay import NotReproduced, confirm_witness, replay_run
from ruleproof.driver.counterexamples.shrinking import shortened
from ruleproof.driver.deciding.random_runs import tested_at_random
from ruleproof.driver.tasks import Answer, Command, Task, blank_result, goals_for
from ruleproof.engines.findings import Finding
from ruleproof.escaping import printable
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.claims.premises import of_machine
from ruleproof.solvers.options import SHORT
from ruleproof.verdicts import Engine, Exploration, Result, Verdict, resting_on

Row = tuple[Result, Goal | None]

_TIMEOUT_FOR_SEARCHING = 0.8
"""The clock ends a search at this part of the timeout, so that induction can still give a verdict."""


class MachineDecision:
    def __init__(
        self, task: Task, claim: MachineClaim, budget: Budget, report: Callable[[int], None]
    ) -> None:
        self.task, self.claim, self.budget, self.report = task, claim, budget, report
        self.command, self.is_fault = task.command, task.address.fault is not None
        self.depth = claim.machine.max_depth if task.options.max_depth is None else task.options.max_depth
        self.lacks_starts = claim.lacks_starts
        self.explorations: list[Exploration] = []

    def answer(self) -> Answer:
        if self.task.is_stateful:
            rows = [self._sampled()]
        elif self.claim.meant_to_fail or self.is_fault:
            rows = [self._as_a_whole()]
        else:
            rows = self._rows(goals_for(self.claim, self.command))
        replays = {
            at: (self.task.address, (goal.form, goal.claim))
            for at, (row, goal) in enumerate(rows)
            if row.counterexample is not None and goal is not None
        }
        explorations = tuple(
            replace(each, constants=rows[0][0].constants, complete=each.complete and not self.lacks_starts)
            for each in self.explorations
        )
        return Answer(tuple(row for row, _ in rows), explorations, dict(replays))

    def blank(self, goal: Goal | None = None) -> Result:
        return blank_result(self.task.address, self.claim, self.command, goal)

    def _sampled(self) -> Row:
        finding, tally = tested_at_random(self.task, self.claim, self.budget, self.replays)
        row = replace(self.blank(), fired=dict(tally.fired))
        for goal, run in tally.failures.items():
            return self.refuted(goal, row if self.is_fault else replace(row, claim=goal.claim), run), goal
        assumes = tuple(sorted(finding.assuming(of_machine(self.claim)).assumes))
        return replace(row, verdict=finding.verdict, reason=finding.reason, assumes=assumes), None

    def replays(self, goal: Goal, run: Run) -> bool:
        return self.confirmed(goal, self.blank(goal), Finding(Verdict.REFUTED, run=run)).verdict.is_final

    def refuted(self, goal: Goal, row: Result, run: Run) -> Result:
        """Return the row for a random run that fails, once that has been shortened and replayed."""
        run = shortened(self.claim, goal, run, self.budget.part(SHORT))
        return self.confirmed(goal, row, Finding(Verdict.REFUTED, run=run))

    def _as_a_whole(self) -> Row:
        """Return the one row of a machine that must fail. A goal that fails anyway detects no fault."""
        wanted = goals_for(self.claim, self.command)
        goals = [goal for goal in self.claim.goals if goal.form == "step" or goal in wanted]
        rows = self._rows([goal for goal in goals if not (self.is_fault and goal.meant_to_fail)])
        row, goal = min(
            rows[::-1], key=lambda pair: (pair[0].verdict is not Verdict.REFUTED, pair[0].verdict.strength)
        )
        if row.verdict is Verdict.REFUTED:
            return row, goal
        if self.command is Command.PROVE and row.verdict is Verdict.PROVED:
            row = replace(row, verdict=Verdict.UNKNOWN, reason="no step or invariant fails; try `check`")
        row = resting_on(row, (each for each, _ in rows))
        return row if self.is_fault else replace(row, claim="all its claims"), None

    def _rows(self, goals: list[Goal]) -> list[Row]:
        start = self.claim.goals[0]
        if invalid := list(itertools.islice(self.claim.invalid_initials(), 1)):
            findings = dict.fromkeys(goals, Finding(Verdict.UNKNOWN, "an initial state is not valid"))
            findings[start] = Finding(Verdict.REFUTED, run=Run(invalid[0]))
        else:
            findings = {start: Finding(Verdict.PROVED)} if start in goals else {}
            decide = self._proved if self.command is Command.PROVE else self._searched
            findings |= decide([goal for goal in goals if goal not in findings])
        decided = filter(findings.__contains__, self.claim.goals)
        return [(self.confirmed(goal, self.blank(goal), findings[goal]), goal) for goal in decided]

    def _inductive(self, goals: list[Goal]) -> list[Goal]:
        return [goal for goal in goals if goal in self.claim.inductive_goals]

    def _proved(self, goals: list[Goal]) -> dict[Goal, Finding]:
        from ruleproof.engines.prove.k_induction import prove_machine

        goals = self._inductive(goals)
        return prove_machine(self.claim, goals, self.budget, self.depth) if goals else {}

    def _searched(self, goals: list[Goal]) -> dict[Goal, Finding]:
        from ruleproof.driver.deciding.search_then_induct import search_then_induct
        from ruleproof.engines.explore.request import Request

        options, deadline, inducts = self.task.options, self.budget.deadline, self.command is Command.VERIFY
        if inducts:
            deadline = deadline.within(_TIMEOUT_FOR_SEARCHING * deadline.left)
        request = Request(
            self.claim,
            goals,
            Budget(deadline, effort=self.budget.effort),
            options.max_states,
            self.depth,
            self.report,
            options.resources,
            is_drawn=options.is_drawn and not self.is_fault,
            announce=self._announce,
        )

        def for_induction(undecided: list[Goal]) -> list[Goal]:
            found = self._inductive(undecided) if inducts else []
            # An operation with too many arguments is left to its contract's claim, which can be split.
            return [] if all(goal.form == "step" and request.uses_offered_moves for goal in found) else found

        def is_final(goal: Goal, finding: Finding) -> bool:
            return self.confirmed(goal, self.blank(goal), finding).verdict.is_final

        outcome = search_then_induct(request, self.budget, for_induction, is_final)
        if outcome.exploration is not None and not self.is_fault:
            self.explorations.append(outcome.exploration)
        return outcome.findings

    def _announce(self, why: str) -> None:
        """A search in CPython may take minutes, and its results would say only then what to change."""
        if not self.is_fault:
            text = printable(f"{self.claim.name} is not compiled, so its search is slow: {why}")
            print("\r\x1b[K" * sys.stderr.isatty() + text, file=sys.stderr, flush=True)

    def confirmed(self, goal: Goal, row: Result, finding: Finding) -> Result:
        """Return the row with the finding's verdict, once any run in the finding has been replayed."""
        if finding.strategies:
            row = replace(row, engine=Engine.SMT, strategies=tuple(sorted(finding.strategies)))
        try:
            if finding.run is not None and finding.verdict is Verdict.REFUTED:
                failure = replay_run(self.claim, goal, finding.run)
                if failure.has_raised and goal.meant_to_fail:  # That is not the way it was meant to fail.
                    row = replace(row, expects_refutation=False)
                return failure.result(row, keeps_claim=self.is_fault)
            if finding.run is not None:
                confirm_witness(self.claim, goal, finding.run)
        except NotReproduced as problem:
            return problem.result(row)
        if self.lacks_starts and finding.run is None and finding.verdict is not Verdict.UNSUPPORTED:
            weaker = (
                Verdict.BOUNDED if finding.verdict.strength >= Verdict.BOUNDED.strength else Verdict.UNKNOWN
            )
            count = len(self.claim.initials)
            note = f"from {count:,} small initial state{'s' * (count != 1)}"
            finding = (
                Finding(weaker, finding.reason, failed_check=finding.failed_check)
                .noting(note)
                .assuming(finding.assumes)
            )
        premises = () if goal.form == "initial" else of_machine(self.claim, goal)
        assumes = tuple(sorted(finding.assuming(premises).assumes))
        return replace(
            row,
            verdict=finding.verdict,
            reason=finding.reason,
            assumes=assumes,
            failed_check=finding.failed_check,
        )
