"""Guesses about the phases of a loop: implications from a condition that the loop or its goals test."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.expressions import (
    bound_in,
    conjuncts,
    either,
    free_in,
    is_arithmetic,
    negated,
    parsed,
    texts,
)
from ruleproof.engines.prove.inference.numeric import Numeric
from ruleproof.engines.prove.inference.outlines import Outline
from ruleproof.engines.prove.inference.samples import Samples

_LONGEST_SAMPLE = 12
_MOST_DIVISIONS = 10
_MOST_TESTS_IN_A_CELL = 4


def implications(
    outline: Outline, samples: Samples, conditions: list[ast.expr], goals: Sequence[str], budget: Budget
) -> Iterator[str]:
    """What fits the states of one phase and not those of all. The equations come first, as they say most."""
    whole = Numeric(outline, samples)
    always, equations = set(whole.simple(budget)), list(whole.equations(budget))
    found: list[ast.expr] = []
    for phase in _phases(outline, samples, conditions):
        outside, columns = list(map(negated, phase)), [samples.truths(each) for each in phase]
        positions = [at for at, truths in enumerate(zip(*columns, strict=True)) if all(truths)]
        if not positions:  # Either the phase is impossible, or it begins later than the samples end.
            is_late = max(outline.constants, default=0) > _LONGEST_SAMPLE
            found += [either(*outside), *(either(*outside, parsed(each)) for each in goals if is_late)]
            continue
        if len(positions) == len(samples.passages):
            fitting = equations
        else:
            fitting = [
                each for each in Numeric(outline, samples, positions).simple(budget) if each not in always
            ]
        names = set().union(*map(free_in, phase))
        # What names only the phase's own variables mostly repeats its condition.
        telling = (each for each in map(parsed, fitting) if free_in(each) != names or len(phase) > 1)
        found += (either(*outside, each) for each in telling)
    yield from sorted(texts(found), key=lambda text: "==" not in text.rpartition(" or ")[2])


def _phases(outline: Outline, samples: Samples, conditions: list[ast.expr]) -> Iterator[list[ast.expr]]:
    """Each condition and its opposite, and then the combinations of the loop's branches that were seen."""
    always = texts(conjuncts(outline.loop.test)) if isinstance(outline.loop, ast.While) else []
    conditions = [each for each in conditions if ast.unparse(each) not in always and not bound_in(each)]
    conditions = [each for each in conditions if not outline.collections or is_arithmetic(ast.unparse(each))]
    compared = [each for each in outline.differences(conditions) if each.is_linear]
    found = [*outline.flags, *((each - shift).compared(">=") for each in compared for shift in (0, 1))]
    found += texts(each for each in conditions if not _is_order(each) or not any(outline.differences([each])))
    found += (
        f"{each} == {outline.on_entry(each)}"
        for each in outline.counters[:2]
        if outline.on_entry(each) != each
    )
    for condition in list(map(parsed, dict.fromkeys(found)))[:_MOST_DIVISIONS]:
        yield from ([condition], [negated(condition)])
    tests = [each for each in outline.tests if len(set(samples.truths(each))) > 1][:_MOST_TESTS_IN_A_CELL]
    for cell in dict.fromkeys(zip(*map(samples.truths, tests), strict=True)) if len(tests) > 1 else ():
        yield [each if truth else negated(each) for each, truth in zip(tests, cell, strict=True)]


def _is_order(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
