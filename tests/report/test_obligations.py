"""`explain`."""

import ast

import pytest
import z3

from ruleproof.report.notation import as_expression, formula

SPEC = """
@invariant(lambda self: self.low <= self.high, "it is in order")
@dataclass(frozen=True)
class Span:
    low: Digit
    high: int

@require(lambda span, mod: mod > 0)
@ensure(lambda span, result: result.high > span.high)
def widen(span: Span, mod: int) -> Span:
    return Span(span.low, span.high + mod)

@theorem
def is_narrow(span: Span) -> bool:
    return span.high - span.low != 12345

def step(n: Digit) -> Digit:
    return (n + 2) % 10

evens = Machine(initial=0, operations=[step], invariants=[lambda n: n % 2 == 0, lambda n: n != 3])
"""


def test_a_contract_reads_as_an_obligation(cli, write):
    assert cli("explain", f"{write(SPEC)}::widen").stdout.splitlines()[1:] == [
        "forall span : Span, mod : int &",
        "  mod > 0",
        "  =>",
        "    let result = widen(span, mod) in",
        "      result.high > span.high",
        "      and is_(result, Span)",
        "",
        "where",
        "  Span :: low : {0, ..., 9}, high : int",
        "    inv self ==",
        "      self.low <= self.high  -- it is in order",
        "  widen(span, mod) == Span(span.low, span.high + mod)",
    ]


def test_a_solver_finds_a_model_of_just_what_fails(cli, write):
    answers = {}
    for claim in cli("explain", write(SPEC), "--smt", "--format", "json").json["claims"]:
        if claim["smtlib"] is not None:
            (solver := z3.Solver()).from_string(claim["smtlib"])
            answers[claim["claim"]] = str(solver.check())
    assert [name for name, each in answers.items() if each != "unsat"] == ["is_narrow", "n != 3"]
    assert len(answers) == 5


STRICT = """
from fractions import Fraction

@theorem
def trivial() -> bool: return True

@theorem
def booleans(a: bool, b: bool) -> bool: return (a and b) <= (a or b)

@theorem
def unbounded(größe: int, mod: Nat) -> bool: return max(größe, mod, -3) >= mod

@theorem
def nonlinear(a: Digit, b: Tiny) -> bool: return a // (b - 3) * (b - 3) + a % (b - 3) == a

@theorem
def bits(a: Digit, b: Tiny) -> bool: return a & b <= a | (b ^ 1) | b

@theorem
def tables(a: Tiny, b: Digit) -> bool: return (b, 5, -b)[a] < 10

@theorem
def collections(items: list[int], members: frozenset[Tiny]) -> bool: return len(items) + len(members) >= 0

@theorem
def rationals(a: Fraction) -> bool: return a + 1 > a

@theorem
def sums(xs: tuple[int, ...]) -> bool: return sum(1 for x in xs if x > 0) <= len(xs)
"""


ANY_SIZE = """
@theorem
def largest(xs: list[int]) -> bool: return all(x <= max(xs) for x in xs)

def add(seen: frozenset[int], n: Nat) -> frozenset[int]: return seen | {n + 1} | {k + 1 for k in seen}

positives = Machine(initial=frozenset(), operations=[add], invariants=[lambda seen: all(n > 0 for n in seen)])
"""


def test_what_is_proved_for_any_size_has_the_script_of_that_proof(cli, write):
    claims = cli("explain", write(ANY_SIZE), "--smt", "--format", "json").json["claims"]
    scripts = {each["claim"]: each["smtlib"] for each in claims if each["smtlib"] is not None}
    assert len(scripts) == 3
    for text in scripts.values():
        assert "(set-logic UFLIA)" in text and "(forall " in text and "within the limit" not in text
        (solver := z3.Solver()).from_string(text)
        assert solver.check() == z3.unsat


def test_each_script_is_strict_smtlib(cli, write):
    cvc5, answers = pytest.importorskip("cvc5"), {}
    for claim in cli("explain", write(SPEC + STRICT), "--smt", "--format", "json").json["claims"]:
        if claim["smtlib"] is not None:
            (solver := cvc5.Solver(cvc5.TermManager())).setOption("strict-parsing", "true")
            parser = cvc5.InputParser(solver)
            parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, claim["smtlib"], "claim")
            while not (command := parser.nextCommand()).isNull():
                answers[claim["claim"]] = command.invoke(solver, parser.getSymbolManager()).strip()
                assert answers[claim["claim"]] in ("", "sat", "unsat")
    assert [name for name, each in answers.items() if each != "unsat"] == ["is_narrow", "n != 3"]
    assert len(answers) == 14


def test_a_claim_that_is_not_modelled_has_no_script(cli, write):
    done = cli("explain", write("@theorem\ndef t(x: complex) -> bool: return x == x"), "--smt")
    assert done.returncode == 2 and "complex" in done.stderr


@pytest.mark.parametrize(
    "python, vdm",
    [
        ("return not (a and b) or c", "a and b => c"),
        ("return not (not a or b) or c", "(a => b) => c"),
        ("return (a or b) and not x == y", "(a or b) and not (x = y)"),
        ("return a - (b - c) != -(d + 1) % 2", "a - (b - c) <> -(d + 1) mod 2"),
        ("return all(p(x) for x in s if x > 0) and q", "(forall x in set s & x > 0 => p(x)) and q"),
        ("return any(x in t or y for x in s if x)", "exists x in set s & x and (x in set t or y)"),
        ("return (x or y) != s ^ t", "(if x then x else y) <> (s xor t)"),
        ("y = x + 1\nif y: return None\nreturn y", "let y = x + 1 in if y then nil else y"),
    ],
)
def test_the_notation_keeps_the_meaning(python, vdm):
    assert formula(as_expression(ast.parse(python).body)) == vdm
