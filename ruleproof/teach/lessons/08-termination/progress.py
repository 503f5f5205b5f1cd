"""Given: the marking uses its own copy of this file."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from ruleproof import Nat


@dataclass(frozen=True)
class Position:
    quiet: Annotated[int, Interval(ge=0, le=80)]
    """The moves since the last capture, or the last step of a man."""
    rows_to_go: Nat
    """How far the men are from being crowned, all added up."""
    pieces: Nat


def is_a_capture(before: Position, after: Position) -> bool:
    """In some countries a man may capture backward, so this says nothing of `rows_to_go`."""
    return after.pieces < before.pieces and after.quiet == 0


def is_a_step_of_a_man(before: Position, after: Position) -> bool:
    return after == Position(0, after.rows_to_go, before.pieces) and after.rows_to_go < before.rows_to_go


def is_a_step_of_a_king(before: Position, after: Position) -> bool:
    is_same = (after.rows_to_go, after.pieces) == (before.rows_to_go, before.pieces)
    return is_same and after.quiet == before.quiet + 1


def is_a_move(before: Position, after: Position) -> bool:
    is_a_step = is_a_step_of_a_man(before, after) or is_a_step_of_a_king(before, after)
    return is_a_step or is_a_capture(before, after)
