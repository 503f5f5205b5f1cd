"""What CPython says of an `each_step` or a `refines`, where the terms cannot tell."""

from __future__ import annotations

from functools import partial

from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.failed_induction import shown_step
from ruleproof.engines.prove.transition_system import UnrolledMachine
from ruleproof.language.errors import NotExecutable
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.runtime.choices import for_all_picks
from ruleproof.solvers.queries import Model
from ruleproof.symbolic.obligations.steps import complaint_about_start, complaint_about_step
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict


def at_the_start(claim: MachineClaim, goal: Goal) -> Finding | None:
    """None if the goal asks nothing more of the initial states."""

    def is_a_start(state: object) -> bool:
        return complaint_about_start(claim, goal, state) is None

    doubt = None
    for state in claim.initials if goal.form == "refines" else ():
        try:
            is_met = for_all_picks(partial(is_a_start, state))
        except (Refusal, NotExecutable) as refusal:
            doubt, is_met = Finding(Verdict.UNKNOWN, str(refusal)), True
        except Exception:
            is_met = False
        if not is_met:
            return Finding(Verdict.REFUTED, run=Run(state))
    return doubt


def of_an_unshown_step(machine: UnrolledMachine, goal: Goal, depth: int, model: Model) -> Finding:
    """The model's run ends with a step that is not shown to meet the goal. Only CPython can refute it."""
    system, view = machine.system, machine.seen_from(depth, model)
    states = system.concrete(view), system.concrete(machine.after(view))
    is_open = False
    try:
        is_broken = complaint_about_step(machine.claim, goal, *states) is not None
    except (Refusal, NotExecutable):
        is_broken, is_open = False, True
    except Exception:
        is_broken = True
    if is_broken:
        return Finding(Verdict.REFUTED, run=machine.run(goal, depth, model))
    [chosen] = evaluate([machine.choice], view)
    relation = machine.relations[goal][chosen]
    for path in relation.unmodelled_at(view):
        if path.is_limit and depth:
            return Finding(Verdict.BOUNDED, f"holds for {depth} steps; the limit: {path.text}")
        return Finding(Verdict.UNKNOWN if path.is_limit else Verdict.UNSUPPORTED, path.text)
    name, abstract = machine.claim.operations[chosen].name, machine.claim.abstract_of(goal).name
    if is_open:
        reason = f"no step of {abstract} was found for a call of {name}, but there are too many to try each"
        return Finding(Verdict.UNKNOWN, reason, failed_check=shown_step(machine, goal, view, is_reached=True))
    reason = f"no rule was found that picks the step of {abstract} for each call of {name}"
    return (
        Finding(Verdict.BOUNDED, f"holds for {depth} steps; {reason}")
        if depth
        else Finding(Verdict.UNKNOWN, reason)
    )
