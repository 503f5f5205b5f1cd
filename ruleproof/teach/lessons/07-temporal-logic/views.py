"""Given: the marking uses its own copy of this file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

from icontract import require

from ruleproof import Machine, always


@dataclass(frozen=True)
class View:
    white_to_move: bool
    in_check: bool
    king_at_home: bool
    may_castle: bool


START = View(white_to_move=True, in_check=False, king_at_home=True, may_castle=True)


@require(lambda view: view.white_to_move)
def white_moves(view: View, piece: Literal["king", "rook", "other"]) -> View:
    return View(
        white_to_move=False,
        in_check=False,
        king_at_home=view.king_at_home != (piece == "king"),
        may_castle=view.may_castle and piece == "other",
    )


@require(lambda view: not view.white_to_move)
def black_moves(view: View, gives_check: bool) -> View:
    return replace(view, white_to_move=True, in_check=gives_check)


def is_whites_turn(view: View) -> bool:
    return view.white_to_move


def is_in_check(view: View) -> bool:
    return view.in_check


def is_safe(view: View) -> bool:
    return not view.in_check


def is_at_home(view: View) -> bool:
    return view.king_at_home


def has_the_right(view: View) -> bool:
    return view.may_castle


def has_lost_the_right(view: View) -> bool:
    return not view.may_castle


def whenever(predicate: Callable[[View], bool], formula: Any) -> Any:
    """At each moment at which the predicate is true, so is the formula."""
    return always(formula | (lambda view: not predicate(view)))


def jump_to(view: View, other: View) -> View:
    return other


def same_on_all_runs(x: Any, y: Any) -> Machine[View]:
    """A machine that has every sequence of views as a run, and claims that the two formulas agree on each."""
    views = [View(*fields) for fields in product((False, True), repeat=4)]
    return Machine(initial=views, operations=[jump_to], properties=[(x & y) | (~x & ~y)])
