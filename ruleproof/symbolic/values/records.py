"""Records and objects: a value for each field. A named tuple is a record too, in the form of a sequence."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ruleproof import logic
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Product, Record, Type
from ruleproof.logic import TRUE, Term
from ruleproof.project.references import attributes_of
from ruleproof.runtime import enumeration, rules
from ruleproof.runtime.literals import fields_of
from ruleproof.symbolic.datamodel.cases import combinations
from ruleproof.symbolic.datamodel.equality import equal, is_unhashable, require_valid
from ruleproof.symbolic.datamodel.kind import Kind, Ordering, form_of
from ruleproof.symbolic.datamodel.shapes import (
    Allocator,
    Built,
    Flattening,
    Shape,
    TooDeep,
    admits,
    construct_input,
)
from ruleproof.symbolic.state.classes import (
    class_member,
    compared_fields,
    is_value_record,
    overrides_field,
    require_modelled,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, choose
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    Cases,
    Refusal,
    TermChange,
    Value,
    as_value,
    is_concrete,
    lifted_once,
    lowered,
)
from ruleproof.symbolic.values.sequences import Seq


@dataclass(eq=False)
class Struct(Kind):
    """A frozen record, or the content of a mutable object."""

    cls: type
    fields: dict[str, Value]
    is_mergeable = True

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return is_record(python_class) and not issubclass(python_class, tuple | int | str)

    @classmethod
    def lift(cls, value: Any) -> Struct:
        def form() -> Struct:
            fields = fields_of(value)
            for name, each in attributes_of(value).items():
                member = class_member(type(value), name)
                # What a cached property has stored depends on which calls came before.
                if not (overrides_field(member) or isinstance(member, cached_property)):
                    fields[name] = each
            return Struct(type(value), fields)

        return lifted_once(value, form)

    def lowered(self) -> Value:
        if is_value_record(self.cls) and all(map(is_concrete, self.fields.values())):
            return as_value(record_type(self.cls).assemble(self.fields))
        return self

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if isinstance(described, Product):
            items = enumerate(described.items)
            return _Fields(None, {str(at): allocator.shape(item, f"{name}[{at}]") for at, item in items})
        return _record_shape(allocator, described, name) if isinstance(described, Record) else None

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Struct | None]) -> Value:
        live = [form for form in forms if form is not None]
        names = dict.fromkeys(name for form in live for name in form.fields)
        columns = {name: [f.fields.get(name, UNBOUND) if f else ABSENT for f in forms] for name in names}
        return Struct(
            live[0].cls, {name: choose(selector, column) for name, column in columns.items()}
        ).lowered()

    @property
    def label(self) -> Hashable:
        return self.cls, *self.fields

    def parts(self) -> Sequence[Value]:
        return list(self.fields.values())

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Struct(self.cls, {name: part(each) for name, each in self.fields.items()})

    def read_back(self, read: Callable[[Value], Any]) -> object:
        fields = ((name, read(each)) for name, each in self.fields.items())
        return record_type(self.cls).assemble({name: each for name, each in fields if each is not UNBOUND})

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        def record(row: list[Value]) -> Value:
            return record_of(self.cls, dict(zip(self.fields, row, strict=True)))

        return combinations(self.fields.values(), record, most) if is_value_record(self.cls) else None

    def shown_parts(self) -> Iterable[Value]:
        if dataclasses.is_dataclass(self.cls):
            self.require_set(field.name for field in dataclasses.fields(self.cls) if field.repr)
        elif (schema := schema_of(self.cls)) is not None:
            self.require_set(name for name, each in schema.members.items() if each.is_shown)
        return super().shown_parts()

    def require_set(self, names: Iterable[str]) -> None:
        """A generated method reads all these fields, even where the first of them would settle its answer."""
        for name in names:
            value = self.fields.get(name, UNBOUND)
            if value is UNBOUND or (isinstance(value, Union) and value.may_be_unbound):
                raise Refusal(f"a {self.cls.__name__} is compared, hashed or shown before its {name} is set")

    def with_fields(self, changes: Mapping[str, Value]) -> Struct:
        return Struct(self.cls, {**self.fields, **changes})

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        rows = _compared(a, b, "__eq__")
        if rows is None:
            return None
        require_valid(ev, *rows[0].items)  # From Python 3.13, a field is asked even if it is on both sides.
        return logic.all_of(equal(ev, x, y) for x, y in zip(*(row.items for row in rows), strict=True))

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        rows = _compared(a, b, "__lt__")
        return rows and Seq.less(ev, *rows, or_equal)

    def is_unhashable(self) -> Term:
        if not is_value_record(self.cls):
            return super().is_unhashable()
        self.require_set(compared_fields(self.cls) or ())
        return logic.any_of(map(is_unhashable, self.fields.values()))


def _compared(a: Kind, b: Kind, method: str) -> tuple[Seq, Seq] | None:
    """The fields that a dataclass's generated method compares, which it does only within one class."""
    if not (isinstance(a, Struct) and isinstance(b, Struct) and a.cls is b.cls):
        return None
    if (names := compared_fields(a.cls, method)) is None:
        return None
    a.require_set(names)
    b.require_set(names)
    first, second = (Seq.fixed(tuple, [each.fields[name] for name in names]) for each in (a, b))
    return first, second


def record_of(cls: type, fields: dict[str, Value]) -> Value:
    return lowered(Seq.fixed(cls, fields.values()) if issubclass(cls, tuple) else Struct(cls, fields))


def fields_in(ev: Evaluator, record: Value) -> Mapping[str, Value]:
    if isinstance(form := form_of(ev, record), Seq):
        return dict(zip(record_type(form.cls).fields, form.items, strict=True))
    return Struct.of(ev, form).fields


def _record_shape(allocator: Allocator, record: Record, name: str) -> Shape:
    require_modelled(record.cls)
    if record.why_not_an_input and (allocator.is_input or record.is_mutable):
        raise Refusal(record.why_not_an_input)
    if allocator.depths[record.cls] >= allocator.deepest:
        allocator.cut(f"{record} nested at most {allocator.deepest} deep")
        raise TooDeep
    is_constructed = record.derives_fields and allocator.is_input
    fields = enumeration.field_types(record)
    if is_constructed:
        fields = enumeration.constructor_fields(record, fields)
    allocator.depths[record.cls] += 1
    try:
        parts = {each: allocator.shape(of_type, f"{name}.{each}") for each, of_type in fields.items()}
    finally:
        allocator.depths[record.cls] -= 1
    return _Fields(record, parts, is_constructed)


class _Fields(Shape):
    """A record or, if `record` is None, a tuple of a fixed length."""

    def __init__(self, record: Record | None, parts: dict[str, Shape], is_constructed: bool = False) -> None:
        self.record, self.names, self.parts = record, list(parts), list(parts.values())
        self.is_constructed = is_constructed

    def build(self, ev: Evaluator) -> Built:
        ev.limiter.budget.spend()
        built = [part.build(ev) for part in self.parts]
        fields = {name: value for name, (value, _) in zip(self.names, built, strict=True)}
        valid = logic.all_of(ok for _, ok in built)
        if self.record is None:
            return lowered(Seq.fixed(tuple, fields.values())), valid
        cls = self.record.cls
        form = Seq.fixed(cls, fields.values()) if issubclass(cls, tuple) else Struct(cls, fields)
        if self.is_constructed:
            value, ran, unsure = construct_input(ev, cls, lambda: ev.call(cls, (), fields))
            return form if value is ABSENT else value, logic.both(valid, logic.either(ran, unsure))
        value = ev.heap.new(form) if self.record.is_mutable else lowered(form)
        return value, logic.both(valid, admits(ev, lambda: rules.invariants_hold(ev.contracts, value)))

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        wanted = tuple if self.record is None else self.record.cls
        form = into.content(value, present, wanted, Seq if issubclass(wanted, tuple) else Struct)
        if form is None:
            return self.row
        if isinstance(form, Struct):
            if form.fields.keys() != set(self.names):
                raise Refusal(
                    f"{wanted.__name__} has attributes that it does not declare; annotate them in the class"
                )
            items = [form.fields[name] for name in self.names]
        else:
            items = [*Seq.of(into.ev, form).compact().items, *[ABSENT] * len(self.parts)]
        if any(item is UNBOUND or (isinstance(item, Union) and item.may_be_unbound) for item in items):
            raise Refusal(f"a field of {wanted.__name__} may be left unset")
        rows = (
            part.optional(into, item, TRUE, TRUE, present)
            for part, item in zip(self.parts, items, strict=False)
        )
        return [term for row in rows for term in row]
