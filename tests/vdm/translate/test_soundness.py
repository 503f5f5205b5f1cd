"""Corners of VDM-SL in which a careless translation would prove what is false."""

import pytest

from tests.vdm.conftest import answers, results


def verdicts(file, command="prove"):
    return {row.subject: row.verdict for row in results(file, command, timeout=8)}


@pytest.mark.parametrize(
    "init", ["s = let x in set {0, 1} in mk_S(x)", "let x in set {0, 1} in s.n = x", "s = mk_S(FIRST)"]
)
def test_a_search_from_a_loose_init_is_bounded(vdm, init):
    file = vdm(f"""
        types Small = nat inv n == n < 3
        values FIRST = let x in set {{0, 1}} in x
        state S of n : Small init s == {init} end
        operations up() == n := n + 2 pre n < 2
    """)
    rows = results(file, "check")
    assert {row.verdict for row in rows} == {"bounded"}
    assert all("only one pick" in row.reason for row in rows)


def test_a_proof_that_uses_a_loose_value_is_bounded(vdm):
    file = vdm("""
        values
          picked = let x in set {1, 2} in x;
          open : nat = let x : nat be st x > 3 in x;
          implicit = above(3);
          {low, high} = {1, 2};
          derived = any({1, 2}) + 1;
          mk_(one, two) = mk_(1, 2)
        types Below = nat inv n == n < picked
        functions
          above(x : nat) r : nat post r > x;
          any(s : set1 of nat) r : nat == cases s: {x} union - -> x end;
          a() r : nat == picked post r > 0;
          b() r : nat == open post r > 0;
          c() r : nat == implicit post r > 0;
          d() r : nat == low post r > 0;
          e() r : nat == derived post r > 0;
          f(n : Below) r : nat == n post r = 0;
          g() r : nat == a();
          fixed() r : nat == let x in set {one, two} in x post r > 0
    """)
    found = verdicts(file)
    assert [found[name] for name in "abcdefg"] == ["bounded"] * 7
    assert found["fixed"] == "proved"


@pytest.mark.parametrize("wrapped", ["%s", "\\begin{vdm_al}\n%s\n\\end{vdm_al}\nThe end."])
@pytest.mark.parametrize(
    "aside",
    [
        "-- \\end{vdm_al}",
        "/*\n\\end{vdm_al} */",
        "/*\n\\begin{vdm_al}\n*/",
        '+ 0 * len [\'"\', "\\\\end{vdm_al}"]',
    ],
)
def test_a_mark_of_latex_in_a_comment_or_a_string_drops_nothing(vdm, wrapped, aside):
    file = vdm(wrapped % f"functions f(x : nat) r : nat == x {aside}\npost r > x")
    assert "postcondition" in answers(file, ["f(1)"])[0]


@pytest.mark.parametrize("rest", ["hit :- bool", "hit : bool eq a = b == a.id = b.id"])
def test_an_equation_does_not_fix_what_equality_ignores(vdm, rest):
    file = vdm(f"""
        types C :: id : nat  {rest}
        state S of c : C init s == s = mk_S(mk_C(1, false)) end
        operations look() == if c.hit then error
    """)
    assert "proved" not in verdicts(file, "check").values()
    guards = ["x = mk_C(1, false)", "x in set {mk_C(1, false)}"]
    for answer in answers(file, [f"forall x : C & {each} => not x.hit" for each in guards]):
        assert "cannot be listed" in answer


def test_a_tuple_is_no_sequence_of_anything(vdm):
    file = vdm("""
        functions
          f(n : nat) r : bool == let t : ? = mk_(n, 2) in cases t: [a, b, c] -> true, others -> false end
          post not r;
          g(n : nat) r : bool == let t : ? = [n, 1, 2] in cases t: [a, b, c] -> true, others -> false end
          post r
    """)
    assert verdicts(file) == {"f": "proved", "g": "proved"}
    asked = ["is_(mk_(1, 2), seq of ?)", "is_([mk_(1, 2)], seq1 of ?)", "is_([], seq1 of ?)"]
    assert answers(file, asked) == ["false", "true", "false"]


@pytest.mark.parametrize(
    "body", ["(lambda x : ? & if x = 1 then 1 else 0)(true)", "let x : ? = true in if x = 1 then 1 else 0"]
)
def test_true_is_not_one_under_any_type(vdm, body):
    assert answers(vdm(f"functions f() r : nat == {body}"), ["f()"]) == ["0"]


@pytest.mark.parametrize(
    "bind",
    [
        "x : nat & x <= [5, 5, 5](x + 1) and x < 2",
        "x : nat & x <> 1 / 0 and x in set {}",
        "x : [nat] & x < 3 and x in set {1}",
    ],
)
def test_a_limit_does_not_hide_a_failure_before_it(vdm, bind):
    assert verdicts(vdm(f"functions f() r : bool == forall {bind} => true"))["f"] != "proved"


def test_the_measure_of_a_local_function_must_fall(vdm):
    local = "let g : nat -> nat g(y) == if y = top then 0 else g(y + 1)"
    file = vdm(f"""
        functions
          rising() r : nat == let top = 2 in {local} measure y in g(0);
          falling() r : nat == let top = 2 in {local} measure top - y in g(0);
          named() r : nat == let top = 2, m : nat -> nat m(y) == top + y in {local} measure m in g(0)
    """)
    assert verdicts(file) == {"rising": "refuted", "falling": "proved", "named": "refuted"}


COUNTER = """
state S of n : nat init s == s = mk_S(0) end
operations
  next() r : nat == (n := n + 1; return n);
"""


def test_a_restriction_evaluates_its_left_operand_first(vdm):
    asked = ["{n} <: {next() |-> 5}", "{n} <-: {next() |-> 5}", "{next()} <: {n |-> 5}"]
    assert answers(vdm(COUNTER), asked) == ["{|->}", "{2 |-> 5}", "{3 |-> 5}"]


def test_a_local_function_keeps_the_values_at_its_definition(vdm):
    file = vdm("""
        operations run() r : seq of nat == (
          dcl x : nat := 1;
          let g : nat -> nat g(y) == if y = 0 then x else g(y - 1) in (
            x := 10;
            let h : nat -> nat h(y) == g(y) + x in (x := 100; return [g(1), h(1), x])))
    """)
    assert answers(file, ["run()"]) == ["[1, 11, 100]"]


@pytest.mark.parametrize("command", ["prove", "check"])
@pytest.mark.parametrize("statement", ["||(n := 1, n := 2)", "for all each in set {1, 2} do n := each"])
def test_a_fault_in_one_order_is_refuted(vdm, command, statement):
    file = vdm(f"""
        state S of n : nat init s == s = mk_S(0) end
        operations last() == {statement} post n = 2
    """)
    assert "refuted" in verdicts(file, command).values()


def test_a_call_writes_only_what_its_caller_may(vdm):
    file = vdm(f"""{COUNTER}
        reads() r : nat == return next() ext rd n;
        pure peeks() r : nat == return next();
        writes() r : nat == return next() ext wr n
    """)
    assert verdicts(file) == {"next": "proved", "reads": "refuted", "peeks": "refuted", "writes": "proved"}


def test_restrictions_group_to_the_right(vdm):
    assert answers(vdm(COUNTER), ["{1} <-: {1, 2} <: {1 |-> 1, 2 |-> 2, 3 |-> 3}"]) == ["{2 |-> 2}"]


def test_exists1_and_iota_count_whole_members(vdm):
    pairs = "mk_(a, -) in set {mk_(1, 1), mk_(1, 2), mk_(2, 3)}"
    asked = [f"exists1 {pairs} & a = 1", f"iota {pairs} & a = 2", "exists1 - in set {1} & true"]
    assert answers(vdm(COUNTER), asked) == ["false", "mk_(2, 3)", "true"]


def test_a_step_of_zero_has_a_message_of_its_own(vdm):
    file = vdm("operations count(step : int) == for i = 1 to 3 by step do skip")
    assert "`for` steps by 0" in answers(file, ["count(0)"])[0]


GUARDED = """
types
  R :: n : nat;
  Other :: m : nat;
  E :: n : nat eq a = b == 1 / a.n = 1 / b.n;
  Few = nat inv x == x >= 1 and x < 4
functions
"""
FAILING_BEFORE_THE_LIMIT = {
    "a : [nat]": "x : nat & x <> a + 1 and x < 0",
    "a : nat | bool": "x : nat & x >= a and x in set {}",
    "a : [R]": "x : nat & x <> a.n and x < 0",
    "a : R | Other": "x : nat & x <> a.n and x < 0",
    "a : [set of bool]": "x : nat & x <> card a and x < 0",
    "a : [set of nat]": "x : nat & x not in set a and x < 0",
    "a : [seq of bool]": "x : nat & x <> len a and x < 0",
    "a : [map bool to bool]": "x : nat & x <> card dom a and x < 0",
    "a : E": "x : nat & x <> card {a, mk_E(1)} and x < 0",
    "a : nat": "x : nat, y in set {1 div a} & x < 0",
    "a : bool": "x : nat, (1 div 0) in set {1} & x < 0",
    "a : [bool]": "x : nat & a and x < 0",
}
TOTAL_BEFORE_THE_LIMIT = {
    "a : nat": "x : nat & x <> a + 1 and x < 3",
    "a : R": "x : nat & x <> a.n and x < 3",
    "a : set of bool": "x : nat & x <> card a and x < 3",
    "a : bool": "x : nat & (a or x = 7) and x < 3",
    "a : Few": "x : nat, y in set {a, 1} & y <> x and x < 3",
    "a : int": "x, y : nat & y < 2 and x < 3",
}


@pytest.mark.parametrize("cases", [FAILING_BEFORE_THE_LIMIT, TOTAL_BEFORE_THE_LIMIT])
def test_a_limit_counts_exactly_if_all_before_it_is_total(vdm, cases):
    rows = (
        f"f{at}({parameter}) r : bool == forall {bind} => x < 3 post r"
        for at, (parameter, bind) in enumerate(cases.items())
    )
    found = verdicts(vdm(GUARDED + ";\n".join(rows)))
    assert set(found.values()) == {"proved" if cases is TOTAL_BEFORE_THE_LIMIT else "unsupported"}, found


def test_a_limit_that_is_unset_or_changes_does_not_count(vdm):
    file = vdm(f"""{COUNTER}
        unset() r : bool == (dcl k : nat; return exists x : nat & x <> k and x < 0);
        changing() r : bool == return exists x : nat & x = next() pre n < 3
    """)
    assert verdicts(file) == {"next": "proved", "unset": "unsupported", "changing": "unsupported"}


FRAMED = """
types Small = nat inv n == n < 3
state S of n : Small m : Small init s == s = mk_S(0, 0) end
operations
  put(k : Small) == n := k;
  putIf(due : bool) == if due then n := n else m := 0;
  undo() == let old = n in (put(0); put(old));
  get() r : Small == (undo(); return n);
  down(k : Small) == if k = 0 then n := n else down(k - 1);
  leave() == (n := n; exit 1);
  same() ext wr n post n = n~;
"""
FRAMES = {
    "undone() == undo() ext rd n": "refuted",
    "unlisted() == undo() ext wr m": "refuted",
    "pure inside() r : nat == return 0 * get()": "refuted",
    "deep() == down(2) ext rd n": "refuted",
    "trapped() == trap - with skip in leave() ext rd n": "refuted",
    "implicit() == same() ext rd n": "refuted",
    "sometimes(b : bool) == putIf(b) ext rd n wr m": "refuted",
    "never() == putIf(false) ext rd n wr m": "proved",
    "allowed() == undo() ext wr n": "proved",
}


def test_a_write_breaks_the_frame_even_if_it_is_undone(vdm):
    rows = {row.subject: row for row in results(vdm(FRAMED + ";\n".join(FRAMES)))}
    wanted = {text.removeprefix("pure ").partition("(")[0]: verdict for text, verdict in FRAMES.items()}
    assert {name: rows[name].verdict for name in wanted} == wanted
    assert rows.keys() - wanted.keys() == {"put", "putIf", "undo", "get", "down", "leave", "same"}
    assert "n is written, which `pure` or the `ext` clause" in rows["undone"].counterexample.error


def test_a_pure_operation_writes_no_other_module_either(vdm):
    file = vdm("""
        module A exports all definitions state S of n : nat init s == s = mk_S(0) end
          operations touch() r : nat == (n := n; return 0) end A
        module B imports from A all exports all definitions
          operations pure peek() r : nat == return A`touch(); poke() r : nat == return A`touch() end B
    """)
    assert ["is written" in each for each in answers(file, ["peek()", "poke()"], "B")] == [True, False]


def test_a_loose_value_that_nothing_uses_blocks_nothing(vdm):
    text = "values some : set of (char * char) = let s : set of (char * char) in s"
    [row] = results(vdm(f"{text} functions twice : nat -> nat twice(n) == 2 * n"))
    assert row.verdict == "proved"
