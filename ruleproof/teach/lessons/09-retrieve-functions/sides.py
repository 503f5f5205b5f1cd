"""Reversi: a program that knows no colors, and the rule book that it follows."""

from colors import START, Score, Tally, move, rule_book

from ruleproof import Machine, refines


def retrieve(tally: Tally) -> Score:
    return Score(black=tally.mine, white=tally.discs - tally.mine, to_move="black")  # Change this.


program = Machine(
    initial=START, operations=[move], final=lambda _: True, properties=[refines(rule_book, by=retrieve)]
)
