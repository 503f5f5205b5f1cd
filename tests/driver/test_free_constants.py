"""`--set NAME=any`: a proof for every value of a constant, or a failure at one."""

import json

import pytest

from ruleproof.driver.deciding import every_value
from ruleproof.language.errors import RuleproofError
from tests.conftest import ROOT, run
from tests.test_docs import blocks

ANY = {"n": "any"}
N = "N = constant('n', 3)\nif N < 1:\n    raise ValueError('too small')\n"
[COMMIT] = blocks("docs/constants.md", "python")


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr(every_value, "_SMALL", (1, 6))
    monkeypatch.setattr(every_value, "_LARGE", ())


@pytest.fixture
def at_any(decided):
    return lambda text: decided(N + text, "prove", ANY)


def theorem(parameters, condition):
    return f"\n@theorem\ndef t({parameters}) -> bool:\n    return {condition}\n"


INDEX = "Index = Annotated[int, Interval(ge=0, lt=N)]\n"
GRID = "CELLS = tuple((x, y) for x in range(N) for y in range(N) if x <= y)\n"


@pytest.mark.parametrize(
    "text",
    [
        theorem("", "N > 0"),
        INDEX + "EVEN = [2 * i for i in range(N)]" + theorem("i: Index", "EVEN[i] < 2 * N"),
        INDEX + GRID + theorem("x: Index, y: Index", "((x, y) in CELLS) == (x <= y)"),
        GRID + "GAP = {c: c[1] - c[0] for c in CELLS}" + theorem("", "all(0 <= g < N for g in GAP.values())"),
    ],
    ids=["a guard", "a table and a type", "nested loops", "a map over them"],
)
def test_what_holds_at_every_accepted_value_is_proved(at_any, text):
    row = at_any(text).only()
    assert (row.verdict, row.constants) == ("proved", ANY)


@pytest.mark.parametrize(
    ("text", "least"),
    [
        (INDEX + theorem("i: Index", "3 * i < 119"), 41),
        (GRID + theorem("", "(5, 4 + 5) not in CELLS"), 10),
        ("BIG = N * 7 > 500" + theorem("", "not BIG"), 72),
    ],
)
def test_a_claim_that_fails_only_at_large_values_is_refuted_at_the_least(at_any, text, least):
    row = at_any(text).only()
    assert (row.verdict, row.constants) == ("refuted", {"n": least})


@pytest.mark.parametrize(
    "text",
    [
        "FLAGS = [False]\nif N == 5 * 5 * 5 * 5:\n    FLAGS[0] = True" + theorem("", "not FLAGS[0]"),
        "def f(): return True\nif N == 5 * 5 * 5 * 5:\n    def f(): return False" + theorem("", "f()"),
        "try:\n    SMALL = N < 5 * 5 * 5 * 5\nexcept BaseException:\n    SMALL = True" + theorem("", "SMALL"),
        "K = [1]\nM = N * K[0]\nK[0] = 0" + theorem("", "M < 5 * 5 * 5 * 5"),
        "class C:\n    ok = N < 5 * 5 * 5 * 5" + theorem("", "C.ok"),
        theorem("", "globals().get('N', 0) < 5 * 5 * 5 * 5"),
    ],
    ids=["a write", "a definition", "a swallowed read", "a later change", "a class", "reflection"],
)
def test_an_import_that_depends_on_the_value_in_other_ways_gives_no_proof(at_any, text):
    assert at_any(text).only().verdict in ("bounded", "refuted", "unsupported")


def test_a_claim_that_no_value_gives_an_input_is_not_proved(at_any):
    text = "@theorem\n@require(lambda x: N < x < N)\ndef t(x: int) -> bool:\n    return False"
    assert at_any(text).only().verdict == "unknown"


def test_for_a_text_it_is_just_that_text(decided):
    text = "MODE = constant('mode', 'all')" + theorem("", "MODE == 'any'")
    assert decided(text, "prove", {"mode": "any"}).only().verdict == "proved"


def test_a_truth_value_cannot_be_free(decided):
    with pytest.raises(RuleproofError, match="True or False"):
        decided("ON = constant('on', True)" + theorem("", "True"), "prove", {"on": "any"})


def test_a_counterexample_is_saved_and_replayed_at_its_value(cli, write):
    text = N + INDEX + "@contract(at=[{'n': 'any'}])\n@ensure(lambda result: result < 40)\n"
    [row] = cli("prove", write(text + "def f(i: Index) -> int: return i"), "--format", "json").json["results"]
    [saved] = (write("", "other").parent / ".ruleproof/failures").glob("*.json")
    assert row["constants"] == json.loads(saved.read_text())["constants"] == {"n": 41}
    assert cli("replay", saved).returncode == 1


def test_the_cache_sees_an_edit_that_shows_only_at_other_values(cli, write):
    for limit, status in (("N", 0), ("min(N, 50)", 1)):
        file = write(N + f"LIMIT = {limit}" + theorem("", "LIMIT == N"))
        assert cli("prove", file, "--set", "n=any", "--require", "proved").returncode == status


def consistency(write, text):
    rows = run(f"{write(text, header='')}::commit", "prove", {"workers": "any"}).results
    return next(row for row in rows if row.claim == "consistent")


def test_two_phase_commit_is_consistent_for_any_number_of_workers(write):
    row = consistency(write, COMMIT)
    assert (row.verdict, row.constants) == ("proved", {"workers": "any"})


def test_a_guess_that_holds_only_with_few_workers_proves_nothing(write):
    hasty = COMMIT.replace("s.seen == s.phase.dom", "all(w in s.seen for w in range(WORKERS) if w != 2 + 2)")
    row = consistency(write, hasty)
    assert (row.verdict, row.constants["workers"] > 4) == ("refuted", True)


def test_the_double_box_fault_is_refuted_on_some_board():
    every = {"width": "any", "height": "any"}
    fault = f"{ROOT}/proofs/faults/dots.py::only_one_box_of_a_double_box_is_taken"
    assert {row.verdict for row in run(fault, "prove", every).results} == {"refuted"}
