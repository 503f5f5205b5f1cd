"""Renames the values of symmetric types, wherever they occur in a state or an argument."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.types.model import Collection, Integer, OneOf, Product, Record, Refined, Type
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.logic import FALSE, TRUE, Term, integer
from ruleproof.runtime.enumeration import Values, listed_values
from ruleproof.symbolic.datamodel.kind import Kind, allocate, form_of
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, choose, first_of
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, class_of, is_concrete, lowered
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.records import Struct, fields_in, record_of
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.backed import Backed
from ruleproof.symbolic.values.unbounded.counters import Tally


def is_symmetric(described: Type) -> bool:
    return isinstance(described, Integer | OneOf) and described.is_symmetric


@cache
def holds_symmetric(described: Type) -> bool:
    return any(map(is_symmetric, described.walk()))


def symmetric_sets(types: Iterable[Type]) -> list[Values]:
    """The values of each symmetric type in these. Types with the same values are renamed together."""
    found: dict[frozenset[object], Values] = {}
    for each in (part for whole in types for part in whole.walk() if is_symmetric(part)):
        found.setdefault(_members(each), listed_values(each) or ())
    return [values for values in found.values() if len(values) > 1]


@cache
def _members(described: Type) -> frozenset[object]:
    return frozenset((type(each), each) for each in listed_values(described) or ())


@dataclass(frozen=True)
class Renaming:
    """A permutation of the values of one symmetric type."""

    images: Mapping[Any, Value]

    @staticmethod
    def swap(values: Values, at: int) -> Renaming:
        """It exchanges the value at a position with the next."""
        return Renaming(
            {**dict(zip(values, values, strict=True)), values[at]: values[at + 1], values[at + 1]: values[at]}
        )

    @staticmethod
    def generators(values: Values) -> list[Renaming]:
        """Every permutation of the values is made of one swap and one rotation."""
        rotation = Renaming(dict(zip(values, (*values[1:], values[0]), strict=True)))
        return [Renaming.swap(values, 0), *[rotation] * (len(values) > 2)]

    def of(self, ev: Evaluator, value: Value, described: Type) -> Value:
        """A value of the type, renamed. What can change in it is copied, unless it has nothing to rename."""
        if value is ABSENT or not holds_symmetric(described):
            return value
        if isinstance(value, Union):
            return choose(value.tag, [self.of(ev, each, described) for each in value.options])
        match described:
            case Integer() | OneOf():
                is_own = _members(described) == {(type(each), each) for each in self.images}
                return self._scalar(value) if is_own else value
            case Refined(base):
                return self.of(ev, value, base)
            case UnionType(options):
                fitting = [(holds, each) for each in options if (holds := fits(ev, value, each)) is not FALSE]
                renamed = [(holds, self.of(ev, value, each)) for holds, each in fitting]
                return first_of([*renamed[:-1], (TRUE, renamed[-1][1])]) if renamed else value
            case Record() if class_of(value) is described.cls:
                fields = {
                    name: self.of(ev, each, described.fields[name])
                    for name, each in fields_in(ev, value).items()
                }
                return (
                    ev.heap.new(Struct(described.cls, fields))
                    if described.is_mutable
                    else record_of(described.cls, fields)
                )
            case Product(types) if isinstance(form := form_of(ev, value), Seq):
                pairs = zip(form.compact().items, types, strict=False)
                return replace(form.compact(), items=tuple(self.of(ev, *pair) for pair in pairs)).lowered()
            case Collection():
                return allocate(ev, self._collection(ev, form_of(ev, value), described))
        raise Refusal(f"the symmetric values in a {described} cannot be renamed")

    def _scalar(self, value: Value) -> Value:
        if is_concrete(value):
            return self.images.get(value, value)
        if not isinstance(value, Term) or value.is_bool:
            raise Refusal("this symmetric value cannot be renamed")
        found = value
        for old, new in self.images.items():
            if old != new and type(old) is int and value.domain.has(old):
                if not isinstance(new, int):
                    raise Refusal("a symmetric type must not mix integers with other values")
                found = logic.ite(logic.equal(value, integer(old)), integer(new), found)
        return lowered(found)

    def _collection(self, ev: Evaluator, form: Kind, described: Collection) -> Kind:
        def entry(old: Entry) -> Entry:
            value = old.value if described.value is None else self.of(ev, old.value, described.value)
            return Entry(old.guard, self.of(ev, old.key, described.element), value)

        match form:
            case Seq():
                return replace(form, items=tuple(self.of(ev, each, described.element) for each in form.items))
            case Keyed():
                known = {each.key: each for each in map(entry, form.known.values())}
                return Keyed(form.cls, known, tuple(map(entry, form.loose)), form.ordered)
            case Backed():
                return form.holding(self._collection(ev, form.content, described))
            case Tally(Keyed() as counts):
                return Tally(Keyed.of(ev, self._collection(ev, counts, described)))
        raise Refusal(f"the symmetric values in a {described} cannot be renamed")
