"""`prove`, `check` and `test` on objects that are in memory."""

import functools
import os
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import icontract
import pytest
from annotated_types import Interval
from icontract import ensure, invariant, require

from ruleproof import Machine, Nat, RuleproofError, check, load, prove, test, theorem

LIMIT = 10


@dataclass(frozen=True)
class Tank:
    level: Annotated[int, Interval(ge=0, le=10)]


@require(lambda tank: tank.level < 10)
def fill(tank: Tank) -> Tank:
    return Tank(tank.level + 4)


pump = Machine(initial=Tank(0), operations=[fill])


@invariant(lambda self: self.low <= self.high)
class Span(NamedTuple):
    low: int
    high: int


@invariant(lambda self: self.count >= 0)
class Counter(icontract.DBC):
    def __init__(self) -> None:
        self.count = 0

    def up(self) -> None:
        self.count += 1

    def down(self) -> None:
        self.count -= 1

    @property
    def double(self) -> Nat:
        return 2 * self.count


class Careful(Counter):
    def down(self) -> None:
        self.count = max(0, self.count - 1)


@functools.cache
def half(n: Nat) -> Nat:
    return n // 2


@theorem
def below_the_limit(n: Annotated[int, Interval(ge=0, le=9)]) -> bool:
    return n < LIMIT


def test_a_broken_type_is_replayed_and_the_objects_stay_as_they_were():
    [row] = results = prove(fill)
    assert (bool(results), row.counterexample.arguments) == (False, {"tank": "Tank(level=7)"})
    assert fill(Tank(8)) == Tank(12)


def test_a_machine_is_searched_and_played():
    found = [row for row in check(pump) if row.verdict == "refuted"]
    assert [(row.subject, len(row.counterexample.trace)) for row in found] == [("pump", 3)]
    assert test(pump).verdict == "refuted"


def test_a_class_claims_each_of_its_methods():
    verdicts = {row.subject: row.verdict for row in prove(Counter, Careful.down)}
    assert [name for name, each in verdicts.items() if each != "proved"] == ["Counter.down"]
    assert len(verdicts) == 5


def test_the_types_of_callees_and_the_invariants_of_tuples_count():
    def halved(n: int) -> int:
        return local(n)

    def local(n: Nat) -> int:
        return half(n)

    def swapped(span: Span) -> Span:
        return Span(span.high, span.low)

    assert [row.verdict for row in prove(halved, local, swapped)] == ["refuted", "proved", "refuted"]


def test_a_value_counts_as_it_is_now(monkeypatch):
    assert prove(below_the_limit)
    monkeypatch.setitem(globals(), "LIMIT", 9)
    assert prove(below_the_limit).verdict == "refuted"


def test_a_target_and_a_loaded_copy_have_their_constants(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    size = {"width": 2, "height": 3}
    results = prove("dots::owners_never_change", constants=size), prove(load("dots", **size).draw)
    assert [(each.verdict, each[0].constants) for each in results] == [("proved", size)] * 2


def test_code_that_never_ends_or_crashes_costs_its_own_claim():
    def spins(n: Nat) -> int:
        while True:
            pass

    def crashes(n: Nat) -> int:
        os._exit(7)

    assert [row.verdict for row in test(spins, crashes, timeout=0.5)] == ["unknown", "unknown"]


def test_without_a_fork_icontract_replays_the_failure(monkeypatch):
    @ensure(lambda result: result > 0)
    def size(n: int) -> int:
        return abs(n)

    monkeypatch.delattr(os, "fork")
    assert prove(size)[0].counterexample.arguments == {"n": "0"}


def test_a_specs_text_stays_text():
    @ensure(lambda result: result > 0, "<script>")
    def same(n: int) -> int:
        return n

    assert "<script>" not in prove(same)._repr_html_()


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: prove(3), "makes no claim"),
        (lambda: check(fill), "needs a module-level Machine"),
        (lambda: prove(fill, timout=3), "Did you mean timeout"),
        (lambda: prove(fill, constants={"size": 1}), "is for files"),
    ],
)
def test_misuse_names_the_fix(call, message):
    with pytest.raises(RuleproofError, match=message):
        call()


def test_a_file_that_changed_after_its_import_is_not_taken_for_the_function(write, monkeypatch):
    text = "@theorem\ndef is_big(n: Nat) -> bool:\n    return n {} 0\n"
    monkeypatch.syspath_prepend(write(text.format(">"), "edited.py").parent)
    from edited import is_big

    assert prove(is_big).verdict == "refuted"
    write(text.format(">="), "edited.py")
    assert "has changed since it was imported" in prove(is_big)[0].reason
