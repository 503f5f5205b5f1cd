"""Where CPython needs a machine word the model raises as it does. Its other limits are listed as assumed."""

import sys

import pytest

DIGITS = "no integer's text passes Python's limit of 4,300 digits"
DEPTH = "the recursion stays within Python's recursion limit"
DOWN = """
@measure(lambda n: n)
@ensure(lambda result: result == 0)
def down(n: Nat) -> int: return down(n - 1) if n else 0
def plain(n): return plain(n - 1) if n else 0
"""


@pytest.fixture(autouse=True)
def as_in_a_worker():
    usual = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    yield
    sys.set_int_max_str_digits(usual)


def claim(decided, body, declared="int"):
    text = f"{DOWN}@theorem\ndef t(n: {declared}) -> bool:\n    {body}\n    return True"
    return decided(text).results[-1]


@pytest.mark.parametrize(
    "body",
    [
        "[1, 2].insert(n, 0)",
        "[] * n",
        "(1,) * min(n, 0)",
        "len(range(n))",
        "itertools.repeat(0, n)",
        "itertools.islice((), max(n, 0))",
        "try: [1, 2].pop(n)\n    except IndexError: pass",
    ],
)
def test_a_number_that_fits_no_machine_word_is_a_counterexample(decided, body):
    row = claim(decided, body)
    assert row.verdict == "refuted" and abs(int(row.counterexample.arguments["n"])) >= 2**63
    assert claim(decided, body, "Digit").verdict == "proved"


@pytest.mark.parametrize(
    ("body", "declared", "assumes"),
    [
        ("print(n)", "int", [DIGITS]),
        ("f'{[(n,)]}'", "int", [DIGITS]),
        ("str(10**5000)", "int", [DIGITS]),
        ("int('1' * 5000)", "int", [DIGITS]),
        ("print(n, sep='', end=None, flush=True)", "Digit", []),
        ("if 0 < n < 10**100: print(n)", "int", []),
        ("print(n)", "str", []),
        ("down(n)", "Nat", [DEPTH]),
        ("[plain(each) for each in range(2000)]", "int", [DEPTH]),
        ("[plain(each) for each in range(20)]", "int", []),
    ],
)
def test_a_proof_lists_the_limits_of_the_interpreter_that_it_meets(decided, body, declared, assumes):
    row = claim(decided, body, declared)
    assert (row.verdict, list(row.assumes)) == ("proved", assumes)
