"""Chooses a shape for each type, and keeps note of where it had to cut one short."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from ruleproof import logic
from ruleproof.declarations.types.annotations import is_none
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
)
from ruleproof.declarations.types.vdm_values import Char
from ruleproof.logic import TRUE, Domain, Term
from ruleproof.runtime import enumeration
from ruleproof.runtime.literals import ANY_LOGGER
from ruleproof.runtime.truncation import as_built_in, near_zero, truncated
from ruleproof.symbolic import collection_shapes, shapes
from ruleproof.symbolic.classes import has_plain_equality, is_value_record
from ruleproof.symbolic.records import require_modelled
from ruleproof.symbolic.shapes import Shape
from ruleproof.symbolic.values import Refusal

_MOST_LISTED_RECORDS = 512
_MOST_LISTED_KEYS = 4096
_MOST_FEW_KEYS = 49
_PLAIN_KEYS = (Integer, Text, OneOf, Bool, Product, Union, Record)
_MOST_VARIABLES = 200_000


class Purpose(Enum):
    INPUT = auto()
    PROBE = auto()
    """As INPUT, but of an unbounded collection there is only the length."""
    STATE = auto()
    """Values are also flattened back into the row."""
    NATIVE_STATE = auto()
    """As STATE, and every variable is finite."""


@dataclass(frozen=True)
class Limits:
    """What the toolkit chose, as opposed to what the spec says."""

    length: int = 4
    bits: int = 15
    unrolling: int = 8
    inlined: int = 300
    """The most terms of one call that native code repeats in place."""
    has_few_keys: bool = False
    """Whether the integers and tokens in an input's sets and keys come from a few values."""

    @property
    def depth(self) -> int:
        return 1 + self.length.bit_length() // 2 + (self.length > 2)


class TooDeep(Exception):
    """A recursive type has been unfolded as far as the limits allow."""


class Empty(Exception):
    """A type has no values."""


@dataclass
class Layout:
    purpose: Purpose
    limits: Limits
    domains: Mapping[str, Domain] = field(default_factory=dict)
    """Narrower domains, by the variable's name."""
    pool: dict[tuple[str, Domain, bool], Term] = field(default_factory=dict)
    """Variables to use again, so that the cases of one proof share their terms."""
    cuts: list[str] = field(default_factory=list)
    objects: Counter[type] = field(default_factory=Counter)
    _open: Counter[type] = field(default_factory=Counter)
    _count: int = 0

    def _variable(self, name: str, domain: Domain, is_bool: bool = False) -> Term:
        domain = domain.meet(self.domains.get(name, domain))
        if domain.is_empty:
            raise Empty(name)
        self._count += 1
        if self._count > _MOST_VARIABLES:
            raise Refusal(f"the inputs have more than {_MOST_VARIABLES:,} parts; use smaller constants")
        if (name, domain, is_bool) not in self.pool:
            self.pool[name, domain, is_bool] = (logic.flag if is_bool else logic.variable)(name, domain)
        return self.pool[name, domain, is_bool]

    def _cut(self, note: str) -> None:
        note = re.sub(r"\|[0-9]+", "", note)  # Which option of a union a variable belongs to.
        if note not in self.cuts:
            self.cuts.append(note)

    def _listed(self, name: str, values: enumeration.Values) -> Shape:
        return shapes.Listed(self._variable(name, Domain(0, len(values) - 1)), values)

    def shape(self, described: Type, name: str, *, is_outermost: bool = False) -> Shape:
        if described.is_mutable and isinstance(described, Collection | Record):
            self.objects[described.kind if isinstance(described, Collection) else described.cls] += 1
        if (values := None if is_outermost else _few_values(described)) is not None:
            return self._listed(name, values)
        match described:
            case Bool():
                return shapes.Scalar(self._variable(name, Domain(0, 1), is_bool=True), Domain(0, 1))
            case Integer() | Text():
                whole = described.domain if isinstance(described, Integer) else Domain()
                domain = whole
                if self.purpose is Purpose.NATIVE_STATE:
                    domain = near_zero(whole, (1 << self.limits.bits) - 1)
                return shapes.Scalar(self._variable(name, domain), whole, isinstance(described, Text))
            case OneOf(options):
                return self._listed(name, options)
            case Union():
                return self._alternatives(described, name)
            case Product(items):
                return shapes.Fields(
                    None, {str(at): self.shape(item, f"{name}[{at}]") for at, item in enumerate(items)}
                )
            case Refined(base):
                return shapes.Filtered(described, self.shape(base, name))
            case Record():
                return self._record(described, name)
            case Collection():
                return self._collection(described, name)
            case Opaque(logging.Logger) if self.purpose in (Purpose.INPUT, Purpose.PROBE):
                return self._listed(name, (ANY_LOGGER,))
            case Opaque() if described.is_rational and self.purpose in (Purpose.INPUT, Purpose.PROBE):
                denominator = self._variable("the common denominator", Domain(low=1))
                return shapes.Rational(self._variable(f"{name}/", Domain()), denominator)
            case Opaque() if self.purpose in (Purpose.INPUT, Purpose.PROBE) and (
                built_in := as_built_in(described)
            ):
                self._cut(f"{name} is a built-in collection" if described.element else f"{described} is int")
                return self.shape(built_in, name)
        raise Refusal(
            f"{name} has the type {described}, which is not modelled; use integers, enums or dataclasses"
        )

    def _alternatives(self, union: Union, name: str) -> Shape:
        options, parts = [], []
        # A counterexample takes the first option where it can.
        for at, option in sorted(enumerate(union.options), key=lambda pair: not is_none(pair[1])):
            try:
                parts.append(self.shape(option, f"{name}|{at}"))
                options.append(option)
            except (TooDeep, Empty):
                continue
        if not parts:
            raise TooDeep
        return shapes.Alternatives(
            self._variable(f"{name}|{len(parts)}?", Domain(0, len(parts) - 1)), options, parts
        )

    def _record(self, record: Record, name: str) -> Shape:
        require_modelled(record.cls)
        is_input = self.purpose in (Purpose.INPUT, Purpose.PROBE)
        if record.why_not_an_input and (is_input or record.is_mutable):
            raise Refusal(record.why_not_an_input)
        if self._open[record.cls] >= self.limits.depth:
            self._cut(f"{record} nested at most {self.limits.depth} deep")
            raise TooDeep
        is_constructed = record.derives_fields and is_input
        fields = enumeration.field_types(record)
        if is_constructed:
            fields = enumeration.constructor_fields(record, fields)
        self._open[record.cls] += 1
        try:
            parts = {each: self.shape(of_type, f"{name}.{each}") for each, of_type in fields.items()}
        finally:
            self._open[record.cls] -= 1
        return shapes.Fields(record, parts, is_constructed)

    def _collection(self, collection: Collection, name: str) -> Shape:
        keys = None if collection.is_sequence else enumeration.listed_values(collection.element)
        if keys is not None and len(keys) <= _MOST_LISTED_KEYS:
            return self._members(collection, keys, name)
        if collection.is_total:
            raise Refusal(f"{name} is a total map over more keys than can be listed; use smaller constants")
        if not collection.is_sequence and self.purpose in (Purpose.STATE, Purpose.NATIVE_STATE):
            keys = enumeration.listed_values(truncated(collection.element, self.limits.length))
            if keys is None or len(keys) > _MOST_LISTED_KEYS or enumeration.listed_values(collection.element):
                raise Refusal(f"{name} is a {collection} with more possible keys than can be listed")
            self._cut(f"{len(keys)} possible keys in {name}")
            return self._members(collection, keys, name)
        lengths = collection.length.meet(self.domains.get(f"len({name})", collection.length))
        if not lengths.is_finite and self.purpose is Purpose.PROBE:
            return collection_shapes.OnlyLength(collection.kind, self._variable(f"len({name})", lengths))
        if not (lengths.is_finite or collection.is_sequence) and (few := self._few_keys(collection.element)):
            return self._members(collection, few, name)
        longest = lengths.high if lengths.is_finite else max(lengths.low, self.limits.length)
        try:
            parts = [self.shape(collection.element, f"{name}[{at}]") for at in range(longest)]
            values = [
                self.shape(collection.value, f"{name}[{at}]=") for at in range(longest) if collection.value
            ]
        except (TooDeep, Empty):
            if lengths.low > 0:
                raise
            longest, parts, values = 0, [], []
        if longest and not lengths.is_finite:
            self._cut(
                f"len({name}) ≤ {longest}" if "[" not in name else f"inner collections of at most {longest}"
            )
        length = self._variable(f"len({name}) up to {longest}", lengths.meet(Domain(0, longest)))
        if collection.is_sequence:
            return collection_shapes.Items(collection.kind, length, parts)
        return collection_shapes.Entries(collection.kind, length, parts, values)

    def _few_keys(self, element: Type) -> enumeration.Values | None:
        parts = list(element.walk())
        is_plain = all(
            isinstance(each, _PLAIN_KEYS) and getattr(each, "cls", None) is not Char for each in parts
        )
        if not (self.limits.has_few_keys and is_plain and element.is_scalar):
            return None
        keys = enumeration.listed_values(truncated(element, self.limits.length))
        if not keys or len(keys) > _MOST_FEW_KEYS:
            return None
        for each in (each for each in parts if enumeration.listed_values(each) is None and not each.parts()):
            count = len(enumeration.listed_values(truncated(each, self.limits.length)) or ())
            kind = "tokens" if isinstance(each, Text) else "integers, the nearest to zero,"
            self._cut(f"at most {count} {kind} in sets and keys")
        return keys

    def _members(self, collection: Collection, keys: enumeration.Values, name: str) -> Shape:
        if not all(has_plain_equality(type(key)) and type(key).__hash__ for key in keys) or len(
            set(keys)
        ) < len(keys):
            raise Refusal(f"the keys of {name} need a plain == and a hash; use a frozen dataclass or an Enum")
        places = range(len(keys))
        flags = [
            TRUE if collection.is_total else self._variable(f"{name}?{at}", Domain(0, 1), True)
            for at in places
        ]
        try:
            values = [self.shape(collection.value, f"{name}[{at}]") for at in places if collection.value]
        except (TooDeep, Empty):
            if collection.is_total:
                raise
            return collection_shapes.Members(collection, (), (), ())
        return collection_shapes.Members(collection, keys, flags, values)


def _few_values(described: Type) -> enumeration.Values | None:
    """A small record that an invariant thins out, or that may be None, is best one number."""
    parts = list(described.walk())
    if not isinstance(described, Record | Union) or any(isinstance(each, Collection) for each in parts):
        return None
    records = [each for each in parts if isinstance(each, Record)]
    if not all(is_value_record(each.cls) and has_plain_equality(each.cls) for each in records):
        return None
    if isinstance(described, Union):
        is_worth_it = all(isinstance(each, Record | OneOf) for each in described.options)
    else:
        is_worth_it = any(each.invariants for each in records)
    values = enumeration.listed_values(described) if is_worth_it else None
    return values if values is not None and len(values) <= _MOST_LISTED_RECORDS else None
