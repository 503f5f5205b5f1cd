import sys

import pytest

from ruleproof.project.digests import Dependencies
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


def digest_of(file, name):
    spec = open_spec(file.parent, {})
    return Dependencies(spec.package).digest([getattr(spec.module(file.stem), name)]).meaning


def test_it_counts_what_a_quoted_name_means_in_each_module(write):
    write("Item = int\nRow = tuple['Item', ...]", "a.py")
    write("Item = bool", "b.py")
    text = "import a, b\nfrom {} import Item\ndef first(row: a.Row): return row[0]"
    assert len({digest_of(write(text.format(each)), "first") for each in "ab"}) == 2


def test_it_counts_which_outside_module_a_name_stands_for(write, monkeypatch):
    for name, size in (("narrow_sizes", 1), ("wide_sizes", 2)):
        monkeypatch.syspath_prepend(write(f"SIZE = {size}", f"library/{name}.py").parent)
    text = "import narrow_sizes as a, wide_sizes as b, {}_sizes as c\ndef f(): return a.SIZE, b.SIZE, c.SIZE"
    try:
        digests = {digest_of(write(text.format(each), "own/sample.py"), "f") for each in ("narrow", "wide")}
    finally:
        del sys.modules["narrow_sizes"], sys.modules["wide_sizes"]
    assert len(digests) == 2
