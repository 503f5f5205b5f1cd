"""VDM's discipline, for projects that ask for it: an invariant on every state record, and a
precondition and a postcondition on every operation."""

from __future__ import annotations

from collections.abc import Iterator

from ruleproof.declarations.sources import place_of
from ruleproof.declarations.types.model import Record
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.failures import short_place


def missing_contracts(claim: MachineClaim) -> Iterator[str]:
    """A machine that is meant to fail is exempt: a contract would refuse its wrong operations."""
    if claim.meant_to_fail:
        return
    for part in claim.state_type.walk():
        if isinstance(part, Record) and not part.invariants:
            where = short_place(claim.place)
            yield f"{where}: {part}, in the state of {claim.name}, has no @invariant"
    for operation in claim.operations:
        place, contracts = place_of(operation.function), operation.declaration.contracts
        for decorator, conditions in (
            ("require", contracts.alternatives),
            ("ensure", contracts.postconditions),
        ):
            if not conditions:
                yield f"{short_place(place)}: {operation.name} has no @{decorator}"
