"""Inputs that take each branch both ways, and that lie on each side of each comparison's boundary.

The solver picks an input for each target that no earlier input has met. In between come changed copies of
those inputs, with values that the terms give no reason to try, as a fuzzer makes them.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.driver.auditing.outcomes import Tally
from ruleproof.driver.auditing.watching import Branch
from ruleproof.logic import Domain, Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers.options import QUICK, TURN_PER_TERM
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy

_MUTANTS_PER_MODEL = 3
_FEWEST_INPUTS = 60
_STEPS_PER_TERM = 2


@dataclass(frozen=True)
class Subject:
    """Terms that stand for some code."""

    variables: Sequence[Term]
    hypotheses: Sequence[Term]
    """The conditions on the inputs that are worth trying, the best first. Each implies the next."""
    roots: Sequence[Term]
    compare: Callable[[Model, Budget], bool]
    """It runs the code on an input, and says whether it could. It raises `Disagreement`."""
    most_bits: int = 70
    """Values that are drawn at random are no longer than this."""


class _Target(NamedTuple):
    path: tuple[Term, ...]
    term: Term
    value: int


def drawn(domain: Domain, random: Random, most_bits: int = 70) -> int:
    """Return a value of the domain. Small ones, its ends and the neighbors of powers of two are likely."""
    if domain.listed is not None or domain.size <= 16:
        return random.choice(list(domain.members()))
    bits = random.choice([2, 4, random.randint(0, min(10, most_bits)), random.randint(0, most_bits)])
    distance = random.choice([random.getrandbits(bits), (1 << bits) - random.randint(0, 1)])
    ends = [each for each in domain[:2] if abs(each) < 1 << most_bits]
    start, step = (
        random.choice([domain.simplest, domain.simplest, *ends]),
        random.choice([distance, -distance]),
    )
    return next((start + each for each in (step, -step) if domain.has(start + each)), int(start))


def _targets(subject: Subject, branches: Sequence[Branch]) -> list[_Target]:
    own = set(subject.variables)
    foreign: set[Term] = set()
    for term in postorder(term for path, condition in branches for term in (*path, condition)):
        if (term.op in (Op.VARIABLE, Op.APPLY) and term not in own) or not foreign.isdisjoint(term.args):
            foreign.add(term)
    branches = [each for each in branches if foreign.isdisjoint((*each.path, each.condition))]
    found = [_Target(*branch, truth) for branch in branches for truth in (True, False)]
    paths = {condition.args[0] if condition.op is Op.NOT else condition: path for path, condition in branches}
    for term in postorder([*subject.hypotheses, *subject.roots, *subject.variables, *paths]):
        path = paths.get(term, ())
        if term.op is Op.AT_MOST:
            found += [_Target(path, term.args[0], term.data + step) for step in (0, 1)]
        if term.op in (Op.AT_MOST, Op.EQUAL) or (term.op is Op.VARIABLE and term.is_bool):
            found += [_Target(path, term, truth) for truth in (True, False)]
        elif term.op is Op.ITE:
            found += [_Target((), term.args[0], truth) for truth in (True, False)]
        elif term in own:
            found += [_Target((), term, end) for end in term.domain[:2] if abs(end) != math.inf]
    return list(dict.fromkeys(found))


class Coverage:
    def __init__(self, subject: Subject, tally: Tally, budget: Budget, random: Random) -> None:
        self._subject, self._tally, self._budget, self._random = subject, tally, budget, random
        self._circuit = Circuit()
        self._open: list[_Target] = []
        self._models: list[Model] = []
        self._tried: set[tuple[int, ...]] = set()
        self._size = len(postorder([*subject.hypotheses, *subject.roots]))

    def cover(self, branches: Sequence[Branch]) -> None:
        """Raises `Disagreement`, `OutOfBudget` and `OutOfTime`."""
        self._open = _targets(self._subject, branches)
        self._random.shuffle(self._open)
        self._tally.open["branches"] += len(self._open)
        self._solve(logic.TRUE)
        while self._open:
            self._budget.check()
            path, term, value = self._open.pop()
            wanted = logic.equal(term, logic.boolean(value) if term.is_bool else logic.integer(value))
            if self._solve(logic.all_of([*path, wanted])):
                self._tally.confirm("branches")
        for _ in range(3 * _FEWEST_INPUTS if self._models else 0):
            if len(self._tried) < _FEWEST_INPUTS:
                self._try(self._mutant(self._random.choice(self._models)))
        for model in self._beyond_the_domains():
            self._budget.check()
            self._tally.confirm("inputs", self._subject.compare(model, self._budget))

    def _solve(self, wanted: Term) -> bool:
        """Try an input that meets the condition. Say whether one was compared, or there is none."""
        for hypothesis in dict.fromkeys(self._subject.hypotheses):
            allowance = self._budget.part(2 * QUICK + TURN_PER_TERM * self._size)
            try:
                model = satisfy(logic.both(hypothesis, wanted), allowance, circuit=self._circuit)
            except SETBACKS:
                return False
            if model is not None:
                self._models.append(model)
                is_compared = self._try(model)
                for _ in range(_MUTANTS_PER_MODEL):
                    self._try(self._mutant(model))
                return is_compared
        return True

    def _mutant(self, model: Model) -> Model:
        variables, random = self._subject.variables, self._random
        changed = random.sample(variables, min(len(variables), random.choice([1, 1, 2, 3, 8])))
        return model | {each: drawn(each.domain, random, self._subject.most_bits) for each in changed}

    def _beyond_the_domains(self) -> Iterator[Model]:
        """A domain may have been narrowed too far. The terms mean nothing there, but the code can be run."""
        variables = [each for each in self._subject.variables if not each.is_bool]
        for each in self._random.sample(variables, min(len(variables), 8)):
            for value in (each.domain.low - 1, each.domain.high + 1):
                if abs(value) != math.inf:
                    yield next(iter(self._models), {}) | {each: value}

    def _try(self, model: Model) -> bool:
        self._budget.check()
        if (
            row := tuple(model.get(each, each.domain.simplest) for each in self._subject.variables)
        ) in self._tried:
            return True
        self._budget.spend(_STEPS_PER_TERM * self._size)
        if not self._subject.compare(model, self._budget):
            return False
        self._tried.add(row)
        self._tally.confirm("inputs")
        with contextlib.suppress(*SETBACKS):
            self._strike_out(model)
        return True

    def _strike_out(self, model: Model) -> None:
        roots = [
            self._subject.hypotheses[0],
            *(term for path, last, _ in self._open for term in (*path, last)),
        ]
        roots = list(dict.fromkeys(roots))
        values = dict(zip(roots, evaluate(roots, model), strict=True))
        if values[roots[0]]:
            left = [
                each
                for each in self._open
                if values[each.term] != each.value or not all(map(values.get, each.path))
            ]
            self._tally.confirm("branches", len(self._open) - len(left))
            self._open = left
