"""Ruleproof: specify in plain Python, then prove, explore and test that one text.

The names in `__all__` are the whole public interface. Every subpackage is private.
"""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from ruleproof.language.constants import constant
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, AmbiguousMove, Game, IllegalMove, Outcome, Portable
from ruleproof.language.logic import choose, decreases, implies, loop_invariant, measure
from ruleproof.language.machines import (
    Machine,
    eventually,
    infinitely_often,
    leads_to,
    reachable,
    refuted,
)
from ruleproof.language.maps import Map, Total
from ruleproof.language.sets import Nat, Nat1, dinter, dunion, power
from ruleproof.language.theorems import contract, fault, theorem

if TYPE_CHECKING:
    from hypothesis.stateful import RuleBasedStateMachine

__all__ = [
    "Action",
    "AmbiguousMove",
    "Game",
    "IllegalMove",
    "Machine",
    "Map",
    "Nat",
    "Nat1",
    "Outcome",
    "Portable",
    "RuleproofError",
    "Total",
    "choose",
    "constant",
    "contract",
    "decreases",
    "dinter",
    "dunion",
    "eventually",
    "fault",
    "implies",
    "infinitely_often",
    "leads_to",
    "load",
    "loop_invariant",
    "measure",
    "power",
    "reachable",
    "refuted",
    "state_machine",
    "theorem",
]


def load(target: str | PathLike[str], /, **constants: object) -> Any:
    """Load a fresh copy of a spec with the given constants, its icontract checks on.

    A file gives its module. A folder or a game's name gives a namespace that has the modules
    (`.spec.lift`) and each name that they define (`.move`). `FILE::NAME` gives that one value.
    """
    from ruleproof.project.namespace import load_namespace

    return load_namespace(str(target), constants)


def state_machine(machine: Machine[Any]) -> type[RuleBasedStateMachine]:
    """The Hypothesis state machine that plays `machine`, for use in your own tests."""
    from ruleproof.engines.sample.stateful import standalone_state_machine

    return standalone_state_machine(machine)
