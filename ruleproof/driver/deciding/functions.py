"""The result for a contract or a theorem: proved if possible, else tested, and replayed if it fails."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Deadline
from ruleproof.declarations.types.annotations import inferred_fields
from ruleproof.declarations.types.model import Record
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call
from ruleproof.driver.tasks import Command, Task, blank_result
from ruleproof.engines.findings import Finding
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.verdicts import Engine, Kind, Result, Verdict


def decide_function(task: Task, claim: FunctionClaim, deadline: Deadline) -> Result:
    engine, finding = _find(task, claim, deadline)
    row = replace(blank_result(task.address, claim, task.command), engine=engine)
    if finding.arguments is None:
        notes = [finding.reason, *(_guesses(claim) if finding.verdict.strength > 0 else ())]
        return replace(row, verdict=finding.verdict, reason="; ".join(filter(None, notes)) or None)
    machines, reason = task.address.open_machines(), None
    try:
        failure = replay_call(claim, finding.arguments, machines, finding.picks)
    except NotReproduced as problem:
        return problem.result(row)
    if machines and row.kind is Kind.CONTRACT and not row.expects_refutation:
        from ruleproof.driver.deciding.reachability import with_reachability

        patience = deadline.within(deadline.left / 2)
        failure, reason = with_reachability(claim, finding.arguments, failure, machines, patience)
    keeps_claim = row.kind is Kind.THEOREM or task.address.fault is not None
    return replace(failure.result(row, keeps_claim=keeps_claim), reason=reason)


def _guesses(claim: FunctionClaim) -> list[str]:
    """The types that the verdict rests on, and that the spec does not state."""
    parts = dict.fromkeys(part for each in claim.parameters.values() for part in each.walk())
    records = (each for each in parts if isinstance(each, Record))
    found = [f"{each}.{name}: {kind}" for each in records for name, kind in inferred_fields(each).items()]
    stated = claim.declaration.parameter_types
    found += [
        f"{name}: {kind}" for name, kind in claim.parameters.items() if name not in (*stated, claim.receiver)
    ]
    return [f"with the inferred types {', '.join(found)}"] * bool(found)


def _find(task: Task, claim: FunctionClaim, deadline: Deadline) -> tuple[Engine, Finding]:
    if claim.why_untyped is not None:
        return Engine.SAMPLE if task.command is Command.TEST else Engine.SMT, Finding(
            Verdict.UNSUPPORTED, claim.why_untyped
        )
    if task.command is Command.TEST:
        return Engine.SAMPLE, _sampled(task, claim, deadline)
    from ruleproof.engines.prove.functions import prove_function

    proof = prove_function(claim, deadline, task.share)
    if task.command is Command.VERIFY and proof.verdict is Verdict.UNSUPPORTED:
        sampled = _sampled(task, claim, deadline)
        if sampled.verdict in (Verdict.TESTED, Verdict.REFUTED):
            return Engine.SAMPLE, replace(sampled, reason=f"{sampled.reason}; not proved: {proof.reason}")
    return Engine.SMT, proof


def _sampled(task: Task, claim: FunctionClaim, deadline: Deadline) -> Finding:
    from ruleproof.engines.sample.functions import sample_function

    return sample_function(claim, task.address.open_machines(), deadline, task.options.seed)
