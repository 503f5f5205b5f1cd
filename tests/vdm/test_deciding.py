"""The engines on VDM-SL: each definition is a claim, and a state with its operations is a machine."""

import pytest

from tests.vdm.conftest import results

FUNCTIONS = """
types
  Digit = nat inv d == d < 10;
  Name = seq1 of char;
  Key = token;
  Tree = [Fork];
  Fork :: left : Tree  right : Tree
functions
  proved_division : int * int -> int
  proved_division(a, b) == a div b
  pre b <> 0
  post a = b * RESULT + a rem b or abs a > 20 or abs b > 20;

  refuted_remainder : int -> int
  refuted_remainder(a) == a rem 2
  post RESULT = a mod 2;

  refuted_subtype : nat -> nat
  refuted_subtype(n) == n - 1;

  refuted_local_subtype : Digit -> nat
  refuted_local_subtype(d) == let next : Digit = d + 1 in next;

  proved_type_bind : Digit -> bool
  proved_type_bind(d) == exists e : Digit & d + e = 9
  post RESULT;

  proved_reals : real -> real
  proved_reals(x) == x / 3 * 3 + 0.1 + 0.2
  post RESULT = x + 0.3;

  refuted_fraction : nat -> nat
  refuted_fraction(n) == n / 2;

  proved_whole : nat -> nat
  proved_whole(n) == (n + n) / 2;

  proved_index : seq1 of nat -> nat
  proved_index(s) == s(len s);

  refuted_index : seq1 of nat -> nat
  refuted_index(s) == s(len s - 1);

  refuted_letter : Name -> char
  refuted_letter(name) == hd name
  post RESULT <> 'q';

  refuted_token : Key -> bool
  refuted_token(k) == k <> mk_token(7)
  post RESULT;

  proved_new_token : nat * nat -> bool
  proved_new_token(a, b) == mk_token(a) = mk_token(b)
  post RESULT <=> a = b;

  refuted_new_token : int * Key -> bool
  refuted_new_token(n, k) == n >= -3 or mk_token(n) <> k
  post RESULT;

  refuted_pick : set1 of Digit -> Digit
  refuted_pick(s) == let x in set s in x
  post forall y in set s & RESULT <= y;

  proved_open_pick : int -> int
  proved_open_pick(n) == let m : int be st m > n in m
  post RESULT >= n + 1;

  refuted_open_pick : int -> int
  refuted_open_pick(n) == let m : int be st m > n in m
  post RESULT = n + 1;

  proved_implicit(n : nat) r : nat
  post r > n;

  refuted_implicit(n : nat) r : nat
  post r < n;

  proved_recursion : nat -> nat
  proved_recursion(n) == if n = 0 then 0 else 2 + proved_recursion(n - 1)
  post RESULT = 2 * n
  measure n;

  proved_tree : Tree -> nat
  proved_tree(t) == cases t: nil -> 0, mk_Fork(l, r) -> 1 + proved_tree(l) + proved_tree(r) end;

  refuted_cases : (nat * bool) -> nat
  refuted_cases(p) == cases p: mk_(0, -) -> 0, mk_(n, true) -> n end;

  proved_halves : set of nat -> nat
  proved_halves(s) == cases s: {} -> 0, {-} -> 1, {-} union rest -> 1 + card rest end
  post RESULT = card s;

  bounded_generic[@T] : @T -> @T
  bounded_generic(x) == x;

  unsupported_quantifier : nat -> bool
  unsupported_quantifier(n) == exists m : nat & m * m = n;
"""


def test_each_function_has_the_verdict_that_its_name_says(vdm):
    rows = results(vdm(FUNCTIONS), timeout=8)
    assert len(rows) == FUNCTIONS.count(";\n\n") + 1
    assert [
        (row.subject, row.verdict, row.reason) for row in rows if not row.subject.startswith(row.verdict)
    ] == []


def test_a_test_never_blames_the_spec_for_what_cannot_be_run(vdm):
    [row] = results(vdm("functions f : nat -> bool f(n) == exists m : nat & m * m = n"), "test")
    assert row.verdict == "unsupported"


def test_running_out_of_stack_is_no_fault_of_the_spec(vdm):
    file = vdm("functions f : bool -> nat f(b) == let g : nat -> nat g(n) == g(n + 1) in g(0)")
    [row] = results(file, "test", timeout=5)
    assert (row.verdict, row.counterexample) == ("unknown", None)


def test_truth_is_not_a_number_in_proofs(vdm):
    file = vdm("""
        functions
          two : nat * bool -> nat
          two(n, b) == card {n, b}
          post RESULT = 2;
          one : (bool | nat) -> nat
          one(x) == x
    """)
    two, one = results(file)
    assert two.verdict == "proved"
    assert one.counterexample.arguments["x"] in ("true", "false")


LOCKERS = """
module Lockers
exports all
definitions
types Guest = <Ann> | <Bob>; Door = nat1 inv d == d <= 2
state Hall of
  holder : map Door to Guest
inv h == card rng h.holder = card dom h.holder
init h == h = mk_Hall({|->})
end
operations
  claim : Guest * Door ==> ()
  claim(g, d) ==
    holder := holder
              munion {d |-> g}
  pre g not in set rng holder;

  leave(d : Door)
  ext wr holder
  pre d in set dom holder
  post holder = {d} <-: holder~;

  take : Guest * Door ==> ()
  take(g, d) == holder(d) := g
  pre g not in set rng holder
end Lockers
"""


def test_a_trace_has_the_lines_and_notation_of_the_spec(vdm):
    [row] = (each for each in results(vdm(LOCKERS), "check") if each.verdict == "refuted")
    example = row.counterexample
    assert (row.subject, row.line) == ("Lockers", 11)
    assert example.error.startswith("munion: 1 maps to both <Ann> and <Bob> (")
    assert example.error.endswith("sample.vdmsl:14)")
    assert example.moves == ("claim(<Ann>, 1)", "claim(<Bob>, 1)")
    assert [example.initial, example.trace[0].state] == ["mk_Hall({|->})", "mk_Hall({1 |-> <Ann>})"]


def test_operations_choose_what_drives_the_machine(vdm):
    rows = results(vdm(LOCKERS), "check", ["take", "Lockers`leave"])
    assert [(row.claim.split()[0], row.verdict) for row in rows[1:]] == [
        ("take", "proved"),
        ("leave", "proved"),
    ]


@pytest.mark.parametrize(("kind", "verdict"), [("set of bool", "proved"), ("set of nat", "bounded")])
def test_a_search_from_some_of_the_initial_states_proves_nothing(vdm, kind, verdict):
    file = vdm(f"""
        state S of items : {kind} init s == card s.items < 5 end
        operations clear() == items := {{}} post items = {{}}
    """)
    assert {row.verdict for row in results(file, "check")} == {verdict}


def test_an_implicit_operation_leaves_the_rest_of_all_states_alone(vdm):
    file = vdm("""
        module A imports from B all exports all definitions
        state A of x : bool  y : bool init s == s = mk_A(false, false) end
        operations
          flip() ext wr x post x <> x~;
          both() r : bool == (B`raise(); flip(); return B`get()) post r and y = y~ and x <> x~
        end A
        module B exports all definitions
        state B of z : bool init s == s = mk_B(false) end
        operations raise() == z := true; get() r : bool == return z
        end B
    """)
    assert [(row.subject, row.verdict) for row in results(file)] == [
        (name, "proved") for name in ("flip", "both", "raise", "get")
    ]


def test_a_case_of_errs_widens_the_precondition(vdm):
    file = vdm("""
        state S of n : nat end
        operations
          down() ok : bool ext wr n pre n > 0 post ok and n = n~ - 1 errs EMPTY : n = 0 -> not ok and n = n~;
          stuck() ext wr n pre n > 0 post true errs EMPTY : n = 0 -> n < n~
    """)
    assert [row.verdict for row in results(file)] == ["proved", "refuted"]
