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


def test_a_dict_takes_a_counter_by_its_keys_and_not_as_pairs(decided):
    spec = """
from collections import Counter

@theorem
def t(pairs: list[tuple[int, int]]) -> bool:
    return len(pairs) < 30 or all(isinstance(key, int) for key in dict(Counter(pairs)))
"""
    assert decided(spec, effort=0.1).only().verdict != "proved"
