"""Says why a line of a log fits no run, and what was possible there."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ruleproof.driver.conforming.arguments import is_valid, rows_for
from ruleproof.driver.conforming.entries import Call, Entry
from ruleproof.driver.conforming.findings import NearCall
from ruleproof.driver.conforming.notation import Notation
from ruleproof.driver.conforming.steps import Node, Stepper
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime import monitor
from ruleproof.runtime.failures import short_place

_MOST_STATES = 50
_MOST_NEAR = 3
_MOST_REASONS = 8
_DISABLED = 1000
"""A call that is not enabled is further from a line than any that leads to another state."""


class _Miss(NamedTuple):
    distance: int
    node: Node
    call: NearCall


class Explainer:
    def __init__(self, stepper: Stepper, notation: Notation, nodes: Sequence[Node]) -> None:
        self._stepper, self._notation, self._nodes = stepper, notation, nodes

    def nearest(self, entry: Entry) -> tuple[list[NearCall], list[Node]]:
        """The calls that come nearest to the line, and the states with those first in which they are made."""
        misses = sorted(
            (m for node in self._nodes[:_MOST_STATES] for m in self._misses(node, entry)),
            key=lambda m: m.distance,
        )
        by_reasons: dict[tuple[str, ...], NearCall] = {}
        for each in misses:
            by_reasons.setdefault(each.call.why, each.call)
        return list(by_reasons.values())[:_MOST_NEAR], list(
            dict.fromkeys([*(each.node for each in misses), *self._nodes])
        )

    def _miss(self, node: Node, call: str, why: Sequence[str], distance: int | None = None) -> _Miss:
        shown = [*why[:_MOST_REASONS], *[f"and {len(why) - _MOST_REASONS} more"] * (len(why) > _MOST_REASONS)]
        near = NearCall(call, tuple(map(self._notation.placed, shown)))
        return _Miss(len(why) if distance is None else distance, node, near)

    def _misses(self, node: Node, entry: Entry) -> Iterator[_Miss]:
        notation, wanted = self._notation, entry.state

        def objections(target: Node) -> list[str]:
            return (
                []
                if wanted is None or target.meets(wanted)
                else wanted.objections("", target.state, notation)
            )

        if entry.calls is None:
            yield self._miss(node, "", objections(node))
        for call in entry.calls or ():
            operation, tried = call.operation, self._stepper.tried(node, call)
            for step in tried.steps[:200]:
                why = objections(step.target)
                if call.result is not None and not call.result.matches(step.result):
                    why += call.result.objections("the result", step.result, notation)
                yield self._miss(node, notation.call(operation, step.arguments), why)
            for row, error in tried.failures[:_MOST_NEAR]:
                yield self._miss(
                    node,
                    notation.call(operation, row),
                    [error],
                    0 if entry.names_operation else _DISABLED - 1,
                )
            for row in () if tried.steps or tried.failures else tried.disabled:
                why = [self._why_disabled(operation, node.state, row)]
                yield self._miss(node, notation.call(operation, row), why, _DISABLED)
            if not (tried.steps or tried.failures or tried.disabled):
                yield self._miss(
                    node, f"{notation.name(operation.name)}(…)", [self._why_none(call)], _DISABLED
                )

    def _why_disabled(self, operation: Operation, state: Any, row: Sequence[Any]) -> str:
        for (name, expected), value in zip(operation.parameters.items(), row, strict=True):
            if not is_valid(value, expected):
                return f"{name} is outside its type, {self._notation.type(expected)}"
        with contextlib.suppress(Exception):
            known = operation.named(state, row)
            if unmet := monitor.monitored(monitor.unmet_precondition, operation.declaration, known):
                return f'it requires "{unmet.text}" ({short_place(unmet.place)})'
        return "its preconditions do not hold"

    def _why_none(self, call: Call) -> str:
        texts = [f'"{each.text}"' for each in call.operation.declaration.contracts.preconditions]
        return f"no arguments that the line allows {'meet ' + ' and '.join(texts) if texts else 'are valid'}"

    def possible_calls(self, most: int) -> list[str]:
        """The enabled calls. An ellipsis ends them if there may be others."""
        claim, found, is_partial = self._stepper.claim, dict[str, None](), len(self._nodes) > _MOST_STATES
        for node, operation in itertools.product(self._nodes[:_MOST_STATES], claim.operations):
            rows, unsure = rows_for(claim, Call(operation, {}), node.state)
            is_partial |= bool(unsure)
            for row in rows:
                self._stepper.deadline.check()
                with contextlib.suppress(Exception):  # A call whose precondition raises is not possible.
                    if claim.is_enabled(node.state, operation, row):
                        found[self._notation.call(operation, row)] = None
                if len(found) > most:
                    return [*itertools.islice(found, most), "…"]
        return [*found, *["…"] * is_partial]
