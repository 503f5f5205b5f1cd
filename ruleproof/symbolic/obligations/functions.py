"""A function's claim as terms: which inputs count, and on which of them it fails."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

from ruleproof import logic
from ruleproof.budget import METER, SECOND, Budget, OutOfBudget
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.model import Bool, Collection, OneOf, Opaque, Record, Type, outline
from ruleproof.language.maps import Map
from ruleproof.language.theorems import Split
from ruleproof.logic import FALSE, Domain, Term, negate, postorder
from ruleproof.logic.rewrite import assuming
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.ownership import Chance
from ruleproof.project.claims.premises import left_out, not_among_inputs, not_the_receiver
from ruleproof.runtime.decimal_context import changed_settings
from ruleproof.runtime.rules import Ending
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.shapes import Purpose
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.cases import Case, Guard
from ruleproof.symbolic.obligations.constructed import are_constructed, with_arguments
from ruleproof.symbolic.obligations.inputs import Inputs, narrower
from ruleproof.symbolic.obligations.outside_state import require_constant_types
from ruleproof.symbolic.obligations.protocols import limits_of_protocols
from ruleproof.symbolic.obligations.sharing import APART, Sharing, SharingLayout, Way
from ruleproof.symbolic.obligations.spelling import ONLY_LATIN_1, Spelling
from ruleproof.symbolic.obligations.type_variables import TypeVariables
from ruleproof.symbolic.operations.invariants import check_new, preconditions_hold
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.opaque import require_determinate
from ruleproof.symbolic.operations.tasks import UNDISTURBED
from ruleproof.symbolic.operations.unbounded.arguments import can_change
from ruleproof.symbolic.state.assumptions import Cut
from ruleproof.symbolic.state.events import (
    ERROR,
    EXCLUDED,
    Check,
    Events,
    UnmodelledPath,
    first_events,
    unmodelled_in,
)
from ruleproof.symbolic.state.flow import PathState, Thunk
from ruleproof.symbolic.state.guesses import BrokenGuess, NoMeasure
from ruleproof.symbolic.state.heap import Store
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.opacity import Opacity
from ruleproof.symbolic.state.summaries import Summary
from ruleproof.symbolic.state.unions import Union, choose, first_of
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, is_number, lowered, term_of
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import tuple_of

_NARROWING_ROUNDS = 3
_LARGE = 1500
"""Hypotheses with more terms than this are evaluated again only if that would halve a range."""
_MOST_WAYS, _MOST_ADMITTED_WAYS = 64, 16
"""So many ways of sharing objects are tried, and so many of them may get past the hypotheses."""
_LEAST_FOR_A_WAY, _TIMES_FOR_A_WAY = SECOND // 20, 4
"""A way gets so many steps, and so many times what it took to evaluate the inputs apart."""

_WAY = logic.variable("the case of sharing and of type variables", Domain(0, 255))
"""A model keeps its oldest variables simplest, so a counterexample shares an object only if it has to."""

_variables: dict[tuple[str, Domain, bool], Term] = {}
_summaries: dict[frozenset[Declaration] | None, dict[Hashable, Summary]] = {}
"""A table for each set of opaque functions, and one for evaluations that neither prove nor use lemmas."""


@dataclass(frozen=True)
class Obligation:
    """All that an engine needs in order to decide one case of a claim."""

    inputs: Inputs
    assumed: Term
    """The condition that the inputs are valid, and belong to this case."""
    admitted: Term
    """The condition that the preconditions hold."""
    failure: Term
    """The condition that a check fails before anything unmodelled is met."""
    unmodelled: dict[UnmodelledPath, Term]
    cuts: tuple[str, ...]
    """The limits that were put on the inputs and on assumed results, in words."""
    fixed: Mapping[str, Value]
    is_abstract: bool
    """Whether some code was assumed instead of run, so that a failure may not be real."""
    relied_on: tuple[FunctionClaim, ...]
    """The claims that must hold too, because their contracts stood in for their bodies."""
    remarks: tuple[str, ...]
    checks: Sequence[Check]
    """The single checks that `failure` is made of, in order and with their places."""
    case: Case
    end: PathState | None
    """The result and the heap after the call, if any path gets there."""

    @property
    def returns(self) -> Term:
        """The condition that a call which does not fail gives a result, and no declared exception."""
        value = ABSENT if self.end is None else self.end.value
        if not isinstance(value, Union):
            return logic.boolean(value is not Ending.RAISED)
        raised = (at for at, each in enumerate(value.options) if each is Ending.RAISED)
        return negate(logic.any_of(logic.equal(value.tag, logic.integer(at)) for at in raised))


def _joined(every: Sequence[Obligation]) -> Obligation:
    """One obligation for several ways of sharing, of which a variable picks one."""
    first, *others = every
    if not others:
        return first
    guards = [logic.equal(_WAY, logic.integer(at)) for at in range(len(others))]
    guards.append(negate(logic.any_of(guards)))
    which = term_of(first_of([(guard, at) for at, guard in enumerate(guards)]))

    def picked(terms: Iterable[Term]) -> Term:
        return logic.any_of(map(logic.both, guards, terms))

    paths = dict.fromkeys(path for each in every for path in each.unmodelled)
    end = next((each.end for each in every if each.end is not None), None)
    if end is not None:
        store = {ref: held for each in every if each.end for ref, held in each.end.store.items()}
        end = end._replace(
            store=store, value=choose(which, [e.end.value if e.end else ABSENT for e in every])
        )
    return Obligation(
        first.inputs.joined([each.inputs for each in others], which),
        picked(each.assumed for each in every),
        picked(each.admitted for each in every),
        picked(each.failure for each in every),
        {path: picked(each.unmodelled.get(path, FALSE) for each in every) for path in paths},
        tuple(dict.fromkeys(cut for each in every for cut in each.cuts)),
        first.fixed,
        any(each.is_abstract for each in every),
        tuple({(c.declaration, c.owner): c for each in every for c in each.relied_on}.values()),
        tuple(dict.fromkeys(remark for each in every for remark in each.remarks)),
        [
            check._replace(when=logic.both(guard, check.when))
            for guard, each in zip(guards, every, strict=True)
            for check in each.checks
        ],
        replace(first.case, instantiation=()),
        end,
    )


class _Hypotheses(NamedTuple):
    inputs: Inputs
    known: dict[str, Value]
    assumed: Term
    admitted: Term
    checks: list[Check]
    """The checks that the invariants and the preconditions make."""
    store: Store


class Obligations:
    """Makes the obligations of one claim at given limits. They share what they have in common."""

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
        self._unguarded: tuple[Case, _Hypotheses, bool] | None = None
        self._sharing = Sharing(claim.parameters)
        self._variables = TypeVariables(claim.parameters.values())
        self.spelling = Spelling(claim.parameters.values())
        """An engine may share this between its limits, so that each starts from what the last has learnt."""
        self._spelled = limits
        self._has_ordered_dicts = False
        self._is_generic = False
        """Whether the latest obligation takes a type variable for any type, and not for `int`."""

    @cached_property
    def _subclasses_left_out(self) -> set[str]:
        """Code that asks for one of these expects inputs that the proof does not cover."""
        types = with_arguments(self.claim.parameters.values())
        covered = {part.cls for each in types for part in each.walk() if isinstance(part, Record)}
        packages = {each.__module__.partition(".")[0] for each in (self.claim.function, *covered)}

        def is_out_of_reach(heir: type) -> bool:
            """No code of one loaded project, or of one copy of it, can name a class of another."""
            package = heir.__module__.partition(".")[0]
            is_loaded = any(each.startswith(SPEC_PREFIX) for each in packages)
            return is_loaded and package.startswith(SPEC_PREFIX) and package not in packages

        heirs = (each for each in left_out(types) if not (each[0] in covered or is_out_of_reach(each[0])))
        return {not_among_inputs(heir, base) for heir, base in heirs}

    def charge_to(self, budget: Budget) -> None:
        self.ev.limiter.charge_to(budget)

    def _attempt(self, action: Thunk) -> tuple[Value, Events]:
        end, events, _ = self.ev.flow.attempt(action)
        return ABSENT if end is None else end.value, events

    def _hypotheses(self, case: Case, layout: Layout) -> _Hypotheses:
        ev, claim = self.ev, self.claim
        ev.heap.restore({})
        ev.flow.take_checks()
        inputs = Inputs(
            ev, {name: t for name, t in claim.parameters.items() if name not in case.fixed}, layout
        )
        checks = ev.flow.take_checks()
        if inputs.valid is FALSE:
            return _Hypotheses(inputs, {}, FALSE, FALSE, checks, ev.heap.snapshot())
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
        return self._guarded(_Hypotheses(inputs, known, valid, admitted, checks, ev.heap.snapshot()), case)

    def _guarded(self, found: _Hypotheses, case: Case) -> _Hypotheses:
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

    def _narrowed(self, case: Case) -> tuple[_Hypotheses, bool]:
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

    def _ranges(self, found: _Hypotheses, known: Mapping[str, Domain]) -> dict[str, Domain] | None:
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

    def _hypotheses_of(self, case: Case) -> tuple[_Hypotheses, bool]:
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

    def obligation(self, case: Case, *, is_inductive: bool = False) -> Obligation:
        """It covers each way in which the inputs can share an object, or else has a cut that says so."""
        is_inductive = is_inductive and self.ev.opacity is None
        while True:
            if (limits := self.spelling.applied(self.limits)) != self._spelled:
                self._spelled, self._unguarded = limits, None
            found, spelling = self._with_sharing(case, is_inductive), self.spelling
            if limits.letters:
                spelling.learn(self.ev.summaries.dependencies, found.inputs.layout.cuts)
            elif spelling.has_text and not (limits.is_any_size or limits.texts or found.is_abstract):
                spelling.is_on = not self._is_telling(found, Chance.SURELY)
            if self.ev.opacity is not None:
                require_determinate(self.ev)
            if spelling.applied(self.limits) == limits:
                return found

    def _with_sharing(self, case: Case, is_inductive: bool) -> Obligation:
        ev, sharing, touched = self.ev, self._sharing, self.ev.heap.identity_matters
        picks = len(ev.choices.picks)
        covered, cuts = self._each_instantiation(case, is_inductive)
        while ev.lemmas.weaken_hypothesis() or self._takes_up_orders(covered, picks):
            covered, cuts = self._each_instantiation(case, is_inductive)
        read = (each.cls for each in touched if each.cls in ev.summaries.dependencies)
        classes = sorted(each.__name__ for each in (*sharing.left_out(touched), *read))
        cuts += [f"each {name} among the inputs is an object of its own" for name in classes]
        types = self.claim.parameters.values()
        cuts += limits_of_protocols(types, touched) if self.limits.is_any_size else ()
        ev.assumptions.assume(*cuts, *sharing.premises(touched))
        whole = _joined(covered)
        cuts += self._variables.cuts
        return replace(whole, cuts=tuple(dict.fromkeys([*whole.cuts, *cuts])))

    def _takes_up_orders(self, found: Sequence[Obligation], picks: int) -> bool:
        """Give each dict among the inputs its own order from now on, if the code has asked for an order."""
        parts = (part for each in self.claim.parameters.values() for part in each.walk())
        if self._has_ordered_dicts or self.limits.is_any_size or not any(map(_is_a_dict, parts)):
            return False
        is_picked = any(value is None for value, _ in self.ev.choices.picks[picks:])
        if is_picked or any(
            "the order of a set" in path.reason for each in found for path in each.unmodelled
        ):
            self._has_ordered_dicts, self._unguarded = True, None
        return self._has_ordered_dicts

    def _each_instantiation(self, case: Case, is_inductive: bool) -> tuple[list[Obligation], list[str]]:
        # That an implicit function has a result is shown without these cases, and so only for the first.
        every = [()] if self.claim.declaration.is_implicit else self._variables.instantiations
        cases = [replace(case, instantiation=each) for each in every]
        before = METER.steps
        apart = self._for_any_type(cases, is_inductive) or [self._in_one_way(e, is_inductive) for e in cases]
        steps = _LEAST_FOR_A_WAY + _TIMES_FOR_A_WAY * (METER.steps - before)
        found = [self._ways(each, is_inductive, steps) for each in apart]
        return [each for ways, _ in found for each in ways], [each for _, cuts in found for each in cuts]

    def _for_any_type(self, cases: Sequence[Case], is_inductive: bool) -> list[Obligation] | None:
        """Settle what the type variables are taken for, and give the obligations if that took them."""
        if not self._variables.parametric or self.claim.declaration.is_implicit:
            return None
        self._take_variables(is_generic=True)
        if self.limits.is_any_size:  # Only a proof is of use there, which `int` would not give.
            self.ev.assumptions.assume(*self._variables.premises)
            return None
        with contextlib.suppress(Refusal):
            found = [self._in_one_way(each, is_inductive) for each in cases]
            if all(self._is_telling(each, Chance.SURELY) for each in found):
                self.ev.assumptions.assume(*self._variables.premises)
                return found
        self._take_variables(is_generic=False)
        return None

    def _take_variables(self, *, is_generic: bool) -> None:
        if is_generic != self._is_generic:
            self._is_generic, self._unguarded = is_generic, None

    def _ways(
        self, apart: Obligation, is_inductive: bool, steps: float
    ) -> tuple[list[Obligation], list[str]]:
        """The obligations of the ways that are covered, the simplest first, and the cuts for the others."""
        sharing, touched = self._sharing, self.ev.heap.identity_matters
        case, covered, tried = apart.case, [apart], [APART]
        left_out: list[Way] = []

        def untried() -> Iterator[Way]:
            for way in (each for known in tried for each in sharing.next_to(known, touched)):
                pairs = set(sharing.pairs_in(way))
                if way not in tried and not any(pairs.issuperset(sharing.pairs_in(e)) for e in left_out):
                    yield way

        while (way := next(untried(), None)) is not None:
            if len(tried) == _MOST_WAYS or len(covered) == _MOST_ADMITTED_WAYS:
                names = sorted({sharing.places[name].cls.__name__ for group in way for name in group})
                cuts = [f"each {name} among the inputs is an object of its own" for name in names]
                return covered, [*map(sharing.denial_of, left_out), *cuts]
            # That an implicit function has a result is shown only for inputs that are apart.
            is_implicit = self.claim.declaration.is_implicit
            found = None if is_implicit else self._within(steps, replace(case, shared=way), is_inductive)
            if found is None or not self._is_telling(found, sharing.chance_of(way)):
                left_out.append(way)
                continue
            tried.append(way)
            if logic.any_of([found.admitted, found.failure, *found.unmodelled.values()]) is not FALSE:
                covered += [found] * (found.assumed is not FALSE)
        return covered, list(map(sharing.denial_of, left_out))

    def _within(self, steps: float, case: Case, is_inductive: bool) -> Obligation | None:
        """Sharing can make a loop endless, as when it moves the items of one list to the other."""
        whole = self.ev.limiter.budget
        self.charge_to(whole.part(steps))
        try:
            return self._in_one_way(case, is_inductive)
        except OutOfBudget:
            whole.check()
            return None
        finally:
            self.charge_to(whole)

    def _is_telling(self, shared: Obligation, chance: Chance) -> bool:
        """Covering more must not cost the claim its verdict, nor refute it by what may never arise."""
        paths = (each for each in shared.unmodelled if not isinstance(each, BrokenGuess | NoMeasure))
        doubts = [shared.unmodelled[each] for each in paths if not each.is_limit]
        doubt = logic.both(shared.assumed, logic.any_of(doubts + [shared.failure] * (chance < Chance.SURELY)))
        return doubt is FALSE or self.is_impossible(doubt)

    def _in_one_way(self, case: Case, is_inductive: bool) -> Obligation:
        ev = self.ev
        ev.assumptions.start_case()
        ev.lemmas.learnt.clear()
        checks: Sequence[Check] = ()
        end = None
        (inputs, known, assumed, admitted, earlier, _), is_large = self._hypotheses_of(case)
        # The case for all other values is mostly empty, and slow to evaluate, since it fixes nothing.
        if any(guard.is_rest for guard in case.guards) and self.is_impossible(assumed):
            assumed = FALSE
        assumed = logic.both(assumed, negate(first_events(earlier).get(EXCLUDED, FALSE)))
        hypotheses = logic.both(assumed, admitted)
        if hypotheses is not FALSE:
            with ev.summaries.pinning(dict(self._pins(case, known))), ev.assumptions.inducting(is_inductive):
                end, events, checks = ev.flow.attempt(lambda: self._run(known, hypotheses))
            # Rewriting would give each case terms of its own, in place of the shared ones.
            is_shared = is_large and bool(case.guards)
            conditions = events.values() if is_shared else assuming(hypotheses, events.values())
            later = zip(conditions, events, strict=True)
            earlier = [*earlier, *(Check(logic.both(admitted, when), event) for when, event in later)]
        firsts = first_events(earlier)
        unmodelled = {path: when for path, when in unmodelled_in(firsts).items() if path is not EXCLUDED}
        cuts = [*inputs.layout.cuts, *ev.assumptions.cuts]
        # A parameter that the case fixes has no shape, and so has left no note.
        fixed = (note for each in self.claim.parameters.values() for note in limits_of_inputs(each))
        cuts += [note for note in dict.fromkeys(fixed) if note not in cuts]
        made = ev.assumptions
        cuts += sorted(made.unproved & self._subclasses_left_out)
        cuts += sorted(str(each) for each in made.unproved if isinstance(each, Cut))
        if UNDISTURBED in made.unproved and any(map(can_change, self.claim.parameters.values())):
            cuts.append(UNDISTURBED)
        cuts += [not_the_receiver(self.claim, heir) for heir in self.claim.heirs_in_doubt]
        return Obligation(
            inputs,
            assumed,
            admitted,
            firsts.get(ERROR, FALSE),
            unmodelled,
            tuple(cuts),
            case.fixed,
            made.is_abstract,
            made.relied_on,
            tuple(made.remarks),
            checks,
            case,
            end,
        )

    def _run(self, known: dict[str, Value], hypotheses: Term) -> Value:
        self.ev.flow.start_from(hypotheses)
        args, kwargs = self.claim.declaration.unbind(known)
        self.ev.lemmas.expect([*args, *kwargs.values()], self.claim.owner)
        return self.claim.check(self.ev.contracts, known)


def _is_a_dict(described: Type) -> bool:
    return (
        isinstance(described, Collection | Opaque)
        and described.value is not None
        and Map not in outline(described)
    )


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
