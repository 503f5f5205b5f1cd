"""Threads, and the limits of a search."""

import pytest

from ruleproof.engines.resources import Resources
from tests.engines.machines import DEPTH, STATES, TRANSITIONS, dials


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
