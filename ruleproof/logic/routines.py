"""Calls and loops. Native code keeps them, to stay small; the SMT back end expands them.

A routine is closed: all that it needs from outside is a parameter. So no pass has to think
about bound variables, and whatever a loop does not change is computed before the loop.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ruleproof.logic.domain import Domain
from ruleproof.logic.term import Op, Term, node


@dataclass(frozen=True, eq=False)
class Routine:
    parameters: tuple[Term, ...]
    outputs: tuple[Term, ...]


def call(routine: Routine, arguments: Sequence[Term]) -> Term:
    """Each argument must lie in its parameter's domain."""
    return node(Op.CALL, tuple(arguments), routine)


def output(called: Term, number: int) -> Term:
    inner: Term = called.data.outputs[number]
    if inner.is_constant:
        return inner
    return node(Op.OUTPUT, (called,), number, None if inner.is_bool else inner.domain)


def loop(op: Op, routine: Routine, count: int, arguments: Sequence[Term]) -> Term:
    """Return a FIRST or a SUM node. The routine's first parameter is the index."""
    low, high, _ = routine.outputs[0].domain
    domain = Domain(0, count) if op is Op.FIRST else Domain(count * low, count * high)
    return node(op, tuple(arguments), (routine, count), domain)
