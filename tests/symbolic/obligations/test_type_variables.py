"""Claims about generic functions and classes."""

import textwrap

import pytest

TYPES = """
from typing import Any, Generic, Hashable, Protocol, TypeVar
class Comparable(Protocol):
    def __lt__(self, other: Any) -> bool: ...
class Sized(Protocol):
    def __len__(self) -> int: ...
T, U, K = TypeVar("T"), TypeVar("U"), TypeVar("K", bound=Hashable)
C, D, S = TypeVar("C", bound=Comparable), TypeVar("D", bound="Comparable"), TypeVar("S", bound=Sized)
N, M, R = TypeVar("N", int, str), TypeVar("M", int, str), TypeVar("R", int, complex)
Few = Annotated[list[T], MaxLen(2)]
@dataclass(frozen=True)
class Box(Generic[T]):
    item: T
@dataclass(frozen=True)
class Cell(Generic[N]):
    item: N
def first(xs: list[T]) -> T | None: return xs[0] if xs else None
"""


@pytest.fixture
def theorem(decided):
    return lambda parameters, body: decided(
        f"{TYPES}@theorem\ndef t({parameters}) -> bool:\n    {body}"
    ).only()


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("xs: Few[T], x: T", "xs = [*xs, x]; return x in xs and xs.count(x) > 0 and xs[xs.index(x)] == x"),
        ("a: T, b: U, c: bool", "return (a if c else b) in (a, b) and (a != b) != (b == a)"),
        ("a: K, b: K, v: T", "return len({a, b}) == 2 - (a == b) and {a: v}.get(b, v) == v"),
        (
            "m: Annotated[dict[K, T], MaxLen(2)], k: K, v: T",
            "m = dict(m); m[k] = v; return (k, v) in m.items()",
        ),
        ("s: Annotated[frozenset[T], MaxLen(2)], x: T", "return x in s | {x} and x not in s - {x}"),
        ("xs: Few[T]", "return first(xs) is None or first(xs) in xs"),
        ("xs: Few[T]", "return list(itertools.pairwise(xs)) == list(zip(xs, xs[1:]))"),
        ("a: Box[T], x: T | None", "return (a == Box(x)) == (a.item == x)"),
        ("xs: Few[C], x: C", "return min([*xs, x]) <= x <= max([x, *xs]) and sorted([x, *xs])[0] <= x"),
        ("a: Box[D], b: D", "return a.item < b or a.item == b or a.item > b"),
        (
            "a: N, b: N, c: Cell[N]",
            "return isinstance(a, int) == isinstance(b, int) == isinstance(c.item, int)",
        ),
        ("a: M, c: Cell[M]", "return isinstance(a, int) == isinstance(c.item, int)"),
    ],
)
def test_a_claim_that_only_moves_and_compares_values_holds_for_any_type(theorem, parameters, body):
    row = theorem(parameters, body)
    assert (row.verdict, row.reason) == ("proved", None)


@pytest.mark.parametrize(
    "body",
    [
        "return a != b or type(a) is type(b)",
        "return not isinstance(a, str)",
        "return a + b == b + a",
        "return a < b or a >= b",
        "return a != 'text'",
        "return a != b or bool(a) == bool(b)",
        "return a is not True",
        "return not callable(a) and not hasattr(a, 'keys')",
        "return copy.deepcopy(a) == a",
        "return a != Box(b) and a != (b,)",
        "match a:\n        case [_]: return False\n    return True",
        "try: iter(a)\n    except TypeError: return True\n    return False",
    ],
)
def test_a_claim_that_looks_into_a_value_is_about_integers_only(theorem, body):
    row = theorem("a: T, b: T", body)
    assert (row.verdict, row.reason) == ("bounded", "T is int")


@pytest.mark.parametrize(
    ("parameters", "body", "arguments"),
    [
        ("a: T, b: T", "return a == b", {"a": "0", "b": "1"}),
        ("xs: Few[T]", "return (first(xs) is None) == (not xs)", {"xs": "[None]"}),
        ("a: C, b: C", "return a <= b", {"a": "0", "b": "-1"}),
        ("a: N", "return a != ''", {"a": "''"}),
        ("a: N, b: M", "return isinstance(a, int) >= isinstance(b, int)", {"a": "''", "b": "0"}),
        ("a: Few[T], b: Few[T]", "n = len(a); b.clear(); return len(a) == n", {"a": "[0]", "b": "a"}),
    ],
)
def test_a_counterexample_has_plain_values(theorem, parameters, body, arguments):
    assert theorem(parameters, body).counterexample.arguments == arguments


def test_two_records_without_arguments_need_not_agree_on_a_constraint(theorem):
    row = theorem("a: Cell, b: Cell", "return isinstance(a.item, int) == isinstance(b.item, int)")
    assert row.verdict == "refuted"


def test_what_is_asked_of_the_type_is_listed(theorem):
    assert theorem("a: C, b: T", "return not a < a").assumes == (
        "<, <=, > and >= on C are one total order that agrees with ==",
        "== on C is an equivalence that agrees with hash",
        "== on T is an equivalence that agrees with hash",
    )


def test_a_constraint_that_is_not_modelled_is_a_limit(theorem):
    row = theorem("a: R", "return a + 1 > a")
    assert (row.verdict, row.reason) == ("bounded", "R is not complex")


def test_a_bound_that_offers_more_is_not_modelled(theorem):
    assert theorem("a: S", "return len(a) >= 0").verdict == "unsupported"


def test_a_generic_class_is_proved_and_audited(decided):
    text = """
        @invariant(lambda self: len(self.items) <= 3)
        class Stack(Generic[T]):
            def __init__(self) -> None: self.items: list[T] = []
            @require(lambda self: len(self.items) < 3)
            @ensure(lambda self, item: self.items[-1] == item)
            def push(self, item: T) -> None: self.items.append(item)
            @require(lambda self: self.items)
            @snapshot(lambda self: self.items[:], name="before")
            @ensure(lambda self, result, OLD: self.items + [result] == OLD.before)
            def pop(self) -> T: return self.items.pop()
    """
    rows = decided(TYPES + textwrap.dedent(text), is_audited=True).results
    assert [row.verdict for row in rows] == ["proved"] * 3


@pytest.mark.parametrize(
    ("parameters", "body", "verdict"),
    [
        ("s: frozenset[T], x: T", "return x in s or len(s | {x}) == len(s) + 1", "proved"),
        ("m: dict[K, T], k: K, v: T", "return {**m, k: v}[k] == v", "proved"),
        ("xs: list[C]", "return not xs or min(xs) <= sorted(xs)[len(xs) // 2]", "proved"),
        ("xs: tuple[N, ...], x: N", "return x in xs + (x,)", "proved"),
        ("xs: list[T]", "return len(sorted(xs)) == len(xs)", "bounded"),
        ("s: frozenset[T]", "return 'text' not in s", "bounded"),
        ("s: frozenset[T]", "return None not in s", "refuted"),
    ],
)
def test_collections_of_any_size_hold_values_of_any_type(theorem, parameters, body, verdict):
    assert theorem(parameters, body).verdict == verdict
