"""The condition that a step is one of an abstract machine, under a retrieve function (Jones, VDM).

That some call of the abstract machine makes the step is shown by a witness: a call that is enabled, does not
fail and gives the same state. Any call may be offered, since it is checked, and so the guesses need no trust.
The call must do for all that the evaluation leaves open, such as each order of a set.
"""

from __future__ import annotations

import contextlib
import copy
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ruleproof import logic
from ruleproof.declarations.types.model import Record, Type
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, negate, postorder
from ruleproof.logic.evaluate import Assignment, evaluate
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import has_symbols
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.abstract_calls import Offer, Offers
from ruleproof.symbolic.obligations.moves import Reached, Test
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.operations.typecheck import is_valid
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.values import Refusal, Value
from ruleproof.symbolic.values.records import fields_in
from ruleproof.symbolic.values.unbounded.sorts import same_rows, sort_of_type

_MOST_PICKS = 256


@dataclass(frozen=True)
class Relation:
    """What a goal asks of a state and the next."""

    test: Test
    """A step that breaks this breaks the goal."""
    has_witness: Term = TRUE
    """A step must meet this too for a proof, but one that does not may still be right."""
    obstacles: Mapping[UnmodelledPath, Term] = field(default_factory=dict)
    """Where a call that might be a witness is not modelled."""

    @property
    def as_one_test(self) -> Test:
        return replace(self.test, holds=logic.both(self.test.holds, self.has_witness))

    @property
    def is_unshown(self) -> Term:
        return logic.either(self.test.is_unsure, logic.both(self.test.is_certain, negate(self.has_witness)))

    def unmodelled_at(self, model: Assignment) -> Iterator[UnmodelledPath]:
        for paths in (self.test.unmodelled, self.obstacles):
            yield from (path for path, hit in zip(paths, evaluate(paths.values(), model), strict=True) if hit)


class Refinement:
    """A `refines` goal over `variables` and `next_variables`. Raises `Refusal` if it is not modelled."""

    def __init__(self, system: Transitions, goal: Goal) -> None:
        [retrieve] = goal.functions
        self.after = system.of_abstract(system.claim.abstract_of(goal))
        second = self.after.retrieve(retrieve, system.next_state)
        self.before = copy.copy(self.after)
        first = self.before.retrieve(retrieve, system.state)
        self._test = _one_then_the_other(first, second)
        self.is_defined = self._test.is_certain
        """The condition that both states have an abstract one."""
        self._calls: dict[tuple[object, ...], tuple[Term, dict[UnmodelledPath, Term]]] = {}
        if self.is_defined is not FALSE:
            self._offers = Offers(system, self.before, self.after)
            self._stutters = self._arrives(self.before.here, self.before.variables)

    def of_call(self, arguments: Mapping[str, Value]) -> Relation:
        """The goal for a step of the concrete machine that has these arguments."""
        if self.is_defined is FALSE:
            return Relation(self._test)
        ways, obstacles = [self._stutters], dict[UnmodelledPath, Term]()
        for operation in self.before.claim.operations:
            for row in self._offers.rows(operation, arguments):
                if (key := (operation, *row)) not in self._calls:
                    self._calls[key] = self._call(operation, row)
                way, unmodelled = self._calls[key]
                ways.append(way)
                _gather(obstacles, TRUE, unmodelled)
        return Relation(self._test, logic.any_of(ways), obstacles)

    def _call(self, operation: Operation, row: Sequence[Offer]) -> tuple[Term, dict[UnmodelledPath, Term]]:
        """The condition that this call makes the step, and where it is not modelled."""
        values, exists = [each.value for each in row], logic.all_of(each.guard for each in row)

        def are_valid(ev: Evaluation) -> list[Term]:
            pairs = zip(values, operation.parameters.values(), strict=True)
            return [ev.contracts.all_of(pairs, lambda pair: is_valid(ev, *pair))]

        given = logic.both(exists, self.before.run(exists, are_valid)[0].is_certain)
        if given is FALSE:
            return FALSE, {}
        earlier = len(self.before.free_picks)
        with self.before.choices.forgetting_order():  # The abstract machine's own dicts may have another.
            move, unmodelled = self.before.move(operation, values, given), dict[UnmodelledPath, Term]()
        enabled = logic.both(given, move.enabled.is_certain)
        _gather(unmodelled, given, move.enabled.unmodelled)
        _gather(unmodelled, enabled, move.body.unmodelled)
        if move.reached is None:
            return FALSE, unmodelled
        way = logic.all_of([enabled, move.body.is_certain, self._arrives(move.reached, move.successor)])
        return _for_some(self.before.free_picks[earlier:], way), unmodelled

    def _arrives(self, reached: Reached, row: Sequence[Term]) -> Term:
        """Equal rows are one state. But a collection of any size, or with any keys, may have several rows."""
        system, has_same_row = self.before, same_rows(row, self.after.variables)
        if not (system.limits.is_any_size or system.limits.has_any_keys):
            return has_same_row
        states = reached.state, self.after.state
        test, _ = system.run(TRUE, lambda ev: [_is_same(ev, system.claim.state_type, *states)], reached)
        return logic.either(has_same_row, test.is_certain)


def _for_some(picks: Sequence[Term], way: Term) -> Term:
    """The abstract call may pick as it likes. An axiom would still be about the variable that is replaced."""
    terms = set(postorder([way]))
    picks = [each for each in picks if each.op is Op.VARIABLE and each in terms]
    if not picks or has_symbols(terms) or math.prod(each.domain.size for each in picks) > _MOST_PICKS:
        return way
    rows = itertools.product(*(map(integer, each.domain.members()) for each in picks))
    return logic.any_of(substitute([way], dict(zip(picks, row, strict=True)))[0] for row in rows)


def _is_same(ev: Evaluation, described: Type, a: Value, b: Value) -> Term:
    """`==` is asked only of types for which it overlooks nothing."""
    if isinstance(described, Record) and described.is_mutable:

        def has_same_fields(x: Value, y: Value) -> Term:
            left, right = fields_in(ev, x), fields_in(ev, y)
            return logic.all_of(
                _is_same(ev, of, left[name], right[name]) for name, of in described.fields.items()
            )

        return ev.flow.test_each(a, lambda x: ev.flow.test_each(b, partial(has_same_fields, x)))
    with contextlib.suppress(Refusal):
        if sort_of_type(described).has_exact_equality:
            return equal(ev, a, b)
    return FALSE


def _gather(into: dict[UnmodelledPath, Term], given: Term, paths: Mapping[UnmodelledPath, Term]) -> None:
    for path, when in paths.items():
        into[path] = logic.either(into.get(path, FALSE), logic.both(given, when))


def _one_then_the_other(first: Test, second: Test) -> Test:
    unmodelled = dict(first.unmodelled)
    _gather(unmodelled, first.is_certain, second.unmodelled)
    return Test(
        logic.both(first.holds, second.holds),
        logic.either(first.failure, logic.both(first.is_certain, second.failure)),
        unmodelled,
        logic.either(first.is_excluded, logic.both(first.is_certain, second.is_excluded)),
    )
