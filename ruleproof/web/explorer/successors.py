"""The successors of a state by one step. There are several where its operation makes a free choice."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.outcomes import NO_RESULT, Outcome, outcome_of_step
from ruleproof.runtime.choices import MOST_SCRIPTS, all_picks
from ruleproof.runtime.literals import write
from ruleproof.web.explorer.changes import clipped
from ruleproof.web.explorer.inspecting import written
from ruleproof.web.explorer.notation import Notation
from ruleproof.web.messages import Json, Message

MOST_OFFERED = 100
_LONGEST_RESULT = 300


class Successor(NamedTuple):
    step: Json
    """If the step made a free choice, this also has what was picked and the state that it leads to."""
    after: Any
    error: BaseException | None


def _ending(outcome: Outcome, notation: Notation) -> Json:
    if outcome.raised is not None:
        return {"raised": clipped(f"{type(outcome.raised).__name__}: {outcome.raised}".rstrip(": "))}
    if outcome.result is NO_RESULT:
        return {}
    return {"returned": clipped(notation.value(outcome.result), _LONGEST_RESULT)}


def successors(
    claim: MachineClaim,
    before: Any,
    action: Action,
    notation: Notation,
    preferred: tuple[str, ...] = (),
    most: int = MOST_OFFERED,
) -> Iterator[Successor]:
    """Yields one successor for each state and result that the step can give, and one more if it can fail."""
    call, seen = written(claim, before, action, notation), set()
    for picks in all_picks(preferred, most):
        outcome, error = Outcome(None), None
        try:
            with picks:
                outcome = outcome_of_step(claim, before, claim.operation_of(action), action.arguments)
        except (Exception, NotExecutable) as failure:
            error = failure
        step = call | _ending(outcome, notation)
        if picks.written:
            choice = clipped(", ".join(map(notation.rewritten, picks.written)), _LONGEST_RESULT)
            step |= {"picks": list(picks.written), "choice": choice}
            step["state"] = None if error else write(outcome.state)
        if (way := (step.get("state"), step.get("returned"))) not in seen:
            seen.add(way)
            yield Successor(step, outcome.state, error)


def successor_for(
    claim: MachineClaim, before: Any, action: Action, step: Message, notation: Notation
) -> Successor:
    """Finds the successor with the step's state, which is null for a failure, and with its result.

    If the spec no longer goes that way, it is the one that comes nearest to the step's picks.
    """
    if "state" not in step.fields:
        return next(successors(claim, before, action, notation))
    wanted = {key: step.fields[key] for key in step.fields.keys() & {"state", "returned"}}
    preferred = (*map(str, step.optional("picks", list) or ()), str(wanted["state"]))
    found = successors(claim, before, action, notation, preferred, MOST_SCRIPTS)
    fitting = (each for each in found if all(each.step.get(key, v) == v for key, v in wanted.items()))
    return next(fitting, None) or next(successors(claim, before, action, notation, preferred))
