"""`verify` tests whatever it has not proved, so that a limit or a timeout hides no easy failure."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from ruleproof.budget import Budget, Deadline
from ruleproof.driver.counterexamples.replay import is_in_doubt
from ruleproof.driver.deciding.functions import result_for, sampled
from ruleproof.driver.deciding.machines import MachineDecision
from ruleproof.driver.deciding.random_runs import RUNS_OF_A_TEST, simulated
from ruleproof.driver.tasks import Answer, Task, blank_result
from ruleproof.engines.findings import Finding
from ruleproof.engines.tallies import TESTABLE, Tally
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.arguments import read_arguments
from ruleproof.solvers.options import MEDIUM
from ruleproof.verdicts import Engine, Result, Verdict


def tested(task: Task, proof: Answer | str, budget: Budget) -> Answer:
    """Improve on the prover's or the search's answer. A string says why there is none."""
    claim = task.address.open()
    if isinstance(claim, FunctionClaim):
        return _for_function(task, claim, proof, budget)
    return _for_machine(MachineDecision(task, claim, budget, lambda states: None), claim, proof)


def _combined(old: Result, new: Result, *, is_enough: bool = False) -> Result:
    """Tests that pass leave a verdict as it is. One that is none becomes `tested`, if they are enough."""
    if new.verdict is Verdict.REFUTED:
        return new.noting(f"not proved: {old.reason}") if old.verdict is Verdict.UNSUPPORTED else new
    if new.verdict is not Verdict.TESTED:
        return old.left_untested(new.reason)
    if old.awaits_tests or (is_enough and old.verdict is Verdict.UNKNOWN):
        return replace(new, failed_check=old.failed_check).noting(f"not proved: {old.reason}")
    return old.noting(f"also tested on {new.reason}")


def _for_function(task: Task, claim: FunctionClaim, proof: Answer | str, budget: Budget) -> Answer:
    from ruleproof.engines.sample.functions import MAY_NEVER_END

    has_crashed = isinstance(proof, str) and proof != Deadline(task.options.timeout).reason
    if isinstance(proof, str):
        proof = Answer((replace(blank_result(task.address, claim, task.command), reason=proof),))
    if claim.for_tests is None:
        return proof
    leads = []
    for written in proof.leads:
        with contextlib.suppress(RuleproofError):
            leads.append(read_arguments(written, claim.parameters))
    [old], finding = proof.results, sampled(task, claim, budget, leads)
    new = result_for(task, claim, Engine.SAMPLE, finding, budget)
    if old.verdict is Verdict.BOUNDED and new.verdict is Verdict.TESTED:
        new = replace(new, reason=finding.reason)  # The old reason already names the inferred types.
    if new.verdict is Verdict.UNKNOWN and str(new.reason).endswith(MAY_NEVER_END):
        return proof.left_untested(str(new.reason))  # Without the guard, the worker would have been killed.
    replays = {0: (task.address, None)} if new.counterexample else {}
    row = _combined(old, new, is_enough=not (has_crashed or is_in_doubt(old)))
    return replace(proof, results=(row,), replays=dict(replays))


def _findings(decision: MachineDecision, goals: list[Goal], is_simulated: bool) -> dict[Goal, Finding]:
    """Give a finding for each goal that fails or was tested."""
    from ruleproof.engines.sample.long_runs import long_runs
    from ruleproof.engines.sample.stateful import sample_machine

    task, claim, budget = decision.task, decision.claim, decision.budget
    found = simulated(task, claim, goals, budget) if is_simulated else None
    native = found if isinstance(found, Tally) else Tally()
    failures = {goal: run for goal, run in native.failures.items() if decision.replays(goal, run)}
    plain = Tally()
    if all(goal.meant_to_fail for goal in failures):
        plain = long_runs(claim, [goal for goal in goals if goal not in failures], budget, task.options.seed)
        failures |= plain.failures
    if not (claim.offers_moves or failures):
        # These are the runs that `test` begins with. A game's own stateful test has no time for more.
        first = sample_machine(claim, RUNS_OF_A_TEST, MEDIUM, budget.deadline, task.options.seed).tally
        failures = {goal: run for goal, run in first.failures.items() if goal in goals}
    findings: dict[Goal, Finding] = {}
    for goal in goals if all(each.meant_to_fail for each in failures) else ():
        extents = [plain.extent] * (goal in plain.checked)
        extents += [f"{native.extent} in native code"] * (goal in native.checked - native.failures.keys())
        findings |= {goal: Finding(Verdict.TESTED, ", and ".join(extents))} if extents else {}
    return findings | {goal: Finding(Verdict.REFUTED, run=run) for goal, run in failures.items()}


def _for_machine(decision: MachineDecision, claim: MachineClaim, proof: Answer | str) -> Answer:
    task, is_whole = decision.task, claim.meant_to_fail or decision.is_fault
    if isinstance(proof, str):
        blanks = map(decision.blank, claim.goals[-1:] if is_whole else claim.goals)
        proof = Answer(tuple(replace(row, reason=proof) for row in blanks))
    rows, replays = list(proof.results), dict(proof.replays)
    places: dict[Goal, int] = (
        {goal: 0 for goal in claim.goals if not (decision.is_fault and goal.meant_to_fail)}
        if is_whole
        else {goal: at for at, goal in enumerate(claim.goals) if not rows[at].verdict.is_final}
    )
    if list(claim.invalid_initials()) or not any(goal.form in TESTABLE for goal in places):
        return proof
    searches = proof.explorations  # A search that was killed, or is of a fault, has left none.
    is_simulated = all(each.backend == "native" and not each.complete for each in searches)
    findings = _findings(decision, list(places), is_simulated)
    if is_whole:  # Its one row needs only one finding, which is a failure if there is any.
        findings = dict(sorted(findings.items(), key=lambda pair: pair[1].run is None)[:1])
    for goal, finding in findings.items():
        at = 0 if is_whole else claim.goals.index(goal)
        blank = rows[0] if is_whole and finding.run is None else decision.blank(goal)
        blank = replace(blank, engine=Engine.SAMPLE, strategies=())
        new = (
            decision.refuted(goal, blank, finding.run)
            if finding.run
            else decision.confirmed(goal, blank, finding)
        )
        rows[at] = _combined(rows[at], new)
        if new.counterexample is not None:
            replays[at] = task.address, (goal.form, goal.claim)
    return replace(proof, results=tuple(rows), replays=replays)
