"""Modular proofs: a call stands as the contract of a function whose own claim is proved.

The result of a function that always gives the same for the same arguments is a function symbol. A recursive
one is also unfolded a few times at each call, which is all that is known of its body. In a function's own
claim, a call of itself is the induction hypothesis, and needs a measure that falls.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_rational
from ruleproof.logic import FALSE, TRUE, Term, boolean, negate
from ruleproof.logic.symbols import Symbol
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import form_of, raised_by_python
from ruleproof.symbolic.operations.locking import UNCONTENDED, may_be_locked_out
from ruleproof.symbolic.operations.typecheck import is_valid
from ruleproof.symbolic.operations.unbounded.additive import as_a_sum
from ruleproof.symbolic.operations.unbounded.arguments import (
    Known,
    can_change,
    covers,
    for_these_numbers,
    holds_objects,
    is_flat,
    objects_in,
    of_numbers,
    row_of,
)
from ruleproof.symbolic.operations.unbounded.descent import descents, sizes_of
from ruleproof.symbolic.operations.unbounded.premises import meets
from ruleproof.symbolic.operations.unbounded.subject import as_the_subject, is_natural
from ruleproof.symbolic.operations.unbounded.validity import as_object, learn
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.guesses import Trial
from ruleproof.symbolic.state.landmarks import AssumedCall
from ruleproof.symbolic.state.lemmas import Effects, own_claims
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import (
    Ref,
    Refusal,
    Value,
    is_concrete,
    nominal_class_of,
)
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Sort, sort_of_type
from ruleproof.symbolic.values.unbounded.templates import snapshot, stored
from ruleproof.symbolic.values.unbounded.trees import Tree, is_recursive
from ruleproof.symbolic.values.unbounded.unchecked import in_another_proof

_FREE_UNFOLDINGS = 3
"""A call on a record that was just made is unfolded so many more times, since that ends by itself."""


def call(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Known, inline: Thunk
) -> Value:
    """Call a function by its contract if that is allowed and worth it, and else run its body."""
    lemmas = ev.lemmas
    if lemmas.weighed == (declaration, ev.limiter.depth):
        return 0
    lemmas.reached.add(declaration)
    is_subject = declaration is ev.assumptions.subject
    if is_subject and lemmas.is_the_claims_call((*args, *kwargs.values())):
        return as_the_subject(ev, declaration, args, kwargs, inline)
    if not all(map(is_concrete, (*args, *kwargs.values()))) and (
        found := _Call.of(ev, declaration, args, kwargs, is_subject)
    ):
        return found.by_contract()
    with lemmas.running(declaration):
        return inline()


@cache
def _symbols(
    claim: tuple[Declaration, type | None], arguments: tuple[Sort, ...], result: Sort
) -> list[Symbol]:
    return [Symbol("result", each, partial(sorts.extensionality, *arguments)) for each in result.domains]


class _Call:
    """A call that stands as its function's contract."""

    def __init__(
        self, ev: Evaluator, claim: FunctionClaim, effects: Effects, args: Sequence[Value], kwargs: Known
    ) -> None:
        self.ev, self.claim, self.effects, self.args, self.kwargs = ev, claim, effects, args, kwargs
        self.declaration = claim.declaration
        self.is_hypothesis = claim.declaration is ev.assumptions.subject
        shown = ev.limiter.limits if self.is_hypothesis else effects
        self.summed, self.premise = shown.summed, shown.premise

    @staticmethod
    def of(
        ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Known, is_subject: bool
    ) -> _Call | None:
        """None unless the function's claim covers this call, and is proved or is being proved."""
        lemmas = ev.lemmas
        if declaration.is_variadic or declaration.is_implicit or ev.contracts.is_suspended(declaration):
            return None
        known = ev.contracts.bind(declaration, args, kwargs)
        try:
            [claim] = own_claims(declaration, known).values()
        except (Refusal, ValueError):
            return None
        recurs = declaration.is_recursive or lemmas.is_running(declaration)
        has_promise = claim.theorem is not None or (
            bool(declaration.contracts.postconditions) and ev.limiter.limits.is_modular
        )
        if not (recurs or has_promise):
            return None
        subject = lemmas.subject if is_subject else None
        claim = replace(claim, whole=subject.whole) if subject else for_these_numbers(ev, claim, known)
        if not covers(ev, claim, known):
            return None
        if is_subject:
            effects = (
                None
                if ev.limiter.limits.inducts_unasked
                else lemmas.assumed
                if lemmas.sizes is not None and subject is not None and claim.owner is subject.owner
                else None
            )
        else:
            with in_another_proof():
                effects = lemmas.proved(claim)
        if effects is None or not effects.is_exact or (effects.takes_a_lock and may_be_locked_out(ev)):
            return None
        if effects.premise and not ev.limiter.limits.is_modular:
            return None
        if not (is_subject or effects.recurs or claim.theorem or (has_promise and effects.is_costly)):
            return None
        # Its own proof knew nothing of a measure that is running here, or of a fault that is skipped.
        reached = effects.reached - {declaration}
        if any(each.measure and lemmas.is_running(each) for each in reached) or any(
            each.fault and ev.contracts.is_suspended(each.fault) for each in (declaration, *reached)
        ):
            return None
        objects = [ref for name in claim.parameters for ref in objects_in(ev, known[name])]
        are_flat = (
            isinstance(known[name], Ref) and is_flat(claim.parameters[name]) for name in effects.changes
        )
        if effects.changes and not (all(are_flat) and len(set(objects)) == len(objects)):
            return None
        # The claim of a private method does not say that the objects which it leaves are valid.
        if not claim.leaves_objects_valid and (effects.changes or holds_objects(declaration.result_type)):
            return None
        lemmas.reached |= reached
        return _Call(ev, claim, effects, args, kwargs)

    def by_contract(self) -> Value:
        ev, declaration = self.ev, self.declaration
        known, _ = rules.check_entry(ev.contracts, declaration, self.args, self.kwargs)
        ev.assumptions.abstract()
        if self.premise is not None:
            ev.lemmas.has_contract = True
            why = f"{declaration.name} is proved only for some of the arguments that it admits"
            ev.flow.refuse_if(negate(meets(ev, self.premise, known)), why)
        ev.assumptions.assume(*[UNCONTENDED] * self.effects.takes_a_lock)
        ev.lemmas.has_induction |= self.is_hypothesis
        ev.lemmas.has_definition |= self.effects.recurs and not self.summed
        ev.lemmas.has_contract |= not (self.is_hypothesis or self.effects.recurs or self.claim.theorem)
        if declaration.is_recursive or self.is_hypothesis:
            ev.limiter.note_height()
        if declaration.measure is not None and (outer := ev.activations.get(declaration)) is not None:
            rules.require_descent(ev.contracts, declaration, outer.size, sizes_of(ev, declaration, known)[""])
        if self.is_hypothesis:
            self._require_descent(known)
        if not (self.effects.is_function or self.summed):
            ev.choices.position(2)
        expected_end = rules.Expectation(ev.contracts, declaration, self.claim.raising, known)
        result = self._result(known)
        ev.flow.mark(AssumedCall(declaration, known, result))
        for name in self.effects.changes:
            ref, expected = known[name], self.claim.parameters[name]
            assert isinstance(ref, Ref)
            ev.heap.write(ref, form_of(ev, self._any(sort_of_type(expected))))
            learn(ev, partial(is_valid, ev, ref, expected))
        if self.claim.raising:
            self._end(expected_end)
        prints = tuple(fingerprint(snapshot(ev, known[name])) for name in self.claim.parameters)
        key = (declaration, prints) if self.effects.is_function else None
        learn(ev, partial(self._facts, known, result), key=key)
        return result

    def _end(self, expected: rules.Expectation[Value, Term]) -> None:
        """The call raises or returns, whichever its declarations allow. Nothing is known of an exception."""
        ev = self.ev

        def raising(error: Value) -> None:
            learn(ev, lambda: boolean(expected.excuses(error)), is_proved=True)
            ev.flow.throw(error)

        def returning() -> Term:
            expected.check_return()
            return TRUE

        for cls in sorted(self.effects.errors, key=repr):
            if rules.declares(self.claim.raising, cls):
                does = ev.choices.unknown(f"{self.declaration.name} raises {cls.__name__}", None)
                ev.flow.branch(does, partial(raising, raised_by_python(cls)))
        learn(ev, returning, is_proved=True)

    def _facts(self, known: Known, result: Value) -> Term:
        ev, declaration = self.ev, self.declaration
        learn(ev, partial(is_valid, ev, result, declaration.result_type))
        learn(ev, partial(rules.is_result, ev.contracts, declaration, known, result), is_proved=True)
        if ev.limiter.limits.is_natural if self.is_hypothesis else self.effects.is_natural:
            learn(ev, partial(is_natural, ev, result))
        if self.claim.theorem is not None:
            if not self.effects.changes:  # Its statement is about the arguments as they were.
                self._restate()
            return ev.truth(result)
        if self.effects.is_function and not (self.is_hypothesis or self.summed):
            self._unfold(known, result)
        return TRUE

    def _any(self, sort: Sort) -> Value:
        return sort.value([self.ev.choices.unknown(self.declaration.name, each) for each in sort.domains])

    def _result(self, known: Known) -> Value:
        ev, types, expected = self.ev, self.claim.parameters, self.declaration.result_type
        if self.summed:
            return ev.flow.without_failing(partial(as_a_sum, ev, self.declaration, known, self.summed))
        if is_rational(expected):  # The first induction hypothesis has seen no result yet.
            expected = of_numbers(self.effects.numbers or frozenset({int if self.claim.whole else Fraction}))
        sort = sort_of_type(expected)
        if self.effects.is_function:
            row = [term for name, each in types.items() for term in row_of(ev, known[name], each)]
            key = self.declaration, self.claim.owner
            result = sort.value(
                [each(*row) for each in _symbols(key, tuple(map(sort_of_type, types.values())), sort)]
            )
        else:
            result = self._any(sort)
        if can_change(expected) and not (self.effects.is_fresh and is_flat(expected)):
            for name in types:  # The result may be one of these, or hold one.
                stored(ev, known[name])
            return result
        return as_object(ev, result)

    def _body(self) -> Value:
        with self.ev.lemmas.unfolding():
            return rules.run(self.ev.contracts, self.declaration, self.args, self.kwargs, {})

    def _unfold(self, known: Known, result: Value) -> None:
        ev = self.ev
        is_made = any(
            _is_constructed(each) for name in self.claim.parameters for each in options_of(known[name])
        )
        if (
            self.effects.recurs
            and ev.lemmas.depth < ev.limiter.limits.unfoldings + _FREE_UNFOLDINGS * is_made
        ):
            learn(ev, lambda: equal(ev, result, self._body()), is_proved=True)

    def _restate(self) -> None:
        """A theorem's statement is its body, in which the lemmas that its own proof calls are just true."""
        if not self.ev.lemmas.is_restating:
            with self.ev.lemmas.restating():
                statement = partial(
                    rules.run, self.ev.contracts, self.declaration, self.args, self.kwargs, {}
                )
                learn(self.ev, lambda: self.ev.truth(statement()), is_proved=True)

    def _require_descent(self, known: Known) -> None:
        ev, declaration = self.ev, self.declaration
        assert ev.lemmas.sizes is not None
        before, after = ev.lemmas.sizes(), sizes_of(ev, declaration, known)
        if declaration.measure is not None:
            return ev.flow.refuse_if(
                negate(ev.contracts.is_less(after[""], before[""])), "the measure may not fall"
            )
        offered = dict(descents(before, after))
        measures = ev.guesses.at(declaration, offered, is_measure=True)
        ev.guesses.require({each: Trial(offered.get(each.text, FALSE), FALSE, FALSE) for each in measures})
        return ev.guesses.require_a_measure(declaration, measures)


def _is_constructed(value: Value) -> bool:
    is_made = isinstance(value, Struct | Seq) and not isinstance(value, Tree)
    return is_made and is_record(cls := nominal_class_of(value)) and is_recursive(cls)
