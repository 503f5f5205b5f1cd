"""Proofs by parts, against enumeration."""

import itertools

import pytest

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.logic import Op, integer
from ruleproof.logic.differences import as_differences
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers import options, slicing, solver
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.split_obligations import remainder
from ruleproof.solvers.sweeping import swept
from tests.logic.test_rewrites import Expressions


class Grown:
    def __init__(self, seed):
        expressions = Expressions(seed)
        for _ in range(60):
            expressions.grow()
        self.chance, variables = expressions.chance, expressions.variables
        self.truths, self.numbers = ([term for term, _ in expressions.pools[sort]] for sort in "bn")
        rows = itertools.product(*(each.domain.members() for each in variables))
        self.inputs = [dict(zip(variables, row, strict=True)) for row in rows]

    def total(self):
        total = logic.add(*self.chance.sample(self.numbers, 4))
        return logic.equal(total, integer(evaluate([total], self.chance.choice(self.inputs))[0]))

    def models(self, formula):
        return [at for at, each in enumerate(self.inputs) if evaluate([formula], each)[0]]


@pytest.mark.parametrize("seed", range(15))
def test_a_restated_goal_has_the_same_models_where_the_facts_hold(seed):
    grown = Grown(seed)
    fact = grown.total()

    def is_impossible(condition):
        return not grown.models(logic.both(fact, condition))

    for goal in (grown.total(), grown.total(), *grown.truths[-3:]):
        wanted = grown.models(logic.both(fact, goal))
        assert grown.models(logic.both(fact, as_differences(goal, [fact]))) == wanted
        assert grown.models(logic.both(fact, swept(goal, [fact], is_impossible))) == wanted


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("is_stalled", [False, True])
def test_the_remainder_has_a_model_exactly_if_the_formula_has(seed, is_stalled, monkeypatch):
    monkeypatch.setattr(options, "SMALL_FORMULA", 0)
    if is_stalled:  # Then every goal is split and swept.
        ask = slicing.Slicer._has_model
        monkeypatch.setattr(options, "FEWEST_STEERED", 1)
        monkeypatch.setattr(
            slicing.Slicer, "_has_model", lambda *args, **_: ask(*args) if args[3] == options.TURN else None
        )
    grown = Grown(seed)
    parts = logic.any_of(logic.all_of(grown.chance.sample(grown.truths, 3)) for _ in range(3))
    for _ in range(4):  # What was ruled out under some facts must not be under others.
        formula = logic.all_of([*grown.chance.sample(grown.truths, 2), parts])
        whole, left = (
            grown.models(formula),
            grown.models(remainder(formula, options.LONG, Budget(), Circuit())),
        )
        assert set(left) <= set(whole) and bool(left) == bool(whole)


def test_what_a_known_total_shares_with_the_goal_cancels():
    bank, purse, is_paid = (*(logic.variable("x", logic.Domain(0)) for _ in range(2)), logic.flag("p"))
    moved = [logic.ite(is_paid, logic.add(each, integer(n)), each) for each, n in ((bank, -3), (purse, 3))]
    goal, fact = (logic.equal(logic.add(*each), integer(20)) for each in (moved, (bank, purse)))
    assert goal.op is Op.EQUAL and as_differences(goal, [fact]) is logic.TRUE


MARKET = """
from annotated_types import Len
Good = Annotated[int, Interval(ge=0, lt=5)]
Trader = Annotated[int, Interval(ge=0, lt=4)]
Shelf = Annotated[int, Interval(ge=0, lt=4)]
Stock = Annotated[tuple[Nat, ...], Len(5, 5)]
@dataclass(frozen=True)
class Stall:
    shelves: Annotated[tuple[Stock, ...], Len(4, 4)]
@dataclass(frozen=True)
class Market:
    depot: Stock
    stalls: Annotated[tuple[Stall, ...], Len(4, 4)]
    turn: Trader
def changed(items, at, item): return tuple(item if each == at else old for each, old in enumerate(items))
def restock(market: Market, good: Good, shelf: Shelf) -> Market:
    stall = market.stalls[market.turn]
    held = stall.shelves[shelf]
    count = min(market.depot[good], max(0, 6 - sum(held)))
    lost = {leak}
    stall = Stall(changed(stall.shelves, shelf, changed(held, good, held[good] + count - lost)))
    depot = changed(market.depot, good, market.depot[good] - count)
    return Market(depot, changed(market.stalls, market.turn, stall), (market.turn + 1) % 4)
def is_whole(market: Market) -> bool:
    shelves = [shelf for stall in market.stalls for shelf in stall.shelves]
    return all(market.depot[good] + sum(shelf[good] for shelf in shelves) == 30 for good in range(5))
@theorem
@require(is_whole)
def goods_are_conserved(market: Market, good: Good, shelf: Shelf) -> bool:
    return is_whole(restock(market, good, shelf))
"""


@pytest.mark.parametrize(
    ("leak", "verdict"), [("0", "proved"), ("(market.turn, good, shelf, count) == (3, 4, 2, 5)", "refuted")]
)
def test_a_conserved_sum_needs_no_hint(decided, monkeypatch, leak, verdict):
    monkeypatch.setattr(solver, "_STAGES", solver._STAGES[2:])
    assert decided(MARKET.format(leak=leak)).only().verdict == verdict


@pytest.mark.parametrize(("relation", "verdict"), [(">=", "proved"), (">", "refuted")])
def test_a_long_maximum_is_at_least_each_candidate(decided, relation, verdict):
    row = decided(f"""
        from annotated_types import Len
        @theorem
        def t(xs: Annotated[tuple[int, ...], Len(40, 40)]) -> bool:
            return max(xs) {relation} xs[17] {relation} min(xs) and max(xs) in xs
    """).only()
    assert row.verdict == verdict


def test_a_set_that_loses_two_and_gains_one_is_one_smaller(decided):
    row = decided("""
        Hole = Annotated[int, Interval(ge=0, le=32)]
        @theorem
        @require(lambda pegs, a, b, c: a in pegs and b in pegs and c not in pegs and a != b)
        def t(pegs: frozenset[Hole], a: Hole, b: Hole, c: Hole) -> bool:
            return len(pegs - {a, b} | {c}) == len(pegs) - 1
    """).only()
    assert row.verdict == "proved"
