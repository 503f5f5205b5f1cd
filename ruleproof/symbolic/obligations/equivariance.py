"""The conditions under which a machine's code tells the values of a symmetric type apart.

Each function is evaluated twice, on any state with any arguments, and on their renaming. If no condition can
be true, then renaming a run gives a run, and every predicate says the same of both. This asks what the code
computes, not how it is written: a loop over all workers passes, and `min(workers)` does not.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from ruleproof import logic
from ruleproof.declarations.types.model import Product
from ruleproof.logic import FALSE, TRUE, Domain, Term, negate
from ruleproof.project.claims.subjects import Operation, OverState, OverStep
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.interned import same_rows
from ruleproof.symbolic.datamodel.shapes import Shape
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.arguments import ArgumentSpace
from ruleproof.symbolic.obligations.moves import Move, Test
from ruleproof.symbolic.obligations.renaming import Renaming
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import Outgrown, UnmodelledPath
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value
from ruleproof.symbolic.values.sequences import items_of, tuple_of


class Doubt(NamedTuple):
    conditions: Iterable[Term]
    """It is dispelled by any one of these that cannot be true. The easier ones come first."""
    text: str
    is_about_failing: bool = False
    """It says only that the code may fail in a state and not in its renaming, or the other way round."""


class Equivariance(Transitions):
    """It must be laid out as the native state is, so that it covers each state that the search stores."""

    def _laid_out(self, layout: Layout) -> tuple[Shape, Value, Term]:
        layout.reuses_handles = False
        return super()._laid_out(layout)

    def closure(self, renaming: Renaming) -> Iterator[Doubt]:
        def store(ev: Evaluation) -> list[Term]:
            renamed = renaming.of(ev, self.state, self.claim.state_type)
            rules.require_type(ev.contracts, renamed, self.claim.state_type, "a renamed state")
            rules.check_deeply(ev.contracts, renamed)
            self.stored(renamed)
            return [TRUE]

        test = self.run(TRUE, store)[0]
        yield from self._unmodelled(test)
        text = "a state's type or invariant, or the keys that it starts with, tell the symmetric values apart"
        yield Doubt([logic.both(self.valid, _trouble(test))], text)

    def of_operation(self, operation: Operation, space: ArgumentSpace, renaming: Renaming) -> Iterator[Doubt]:
        arguments, given = self._any_arguments(operation, space)
        move = self.move(operation, arguments, given)
        with self._renamed(operation, arguments, renaming) as (others, are_valid):
            other = self.move(operation, others, given)
        self._require_determined(operation, [*move.roots, *other.roots])
        yield from (doubt for each in (move, other) for doubt in self._unmodelled(each.enabled, given))
        yield from (
            doubt
            for each in (move, other)
            for test in (each.body, each.measure)
            for doubt in self._unmodelled(test, logic.both(given, each.enabled.is_certain))
        )
        troubles = [_trouble_of(each) for each in (move, other)]
        valid = logic.both(self.valid, given)
        calm = logic.all_of([valid, *map(negate, troubles)])
        is_step = logic.all_of([calm, move.enabled.holds, other.enabled.holds])
        apart = _apart(operation)
        yield Doubt([logic.both(valid, negate(are_valid))], apart)
        yield Doubt([logic.both(calm, _differ(move.enabled.holds, other.enabled.holds))], apart)
        yield Doubt([logic.both(is_step, _differ(move.measure.holds, other.measure.holds))], apart)
        alike = (logic.both(is_step, negate(each)) for each in self._leads_alike(move, other, renaming))
        yield Doubt(alike, apart)
        yield Doubt([logic.both(valid, _differ(*troubles))], apart, is_about_failing=True)

    def of_predicate(self, subject: OverState, space: ArgumentSpace, renaming: Renaming) -> Iterator[Doubt]:
        arguments, given = self._any_arguments(subject, space)
        tests = [self.predicate(subject, arguments)]
        with self._renamed(subject, arguments, renaming) as (others, are_valid):
            tests.append(self.predicate(subject, others))
        self._require_determined(subject, [term for each in tests for term in (each.holds, _trouble(each))])
        yield from (doubt for each in tests for doubt in self._unmodelled(each, given))
        valid, troubles = logic.both(self.valid, given), list(map(_trouble, tests))
        calm, apart = logic.all_of([valid, *map(negate, troubles)]), _apart(subject)
        yield Doubt([logic.both(valid, negate(are_valid))], apart)
        yield Doubt([logic.both(calm, _differ(*(each.holds for each in tests)))], apart)
        yield Doubt([logic.both(valid, _differ(*troubles))], apart, is_about_failing=True)

    def _unmodelled(self, test: Test, given: Term = TRUE) -> Iterator[Doubt]:
        """The search may model what this does not, since it knows each call's arguments."""
        for path, when in test.unmodelled.items():
            if not isinstance(path, Outgrown):
                yield Doubt([logic.all_of([self.valid, given, when])], _unchecked(path))

    def _require_determined(self, subject: OverState, roots: Sequence[Term]) -> None:
        if self.picks_in(roots):
            raise Refusal(f"{subject.name} makes a free choice")

    def _any_arguments(self, subject: OverState, space: ArgumentSpace) -> tuple[list[Value], Term]:
        """Each is one of its listed values or, if it is drawn from the state, any that has room."""
        arguments: list[Value] = []

        def build(ev: Evaluation) -> list[Term]:
            valid = TRUE
            for (name, described), column in zip(subject.parameters.items(), space.columns, strict=True):
                if len(column) == 1 and column[0] is ABSENT:
                    value, holds = self.layout.twin().shape(described, name).build(ev)
                else:
                    value, holds = choose(logic.variable(name, Domain(0, len(column) - 1)), column), TRUE
                arguments.append(value)
                valid = logic.both(valid, holds)
            return [valid]

        test = self.run(TRUE, build)[0] if space.count else Test(FALSE)
        if _trouble(test) is not FALSE or not space.count:
            raise Refusal(f"the arguments of {subject.name} are not modelled")
        return arguments, test.holds

    @contextmanager
    def _renamed(
        self, subject: OverState, arguments: Sequence[Value], renaming: Renaming
    ) -> Iterator[tuple[list[Value], Term]]:
        """In here the state is renamed. It yields the renamed arguments, and whether those are valid."""
        state_type, types = self.claim.state_type, Product(tuple(subject.parameters.values()))
        states = [self.state, *([self.next_state] if isinstance(subject, OverStep) else [])]
        renamed, others = list[Value](), list[Value]()

        def rename(ev: Evaluation) -> list[Term]:
            renamed.extend(renaming.of(ev, each, state_type) for each in states)
            row = renaming.of(ev, tuple_of(*arguments), types)
            others.extend(items_of(ev, row).items)
            rules.require_type(ev.contracts, row, types, "renamed arguments")
            rules.check_deeply(ev.contracts, row)
            return [TRUE]

        if (test := self.run(TRUE, rename)[0]).holds is not TRUE:
            raise Refusal(next((path.text for path in test.unmodelled), "renamed arguments are not valid"))
        saved = dict(vars(self))
        self.state, self.next_state, self._store = renamed[0], renamed[-1], self._ev.heap.snapshot()
        try:
            yield others, test.is_certain
        finally:
            vars(self).update(saved)

    def _leads_alike(self, move: Move, other: Move, renaming: Renaming) -> Iterator[Term]:
        """That the renamed call leads to the renamed successor: first entry by entry, then in any order."""

        def store(ev: Evaluation) -> list[Term]:
            if move.reached is None or other.reached is None:
                return [FALSE]
            ev.heap.restore(move.reached.store)
            row = self.stored(renaming.of(ev, move.reached.state, self.claim.state_type))
            ev.heap.restore(other.reached.store)
            return [TRUE, *row, *self.stored(other.reached.state)]

        test, terms = self.run(TRUE, store)
        rows = terms[: len(terms) // 2], terms[len(terms) // 2 :]
        return (logic.both(test.is_certain, same_rows(*rows, is_in_order)) for is_in_order in (True, False))


def _apart(subject: OverState) -> str:
    return f"{subject.name} tells the symmetric values apart"


def _differ(a: Term, b: Term) -> Term:
    return negate(logic.equal(a, b))


def _trouble(test: Test) -> Term:
    """The condition that a search stops here, in one way or another."""
    return logic.either(test.failure, test.is_unsure)


def _trouble_of(move: Move) -> Term:
    in_the_call = logic.either(_trouble(move.body), _trouble(move.measure))
    return logic.either(_trouble(move.enabled), logic.both(move.enabled.holds, in_the_call))


def _unchecked(path: UnmodelledPath) -> str:
    """The advice that comes with a refusal, such as to sort a set, might well break the symmetry."""
    return f"it cannot be checked: {replace(path, reason=path.reason.partition(';')[0]).text}"
