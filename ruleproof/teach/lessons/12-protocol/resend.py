"""Chess by post: every move arrives."""

from icontract import require
from postal import (
    START,
    Number,
    Post,
    after_reading,
    is_finished,
    lose_letter,
    lose_receipt,
    post_letter,
    read_receipt,
    the_boards_agree,
)

from ruleproof import Machine, eventually


def sends_a_receipt(number: Number, played: int) -> bool:
    return number > played  # Change this last.


@require(lambda game, number: number in game.letters)
def read_letter(game: Post, number: Number) -> Post:
    return after_reading(game, number, number > game.played, sends_a_receipt(number, game.played))


by_post = Machine(
    initial=START,
    operations=[post_letter, read_letter, read_receipt, lose_letter, lose_receipt],
    invariants=[the_boards_agree],
    final=is_finished,
    properties=[eventually(is_finished)],
    fair=[],  # Change these two lists first.
    strongly_fair=[],
)
