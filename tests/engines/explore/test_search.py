import pytest

from ruleproof.declarations.sources import Place
from ruleproof.engines.explore import search
from ruleproof.symbolic.state.events import UnmodelledPath

COUNTER = """
@require(lambda n: n < 5)
def up(n: Digit) -> Digit: return n + 1
"""
MACHINES = {
    "a queue that outgrows its first room": (
        """
        @require(lambda queue: len(queue) < 6)
        def push(queue: tuple[bool, ...], item: bool) -> tuple[bool, ...]: return (*queue, item)
        @require(lambda queue: queue)
        def pop(queue: tuple[bool, ...]) -> tuple[tuple[bool, ...], bool]: return queue[1:], queue[0]
        m = Machine(initial=(), operations=[push, pop])
        """,
        127,
    ),
    "integers beyond a machine word": (
        """
        def grow(n: int) -> int: return -3 * n if abs(n) < 2**100 else 1
        m = Machine(initial=1, operations=[grow])
        """,
        65,
    ),
    "a mutable object": (
        """
        @invariant(lambda self: len(self.held) <= 2)
        class Rack:
            held: set[Tiny]
            def __init__(self) -> None: self.held = set()
            @require(lambda self: len(self.held) < 2)
            def put(self, item: Tiny) -> None: self.held.add(item)
            def clear(self) -> int:
                self.held.clear()
                return 0
        m = Machine(initial=Rack(), operations=[Rack.put, Rack.clear])
        """,
        7,
    ),
    "unions, partial maps and several starts": (
        """
        class Busy(NamedTuple):
            job: Digit
        @dataclass(frozen=True)
        class State:
            slots: Map[Tiny, Busy | bool | None]
        def put(s: State, at: Tiny, what: bool | None) -> State: return State(s.slots | {at: what})
        def drop(s: State, at: Tiny) -> State: return State(s.slots.without({at}))
        m = Machine(initial=[State(Map({})), State(Map({0: Busy(7)}))], operations=[put, drop])
        """,
        80,
    ),
    "arguments as run-time values": (
        """
        Square = Annotated[int, Interval(ge=0, lt=40)]
        PAIRS = tuple(itertools.product(range(40), repeat=2))
        def joins(a: Square, b: Square) -> bool: return (a * a + b) % 7 == 3
        @require(lambda at, to, via: joins(at, via) and joins(via, to))
        def hop(at: Square, to: Square, via: Square) -> Square: return to
        def has_exit(at: Square) -> bool: return any(joins(at, a) and joins(a, b) for a, b in PAIRS)
        m = Machine(initial=0, operations=[hop], invariants=[has_exit])
        """,
        12,
    ),
    "a loop over a set, and a precondition that makes a parameter finite": (
        """
        @require(lambda coin: 1 <= coin <= 5)
        def toggle(coins: frozenset[Digit], coin: int) -> frozenset[Digit]:
            total = 0
            for each in coins:
                total += each
            return coins ^ {coin} if total < 9 else frozenset()
        m = Machine(initial=frozenset(), operations=[toggle])
        """,
        30,
    ),
}


@pytest.mark.parametrize("name", MACHINES)
def test_native_code_and_cpython_find_the_same_states(decided, monkeypatch, name):
    text, states = MACHINES[name]
    found = decided(text, "check")
    monkeypatch.setattr(search, "natively", lambda *_: UnmodelledPath("switched off", Place("", 0)))
    [native], [plain] = found.machines, decided(text, "check").machines
    assert (native.backend, plain.backend, native.states) == ("native", "python", states)
    assert (native.states, native.fired, native.depth) == (plain.states, plain.fired, plain.depth)
    assert {row.verdict for row in found.results} == {"proved"}


def test_a_state_with_nothing_enabled_is_a_deadlock_unless_it_is_final(decided):
    row = decided(COUNTER + "m = Machine(initial=0, operations=[up])", "check").only("deadlock")
    assert (row.verdict, [step.state for step in row.counterexample.trace]) == ("refuted", list("12345"))
    final = decided(COUNTER + "m = Machine(initial=0, operations=[up], final=lambda n: n == 5)", "check")
    assert final.only("deadlock").verdict == "proved"


def test_a_call_that_fails_is_the_last_step_and_leaves_the_rest_unknown(decided):
    found = decided("def up(n: Tiny) -> Tiny: return n + 1\nm = Machine(initial=0, operations=[up])", "check")
    row = found.of_kind("step")[1]
    assert (row.verdict, [step.state for step in row.counterexample.trace]) == ("refuted", ["1", "2", None])
    assert found.only("deadlock").verdict == "unknown"


def test_an_initial_state_outside_its_type_is_refuted(decided):
    row = decided(COUNTER + "m = Machine(initial=10, operations=[up])", "check").results[0]
    assert (row.verdict, row.counterexample.trace) == ("refuted", ())


@pytest.mark.parametrize(("limit", "states"), [({"max_depth": 2}, 3), ({"max_states": 4}, 4)])
def test_a_limit_makes_the_verdict_bounded(decided, limit, states):
    found = decided(
        COUNTER + "m = Machine(initial=0, operations=[up], properties=[reachable(lambda n: n == 5)])",
        "check",
        **limit,
    )
    assert [(each.states, each.complete) for each in found.machines] == [(states, False)]
    assert (found.only("deadlock").verdict, found.only("property").verdict) == ("bounded", "unknown")


def test_a_limit_that_is_never_met_does_not_weaken_the_verdict(decided):
    text = COUNTER + "m = Machine(initial=0, operations=[up], final=lambda n: True)"
    assert {row.verdict for row in decided(text, "check", max_depth=5, max_states=6).results} == {"proved"}


def test_the_search_goes_on_past_what_is_meant_to_fail(decided):
    text = """
def hits(n: Digit, goal: Tiny) -> bool: return n == goal
m = Machine(
    initial=0, operations=[up], final=lambda n: True, invariants=[refuted(lambda n: n < 2), lambda n: n < 6],
    properties=[reachable(hits), reachable(lambda n: n == 7)], measure=lambda n: 5 - n,
)"""
    found = decided(COUNTER + text, "check")
    assert [row.verdict for row in found.of_kind("invariant")] == ["refuted", "proved"]
    assert [row.verdict for row in found.of_kind("property")] == ["proved", "refuted", "proved"]


@pytest.mark.parametrize("measure", ["3", "3 - n"])
@pytest.mark.parametrize("command", ["check", "prove"])
def test_a_measure_must_fall_and_stay_natural(decided, command, measure):
    text = COUNTER + f"m = Machine(initial=0, operations=[up], measure=lambda n: {measure})"
    assert decided(text, command).only("property").verdict == "refuted"


def test_an_operation_that_never_fires_is_reported(decided):
    text = "@require(lambda n: n > 7)\ndef reset(n: Digit) -> Digit: return 0\n"
    found = decided(COUNTER + text + "m = Machine(initial=0, operations=[up, reset], final=bool)", "check")
    assert found.of_kind("step")[2].reason == "it never fires"


def test_code_that_cannot_be_compiled_is_searched_in_cpython_and_only_bounded(decided):
    found = decided(
        "import zlib\ndef mix(n: Digit) -> Digit: return zlib.crc32(bytes([n])) % 10\n"
        "m = Machine(initial=0, operations=[mix])",
        "check",
    )
    [machine] = found.machines
    assert machine.backend == "python" and "sample.py:11" in machine.reason
    assert found.only("deadlock").verdict == "bounded" and "determinism" in found.only("deadlock").reason


def test_a_parameter_that_was_cut_short_gives_no_proof_and_no_false_deadlock(decided):
    text = "@require(lambda amount: amount > 100)\ndef pay(paid: bool, amount: int) -> bool: return True\n"
    found = decided(
        text + "m = Machine(initial=False, operations=[pay], invariants=[lambda paid: not paid])", "check"
    )
    assert found.only("deadlock").verdict != "refuted" and found.only("invariant").verdict != "proved"


def test_a_run_that_ends_with_its_goal_unmet_is_a_counterexample(decided):
    text = (
        COUNTER
        + "m = Machine(initial=0, operations=[up], final=bool, properties=[eventually(lambda n: n == 9)])"
    )
    assert decided(text, "check").only("property").verdict == "refuted"


def test_a_method_that_changes_self_moves_the_machine_whatever_it_returns(decided):
    text = """
        @dataclass
        class Pile:
            n: Digit
            @require(lambda self: self.n > 0)
            def split_off(self) -> "Pile":
                self.n -= 1
                return Pile(1)
        m = Machine(initial=Pile(3), operations=[Pile.split_off], invariants=[lambda pile: pile.n > 0])
    """
    assert len(decided(text, "check").only("invariant").counterexample.trace) == 3


@pytest.mark.parametrize(
    ("state", "initial", "after", "invariant"),
    [
        ("Digit", "1", "True", "type(s) is int"),
        ("dict[Tiny, bool]", "{0: True, 1: True}", "dict(reversed(s.items()))", "list(s) == [0, 1]"),
    ],
)
def test_states_that_are_equal_and_not_alike_are_kept_apart(decided, state, initial, after, invariant):
    text = f"def go(s: {state}) -> {state}: return {after}\n"
    text += f"m = Machine(initial={initial}, operations=[go], invariants=[lambda s: {invariant}])"
    assert decided(text, "check").only("invariant").verdict == "refuted"


@pytest.mark.parametrize(("bound", "verdict"), [("5", "proved"), ("6", "refuted")])
def test_final_holds_for_each_value_of_a_further_parameter(decided, bound, verdict):
    text = f"def is_done(n: Digit, slack: Tiny) -> bool: return n + slack >= {bound}\n"
    found = decided(COUNTER + text + "m = Machine(initial=0, operations=[up], final=is_done)", "verify")
    assert found.only("deadlock").verdict == verdict
    assert (found.only("stateful").verdict == "refuted") == (verdict == "refuted")


def test_a_predicate_that_raises_is_not_refuted_as_it_was_meant_to_be(decided):
    text = COUNTER + "m = Machine(initial=0, operations=[up], invariants=[refuted(lambda n: n.typo)])"
    row = decided(text, "check").only("invariant")
    assert (row.verdict, row.expects_refutation) == ("refuted", False)


def test_a_division_that_needs_between_65_and_128_bits_is_exact(cli, write):
    text = """
        Wide = Annotated[int, Interval(ge=0, le=2**64 - 1)]
        def mix(n: Wide) -> Wide: return (n * 2**40 + 12345) // (n % 1000 + 2**41) + (n * 2**40) % (n + 7) % 3
        m = Machine(initial=2**64 - 1, operations=[mix], invariants=[lambda n: n > 2**30])
    """
    rows = cli("check", write(text), "--format", "json").json["results"]
    assert [row["verdict"] for row in rows if row["kind"] == "invariant"] == ["refuted"]
