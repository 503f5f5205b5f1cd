"""What brute force cannot settle: infinite types, the order of sets, shared state, and VDM's names."""

import textwrap

import pytest

PROVED = {
    "map operators": """
        @theorem
        def t(m: Map[Tiny, bool], keys: frozenset[Tiny]) -> bool:
            return m.restrict(keys).munion(m.without(keys)) == m and m.restrict_values({True}).rng <= {True}
    """,
    "sets of sets": """
        @theorem
        def t(s: frozenset[Tiny]) -> bool:
            return dunion(power(s)) == s and dinter(power(s)) == frozenset() and len(power(s)) == 2 ** len(s)
    """,
    "tokens": """
        Name = NewType("Name", str)
        @theorem
        def t(a: Name, b: Name, c: Name) -> bool:
            return implies(a == b and b == c, len({a, b, c}) == 1)
    """,
    "a length that an invariant bounds": """
        @invariant(lambda self: len(self.items) <= 11)
        @dataclass(frozen=True)
        class Stack:
            items: tuple[Nat, ...]
        @theorem
        def t(stack: Stack) -> bool:
            return sum(stack.items) >= 0
    """,
    "a loop that a precondition bounds": """
        @require(lambda a, b: 0 <= a < 20 and 0 < b < 20)
        @ensure(lambda a, b, result: a % result == 0 == b % result)
        def t(a: int, b: int) -> int:
            x, y = a, b
            while y:
                x, y = y, x % y
            return x
    """,
    "rounds that commute": """
        @theorem
        def t(s: frozenset[Digit]) -> bool:
            total, evens = 0, set()
            for each in s:
                half = each // 2
                total += each
                if 2 * half == each:
                    evens.add(each)
            return total == sum(s) and evens == s - {1, 3, 5, 7, 9}
    """,
    "a running maximum and a tally": """
        @theorem
        def t(s: frozenset[Digit]) -> bool:
            best, tally = 0, {}
            for each in s:
                if each > best:
                    best = each
                tally[each % 2] = tally.get(each % 2, 0) + 1
            return best == max(s, default=0) and sum(tally.values()) == len(s)
    """,
    "nested loops over sets": """
        @theorem
        def t(a: frozenset[Digit], b: frozenset[Digit]) -> bool:
            def apart() -> bool:
                for x in a:
                    for y in b:
                        if x == y:
                            return False
                return True
            return apart() == a.isdisjoint(b)
    """,
    "a search that keeps what it found": """
        @theorem
        def t(s: frozenset[Tiny]) -> bool:
            found = None
            for x in s:
                if x > 0:
                    found = x
                    break
            return (found is None) == (s <= {0})
    """,
    "any one element of a large set": """
        @theorem
        @require(lambda s: s)
        def t(s: frozenset[Digit]) -> bool:
            rest = set(s)
            return next(iter(s)) in s and rest.pop() not in rest
    """,
    "every order of a small set": """
        @theorem
        @require(lambda s: s)
        def t(s: frozenset[Tiny]) -> bool:
            return next(iter(s)) in s
    """,
    "a table that is only read": """
        COSTS = [[1, 2], [3, 4]]
        @theorem
        def t(a: bool, b: bool) -> bool:
            return COSTS[a][b] > 0
    """,
    "a contract that calls its own function": """
        @ensure(lambda a, b, result: result == t(b, a))
        def t(a: int, b: int) -> int:
            return a + b
    """,
    "fields that __init__ declares": """
        @invariant(lambda self: self.count >= 0)
        class Counter:
            def __init__(self) -> None:
                self.count: int = 0
            def t(self) -> None:
                self.count += 1
    """,
    "a decorator": """
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper
        @logged
        @ensure(lambda x, result: result > x)
        def t(x: int) -> int:
            return x + 1
    """,
}
REFUTED = {
    "a log entry without a message": """
        import logging
        log = logging.getLogger("shop")
        @theorem
        def t(x: int) -> bool:
            if x == 7:
                log.info()
            return True
    """,
    "a logger whose name is a number": """
        import logging
        @theorem
        def t(x: int) -> bool:
            logging.getLogger(x).info("hello")
            return True
    """,
    "a violation that is caught": """
        @require(lambda x: x > 0)
        def positive(x: int) -> None: pass
        @theorem
        def t(x: int) -> bool:
            try:
                positive(x)
            except Exception:
                pass
            return True
    """,
    "an invariant that raises": """
        @invariant(lambda self: 9 // self.x > 0)
        @dataclass(frozen=True)
        class Part:
            x: Digit
        @theorem
        def t(part: Part | None) -> bool: return True
    """,
    "an argument that leaves its type": """
        @require(lambda xs: xs)
        def t(xs: Annotated[list[Nat], MaxLen(2)]) -> None: xs[0] = -1
    """,
    "an item of a generator outside its type": """
        from collections.abc import Iterator
        def below(n: Digit) -> Iterator[Nat]: yield n - 1
        @theorem
        def t(n: Digit) -> bool: return len(list(below(n))) == 1
    """,
    "a subclass among the inputs": """
        @dataclass(frozen=True)
        class Shape:
            def sides(self) -> int: return 4
        class Circle(Shape):
            def sides(self) -> int: return 0
        @theorem
        def t(shape: Shape) -> bool: return shape.sides() == 4
    """,
    "values that are equal and not alike": """
        @dataclass(frozen=True)
        class Card:
            rank: Tiny
            note: Tiny = field(compare=False)
        @theorem(split="card")
        def t(card: Card | None) -> bool: return card is None or card.note == 2
    """,
    "a closure that reads the variable of a loop over a set": """
        @theorem
        def t(s: frozenset[Tiny]) -> bool:
            x = count = 0
            is_big = lambda: x > 1
            for x in s:
                count += is_big()
            return count == 0
    """,
    "== on an object whose invariant is broken": """
        @invariant(lambda self: self.a == self.b)
        @dataclass
        class Twins:
            a: int
            b: int
        @theorem
        def t(twins: Twins, x: int) -> bool:
            twins.a = x
            is_zero = twins == Twins(0, 0)
            twins.b = x
            return True
    """,
    "a special method": """
        @invariant(lambda self: self.n <= 2)
        @dataclass
        class Cell:
            n: int
            def __call__(self) -> None: self.n += 1
    """,
}
NOT_PROVED = {
    "the order of a set": "return list({a, 8}) == sorted({a, 8})",
    "the first of a large set": "return next(iter(set(range(10)) - {a})) < 2",
    "the last of a set": """
        last = 0
        for each in {a, 8} | set(range(10, 20)): last = each
        return last == 19
    """,
    "a sum that is read halfway": """
        n = m = 0
        for each in set(range(10)) - {a}: n += each; m += n
        return m >= 100
    """,
    "an element that raises": "return any(9 // each > 0 for each in {1, a})",
    "a counter in a global": "return calls == 0",
    "a list that a helper changes": "return not LOG",
    "chance": """
        import random
        return random.random() < 2
    """,
    "identity of numbers": "return (a + 1000) is (a + 1000)",
    "a list that changes under zip": """
        xs, n = [0, 0], 0
        for _, x in zip(range(2), reversed(xs)): xs[0] = a; n += x
        return n == 0
    """,
    "a generator that sees an update": """
        d = {0: 1}
        d.update((k, d.get(k - 1, 0)) for k in (1, 2))
        return d[2] == 0
    """,
    "a set that changes under its iterator": """
        s = {a}
        items = (x for x in s)
        s.add(10)
        return sum(items) > 0
    """,
    "a loop that may not end": """
        while a: pass
        return True
    """,
}
SHARED = """
calls, LOG = 0, []
def push(items): items.append(1)
def elsewhere():
    global calls
    calls += 1
    push(LOG)
"""


@pytest.mark.parametrize("name", PROVED)
def test_true_claims_are_proved(decided, name):
    assert {row.verdict for row in decided(PROVED[name]).results} == {"proved"}


@pytest.mark.parametrize("name", REFUTED)
def test_false_claims_are_refuted(decided, name):
    assert decided(REFUTED[name]).results[-1].verdict == "refuted"


@pytest.mark.parametrize("name", NOT_PROVED)
def test_what_cpython_does_not_promise_is_never_proved(decided, monkeypatch, name):
    # An endless loop meets any limit, and the real one takes seconds to reach.
    monkeypatch.setattr("ruleproof.symbolic.state.limits._MOST_ROUNDS", 2000)
    body = textwrap.dedent(NOT_PROVED[name]).strip().replace("\n", "\n    ")
    row = decided(f"{SHARED}@theorem\ndef t(a: Digit) -> bool:\n    {body}").only()
    assert row.verdict != "proved" and (row.reason or row.counterexample)


def test_a_refusal_has_its_place_and_a_way_out(decided):
    row = decided("@theorem\ndef t(x: int) -> bool:\n    y = abs(x)\n    return 2**y != 3").only()
    assert row.verdict == "unsupported" and "sample.py:13" in row.reason and "bound it" in row.reason


def test_an_attribute_that_is_not_declared_is_not_taken_for_a_constant(decided):
    text = """
        @invariant(lambda self: self.count <= 2)
        class Counter:
            count = 0
            def bump(self) -> None: self.count += 1
    """
    assert decided(text).only().counterexample.arguments == {"self": "Counter(count=2)"}


@pytest.mark.parametrize(
    ("parameters", "body", "limit"),
    [
        ("xs: tuple[int, ...]", "return len(xs) < 50", "len(xs) ≤"),
        ("n: Nat", "return sum(1 for _ in range(n)) < 10**6", "rounds of the loop"),
        ("a: list[set[Tiny]], b: set[Tiny]", "b.add(0); return 0 in b", "an object of its own"),
    ],
)
def test_a_limit_of_the_toolkit_is_printed(decided, without_hunting, parameters, body, limit):
    row = decided(f"@theorem\ndef t({parameters}) -> bool:\n    {body}").only()
    assert row.verdict == "bounded" and limit in row.reason


def test_hypotheses_beyond_the_limit_are_not_called_vacuous(decided, without_hunting):
    text = "@theorem\n@require(lambda xs: sum(xs) > 40)\ndef t(xs: tuple[bool, ...]) -> bool: return False"
    assert decided(text).only().verdict == "unknown"


def test_a_failure_in_an_eager_conclusion_says_so(decided):
    row = decided("@theorem\ndef t(x: Digit) -> bool: return implies(x != 0, 9 // x > 0)").only()
    assert "lambda: b" in row.counterexample.error


@pytest.mark.parametrize("name", ["grow", "product", "count"])
def test_a_list_that_is_passed_to_the_specs_own_function_is_no_constant(decided, name):
    row = decided(f"""
        SEEN = [1]
        def {name}(items): items.append(2)
        def visit(): {name}(SEEN)
        @theorem
        def t() -> bool:
            return len(SEEN) == 1
    """).only()
    assert row.verdict != "proved" and "shared between calls" in row.reason


@pytest.mark.parametrize("name", ["bump", "count", "get"])
def test_an_object_whose_own_method_is_called_is_no_constant(decided, name):
    row = decided(f"""
        @dataclass
        class Tally:
            n: int = 0
            def {name}(self): self.n += 1
        TALLIES = (Tally(),)
        def visit(): TALLIES[0].{name}()
        @theorem
        def t() -> bool:
            return TALLIES[0].n == 0
    """).only()
    assert row.verdict != "proved" and "shared between calls" in row.reason


@pytest.mark.parametrize(
    "visit",
    [
        "product = grow\ndef visit(): product(SEEN)",
        "from operator import iadd as product\ndef visit(): product(SEEN, [2])",
        "def visit(product=grow): product(SEEN)",
    ],
)
def test_a_list_that_is_passed_to_a_variable_named_like_a_reader_is_no_constant(decided, visit):
    row = decided(
        f"SEEN = [1]\ndef grow(items): items.append(2)\n{visit}\n"
        "@theorem\ndef t() -> bool: return len(SEEN) == 1"
    ).only()
    assert row.verdict != "proved" and "shared between calls" in row.reason
