from collections import Counter

import pytest

from ruleproof.budget import Budget
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.prove.functions import prove_function
from ruleproof.project.loading.targets import resolve
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.splitting import cases_in
from ruleproof.symbolic.state.limits import Limits

EVENS = """
@dataclass(frozen=True)
class Pair:
    a: int
    b: int
def swap(s: Pair) -> Pair: return Pair(s.b, s.a + 2)
"""
BUCKET = """
@require(lambda level: level % 2 == {parity})
def fill(level: Digit) -> Digit: return level + 4
def drain(level: Digit) -> Digit: return 0
m = Machine(initial=0, operations=[fill, drain])
"""


def test_an_invariant_of_an_infinite_machine_is_proved_by_two_step_induction(decided, without_testing):
    text = EVENS + "m = Machine(initial=Pair(0, 0), operations=[swap], invariants=[lambda s: s.a >= 0])"
    row = decided(text).only()
    assert (row.verdict, row.reason) == ("proved", "2-inductive")
    assert decided(text, "verify", max_states=100).only("invariant").verdict == "proved"


def test_a_false_invariant_does_not_help_to_prove_another(decided):
    text = (
        EVENS
        + "limits = [lambda s: s.a + s.b < 200, lambda s: s.a + s.b < 300]\n"
        + "m = Machine(initial=Pair(0, 0), operations=[swap], invariants=limits)"
    )
    assert [row.verdict for row in decided(text).results] == ["bounded", "bounded"]


def test_no_invariant_is_proved_past_a_step_that_fails(decided):
    found = decided(
        "def up(n: Tiny) -> Tiny: return n + 1\n"
        "m = Machine(initial=0, operations=[up], invariants=[lambda n: n < 3])"
    )
    assert (found.only("step").verdict, found.only("invariant").verdict) == ("refuted", "unknown")


def test_a_refuted_contract_has_a_trace_if_its_failure_is_reachable(decided):
    row = decided(BUCKET.format(parity=0)).only()
    assert [step.state for step in row.counterexample.trace] == ["4", "8", None]
    assert row.counterexample.arguments == {"level": "8"} and "also reached" in row.reason


def test_a_contract_stays_refuted_where_its_failure_is_unreachable(decided):
    row = decided(BUCKET.format(parity=1)).only()
    assert (row.verdict, row.counterexample.trace) == ("refuted", None) and "not reachable" in row.reason


def test_a_counterexample_is_small(decided):
    row = decided("""
        @theorem
        def light(xs: frozenset[Digit], n: int, unused: int) -> bool: return 7 not in xs or n < 1000
    """).only()
    assert row.counterexample.arguments == {"xs": "frozenset({7})", "n": "1000", "unused": "0"}


@pytest.mark.parametrize(
    "split", ['"a"', '["a", "b"]', "lambda a, b: a + b", "lambda a: 9 // a", "lambda b: b > 4"]
)
@pytest.mark.parametrize(
    ("wrong", "verdict"), [("(0, 0)", "refuted"), ("(9, 9)", "refuted"), ("None", "proved")]
)
def test_a_split_loses_no_case(decided, split, wrong, verdict):
    text = f"@theorem(split={split})\ndef t(a: Digit, b: Digit) -> bool: return (a, b) != {wrong}"
    assert decided(text).only().verdict == verdict


def test_a_theorem_is_proved_at_each_size_unless_one_is_set(decided):
    text = (
        "N = constant('n', 1)\n@theorem(at=[{'n': 2}, {'n': 9}])\ndef t(x: Digit) -> bool: return x != N + 1"
    )
    assert [(row.constants, row.verdict) for row in decided(text).results] == [
        ({"n": 2}, "refuted"),
        ({"n": 9}, "proved"),
    ]
    assert decided(text, "prove", {"n": "20"}).only().constants == {"n": 20}


@pytest.mark.parametrize(
    ("body", "verdict"), [("x + 3", "refuted"), ("double(x) + 1", "refuted"), ("x + x", "proved")]
)
def test_a_fault_runs_in_place_of_the_right_body_and_only_for_its_own_row(decided, body, verdict):
    found = decided(f"""
        def double(x: Digit) -> int: return 2 * x
        @theorem
        def is_even(x: Digit) -> bool: return double(x) % 2 == 0
        @fault(replaces=double, breaks=[is_even])
        def wrong(x: Digit) -> int: return {body}
    """)
    assert found.verdicts == {"is_even": "proved", "wrong": verdict}
    assert [row.expects_refutation for row in found.results] == [False, True]


LAMPS = """
class Side(Enum): LEFT = 0; RIGHT = 1
@dataclass(frozen=True)
class Row:
    lamps: Annotated[tuple[bool | None, ...], Len(12, 12)]
    side: Side
def first_lit(row: Row) -> int: return (*row.lamps, True).index(True)
def following(row: Row) -> int: return first_lit(row) + 1
@theorem(split=["row.side", first_lit])
def t(row: Row) -> bool: return (following(row), row.side) != {wrong}
"""


@pytest.mark.parametrize(
    ("wrong", "verdict"),
    [("(1, Side.LEFT)", "refuted"), ("(10, Side.RIGHT)", "refuted"), ("(0, Side.RIGHT)", "proved")],
)
@pytest.mark.parametrize("large", [-1, 1000])
def test_what_one_case_has_fixed_does_not_leak_into_the_next(decided, monkeypatch, large, wrong, verdict):
    monkeypatch.setattr("ruleproof.symbolic.obligations.hypotheses._LARGE", large)
    text = "from annotated_types import Len\n" + LAMPS.format(wrong=wrong)
    assert decided(text).only().verdict == verdict


@pytest.mark.parametrize("workers", [2, 3, 4])
@pytest.mark.parametrize("split", ['"p.side"', '["p.side", lambda n: n % 5]', "lambda n: n // 2"])
def test_the_workers_share_every_case_once(write, workers, split):
    file = write(f"""
        @dataclass(frozen=True)
        class P: side: Literal["a", "b"]
        @theorem(split={split})
        def t(p: P, n: Digit) -> bool: return True
    """)
    [job] = plan([resolve(str(file))], Command.PROVE, {}, Options(), 1)
    claim = job.tasks[0].address.open()

    def cases(share):
        return list(map(repr, cases_in(Obligations(claim, Limits(), Budget()), claim.effort.split, share)))

    shared = Counter(case for at in range(workers) for case in cases((at, workers)))
    assert shared.keys() == set(cases((0, 1)))
    assert all(count == 1 for case, count in shared.items() if "is_rest=True" not in case)


def test_workers_that_list_different_values_still_cover_them_all(write, monkeypatch):
    file = write("@theorem(split=lambda n: n)\ndef t(n: Digit) -> bool: return n != 7")
    claim = plan([resolve(str(file))], Command.PROVE, {}, Options(), 1)[0].tasks[0].address.open()
    verdicts = []
    for at, values in enumerate((range(10), range(3, 10))):
        listed = [(None, each) for each in values]
        monkeypatch.setattr(
            "ruleproof.symbolic.obligations.splitting.cases_of", lambda *_, listed=listed: listed
        )
        verdicts.append(prove_function(claim, Budget(), (at, 2)).verdict)
    assert "refuted" in verdicts


def test_a_contract_can_be_split(decided):
    text = "@contract(split='n')\n@ensure(lambda result: result != 49)\ndef f(n: Digit) -> int: return n * n"
    assert decided(text).only().counterexample.arguments == {"n": "7"}


def test_a_counterexample_has_none_where_it_can(decided):
    row = decided("""
        class Stone(Enum): BLACK = 1; WHITE = 2
        @theorem
        def t(a: Stone | None, b: Digit | None, c: Stone | None) -> bool: return c is not Stone.WHITE
    """).only()
    assert row.counterexample.arguments == {"a": "None", "b": "None", "c": "Stone.WHITE"}


def test_a_move_keeps_the_count_of_a_board(decided):
    row = decided("""
        from annotated_types import Len
        Cell = Annotated[int, Interval(ge=0, le=19)]
        @theorem
        def t(board: Annotated[tuple[Tiny, ...], Len(20, 20)], a: Cell, b: Cell) -> bool:
            after = list(board)
            after[a], after[b] = after[b], after[a]
            return after.count(1) == board.count(1)
    """).only()
    assert row.verdict == "proved"
