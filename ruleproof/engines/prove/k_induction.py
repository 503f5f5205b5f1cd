"""A machine's goals by k-induction (Sheeran, Singh and Stålmarck), with bounded model checking as its base.

For k = 0, 1, 2, …: look for a failure exactly k steps from an initial state; then ask whether k + 1
states that meet the goals can be followed by one that does not. Goals help each other, and one
that does not go through is dropped from the hypothesis, as in Houdini. A step that fails, or that
the evaluator cannot follow, spoils every proof, since nothing is known about what comes after it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.any_size_machines import for_any_size, has_unbounded_data, has_unlisted_keys
from ruleproof.engines.prove.failed_induction import with_failed_steps
from ruleproof.engines.prove.functions import FAILURES, Callees, undecided
from ruleproof.engines.prove.relations import at_the_start, of_an_unshown_step
from ruleproof.engines.prove.transition_system import ROOM, UnrolledMachine
from ruleproof.logic import negate
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.solvers import options
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.state.events import OUTGROWN
from ruleproof.symbolic.state.limits import Limits
from ruleproof.verdicts import Verdict

_BASE, _STEP = frozenset({"bounded model checking"}), frozenset({"k-induction"})


def prove_machine(
    claim: MachineClaim,
    goals: Sequence[Goal],
    budget: Budget,
    depth: int | None = None,
    known: Sequence[Goal] = (),
) -> dict[Goal, Finding]:
    """Return findings for the goals, and for any step that fails on the way.

    `known` are steps and invariants that hold in every reachable state, though they need not be inductive.
    """
    if not has_unbounded_data(claim, goals):
        return _within_limits(claim, goals, budget, depth, ROOM, known)
    # Each attempt has the whole allowance, so that those before it weaken no verdict.
    allowance = partial(Budget, budget.deadline, budget.left, budget.effort)
    general = for_any_size(claim, [*known, *goals], budget.part(options.LONG * budget.effort))
    general = {goal: general[goal] for goal in goals}
    if all(each.verdict is Verdict.PROVED for each in general.values()):
        return general
    found = _within_limits(claim, goals, allowance(), depth, ROOM, known)
    if has_unlisted_keys(claim.state_type) and _needs_more_keys(found):
        wider = _within_limits(claim, goals, allowance(), depth, replace(ROOM, has_any_keys=True), known)
        found |= {goal: _stronger(each, found.get(goal, each)) for goal, each in wider.items()}
    return {goal: _combined(general.get(goal), each) for goal, each in found.items()}


def _needs_more_keys(findings: dict[Goal, Finding]) -> bool:
    """Whether a search with a few listed keys could not begin, or has met with another key."""
    return any(
        each.verdict is Verdict.UNSUPPORTED or OUTGROWN.text in (each.reason or "")
        for each in findings.values()
    )


def _stronger(first: Finding, second: Finding) -> Finding:
    best = max(first, second, key=lambda each: (each.verdict.is_final, each.verdict.strength))
    return (
        best
        if best.verdict.is_final
        else replace(best, failed_check=first.failed_check or second.failed_check)
    )


def _combined(general: Finding | None, bounded: Finding) -> Finding:
    if general is None or bounded.verdict.is_final:
        return bounded
    if general.verdict is Verdict.PROVED:
        return general
    # A failed check within the limits comes from a real model, and not from a candidate.
    bounded = replace(bounded, failed_check=bounded.failed_check or general.failed_check)
    return (
        bounded
        if general.reason == bounded.reason
        else bounded.noting(f"no proof for any size: {general.reason}")
    )


def _within_limits(
    claim: MachineClaim,
    goals: Sequence[Goal],
    budget: Budget,
    depth: int | None,
    limits: Limits,
    known: Sequence[Goal],
) -> dict[Goal, Finding]:
    try:
        machine = UnrolledMachine(claim, [*known, *goals], budget, limits)
    except FAILURES as failure:
        findings = dict.fromkeys(goals, undecided(failure, claim.place, budget))
    else:
        findings = _Induction(machine, goals, known).run(
            options.MOST_DEPTH if depth is None else depth, budget
        )
        findings = _discharged(findings, machine, budget)
        if any(each.verdict is Verdict.PROVED for each in findings.values()):
            evidence.note("machine", machine)
        findings = with_failed_steps(findings, machine, budget)
    return {
        goal: replace(each, strategies=_STEP if each.verdict is Verdict.PROVED else _BASE)
        for goal, each in findings.items()
    }


def _discharged(
    findings: dict[Goal, Finding], machine: UnrolledMachine, budget: Budget
) -> dict[Goal, Finding]:
    callees = Callees()
    for goal, finding in findings.items():
        try:
            findings[goal] = callees.discharge(finding, machine.callees, budget)
        except FAILURES as failure:
            findings[goal] = undecided(failure, machine.claim.place, budget)
    # The goals are one another's hypotheses, so each rests on what any of them assumes.
    assumed = machine.system.assumes(machine.broken) | callees.assumes
    return {goal: finding.assuming(assumed) for goal, finding in findings.items()}


class _Induction:
    def __init__(self, machine: UnrolledMachine, wanted: Sequence[Goal], known: Sequence[Goal]) -> None:
        self.machine, self.wanted, self.known = machine, wanted, known
        self.findings = dict.fromkeys(known, Finding(Verdict.PROVED))

    def run(self, deepest: int, budget: Budget) -> dict[Goal, Finding]:
        deeper = budget.part(options.LONG * budget.effort)
        rest: Finding | None = None
        try:
            for goal in self.machine.relations:
                if (found := at_the_start(self.machine.claim, goal)) is not None:
                    self.findings[goal] = found
            for depth in range(deepest + 1):
                allowed = deeper if depth else budget
                if (stop := self._base(depth, allowed)) is not None:
                    rest = stop
                    break
                reason = f"holds for {depth} steps, and is not {depth + 1}-inductive"
                rest = Finding(Verdict.BOUNDED, reason).noting(*self.machine.cuts)
                self._step(depth + 1, allowed)
                if all(goal in self.findings for goal in self.wanted):
                    break
        except FAILURES as failure:
            rest = rest or undecided(failure, self.machine.claim.place, budget)
        assert rest is not None
        refuted = {goal: found for goal, found in self.findings.items() if found.verdict is Verdict.REFUTED}
        return {**{goal: self.findings.get(goal, rest) for goal in self.wanted}, **refuted}

    def _open(self) -> list[Goal]:
        return [goal for goal in self.machine.broken if goal not in self.findings]

    def _base(self, depth: int, budget: Budget) -> Finding | None:
        """Look for failures at this depth. If the search must stop, return the finding for all open goals."""
        machine, frame = self.machine, self.machine.frame(depth)
        reached = logic.both(logic.any_of(machine.starts), machine.path(depth))
        while True:
            failures = {goal: frame.broken[goal] for goal in self._open()}
            model = satisfy(logic.both(reached, logic.any_of(failures.values())), budget, small=True)
            if model is None:
                break
            hits = zip(failures, evaluate(failures.values(), model), strict=True)
            goal = min((goal for goal, is_hit in hits if is_hit), key=lambda each: each.form != "always")
            self.findings[goal] = Finding(Verdict.REFUTED, run=machine.run(goal, depth, model))
            if goal.form == "step" or machine.claim.meant_to_fail:
                return Finding(Verdict.UNKNOWN, "the search stopped at a failure")
        for goal in (each for each in self._open() if each in frame.unshown):
            if (model := satisfy(logic.both(reached, frame.unshown[goal]), budget, small=True)) is not None:
                self.findings[goal] = of_an_unshown_step(machine, goal, depth, model)
                if self.findings[goal].verdict is Verdict.REFUTED and machine.claim.meant_to_fail:
                    return Finding(Verdict.UNKNOWN, "the search stopped at a failure")
        if (model := satisfy(logic.both(reached, frame.unsure), budget)) is None:
            return None
        path = machine.unmodelled_at(depth, model)
        if path.is_limit and depth:
            reason = f"holds for {depth - 1} steps; the limit: {path.text}"
            return Finding(Verdict.BOUNDED, reason)
        return Finding(Verdict.UNKNOWN if path.is_limit else Verdict.UNSUPPORTED, path.text)

    def _step(self, length: int, budget: Budget) -> None:
        """Prove the open goals that are inductive together over paths of this length."""
        if self.machine.cuts:
            return
        *earlier, last = map(self.machine.frame, range(length + 1))
        candidates = self._open()
        lemmas = [goal for goal, found in self.findings.items() if found.verdict is Verdict.PROVED]
        while any(goal in self.wanted for goal in candidates):
            assumed = [*candidates, *lemmas]
            sound = [negate(frame.is_in_doubt(goal)) for frame in earlier for goal in assumed]
            sound += [negate(frame.unsure) for frame in earlier]
            sound += [negate(last.broken[goal]) for goal in self.known]
            # The invariants are shown of the last state too, so the step from it may rest on them.
            premise = logic.all_of(last.premises[goal] for goal in assumed if goal in last.premises)
            doubts = [last.unsure]
            doubts += (
                logic.both(premise, last.is_in_doubt(goal)) if goal in last.unshown else last.broken[goal]
                for goal in candidates
            )
            model = satisfy(logic.all_of([self.machine.path(length), *sound, logic.any_of(doubts)]), budget)
            if model is None:
                proved = Finding(Verdict.PROVED, f"{length}-inductive")
                self.findings.update(dict.fromkeys(candidates, proved))
                return
            is_unsure, *hits = evaluate(doubts, model)
            broken = [goal for goal, is_hit in zip(candidates, hits, strict=True) if is_hit]
            if is_unsure or any(goal.form == "step" for goal in broken):
                return
            candidates = [goal for goal in candidates if goal not in broken]
