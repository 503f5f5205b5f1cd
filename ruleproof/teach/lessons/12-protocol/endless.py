"""Given: the marking uses its own copy of this file.

The protocol of postal.py, with the mended Bob, for a game of any length.
"""

from dataclasses import dataclass, replace
from typing import Literal

from ruleproof import Nat, Nat1

Event = Literal["post letter", "read letter", "read receipt", "lose letter", "lose receipt"]


@dataclass(frozen=True)
class LongGame:
    sending: Nat1
    played: Nat
    letters: frozenset[Nat1]
    receipts: frozenset[Nat1]


START = LongGame(sending=1, played=0, letters=frozenset(), receipts=frozenset())


def the_boards_agree(game: LongGame) -> bool:
    return game.sending - 1 <= game.played <= game.sending


def step(game: LongGame, event: Event, number: Nat1) -> LongGame:
    """An event that cannot happen changes nothing."""
    if event == "post letter":
        return replace(game, letters=game.letters | {game.sending})
    if event == "read letter" and number in game.letters:
        played = game.played + 1 if number > game.played else game.played
        return replace(game, played=played, receipts=game.receipts | {number})
    if event == "read receipt" and game.sending in game.receipts:
        return replace(game, sending=game.sending + 1)
    if event == "lose letter":
        return replace(game, letters=game.letters - {number})
    if event == "lose receipt":
        return replace(game, receipts=game.receipts - {number})
    return game
