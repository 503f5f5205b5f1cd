"""Specification statements, and functions that call `pure` operations."""

import pytest

from ruleproof.language.errors import RuleproofError
from tests.vdm.conftest import answers, results

STATE = "state S of a : nat  b : nat inv s == s.a <= 20 init s == s = mk_S(1, 2) end\n"
STATEMENTS = {
    "[ext wr a post a = b] pre b < 9 post a = b and b = b~": "proved",
    "if b > 9 then skip else [ext wr a post a = b] post a <= b or b > 9": "proved",
    "(b := 30; [ext wr a post a = b]) pre b < 9": "refuted",
    "let k : nat be st k + 1 = b in a := 0 pre b > 0": "proved",
    "[post a = 0] post b = b~": "refuted",
    "[post a = 0] ext wr a post a = 0 and b = b~": "proved",
    "[ext wr a post a < 3] post a < 2": "refuted",
    "[ext wr b pre a > 0 post b = 0]": "refuted",
    "[ext rd a post a < 20]": "refuted",
    "[ext wr b pre a > 0 post b = 1 errs NONE : a = 0 -> b = 7] post b = if a = 0 then 7 else 1": "proved",
    "(dcl result : nat := a; [ext wr result post result = result~ + 1]; b := result) post b > a": "proved",
    "(dcl x : nat, y : nat; [ext wr x post x < 2]; [ext wr y post y < 2]; b := x + y) post b <> 1": "refuted",
}


def test_a_statement_does_anything_that_its_clauses_allow(vdm):
    operations = "".join(f"Op{at}() == {each};\n" for at, each in enumerate(STATEMENTS))
    rows = {row.subject: row.verdict for row in results(vdm(f"{STATE}operations\n{operations}"))}
    assert {each: rows[f"Op{at}"] for at, each in enumerate(STATEMENTS)} == STATEMENTS


def test_a_statement_is_run(vdm):
    file = vdm(f"""{STATE}operations
        Swap() == [ext wr a, b pre a < b post a = b~ and b = a~];
        Root(n : nat) r : nat == (dcl x : nat; [ext wr x post x * x <= n and n < (x + 1) ** 2]; return x);
        Kept() == Swap() ext rd a
    """)
    *values, again = answers(file, ["Swap()", "S", "Root(10)", "Swap()"])
    assert values == ["()", "mk_S(2, 1)", "3"]
    assert 'the specification statement requires "a < b"' in again
    assert "`ext` clause of a caller forbids" in answers(file, ["Kept()"])[0]


def test_a_statement_knows_a_test_around_it_that_divides_by_a_numeral(vdm):
    text = """
        operations
          Half(n : nat) r : nat == (dcl h : nat := 0; if n mod 2 = 0 then [post 2 * h = n]; return h)
          post r <= n
    """
    assert {row.verdict for row in results(f"{vdm(text)}::Half")} == {"proved"}


READERS = f"""{STATE}
operations
  pure Level() r : nat == return a;
  Raise() == a := above(0) pre doubled() < 40 post a = a~ + 1;
functions
  doubled() r : nat == 2 * Level() post r <= 40;
  tight() r : nat == doubled() post r < 40;
  above(n : nat) r : nat == n + Level() + 1 pre n < Level() + 1;
  scaled : nat -> nat -> nat
  scaled(k)(n) == (lambda x : nat & x * Level())(k * n);
  down[@T] : @T * nat -> nat
  down(x, n) == if n <= Level() then n else down[@T](x, n - 1) measure n;
  apart(Level : nat) r : nat == Level
values
  plain = apart(3)
"""


def test_a_function_sees_the_present_state_through_a_pure_operation(vdm):
    asked = ["doubled()", "Raise()", "[doubled(), scaled(2)(3), down[bool](true, 9), plain]", "pre_above(3)"]
    assert answers(vdm(READERS), asked) == ["2", "()", "[4, 12, 2, 3]", "false"]


def test_such_a_function_is_a_claim_about_every_state(vdm):
    file = vdm(READERS)
    [doubled], [tight] = results(f"{file}::doubled"), results(f"{file}::tight")
    assert (doubled.verdict, tight.verdict) == ("proved", "refuted")
    assert tight.counterexample.arguments["state"].startswith("mk_S(20, ")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("; v = doubled()", "doubled reads the state"),
        ("functions f() r : nat == Level() + a", "a is part of the state"),
        (
            "operations Get() r : nat == return a functions f() r : nat == Level() + Get()",
            "Get is not `pure`",
        ),
        ("operations O() == [ext wr b post true] ext wr a", "b cannot be assigned"),
        ("operations O() == [pre true]", "needs `post`"),
    ],
)
def test_the_state_is_reached_in_no_other_way(vdm, more, cause):
    with pytest.raises(RuleproofError, match=cause):
        answers(vdm(READERS + more), ["1"])
