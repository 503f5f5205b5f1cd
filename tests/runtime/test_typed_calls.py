"""The short way through a call without contracts, against the rules."""

import inspect

import pytest

from ruleproof.declarations.functions import declaration_of
from ruleproof.project.loading.loader import open_spec
from ruleproof.runtime import rules
from ruleproof.runtime.monitor import MONITOR, is_unexcused, monitored

SPEC = """
from collections.abc import Iterator
Picky = Annotated[int, Predicate(lambda n: next(iter(range(n))) == 0)]
def twice(n: Digit) -> Digit: return 2 * n
def untyped(n, m: Digit = 10): return n
def picky(n: Picky) -> Picky: return n - 1
def counted(n: int) -> Iterator[Digit]: yield from range(n)
def starred(*ns: Digit) -> int: return len(ns)
def declining(n: int) -> bool: return NotImplemented
"""


def outcome(call, *args):
    try:
        return monitored(lambda: list(made) if inspect.isgenerator(made := call(*args)) else made)
    except Exception as error:
        return type(error), str(error), is_unexcused(error)


@pytest.mark.parametrize("name", ["twice", "untyped", "picky", "counted", "starred", "declining"])
def test_a_call_ends_as_the_rules_say(write, name):
    function = getattr(open_spec(write(SPEC).parent, {}).module("sample"), name)
    for args in [(), (0,), (1,), (2,), (5,), (11,), ("1",), (1, 2), (1, 10)]:
        wanted = outcome(rules.checked_call, MONITOR, declaration_of(function), args, {})
        assert outcome(function, *args) == wanted
