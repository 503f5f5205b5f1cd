"""What a cache does over several calls, which comparing single calls with CPython cannot show."""

import textwrap

import pytest

HEAD = "from fractions import Fraction\nfrom functools import cache, cached_property, lru_cache\n"
PROVED = {
    "a recursion": """
        @cache
        def fib(n: int) -> int: return n if n < 2 else fib(n - 1) + fib(n - 2)
        @theorem
        def t(a: Tiny) -> bool: return fib(60) == 1548008755920 and fib(a) <= a
    """,
    "a parameter without an annotation": """
        @cache
        def double(n): return 2 * n
        @theorem
        def t(a: int) -> bool: return double(a) == a + a
    """,
    "several parameters, and keywords": """
        @lru_cache(maxsize=32)
        def area(w: int, h: int, scale: int = 1) -> int: return w * h * scale
        @theorem
        def t(a: Digit, b: Digit) -> bool: return area(a, b) == area(h=a, w=b) <= area(a, b, scale=2)
    """,
    "records, enums and tuples as keys": """
        Side = Enum("Side", "LEFT RIGHT")
        @dataclass(frozen=True)
        class Spot:
            x: int
        @cache
        def step(spot: Spot, side: Side, by: tuple[int, int]) -> Spot:
            return Spot(spot.x + by[side is Side.LEFT])
        @theorem
        def t(spot: Spot, side: Side) -> bool: return step(spot, side, (1, 2)).x > spot.x
    """,
    "a set of neighbours": """
        @cache
        def near(at: tuple[int, int]) -> frozenset[tuple[int, int]]:
            return frozenset({(at[0] + 1, at[1]), (at[0], at[1] + 1)})
        @theorem
        def t(a: int, b: int) -> bool: return (a + 1, b) in near((a, b)) and len(near((a, b))) == 2
    """,
    "a table of best results": """
        @cache
        def best(a: int, b: int) -> int: return max(best(a - 1, b), best(a, b - 1)) if a and b else a or b
        @theorem
        def t() -> bool: return best(12, 12) == 12
    """,
    "a game on a set": """
        @cache
        def wins(heaps: frozenset[int], turn: bool) -> bool:
            return any(not wins(heaps - {each}, not turn) for each in heaps)
        @theorem
        def t() -> bool: return wins(frozenset(range(7)), True)
    """,
    "a cache that the import has filled": """
        @cache
        def square(n: int) -> int: return n * n
        SQUARES = tuple(square(n) for n in range(10))
        @theorem
        def t(a: Digit) -> bool: return SQUARES[a] == square(a)
    """,
    "a typed cache that the import has filled by keyword": """
        @lru_cache(4, typed=True)
        def gap(a: int, b: int, c: int = 0) -> int: return a - b - c
        GAPS = gap(1, b=2), gap(c=1, b=5, a=7), gap(3, 4)
        @theorem
        def t(a: Digit) -> bool: return gap(a, 1) == a + GAPS[0]
    """,
    "a local cache over a list that stays as it is": """
        @theorem
        def t(a: Digit, b: Digit) -> bool:
            costs = [a, b, 1]
            @lru_cache(None)
            def rest(at): return 0 if at == len(costs) else costs[at] + rest(at + 1)
            return rest(0) == a + b + 1
    """,
    "typed keys": """
        @lru_cache(typed=True)
        def shown(x, y) -> str: return str(x)
        @theorem
        def t() -> bool: return shown(1, 0) == "1" and shown(True, 0) == "True"
    """,
    "a cached property": """
        @dataclass(frozen=True)
        class Box:
            side: int
            @cached_property
            def around(self) -> int: return 4 * self.side
        @theorem
        def t(box: Box) -> bool: return box.around == box.around == 4 * box.side
    """,
    "a cached method": """
        @dataclass(frozen=True)
        class Box:
            side: int
            @cache
            def times(self, n: int) -> int: return n * self.side
        @theorem
        def t(box: Box) -> bool: return box.times(2) == 2 * box.side
    """,
}
FALSE = {
    "1 and True in a tuple": """
        @cache
        def first(row: tuple[int, ...]) -> str: return str(row[0])
        def t(): first((1,)); return first((True,)) == "True"
    """,
    "1 and True beside another argument": """
        @cache
        def shown(a: int, b: int) -> str: return str(a)
        def t(): shown(True, 5); return shown(1, 5) == "1"
    """,
    "an entry that is evicted": """
        @lru_cache(1)
        def shown(a: int, b: int) -> str: return str(a)
        def t(): before = shown(True, 5); shown(7, 7); return before == shown(1, 5)
    """,
    "True and 1.0": """
        @cache
        def is_flag(a): return isinstance(a, bool)
        def t(): is_flag(1.0); return is_flag(True)
    """,
    "a fraction and an integer": """
        @cache
        def is_whole(a: Fraction, b: int) -> bool: return isinstance(a, int)
        def t(): is_whole(Fraction(2), 0); return is_whole(2, 0)
    """,
    "0.0 and -0.0": """
        @lru_cache(typed=True)
        def shown(a: float) -> str: return str(a)
        def t(): shown(0.0); return shown(-0.0) == "-0.0"
    """,
    "typed does not look inside a tuple": """
        @lru_cache(typed=True)
        def first(row) -> str: return str(row[0])
        def t(): first((1,)); return first((True,)) == "True"
    """,
    "a tuple and a named tuple": """
        Pair = NamedTuple("Pair", [("a", str), ("b", str)])
        @cache
        def is_pair(row: tuple[str, str]) -> bool: return isinstance(row, Pair)
        def t(): is_pair(("a", "b")); return is_pair(Pair("a", "b"))
    """,
    "a field that == ignores": """
        @dataclass(frozen=True)
        class Card:
            note: int = field(compare=False)
        @cache
        def note(card: Card) -> int: return card.note
        def t(): note(Card(2)); return note(Card(3)) == 3
    """,
    "equal keys of a local cache": """
        def t():
            first = lru_cache(8)(lambda row: str(row[0]))
            first((1,))
            return first((True,)) == "True"
    """,
    "an equal key from the import": """
        @cache
        def is_whole(a: int, b: int) -> bool: return isinstance(a, int)
        is_whole(2.0, 3)
        def t(): return is_whole(2, 3)
    """,
    "a constant that was assigned again during the import": """
        RATE = 1
        @cache
        def rate() -> int: return RATE
        rate()
        RATE = 2
        def t(): return rate() == 2
    """,
    "a variable that is assigned again": """
        def t():
            n = 0
            current = cache(lambda: n)
            current()
            n = 1
            return current() == 1
    """,
    "a list that changes": """
        def t():
            cell = [0]
            current = lru_cache(lambda: cell[0])
            current()
            cell[0] = 1
            return current() == 1
    """,
    "a list that changes and is put back": """
        def t():
            cell = [0]
            current = cache(lambda: cell[0])
            cell[0] = 1
            current()
            cell[0] = 0
            return current() == 0
    """,
    "a function that is defined again": """
        def t():
            current = cache(lambda: inner())
            def inner(): return 0
            current()
            def inner(): return 1
            return current() == 1
    """,
    "an effect that the second call skips": """
        def t():
            seen = []
            note = cache(lambda: seen.append(1))
            note(); note()
            return len(seen) == 2
    """,
    "a result that is changed": """
        @cache
        def row(): return ([],)
        def t(): row()[0].append(1); return not row()[0]
    """,
    "a result that is an iterator": """
        @cache
        def row(): return iter((1, 2))
        def t(): return sum(row()) == sum(row())
    """,
    "a result that is a closure with state": """
        @cache
        def counter():
            n = 0
            def bump():
                nonlocal n
                n += 1
                return n
            return bump
        def t(): return counter()() == counter()()
    """,
    "an argument that changes": """
        @dataclass(eq=False)
        class Cell:
            n: int
            @cache
            def read(self) -> int: return self.n
        def t(): cell = Cell(0); cell.read(); cell.n = 1; return cell.read() == 1
    """,
    "an argument without a hash": """
        @cache
        def size(items) -> int: return len(items)
        def t(): return size([1]) == 1
    """,
    "a property of an object that changes": """
        @dataclass
        class Cell:
            n: int
            @cached_property
            def twice(self) -> int: return 2 * self.n
        def t(): cell = Cell(0); cell.twice; cell.n = 1; return cell.twice == 2
    """,
    "a property that is copied with a model": """
        import pydantic
        class Cell(pydantic.BaseModel, frozen=True):
            n: int
            @cached_property
            def twice(self) -> int: return 2 * self.n
        def t(): cell = Cell(n=0); cell.twice; return cell.model_copy(update={"n": 1}).twice == 2
    """,
    "a property whose value is changed": """
        @dataclass(frozen=True)
        class Cell:
            @cached_property
            def items(self) -> list: return []
        def t(): cell = Cell(); cell.items.append(1); return not cell.items
    """,
    "a property without a place to be kept": """
        @dataclass(frozen=True, slots=True)
        class Cell:
            @cached_property
            def n(self) -> int: return 1
        def t(): return Cell().n == 1
    """,
}


@pytest.mark.parametrize("name", PROVED)
def test_an_ordinary_cache_is_proved_with(decided, name):
    row = decided(HEAD + textwrap.dedent(PROVED[name])).only()
    assert row.verdict == "proved", row.reason


def test_a_cache_adds_no_states_to_a_machine(decided):
    text = """
        @cache
        def moved(at: tuple[int, int], by: int) -> tuple[int, int]: return at[1], (at[0] + by) % 3
        def move(at: tuple[Tiny, Tiny], by: Tiny) -> tuple[Tiny, Tiny]: return moved(at, by)
        walk = Machine(initial=(0, 0), operations=[move], invariants=[lambda at: sum(at) < 5])
    """
    found = decided(HEAD + textwrap.dedent(text), "check")
    assert set(found.verdicts.values()) == {"proved"} and found.machines[0].states == 9
    assert "no other caller passes a bool for an int to the cached moved" in found.only("invariant").assumes
    mixed = text.replace("moved(at, by)", "moved(at, by > 0)")
    assert "proved" not in decided(HEAD + textwrap.dedent(mixed), "check").verdicts.values()


@pytest.mark.parametrize("name", FALSE)
def test_what_a_cache_makes_false_is_not_proved(decided, write, name):
    text, names = HEAD + textwrap.dedent(FALSE[name]), {"__name__": __name__}
    exec(write(text, "plain.py").read_text(), names)
    with pytest.raises((AssertionError, TypeError)):
        assert names["t"]()
    row = decided(f"{text}\n@theorem\ndef claim() -> bool: return t()").only()
    assert row.verdict in ("refuted", "unsupported", "unknown")
