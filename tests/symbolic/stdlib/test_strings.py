"""The models of short strings agree with CPython. `strings.py` beside this runs a longer comparison."""

import random
import sys
from collections import Counter

import pytest

from .strings import ALPHABETS, EXPRESSIONS, PATTERN_ALPHABETS, USES, compare, function_for, random_pattern

IN_ALL_OF_UNICODE = {
    "cases": ["t[:1].upper()", "t.isalnum()"],
    "numerals": ["int(t, 16)"],
    "encodings": ["t.encode()"],
}


@pytest.mark.parametrize("topic", EXPRESSIONS)
def test_each_operation_agrees_with_cpython_in_latin_1(topic):
    chance = random.Random(topic)
    found = [compare(function_for(each), ALPHABETS[topic], 8, chance, 255) for each in EXPRESSIONS[topic]]
    outcomes = sum(found, Counter())
    assert outcomes["returned"] > outcomes.total() / 2
    assert outcomes["refused"] < outcomes.total() / 50


@pytest.mark.parametrize("topic", IN_ALL_OF_UNICODE)
def test_the_tables_agree_with_cpython_past_latin_1(topic):
    for expression in IN_ALL_OF_UNICODE[topic]:
        outcomes = compare(function_for(expression), ALPHABETS[topic], 12, random.Random(1), sys.maxunicode)
        assert outcomes["returned"] and not outcomes["refused"]


def test_random_patterns_match_as_in_cpython():
    chance = random.Random(0)
    functions = (function_for(each, random_pattern(chance)) for each in USES * 6)
    outcomes = sum((compare(each, PATTERN_ALPHABETS, 12, chance, 255) for each in functions), Counter())
    assert outcomes["returned"] > outcomes["refused"]
