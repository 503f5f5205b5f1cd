"""States that the loops really reach, from running the evaluator on small inputs with fixed free choices.

Guesses are made to fit these states, and one that is false in any of them never reaches the solver.
"""

from __future__ import annotations

import ast
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, TypeVar

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.declarations.loops import Loop
from ruleproof.engines.prove.inference.polynomials import Polynomial
from ruleproof.engines.prove.subgoals import Proof
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.guesses import LoopSite, Passage
from ruleproof.symbolic.state.heap import forced
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal, Value
from ruleproof.symbolic.syntax.loop_guesses import aside, tried, value_at

T = TypeVar("T")

_LIMITS = Limits(length=6, has_few_keys=True)
_DRAWS = 12
"""So many inputs are drawn before the solver is asked for one that meets the preconditions."""
_ENDS = 5
"""Of a long run, so many states at each end are kept, and as many pairs from between."""
_MOST_TRIED, _FEWEST_STATES = 48, 30
_STEPS_PER_LOOK, _MOST_STEPS_PER_LOOK = 150, 10_000


class Samples:
    """The states of one loop at its cut."""

    def __init__(self, ev: Evaluator, site: LoopSite) -> None:
        self._ev, self._site = ev, site
        self.passages: list[Passage] = []
        self.steps: list[tuple[int, int]] = []
        """The positions of two states, of which a round leads from the first to the second."""
        self.lengths: set[int] = set()
        """How often each run passed the cut."""
        self._columns: dict[str, list[int | None]] = {}
        self._refuting: list[Passage] = []
        self._allowed: dict[tuple[str, int], bool] = {}
        self._costly: set[int] = set()

    def add(self, run: Sequence[Passage]) -> None:
        self.lengths.add(count := len(run))
        middle = (count * part // (_ENDS + 1) + shift for part in range(1, _ENDS + 1) for shift in (-1, 0))
        kept = {at for at in (*range(_ENDS), *middle, *range(count - _ENDS, count)) if 0 <= at < count}
        for at in sorted(kept):
            if at - 1 in kept:
                self.steps.append((len(self.passages) - 1, len(self.passages)))
            self.passages.append(run[at])

    def _look(self, passage: Passage, text: str, action: Callable[[], T]) -> T | None:
        """A guess may call a recursive function, which can take far too long on a large state."""
        limiter = self._ev.limiter
        budget = limiter.budget
        budget.spend(_STEPS_PER_LOOK)
        if id(passage.entry) in self._costly and "(" in text:
            return None
        limiter.charge_to(budget.part(_MOST_STEPS_PER_LOOK))
        try:
            return action()
        except SETBACKS:
            self._costly.add(id(passage.entry))
            return None
        finally:
            limiter.charge_to(budget)

    def constant(self, passage: Passage, text: str) -> int | str | tuple[Any, ...] | None:
        """The value of an expression in a state, if it has one of these classes."""
        value: Value = None
        if text.isidentifier() and (variable := passage.scope.ref(text)) in passage.store:
            value = forced(passage.store[variable])
        elif found := self._look(
            passage, text, partial(aside, self._ev, partial(value_at, self._ev, self._site, passage, text))
        ):
            value = None if found.end is None or found.events else found.end.value
        return value if isinstance(value, int | str | tuple) else None

    def spread(self, most: int = _MOST_TRIED) -> list[Passage]:
        """So many states at most, from all the runs."""
        return self.passages[:: math.ceil(len(self.passages) / most) | 1]

    def column(self, text: str) -> list[int | None]:
        """The number or the truth value of an expression in each state, where it has one."""
        known = self._columns.setdefault(text, [])
        values = [self.constant(each, text) for each in self.passages[len(known) :]]
        known += (each if isinstance(each, int) else None for each in values)
        return known

    def truths(self, condition: ast.expr) -> list[bool]:
        return list(map(bool, self.column(f"bool({ast.unparse(condition)})")))

    def values(self, polynomial: Polynomial) -> list[int | None]:
        self._ev.limiter.budget.spend(len(self.passages) * len(polynomial.terms) // 2)
        sums: list[int | None] = [0] * len(self.passages)
        for monomial, factor in polynomial.terms:
            part: list[int | None] = [factor] * len(sums)
            for atom in monomial:
                part = [
                    None if a is None or b is None else a * b
                    for a, b in zip(part, self.column(atom), strict=True)
                ]
            sums = [None if a is None or b is None else a + b for a, b in zip(sums, part, strict=True)]
        return sums

    def allow(self, text: str) -> bool:
        """Whether no state shows a condition to be false. Those that refuted others are asked first."""
        if (text, len(self.passages)) not in self._allowed:
            self._allowed[text, len(self.passages)] = self._allows(text)
        return self._allowed[text, len(self.passages)]

    def _allows(self, text: str) -> bool:
        for passage in (*self._refuting, *self.spread()):
            trial = self._look(passage, text, partial(tried, self._ev, self._site, passage, text))
            if trial and trial.holds is FALSE and trial.is_unmodelled is FALSE:
                self._refuting = [passage, *(each for each in self._refuting if each is not passage)][:_ENDS]
                return False
        return True


def _is_length(term: Term) -> bool:
    return term.op is Op.VARIABLE and str(term.data).startswith("len(") and term.domain.is_finite


def _texts(loops: Iterable[Loop]) -> tuple[str, ...]:
    """Short strings of a few letters, such as those that the loops mention. Some are palindromes."""
    parts = (part for loop in loops for part in ast.walk(loop) if isinstance(part, ast.Constant))
    written = [each.value for each in parts if isinstance(each.value, str)]
    letters, random = "ab" + "".join(each[:2] for each in written) * 2 + "aA1", Random(0)
    words = ["".join(random.choices(letters, k=size)) for size in (4, 2, 5, 3, 1) * 5]
    mirrored = (
        each + each[-2::-1] if at % 3 == 2 and len(each) < 5 else each for at, each in enumerate(words)
    )
    return tuple(dict.fromkeys([*itertools.islice(mirrored, 6), "", *written[:4], *mirrored]))


class Sampler:
    def __init__(self, proof: Proof, case: Case, loops: Mapping[Loop, LoopSite], budget: Budget) -> None:
        self._proof, self._case, self._random = proof, case, Random(0)
        self._limits = replace(_LIMITS, texts=_texts(loops))
        self._obligations = Obligations(proof.claim, self._limits, budget)
        self._watched = {node: replace(site, passages=[]) for node, site in loops.items()}
        self.of = {site: Samples(self._obligations.ev, site) for site in loops.values()}
        self._loops, self._seen = loops, set[tuple[int, ...]]()
        self._is_uneven = False
        self.has_failed = False
        """Some run broke a check, so the claim is false."""

    def run(self, count: int, steps: int, constants: Sequence[int], budget: Budget) -> None:
        """Add `count` runs of at most so many steps each. Some inputs lie near the constants."""
        ev = self._obligations.ev
        with suppress(Refusal):
            for model in self._inputs(count, constants, budget):
                domains = {each.data: Domain(value, value) for each, value in model.items()}
                ev.guesses.watch(self._watched)
                ev.choices.settle_by(self._random)
                self._obligations.charge_to(budget.part(steps))
                with suppress(*SETBACKS):
                    found = self._obligations.obligation(replace(self._case, domains=domains))
                    self.has_failed |= logic.both(found.assumed, found.failure) is TRUE
                self._obligations.charge_to(budget)
                self._collect()
                budget.check()
                if self.has_failed:
                    return

    def run_unevenly(self, count: int, steps: int, constants: Sequence[int], budget: Budget) -> None:
        """If a loop was seldom reached, try inputs of which some are far larger than others."""
        if not self._is_uneven and any(len(each.passages) < _FEWEST_STATES for each in self.of.values()):
            self._is_uneven = True
            self.run(count, steps, constants, budget)

    def _collect(self) -> None:
        for node, watched in self._watched.items():
            runs: dict[int, list[Passage]] = {}
            for passage in watched.passages:
                runs.setdefault(id(passage.entry), []).append(passage)
            for run in self._random.sample(list(runs.values()), min(len(runs), _ENDS)):
                self.of[self._loops[node]].add(run)
            watched.passages.clear()

    def _inputs(self, count: int, constants: Sequence[int], budget: Budget) -> Iterator[Model]:
        inputs, _, admitted = Obligations(self._proof.claim, self._limits, budget).admitted_inputs(self._case)
        for _ in range(count):
            model = self._admitted(inputs.variables, admitted, constants, budget)
            key = tuple(evaluate(inputs.variables, model or {}))
            has_choices = any(each is None for each, _ in self._obligations.ev.choices.picks)
            if model is not None and (key not in self._seen or has_choices):
                self._seen.add(key)
                yield {
                    each: int(value)
                    for each, value in zip(inputs.variables, key, strict=True)
                    if not each.is_constant
                }

    def _admitted(
        self, variables: list[Term], admitted: Term, constants: Sequence[int], budget: Budget
    ) -> Model | None:
        """Random values. If none meet the preconditions, the solver is asked to keep ever fewer of them."""
        for _ in range(_DRAWS):
            drawn = self._drawn(variables, constants)
            if evaluate([admitted], drawn)[0]:
                return drawn
        pins = [logic.equal(logic.as_int(each), logic.integer(value)) for each, value in drawn.items()]
        self._random.shuffle(pins)
        pins.sort(key=lambda pin: not any(map(_is_length, postorder([pin]))))
        with suppress(*SETBACKS), evidence.gathering():
            part = budget.part(options.QUICK)
            while (model := self._proof.satisfy(logic.all_of([admitted, *pins]), part)) is None and pins:
                del pins[len(pins) * 2 // 3 :]
            return model
        return None

    def _drawn(self, variables: list[Term], constants: Sequence[int]) -> Model:
        random, usual = self._random, self._random.choice((3, 6, 12, 12, 30))

        def number(domain: Domain) -> int:
            spread = random.choice((3, 6, 30, 200)) if self._is_uneven else usual
            if domain.size <= spread + 1:
                return random.choice(list(domain.members()))
            centre = random.choice(constants) if constants and random.random() < 0.15 else domain.simplest
            draws = (centre + random.randint(-spread // 2, spread) for _ in range(_DRAWS))
            return next(filter(domain.has, draws), domain.simplest)

        drawn = {each: number(each.domain) for each in variables}
        if any(map(_is_length, variables)) and random.random() < 0.2:  # Then items are often equal.
            few = ((each, random.randint(0, 2)) for each in variables if not _is_length(each))
            drawn |= {each: value for each, value in few if each.domain.has(value)}
        if random.random() < 0.75:  # Much is true of short lists by accident.
            lengths = filter(_is_length, variables)
            drawn |= {each: max(drawn[each], number(each.domain), number(each.domain)) for each in lengths}
        if random.random() < 0.2:  # Chance seldom gives a list that is sorted.
            lists: dict[str, list[Term]] = {}
            for each in (each for each in variables if "[" in str(each.data) and not each.domain.is_finite):
                lists.setdefault(re.sub(r"\[\d+\]", "", str(each.data)), []).append(each)
            for items in lists.values():
                ordered = zip(items, sorted(map(drawn.__getitem__, items)), strict=True)
                drawn |= {each: value for each, value in ordered if each.domain.has(value)}
        return drawn
