"""For native code: a large function that is called in many places becomes one routine.

Its symbolic arguments are replaced by parameters and it is evaluated once more. Concrete arguments
stay as they are, so each combination of those has a routine of its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ruleproof.logic import Domain, Op, Term, flag, routines, variable
from ruleproof.logic.routines import Routine
from ruleproof.logic.term import terms_made
from ruleproof.symbolic.building import dense, finished, guarded, union
from ruleproof.symbolic.fingerprints import CHANGEABLE, combined
from ruleproof.symbolic.summaries import Summary, replayed, summarize
from ruleproof.symbolic.values import (
    Bound,
    Entry,
    Keyed,
    Ratio,
    Seq,
    Span,
    Struct,
    Token,
    Union,
    Value,
    lowered,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_COPIES_BEFORE_OUTLINING = 2


@dataclass
class Outlines:
    largest_inlined: int
    """In terms."""
    large_copies: Counter[object] = field(default_factory=Counter)
    made: dict[object, tuple[Routine, Summary] | None] = field(default_factory=dict)
    parameters: dict[tuple[int, Domain | None], Term] = field(default_factory=dict)
    """By position and domain, so that arguments of one form give one fingerprint."""


def _with_terms(value: Value, change: Callable[[Term, Domain], Term]) -> Value:
    """The same form with other terms in it. `change` also gets a domain that is safe to widen them to."""

    def term(old: Term, domain: Domain | None = None) -> Term:
        return old if old.is_constant else change(old, domain or _rounded(old.domain))

    def part(inner: Value) -> Value:
        return _with_terms(inner, change)

    match value:
        case Term():
            return lowered(term(value))
        case Union(tag, options):
            return union(term(tag, Domain(0, len(options) - 1)), list(map(part, options)))
        case Seq(kind, _, items, length, ordered) if length is not None:
            return finished(dense(kind, term(length, Domain(0, len(items))), list(map(part, items)), ordered))
        case Seq(kind, guards, items, _, ordered):
            return guarded(kind, list(zip(map(term, guards), map(part, items), strict=True)), ordered)
        case Keyed(kind, known, _, ordered):
            entries = [Entry(term(guard), part(key), part(each)) for guard, key, each in value.entries]
            return Keyed(kind, dict(zip(known, entries, strict=False)), tuple(entries[len(known) :]), ordered)
        case Struct(kind, fields):
            return Struct(kind, {name: part(each) for name, each in fields.items()})
        case Span(start, stop, step):
            return Span(term(start), term(stop), step)
        case Ratio(numerator, scale, factors):
            return Ratio(term(numerator), scale, tuple(term(each, each.domain) for each in factors))
        case Token(number):
            return Token(term(number))
        case Bound(function, args, kwargs):
            return Bound(
                part(function), tuple(map(part, args)), {name: part(each) for name, each in kwargs.items()}
            )
    return value


def _rounded(domain: Domain) -> Domain:
    """Up to whole bits, so that calls with similar ranges share a routine."""
    if not domain.is_finite:
        return Domain()
    reach = 1 << int(max(domain.high, -domain.low)).bit_length()
    return Domain(0 if domain.low >= 0 else -reach, reach - 1)


def outlined(
    ev: Evaluator, function: object, args: Sequence[Value], run: Callable[[Sequence[Value]], Value]
) -> Value:
    outlines = ev.outlines
    assert outlines is not None
    is_worth_it = outlines.large_copies[function] >= min(_COPIES_BEFORE_OUTLINING, outlines.largest_inlined)
    if is_worth_it and ev.handler is None and combined(None, args) != CHANGEABLE:
        summary = _call(ev, outlines, function, args, run)
        if summary is not None:
            return replayed(ev, summary)
    before = terms_made()
    result = run(args)
    outlines.large_copies[function] += terms_made() - before > outlines.largest_inlined
    return result


def _call(
    ev: Evaluator,
    outlines: Outlines,
    function: object,
    args: Sequence[Value],
    run: Callable[[Sequence[Value]], Value],
) -> Summary | None:
    passed: dict[Term, Term] = {}

    def parameter(argument: Term, domain: Domain) -> Term:
        key = len(passed), None if argument.is_bool else domain.join(argument.domain)
        if key not in outlines.parameters:
            outlines.parameters[key] = flag("parameter") if key[1] is None else variable("parameter", key[1])
        passed[outlines.parameters[key]] = argument
        return outlines.parameters[key]

    general = [_with_terms(arg, parameter) for arg in args]
    key = combined((function, *passed), general)
    if key not in outlines.made and passed:
        outlines.made[key] = None  # A recursive call finds this, and is inlined.
        outlines.made[key] = _routine(ev, list(passed), lambda: run(general))
    routine, summary = outlines.made.get(key) or (None, None)
    if routine is None or summary is None or not summary.touched.isdisjoint(ev.suspended):
        return None
    called = routines.call(routine, list(passed.values()))
    places = {output: at for at, output in enumerate(routine.outputs)}

    def output(inner: Term, _: Domain | None = None) -> Term:
        if inner.is_constant or inner.op is Op.VARIABLE:
            return passed.get(inner, inner)
        return routines.output(called, places[inner])

    events = {event: output(when) for event, when in summary.events.items()}
    return Summary(_with_terms(summary.result, output), events, summary.touched)


def _routine(
    ev: Evaluator, parameters: list[Term], action: Callable[[], Value]
) -> tuple[Routine, Summary] | None:
    """None if the general call meets something that the particular one might not."""
    store = ev.store
    summary, is_reusable = summarize(ev, action)
    ev.store = store
    if not is_reusable or any(event is not None for event in summary.events):
        return None
    outputs = dict.fromkeys(summary.events.values())
    _with_terms(summary.result, lambda inner, _: outputs.setdefault(inner) or inner)
    computed = tuple(each for each in outputs if each.op not in (Op.CONSTANT, Op.VARIABLE))
    return Routine(tuple(parameters), computed), summary
