"""Inputs of any size, and what is known of the values that a sort gives: their types and invariants."""

from __future__ import annotations

import struct
import sys
from collections import abc
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import partial

from ruleproof import logic
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.model import Collection, Record, Text, Type
from ruleproof.declarations.types.variables import has_variables
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.runtime.enumeration import listed_values
from ruleproof.symbolic.datamodel.kind import allocate, form_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.datamodel.shapes import Allocator, Built, Flattening, Shape, admits
from ruleproof.symbolic.operations.typecheck import fits, has_open_keys, is_valid, is_valid_record
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, EXCLUDED
from ruleproof.symbolic.state.values import Refusal, Symbolic, Value
from ruleproof.symbolic.values.unbounded.abstract import Abstract, protocol_of
from ruleproof.symbolic.values.unbounded.arrays import MOST_LISTED, Array
from ruleproof.symbolic.values.unbounded.sorts import sort_of_type
from ruleproof.symbolic.values.unbounded.strings import is_token
from ruleproof.symbolic.values.unbounded.templates import snapshot
from ruleproof.symbolic.values.unbounded.trees import Tree, is_recursive

_MOST_LISTED_KEYS = 256


def needs_a_name(described: Type) -> bool:
    """Whether the values of a type are too many or too large for slots."""
    match described:
        case Text():
            return not is_token(described)
        case Record(cls):
            return is_recursive(cls)
        case Collection() if described.is_sequence:
            return bool(described.length.high > MOST_LISTED)
        case Collection() if not described.is_total or has_open_keys(described.element):
            keys = listed_values(described.element)
            return keys is None or len(keys) > _MOST_LISTED_KEYS
    return protocol_of(described) not in (None, abc.Iterable)


class Named(Shape):
    """A value of any size, which is one variable: its name."""

    def __init__(self, allocator: Allocator, described: Type, name: str) -> None:
        if has_variables(described) and not allocator.limits.is_generic:
            raise Refusal(f"the type variables in {described} are not modelled as any type here")
        self.described, self.sort = described, sort_of_type(described)
        self.own = [allocator.variable(f"the name of {name}", each) for each in self.sort.domains]

    def build(self, ev: Evaluator) -> Built:
        value = self.sort.value(self.own)
        # CPython makes no list or tuple whose pointers would take more than `sys.maxsize` bytes.
        most = sys.maxsize // (struct.calcsize("P") if type(value) is Array else 1)
        items = value.content if isinstance(value, Abstract) else value
        fits_in_memory = logic.within(items.size, 0, most) if isinstance(items, Array) else TRUE
        valid = admits(ev, partial(is_valid, ev, value, self.described))
        return as_object(ev, value), logic.both(fits_in_memory, valid)

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        into.take(value, present)
        return self.sort.row(snapshot(into.ev, value))


def as_object(ev: Evaluator, value: Value) -> Value:
    """What a sort gives can only be read. This makes a new object of it, which may be changed."""
    return ev.flow.each(
        value,
        lambda each: (
            allocate(ev, form_of(ev, each))
            if isinstance(each, Symbolic) and not isinstance(each, Parametric | Abstract)
            else each
        ),
    )


def learn(ev: Evaluator, fact: Callable[[], Term], *, is_proved: bool = False, key: Hashable = None) -> None:
    """Assume a fact that is known to be true. Where its evaluation is not modelled, nothing more is learnt.

    The same goes where it fails, unless that it never does is proved too. Facts with one key are the same.
    """
    lemmas = ev.lemmas
    key = key and (key, lemmas.depth, lemmas.is_restating, lemmas.is_opening)
    if (learnt := lemmas.learnt.get(key)) is None:
        choices = len(ev.choices.variables)
        with ev.flow.known_to_succeed() if is_proved else nullcontext():
            learnt = _evaluated(ev, fact, is_proved)
        if key and len(ev.choices.variables) == choices:
            lemmas.learnt[key] = learnt
    ev.flow.assume(learnt)


def _evaluated(ev: Evaluator, fact: Callable[[], Term], is_proved: bool) -> Term:
    place = ev.flow.file, ev.flow.line
    running, ev.activations = ev.activations, {}  # It is no part of the calls that are running now.
    try:
        with ev.lemmas.learning(), ev.guesses.paused(), ev.assumptions.skipping_rounds():
            _, events, _ = ev.flow.attempt(lambda: ev.flow.assume(fact()))
    finally:
        ev.activations = running
        ev.flow.move_to(*place)
    ruled_out = (EXCLUDED, ERROR) if is_proved else (EXCLUDED,)
    return negate(logic.any_of(events.get(each, FALSE) for each in ruled_out))


def open_tree(ev: Evaluator, tree: Tree) -> None:
    """Learn that a record of any depth is valid, now that code reads one of its fields.

    Its invariants read other records, of which only the types are learnt, or there would be no end.
    """
    if not ev.lemmas.is_opening:
        with ev.lemmas.opening():
            learn(ev, partial(is_valid_record, ev, tree), key=(tree.cls, tree.name))
    elif not any(each.is_refined for each in record_type(tree.cls).fields.values()):
        learn(
            ev,
            lambda: logic.all_of(
                fits(ev, tree.fields[n], t) for n, t in record_type(tree.cls).fields.items()
            ),
        )
