"""Checkers: does the chase of the last king end?"""

from kings import START, capture, is_over, resign, shuffle, think

from ruleproof import Machine, eventually

endgame = Machine(
    initial=START,
    operations=[think, shuffle, capture, resign],
    final=is_over,
    properties=[eventually(is_over)],
    fair=[shuffle],
    strongly_fair=[capture],
)
