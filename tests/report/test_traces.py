"""A trace shows its first state whole, and what each step changes."""

import random
from dataclasses import dataclass

import pytest

from ruleproof import Map
from ruleproof.report.traces import WIDTH, change_lines, state_lines, trace_lines
from ruleproof.runtime.changes import changes
from ruleproof.runtime.literals import write
from ruleproof.verdicts import Counterexample, Step


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("S(clock={0: 1, 1: 2})", "S(clock={0: 1, 1: 3})", "clock[1]: 2 → 3"),
        ("S(net=frozenset())", "S(net=frozenset({Grant(to=1)}))", "net: + Grant(to=1)"),
        ("S(m=Map({}))", "S(m=Map({'a': 1}))", "m: + {'a': 1}"),
        ("S(m={(0, 1): 'x'})", "S(m={})", "m: - {(0, 1): 'x'}"),
        ("S(m={(0, 1): ()})", "S(m={(0, 1): (Ack(),)})", "m[0, 1]: + Ack()"),
        ("S(q=[10, 20, 30, 40])", "S(q=[20, 30, 40, 50])", "q[0]: - 10; q: + 50"),
        ("S(q=[10, 20, 30])", "S(q=[10, 30])", "q[1]: - 20"),
        ("S(q=[10, 30])", "S(q=[10, 20, 30])", "q[1]: + 20"),
        ("S(q=deque([1], maxlen=3))", "S(q=deque([1, 2], maxlen=3))", "q: + 2"),
        ("S(a=[T(x=1, y=2)])", "S(a=[T(x=1, y=-2)])", "a[0].y: 2 → -2"),
        ("S(m=Ask(n=1))", "S(m=Tell(n=1))", "m: Ask(n=1) → Tell(n=1)"),
        ("S(d={1: 1, 2: 2})", "S(d={2: 2, 1: 1})", "d: {1: 1, 2: 2} → {2: 2, 1: 1}"),
        ("S(t='a, b=(', n=1)", "S(t='a, b=(', n=2)", "n: 1 → 2"),
        ("S(f=<function f at 0x1>, n=1)", "S(f=<function f at 0x1>, n=2)", "n: 1 → 2"),
        ("S(n=1))", "S(n=2))", "S(n=1)) → S(n=2))"),
        ("S(n=1)", "S(n=1)", "no change"),
    ],
)
def test_a_step_shows_the_paths_that_change(before, after, shown):
    assert change_lines(before, after, None) == [shown]


def test_vdm_keeps_its_notation_and_counts_from_one():
    before, after = (
        "mk_S([<A>, <B>], {|->}, mk_(1, '('), {})",
        "mk_S([<A>, <C>], {1 |-> 2}, mk_(2, '('), {3})",
    )
    assert change_lines(before, after, {"mk_S": ["q", "m'", "p", "s"]}) == [
        "q(2): <B> → <C>; m': + {1 |-> 2}; p.#1: 1 → 2; s: + 3"
    ]


@dataclass(frozen=True)
class Pair:
    left: object
    right: object


def _value(chance, depth):
    if not depth:
        return chance.choice([0, 1, -1, None, "a, b", "it's (", '"]', "x=1: 2", "\\"])
    parts = [_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return chance.choice([tuple(parts), frozenset(parts), Map(enumerate(parts)), Pair(tuple(parts), 0)])


def test_no_difference_and_no_part_of_a_state_is_lost():
    chance = random.Random(0)
    for _ in range(300):
        before, after = (write(_value(chance, 3)) for _ in range(2))
        assert bool(changes(before, after)) == (before != after)
        assert write(eval("\n".join(state_lines(before, None, 30)))) == before


def _shown(states, loop=None):
    trace = tuple(Step("go", {}, each) for each in states[1:])
    example = Counterexample("", initial=states[0], trace=trace, moves=("go()",) * len(trace), loop=loop)
    return list(trace_lines(example, None))


def _wide(n):
    return f"Wide(names={[f'name {7 * i % 60}' for i in range(60)]}, n={n})"


def test_a_large_state_is_shown_whole_before_and_after_the_steps():
    lines = _shown([_wide(0), _wide(1), _wide(2), _wide(1)], loop=1)
    assert max(map(len, lines)) <= WIDTH + 2 and "".join(lines).count("'name 53'") == 2
    assert [each for each in lines if each.startswith(("  go", "which", "and"))] == [
        "  go()  n: 0 → 1",
        "which leads to:",
        "and then for ever:",
        "  go()  n: 1 → 2",
        "  go()  n: 2 → 1",
    ]


def test_a_small_state_takes_one_line_a_step():
    assert _shown(["S(n=0)", "S(n=1)", None]) == ["          S(n=0)", "  go()  → S(n=1)", "  go()  fails"]


def test_a_very_long_trace_shows_the_state_at_which_it_resumes():
    lines = _shown(list(map(_wide, range(131))))
    assert "  … 30 more, which lead to:" in lines and "    n=80," in lines and "  go()  n: 80 → 81" in lines


def test_a_vdm_trace_names_the_fields_as_the_spec_does(cli, write):
    spec = """
        state Shop of  waiting : seq of nat  served' : nat  name : seq of char
        inv s == s.served' < 2  init s == s = mk_Shop([5, 6, 7], 0, "the shop at the corner") end
        operations
        Serve : () ==> ()
        Serve() == (waiting := tl waiting; served' := served' + 1) pre waiting <> [];
    """
    shown = cli("check", write(spec, "shop.vdmsl", header="")).stdout
    assert "Serve()  waiting(1): - 5; served': 0 → 1\n" in shown
