"""A function's claim as terms: which inputs count, and on which of them it fails."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ruleproof import terms
from ruleproof.language.deadline import Deadline
from ruleproof.project.claims import FunctionClaim
from ruleproof.project.enumeration import listed_values
from ruleproof.project.literals import write
from ruleproof.project.types import Collection
from ruleproof.symbolic import contracts
from ruleproof.symbolic.building import tuple_of
from ruleproof.symbolic.cases import cases_of
from ruleproof.symbolic.equality import equal
from ruleproof.symbolic.evaluator import Evaluator
from ruleproof.symbolic.flow import ERROR, Event, Gap, first_events
from ruleproof.symbolic.inputs import Inputs, narrower
from ruleproof.symbolic.iteration import Stream
from ruleproof.symbolic.layout import Layout, Limits, Purpose
from ruleproof.symbolic.typecheck import require_type
from ruleproof.symbolic.values import ABSENT, Refusal, Struct, Value, is_number, lowered, options_of, term_of
from ruleproof.terms import FALSE, Domain, Term, negate
from ruleproof.terms.rewrite import assuming

MOST_CASES = 20_000
_NARROWING_ROUNDS = 3


@dataclass(frozen=True)
class Guard:
    """A function of the parameters has one value or, with `is_rest`, none of the listed ones."""

    function: Callable[..., object] | str
    values: tuple[Value, ...]
    is_rest: bool = False


@dataclass(frozen=True)
class Case:
    """A part of the inputs. The cases of a split cover all of them by construction."""

    fixed: Mapping[str, Value] = field(default_factory=dict)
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


class Obligations:
    """Makes the obligations of one claim at given limits. They share what they have in common."""

    def __init__(self, claim: FunctionClaim, limits: Limits, deadline: Deadline) -> None:
        if claim.is_variadic:
            raise Refusal("a claim about *args or **kwargs is not modelled; take a tuple instead")
        self.claim, self.limits = claim, limits
        self.ev = Evaluator(deadline, limits.unrolling)
        self.ev.file, self.ev.line = claim.place.file, claim.place.line
        self._pool: dict[tuple[str, Domain, bool], Term] = {}

    def _attempt(self, action: Callable[[], Value]) -> tuple[Value, dict[Event, Term]]:
        end, events = self.ev.attempt(action)
        return ABSENT if end is None else end.value, events

    def _hypotheses(self, case: Case, layout: Layout) -> tuple[Inputs, dict[str, Value], Term, Term]:
        """Leaves the events of invariants and preconditions in the evaluator."""
        ev, claim = self.ev, self.claim
        ev.store, ev.events = {}, []
        inputs = Inputs(
            ev, {name: t for name, t in claim.parameters.items() if name not in case.fixed}, layout
        )
        if inputs.valid is FALSE:
            return inputs, {}, FALSE, FALSE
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
        assumed = terms.all_of([inputs.valid, *(self._in_case(guard, known) for guard in case.guards)])
        return inputs, known, assumed, FALSE if admitted is ABSENT else term_of(admitted)

    def _split_value(self, split: Callable[..., object] | str, known: Mapping[str, Value]) -> Value:
        if isinstance(split, str):
            name, *path = split.split(".")
            value = known[name]
            for attribute in path:
                value = self.ev.attribute(value, attribute)
            return value
        return self.ev.call(split, [known[name] for name in self.claim.split_parameters(split)])

    def _in_case(self, guard: Guard, known: Mapping[str, Value]) -> Term:
        def is_listed() -> Value:
            value = self._split_value(guard.function, known)
            return lowered(terms.any_of(equal(self.ev, value, each) for each in guard.values))

        value, events = self._attempt(is_listed)
        inside = FALSE if value is ABSENT else terms.both(term_of(value), negate(events.get(ERROR, FALSE)))
        # Where the evaluator cannot tell which case an input is in, it is in all of them.
        unsure = terms.any_of(when for event, when in events.items() if event is not ERROR)
        return terms.either(unsure, negate(inside) if guard.is_rest else inside)

    def _narrowed(self, case: Case) -> tuple[Inputs, dict[str, Value], Term, Term]:
        """Evaluate the hypotheses, narrow the ranges by them, and start again with those ranges."""
        parts = (part for each in self.claim.parameters.values() for part in each.walk())
        has_lengths = any(isinstance(part, Collection) and not part.length.is_finite for part in parts)
        purposes = [Purpose.PROBE] * has_lengths + [Purpose.INPUT] * _NARROWING_ROUNDS
        domains: dict[str, Domain] = {}
        for purpose in purposes:
            found = inputs, known, assumed, admitted = self._hypotheses(
                case, Layout(purpose, self.limits, domains, self._pool)
            )
            relevant = terms.both(assumed, terms.any_of([admitted, *(when for when, _ in self.ev.events)]))
            narrowed = narrower(relevant, domains)
            if narrowed is None:
                return inputs, known, FALSE, FALSE
            if purpose is Purpose.PROBE:
                narrowed = {
                    name: domain
                    for name, domain in narrowed.items()
                    if name.startswith("len(") and name.endswith(")")
                }
            elif narrowed == domains:
                break
            domains = narrowed
        return found

    def integer_ranges(self) -> dict[str, Domain]:
        """What the preconditions say about the parameters that are integers, if no limit came into it."""
        inputs, _, _, _ = self._narrowed(Case())
        numbers = {} if inputs.layout.cuts else {n: v for n, v in inputs.values.items() if is_number(v)}
        return {name: Domain(*term_of(value).domain[:2]) for name, value in numbers.items()}

    def obligation(self, case: Case) -> Obligation:
        ev = self.ev
        inputs, known, assumed, admitted = self._narrowed(case)
        hypotheses = terms.both(assumed, admitted)
        earlier = list(ev.events)
        if hypotheses is not FALSE:
            _, events = self._attempt(lambda: self._run(known, hypotheses))
            simplified = assuming(hypotheses, events.values())
            earlier += [
                (terms.both(admitted, when), event) for event, when in zip(events, simplified, strict=True)
            ]
        firsts = first_events(earlier)
        gaps = {event: when for event, when in firsts.items() if event is not None}
        cuts = list(inputs.layout.cuts)
        for kind, count in inputs.layout.objects.items():
            if count + (kind in ev.shared_kinds) > 1 and kind in ev.identity_matters:
                cuts.append(f"each {kind.__name__} among the inputs is an object of its own")
        return Obligation(inputs, assumed, admitted, firsts.get(ERROR, FALSE), gaps, tuple(cuts), case.fixed)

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

    def cases(self, splits: Sequence[Callable[..., object] | str]) -> list[Case]:
        columns = [list(self._cases_of(split)) for split in splits]
        rows = list(itertools.islice(itertools.product(*columns), MOST_CASES + 1))
        if len(rows) > MOST_CASES:
            raise Refusal(f"split= makes more than {MOST_CASES:,} cases; split on less")
        return [
            Case({k: v for c in row for k, v in c.fixed.items()}, sum((c.guards for c in row), ()))
            for row in rows
        ]

    def _cases_of(self, split: Callable[..., object] | str) -> Iterator[Case]:
        described = self.claim.parameters.get(split) if isinstance(split, str) else None
        if (
            described is not None
            and not any(part.is_mutable or isinstance(part, Collection) for part in described.walk())
            and (listed := listed_values(described)) is not None
        ):
            yield from (Case({str(split): value}) for value in listed)
            return
        _, known, assumed, _ = self._narrowed(Case())
        value = ABSENT if assumed is FALSE else self._attempt(lambda: self._split_value(split, known))[0]
        found = [] if value is ABSENT else cases_of(value, MOST_CASES)
        if found is None:  # Too many values to split on. The claim means the same without.
            yield Case()
            return
        values = tuple(value for _, value in sorted({write(value): value for _, value in found}.items()))
        yield from (Case(guards=(Guard(split, (value,)),)) for value in values)
        yield Case(guards=(Guard(split, values, is_rest=True),))
