"""The graph around the present state of a walk: of single states, or of groups with one value of a field."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ruleproof.graphs import reachable
from ruleproof.runtime import monitor
from ruleproof.runtime.literals import write
from ruleproof.web import limits
from ruleproof.web.explorer import layout
from ruleproof.web.explorer.changes import clipped, parts_of
from ruleproof.web.explorer.labels import LONGEST_LINE, by_differences, by_fields, of_group
from ruleproof.web.explorer.notation import Notation
from ruleproof.web.explorer.state_space import StateSpace
from ruleproof.web.explorer.walks import Route, Walk, followed
from ruleproof.web.messages import Json

_SECONDS = 2
"""The search from the start has so much processor time, and so has that around the present state."""
_MOST_FIELDS = 80
_LETTER, _LINE, _MARGIN = 7.3, 15, 8
"""The sizes of the page's text in a box."""

_last: dict[object, tuple[StateSpace, int]] = {}
"""The latest state space under its machine and its start, with the number of states searched for."""


def _space_of(walk: Walk, most: int) -> StateSpace:
    key = walk.claim, write(walk.states[0])
    space, searched = _last.get(key) or (StateSpace(walk.claim, walk.notation), 0)
    space.number(walk.states[0])
    if searched < most:
        space.search(most, _SECONDS)
    _last.clear()
    _last[key] = space, max(searched, most)
    return space


def _fields(state: Any, notation: Notation) -> dict[str, str]:
    """The text of each field, and of each part of a field."""
    outer = parts_of(state, "", notation)
    inner = {
        path: part for name, each in outer.items() for path, part in parts_of(each, name, notation).items()
    }
    return {path: notation.value(each) for path, each in (outer | inner).items()}


def _ways(space: StateSpace, trail: Sequence[int], at: int) -> dict[int, Json]:
    """How to get to each state, nearest first: back or on along the walk, or else by further steps.

    Those start from the present state if they can, so that the walk so far is kept.
    """
    ways: dict[int, Json] = {}
    for position in sorted(range(len(trail)), key=lambda each: abs(each - at)):
        ways.setdefault(trail[position], {"at": position})
    for roots in ([trail[at]], list(ways)):
        for number in reachable(roots, lambda each: space.nodes[each].steps):
            for target, steps in space.nodes[number].steps.items():
                ways.setdefault(target, {"from": number, "step": steps[0]})
    return ways


def _needed(ways: Mapping[int, Json], targets: Sequence[int]) -> dict[int, Json]:
    found = reachable(targets, lambda each: [ways[each]["from"]] if "from" in ways[each] else [])
    return {number: ways[number] for number in found}


def _arrows(space: StateSpace, box_of: Mapping[int, int]) -> dict[layout.Pair, dict[str, None]]:
    """The calls that lead from each box to each other."""
    arrows: dict[layout.Pair, dict[str, None]] = {}
    for number, box in box_of.items():
        for target, steps in space.nodes[number].steps.items():
            if target in box_of:
                arrows.setdefault((box, box_of[target]), {}).update((each["text"], None) for each in steps)
    return arrows


def _groups(space: StateSpace, nearest: Sequence[int], field: str, most: int) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for number in nearest:
        value = _fields(space.nodes[number].state, space.notation).get(field, "absent")
        if value in groups or len(groups) < most:
            groups.setdefault(value, []).append(number)
    return groups


def _drawn(space: StateSpace, members: Mapping[int, list[int]], labels: Mapping[int, list[str]]) -> Json:
    """Each box goes by the least number of its members, so that it keeps its place as the walk goes on."""
    box_of = {number: box for box, numbers in members.items() for number in numbers}
    arrows, boxes, nodes = _arrows(space, box_of), {}, list[Json]()
    for box, numbers in sorted(members.items()):
        own = [space.nodes[each] for each in numbers]
        fault = next((each.fault for each in own if each.fault), None)
        lines = [clipped(each, LONGEST_LINE) for each in labels[box]]
        lines[0] = "✗ " * bool(fault) + lines[0]
        size = _LETTER * max(map(len, lines)) + 3 * _MARGIN, _LINE * len(lines) + 2 * _MARGIN
        boxes[box] = layout.Box(*size, space.nodes[box].depth)
        is_cut = any(
            each.is_cut or not (each.is_expanded and each.steps.keys() <= box_of.keys()) for each in own
        )
        title = clipped(space.notation.value(own[0].state)) if len(own) == 1 else "\n".join(labels[box])
        nodes.append(
            {"id": box, "nearest": numbers[0], "lines": lines, "size": size, "title": title}
            | {"fault": fault, "is_cut": is_cut, "is_initial": box == 0}
        )
    placed = layout.laid_out(boxes, arrows)
    return {
        "size": placed.size,
        "nodes": [each | {"center": placed.centers[each["id"]]} for each in nodes],
        "lines": [{"ends": pair, **line._asdict()} for pair, line in placed.lines.items()],
        "arrows": [{"from": a, "to": b, "calls": list(calls)[:20]} for (a, b), calls in arrows.items()],
        "shown": len(box_of),
    }


def graph_of(route: Route, most: int, field: str | None) -> Json:
    """It has at most so many boxes. A field that the state no longer has groups nothing."""
    walk = followed(route)
    notation, at = walk.notation, min(route.at, len(walk.steps))
    with monitor.unchecked():
        fields = list(_fields(walk.states[0], notation) | _fields(walk.states[at], notation))[:_MOST_FIELDS]
    field = field if field in fields else None
    space, trail = _space_of(walk, limits.GROUPED_STATES if field else limits.GRAPH_STATES), [0]
    for step, after in zip(walk.steps, walk.states[1:], strict=True):
        trail.append(space.add_step(trail[-1], step, after))
    near = space.around(trail[at], 1 if field else most, _SECONDS)
    ways = _ways(space, trail, at)
    is_relative = False
    with monitor.unchecked():
        if field is None:
            members = {number: [number] for number in near}
            states = {number: space.nodes[number].state for number in near}
            is_relative = (fitting := by_fields(states, notation)) is None
            labels = fitting or by_differences(states, notation)
        else:
            nearest = list(dict.fromkeys([*reachable(near, lambda each: space.nodes[each].steps), *ways]))
            groups = _groups(space, nearest, field, most)
            members = {min(each): each for each in groups.values()}
            labels = {min(each): of_group(field, value, len(each)) for value, each in groups.items()}
        drawn = _drawn(space, members, labels)
    return drawn | {
        "here": next(iter(members)),
        "ways": _needed(ways, [each[0] for each in members.values()]),
        "known": len(space.nodes),
        "is_whole": not space.untried and all(each.is_expanded and not each.is_cut for each in space.nodes),
        "untried": list(space.untried),
        "is_relative": is_relative,
        "fields": fields,
        "field": field,
    }
