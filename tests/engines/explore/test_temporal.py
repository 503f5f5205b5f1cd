"""Nested temporal formulas. `tests/differential/machines` compares their verdicts with a naive checker's."""

import json
from functools import reduce
from operator import and_, or_

import pytest

from ruleproof import always, eventually, infinitely_often, leads_to, until
from ruleproof.engines.explore.graph import NativeGraph
from ruleproof.engines.explore.product import ProductSearch
from ruleproof.engines.explore.tableau import Tableau
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.goals import goal_of_property

CLOCK = """
def tick(n: Digit) -> Digit: return n + 1 if n < 9 else 7
def low(n: Digit) -> bool: return n < 8
def high(n: Digit) -> bool: return n == 9
m = Machine(initial=0, operations=[tick], properties=[{}])
"""

p, q, *more = (lambda n, k=k: n == k for k in range(8))


@pytest.mark.parametrize(
    ("formula", "states"),
    [
        (eventually(p), 1),
        (infinitely_often(p), 2),
        (leads_to(p, q), 2),
        (eventually(always(p)), 1),
        (until(p, q), 2),
        (~reduce(and_, map(infinitely_often, more)), 1),
        (reduce(or_, map(infinitely_often, more)), 2),
        (~reduce(and_, map(infinitely_often, more)) | leads_to(p, q), 2),
    ],
)
def test_an_everyday_formula_has_a_small_automaton(formula, states):
    tableau = Tableau(goal_of_property(formula).formula)
    assert tableau.automaton(range(1 << len(tableau.atoms))).states == states


def test_a_formula_with_a_huge_automaton_is_refused_and_the_others_are_decided(decided):
    parts = " | ".join(f"leads_to(lambda n: n != {k}, lambda n: n == {k + 10})" for k in range(20))
    huge, small = decided(CLOCK.format(f"{parts}, eventually(high)"), "check").of_kind("property")
    assert (huge.verdict, small.verdict) == ("unsupported", "proved") and "too large" in huge.reason


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("always(low(1))", "always takes a function of the state, not True"),
        ("always(low) and always(high)", "formulas are joined by &"),
        ("always(~low)", "take formulas"),
        ("eventually(low & high)", "take formulas"),
        ("always(reachable(low))", "no part of a formula"),
    ],
)
def test_what_is_no_formula_is_an_error_with_its_place(decided, formula, words):
    with pytest.raises(RuleproofError, match=rf"sample.py:14: .*{words}"):
        decided(CLOCK.format(formula), "check")


@pytest.mark.parametrize("grown", [lambda f, _: f & f, lambda f, _: eventually(f)])
def test_a_formula_that_is_too_large_to_write_is_an_error(grown):
    with pytest.raises(RuleproofError, match="a formula may have"):
        goal_of_property(reduce(grown, range(60), always(p)))


def test_a_cause_that_is_never_true_makes_a_nested_effect_vacuous(decided):
    row = decided(CLOCK.format("leads_to(lambda n: n > 9, always(low))"), "check").only("property")
    assert row.verdict == "vacuous"


def test_a_lasso_goes_round_its_cycle_only_once(decided):
    formula = "~eventually(high & eventually(low & eventually(high & eventually(low))))"
    example = decided(CLOCK.format(formula), "check").only("property").counterexample
    assert (example.loop, len(example.trace)) == (7, 10)


def test_only_the_moves_that_occur_are_looked_up(decided, monkeypatch):
    asked, action = [], NativeGraph.action
    monkeypatch.setattr(NativeGraph, "action", lambda self, move: asked.append(move) or action(self, move))
    text = """
        @require(lambda on, a, b: a * b == 81)
        def flip(on: bool, a: Digit, b: Digit) -> bool: return not on
        m = Machine(initial=False, operations=[flip], fair=[flip], properties=[eventually(lambda on: on)])
    """
    assert decided(text, "check").only("property").verdict == "proved" and len(asked) == 1


def test_a_cycle_search_that_is_stopped_proves_nothing(decided, monkeypatch):
    search = ProductSearch._lasso

    def stopped(self):
        self._product.is_late[0] = 1
        return search(self)

    monkeypatch.setattr(ProductSearch, "_lasso", stopped)
    assert decided(CLOCK.format("eventually(always(low))"), "check").only("property").verdict == "unknown"


def test_a_saved_lasso_of_a_nested_formula_fails_until_the_spec_is_mended(cli, write):
    text = CLOCK.format("eventually(always(low))")
    rows = cli("check", write(text), "--format", "json").json["results"]
    [saved] = [row["counterexample"]["saved"] for row in rows if row["counterexample"]]
    again = cli("replay", saved, "--format", "itf")
    assert again.returncode == 1 and json.loads(again.stdout)["loop"] == 7
    write(text.replace("n < 8", "n > 5"))
    assert "no longer fails" in cli("replay", saved).stdout
