"""A contract that fails only on unreachable states names the annotation that excludes them."""

import copy
import re
import textwrap

import pytest

from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.loading.loader import open_spec
from tests.conftest import run

MACHINE = """
Id = Annotated[int, Interval(ge=0, lt=2)]
Table = dict[Id, int]

@dataclass(frozen=True)
class Node:
    marks: tuple[bool, ...] = (False, False)
    age: int = 0

@dataclass(frozen=True)
class State:
    part: {annotation}

@require(lambda s, i: True)
def act(s: State, i: Id) -> State:
    {body}

machine = Machine(initial=State({initial}), operations=[act])
"""
CASES = {
    "total": (
        "dict[Id, int]",
        "{0: 0, 1: 0}",
        "s.part[i]; return s",
        "part: Annotated[dict[Id, int], Total]",
    ),
    "inside an alias": (
        "tuple[Table, bool] | None",
        "({0: 0, 1: 0}, True)",
        "s.part and s.part[0][i]; return s",
        "part: tuple[Annotated[Table, Total], bool] | None",
    ),
    "named keys": (
        "dict[str, int]",
        "{'a': 0, 'b': 0}",
        "s.part['ab'[i]]; return s",
        "part: Annotated[dict[Literal['a', 'b'], int], Total]",
    ),
    "some pairs": (
        "dict[tuple[Id, Id], bool]",
        "{(0, 1): True, (1, 0): True}",
        "s.part[i, 1 - i]; return s",
        "part: Annotated[dict[Annotated[tuple[Id, Id], Predicate(lambda pair: pair[0] != pair[1])], "
        "bool], Total]",
    ),
    "a length in a nested record": (
        "frozenset[Node]",
        "frozenset({Node()})",
        "all([node.marks[i] for node in s.part]); return s",
        "marks: Annotated[tuple[bool, ...], Len(2, 2)] = (False, False)",
    ),
    "a natural": (
        "Node",
        "Node()",
        "assert s.part.age >= 0; return State(Node(age=s.part.age + 1))",
        "age: Nat = 0",
    ),
    "a range": (
        "int",
        "0",
        "assert s.part < 5; return State((s.part + 1) % 5)",
        "part: Annotated[int, Interval(ge=0, lt=5)]",
    ),
}


def spec(annotation, initial, body):
    return MACHINE.format(annotation=annotation, initial=initial, body=body)


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr("ruleproof.engines.sample.walks._LONGEST_RUN", 10)
    monkeypatch.setattr("ruleproof.driver.deciding.reachability._MOST_STATES", 5000)


def contract_in(file):
    return run(f"{file}::act", "verify").only()


@pytest.mark.parametrize("case", CASES)
def test_pasting_the_advice_mends_the_contract(case, write):
    *parts, line = CASES[case]
    text = spec(*parts)
    row = contract_in(write(text))
    advice = [each.strip() for each in row.reason.splitlines() if each.startswith("    ")]
    assert row.verdict == "refuted" and line in advice
    text = re.sub(rf"(?m)^    {line.partition(':')[0]}: .*", lambda _: f"    {line}", text)
    assert (
        contract_in(
            write("\n".join([*(e for e in advice if e.startswith("from ")), text]), "mended.py")
        ).verdict
        == "proved"
    )


def test_a_state_that_is_no_record_is_annotated_as_a_parameter(write):
    text = """
        @require(lambda row: True)
        def act(row: tuple[bool, ...]) -> tuple[bool, ...]:
            return row[1], not row[0]
        machine = Machine(initial=(False, False), operations=[act])
        """
    assert "row: Annotated[tuple[bool, ...], Len(2, 2)]" in contract_in(write(text)).reason


def test_a_guess_that_only_random_runs_support_is_not_offered(write):
    text = """
        @dataclass(frozen=True)
        class State:
            owners: dict[bool, bool]
            clock: Annotated[int, Interval(ge=0, le=2000)] = 0
        @require(lambda s: s.clock < 2000)
        def act(s: State) -> State:
            return State({} if s.clock == 1999 else {False: s.owners[False], True: True}, s.clock + 1)
        machine = Machine(initial=State({False: False, True: True}), operations=[act])
        """
    reason = contract_in(write(textwrap.dedent(text))).reason
    assert "not reachable" in reason and "Total" not in reason


def test_a_field_that_plays_no_part_is_not_blamed(write):
    text = """
        @dataclass(frozen=True)
        class State:
            round: int = 1
            low: int = 0
            high: int = 0
        @require(lambda s: s.high < 3)
        def act(s: State) -> State:
            assert s.low <= s.high
            return State(s.round, s.high, s.high + 1) if s.high < 2 else State(2, 3, 3)
        machine = Machine(initial=State(), operations=[act])
        """
    assert "round" not in contract_in(write(text)).reason


def test_an_invariant_is_offered_where_no_annotation_helps(write):
    text = """
        @dataclass(frozen=True)
        class State:
            low: Tiny = 0
            high: Tiny = 0
        @require(lambda s: True)
        def act(s: State, n: Tiny) -> State:
            assert s.low <= s.high
            return State(min(n, s.high), max(n, s.high))
        machine = Machine(initial=State(), operations=[act])
        """
    advice = "`@invariant(lambda self: self.low <= self.high)` on State would exclude it"
    assert contract_in(write(text)).reason.endswith(f"{advice}, and holds in every reachable state")


def test_a_precondition_that_a_copy_of_its_set_fails_is_no_failure(write):
    file = write(
        """
        @require(lambda items, log: next(iter(items)) == 15)
        def act(items: frozenset[int], log: list[int]) -> None:
            log.append(0)
        """
    )
    claim = claims_of(open_spec(file.parent, {}).module(file.stem))["act"]
    items = frozenset([7, 15])
    assert list(items) != list(copy.deepcopy(items))
    with pytest.raises(NotReproduced, match="the preconditions do not hold"):
        replay_call(claim, {"items": items, "log": []}, ())
