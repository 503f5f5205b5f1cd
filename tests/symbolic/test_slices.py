"""A slice of a few items needs few slots, however many its sequence has."""

import itertools

import pytest

from ruleproof import logic
from ruleproof.logic.evaluate import evaluate
from ruleproof.symbolic.state.values import term_of
from ruleproof.symbolic.values.sequences import Seq, sliced


@pytest.mark.parametrize("bounds", [":3", "-3:", "2::-1", ":-4:-1"])
def test_a_loop_that_doubles_and_cuts_a_tuple_stays_small(decided, bounds):
    text = f"""
    @theorem
    def short(q: Annotated[tuple[Tiny, ...], MaxLen(2)], n: Tiny) -> bool:
        for i in range(16):
            if i % 3 != n:
                q = (q + q + (i,))[{bounds}]
        return len(q) == 3
    """
    assert decided(text, timeout=20).only().verdict == "proved"


@pytest.mark.parametrize("step", [1, 2, -1, -2])
def test_a_slice_of_items_that_may_be_absent_is_pythons(step):
    flags = [logic.flag(f"has {at}") for at in range(5)]
    whole = Seq.guarded(tuple, zip(flags, range(5), strict=True))
    for bounds in itertools.product([None, -2, -1, 0, 1, 2], repeat=2):
        part = sliced(whole, tuple, *(None if each is None else logic.integer(each) for each in bounds), step)
        for row in itertools.product([0, 1], repeat=5):
            given = dict(zip(flags, row, strict=True))
            present = evaluate(part.guards, given)
            found = itertools.compress(evaluate(list(map(term_of, part.items)), given), present)
            assert list(found) == list(itertools.compress(range(5), row))[slice(*bounds, step)]
