from endings import Reversi, is_over, pass_the_turn, place_a_disc
from icontract import require
from passes import steps_left

from ruleproof import theorem


@theorem
def it_is_natural(game: Reversi) -> bool:
    """`steps_left` must be a natural number in this state.

    Hint: Use whole numbers, and add a constant to keep the sum from going below 0.
    """
    return isinstance(steps_left(game), int) and steps_left(game) >= 0


@theorem
@require(lambda game: not is_over(game))
def a_pass_lowers_it(game: Reversi) -> bool:
    """A pass in this state must lower `steps_left`.

    Hint: A pass raises `passes`, so subtract that.
    """
    return steps_left(pass_the_turn(game)) < steps_left(game)


@theorem
@require(lambda game: not is_over(game) and game.empty > 0)
def a_disc_lowers_it(game: Reversi) -> bool:
    """A disc that is placed in this state must lower `steps_left`.

    Hint: An empty cell must weigh more than the pass that a disc wipes out.
    """
    return steps_left(place_a_disc(game)) < steps_left(game)
