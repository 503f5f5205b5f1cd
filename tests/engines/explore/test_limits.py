"""Threads, and the limits of a search."""

import contextlib
import math

import pytest

import ruleproof
from ruleproof.budget import SECOND, Budget
from ruleproof.engines.explore import growing
from ruleproof.engines.explore.kernels.states import SHARDS
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.search import explore
from ruleproof.engines.explore.store import MOST_STATES, Program, Store
from ruleproof.engines.resources import Resources
from ruleproof.project.claims.machines import machine_claim
from tests.engines.explore.machines import DEPTH, STATES, TRANSITIONS, dials


@pytest.mark.parametrize("label", [1, 2**130])
def test_threads_find_every_state_once(decided, label):
    [machine] = decided(dials(label=label), "check", resources=Resources(threads=3)).machines
    assert (machine.states, machine.transitions, machine.depth) == (STATES, TRANSITIONS, DEPTH)


@pytest.mark.parametrize(
    ("invariant", "limits"),
    [("dials.at[1:5] != (3, 6, 5, 7)", {}), ("True", {"max_states": 100_001}), ("True", {"max_depth": 20})],
)
def test_nothing_depends_on_the_threads_even_where_a_search_stops_early(decided, invariant, limits):
    runs = [
        decided(dials(invariant), "check", resources=Resources(threads=count), **limits)
        for count in (1, 2, 5)
    ]
    found = [(run.machines, [(row.verdict, row.counterexample) for row in run.results]) for run in runs]
    assert found[0] == found[1] == found[2] and not runs[0].machines[0].complete
    assert runs[0].machines[0].states == limits.get("max_states", runs[0].machines[0].states)


def test_a_trace_through_wide_levels_is_the_shortest(decided):
    row = decided(dials("dials.at[1:5] != (3, 6, 5, 7)"), "check", resources=Resources(threads=2)).only(
        "invariant"
    )
    assert len(row.counterexample.trace) == 21


def test_running_out_of_memory_is_unknown_and_says_how_far_it_came(cli, write):
    done = cli("check", write(dials()), "--max-memory", "2M", "--format", "json")
    [machine], row = done.json["machines"], done.json["results"][-1]
    assert (done.returncode, row["verdict"], machine["complete"]) == (3, "unknown", False)
    assert (
        f"out of memory at {machine['states']:,} states" in row["reason"] and 0 < machine["states"] < STATES
    )


def test_running_out_of_time_is_unknown_and_says_how_far_it_came(cli, write):
    text = (
        "Huge = Annotated[int, Interval(ge=0, le=2**60)]\ndef up(n: Huge) -> Huge: return min(n + 1, 2**60)\n"
    )
    done = cli(
        "check", write(text + "m = Machine(initial=0, operations=[up])"), "--timeout", 3, "--format", "json"
    )
    assert done.returncode == 3 and "stopped at" in done.json["results"][-1]["reason"]


@pytest.mark.parametrize("size", ["0", "-1", "lots", "1 GBs"])
def test_a_bad_size_is_refused(cli, write, size):
    done = cli("check", write(dials()), f"--max-memory={size}")
    assert done.returncode == 2 and "--max-memory takes a size" in done.stderr


def searched(write, text, steps, threads=1):
    claim = machine_claim(ruleproof.load(write(text)).m)
    request = Request(claim, claim.steps, Budget(steps=steps), resources=Resources(threads))
    return explore(request)


def test_a_budget_ends_a_search_at_the_same_state_on_any_number_of_threads(write):
    text = dials().replace("< 7", "< 9").replace("ge=0, lt=6", "ge=0, lt=7").replace("6, 6", "7, 7")
    first, second = (searched(write, text.replace("* 6", "* 7"), SECOND, threads) for threads in (1, 3))
    assert first.exploration == second.exploration and first.exploration.backend == "native"
    assert 0 < first.exploration.states < 10**7
    assert all("--effort" in each.reason for each in first.findings.values())


def test_a_machine_of_an_infinite_type_is_searched_in_cpython_if_compiling_costs_too_much(write, monkeypatch):
    text = (
        "@require(lambda items: len(items) < 3)\n"
        "def push(items: tuple[Digit, ...]) -> tuple[Digit, ...]: return (*items, 1)\n"
        "m = Machine(initial=(), operations=[push])"
    )
    compiled = searched(write, text, math.inf).exploration
    monkeypatch.setattr(growing, "_STEPS_FOR_AN_INFINITE_TYPE", 1)
    interpreted = searched(write, text, math.inf).exploration
    assert (compiled.backend, interpreted.backend) == ("native", "python")
    assert compiled.states == interpreted.states == 4


@pytest.mark.parametrize("label", [1, 2**130])
@pytest.mark.parametrize("shards", [range(SHARDS), range(21, 42), range(63, 64)], ids=str)
def test_a_growing_table_keeps_the_states_of_its_shards_and_no_others(label, shards):
    words = 1 + label.bit_length() // 64
    text = "define i64 @expand(ptr %state, ptr %buffer, ptr %control) {\nret i64 0\n}"
    states = [(2 * at + 1).to_bytes(8 * words, "little") for at in range(40_000)]
    with contextlib.closing(Store(Program(text, words, 1, 1, 0, 1), Resources(3), 1, shards)) as store:
        store.offer(b"".join(state + bytes(8) for state in states))
        own, size = store.entries(shards), 8 * words + 8
        for end in [*(size * 3**power for power in range(11)), len(own)]:
            store.offer(own[:end])
            store.absorb(MOST_STATES)
            assert store.progress().states == len(own[:end]) // size
        kept = {store.state(at) for at in range(store.progress().states)}
    assert kept == {own[at : at + 8 * words] for at in range(0, len(own), size)} and store.search.bits > 8
