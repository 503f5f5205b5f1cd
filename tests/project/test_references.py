import pytest

from ruleproof.project.loading.loader import open_spec
from ruleproof.project.references import Link, references

SPEC = """
import other
LIMIT = 3
def positive(n): return n > 0
@require(positive)
def step(n: "Digit", by=1):
    "It stays below LIMIT."
    return other.used(n) + by
def reflect(name): return globals()[name]
"""


@pytest.fixture
def module(write):
    write("def used(n): return n\ndef unused(n): return n", "other.py")
    return open_spec(write(SPEC).parent, {}).module("sample")


def test_each_reference_says_how_it_is_used(module):
    assert (Link.CONTRACT, module.positive) in [(link, value) for link, _, value in references(module.step)]
    found = {(link, name) for link, name, _ in references(module.step.__wrapped__)}
    assert found >= {(Link.GLOBAL, "used"), (Link.MENTION, "LIMIT"), (Link.TYPE, "Digit"), (Link.LOCAL, "by")}
    assert "unused" not in {name for _, name in found}


def test_what_cannot_be_seen_through_is_marked(module):
    for value, is_marked in (
        (module.reflect.__wrapped__, True),
        (iter([]), True),
        (module.step.__wrapped__, False),
    ):
        assert any(each.link is Link.UNKNOWN for each in references(value)) == is_marked
