"""Claims about the objects that a program can have. The first word of a claim's name gives its verdict."""

from pathlib import Path

import pytest

from tests.conftest import run

VERDICTS = {
    "holds": {"proved"},
    "fails": {"refuted"},
    "bounded": {"bounded"},
    "unrefuted": {"proved", "bounded", "unknown", "unsupported"},
    "unproved": {"refuted", "bounded", "unknown", "unsupported"},
}


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("claims").glob("*.py")), ids=lambda f: f.stem
)
def test_each_claim_gets_the_verdict_that_its_name_gives(file, without_hunting):
    named = [(row, row.subject.rpartition(".")[2].partition("_")[0]) for row in run(file).results]
    assert sum(word in VERDICTS for _, word in named) > 5
    wrong = [row for row, word in named if row.verdict not in VERDICTS.get(word, VERDICTS["unrefuted"])]
    assert not [(row.subject, row.verdict, row.reason) for row in wrong]


@pytest.mark.parametrize(
    "claim",
    ["with_attrs.py::Stride.unproved_step", "with_pydantic.py::unproved_after_a_validator_changes_it"],
)
def test_the_tester_calls_a_constructor_that_changes_its_arguments(claim):
    assert run(f"{Path(__file__).with_name('claims')}/{claim}", "test").only().verdict == "refuted"


@pytest.mark.parametrize("claim", ["with_attrs.py::Stock.holds_add", "own_new.py::unrefuted_as_an_input"])
def test_the_tester_passes_over_objects_that_a_constructor_refuses(claim, with_little_growing):
    assert run(f"{Path(__file__).with_name('claims')}/{claim}", "test", effort=0.1).only().verdict == "tested"


def test_validators_that_are_switched_off_bound_a_claim(decided):
    row = decided("""
        import attrs

        @attrs.define
        class Stock:
            count: int = attrs.field(validator=attrs.validators.ge(0))

        def load(count: int) -> Stock:
            with attrs.validators.disabled():
                return Stock(count)

        @theorem
        def is_natural(stock: Stock) -> bool:
            return stock.count >= 0
    """).only()
    assert row.verdict == "bounded"
    assert "skips validation" in row.reason


def test_a_proof_says_that_attrs_keeps_the_list_that_it_is_given():
    row = run(
        f"{Path(__file__).with_name('claims')}/past_the_checks.py::holds_where_a_helper_only_reads"
    ).only()
    assert "code that gives a collection to OnlyRead.marks does not change it afterwards" in row.assumes
