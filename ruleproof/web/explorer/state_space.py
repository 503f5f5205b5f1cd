"""The part of a machine's states that has been found so far, and the steps between them."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.symbolic.obligations.calls import enabled_actions, rows_in
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.state.values import Refusal
from ruleproof.web.explorer import evaluating
from ruleproof.web.explorer.notation import Notation
from ruleproof.web.explorer.successors import successors
from ruleproof.web.messages import Json

_MOST_TRIED, _MOST_STEPS = 5000, 300
"""These limit the calls of one operation that are tried in a state, and the steps from one state."""


@dataclass
class Node:
    state: Any
    depth: int
    fault: str | None
    is_expanded: bool = False
    is_cut: bool = False
    """It has more steps than were followed."""
    steps: dict[int, list[Json]] = field(default_factory=dict)
    """By the number of the state that they lead to."""
    sources: dict[int, None] = field(default_factory=dict)


class StateSpace:
    def __init__(self, claim: MachineClaim, notation: Notation) -> None:
        self.claim, self.notation = claim, notation
        self.nodes: list[Node] = []
        self.untried: dict[str, None] = {}
        """The operations that have too many arguments to try each."""
        self._numbers: dict[object, int] = {}

    def number(self, state: Any, depth: int = 0) -> int:
        if (key := state_key(state)) not in self._numbers:
            broken = evaluating.false_invariant(self.claim, state)
            self.nodes.append(Node(state, depth, broken and f"{broken} is false"))
            self._numbers[key] = len(self.nodes) - 1
        return self._numbers[key]

    def add_step(self, source: int, step: Json, after: Any) -> int:
        target = self.number(after, self.nodes[source].depth + 1)
        steps = self.nodes[source].steps.setdefault(target, [])
        if all(each["text"] != step["text"] for each in steps):
            steps.append(step)
        self.nodes[target].sources[source] = None
        return target

    def _enabled(self, node: Node) -> Iterator[Action]:
        claim = self.claim
        if claim.offers_moves:
            yield from enabled_actions(claim, node.state)
            return
        for operation in claim.operations:
            try:
                rows, cuts = rows_in(claim, operation, node.state)
            except Refusal:
                rows, cuts = (), ("all",)
            if cuts:
                self.untried[self.notation.name(operation.name)] = None
            for count, row in enumerate(itertools.islice(rows, _MOST_TRIED + 1)):
                node.is_cut |= count == _MOST_TRIED
                if claim.is_enabled(node.state, operation, row):
                    yield Action(operation.function, row)

    def expand(self, number: int) -> None:
        claim, node = self.claim, self.nodes[number]
        if node.is_expanded:
            return
        node.is_expanded = True
        try:
            actions = list(itertools.islice(self._enabled(node), _MOST_STEPS + 1))
        except (Exception, NotExecutable):
            node.fault = node.fault or "a precondition fails"
            return
        node.is_cut |= len(actions) > _MOST_STEPS
        if not (actions or node.is_cut or self.untried or evaluating.is_final(claim, node.state)):
            node.fault = node.fault or "a deadlock"
        for action in actions[:_MOST_STEPS]:
            for step, after, error in successors(claim, node.state, action, self.notation):
                if error is None:
                    self.add_step(number, step, after)
                else:
                    node.fault = node.fault or f"{step['text']} fails"

    def search(self, most: int, seconds: float) -> None:
        """Goes on breadth first from the start, until so many states are known."""
        end = time.process_time() + seconds
        for number, _ in enumerate(self.nodes):  # The list grows meanwhile.
            if len(self.nodes) > most or time.process_time() > end:
                return
            self.expand(number)

    def around(self, center: int, most: int, seconds: float) -> list[int]:
        """The states that are the fewest steps before or after this one, nearest first."""
        near, seen, end = [center], {center}, time.process_time() + seconds
        for number in near:
            if number == center or time.process_time() < end:
                self.expand(number)
            node = self.nodes[number]
            # The state that first led here keeps its place, however many successors there are.
            for other in (*itertools.islice(node.sources, 1), *node.steps, *node.sources):
                if other not in seen and len(near) < most:
                    seen.add(other)
                    near.append(other)
        return near
