"""`constraint`, `each_step` and `refines` in a search, both in native code and in CPython."""

import contextlib

import pytest

from ruleproof import RuleproofError
from tests.differential.machines.temporal import in_cpython


@pytest.fixture(params=["proved", "bounded"], ids=["native", "python"])
def holds(request):
    """The verdict of a search that is complete."""
    with in_cpython() if request.param == "bounded" else contextlib.nullcontext():
        yield request.param


UP = "def up(n: int) -> int: return n + 1\n"


def verdicts(found, kind):
    return [row.verdict for row in found.of_kind(kind)]


def test_a_state_outside_the_constraint_is_checked_but_neither_counted_nor_followed(decided, holds):
    found = decided(
        UP + "m = Machine(initial=0, operations=[up], constraint=lambda n: n < 4, fair=[up],"
        " invariants=[refuted(lambda n: n != 4), lambda n: n != 5],"
        " properties=[eventually(lambda n: n == 9)])",
        "check",
    )
    [size] = found.machines
    assert (size.states, size.depth, size.complete) == (4, 3, False)
    assert verdicts(found, "invariant") == ["refuted", "bounded"]
    assert len(found.of_kind("invariant")[0].counterexample.trace) == 4
    assert verdicts(found, "deadlock") == verdicts(found, "property") == ["bounded"]


def test_a_call_that_leads_out_of_the_constraint_still_counts_as_enabled(decided, holds):
    text = UP + (
        "def wait(n: int) -> int: return n\n"
        "m = Machine(initial=0, operations=[up, wait], constraint=lambda n: n < 1, fair={},"
        " properties=[eventually(lambda n: n > 0)])"
    )
    assert verdicts(decided(text.format("[up]"), "check"), "property") == ["bounded"]
    assert verdicts(decided(text.format("[]"), "check"), "property") == ["refuted"]


def test_a_state_outside_the_constraint_does_not_hide_a_shorter_trace(decided, holds):
    found = decided(
        """
        def step(n: int, is_long: bool) -> int: return n + 2 if is_long else 20 * n + 1
        m = Machine(initial=0, operations=[step], constraint=lambda n: n < 9, invariants=[lambda n: n < 2])
        """,
        "check",
    )
    assert len(found.only("invariant").counterexample.trace) == 1


def test_a_constraint_that_cuts_nothing_costs_no_verdict(decided, holds):
    text = "def flip(n: int) -> int: return 1 - n\n"
    text += "m = Machine(initial=0, operations=[flip], constraint=lambda n: n < 4)"
    assert verdicts(decided(text, "check"), "deadlock") == [holds]


def test_initial_states_outside_the_constraint(decided):
    text = (
        UP + "m = Machine(initial={}, operations=[up], constraint=lambda n: n < 2,"
        " invariants=[lambda n: n != 7])"
    )
    assert verdicts(decided(text.format("[0, 7]"), "check"), "invariant") == ["refuted"]
    assert verdicts(decided(text.format("[8]"), "check"), "invariant") == ["vacuous"]


def test_a_constraint_that_fails_is_an_error_with_its_place(decided):
    with pytest.raises(RuleproofError, match=r"sample\.py:\d+: the constraint fails on 2: ZeroDivisionError"):
        decided(
            UP + "m = Machine(initial=0, operations=[up], constraint=lambda n: 5 // (2 - n) > 0)", "check"
        )


def test_each_step_sees_a_mutable_state_before_and_after(decided, holds):
    found = decided(
        """
        @dataclass
        class Log:
            items: list[bool] = field(default_factory=list)
            def add(self) -> None: self.items = self.items[-1:] + [choose([False, True])]
        def keeps(before: Log, after: Log, at: Tiny) -> bool:
            return after.items[at : at + 1] >= before.items[at : at + 1]
        m = Machine(initial=Log(), operations=[Log.add], properties=[
            each_step(lambda before, after: len(before.items) <= len(after.items)),
            refuted(each_step(keeps)),
            always(lambda log: len(log.items) < 3),
        ])
        """,
        "check",
    )
    assert verdicts(found, "property") == [holds, "refuted", holds]
    assert found.of_kind("property")[1].counterexample.error.startswith(
        "keeps is false of the last step, for at="
    )


ABSTRACT = """
Bag = frozenset[tuple[int, str]]
@require(lambda bag: len(bag) < 2)
def add(bag: Bag, n: Literal[100, 200]) -> Bag: return bag | {(n, "x")}
@require(lambda bag, item: item in bag)
@ensure(lambda item: item[0] != 200 or not STRICT)
def remove(bag: Bag, item: tuple[int, str]) -> Bag: return bag - {item}
bags = Machine(initial=frozenset(), operations=[add, remove], final=lambda bag: True)
def contents(on: tuple[bool, bool]) -> Bag:
    return frozenset((n, "x") for n, is_on in zip((100, 200), on) if is_on)
def flip(on: tuple[bool, bool], first: bool) -> tuple[bool, bool]: return (on[0] != first, on[1] == first)
def wait(on: tuple[bool, bool]) -> tuple[bool, bool]: return on
def clear(on: tuple[bool, bool]) -> tuple[bool, bool]: return (False, False)
"""


@pytest.mark.parametrize(
    ("initial", "operations", "is_strict", "steps"),
    [
        ("(False, False)", "flip, wait", False, None),
        ("(False, False)", "flip, clear", False, 3),
        ("(True, False)", "flip", False, 0),
        ("(False, False)", "flip", True, 2),
    ],
    ids=["steps and stuttering", "two steps at once", "another start", "an abstract step that fails"],
)
def test_refinement(decided, holds, initial, operations, is_strict, steps):
    machine = (
        f"m = Machine(initial={initial}, operations=[{operations}], properties=[refines(bags, by=contents)])"
    )
    row = decided(f"STRICT = {is_strict}" + ABSTRACT + machine, "check").only("property")
    assert row.claim == "refines(bags, by=contents)"
    assert (row.verdict, row.counterexample and len(row.counterexample.trace)) == (
        holds if steps is None else "refuted",
        steps,
    )


def test_an_abstract_machine_is_not_free_to_break_a_tie_as_it_likes(decided):
    found = decided(
        """
        def pick(n: Tiny) -> Tiny: return max(frozenset({1, 2}), key=lambda each: n)
        picker = Machine(initial=0, operations=[pick])
        def other(n: Tiny) -> Tiny: return 2
        m = Machine(initial=0, operations=[other], properties=[refines(picker, by=lambda n: n)])
        """,
        "check",
    )
    assert verdicts(found, "property") == ["refuted"]


@pytest.mark.parametrize("command", ["check", "prove"])
def test_that_a_step_copies_a_list_is_not_proved(decided, command):
    text = """
        State = tuple[bool, Annotated[list[bool], MaxLen(1)]]
        def flip(s: State) -> State: return not s[0], s[1]
        copies = each_step(lambda before, after: before[1] is not after[1])
        m = Machine(initial=(True, []), operations=[flip], properties=[copies])
        """
    assert verdicts(decided(text, command), "property") != ["proved"]


def test_a_step_that_needs_an_abstract_argument_which_was_not_tried_refutes_nothing(decided, holds):
    found = decided(
        """
        def put(n: int, new: int) -> int: return new
        cell = Machine(initial=0, operations=[put])
        def fill(n: int) -> int: return 50
        m = Machine(initial=0, operations=[fill], properties=[refines(cell, by=lambda n: n)])
        """,
        "check",
    )
    assert verdicts(found, "property") == ["unknown"]


@pytest.mark.parametrize(
    ("retrieve", "message"),
    [
        ("def view(n: int) -> str: return 'x'", "view gives 'x', but a state of counter is a int"),
        ("def view(n): return (n,)", r"view gives \(0,\), but a state of counter is a int"),
        ("def view(n: int, k: bool) -> int: return n", "a retrieve function takes only the state"),
    ],
)
def test_an_abstract_machine_of_another_type_is_an_error_with_its_place(decided, retrieve, message):
    text = f"{UP}counter = Machine(initial=0, operations=[up])\n{retrieve}\n"
    with pytest.raises(RuleproofError, match=rf"sample\.py:\d+: {message}"):
        decided(
            text + "m = Machine(initial=0, operations=[up], properties=[refines(counter, by=view)])", "check"
        )


def test_no_deadlock_is_not_proved_if_final_accepts_everything(decided):
    text = "@require(lambda n: n < 3)\ndef up(n: Digit) -> Digit: return n + 1\n"
    text += "m = Machine(initial=0, operations=[up], final={})"
    found = decided(text.format("lambda n: True"), "check")
    assert not found.of_kind("deadlock")
    assert found.machines[0].notes == ("deadlock is not checked, since final= accepts every state",)
    assert verdicts(decided(text.format("lambda n: n < 10"), "check"), "deadlock") == ["bounded"]
    assert verdicts(decided(text.format("lambda n: n < 9"), "check"), "deadlock") == ["proved"]


@pytest.mark.parametrize("command", ["check", "prove"])
@pytest.mark.parametrize(
    ("kind", "start", "step", "retrieved"),
    [
        ("deque[bool]", "deque(maxlen=1)", "s.append(True)", "deque([True] * n)"),
        ("dict[bool, Tiny]", "{True: 0, False: 0}", "s[next(iter(s))] = 1", "{False: min(n, 1), True: 0}"),
    ],
)
def test_an_abstract_state_is_more_than_its_items(decided, command, kind, start, step, retrieved):
    text = f"""
        from collections import deque
        def change(s: {kind}) -> None: {step}
        abstract = Machine(initial={start}, operations=[change])
        def up(n: Tiny) -> Tiny: return min(n + 1, 2)
        m = Machine(initial=0, operations=[up], properties=[refines(abstract, by=lambda n: {retrieved})])
        """
    assert verdicts(decided(text, command), "property") != ["proved"]
