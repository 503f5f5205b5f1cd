"""Expressions have the values that the VDM-10 language manual gives them, and fail where it gives none."""

from pathlib import Path

import pytest

from tests.vdm.conftest import answers

TOUR = Path(__file__).parents[1] / "tour.vdmsl"

NUMBERS = r"""
-14 div 3                                       ==> -4
14 div -3                                       ==> -4
-14 div -3                                      ==> 4
0 div -3                                        ==> 0
[-14 rem 3, 14 rem -3, -14 mod 3, 14 mod -3]    ==> [-2, 2, 1, -1]
1 div 0                                         ==> !division by zero
1 / 0                                           ==> !division by zero
(1 / 2) div 1                                   ==> !outside the type int
0.1 + 0.2 = 0.3                                 ==> true
[7 / 2, 4 / 2, 1.5e3, 25E-2, 0x1F]              ==> [3.5, 2, 1500, 0.25, 31]
[floor -1.5, abs -2, floor 2, +3]               ==> [-2, 2, 2, 3]
[2 ** 10, 2 ** -1, 4 ** 0.5, -2 ** 2]           ==> [1024, 0.5, 2, -4]
2 ** 3 ** 2                                     ==> 512
(2 ** 3) ** 2                                   ==> 64
2 ** 100                                        ==> 1267650600228229401496703205376
10 - 3 - 2 * 2                                  ==> 3
10 - (3 - 2)                                    ==> 9
twice(0.5 + 0.5)                                ==> 2
twice(0.5)                                      ==> !outside the type nat
[is_nat(4 / 2), is_nat1(0), is_real(1)]         ==> [true, false, true]
card {1, 2 / 2}                                 ==> 1
[10, 20](4 / 2)                                 ==> 20
[MATH`sqrt(9), MATH`fac(5), floor MATH`pi]      ==> [3, 120, 3]
"""

LOGIC = r"""
false => 1 div 0 = 0                            ==> true
false => false => false                         ==> true
true or false and false                         ==> true
not true = false                                ==> true
false <=> false => true                         ==> false
(1 < 2) = (2 < 3)                               ==> true
forall x, y in set {1, 2}, z in seq [3] & x + y < z + 2     ==> true
exists b : bool, c : Colour & b and c = <Blue>  ==> true
exists1 x in set {1, 2} & x > 0                 ==> false
iota x in set {1, 2} & x > 1                    ==> 2
iota mk_(a, b) in set {mk_(1, 2), mk_(2, 1)} & a < b        ==> mk_(1, 2)
iota x in set {1, 2} & x > 0                    ==> !iota needs exactly one
forall n : nat & n >= 0                         ==> !cannot be listed
[card {d | d : Even}, card {n | n : nat & n < 3}]           ==> [5, 3]
{n | n : nat1 & n in set {0, 1, 4 / 2, 2.5}}    ==> {1, 2}
forall i : int & -2 < i and i <= 1.5 => i * i < 2           ==> true
exists s : seq of char & s = "ab"               ==> true
let n : nat be st n * n = 49 in n               ==> 7
let a, b : nat be st a = b + 1 and a + b = 7 in [a, b]      ==> [4, 3]
card {c | c : Cell}                             ==> 4
1 + if false then 1 elseif true then 2 else 3 + 4           ==> 3
let x = 1, x = x + 1 in x * let x = 5 in x      ==> 10
def a = 1; b = a + 1 in b                       ==> 2
def a in set {1, 2} = 2; b in seq [a] = 2 in b  ==> 2
def a in set {1, 2} = 3 in a                    ==> !does not match
let f(a : nat) r : nat == a + 1 post r < 3 in f(1)          ==> 2
let f(a : nat) p : nat, q : nat == mk_(a, 1) post p > q in f(1)         ==> !f ensures "p > q"
let x in set {3, 1, 2} be st x > 1 in x         ==> 2
let x in set {} in 1                            ==> !no value to choose
let x : Digit = 10 in x                         ==> !Digit, with its invariant
undefined                                       ==> !`undefined` is reached
"""

COLLECTIONS = r"""
{1, 2} union {3} \ {1} inter {1, 2}             ==> {2, 3}
[{1} subset {1}, {1} psubset {1}, 2 not in set {1}]         ==> [true, false, true]
[{3, ..., 1}, {0.5, ..., 2.5}]                  ==> [{}, {1, 2}]
1.5 in set {1, ..., 2}                          ==> false
power {1, 2}                                    ==> {{1, 2}, {1}, {2}, {}}
[dunion {{1}, {2}}, dinter {{1, 2}, {2}}]       ==> [{1, 2}, {2}]
dinter {}                                       ==> !at least one
[5, 6](1)                                       ==> 5
[5, 6](0)                                       ==> !has no index 0
[5, 6](-1)                                      ==> !has no index -1
hd []                                           ==> !hd of an empty
tl []                                           ==> !tl of an empty
mk_(hd "ab", tl "ab", len "ab", inds "ab", elems "aa")      ==> mk_('a', "b", 2, {1, 2}, {'a'})
conc [[1], [], [2, 3]] ^ reverse [4, 5]         ==> [1, 2, 3, 5, 4]
["abcd"(2, ..., 3), "ab"(0, ..., 9), "ab"(2, ..., -1)]      ==> ["bc", "ab", []]
[1, 2] ++ {2 |-> 9}                             ==> [1, 9]
[1, 2] ++ {3 |-> 9}                             ==> !lacks one of these indexes
[x * x | x in set {30, 1, 200} & x > 1]         ==> [900, 40000]
[a + b | mk_(a, b, <On>) in seq [mk_(1, 2, <On>), mk_(3, 4, <Off>)]]    ==> [3]
[a | mk_(a, -) in set {mk_(2, 'x'), mk_(1, 'y'), mk_(2, 'z')} & a > 0]  ==> [1, 2]
[a + b | {a, b} in seq [{1, 2}, {3}, {4, 5}] & a + b > 3]               ==> [9]
[0 | - ^ [1] ^ - in seq [[0, 1, 1, 0], [2]]]    ==> [0]
[c | c in set {c | c : Colour}]                 ==> [<Red>, <Green>, <Blue>]
"a" = ['a']                                     ==> true
"\x41\u0042\103\n\"\\"                          ==> "ABC\n\"\\"
{1 |-> 2, 1 |-> 2}                              ==> {1 |-> 2}
{1 |-> 2, 01 |-> 3}                             ==> !1 maps to both
{x mod 2 |-> x | x in set {1, 3}}               ==> !1 maps to both
{1 |-> 2} munion {1 |-> 2, 3 |-> 4}             ==> {1 |-> 2, 3 |-> 4}
{1 |-> 2} munion {1 |-> 3}                      ==> !munion: 1 maps to both 2 and 3
{1 |-> 2} ++ {1 |-> 3}                          ==> {1 |-> 3}
merge {{1 |-> 2}, {3 |-> 4}}                    ==> {1 |-> 2, 3 |-> 4}
{1} <-: {1 |-> 2, 3 |-> 4, 5 |-> 6} :-> {4}     ==> {5 |-> 6}
[{1} <: {1 |-> 2, 3 |-> 4}, {1 |-> 2} :> {3}]   ==> [{1 |-> 2}, {|->}]
card dom inverse {1 |-> 2} + 1                  ==> 2
inverse {1 |-> 2}                               ==> {2 |-> 1}
inverse {1 |-> 2, 3 |-> 2}                      ==> !two keys
{2 |-> 3} comp {1 |-> 2}                        ==> {1 |-> 3}
{1 |-> 2, 2 |-> 1} ** 2                         ==> {1 |-> 1, 2 |-> 2}
{1 |-> 2}(3)                                    ==> !has no key 3
is_({1 |-> 2, 3 |-> 2}, inmap nat to nat)       ==> false
VDMUtil`set2seq[nat]({7})                       ==> [7]
VDMUtil`val2seq_of_char[Pair](mk_(1, 'a'))      ==> "mk_(1, 'a')"
"""

TYPES = r"""
card {mk_(1, 2), [1, 2]}                        ==> 2
[is_(mk_(1, 2), seq of nat), is_([1, 2], nat * nat)]        ==> [false, false]
card {<A>, 'A', "A", mk_token("A"), mk_token('A'), mk_token(<A>)}       ==> 6
card {mk_token(1), mk_token(2 / 2), mk_token("1"), mk_token("=1")}      ==> 3
[mk_token(mk_(1, "a")), mk_token("=")]          ==> [mk_token(mk_(1, "a")), mk_token("=")]
[is_token('a'), is_char(mk_token("a")), is_char('a')]       ==> [false, false, true]
[is_Even(4), is_Even(12), is_Even(3), is_Present(nil)]      ==> [true, false, false, false]
[inv_Digit(10), inv_Even(2)]                    ==> [false, true]
narrow_(if AREA = 4 then 3 else nil, Digit)     ==> 3
narrow_(if AREA = 4 then nil else 3, Digit)     ==> !outside the type Digit
(if AREA = 4 then [1] else 1) + 1               ==> !outside the type
card (if AREA = 4 then [1] else {1})            ==> !outside the type
(if AREA = 4 then <A> else mk_Box(1, 2)).value  ==> !outside the type Box
mk_Box(1, 2).class                              ==> 1
mk_(1, 'a').#2                                  ==> 'a'
mk_Point(1, 2, "a") = mk_Point(1, 2, "b")       ==> true
mk_Point(2, 1, "")                              ==> !an invariant fails
mu(mk_Point(1, 2, ""), x |-> 3, y |-> 4)        ==> mk_Point(3, 4, [])
mu(mk_Point(1, 2, ""), x |-> 3)                 ==> !an invariant fails
mk_Cell(0, 1)                                   ==> !outside the type nat1
[mk_Angle(10) = mk_Angle(370), mk_Angle(370) < mk_Angle(20)]            ==> [true, true]
card {mk_Angle(10), mk_Angle(370)}              ==> 1
max_Angle(mk_Angle(370), mk_Angle(20))          ==> mk_Angle(20)
let a : Colour = <Blue> in [a > <Red>, a <= <Green>]        ==> [true, false]
let mk_Unnamed(n, -) = mk_Unnamed(1, true) in n ==> 1
is_Nest([1, [[[[[[[[[[[[[[[2]]]]]]]]]]]]]]]])   ==> true
is_Nest([1, [[[[[[[[[[[[[[[-2]]]]]]]]]]]]]]]])  ==> false
insert(1, insert(2, nil))                       ==> mk_Fork(mk_Fork(nil, 1, nil), 2, nil)
[size(mk_Sq(2)), size(mk_Shapes`Circle(1))]     ==> [4, 3.5]
[first', second, len', range, AREA]             ==> [1, 2, 7, 8, 4]
"""

FUNCTIONS = r"""
twice(100)                                      ==> !a precondition fails
twice(-1)                                       ==> !outside the type nat
wrong(1)                                        ==> !a postcondition fails
[pre_twice(100), post_twice(2, 1), pre_(twice, 1)]          ==> [false, false, true]
halves(5)                                       ==> mk_(2, 3)
root(8)                                         ==> 2
[add(1)(2), let f = add(1) in f(5)]             ==> [3, 6]
pre_add(1)(1)                                   ==> false
same(1, 2)                                      ==> !does not match
mapped[nat, nat](twice, [1, 2])                 ==> [2, 4]
mapped[int, nat](lambda x : int & x - 2, [1])   ==> !outside the type nat
mapped[int, int](lambda x : nat & x, [-1])      ==> !outside the type nat
mk_(lowered[int](0), lowered[char]('a'))        ==> mk_(-1, 'a')
lowered[nat](0)                                 ==> !outside the type nat
[(twice comp twice)(1), (twice ** 3)(1)]        ==> [4, 8]
[f(1) | f in seq [lambda x : nat & x + i | i in set {1, 2}]]            ==> [2, 3]
total({1, ..., 20})                             ==> 210
values'({1 |-> 2, 3 |-> 4})                     ==> 6
depth([[[]], 1])                                ==> 3
cases [1, 2, 3]: - ^ [2] ^ b -> b end           ==> [3]
cases [1, 2, 3]: a ^ [3] -> a end               ==> [1, 2]
cases [1, 1]: [x, (1 + 1)], [x, x] -> x end     ==> 1
cases {1, 2}: {2, x} -> x end                   ==> 1
cases 3: 1, 2 -> 0 end                          ==> !no case matches
{a | mk_(a, <On>) in set {mk_(1, <On>), mk_(2, <Off>)}}     ==> {1}
ackermann(2, 2)                                 ==> 7
rising(0)                                       ==> !must fall
hiding(3, mk_Point(0, 0, "a"))                  ==> mk_Point(2, 6, "a")
summed(3)                                       ==> 6
summed(5)                                       ==> !upTo requires "k < 5"
"""

OPERATIONS = r"""
inOrder()                                       ==> [0, 1, 1, 2, 3]
forward()                                       ==> 1
creep(1)                                        ==> !an invariant fails
shift(2)                                        ==> 2
assignedLate()                                  ==> 5
grow(1)                                         ==> 4
pre_grow(0, mk_Store(0, 0, [], {|->}))          ==> false
post_grow(1, 1, mk_Store(0, 0, [], {|->}), mk_Store(0, 1, [], {|->}))   ==> true
copies()                                        ==> mk_([1, 2], [9, 2])
nested()                                        ==> mk_Point(5, 6, "ac")
loops()                                         ==> [2, 1, 6, 4, 10, 20, 0]
unset(true)                                     ==> true
unset(false)                                    ==> !x is read before it has a value
narrowed(10)                                    ==> !Digit, with its invariant
open(false)                                     ==> !ends without returning
captures()                                      ==> [10, 20]
ticks() + ticks()                               ==> 6
Counter`tick()                                  ==> ()
IO`println(high)                                ==> ()
"""

TRUTH = r"""
card {true, 1, false, 0}                        ==> 4
{true |-> 'a', 1 |-> 'b'}(1)                    ==> 'b'
[[true] = [1], 1 in set {true, 2}, {1} inter {true, <A>} = {}]          ==> [false, false, true]
[is_nat(true), is_bool(1), is_bool(1 < 2)]      ==> [false, false, true]
twice(if AREA = 4 then true else 1)             ==> !outside the type nat
if (if AREA = 4 then 1 else true) then 1 else 2 ==> !outside the type bool
cases true: 1 -> <One>, (1 = 1) -> <True> end   ==> <True>
mapped[nat, bool](pre_twice, [1, 100])          ==> [true, false]
"""


def rows_of(table):
    return [tuple(part.strip() for part in row.rsplit(" ==> ", 1)) for row in table.strip().splitlines()]


def disagreements(rows, found):
    return [
        (expression, wanted, answer)
        for (expression, wanted), answer in zip(rows, found, strict=True)
        if not (
            answer.startswith("error:") and wanted[1:] in answer if wanted[0] == "!" else answer == wanted
        )
    ]


@pytest.mark.parametrize("extra", ["", TRUTH], ids=["plain", "where truth values and numbers meet"])
def test_the_tour_has_its_values(extra):
    rows = [
        row for table in (NUMBERS, LOGIC, COLLECTIONS, TYPES, FUNCTIONS, OPERATIONS) for row in rows_of(table)
    ]
    rows += rows_of(extra)
    assert disagreements(rows, answers(TOUR, [expression for expression, _ in rows])) == []


@pytest.mark.parametrize("row", rows_of(TRUTH)[:7], ids=lambda row: row[0])
def test_each_meeting_of_truth_and_number_is_seen(vdm, row):
    file = vdm("values AREA = 4 functions twice : nat -> nat twice(n) == 2 * n")
    assert disagreements([row], answers(file, [row[0]])) == []


def test_an_exit_keeps_what_was_assigned_before_it(vdm):
    file = vdm("""
        state S of n : nat init s == s = mk_S(0) end
        operations
          fail : nat ==> ()
          fail(k) == (n := k; exit k + 1);
          guarded : nat ==> nat
          guarded(k) == trap e in set {2} with return n + e in (fail(k); return 0);
    """)
    found = answers(file, ["guarded(1)", "guarded(5)"])
    assert found[0] == "3"
    assert "exit 6 is not handled" in found[1]


def test_the_left_of_an_assignment_may_be_the_whole_state_or_call_an_operation(vdm):
    file = vdm("""
        state S of n : nat  rows : map nat to seq of nat init s == s = mk_S(0, {|->}) end
        operations
          Next() r : nat == (n := n + 1; return n);
          Reset() == S := mk_S(0, {1 |-> [0, 0]});
          Put() == rows(Next())(Next()) := 7;
          Kept() == Reset() ext wr n;
          Add(items : seq of nat) == for k in set {1, 2} in items do n := n + k
    """)
    *values, kept, outside = answers(file, ["Reset()", "Put()", "Add([2, 1])", "S", "Kept()", "Add([3])"])
    assert values[-1] == "mk_S(5, {1 |-> [0, 7]})"
    assert "rows is written" in kept
    assert "does not match `k in set {1, 2}`" in outside


def test_a_state_without_an_equation_starts_undefined(vdm):
    file = vdm("""
        state S of a : nat  b : nat inv s == s.a <= s.b end
        operations put(x, y : nat) == (a := x; b := y); get() r : bool == return a = b
    """)
    unset, _, equal, broken = answers(file, ["get()", "put(1, 1)", "get()", "put(2, 3)"])
    assert "a is read before it has a value" in unset
    assert equal == "true"
    assert "an invariant fails" in broken
