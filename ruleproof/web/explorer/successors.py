"""The successors of a state by one step. There are several where its operation makes a free choice."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.choices import MOST_SCRIPTS, all_picks
from ruleproof.runtime.literals import write
from ruleproof.web.explorer.inspecting import written
from ruleproof.web.messages import Json, Message

MOST_OFFERED = 100


class Successor(NamedTuple):
    step: Json
    """If the step made a free choice, this also has what was picked and the state that it leads to."""
    after: Any
    error: BaseException | None


def successors(
    claim: MachineClaim,
    before: Any,
    action: Action,
    preferred: tuple[str, ...] = (),
    most: int = MOST_OFFERED,
) -> Iterator[Successor]:
    """Yields one successor for each state that the step can lead to, and one more if it can fail."""
    step, seen = written(claim, before, action), set()
    for picks in all_picks(preferred, most):
        after, error = None, None
        try:
            with picks:
                after = claim.step(before, claim.operation_of(action), action.arguments)
        except (Exception, NotExecutable) as failure:
            error = failure
        if not picks.written:
            yield Successor(step, after, error)
        elif (state := None if error else write(after)) not in seen:
            seen.add(state)
            yield Successor({**step, "picks": list(picks.written), "state": state}, after, error)


def successor_for(claim: MachineClaim, before: Any, action: Action, step: Message) -> Successor:
    """Finds the successor with the step's state, which is null for a failure. The default is the first."""
    if "state" not in step.fields:
        return next(successors(claim, before, action))
    wanted, preferred = step.fields["state"], tuple(map(str, step.optional("picks", list) or ()))
    found = successors(claim, before, action, (*preferred, str(wanted)), MOST_SCRIPTS)
    fitting = (each for each in found if each.step.get("state", wanted) == wanted)
    return next(fitting, None) or next(successors(claim, before, action))
