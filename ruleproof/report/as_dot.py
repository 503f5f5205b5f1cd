"""The state graphs of a report, for Graphviz."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from ruleproof.driver.session import Report
from ruleproof.escaping import printable
from ruleproof.language.errors import RuleproofError
from ruleproof.verdicts import MOST_DRAWN_STATES, Diagram, Exploration

_WIDEST_LABEL = 44


def _quoted(*lines: str) -> str:
    escaped = (
        printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'


def _graph(name: str, diagram: Diagram) -> Iterator[str]:
    yield f"digraph {_quoted(name)} {{"
    yield '  node [shape=box, style=rounded, fontname="monospace", fontsize=10];'
    yield '  edge [fontname="monospace", fontsize=9];'
    for number, state in enumerate(diagram.states):
        label = _quoted(*textwrap.wrap(state, _WIDEST_LABEL))
        yield f"  {number} [label={label}{', peripheries=2' * (number < diagram.starts)}];"
    if any(target is None for _, _, target in diagram.arrows):
        yield '  beyond [label="beyond the limit", style=dashed];'
    for source, move, target in diagram.arrows:
        yield f"  {source} -> {'beyond' if target is None else target} [label={_quoted(move)}];"
    yield "}"


def _why_not(each: Exploration) -> str:
    if each.states > MOST_DRAWN_STATES:
        return f"it has more than {MOST_DRAWN_STATES:,} states; use --set, --max-states or --max-depth"
    return "its search did not finish"


def as_dot(report: Report) -> str:
    for each in report.explorations:
        if each.diagram is None:
            raise RuleproofError(f"{each.name} cannot be drawn: {_why_not(each)}")
    if not report.explorations:
        raise RuleproofError("no machine was searched, so there is no graph to draw")
    return "\n".join(
        line for each in report.explorations if each.diagram for line in _graph(each.name, each.diagram)
    )
