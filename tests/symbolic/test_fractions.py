"""`Fraction` in proofs."""

import itertools
from fractions import Fraction

import pytest

HEAD = "from fractions import Fraction\nimport math\n"


@pytest.mark.parametrize(
    "claim, verdict",
    [
        ("x >= y or x < (x + y) / 2 < y", "proved"),
        ("math.floor(x) <= x < math.floor(x) + 1", "proved"),
        ("y == 0 or x / y * y == x", "proved"),
        ("x * x >= 0 and abs(x) >= x and max(x, y, 1) >= 1", "proved"),
        ("(x in {y, 1}) == (x == y or x == Fraction('1.0'))", "proved"),
        ("(x in range(1, 3)) == (x == 1 or x == 2)", "proved"),
        ("x <= 0 or x >= 1", "refuted"),
        ("int(x) == math.floor(x)", "refuted"),
        ("x / y * y == x", "refuted"),
        ("x * 3 != y * 7 + Fraction(1, 11)", "refuted"),
    ],
)
def test_fractions_are_exact(decided, claim, verdict):
    text = f"{HEAD}@theorem\ndef t(x: Fraction, y: Fraction) -> bool:\n    return {claim}\n"
    assert decided(text).only().verdict == verdict


@pytest.mark.parametrize(
    "expression",
    [
        *(f"x {symbol} y" for symbol in ("+", "-", "*", "/", "//", "%", "<", "==")),
        *(f"{function}(x)" for function in ("int", "abs", "-", "bool", "math.ceil", "math.floor")),
        *("y ** -2", "x.numerator", "x.denominator", "(x if a < b else b) + 1", "a / y", "sum([x, a, y])"),
    ],
)
def test_each_operation_agrees_with_cpython(decided, expression):
    import math

    pairs = itertools.product(range(-3, 4), repeat=2)
    table = {
        (a, b): eval(
            expression, {"math": math, "a": a, "b": b, "x": Fraction(a, 2), "y": Fraction(2, 2 * b + 1)}
        )
        for a, b in pairs
    }
    found = decided(f"""{HEAD}
TABLE = Map({table!r})
Small = Annotated[int, Interval(ge=-3, le=3)]
@theorem
def t(a: Small, b: Small) -> bool:
    x, y = Fraction(a, 2), Fraction(2) / (2 * b + 1)
    return ({expression}) == TABLE[a, b]
""")
    assert found.only().verdict == "proved"


def test_a_counterexample_with_a_fraction_replays(write, cli):
    file = write(f"{HEAD}@theorem\ndef t(x: Fraction) -> bool:\n    return 3 * x != 1\n")
    [row] = cli("prove", file, "--format", "json").json["results"]
    assert row["counterexample"]["arguments"] == {"x": "Fraction(1, 3)"}
    assert cli("replay", ".ruleproof/failures/sample.t.json").returncode == 1
