"""Reversi: the counts of the two players' discs change places.

{mine == a and theirs == b}
mine = mine + theirs
{after_one}
theirs = mine - theirs
{after_two}
mine = mine - theirs
{mine == b and theirs == a}
"""

from icontract import require

from ruleproof import theorem


def after_one(a: int, b: int, mine: int, theirs: int) -> bool:
    return mine == a + b and theirs == b


def after_two(a: int, b: int, mine: int, theirs: int) -> bool:
    return mine == a + b and theirs == a


@theorem
@require(lambda a, b, mine, theirs: mine == a and theirs == b)
def first_triple(a: int, b: int, mine: int, theirs: int) -> bool:
    mine = mine + theirs
    return after_one(a, b, mine, theirs)


@theorem
@require(after_one)
def second_triple(a: int, b: int, mine: int, theirs: int) -> bool:
    theirs = mine - theirs
    return after_two(a, b, mine, theirs)


@theorem
@require(after_two)
def third_triple(a: int, b: int, mine: int, theirs: int) -> bool:
    mine = mine - theirs
    return mine == b and theirs == a
