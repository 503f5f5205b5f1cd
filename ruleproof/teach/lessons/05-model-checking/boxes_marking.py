from boxes import dots, draw
from strip import EMPTY, LINES, Line, Strip, after_move, closed_boxes, every_closed_box_is_scored

from ruleproof import Machine
from ruleproof.teach.marking import insist, requires

insist(dots.initial == EMPTY, "The machine must begin at EMPTY.")
insist(set(dots.operations) == {draw}, "The machine must have the one operation `draw`.")
insist(
    every_closed_box_is_scored in dots.invariants, "The machine must keep the invariant that it was given."
)
allows, is_final = requires(draw), dots.final


def right_move(strip: Strip, line: Line) -> Strip:
    if line in strip.lines:
        return strip
    return after_move(strip, line, closed_boxes(strip.lines | {line}) - closed_boxes(strip.lines))


def it_draws_by_the_rules(strip: Strip, line: Line) -> bool:
    if line in strip.lines:
        return not allows(strip, line)
    return draw(strip, line) == right_move(strip, line)


def it_stops_at_the_end(strip: Strip) -> bool:
    return is_final is not None and bool(is_final(strip)) == (strip.lines == LINES)


moves = Machine(initial=EMPTY, operations=[right_move], invariants=[it_draws_by_the_rules])
"""`draw` must allow just the lines that are not drawn, and score the boxes that each closes.
Hint: The line in the middle can close both boxes."""

ends = Machine(initial=EMPTY, operations=[right_move], invariants=[it_stops_at_the_end])
"""`final=` must be true when all lines are drawn, and not before.
Hint: Compare `strip.lines` with `LINES`."""
