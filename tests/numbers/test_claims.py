"""Claims about floats, decimals and dates. The first word of a claim's name gives its verdict."""

from pathlib import Path

import pytest

from tests.conftest import run

VERDICTS = {"holds": "proved", "fails": "refuted", "bounded": "bounded"}


@pytest.mark.parametrize("name", ["floats", "decimals", "dates"])
def test_each_claim_gets_the_verdict_that_its_name_gives(name, without_hunting):
    rows = run(Path(__file__).with_name("claims") / f"{name}.py").results
    found = {row.subject.rpartition(".")[2]: row.verdict for row in rows}
    assert len(found) > 10
    assert found == {name: VERDICTS[name.partition("_")[0]] for name in found}
