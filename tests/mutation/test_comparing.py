"""No mutant is called equivalent that is not, and a difference is one that CPython shows."""

import pytest

from ruleproof.driver.tasks import Options
from ruleproof.mutation.comparing import compared
from ruleproof.mutation.survey import surveyed
from ruleproof.project.loading.targets import resolve

CLAIM = "@ensure(lambda: True)\n"
BOX = """
@invariant(lambda self: self.n >= 0)
class Box:
    n: int = 0
    hit: bool = False
"""

# Each has a spec, and the text of its mutant before and after.
SAME = {
    "a tie": (CLAIM + "def f(a: int, b: int) -> int: return a if a > b else b", "a > b", "a >= b"),
    "by a precondition": (
        "@require(lambda n: n != 0)\ndef f(n: int) -> bool: return n > 0",
        "n > 0",
        "n >= 0",
    ),
    "a private helper, for what it is passed": (
        "def _h(n): return n > 0\n" + CLAIM + "def f(n: Nat1) -> bool: return _h(n)",
        *("n > 0", "n >= 0"),
    ),
    "a table": (
        "def _h(n): return n > 5\nT = tuple(map(_h, range(3)))\n"
        + CLAIM
        + "def f(n: Tiny) -> bool: return T[n]",
        *("n > 5", "n >= 5"),
    ),
    "a method": (
        BOX + "    def f(self) -> None:\n        if self.n > 0: self.n *= 2",
        "self.n > 0",
        "self.n >= 0",
    ),
}
DIFFERENT = {
    "on one rare input": (CLAIM + "def f(n: int) -> bool: return n > 987654", "n > 987654", "n >= 987654"),
    "only in the result's class": (
        CLAIM + "def f(n: Literal[1]) -> int: return n and True",
        "n and True",
        "n",
    ),
    "only in an argument": (
        CLAIM + "def f(xs: list[int]) -> None:\n    if xs and xs[0] == 987654: xs.pop()",
        *("xs.pop()", "pass"),
    ),
    "only in the order of a dict": (
        CLAIM + "def f(n: int) -> dict[int, int]:\n    d = {}\n    if n == 987654: d[2] = n\n"
        "    d[1] = n\n    d[2] = n\n    return d",
        *("n == 987654", "False"),
    ),
    "only in a field that == ignores": (
        "@dataclass(frozen=True)\nclass R:\n    big: bool = field(compare=False)\n"
        + CLAIM
        + "def f(n: int) -> R: return R(n > 987654)",
        *("n > 987654", "n >= 987654"),
    ),
    "between two valid states": (
        BOX + "    def low(self) -> bool: return self.n < 0\n"
        "    def f(self) -> None:\n        self.n -= 1\n        self.hit = self.low()\n        self.n += 1",
        *("0", "-1"),
    ),
    "in a table, by what is not modelled": (
        "def _h(s: str) -> bool: return s.count('qz') > 1\nT = (_h('qzqz'),)\n"
        + CLAIM
        + "def f() -> bool: return T[0]",
        *("1", "2"),
    ),
    "in a table": (
        "def _h(n: Tiny) -> bool: return n > 1\nT = tuple(map(_h, range(3)))\n"
        + CLAIM
        + "def f(n: Tiny) -> bool: return T[n]",
        *("n > 1", "n >= 1"),
    ),
}
NOT_SHOWN = {
    "it decides what is valid": (
        "@invariant(lambda self: self.ok())\n@dataclass(frozen=True)\nclass R:\n    n: int\n"
        "    def ok(self) -> bool: return self.n > 0\n" + CLAIM + "def f(r: R) -> bool: return r.ok()",
        *("self.n > 0", "self.n >= 0"),
    ),
    "it is in a function made at import": (
        "def _make():\n    def g(n): return n > 987654\n    return g\nG = _make()\n"
        + CLAIM
        + "def f(n: int) -> bool: return G(n)",
        *("n > 987654", "n >= 987654"),
    ),
    "its recursion never ends": (
        CLAIM + "def f(n: Nat) -> bool: return True if n != 987654 else f(n - 1)",
        *("1", "0"),
    ),
    "its loop never ends": (
        CLAIM + "def f(n: int, m: int) -> int:\n    while n % 4 != 0 and m == 987654: n -= 1\n    return 0",
        *("1", "2"),
    ),
    "it is not modelled": (CLAIM + "def f(s: str) -> bool: return s.count('qz') > 3", "3", "4"),
}


@pytest.fixture
def compare(write):
    def compare(text, original, replacement, seconds=120):
        survey = surveyed([resolve(str(write(text)))], {}, Options())
        mutants = (mutant for each in survey.code for mutant in each.mutants)
        [mutant] = (each for each in mutants if (each.original, each.replacement) == (original, replacement))
        return compared(mutant, survey.configs[:1], seconds, 0)

    return compare


@pytest.mark.parametrize("case", SAME)
def test_an_equivalent_mutant_is_proved_so(compare, case):
    found = compare(*SAME[case])
    assert found.is_same and not found.bounds, found


@pytest.mark.parametrize("case", DIFFERENT)
def test_a_difference_is_found(compare, case):
    found = compare(*DIFFERENT[case])
    assert not found.is_same and found.difference.original != found.difference.mutated


@pytest.mark.parametrize("case", NOT_SHOWN)
def test_what_differs_out_of_the_provers_sight_is_not_equivalent(compare, monkeypatch, case):
    monkeypatch.setattr("ruleproof.mutation.comparing.CALL_SECONDS", 0.25)  # One of the calls never ends.
    assert not compare(*NOT_SHOWN[case]).is_same


def test_induction_does_not_suppose_the_two_to_agree(compare):
    text = "@measure(lambda n: n)\ndef f(n: Nat) -> int: return 0 if n == 0 else f(n - 1) + (n > 987654)"
    found = compare(CLAIM + text, "n > 987654", "n >= 987654", seconds=4)
    assert found.bounds or not found.is_same


def test_a_bound_is_given(compare):
    found = compare(
        CLAIM + "def f(xs: Sequence[Nat1]) -> bool: return any(x > 0 for x in xs + xs)", "x > 0", "x >= 0"
    )
    assert found.is_same and "xs is a built-in collection" in found.bounds[0]
