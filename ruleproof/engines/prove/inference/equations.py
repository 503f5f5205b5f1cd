"""The polynomial equations that some points satisfy, by the algorithm of Buchberger and Möller.

Monomials are taken in order of degree. If the values of one are a combination of those of earlier ones, that
is an equation, and its multiples are passed over. The arithmetic is modulo a prime, so numbers stay small.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.polynomials import Monomial, Polynomial

_PRIME = 2**61 - 1
_LARGEST_FACTOR = 10**7
_MOST_MONOMIALS = 90
_MOST_POINTS = 2 * _MOST_MONOMIALS
_MOST_TERMS = 9
"""A longer equation is nearly always an accident of the points."""


def equations(columns: Mapping[str, Sequence[int]], degree: int, budget: Budget) -> Iterator[Polynomial]:
    """Each gives a later column in terms of earlier ones. They end where the points are too few to tell."""
    points = list(dict.fromkeys(zip(*columns.values(), strict=True)))
    points = points[:: math.ceil(len(points) / _MOST_POINTS) or 1]
    values = dict(zip(columns, zip(*points, strict=True), strict=False))
    basis: list[tuple[int, list[int], Counter[Monomial]]] = []
    leading: list[Counter[str]] = []
    for size in range(degree + 1 if points else 0):
        every = itertools.combinations_with_replacement(columns, size)
        monomials = [each for each in every if not any(lead <= Counter(each) for lead in leading)]
        if size > 1 and len(basis) + len(monomials) > _MOST_MONOMIALS:
            return
        for monomial in monomials:
            if size > 1 and len(basis) + 2 >= len(points):
                return
            budget.spend(len(points) * (len(basis) + size) // 6)
            row = [math.prod(values[atom][at] for atom in monomial) % _PRIME for at in range(len(points))]
            combination = Counter({monomial: 1})
            for pivot, other, parts in basis:
                if factor := row[pivot]:
                    row = [(a - factor * b) % _PRIME for a, b in zip(row, other, strict=True)]
                    combination.subtract({each: factor * part % _PRIME for each, part in parts.items()})
            if (pivot := next((at for at, each in enumerate(row) if each), -1)) >= 0:
                inverse = pow(row[pivot], -1, _PRIME)
                scaled = Counter({each: part * inverse % _PRIME for each, part in combination.items()})
                basis.append((pivot, [each * inverse % _PRIME for each in row], scaled))
            else:
                leading.append(Counter(monomial))
                yield from _in_integers(combination)


def _in_integers(combination: Mapping[Monomial, int]) -> Iterator[Polynomial]:
    ratios = {monomial: _ratio(each % _PRIME) for monomial, each in combination.items() if each % _PRIME}
    scale = math.lcm(*(each.denominator for each in ratios.values()))
    if len(ratios) <= _MOST_TERMS and all(abs(each * scale) <= _LARGEST_FACTOR for each in ratios.values()):
        yield Polynomial.summing((monomial, int(each * scale)) for monomial, each in ratios.items())


def _ratio(residue: int) -> Fraction:
    """The fraction of small numbers that has this residue, by the extended algorithm of Euclid."""
    before, now = (_PRIME, 0), (residue, 1)
    while 2 * now[0] * now[0] > _PRIME:
        times = before[0] // now[0]
        before, now = now, (before[0] - times * now[0], before[1] - times * now[1])
    return Fraction(*now)
