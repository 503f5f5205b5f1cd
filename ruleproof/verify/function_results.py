"""The result for a contract or a theorem: proved if possible, else tested, and replayed if it fails."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.language.deadline import Deadline
from ruleproof.language.verdicts import Engine, Kind, Result, Verdict
from ruleproof.project.claims import FunctionClaim
from ruleproof.project.findings import Finding
from ruleproof.verify.replaying import NotReproduced, replay_call
from ruleproof.verify.tasks import Command, Task, blank_result


def decide_function(task: Task, claim: FunctionClaim, deadline: Deadline) -> Result:
    engine, finding = _find(task, claim, deadline)
    row = replace(blank_result(task.address, claim, task.command), engine=engine)
    if finding.arguments is None:
        return replace(row, verdict=finding.verdict, reason=finding.reason)
    machines, reason = task.address.open_machines(), None
    try:
        failure = replay_call(claim, finding.arguments, machines, finding.picks)
    except NotReproduced as problem:
        return problem.result(row)
    if machines and row.kind is Kind.CONTRACT and not row.expects_refutation:
        from ruleproof.verify.reaching import with_reachability

        patience = deadline.within(deadline.left / 2)
        failure, reason = with_reachability(claim, finding.arguments, failure, machines, patience)
    keeps_claim = row.kind is Kind.THEOREM or task.address.fault is not None
    return replace(failure.result(row, keeps_claim=keeps_claim), reason=reason)


def _find(task: Task, claim: FunctionClaim, deadline: Deadline) -> tuple[Engine, Finding]:
    if task.command is Command.TEST:
        return Engine.SAMPLE, _sampled(task, claim, deadline)
    from ruleproof.engines.smt.functions import prove_function

    proof = prove_function(claim, deadline, task.share)
    if task.command is Command.VERIFY and proof.verdict is Verdict.UNSUPPORTED:
        sampled = _sampled(task, claim, deadline)
        if sampled.verdict in (Verdict.TESTED, Verdict.REFUTED):
            return Engine.SAMPLE, replace(sampled, reason=f"{sampled.reason}; not proved: {proof.reason}")
    return Engine.SMT, proof


def _sampled(task: Task, claim: FunctionClaim, deadline: Deadline) -> Finding:
    from ruleproof.engines.sample.functions import sample_function

    return sample_function(claim, task.address.open_machines(), deadline, task.options.seed)
