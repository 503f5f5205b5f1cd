"""The call that a claim is about. Its effects are noted for callers, and it may start an induction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import is_rational
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.operations.locking import UNCONTENDED
from ruleproof.symbolic.operations.unbounded.additive import as_a_sum, is_the_same
from ruleproof.symbolic.operations.unbounded.arguments import (
    Known,
    covers,
    is_exact,
    objects_in,
    of_numbers,
)
from ruleproof.symbolic.operations.unbounded.descent import sizes_of
from ruleproof.symbolic.operations.unbounded.premises import meets
from ruleproof.symbolic.operations.unbounded.validity import learn
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.lemmas import Effects
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import (
    ZERO,
    Ref,
    Value,
    class_of,
    is_number,
    nominal_class_of,
    term_of,
)
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.templates import snapshot
from ruleproof.symbolic.values.unbounded.trees import Tree


def as_the_subject(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Known, inline: Thunk
) -> Value:
    known = ev.contracts.bind(declaration, args, kwargs)
    given = {name: known[name] for name in declaration.signature.parameters}
    before = {name: {ref: ev.heap.held(ref) for ref in objects_in(ev, each)} for name, each in given.items()}
    # The measures are taken where the preconditions hold, and none is needed unless the function recurs.
    store, picks = ev.heap.snapshot(), len(ev.choices.picks)

    def sizes() -> dict[str, Value]:
        now = ev.heap.snapshot()
        ev.heap.restore(store)
        try:
            return sizes_of(ev, declaration, known)
        finally:
            ev.heap.restore(now)

    def observe(result: Value, *errors: type[BaseException]) -> None:
        changes = {
            name
            for name, held in before.items()
            if any(ev.heap.held(ref) is not was for ref, was in held.items())
        }
        inputs = {ref for held in before.values() for ref in held}
        results = () if errors else options_of(result)
        expected, numbers = declaration.result_type, frozenset[type]()
        if is_rational(expected) and (numbers := frozenset(map(nominal_class_of, results)) & {int, Fraction}):
            expected = of_numbers(numbers)
        effects = Effects(
            changes=frozenset(changes),
            is_function=len(ev.choices.picks) == picks and not ev.heap.identity_matters,
            is_fresh=all(_is_new(each, inputs) for each in results) and inputs.isdisjoint(ev.heap.sealed),
            # A special method may return NotImplemented, which passes any type's check and is in no sort.
            is_exact=not any(each is NotImplemented for each in results)
            and (bool(errors) or is_exact(ev, result, expected))
            and all(is_exact(ev, given[name], declaration.parameter_types.get(name)) for name in changes),
            numbers=numbers,
            errors=frozenset(errors),
            takes_a_lock=UNCONTENDED in ev.assumptions.unproved,
        )
        if not ev.lemmas.observe(effects):
            ev.flow.refuse_if(TRUE, "the function does more than its recursive calls were taken to do")

    def raising(error: Value) -> Value:
        observe(None, class_of(error))
        ev.flow.throw(error)

    if (premise := ev.limiter.limits.premise) is not None:
        ev.flow.assume(meets(ev, premise, known))
    with ev.lemmas.proving(sizes), ev.lemmas.running(declaration):
        if ev.limiter.limits.inducts_unasked:
            _assume_for_smaller(ev, declaration, given)
        result = inline() if ev.flow.handler is None else ev.flow.recovering(inline, raising)
    if ev.limiter.limits.is_natural:
        ev.flow.refuse_if(negate(is_natural(ev, result)), "the result may be negative")
    if (name := ev.limiter.limits.summed) is not None:
        is_a_sum = is_the_same(ev, result, as_a_sum(ev, declaration, known, name))
        ev.flow.refuse_if(negate(is_a_sum), f"the result may be no sum over {name}")
    observe(result)
    return result


def is_natural(ev: Evaluator, result: Value) -> Term:
    return ev.flow.test_each(
        result, lambda each: logic.at_most(ZERO, logic.as_int(term_of(each))) if is_number(each) else FALSE
    )


def _assume_for_smaller(ev: Evaluator, declaration: Declaration, given: Known) -> None:
    """Structural induction that the theorem did not ask for: it holds with one argument a step smaller.

    No call of the theorem is an induction hypothesis as well, since that might fall by another measure.
    """
    arguments = {name: snapshot(ev, each) for name, each in given.items()}

    def assume_at(name: str, smaller: Value) -> None:
        args, kwargs = declaration.unbind(known := {**arguments, name: smaller})

        def statement() -> Term:
            return ev.truth(rules.run(ev.contracts, declaration, args, kwargs, {}))

        def if_admitted() -> Term:
            rules.check_entry(ev.contracts, declaration, args, kwargs)
            if covers(ev, FunctionClaim(declaration.name, declaration.function), known):
                learn(ev, statement, is_proved=True)
            return TRUE

        learn(ev, if_admitted)

    for name, value in arguments.items():
        ev.flow.each(value, lambda each: _each_smaller(ev, each, partial(assume_at, name)))  # noqa: B023


def _each_smaller(ev: Evaluator, value: Value, action: Callable[[Value], None]) -> None:
    if isinstance(value, Term) and not value.is_bool:
        ev.flow.branch(logic.less(ZERO, value), lambda: action(logic.subtract(value, integer(1))))
    elif isinstance(value, Array):
        for ends in (integer(1), None), (None, integer(-1)):
            ev.flow.branch(value.truth(ev), lambda: action(value.sliced(*ends)))  # noqa: B023
    elif isinstance(value, Tree):
        for field in (ev.attribute(value, name) for name in value.fields):
            if any(isinstance(each, Tree) for each in options_of(field)):
                action(field)


def _is_new(value: Value, inputs: set[Ref]) -> bool:
    if isinstance(value, Parametric):  # Nothing can be changed through it.
        return True
    return value not in inputs if isinstance(value, Ref) else nominal_class_of(value).__hash__ is not None
