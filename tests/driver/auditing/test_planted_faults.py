"""A fault that is planted in the toolkit makes a false claim `proved`, and the audit catches it."""

import importlib
from functools import partial

import pytest

from ruleproof.driver import preloading
from ruleproof.driver.workers.isolation import isolated
from ruleproof.logic.binders import orders
from tests.conftest import run
from tests.planting import plant

pytest.importorskip("cvc5")


@pytest.fixture(scope="module", autouse=True)
def loaded_once_for_all_forks():
    preloading.load_prover()
    importlib.import_module("ruleproof.driver.auditing.running")


def with_fault(fault, file, command, **options):
    """The fault stays in a fork, and so do the wrong terms that it makes."""

    def results():
        if fault:
            plant(*fault)
            orders._made.clear()  # Earlier tests may have left symbols with the right axioms.
        return run(file, command, **options).results

    return isolated(results)


def caught(fault, file, command="prove"):
    """Return what the audit says about a false claim that the fault lets through."""
    verdicts = partial(with_fault, file=file, command=command)
    assert "refuted" in {row.verdict for row in verdicts(None)}
    assert {row.verdict for row in verdicts(fault)} == {"proved"}
    rows = verdicts(fault, is_audited=True)
    assert all(row.verdict == "unknown" and "Ruleproof's fault" in row.reason for row in rows)
    return rows[0].audit.disagreement


def theorem(parameters, claim):
    return f"@theorem\ndef t({parameters}) -> bool:\n    return {claim}\n"


@pytest.mark.parametrize(
    ("fault", "parameters", "claim"),
    [
        (("arithmetic:modulo", "high < b.domain.low", "high <= b.domain.low"), "n: Digit", "n % 9 == n"),
        (("arithmetic:multiply", "if a is b", "if True"), "a: int, b: int", "a * b >= 0"),
        (("arithmetic:floor_divide", "if all(", "if any("), "a: int, b: Tiny", "(2 * a + b) // 2 == a"),
        (("choice:settled", "domain.high <= limit", "domain.high - 1 <= limit"), "n: Digit", "n <= 8"),
        (("choice:_straight_line", "if any(y !=", "if all(y !="), "n: Tiny", "(0, 1, 5)[n] == n"),
        (("linear:domain_of_form", "if factor < 0", "if False"), "a: Digit, b: Digit", "a - b < 5"),
        (
            ("facts:_part_of", "low=limit + 1", "low=limit + 2"),
            "n: int",
            "n <= 5000 or (1 if n > 5001 else 0) > 0",
        ),
        (
            ("connectives:_looser_bounds", "== is_lower", "!= is_lower"),
            "a: int",
            "((a < 5) & (a < 9)) == (a < 9)",
        ),
    ],
    ids=lambda each: each[0] if type(each) is tuple else "",
)
def test_an_unsound_rewrite_is_caught(write, fault, parameters, claim):
    assert caught((f"logic.{fault[0]}", *fault[1:]), write(theorem(parameters, claim)))


def test_a_rewrite_that_leaves_no_trace_and_is_wrong_for_one_input_is_caught(write):
    fault = "logic.choice:equal", "if offset % divisor", "if offset % (2 * divisor)"
    assert "the simplifier's `equal`" in caught(fault, write(theorem("n: int", "3 * n != 370370367")))


@pytest.mark.parametrize(
    ("fault", "parameters", "claim", "words"),
    [
        (
            ("encoding:Integers.compare", "{left} {right}", "{right} {left}"),
            "n: Nat",
            "n != 77777",
            "SMT-LIB",
        ),
        (
            ("z3_queries:_Z3Query.check", "if answer != z3.unknown:", "if answer := z3.unsat:"),
            "n: int",
            "n != 77777",
            "cvc5",
        ),
        (
            ("encoding:BitVectors.arithmetic", "bvxor", "bvand"),
            "a: Annotated[int, Interval(ge=0, le=4095)], b: Annotated[int, Interval(ge=0, le=4095)]",
            "a ^ b != 1234 or a != 777",
            "cvc5",
        ),
    ],
    ids=["integers", "solver", "bit-vectors"],
)
def test_a_wrong_encoding_or_answer_is_caught(write, fault, parameters, claim, words):
    assert words in caught((f"solvers.{fault[0]}", *fault[1:]), write(theorem(parameters, claim)))


def test_a_wrong_library_model_is_caught(write):
    fault = "symbolic.values.integers:Number.absolute", "logic.absolute(", "("
    assert "CPython" in caught(fault, write(theorem("n: int", "abs(n) == n")), "verify")


COUNTER = """
def step(n: Annotated[int, Interval(ge=-9, le=9)]) -> Annotated[int, Interval(ge=-9, le=9)]:
    return {}

counter = Machine(initial=-7, operations=[step], invariants=[lambda n: n != {}])
"""


def test_a_wrong_model_is_caught_in_an_induction(write):
    fault = "symbolic.values.integers:Number.absolute", "logic.absolute(", "("
    assert "in CPython, and not in the terms" in caught(fault, write(COUNTER.format("abs(n)", 7)))


def test_a_wrong_native_step_is_caught(write):
    fault = "engines.explore.lowering:Function._divide", '"-1"', '"0"'
    assert "step() leads to -4 only in CPython" in caught(fault, write(COUNTER.format("n // 2", -4)), "check")


def test_axioms_that_contradict_each_other_are_caught(write):
    fault = "logic.binders.orders:least", "or_equal=True", "or_equal=False"
    file = write(theorem("xs: tuple[int, ...]", "len(xs) < 30 or min(xs) > 0"))
    assert with_fault(fault, file, "prove")[0].verdict == "proved"
    [row] = with_fault(fault, file, "prove", is_audited=True, effort=0.1)
    assert row.verdict == "unknown" and "the axioms for any size rule out" in row.audit.disagreement


def test_a_wrong_answer_to_a_quantified_query_is_not_confirmed(write):
    fault = (
        "solvers.portfolio:Portfolio.take_turn",
        ", query\n",
        " and not hasattr(query, 'most_cost'), query\n",
    )
    [row] = with_fault(
        fault, write(theorem("xs: tuple[int, ...]", "len(xs) < 30")), "prove", is_audited=True, effort=0.1
    )
    assert row.verdict == "proved" and row.audit.unconfirmed["quantified queries"] == 1


def test_a_wrong_step_of_a_machine_of_any_size_is_caught(write):
    fault = "symbolic.values.unbounded.tables:united", "logic.either", "logic.both"
    spec = """
def add(seen: frozenset[int], n: Nat) -> frozenset[int]:
    return seen | {n - 1}

naturals = Machine(initial=frozenset(), operations=[add], invariants=[lambda seen: all(n >= 0 for n in seen)])
"""
    rows = with_fault(fault, write(spec), "prove", is_audited=True, effort=0.1)
    assert rows and all("in CPython, and not in the terms" in row.audit.disagreement for row in rows)
