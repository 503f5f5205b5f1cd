"""The shared acceptance specs, with the answers in their README."""

import pytest

from tests.conftest import ROOT, run

FOLDER = ROOT.parent / "shared" / "acceptance"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="../shared/acceptance is not here")


def test_pythons_meaning():
    verdicts = run(FOLDER / "semantics.py").verdicts
    assert verdicts == {name: "proved" if name.startswith("holds_") else "refuted" for name in verdicts}
    assert len(verdicts) == 22


def test_only_the_fee_breaks_an_account():
    verdicts = run(FOLDER / "account.py").verdicts
    assert verdicts.pop("Account.charge_fee") == "refuted"
    assert list(verdicts.values()) == ["proved"] * 3


@pytest.mark.parametrize("command", ["check", "prove"])
def test_the_jugs_hold_four_after_six_steps(command):
    row = run(FOLDER / "jugs.py", command).only("invariant")
    assert (row.verdict, len(row.counterexample.trace)) == ("refuted", 6)


@pytest.mark.parametrize(("constants", "states"), [((), 40), (("--set", "limit=3"), 44)])
def test_the_library_verifies(cli, constants, states):
    done = cli("verify", FOLDER / "library.py", "--format", "json", *constants)
    assert done.returncode == 0
    assert [(each["states"], each["backend"]) for each in done.json["machines"]] == [(states, "native")]
    assert {row["verdict"] for row in done.json["results"] if row["expected"] == "refuted"} == {"refuted"}


@pytest.mark.parametrize(
    ("file", "constants", "size"),
    [
        ("two_phase", {"workers": 3}, (288, 1145, 10)),
        ("two_phase", {"workers": 5}, (8832, 58145, 16)),
        ("two_phase", {"workers": 7}, (296448, 2744705, 22)),
        ("two_phase", {"workers": 9}, (10340352, 123558401, 28)),
        ("filter_lock", {"processes": 3}, (1605, 4815, 24)),
        ("filter_lock", {"processes": 4}, (110490, 441960, 47)),
        ("filter_lock", {"processes": 5}, (9473867, 47369335, 79)),
    ],
)
def test_state_spaces_have_their_known_sizes(file, constants, size):
    found = run(FOLDER / f"{file}.py", "check", constants)
    [machine] = found.machines
    assert (machine.states, machine.transitions, machine.depth, machine.backend) == (*size, "native")
    assert {row.verdict for row in found.results} == {"proved"}


@pytest.mark.parametrize(("file", "switch", "states"), [("lift", "strong", 36), ("peterson", "fair", 20)])
def test_liveness_needs_its_fairness(file, switch, states):
    found = run(FOLDER / f"{file}.py", "check")
    assert (found.machines[0].states, {row.verdict for row in found.results}) == (states, {"proved"})
    assert (
        run(FOLDER / f"{file}.py", "check", {switch: False}).only("property").counterexample.loop is not None
    )


@pytest.mark.parametrize(
    ("file", "constants", "states", "verdicts"),
    [
        ("paxos", {}, [3921], {"proved"}),
        ("raft", {"max_term": 3, "max_log": 2}, [347_389], {"proved"}),
        ("alternating_bit", {}, [240], {"proved"}),
        ("logical_clocks", {}, [724_274], {"proved", "bounded"}),
        ("retries", {}, [10], {"proved", "refuted"}),
        ("ring_buffer", {}, [15, 96, 96], {"proved", "refuted"}),
    ],
)
def test_protocols_are_searched_in_native_code(file, constants, states, verdicts):
    found = run(FOLDER / "protocols" / f"{file}.py", "check", constants)
    assert [(each.backend, each.states) for each in found.machines] == [("native", each) for each in states]
    assert {row.verdict for row in found.results} == verdicts
    assert all((row.verdict == "refuted") == row.expects_refutation for row in found.results)


def test_a_tie_between_requests_breaks_mutual_exclusion():
    [row, _] = run(FOLDER / "protocols" / "logical_clocks_faulty.py", "check").of_kind("invariant")
    assert (row.claim, row.verdict, len(row.counterexample.trace)) == ("exclusive", "refuted", 12)


@pytest.mark.parametrize(("workers", "states"), [(3, 80), (9, 2232)])
def test_symmetric_workers_are_counted_up_to_renaming(write, workers, states):
    text = (
        (FOLDER / "two_phase.py").read_text(encoding="utf-8").replace("lt=WORKERS)", "lt=WORKERS), Symmetric")
    )
    found = run(write(text, header="from ruleproof import Symmetric\n"), "check", {"workers": workers})
    assert (found.machines[0].states, {row.verdict for row in found.results}) == (states, {"proved"})
