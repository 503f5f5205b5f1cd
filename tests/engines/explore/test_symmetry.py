import itertools
import math
from collections import Counter

import pytest

from ruleproof import RuleproofError
from ruleproof.engines.explore import following, symmetry
from tests.differential.machines.symmetric import compare

LOCKS = """
Worker = Annotated[int, Interval(ge=0, lt=4), Symmetric]
@dataclass(frozen=True)
class State:
    steps: dict[Worker, Tiny]
@require(lambda s, w: s.steps[w] < 2 and {guard})
def work(s: State, w: Worker) -> State: return State(s.steps | {{w: s.steps[w] + 1}})
def done(s: State, w: Worker) -> bool: return s.steps[w] == 2
start = State({{0: 0, 1: 0, 2: 0, 3: {last}}})
m = Machine(initial=start, operations=[work], final=lambda s: True, {further})
"""


def searched(decided, guard=True, last=0, further=""):
    found = decided(LOCKS.format(guard=guard, last=last, further=further), "check")
    return found, found.machines[0].states, found.machines[0].notes[0]


def test_one_state_stands_for_all_its_renamings(decided):
    _, states, note = searched(decided, "any(s.steps[v] < 2 for v in range(4))")
    assert (states, note) == (math.comb(4 + 2, 2), "states are counted up to the renaming of {0, 1, …, 3}")


def test_a_trace_is_a_run_from_the_real_initial_state(decided):
    found, _, note = searched(decided, last=1, further="invariants=[lambda s: sum(s.steps.values()) < 7]")
    example = found.only("invariant").counterexample
    assert "renaming" in note
    assert (example.initial, len(example.trace)) == ("State(steps={0: 0, 1: 0, 2: 0, 3: 1})", 6)


@pytest.mark.parametrize(
    ("guard", "further", "states", "why"),
    [
        ("w != 3", "", 27, "work tells the symmetric values apart"),
        (
            "s.steps[(w + 1) % 4] >= 0 and s.steps[(w + 1) % 4] != 1",
            "",
            80,
            "work tells the symmetric values apart",
        ),
        (
            True,
            "invariants=[lambda s: s.steps[0] <= 2 + s.steps[1], refuted(lambda s: s.steps[2] < 2)]",
            81,
            "tells",
        ),
        (True, "constraint=lambda s: s.steps[0] < 1", 27, "tells the symmetric values apart"),
        (True, "properties=[refuted(each_step(lambda a, b: a.steps[1] == b.steps[1]))]", 81, "tells"),
        (True, "properties=[eventually(done)]", 81, "it is not sound for eventually(done)"),
        (True, "properties=[reachable(done)]", 81, "it is not sound for reachable(done)"),
    ],
)
def test_a_symmetry_that_is_not_shown_to_be_sound_is_not_used(decided, guard, further, states, why):
    _, count, note = searched(decided, guard, further=further)
    assert count == states
    assert note.startswith("symmetry is not used: ")
    assert why in note


def test_code_that_fails_only_on_a_renaming_of_the_stored_state_is_refuted(decided):
    text = """
        Worker = Annotated[Literal["a", "b"], Symmetric]
        @require(lambda ready: not ready)
        def pick(ready: frozenset[Worker], w: Worker) -> frozenset[Worker]: return frozenset({{w}})
        def is_fine(ready: frozenset[Worker]) -> bool: return 1 // (ready != {{{!r}}}) == 1
        m = Machine(initial=frozenset(), operations=[pick], invariants=[is_fine], final=lambda ready: True)
        """
    assert [decided(text.format(each), "check").only("invariant").verdict for each in "ab"] == ["refuted"] * 2


@pytest.mark.parametrize(
    ("kinds", "usual", "rare"),
    [
        ("A | B", "A(0)", "B(0)"),
        ("list[bool] | tuple[bool, ...]", "[]", "()"),
        ("frozenset[A | B]", *(f"frozenset({{{each}(0)}})" for each in "AB")),
    ],
)
def test_successors_that_are_only_equal_are_not_the_same(decided, kinds, usual, rare):
    text = f"""
        Worker = Annotated[Literal["a", "b"], Symmetric]
        class A(NamedTuple): n: int
        class B(NamedTuple): n: int
        State = tuple[Worker | None, {kinds}]
        def go(s: State, w: Worker) -> State: return w, {rare} if w == "b" else {usual}
        m = Machine(initial=(None, {usual}), operations=[go])
        """
    assert decided(text, "check").machines[0].notes[0].startswith("symmetry is not used")


def test_only_a_type_of_plain_values_can_be_symmetric(decided):
    with pytest.raises(
        RuleproofError, match="Symmetric marks a range of integers, an Enum or a Literal, not str"
    ):
        decided(
            "def f(s: Annotated[str, Symmetric]): return s\nm = Machine(initial='', operations=[f])", "check"
        )


@pytest.mark.parametrize("sizes", [[2], [3], [5], [3, 2], [2, 2, 3]])
def test_the_tour_meets_every_permutation_once(sizes):
    places = [
        first + at
        for first, size in zip(itertools.accumulate([0, *sizes]), sizes, strict=False)
        for at in range(size - 1)
    ]
    order = list(range(sum(sizes)))
    seen = [tuple(order)]
    for at in map(places.__getitem__, symmetry._tour(sizes)):
        order[at : at + 2] = order[at + 1], order[at]
        seen.append(tuple(order))
    assert len(seen) == len(set(seen)) == math.prod(map(math.factorial, sizes))


def test_random_protocols_agree_with_a_naive_checker(tmp_path):
    assert [fault for seed in range(3) for fault in compare(seed, tmp_path, Counter())] == []


def test_the_comparison_notices_a_symmetry_that_is_taken_on_trust(tmp_path, monkeypatch):
    monkeypatch.setattr(following, "require_equivariance", lambda *_: set())
    assert compare(44, tmp_path, Counter())
