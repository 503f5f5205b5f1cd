"""Guesses at a loop's measure: the distances that its tests look at, alone, summed, or in a tuple."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleproof.engines.prove.inference.expressions import negated
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.polynomials import Polynomial
from ruleproof.engines.prove.inference.samples import Samples

_MOST_MEASURES = 24
_MOST_AMOUNTS = 40
_MOST_IN_TRIPLES = 14


class _Amount(NamedTuple):
    """An expression that is never negative, with how much it falls in each sampled round."""

    text: str
    falls: Sequence[int]


def measures(outline: Outline, samples: Samples) -> list[str]:
    """Those that fall in all sampled rounds, the simplest first."""
    amounts = list(_amounts(outline, samples))
    found = itertools.chain(_falling(amounts), _by_phase(outline, samples, amounts), _with_a_spare(amounts))
    return list(itertools.islice(found, _MOST_MEASURES))


def _falling(amounts: list[_Amount]) -> Iterator[str]:
    yield from (each.text for each in amounts if all(fall > 0 for fall in each.falls))
    partial = [each for each in amounts if any(f > 0 for f in each.falls) and min(each.falls) <= 0][
        :_MOST_AMOUNTS
    ]
    partial = partial if amounts and amounts[0].falls else amounts[:_MOST_IN_TRIPLES]
    for a, b in itertools.combinations(partial, 2):
        if all(x + y > 0 for x, y in zip(a.falls, b.falls, strict=True)):
            yield f"{a.text} + {b.text}"
    for size, pool in ((2, partial), (3, partial[:_MOST_IN_TRIPLES])):
        for parts in itertools.permutations(pool, size):
            if _fall_in_order(parts) and not (parts[0].falls and _fall_in_order(parts[:-1])):
                yield f"({', '.join(each.text for each in parts)})"
    for parts in itertools.combinations(partial[:_MOST_IN_TRIPLES], 3):
        if all(sum(falls) > 0 for falls in zip(*(each.falls for each in parts), strict=True)):
            yield " + ".join(each.text for each in parts)


def _by_phase(outline: Outline, samples: Samples, amounts: list[_Amount]) -> Iterator[str]:
    """One amount falls until a condition stops being true for good, and then another."""
    for phase in (each for test in outline.tests for each in (test, negated(test))):
        truths = samples.truths(phase)
        steps = [(truths[at], truths[to]) for at, to in samples.steps]
        if (False, True) in steps or len(set(steps)) < 2:
            continue
        first, then = (
            [
                each.text
                for each in amounts
                if all(f > 0 for f, s in zip(each.falls, steps, strict=True) if s == (side, side))
            ]
            for side in (True, False)
        )
        for a, b in itertools.product(first[:2], then[:2]):
            yield f"(1, {a}) if {ast.unparse(phase)} else (0, {b})"


def _with_a_spare(amounts: list[_Amount]) -> Iterator[str]:
    """An amount that falls in all samples may yet stand still in a phase that they did not reach."""
    whole = [each for each in amounts if all(fall > 0 for fall in each.falls)][:2]
    for a, b in itertools.product(whole, amounts[:_MOST_IN_TRIPLES]):
        yield from (f"({a.text}, {b.text})", f"({b.text}, {a.text})") if a is not b else ()


def _fall_in_order(parts: Sequence[_Amount]) -> bool:
    return all(falls > (0,) * len(parts) for falls in zip(*(each.falls for each in parts), strict=True))


def _amounts(outline: Outline, samples: Samples) -> Iterator[_Amount]:
    tested, counters = list(outline.differences(outline.tests)), list(map(Polynomial.of, outline.counters))
    tested = [_without_squares(each) for each in tested] + tested
    flags = (Polynomial.of(f"int({each})") for each in outline.flags if outline.changes(each))
    gaps = (b - a for a in counters for b in map(Polynomial.of, outline.parameters))
    sums = (a + b for a, b in itertools.combinations(counters, 2))
    directions = dict.fromkeys(
        signed for each in (*tested, *counters, *flags, *gaps, *sums) for signed in (each, -each)
    )
    later = []
    for direction in directions:
        values = samples.values(direction)
        steps = [
            (a, b)
            for at, to in samples.steps
            if (a := values[at]) is not None and (b := values[to]) is not None
        ]
        if len(steps) < len(samples.steps) or not direction.atoms:
            continue
        # It must still be positive wherever it falls. The samples may have missed the last such round.
        lift = max(0, 1 - min((a for a, b in steps if b < a), default=1))
        for each in (lift, lift + 1) if lift <= 2 + max(outline.constants, default=0) else (0, 1):
            amount = _Amount(
                f"max({direction + each}, 0)", [max(a + each, 0) - max(b + each, 0) for a, b in steps]
            )
            if each in (0, lift):
                yield amount
            else:
                later.append(amount)
        if direction in tested:
            later.append(_Amount(f"abs({direction})", [abs(a) - abs(b) for a, b in steps]))
    yield from later


def _without_squares(difference: Polynomial) -> Polynomial:
    """Where `n - i * i` is tested, `n - i` falls too, and is easier on the solver."""
    return Polynomial.summing(
        (monomial[:1], factor) if len(set(monomial)) == 1 else (monomial, factor)
        for monomial, factor in difference.terms
    )
