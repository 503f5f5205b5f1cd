"""The results for a machine: by search, then by induction for what that leaves open; or by random runs."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import replace

from ruleproof.budget import SECOND, Budget, Deadline
from ruleproof.driver.counterexamples.replay import NotReproduced, confirm_witness, replay_run
from ruleproof.driver.counterexamples.shrinking import shortened
from ruleproof.driver.tasks import Answer, Command, Task, blank_result, goals_for
from ruleproof.engines.findings import Finding
from ruleproof.language.machines import SomeStates
from ruleproof.project.claims.machines import Goal, MachineClaim, Run
from ruleproof.verdicts import Engine, Exploration, Result, Verdict

Row = tuple[Result, Goal | None]

_RUNS = {Command.TEST: 100, Command.VERIFY: 25}
_FOR_RUNS = {Command.TEST: 60 * SECOND, Command.VERIFY: 10 * SECOND}
_FOR_SHORTENING = 3.0
_SHARE_FOR_SEARCHING = 0.8
_FOR_INDUCTION_AFTER_SEARCHING = 15.0
_INDUCTIVE_FORMS = ("step", "always", "measure")


class MachineDecision:
    def __init__(
        self, task: Task, claim: MachineClaim, deadline: Deadline, report: Callable[[int], None]
    ) -> None:
        self.task, self.claim, self.deadline, self.report = task, claim, deadline, report
        self.command, self.is_fault = task.command, task.address.fault is not None
        self.depth = claim.machine.max_depth if task.options.max_depth is None else task.options.max_depth
        self.findings: dict[Goal, Finding] = {}
        self.is_by_offer = False
        self.lacks_starts = isinstance(claim.machine.initial, SomeStates)
        self.by_induction: set[Goal] = set()
        self.explorations: list[Exploration] = []

    def answer(self) -> Answer:
        if self.task.is_stateful:
            rows = [self._played()]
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

    def _blank(self, goal: Goal | None = None) -> Result:
        return blank_result(self.task.address, self.claim, self.command, goal)

    def _played(self) -> Row:
        from ruleproof.engines.sample.stateful import sample_machine

        finding, goal, fired = sample_machine(
            self.claim, _RUNS[self.command], _FOR_RUNS[self.command], self.deadline, self.task.options.seed
        )
        row = replace(self._blank(), fired=fired)
        if goal is None or finding.run is None:
            return replace(row, verdict=finding.verdict, reason=finding.reason), None
        run = shortened(self.claim, goal, finding.run, Budget(self.deadline, _FOR_SHORTENING * SECOND))
        row = row if self.is_fault else replace(row, claim=goal.claim)
        return self._confirmed(goal, row, replace(finding, run=run)), goal

    def _as_a_whole(self) -> Row:
        """One row for a machine that must fail somewhere. What is meant to fail anyway shows no fault."""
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
        return row if self.is_fault else replace(row, claim="all its claims"), None

    def _rows(self, goals: list[Goal]) -> list[Row]:
        start = self.claim.goals[0]
        if invalid := list(itertools.islice(self.claim.invalid_initials(), 1)):
            self.findings = dict.fromkeys(goals, Finding(Verdict.UNKNOWN, "an initial state is not valid"))
            self.findings[start] = Finding(Verdict.REFUTED, run=Run(invalid[0]))
        else:
            if start in goals:
                self.findings[start] = Finding(Verdict.PROVED)
            if self.command is not Command.PROVE:
                self._search([goal for goal in goals if goal not in self.findings])
            if self.command is not Command.CHECK:
                self._induct(goals)
        rows: list[Row] = []
        for goal in filter(self.findings.__contains__, self.claim.goals):
            row = (
                replace(self._blank(goal), engine=Engine.SMT)
                if goal in self.by_induction
                else self._blank(goal)
            )
            rows.append((self._confirmed(goal, row, self.findings[goal]), goal))
        return rows

    def _search(self, goals: list[Goal]) -> None:
        from ruleproof.engines.explore.request import Request
        from ruleproof.engines.explore.search import explore

        share = _SHARE_FOR_SEARCHING if self.command is Command.VERIFY else 1
        deadline = self.deadline.within(share * self.deadline.left)
        options = self.task.options
        request = Request(
            self.claim,
            goals,
            Budget(deadline),
            options.max_states,
            self.depth,
            self.report,
            options.resources,
            is_drawn=options.is_drawn and not self.is_fault,
        )
        outcome, self.is_by_offer = explore(request), request.is_by_offer
        self.findings |= outcome.findings
        if outcome.exploration is not None and not self.is_fault:
            self.explorations.append(outcome.exploration)

    def _induct(self, goals: list[Goal]) -> None:
        decided = {goal: each.verdict for goal, each in self.findings.items() if each.verdict.is_final}
        has_failed = any(each is Verdict.REFUTED and not goal.meant_to_fail for goal, each in decided.items())
        undecided = [goal for goal in goals if goal.form in _INDUCTIVE_FORMS and goal not in decided]
        # An operation with that many arguments is left to its own contract's claim, which can be split.
        if has_failed or all(goal.form == "step" and self.is_by_offer for goal in undecided):
            return
        from ruleproof.engines.prove.k_induction import prove_machine

        seconds = _FOR_INDUCTION_AFTER_SEARCHING if self.command is Command.VERIFY else self.deadline.left
        for goal, finding in prove_machine(
            self.claim, undecided, self.deadline.within(seconds), self.depth
        ).items():
            if (
                goal not in self.findings
                or self._confirmed(goal, self._blank(goal), finding).verdict.is_final
            ):
                self.findings[goal] = finding
                self.by_induction.add(goal)

    def _confirmed(self, goal: Goal, row: Result, finding: Finding) -> Result:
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
            finding = Finding(weaker, "; ".join(filter(None, [finding.reason, note])))
        return replace(row, verdict=finding.verdict, reason=finding.reason)
