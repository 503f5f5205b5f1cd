"""Walks through a machine under its contracts. A step is written as a saved trace writes it."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, NamedTuple

from ruleproof.declarations.types.classes import is_record
from ruleproof.driver.counterexamples.drawing import drawing_of, move_text, pictures_of
from ruleproof.driver.tasks import Address
from ruleproof.language.errors import NotExecutable, RuleproofError, suggestion
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import fields_of, read, write
from ruleproof.runtime.violations import Violation
from ruleproof.web.explorer import changes, inspecting
from ruleproof.web.explorer.notation import in_vdm_notation
from ruleproof.web.explorer.successors import Successor, successor_for, successors
from ruleproof.web.games.rules import picks_of
from ruleproof.web.messages import Json, Message

_MOST_STARTS_SHOWN = 200


class Route(NamedTuple):
    address: Address
    start: int
    steps: Sequence[Json]


@dataclass
class _Walk:
    claim: MachineClaim
    start: int
    states: list[Any]
    steps: list[Json] = field(default_factory=list)
    """The steps that led to the states after the first."""


_last: list[_Walk] = []


def machine_at(address: Address) -> MachineClaim:
    if not isinstance(claim := address.open(), MachineClaim):
        raise RuleproofError(f"{address.claim.name} is not a machine")
    return claim


def _action(claim: MachineClaim, state: Any, step: Message) -> Action:
    if (text := step.optional("move", str)) is not None and isinstance(claim.machine, Game):
        return claim.machine.read_move(claim.private(state), text)
    operations, name = {each.name: each for each in claim.operations}, step.get("operation", str)
    if name not in operations:
        raise RuleproofError(
            f"{claim.name} has no operation {name[:60]}. {suggestion(name[:60], operations)}"
        )
    given, types = Message(step.optional("arguments", dict) or {}), operations[name].parameters
    return Action(
        operations[name].function, tuple(read(given.get(key, str), each) for key, each in types.items())
    )


def _enabled_action(claim: MachineClaim, state: Any, step: Json) -> Action:
    """Reads a step, and refuses it with the type or the precondition that it breaks."""
    try:
        action = _action(claim, state, Message.of(step))
        operation = claim.operation_of(action)
        for (name, expected), value in zip(operation.parameters.items(), action.arguments, strict=True):
            monitor.monitored(monitor.require_type, value, expected, name)
            monitor.monitored(monitor.check_deeply, value)
    except (ValueError, Violation) as error:
        raise RuleproofError(str(error)) from None
    try:
        rule = inspecting.unmet_precondition(claim, state, operation, action.arguments)
    except (Exception, NotExecutable):
        return action  # The step itself shows how the precondition fails.
    if rule is not None:
        raise RuleproofError(f'{move_text(claim, state, action)} is not enabled: it requires "{rule}"')
    return action


def _as_state(value: Any, machines: Sequence[MachineClaim]) -> Any:
    """A record that makes up much of a game's state, as a position may, is drawn inside such a state."""
    for start in (each.initials[0] for each in machines if isinstance(each.machine, Game)):
        parts = fields_of(start) if is_dataclass(start) and is_record(type(value)) else {}
        holders = [name for name, part in parts.items() if type(part) is type(value)]
        if len(holders) == 1 and len(write(parts[holders[0]])) > len(write(start)) / 3:
            with contextlib.suppress(Exception), monitor.unchecked():
                return replace(start, **{holders[0]: value})
    return value


def picture(value: Any, machines: Sequence[MachineClaim]) -> Json | None:
    if not (pictures := pictures_of([("", _as_state(value, machines))], machines)):
        return None
    return {"svg": pictures[0].drawing if pictures[0].is_svg else None, "text": drawing_of(value, machines)}


def _followed(route: Route) -> tuple[_Walk, Successor | None]:
    """Follows the route up to the first step that fails, which is returned beside the walk."""
    claim = machine_at(route.address)
    if not 0 <= route.start < len(claim.initials):
        raise RuleproofError(f"{claim.name} has {len(claim.initials)} initial states")
    if not (_last and _last[0].claim is claim and _last[0].start == route.start):
        _last[:] = [_Walk(claim, route.start, [claim.initials[route.start]])]
    walk = _last[0]
    for at, step in enumerate(route.steps):
        if walk.steps[at : at + 1] == [step]:
            continue
        del walk.steps[at:], walk.states[at + 1 :]
        before = walk.states[at]
        successor = successor_for(claim, before, _enabled_action(claim, before, step), Message(step))
        if successor.error is not None:
            return walk, successor
        walk.states.append(successor.after)
        walk.steps.append(successor.step)
    del walk.steps[len(route.steps) :], walk.states[len(route.steps) + 1 :]
    return walk, None


def _board(game: Game[Any], state: Any, enabled: Sequence[Action]) -> Json:
    """Lists the moves that a person can make by clicking on the drawing."""
    with monitor.unchecked():
        is_open = not (game.chance and game.chance(state))
        legal = {game.write_move(state, each): picks_of(game, state, each) for each in enabled if is_open}
    return {"legal": legal}


def walked(route: Route) -> Json:
    """Returns all that the page shows of the end of a route."""
    walk, failure = _followed(route)
    claim, state, previous = walk.claim, walk.states[-1], walk.states[-2:-1]
    shown: Json = {
        "steps": list(walk.steps),
        "error": None,
        "operations": [],
        "board": None,
        "successors": [],
    }
    if failure is not None and failure.error is not None:
        culprit = getattr(failure.error, "culprit", None)
        is_result = type(culprit) is type(state)
        shown |= {
            "steps": [*walk.steps, failure.step],
            "error": describe(failure.error),
            "is_result": is_result,
        }
        state, previous = culprit if is_result else state, [state]
    else:
        shown["operations"], enabled = inspecting.operations(claim, state)
        shown["is_stuck"] = not enabled and all(each["remark"] is None for each in shown["operations"])
        if isinstance(claim.machine, Game):
            shown["board"] = _board(claim.machine, state, enabled)
    if previous and "picks" in (last := shown["steps"][-1]):
        action = _action(claim, previous[0], Message(last))
        shown["successors"] = [each.step for each in successors(claim, previous[0], action)]
    with monitor.unchecked():
        rows, text = changes.rows(state, previous), write(state)
        starts = [changes.clipped(write(each), 120) for each in claim.initials[:_MOST_STARTS_SHOWN]]
    shown |= {
        "state": changes.clipped(text),
        "rows": rows,
        "starts": starts,
        "drawing": picture(state, [claim]),
        "claims": inspecting.claims(claim, state),
    }
    return in_vdm_notation(route.address, shown)
