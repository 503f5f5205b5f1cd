"""Evaluates the guesses about a loop at its cut, in such a way that they change nothing."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterable
from functools import partial

from ruleproof.caching import cache
from ruleproof.declarations.loops import Loop, measures_of
from ruleproof.logic import FALSE, Term, integer
from ruleproof.runtime import rules
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Attempt, Thunk
from ruleproof.symbolic.state.guesses import UNKNOWN, Guess, LoopSite, Passage, Trial
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Refusal, Value, class_of, lowered
from ruleproof.symbolic.values.sequences import Seq, in_order
from ruleproof.symbolic.values.unbounded.arrays import Array

_STEPS_PER_STATEMENT = 40
_MOST_BITS = 1000


@cache
def _parsed(text: str, line: int) -> tuple[ast.expr, frozenset[str]]:
    """The expression as if it stood on this line, and the names in it."""
    node = ast.increment_lineno(ast.parse(text, mode="eval").body, line - 1)
    return node, frozenset(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def value_at(ev: Evaluator, site: LoopSite, passage: Passage, text: str) -> Value:
    """Evaluate an expression in the state of a passage. This overwrites the heap, so it is for `aside`."""
    node, names = _parsed(text, site.node.lineno)
    ghosts = {name: source for name, source in site.ghosts.items() if name in names}
    scope = Scope(
        frozenset([*ghosts, *filter(None, [site.items])]),
        passage.scope,
        passage.scope.namespace,
        is_call=False,
    )
    ev.heap.restore(passage.entry)
    for name, source in ghosts.items():
        value = lowered(passage.round) if source is None else ev.value(passage.scope, source)
        variables.write(ev, scope, name, value)
    if site.items in names:
        variables.write(ev, scope, str(site.items), passage.items)
    made = {ref: held for ref, held in ev.heap.snapshot().items() if ref not in passage.entry}
    ev.heap.restore({**passage.store, **made})
    return ev.value(scope, node)


def aside(ev: Evaluator, action: Thunk) -> Attempt:
    """Run the evaluation of a guess, and leave the heap, the streams and the place as they were."""
    place = ev.flow.file, ev.flow.line
    try:
        with ev.guesses.paused(), ev.assumptions.skipping_rounds():
            return ev.flow.attempt(action)
    finally:
        ev.flow.move_to(*place)


def tried(ev: Evaluator, site: LoopSite, passage: Passage, text: str) -> Trial:
    if text == UNKNOWN:
        return ev.guesses.unknown(site, passage)
    return Trial.of(aside(ev, lambda: lowered(ev.truth(value_at(ev, site, passage, text)))))


class GuessedLoop:
    """One run of a loop. Make it as the loop is entered, and call its methods at the cut."""

    def __init__(self, ev: Evaluator, scope: Scope, node: Loop, cut: int) -> None:
        self._ev, self._scope, self._entry = ev, scope, ev.heap.snapshot()
        self._site = ev.guesses.loops.setdefault(node, LoopSite(node, scope, cut))
        self._invariants = ev.guesses.at(self._site)
        self._needs_measure = isinstance(node, ast.While) and not measures_of(node)
        self._measures = ev.guesses.at(self._site, is_measure=True) if self._needs_measure else []
        self._with_facts: list[Guess] = []
        self._start: Passage | None = None
        self._items: Value = None

    def go_through(self, items: object) -> None:
        self._items = items.as_class(tuple) if isinstance(items, Seq | Array) else None

    def _passage(self, index: Term) -> Passage:
        return Passage(self._scope, self._entry, self._ev.heap.snapshot(), index, self._items)

    def _trials(self, guesses: Iterable[Guess], passage: Passage) -> dict[Guess, Trial]:
        return {each: tried(self._ev, self._site, passage, each.text) for each in guesses}

    def arrive(self, index: Term) -> None:
        self._ev.guesses.require(self._trials(self._invariants, self._passage(index)))

    def depart(self, index: Term) -> None:
        """Start a round from a havocked state."""
        self._start = self._passage(index)
        self._site.passages.append(self._start)
        with self._ev.flow.known_to_succeed():
            trials = self._trials(self._invariants, self._start)
        self._ev.guesses.assume(trials)
        self._with_facts = [guess for guess, each in trials.items() if each.is_excluded is not FALSE]
        self._require_measures(partial(self._is_natural, self._start))

    def finish_round(self, index: Term) -> None:
        """The last round does not reach the cut again, but what the guesses' calls assume is needed later."""
        self._ev.guesses.take_facts(self._trials(self._with_facts, self._passage(index)))

    def come_round(self, index: Term) -> None:
        """The round that `depart` started has reached the cut again."""
        assert self._start is not None
        self._require_measures(partial(self._falls, self._start, self._passage(index)))
        if self._needs_measure:
            self._ev.guesses.require_a_measure(self._site, self._measures)

    def _require_measures(self, test: Callable[[str], Value]) -> None:
        trials = {each: Trial.of(aside(self._ev, partial(test, each.text))) for each in self._measures}
        self._ev.guesses.require(trials)

    def _natural(self, passage: Passage, text: str) -> Value:
        size = value_at(self._ev, self._site, passage, text)
        rules.require_natural(self._ev.contracts, None, size)
        return size

    def _is_natural(self, passage: Passage, text: str) -> Value:
        self._natural(passage, text)
        return True

    def _falls(self, start: Passage, end: Passage, text: str) -> Value:
        before, after = (self._natural(each, text) for each in (start, end))
        return lowered(self._ev.contracts.is_less(after, before))


def is_guessed(ev: Evaluator, scope: Scope, node: Loop) -> bool:
    if not ev.guesses.is_on or scope.namespace.is_prelude:
        return False
    return node not in ev.guesses.loops or not ev.guesses.loops[node].is_unrolled


class WatchedLoop:
    """One run of a loop that is unrolled on known inputs, to collect the states at its cut."""

    def __init__(self, ev: Evaluator, scope: Scope, site: LoopSite) -> None:
        self._ev, self._scope, self._site = ev, scope, site
        self._entry, self._rounds = dict(ev.heap.snapshot()), itertools.count()
        self._items: Value = None

    def in_a_fixed_order(self, source: Value) -> Value:
        """The iterable of a `for` loop. One that is no list or range is read first, and a set is shuffled."""
        if class_of(source) not in (list, range):
            source = self._items = lowered(in_order(self._ev, collect(self._ev, source)).as_class(tuple))
        return source

    def run_body(self) -> None:
        ev, scope, site = self._ev, self._scope, self._site
        ev.execute(scope, site.node.body[: site.cut])
        store = ev.heap.snapshot()
        ev.choices.add(())  # A summary of the call would hide the loop from later runs.
        ev.limiter.budget.spend(_STEPS_PER_STATEMENT * len(site.node.body))
        if any(type(each) is int and each.bit_length() > _MOST_BITS for each in store.values()):
            raise Refusal("the numbers grow too large to be samples")
        site.passages.append(Passage(scope, self._entry, store, integer(next(self._rounds)), self._items))
        ev.execute(scope, site.node.body[site.cut :])
