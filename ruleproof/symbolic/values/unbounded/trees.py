"""The sorts of tuples and records, and records that may hold others of their class to any depth.

Such a record is a name, and its fields are made when they are read. These are the axioms of an algebraic
datatype: the fields of a constructed value are what was put in, a value is constructed from its fields, and
it has a larger rank than they have.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, cast

from ruleproof import logic
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Product, Record, Type, Variable
from ruleproof.logic import FALSE, TRUE, Domain, Term
from ruleproof.logic.symbols import ANY, Axiom, Symbol, bound
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.classes import has_plain_equality, is_value_record, require_modelled
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import pick
from ruleproof.symbolic.state.values import (
    UNORDERED,
    ZERO,
    Cases,
    Refusal,
    TermChange,
    Value,
    lifted,
)
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.arrays import NATURAL, Sequences
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort, divided, same_rows, sort_of, sort_of_type

_DEEPEST_SHOWN = 12
_being_read: set[tuple[type, Term]] = set()


@dataclass(frozen=True)
class Fields(Sort):
    """A record, or a tuple of one length."""

    cls: type
    sorts: tuple[Sort, ...]

    @property
    def domains(self) -> tuple[Domain, ...]:
        return tuple(domain for each in self.sorts for domain in each.domains)

    def parts(self) -> Sequence[Sort]:
        return self.sorts

    def form(self, row: Row) -> Seq | Struct:
        parts = [each.value(part) for each, part in divided(self.sorts, row)]
        if issubclass(self.cls, tuple):
            return Seq.fixed(self.cls, parts)
        return Struct(self.cls, dict(zip(record_type(self.cls).fields, parts, strict=True)))

    def value(self, row: Row) -> Value:
        return self.form(row).lowered()

    def row_of_one(self, value: Value) -> list[Term]:
        if (parts := _parts(lifted(value))) is None or len(parts) != len(self.sorts):
            raise self.misfit(value)
        return [term for each, part in zip(self.sorts, parts, strict=True) for term in each.row(part)]

    def joined(self, other: Sort) -> Sort:
        if isinstance(other, Fields) and len(other.sorts) == len(self.sorts):
            return Fields(self.cls, tuple(map(sorts.join, zip(self.sorts, other.sorts, strict=True))))
        return (
            Sequences(self.cls, sorts.join([*self.sorts, *other.parts()]))
            if self.cls is tuple
            else self._clash()
        )

    def rank(self, row: Row) -> Term:
        return logic.add(*(each.rank(part) for each, part in divided(self.sorts, row)))


def _parts(form: object) -> Sequence[Value] | None:
    if isinstance(form, Struct):
        names = record_type(form.cls).fields
        return [form.fields[name] for name in names] if form.fields.keys() == names.keys() else None
    return form.items if isinstance(form, Seq) and form.is_fixed and form.ordered else None


@dataclass(frozen=True)
class Trees(Sort):
    cls: type

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    def parts(self) -> Sequence[Sort]:
        return _datatype(self.cls).fields.sorts

    def value(self, row: Row) -> Value:
        return Tree.named(self.cls, row[0])

    def row_of_one(self, value: Value) -> list[Term]:
        datatype = _datatype(self.cls)
        return [value.name if isinstance(value, Tree) else datatype.constructor(*datatype.fields.row(value))]

    def extensionality(self) -> Iterable[Axiom]:
        return _datatype(self.cls).extensionality

    def rank(self, row: Row) -> Term:
        return _datatype(self.cls).rank(*row)


class _Datatype:
    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.fields = Fields(cls, tuple(map(sort_of_type, record_type(cls).fields.values())))
        self.selectors = sorts.accessors(self.fields, "field")
        self.constructor = Symbol("make", ANY, self._constructed)
        self.rank = Symbol("rank", NATURAL, self._ranks)

    def row(self, name: Term) -> list[Term]:
        return [each(name) for each in self.selectors]

    @cached_property
    def extensionality(self) -> list[Axiom]:
        row = self.row(name := bound("t"))
        return [
            Axiom(logic.equal(name, self.constructor(*self.fields.canonical(row))), (each,)) for each in row
        ]

    def _constructed(self) -> Iterator[Axiom]:
        made = self.constructor(*(row := [bound("x", each) for each in self.fields.domains]))
        yield Axiom(same_rows(self.row(made), self.fields.canonical(row)), (made,))
        yield from sorts.extensionality(Trees(self.cls))

    def _ranks(self) -> Iterator[Axiom]:
        name = bound("t")
        for each, part in divided(self.fields.sorts, self.row(name)):
            if (rank := each.rank(part)) is not ZERO:
                yield from (
                    Axiom(logic.less(rank, self.rank(name)), (self.rank(name), term)) for term in part
                )
        yield Axiom(logic.less(ZERO, self.rank(name)), (self.rank(name),))


@cache
def _datatype(cls: type) -> _Datatype:
    return _Datatype(cls)


class Tree(Kind):
    """A record that is known by its name. It is valid, as all that can be reached from it is."""

    generality = 1
    opened: ClassVar[type[Struct | Seq]]
    """The kind that holds the same record field by field."""

    def __init__(self, cls: type, name: Term) -> None:
        self.cls, self.name = cls, name

    @staticmethod
    def named(cls: type, name: Term) -> Tree:
        return (_TupleTree if issubclass(cls, tuple) else _RecordTree)(cls, name)

    @cached_property
    def fields(self) -> dict[str, Value]:
        datatype = _datatype(self.cls)
        parts = _parts(datatype.fields.form(datatype.row(self.name))) or ()
        return dict(zip(record_type(self.cls).fields, parts, strict=True))

    def __repr__(self) -> str:
        return f"Tree({self.cls.__name__}, {self.name})"

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return False

    def lowered(self) -> Value:
        return self

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Any]) -> Value:
        if not all(each is None or isinstance(each, Tree) for each in forms):
            return cls.opened.merged(selector, forms)
        return cls(next(filter(None, forms)).cls, pick(selector, [each and each.name for each in forms]))

    @property
    def label(self) -> Hashable:
        return self.cls

    def parts(self) -> Sequence[Value]:
        return (self.name,)

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Tree.named(self.cls, term(self.name, None))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        """A candidate model may say nothing of a part, and so make it hold itself."""
        known: Any = Tree.named(self.cls, logic.integer(read(self.name)))
        if (self.cls, known.name) in _being_read or len(_being_read) > _DEEPEST_SHOWN:
            raise Refusal(f"this {self.cls.__name__} has no end in the solver's model")
        _being_read.add((self.cls, known.name))
        try:
            return self.opened.read_back(known, read)
        finally:
            _being_read.remove((self.cls, known.name))

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        return None

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()

    def places(self) -> Iterable[tuple[object, Value]]:
        raise Refusal(f"this use of a {self.cls.__name__} of any depth is not modelled")

    def shown_parts(self) -> Iterable[Value]:
        raise Refusal(f"showing a {self.cls.__name__} of any depth is not modelled")

    def is_unhashable(self) -> Term:
        if not all(each.is_hashable for each in Trees(self.cls).walk()):
            raise Refusal(f"whether a {self.cls.__name__} of any depth has a hash is not modelled")
        return FALSE

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not (isinstance(a, Tree) and isinstance(b, Tree) and a.cls is b.cls):
            return cast(Tree, a if isinstance(a, Tree) else b).opened.equal(ev, a, b)
        if not Trees(a.cls).has_exact_equality:
            raise Refusal(
                f"a {a.cls.__name__} may hold values that are equal but not alike, as 1 and True are"
            )
        return _same(a.cls)(a.name, b.name)

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> None:
        raise Refusal("ordering records of any depth is not modelled; order by a number")


class _RecordTree(Tree, Struct):  # type: ignore[override]
    opened = Struct


class _TupleTree(Tree, Seq):
    opened = Seq

    def __init__(self, cls: type, name: Term) -> None:
        super().__init__(cls, name)
        self.count = logic.integer(len(record_type(cls).fields))
        self.guards = (TRUE,) * self.count.data

    @cached_property
    def items(self) -> tuple[Value, ...]:  # type: ignore[override]
        return tuple(self.fields.values())

    def as_class(self, cls: type) -> Seq:
        return Seq.fixed(cls, self.items)


@cache
def _same(cls: type) -> Symbol:
    """Equality of names, which brings the axioms that make it equality of values."""

    def axioms() -> Iterator[Axiom]:
        a, b = bound("a"), bound("b")
        yield Axiom(logic.iff(symbol(a, b), logic.equal(a, b)), (symbol(a, b),))
        yield from sorts.extensionality(Trees(cls))

    symbol = Symbol("same", None, axioms)
    return symbol


@cache
def is_recursive(cls: type) -> bool:
    inside = (part for each in record_type(cls).fields.values() for part in each.walk())
    return any(isinstance(part, Record) and part.cls is cls for part in inside)


def _require_plain(record: Record) -> None:
    """The record's values must be just what its fields are, with nothing else to tell two of them apart."""
    require_modelled(record.cls)
    reasons = [record.why_not_an_input, *limits_of_inputs(record)]
    if record.late_fields or not has_plain_equality(record.cls):
        reasons.append(f"a {record} in data of any size is modelled only if == compares all its fields")
    if is_recursive(record.cls) and not is_value_record(record.cls):
        reasons.insert(0, f"a {record} of any depth is modelled only if it is frozen")
    if reason := next(filter(None, reasons), None):
        raise Refusal(reason)


@sorts.sort_of_form.register
def _(form: Struct) -> Sort:
    if not is_record(form.cls):
        raise Refusal(f"{form.description} is not modelled in a proof for any size")
    _require_plain(record_type(form.cls))
    if is_recursive(form.cls):
        return Trees(form.cls)
    if (parts := _parts(form)) is None:
        raise Refusal(f"a {form.cls.__name__} has other attributes than it declares")
    return Fields(form.cls, tuple(map(sort_of, parts)))


@sorts.sort_of_form.register
def _(form: Seq) -> Sort:
    if not form.ordered:
        raise Refusal(UNORDERED)
    if form.cls not in (tuple, list):
        _require_plain(record_type(form.cls))
        if is_recursive(form.cls):
            return Trees(form.cls)
    if form.cls is not list and form.is_fixed:
        return Fields(form.cls, tuple(map(sort_of, form.items)))
    return Sequences(form.cls, sort_of(*form.items))


def _read(described: Type) -> Sort | None:
    if not isinstance(described, Product | Record):
        return None
    if isinstance(described, Record):
        _require_plain(described)
        if is_recursive(described.cls):
            if not all(isinstance(each, Variable) and each.is_parametric for each in described.arguments):
                raise Refusal(f"a {described} of any depth is modelled only with type variables")
            return Trees(described.cls)
    return Fields(getattr(described, "cls", tuple), tuple(map(sort_of_type, described.parts())))


sorts.TYPE_READERS.append(_read)
