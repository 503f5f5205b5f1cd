"""The inputs of a function that a claim is about: valid ones, which meet its preconditions."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, cast

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Bool, Collection, OneOf, Type
from ruleproof.language.theorems import Split
from ruleproof.logic import FALSE, Domain, Term, negate, postorder
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.decimal_context import changed_settings
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.shapes import Purpose
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.cases import Case, Guard
from ruleproof.symbolic.obligations.constructed import are_constructed
from ruleproof.symbolic.obligations.inputs import Inputs, narrower
from ruleproof.symbolic.obligations.outside_state import require_constant_types
from ruleproof.symbolic.obligations.sharing import Sharing, SharingLayout
from ruleproof.symbolic.obligations.spelling import ONLY_LATIN_1, Spelling
from ruleproof.symbolic.obligations.type_variables import TypeVariables
from ruleproof.symbolic.operations.invariants import check_new, preconditions_hold
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import (
    ERROR,
    Check,
    Events,
)
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.heap import Store
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.opacity import Opacity
from ruleproof.symbolic.state.summaries import Summary
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, is_number, lowered, term_of
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import tuple_of

_NARROWING_ROUNDS = 3

_LARGE = 1500
"""Hypotheses with more terms than this are evaluated again only if that would halve a range."""

_variables: dict[tuple[str, Domain, bool], Term] = {}

_summaries: dict[frozenset[Declaration] | None, dict[Hashable, Summary]] = {}
"""A table for each set of opaque functions, and one for evaluations that neither prove nor use lemmas."""


class _Evaluated(NamedTuple):
    inputs: Inputs
    known: dict[str, Value]
    assumed: Term
    admitted: Term
    checks: list[Check]
    """The checks that the invariants and the preconditions make."""
    store: Store


class Hypotheses:
    """Evaluates the hypotheses of one claim at given limits, and narrows the inputs' ranges by them."""

    def __init__(
        self, claim: FunctionClaim, limits: Limits, budget: Budget, opacity: Opacity | None = None
    ) -> None:
        if claim.is_variadic:
            raise Refusal("a claim about *args or **kwargs is not modelled; take a tuple instead")
        require_constant_types(claim.parameters.values())
        self.claim, self.limits = claim, limits
        opacity = opacity or (Opacity(frozenset()) if claim.is_lemma else None)
        # The shared summaries were made in the default decimal context.
        shared = {} if changed_settings() else _summaries.setdefault(opacity.opaque if opacity else None, {})
        self.ev = Evaluation(budget, limits, subject=claim.declaration, shared=shared, opacity=opacity)
        self.ev.flow.move_to(claim.place.file, claim.place.line)
        self.is_impossible: Callable[[Term], bool] = lambda condition: False
        """An engine may put a quick solver here, which lets ranges be narrowed further."""
        self._unguarded: tuple[Case, _Evaluated, bool] | None = None
        self._sharing = Sharing(claim.parameters)
        self._variables = TypeVariables(claim.parameters.values())
        self.spelling = Spelling(claim.parameters.values())
        """An engine may share this between its limits, so that each starts from what the last has learnt."""
        self._spelled = limits
        self._has_ordered_dicts = False
        self._is_generic = False
        """Whether the latest obligation takes a type variable for any type, and not for `int`."""

    def charge_to(self, budget: Budget) -> None:
        self.ev.limiter.charge_to(budget)

    def _attempt(self, action: Thunk) -> tuple[Value, Events]:
        end, events, _ = self.ev.flow.attempt(action)
        return ABSENT if end is None else end.value, events

    def _hypotheses(self, case: Case, layout: Layout) -> _Evaluated:
        ev, claim = self.ev, self.claim
        ev.heap.restore({})
        ev.flow.take_checks()
        inputs = Inputs(
            ev, {name: t for name, t in claim.parameters.items() if name not in case.fixed}, layout
        )
        checks = ev.flow.take_checks()
        if inputs.valid is FALSE:
            return _Evaluated(inputs, {}, FALSE, FALSE, checks, ev.heap.snapshot())
        valid = inputs.valid
        if not claim.declaration.is_implicit:  # That a result exists is shown for the inputs alone.
            made = are_constructed(ev, claim.parameters.values(), inputs.values.values(), layout)
            valid = logic.both(valid, made)
        if ev.assumptions.has_raising_invariant:
            _, events = self._attempt(lambda: check_new(ev, tuple_of(*inputs.values.values())))
            checks += [Check(when, event) for event, when in events.items()]
        known: dict[str, Value] = claim.with_class({**inputs.values, **case.fixed})
        if claim.is_constructor:
            known[str(claim.receiver)] = ev.heap.new(Struct(claim.owner or object, {}))
        holds, events = self._attempt(lambda: lowered(preconditions_hold(ev, claim.declaration, known)))
        checks += [Check(when, event) for event, when in events.items()]
        admitted = FALSE if holds is ABSENT else term_of(holds)
        return self._guarded(_Evaluated(inputs, known, valid, admitted, checks, ev.heap.snapshot()), case)

    def _guarded(self, found: _Evaluated, case: Case) -> _Evaluated:
        self.ev.heap.restore(found.store)
        inside = (self._in_case(guard, found.known) for guard in case.guards)
        return found._replace(assumed=logic.all_of(itertools.chain([found.assumed], inside)))

    def _split_value(self, split: Split, known: Mapping[str, Value]) -> Value:
        if isinstance(split, str):
            name, *path = split.split(".")
            value = known[name]
            for attribute in path:
                value = self.ev.attribute(value, attribute)
            return value
        return self.ev.call(split, [known[name] for name in self.claim.split_parameters(split)])

    def split_value(self, split: Split, case: Case) -> Value:
        """What a `split=` entry evaluates to in this case, or ABSENT if it has no value."""
        found, _ = self._hypotheses_of(case)
        if found.assumed is FALSE:
            return ABSENT
        return self._attempt(lambda: self._split_value(split, found.known))[0]

    def _in_case(self, guard: Guard, known: Mapping[str, Value]) -> Term:
        def is_listed() -> Value:
            value = self._split_value(guard.function, known)
            return lowered(logic.any_of(equal(self.ev, value, each) for each in guard.values))

        value, events = self._attempt(is_listed)
        inside = FALSE if value is ABSENT else logic.both(term_of(value), negate(events.get(ERROR, FALSE)))
        # If the evaluator cannot tell which case an input is in, it counts as being in all of them.
        unsure = logic.any_of(when for event, when in events.items() if event is not ERROR)
        return logic.either(unsure, negate(inside) if guard.is_rest else inside)

    def _pins(self, case: Case, known: Mapping[str, Value]) -> Iterator[tuple[Term, int]]:
        """The terms that have one value throughout the case."""
        for guard in (each for each in case.guards if not each.is_rest):
            value, events = self._attempt(lambda: self._split_value(guard.function, known))  # noqa: B023
            if any(event is not ERROR for event in events):
                continue
            [wanted] = guard.values
            if isinstance(value, Term):
                yield value, cast(int, wanted)
            elif isinstance(value, Union) and value.is_table:
                hits = [
                    at for at, each in enumerate(value.options) if equal(self.ev, each, wanted) is not FALSE
                ]
                if (
                    len(hits) == 1
                    and value.tag.domain.low >= 0
                    and value.tag.domain.high < len(value.options)
                ):
                    yield value.tag, hits[0]

    def _limits_in(self, case: Case) -> Limits:
        return replace(
            self._spelled,
            is_generic=self._is_generic,
            instantiation=case.instantiation,
            has_ordered_dicts=self._has_ordered_dicts,
        )

    def _narrowed(self, case: Case) -> tuple[_Evaluated, bool]:
        """Evaluate the hypotheses, narrow the ranges by them, and repeat.

        Also says whether they are large.
        """
        parts = (part for each in self.claim.parameters.values() for part in each.walk())
        domains, limits = dict(case.domains), self._limits_in(case)
        is_probed = not self.limits.is_any_size and any(map(_has_free_length, parts))
        # A string whose length has become known can be looked into, and then a later condition is reached.
        probes = self.spelling.count if limits.letters or self.spelling.has_bytes else is_probed
        purposes = [Purpose.PROBE] * probes + [Purpose.INPUT] * _NARROWING_ROUNDS
        for purpose in purposes:
            layout = SharingLayout(
                purpose, limits, domains, _variables, sharing=self._sharing, way=case.shared
            )
            if limits.alphabet < Limits.alphabet:
                layout.cut(ONLY_LATIN_1)
            found = self._hypotheses(case, layout)
            is_large = len(postorder([found.assumed, found.admitted])) > _LARGE
            narrowed = self._ranges(found, domains)
            if narrowed is None:
                return found._replace(assumed=FALSE, admitted=FALSE), False
            if purpose is Purpose.PROBE:
                lengths = {
                    n: each for n, each in narrowed.items() if n.startswith("len(") and n.endswith(")")
                }
                narrowed = {**domains, **lengths}
            elif narrowed == domains or (is_large and not _halves_a_range(found.inputs, narrowed)):
                break
            domains = narrowed
        return found, is_large

    def _ranges(self, found: _Evaluated, known: Mapping[str, Domain]) -> dict[str, Domain] | None:
        """The ranges of the inputs that meet the hypotheses, or make them raise, which is a failure too."""

        def within(condition: Term) -> dict[str, Domain] | None:
            return narrower(logic.both(found.assumed, condition), known)

        doubt = logic.any_of(when for when, *_ in found.checks)
        wide = within(logic.either(found.admitted, doubt))
        if doubt is FALSE or (narrow := within(found.admitted)) is None or narrow == wide:
            return wide
        is_idle = _halves_a_range(found.inputs, narrow) and any(
            map(self.is_impossible, (doubt, logic.both(found.assumed, doubt)))
        )
        return narrow if is_idle else wide

    def _hypotheses_of(self, case: Case) -> tuple[_Evaluated, bool]:
        """Cases that differ only in their guards share large hypotheses, and so the calls on their inputs."""
        whole = replace(case, guards=())
        if self._unguarded is None or not _is_same(self._unguarded[0], whole):
            self._unguarded = whole, *self._narrowed(whole)
        _, found, is_large = self._unguarded
        if case.guards and not is_large:
            return self._narrowed(case)[0], False
        return self._guarded(found, case), is_large

    def integer_ranges(self) -> dict[str, Domain]:
        """What the preconditions say about the parameters that are integers, if no limit came into it."""
        inputs = self._narrowed(Case())[0].inputs
        numbers = {} if inputs.layout.cuts else {n: v for n, v in inputs.values.items() if is_number(v)}
        return {name: Domain(*term_of(value).domain[:2]) for name, value in numbers.items()}

    def admitted_inputs(self, case: Case | None = None) -> tuple[Inputs, dict[str, Value], Term]:
        """The inputs, the arguments of the call, and the condition that they meet the hypotheses."""
        found, _ = self._hypotheses_of(case or Case())
        self.ev.heap.restore(found.store)
        quiet = (negate(when) for when, *_ in found.checks)
        return found.inputs, found.known, logic.all_of([found.assumed, found.admitted, *quiet])

    def possible_inputs(self, case: Case) -> tuple[Inputs, Term, bool]:
        """The inputs, the condition that they may meet the hypotheses, and whether that is exact."""
        found, _ = self._hypotheses_of(case)
        may_be_admitted = logic.any_of([found.admitted, *(when for when, *_ in found.checks)])
        is_exact = not (found.inputs.layout.cuts or any(each.when is not FALSE for each in found.checks))
        return found.inputs, logic.both(found.assumed, may_be_admitted), is_exact


def _has_free_length(described: Type) -> bool:
    if not isinstance(described, Collection) or described.length.is_finite:
        return False
    return described.is_sequence or not isinstance(described.element, OneOf | Bool)


def _halves_a_range(inputs: Inputs, domains: Mapping[str, Domain]) -> bool:
    narrowed = ((each.domain, domains.get(each.data, each.domain)) for each in inputs.variables)
    return any(new != old and 2 * new.size <= old.size for old, new in narrowed)


def _is_same(a: Case, b: Case) -> bool:
    """Whether two cases fix the same objects. It compares by identity, since `==` takes 1 for True."""
    is_alike = (a.domains, a.shared, a.instantiation) == (b.domains, b.shared, b.instantiation)
    return is_alike and list(map(id, a.fixed.values())) == list(map(id, b.fixed.values()))
