"""The result for a contract or a theorem: proved or tested, and replayed if it fails."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ruleproof.budget import Budget
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call
from ruleproof.driver.deciding import hunting
from ruleproof.driver.tasks import DEFAULT_SLOW_TIMEOUT, DEFAULT_TIMEOUT, Answer, Command, Task, blank_result
from ruleproof.engines.findings import Finding
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.premises import inferred_types, of_function
from ruleproof.project.claims.programs import built_by
from ruleproof.runtime.arguments import shared_places, write_arguments
from ruleproof.verdicts import Engine, Kind, Result, Verdict

_EFFORT_IF_SLOW = DEFAULT_SLOW_TIMEOUT / DEFAULT_TIMEOUT


def decide_function(task: Task, claim: FunctionClaim, budget: Budget) -> Answer:
    engine, finding = _find(task, claim, budget)
    row, leads = result_for(task, claim, engine, finding, budget), tuple(map(write_arguments, finding.leads))
    return Answer((row,), replays={0: (task.address, None)} if row.counterexample else {}, leads=leads)


def result_for(task: Task, claim: FunctionClaim, engine: Engine, finding: Finding, budget: Budget) -> Result:
    row = replace(blank_result(task.address, claim, task.command), engine=engine)
    row, claim = replace(row, strategies=tuple(sorted(finding.strategies))), claim.for_tests or claim
    if finding.arguments is None:
        if finding.verdict.strength > 0 and (inferred := inferred_types(claim)):
            finding = finding.noting(f"with the inferred types {', '.join(inferred)}")
        finding = finding.noting(claim.unchecked_types if finding.verdict.strength > 0 else None)
        assumes = tuple(sorted(finding.assuming(of_function(claim)).assumes))
        return replace(
            row,
            verdict=finding.verdict,
            reason=finding.reason,
            assumes=assumes,
            failed_check=finding.failed_check,
        )
    machines, arguments = task.address.open_machines(), finding.arguments
    try:
        failure = replay_call(claim, arguments, machines, finding.picks, finding.calls)
    except NotReproduced as problem:
        return problem.result(row)
    reason = None if finding.calls else _on_sharing(arguments)
    is_plain = not (finding.calls or machines or row.expects_refutation)
    if is_plain and (reach := hunting.reached(task, claim, budget, arguments)) is not None:
        # Calls that are drawn never give one object twice, so that they miss such a failure says nothing.
        if not reach.is_possible and (reach.keeps_links or reason is None):
            return replace(row, verdict=Verdict.UNSUPPORTED, reason=reach.remark)
        reason = reason or reach.remark
        with contextlib.suppress(NotReproduced):
            if reach.calls:
                failure, reason = replay_call(claim, {}, (), reach.picks, reach.calls), None
    advice = None if row.expects_refutation else failure.advice
    if machines and row.kind is Kind.CONTRACT and not row.expects_refutation:
        from ruleproof.driver.deciding.reachability import with_reachability

        arguments = built_by(finding.calls, claim.parameters) if finding.calls else arguments
        failure, reason = with_reachability(claim, arguments, failure, machines, budget)
    keeps_claim = row.kind is Kind.THEOREM or task.address.fault is not None
    return replace(
        failure.result(row, keeps_claim=keeps_claim), reason="; ".join(filter(None, [reason, advice])) or None
    )


def _on_sharing(arguments: Mapping[str, Any]) -> str | None:
    for first, second in shared_places(arguments)[:1]:
        return f"one object is in two places; if it never is, require `{first} is not {second}`"
    return None


def _find(task: Task, claim: FunctionClaim, budget: Budget) -> tuple[Engine, Finding]:
    if task.command is Command.TEST and claim.for_tests is not None:
        return Engine.SAMPLE, sampled(task, claim, budget)
    if claim.why_untyped is not None:
        engine = Engine.SAMPLE if task.command is Command.TEST else Engine.SMT
        return engine, Finding(Verdict.UNSUPPORTED, claim.why_untyped)
    from ruleproof.engines.prove import large_inputs
    from ruleproof.engines.prove.functions import prove_function

    effort = budget.effort * (_EFFORT_IF_SLOW if claim.effort.is_slow else 1)
    hunt = partial(hunting.hunted, task, claim, budget)
    kept = hunting.seconds_for_a_search(task, claim, budget)
    deadline = budget.deadline.within(budget.deadline.left - kept) if kept else budget.deadline
    granted = [
        each
        for name in task.lemmas
        if isinstance(each := replace(task.address, claim=name).open(), FunctionClaim)
    ]
    if claim.theorem is not None and (task.is_lemma or task.address.fault):
        claim = replace(claim, is_lemma=task.is_lemma, is_direct=task.address.fault is not None)
    finding = prove_function(claim, Budget(deadline, effort=effort), task.share, hunt, granted)
    if (
        kept
        and not finding.verdict.is_final
        and (found := hunting.searched(task, claim, budget, finding)) is not None
    ):
        return Engine.SAMPLE, found
    return Engine.SAMPLE if large_inputs.NAME in finding.strategies else Engine.SMT, finding


def sampled(
    task: Task, claim: FunctionClaim, budget: Budget, leads: Sequence[Mapping[str, Any]] = ()
) -> Finding:
    from ruleproof.engines.sample.functions import sample_function

    tested = claim.for_tests or claim
    finding = sample_function(
        tested, task.address.open_machines(), budget, task.options.seed, leads, task.options.amount.runs
    )
    if tested is claim or finding.verdict is Verdict.REFUTED:
        return finding
    if finding.verdict is Verdict.TESTED:
        return replace(finding, reason=f"{finding.reason}, through {tested.subject}")
    return Finding(Verdict.UNSUPPORTED, claim.why_untyped)
