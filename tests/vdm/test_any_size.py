"""Proofs for any size of what VDM-SL specs usually say. Each `false_*` is the twin of a `true_*`."""

import re
from fractions import Fraction

import pytest

from ruleproof.budget import SECOND, Budget
from ruleproof.driver.auditing.any_size import Comparison, run_of
from ruleproof.engines.prove.any_size import ANY_SIZE, attempts
from ruleproof.engines.prove.functions import Callees
from ruleproof.language.maps import Map
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import resolve_all
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.verdicts import Verdict
from tests.vdm.conftest import results

IMPLICIT = """
types
  Tab :: owed : nat  most : nat inv t == t.owed <= t.most;
  Never :: n : nat inv r == r.n < 0;
  Endless :: next : Endless
state Bar of
  tabs : map nat to Tab
  barred : set of nat
inv mk_Bar(t, b) == b subset dom t
end
functions
  true_greatest(s : set1 of nat) r : nat
  post r in set s and forall x in set s & x <= r;
  false_greatest(s : set1 of nat) r : nat
  post r in set s and forall x in set s & x < r;

  true_doubled(s : seq of nat) r : seq of nat
  post len r = len s and forall i in set inds s & r(i) = 2 * s(i);
  false_doubled(s : seq of nat) r : seq of nat
  post len r = len s and forall i in set inds s & r(i) = 2 * s(i) - 1;
  false_length(n : int) r : seq of nat
  post len r = n;

  false_with_no_value(s : set of nat) r : map nat to Never
  post dom r = s;
  false_past_a_failure(m : map nat to Endless) r : Endless
  post 0 not in set dom m or r = m(0);
  false_with_a_constant(s : set of nat) n : nat, r : Never
  post n = 0 and (n = 0 or r = mk_Never(n))
operations
  true_count() n : nat
  ext rd tabs
  post n = card dom tabs;
  false_count() n : nat1
  ext rd tabs
  post n = card dom tabs;

  true_open() id : nat
  ext wr tabs
  post id not in set dom tabs~ and tabs = tabs~ munion {id |-> mk_Tab(0, 9)};
  false_open() id : nat
  ext wr tabs
  post id < 50 and id not in set dom tabs~ and tabs = tabs~ munion {id |-> mk_Tab(0, 9)};

  true_close(id : nat)
  ext wr tabs rd barred
  post if id in set barred then tabs = tabs~ else tabs = {id} <-: tabs~;
  false_close(id : nat)
  ext wr tabs
  post tabs = {id} <-: tabs~;

  true_bar()
  ext wr barred rd tabs
  pre tabs <> {|->}
  post exists id in set dom tabs & barred = barred~ union {id};
  false_bar()
  ext wr barred rd tabs
  post exists id in set dom tabs & barred = barred~ union {id};

  true_pay(id : nat)
  ext wr tabs
  pre id in set dom tabs
  post dom tabs = dom tabs~ and tabs(id).owed = 0;
  false_pay(id : nat)
  ext wr tabs
  pre id in set dom tabs
  post dom tabs = dom tabs~ and tabs(id).owed = 1 and tabs(id).most = tabs~(id).most;
"""

RECURSIVE = """
types
  Graph = map nat to set of nat inv g == dunion rng g subset dom g;
  Sale :: day : seq of char  price : nat
functions
  total : seq of real -> real
  total(s) == if s = [] then 0 else hd s + total(tl s);
  gains : seq of real -> real
  gains(s) == if s = [] then 0 else abs hd s + gains(tl s);
  capped : seq of nat -> nat
  capped(s) == if s = [] or len s > 30 then 0 else hd s + capped(tl s);
  held : map nat to nat -> nat
  held(m) == if m = {|->} then 0 else let k in set dom m in m(k) + held({k} <-: m);
  last : seq of real -> real
  last(s) == if len s < 2 then 0 elseif len s = 2 then s(2) else last(tl s);
  below : Graph * nat * set of nat -> set of nat
  below(g, n, seen) == if n in set seen then {}
    else {n} union dunion {below(g, c, seen union {n}) | c in set g(n)}
  pre n in set dom g
  measure card dom g - card seen;

  true_whole : seq of nat -> nat
  true_whole(s) == total(s);
  false_whole : seq of real -> int
  false_whole(s) == total(s);
  false_natural : seq of int -> nat
  false_natural(s) == total(s);
  true_last : seq of int -> int
  true_last(s) == last(s);
  false_last : seq of real -> int
  false_last(s) == last(s);

  true_gains : seq of real * real -> real
  true_gains(s, x) == gains(s ^ [x])
  post RESULT >= gains(s);
  false_gains : seq of real * real -> real
  false_gains(s, x) == gains(s ^ [x])
  post RESULT > gains(s);
  false_capped : seq of nat -> nat
  false_capped(s) == capped(s ^ [1])
  post RESULT = capped(s) + 1;

  true_held : map nat to nat * nat -> nat
  true_held(m, k) == held(m ++ {k |-> 5})
  pre k not in set dom m
  post RESULT = held(m) + 5;
  false_held : map nat to nat * nat -> nat
  false_held(m, k) == held(m ++ {k |-> 5})
  post RESULT = held(m) + 5;

  modest : seq of Sale -> bool
  modest(s) == forall d in set {x.day | x in seq s} & total([x.price | x in seq s & x.day = d]) <= 99;
  true_sale : seq of Sale * Sale -> bool
  true_sale(s, sale) == modest(s ^ [sale])
  pre modest(s) and total([x.price | x in seq s & x.day = sale.day]) + sale.price <= 99
  post RESULT;
  false_sale : seq of Sale * Sale -> bool
  false_sale(s, sale) == modest(s ^ [sale])
  pre modest(s) and sale.price <= 99
  post RESULT;

  true_walk : Graph * nat -> set of nat
  true_walk(g, n) == below(g, n, {})
  pre n in set dom g;
  false_walk : Graph * nat * set of nat -> set of nat
  false_walk(g, n, seen) == below(g, n, seen)
  pre n in set dom g;
"""


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    found = {}
    for text in (IMPLICIT, RECURSIVE):
        (file := tmp_path_factory.mktemp("spec") / "sample.vdmsl").write_text(text, encoding="utf-8")
        [target] = resolve_all([str(file)], ())
        names = vars(open_spec(target.root, {}).module(target.modules[0]))
        found |= {name: FunctionClaim(name, names[name]) for name in names_in(text)}
    return found


def names_in(text):
    return dict.fromkeys(re.findall(r"(?:true|false)_\w+", text))


@pytest.mark.parametrize("name", names_in(IMPLICIT + RECURSIVE))
def test_just_the_true_claims_are_proved(claims, name):
    budget = Budget(steps=(20 if name.startswith("true") else 2) * SECOND)
    proof = Callees(claims[name]).proof_of(claims[name], budget)
    proof.is_inhabited = True
    assert (attempts(proof, budget)[0].verdict is Verdict.PROVED) == name.startswith("true")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("true_whole", {"s": (3, 0, 4)}),
        ("true_gains", {"s": (Fraction(1, 2), Fraction(-3)), "x": Fraction(2)}),
        ("true_gains", {"s": (), "x": Fraction(-1)}),
        ("true_held", {"m": Map({1: 2, 3: 4}), "k": 0}),
    ],
)
def test_a_recursion_that_stands_as_a_sum_agrees_with_cpython(claims, name, arguments):
    claim, budget = claims[name], Budget(steps=20 * SECOND)
    proof = Callees(claim).proof_of(claim, budget)
    obligation = proof.apart(ANY_SIZE, budget).obligation(Case(), is_inductive=True)
    assert not obligation.unmodelled
    assert Comparison(obligation, [run_of(claim, arguments, budget)]).is_possible("the same", 0, budget)


def test_an_operation_that_must_break_the_invariant_is_refuted(vdm):
    text = """
        state Bar of tabs : map nat to nat  barred : set of nat
        inv mk_Bar(t, b) == b subset dom t
        init b == b = mk_Bar({0 |-> 0}, {0})
        end
        operations
          Close(id : nat) ext wr tabs post tabs = {id} <-: tabs~;
    """
    [row] = (each for each in results(vdm(text)) if each.subject == "Close" and each.kind == "contract")
    assert row.verdict == "refuted"
    assert row.counterexample.error.startswith("no result of Close meets")
