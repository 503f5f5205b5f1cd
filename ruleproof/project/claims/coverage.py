"""When the inputs that a proof ranges over include every value of their type that a program can have.

An input of an enum is one of its members. An input of a record has each declared field, with any value of the
field's type; if it is frozen and has a `__post_init__`, it is what the constructor makes of such values.
That leaves out no real value if all of these hold:

1. The class is modelled, and an instance has no state beside its declared fields. Otherwise the input is
   refused (`symbolic/state/members.py`, `Record.why_not_an_input`).
2. Every instance has been through the constructor.
3. The constructor sets every field, and no code deletes one.
4. A constructed record stays as its `__post_init__` left it, and the arguments were within the fields' types.
5. No code gives a field a value outside the type that was inferred for it.
6. The bounds that attrs or pydantic validates still hold. Code that gets round validation must lie in a
   function with contracts, whose own claim then shows that it keeps them, and must not hand out a
   collection that has bounds.

Where one of the last five is not shown, the verdict is `bounded` by it.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from enum import Enum

from ruleproof.declarations.schemas.model import Member, Schema
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.annotations import inferred_fields
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.model import OneOf, Record, Type, is_none, options_in
from ruleproof.project.constancy.accesses import Access
from ruleproof.project.constancy.fields import exposure_of, unchecked_changes
from ruleproof.project.constancy.program import (
    forced_writes,
    is_deleted,
    is_made_bare,
    is_under_contract,
    made_unvalidated,
    writes_to_field,
)
from ruleproof.runtime.failures import short_place


def limits_of_inputs(described: Type) -> Iterator[str]:
    """What must be assumed for the inputs of this type, and of those inside it, to be all of its values."""
    for part in described.walk():
        if isinstance(part, OneOf):
            for cls in dict.fromkeys(type(each) for each in part.values if isinstance(each, Enum)):
                if is_made_bare(cls):
                    yield f"each {cls.__name__} is one of its members, and not made by a bare __new__"
        elif isinstance(part, Record):
            yield from _limits_of_record(part)


def _limits_of_record(record: Record) -> Iterator[str]:
    if is_made_bare(record.cls):
        yield f"each {record} is made by its constructor, and not by a bare __new__"
    deleted = (each for each in record.fields if record.is_mutable and is_deleted(record.cls, each))
    for attribute in (*record.late_fields, *deleted):
        yield f"each {record} has its attribute {attribute}, which may be unset"
    is_read_from_text = inferred_fields(record) or any(
        getattr(each, "setting", None) for each in record.parts()
    )
    for name in exposure_of(record.cls).widened if is_read_from_text else ():
        if name in inferred_fields(record):
            yield f"each {record}.{name} keeps to its inferred type {record.fields[name]}; annotate it"
        else:
            yield f"each {record}.{name} is made as the methods of {record} make it"
    if record.derives_fields:
        yield from _limits_of_construction(record)
    if (schema := schema_of(record.cls)) is not None:
        yield from _limits_of_validation(record, schema)


def unvalidated_writes(schema: Schema, member: Member) -> list[Access]:
    writes = writes_to_field(schema.cls, member.name)
    return [each for each in writes if each.is_forced or not member.is_guarded]


def _limits_of_validation(record: Record, schema: Schema) -> Iterator[str]:
    for name, member in schema.members.items():
        described = record.fields[name]
        has_lost_none = member.excludes_none and re.search(r"None|Optional", str(member.annotation))
        if has_lost_none or (is_narrowed(described) and (schema.is_pydantic or member.marks)):
            writes = (*made_unvalidated(record.cls), *unvalidated_writes(schema, member))
            ways = [each.place for each in writes if not is_under_contract(record.cls, each.place)]
            validators = () if schema.is_pydantic else member.validators
            ways += unchecked_changes(record.cls, name, validators) if described.holds_mutable else []
            for place in map(short_place, ways[:1]):
                yield f"{record}.{name} stays in {described}, though {place} skips validation"


def _limits_of_construction(record: Record) -> Iterator[str]:
    if record.holds_mutable:
        yield f"what each {record} holds has not changed since its __post_init__"
    for field in dataclasses.fields(record.cls):
        writes = forced_writes(record.cls, field.name)
        if not all(each.is_on_new_self for each in writes):
            yield f"{record}.{field.name} is assigned only by its __post_init__ itself"
        elif writes and field.init:
            # The type is checked of the field that results, so the argument may lie outside it.
            given = record.fields[field.name]
            if is_narrowed(given) or (field.default is None and not any(map(is_none, options_in(given)))):
                yield f"each {record} is built with {field.name} in {given}, which __post_init__ replaces"
