"""Claims about floats, decimals and dates. The first word of a claim's name gives its verdict."""

import decimal
from pathlib import Path

import pytest

from tests.conftest import run

VERDICTS = {"holds": "proved", "fails": "refuted", "bounded": "bounded"}
IMPORTS = "import math\nfrom datetime import *\nfrom decimal import Decimal\n"


@pytest.mark.parametrize("name", ["floats", "decimals", "dates"])
def test_each_claim_gets_the_verdict_that_its_name_gives(name, without_hunting):
    rows = run(Path(__file__).with_name("claims") / f"{name}.py").results
    found = {row.subject.rpartition(".")[2]: row.verdict for row in rows}
    assert len(found) > 10
    assert found == {name: VERDICTS[name.partition("_")[0]] for name in found}


@pytest.mark.parametrize(
    "parameters, claim",
    [
        ("x: float", "x in [x] and [x + 0] == [x + 0]"),
        ("x: float", "(x in [x]) == (x == x)"),
        ("x: float", "len({x + 0, x + 0}) == 1"),
        ("x: float", "not sorted([2, x, 1])[0] > 1"),
        ("x: float", "math.copysign(1, x - x) == 1"),
        ("x: float", "isinstance(x, float)"),
        ("x: Decimal", "x.is_snan() or (x in [x]) == (x == x)"),
        ("n: Digit", "str(Decimal(n) * -1) != '-0'"),
        ("n: int", "Decimal(n) + 0 == n"),
        ("t: datetime", "t != datetime(2025, 1, 1, tzinfo=timezone.utc)"),
    ],
)
def test_a_claim_that_is_false_for_what_is_not_modelled_is_not_proved(
    decided, without_hunting, parameters, claim
):
    text = f"{IMPORTS}@theorem\ndef t({parameters}) -> bool: return {claim}"
    assert decided(text).only().verdict in ("refuted", "bounded", "unsupported")


def test_only_the_default_decimal_context_is_modelled(decided, without_hunting):
    text = f"{IMPORTS}@theorem\ndef t(n: Digit) -> bool: return Decimal(n) * 11 == n * 11"
    assert "the decimal context is the default one, with 28 digits" in decided(text).only().assumes
    with decimal.localcontext(prec=5):
        row = decided(text).only()
    assert row.verdict == "unsupported" and "context was changed" in row.reason


def test_a_counterexample_has_plain_numbers(decided, without_hunting):
    row = decided("""
        @require(lambda y: y > 0)
        @theorem
        def t(x: float, y: float) -> bool: return not x * 3 > 20
    """).only()
    assert row.counterexample.arguments == {"x": "10.0", "y": "1.0"}


def test_a_query_that_is_too_hard_is_given_up(decided, without_hunting):
    text = """
        @theorem
        def t(x: Annotated[float, Interval(ge=1, le=2)]) -> bool: return x * x * 4 == (x + x) * (x + x)
    """
    row = decided(text, effort=0.01).only()
    assert row.verdict == "unknown" and "too hard" in row.reason
