"""Modular proofs: a call stands as the contract of a function whose own claim is proved.

The result of a function that always gives the same for the same arguments is a function symbol. A recursive
one is also unfolded a few times at each call, which is all that is known of its body. In a function's own
claim, a call of itself is the induction hypothesis, and needs a measure that falls.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import combinations, permutations

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import is_record, record_type
from ruleproof.declarations.types.model import Collection, Record, Type, Variable
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.logic.binders.orders import precedes
from ruleproof.logic.symbols import Symbol
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.operations.unbounded.gathering import only_form
from ruleproof.symbolic.operations.unbounded.validity import as_object, is_valid, learn
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, EXCLUDED
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.guesses import Trial
from ruleproof.symbolic.state.landmarks import AssumedCall
from ruleproof.symbolic.state.lemmas import Effects, own_claims
from ruleproof.symbolic.state.unions import Union, choose, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    ZERO,
    Ref,
    Refusal,
    Symbolic,
    Value,
    is_concrete,
    is_number,
    nominal_class_of,
    term_of,
)
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.sorts import Sort, sort_of_type
from ruleproof.symbolic.values.unbounded.templates import snapshot, stored
from ruleproof.symbolic.values.unbounded.trees import Tree, is_recursive
from ruleproof.symbolic.values.unbounded.unchecked import in_another_proof

_FREE_UNFOLDINGS = 3
"""A call on a record that was just made is unfolded so many more times, since that ends by itself."""

Known = Mapping[str, Value]


def call(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Known, inline: Thunk
) -> Value:
    """Call a function by its contract if that is allowed and worth it, and else run its body."""
    lemmas = ev.lemmas
    lemmas.reached.add(declaration)
    is_subject = declaration is ev.assumptions.subject
    if is_subject and lemmas.is_the_claims_call((*args, *kwargs.values())):
        return _as_the_subject(ev, declaration, args, kwargs, inline)
    if not all(map(is_concrete, (*args, *kwargs.values()))) and (
        found := _Call.of(ev, declaration, args, kwargs, is_subject)
    ):
        return found.by_contract()
    with lemmas.running(declaration):
        return inline()


def _as_the_subject(
    ev: Evaluator, declaration: Declaration, args: Sequence[Value], kwargs: Known, inline: Thunk
) -> Value:
    known = ev.contracts.bind(declaration, args, kwargs)
    given = {name: known[name] for name in declaration.signature.parameters}
    before = {name: {ref: ev.heap.held(ref) for ref in _objects(ev, each)} for name, each in given.items()}
    # The measures are taken where the preconditions hold, and none is needed unless the function recurs.
    store, picks = ev.heap.snapshot(), len(ev.choices.picks)

    def sizes() -> dict[str, Value]:
        now = ev.heap.snapshot()
        ev.heap.restore(store)
        try:
            return _sizes(ev, declaration, known)
        finally:
            ev.heap.restore(now)

    with ev.lemmas.proving(sizes), ev.lemmas.running(declaration):
        if ev.limiter.limits.inducts_unasked:
            _assume_for_smaller(ev, declaration, given)
        result = inline()
    if ev.limiter.limits.is_natural:
        ev.flow.refuse_if(negate(_is_natural(ev, result)), "the result may be negative")
    changes = {
        name
        for name, held in before.items()
        if any(ev.heap.held(ref) is not was for ref, was in held.items())
    }
    inputs = {ref for held in before.values() for ref in held}
    effects = Effects(
        changes=frozenset(changes),
        is_function=len(ev.choices.picks) == picks and not ev.heap.identity_matters,
        is_fresh=all(_is_new(each, inputs) for each in options_of(result))
        and inputs.isdisjoint(ev.heap.sealed),
        # A special method may return NotImplemented, which passes the check of any type and is in no sort.
        is_exact=not any(each is NotImplemented for each in options_of(result))
        and _is_exact(ev, result, declaration.result_type)
        and all(_is_exact(ev, given[name], declaration.parameter_types.get(name)) for name in changes),
    )
    if not ev.lemmas.observe(effects):
        ev.flow.refuse_if(TRUE, "the function does more than its recursive calls were taken to do")
    return result


def _is_natural(ev: Evaluator, result: Value) -> Term:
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
            if _covers(ev, FunctionClaim(declaration.name, declaration.function), known):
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


def _is_exact(ev: Evaluator, value: Value, expected: Type | None) -> bool:
    """Whether the value has just the classes that an input of the type has, so no `bool` for an `int`."""
    end, events, _ = ev.flow.attempt(lambda: expected is not None and _row(ev, value, expected) is not None)
    return end is not None and end.value is True and events.keys() <= {ERROR, EXCLUDED}


def _objects(ev: Evaluator, value: Value, around: tuple[Value, ...] = ()) -> Iterator[Ref]:
    if isinstance(value, Symbolic) and fingerprint(value) == CHANGEABLE and value not in around:
        if isinstance(value, Ref):
            yield value
        for part in (form_of(ev, value) if isinstance(value, Ref) else value).parts():
            yield from _objects(ev, part, (*around, value))


def _row(ev: Evaluator, value: Value, expected: Type) -> list[Term]:
    """The row of a value that passes the check of its type, so that its other options cannot arise."""
    if isinstance(value, Union) and not expected.is_refined:
        value = choose(value.tag, [ABSENT if fits(ev, o, expected) is FALSE else o for o in value.options])
    return sort_of_type(expected).row(snapshot(ev, value))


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
        if not (recurs or has_promise) or not _covers(ev, claim, known):
            return None
        if is_subject:
            effects = (
                None
                if ev.limiter.limits.inducts_unasked
                else lemmas.assumed
                if lemmas.sizes is not None and claim.owner is lemmas.owner
                else None
            )
        else:
            with in_another_proof():
                effects = lemmas.proved(claim)
        if effects is None or not effects.is_exact:
            return None
        if not (is_subject or effects.recurs or claim.theorem or (has_promise and effects.is_costly)):
            return None
        # Its own proof knew nothing of a measure that is running here, or of a fault that is skipped.
        reached = effects.reached - {declaration}
        if any(each.measure and lemmas.is_running(each) for each in reached) or any(
            each.fault and ev.contracts.is_suspended(each.fault) for each in (declaration, *reached)
        ):
            return None
        objects = [ref for name in claim.parameters for ref in _objects(ev, known[name])]
        is_flat = (
            isinstance(known[name], Ref) and _is_flat(claim.parameters[name]) for name in effects.changes
        )
        if effects.changes and not (all(is_flat) and len(set(objects)) == len(objects)):
            return None
        # The claim of a private method does not say that the objects which it leaves are valid.
        if not claim.leaves_objects_valid and (effects.changes or _holds_objects(declaration.result_type)):
            return None
        lemmas.reached |= reached
        return _Call(ev, claim, effects, args, kwargs)

    def by_contract(self) -> Value:
        ev, declaration = self.ev, self.declaration
        known, _ = rules.check_entry(ev.contracts, declaration, self.args, self.kwargs)
        ev.assumptions.abstract()
        ev.lemmas.has_induction |= self.is_hypothesis
        ev.lemmas.has_definition |= self.effects.recurs
        ev.lemmas.has_contract |= not (self.is_hypothesis or self.effects.recurs or self.claim.theorem)
        if declaration.is_recursive or self.is_hypothesis:
            ev.limiter.note_height()
        if declaration.measure is not None and (outer := ev.activations.get(declaration)) is not None:
            rules.require_descent(ev.contracts, declaration, outer.size, _sizes(ev, declaration, known)[""])
        if self.is_hypothesis:
            self._require_descent(known)
        if not self.effects.is_function:
            ev.choices.position(2)
        result = self._result(known)
        ev.flow.mark(AssumedCall(declaration, known, result))
        for name in self.effects.changes:
            ref, expected = known[name], self.claim.parameters[name]
            assert isinstance(ref, Ref)
            ev.heap.write(ref, form_of(ev, self._any(sort_of_type(expected))))
            learn(ev, partial(is_valid, ev, ref, expected))
        prints = tuple(fingerprint(snapshot(ev, known[name])) for name in self.claim.parameters)
        key = (declaration, prints) if self.effects.is_function else None
        learn(ev, partial(self._facts, known, result), key=key)
        return result

    def _facts(self, known: Known, result: Value) -> Term:
        ev, declaration = self.ev, self.declaration
        learn(ev, partial(is_valid, ev, result, declaration.result_type))
        learn(ev, partial(rules.is_result, ev.contracts, declaration, known, result), is_proved=True)
        if ev.limiter.limits.is_natural if self.is_hypothesis else self.effects.is_natural:
            learn(ev, partial(_is_natural, ev, result))
        if self.claim.theorem is not None:
            if not self.effects.changes:  # Its statement is about the arguments as they were.
                self._restate()
            return ev.truth(result)
        if self.effects.is_function and not self.is_hypothesis:
            self._unfold(known, result)
        return TRUE

    def _any(self, sort: Sort) -> Value:
        return sort.value([self.ev.choices.unknown(self.declaration.name, each) for each in sort.domains])

    def _result(self, known: Known) -> Value:
        ev, types, expected = self.ev, self.claim.parameters, self.declaration.result_type
        sort = sort_of_type(expected)
        if self.effects.is_function:
            row = [term for name, each in types.items() for term in _row(ev, known[name], each)]
            key = self.declaration, self.claim.owner
            result = sort.value(
                [each(*row) for each in _symbols(key, tuple(map(sort_of_type, types.values())), sort)]
            )
        else:
            result = self._any(sort)
        if _can_change(expected) and not (self.effects.is_fresh and _is_flat(expected)):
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
        before, after = ev.lemmas.sizes(), _sizes(ev, declaration, known)
        if declaration.measure is not None:
            return ev.flow.refuse_if(
                negate(ev.contracts.is_less(after[""], before[""])), "the measure may not fall"
            )
        offered = dict(_descents(before, after))
        measures = ev.guesses.at(declaration, offered, is_measure=True)
        ev.guesses.require({each: Trial(offered.get(each.text, FALSE), FALSE, FALSE) for each in measures})
        return ev.guesses.require_a_measure(declaration, measures)


def _is_constructed(value: Value) -> bool:
    is_made = isinstance(value, Struct | Seq) and not isinstance(value, Tree)
    return is_made and is_record(cls := nominal_class_of(value)) and is_recursive(cls)


def _can_change(described: Type) -> bool:
    """A value of a type variable may be mutable, but code that is proved for any type does not change it."""
    return any(each.is_mutable and not isinstance(each, Variable) for each in described.walk())


def _holds_objects(described: Type) -> bool:
    return any(isinstance(part, Record) and _can_change(part) for part in described.walk())


def _is_flat(described: Type) -> bool:
    """Whether nothing can change in a value of the type but, if it is a collection, the value itself."""
    inner = described.parts() if isinstance(described, Collection) else [described]
    return not any(map(_can_change, inner))


def _covers(ev: Evaluator, claim: FunctionClaim, known: Known) -> bool:
    """Whether the arguments, if they pass the checks of the call, are among the inputs of the claim."""
    types = claim.parameters
    if types.keys() != claim.declaration.signature.parameters.keys() or claim.declaration.depends_on_receiver:
        return False
    # A record that can change may be invalid now, and so may one whose invariant is being checked.
    if any(map(_holds_objects, types.values())):
        return False
    untyped = types.keys() - claim.declaration.parameter_types.keys() - {claim.receiver}
    return not untyped and all(
        not _holds_busy(ev, known[name]) and _is_exact(ev, known[name], each) for name, each in types.items()
    )


def _holds_busy(ev: Evaluator, value: Value) -> bool:
    if id(value) in ev.contracts.busy:
        return True
    parts = (
        (form_of(ev, value) if isinstance(value, Ref) else value).parts()
        if isinstance(value, Symbolic)
        else ()
    )
    return bool(ev.contracts.busy) and any(_holds_busy(ev, each) for each in parts)


def _sizes(ev: Evaluator, declaration: Declaration, known: Known) -> dict[str, Value]:
    """The function's own measure, under the name "", or else a number for each parameter that has a size."""
    if declaration.measure is not None:
        return {"": rules.measure_of(ev.contracts, declaration, known)}
    sizes: dict[str, Value] = {}
    for name in declaration.signature.parameters:
        value = only_form(ev, known[name])
        classes = {nominal_class_of(each) for each in options_of(value)}
        if classes == {int} and not isinstance(value, Union):
            sizes[name] = value
        elif not isinstance(value, Union) and classes <= {list, tuple, str, set, frozenset, dict, Map}:
            sizes[f"len({name})"] = ev.call(len, [value])
        expected = declaration.parameter_types.get(name) or (
            record_type(cls) if len(classes) == 1 and is_record(cls := classes.pop()) else None
        )
        if expected is not None and any(
            isinstance(p, Record) and is_recursive(p.cls) for p in expected.walk()
        ):
            sizes[f"the depth of {name}"] = sort_of_type(expected).rank(_row(ev, value, expected))
    return sizes


def _descents(before: Known, after: Known) -> Iterator[tuple[str, Term]]:
    """Likely measures, each with the condition that it was not negative and has fallen."""
    pairs = {name: (term_of(before[name]), term_of(after[name])) for name in before if name in after}
    simple = dict(pairs)
    for (x, a), (y, b) in combinations(pairs.items(), 2):
        simple[f"{x} + {y}"] = logic.add(a[0], b[0]), logic.add(a[1], b[1])
    for (x, a), (y, b) in permutations(pairs.items(), 2):
        simple[f"{x} - {y}"] = logic.subtract(a[0], b[0]), logic.subtract(a[1], b[1])
    for text, (old, new) in simple.items():
        yield text, logic.both(logic.at_most(ZERO, old), logic.less(new, old))
    for (x, a), (y, b) in permutations(pairs.items(), 2):
        are_natural = logic.both(logic.at_most(ZERO, a[0]), logic.at_most(ZERO, b[0]))
        yield f"({x}, {y})", logic.both(are_natural, precedes([a[1], b[1]], [a[0], b[0]], or_equal=False))
