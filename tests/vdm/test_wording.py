"""What is said of a spec has its own names and notation, and nothing of the translation."""

import pytest

from ruleproof.vdm.obligations import Obligations
from ruleproof.vdm.translation import Reading
from tests.vdm.conftest import answers, results

SPEC = """\
types Hour = nat eq a = b == a mod 12 = b mod 12
values MOST' = 5
state S of held' : map nat to nat  flag : bool init s == s = mk_S({|->}, false) end
functions
  at' : seq of nat * nat -> nat
  at'(s, result) == s(result) pre result in set inds s or result = MOST';
  only[@T](s : set of @T) r : @T == let {x} = s in x pre card s = 1;
  up(a, b : nat) r : nat == if a = 0 then 0 else up(a, b + 1) measure mk_(a, b);
  odd(n : nat) r : nat == n measure 1 div n;
  less(n : nat) r : nat == let go : nat -> nat go(k) == k - 1 in go(n);
  flip(b : bool) r : bool == let x : bool be st x <> b in x
operations
  Get(mk_(k, -) : nat * nat) r : nat == return k - 1 post r > 0;
  Set(k : nat) ext wr flag pre k > 0 post flag = not flag~;
  Clear() == skip post flag
"""
FAILURES = {
    "at'([], 2)": """at' requires "result in set inds s or result = MOST'", but is called with""",
    "at'([], 3)": "s=[], result=3",
    "only[bool]({})": 'only[bool] requires "card s = 1"',
    "up(1, 0)": "goes from mk_(1, 0) to mk_(1, 1)",
    "odd(0)": "the measure of odd has no value: division by zero",
    "less(0)": "the result of go is -1",
    "let h : Hour = -1 in h": "a value of Hour is -1, outside the type nat",
    "Get(mk_(0, 0))": "the result of Get is -1, outside the type nat (",
    "Get(mk_(1, 0))": "but returns 0 and leaves the state mk_S({|->}, false)",
    "Clear()": "but leaves the state mk_S({|->}, false)",
    "MATH`sqrt(-1)": 'MATH`sqrt requires "x >= 0", but is called with x=-1 (in MATH)',
    "MATH`exp(1000)": "the number is too large",
    '{"a" |-> 1}("at_prime")': 'the map has no key "at_prime"',
}


def test_a_failure_is_told_in_the_specs_words(vdm):
    found = dict(zip(FAILURES, answers(vdm(SPEC), list(FAILURES)), strict=True))
    assert {each: text for each, text in found.items() if FAILURES[each] not in text} == {}


def test_so_is_a_result(vdm):
    [row] = results(f"{vdm(SPEC)}::at'")
    assert row.counterexample.arguments.keys() == {"s", "result"}
    assert row.assumes == ()


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ("f(a : real) r : real == (abs a) ** 0.5", "`**` is modelled only for a whole exponent ("),
        ("f(a : real) r : real == MATH`sin(a)", "sin is not modelled (in MATH)"),
        (
            "f(s : set of Hour) r : nat == card s",
            "Hour is modelled as a key or set element only if it has no",
        ),
        ("f(g : nat -> nat) r : nat == g(1)", "g has the type function, which"),
    ],
)
def test_so_is_what_cannot_be_proved(vdm, definition, words):
    [row] = results(vdm(f"types Hour = nat eq a = b == true functions {definition}"))
    assert words in row.reason


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        (
            "at'",
            "forall s : seq of nat, result : nat & (result in set inds s or result = MOST') => "
            "let RESULT = at'(s, result) in is_(RESULT, nat)",
        ),
        (
            "Set",
            "forall k : nat, mk_S(held', flag) : S & k > 0 => let held'~ = held', flag~ = flag in "
            "exists mk_S(held', flag) : S & flag = not flag~ and held' = held'~",
        ),
        (
            "Get",
            "forall mk_(k, any1) : nat * nat, mk_S(held', flag) : S & "
            "let r = Get(mk_(k, any1)), mk_S(held', flag) = S in -- S is the state after the call "
            "r > 0 and is_(r, nat) and is_(mk_S(held', flag), S)",
        ),
    ],
)
def test_an_obligation_is_made_of_the_specs_text(name, formula):
    reading = Reading({"spec.vdmsl": SPEC.encode()})
    lines = Obligations(reading).of_subject(reading.modules.own[0].terms[name].node.at, name)
    assert " ".join("\n".join(lines).partition("\nwhere\n")[0].split()) == formula


def test_explain_shows_every_claim_with_what_it_uses(cli, vdm):
    done = cli("explain", vdm(SPEC + "traces T : Set(1); Clear()"), "--format", "json")
    formulas = {(each["subject"], each["kind"]): each["formula"] for each in done.json["claims"]}
    assert not [each for each in formulas.values() if "vdm." in each or "_prime" in each or "lambda" in each]
    assert formulas["at'", "contract"].endswith("\n  MOST' = 5")
    assert "mk_S(held', flag) in set reachable(S)" in formulas["S", "step"]
    assert "Set(1); Clear()" in formulas["T", "contract"]
