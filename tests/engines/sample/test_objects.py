"""Objects are tested as their constructors and methods give them, and a failure says how to get there."""

import json

import pytest

from tests.conftest import run

GRID = """
import re
class Grid:
    @require(lambda rows: rows and all(re.fullmatch("[.#]+", row) for row in rows))
    def __init__(self, rows: list[str]) -> None:
        self.rows, self.height = rows, len(rows)
class Label(str):
    @require(lambda text: text.isupper())
    def __new__(cls, text: str): return super().__new__(cls, text.lower())
@ensure(lambda result: result != "")
def holds(grid: Grid, labels: set[Label]) -> str:
    assert all(each == each.lower() for each in labels)
    return grid.rows[grid.height - 1]
@ensure(lambda result: result < 2)
def fails(grids: dict[int, Grid]) -> int: return sum(each.height for each in grids.values())
"""
TANK = """
@invariant(lambda self: self.level <= self.room)
class Tank:
    @require(lambda room: room > 0)
    def __init__(self, room: int) -> None:
        self.room, self.level = room, 0
    @require(lambda self: self.level < self.room)
    def fill(self) -> None: self.level += 1
    @ensure(lambda result: result >= 0)
    def never_negative(self) -> int: return self.level
    @ensure(lambda result: result != 2)
    def reached(self) -> int: return self.level
    @ensure(lambda result: result != 0)
    def initial(self) -> int: return self.level
"""


def test_an_object_is_one_that_its_constructor_gives(write):
    file = write(GRID)
    assert run(f"{file}::holds", "test", effort=0.1).only().verdict == "tested"
    [call] = run(f"{file}::fails", "test").only().counterexample.calls
    assert call.startswith("grids = {") and "Grid(rows=[" in call and "height" not in call


@pytest.mark.parametrize("command", ["prove", "test"])
def test_a_failing_state_comes_with_its_calls_or_with_an_invariant(write, with_little_growing, command):
    file = write(TANK)
    stranger, reached, initial = (
        run(f"{file}::Tank.{name}", command, effort=0.2).only()
        for name in ("never_negative", "reached", "initial")
    )
    assert stranger.verdict == "refuted" and not stranger.counterexample.calls
    assert "no calls were found" in stranger.reason and "`self.level >= 0`" in stranger.reason
    assert reached.counterexample.calls == ("self = Tank(room=2)", "self.fill()", "self.fill()")
    assert initial.counterexample.calls == ("self = Tank(room=1)",) and initial.reason is None


def test_what_never_changes_is_not_refuted_on_a_state_that_no_constructor_gives(decided):
    text = """
        class Row:
            items: list[int]
            count: int
            def __init__(self, items: list[int]) -> None:
                self.items = list(items)
                self.count = len(self.items)
        @ensure(lambda row, result: result == len(row.items))
        def size(row: Row) -> int: return row.count
    """
    assert decided(text, "verify", effort=0.1).only().verdict in ("proved", "bounded", "tested")


def test_a_field_that_other_code_assigns_is_assigned(decided):
    text = """
        class Account:
            def __init__(self) -> None: self.balance: int = 0
        @ensure(lambda account: account.balance != 1000)
        def add_one(account: Account) -> None: account.balance += 1
    """
    assert decided(text, "test").only().counterexample.calls == (
        "account = Account()",
        "account.balance = 999",
    )


def test_the_calls_are_shown_saved_and_replayed(write, cli, tmp_path):
    file = write(TANK)
    assert (
        "built by:\n      self = Tank(room=2)\n      self.fill()\n"
        in cli("test", f"{file}::Tank.reached").stdout
    )
    [saved] = (tmp_path / ".ruleproof" / "failures").iterdir()
    record = json.loads(saved.read_text())
    assert record["version"] == 3 and cli("replay", saved).returncode == 1
    saved.write_text(json.dumps({**record, "calls": ["self = Tank(room=2)", "self.__init__(room=print(1))"]}))
    refusal = cli("replay", saved)
    assert refusal.returncode == 2 and "no public method" in refusal.stderr


def test_a_precondition_that_raises_before_its_guard_says_so(decided):
    text = """
        @require(lambda xs: len(xs) > 0)
        @require(lambda xs: xs[0] > 0)
        def first(xs: list[int]) -> int: return xs[0]
    """
    assert 'put "len(xs) > 0" below' in decided(text).only().reason


LIBRARY_RECORDS = """
import attrs, pydantic, typing
class Line(pydantic.BaseModel):
    qty: int = pydantic.Field(ge=1, alias="Qty")
    code: str = pydantic.Field(pattern="^a", default="a")
    @pydantic.field_validator("qty")
    @classmethod
    def odd(cls, qty):
        assert qty % 2
        return qty
@attrs.frozen
class Page:
    _number: int = attrs.field(validator=attrs.validators.ge(1))
class Order(typing.TypedDict, total=False):
    line: typing.Required[Line]
    page: Page
def size(order): return order["line"].qty * (order["page"]._number if "page" in order else 1)
@theorem
def holds(order: Order) -> bool: return size(order) > 0 and order["line"].qty != 2
@theorem
def fails(order: Order) -> bool: return size(order) != 6
"""


def test_records_of_libraries_go_through_their_validators(write):
    file = write(LIBRARY_RECORDS)
    holds, fails = run(f"{file}::holds", "test", effort=0.1).only(), run(f"{file}::fails", "test").only()
    assert (holds.verdict, fails.verdict) == ("tested", "refuted")
    assert "Page(number=" in fails.counterexample.calls[0]


def test_equal_parts_are_not_taken_for_one_part_that_is_shared(write):
    text = """
@invariant(lambda self: self.front == self.back)
class Pair:
    def __init__(self) -> None:
        self.front: list[int] = []
        self.back: list[int] = self.front
    def add(self) -> None: self.front.append(0)
"""
    result = run(f"{write(text)}::Pair.add", "prove").only()
    assert result.verdict == "refuted" and "no calls were found" in result.reason


def test_a_linked_structure_is_refuted_only_in_a_state_that_calls_reach(write, with_little_growing):
    file = write("""
        class Link:
            def __init__(self, rest: "Link | None") -> None: self.rest = rest
        @invariant(lambda self: (self._top is None) == (self._size == 0))
        class Chain:
            def __init__(self) -> None:
                self._top: Link | None = None
                self._size = 0
            def push(self) -> None:
                self._top = Link(self._top)
                self._size += 1
    """)
    row = run(f"{file}::Chain.push", "verify", effort=0.1).only()
    assert row.verdict == "tested" and "no calls were found" in row.reason and "_size >= 0" in row.reason


def test_a_constructors_precondition_holds_of_a_list_that_no_method_changes(decided):
    text = """
        class Deck:
            @require(lambda cards: all(card >= 0 for card in cards))
            def __init__(self, cards: list[int]) -> None:
                self.cards: list[int] = cards
                self.looks = 0
            def look(self) -> None: self.looks += len(self.cards)
        @ensure(lambda result: result >= 0)
        def score(deck: Deck) -> int: return sum(deck.cards)
    """
    assert decided(text, "verify", effort=0.1).verdicts["score"] == "tested"


def test_a_wrapper_may_return_a_list_that_it_has_filled(decided):
    text = """
        from typing import cast
        class Steps:
            @require(lambda count: 0 < count < 50)
            def __new__(cls, count: int) -> "Steps":
                steps = []
                for at in range(count): steps.append(at)
                return cast(Steps, steps)
        @ensure(lambda result: result == 0)
        def first(steps: Steps) -> int: return steps[0]
    """
    assert set(decided(text, "test", effort=0.1).verdicts.values()) == {"tested"}
