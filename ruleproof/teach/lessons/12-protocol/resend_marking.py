from postal import (
    START,
    is_finished,
    lose_letter,
    lose_receipt,
    post_letter,
    read_receipt,
    the_boards_agree,
)
from resend import by_post, read_letter

from ruleproof import Machine, eventually
from ruleproof.teach.marking import insist

OPERATIONS = (post_letter, read_letter, read_receipt, lose_letter, lose_receipt)
LOSSES = {lose_letter, lose_receipt}

insist(by_post.initial == START, "The machine must begin at START.")
insist(set(by_post.operations) == set(OPERATIONS), "The machine must keep its five operations.")
insist(the_boards_agree in by_post.invariants, "The machine must keep the invariant that it was given.")
insist(
    eventually(is_finished) in by_post.properties, "The machine must still claim that the game is finished."
)
insist(LOSSES.isdisjoint((*by_post.fair, *by_post.strongly_fair)), "Assume nothing about losses.")
insist(post_letter not in by_post.strongly_fair, "Weak fairness is enough for one of these. Which?")


it_ends = Machine(
    initial=START,
    operations=OPERATIONS,
    final=is_finished,
    properties=[eventually(is_finished)],
    fair=by_post.fair,
    strongly_fair=by_post.strongly_fair,
)
"""Your assumptions count this run as fair, and the game is never finished.
Hint: Is an operation neglected in the cycle? If none is, Bob must answer a letter that he now ignores."""
