"""Arguments that are drawn from the state, as terms: each is the item at some position of its source."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.model import Product, Type
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, integer, postorder
from ruleproof.logic.evaluate import Assignment
from ruleproof.logic.rewrite import expanded, substitute
from ruleproof.symbolic.datamodel.cases import read_back
from ruleproof.symbolic.datamodel.interned import Interned, Member
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.likeness import may_stand_for_another
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.calls import Calls, NotDrawn
from ruleproof.symbolic.obligations.clauses import Clause
from ruleproof.symbolic.obligations.moves import Test
from ruleproof.symbolic.obligations.sources import Source
from ruleproof.symbolic.obligations.transitions import Transitions, without_variables
from ruleproof.symbolic.operations.iteration import collect, merged_collections
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.events import outgrown
from ruleproof.symbolic.state.unions import Union, choose, classes_of
from ruleproof.symbolic.state.values import ABSENT, ZERO, Refusal, Value
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.sequences import items_of, tuple_of

_MOST_CASES = 512


@dataclass
class Draw:
    """One source in one state. Each part means something only if those before it hold."""

    source: Source
    doubt: Term
    """It is false only if no precondition raises on the values that are not drawn."""
    guard: Test
    """The clauses that come before the source, and need none of its values."""
    gathering: Test = field(default_factory=lambda: Test(FALSE))
    count: Term = ZERO
    position: Term = ZERO
    """A variable, which takes each value below the count."""
    bindings: dict[Term, Term] = field(default_factory=dict)
    """Further variables, with their values at the position."""
    item: Test = field(default_factory=lambda: Test(FALSE))
    """Whether the position holds a value of the parameter's type."""


class Drawer:
    """Draws the arguments of one operation. Raises `NotDrawn`."""

    def __init__(self, system: Transitions, calls: Calls, longest: int) -> None:
        """A range with more than `longest` values is not drawn from."""
        self.system, self.calls, self._longest = system, calls, longest
        whole, state = Product(tuple(calls.drawn.values())), system.layout
        self._layout = Layout(
            state.purpose, state.limits, boxes=state.boxes, handles=state.handles, is_label=True
        )
        try:
            self.shape = self._layout.shape(whole, f"the arguments of {calls.operation.name}")
        except (Refusal, Empty, TooDeep) as error:
            raise NotDrawn(calls.operation, str(error)) from None
        self._any: Value = ABSENT
        """Any values of the drawn parameters, as a tuple."""
        self._types = calls.drawn

        def build(ev: Evaluation) -> list[Term]:
            self._any = self.shape.build(ev)[0]
            return [TRUE]

        system.run(TRUE, build)

    def arguments_in(self, model: Assignment) -> dict[str, Any]:
        """Read the drawn arguments back from values for the variables of `shape`."""
        return dict(zip(self._types, read_back({}, self._any, model), strict=True))

    def draw(self, listed: Sequence[Value]) -> tuple[list[Draw], list[Value] | None, Term]:
        """The draws; the arguments, unless there can be none; and what is known about them."""
        operation, draws, given = self.calls.operation, list[Draw](), TRUE
        known = operation.named(self.system.state, listed)
        for at, source in enumerate(self.calls.sources):
            unknown = [name for each in self.calls.sources[at:] for name in each.names]
            guard = self.system.run(given, partial(self._all_hold, source.guards, known))[0]
            draws.append(draw := Draw(source, self._doubt(source, known, unknown, given), guard))
            given, items = logic.both(given, guard.holds), list[Value]()
            if given is not FALSE:
                draw.gathering, counts = self.system.run(given, partial(self._gather, draw, known, items))
            if not items or draw.gathering.holds is FALSE or (count := counts[0]) is ZERO:
                return draws, None, FALSE
            draw.count, given = count, logic.both(given, logic.less(draw.position, count))
            draw.item = self.system.run(given, partial(self._take, source, items, known))[0]
            if (given := logic.both(given, draw.item.holds)) is FALSE:
                return draws, None, FALSE
            if source.clause is not None and source.is_exact:  # An item is in its collection.
                found = self.system.run(given, partial(self._all_hold, [source.clause], known))[0]
                given = logic.both(given, found.holds if found.is_certain is found.holds else TRUE)
        return draws, [known[name] for name in operation.parameters], given

    def label(self, arguments: Sequence[Value], given: Term) -> tuple[Test, list[Term]]:
        """The drawn arguments as terms for the variables of `shape`."""
        named = dict(zip(self.calls.operation.parameters, arguments, strict=True))
        row = tuple_of(*(named[name] for name in self._types))
        test, terms = self.system.run(given, lambda ev: [TRUE, *self.system.stored(row, self.shape)])
        return test, without_variables(terms or self.shape.variables, self.shape, self._layout)

    def _gather(
        self, draw: Draw, known: Mapping[str, Value], found: list[Value], ev: Evaluation
    ) -> list[Term]:
        """Add to `found` the condition that the position holds an item, and that item."""
        source = draw.source
        operands = [
            each.evaluate(ev, known) if isinstance(each, Clause) else each for each in source.operands
        ]
        if source.clause is not None and not classes_of(operands[:1]) <= source.collections:
            raise Refusal("it asks a collection whose items do not tell the answer")
        if source.pattern is not None:
            self._require_alike(collect(ev, operands[0]).items)
        gathered = form_of(ev, merged_collections(ev, ev.call(source.gather, operands)))
        if isinstance(gathered, Range):
            room = self._room(ev, source, gathered.size)
            draw.position = logic.variable("position", Domain(0, max(0, room - 1)))
            found += [TRUE, gathered.at(draw.position)]
            count, items = logic.clamp(gathered.size, 0, room), found[1:]
        elif (listed := items_of(ev, gathered)).items:
            draw.position = logic.variable("position", Domain(0, len(listed.items) - 1))
            is_present = TRUE if listed.count is not None else logic.select(draw.position, listed.guards)
            found += [is_present, self._item(ev, draw, listed.items)]
            count, items = (
                listed.count if listed.count is not None else integer(len(listed.items)),
                [*listed.items],
            )
        else:
            return [FALSE]
        any_of = dict(zip(self._types, items_of(ev, self._any).items, strict=True))
        if not source.is_rows:
            self._require_alike([any_of[source.names[0]], *items])
        return [TRUE, count]

    def _require_alike(self, values: Sequence[Value]) -> None:
        if may_stand_for_another(values):
            raise Refusal("it may be true of a value that is only equal to an item, as True is to 1")

    def _room(self, ev: Evaluation, source: Source, size: Term) -> int:
        part, rooms = f"the range of {source.names[0]}", [each for each in (16, 128) if each < self._longest]
        room = int(min(size.domain.high, ev.limiter.limits.room(part, [*rooms, self._longest])))
        reason, is_wider = f"it allows more than {room} values", logic.less(integer(room), size)
        if room < self._longest:
            ev.flow.record(is_wider, outgrown(reason, part, len(rooms)))
        ev.flow.refuse_if(is_wider, reason)
        return room

    def _item(self, ev: Evaluation, draw: Draw, items: Sequence[Value]) -> Value:
        """Among the members of an interned set, it is enough to choose a handle."""
        layout = self.system.layout
        members: list[Member] = [layout.members[id(each)] for each in items if id(each) in layout.members]
        if len(members) < len(items) or len({each.described for each in members}) > 1:
            return choose(draw.position, items)
        described, name = members[0].described, f"{draw.source.names[0]}{{0}}"
        shape = Interned(layout, layout.shape(described, name), name)
        value = shape.build(ev)[0]
        layout.members[id(value)] = Member(value, described, shape.box.handle)
        draw.bindings[shape.box.handle] = logic.select(draw.position, [each.handle for each in members])
        return value

    def _take(
        self, source: Source, found: Sequence[Any], known: dict[str, Value], ev: Evaluation
    ) -> list[Term]:
        is_present, item = found

        def is_fitting() -> Term:
            values = collect(ev, item).items if source.is_rows else [item]
            if len(values) != len(source.names):
                raise Refusal("an action has too many arguments, or too few")
            holds = TRUE
            for name, value in zip(source.names, values, strict=True):
                holds = ev.flow.and_then(holds, partial(fits, ev, value, self._types[name]))
                known[name] = _narrowed(ev, value, self._types[name])
            if source.is_rows:  # A game must offer only arguments of the right types.
                ev.flow.violate_if(logic.negate(holds))
            return holds

        return [ev.flow.and_then(is_present, is_fitting)]

    def _doubt(self, source: Source, known: Mapping[str, Value], unknown: Sequence[str], given: Term) -> Term:
        """Whether what is evaluated before the source may raise on some value of the parameters' types."""
        if source.pattern is None and len(source.guards) == len(source.earlier):
            return FALSE
        layout, free = Layout(Purpose.PROBE, self.system.limits), list[Term]()

        def evaluate(ev: Evaluation) -> list[Term]:
            shapes = {name: layout.shape(self._types[name], name) for name in unknown}
            free.extend(each for shape in shapes.values() for each in shape.variables)
            values = {**known, **{name: shape.build(ev)[0] for name, shape in shapes.items()}}
            [holds] = self._all_hold(source.earlier, values, ev)
            if source.pattern is not None:
                ev.flow.branch(holds, partial(source.pattern.evaluate, ev, values))
            return [TRUE]

        try:
            test = self.system.run(given, evaluate)[0]
        except (Empty, TooDeep):
            return TRUE
        raises = logic.either(test.failure, test.is_unsure)
        return TRUE if layout.cuts else _for_some(raises, [*free, *self.system.picks_in([raises])])

    def _all_hold(self, clauses: Sequence[Clause], known: Mapping[str, Value], ev: Evaluation) -> list[Term]:
        def is_true(clause: Clause) -> Term:
            return ev.truth(clause.evaluate(ev, known))

        holds, before = TRUE, ev.heap.snapshot()
        for each in clauses:
            holds = ev.flow.and_then(holds, partial(is_true, each))
        if any(ev.heap.held(ref) is not was for ref, was in before.items()):
            raise NotDrawn(self.calls.operation, "a precondition changes the state")
        return [holds]


def _narrowed(ev: Evaluation, value: Value, described: Type) -> Value:
    """The value without the options that cannot be of the type."""
    if not isinstance(value, Union) or described.is_refined:
        return value
    kept = [ABSENT if fits(ev, each, described) is FALSE else each for each in value.options]
    return choose(value.tag, kept) if any(each is ABSENT for each in kept) else value


def _for_some(condition: Term, variables: Sequence[Term]) -> Term:
    """A condition without these variables, which holds wherever the given one does for some of their values.

    A variable with few values takes each in turn. A comparison that depends on any other may go either way.
    """
    [condition] = expanded([condition])
    wide, open_ended = {each for each in variables if each.domain.size > _MOST_CASES}, list[Term]()
    terms = postorder([condition])
    for term in (each for each in terms if not wide.isdisjoint(each.args)):
        open_ended.append(term) if term.is_bool else wide.add(term)
    narrow = set(variables) - wide
    open_ended += (each for each in terms if each.op is Op.VARIABLE and each in narrow)
    columns = [
        [FALSE, TRUE] if each.is_bool else [*map(integer, each.domain.members())] for each in open_ended
    ]
    if math.prod(map(len, columns)) > _MOST_CASES:
        return TRUE
    rows = (dict(zip(open_ended, row, strict=True)) for row in itertools.product(*columns))
    return logic.any_of(substitute([condition], row)[0] for row in rows)
