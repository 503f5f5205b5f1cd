"""Which locks a call holds. To take one of those again would wait for ever, so that must not go unseen.

Only `with` takes a lock, so it is held while its statement is evaluated. That is noted as the running of a
contract is, so that a summary which takes a lock is not used then.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import Enum, auto
from typing import Any

from ruleproof.declarations.types.locks import THREAD_LOCKS, is_an_input
from ruleproof.symbolic.state.assumptions import Cut
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.values import Refusal

UNCONTENDED = (
    "each lock is free when the call starts, and no other thread or task runs while the call needs it"
)
_DISTINCT = Cut("a lock among the inputs is no other lock that the call holds at the same time")


class _Inside(Enum):
    A_LOCK, THE_LOCK_OF_AN_INPUT, A_TASK = auto(), auto(), auto()


@contextmanager
def _noting(ev: Evaluator, *keys: object) -> Iterator[None]:
    new = set(keys) - ev.contracts.suspended
    ev.contracts.suspended |= new
    try:
        yield
    finally:
        ev.contracts.suspended -= new


def as_a_task(ev: Evaluator) -> AbstractContextManager[None]:
    """What is evaluated in here takes turns with other tasks of the same call, which may hold locks."""
    return _noting(ev, _Inside.A_TASK)


def may_be_locked_out(ev: Evaluator) -> bool:
    """Whether a callee may find a lock taken. Its own claim assumes that none is, and so does not apply."""
    return ev.contracts.is_suspended(_Inside.A_LOCK) or ev.contracts.is_suspended(_Inside.A_TASK)


def hold(ev: Evaluator, lock: Any, action: Thunk) -> None:
    ev.assumptions.assume(UNCONTENDED)
    if type(lock) is THREAD_LOCKS[threading.RLock]:
        action()
        return
    is_inside, is_given = ev.contracts.is_suspended, is_an_input(lock)
    if is_inside(lock):
        raise Refusal("this lock is held already, so the call would wait for ever; use an RLock")
    if is_inside(_Inside.A_TASK):
        raise Refusal("a lock in a task of `gather` is not modelled, since the tasks may wait for each other")
    if is_inside(_Inside.A_LOCK if is_given else _Inside.THE_LOCK_OF_AN_INPUT):
        ev.assumptions.assume(_DISTINCT)
    with _noting(ev, lock, _Inside.A_LOCK, *[_Inside.THE_LOCK_OF_AN_INPUT] * is_given):
        action()
