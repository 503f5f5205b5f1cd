"""Arguments are drawn from the state only where that misses no call."""

import contextlib

import pytest

from tests.differential.machines.temporal import in_cpython

MACHINE = """
@dataclass(frozen=True)
class Ask:
    number: int
@dataclass(frozen=True)
class Tell:
    to: int
@dataclass(frozen=True)
class State:
    net: frozenset[Ask | Tell]
    queue: tuple[int, ...]
    pairs: frozenset[tuple[str, int]]
    table: dict[int, int]
    last: int | None = None
{definitions}
{contracts}
def take(s: State, x: {type}) -> State: return replace(s, last={number})
net = frozenset({{Ask(700), Ask(-9), Tell(50)}})
start = State(net, (40, 41, 40), frozenset({{("a", 30), ("b", 31)}}), {{50: 1}})
m = Machine(initial=start, operations=[take], final=lambda s: True, invariants=[lambda s: s.last != 1000])
"""


def machine(*conditions, of_type="int", definitions=""):
    """The conditions are checked in the order in which they are given."""
    return MACHINE.format(
        definitions=definitions,
        contracts="\n".join(f"@require(lambda s, x: {each})" for each in reversed(conditions)),
        type=of_type,
        number={"int": "x", "Nat": "x", "Ask": "x.number", "Tell": "x.to", "str": "len(x)"}[of_type],
    )


COMPLETE = {
    "a member of one class": (machine("x in s.net", of_type="Ask"), 2),
    "an item that occurs twice": (machine("x in s.queue"), 2),
    "an index": (machine("0 <= x < len(s.queue)"), 3),
    "bounds in two contracts": (machine("x > s.queue[0]", "s.queue[1] + 3 >= x"), 4),
    "one bound in the type": (machine("x < s.queue[0]", of_type="Nat"), 40),
    "a range": (machine("x in range(s.queue[0], 50, 4)"), 3),
    "a key": (machine("x in s.table"), 1),
    "a count in a bag": (machine("s.table.get(x, 0) > 0"), 1),
    "a field of a member": (machine("Ask(x) in s.net"), 2),
    "a part of a pair": (machine("('b', x) in s.pairs"), 1),
    "an equal value, behind its guard": (machine("s.queue and x == s.queue[0]"), 1),
    "a helper": (
        machine("has(s, x)", definitions="def has(t: State, y: int) -> bool: return y in t.queue"),
        2,
    ),
    "after a test that cannot raise": (machine("x.number > 0", "x in s.net", of_type="Ask"), 1),
}


@pytest.mark.parametrize("name", COMPLETE)
def test_a_search_of_drawn_arguments_is_complete(decided, name):
    text, calls = COMPLETE[name]
    found = decided(text, "check")
    with in_cpython():
        [slow] = decided(text, "check").machines
    [size] = found.machines
    assert (size.backend, size.complete, size.states, size.transitions) == (
        "native",
        True,
        1 + calls,
        calls * (1 + calls),
    )
    assert slow.transitions == size.transitions
    assert {row.verdict for row in found.results} == {"proved"}


BOX = """
class Everything:
    def __contains__(self, item): return True
    def __iter__(self): return iter(())
"""
INCOMPLETE = {
    "another way to be enabled": machine("x in s.queue or x == 1000"),
    "a range that is too wide": machine("0 <= x <= 25 * s.queue[0]"),
    "a count that may be zero": machine("s.table.get(x, 0) >= 0"),
    "only one bound": machine("x >= s.queue[0]"),
    "a class with its own `in`": machine("x in Everything()", definitions=BOX),
    "a bound that is no integer": machine(
        "0 <= x < Top()",
        definitions="class Top:\n    def __gt__(self, n): return True\n    def __add__(self, n): return 1",
    ),
    "a value that is only equal": machine("x in (1000.0,)"),
    "a part of a string": machine("x in 'a' * 1000", of_type="str"),
    "a source that needs the argument": machine("x in (x, 0)"),
    "a constructor that changes its argument": machine(
        "Less(x) in (Less(2000 - len(s.queue) - 997),)",
        definitions="@dataclass(frozen=True)\nclass Less:\n    n: int\n"
        "    def __post_init__(self): object.__setattr__(self, 'n', self.n - 999)",
    ),
    "a precondition that changes the state first": machine(
        "s.table.update({1000: 0}) is None", "x in s.table", "s.table.pop(1000) == 0"
    ),
}


@pytest.mark.parametrize("name", INCOMPLETE)
def test_nothing_is_proved_where_a_call_is_enabled_that_no_source_has(decided, name):
    assert decided(INCOMPLETE[name], "check", max_states=50).only("invariant").verdict != "proved"


def test_a_precondition_that_raises_before_the_bounds_is_refuted(decided):
    found = decided(machine("s.queue[x] > 0", "0 <= x < len(s.queue)"), "check")
    assert "IndexError" in found.of_kind("step")[1].counterexample.error


def test_a_step_is_not_proved_if_a_precondition_may_raise_on_what_is_not_drawn(decided):
    found = decided(machine("s.table[x.to] > 0", "x in s.net", of_type="Tell"), "check")
    step = found.of_kind("step")[1]
    assert (step.verdict, found.only("invariant").verdict) == ("bounded", "proved")
    assert step.reason == "a precondition may raise before `x in s.net`; icontract checks the lowest first"


def test_fairness_is_to_each_drawn_argument_wherever_it_stands_in_its_set(decided):
    found = decided(
        """
        Net = frozenset[tuple[int, str]]
        OLD, NEW = (900, "old"), (5, "new")
        @require(lambda net, message: message in net)
        def take(net: Net, message: tuple[int, str]) -> Net: return net - {message}
        def send(net: Net, kind: Literal["a", "b", "c"]) -> Net: return net | {(5, kind)}
        m = Machine(
            initial=frozenset({OLD}), operations=[take, send], fair=[take],
            properties=[eventually(lambda net: OLD not in net), refuted(eventually(lambda net: not net))],
        )
        """,
        "check",
    )
    assert [row.verdict for row in found.of_kind("property")] == ["proved", "refuted"]
    assert found.of_kind("property")[0].reason == (
        "under weak fairness of take; runs do not stutter: they go on while anything is enabled"
    )


def test_a_game_whose_arguments_cannot_be_listed_is_searched_by_its_moves(decided):
    found = decided(
        """
        Heaps = tuple[int, ...]
        @require(lambda heaps, left: len(left) == 2 and min(left) >= 0 and left != heaps)
        @require(lambda heaps, left: (left[:1] == heaps[:1] or left[1:] == heaps[1:]) and left <= heaps)
        def take(heaps: Heaps, left: Heaps) -> Heaps: return left
        def moves(heaps: Heaps):
            a, b = heaps
            return [Action(take, ((n, b),)) for n in range(a)] + [Action(take, ((a, n),)) for n in range(b)]
        m = Game(
            initial=(4, 5), operations=[take], moves=moves, players="ab", to_move=str, read_move=None,
            outcome=lambda heaps: None if any(heaps) else Outcome((), "over"), write_move=str,
            read_position=None, write_position=str, draw_text=str,
        )
        """,
        "check",
    )
    [size], row = found.machines, found.only("deadlock")
    assert (size.backend, size.states, row.verdict) == ("native", 30, "proved")
    assert "moves= offers every enabled call" in row.assumes


PAIRS = """
class Ask(NamedTuple):
    number: int
class Tell(NamedTuple):
    number: int
    {more}
Net = frozenset[Ask | Tell]
@require(lambda net, m: m in net)
def take(net: Net, m: Ask) -> Net: return net
m = Machine(initial=frozenset({{Tell(1)}}), operations=[take])
"""


@pytest.mark.parametrize("engine", [contextlib.nullcontext, in_cpython])
def test_named_tuples_stand_for_each_other_only_if_they_are_as_long(decided, engine):
    with engine():
        rows = [
            decided(PAIRS.format(more=more), "check").only("deadlock") for more in ("", "to: bool = True")
        ]
    assert [row.verdict for row in rows] == ["bounded", "refuted"]
