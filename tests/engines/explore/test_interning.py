"""States with collections of unbounded values are compiled, and are still told apart exactly."""

import threading
from random import Random

import pytest

from ruleproof.engines.explore import pools
from ruleproof.engines.explore.kernels.memory import Array, Words
from ruleproof.engines.resources import Resources
from tests.differential.machines.temporal import in_cpython

GOSSIP = """
@dataclass(frozen=True)
class Rumor:
    source: int
    known: frozenset[int]
@dataclass(frozen=True)
class State:
    knows: dict[int, frozenset[int]]
    net: frozenset[Rumor]
@require(lambda s, p: p in s.knows and len(s.net) < {room})
def tell(s: State, p: int) -> State: return replace(s, net=s.net | {{Rumor(p, s.knows[p])}})
@require(lambda s, p, r: r in s.net and p in s.knows and p != r.source)
def hear(s: State, p: int, r: Rumor) -> State:
    return State(s.knows | {{p: s.knows[p] | r.known}}, s.net - {{r}})
start = State({{p: frozenset({{100 * p}}) for p in range(3)}}, frozenset())
m = Machine(initial=start, operations=[tell, hear], invariants=[{invariant}])
"""
MACHINES = {
    "sets inside the messages in a set": (GOSSIP.format(room=1, invariant=""), 248),
    "a mapping whose keys come and go": (
        """
        @dataclass(frozen=True)
        class State:
            store: Map[int, tuple[int, str]]
            key: int
        @require(lambda s: s.key < 1003)
        def put(s: State, text: Literal["a", "b"]) -> State:
            return State(s.store | {s.key: (2 * s.key, text)}, s.key + 1)
        @require(lambda s, key: key in s.store)
        def drop(s: State, key: int) -> State: return State(s.store.without({key}), s.key)
        m = Machine(initial=State(Map(), 1000), operations=[put, drop], final=lambda s: not s.store)
        """,
        40,
    ),
    "lists that change inside a dict that grows": (
        """
        @dataclass
        class State:
            seen: dict[int, list[int]] = field(default_factory=dict)
            time: int = 0
            @require(lambda self: self.time < 3)
            def note(self, is_odd: bool) -> None:
                self.seen.setdefault(self.time // 2 * 500 + is_odd, []).append(self.time)
                self.time += 1
        m = Machine(initial=State(), operations=[State.note], final=lambda s: s.time == 3)
        """,
        15,
    ),
    "a set that outgrows its first room": (
        """
        @require(lambda pairs: len(pairs) < 10)
        def add(pairs: frozenset[tuple[int, str]]) -> frozenset[tuple[int, str]]:
            return pairs | {(len(pairs), "x")}
        m = Machine(initial=frozenset(), operations=[add], final=lambda pairs: len(pairs) == 10)
        """,
        11,
    ),
    "a set whose one member is all zeros, beside the empty set": (
        """
        Item = tuple[Annotated[int, Interval(ge=0)], bool]
        def flip(items: frozenset[Item], on: bool) -> frozenset[Item]: return items ^ {(0, on)}
        m = Machine(initial=frozenset(), operations=[flip])
        """,
        4,
    ),
    "a queue of wide records": (
        """
        Queue = tuple[tuple[int, tuple[int, ...]], ...]
        @require(lambda queue: len(queue) < 5)
        def push(queue: Queue) -> Queue: return (*queue, (len(queue), (7,) * (len(queue) % 3)))
        @require(lambda queue: queue)
        def pop(queue: Queue) -> Queue: return queue[1:]
        m = Machine(initial=(), operations=[push, pop])
        """,
        132,
    ),
    "a member that is interned itself, and is drawn": (
        """
        @require(lambda logs, log: log in logs and len(log) < 11)
        def grow(logs: frozenset[tuple[int, ...]], log: tuple[int, ...]) -> frozenset[tuple[int, ...]]:
            return frozenset({(*log, 1)})
        m = Machine(initial=frozenset({(1,) * 9}), operations=[grow], final=lambda logs: (1,) * 11 in logs)
        """,
        3,
    ),
    "a dict that keeps its keys and their order": (
        """
        def bump(votes: dict[str, int]) -> dict[str, int]:
            least = min(votes, key=lambda name: votes[name])
            return votes | {least: (votes[least] + 1) % 3}
        m = Machine(initial={"b": 0, "a": 0}, operations=[bump])
        """,
        7,
    ),
    "a dict and a tuple that turn out not to keep their keys and length": (
        """
        State = tuple[dict[str, int], tuple[int, ...]]
        @require(lambda s: s[1])
        def step(s: State) -> State: return ({"z": 1} if len(s[1]) == 2 else s[0]), s[1][1:]
        m = Machine(initial=({"a": 0}, (1, 2, 3)), operations=[step], final=lambda s: "z" in s[0])
        """,
        4,
    ),
}


@pytest.mark.parametrize("name", MACHINES)
def test_native_code_and_cpython_find_the_same_states(decided, name):
    text, states = MACHINES[name]
    found = decided(text, "check")
    with in_cpython():
        [slow] = decided(text, "check").machines
    [size] = found.machines
    assert (size.backend, size.states, size.fired) == ("native", states, slow.fired)
    assert slow.states == states
    assert {row.verdict for row in found.results} == {"proved"}


def test_neither_threads_nor_a_pool_that_fills_change_the_trace(decided, monkeypatch):
    text = GOSSIP.format(room=3, invariant="lambda s: sum(len(each.known) for each in s.net) < 9")

    def outcome(threads):
        found = decided(text, "check", resources=Resources(threads=threads))
        return found.machines[0].states, found.only("invariant").counterexample.trace

    alone = outcome(1)
    monkeypatch.setattr(pools, "_FIRST_SLOTS", 4)
    monkeypatch.setattr(pools, "_FIRST_CELLS", 4100)
    assert outcome(2) == alone
    assert alone[0] > 1000


def test_threads_that_intern_the_same_rows_get_the_same_handles():
    pool, intern = pools.Pools().labels, pools.kernels().function("intern_row", 4)
    found = [{}, {}]

    def work(which):
        row = Array(Words, 2)
        for number in Random(which).sample(range(1, 5001), 5000):
            row.start[0], row.start[1] = divmod(number, 70)
            found[which][number] = intern(pool, row.start, 0, 2)

    threads = [threading.Thread(target=work, args=(which,)) for which in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found[0] == found[1]
    assert len(set(found[0].values())) == 5000 == pool.count


def test_a_collection_that_never_stops_growing_is_named_with_what_would_help(decided):
    found = decided(
        """
        @dataclass(frozen=True)
        class State:
            log: tuple[bool, ...]
        def write(s: State) -> State: return State((*s.log, True))
        m = Machine(initial=State(()), operations=[write])
        """,
        "check",
        max_states=70,
    )
    assert found.machines[0].reason == (
        "state.log holds more than 64 items; bound it with a precondition, or with the machine's constraint="
    )


AUCTION = """
Bid = tuple[Tiny, int]
@dataclass(frozen=True)
class State:
    bids: frozenset[Bid]
    winner: Tiny | None = None
@require(lambda s: s.winner is None and {enabled})
def close(s: State) -> State: return replace(s, winner=max(s.bids, key=lambda bid: bid[1])[0])
start = State(frozenset({{(0, 5), (1, 5), (2, 4)}}))
is_over = lambda s: s.winner is not None
m = Machine(initial=start, operations=[close], final=is_over, invariants=[{invariants}])
"""


def test_a_tie_is_followed_each_way(decided):
    claims = "lambda s: s.winner != 2, refuted(lambda s: s.winner != 0), refuted(lambda s: s.winner != 1)"
    found = decided(AUCTION.format(enabled=True, invariants=claims), "check")
    [size], (never, *either) = found.machines, found.of_kind("invariant")
    assert (size.backend, size.states, size.transitions, never.verdict) == ("native", 3, 2, "proved")
    assert sorted(row.verdict for row in either) == [
        "refuted",
        "unknown",
    ]  # CPython goes one way only.


def test_no_deadlock_is_not_proved_where_a_tie_decides_what_is_enabled(decided):
    found = decided(
        AUCTION.format(enabled="max(s.bids, key=lambda bid: bid[1])[0] == 0", invariants=""), "check"
    )
    row = found.only("deadlock")
    assert (row.verdict, row.reason) == ("bounded", "the order of a set decides whether close is enabled")


def test_a_tie_among_the_keys_of_a_dict_is_left_to_its_order(decided):
    text = """
        State = tuple[dict[str, int], str]
        def step(s: State) -> State: return s[0] | {"b": 0, "a": 0}, max(s[0], key=s[0].get, default="")
        m = Machine(initial=({}, ""), operations=[step], invariants=[lambda s: s[1] != "b"])
        """
    assert decided(text, "check").only("invariant").verdict == "refuted"
