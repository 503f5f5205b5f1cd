"""For native code: a large function that is called in many places becomes one routine.

Its symbolic arguments are replaced by parameters and it is evaluated once more. Concrete arguments
stay as they are, so each combination of those has a routine of its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from ruleproof.logic import Domain, Op, Term, flag, routines, variable
from ruleproof.logic.routines import Routine
from ruleproof.logic.term import terms_made
from ruleproof.symbolic.state.events import unmodelled_in
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, combined
from ruleproof.symbolic.state.flow import Flow, Thunk
from ruleproof.symbolic.state.heap import Heap
from ruleproof.symbolic.state.summaries import Summaries, Summary
from ruleproof.symbolic.state.values import Symbolic, Value, lowered

_COPIES_BEFORE_OUTLINING = 2

Run = Callable[[Sequence[Value]], Value]


class Outliner:
    def __init__(self, flow: Flow, heap: Heap, summaries: Summaries, largest_inlined: int) -> None:
        self._flow, self._heap, self._summaries, self._largest = flow, heap, summaries, largest_inlined
        self._large_copies: Counter[object] = Counter()
        self._routines: dict[object, tuple[Routine, Summary] | None] = {}
        self._parameters: dict[tuple[int, Domain | None], Term] = {}
        """By position and domain, so that arguments of one form give one fingerprint."""

    def call(self, function: object, args: Sequence[Value], run: Run) -> Value:
        is_worth_it = self._large_copies[function] >= min(_COPIES_BEFORE_OUTLINING, self._largest)
        is_possible = is_worth_it and self._flow.handler is None and combined(None, args) != CHANGEABLE
        if is_possible and (summary := self._call_routine(function, args, run)) is not None:
            return self._summaries.replay(summary)
        before = terms_made()
        result = run(args)
        self._large_copies[function] += terms_made() - before > self._largest
        return result

    def _call_routine(self, function: object, args: Sequence[Value], run: Run) -> Summary | None:
        passed: dict[Term, Term] = {}

        def parameter(argument: Term, domain: Domain) -> Term:
            key = len(passed), None if argument.is_bool else domain.join(argument.domain)
            if key not in self._parameters:
                self._parameters[key] = flag("parameter") if key[1] is None else variable("parameter", key[1])
            passed[self._parameters[key]] = argument
            return self._parameters[key]

        general = [_with_terms(arg, parameter) for arg in args]
        key = combined((function, *passed), general)
        if key not in self._routines and passed:
            self._routines[key] = None  # A recursive call finds this, and is inlined.
            self._routines[key] = self._routine(list(passed), lambda: run(general))
        routine, summary = self._routines.get(key) or (None, None)
        if routine is None or summary is None or not self._summaries.is_valid(summary):
            return None
        called = routines.call(routine, list(passed.values()))
        places = {output: at for at, output in enumerate(routine.outputs)}

        def output(inner: Term, _: Domain | None = None) -> Term:
            if inner.is_constant or inner.op is Op.VARIABLE:
                return passed.get(inner, inner)
            return routines.output(called, places[inner])

        events = {event: output(when) for event, when in summary.events.items()}
        return replace(summary, result=_with_terms(summary.result, output), events=events, checks=())

    def _routine(self, parameters: list[Term], action: Thunk) -> tuple[Routine, Summary] | None:
        """None if the general call meets something unmodelled, which the particular one might not."""
        store = self._heap.snapshot()
        summary, is_reusable = self._summaries.summarize(action)
        self._heap.restore(store)
        if not is_reusable or unmodelled_in(summary.events):
            return None
        outputs = dict.fromkeys(summary.events.values())
        _with_terms(summary.result, lambda inner, _: outputs.setdefault(inner) or inner)
        computed = tuple(each for each in outputs if each.op not in (Op.CONSTANT, Op.VARIABLE))
        return Routine(tuple(parameters), computed), summary


def _with_terms(value: Value, change: Callable[[Term, Domain], Term]) -> Value:
    """The same form with other terms in it. `change` also gets a domain that is safe to widen them to."""

    def term(old: Term, domain: Domain | None) -> Term:
        return old if old.is_constant else change(old, domain or _rounded(old.domain))

    if isinstance(value, Symbolic):
        return value.mapped(lambda part: _with_terms(part, change), term)
    return lowered(term(value, None)) if isinstance(value, Term) else value


def _rounded(domain: Domain) -> Domain:
    """The domain widened to whole bits, so that calls with similar ranges share a routine."""
    if not domain.is_finite:
        return Domain()
    reach = 1 << int(max(domain.high, -domain.low)).bit_length()
    return Domain(0 if domain.low >= 0 else -reach, reach - 1)
