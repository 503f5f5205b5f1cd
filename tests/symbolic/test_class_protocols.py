"""False claims about the methods that CPython calls unasked, when it builds, copies or reads an object."""

import pytest

CLASSES = """
import copy
EMPTY = object()
class Session:
    def __init__(self, hits): self.hits = hits
    def __setstate__(self, state): self.hits = 0
class Reduced:
    def __init__(self, hits): self.hits = hits
    def __reduce_ex__(self, protocol): return Reduced, (0,)
class Failure(Exception):
    def __init__(self, code, why): super().__init__(why); self.code = code
class Replaced(Exception):
    def __new__(cls): return KeyError()
@dataclass
class Coded(Exception):
    code: Nat
class Returning:
    def __init__(self, n): return n or None
class Point(NamedTuple):
    x: int
class Checked(Point):
    def __init__(self, x): assert x == 0
class Doubled(Point):
    @property
    def x(self): return 2 * self[0]
class Tagged(Point): pass
class Swapped(NamedTuple):
    x: int
    y: int
    def __iter__(self): return iter((self.y, 7))
class Long(NamedTuple):
    x: int
    def __len__(self): return 0
@dataclass(frozen=True)
class Frozen:
    x: int
class Thawed(Frozen): pass
class Span:
    def __init__(self, low, high): self.low, self.high = low, high
    def __len__(self): return self.high - self.low
    def __iter__(self): return iter(range(self.low, self.high))
def is_fixed(record):
    try: record.note = 1
    except AttributeError: return True
    return False
def is_single(value):
    match value:
        case (_,): return True
    return False
"""
FALSE = [
    "copy.deepcopy([EMPTY])[0] is EMPTY",
    "copy.copy(EMPTY) == EMPTY",
    "copy.copy(Session(a)).hits == a",
    "copy.deepcopy(Reduced(a)).hits == a",
    "copy.copy(Failure(a, 'why')).code == a",
    "isinstance(Replaced(), Replaced)",
    "Returning(a) is not None",
    "Checked(a).x == a",
    "Doubled(a).x == a",
    "is_fixed(Tagged(a))",
    "is_fixed(Thawed(a))",
    "Swapped(a, 0)._replace(y=0).x == a",
    "7 in Swapped(a, 0)",
    "Long(a)._replace(x=0).x == 0",
    "list(reversed(Long(a))) == [a]",
    "is_single(Long(a))",
    "list(Span(a, 0)) == []",
    "sorted(Span(a, 0)) == []",
]
TRUE = [
    "copy.deepcopy([[a], None, Point, len, 'a', 0.5, range(2)])[0] == [a]",
    "Returning(0) is not None",
    "is_fixed(Point(a)) and is_fixed(Frozen(a))",
    "Tagged(a).x == a and len(Long(a)) == 0",
    "len(list(Span(0, a))) == a",
    "[n for n in Span(a, 0)] == []",
    "Coded(a).code == a",
]


def theorems(claims):
    return CLASSES + "".join(
        f"@theorem\ndef t{at}(a: Digit) -> bool: return {claim}\n" for at, claim in enumerate(claims)
    )


@pytest.mark.parametrize("claim", FALSE)
def test_the_claim_is_false_in_cpython(claim):
    names = {}
    exec("from dataclasses import dataclass\nfrom typing import NamedTuple\nNat = int" + CLASSES, names)
    try:
        holds = eval(claim, {**names, "a": 1})
    except (AssertionError, TypeError, ValueError):
        holds = False
    assert not holds


def test_no_false_claim_is_proved(decided):
    claims = [*FALSE, "Coded(-a).code == -a"]
    verdicts = dict(zip(claims, decided(theorems(claims)).verdicts.values(), strict=True))
    assert verdicts == dict.fromkeys(claims, "unsupported") | {"Returning(a) is not None": "refuted"}


def test_their_true_neighbors_are_proved(decided):
    verdicts = dict(zip(TRUE, decided(theorems(TRUE)).verdicts.values(), strict=True))
    assert verdicts == dict.fromkeys(TRUE, "proved")


def test_an_exception_with_an_invariant_is_not_built(decided):
    text = """
        @invariant(lambda self: self.code >= 0)
        class Failure(Exception):
            def __init__(self, code): self.code = code
        @theorem
        def t(a: int) -> bool: return Failure(a).code == a
    """
    assert decided(text).verdicts["t"] == "unsupported"


def test_an_enum_looks_up_what_it_stores_and_not_its_own_value_property(decided):
    text = """
        class Size(Enum):
            SMALL = (1, "s")
            @property
            def value(self): return self._value_[0]
        @theorem
        def t(size: Size) -> bool: return Size(size.value) is size
    """
    assert decided(text).verdicts == {"t": "refuted"}
