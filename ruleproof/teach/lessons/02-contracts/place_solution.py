"""Azul: one more tile on a pattern line."""

from icontract import require
from pattern import Color, PatternLine


@require(lambda line: line.count < line.size, "the line has room")
@require(lambda line, color: line.color in (None, color), "a line has one color")
def place(line: PatternLine, color: Color) -> PatternLine:
    return PatternLine(line.size, line.count + 1, color)
