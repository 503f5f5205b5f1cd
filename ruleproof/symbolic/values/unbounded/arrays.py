"""Tuples and the contents of lists, of any length: a size, and the item at a generic index."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

from ruleproof import logic
from ruleproof.declarations.types.model import Collection, Type
from ruleproof.declarations.types.vdm_values import Char
from ruleproof.logic import FALSE, Domain, Term, integer, negate
from ruleproof.logic.binders.quantifiers import exists
from ruleproof.logic.binders.ranges import Binder, Members, Window
from ruleproof.logic.binders.sorting import equal_to_sorted
from ruleproof.logic.symbols import ANY, Axiom, Skolem, Symbol, bound
from ruleproof.symbolic.datamodel.equality import equal, equal_unless_absent, is_unhashable
from ruleproof.symbolic.datamodel.indexes import Slice, as_size, position, slice_bounds
from ruleproof.symbolic.datamodel.kind import Kind, Operator, allocate
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import choose, first_of, merge, pick
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNORDERED,
    ZERO,
    Refusal,
    TermChange,
    Value,
    lifted,
    term_of,
)
from ruleproof.symbolic.values.integers import Number
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.origins import Origin, origin_of
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort, same_rows, sort_of
from ruleproof.symbolic.values.unbounded.templates import (
    Unbounded,
    depth_of,
    every,
    instantiated,
    placeholder,
    scope_of,
    snapshot,
    some,
    stored,
)

NATURAL = Domain(low=0)
MOST_LISTED = 16
"""A sequence that is known to have no more items than this is kept as a row of them."""
LONGEST_SHOWN = 5000


class Name(NamedTuple):
    element: Sort
    term: Term


@dataclass(eq=False)
class Array(Unbounded):
    cls: type
    size: Term
    item: Value
    """What stands at the index `own_terms()[0]`. It may be ABSENT if the sequence is always empty."""
    name: Name | None = None
    """Set if the size and the item are just what the symbols of a sort give for this name."""
    direction: int = 0
    """1 if the items are integers that are known to rise, and -1 if they are known to fall."""

    def __post_init__(self) -> None:
        if fingerprint(self.item) == CHANGEABLE:
            raise Refusal("a collection of any size cannot hold what may still change")

    @classmethod
    def made(cls, python_class: type, size: Term, item_at: Callable[[Term], Value]) -> Self:
        item = item_at(index := bound("i", NATURAL))
        return cls(python_class, size, instantiated(item, {index: placeholder(depth_of(item), 0, NATURAL)}))

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return False

    @cached_property
    def depth(self) -> int:
        return depth_of(self.item) + 1

    def own_terms(self) -> Sequence[Term]:
        return (placeholder(self.depth - 1, 0, NATURAL),)

    @property
    def base(self) -> type:
        """The class of a slice or a sum, which for a named tuple is `tuple`."""
        return tuple if issubclass(self.cls, tuple) else self.cls

    def as_class(self, cls: type) -> Self:
        return replace(self, cls=cls)

    def cell(self, index: Term) -> Value:
        """What is kept at an index within the sequence."""
        return instantiated(self.item, {self.own_terms()[0]: index})

    def at(self, index: Term) -> Value:
        """What Python gives for an index within the sequence."""
        return self.cell(index)

    def generic(self) -> tuple[Binder, Value]:
        window = Window.between(ZERO, self.size)
        return window, self.at(window.variable)

    @property
    def origin(self) -> Origin | None:
        return origin_of(self.size, self.item) if type(self) is Array else None

    def lowered(self) -> Value:
        return self._first(self.size).lowered() if self.size.domain.high <= MOST_LISTED else self

    def _first(self, count: Term) -> Seq:
        """The first items as a row. The count must have an upper bound."""
        count = logic.clamp(count, 0, most := max(0, count.domain.high))
        return Seq.dense(self.cls, count, [self.at(integer(at)) for at in range(most)])

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Any]) -> Value:
        arrays = [form and cls.converted(form) for form in forms]
        live = [each for each in arrays if each is not None]
        if all(each.name and live[0].name and each.name.element == live[0].name.element for each in live):
            name = pick(selector, [each.name.term if each and each.name else None for each in arrays])
            return live[0].renamed(name)
        size = pick(selector, [each.size if each else None for each in arrays])
        return cls.made(
            live[0].cls,
            size,
            lambda at: choose(selector, [each.cell(at) if each else ABSENT for each in arrays]),
        )

    @classmethod
    def converted(cls, form: Any) -> Self:
        """The same sequence in this form. It must hold no reference."""
        if isinstance(form, cls):
            return form
        if not (isinstance(form, Seq) and form.ordered):
            raise Refusal(UNORDERED if isinstance(form, Seq) else f"{form.description} is no sequence")
        items = form.compact().items

        def item_at(index: Term) -> Value:
            return first_of([(logic.equal(index, integer(at)), each) for at, each in enumerate(items)])

        return cls.made(form.cls, form.size, form.at if len(items) > MOST_LISTED else item_at)

    def renamed(self, term: Term) -> Value:
        assert self.name is not None
        return Sequences(self.cls, self.name.element).value([term])

    @property
    def label(self) -> Hashable:
        return self.cls

    def parts(self) -> Sequence[Value]:
        return self.size, self.item

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        if self.name is not None:
            return self.renamed(term(self.name.term, None))
        size, inner = term(self.size, None), replace(self, item=part(self.item))
        # The item may have lost a collection of its own, and with it some depth.
        return self.made(self.cls, size, lambda at: instantiated(inner.item, {self.own_terms()[0]: at}))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        if (size := read(self.size)) > LONGEST_SHOWN:
            raise Refusal(f"a {self.cls.__name__} of {size:,} items is too long to be shown")
        return self.assembled([read(self.cell(integer(at))) for at in range(size)])

    def assembled(self, cells: list[Any]) -> object:
        return tuple.__new__(self.cls, cells) if issubclass(self.cls, tuple) else cells

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not (isinstance(a, Array | Seq) and isinstance(b, Array | Seq)):
            return None
        if fingerprint(a) == fingerprint(b):
            return logic.TRUE if sort_of(a) else None
        same_size = logic.equal(a.size, b.size)
        for row, other in ((a, b), (b, a)):
            if isinstance(row, Seq):
                if not row.ordered:
                    raise Refusal(UNORDERED)
                pairs = enumerate(row.compact().pairs)
                items = (
                    equal_unless_absent(ev, g, x, other.at(integer(at)), same_size) for at, (g, x) in pairs
                )
                return logic.all_of([same_size, *items])
        assert isinstance(a, Array) and isinstance(b, Array)
        if a.name and b.name and _is_a_letter(a.name.element) and _is_a_letter(b.name.element):
            return logic.equal(a.name.term, b.name.term)
        return a.same_cells(ev, b)

    def same_cells(self, ev: Evaluator, other: Array) -> Term:
        if self.item is ABSENT or other.item is ABSENT:
            return logic.equal(self.size, other.size)
        a, b = (self, other) if self.direction else (other, self)
        if a.direction and isinstance(b.item, Term):
            return equal_to_sorted((a.size, a._number), a.direction, (b.size, b._number))
        index = (window := Window.between(ZERO, self.size)).variable
        are_alike = every(ev, window, lambda: equal(ev, self.cell(index), other.cell(index)))
        return logic.both(logic.equal(self.size, other.size), are_alike)

    def _number(self, index: Term) -> Term:
        return logic.as_int(term_of(self.cell(index)))

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        match a, b:
            case (Array() | Seq() as first, Array() | Seq() as second) if operator is ast.Add:
                if first.base is second.base and first.base is not str:
                    return allocate(ev, joined(as_array(ev, first), as_array(ev, second)))
            case (Array() as items, Number() as count) | (Number() as count, Array() as items):
                return allocate(ev, items.repeated(ev, count.term)) if operator is ast.Mult else None
        return None

    def repeated(self, ev: Evaluator, count: Term) -> Self:
        size = logic.multiply(self.size, logic.maximum(as_size(ev, count), ZERO))
        return self.made(self.base, size, lambda at: self.cell(logic.modulo(at, self.size)))

    def truth(self, ev: Evaluator) -> Term:
        return logic.less(ZERO, self.size)

    def is_unhashable(self) -> Term:
        window, item = self.generic()
        return exists(window.variables, logic.both(window.condition, is_unhashable(item)))

    def elements(self, ev: Evaluator) -> Value:
        """What needs a row of items gets the short ones, and the others are past a limit."""
        most = ev.limiter.limits.length
        ev.flow.refuse_if(logic.less(integer(most), self.size), f"{most} items", is_limit=True)
        return self._first(logic.minimum(self.size, integer(most)))

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()  # Nothing in it can change, and each record was checked when it was put in.

    def places(self) -> Iterable[tuple[object, Value]]:
        return [(None, self.item)]

    def length(self, ev: Evaluator) -> Term:
        return self.size

    def contains(self, ev: Evaluator, item: Value) -> Term:
        binder, each = self.generic()
        if (origin := self.origin) is not None:
            binder, each = Members(origin.items.variables, origin.items.condition, ()), origin.item
        return FALSE if self.item is ABSENT else some(ev, binder, lambda: equal(ev, item, each))

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if isinstance(index, Slice):
            return index.with_bounds(ev, lambda *bounds: allocate(ev, self.sliced(*bounds)))
        return self.at_place(ev, position(ev, index, self.size))

    def at_place(self, ev: Evaluator, place: Term) -> Value:
        """As `at`, but with a choice between two places made outside, where it hides no trigger."""
        if self.item is ABSENT:
            ev.flow.fail(IndexError)
        if place.op is logic.Op.ITE:
            condition, yes, no = place.args
            return merge(condition, self.at(yes), self.at(no))
        return self.at(place)

    def sliced(self, start: Term | None, stop: Term | None, step: int = 1) -> Self:
        if start is None and stop is None and step == 1:
            return self.as_class(self.base)
        first, end = slice_bounds(self.size, start, stop, step)
        distance = logic.scale(1 if step > 0 else -1, logic.subtract(end, first))
        size = logic.maximum(
            logic.floor_divide(logic.add(distance, integer(abs(step) - 1)), integer(abs(step))), ZERO
        )
        if step > 0 and start is not None and start.domain.low >= 0:
            first = start  # A start past the end gives no item, so the plainer term will do.
        return self.made(self.base, size, lambda at: self.cell(logic.add(first, logic.scale(step, at))))

    def window(self, first: Term, size: Term) -> Self:
        """So many items from an index on, all of which lie within the sequence."""
        return self.made(self.base, size, lambda at: self.cell(logic.add(first, at)))

    def with_item(self, index: Term, item: Value) -> Self:
        return self.made(self.cls, self.size, lambda at: merge(logic.equal(at, index), item, self.cell(at)))


def _is_a_letter(element: Sort) -> bool:
    """VDM's `seq of char` is mostly compared whole, as a string is."""
    return [each.cls for each in element.options] == [Char]


def joined(first: Array, second: Array) -> Array:
    def item_at(index: Term) -> Value:
        after = second.cell(logic.subtract(index, first.size))
        return choose(logic.less(index, first.size), (after, first.cell(index)))

    if first.size is ZERO or second.size is ZERO:
        return (second if first.size is ZERO else first).as_class(first.base)
    return first.made(first.base, logic.add(first.size, second.size), item_at)


def as_array(ev: Evaluator, form: Kind) -> Array:
    """A sequence whose items are about to be kept in one of any length."""
    return form if isinstance(form, Array) else Array.converted(stored(ev, form))


def read_as_array(ev: Evaluator, form: Kind) -> Array:
    """A sequence whose items are only looked at now."""
    return form if isinstance(form, Array) else Array.converted(snapshot(ev, form))


class _Symbols:
    """What gives the content of the sequences with one sort of item. Lists and tuples share them."""

    def __init__(self, element: Sort, is_text: bool) -> None:
        self.element = element
        # Strings are compared by their names, so those that are looked into must be known by their content.
        self.size = Symbol("len", NATURAL, self.extensionality if is_text else tuple)
        self.items = sorts.accessors(element, "item")
        self.rank = Symbol("rank", NATURAL, self._ranks)
        self._extensionality: list[Axiom] = []
        self.names: dict[object, Skolem] = {}

    def row(self, name: Term, index: Term) -> list[Term]:
        return [each(name, index) for each in self.items]

    def extensionality(self) -> list[Axiom]:
        if not self._extensionality:
            a, b = bound("a"), bound("b")
            window = Window.between(ZERO, self.size(a))
            rows = (self.element.canonical(self.row(each, window.variable)) for each in (a, b))
            differ = exists(window.variables, logic.both(window.condition, negate(same_rows(*rows))))
            premise = logic.both(logic.less(a, b), logic.equal(self.size(a), self.size(b)))
            self._extensionality.append(Axiom(differ, (self.size(a), self.size(b)), premise))
        return self._extensionality

    def _ranks(self) -> Iterator[Axiom]:
        name, index = bound("a"), bound("i", NATURAL)
        is_less = logic.less(self.element.rank(self.row(name, index)), self.rank(name))
        yield Axiom(logic.either(logic.at_most(self.size(name), index), is_less), (self.rank(name),))


@cache
def symbols_of(element: Sort, is_text: bool = False) -> _Symbols:
    return _Symbols(element, is_text)


@dataclass(frozen=True)
class Sequences(Sort):
    cls: type
    element: Sort
    is_wider = True

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    @property
    def symbols(self) -> _Symbols:
        return symbols_of(self.element, self.cls is str or _is_a_letter(self.element))

    @property
    def kind(self) -> type[Array]:
        return Array

    def parts(self) -> Sequence[Sort]:
        return (self.element,)

    def value(self, row: Row) -> Value:
        symbols, [name] = self.symbols, row
        if self.element == sorts.NOTHING:
            return Seq.fixed(self.cls, ()).lowered()
        array = self.kind.made(
            self.cls, symbols.size(name), lambda at: self.element.value(symbols.row(name, at))
        )
        return replace(array, name=Name(self.element, name))

    def row_of_one(self, value: Value) -> list[Term]:
        array = self.kind.converted(lifted(value))
        if array.name is not None and array.name.element == self.element:
            return [array.name.term]
        if (key := fingerprint(array)) not in self.symbols.names:
            self.symbols.names[key] = self._named(array)
        return [self.symbols.names[key]()]

    def _named(self, array: Array) -> Skolem:
        name, window = Skolem(Symbol("name", ANY), scope_of(array)), Window.between(ZERO, array.size)
        axioms = [Axiom(logic.equal(self.symbols.size(name()), logic.maximum(array.size, ZERO)), (name(),))]
        if array.item is not ABSENT:
            few = (
                range(array.size.data) if array.size.is_constant and array.size.data <= MOST_LISTED else None
            )
            places = window.variables if few is None else list(map(integer, few))
            same = (
                same_rows(self.symbols.row(name(), at), self.element.row(array.cell(at))) for at in places
            )
            is_outside = negate(window.condition) if few is None else FALSE
            axioms.append(Axiom(logic.either(is_outside, logic.all_of(same)), (name(),)))
        for axiom in [*axioms, *sorts.extensionality(self)]:
            name.symbol.state(axiom)
        return name

    def joined(self, other: Sort) -> Sort:
        return Sequences(self.cls, sorts.join([self.element, *other.parts()]))

    def extensionality(self) -> Iterable[Axiom]:
        return self.symbols.extensionality()

    def rank(self, row: Row) -> Term:
        return self.symbols.rank(*row)


@sorts.sort_of_form.register
def _(form: Array) -> Sort:
    if form.cls not in (list, tuple):
        raise Refusal(f"a {form.cls.__name__} of any length is not modelled")
    return Sequences(form.cls, form.name.element if form.name else sort_of(form.item))


def _read(described: Type) -> Sort | None:
    is_sequence = isinstance(described, Collection) and described.kind in (tuple, list)
    return Sequences(described.kind, sorts.sort_of_type(described.element)) if is_sequence else None  # type: ignore[attr-defined]


sorts.TYPE_READERS.append(_read)
