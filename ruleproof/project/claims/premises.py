"""What a claim takes for granted whichever engine decides it, in the words of a result's `assumes`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ruleproof.declarations.types.annotations import family_of, inferred_fields, is_record
from ruleproof.declarations.types.model import Record, Type
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import Goal, MachineClaim, OverState


def of_function(claim: FunctionClaim) -> Iterator[str]:
    yield from (f"the inferred type {each}" for each in inferred_types(claim))
    # The receiver is of exactly its own class, but its fields may be of any subclass of theirs.
    given = (each.parts() if name == claim.receiver else [each] for name, each in claim.parameters.items())
    yield from _subclasses(_records_in(part for each in given for part in each))


def of_machine(claim: MachineClaim, goal: Goal | None = None) -> Iterator[str]:
    """A goal rests on all the steps, and on its own predicates."""
    subjects: list[OverState] = [*claim.operations, *filter(None, (goal.subject, goal.cause) if goal else ())]
    # A state is a value that the steps really make, so only the arguments range over their types.
    records = _records_in(each for subject in subjects for each in subject.parameters.values())
    inferred = _inferred_fields([*_records_in([claim.state_type]), *records])
    inferred += (each for subject in subjects for each in _unstated(subject, subject.state_name))
    yield from (f"the inferred type {each}" for each in inferred)
    yield from _subclasses(records)
    for operation in claim.operations if goal is not None and goal.is_liveness else ():
        if fairness := claim.fairness(operation.function):
            yield f"{fairness} fairness of {operation.name}"


def inferred_types(claim: FunctionClaim) -> list[str]:
    """The types that the claim ranges over, and that the spec does not state."""
    return _inferred_fields(_records_in(claim.parameters.values())) + _unstated(claim, claim.receiver)


def _records_in(types: Iterable[Type]) -> list[Record]:
    parts = dict.fromkeys(part for each in types for part in each.walk())
    return [each for each in parts if isinstance(each, Record)]


def _inferred_fields(records: Iterable[Record]) -> list[str]:
    return [f"{each}.{name}: {kind}" for each in records for name, kind in inferred_fields(each).items()]


def _unstated(function: FunctionClaim | OverState, receiver: str | None) -> list[str]:
    stated = (*function.declaration.parameter_types, receiver)
    return [f"{name}: {kind}" for name, kind in function.parameters.items() if name not in stated]


def _subclasses(records: Iterable[Record]) -> Iterator[str]:
    """Name each class that has subclasses, and whose whole family is among the records."""
    classes = {each.cls for each in records}
    for base in filter(is_record, {base for cls in classes for base in cls.__mro__}):
        family = family_of(base)
        if classes.issuperset(family) and (names := sorted(e.__name__ for e in family if e is not base)):
            yield f"the only subclasses of {base.__name__} are {', '.join(names)}"
