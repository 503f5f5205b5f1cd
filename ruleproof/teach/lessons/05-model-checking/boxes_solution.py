"""Dots and Boxes, on a strip of two boxes."""

from icontract import require
from strip import BOXES, EMPTY, LINES, Line, Strip, after_move, every_closed_box_is_scored

from ruleproof import Machine


@require(lambda strip, line: line not in strip.lines)
def draw(strip: Strip, line: Line) -> Strip:
    gain = 0
    for box in BOXES:
        if line in box and box <= strip.lines | {line}:
            gain += 1
    return after_move(strip, line, gain)


dots = Machine(
    initial=EMPTY,
    operations=[draw],
    invariants=[every_closed_box_is_scored],
    final=lambda strip: strip.lines == LINES,
)
