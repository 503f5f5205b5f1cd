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
    "Unfinished(0) != Unfinished(1)": "unsupported",
    "len({Unfinished(0)}) == 1": "unsupported",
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


def test_only_the_true_claims_are_proved(decided, without_hunting):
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


def test_a_partial_method_is_not_proved_by_the_function_behind_it(decided, without_hunting):
    text = """
        @invariant(lambda self: self.n >= 0)
        class Tank:
            def __init__(self): self.n: int = 0
            def _add(self, amount: Nat) -> None: self.n += amount
            drain = functools.partialmethod(_add, -1)
    """
    [row] = (each for each in decided(text).results if each.subject == "Tank.drain")
    assert row.verdict == "unsupported" and row.file.endswith("sample.py")
    assert row.reason.startswith("functools.partialmethod is not modelled")
    assert "functools.py" not in row.reason


def test_an_attribute_that_a_function_deletes_may_be_unset(decided, without_hunting):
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


LISTED = """
def halved(init):
    @functools.wraps(init)
    def wrapper(self, n): init(self, n // 2)
    return wrapper
@dataclass(order=True)
class Plain:
    n: int
class Halved(Plain):
    __init__ = halved(Plain.__init__)
class Swapped(Plain):
    __le__ = Plain.__lt__
@dataclass
class Wider(Plain):
    m: int
    __eq__ = Plain.__eq__
class Closed:
    __contains__ = None
    def __iter__(self): yield 1
class Borrowed:
    __add__ = functools.total_ordering
class Counted:
    @classmethod
    def __len__(cls): return 1
@dataclass(frozen=True)
class Unhashed:
    on: bool
    __hash__ = None
def length(value):
    try: return len(value)
    except TypeError: return 0
@dataclass(frozen=True, slots=True)
class Packed:
    n: int
def is_guarded(packed: Packed):
    try: packed.extra = 1
    except AttributeError: return True
class Disguised:
    __class__ = int
class Hinted:
    def __iter__(self): yield 1
    def __length_hint__(self): return -1
class Labelled:
    __tablename__ = "labels"
    def __enter__(self): return self
    def __len__(self): return 1
@functools.total_ordering
class Version:
    def __init__(self, n): self.n = n
    def __lt__(self, other): return self.n < other.n
class Release(Version): pass
class Forgiving(type(Enum)):
    def __call__(cls, value): return cls.A
class Mode(Enum, metaclass=Forgiving): A = 1; B = 2
"""


def test_a_class_is_modelled_only_as_far_as_its_members_are_listed(decided, without_hunting):
    expected = {
        "Halved(a).n == a": "unsupported",
        "Swapped(a) <= Swapped(a)": "unsupported",
        "Wider(a, 0) != Wider(a, 1)": "refuted",
        "length(Counted()) == 0": "unsupported",
        "[Unhashed(True), Unhashed(False)][a % 2] == [Unhashed(False), Unhashed(True)][a % 2]": "refuted",
        "is_guarded(Packed(a))": "unsupported",
        "1 in Closed()": "unsupported",
        "(Borrowed() + 1) is None": "unsupported",
        "not isinstance(Disguised(), int)": "unsupported",
        "list(Hinted()) == [1]": "unsupported",
        "Mode(2) is Mode.B": "unsupported",
        "len(Labelled()) == 1": "proved",
        "Version(a) < Release(a + 1)": "unsupported",
        "Version(a) < Version(a + 1)": "proved",
    }
    theorems = (f"@theorem\ndef t{at}(a: int) -> bool: return {each}\n" for at, each in enumerate(expected))
    verdicts = decided(LISTED + "".join(theorems)).verdicts.values()
    assert dict(zip(expected, verdicts, strict=True)) == expected


def test_what_a_bare_new_makes_is_named_as_left_out(decided):
    found = decided("""
        class Box:
            def __init__(self): self.n: int = 0
            @classmethod
            def blank(cls): return cls.__new__(cls)
        class Jar:
            def __init__(self): self.n: int = 0
        def further(value): return int.__new__(Level, value)
        class Level(int, Enum):
            LOW = 1
            @classmethod
            def _missing_(cls, value): return further(value)
        @theorem
        def of_box(box: Box) -> bool: return box.n == box.n
        @theorem
        def of_jar(jar: Jar) -> bool: return jar.n == jar.n
        @theorem
        def of_level(level: Level) -> bool: return level == 1
    """)
    assert found.verdicts == {"of_box": "bounded", "of_jar": "proved", "of_level": "bounded"}
    assert all("bare __new__" in row.reason for row in found.results if row.verdict == "bounded")


def test_a_property_is_no_field_and_a_named_tuple_has_no_post_init(decided):
    text = """
        class Stored:
            n: Nat
            def __init__(self): self.n = 0
        class Computed(Stored):
            def __init__(self): pass
            @property
            def n(self): return -1
        class Point(NamedTuple):
            n: int
            def __post_init__(self): assert self.n >= 0
        @theorem
        def of_stored(each: Stored) -> bool: return each.n >= 0
        @theorem
        def of_point(each: Point) -> bool: return each.n >= 0
    """
    assert decided(text).verdicts == {"of_stored": "refuted", "of_point": "refuted"}


@pytest.mark.parametrize(
    ("command", "later", "verdict"),
    [("prove", "Fast", "unsupported"), ("check", "Fast", "refuted"), ("check", "Slow", "proved")],
)
def test_a_later_state_runs_its_own_override(decided, command, later, verdict):
    text = f"""
        @dataclass(frozen=True)
        class Slow:
            n: Tiny
            def go(self: "Slow") -> "Slow": return {later}(1)
        class Fast(Slow):
            def go(self) -> Slow: return Fast(2)
        walk = Machine(initial=Slow(0), operations=[Slow.go], invariants=[lambda state: state.n < 2])
    """
    assert decided(text, command).only("invariant").verdict == verdict


def test_the_refusal_of_an_exception_group_names_it(decided):
    row = decided("""
        @theorem
        def t(n: int) -> bool:
            try: 1 // n
            except* ZeroDivisionError: pass
            return True
    """).only()
    assert row.verdict == "unsupported" and "`except*` is not modelled" in row.reason


def test_reading_an_enum_as_a_type_does_not_run_its_own_comparison(decided):
    text = """
        class Size(Enum):
            SMALL = 1
            LARGE = 2
            def __eq__(self, other): return self.value == other.value
        @theorem
        def t(size: Size | None) -> bool: return size is None or size.value > 0
    """
    assert decided(text).only().verdict == "proved"
