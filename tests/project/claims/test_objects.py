"""Which object is a machine's next state, and which objects an input stands for."""

import pytest

from ruleproof.language.errors import RuleproofError

COUNTER = """
from typing import Iterator, Mapping, Self
def spoil(counter: "Counter") -> None: counter.n = 2
@dataclass
class Counter:
    n: Tiny
    def go(self){}
m = Machine(initial=Counter(0), operations=[Counter.go], invariants=[lambda s: s.n < 2])
"""


@pytest.mark.parametrize(
    ("method", "searched", "inducted"),
    [
        (": return Counter(2)", "refuted", "refuted"),
        (": return Counter(2), True", "refuted", "refuted"),
        (" -> Self: return replace(self, n=2)", "refuted", "refuted"),
        (" -> tuple['Counter', bool, int]: return Counter(2), True, 0", "refuted", "refuted"),
        (" -> 'Counter': spoil(self); return Counter(0)", "refuted", "unsupported"),
        (" -> Iterator[int]: self.n = 2; yield 0", "refuted", "unsupported"),
        (": spoil(self); return 1, 2", "refuted", "refuted"),
        (": return self.n, 2", "proved", "proved"),
        (" -> Self: return replace(self, n=1)", "proved", "proved"),
    ],
)
def test_no_way_to_give_the_next_state_is_lost(decided, method, searched, inducted):
    assert decided(COUNTER.format(method), "check").only("invariant").verdict == searched
    assert decided(COUNTER.format(method), "prove").only("invariant").verdict == inducted


def test_a_result_of_an_abstract_type_is_the_next_state(decided):
    text = """
        from collections.abc import Mapping
        def put(s: dict[bool, bool], key: bool) -> Mapping[bool, bool]: return {**s, key: True}
        m = Machine(initial={}, operations=[put], invariants=[lambda s: not s])
    """
    assert decided(text, "check").only("invariant").verdict == "refuted"


def test_a_state_must_come_first_in_a_result(decided):
    with pytest.raises(RuleproofError, match="must come first"):
        decided(COUNTER.format(" -> tuple[bool, 'Counter']: return True, Counter(2)"), "check")


def test_an_overridden_method_is_no_operation(decided):
    text = COUNTER.format(": pass").replace(
        "m = Machine(initial=Counter(0)",
        "class Fast(Counter):\n    def go(self): self.n = 2\nm = Machine(initial=Fast(0)",
    )
    with pytest.raises(RuleproofError, match=r"list Fast\.go"):
        decided(text, "check")


@pytest.mark.parametrize("command", ["prove", "check"])
def test_an_argument_may_be_a_part_of_the_state(decided, command):
    text = """
        @dataclass
        class Account:
            balance: Tiny
        @dataclass
        class Bank:
            account: Account
            @require(lambda self, account: account == self.account)
            def close(self, account: Account) -> None: account.balance = 0
        m = Machine(initial=Bank(Account(1)), operations=[Bank.close],
                    invariants=[lambda s: s.account.balance])
    """
    assert decided(text, command).only("invariant").verdict == "bounded"


def test_an_invariant_may_ask_for_one_object_in_two_places(decided):
    text = """
        @dataclass
        class Task:
            priority: int
        @invariant(lambda self: self.running is None or self.running is self.task)
        @dataclass
        class Scheduler:
            task: Task
            running: Task | None
        @theorem
        def is_idle(s: Scheduler) -> bool: return s.running is None
    """
    row = decided(text).only()
    assert row.counterexample.arguments == {
        "s": "Scheduler(task=(shared := Task(priority=0)), running=shared)"
    }


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("self.limti: int = n", "bounded"),
        ("if n: self.limit = n", "bounded"),
        ("if n: return\n        self.limit = n", "bounded"),
        ("for _ in range(n): self.limit = n", "bounded"),
        ("self.limit: int", "bounded"),
        ("if n: self.limit = n\n        else: raise ValueError", "proved"),
        ("self.limit, _ = n, n", "proved"),
        ("self.reset()", "proved"),
        ("super().__init__()", "proved"),
        ("Base.__init__(self)", "proved"),
    ],
)
def test_an_attribute_that_the_constructor_may_not_set_is_not_proved_to_be_there(
    decided, without_hunting, body, verdict
):
    text = f"""
class Base:
    limit: int
    def __init__(self) -> None: self.limit = 0
    def reset(self) -> None: self.limit = 1
class Limiter(Base):
    def __init__(self, n: int) -> None:
        {body}
@ensure(lambda result: result >= 0)
def size(limiter: Limiter) -> int: return abs(limiter.limit)
"""
    assert decided(text).verdicts["size"] == verdict


def test_an_attribute_that_a_method_deletes_is_not_proved_to_be_there(decided):
    text = """
        @dataclass
        class File:
            handle: int
            def close(self) -> None: del self.handle
        @ensure(lambda result: result >= 0)
        def number(file: File) -> int: return abs(file.handle)
    """
    assert decided(text).only().reason == "each File has its attribute handle, which may be unset"


def test_a_deep_copy_shares_what_the_inputs_share(decided):
    text = """
        Row = Annotated[list[Tiny], MaxLen(1)]
        @theorem
        def are_apart(rows: tuple[Row, Row]) -> bool:
            first, second = copy.deepcopy(rows)
            first.append(0)
            return second == rows[1]
    """
    assert decided(text).only().verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "@ensure(lambda result: (result > 0, 'positive'))\ndef f(n: int) -> int: return n",
        "@ensure(lambda box: box.n >= 0 and box.is_valid)\ndef f(box: Box) -> None: pass",
        "@invariant(lambda self: self.is_valid)\nclass Crate(Box): pass",
        "m = Machine(initial=Box(0), operations=[Box.is_valid], invariants=[lambda s: s.is_valid])",
    ],
)
def test_a_condition_that_cannot_be_false_is_an_error(decided, claim):
    text = "@dataclass\nclass Box:\n    n: Tiny\n    def is_valid(self) -> bool: return self.n > 0\n"
    with pytest.raises(RuleproofError, match="is always true"):
        decided(text + claim, "verify")


def test_an_object_that_is_its_own_iterator_is_refused_by_name(decided):
    [row] = decided(
        """
class Empty:
    def __iter__(self): return self
    def __next__(self): raise StopIteration
@theorem
def has_nothing(n: int) -> bool: return list(Empty()) == []
"""
    ).results
    assert row.verdict == "unsupported"
    assert "own __next__ is not modelled" in row.reason
