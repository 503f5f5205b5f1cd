"""Guesses about numbers that fit the sampled states: equations, bounds and remainders."""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.equations import equations
from ruleproof.engines.prove.inference.expressions import is_arithmetic, parsed
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.polynomials import Polynomial
from ruleproof.engines.prove.inference.samples import Samples

_HIGHEST_DEGREE, _HIGHEST_IMPLICIT_DEGREE = 6, 3
_MOST_THRESHOLDS = 6
_MOST_IN_TRIPLES = 7


class Numeric:
    """The guesses that fit the states at these positions, which are by default all."""

    def __init__(self, outline: Outline, samples: Samples, positions: Sequence[int] | None = None) -> None:
        self._outline, self._samples = outline, samples
        self._positions = range(len(samples.passages)) if positions is None else positions
        self._counters = list(map(Polynomial.of, outline.counters))
        self._parameters = list(map(Polynomial.of, outline.parameters))
        near = (
            sign * each + shift
            for each in (0, *outline.constants)
            for sign in (1, -1)
            for shift in (-1, 0, 1)
        )
        self._thresholds = sorted(set(near), reverse=True)

    def _values(self, polynomial: Polynomial) -> list[int]:
        every = self._samples.values(polynomial)
        return [value for at in self._positions if (value := every[at]) is not None]

    def equations(self, budget: Budget, *, is_linear: bool = True, also: Sequence[str] = ()) -> Iterator[str]:
        counters = self._outline.counters
        every = {
            each: self._values(Polynomial.of(each)) for each in (*self._outline.parameters, *also, *counters)
        }
        columns = {atom: values for atom, values in every.items() if len(values) == len(self._positions)}
        # Solving for the numbers that grow fastest gives the equations their simplest form.
        order = sorted(columns, key=lambda atom: (atom in counters, max(map(abs, columns[atom]), default=0)))
        found = equations(
            {atom: columns[atom] for atom in order}, 1 if is_linear else _HIGHEST_DEGREE, budget
        )
        for each in found:
            if each.is_linear == is_linear and _is_plausible(each, counters):
                yield each.compared("==")

    def _pairs(self) -> Iterator[Polynomial]:
        for a, b in itertools.combinations(self._counters, 2):
            yield from (a - b, a + b)
        yield from (a - b for a in self._counters for b in self._parameters)

    def _triples(self) -> Iterator[Polynomial]:
        every = [*self._counters, *self._parameters][:_MOST_IN_TRIPLES]
        for (a, b), c in itertools.product(itertools.combinations(every, 2), every):
            if c not in (a, b) and sum(each in self._counters for each in (a, b, c)) > 1:
                yield a + b - c

    def bounds(self, conditions: list[ast.expr]) -> Iterator[str]:
        """Bounds on each counter, and on what the conditions compare."""
        compared = (each - each.offset for each in self._outline.differences(conditions) if _is_plain(each))
        for direction in _both_ways([*self._counters, *compared]):
            least = min(self._values(direction), default=math.inf)
            below = [each for each in self._thresholds if each <= least][:_MOST_THRESHOLDS]
            yield from ((direction - each).compared(">=") for each in below + [0] * (least > 0))

    def differences(self) -> Iterator[str]:
        """Bounds on each sum and difference of two."""
        return self._tight_bounds(self._pairs())

    def gaps(self) -> Iterator[str]:
        """Bounds on each difference of two."""
        every = itertools.combinations([*self._counters, *self._parameters], 2)
        return self._tight_bounds(a - b for a, b in every if a in self._counters)

    def _tight_bounds(self, directions: Iterable[Polynomial]) -> Iterator[str]:
        for direction in _both_ways(directions):
            least = min(self._values(direction), default=0)
            for each in {least, min(least, 0)}.intersection(self._thresholds):
                yield (direction - each).compared(">=")

    def wider_bounds(self) -> Iterator[str]:
        """Bounds on a sum of three, and on a counter by a multiple of another or by one of its steps."""
        factors = [Polynomial.of(each) for each in self._outline.constants if each > 1][:_MOST_THRESHOLDS]
        scaled = (k * a - b for a, b in itertools.permutations(self._counters, 2) for k in factors)
        steps = (
            Polynomial.of(each.target) + Polynomial.of(each.value) * Polynomial.of(sign)
            for each in self._outline.steps
            if ast.unparse(each.target) in self._outline.counters and self._outline.can_evaluate(each.value)
            for sign in (1, -1)
        )
        for direction in _both_ways([*filter(_is_plain, steps), *self._triples(), *scaled]):
            if len(values := set(self._values(direction))) > 1 and abs(least := min(values)) <= 1:
                yield (direction - least).compared(">=")

    def remainders(self) -> Iterator[str]:
        moduli: dict[str, int] = {}
        for each in (*self._counters, *self._pairs()):
            values = self._values(each)
            modulus = math.gcd(*(value - values[0] for value in values))
            is_new = any(moduli.get(atom, 1) % (modulus or 1) for atom in each.atoms)
            if modulus > 1 and is_new:
                moduli[str(each)] = modulus
                yield ast.unparse(parsed(f"({each}) % {modulus} == {values[0] % modulus}"))

    def flags(self) -> Iterator[str]:
        for flag in filter(self._outline.changes, self._outline.flags):
            values = set(self._values(Polynomial.of(flag)))
            yield from [flag] * (False not in values) + [f"not {flag}"] * (True not in values)

    def simple(self, budget: Budget) -> list[str]:
        """The few guesses that are worth making about each phase."""
        bounds = *self._tight_bounds(self._counters), *self.gaps()
        return [*self.equations(budget), *self.flags(), *self.remainders(), *bounds]


def _is_plain(difference: Polynomial) -> bool:
    """Whether it is linear, in numbers that take no look into a collection or a function."""
    return difference.is_linear and all(map(is_arithmetic, difference.atoms))


def _is_plausible(equation: Polynomial, counters: Sequence[str]) -> bool:
    """Few points lie on many curves of high degree, so such an equation must give a counter outright."""
    products = [monomial for monomial, _ in equation.terms if len(monomial) > 1]
    changing = [atom for atom in equation.atoms if atom in counters]
    if all(len(each) <= _HIGHEST_IMPLICIT_DEGREE for each in products):
        return bool(changing)
    return any(all(atom not in each for each in products) for atom in changing)


def weakened(invariants: Iterable[str]) -> set[str]:
    """The bounds among these that follow from a tighter one."""
    bounds: dict[Polynomial, list[tuple[int, str]]] = {}
    for text in invariants:
        match parsed(text):
            case ast.Compare(left, [ast.GtE()], [right]) | ast.Compare(right, [ast.LtE()], [left]):
                difference = Polynomial.of(left) - Polynomial.of(right)
            case ast.Compare(left, [ast.Gt()], [right]) | ast.Compare(right, [ast.Lt()], [left]):
                difference = Polynomial.of(left) - Polynomial.of(right) - 1
            case _:
                continue
        bounds.setdefault(difference - difference.offset, []).append((difference.offset, text))
    return {text for alike in bounds.values() for _, text in sorted(alike)[1:]}


def _both_ways(directions: Iterable[Polynomial]) -> list[Polynomial]:
    return list(dict.fromkeys(signed for each in directions for signed in (each, -each)))
