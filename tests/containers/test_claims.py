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
