"""Reversi ends, although players may pass."""

from endings import START, Reversi, is_over, pass_the_turn, place_a_disc

from ruleproof import Machine


def steps_left(game: Reversi) -> int:
    return game.empty  # Change this.


reversi = Machine(initial=START, operations=[place_a_disc, pass_the_turn], final=is_over, measure=steps_left)
