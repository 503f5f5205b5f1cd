"""False claims about what `dataclass`, `enum` and `super` really do with a class."""

import textwrap

import pytest

from tests.conftest import run

CLASSES = """
@dataclass
class Animal:
    legs: int = field(init=False, default=4)
class Bird(Animal):
    legs = 2
class Spider(Animal):
    def __init__(self):
        self.legs = 8
        super().__init__()
@dataclass(slots=True)
class Slotted:
    legs: int = field(init=False, default=4)
@dataclass
class Doubler:
    apply: object = field(init=False, default=lambda n: 2 * n)
@dataclass(frozen=True)
class Unfinished:
    first: int
    second: int = field(init=False)
@dataclass(frozen=True)
class ByAddress:
    n: int
    __hash__ = object.__hash__
class Backward(NamedTuple):
    n: int
    __lt__ = tuple.__gt__
@dataclass
class Lenient:
    n: int
    @functools.singledispatchmethod
    def __eq__(self, other): return True
class Base:
    def __init__(self, n): self.n = n
    def get(self): return self.n
    @property
    def one(self): return 1
    @classmethod
    def two(cls): return 2
class Heir(Base):
    def get(self):
        self = Heir(self.n + 1)
        return super().get()
    @classmethod
    def without_instance(cls): return super().one
    @classmethod
    def two(cls): return super().two()
"""
FALSE = {
    "Bird().legs == 4": "refuted",
    "Spider().legs == 4": "unsupported",
    "Doubler().apply(a) == 2 * a": "unsupported",
    "Unfinished(a) != Unfinished(a + 1)": "unsupported",
    "len({Unfinished(a)}) == 1": "unsupported",
    "print(Unfinished(a)) is None": "unsupported",
    "len({ByAddress(a), ByAddress(a)}) == 1": "unsupported",
    "Backward(a) < Backward(a + 1)": "unsupported",
    "Lenient(a) != Lenient(a + 1)": "unsupported",
    "Heir(a).get() == a": "refuted",
    "Heir.without_instance() == 1": "unsupported",
}
TRUE = [
    "Bird().legs == 2",
    "Animal() == Animal()",
    "Slotted().legs == 4",
    "Heir(a).get() == a + 1",
    "Heir.two() == 2",
]


@pytest.mark.parametrize("claim", FALSE)
def test_the_claim_is_false_in_cpython(claim):
    names = {}
    exec("import functools\nfrom dataclasses import *\nfrom typing import NamedTuple" + CLASSES, names)
    try:
        holds = eval(claim, {**names, "a": 1})
    except (AttributeError, TypeError):
        holds = False
    assert not holds


def test_only_the_true_claims_are_proved(decided):
    expected = FALSE | dict.fromkeys(TRUE, "proved")
    theorems = (f"@theorem\ndef t{at}(a: int) -> bool: return {each}\n" for at, each in enumerate(expected))
    verdicts = decided(CLASSES + "".join(theorems)).verdicts.values()
    assert dict(zip(expected, verdicts, strict=True)) == expected


def test_an_enum_input_covers_the_values_that_iteration_passes_over(decided):
    text = """
        from enum import KEEP, Flag
        class Named(Flag): A = 1; B = 2; BOTH = 3
        class Wide(Flag): A = 1; B = 2; ALL = 15
        class Kept(Flag, boundary=KEEP): A = 1; B = 2
        class Negative(Flag): A = 1; B = 4; ALL = -1
        class Lenient(Enum):
            A: int = 1
            B = 2
            @classmethod
            def _missing_(cls, value): return cls.A
        class Open(int, Enum):
            A = 1
            @classmethod
            def _missing_(cls, value): return int.__new__(cls, value)
    """
    expected = {"Named": "proved", "Wide": "refuted", "Lenient": "proved"}
    expected |= dict.fromkeys(["Kept", "Negative", "Open"], "unsupported")
    theorems = (
        f"@theorem\ndef of_{each}(x: {each}) -> bool: return not x or x.value <= 3\n" for each in expected
    )
    verdicts = decided(textwrap.dedent(text) + "".join(theorems)).verdicts
    assert verdicts == {f"of_{name}": verdict for name, verdict in expected.items()}


def test_a_method_is_the_users_own_whatever_its_file_is_called(write):
    text = """
        @dataclass
        class Lenient:
            n: int
            def __eq__(self, other): return True
        @theorem
        def t(a: int) -> bool: return Lenient(a) != Lenient(a + 1)
    """
    assert run(write(text, "about_dataclasses.py")).verdicts == {"t": "refuted"}


def test_a_partial_method_is_not_proved_by_the_function_behind_it(decided):
    text = """
        @invariant(lambda self: self.n >= 0)
        class Tank:
            def __init__(self): self.n: int = 0
            def _add(self, amount: Nat) -> None: self.n += amount
            drain = functools.partialmethod(_add, -1)
    """
    assert decided(text).verdicts["Tank.drain"] == "unsupported"


def test_an_attribute_that_a_function_deletes_may_be_unset(decided):
    row = decided("""
        class Door:
            def __init__(self): self.key: int = 0
        def lock(door: Door): del door.key
        @theorem
        def t(door: Door) -> bool: return door.key == door.key
    """).only()
    assert row.verdict == "bounded" and "key, which may be unset" in row.reason


@pytest.mark.parametrize(("command", "verdict"), [("prove", "unsupported"), ("check", "refuted")])
def test_a_plain_object_in_two_places_of_an_initial_state_stays_one(decided, command, verdict):
    text = """
        class Cell:
            def __init__(self): self.is_on: bool = False
        class Row:
            cells: tuple[Cell, Cell]
            def __init__(self): self.cells = (Cell(),) * 2
            def light_first(self) -> None: self.cells[0].is_on = True
        def second_is_off(row: Row) -> bool: return not row.cells[1].is_on
        row = Machine(initial=Row(), operations=[Row.light_first], invariants=[second_is_off])
    """
    assert decided(text, command).only("invariant").verdict == verdict
