"""In a worker: the ways that one step can go. There are several where its operation makes a free choice."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.choices import MOST_SCRIPTS, all_picks
from ruleproof.runtime.literals import write
from ruleproof.web.inspecting import written
from ruleproof.web.messages import Json, Message

MOST_OFFERED = 100


class Way(NamedTuple):
    step: Json
    """It also says what was picked and where that leads, if there was a choice."""
    after: Any
    error: BaseException | None


def ways(
    claim: MachineClaim,
    before: Any,
    action: Action,
    preferred: tuple[str, ...] = (),
    most: int = MOST_OFFERED,
) -> Iterator[Way]:
    """One for each state that the step can lead to, and one if it can fail."""
    step, seen = written(claim, before, action), set()
    for picks in all_picks(preferred, most):
        after, error = None, None
        try:
            with picks:
                after = claim.step(before, claim.operation_of(action), action.arguments)
        except (Exception, NotExecutable) as failure:
            error = failure
        if not picks.written:
            yield Way(step, after, error)
        elif (state := None if error else write(after)) not in seen:
            seen.add(state)
            yield Way({**step, "picks": list(picks.written), "state": state}, after, error)


def way_of(claim: MachineClaim, before: Any, action: Action, step: Message) -> Way:
    """The one that the step names by its state, which is null for the way that fails. Else the first."""
    if "state" not in step.fields:
        return next(ways(claim, before, action))
    wanted, preferred = step.fields["state"], tuple(map(str, step.optional("picks", list) or ()))
    found = ways(claim, before, action, (*preferred, str(wanted)), MOST_SCRIPTS)
    fitting = (each for each in found if each.step.get("state", wanted) == wanted)
    return next(fitting, None) or next(ways(claim, before, action))
