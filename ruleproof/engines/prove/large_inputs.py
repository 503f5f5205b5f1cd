"""Looks for a failure on a large input by running the code, before the solver is asked about wider limits."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.subgoals import Outcome, Proof, Subgoal
from ruleproof.symbolic.state.values import Refusal

NAME = "large inputs"
_MOST_SUSPECTS = 3


def is_due(goal: Subgoal) -> bool:
    return goal.is_root and goal.finding is not None and goal.proof.hunt is not None


def by_running(goal: Subgoal, budget: Budget) -> Outcome | None:
    found = failure_in(goal.proof)
    return None if found is None else Outcome(found)


def _suspects(proof: Proof) -> Iterator[dict[str, Any]]:
    """The inputs on which an induction, or a proof for any size, has failed. The code may fail there too."""
    for obligation, _, model in proof.failed_steps[-_MOST_SUSPECTS:]:
        with contextlib.suppress(
            Refusal, RecursionError, LookupError, TypeError, ValueError
        ):  # It may be no model.
            yield {**obligation.inputs.concrete(model), **obligation.fixed}


def failure_in(proof: Proof) -> Finding | None:
    """A claim is hunted at most once."""
    hunt, proof.hunt = proof.hunt, None
    found = hunt and hunt(list(_suspects(proof)))
    return found and replace(found, strategies=frozenset({NAME}))
