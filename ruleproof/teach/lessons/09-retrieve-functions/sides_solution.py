"""Reversi: a program that knows no colors, and the rule book that it follows."""

from colors import START, Score, Tally, move, rule_book

from ruleproof import Machine, refines


def retrieve(tally: Tally) -> Score:
    theirs = tally.discs - tally.mine
    return Score(tally.mine, theirs, "black") if tally.discs % 2 == 0 else Score(theirs, tally.mine, "white")


program = Machine(
    initial=START, operations=[move], final=lambda _: True, properties=[refines(rule_book, by=retrieve)]
)
