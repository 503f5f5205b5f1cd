from dataclasses import replace

from chase import endgame
from kings import START, Endgame, capture, is_over, resign, shuffle, think

from ruleproof import Machine, eventually, refuted, theorem
from ruleproof.teach.marking import insist

OPERATIONS = (think, shuffle, capture, resign)

insist(endgame.initial == START, "The machine must begin at START.")
insist(set(endgame.operations) == set(OPERATIONS), "The machine must keep the four operations of kings.py.")
insist(resign not in (*endgame.fair, *endgame.strongly_fair), "Assume nothing about `resign`.")
insist(len(set(endgame.strongly_fair)) <= 1, "Only one operation needs strong fairness. Which?")
is_final = endgame.final


@theorem
def it_stops_when_it_is_over(game: Endgame) -> bool:
    """`final=` must still be true just when the game is over."""
    return is_final is not None and bool(is_final(game)) == game.is_over


it_ends = Machine(
    initial=START,
    operations=OPERATIONS,
    final=is_over,
    properties=[eventually(is_over)],
    fair=endgame.fair,
    strongly_fair=endgame.strongly_fair,
)
"""Your assumptions still count this run as fair, and it never ends.
Hint: Which operation does the cycle neglect? Is that enabled all the time, or only now and then?"""

it_says_so = refuted(replace(it_ends, properties=endgame.properties, fair=[shuffle], strongly_fair=[]))
"""The machine must still claim that the game is eventually over."""
