"""Plants wrong axioms and rewrites, and counts the random programs that it takes to notice each.

python -m tests.differential.unbounded.faults
"""

import sys
from functools import partial

from ruleproof.budget import SECOND, Budget
from ruleproof.driver.auditing.any_size import Comparison
from ruleproof.driver.workers.isolation import isolated
from tests.differential.unbounded import compare, examples
from tests.planting import plant

MOST_PROGRAMS = 5000
FAULTS = {
    "the least item has no equal": ("logic.binders.orders:least", "or_equal=True", "or_equal=False"),
    "sorted items rise strictly": ("logic.binders.orders:_ordered", "or_equal=True", "or_equal=False"),
    "an image has as many members as there are items": (
        "logic.binders.orders:image",
        "at_most(size, items.size)",
        "equal(size, items.size)",
    ),
    "a prefix sum gains the next item": ("logic.binders.folds:Sum._as_prefix_sums", "(at))", "(at + 1))"),
    "a sum is cut one place early": ("logic.binders.sums:_between", "add(found.point, _ONE)", "found.point"),
    "a subset is smaller": ("symbolic.values.unbounded.tables:is_subset", "logic.at_most", "logic.less"),
    "a letter is two long": ("symbolic.values.unbounded.strings:_letter", "size, ONE", "size, integer(2)"),
    "a node swaps its fields": (
        "symbolic.values.unbounded.trees:_Datatype._constructed",
        "self.row(made)",
        "self.row(made)[::-1]",
    ),
}


def _disagrees(claim):
    obligation, run = examples.evaluated(claim)
    return Comparison(obligation, [run]).is_possible("the same", 0, Budget(steps=SECOND // 10)) is False


def is_noticed(fault, claim):
    """The fault stays in a fork, which must not inherit a symbol that has the right axioms."""
    return isolated(lambda: (plant(*FAULTS[fault]), _disagrees(claim))[1])


def _programs_to_notice(fault):
    plant(*FAULTS[fault])
    for first in range(0, MOST_PROGRAMS, compare.BATCH):
        for seed, run in compare.results_of(range(first, first + compare.BATCH)):
            if run().problems:
                return seed + 1
    return None


def main():
    sys.setrecursionlimit(5000)
    counts = []
    for fault in FAULTS:
        counts.append(count := isolated(partial(_programs_to_notice, fault), seconds=3600))
        print(f"{fault}: {f'noticed by program {count:,}' if count else 'not noticed'}", flush=True)
    return None in counts


if __name__ == "__main__":
    sys.exit(main())
