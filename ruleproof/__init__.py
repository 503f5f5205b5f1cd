"""Ruleproof: specify in plain Python, then prove, explore and test that one text.

The public interface is the names in `__all__`, `ruleproof.vdmsl` for translated specs, and
`ruleproof.teach.marking` for lecturers. Every other module is private.
"""

from __future__ import annotations

from ruleproof import interrupts, restarting  # noqa: F401  # Both act before the imports that follow.

# isort: split
import sys
from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from ruleproof.language.constants import constant
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, AmbiguousMove, Game, IllegalMove, Outcome, Portable
from ruleproof.language.logic import choose, implies, measure
from ruleproof.language.machines import Machine, Symmetric, refines, refuted
from ruleproof.language.maps import Map, Total
from ruleproof.language.properties import (
    always,
    each_step,
    eventually,
    infinitely_often,
    leads_to,
    reachable,
    until,
)
from ruleproof.language.raising import raises
from ruleproof.language.sets import Nat, Nat1, dinter, dunion, power
from ruleproof.language.theorems import contract, fault, theorem
from ruleproof.runtime import reasoning
from ruleproof.runtime.loop_annotations import decreases, loop_invariant

if TYPE_CHECKING:
    from hypothesis.stateful import RuleBasedStateMachine

    from ruleproof.declarations.functions import Declaration
    from ruleproof.declarations.types.model import Record, Type
    from ruleproof.interactive.results import Results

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
    "Symmetric",
    "Total",
    "always",
    "check",
    "choose",
    "constant",
    "contract",
    "decreases",
    "dinter",
    "dunion",
    "each_step",
    "eventually",
    "fault",
    "implies",
    "infinitely_often",
    "leads_to",
    "load",
    "loop_invariant",
    "measure",
    "power",
    "prove",
    "raises",
    "reachable",
    "refines",
    "refuted",
    "state_machine",
    "test",
    "theorem",
    "until",
]


class _Prover:
    """Answers the runtime's questions. The evaluator and Z3 are imported only once one is asked."""

    def narrowed_fields(self, record: Record) -> dict[str, Type]:
        from ruleproof.symbolic.obligations.inputs import narrowed_fields

        return narrowed_fields(record)

    def some_results(self, declaration: Declaration, known: Mapping[str, Any]) -> reasoning.Candidates | None:
        from ruleproof.engines.prove.witnesses import some_results

        return some_results(declaration, known)


reasoning.connect(_Prover())


def load(target: str | PathLike[str], /, **constants: object) -> Any:
    """Load a fresh copy of a spec with the given constants, its icontract checks on.

    A file gives its module. A folder or a game's name gives a namespace that has the modules
    (`.spec.lift`) and each name that they define (`.move`). `FILE::NAME` gives that one value.
    """
    from ruleproof.project.loading.namespace import load_namespace

    return load_namespace(str(target), constants)


def state_machine(
    machine: Machine[Any],
    *,
    implementation: Callable[..., Any] | None = None,
    retrieve: Callable[[Any], Any] | None = None,
) -> type[RuleBasedStateMachine]:
    """The Hypothesis state machine that plays `machine`, for use in your own tests.

    `implementation` makes an object for each run, from the initial state if it needs an argument. Each call
    is also made on that object, as the method of the same name, and the results are compared. So are the
    states, if `retrieve` gives the object's: as a state of the machine, or as a dict of some of its fields.
    """
    from ruleproof.engines.sample.stateful import standalone_state_machine

    return standalone_state_machine(machine, implementation, retrieve)


def _decide(command: str, subjects: tuple[object, ...], options: dict[str, Any]) -> Results:
    from ruleproof.interactive.running import decided

    return decided(command, subjects, sys._getframe(2).f_globals, **options)


def prove(*subjects: object, **options: Any) -> Results:
    """Prove claims with Z3, as `ruleproof prove` does. The results are true if all of them pass.

    A subject is a function, a class, a machine, a module, or a target such as `"lift.py"`. Without one, it is
    all that the calling notebook or module defines. The options are `effort`, `audit`, `timeout`,
    `seed`, `require`, `max_states`, `max_depth` and, for targets, `constants`.
    """
    return _decide("prove", subjects, options)


def check(*subjects: object, **options: Any) -> Results:
    """Search every reachable state of machines, as `ruleproof check` does. It is called like `prove`."""
    return _decide("check", subjects, options)


def test(*subjects: object, **options: Any) -> Results:
    """Try random inputs and runs, as `ruleproof test` does. It is called like `prove`."""
    return _decide("test", subjects, options)


test.__test__ = False  # type: ignore[attr-defined]  # pytest would run it in each module that imports it.
