"""Contracts on accessors and coroutines, invariants on assignments and comparisons, and generic types.

The last word of a claim's name, before any `setter`, says what is true of it: it `holds`, it
`fails`, or it holds and is only `tested`. A name with `unproved` fails where only a test can see it.
"""

import re
import sys

import pytest

ACCESSORS = """
@invariant(lambda self: self._n > 0)
class Room:
    _n: int = 1
    @property
    def n_holds(self) -> int: return self._n
    @n_holds.deleter
    def n_holds(self) -> None: self._n = 1
    def _empty(self) -> None: self._n = 0
    n_fails = property(None, None, _empty)
@ensure(lambda result: True)
def mended_late_fails(room: Room) -> None:
    del room.n_fails
    room._n = 1
@ensure(lambda room: room._n == 1)
def reset_holds(room: Room) -> None: del room.n_holds
"""

COROUTINES = """
import asyncio
from collections.abc import AsyncIterator
@require(lambda n: n >= 0)
@ensure(lambda n, result: result > n)
async def next_holds(n: int) -> int: return n + 1
@ensure(lambda n, result: result > n)
async def next_fails(n: int) -> int: return n + (n < 5)
async def plain(n: int) -> Nat: return n
@ensure(lambda n, result: result == n + 2)
async def twice_holds(n: Nat) -> int: return await next_holds(await plain(await next_holds(n)))
@ensure(lambda result: True)
async def callee_fails(n: int) -> int: return await next_holds(n)
@ensure(lambda result: True)
async def callees_type_fails(n: int) -> int: return await plain(n)
@ensure(lambda result: True)
async def forgotten_fails(n: Nat) -> int: return next_holds(n)
@ensure(lambda result: True)
async def again_unproved(n: Nat) -> int:
    once = next_holds(n)
    return await once + await once
@ensure(lambda result: result >= 0)
async def sleeps_fails(n: int) -> int:
    await asyncio.sleep(0)
    return n
@measure(lambda n: n)
@ensure(lambda n, result: result == 2 ** n)
async def gathers_holds(n: Tiny) -> int:
    await asyncio.sleep(0)
    return sum(await asyncio.gather(gathers_holds(n - 1), gathers_holds(n - 1))) if n else 1
@measure(lambda n: n)
@ensure(lambda n, result: result == n)
async def counts_holds(n: Digit) -> int: return 1 + await counts_holds(n - 1) if n else 0
@measure(lambda n: n)
@ensure(lambda result: True)
async def climbs_fails(n: Tiny) -> int: return await climbs_fails(n + 1) if n < 2 else 0
async def is_small(result): return result < 5
@ensure(is_small)
async def awaited_condition_fails(n: Digit) -> int: return n
@require(lambda n: is_small(n))
@ensure(is_small)
async def awaited_condition_holds(n: Digit) -> int: return n
@ensure(is_small)
def unawaited_condition_fails(n: Tiny) -> int: return n
@theorem
async def theorem_fails(n: Digit) -> bool: return await is_small(n)
@require(lambda n: n < 5)
async def items_unproved(n: int) -> AsyncIterator[Nat]: yield n
@require(lambda n: n > 5)
async def items_tested(n: int) -> AsyncIterator[Nat]: yield n
@invariant(lambda self: self.n >= 0)
class Stock:
    n: int = 0
    async def take_fails(self) -> None: self.n -= 1
    async def swap_holds(self) -> None:
        await self.take_fails()
        self.n += 1
    async def _take(self) -> None: self.n -= 1
    alias_fails = _take
@ensure(lambda result: True)
async def mended_late_fails(stock: Stock) -> None:
    await stock.alias_fails()
    stock.n += 1
"""

ASSIGNMENTS = """
from icontract import InvariantCheckEvent as On
@invariant(lambda self: self.level != 3)
@invariant(lambda self: self.level >= 0, check_on=On.ALL)
@dataclass
class Tank:
    __slots__ = ("level", "spare")
    level: int
    spare: int
    def dips_fails(self) -> None:
        self.level = -1
        self.level = 10
    def passes_three_holds(self) -> None:
        self.level = 3
        self.level += 1
    @property
    def through_holds(self) -> int: return self.level
    @through_holds.setter
    def through_holds(self, n: Tiny) -> None:
        self.level = -1
        self.level = n
@invariant(lambda self: self.low <= self.high, check_on=On.SETATTR)
@dataclass
class Span:
    low: int
    high: int
@ensure(lambda result: True)
def shift_fails(span: Span, by: Nat) -> None:
    span.low += by
    span.high += by
@ensure(lambda result: True)
def shift_holds(span: Span, by: Nat) -> Span:
    span.high += by
    span.low += by
    return Span(span.low, span.high)
@ensure(lambda result: True)
def in_a_loop_fails(steps: frozenset[Literal[-1, 2]]) -> None:
    span = Span(0, 0)
    for step in steps:
        span.high += step
    span.high = 0
@invariant(lambda self: self.size == len(self.items), check_on=On.ALL)
@dataclass
class Bag:
    items: Annotated[list[bool], MaxLen(2)]
    size: int
    def empty_holds(self) -> None:
        self.items.clear()
        self.size = 0
@ensure(lambda result: True)
def from_outside_fails(bag: Bag) -> None:
    bag.items.clear()
    bag.size = 0
"""

USES = {
    "lists": "[a] == [b]",
    "tuples": "(1, a) != (1, b)",
    "dicts": "{0: a} == {0: b}",
    "fields": "Holder(a) == Holder(b)",
    "member": "b in [a] or a in (b,)",
    "count": "[a].count(b)",
    "index": "[a, b].index(b)",
    "remove": "[a, b].remove(b)",
    "order": "[a] < [b]",
    "sort": "sorted([a, b]), sorted([b, a])",
    "most": "max(a, b), max(b, a)",
    "text": "f'{a}'",
    "optional": "[a if b.n else None] == [b]",
}
COMPARISONS = """
@invariant(lambda self: self.n >= 0)
@dataclass(order=True)
class Account:
    n: int
@dataclass
class Holder:
    account: Account
@invariant(lambda self: self.n >= 0)
class Plain:
    n: int
@ensure(lambda result: True)
def plain_fails(a: Plain) -> None:
    a.n = -1
    None in [a], [a].count(None)
    a.n = 0
@ensure(lambda result: True)
def itself_holds() -> None:
    a = Account(0)
    a.n = -1
    a in [a], repr(a)
    a.n = 0
Few = Annotated[list[Account | None], MaxLen(2)]
@ensure(lambda result: True)
def absent_items_holds(xs: Few, ys: Few, zs: Annotated[list[Account], MaxLen(2)], a: Account) -> None:
    xs == ys, a in xs, xs.count(a), sorted(zs), zs < [a], max(zs, default=a), a in zs and zs.index(a)
""" + "".join(
    f"""
@ensure(lambda result: True)
def {name}_{outcome}(n: Tiny) -> None:
    a, b = Account(0), Account(n)
    a.n = {value}
    {use}
    a.n = 0
"""
    for name, use in USES.items()
    for outcome, value in (("fails", -1), ("holds", 5))
)

TYPES = """
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import Generic, Self, TypedDict, TypeVar
T = TypeVar("T")
N = TypeVar("N", bound=Nat)
claim = ensure(lambda result: True)
Pair = tuple[T, T]
@claim
def pair_fails(n: int) -> Pair[Nat]: return n, n
@claim
def bound_fails(n: N) -> N: return n - 1
@dataclass(frozen=True)
class Box(Generic[T]):
    item: T
    rest: "Box[T] | None" = None
@claim
def box_fails(n: int) -> Box[Nat]: return Box(0, Box(n))
@claim
def box_holds(n: Nat) -> "Box[Box[Nat]]": return Box(Box(0, Box(n)))
class Cell(Generic[T]):
    def __init__(self, item: T) -> None: self.item = item
    def put(self, item: T) -> None: self.item = item
@claim
def cell_holds(cell: Cell[Nat]) -> Nat: return cell.item
@claim
def cell_fails(cell: Cell[Nat]) -> None: cell.put(-1)
@dataclass
class Slot(Generic[T]):
    item: T
    def get(self) -> T: return self.item
class Counted(Slot[Nat]):
    @claim
    def lower_fails(self) -> None: self.item -= 1
    @claim
    def get_holds(self) -> Nat: return self.get()
@dataclass(frozen=True)
class Point:
    x: int
    @claim
    def other_fails(self) -> Self: return self.x
    @claim
    def some_fails(self) -> list[Self | None]: return [None, self, 0]
    @ensure(lambda self, other, result: result.x == self.x + other.x)
    def plus_holds(self, other: Self) -> Self: return replace(self, x=self.x + other.x)
    @classmethod
    @claim
    def origin_holds(cls) -> Self: return cls(0)
Nest = "Nat | tuple[Nest]"
@claim
def deep_fails(n: int) -> Nest: return (((((((((n,),),),),),),),),)
@claim
def deep_holds(n: Nat) -> Nest: return (((((((((n,),),),),),),),),)
@claim
def iterator_unproved(n: int) -> Iterator[Nat]: return iter([n])
@claim
def generator_unproved(n: int) -> Generator[Nat, None, None]: yield n
@claim
def remark_holds(n: Nat) -> Annotated[int, "meters"]: return n
"""

ALIASES = """
type Pair[T] = tuple[T, T]
type Grid[T] = Pair[Pair[T]]
type Tree[T] = T | tuple[Tree[T], Tree[T]]
type Quoted[T] = "list[T]"
type Low[T: Nat] = list[T]
type Count = Nat
@dataclass(frozen=True)
class Box[T]:
    item: T
claim = ensure(lambda result: True)
@claim
def pair_fails(n: int) -> Pair[Nat]: return 0, n
@claim
def grid_holds(grid: Grid[Count]) -> Nat: return grid[0][1]
@claim
def grid_fails(n: int) -> Grid[Nat]: return (0, 0), (0, n)
@claim
def tree_fails(n: int) -> Tree[Nat]: return 0, (0, (0, (0, (0, (0, (0, (0, n)))))))
@claim
def quoted_fails(n: int) -> Quoted[Nat]: return [n]
@claim
def bound_fails(n: int) -> Low: return [n]
@claim
def box_fails(n: int) -> Box[Pair[Count]]: return Box((n, n))
@claim
def function_fails[T: Nat](n: "T") -> "T": return n - 1
"""

DEFAULTS = """
type Pair[A, B = Nat] = tuple[A, B]
@dataclass
class Box[T = Nat]:
    item: T
@ensure(lambda result: True)
def pair_fails(n: int) -> Pair[int]: return 0, n
@ensure(lambda result: True)
def pair_holds(n: int) -> Pair[int]: return n, 0
@ensure(lambda result: True)
def box_fails(n: int) -> Box: return Box(n)
"""

SPECS = {
    **{"accessors": ACCESSORS, "coroutines": COROUTINES, "assignments": ASSIGNMENTS},
    **{"comparisons": COMPARISONS, "types": TYPES},
    **({"aliases": ALIASES} if sys.version_info >= (3, 12) else {}),
    **({"defaults": DEFAULTS} if sys.version_info >= (3, 13) else {}),
}
VERDICTS = {
    "prove": {"holds": "proved", "fails": "refuted", "tested": "unsupported", "unproved": "unsupported"},
    "test": {"holds": "tested", "fails": "refuted", "tested": "tested", "unproved": "refuted"},
}


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.parametrize("command", VERDICTS)
@pytest.mark.parametrize("name", SPECS)
def test_each_claim_gets_the_verdict_in_its_name(
    decided, with_little_growing, monkeypatch, without_hunting, name, command
):
    monkeypatch.setattr("ruleproof.engines.sample.functions.EXAMPLES", 25)
    monkeypatch.setattr("ruleproof.engines.sample.functions._PATIENCE", 40)
    results, ending = decided(SPECS[name], command).results, "|".join(VERDICTS[command])
    wrong = {
        row.subject: (row.verdict, row.reason, row.counterexample)
        for row in results
        if row.verdict != VERDICTS[command][re.findall(ending, row.subject)[-1]]
    }
    assert not wrong
    named = set(re.findall(rf"\w+_(?:{ending})\b", SPECS[name]))
    assert named <= {part for row in results for part in row.subject.split(".")}


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        ("Callable[[], Nat]", "lambda: -1"),
        ("UserList[NewType('Count', Nat)]", "UserList([-1])"),
        ("tuple[int, *tuple[Nat, ...]]", "(0, -1)"),
        ("Annotated[int, range(5)]", "-1"),
    ],
)
def test_bounds_that_are_not_checked_are_named(decided, annotation, value):
    row = decided(
        "from collections import UserList\nfrom typing import Callable\n"
        f"@ensure(lambda result: True)\ndef f() -> {annotation}: return {value}",
        "verify",
    ).only()
    assert row.verdict == "tested" and "is not fully checked" in row.reason


def test_a_new_is_checked_as_a_constructor(decided):
    found = decided(
        """
        class Even(int):
            @ensure(lambda result: result % 2 == 0)
            def __new__(cls, n: int): return super().__new__(cls, n)
        @invariant(lambda self: self.n > 0)
        class Size:
            n: int
            def __new__(cls, n: int):
                made = super().__new__(cls)
                made.n = n
                return made
        """,
        "verify",
    )
    assert found.verdicts == {"Even.__new__": "refuted", "Size.__new__": "refuted"}


@pytest.mark.parametrize("command", ["check", "prove"])
def test_a_machine_awaits_its_operations(decided, command):
    found = decided(
        """
        @dataclass
        class Lamp:
            is_on: bool
            async def switch(self) -> None: self.is_on = not self.is_on
        lamp = Machine(initial=Lamp(False), operations=[Lamp.switch], invariants=[lambda s: not s.is_on])
        """,
        command,
    )
    assert found.only("invariant").verdict == "refuted"
