"""Each claim fails in CPython, so it must have no proof for any size."""

import pytest

from ruleproof.budget import SECOND, Budget
from ruleproof.engines.prove.any_size import as_a_lemma
from ruleproof.engines.prove.functions import Callees
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.violations import Violation
from tests.differential.unbounded.compare import loaded
from tests.differential.unbounded.programs import Function

NOWHERE = """
@dataclass(frozen=True)
class Square:
    file: Nat

NOWHERE = Square(-1)
"""
BAG = """
@dataclass(frozen=True)
class Bag:
    items: list[Nat]
"""
CLAIMS = {
    "a recursion that may raise is no sum": (
        """
from ruleproof import raises

@raises(ValueError)
def total(xs: tuple[int, ...]) -> int:
    if not xs:
        return 0
    if xs[0] < 0:
        raise ValueError
    return xs[0] + total(xs[1:])

@theorem
def claim(xs: tuple[int, ...]) -> bool:
    try:
        return total(xs) == sum(xs)
    except ValueError:
        return False
""",
        "(-1,),",
    ),
    "enumerate gives a row before its generator changes it": (
        """
def prefixes():
    row = []
    for item in range(2):
        row.append(item)
        yield row

@theorem
def claim(xs: list[int]) -> bool:
    return [len(row) for _, row in enumerate(prefixes())] == [2, 2]
""",
        "[],",
    ),
    "a generator sees what the key of max has changed": (
        """
@theorem
def claim(xs: list[int]) -> bool:
    seen = []
    max((x for x in (1, 1) if x not in seen), key=lambda x: seen.append(x) or x)
    return len(seen) == 2
""",
        "[],",
    ),
    "paths that cannot be merged are all refused": (
        """
def picked(xs):
    if not xs or min(xs) <= max(xs):
        return xs
    return 0, []

@theorem
def claim(xs: tuple[int, ...]) -> bool:
    return len(xs) > 5 or len(picked(xs)) > 2
""",
        "(),",
    ),
    "a loop over a set does not go through a tree without end": (
        """
@theorem
def claim(flags: frozenset[bool], marks: dict[Link, bool], link: Link) -> bool:
    for flag in flags:
        marks[link] = flag
    return link in marks
""",
        "frozenset(), {}, Link(1, None)",
    ),
    "equal trees may hold Counters with different keys": (
        """
@dataclass(frozen=True)
class Bag:
    counts: Counter[int]
    rest: "Bag | None"

@theorem
def claim(a: Bag, b: Bag) -> bool:
    return a != b or len(a.counts) == len(b.counts)
""",
        "Bag(Counter({1: 0}), None), Bag(Counter(), None)",
    ),
    "a lemma about a list holds on the paths where it has no item to lose": (
        """
@theorem
def claim(xs: list[int], ys: tuple[int, ...]) -> bool:
    if xs:
        xs.pop()
        return sorted(ys) != xs or len(ys) == len(xs)
    return len(ys) > 0
""",
        "[], ()",
    ),
    "a dict takes a Counter by its keys, and not as pairs": (
        """
@theorem
def claim(pairs: list[tuple[int, int]]) -> bool:
    return all(isinstance(key, int) for key in dict(Counter(pairs)))
""",
        "[(1, 2)],",
    ),
    "a record is not valid before its invariant is checked": (
        """
@invariant(lambda self: all(each.key >= 0 for each in {self} | set(self.children)))
@dataclass(frozen=True)
class Bush:
    key: int
    children: tuple["Bush", ...]

@theorem
def claim(key: int, children: tuple[Bush, ...]) -> bool:
    return Bush(key, children).key >= 0
""",
        "-1, ()",
    ),
    "a lemma that changes its argument says nothing of what is left": (
        """
@theorem
@require(lambda xs: xs)
def can_pop(xs: list[int]) -> bool:
    return xs.pop() is not None

@theorem
def claim(xs: list[int]) -> bool:
    return not xs or (can_pop(xs) and len(xs) > 0)
""",
        "[1],",
    ),
    "a postcondition that changes the result is not true of what is left": (
        """
@ensure(lambda result: result.pop() == 1)
def ends_in_one(n: Nat) -> list[int]:
    for _ in range(n):
        loop_invariant(True)
    return [0, 1]

@theorem
def claim(n: Nat) -> bool:
    return ends_in_one(n)[-1] == 1
""",
        "1,",
    ),
    "a private method may leave an argument outside its type": (
        """
@dataclass(frozen=True)
class Fee:
    @ensure(lambda result: result is None)
    def _charge(self, balances: list[Nat]) -> None:
        for at in range(len(balances)):
            loop_invariant(True)
            balances[at] -= 1

@theorem
def claim(balances: tuple[Nat, ...]) -> bool:
    Fee()._charge(left := list(balances))
    return all(each >= 0 for each in left)
""",
        "(0,),",
    ),
    "a frozen record is not valid once a list in it has changed": (
        """
@dataclass(frozen=True)
class Bag:
    items: list[Nat]

@theorem
def claim(n: Nat) -> bool:
    bag, bags = Bag([]), []
    bag.items.append(-1)
    for at in range(n):
        loop_invariant(len(bags) == at)
        bags.append(bag)
    return n < 3 or all(each >= 0 for each in bags[0].items)
""",
        "3,",
    ),
    "equal records may hold different members of an enum with its own equality": (
        """
class Grade(Enum):
    LOW, HIGH = 1, 2

    def __eq__(self, other):
        return True

@dataclass(frozen=True)
class Marks:
    grade: Grade
    rest: "Marks | None"

@theorem
def claim(a: Marks, b: Marks) -> bool:
    return a != b or a.grade is b.grade
""",
        "Marks(Grade.LOW, None), Marks(Grade.HIGH, None)",
    ),
    "a constant outside its type is not made valid by a merge": (
        f"""{NOWHERE}
@ensure(lambda result: True)
def claim(square: Square, is_lost: bool) -> Square:
    return NOWHERE if is_lost else square
""",
        "Square(0), True",
    ),
    "a constant outside its type is not made valid by a loop": (
        f"""{NOWHERE}
@theorem
def claim(n: Nat) -> bool:
    squares = []
    for at in range(n):
        loop_invariant(len(squares) == at)
        squares.append(NOWHERE)
    return n < 3 or squares[0].file >= 0
""",
        "3,",
    ),
    "a constant may have lost its invariant during the import": (
        """
@invariant(lambda self: self.size <= LIMIT)
@dataclass(frozen=True)
class Load:
    size: int

LIMIT = 10
FULL = Load(10)
LIMIT = 5

def full(n: Nat) -> Load:
    return full(n - 1) if n else FULL

@theorem
def claim(n: Nat) -> bool:
    return full(n).size <= 5
""",
        "1,",
    ),
    "so may a constant that is the value of a member of an enum": (
        """
@invariant(lambda self: self.size <= LIMIT)
@dataclass(frozen=True)
class Load:
    size: int

LIMIT = 10

class Loads(Enum):
    FULL = Load(10)

LIMIT = 5

def full(n: Nat) -> Load:
    return full(n - 1) if n else Loads.FULL.value

@theorem
def claim(n: Nat) -> bool:
    return full(n).size <= 5
""",
        "1,",
    ),
    "a record that is invalid as a loop starts is not made valid by it": (
        f"""{BAG}
@theorem
def claim(x: int, n: Nat) -> bool:
    bags, is_fine = [Bag([])], True
    bags[0].items.append(x)
    for _ in range(n):
        loop_invariant(is_fine and len(bags) > 0)
        is_fine = all(each >= 0 for each in bags[0].items)
        bags.append(Bag([]))
    return is_fine
""",
        "-1, 1",
    ),
    "nor is one that a round leaves to the next": (
        """
@invariant(lambda self: len(self.items) == 0)
@dataclass(frozen=True)
class Bag:
    items: list[int]

@theorem
def claim(x: int, n: Nat) -> bool:
    bag, bags = Bag([]), []
    for at in range(n):
        loop_invariant(len(bags) == at)
        bags.append(bag)
        bag = Bag([])
        bag.items.append(x)
    return n < 3 or not bags[1].items
""",
        "-1, 4",
    ),
    "a loop's invariant may hold with an invalid record in a list": (
        f"""{BAG}
@theorem
def claim(n: Nat) -> bool:
    bag, bags = Bag([]), []
    bag.items.append(-1)
    for at in range(n):
        loop_invariant(len(bags + [bag]) == at + 1)
        bags.append(Bag([]))
    return n < 3
""",
        "3,",
    ),
    "a loop's invariant may stop before the key at which it would raise": (
        """
@theorem
def claim(n: Nat) -> bool:
    stock = {1: 1, 0: 1}
    for at in range(n):
        loop_invariant(0 in stock and any(1 // key for key in stock))
        stock[at + 2] = 1
    return n < 3
""",
        "3,",
    ),
    "so may a postcondition": (
        """
PRICES = {1: 5}

@ensure(lambda result: 2 in result and any(PRICES[key] > 0 for key in result))
def stock(n: Nat) -> dict[int, int]:
    for _ in range(n):
        loop_invariant(True)
    return {1: n, 2: n}

@theorem
def claim(n: Nat) -> bool:
    return len(stock(n)) < 2
""",
        "3,",
    ),
    "a special method may return NotImplemented in place of its type": (
        """
@dataclass(frozen=True)
class Steps:
    def __add__(self, n: Nat) -> Nat:
        return NotImplemented if n == 3 else self.__add__(n - 1) if n else 0

    def __sub__(self, n: Nat) -> int:
        return NotImplemented if n == 3 else self.__sub__(n - 1) if n else 0

@theorem
def claim(n: Nat) -> bool:
    return isinstance(Steps().__add__(n), int) and (n > 2 or Steps() - n >= 0)
""",
        "4,",
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_false_claim_is_not_proved(name):
    text, arguments = CLAIMS[name]
    with loaded([Function("claim", text=text)]) as names:
        claim, budget = FunctionClaim("claim", names["claim"]), Budget(steps=SECOND)
        with pytest.raises(Violation):
            claim.run(dict(zip(claim.parameters, eval(arguments, names), strict=True)))
        assert as_a_lemma(Callees().proof_of(claim, budget), budget) is None
