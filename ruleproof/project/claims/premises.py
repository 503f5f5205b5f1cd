"""What a claim takes for granted whichever engine decides it, in the words of a result's `assumes`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator

from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.annotations import inferred_fields
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.classes import family_of, is_record
from ruleproof.declarations.types.model import Collection, Opaque, Product, Record, Text, Type, outline
from ruleproof.project.claims.coverage import unvalidated_writes
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.project.constancy.objects import family


def of_function(claim: FunctionClaim) -> Iterator[str]:
    yield from (f"the inferred type {each}" for each in inferred_types(claim))
    yield from (not_the_receiver(claim, heir) for heir in claim.heirs_left_out)
    # The receiver's subclasses are accounted for, but its fields may be of any subclass of theirs.
    given = (each.parts() if name == claim.receiver else [each] for name, each in claim.parameters.items())
    yield from _subclasses(_records_in(part for each in given for part in each))
    yield from _overriding(claim.parameters.values(), claim.function)
    yield from _validation(_records_in(claim.parameters.values()))


def of_machine(claim: MachineClaim, goal: Goal | None = None) -> Iterator[str]:
    """A goal rests on all the steps, and on its own predicates."""
    subjects: list[OverState] = [*claim.operations, *(goal.functions if goal else ())]
    # A state is a value that the steps really make, so only the arguments range over their types.
    records = _records_in(each for subject in subjects for each in subject.parameters.values())
    inferred = _inferred_fields([*_records_in([claim.state_type]), *records])
    inferred += (each for subject in subjects for each in _unstated(subject, subject.state_name))
    yield from (f"the inferred type {each}" for each in inferred)
    yield from _subclasses(records)
    yield from _validation(records)
    for subject in subjects:
        yield from _overriding(subject.parameters.values(), subject.function)
    for operation in claim.operations if goal is not None and goal.is_liveness else ():
        if fairness := claim.fairness(operation.function):
            yield f"{fairness} fairness of {operation.name}"


def inferred_types(claim: FunctionClaim) -> list[str]:
    """The types that the claim ranges over, and that the spec does not state."""
    return _inferred_fields(_records_in(claim.parameters.values())) + _unstated(claim, claim.receiver)


def not_the_receiver(claim: FunctionClaim, heir: type) -> str:
    return f"the {claim.receiver} of {claim.subject} is not of the subclass {heir.__name__}"


def not_among_inputs(heir: type, built_in: type) -> str:
    """A class from outside the project goes by its module too, since the project may have a namesake."""
    is_own = heir.__module__.startswith(SPEC_PREFIX) or heir.__module__ == "__main__"
    name = heir.__name__ if is_own else f"{heir.__module__}.{heir.__name__}"
    if not issubclass(heir, built_in):
        return f"no {heir.__name__} among the inputs stands for a {built_in.__name__}"
    return f"no {built_in.__name__} among the inputs is of the subclass {name}"


def left_out(types: Iterable[Type]) -> Iterator[tuple[type, type]]:
    """Each class that a built-in type among these admits, and that no input is of, with that type."""
    parts = [part for each in types for part in each.walk()]
    outlined = (
        cls for part in parts if isinstance(part, Text | Product | Collection) for cls in outline(part)
    )
    opaque = (part for part in parts if isinstance(part, Opaque))
    scalars = (part.annotation for part in opaque if part.is_quantity or part.annotation is bytes)
    for built_in in {cls for cls in (*outlined, *scalars) if isinstance(cls, type)}:
        yield from ((heir, built_in) for heir in [*family(built_in)[1:], *[int] * (built_in is float)])


def _overriding(types: Iterable[Type], function: Callable[..., object]) -> Iterator[str]:
    """Name those of the project's subclasses that define an operator or replace a method."""
    package = str(getattr(function, "__module__", None)).partition(".")[0]

    def is_own(value: object) -> bool:
        return str(value.__module__).partition(".")[0] == package

    for heir, built_in in left_out(types):
        members = (each for base in heir.__mro__ for each in vars(base).items()) if is_own(heir) else ()
        names = (name for name, member in members if inspect.isfunction(member) and is_own(member))
        if any(name.endswith("__") or hasattr(built_in, name) for name in names):
            yield not_among_inputs(heir, built_in)


def _validation(records: Iterable[Record]) -> Iterator[str]:
    """attrs keeps the very collection that it is given, and so does an assignment that is not validated."""
    for record in records:
        if (schema := schema_of(record.cls)) is None:
            continue
        bounded = [each for each in schema.members.values() if is_narrowed(record.fields[each.name])]
        if bounded:
            yield f"each {record} is within the bounds that its validation demands"
        for member in bounded:
            is_kept = unvalidated_writes(schema, member) if schema.is_pydantic else member.marks
            if is_kept and record.fields[member.name].holds_mutable:
                yield f"code that gives a collection to {record}.{member.name} does not change it afterwards"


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
