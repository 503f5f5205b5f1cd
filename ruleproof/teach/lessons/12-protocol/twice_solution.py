"""Chess by post: no move is played twice."""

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

from ruleproof import Machine


def is_new(number: Number, played: int) -> bool:
    return number == played + 1


@require(lambda game, number: number in game.letters)
def read_letter(game: Post, number: Number) -> Post:
    plays = is_new(number, game.played)
    return after_reading(game, number, plays, answers=plays)


by_post = Machine(
    initial=START,
    operations=[post_letter, read_letter, read_receipt, lose_letter, lose_receipt],
    invariants=[the_boards_agree],
    final=is_finished,
)
