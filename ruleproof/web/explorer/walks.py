"""Follows a route through a machine under its contracts, as far as the spec now allows.

A step is written as a saved trace writes it, in Python's notation, unless it says that it `is_typed`.
"""

from __future__ import annotations

import contextlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruleproof.driver.tasks import Address
from ruleproof.language.errors import NotExecutable, RuleproofError, suggestion
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.literals import write
from ruleproof.runtime.violations import Violation
from ruleproof.web.explorer import changes, inspecting
from ruleproof.web.explorer.notation import PYTHON, Notation, notation_of
from ruleproof.web.explorer.starts import own_start, starts_of
from ruleproof.web.explorer.successors import Successor, successor_for
from ruleproof.web.messages import Json, Message

_IDENTITY = ("operation", "arguments", "state", "returned")


class Route(NamedTuple):
    address: Address
    start: str | None
    """The text of the initial state. By default it is the first on offer."""
    is_start_typed: bool
    steps: Sequence[Json]
    at: int
    """The page looks at the state after so many of the steps."""


@dataclass
class Walk:
    claim: MachineClaim
    notation: Notation
    states: list[Any]
    steps: list[Json] = field(default_factory=list)
    """The steps that led to the states after the first."""
    failure: Successor | None = None
    """The step after those, if it fails."""
    refusal: str | None = None
    """Why the step after those cannot be taken."""


_last: list[Walk] = []


def read_action(walk: Walk, state: Any, step: Message) -> Action:
    claim = walk.claim
    if (text := step.optional("move", str)) is not None and isinstance(claim.machine, Game):
        return claim.machine.read_move(claim.private(state), text)
    operations, name = {each.name: each for each in claim.operations}, step.get("operation", str)
    if name not in operations:
        hint = suggestion(name[:60], map(walk.notation.name, operations))
        raise RuleproofError(f"{walk.notation.name(claim.name)} has no operation {name[:60]}. {hint}")
    given, types = step.optional("arguments", dict) or {}, operations[name].parameters
    if len(given) != len(types):
        parameters = ", ".join(map(walk.notation.name, types))
        raise RuleproofError(f"{walk.notation.name(name)} takes ({parameters})")
    if given.keys() != types.keys():  # A parameter has been renamed.
        given = dict(zip(types, given.values(), strict=True))
    notation = walk.notation if step.optional("is_typed", bool) else PYTHON
    arguments = (notation.read(Message(given).get(key, str), each) for key, each in types.items())
    return Action(operations[name].function, tuple(arguments))


def _enabled_action(walk: Walk, state: Any, step: Message) -> Action:
    """Reads a step, and refuses it with the type or the precondition that it breaks."""
    claim, notation = walk.claim, walk.notation
    try:
        action = read_action(walk, state, step)
        operation = claim.operation_of(action)
        for (name, expected), value in zip(operation.parameters.items(), action.arguments, strict=True):
            monitor.monitored(monitor.require_type, value, expected, notation.name(name))
            monitor.monitored(monitor.check_deeply, value)
    except (ValueError, Violation) as error:
        raise RuleproofError(notation.placed(str(error))) from None
    try:
        rule = inspecting.unmet_precondition(claim, state, operation, action.arguments)
    except (Exception, NotExecutable):
        return action  # The step itself shows how the precondition fails.
    if rule is not None:
        raise RuleproofError(f'{notation.move(claim, state, action)} is not enabled: it requires "{rule}"')
    return action


def _successor(walk: Walk, step: Json) -> Successor:
    before, message = walk.states[-1], Message(step)
    return successor_for(walk.claim, before, _enabled_action(walk, before, message), message, walk.notation)


def _effect(claim: MachineClaim, successor: Successor) -> list[int]:
    """The operation's place in the list, and checksums of the state that it gives and of the other names."""
    names = [each.name for each in claim.operations]
    del names[place := names.index(successor.step["operation"])]
    return [place, *(zlib.crc32(write(each).encode(errors="replace")) for each in (successor.after, names))]


def _renamed(walk: Walk, step: Json) -> Successor | None:
    """An operation that is gone has been renamed if the one in its place gives the state that it gave.

    The same save may have changed that state. It is then enough that no other name has changed.
    """
    names = [each.name for each in walk.claim.operations]
    match step.get("effect"):
        case [int(place), state, others] if step.get("operation") not in names and 0 <= place < len(names):
            with contextlib.suppress(RuleproofError):
                found = _successor(walk, step | {"operation": names[place]})
                _, new_state, new_others = _effect(walk.claim, found)
                return found if new_state == state or new_others == others else None
    return None


def wrong_result(before: Any, error: BaseException) -> list[Any]:
    """The state that a failing step has given, if it came so far."""
    return [culprit] if type(culprit := getattr(error, "culprit", None)) is type(before) else []


def _extend(walk: Walk, step: Json) -> None:
    before = walk.states[-1]
    successor = _renamed(walk, step) or _successor(walk, step)
    after = [successor.after] if successor.error is None else wrong_result(before, successor.error)
    with monitor.unchecked():
        successor.step["changes"] = changes.in_brief(before, after[0], walk.notation) if after else None
        successor.step["effect"] = _effect(walk.claim, successor)
    if successor.error is None:
        walk.states.append(successor.after)
        walk.steps.append(successor.step)
    else:
        walk.failure = successor


def _start(claim: MachineClaim, route: Route, notation: Notation) -> Any:
    """A start that the spec has lost gives way to the first on offer."""
    starts = starts_of(claim)
    if route.start is None or (route.start in starts and not route.is_start_typed):
        return starts[route.start or next(iter(starts))]
    try:
        return own_start(claim, route.start, notation if route.is_start_typed else PYTHON)
    except RuleproofError as error:
        if route.is_start_typed:
            raise RuleproofError(f"that is no start: {error}") from None
    return next(iter(starts.values()))


def followed(route: Route) -> Walk:
    """What the route shares with the one before it is not taken again."""
    if not isinstance(claim := route.address.open(), MachineClaim):
        raise RuleproofError(f"{route.address.claim.name} is not a machine")
    earlier = _last[0] if _last and _last[0].claim is claim else None
    notation = earlier.notation if earlier else notation_of(route.address)
    walk = Walk(claim, notation, [_start(claim, route, notation)])
    if earlier and write(earlier.states[0]) == write(walk.states[0]):
        for step, known, after in zip(route.steps, earlier.steps, earlier.states[1:], strict=False):
            if step.get("is_typed") or any(step.get(key) != known.get(key) for key in _IDENTITY):
                break
            walk.steps.append(known)
            walk.states.append(after)
    _last[:] = [walk]
    try:
        for step in route.steps[len(walk.steps) :]:
            if walk.failure is None:
                _extend(walk, step)
    except RuleproofError as error:
        walk.refusal = str(error)
    return walk
