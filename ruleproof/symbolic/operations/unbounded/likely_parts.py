"""Guesses at a part of an implicit function's result that no equation gives whole. None is trusted."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.logic import FALSE, Op, Term, integer
from ruleproof.logic.binders.orders import Selection, least
from ruleproof.logic.binders.ranges import Binder, threshold
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, bound_in
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.result_parts import Equation
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Refusal, Value, lifted, term_of
from ruleproof.symbolic.values.fractions import Ratio
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.arrays import Array, Sequences
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort, same_rows, sort_of
from ruleproof.symbolic.values.unbounded.tables import Slot, Table, Tables
from ruleproof.symbolic.values.unbounded.templates import instantiated, scope_of, terms_of

_ONE_SHORTER = (ONE, None), (None, integer(-1))


def parts_of_inputs(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Iterator[Value]:
    """The arguments that cannot change, and the fields of those that are records."""
    pending = [known[name] for name in declaration.signature.parameters]
    for value in (each for each in pending if fingerprint(each) != CHANGEABLE):
        yield value
        if type(value) is Struct:
            pending += (part for _, part in form_of(ev, value).children())


def likely_values(
    sort: Sort, row: Row, inputs: Sequence[Value], equations: Sequence[Equation]
) -> list[Value]:
    """Values for the part whose variables are `row`."""
    alike = [each for each in inputs if _is_of(each, sort)]
    found: list[Value] = []
    with suppress(Refusal):
        if isinstance(sort, Tables):
            found += _pointwise_tables(sort, row[0], alike, equations) if sort.values is not None else ()
            found += [*alike, Keyed(sort.cls, {}).lowered()]
        elif isinstance(sort, Sequences):
            found += [*_pointwise_sequences(sort, row[0], equations), *alike, sort.cls()]
            found += (each.sliced(*ends) for each in alike if type(each) is Array for ends in _ONE_SHORTER)
        else:
            tables = [each for each in inputs if isinstance(each, Table) and each.keys == sort]
            found += [sort.value([_beyond(tables)])] if tables and sort.domains == (ANY,) else []
            found += [*alike, sort.value([integer(each.simplest) for each in sort.domains])]
            arrays = (each for each in inputs if type(each) is Array and _is_of(each.item, sort))
            found += (each.at(at) for each in arrays for at in (ZERO, logic.subtract(each.size, ONE)))
    return found


def extreme_members(sort: Sort, inputs: Sequence[Value]) -> Iterator[Value]:
    """The keys, items and indexes of this sort at which a number in a collection is least or greatest."""
    for collection in inputs:
        binder: Binder
        if isinstance(collection, Table):
            binder, *shown = collection.members()
        elif type(collection) is Array:
            binder, item = collection.generic()
            shown = [item, logic.add(*binder.variables, ONE), *binder.variables]
        else:
            continue
        for wanted in (each for each in shown if _is_of(each, sort)):
            for rank, sign in itertools.product(dict.fromkeys(_numbers_in(*shown[:2])), (-1, 1)):
                best = least(Selection((binder,)), [logic.scale(sign, rank)], list(terms_of(wanted)))
                yield instantiated(wanted, dict(zip(binder.variables, best, strict=True)))


def _numbers_in(*values: Value) -> Iterator[Term]:
    for value in values:
        if isinstance(value, Term) and not value.is_bool:
            yield value
        elif isinstance(value, Ratio):
            yield value.numerator
        elif isinstance(value, Array | Table):
            yield value.size
        elif type(value) in (Struct, Seq):
            yield from _numbers_in(*(part for _, part in value.children()))  # type: ignore[union-attr]


def _is_of(value: Value, sort: Sort) -> bool:
    try:
        return value is not ABSENT and sort_of(value) == sort
    except Refusal:
        return False


def _beyond(tables: Sequence[Table]) -> Term:
    """A positive number that is a key of none of the tables, as a new identifier must be."""
    found = ZERO
    for members in (each.members()[0] for each in tables):
        [largest] = least(Selection((members,)), [logic.scale(-1, *members.variables)])
        found = logic.maximum(found, largest)
    return logic.add(found, ONE)


Cell = tuple[Row, Term]
"""A key or an index, and what an equation puts into one place of the row there."""


def _cells(generic: Row, name: Term, equations: Sequence[Equation]) -> list[list[Cell]]:
    """For each place in the row of the named collection's generic item, what the equations put there."""
    found: dict[object, list[Cell]] = {each.data: [] for each in generic}
    for _, one, other in equations:
        if name in scope_of(one) and name not in scope_of(other):
            with suppress(Refusal):
                sort = sort_of(one)
                for own, term in zip(sort.row(one), sort.row(other), strict=True):
                    if own.op is Op.APPLY and own.data in found and own.args[0] is name:
                        found[own.data].append((own.args[1:], term))
    return [found[each.data] for each in generic]


def _at(cells: Sequence[Cell], key: Row, otherwise: Term) -> Term:
    """An equation for one key goes before one that holds under a quantifier."""
    for own, term in sorted(cells, key=lambda cell: not bound_in(cell[0])):
        pairs = [(v, logic.equal(a, b)) for a, b in zip(own, key, strict=True) for v in bound_in([a])]
        changes = {v: found.point for v, same in pairs if (found := threshold(v, same)) is not None}
        *place, term = substitute([*own, term], changes)
        otherwise = logic.ite(same_rows(place, key), term, otherwise)
    return otherwise


def _within(sort: Sort, row: Row) -> Value:
    pairs = zip(row, sort.domains, strict=True)
    return sort.value([logic.clamp(x, each.low, each.high) if each.is_finite else x for x, each in pairs])


def _pointwise_tables(
    sort: Tables, name: Term, alike: Sequence[Value], equations: Sequence[Equation]
) -> Iterator[Value]:
    """Mappings with the values that equations give, as in `result[k].owed == 0`, and else an input's."""
    own, values = sort.value([name]), sort.values
    assert isinstance(own, Table) and values is not None
    cells = _cells(sort.cells(name, own.own_terms()), name, equations)
    keys = own.as_class(frozenset)
    domains: list[Table | None] = [
        Table.converted(lifted(other), sort.keys)
        for _, one, other in equations
        if fingerprint(one) == fingerprint(keys) and name not in scope_of(other)
    ]
    bases: list[Table | None] = [Table.converted(lifted(each), sort.keys) for each in alike]
    singles = [key for each in cells for key, _ in each if not bound_in(key)]

    def made(domain: Table | None, base: Table | None) -> Table:
        def slot_at(key: Row) -> Slot:
            old = Slot(FALSE, ()) if base is None else base.at(key)
            row = (
                [integer(each.simplest) for each in values.domains] if base is None else values.row(old.value)
            )
            value = _within(values, [_at(each, key, term) for each, term in zip(cells, row, strict=True)])
            if domain is not None:
                return domain.at(key)._replace(value=value)
            hits = tuple(same_rows(key, each) for each in singles)
            return Slot(logic.any_of([old.is_present, *hits]), old.supports + hits, value)

        return Table.made(sort.cls, sort.keys, slot_at)

    for domain in domains or [None] * bool(singles):
        yield from (made(domain, base) for base in bases or [None])


def _pointwise_sequences(sort: Sequences, name: Term, equations: Sequence[Equation]) -> Iterator[Value]:
    """Sequences of the length that an equation gives, with the items that others give."""
    own, element = sort.value([name]), sort.element
    if type(own) is not Array:
        return
    cells = _cells(sort.symbols.row(name, own.own_terms()[0]), name, equations)

    def item_at(index: Term) -> Value:
        plain = (integer(each.simplest) for each in element.domains)
        return _within(element, [_at(each, [index], term) for each, term in zip(cells, plain, strict=True)])

    for _, one, other in equations:
        if one is own.size and (type(other) is int or (isinstance(other, Term) and not other.is_bool)):
            yield Array.made(sort.cls, term_of(other), item_at)
