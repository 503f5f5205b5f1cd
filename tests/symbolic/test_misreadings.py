"""False claims that a slight misreading of Python or of icontract would prove."""

import textwrap
from contextlib import nullcontext

import pytest

from ruleproof.language.errors import RuleproofError
from tests.conftest import HEADER

PRELUDE = """
from collections.abc import Iterable, Iterator
from dataclasses import InitVar
@dataclass
class Bag:
    items: list[int]
    def __add__(self, other): return Bag(other)
    def __lt__(self, other): self.items = other; return True
    @property
    def first(self):
        if not self.items: raise AttributeError
        return self.items[0]
@dataclass
class Log:
    items: list[int]
    def __add__(self, n): self.items.append(n); return self
@dataclass
class Asked:
    log: list[int]
    def __bool__(self): return bool(self.noted)
    @property
    def noted(self): self.log.append(0)
@dataclass
class Drain:
    items: list[int]
    count: int = 0
    def __add__(self, n): self.items.clear(); return Drain(self.items, self.count + 1)
@dataclass
class Gap:
    high: InitVar[Nat] = field(kw_only=True)
    low: InitVar[int]
    size: int = 0
    def __post_init__(self, high, low): self.size = high - low
def stop(n):
    if n: raise StopIteration
    return n
def growing(row):
    for _ in range(2):
        row.append(0)
        yield row
def refilled(): yield from growing([])
def total(items: Iterable[Nat]) -> int: return sum(items)
"""

# Each body gives 1 in CPython when `a` is 1. With it goes the verdict on the claim that it does not.
BODIES = {
    "min compares two keys before it asks for the third": """unsupported
        try: min("abc", key=lambda name: {"a": 0, "b": None}[name])
        except TypeError: return a
        except KeyError: return 0
    """,
    "a lone starred argument is read after the keywords": """refuted
        def count(*items, last): return len(items)
        xs = [0, 0]
        return count(*xs, last=xs.pop()) * a
    """,
    "the keywords after a repeated one are evaluated": """unsupported
        xs = [0, 0]
        try: dict(**{"k": 0}, k=0, j=xs.pop())
        except TypeError: return len(xs) * a
    """,
    "unpacking stops at the first surplus item": """unsupported
        try: (x,) = (1 // n for n in (1, 1, 0))
        except ValueError: return a
        except ZeroDivisionError: return 0
    """,
    "a set comprehension stops at an item without a hash": """unsupported
        try: {[1 // n] for n in (1, 0)}
        except TypeError: return a
        except ZeroDivisionError: return 0
    """,
    "a dict comprehension stops at a key without a hash": """unsupported
        try: {[1 // n]: 0 for n in (1, 0)}
        except TypeError: return a
        except ZeroDivisionError: return 0
    """,
    "a set display stops at an item without a hash": """unsupported
        try: {*(), [], 1 // 0}
        except TypeError: return a
        except ZeroDivisionError: return 0
    """,
    "a long set display stops at an item without a hash": f"""unsupported
        try: {{[], {"1, " * 31}1 // 0}}
        except TypeError: return a
        except ZeroDivisionError: return 0
    """,
    "a long dict display stops at a key without a hash": f"""unsupported
        try: {{[]: 0, {"1: 1, " * 14}2: 1 // 0}}
        except TypeError: return a
        except ZeroDivisionError: return 0
    """,
    "a cause is evaluated before the exception is made": """refuted
        xs = [None, None]
        try: raise 0 from xs.pop()
        except TypeError: return len(xs) * a
    """,
    "an annotation without a value evaluates its target": """refuted
        xs = [0, 0]
        xs[xs.pop()]: int
        return len(xs) * a
    """,
    "a truth is asked for twice": """unsupported
        asked = Asked([])
        answer = not (asked and 1)
        return a if asked.log else answer
    """,
    "a pattern reads a property before it misses the next": """refuted
        match (asked := Asked([])):
            case Asked(noted=_, missing=_): pass
        return len(asked.log) * a
    """,
    "an addition empties the list that is summed": """unsupported
        xs = [0, 0]
        return sum(xs, Drain(xs)).count * a
    """,
    "zip gives a row before its generator changes it": """unsupported
        return [len(row) for _, row in zip(range(2), refilled())][0] * a
    """,
    "zip gives a function before its variable changes": """unsupported
        return [f() for _, f in zip(range(2), (lambda: n for n in (1, 2)))][0] * a
    """,
    "a generator reads a row that its consumer has changed": """unsupported
        def rows():
            yield (row := [0])
            yield [row[0]]
        for at, row in zip(range(2), rows()):
            if at: return row[0]
            row[0] = a
    """,
    "sum adds a row before its generator changes it": """unsupported
        return len(sum(refilled(), [])) - 3 + a
    """,
    "dict reads a pair before its generator changes it": """unsupported
        def pairs():
            yield (pair := [0, a])
            pair[1] = 0
        return dict(pairs())[0]
    """,
    "max compares a row before its generator changes it": """unsupported
        def rows():
            yield (row := [2])
            yield [1]
            row[0] = 0
        return a - max(rows())[0]
    """,
    "a generator sees what an addition has changed": """unsupported
        bag = Bag([])
        return sum((len(bag.items) for _ in range(2)), Log(bag.items)).items[1] * a
    """,
    "one of two lists changes before the loop is left": """unsupported
        xs, ys = [0, 0], [0, 0]
        for at, x in enumerate(xs if a else ys):
            if at: return x
            xs[1] = 1
    """,
    "an operator keeps one of two lists": """refuted
        xs, ys = [], []
        bag = Bag([]) + (xs if a else ys)
        xs.append(0)
        return len(bag.items)
    """,
    "a comparison keeps one of two lists": """refuted
        xs, ys, bag = [], [], Bag([])
        bag < (xs if a else ys)
        xs.append(0)
        return len(bag.items)
    """,
    "StopIteration leaves a generator": """unsupported
        try: return sum(stop(x) for x in (0, a))
        except StopIteration: return 0
        except RuntimeError: return 1
    """,
    "StopIteration ends a map": """unsupported
        try: return len(list(map(stop, (0, a))))
        except StopIteration: return 0
    """,
    "a generator catches its own StopIteration": """refuted
        def items():
            try: x = next(iter([0][a:]))
            except StopIteration: x = 1
            yield x
        return sum(items())
    """,
    "a pattern's property is missing": """unsupported
        try:
            match Bag([0][a:]):
                case Bag(first=0): return 0
            return 1
        except AttributeError: return 0
    """,
    "a list grows after its iterator has ended": """refuted
        xs = [0, 0][a:]
        items = iter(xs)
        next(items, None), next(items, None)
        xs.append(0)
        return next(items, 1)
    """,
    "a bare raise in finally": """refuted
        try:
            try: [][0]
            except IndexError:
                try: 1 // (a - 1)
                finally: raise
        except IndexError: return 0
        except ZeroDivisionError: return 1
    """,
    "a generator changes the list that it is spliced into": """unsupported
        xs = [0, 1, 2]
        xs[1:] = (xs.pop(0) for _ in range(a))
        return xs[0]
    """,
    "InitVars keep their order": """refuted
        return Gap(a, high=2).size
    """,
}


def indented(body):
    return textwrap.indent(textwrap.dedent(body), "    ")


@pytest.mark.parametrize("name", BODIES)
def test_what_cpython_computes_is_not_proved_impossible(decided, name):
    verdict, body = BODIES[name].split("\n", 1)
    text, names = f"{PRELUDE}def f(a):\n{indented(body).rstrip()}\n", {}
    exec(HEADER + text, names)
    assert names["f"](1) == 1
    claim = "@theorem\ndef t(a: Annotated[int, Interval(ge=0, le=1)]) -> bool: return f(a) != 1"
    assert decided(text + claim).only().verdict == verdict


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("def items() -> Iterator[Nat]: yield a - 1\nsum(items())", "refuted"),
        ("def items() -> Iterator[Nat]: yield a\nsum(items())", "proved"),
        ("total(x - 1 for x in (a,))", "unsupported"),
        ("total([a])", "proved"),
        ("Gap(0, high=a - 1)", "unsupported"),
        ("Gap(0, high=a)", "proved"),
    ],
)
def test_no_bound_is_passed_over(decided, body, verdict):
    text = f"{PRELUDE}@theorem\ndef t(a: Digit) -> bool:\n{indented(body)}\n    return True"
    assert decided(text).only().verdict == verdict


@pytest.mark.parametrize(
    ("condition", "parameters", "arguments", "holds"),
    [
        ("lambda retries=1: retries > 0", "**options: int", "retries=a", False),
        ("lambda retries=1: retries > 0", "**options: int", "retries=a + 1", True),
        ("lambda options: len(options) > 0", "**options: int", "retries=a", False),
        ("lambda items: len(items) > 0", "*items: int", "a", False),
        ("lambda items: items >= 0", "*items: int", "a, -1", True),
        ("lambda scale: scale > 0", "*items: int, scale: int = 1", "1, a", False),
    ],
)
def test_conditions_see_starred_arguments_as_in_icontract(decided, condition, parameters, arguments, holds):
    text = f"@require({condition})\ndef f({parameters}) -> bool: return True\n"
    text += f"@theorem\ndef t(a: Digit) -> bool: return f({arguments})"
    exec(HEADER + text, names := {})
    with nullcontext() if holds else pytest.raises((AssertionError, TypeError, OSError)):
        names["t"](0)  # icontract raises OSError where it finds no source for its message.
    assert decided(text).results[-1].verdict == ("proved" if holds else "refuted")


@pytest.mark.parametrize("name", ["result", "OLD"])
def test_a_parameter_may_not_have_a_name_that_postconditions_use(decided, name):
    with pytest.raises(RuleproofError, match=f"has a parameter {name}"):
        decided(f"@ensure(lambda result: result > 0)\ndef f({name}: int) -> int: return 1")


@pytest.mark.parametrize("header", ["@dataclass(frozen=True)\nclass Team:", "class Team(NamedTuple):"])
@pytest.mark.parametrize(("change", "verdict"), [("pop()", "refuted"), ("append(a)", "proved")])
def test_a_frozen_record_that_holds_a_list_is_valid_around_its_methods(decided, header, change, verdict):
    text = f"""
@invariant(lambda self: self.size() > 0)
{header}
    members: Annotated[list[int], MaxLen(2)]
    def size(self) -> int: return len(self.members)
@theorem
def t(a: Digit) -> bool:
    team = Team([a])
    team.members.{change}
    return team.size() >= 0
"""
    assert decided(text).results[-1].verdict == verdict


def test_a_class_as_a_result_must_be_a_subclass(decided):
    text = """
        class Shape: ...
        class Square(Shape): ...
        @ensure(lambda result: True)
        def right(a: bool) -> type[Shape]: return Square if a else Shape
        @ensure(lambda result: True)
        def wrong(a: bool) -> type[Square]: return Square if a else Shape
    """
    assert decided(text).verdicts == {"right": "proved", "wrong": "refuted"}


def test_only_a_special_method_may_return_not_implemented(decided):
    text = """
        @dataclass(frozen=True)
        class Money:
            cents: int
            @ensure(lambda result: True)
            def __add__(self, other: int) -> int: return self.cents + other if other else NotImplemented
            @ensure(lambda result: True)
            def tax(self) -> int: return NotImplemented
    """
    assert decided(text).verdicts == {"Money.__add__": "proved", "Money.tax": "refuted"}


SCALED = """
@dataclass(frozen=True)
class Scaled:
    n: {field}
    def __post_init__(self): object.__setattr__(self, "n", {made})
    {method}
"""


@pytest.mark.parametrize(
    ("field", "made", "method", "verdict"),
    [
        ("Digit", "self.n // 10", "", "bounded"),
        ("int = None", "1 if self.n is None else 0", "", "bounded"),
        ("int", "0", "def bump(self): object.__setattr__(self, 'n', 1)", "bounded"),
        ("int", "0", "def next(self): c = copy.copy(self); object.__setattr__(c, 'n', 1)", "bounded"),
        ("int", "0", "", "proved"),
        ("int | None = None", "0", "", "proved"),
    ],
)
def test_a_frozen_input_may_be_more_than_its_fields_types_construct(decided, field, made, method, verdict):
    claim = "@theorem\ndef t(a: Scaled) -> bool: return a.n == 0"
    assert decided(SCALED.format(field=field, made=made, method=method) + claim).verdicts == {"t": verdict}


def test_listing_a_record_that_replaces_a_bounded_field_is_not_complete(decided):
    record = SCALED.format(field="Digit", made="self.n // 10", method="")
    theorems = """
@theorem(split="a")
def by_cases(a: Scaled, b: int) -> bool: return a.n == 0
@theorem
def optional(a: Scaled | None) -> bool: return a is None or a.n == 0
"""
    assert decided(record + theorems).verdicts == {"by_cases": "bounded", "optional": "bounded"}
    machine = """
def put(seen: bool, a: Scaled) -> bool: return a.n > 0
m = Machine(initial=False, operations=[put], invariants=[lambda seen: not seen])
"""
    results = decided(record + machine, "check").results
    assert [each.verdict for each in results if each.kind == "invariant"] == ["bounded"]


@pytest.mark.parametrize(("made", "verdict"), [("cls()", "proved"), ("cls", "unsupported")])
def test_a_class_method_may_assign_to_the_instance_that_it_makes(decided, without_hunting, made, verdict):
    text = f"""
        @dataclass
        class Span:
            high: int = 0
            @classmethod
            def up_to(cls, high):
                span = {made}
                span.high = high
                return span
        @theorem
        def t(n: int) -> bool: return Span.up_to(n).high == n and Span.high == 0
    """
    assert decided(text).verdicts == {"t": verdict}
