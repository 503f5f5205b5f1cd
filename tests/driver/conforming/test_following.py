"""Whether a log fits, where it stops to, and what is said there."""

import random

import pytest

from ruleproof import RuleproofError
from tests.driver.conforming.specs import checked


def _successors(hidden, shown):
    yield from (("roll", most, (hidden + n) % 5, shown) for most in range(3) for n in range(most + 1))
    yield from [("reveal", None, hidden, hidden)] * (hidden != shown)


def _runs(log):
    """Every run of the dice that fits, listed one by one, or else the first line that none fits."""
    runs = [[(0, 0)], [(1, 1)]]
    for number, line in enumerate(log, 1):
        runs = [
            [*run, (hidden, shown)]
            for run in runs
            for op, most, hidden, shown in _successors(*run[-1])
            if line.items() <= {"op": op, "most": most, "hidden": hidden, "shown": shown}.items()
        ]
        if not runs:
            return number
    return runs


def test_random_logs_get_the_verdicts_that_listing_every_run_gives(dice):
    chance, verdicts = random.Random(0), set()
    for _ in range(150):
        state, log = (0, 0), [{"op": "roll", "most": 0}]
        for _ in range(4):
            op, most, *state = chance.choice(list(_successors(*state)))
            shown = state[1] if chance.random() < 0.8 else chance.randrange(5)
            whole = {"op": op, "most": most, "hidden": state[0], "shown": shown}
            log.append(
                {key: each for key, each in whole.items() if each is not None and chance.random() < 0.6}
            )
        found, runs = checked(dice, log), _runs(log)
        if isinstance(runs, int):
            assert (found.verdict, found.line) == ("does not fit", runs)
            continue
        breaks = {any(hidden == 4 for hidden, _ in run) for run in runs}
        assert (found.verdict, found.possible_states) == ("fits", len({run[-1] for run in runs}))
        assert [each.is_certain for each in found.broken] == [False not in breaks] * (True in breaks)
        verdicts.add(frozenset(breaks))
    assert len(verdicts) == 3


def test_a_misfit_says_which_field_differs_and_what_was_possible(dice):
    found = checked(dice, [{"state": {"hidden": 0}}, {"op": "roll", "most": 1, "hidden": 2}])
    assert (found.line, found.states) == (2, ("Dice(hidden=0, shown=0)",))
    assert found.nearest[0].why == ("hidden is 2 in the log, and 0 in the machine",)
    assert found.possible_calls == ("roll(most=0)", "roll(most=1)", "roll(most=2)")


def test_a_misfit_names_the_precondition_or_the_type(dice):
    assert "s.hidden != s.shown" in checked(dice, [{"op": "reveal"}]).nearest[0].why[0]
    assert checked(dice, [{"op": "roll", "most": 3}]).nearest[0].why == (
        "most is outside its type, int 0..2",
    )


def test_too_many_possible_states_give_no_verdict(dice):
    found = checked(dice, [{"op": "roll"}], most_states=3)
    assert (found.verdict, found.line) == ("unknown", 1) and "more than 3 states" in found.reason


BANK = """
    @dataclass(frozen=True)
    class Bank:
        balance: int = 0
        is_open: bool = True

    @require(lambda s: s.is_open)
    def square(s: Bank, n: int) -> Bank: return replace(s, balance=n * n)
    def deposit(s: Bank, n: int) -> Bank: return replace(s, balance=s.balance + n)
    def draw(s: Bank) -> Bank: return replace(s, balance=choose(range(10**6)))
    @ensure(lambda result: result.balance == 0)
    def close(s: Bank) -> Bank: return replace(s, is_open=False)
    bank = Machine(
        initial=Bank(),
        operations=[square, deposit, draw, close],
        properties=[each_step(lambda before, after: after.balance >= before.balance)],
    )
"""


@pytest.mark.parametrize(
    ("log", "verdict"),
    [
        ([{"op": "square", "n": 1000, "balance": 10**6}], "fits"),
        ([{"op": "square", "n": 1000, "balance": 1}], "does not fit"),
        ([{"op": "square", "balance": 10**6}], "unknown"),
        ([{"op": "square"}, {"op": "deposit", "n": 0, "balance": 10**6}], "unknown"),
        ([{"op": "deposit", "n": 70}, {"op": "deposit", "balance": 500}], "fits"),
        (
            [{"op": "square", "balance": 4, "is_open": True}, {"op": "deposit", "n": 1, "balance": 6}],
            "does not fit",
        ),
        ([{"op": "close"}, {"op": "square"}], "does not fit"),
    ],
)
def test_a_log_is_never_rejected_for_an_argument_that_was_not_tried(write, log, verdict):
    assert checked(write(BANK), log).verdict == verdict


def test_a_choice_among_very_many_is_found_from_the_log(write, monkeypatch):
    monkeypatch.setattr("ruleproof.runtime.choices._MOST_OPTIONS", 20)
    assert checked(write(BANK), [{"op": "draw", "balance": 654_321}]).verdict == "fits"
    assert (
        checked(write(BANK), [{"op": "draw"}, {"op": "deposit", "n": 0, "balance": 99}]).verdict == "unknown"
    )


def test_a_broken_contract_ends_the_run_and_a_broken_step_property_is_reported(write):
    found = checked(write(BANK), [{"op": "deposit", "n": -1}, {"op": "close"}])
    assert (found.verdict, found.line) == ("does not fit", 2) and "close ensures" in found.nearest[0].why[0]
    assert [(each.line, each.is_certain) for each in found.broken] == [(1, True)]


def test_methods_have_their_results_compared_and_may_raise(write):
    spec = write("""
        @dataclass
        class Stack:
            items: list[int] = field(default_factory=list)
            def push(self, item: int) -> None: self.items.append(item)
            @raises(IndexError)
            def pop(self) -> int: return self.items.pop()
        m = Machine(initial=Stack(), operations=[Stack.push, Stack.pop])
    """)
    log = [
        {"op": "pop", "result": None},
        {"op": "push", "args": 8},
        {"op": "push", "args": 9, "result": None},
    ]
    assert checked(spec, [*log, {"op": "pop", "result": 9, "items": [8]}]).verdict == "fits"
    assert checked(spec, [*log, {"result": 8}]).verdict == "does not fit"
    [near] = checked(spec, [*log, {"op": "pop", "result": 8}]).nearest
    assert near.why == ("the result is 8 in the log, and 9 in the machine",)


def test_one_of_several_machines_must_be_named(write):
    spec = write("""
        def up(n: int) -> int: return n + 1
        low, high = Machine(initial=0, operations=[up]), Machine(initial=9, operations=[up])
    """)
    with pytest.raises(RuleproofError, match="has the machines low, high; name one"):
        checked(spec, [{"op": "up"}])
    assert checked(f"{spec}::high", [{"state": 9}, {"state": 10}]).verdict == "fits"


SHOP = """
    types
    Job :: name : seq of char  kind : <Small> | <Large>;
    state Shop of  waiting : seq of Job  done' : map nat to token  last : [nat * bool]
    inv s == card dom s.done' < 2
    init s == s = mk_Shop([], {|->}, nil) end
    operations
    Add : Job ==> ()
    Add(j) == waiting := waiting ^ [j];
    Serve : nat ==> ()
    Serve(n) == (done' := done' ++ {n |-> mk_token("x")}; waiting := tl waiting; last := mk_(n, true))
    pre waiting <> [];
"""


def test_a_vdm_machine_is_read_and_explained_in_its_own_terms(write):
    spec = write(SHOP, "shop.vdmsl", header="")
    added = {"op": "Add", "args": ['mk_Job("a, b", <Large>)'], "waiting": [{"name": "a, b", "kind": "Large"}]}
    served = {"op": "Serve", "n": 40, "done'": {"40": "x"}, "last": [40, True]}
    whole = {
        "operation": "Serve",
        "arguments": {"n": "40"},
        "state": 'mk_Shop([], {40 |-> mk_token("x")}, mk_(40, true))',
    }
    assert checked(spec, [added, served, added, whole]).verdict == "fits"
    [near] = checked(spec, [added | {"waiting": [["a, b", "Small"]]}]).nearest
    assert near.call == 'Add(mk_Job("a, b", <Large>))'
    assert near.why == ("waiting(1).kind is <Small> in the log, and <Large> in the machine",)
    assert "shop.vdmsl:12" in checked(spec, [served]).nearest[0].why[0]


@pytest.mark.parametrize(("clock", "verdict"), [(70, "fits"), (71, "does not fit")])
def test_an_argument_that_comes_from_the_state_is_searched_in_full(post, clock, verdict):
    log = [
        {"op": "ask", "args": [1, 70]},
        {"op": "take_in"},
        {"op": "route", "word": "", "desks[1].clock": clock},
    ]
    assert checked(post, log).verdict == verdict


def test_each_tie_over_a_set_is_followed_and_none_over_a_sequence(write):
    spec = write("""
        def of_set(n: int) -> int: return max((k for k in frozenset({10, 11, 5})), key=lambda k: k // 10)
        def of_list(n: int) -> int: return max([10, 11, 5], key=lambda k: k // 10)
        m = Machine(initial=0, operations=[of_set, of_list])
    """)
    found = {
        (op, n)
        for op in ("of_set", "of_list")
        for n in (10, 11, 5)
        if checked(spec, [{"op": op, "state": n}]).verdict == "fits"
    }
    assert found == {("of_set", 10), ("of_set", 11), ("of_list", 10)}


def test_a_step_that_breaks_a_refinement_is_reported(write):
    spec = write("""
        def up(n: int) -> int: return n + 1
        def leap(n: int) -> int: return n + 2
        counter = Machine(initial=0, operations=[up])
        m = Machine(initial=0, operations=[up, leap], properties=[refines(counter, by=lambda n: n)])
    """)
    [broken] = checked(f"{spec}::m", [{"op": "up"}, {"op": "leap"}, {"op": "up"}]).broken
    assert broken.line == 2 and "from 1 to 3" in broken.error
