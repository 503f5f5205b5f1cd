"""A `choose` that runs during an import has taken one pick, and a verdict must answer for the others."""

import subprocess
import sys

import pytest

from ruleproof.language.errors import RuleproofError
from tests.conftest import HEADER, run

ONE_PICK = "only one pick is covered"
PLACES = {
    "a value": "K = choose((1, 2))\ndef k(): return K",
    "a class body": "class C:\n    K = choose((1, 2))\ndef k(): return C.K",
    "a default": "def k(n=choose((1, 2))): return n",
    "a cached function": "@functools.cache\ndef pick(): return choose((1, 2))\nK = pick()\ndef k(): return K",
    "a closure": "k = (lambda n: lambda: n)(choose((1, 2)))",
    "a branch": "K = 1\nif choose((False, True)): K = 2\ndef k(): return K",
    "a second pick": "K = choose((1, 3)) if choose((False, True)) else 1\ndef k(): return K",
    "another module": "from other import K\ndef k(): return K",
}
CLAIMS = """
@theorem
def loose() -> bool: return k() == 1
@theorem
def apart(x: Digit) -> bool: return x < 10
"""


@pytest.mark.parametrize("place", PLACES)
def test_only_a_claim_that_can_see_the_pick_is_bounded(write, decided, place):
    write("K = choose((1, 2))", "other.py")
    loose, apart = decided(PLACES[place] + CLAIMS).results
    assert (loose.verdict, apart.verdict) == ("bounded", "proved")
    assert ONE_PICK in loose.reason and "sample.py:" in loose.reason


@pytest.mark.parametrize(
    ("start", "verdict"),
    [
        ("K = choose((1,))", "proved"),
        ("K = choose((1, 3)) % 2", "proved"),
        ("K = choose(range(1, 10**9)) ** 0", "bounded"),
        ("K = 1; assert choose((True, False))", "bounded"),
        ("K = choose((2, 1))", "refuted"),
    ],
)
def test_a_proof_stands_if_every_pick_gives_the_same_claim(decided, start, verdict):
    assert decided(f"{start}\n@theorem\ndef t() -> bool: return K == 1").only().verdict == verdict


def test_a_test_says_that_it_tried_one_pick(decided):
    row = decided("K = choose((1, 2))\n@theorem\ndef t(b: bool) -> bool: return K == 1", "test").only()
    assert row.verdict != "proved" and ONE_PICK in row.reason


@pytest.mark.parametrize("before", ["", "OTHER = choose((1, 2))\n"])
def test_a_pick_in_another_thread_counts(decided, before):
    text = "from concurrent.futures import *\nK = ThreadPoolExecutor().submit(choose, (1, 2)).result()"
    assert decided(f"{before}{text}\n@theorem\ndef t() -> bool: return K == 1").only().verdict == "bounded"


def test_a_pick_in_an_annotation_that_is_read_late_is_refused(decided):
    text = '@theorem\ndef t(x: "Annotated[Nat, Interval(le=choose((1, 2)))]") -> bool: return x < 2'
    with pytest.raises(RuleproofError, match="calls `choose`"):
        decided("OTHER = choose((1, 2))\n" + text)


def test_an_implicit_function_cannot_pick_during_an_import(decided):
    with pytest.raises(RuleproofError, match=r"sample.py:\d+: some has no body"):
        decided("@ensure(lambda result: result < 2)\ndef some() -> Nat: ...\nK = some()")


def test_a_pick_in_a_library_counts(write, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write("K = choose((1, 2))", "site/picking_library.py").parent)
    file = write("from picking_library import K\n@theorem\ndef t() -> bool: return K == 1", "own/sample.py")
    assert run(file).only().verdict == "bounded"
    del sys.modules["picking_library"]


@pytest.mark.parametrize("command", ["prove", "check"])
def test_a_chosen_initial_state_is_never_proved(decided, command):
    found = decided(
        """
        def stay(state: Tiny) -> Tiny: return state
        def is_zero(state: Tiny) -> bool: return state == 0
        machine = Machine(initial=choose((0, 1)), operations=[stay], invariants=[is_zero])
        """,
        command,
    )
    assert found.results and all(row.verdict != "proved" and ONE_PICK in row.reason for row in found.results)
    assert not any(each.complete for each in found.machines)


def test_an_imported_translation_is_bounded_as_its_source_is(write, cli, tmp_path):
    text = """
        values K = let x in set {1, 2} in x
        functions f() r : nat == K post r = 1; g() r : nat == 1 post r = 1
    """
    assert cli("import", write(text, "loose.vdmsl", ""), "-o", "loose.py").returncode == 0
    assert run(tmp_path / "loose.py").verdicts == {"f": "bounded", "g": "proved"}


def test_the_cache_does_not_hide_a_new_option(write, cli):
    verdicts = []
    for options in ("(1,)", "(1, 2)"):
        file = write(f"K = choose({options})\n@theorem\ndef t() -> bool: return K == 1")
        verdicts += [row["verdict"] for row in cli("prove", file, "--format", "json").json["results"]]
    assert verdicts == ["proved", "bounded"]


def test_a_refutation_under_a_pick_from_a_set_replays(write, cli, tmp_path):
    file = write(
        "K = choose({str(n) for n in range(50)})\n@theorem\ndef t(n: Nat) -> bool: return n != int(K)"
    )
    [row] = cli("prove", file, "--format", "json").json["results"]
    [saved] = tmp_path.glob(".ruleproof/failures/*.json")
    assert (row["verdict"], cli("replay", saved).returncode) == ("refuted", 1)


def test_objects_in_memory_are_bounded_too(tmp_path):
    text = "K = choose((1, 2))\n@theorem\ndef t() -> bool: return K == 1\nimport ruleproof\n"
    (script := tmp_path / "script.py").write_text(HEADER + text + "print(ruleproof.prove(t).verdict)")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert done.stdout == "bounded\n", done.stderr
