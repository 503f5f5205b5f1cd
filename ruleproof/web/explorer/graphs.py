"""The states nearest to a machine's start, and the steps between them."""

from __future__ import annotations

from typing import Any

from ruleproof.budget import Deadline
from ruleproof.driver.tasks import Address
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.arguments import accepts
from ruleproof.symbolic.obligations.calls import enabled_actions, rows_in
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.state.values import Refusal
from ruleproof.web import limits
from ruleproof.web.explorer import inspecting
from ruleproof.web.explorer.changes import clipped
from ruleproof.web.explorer.notation import in_vdm_notation
from ruleproof.web.explorer.stepping import machine_at
from ruleproof.web.explorer.successors import successors
from ruleproof.web.messages import Json

_SECONDS = 8


class _Graph:
    def __init__(self, claim: MachineClaim) -> None:
        self.claim = claim
        self.states: list[Any] = []
        self.nodes: list[Json] = []
        self.edges: list[Json] = []
        self.cuts: dict[str, None] = {}
        self._numbers: dict[object, int] = {}

    def number(self, state: Any, **origin: Any) -> int | None:
        """Returns the state's number, or None if it is new and the graph is full."""
        if (key := state_key(state)) not in self._numbers and len(self.states) < limits.GRAPH_STATES:
            self._numbers[key] = len(self.states)
            self.states.append(state)
            fault = None if inspecting.invariants_hold(self.claim, state) else "an invariant is false"
            self.nodes.append({"state": clipped(write(state)), "fault": fault, "is_cut": True, **origin})
        return self._numbers.get(key)

    def expand(self, at: int) -> None:
        claim, state, node = self.claim, self.states[at], self.nodes[at]
        node["is_cut"] = False
        operations = () if claim.offers_moves else claim.operations
        cuts = [cut for each in operations for cut in rows_in(claim, each, state)[1]]
        self.cuts |= dict.fromkeys(cuts)
        try:
            actions = enabled_actions(claim, state)
            if not actions and not accepts(claim, claim.deadlock, state):
                node["fault"] = node["fault"] or "a deadlock"
        except Exception:
            actions, node["fault"] = [], "a precondition fails"
        for step, after, error in (each for action in actions for each in successors(claim, state, action)):
            if error is not None:
                node["fault"] = node["fault"] or f"{step['text']} fails"
                continue
            if (target := self.number(after, parent=at, step=step, depth=node["depth"] + 1)) is None:
                node["is_cut"] = True
                return
            self.edges.append({"from": at, "to": target, "step": step})


def graph_of(address: Address) -> Json:
    claim, deadline = machine_at(address), Deadline(_SECONDS)
    graph = _Graph(claim)
    try:
        starts = [graph.number(state, start=at, depth=0) for at, state in enumerate(claim.initials)]
        for at, _ in enumerate(graph.states):  # The list grows meanwhile.
            if deadline.left:
                graph.expand(at)
    except Refusal as refusal:
        raise RuleproofError(f"the graph cannot be drawn: {refusal}") from None
    is_whole = None not in starts and not any(each["is_cut"] for each in graph.nodes)
    return in_vdm_notation(
        address, {"nodes": graph.nodes, "edges": graph.edges, "is_whole": is_whole, "cuts": list(graph.cuts)}
    )
