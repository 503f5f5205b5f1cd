"""Guesses the arguments with which an abstract machine makes the same step as a concrete one."""

from __future__ import annotations

import contextlib
import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ruleproof import logic
from ruleproof.declarations.types.model import Type, outline
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, postorder
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.truncation import truncated
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.arguments import REACH, parameter_types
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.unions import Union, nominal_classes_of
from ruleproof.symbolic.state.values import ABSENT, UNBOUND, Refusal, Value, lowered
from ruleproof.symbolic.values.unbounded.arrays import Array

_MOST_ROWS = 128
"""So many calls of one operation are offered for one step."""
_MOST_GUESSES = 24
"""So many values are guessed for one parameter."""
_MOST_PARTS = 512


@dataclass(frozen=True, eq=False)
class Offer:
    value: Value
    guard: Term = TRUE
    """The condition that there is such a value, as an item of a collection may be absent."""


class Offers:
    def __init__(self, concrete: Transitions, before: Transitions, after: Transitions) -> None:
        """`before` and `after` are the abstract machine in the two retrieved states."""
        self._before, self._after = before, after
        self._known: dict[tuple[object, Term], Offer] = {}
        self._solved: dict[Operation, dict[str, list[Offer]]] = {}
        pairs = zip(after.variables, before.variables, strict=True)
        changes = [logic.subtract(new, old) for new, old in pairs if not (new.is_bool or old.is_bool)]
        self._changes = [
            self._offer(lowered(logic.scale(sign, each))) for each in changes for sign in (1, -1)
        ]
        self._drawn = self._parts_of([after.state, before.state, concrete.next_state, concrete.state])

    def rows(self, operation: Operation, own: Mapping[str, Value]) -> Iterator[tuple[Offer, ...]]:
        """Every row if there are few. Otherwise the parameters with the most values are guessed."""
        types = parameter_types(self._before.claim, operation)
        listed = {name: listed_values(each) for name, each in types.items()}
        columns, room = dict[str, list[Offer]](), _MOST_ROWS
        for name in sorted(types, key=lambda name: len(listed[name] or range(_MOST_ROWS + 1))):
            if (values := listed[name]) is not None and len(values) <= room and not types[name].holds_mutable:
                columns[name] = list(map(self._offer, values))
            else:
                share = min(_MOST_GUESSES, max(2, int(room ** (1 / (len(types) - len(columns))))))
                columns[name] = self._guesses(operation, name, own)[:share]
            room = max(1, room // max(1, len(columns[name])))
        return itertools.islice(itertools.product(*(columns[name] for name in types)), 4 * _MOST_ROWS)

    def _offer(self, value: Value, guard: Term = TRUE) -> Offer:
        """One value is one offer, so that a call is evaluated once."""
        key = (type(value), value) if type(value) in (int, bool, str) else id(value)
        return self._known.setdefault((key, guard), Offer(value, guard))

    def _guesses(self, operation: Operation, name: str, own: Mapping[str, Value]) -> list[Offer]:
        """The likeliest come first. A part of a state is not offered where the operation could change it."""
        wanted = operation.parameters[name]
        given = [own[each] for each in sorted(own, key=lambda each: each != name)]
        found = list(map(self._offer, given))
        if wanted.holds_mutable:
            is_alone = sum(each.holds_mutable for each in operation.parameters.values()) == 1
            return _fitting(found if is_alone else [], wanted)
        found += [*self._solutions(operation).get(name, ()), *self._parts_of(given)]
        small = map(
            self._offer, itertools.islice(listed_values(truncated(wanted, REACH)) or (), 2 * REACH + 1)
        )
        return _fitting(
            [*found, *_in_turn(*(_fitting(each, wanted) for each in (self._drawn, self._changes, small)))],
            wanted,
        )

    def _solutions(self, operation: Operation) -> dict[str, list[Offer]]:
        """For an integer that the operation adds to the state, the value that gives the next state."""
        if operation not in self._solved:
            found = self._solved[operation] = {}
            with contextlib.suppress(Refusal):
                system = copy.copy(self._before)
                inputs = system.arguments(operation, "witness ")
                move = system.move(operation, list(inputs.values.values()))
                names = {value: name for name, value in inputs.values.items() if isinstance(value, Term)}
                for got, wanted in zip(move.successor, self._after.variables, strict=True):
                    if not (got.is_bool or wanted.is_bool):
                        for unknown, root in _roots(logic.subtract(got, wanted), set(inputs.variables)):
                            if unknown in names:
                                found.setdefault(names[unknown], []).append(self._offer(lowered(root)))
        return self._solved[operation]

    def _parts_of(self, values: Iterable[Value]) -> list[Offer]:
        found: list[Offer] = []

        def gather(ev: Evaluation) -> list[Term]:
            pending = [(TRUE, each) for each in values]
            for guard, value in itertools.islice(pending, _MOST_PARTS):
                if guard is not FALSE and value is not ABSENT and value is not UNBOUND:
                    found.append(self._offer(value, guard))
                    pending += ((logic.both(guard, own), part) for own, part in _children(ev, value))
            return [TRUE]

        self._before.run(TRUE, gather)
        return found


def _children(ev: Evaluation, value: Value) -> Iterable[tuple[Term, Value]]:
    """Of a sequence of any size, these are its two ends."""
    if isinstance(value, Union):
        tags = (logic.equal(value.tag, integer(at)) for at in range(len(value.options)))
        return () if value.is_table else zip(tags, value.options, strict=True)
    if isinstance(value, Term | int | str) or value is None:
        return ()
    if isinstance(form := form_of(ev, value), Array) and form.cls is not str:
        ends = integer(0), logic.subtract(form.size, integer(1))
        return [(logic.less(integer(0), form.size), form.at(each)) for each in ends]
    return form.children()


def _roots(term: Term, unknowns: set[Term]) -> Iterator[tuple[Term, Term]]:
    """If the term is linear in one unknown and has no other, the value that makes the term 0."""
    summands = zip(term.data[1], term.args, strict=True) if term.op is Op.LINEAR else [(1, term)]
    for factor, each in summands:
        rest = logic.subtract(logic.scale(factor, each), term)
        if each in unknowns and unknowns.isdisjoint(postorder([rest])):
            yield each, logic.floor_divide(rest, integer(factor))


def _fitting(offers: Iterable[Offer], wanted: Type) -> list[Offer]:
    """Those whose class may be right. A `bool` is not offered for an `int`."""
    classes, is_number = outline(wanted), int in outline(wanted) and bool not in outline(wanted)
    return [
        each
        for each in dict.fromkeys(offers)
        if (own := nominal_classes_of([each.value])) & classes and not (is_number and bool in own)
    ]


def _in_turn(*columns: list[Offer]) -> Iterator[Offer]:
    return (each for row in itertools.zip_longest(*columns) for each in row if each is not None)
