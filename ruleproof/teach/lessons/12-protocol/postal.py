"""Given: the marking uses its own copy of this file."""

from dataclasses import dataclass, replace
from typing import Annotated

from annotated_types import Interval
from icontract import require

from ruleproof import Nat

MOVES = 3
Number = Annotated[int, Interval(ge=1, le=MOVES)]


@dataclass(frozen=True)
class Post:
    sending: Annotated[int, Interval(ge=1, le=MOVES + 1)]
    """The move that Ann is trying to get across."""
    played: Nat
    """How many moves Bob has played on his board."""
    letters: frozenset[Number]
    receipts: frozenset[Number]


START = Post(sending=1, played=0, letters=frozenset(), receipts=frozenset())


def is_finished(game: Post) -> bool:
    return game.sending > MOVES


def the_boards_agree(game: Post) -> bool:
    return game.sending - 1 <= game.played <= game.sending


@require(lambda game: not is_finished(game))
def post_letter(game: Post) -> Post:
    return replace(game, letters=game.letters | {game.sending})


@require(lambda game: game.sending in game.receipts)
def read_receipt(game: Post) -> Post:
    return replace(game, sending=game.sending + 1)


@require(lambda game, number: number in game.letters)
def lose_letter(game: Post, number: Number) -> Post:
    return replace(game, letters=game.letters - {number})


@require(lambda game, number: number in game.receipts)
def lose_receipt(game: Post, number: Number) -> Post:
    return replace(game, receipts=game.receipts - {number})


def after_reading(game: Post, number: Number, plays: bool, answers: bool) -> Post:
    receipts = game.receipts | {number} if answers else game.receipts
    return replace(game, played=game.played + 1 if plays else game.played, receipts=receipts)
