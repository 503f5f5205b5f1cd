"""Claims about the library's collections, `with` and `async`.

The first word of a claim's name gives its verdict. One that is `unproved` is false, but need not be refuted.
"""

from pathlib import Path

import pytest

from tests.objects import test_claims


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("claims").glob("*.py")), ids=lambda f: f.stem
)
def test_each_claim_gets_the_verdict_that_its_name_gives(file, without_hunting):
    test_claims.test_each_claim_gets_the_verdict_that_its_name_gives(file, without_hunting)


@pytest.mark.parametrize(
    ("parameter", "assumed"),
    [("Sequence[int]", "on each Sequence"), ("TypedDict('Row', {'n': int})", "each Row")],
)
def test_a_proof_says_what_it_takes_for_granted_of_a_type(decided, without_hunting, parameter, assumed):
    source = (
        f"from typing import TypedDict\n@theorem\ndef t(items: {parameter}) -> bool: return len(items) >= 0"
    )
    row = decided(source).only()
    assert row.verdict == "proved" and any(each.startswith(assumed) for each in row.assumes)
