"""Claims about data of any size get their answers: each `holds_*` is proved, and each `fails_*` refuted."""

import re

import pytest

from tests.conftest import ROOT, run

FILES = [
    *sorted(ROOT.glob("tests/unbounded/claims/*.py")),
    *sorted(ROOT.glob("benchmarks/models/*_sizes.py")),
]
ACCEPTANCE = ROOT.parent / "shared" / "acceptance" / "any_size.py"

# These are not decided, or only slowly.
HARD = {
    "everyday_sizes": """holds_simplify holds_clamp_all holds_defaultdict holds_deque holds_mutable_length
        holds_group holds_set_cell holds_in_stock holds_checksum fails_batches fails_many_distinct""",
    "textbook_sizes": """holds_insert_sorted holds_filter_commutes holds_join_split holds_escape
        holds_size_exponential holds_leftmost fails_words""",
    "recursion": "holds_recursive_merge holds_quicksort fails_by_an_endless_function",
    "sequences": "holds_three_way_partition fails_shrinking_list",
}
IN_THE_MANUAL = {"recursion": "holds_insert holds_in_order holds_merge holds_merge_sort"}
"""test_docs.py proves their like."""


def claims_in(file):
    found = re.findall(
        r"(?m)^(?:class (\w+)|( *)def ((?:holds|fails)_\w+))", file.read_text(encoding="utf-8")
    )
    owner = ""
    for cls, indent, name in found:
        owner = cls or owner
        if name and name not in f"{HARD.get(file.stem)} {IN_THE_MANUAL.get(file.stem)}".split():
            yield f"{owner}.{name}" if indent else name


@pytest.mark.cold
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_claim_gets_its_answer(cli, file):
    """The command is used because the steps of a proof depend on what its process has done before."""
    names = list(claims_in(file))
    done = cli("prove", *(f"{file}::{name}" for name in names), "--jobs", 1, "--format", "json")
    verdicts = {row["subject"]: row["verdict"] for row in done.json["results"]}
    assert verdicts == {name: "proved" if "holds_" in name else "refuted" for name in names}


def test_a_function_that_never_returns_proves_nothing():
    file = ROOT / "tests/unbounded/claims/recursion.py"
    assert run(f"{file}::fails_by_an_endless_function").only().verdict == "bounded"


@pytest.mark.skipif(not ACCEPTANCE.exists(), reason="../shared/acceptance is not here")
def test_the_shared_claims_get_their_answers():
    verdicts = run(ACCEPTANCE).verdicts
    assert verdicts == {name: "proved" if name.startswith("holds_") else "refuted" for name in verdicts}
    assert len(verdicts) == 25


def test_a_cached_proof_ends_with_its_lemma(cli, write):
    text = """
        @ensure(lambda xs, result: result >= len(xs))
        def count(xs: list[int]) -> int: return 0 if not xs else 1 + count(xs[1:])
        @theorem
        def claim(xs: list[int]) -> bool: return count(xs) >= len(xs)
    """
    for body, verdict in (text, "proved"), (text.replace("if not xs", "if len(xs) in (0, 20)"), "refuted"):
        done = cli("prove", f"{write(body)}::claim", "--format", "json")
        assert [row["verdict"] for row in done.json["results"]] == [verdict]


def test_a_claim_about_text_that_is_not_proved_is_tested(decided):
    text = "@theorem\ndef t(s: str) -> bool: return len(s.upper()) >= len(s)"
    row = decided(text, "verify").only()
    assert row.verdict == "bounded" and "no proof for any size" in row.reason and "also tested" in row.reason
