"""The lines of Dots and Boxes, on a grid without edges."""

from dataclasses import dataclass

from icontract import invariant
from points import Point, are_swapped

from ruleproof import theorem


@invariant(lambda self: True)  # Change this condition.
@dataclass(frozen=True)
class Line:
    start: Point
    end: Point


@theorem
def no_line_is_another_reversed(a: Line, b: Line) -> bool:
    return not are_swapped((a.start, a.end), (b.start, b.end))
