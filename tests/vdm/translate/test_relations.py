"""`eq` and `ord` on any type."""

import pytest

from ruleproof.language.errors import RuleproofError
from tests.vdm.conftest import answers, results
from tests.vdm.translate.test_meaning import disagreements, rows_of

TYPES = """
types
  Hour = nat inv h == h < 48 eq a = b == a mod 12 = b mod 12 ord a < b == a mod 12 < b mod 12;
  Pair = nat * nat eq a = b == a.#1 = b.#1;
  Bag = seq of nat eq a = b == elems a = elems b;
  Table = map nat to nat eq a = b == dom a = dom b;
  Side = <Left> | <Port> | <Right> eq a = b == (a = <Right>) = (b = <Right>);
  Rank = nat1 ord a < b == a > b inv r == r < 9;
  Part = set of nat ord a < b == a psubset b;
  Name :: given : nat  family : nat;
  Kin = Name eq mk_Name(-, a) = mk_Name(-, b) == a = b ord a < b == a.family < b.family;
  Alarm :: at : Hour  until : [Hour]
values
  one : Hour = 1; late : Hour = 13; two : Hour = 2; pair : Pair = mk_(1, 2); bag : Bag = [1, 2, 1];
  side : Side = <Left>; first : Rank = 1; third : Rank = 3; kin : Kin = mk_Name(1, 7);
  hours : set of Hour = {1, 13, 2}; plan : map Hour to char = {1 |-> 'a'}
state Clock of now : Hour  rung : map Hour to Hour  table : Table init c == c = mk_Clock(1, {|->}, {|->}) end
functions
  next : Hour -> Hour
  next(h) == h + 1;
  best : [Rank] * Rank -> bool
  best(a, b) == a <> nil and a > b
operations
  Ring : nat ==> nat
  Ring(k) == (rung(k) := k; table(k) := 0; now := now + 1; return card dom rung);
  Caught : () ==> bool
  Caught() == trap h : Hour with return h = 1 in exit late
"""

VALUES = r"""
[one = late, one <> late, one = two, 25 = one, eq_Hour(1, 13)]  ==> [true, false, false, true, true]
[late, late + 1, next(late), -late]             ==> [13, 14, 14, -13]
next(47)                                        ==> !Hour, with its invariant
[late < two, late <= one, late > one, 14 >= one]            ==> [true, true, false, true]
[max_Hour(13, 2), min_Hour(13, 2)]              ==> [2, 13]
[card hours, card {one, late}, card {one, 13, 5}, card (hours union {14})]  ==> [2, 1, 2, 2]
[14 in set hours, late in set {1}, {13} subset hours, hours = {13, 14}]     ==> [true, true, true, true]
[plan(13), plan(late)]                          ==> "aa"
[13 in set dom plan, {13} <-: plan = {|->}, card dom (plan ++ {13 |-> 'b'}) = 1]    ==> [true, true, true]
plan munion {13 |-> 'b'}                        ==> !maps to both
[h + 0 | h in set {two, late}]                  ==> [13, 2]
[[one] = [13], mk_(one, 1) = mk_(13, late), [one] ^ [2] = [13, 14]]         ==> [true, true, true]
[if late > two then one else -1, cases late: 1 -> 5, others -> 6 end]       ==> [-1, 5]
[is_Hour(13), is_Hour(50), is_Hour('a'), is_nat(one)]                       ==> [true, false, false, true]
is_(hours, set of nat)                          ==> true
mk_Alarm(1, 2) = mk_Alarm(13, 14)               ==> true
[mk_Alarm(1, nil).until = nil, mk_Alarm(1, 3).until + 1 = 4]                ==> [true, true]
[pair = mk_(1, 42), pair = mk_(2, 2), mk_(1, 2) = mk_(1, 3)]                ==> [true, false, false]
let mk_(a, b) = pair in a + b + pair.#2         ==> 5
[bag = [2, 1], len bag = 3, bag(2) = 2, conc [bag, bag] = [1, 2, 1, 1, 2, 1]]   ==> [true, true, true, true]
[side = <Port>, side = <Right>]                 ==> [true, false]
[kin = mk_Name(2, 7), kin < mk_Name(0, 8), mu(kin, given |-> 4).given = 4]  ==> [true, true, true]
[mk_token(late) = mk_token(13), Caught()]       ==> [true, true]
[Ring(3), Ring(15), rung(3), now, card dom table]           ==> [1, 1, 15, 3, 2]
[third < first, first + 0 < third + 0, best(1, 3), best(nil, 3)]            ==> [true, true, true, false]
[r | r in set {first, third}]                   ==> [3, 1]
{r | r : Rank & r < third}                      ==> {4, 5, 6, 7, 8}
let a : Part = {1}, b : Part = {2} in [a < b, a <= b, a > b, a >= b]        ==> [false, false, true, true]
"""


def test_a_type_is_compared_as_its_clauses_say(vdm):
    rows = rows_of(VALUES)
    assert disagreements(rows, answers(vdm(TYPES), [expression for expression, _ in rows])) == []


def test_a_union_that_hides_which_equality_is_meant_is_refused(vdm):
    file = vdm("types T = nat eq a = b == true;\nU = T | int")
    with pytest.raises(RuleproofError, match=r":2:1: mixing T, which has `eq`"):
        answers(file, ["1"])


def test_proofs_use_the_clauses_and_show_plain_values(vdm):
    file = vdm("""
        types
          Hour = nat eq a = b == a mod 12 = b mod 12;
          Rank = nat1 ord a < b == a > b
        functions
          round(h : Hour) r : Hour == h + 12 post r = h;
          same(a, b : Hour) r : nat == a - b pre a = b and b = 0 and b + 0 < 13;
          better(a : Rank) r : Rank == a + 1 post r < a;
          worse(a : Rank) r : Rank == a + 1 post r > a
    """)
    rows = {row.subject: row for row in results(file)}
    verdicts = {name: row.verdict for name, row in rows.items()}
    assert verdicts == {"round": "proved", "same": "refuted", "better": "proved", "worse": "refuted"}
    assert rows["same"].counterexample.arguments == {"a": "0", "b": "12"}
