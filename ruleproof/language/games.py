"""A game: a machine with players, an outcome, a notation and a drawing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ruleproof.language.machines import Machine, Operation

S = TypeVar("S")


@dataclass(frozen=True)
class Action:
    """One move: an operation, and its arguments after the state."""

    operation: Operation
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """How a game ended. A draw has no winners."""

    winners: tuple[str, ...]
    reason: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Game(Machine[S]):
    """A machine that can be shown and played. The readers raise `ValueError` for bad text."""

    players: Sequence[str]
    to_move: Callable[[S], str]
    outcome: Callable[[S], Outcome | None]
    """`None` while the game goes on. Without `final=`, this also says which states are final."""
    read_move: Callable[[S, str], Action]
    write_move: Callable[[S, Action], str]
    read_position: Callable[[str], S]
    write_position: Callable[[S], str]
    draw_text: Callable[[S], str]
    draw_svg: Callable[[S], str] | None = None
    scores: Callable[[S], Mapping[str, int]] | None = None
    moves: Callable[[S], Iterable[Action]] | None = None
    """The enabled moves, for a game where trying every argument of every operation is slow."""
