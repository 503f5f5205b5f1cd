"""Picking among any number of items: the best one, or all of them one after another."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from ruleproof.logic.binders.folds import Sum
from ruleproof.logic.binders.lifting import lifted
from ruleproof.logic.binders.quantifiers import exists
from ruleproof.logic.binders.ranges import Binder, Members, Window, in_domains, variables_of
from ruleproof.logic.binders.sums import Reindexing, total
from ruleproof.logic.choice import at_most, equal, iff, less
from ruleproof.logic.connectives import all_of, both, either, negate
from ruleproof.logic.domain import Domain
from ruleproof.logic.rewrite import assuming, substitute
from ruleproof.logic.symbols import ANY, WITNESS, Axiom, Skolem, Symbol, bound, bound_in
from ruleproof.logic.term import FALSE, TRUE, Term, integer, postorder

_ZERO = integer(0)


class Selection(NamedTuple):
    """The values of some binders, outermost first, at which a guard holds."""

    binders: tuple[Binder, ...]
    guard: Term = TRUE

    @property
    def variables(self) -> tuple[Term, ...]:
        return variables_of(self.binders)

    @property
    def condition(self) -> Term:
        return all_of([*(each.condition for each in self.binders), self.guard])

    @property
    def is_ordered(self) -> bool:
        return all(isinstance(each, Window) for each in self.binders)

    @property
    def size(self) -> Term:
        return total(self.binders, self.guard)

    def any(self, condition: Term = TRUE) -> Term:
        return exists(self.variables, both(self.condition, condition))

    def at(self, values: Sequence[Term], terms: Iterable[Term]) -> list[Term]:
        return substitute(terms, dict(zip(self.variables, values, strict=True)))

    def has(self, values: Sequence[Term]) -> Term:
        return both(in_domains(self.variables, values), self.at(values, [self.condition])[0])

    def scope(self, *others: Term) -> list[Term]:
        """The bound variables, of binders further out, that it or the other terms depend on."""
        terms = (term for each in self.binders for term in each.terms)
        return [each for each in bound_in([*terms, self.guard, *others]) if each not in self.variables]


def precedes(a: Sequence[Term], b: Sequence[Term], *, or_equal: bool) -> Term:
    """The order of a dictionary, on two rows of one length."""
    result = TRUE if or_equal else FALSE
    for x, y in reversed(list(zip(a, b, strict=True))):
        result = either(less(x, y), both(at_most(x, y), result))
    return result


_made: dict[Hashable, list[Skolem]] = {}


def _shared(
    kind: str, variables: Sequence[Term], terms: Iterable[Term], make: Callable[[], list[Skolem]]
) -> list[Skolem]:
    """The same functions whenever the terms are the same but for the names of the variables."""
    key = kind, tuple(each.domain for each in variables), *(lifted(variables, each) for each in terms)
    if key not in _made:
        _made[key] = make()
    return _made[key]


def least(items: Selection, rank: Sequence[Term], hints: Sequence[Term] = ()) -> list[Term]:
    """The values of the variables at an item of the least rank, if there is an item.

    Of several such items it may be any, and it is the same one for the same terms.
    """

    def make() -> list[Skolem]:
        picks = [Skolem(Symbol("least", ANY), items.scope(*rank)) for _ in items.variables]
        best = [each() for each in picks]
        is_no_better = either(negate(items.condition), precedes(items.at(best, rank), rank, or_equal=True))
        for pick in picks:
            pick.symbol.state(Axiom(all_of([items.has(best), *map(WITNESS, best)]), (pick(),), items.any()))
            pick.symbol.state(Axiom(is_no_better, (pick(),), hints=tuple(hints)))
        return picks

    return [each() for each in _shared("least", items.variables, [items.condition, *rank], make)]


def rank_by(items: Selection, key: Term, precedence: Symbol) -> Term:
    """A number for each item, which orders the items as a strict total order does their keys.

    There is such a numbering because the items are finitely many, even if the keys have none as a whole.
    """

    def make() -> list[Skolem]:
        rank, others = Skolem(Symbol("rank", ANY), items.scope(key)), [bound("i") for _ in items.variables]
        own, other = rank(*items.variables), rank(*others)
        agrees = iff(less(own, other), precedence(key, *items.at(others, [key])))
        rank.symbol.state(Axiom(agrees, (own, other), both(items.condition, items.has(others))))
        return [rank]

    return _shared(f"rank {precedence}", items.variables, [items.condition, key], make)[0](*items.variables)


class _Pick(Reindexing):
    """One variable's value at each place of an order."""

    def __init__(self) -> None:
        super().__init__("pick", ANY)
        self.row: list[Skolem] = []
        self.listed: dict[Term, Selection] = {}
        """What the order has gone through by each of the lengths that it was asked for."""

    def whole_sums(self, applied: Term, summand: Term) -> list[tuple[Term, Term]]:
        *arguments, index = applied.args
        sums = []
        for length, items in self.listed.items():
            scope = dict(zip(self.row[0].scope, arguments, strict=True))
            picks = {each.symbol(*applied.args): v for each, v in zip(self.row, items.variables, strict=True)}
            if index in postorder([summand], picks) or index in postorder(arguments):
                return []
            # Under the binders the scope has its own names, which the summand may use for something else.
            outer = {each: bound("x", None if each.is_bool else each.domain) for each in bound_in([summand])}
            [amount] = substitute([summand], {**outer, **picks})
            back = {new: old for old, new in outer.items()}
            size, whole = substitute([length, total(items.binders, items.guard, amount)], {**scope, **back})
            sums.append((size, whole))
        return sums if in_domains(self.row[0].scope, arguments) is TRUE else []


def _picks(items: Selection, scope: Sequence[Term]) -> list[Skolem]:
    symbols = [_Pick() for _ in items.variables]
    row = [Skolem(each, scope) for each in symbols]
    for each in symbols:
        each.row = row
    return row


class Order(NamedTuple):
    size: Term
    picks: Sequence[Skolem]

    def at(self, place: Term) -> list[Term]:
        """The values of the variables at a place below the size."""
        return [each(place) for each in self.picks]


def in_order(items: Selection, rank: Sequence[Term], hints: Sequence[Term]) -> Order:
    """The items by rising rank. Those of one rank are in some order, which is the same for the same terms."""
    scope, terms = items.scope(*rank), [items.condition, *rank]
    *picks, place = _shared(
        "order", items.variables, terms, lambda: [*_picks(items, scope), Skolem(Symbol("place", ANY), scope)]
    )
    return _ordered(items, picks, place(*items.variables), rank, hints)


def filtered(window: Window, guard: Term, hints: Sequence[Term]) -> Order:
    """The indexes at which the guard holds. A longer window has the same ones at the same places."""
    [guard] = assuming(window.condition, [guard])
    items, earlier = Selection((window,), guard), Window.between(window.low, window.variable)
    scope = items.scope()
    picks = _shared("filter", window.variables, [window.low, guard, *scope], lambda: _picks(items, scope))
    place = total([earlier], items.at(earlier.variables, [guard])[0])
    return _ordered(items, picks, place, window.variables, hints)


def _ordered(
    items: Selection, picks: Sequence[Skolem], place: Term, rank: Sequence[Term], hints: Sequence[Term]
) -> Order:
    """State that the picks and `place` are inverse functions, and that the ranks rise."""
    order = Order(size := items.size, picks)
    symbols = [
        each.symbol for each in picks if isinstance(each.symbol, _Pick) and size not in each.symbol.listed
    ]
    j, k = bound("j", Domain(low=0)), bound("k", Domain(low=0))
    is_item = both(items.has(order.at(j)), equal(items.at(order.at(j), [place])[0], j))
    is_placed = all_of(
        [at_most(_ZERO, place), less(place, size), *map(equal, order.at(place), items.variables)]
    )
    rises = precedes(items.at(order.at(j), rank), items.at(order.at(k), rank), or_equal=True)
    anchors = (picks[0](bound("n")),) if picks[0].scope else ()
    # Windows of many lengths share one filter, and each has axioms that only a formula about it needs.
    asked = (
        () if picks[0].scope else tuple(each for each in postorder([size]) if isinstance(each.data, Sum))[-1:]
    )
    for symbol in symbols:
        symbol.listed[size] = items
        symbol.state(Axiom(is_item, (*asked, symbol(*picks[0].scope, j)), less(j, size)))
        symbol.state(Axiom(either(negate(items.condition), is_placed), asked + anchors, hints=tuple(hints)))
        symbol.state(Axiom(rises, (*asked, picks[0](j), picks[0](k)), both(less(j, k), less(k, size))))
    return order


def image(items: Selection, row: Sequence[Term], domains: Sequence[Domain]) -> Skolem:
    """The predicate that is true of just the rows which the items give. Those lie within the domains."""

    def make() -> list[Skolem]:
        has, key = (
            Skolem(Symbol("image", None), items.scope(*row)),
            tuple(bound("k", each) for each in domains),
        )
        anchors = (has(*(bound("k") for _ in key)),) if has.scope else ()
        has.symbol.state(Axiom(iff(has(*key), items.any(all_of(map(equal, key, row)))), (has(*key),)))
        has.symbol.state(Axiom(either(negate(items.condition), has(*row)), anchors, cost=1))
        size, others = (
            total([Members(key, has(*key), (has(*key),))], TRUE),
            [bound("i") for _ in items.variables],
        )
        is_twin = [items.has(others), precedes(items.variables, others, or_equal=False)]
        has_twins = items.any(exists(others, all_of([*is_twin, *map(equal, row, items.at(others, row))])))
        is_counted = both(at_most(size, items.size), iff(less(size, items.size), has_twins))
        has.symbol.state(Axiom(is_counted, (size,)))
        return [has]

    return _shared(f"image {domains}", items.variables, [items.condition, *row], make)[0]
