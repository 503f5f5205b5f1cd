"""What a marking file imports, to make claims about a student's contracts, theorems and games."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any, TypeVar

from ruleproof.declarations.contracts import Condition, contracts_of
from ruleproof.declarations.lazy import signature_of
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action
from ruleproof.language.machines import Machine
from ruleproof.language.theorems import FAULT, THEOREM
from ruleproof.project.claims.machines import machine_claim
from ruleproof.runtime.literals import write

__all__ = ["ensures", "insist", "moves_in", "requires", "supposing", "theorems_in"]

F = TypeVar("F", bound=Callable[..., object])
PLANTED_FAULT = "__ruleproof_planted_fault__"


class Complaint(RuleproofError):
    """The answer is wrong in a way that shows without an engine."""


def insist(condition: object, complaint: str) -> None:
    """Fail the answer, with these words, unless the condition is true."""
    if not condition:
        raise Complaint(complaint)


def _reader(condition: Condition) -> Callable[[Mapping[str, Any]], Any]:
    function, names = condition.function, condition.parameters
    return lambda known: function(**{name: known[name] for name in names if name in known})


def requires(function: Callable[..., object]) -> Callable[..., bool]:
    """The function's preconditions, as one predicate of its arguments."""
    names = tuple(signature_of(function).parameters)
    groups = tuple(tuple(map(_reader, group)) for group in contracts_of(function).alternatives)

    def precondition(*arguments: Any) -> bool:
        known = dict(zip(names, arguments, strict=False))
        return not groups or any(all(holds(known) for holds in group) for group in groups)

    return precondition


def ensures(function: Callable[..., object]) -> Callable[..., bool]:
    """The function's postconditions, as one predicate of its arguments and then a result."""
    names, contracts = tuple(signature_of(function).parameters), contracts_of(function)
    conditions = tuple(map(_reader, contracts.postconditions))
    snapshots = tuple(map(_reader, contracts.snapshots))
    old = namedtuple("old", [each.text for each in contracts.snapshots])  # type: ignore[misc]

    def postcondition(*values: Any) -> bool:
        known = {**dict(zip(names, values[:-1], strict=False)), "result": values[-1]}
        if snapshots:
            known["OLD"] = old(*(take(known) for take in snapshots))
        return all(holds(known) for holds in conditions)

    return postcondition


def supposing(fault: Callable[..., object]) -> Callable[[F], F]:
    """Have a theorem proved with a fault of the marking file in place."""

    def mark(theorem: F) -> F:
        setattr(theorem, PLANTED_FAULT, fault.__name__)
        return theorem

    return mark


def theorems_in(module: ModuleType) -> dict[str, list[str]]:
    """The names of the theorems that are meant to hold, each with those of the faults that must break it."""
    faults = {name: getattr(each, FAULT) for name, each in vars(module).items() if hasattr(each, FAULT)}
    return {
        name: [fault for fault, details in faults.items() if each in details.breaks]
        for name, each in vars(module).items()
        if hasattr(each, THEOREM) and not getattr(each, THEOREM).refuted
    }


def moves_in(machine: Machine[Any], most: int) -> Iterator[tuple[Any, list[Action]]]:
    """So many of the states nearest to the start, each with the actions that are enabled in it."""
    from ruleproof.symbolic.obligations.calls import enabled_actions

    claim = machine_claim(machine)
    states, seen = claim.initials[:most], set(map(write, claim.initials))
    for state in states:
        yield state, (actions := enabled_actions(claim, state))
        for action in actions if len(states) < most else ():
            after = claim.advance(state, claim.operation_of(action), action.arguments)
            if write(after) not in seen and len(states) < most:
                seen.add(write(after))
                states.append(after)
