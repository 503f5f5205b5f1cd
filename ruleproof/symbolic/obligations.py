"""A function's claim as terms: which inputs count, and on which of them it fails."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Bool, Collection, OneOf, Type
from ruleproof.language.theorems import Split
from ruleproof.logic import FALSE, Domain, Term, negate, postorder
from ruleproof.logic.rewrite import assuming
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic import contracts
from ruleproof.symbolic.building import tuple_of
from ruleproof.symbolic.equality import equal
from ruleproof.symbolic.evaluator import Evaluator
from ruleproof.symbolic.flow import ERROR, EXCLUDED, Event, Gap, first_events
from ruleproof.symbolic.inputs import Inputs, narrower
from ruleproof.symbolic.iteration import Stream
from ruleproof.symbolic.layout import Layout, Limits, Purpose
from ruleproof.symbolic.stores import Store
from ruleproof.symbolic.summaries import Summary
from ruleproof.symbolic.typecheck import require_type
from ruleproof.symbolic.values import (
    ABSENT,
    Refusal,
    Struct,
    Union,
    Value,
    is_number,
    lowered,
    options_of,
    term_of,
)

_NARROWING_ROUNDS = 3
_LARGE = 1500
"""Hypotheses of so many terms are evaluated again only for a good reason."""

# The proofs of one process name their inputs alike, so a call that two theorems make is evaluated once.
_variables: dict[tuple[str, Domain, bool], Term] = {}
_summaries: dict[Hashable, Summary] = {}


@dataclass(frozen=True)
class Guard:
    """A function of the parameters has one value or, with `is_rest`, none of the listed ones."""

    function: Split
    values: tuple[Value, ...]
    is_rest: bool = False


@dataclass(frozen=True)
class Case:
    """A part of the inputs. The cases of a split cover all of them by construction."""

    fixed: Mapping[str, Value] = field(default_factory=dict)
    domains: Mapping[str, Domain] = field(default_factory=dict)
    """By the variable's name."""
    guards: tuple[Guard, ...] = ()


@dataclass(frozen=True)
class Obligation:
    inputs: Inputs
    assumed: Term
    """The inputs are valid, and in this case."""
    admitted: Term
    """The preconditions hold."""
    failure: Term
    gaps: dict[Gap, Term]
    cuts: tuple[str, ...]
    fixed: Mapping[str, Value]
    is_abstract: bool
    """Something was supposed instead of run, so a failure may not be real."""
    relied_on: tuple[FunctionClaim, ...]
    """It means what it should only if these hold too."""
    remarks: tuple[str, ...]


class _Hypotheses(NamedTuple):
    inputs: Inputs
    known: dict[str, Value]
    assumed: Term
    admitted: Term
    events: list[tuple[Term, Event]]
    """Of the invariants and the preconditions."""
    store: Store


class Obligations:
    """Makes the obligations of one claim at given limits. They share what they have in common."""

    def __init__(self, claim: FunctionClaim, limits: Limits, budget: Budget) -> None:
        if claim.is_variadic:
            raise Refusal("a claim about *args or **kwargs is not modelled; take a tuple instead")
        self.claim, self.limits = claim, limits
        self.ev = Evaluator(budget, limits.unrolling)
        self.ev.file, self.ev.line = claim.place.file, claim.place.line
        self.ev.exact_summaries = _summaries
        self.ev.subject, self.ev.longest = claim.declaration, limits.length
        self.is_impossible: Callable[[Term], bool] = lambda condition: False
        """An engine may put a quick solver here, which lets ranges be narrowed further."""
        self._unguarded: tuple[Case, _Hypotheses, bool] | None = None

    def _attempt(self, action: Callable[[], Value]) -> tuple[Value, dict[Event, Term]]:
        end, events = self.ev.attempt(action)
        return ABSENT if end is None else end.value, events

    def _hypotheses(self, case: Case, layout: Layout) -> _Hypotheses:
        ev, claim = self.ev, self.claim
        ev.store, ev.events = {}, []
        inputs = Inputs(
            ev, {name: t for name, t in claim.parameters.items() if name not in case.fixed}, layout
        )
        if inputs.valid is FALSE:
            return _Hypotheses(inputs, {}, FALSE, FALSE, ev.events, ev.store)
        if ev.has_raising_invariant:
            _, events = self._attempt(
                lambda: contracts.check_deeply(ev, tuple_of(*inputs.values.values()), is_new=True)
            )
            ev.events += [(when, event) for event, when in events.items()]
        known = claim.with_class({**inputs.values, **case.fixed})
        if claim.is_constructor:
            known[str(claim.receiver)] = ev.new(Struct(claim.owner or object, {}))
        admitted, events = self._attempt(
            lambda: lowered(contracts.preconditions_hold(ev, claim.declaration, known))
        )
        ev.events += [(when, event) for event, when in events.items()]
        admitted = FALSE if admitted is ABSENT else term_of(admitted)
        return self._guarded(_Hypotheses(inputs, known, inputs.valid, admitted, ev.events, ev.store), case)

    def _guarded(self, found: _Hypotheses, case: Case) -> _Hypotheses:
        self.ev.store = found.store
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
        """ABSENT if it has none."""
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
        # Where the evaluator cannot tell which case an input is in, it is in all of them.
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
                yield value, wanted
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

    def _narrowed(self, case: Case) -> tuple[_Hypotheses, bool]:
        """Evaluate the hypotheses, narrow the ranges by them, and start again. Also: are they large?"""
        parts = (part for each in self.claim.parameters.values() for part in each.walk())
        purposes = [Purpose.PROBE] * any(map(_has_free_length, parts)) + [Purpose.INPUT] * _NARROWING_ROUNDS
        domains = dict(case.domains)
        for purpose in purposes:
            found = self._hypotheses(case, Layout(purpose, self.limits, domains, _variables))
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

    def _ranges(self, found: _Hypotheses, known: Mapping[str, Domain]) -> dict[str, Domain] | None:
        """Of the inputs that meet the hypotheses, or on which those raise: that is a failure too."""

        def within(condition: Term) -> dict[str, Domain] | None:
            return narrower(logic.both(found.assumed, condition), known)

        doubt = logic.any_of(when for when, _ in found.events)
        wide = within(logic.either(found.admitted, doubt))
        if doubt is FALSE or (narrow := within(found.admitted)) is None or narrow == wide:
            return wide
        is_idle = _halves_a_range(found.inputs, narrow) and any(
            map(self.is_impossible, (doubt, logic.both(found.assumed, doubt)))
        )
        return narrow if is_idle else wide

    def _hypotheses_of(self, case: Case) -> tuple[_Hypotheses, bool]:
        """The cases that differ only in their guards share large ones, and so each call on them."""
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

    def admitted_inputs(self) -> tuple[Inputs, dict[str, Value], Term]:
        """With the arguments of the call, and the condition that they meet the hypotheses."""
        found, _ = self._hypotheses_of(Case())
        self.ev.store = found.store
        quiet = (negate(when) for when, _ in found.events)
        return found.inputs, found.known, logic.all_of([found.assumed, found.admitted, *quiet])

    def obligation(self, case: Case, *, is_inductive: bool = False) -> Obligation:
        ev = self.ev
        ev.is_abstract, ev.applications, ev.supposed_calls = False, {}, {}
        (inputs, known, assumed, admitted, earlier, _), is_large = self._hypotheses_of(case)
        # The rest of a split is mostly empty, and has nothing fixed that would make it quick to evaluate.
        if any(guard.is_rest for guard in case.guards) and self.is_impossible(assumed):
            assumed = FALSE
        assumed = logic.both(assumed, negate(first_events(earlier).get(EXCLUDED, FALSE)))
        hypotheses = logic.both(assumed, admitted)
        if hypotheses is not FALSE:
            with ev.pinning(dict(self._pins(case, known))), ev.inducting(is_inductive):
                _, events = self._attempt(lambda: self._run(known, hypotheses))
            # Rewriting would give each case terms of its own, in place of the shared ones.
            is_shared = is_large and bool(case.guards)
            conditions = events.values() if is_shared else assuming(hypotheses, events.values())
            later = zip(conditions, events, strict=True)
            earlier = [*earlier, *((logic.both(admitted, when), event) for when, event in later)]
        firsts = first_events(earlier)
        gaps = {event: when for event, when in firsts.items() if event is not None and event is not EXCLUDED}
        cuts = [*inputs.layout.cuts, *ev.cuts]
        for kind, count in inputs.layout.objects.items():
            if count + (kind in ev.touched) > 1 and kind in ev.identity_matters:
                cuts.append(f"each {kind.__name__} among the inputs is an object of its own")
        supposed = (
            ev.is_abstract,
            (*ev.implicit_calls.values(), *ev.supposed_calls.values()),
            tuple(ev.remarks),
        )
        failure = firsts.get(ERROR, FALSE)
        return Obligation(inputs, assumed, admitted, failure, gaps, tuple(cuts), case.fixed, *supposed)

    def _run(self, known: dict[str, Value], hypotheses: Term) -> None:
        ev, claim = self.ev, self.claim
        ev.path = ev.path.knowing(hypotheses)
        if claim.is_constructor:
            args, kwargs = claim.declaration.unbind({k: v for k, v in known.items() if k != claim.receiver})
            result = ev.call(claim.owner, args, kwargs)
        else:
            result = ev.call(claim.function, *claim.declaration.unbind(known))
        if claim.theorem is not None:
            ev.violate_if(negate(contracts.truth_of_claim(ev, result)))
        if any(isinstance(each, Stream) for each in options_of(result)):
            raise Refusal("a claim about a function that returns a generator is not modelled; return a tuple")
        if claim.leaves_objects_valid:
            for name in claim.mutable_parameters:
                require_type(ev, known[name], claim.parameters[name])
            for value in (result, *(known[name] for name in claim.mutable_parameters)):
                contracts.check_deeply(ev, value)


def _has_free_length(described: Type) -> bool:
    if not isinstance(described, Collection) or described.length.is_finite:
        return False
    return described.is_sequence or not isinstance(described.element, OneOf | Bool)


def _halves_a_range(inputs: Inputs, domains: Mapping[str, Domain]) -> bool:
    narrowed = ((each.domain, domains.get(each.data, each.domain)) for each in inputs.variables)
    return any(new != old and 2 * new.size <= old.size for old, new in narrowed)


def _is_same(a: Case, b: Case) -> bool:
    """By identity, since `==` takes 1 for True."""
    return a.domains == b.domains and list(map(id, a.fixed.values())) == list(map(id, b.fixed.values()))
