"""The obligations of a function's claim, for each way of sharing objects and of taking type variables."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ruleproof import logic
from ruleproof.budget import METER, SECOND, OutOfBudget
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.model import Collection, Opaque, Record, Type, outline
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, Term, negate
from ruleproof.logic.rewrite import assuming
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.project.claims.ownership import Chance
from ruleproof.project.claims.premises import left_out, not_among_inputs, not_the_receiver
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.constructed import with_arguments
from ruleproof.symbolic.obligations.hypotheses import Hypotheses
from ruleproof.symbolic.obligations.obligation import Obligation, joined
from ruleproof.symbolic.obligations.protocols import limits_of_protocols
from ruleproof.symbolic.obligations.sharing import APART, Way
from ruleproof.symbolic.operations.opaque import require_determinate
from ruleproof.symbolic.operations.tasks import UNDISTURBED
from ruleproof.symbolic.operations.unbounded.arguments import can_change
from ruleproof.symbolic.state.assumptions import Cut
from ruleproof.symbolic.state.events import (
    ERROR,
    EXCLUDED,
    Check,
    first_events,
    unmodelled_in,
)
from ruleproof.symbolic.state.guesses import BrokenGuess, NoMeasure
from ruleproof.symbolic.state.values import Refusal, Value

_MOST_WAYS, _MOST_ADMITTED_WAYS = 64, 16
"""So many ways of sharing objects are tried, and so many of them may get past the hypotheses."""
_LEAST_FOR_A_WAY, _TIMES_FOR_A_WAY = SECOND // 20, 4
"""A way gets so many steps, and so many times what it took to evaluate the inputs apart."""


class Obligations(Hypotheses):
    """Makes the obligations of one claim at given limits. They share what they have in common."""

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
        whole = joined(covered)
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
        self.ev.lemmas.expect([*args, *kwargs.values()], self.claim)
        return self.claim.check(self.ev.contracts, known)


def _is_a_dict(described: Type) -> bool:
    return (
        isinstance(described, Collection | Opaque)
        and described.value is not None
        and Map not in outline(described)
    )
