"""Every order of a set and every pick of `choose`, as free variables. A claim holds whatever they are."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import Domain, integer
from ruleproof.logic.evaluate import Assignment
from ruleproof.runtime.literals import write
from ruleproof.symbolic import sequences
from ruleproof.symbolic.building import guarded
from ruleproof.symbolic.cases import concretized
from ruleproof.symbolic.merging import choose, first_of, merge
from ruleproof.symbolic.values import (
    UNORDERED,
    Refusal,
    Seq,
    Value,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

MOST_SHUFFLED = 7


def in_order(ev: Evaluator, items: Seq) -> Seq:
    return items if items.ordered else shuffled(ev, items)


def any_one(ev: Evaluator, items: Seq) -> Value:
    """The first item, of at least one. Of a set, that is whichever a free variable picks."""
    if items.ordered:
        return first_of(sequences.pairs_of(items))
    if not ev.may_choose:
        raise Refusal(UNORDERED)
    return picked(ev, items)


def picked(ev: Evaluator, items: Seq) -> Value:
    """Whichever item a free variable picks, of at least one."""
    first = first_of(sequences.pairs_of(items))
    if len(items.items) == 1:
        return first
    pick = ev.free_choice(Domain(0, len(items.items) - 1))
    item = merge(logic.select(pick, items.guards), choose(pick, items.items), first)
    ev.picks[-1] = item, ev.store
    return item


def shuffled(ev: Evaluator, items: Seq) -> Seq:
    """The items in an order that free variables choose: a Fisher-Yates shuffle."""
    if len(items.items) > MOST_SHUFFLED or not ev.may_choose:
        raise Refusal(UNORDERED)
    guards, values = list(items.guards), list(items.items)
    for last in range(len(values) - 1, 0, -1):
        partner = ev.free_choice(Domain(0, last))
        taken = logic.select(partner, guards[: last + 1]), choose(partner, values[: last + 1])
        for index in range(last):
            is_it = logic.equal(partner, integer(index))
            guards[index] = logic.ite(is_it, guards[last], guards[index])
            values[index] = merge(is_it, values[last], values[index])
        guards[last], values[last] = taken
    return guarded(items.kind, zip(guards, values, strict=True))


def picked_in(ev: Evaluator, model: Assignment) -> tuple[str, ...]:
    """What the free choices give, written out. Some of them lie on paths that are not taken."""
    texts = []
    for value, store in (each for each in ev.picks if each[0] is not None):
        ev.store = store
        with contextlib.suppress(LookupError, TypeError):
            texts.append(write(concretized(ev, value, model)))
    return tuple(dict.fromkeys(texts))
