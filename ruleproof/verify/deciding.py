"""Carries out one task: picks the engines, and turns their findings into results.

The engines are imported late, because each brings a heavy library with it.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from ruleproof.language.deadline import Deadline
from ruleproof.language.verdicts import Engine, Exploration, Kind, Result, Verdict
from ruleproof.project.claims import FunctionClaim
from ruleproof.project.findings import Finding
from ruleproof.project.machines import Goal, MachineClaim, Run
from ruleproof.verify.replaying import Failure, NotReproduced, confirm_witness, replay_call, replay_run
from ruleproof.verify.shortening import shortened
from ruleproof.verify.tasks import Address, Answer, Command, Task, blank_result, goals_for

_RUNS = {Command.TEST: 100, Command.VERIFY: 25}
_STATEFUL_PATIENCE = {Command.TEST: 60.0, Command.VERIFY: 10.0}
_SHARE_FOR_SEARCHING = 0.8
_FOR_INDUCTION_AFTER_SEARCHING = 15.0
_FOR_SHORTENING = 3.0
_NO_LIVENESS = "liveness is not decided yet; `measure=` proves that runs end"


def decide(task: Task, report: Callable[[int], None] = lambda states: None) -> Answer:
    started, deadline = time.monotonic(), Deadline(task.options.timeout)
    answer = _Decision(task, task.address, deadline, report).answer()
    for address in task.fallbacks:
        if answer.results[0].verdict is not Verdict.REFUTED:
            other = _Decision(task, address, deadline, report).answer()
            answer = (
                other if other.results[0].verdict.strength < answer.results[0].verdict.strength else answer
            )
    seconds = time.monotonic() - started
    return replace(answer, results=tuple(replace(row, seconds=seconds) for row in answer.results))


def _not_reproduced(row: Result, problem: NotReproduced) -> Result:
    reason = f"a counterexample was found, but in CPython {problem}; a set's order or chance may be at work"
    return replace(row, verdict=Verdict.UNKNOWN, reason=reason)


class _Decision:
    def __init__(
        self, task: Task, address: Address, deadline: Deadline, report: Callable[[int], None]
    ) -> None:
        self.task, self.address, self.deadline, self.report = task, address, deadline, report
        self.command = task.command
        self.explorations: list[Exploration] = []

    def answer(self) -> Answer:
        claim = self.address.open()
        if isinstance(claim, FunctionClaim):
            rows: list[tuple[Result, Goal | None]] = [(self._function(claim), None)]
        else:
            rows = [self._stateful(claim)] if self.task.is_stateful else self._machine(claim)
        replays = {
            at: (self.address, None if goal is None else (goal.form, goal.claim))
            for at, (row, goal) in enumerate(rows)
            if row.counterexample is not None
        }
        explorations = tuple(replace(each, constants=rows[0][0].constants) for each in self.explorations)
        return Answer(tuple(row for row, _ in rows), explorations, replays)

    def _refuted(self, row: Result, failure: Failure, reason: str | None = None) -> Result:
        is_renamed = failure.claim and row.kind is not Kind.THEOREM and self.address.fault is None
        claim = failure.claim if is_renamed and failure.claim else row.claim
        return replace(
            row, verdict=Verdict.REFUTED, claim=claim, reason=reason, counterexample=failure.counterexample
        )

    def _function(self, claim: FunctionClaim) -> Result:
        row, finding = blank_result(self.address, claim, self.command), None
        if self.command is not Command.TEST:
            from ruleproof.engines.smt.functions import prove_function

            finding = prove_function(claim, self.deadline, self.task.share)
        if finding is None or (self.command is Command.VERIFY and finding.verdict is Verdict.UNSUPPORTED):
            from ruleproof.engines.sample.functions import sample_function

            sampled = sample_function(
                claim, self.address.open_machines(), self.deadline, self.task.options.seed
            )
            if finding is None or sampled.verdict in (Verdict.TESTED, Verdict.REFUTED):
                why = (
                    ""
                    if finding is None or sampled.reason is None
                    else f"; not proved, because {finding.reason}"
                )
                row, finding = (
                    replace(row, engine=Engine.SAMPLE),
                    replace(sampled, reason=sampled.reason and sampled.reason + why),
                )
        if finding.arguments is None:
            return replace(row, verdict=finding.verdict, reason=finding.reason)
        machines, reason = self.address.open_machines(), None
        try:
            failure = replay_call(claim, finding.arguments, machines)
        except NotReproduced as problem:
            return _not_reproduced(row, problem)
        if machines and row.kind is Kind.CONTRACT and not row.expects_refutation:
            from ruleproof.verify.reaching import with_reachability

            failure, reason = with_reachability(
                claim, finding.arguments, failure, machines, self.deadline.within(self.deadline.left / 2)
            )
        return self._refuted(row, failure, reason)

    def _stateful(self, claim: MachineClaim) -> tuple[Result, Goal | None]:
        from ruleproof.engines.sample.stateful import Log, sample_machine

        log, patience = Log(self.deadline), min(_STATEFUL_PATIENCE[self.command], self.deadline.left / 3)
        finding = sample_machine(claim, _RUNS[self.command], patience, log, self.task.options.seed)
        row = replace(blank_result(self.address, claim, self.command), fired=dict(log.fired))
        if log.failure is None:
            return replace(row, verdict=finding.verdict, reason=finding.reason), None
        goal, run = log.failure
        finding = replace(finding, run=shortened(claim, goal, run, self.deadline.within(_FOR_SHORTENING)))
        return self._confirmed(
            claim, goal, row if self.address.fault else replace(row, claim=goal.claim), finding
        ), goal

    def _confirmed(self, claim: MachineClaim, goal: Goal, row: Result, finding: Finding) -> Result:
        try:
            if finding.run is not None and finding.verdict is Verdict.REFUTED:
                failure = replay_run(claim, goal, finding.run)
                # A predicate that raises has not failed in the way that it was meant to.
                is_slip = failure.has_raised and goal.meant_to_fail
                return self._refuted(replace(row, expects_refutation=False) if is_slip else row, failure)
            if finding.run is not None:
                confirm_witness(claim, goal, finding.run)
        except NotReproduced as problem:
            return _not_reproduced(row, problem)
        return replace(row, verdict=finding.verdict, reason=finding.reason)

    def _machine(self, claim: MachineClaim) -> list[tuple[Result, Goal | None]]:
        must_fail = claim.meant_to_fail or self.address.fault is not None
        goals = goals_for(claim, self.command)
        if must_fail:
            own = [goal for goal in claim.goals if goal.form == "step" or goal in goals]
            goals = [goal for goal in own if claim.meant_to_fail or not goal.meant_to_fail]
        findings, engines = self._findings(claim, goals)
        rows: list[tuple[Result, Goal | None]] = []
        for goal in claim.goals:
            if goal in findings:
                row = blank_result(self.address, claim, self.command, goal)
                rows.append(
                    (
                        self._confirmed(
                            claim, goal, replace(row, engine=engines.get(goal, row.engine)), findings[goal]
                        ),
                        goal,
                    )
                )
        if must_fail:
            weakest = min(rows[::-1], key=lambda pair: pair[0].verdict.strength)
            if self.command is Command.PROVE and weakest[0].verdict is Verdict.PROVED:
                reason = "its steps and invariants hold; `check` looks at the rest"
                return [(replace(weakest[0], verdict=Verdict.UNKNOWN, reason=reason), None)]
            if weakest[0].verdict is not Verdict.REFUTED and self.address.fault is None:
                return [(replace(weakest[0], claim="all its claims"), None)]
            return [weakest]
        return rows

    def _findings(
        self, claim: MachineClaim, goals: list[Goal]
    ) -> tuple[dict[Goal, Finding], dict[Goal, Engine]]:
        start = claim.goals[0]
        for state in claim.initials:
            try:
                claim.check_state(state)
            except Exception:
                stopped = dict.fromkeys(goals, Finding(Verdict.UNKNOWN, "an initial state is not valid"))
                return {**stopped, start: Finding(Verdict.REFUTED, run=Run(state))}, {}
        findings = {goal: Finding(Verdict.UNSUPPORTED, _NO_LIVENESS) for goal in goals if goal.is_liveness}
        if start in goals:
            findings[start] = Finding(Verdict.PROVED)
        if self.command is not Command.PROVE:
            findings |= self._searched(claim, [goal for goal in goals if goal not in findings])
        has_failed = any(
            each.verdict is Verdict.REFUTED and not goal.meant_to_fail for goal, each in findings.items()
        )
        undecided = [
            g
            for g in goals
            if g.form in ("step", "always", "measure")
            and not (g in findings and findings[g].verdict.is_final)
        ]
        if self.command is Command.CHECK or has_failed or not undecided:
            return findings, {}
        from ruleproof.engines.smt.induction import prove_machine

        deadline = (
            self.deadline.within(_FOR_INDUCTION_AFTER_SEARCHING)
            if self.command is Command.VERIFY
            else self.deadline
        )
        proofs = prove_machine(claim, undecided, deadline, self._depth(claim))
        better = {
            goal: each for goal, each in proofs.items() if each.verdict.is_final or goal not in findings
        }
        return findings | better, dict.fromkeys(better, Engine.SMT)

    def _depth(self, claim: MachineClaim) -> int | None:
        asked = self.task.options.max_depth
        return claim.machine.max_depth if asked is None else asked

    def _searched(self, claim: MachineClaim, goals: list[Goal]) -> dict[Goal, Finding]:
        from ruleproof.engines.explore.ledger import Request
        from ruleproof.engines.explore.search import explore

        options, deadline = self.task.options, self.deadline
        if self.command is Command.VERIFY:
            deadline = deadline.within(_SHARE_FOR_SEARCHING * deadline.left)
        outcome = explore(
            Request(claim, goals, deadline, options.max_states, self._depth(claim), self.report)
        )
        if outcome.exploration is not None and self.address.fault is None:
            self.explorations.append(outcome.exploration)
        return outcome.findings
