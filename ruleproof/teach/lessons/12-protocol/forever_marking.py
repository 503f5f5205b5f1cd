from endless import START, Event, LongGame, step, the_boards_agree
from forever import what_we_know

from ruleproof import Nat1, theorem


@theorem
def start() -> bool:
    """`what_we_know` is false at the start.

    Hint: Nothing is in the post yet, and Bob has played no move.
    """
    return bool(what_we_know(START))


@theorem
def goal(game: LongGame) -> bool:
    """`what_we_know` is true of this game, in which the boards do not agree.

    Hint: Keep `the_boards_agree` as one part of it.
    """
    return not what_we_know(game) or the_boards_agree(game)


@theorem
def upkeep(game: LongGame, event: Event, number: Nat1) -> bool:
    """`what_we_know` is true of this game, and false after this event.

    Hint: Could the messages of this game really have been sent? If not, rule them out.
    """
    return not what_we_know(game) or bool(what_we_know(step(game, event, number)))
