from collections import Counter

import pytest

from ruleproof.logic import arithmetic, evaluate
from tests.differential.compare import compare
from tests.differential.theories import THEORIES


@pytest.mark.parametrize("first", range(0, 120, 20))
def test_cpython_terms_z3_and_native_code_agree(first):
    total = Counter()
    for seed in range(first, first + 20):
        found = compare(seed, "plain")
        assert not found.problems
        total += found.counts
    assert min(total["terms"], total["native"], *(total[f"z3 {each}"] for each in THEORIES)) > 10
    assert total["not modelled"] < total["terms"] / 5


def test_the_comparison_notices_a_remainder_that_rounds_like_c(monkeypatch):
    monkeypatch.setattr(evaluate, "total_modulo", lambda a, b: arithmetic.total_modulo(abs(a), b))
    assert any(compare(seed, "plain").problems for seed in range(20))


def test_a_routine_may_return_a_loop_that_captures_nothing():
    assert not compare(1943, "plain").problems
