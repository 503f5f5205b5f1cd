from grid import LINES, Cell
from noughts import blocks_every_line, has_a_line

from ruleproof import theorem


@theorem
def the_right_wins(marks: frozenset[Cell]) -> bool:
    """`has_a_line` is wrong about these marks.

    Hint: One line is enough, but it needs all its cells.
    """
    return bool(has_a_line(marks)) == any(frozenset(line) <= marks for line in LINES)


@theorem
def the_right_blocks(marks: frozenset[Cell]) -> bool:
    """`blocks_every_line` is wrong about these marks.

    Hint: One cell of a line is enough, but every line needs one.
    """
    return bool(blocks_every_line(marks)) == all(frozenset(line) & marks for line in LINES)
