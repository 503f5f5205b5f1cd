"""Shows values and moves the way the spec itself does, where it has a way."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from ruleproof.declarations.schemas.model import LIBRARIES, package_of
from ruleproof.declarations.types.classes import is_record
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.literals import write
from ruleproof.runtime.monitor import unchecked
from ruleproof.verdicts import Picture

_MOST_PICTURES = 40


def _own_text(show: Callable[..., object], *values: Any) -> str | None:
    """The value may be the very one that breaks an invariant, so nothing is checked and nothing may raise."""
    try:
        with unchecked():
            return str(show(*values))
    except Exception:
        return None


def _has_own_str(value: object) -> bool:
    show = inspect.unwrap(type(value).__str__)
    return is_record(type(value)) and show is not object.__str__ and package_of(show) not in LIBRARIES


def _game_of(value: Any, machines: Sequence[MachineClaim]) -> Game[Any] | None:
    owners = (claim.machine for claim in machines if type(value) is type(claim.initials[0]))
    return next((machine for machine in owners if isinstance(machine, Game)), None)


def drawing_of(value: Any, machines: Sequence[MachineClaim]) -> str | None:
    if (game := _game_of(value, machines)) is not None:
        return _own_text(game.draw_text, value)
    return _own_text(str, value) if _has_own_str(value) else None


def pictures_of(
    captioned: Sequence[tuple[str, Any]], machines: Sequence[MachineClaim]
) -> tuple[Picture, ...]:
    pictures = []
    for caption, value in captioned[-_MOST_PICTURES:]:
        game = _game_of(value, machines)
        if svg := game and game.draw_svg and _own_text(game.draw_svg, value):
            pictures.append(Picture(caption, svg, is_svg=True))
        elif text := drawing_of(value, machines):
            pictures.append(Picture(caption, text, is_svg=False))
    return tuple(pictures)


def move_text(claim: MachineClaim, state: Any, action: Action) -> str:
    operation = claim.operation_of(action)
    if isinstance(claim.machine, Game) and (text := _own_text(claim.machine.write_move, state, action)):
        return text
    shown = [
        (_has_own_str(value) and _own_text(str, value)) or f"{name}={write(value)}"
        for name, value in zip(operation.parameters, action.arguments, strict=True)
    ]
    return f"{operation.name}({', '.join(shown)})"
