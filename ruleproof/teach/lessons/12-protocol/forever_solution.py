"""Chess by post: the boards agree, however long the game is."""

from endless import START, Event, LongGame, step, the_boards_agree
from icontract import require

from ruleproof import Nat1, theorem


def what_we_know(game: LongGame) -> bool:
    return (
        the_boards_agree(game)
        and all(number <= game.sending for number in game.letters)
        and all(number <= game.played for number in game.receipts)
    )


@theorem
def it_holds_at_the_start() -> bool:
    return what_we_know(START)


@theorem
@require(what_we_know)
def every_step_keeps_it(game: LongGame, event: Event, number: Nat1) -> bool:
    return what_we_know(step(game, event, number))


@theorem
@require(what_we_know)
def it_is_enough(game: LongGame) -> bool:
    return the_boards_agree(game)
