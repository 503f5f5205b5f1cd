"""Has Graphviz's `dot` place the boxes and the lines of a graph. It gets numbers, and no text of a spec."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

Point = tuple[float, float]
Pair = tuple[int, int]
_POINTS_AN_INCH = 72
_MOST_CURVED = 150
"""With more lines than this, routing them round the boxes takes seconds, so they are straight."""


class Box(NamedTuple):
    width: float
    height: float
    depth: int
    """A deeper box lies further right, and equally deep ones may share a column."""


class Line(NamedTuple):
    curve: list[Point]
    """The control points of a cubic Bézier spline."""
    tips: list[Point]
    """Each arrowhead as two points: where it leaves the curve, and its tip."""


class Layout(NamedTuple):
    size: Point
    centers: dict[int, Point]
    lines: dict[Pair, Line]
    """Two boxes share one line for both directions. The left box comes first in its key."""


def laid_out(boxes: Mapping[int, Box], arrows: Collection[Pair]) -> Layout:
    import pygraphviz

    def rightward(pair: Pair) -> Pair:
        left, right = sorted(pair, key=lambda each: (boxes[each].depth, each))
        return left, right

    pairs = sorted({rightward(each) for each in arrows if each[0] != each[1]})
    effort = {} if len(pairs) <= _MOST_CURVED else {"splines": "line", "nslimit": 1, "mclimit": 0.1}
    graph = pygraphviz.AGraph(directed=True, rankdir="LR", nodesep=0.35, ranksep=0.6, **effort)
    for number, box in sorted(boxes.items()):
        width, height = box.width / _POINTS_AN_INCH, box.height / _POINTS_AN_INCH
        graph.add_node(number, shape="box", label="", fixedsize="true", width=width, height=height)
    for left, right in pairs:
        is_forward, is_back = (left, right) in arrows, (right, left) in arrows
        direction = "both" if is_forward and is_back else "forward" if is_forward else "back"
        graph.add_edge(left, right, dir=direction, minlen=int(boxes[left].depth < boxes[right].depth))
    graph.layout("dot")
    *_, width, height = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return x, round(height - y, 1)  # Graphviz counts upwards.

    def line(text: str) -> Line:
        """The tip at the start of a spline is written `s,x,y`, and that at its end `e,x,y`."""
        curve = [point(each) for each in text.split() if each[0] not in "se"]
        tips = (each for each in text.split() if each[0] in "se")
        return Line(curve, [end for tip in tips for end in (curve[0 if tip[0] == "s" else -1], point(tip))])

    centers = {number: point(graph.get_node(number).attr["pos"]) for number in boxes}
    lines = {pair: line(graph.get_edge(*pair).attr["pos"] or "") for pair in pairs}
    graph.close()
    return Layout((width, height), centers, lines)
