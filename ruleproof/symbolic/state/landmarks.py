"""Landmarks: the points at which a proof by induction stops running code, and takes something for granted.

They bear on no verdict. When a proof fails, those on the way to the failure say which values to show.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.loops import Loop
from ruleproof.logic import Term
from ruleproof.symbolic.state.flow import Flow
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Value


class Stage(Enum):
    ENTRY = auto()
    ROUND = auto()
    """A round starts, just after the invariant."""
    EXIT = auto()


class InLoop(NamedTuple):
    stage: Stage
    scope: Scope
    node: Loop


class AssumedCall(NamedTuple):
    """A call of which only the contracts are known."""

    declaration: Declaration
    arguments: Mapping[str, Value]
    result: Value


class Conjunction(NamedTuple):
    """A loop invariant `a and b and …`, with the truth of each part that was evaluated."""

    parts: list[tuple[ast.expr, Term]]


@contextmanager
def around_loop(flow: Flow, scope: Scope, node: Loop) -> Iterator[None]:
    """Mark the entry of a loop, and each jump out of it."""
    mark = len(flow.escapes)
    flow.mark(InLoop(Stage.ENTRY, scope, node))
    try:
        yield
    finally:
        for each in flow.escapes[mark:]:
            flow.mark(InLoop(Stage.EXIT, scope, node), each)


def start_round(flow: Flow, scope: Scope, node: Loop) -> None:
    flow.mark(InLoop(Stage.ROUND, scope, node))
