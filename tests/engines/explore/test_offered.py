"""A search through `moves=` finds the same with compiled steps as in CPython alone."""

import math

import pytest

from ruleproof.engines.explore import interpreted, offered
from tests.conftest import run

GAME = """
from collections.abc import Iterator
Size = Annotated[int, Interval(ge=0, le=199)]
@invariant(lambda self: {invariant})
@dataclass(frozen=True)
class Heaps:
    sizes: tuple[{field}, ...]
    seen: frozenset[Nat] = frozenset()
@require(lambda n: {helper})
def same(n: {parameter}) -> {result}: return n
def each(sizes: tuple[int, ...]) -> Iterator[{item}]:
    def inner(n: {nested}) -> int: return same(n)
    yield from map(inner, sizes)
@require(lambda heaps, sizes: {precondition})
@ensure(lambda result: {postcondition})
def take(heaps: Heaps, sizes: tuple[Size, Size]) -> Heaps:
    {statement}
    return Heaps(tuple(each(sizes)), heaps.seen | {{sizes[0]}})
def moves(heaps: Heaps):
    a, b = heaps.sizes
    return [Action(take, (row,)) for row in ((a + 1, b), (a, b + 1), (a + 2, b)) if {offered}]
m = Game(
    initial=Heaps((0, 0)), operations=[take], moves=moves, players="ab", to_move=str, read_move=None,
    outcome=lambda heaps: None, write_move=str, read_position=None, write_position=str, draw_text=str,
    invariants=[lambda heaps: {always}], max_depth=5,
)
"""
RIGHT = dict.fromkeys(["field", "parameter", "result", "item", "nested"], "int") | {
    "invariant": "len(self.sizes) == 2",
    "helper": "n >= 0",
    "precondition": "sizes != heaps.sizes",
    "postcondition": "result.seen",
    "statement": "pass",
    "offered": "True",
    "always": "sum(heaps.sizes) < 99",
}
SMALL = "Annotated[int, Interval(le=6)]"
WRONG = dict.fromkeys(["field", "parameter", "result", "item", "nested"], SMALL) | {
    "invariant": "self.sizes != (5, 1)",
    "helper": "n != 7",
    "postcondition": "7 not in result.seen",
    "statement": "for n in range(2): decreases(1 if sizes[0] == 7 else 5 - n)",
    "always": "heaps.sizes != (5, 1)",
}


@pytest.fixture
def checked(write, monkeypatch):
    def checked(changes, is_compiled):
        monkeypatch.setattr(interpreted, "_STEPS_BEFORE_COMPILING", 0 if is_compiled else math.inf)
        found = run(write(GAME.format_map(RIGHT | changes)), "check")
        [size] = found.machines
        assert is_compiled or size.backend == "python"
        rows = [(row.claim, row.verdict, row.counterexample) for row in found.results]
        return size.backend, (rows, size.states, size.transitions, size.depth)

    return checked


@pytest.mark.parametrize("place", WRONG)
def test_each_check_of_the_monitor_fails_as_it_does_in_cpython(checked, place):
    changes = {place: WRONG[place]}
    (backend, found), (_, expected) = checked(changes, True), checked(changes, False)
    assert found == expected and "refuted" in [verdict for _, verdict, _ in found[0]]
    assert backend == ("python" if place == "statement" else "native")


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"precondition": "sizes != (3, 1)"},
        {"offered": "a != 3"},
        {"statement": "sizes[0] == 4 and str(4)"},
    ],
)
def test_the_same_states_are_reached_and_nothing_is_proved(checked, changes):
    assert checked(changes, True) == ("native", found := checked(changes, False)[1])
    assert "proved" not in [verdict for _, verdict, _ in found[0][1:]]


def test_a_step_on_which_cpython_disagrees_gives_no_verdict(write, monkeypatch):
    def wrong(code, arguments, right=offered.Compiled.items_on_flat):
        first, _, second, after, *rest = right(code, arguments)
        return [first, after, second, after, *rest]

    monkeypatch.setattr(interpreted, "_STEPS_BEFORE_COMPILING", 0)
    monkeypatch.setattr(offered.Compiled, "items_on_flat", wrong)
    row = run(write(GAME.format_map(RIGHT)), "check").only("deadlock")
    assert row.verdict == "unsupported" and "disagree" in row.reason
