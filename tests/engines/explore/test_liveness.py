"""Liveness, against a search of every set of states that a run could go round."""

import itertools
import json
import random

import pytest

from ruleproof.declarations.sources import Place
from ruleproof.engines.explore import search
from ruleproof.symbolic.state.events import UnmodelledPath

STATES, MOVES = range(5), range(6)
"""Two moves are not fair, two weakly and two strongly."""

SPEC = """
State = Annotated[int, Interval(ge=0, lt=5)]
NEXT = {table}
@require(lambda s, side: NEXT[s][0 + side] is not None)
def free(s: State, side: bool) -> State: return NEXT[s][0 + side]
@require(lambda s, side: NEXT[s][2 + side] is not None)
def weak(s: State, side: bool) -> State: return NEXT[s][2 + side]
@require(lambda s, side: NEXT[s][4 + side] is not None)
def strong(s: State, side: bool) -> State: return NEXT[s][4 + side]
def cause(s: State) -> bool: return s in {causes}
def effect(s: State) -> bool: return s in {effects}
m = Machine(
    initial=0, operations=[free, weak, strong], fair=[weak], strongly_fair=[strong], final=lambda s: True,
    properties=[eventually(effect), infinitely_often(effect), leads_to(cause, effect)],
)
"""


def reached(table, sources, within):
    found = set(sources) & set(within)
    for _ in STATES:
        found |= {each for state in found for each in table[state] if each in within}
    return found


def is_a_fair_end(table, states):
    """Whether a fair run can stay in just these states."""
    if len(states) == 1 and all(each is None for each in table[states[0]]):
        return True
    if any(reached(table, table[state], states) != set(states) for state in states):
        return False
    waiting = [move for move in MOVES if all(table[state][move] not in states for state in states)]
    enabled = {move: [table[state][move] is not None for state in states] for move in waiting}
    return not any((all if move < 4 else any)(enabled[move]) for move in waiting if move >= 2)


def verdict(table, sources, effects):
    waiting = sorted(reached(table, sources, set(STATES) - set(effects)))
    subsets = (each for size in STATES for each in itertools.combinations(waiting, size + 1))
    return "refuted" if any(is_a_fair_end(table, each) for each in subsets) else "proved"


@pytest.mark.parametrize("seed", range(60))
def test_a_random_machine_gets_the_verdicts_of_enumeration(decided, monkeypatch, seed):
    chance = random.Random(seed)
    table = tuple(
        tuple(chance.choice(STATES) if chance.random() < 0.45 else None for _ in MOVES) for _ in STATES
    )
    causes, effects = (
        tuple(chance.sample(STATES, 2)),
        tuple(chance.sample(STATES[1:], chance.choice([1, 1, 2]))),
    )
    everywhere = reached(table, [0], STATES)
    expected = [verdict(table, each, effects) for each in ([0], everywhere, everywhere & set(causes))]
    expected[2] = expected[2] if everywhere & set(causes) else "vacuous"
    if seed % 4 == 0:
        monkeypatch.setattr(search, "natively", lambda *_: UnmodelledPath("switched off", Place("", 0)))
        expected = [{"proved": "bounded", "vacuous": "unknown"}.get(each, each) for each in expected]
    found = decided(SPEC.format(table=table, causes=causes, effects=effects), "check")
    assert [row.verdict for row in found.of_kind("property")] == expected


CLOCK = """
def tick(n: Digit) -> Digit: return n + 1 if n < 9 else 7
def is_at(n: Digit, goal: Digit) -> bool: return n == goal
m = Machine(initial=0, operations=[tick], properties=[{}])
"""


def test_a_lasso_says_where_its_cycle_starts_and_for_which_value(decided):
    example = decided(CLOCK.format("infinitely_often(is_at)"), "check").only("property").counterexample
    assert (example.loop, len(example.trace), example.arguments) == (7, 10, {"goal": "0"})
    assert example.trace[-1].state == example.trace[example.loop - 1].state


@pytest.mark.parametrize("limit", [{"max_depth": 8}, {"max_states": 9}])
@pytest.mark.parametrize("goal", ["is_at", "lambda n: False"])
def test_a_search_that_is_cut_short_proves_no_liveness(decided, limit, goal):
    assert (
        decided(CLOCK.format(f"eventually({goal})"), "check", **limit).only("property").verdict == "unknown"
    )


def test_a_lasso_within_a_cut_search_counts(decided):
    text = """
        def step(n: int, by: bool) -> int: return n + by
        m = Machine(initial=0, operations=[step], properties=[eventually(lambda n: n > 3)], fair={})
    """
    assert decided(text.format("[]"), "check", max_states=3).only("property").verdict == "refuted"
    assert decided(text.format("[step]"), "check", max_states=3).only("property").verdict == "unknown"


def test_a_call_that_was_not_tried_makes_no_false_lasso(decided):
    text = """
        def wait(paid: bool) -> bool: return paid
        @require(lambda amount: amount * amount > 100)
        def pay(paid: bool, amount: int) -> bool: return True
        m = Machine(initial=False, operations=[wait, pay], fair=[pay],
                    properties=[eventually(lambda paid: paid)])
    """
    assert decided(text, "check").only("property").verdict == "unknown"


def test_a_predicate_that_raises_is_refuted_without_a_loop(decided):
    row = decided(CLOCK.format("leads_to(lambda n: 1 // (n - 2), lambda n: True)"), "check").only("property")
    assert (row.verdict, len(row.counterexample.trace), row.counterexample.loop) == ("refuted", 2, None)


def test_parameters_that_cannot_be_matched_by_name_are_refused(decided):
    text = "def was_at(n: Digit, start: Digit) -> bool: return n == start\n" + CLOCK.format(
        "leads_to(was_at, is_at)"
    )
    found = decided(text, "check")
    assert (found.only("property").verdict, found.only("deadlock").verdict) == ("unsupported", "proved")


def test_a_saved_lasso_fails_until_it_is_unfair(cli, write):
    text = "def stay(on: bool) -> bool: return on\ndef start(on: bool) -> bool: return True\n"
    text += "m = Machine(initial=False, operations=[stay, start], fair={},\n"
    text += "            properties=[eventually(lambda on: on)])"
    rows = cli("check", write(text.format("[]")), "--format", "json").json["results"]
    [saved] = [row["counterexample"]["saved"] for row in rows if row["counterexample"]]
    again = cli("replay", saved, "--format", "itf")
    assert again.returncode == 1 and json.loads(again.stdout)["loop"] == 0
    write(text.format("[start]"))
    assert "not fair to start" in cli("replay", saved).stdout


def test_azul_need_not_end(cli):
    rows = cli("check", "azul", "--format", "json").json["results"]
    [row] = [row for row in rows if row["kind"] == "property"]
    assert (row["verdict"], row["expected"]) == ("refuted", "refuted") and row["counterexample"][
        "loop"
    ] is not None


def test_a_fault_that_is_caught_stays_caught_where_it_makes_another_claim_vacuous(decided):
    text = CLOCK.format("eventually(lambda n: n == 9), leads_to(lambda n: n == 2, lambda n: n == 9)")
    text += "@fault(replaces=tick, breaks=[m])\ndef stuck(n: Digit) -> Digit: return n"
    assert decided(text, "check").verdicts["stuck"] == "refuted"
