from collections import Counter

from tests.differential.unbounded.compare import results_of


def test_random_programs_agree_with_cpython_and_most_results_are_derived():
    total = Counter()
    for seed, compare in results_of(range(40)):
        found = compare()
        assert not found.problems, f"seed {seed}"
        total += found.counts
    # Refusing everything would also agree, and so would axioms that say nothing.
    assert total["compared"] >= 30 and total["determined"] >= total["runs"] / 2
