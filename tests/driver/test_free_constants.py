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
    """They are not cut short, so that a verdict does not depend on the machine's load."""
    monkeypatch.setattr(every_value, "_SMALL", (1, 6))
    monkeypatch.setattr(every_value, "_LARGE", ())
    monkeypatch.setattr(every_value, "_SECONDS_FOR_A_TRIAL", 600)
    monkeypatch.setattr(every_value, "_SECONDS_FOR_TRIALS", 600)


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
        "SIDES = [(x, d) for x in range(N) for d in 'hv']" + theorem("", "(N - 1, 'v') in SIDES"),
        INDEX
        + "class P(NamedTuple):\n    x: Index = 0\nPS = [P(x) for x in range(N)]"
        + theorem("p: P", "p in PS"),
        "MASK = (1 << N) - 1\nHALF = MASK >> 1" + theorem("", "N > 0"),
    ],
    ids=["a guard", "a table and a type", "nested loops", "a map", "pairs", "records", "unused numbers"],
)
def test_what_holds_at_every_accepted_value_is_proved(at_any, text):
    row = at_any(text).only()
    assert (row.verdict, row.constants) == ("proved", ANY)


@pytest.mark.parametrize(
    ("text", "least"),
    [
        (INDEX + theorem("i: Index", "3 * i < 119"), 41),
        (GRID + theorem("", "(5, 4 + 5) not in CELLS"), 10),
        ("assert N != 50" + theorem("", "N < 50"), 51),
        ("BIG = N * 7 > 500" + theorem("", "not BIG"), 72),
    ],
)
def test_a_claim_that_fails_only_at_large_values_is_refuted_at_the_least(at_any, text, least):
    row = at_any(text).only()
    assert (row.verdict, row.constants) == ("refuted", {"n": least})


BIG = "(5 * 5 * 5 * 5)"
LOOPHOLES = {
    "a write": (f"FLAGS = [False]\nif N == {BIG}:\n    FLAGS[0] = True", "not FLAGS[0]"),
    "a definition": (f"def f(): return True\nif N == {BIG}:\n    def f(): return False", "f()"),
    "a swallowed read": (f"try:\n    SMALL = N < {BIG}\nexcept BaseException:\n    SMALL = True", "SMALL"),
    "a later change": ("K = [1]\nM = N * K[0]\nK[0] = 0", f"M < {BIG}"),
    "one behind a deferred name": (
        "def f(): return K\nFS = f, N\nK = 1\nM = FS[0]() * N\nK = 0",
        f"M < {BIG}",
    ),
    "a class": (f"class C:\n    ok = N < {BIG}", "C.ok"),
    "reflection": ("", f"globals().get('N', 0) < {BIG}"),
    "a look around": ("if 'N' in dir():\n    M = N\nelse:\n    M = 3", f"M < {BIG}"),
    "a statement that is half run": ("D = {}\nif not D:\n    D[0] = 0\n    D[0] = N", f"D[0] < {BIG}"),
    "a mark's class": (INDEX + "IS = isinstance(Index.__metadata__[0], Interval)", f"not IS or N < {BIG}"),
    "a caught violation": (
        f"@require(lambda x: x != {BIG})\ndef f(x: int) -> int: return x\n"
        "try: M = f(N)\nexcept Exception: M = 0",
        f"N != {BIG}",
    ),
    "an item after a hit": (f"OK = any(10 // (k + N - {BIG}) < 99 for k in {{8, 0}}) or N", f"N != {BIG}"),
    "an exception that ends a map": (
        f"def f(n): return next(k for k in [n] if k != {BIG})\nOK = list(map(f, [N]))",
        f"N != {BIG}",
    ),
    "an item that is never read": (
        f"OK = {{1}}.isdisjoint(8 // k for k in (8, N - {BIG}))",
        f"N != {BIG}",
    ),
    "a type that raises": (
        f"def f(x: Annotated[int, MultipleOf(N - {BIG})]) -> int: return x\nM = f(0) + N",
        f"N != {BIG}",
    ),
    "a virtual subclass": (
        "import abc\nclass A(abc.ABC): pass\nM = 0 if N < 0 or isinstance(1, A) else N\nA.register(int)",
        f"M < {BIG}",
    ),
}


@pytest.mark.parametrize("name", LOOPHOLES)
def test_an_import_that_depends_on_the_value_in_other_ways_gives_no_proof(at_any, name):
    text, condition = LOOPHOLES[name]
    assert at_any(text + theorem("", condition)).only("theorem").verdict in (
        "bounded",
        "refuted",
        "unsupported",
    )


def test_a_default_must_be_within_its_type_at_every_value(at_any):
    row = at_any(theorem(f"x: Annotated[int, Interval(ge=N - {BIG})] = 0", f"x >= N - {BIG}")).only()
    assert row.verdict == "bounded" and "the default of x in t may be outside its type" in row.reason


def test_a_machine_keeps_the_operations_that_it_was_made_with(at_any):
    text = f"""
def stay(s: int) -> int: return s
def jump(s: int) -> int: return -1 if N == {BIG} else s
OPS = [stay, jump]
m = Machine(initial=N, operations=OPS, invariants=[lambda s: s >= 0])
OPS.remove(jump)"""
    assert at_any(text).only("invariant").verdict == "refuted"


def test_a_list_too_long_for_any_computer_is_no_counterexample(at_any, with_searching):
    row = at_any(theorem("", "len([0] * N) == N")).only()
    assert row.verdict == "bounded" and "passes CPython's limit" in row.reason


def test_a_baseline_follows_the_claim_wherever_it_fails(cli, write):
    def at_most(limit, *options):
        return cli("prove", write(N + theorem("", f"N <= {limit}")), "--set", "n=any", *options)

    baseline = "--baseline", "known.json"
    at_most(20, *baseline, "--update-baseline")
    assert (at_most(30).returncode, at_most(30, *baseline).returncode) == (1, 0)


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
    rows = run(f"{write(text, header='')}::commit", "prove", {"workers": "any"}, timeout=1200).results
    return next(row for row in rows if row.claim == "consistent")


def test_two_phase_commit_is_consistent_for_any_number_of_workers(write):
    row = consistency(write, COMMIT)
    assert (row.verdict, row.constants) == ("proved", {"workers": "any"})


def test_a_guess_that_holds_only_with_few_workers_proves_nothing(write, monkeypatch):
    monkeypatch.setattr(every_value, "_SMALL", (5,))
    hasty = COMMIT.replace("s.seen == s.phase.dom", "all(w in s.seen for w in range(WORKERS) if w != 2 + 2)")
    row = consistency(write, hasty)
    assert (row.verdict, row.constants) == ("refuted", {"workers": 5})


def test_the_double_box_fault_is_refuted_on_some_board():
    every = {"width": "any", "height": "any"}
    fault = f"{ROOT}/proofs/faults/dots.py::only_one_box_of_a_double_box_is_taken"
    assert {row.verdict for row in run(fault, "prove", every).results} == {"refuted"}
