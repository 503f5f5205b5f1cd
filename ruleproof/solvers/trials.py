"""Looks for a model by trying values in the term interpreter, where a solver would take far longer.

A false claim about rounded arithmetic mostly fails on a plain number, on a special one, or at the end of a
range. This proves nothing. The same interpreter then makes the model simple.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from random import Random

from ruleproof.budget import Budget, OutOfBudget, OutOfTime
from ruleproof.logic import Domain, Op, Term, conjuncts, floats, postorder
from ruleproof.logic.evaluate import evaluate_each
from ruleproof.logic.floats import PLAIN, float_at, rank_of
from ruleproof.logic.linear import form_of
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model, Undecided

_SPECIAL = (math.nan, math.inf, -math.inf, -0.0, 1e16, 1e100, 1e308, -1e308, 1e-16, 1e-300, 5e-324)
_VAST = (2**53 + 1, 10**17 + 1, 10**309)
_BATCH = 48


class Trials:
    """A query that gives up after so many tries. It takes no assumptions."""

    def __init__(self, formula: Term, tries: int) -> None:
        self._order, self._random, self._left = postorder([formula]), Random(tries), tries
        self._variables = [term for term in self._order if term.op is Op.VARIABLE]
        self._conjuncts = list(conjuncts(formula))
        self._edges = [
            (summand, factor, term)
            for term in self._order
            if term.op in (Op.AT_MOST, Op.EQUAL)
            for summand, factor in form_of([(1, term.args[0])])[1].items()
            if summand.op is Op.VARIABLE
        ]
        self._found: Model = {}

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        """Each round keeps the points that meet the most conjuncts, and changes one variable in each."""
        points: list[Model] = []
        while self._left > 0:
            budget.check()
            self._left -= _BATCH
            points += [self._point() for _ in range(_BATCH - len(points))]
            columns = evaluate_each(self._order, points)
            for point in itertools.compress(points, columns[self._order[-1]]):
                self._found = point
                return True
            scores = [sum(row) for row in zip(*map(columns.__getitem__, self._conjuncts), strict=True)]
            best = sorted(range(_BATCH), key=lambda at: -scores[at] - self._random.random())[: _BATCH // 4]
            points = [self._changed(points[at], at, columns) for at in best * 3]
        raise Undecided("")

    def _point(self) -> Model:
        point: Model = {}
        oddness, sameness = self._random.choice((0, 0.2, 0.6)), self._random.choice((0, 0, 0.2, 0.9))
        for variable in self._variables:
            peers = [value for other, value in point.items() if other.domain == variable.domain]
            if peers and self._random.random() < sameness:
                value = self._random.choice(peers)
            else:
                value = self._drawn(variable, self._random.random() < oddness)
            point[variable] = value if variable.domain.has(value) else self._inside(variable)
        return point

    def _changed(self, point: Model, at: int, columns: Mapping[Term, list[int]]) -> Model:
        """A variable gets a new value, or moves to where a comparison such as `x <= a - b` changes."""
        if self._edges and self._random.random() < 0.5:
            variable, factor, comparison = self._random.choice(self._edges)
            value = point[variable] + (comparison.data - columns[comparison.args[0]][at]) // factor
            value += self._random.choice((0, 0, 0, 1, -1))
        else:
            variable = self._random.choice(self._variables)
            value = self._drawn(variable, self._random.random() < 0.3)
        return point | {variable: value if variable.domain.has(value) else self._inside(variable)}

    def _drawn(self, variable: Term, is_odd: bool) -> int:
        random, is_float = self._random, floats.is_variable(variable)
        if is_odd:
            ends = [each for each in variable.domain[:2] if type(each) is int]
            special = (
                [rank_of(each) for each in _SPECIAL] if is_float else [*_VAST, 10 ** random.randint(1, 30)]
            )
            row = random.choice([each for each in (ends, special) if each])
            return int(random.choice(row)) + random.choice((0, 0, 0, 1, -1))
        if variable.domain.size <= options.FEW_VALUES or random.random() < 0.25:
            return self._inside(variable)
        number = random.choice((1, 1, 1, -1)) * random.randrange(10 ** random.randint(1, 5))
        if not is_float:
            return variable.domain.simplest + number
        return rank_of(random.choice(PLAIN) if random.random() < 0.4 else number / 10 ** random.randint(0, 3))

    def _inside(self, variable: Term) -> int:
        domain, random = variable.domain, self._random
        if domain.listed is not None:
            return random.choice(list(domain.members()))
        if not domain.is_finite:
            near = (domain.simplest + step * random.randrange(100) for step in (1, -1))
            return next(filter(domain.has, near), domain.simplest)
        if floats.is_variable(variable):
            low, high = (min(max(float_at(min(each, floats.INFINITY)), -1e6), 1e6) for each in domain[:2])
            if domain.has(rank := rank_of(round(random.uniform(low, high), random.choice((0, 1, 2, 17))))):
                return rank
        return random.randint(domain.low, domain.high)

    def model(self) -> Model:
        return self._found

    def restriction(self, variable: Term, domain: Domain) -> int:
        raise Undecided("trials take no assumptions")

    def core(self) -> set[int]:
        return set()


def simpler_than(variable: Term, value: int) -> Iterator[int]:
    """Values of the variable that are easier to read than this one, the easiest first, and then itself."""
    if floats.is_variable(variable):
        number = float_at(value)
        powers = (10.0**power for power in (*range(4, 23), *range(-3, -23, -1)))
        shorter = (float(f"{number:.{digits}e}") for digits in range(16))
        found: Iterable[int] = map(rank_of, (*PLAIN, *powers, *shorter))
    else:
        start = variable.domain.simplest
        distance, sign = abs(value - start), 1 if value > start else -1
        places = range(min(distance.bit_length() * 3 // 10 + 1, options.MOST_SIMPLER_DIGITS))
        steps = {*range(11), *(d * 10**at for at in places for d in (1, 5, distance // 10**at))}
        found = (start + sign * step for step in sorted(steps) if step < distance)
    for each in filter(variable.domain.has, found):
        if each == value:
            break
        yield each
    yield value


def simplified(formula: Term, model: Model, budget: Budget) -> Model:
    """Return a model in which no one variable can be made simpler, or the best when the budget ends."""
    order, part, before = postorder([formula]), budget.part(options.SHRINKING), None
    with contextlib.suppress(OutOfTime, OutOfBudget):
        while before != (before := model):
            for variable in before:
                part.check()
                points = [model | {variable: each} for each in simpler_than(variable, model[variable])]
                model = next(itertools.compress(points, evaluate_each(order, points)[formula]), model)
    return model
