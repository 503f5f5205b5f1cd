"""What a verdict assumes reaches its result by every route, and reaches no other result."""

import json
from dataclasses import replace

import pytest

from ruleproof.driver.cache import Cache
from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.project.loading.targets import resolve
from ruleproof.report import latest
from ruleproof.symbolic.operations import variables

MARKED = """
MARK = 1
OTHER_MARK = 2
def marked(n: int) -> int: return n + MARK
"""


@pytest.fixture(autouse=True)
def marks(monkeypatch):
    """Reading a name that ends in MARK assumes that name."""
    read = variables.read

    def assuming(ev, scope, name):
        if name.endswith("MARK"):
            ev.assumptions.assume(name)
        return read(ev, scope, name)

    monkeypatch.setattr(variables, "read", assuming)


def marks_in(row):
    return [text for text in row.assumes if text.endswith("MARK") and " " not in text]


def test_a_shared_summary_brings_its_assumptions_to_the_claims_that_use_it(decided):
    found = decided(
        MARKED
        + """
def outer(n: int) -> int: return marked(n)
@theorem
def first(n: Digit) -> bool: return outer(n) > n
@theorem
def unrelated(n: Digit) -> bool: return n < 10
@theorem
def again(n: Digit) -> bool: return outer(n) > 0
@theorem
def false(n: Digit) -> bool: return outer(n) > 1
@ensure(lambda n, result: result > n and result == n + MARK - MARK + 1)
def implicit(n: Digit) -> int: ...
@ensure(lambda result: result >= 0)
@measure(lambda n: n)
@require(lambda n: n >= 0)
def recursive(n: int) -> int: return OTHER_MARK if n == 0 else recursive(n - 1)
@theorem
def relies(n: Digit) -> bool: return implicit(n) > n
"""
    )
    assert {row.subject: (row.verdict, marks_in(row)) for row in found.results} == {
        "first": ("proved", ["MARK"]),
        "unrelated": ("proved", []),
        "again": ("proved", ["MARK"]),
        "false": ("refuted", []),
        "implicit": ("proved", ["MARK"]),
        "recursive": ("proved", ["OTHER_MARK"]),
        "relies": ("proved", ["MARK"]),
    }


def test_the_shares_of_a_split_are_put_together_and_cached(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    claim = "@theorem(split='n')\ndef t(n: Tiny) -> bool: return (MARK if n == 0 else OTHER_MARK) > 0"
    cache, target = Cache(), resolve(str(write(MARKED + claim)))
    [job] = cache.with_keys(plan([target], Command.PROVE, {}, Options(), 3))
    shares = list(map(decide, job.tasks))
    assert {len(marks_in(each.results[0])) for each in shares} == {1}
    cache.keep(job, answer := job.answer_from(shares))
    assert marks_in(answer.results[0]) == ["MARK", "OTHER_MARK"]
    assert cache.answer_to(job).results[0] == replace(answer.results[0], is_cached=True)


MACHINE = (
    MARKED
    + """
def tick(n: Digit) -> Digit: return marked(n) % 10
def small(n: Digit) -> bool: return n < 10
def smaller(n: Digit) -> bool: return n < 10 * OTHER_MARK
def zero(n: Digit) -> bool: return n == 0
clock = Machine(initial=0, operations=[tick], invariants=[small, smaller],
    properties=[infinitely_often(zero)], fair=[tick])
"""
)


def test_a_goal_of_a_search_rests_on_the_steps_and_on_its_own_predicate(decided):
    rows = {row.claim: row for row in decided(MACHINE, "check").results}
    assert (marks_in(rows["small"]), marks_in(rows["smaller"])) == (["MARK"], ["MARK", "OTHER_MARK"])
    assert [claim for claim, row in rows.items() if "weak fairness of tick" in row.assumes] == [
        "infinitely_often(zero)"
    ]


def test_goals_that_are_proved_together_share_their_assumptions(decided):
    assert [marks_in(row) for row in decided(MACHINE).results] == [["MARK", "OTHER_MARK"]] * 2


def test_a_search_in_cpython_assumes_determinism(decided):
    text = """
    import hashlib
    def tick(n: Tiny) -> Tiny: return int.from_bytes(hashlib.sha256(bytes(n)).digest()) % 3
    clock = Machine(initial=0, operations=[tick])
    """
    assert "deterministic" in decided(text, "check").only("deadlock").assumes[0]


TYPES = """
@dataclass(frozen=True)
class Shape:
    size: Digit
@dataclass(frozen=True)
class Circle(Shape): ...
@theorem
def any_shape(shape: Shape) -> bool: return shape.size < 10
@theorem
def one_shape(shape: Circle) -> bool: return shape.size < 10
@snapshot(lambda b: len(b), name="n")
@ensure(lambda b, OLD: len(b) == OLD.n)
def apart(a: list[bool], b: Annotated[list[list[bool]], MaxLen(1)]) -> None: a.clear()
@invariant(lambda self: next(iter(self.members), 0) < 3)
@dataclass(frozen=True)
class Team:
    members: frozenset[Tiny]
@theorem
def ordered(team: Team) -> bool: return len(team.members) < 4
@invariant(lambda self: self.n >= 0)
class Count:
    def __init__(self): self.n = 0
    def add(self) -> None: self.n += 1
"""


def test_what_follows_from_the_types_is_listed(decided):
    rows = {row.subject: row.assumes for row in decided(TYPES).results}
    assert rows["any_shape"] == ("the only subclasses of Shape are Circle",)
    assert rows["one_shape"] == ()
    assert rows["ordered"] == ("no invariant depends on the order of a set",)
    assert rows["apart"] == ("each list among the inputs is an object of its own",)
    assert rows["Count.add"] == ("the inferred type Count.n: int",)


HEIRS = """
import enum, typing
class Point(typing.NamedTuple):
    x: int
    y: int
class Mode(str, enum.Enum):
    FAST = "fast"
class Lenient(dict):
    def __missing__(self, key): return -1
def is_point(p: tuple[int, int]) -> bool: return isinstance(p, Point)
@theorem
def asks(p: tuple[int, int]) -> bool: return not is_point(p)
@theorem
def asks_again(p: tuple[int, int]) -> bool: return not is_point(p)
@theorem
def matches(text: str) -> bool:
    match text:
        case Mode(): return False
    return True
@theorem
def covers(p: Point | tuple[int, int]) -> bool: return is_point(p) or len(p) == 2
@theorem
def ignores(p: tuple[int, int]) -> bool: return len(p) == 2
@theorem
def looks_up(d: dict[bool, Digit]) -> bool: return True not in d or d[True] >= 0
"""


class Point(tuple):
    """A class from elsewhere, which shares only its name with one in `HEIRS`."""


def test_a_subclass_of_a_built_in_type_is_not_left_out_silently(decided):
    rows = {row.subject: (row.verdict, row.assumes) for row in decided(HEIRS).results}
    asked = "bounded", ("no tuple among the inputs is of the subclass Point",)
    assert rows["asks"] == rows["asks_again"] == asked
    assert rows["matches"] == ("bounded", ("no str among the inputs is of the subclass Mode",))
    assert rows["covers"][0] == "proved"
    assert rows["ignores"] == ("proved", ())
    assert rows["looks_up"] == ("proved", ("no dict among the inputs is of the subclass Lenient",))


def test_a_librarys_subclass_is_not_taken_for_an_inputs_namesake(decided):
    row = decided("""
        from urllib import parse
        class SplitResult(NamedTuple):
            n: Digit
        @theorem
        def asks(own: SplitResult, p: tuple[int, int]) -> bool: return not isinstance(p, parse.SplitResult)
        """).only()
    assert row.verdict == "bounded"
    assert row.assumes == ("no tuple among the inputs is of the subclass urllib.parse.SplitResult",)


def test_an_alert_in_sarif_has_them(cli, write):
    write(TYPES + "@theorem(refuted=True)\ndef true(shape: Shape) -> bool: return shape.size < 10")
    [alert] = json.loads(cli("prove", "sample.py::true", "--format", "sarif").stdout)["runs"][0]["results"]
    assert alert["properties"]["assumes"] == ["the only subclasses of Shape are Circle"]


def test_each_report_shows_them(cli, write, tmp_path):
    write(TYPES)
    text, target = "the only subclasses of Shape are Circle", "sample.py::any_shape"
    assert f"Assumed: {text}" in cli("prove", target, "--format", "html", "--output", "page.html").stderr
    assert f"assumes: {text}" in (tmp_path / "page.html").read_text()
    assert cli("prove", target, "--format", "json").json["results"][0]["assumes"] == [text]
    [saved] = latest.rows_in(tmp_path)
    assert f"assumes: {text}" in saved["details"]
    claims = json.loads(cli("explain", "sample.py", "--format", "json").stdout)["claims"]
    assert {each["subject"]: len(each["assumes"]) for each in claims}.items() >= {
        ("any_shape", 1),
        ("one_shape", 0),
        ("apart", 1),
    }


def test_text_says_once_what_is_assumed_of_several_names(cli, write):
    write("A, B = [1], [2]\n@theorem\ndef t(n: Tiny) -> bool: return A[0] + n < B[0] + 2")
    assert "Assumed: each of A, B stays as it is after import\n" in cli("prove", "sample.py").stdout
