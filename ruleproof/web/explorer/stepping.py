"""All that the page shows of one state of a walk."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.driver.counterexamples.drawing import drawing_of, pictures_of
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.literals import fields_of, write
from ruleproof.web.explorer import changes, evaluating, inspecting
from ruleproof.web.explorer.starts import starts_of
from ruleproof.web.explorer.successors import successors
from ruleproof.web.explorer.walks import Route, Walk, followed, read_action, wrong_result
from ruleproof.web.games.rules import picks_of
from ruleproof.web.messages import Json, Message

_MOST_STARTS_SHOWN, _LONGEST_START = 200, 200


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


def _board(game: Game[Any], state: Any, enabled: Sequence[Action]) -> Json:
    """Lists the moves that a person can make by clicking on the drawing."""
    with monitor.unchecked():
        is_open = not (game.chance and game.chance(state))
        legal = {game.write_move(state, each): picks_of(game, state, each) for each in enabled if is_open}
    return {"legal": legal}


def _starts(walk: Walk) -> Json:
    offered = dict(itertools.islice(starts_of(walk.claim).items(), _MOST_STARTS_SHOWN))
    offered.setdefault(start := write(walk.states[0]), walk.states[0])
    labels = (changes.clipped(walk.notation.value(each), _LONGEST_START) for each in offered.values())
    return {
        "start": start,
        "starts": list(zip(offered, labels, strict=True)),
        "start_type": walk.notation.type(walk.claim.state_type) if walk.claim.lacks_starts else None,
    }


def _ways_on(walk: Walk, state: Any) -> Json:
    claim = walk.claim
    operations, enabled = inspecting.operations(claim, state, walk.notation)
    is_stuck = not enabled and all(each["is_complete"] for each in operations)
    return {
        "operations": operations,
        "is_stuck": is_stuck,
        "is_final": is_stuck and evaluating.is_final(claim, state),
        "board": _board(claim.machine, state, enabled) if isinstance(claim.machine, Game) else None,
    }


def walked(route: Route, about: evaluating.Instance | None) -> Json:
    """Its `steps` are those of the route that still replay."""
    walk = followed(route)
    claim, notation = walk.claim, walk.notation
    steps = [*walk.steps, *([walk.failure.step | {"fails": True}] if walk.failure else [])]
    at = min(route.at, len(steps))
    shown: Json = {"steps": steps, "at": at, "refusal": walk.refusal, "failure": None, "successors": []}
    previous = walk.states[at - 1 : at] if at else []
    if at > len(walk.steps) and walk.failure and (error := walk.failure.error):
        results = wrong_result(previous[0], error)
        state = (results or previous)[0]
        shown |= {"failure": notation.failure(error), "is_result": bool(results), "operations": []}
    else:
        state = walk.states[at]
        shown |= _ways_on(walk, state)
    if at and "picks" in steps[at - 1]:
        action = read_action(walk, previous[0], Message(steps[at - 1]))
        shown["successors"] = [each.step for each in successors(claim, previous[0], action, notation)]
    with monitor.unchecked():
        shown |= {"rows": changes.rows(state, previous, notation), **_starts(walk)}
    return shown | {
        "drawing": picture(state, [claim]),
        "claims": evaluating.claims(claim, state, notation, about),
    }
