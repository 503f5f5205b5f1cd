"""What differs between versions of Python. `make test-versions` runs this under each."""

import inspect
import sys

import pytest

from ruleproof.declarations.binding import bound_to
from tests.conftest import run

SCENE = """
import dataclasses, math, operator
from fractions import Fraction
class Tint(Enum): RED = 0; BLUE = 1
@dataclass(frozen=True)
class Box:
    item: object
    derived: int = field(init=False, default=0)
class Truncated:
    def __trunc__(self): return 1
class Undecided:
    def __eq__(self, other): return NotImplemented
    def __pow__(self, other, modulus=None): return NotImplemented
    def __rpow__(self, other, modulus=None): return 7
def second(a, b=5): return 1 if b == 5 else 2
class Base:
    def one(self): return 1
class Holder(Base):
    later = functools.partial(second)
    @classmethod
    @property
    def chained(cls): return 3
    def ones(self, n): return sum([super().one() for _ in range(n)])
NAN = float("nan")
"""
EXPRESSIONS = [
    "1 if NotImplemented else n",
    "not (NotImplemented if n else 0)",
    "any([NotImplemented] * n)",
    "Undecided().__eq__(n) and n",
    "Box(NAN) == Box(NAN if n else 0)",
    "replace(Box(n), derived=1).item",
    "copy.replace(Box(n), item=1).item",
    "Box(n).__replace__(item=1).item",
    "n in Tint",
    "n.is_integer()",
    "int(Truncated()) + n",
    "pow(n, Undecided(), 5)",
    "Holder().later(n)",
    "Holder.chained == 3 + n",
    "Holder().ones(n)",
    "len({slice(0, n)})",
    "sum([0.1] * (8 + n)) == 1",
    "Fraction(n, 2).is_integer()",
    "functools.reduce(operator.add, [n], initial=1)",
    "len(list(map(operator.add, [1], [1] * n, strict=True)))",
    "len(list(itertools.batched([n] * 3, 2)))",
    "len([n for n in range(3)]) + n",
    "sum(each() for each in [lambda: n for n in range(n)])",
    "isinstance(n, Tint | int)",
    "hasattr(Holder(), '__static_attributes__') + n",
    "~(n == 1)",
]
OUTCOME = """
def outcome_{0}(n):
    try:
        return int({1})
    except TypeError:
        return -1
    except ValueError:
        return -2
    except (AttributeError, RuntimeError):
        return -3
REAL_{0} = tuple(map(outcome_{0}, range(3)))
@theorem
def agrees_{0}(n: Tiny) -> bool: return outcome_{0}(n) == REAL_{0}[n]
"""


def since(minor):
    return pytest.mark.skipif(sys.version_info < (3, minor), reason=f"it needs Python 3.{minor}")


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_what_has_changed_is_modelled_as_this_python_runs_it_or_is_refused(decided):
    text = SCENE + "".join(OUTCOME.format(*each) for each in enumerate(EXPRESSIONS))
    verdicts = dict(zip(EXPRESSIONS, decided(text).verdicts.values(), strict=True))
    assert {text: each for text, each in verdicts.items() if each not in ("proved", "unsupported")} == {}
    assert "proved" in verdicts.values()


def test_a_name_that_is_bound_again_changes_no_annotation(decided):
    found = decided("""
    Size = Digit
    @dataclass(frozen=True)
    class Box: size: Size
    @theorem
    def small(n: Size) -> bool: return n < 3
    @theorem
    def small_box(box: Box) -> bool: return box.size < 3
    Size = Tiny
    """)
    assert found.verdicts == {"small": "refuted", "small_box": "refuted"}


LAZY = """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sizes import Size
    from absent import Printer
@dataclass(frozen=True)
class Pair:
    first: Later
    size: Size | None
class Named(NamedTuple):
    size: Size
@invariant(lambda self: self.count < 3)
class Counter:
    count: Tiny
    def __init__(self, printer: Printer | None = None) -> None: self.count = 0
    def merge(self, other: Size) -> Counter:
        self.count = other % 3
        return self
def total(items: Sequence[Size]) -> Later: return Later(sum(items) % 3)
@theorem
def forward(pair: Pair) -> bool: return pair.first.n < 3 and Pair(total([1, 2]), None).first.n == 0
@theorem
def imported(n: Size, named: Named, pair: Pair) -> bool: return max(n, named.size, pair.size or 0) < 3
@theorem
def missing(printer: Printer) -> bool: return True
@ensure(lambda result: True)
def grown(n: Tiny) -> Size: return n + 1
@dataclass(frozen=True)
class Later:
    n: Tiny
"""


@pytest.mark.parametrize(
    "first", ["from __future__ import annotations\n", pytest.param("", marks=since(14), id="lazy")]
)
def test_annotations_may_name_what_comes_later_or_is_only_for_type_checkers(cli, write, first):
    def verdicts():
        rows = cli("prove", "sample.py", "--format", "json").json["results"]
        return {row["subject"]: row["verdict"] for row in rows if row["subject"] != "Counter.__init__"}

    file = write(LAZY)
    file.write_text(first + file.read_text())
    write("Size = Tiny", "sizes.py")
    expected = dict.fromkeys(["Counter.merge", "forward", "imported"], "proved")
    expected |= {"missing": "unsupported", "grown": "refuted"}
    assert verdicts() == expected
    write("Size = Digit", "sizes.py")
    assert verdicts() == expected | {"imported": "refuted", "grown": "proved"}


def test_a_claim_is_cached_until_the_type_of_a_field_changes(cli, write):
    text = "Size = {}\nclass Box:\n    size: Size\n@theorem\ndef small(box: Box) -> bool: return box.size < 3"
    write(text.format("Tiny"))
    assert "from the cache" in [cli("prove", "sample.py").stdout for _ in range(2)][1]
    assert cli("prove", write(text.format("Digit"))).returncode == 1


@since(12)
def test_the_syntax_of_type_parameters(decided):
    found = decided("""
    type Size = Later
    Later = Tiny
    def first[T](items: tuple[T, T]) -> T: return items[0]
    @theorem
    def holds(a: Size, b: Size) -> bool: return first((a, b)) < 3
    @theorem
    def fails(a: Size, b: Size) -> bool: return first((a, b)) < 2
    type Vague = Absent
    @theorem
    def vague(a: Vague) -> bool: return True
    type Picked = Annotated[Nat, Interval(le=choose((1, 2)))]
    @theorem
    def picked(a: Picked) -> bool: return a < 2
    @theorem
    def hidden() -> bool:
        def inner[LIMIT](): return LIMIT == 3
        return inner()
    LIMIT = 3
    """)
    refused = dict.fromkeys(["vague", "picked", "hidden"], "unsupported")
    assert found.verdicts == {"holds": "proved", "fails": "refuted", **refused}


STATE = """
FLAT = [1]
class Plan:
    tags: list[int] = [1]
@theorem
def t() -> bool: return FLAT == Plan.tags == [1]
"""


@pytest.mark.parametrize(
    ("minor", "text", "verdict"),
    [
        (11, "", "proved"),
        (12, "type Row = list[int]\ndef same[T: Row](x: T) -> T: return x", "proved"),
        (12, "type Late = FLAT.clear()", "unsupported"),
        (12, "def late[T: FLAT.clear()](): pass", "unsupported"),
        (12, "def act():\n    def inner[FLAT](): pass\n    FLAT.clear()", "unsupported"),
        (14, "def late(x: Later and FLAT.clear()): pass\nLater = int", "unsupported"),
        (14, 'def act(): t"{FLAT}".values[0].clear()', "unsupported"),
    ],
)
def test_a_list_is_constant_unless_newer_syntax_can_change_it(decided, minor, text, verdict):
    if sys.version_info < (3, minor):
        pytest.skip(f"it needs Python 3.{minor}")
    assert decided(STATE + text).only().verdict == verdict


@since(14)
def test_the_syntax_of_3_14(write):
    file = write("""
    @theorem
    def template(n: Tiny) -> bool: return t"{n}" == t"{n}"
    @theorem
    def caught(n: Tiny) -> bool:
        try:
            return 1 // n + (0, 0)[n] < 9
        except ZeroDivisionError, IndexError:
            return True
    """)
    assert run(file).verdicts == {"template": "unsupported", "caught": "proved"}


def test_a_positional_only_parameter_with_a_default_is_no_keyword():
    signature = inspect.signature(lambda a, b=1, step=1, /: None)
    with pytest.raises(TypeError, match="positional only"):
        bound_to(signature, [1], {"step": 2})
    assert bound_to(inspect.signature(lambda a, /, **more: None), [1], {"a": 2}).kwargs == {"a": 2}
