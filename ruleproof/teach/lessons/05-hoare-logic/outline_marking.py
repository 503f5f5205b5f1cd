from outline import after_one, after_two

from ruleproof import theorem


@theorem
def first(a: int, b: int) -> bool:
    """With these counts at the start, `after_one` is false after the first statement.

    Hint: The first statement changes only `mine`.
    """
    return bool(after_one(a, b, a + b, b))


@theorem
def second(a: int, b: int, mine: int, theirs: int) -> bool:
    """`after_one` is true here, so `after_two` must be true after the second statement.

    Hint: Say in `after_one` what both variables hold.
    """
    return not after_one(a, b, mine, theirs) or bool(after_two(a, b, mine, mine - theirs))


@theorem
def third(a: int, b: int, mine: int, theirs: int) -> bool:
    """`after_two` is true here, but the third statement does not leave the counts swapped.

    Hint: Say in `after_two` what both variables hold.
    """
    return not after_two(a, b, mine, theirs) or (mine - theirs, theirs) == (b, a)
