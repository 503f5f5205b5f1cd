"""Large values are printed shortly."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruleproof import Map
from ruleproof.runtime.abridging import abridged
from ruleproof.runtime.literals import write


@pytest.mark.parametrize(
    "text",
    [
        "[0] * 300",
        "list(range(101))",
        "tuple(range(90, 0, -1))",
        "'a' * 81",
        "'ab' * 50",
        "[5, 1] + [0] * 40 + list(range(1, 20)) + [7]",
        "[True, False] * 30",
        "[[] for _ in range(24)]",
        "[[None] * 30]",
        "set(range(-5, 40))",
        "frozenset(f't{i}' for i in range(30))",
        "{i: 0 for i in range(30)}",
        "Map({f't{i}': 0 for i in range(65)})",
    ],
)
def test_a_value_with_a_pattern_is_printed_as_it_would_be_typed(text):
    assert abridged(write(eval(text, {"Map": Map}))) == text


STRETCHES = st.lists(st.tuples(st.integers(-3, 3), st.integers(-2, 2), st.integers(0, 14)), max_size=4)


@settings(max_examples=60, derandomize=True, database=None)
@given(STRETCHES)
def test_the_short_form_gives_the_same_value(stretches):
    row = [start + step * at for start, step, count in stretches for at in range(count)]
    names, digits = [f"t{each}" for each in row], "".join(str(each % 10) for each in row)
    for value in (
        row,
        tuple(row),
        set(row),
        names,
        set(names),
        digits * 3,
        dict(zip(row, names, strict=True)),
    ):
        assert write(eval(abridged(write(value)))) == write(value)


def test_a_value_without_a_pattern_is_cut_and_says_its_size():
    assert abridged(write([each * each for each in range(300)]), 12) == "[0, 1, 4, 9,… (300 items)"
    assert abridged("mk_Row(" + "{1 |-> 2}, " * 9 + ")", 6) == "mk_Row…"
