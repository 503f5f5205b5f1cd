"""One step of a machine, with what the caller of the operation gets."""

from __future__ import annotations

import ast
import dataclasses
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.model import ANYTHING, Product, Type, is_none
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation, Returns
from ruleproof.runtime.monitor import MONITOR
from ruleproof.runtime.ties import may_tie, ties_as_choices

NO_RESULT = object()


class Outcome(NamedTuple):
    state: Any
    result: Any = NO_RESULT
    raised: Exception | None = None
    """An exception that the operation declares."""


@dataclass(frozen=True, eq=False)
class _Watched(Operation):
    """Keeps how its latest call has ended, of which a step gives only the next state."""

    endings: list[tuple[Any, Exception | None]] = field(default_factory=list)

    def call(self, state: Any, arguments: Sequence[Any]) -> Any:
        try:
            result = MONITOR.drain(super().call(state, arguments))
        except Exception as error:
            self.endings[:] = [(None, error)]
            raise
        self.endings[:] = [(result, None)]
        return result


@cache
def _watched(operation: Operation) -> _Watched:
    return _Watched(**{each.name: getattr(operation, each.name) for each in dataclasses.fields(operation)})


@cache
def result_type(operation: Operation) -> Type | None:
    """The type of what an operation gives beside the next state, or None if it never gives anything."""
    declared = operation.declaration.result_type
    if operation.returns is Returns.STATE or is_none(declared):
        return None
    if operation.returns is Returns.PAIR:
        rest = declared.items[1:] if isinstance(declared, Product) else (ANYTHING,)
        return rest[0] if len(rest) == 1 else Product(rest)
    if declared is ANYTHING and (node := definition_of(operation.declaration.body)) is not None:
        is_silent = not any(
            isinstance(each, ast.Return | ast.Yield) and each.value for each in ast.walk(node)
        )
        return None if is_silent else ANYTHING
    return declared


@cache
def _modules_with_ties(claim: MachineClaim) -> list[dict[str, Any]]:
    homes = (getattr(inspect.unwrap(each.function), "__globals__", {}) for each in claim.operations)
    return list(filter(may_tie, {id(each): each for each in homes}.values()))


def outcome_of(claim: MachineClaim, state: Any, operation: Operation, arguments: Sequence[Any]) -> Outcome:
    """As `outcome_of_step`, with each tie in `max` or `min` over a set as a free choice."""
    with ties_as_choices(_modules_with_ties(claim)):
        return outcome_of_step(claim, state, operation, arguments)


def outcome_of_step(
    claim: MachineClaim, state: Any, operation: Operation, arguments: Sequence[Any]
) -> Outcome:
    """It raises if the call breaks a contract or a type."""
    is_overridden = claim.override_of(operation.function, type(state)) is not None
    watched = _watched(claim._dispatched(operation, state) if is_overridden else operation)
    after = claim.step(state, watched, arguments)
    (result, raised), returns = watched.endings.pop(), watched.returns
    if raised is not None or result_type(operation) is None:
        return Outcome(after, raised=raised)
    if returns is Returns.UNDECLARED:
        returns = claim.results.inferred(
            watched, type(result), map(type, result) if type(result) is tuple else ()
        )
    if returns is Returns.PAIR:
        return Outcome(after, result[1] if len(result) == 2 else result[1:])
    return Outcome(after, result if returns is Returns.ANYTHING else NO_RESULT)
