"""The order and the wording of the checks, as the monitor follows the rules."""

import re
import sys

import pytest
from icontract import ViolationError

from ruleproof.project.loading.loader import open_spec
from ruleproof.runtime.monitor import monitored

DIVISION = "division" if sys.version_info >= (3, 14) else "integer division or modulo"
SPEC = """
from collections.abc import Iterator
LOG = []
def note(step, value=True):
    LOG.append(step)
    return value

@measure(lambda n: note("measure", n))
@ensure(lambda OLD: note("postcondition", OLD.n == 1))
@snapshot(lambda n: note("snapshot", n), name="n")
@require(lambda: note("precondition"))
def staged(
    n: Annotated[int, Predicate(lambda _: note("argument"))]
) -> Annotated[int, Predicate(lambda _: note("result"))]:
    return note("body", n)

@ensure(lambda n, result: result == twice(n))
@ensure(lambda result: result < 6, "small")
@require(lambda n: n != 1, "not one")
def twice(n: Digit) -> Digit: return 2 * n

class Base(DBC):
    @require(lambda n: n < 2, "low")
    def take(self, n: int): pass
class Heir(Base):
    @require(lambda n: n > 7, "high")
    def take(self, n: int): pass

@measure(lambda n: (10 // n, n))
def climb(n: int) -> int: return climb(n + 1)
def spin(step):
    for n in range(3):
        decreases(5 + step * n)
        loop_invariant(n < 2)
def digits() -> Iterator[Digit]: yield from (9, 10)
def swallow(action, *args):
    try: action(*args)
    except AssertionError: pass

@invariant(lambda self: self.a == self.b, "level")
class Scale:
    a: Digit
    b: int
    def __init__(self, n): self.a = self.b = n
    def tip(self): self.a += 1
    def both(self):
        self.tip()
        self.b += 1
"""


@pytest.fixture
def spec(write):
    return vars(open_spec(write(SPEC).parent, {}).module("sample"))


def test_the_checks_of_a_call_come_in_a_fixed_order(spec):
    spec["staged"](1)
    assert " ".join(spec["LOG"]) == "argument precondition snapshot measure body result postcondition"


@pytest.mark.parametrize(
    ("call", "result"),
    [("twice(2)", 4), ("Heir().take(0)", None), ("Heir().take(9)", None), ("Scale(1).both()", None)],
)
def test_suspended_contracts_inherited_alternatives_and_inner_methods_pass(spec, call, result):
    assert monitored(eval, call, spec) == result


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("twice(10)", "the argument n of twice is 10, outside its type int 0..9"),
        ("twice(1)", 'twice requires "not one", but is called with n=1'),
        ("twice(5)", "the result of twice is 10, outside its type int 0..9"),
        ("twice(3)", 'twice ensures "small", but returns 6'),
        ("Heir().take(5)", 'Heir.take requires "high", but is called with n=5'),
        ("climb(0)", f"the measure of climb raises ZeroDivisionError('{DIVISION} by zero')"),
        ("climb(-1)", "the measure of climb is (-10, -1), which is no natural number"),
        ("climb(6)", "the measure of climb must fall, but goes from (1, 6) to (1, 7)"),
        ("spin(1)", "the loop's measure must fall, but goes from 5 to 6"),
        ("list(digits())", "an item of digits is 10, outside its type int 0..9"),
        ("Scale(10)", "the field a of Scale is 10, outside its type int 0..9"),
        ("Scale(1).tip()", 'Scale keeps "level", but is Scale(a=2, b=1)'),
        ("swallow(twice, 1)", 'twice requires "not one", but is called with n=1'),
        ("swallow(spin, -1)", "the loop invariant does not hold"),
    ],
)
def test_a_violation_says_which_rule_is_broken(spec, call, message):
    with pytest.raises(ViolationError, match=f"^{re.escape(message)}$"):
        monitored(eval, call, spec)


def test_a_public_method_keeps_the_invariant_however_it_got_its_name(decided):
    found = decided("""
        def drain(self) -> None:
            self.n -= 5
        @invariant(lambda self: self.n >= 0)
        class Tank:
            n: int
            def _give(self) -> None:
                self.n -= 5
            def spill(this) -> None:
                this.n -= 5
            take, give = drain, _give
        Tank.later = drain
        @ensure(lambda result: True)
        def mends_too_late(tank: Tank) -> None:
            tank.take()
            tank.n += 5
    """).verdicts
    assert len(found) == 5 and set(found.values()) == {"refuted"}


def test_a_measure_may_be_a_tuple_on_one_branch_and_a_number_on_another(decided):
    found = decided("""
        @measure(lambda n: (n, 0) if n else 0)
        @ensure(lambda result: result == 0)
        def stays_a_tuple(n: Tiny) -> int: return 0 if n <= 1 else stays_a_tuple(n - 1)
        @measure(lambda n: (n, 0) if n else 0)
        @ensure(lambda result: result == 0)
        def changes_form(n: Tiny) -> int: return 0 if n == 0 else changes_form(n - 1)
        @measure(lambda n: (n, -1) if n else 0)
        @ensure(lambda result: result == 0)
        def is_negative(n: Tiny) -> int: return 0
    """).verdicts
    assert found == {"stays_a_tuple": "proved", "changes_form": "refuted", "is_negative": "refuted"}
