"""Noughts and crosses: making a line, and stopping one."""

from grid import CELLS, LINES, Cell

from ruleproof import theorem


def has_a_line(marks: frozenset[Cell]) -> bool:
    return any(line[0] in marks for line in LINES)  # Change this.


def blocks_every_line(marks: frozenset[Cell]) -> bool:
    return 5 in marks  # Change this.


@theorem
def blocking_leaves_the_other_player_no_line(marks: frozenset[Cell]) -> bool:
    return blocks_every_line(marks) == (not has_a_line(CELLS - marks))
