"""Proofs from lemmas. Most of these theorems are false, and would follow if a lemma were trusted too far."""

import pytest

from ruleproof import RuleproofError, theorem

pytestmark = pytest.mark.usefixtures("without_hunting", "without_testing")

PARITY = """
def is_even(n: Digit) -> bool: return n % 2 == 0
def ends_even(n: Digit) -> bool: return n in (0, 2, 4, 6, 8)
@theorem(split="n")
def same(n: Digit) -> bool: return is_even(n) == ends_even(n)
"""
OPAQUE = "opaque=[is_even, ends_even]"


def test_a_theorem_follows_from_a_lemma_at_other_but_equal_arguments(decided):
    row = decided(f"""{PARITY}
@theorem(using=lambda a: same(a), {OPAQUE})
def t(a: Digit, b: Digit) -> bool: return a != b or is_even(a) == ends_even(b)
""").results[-1]
    assert (row.verdict, row.strategies) == ("proved", ("lemmas",))


def test_an_opaque_body_is_not_run_but_where_the_lemmas_do_not_suffice(decided):
    row = decided(f"""{PARITY}
@theorem(using=lambda: same(3), {OPAQUE}, split=lambda n: n % 3)
def t(n: Digit) -> bool: return is_even(n) == ends_even(n)
""").results[-1]
    assert row.verdict == "proved" and "unrolling" in row.strategies


def test_sets_records_and_boards_may_be_arguments_and_results(decided):
    row = decided("""
        from typing import Annotated
        from annotated_types import Len
        Row = Annotated[tuple[bool | None, ...], Len(3, 3)]
        @invariant(lambda self: self.low <= self.high)
        @dataclass(frozen=True)
        class Span:
            low: Digit
            high: Digit
        def marked(row: Row) -> frozenset[Digit]: return frozenset(at for at in range(3) if row[at])
        def span(cells: frozenset[Digit]) -> Span: return Span(0, 9 if 9 in cells else 2)
        @theorem
        def narrow(row: Row) -> bool: return span(marked(row)).high == 2
        @theorem(using=lambda row: narrow(row), opaque=[marked, span])
        @require(lambda row: row[0] == row[2])
        def t(row: Row) -> bool: return span(marked(row[::-1])).low <= 2
    """).results[-1]
    assert (row.verdict, row.strategies) == ("proved", ("lemmas",))


FALSE = {
    "a false lemma": """
        def f(n: Digit) -> bool: return n != 7
        @theorem
        def lemma(n: Digit) -> bool: return f(n)
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n)
    """,
    "a cycle": """
        def f(n: Digit) -> bool: return n != 7
        @theorem(using=lambda n: t(n), opaque=[f])
        def lemma(n: Digit) -> bool: return f(n)
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n)
    """,
    "itself": """
        @theorem(using=lambda n: t(n))
        def t(n: Digit) -> bool: return n != 7
    """,
    "outside the precondition": """
        def f(n: Digit) -> bool: return n != 7
        @theorem
        @require(lambda n: n < 7)
        def lemma(n: Digit) -> bool: return f(n)
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n)
    """,
    "outside the type": """
        def f(n: int) -> bool: return n != 17
        @theorem
        def lemma(n: Digit) -> bool: return f(n)
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: int) -> bool: return n < 0 or f(n)
    """,
    "on another path": """
        def f(n: Digit) -> bool: return n != 7
        @theorem
        def lemma(n: Digit) -> bool: return n == 7 or f(n)
        @theorem(using=lambda n: n == 7 or lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n)
    """,
    "a call that raises": """
        def f(n: Digit) -> bool: return 1 // (n - 7) > 0
        @theorem
        def lemma(n: Digit) -> bool: return n == 7 or f(n) or True
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n) or True
    """,
    "an exception that the lemma catches": """
        def f(n: Digit) -> bool: return 1 // (n - 7) > 0
        @theorem
        def lemma(n: Digit) -> bool:
            try: return f(n) or True
            except ZeroDivisionError: return True
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n) or True
    """,
    "a free choice": """
        def f(n: Digit) -> bool: return choose([True, False])
        @theorem
        def lemma(n: Digit) -> bool: return f(n) or True
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return f(n) == f(n)
    """,
    "a bool among the arguments": """
        def f(n: Digit) -> bool: return not isinstance(n, bool)
        @theorem
        def lemma(n: Digit) -> bool: return f(n)
        @theorem(using=lambda: lemma(1), opaque=[f])
        def t(n: Digit) -> bool: return f(True)
    """,
    "a bool in the result": """
        def f(n: Digit) -> Digit: return n > 3
        @theorem
        def lemma(n: Digit) -> bool: return f(n) <= 1
        @theorem(using=lambda n: lemma(n), opaque=[f])
        def t(n: Digit) -> bool: return not isinstance(f(n), bool)
    """,
    "a contract that is suspended in the lemma": """
        @ensure(lambda n: n != 1 or f(7))
        @ensure(lambda n: n != 7)
        def g(n: Digit) -> bool: return True
        def f(n: Digit) -> bool: return g(n)
        @theorem
        def lemma() -> bool: return g(1)
        @theorem(using=lambda: lemma(), opaque=[f])
        def t(n: Digit) -> bool: return f(7)
    """,
    "a record that is not yet valid": """
        @invariant(lambda self: f(self))
        @dataclass(frozen=True)
        class Small: n: Digit
        def f(x: Small) -> bool: return x.n < 7
        @theorem
        def lemma(x: Small) -> bool: return f(x)
        @theorem(using=lambda n: lemma(Small(n)), opaque=[f])
        def t(n: Digit) -> bool: return Small(n).n == n
    """,
}


@pytest.mark.parametrize("trap", FALSE)
def test_a_false_theorem_is_refuted_in_spite_of_its_lemma(decided, trap):
    assert decided(FALSE[trap]).verdicts["t"] == "refuted"


def test_hypotheses_that_only_an_opaque_function_could_meet_are_vacuous(decided):
    verdicts = decided(f"""{PARITY}
@theorem(using=lambda n: same(n), {OPAQUE})
@require(lambda n: n == 3 and is_even(n))
def t(n: Digit) -> bool: return ends_even(n)
""").verdicts
    assert verdicts["t"] == "vacuous"


def test_an_example_refutes_what_the_solver_cannot_run(decided):
    rows = decided("""
        import zlib
        def f(n: Digit) -> bool: return n != 7
        @theorem
        def lemma(n: Digit) -> bool: return f(n) or n == 7
        @theorem(using=lambda n: lemma(n), opaque=[f], examples=lambda: [{"n": 1}, {"n": 7, "other": 0}])
        def t(n: Digit) -> bool: return zlib.crc32(b"") == 0 and f(n)
    """).results
    assert rows[-1].counterexample.arguments == {"n": "7"}


def test_an_example_that_the_proof_does_not_cover_is_no_witness_to_a_false_theorem(decided):
    row = decided(f"""{PARITY}
@theorem(using=lambda n: same(n), {OPAQUE}, examples=lambda: [{{"n": True}}])
@require(lambda n: isinstance(n, bool))
def t(n: Digit) -> bool: return False
""").results[-1]
    assert (row.verdict, row.counterexample.arguments) == ("refuted", {"n": "True"})


CHAIN = f"""{PARITY}
@theorem(using=lambda n: same(n), {OPAQUE}, split="n")
def turned(n: Digit) -> bool: return ends_even(n) == is_even(n)
def cite(n): turned(n)
@theorem(using=cite, {OPAQUE})
def t(n: Digit) -> bool: return implies(is_even(n), ends_even(n))
"""


def test_a_run_proves_the_lemmas_apart_and_withdraws_what_rests_on_a_false_one(write, cli):
    def rows(target):
        found = cli("prove", target, "--format", "json", "--jobs", 2).json["results"]
        return [(each["subject"], each["verdict"], each["reason"]) for each in found]

    write(CHAIN)
    assert rows("sample.py::t") == [("t", "proved", None)]
    write(CHAIN.replace("6, 8", "6"))
    for _ in ("afresh", "from the cache"):
        [(_, verdict, reason)] = rows("sample.py::t")
        assert (
            verdict == "unknown" and "cites turned" in reason and "same, whose own claim is refuted" in reason
        )


def test_a_run_grants_no_lemma_of_a_cycle(write, cli):
    write(FALSE["a cycle"])
    assert "proved" not in {
        each["verdict"] for each in cli("prove", "sample.py", "--format", "json").json["results"]
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"using": [len]}, "take a function"),
        ({"using": len, "opaque": len}, "list"),
        ({"examples": list}, "need using="),
    ],
)
def test_misused_options_are_refused(options, message):
    with pytest.raises(RuleproofError, match=message):
        theorem(**options)


MISLEADING = {
    "a call that was made while citing": """
        def f(n: int) -> bool: return n != 17
        @theorem
        def lemma(n: Digit) -> bool: return f(n)
        def helper(n: int) -> bool: return lemma(n)
        @theorem(using=lambda: (helper(17), helper(0)), opaque=[f], split="n")
        def t(n: Digit) -> bool: return f(0) if n == 0 else helper(17)
    """,
    "a constructor that makes an opaque call": """
        def first(s: frozenset[Digit]) -> Digit: return next(iter(s), 0)
        @dataclass(frozen=True)
        class R:
            s: frozenset[Digit]
            head: Digit = field(init=False)
            def __post_init__(self): object.__setattr__(self, "head", first(self.s))
        @theorem(using=lambda: None, opaque=[first])
        def t(a: R, b: R) -> bool: return a.s != b.s or a.head == b.head
    """,
    "a wrapper with another default": """
        def one_more(function):
            @functools.wraps(function)
            def wrapper(n, k=1): return function(n, k)
            return wrapper
        @ensure(lambda result: result >= 0)
        @one_more
        def f(n: Digit, k: Digit = 0) -> int: return n + k
        @theorem
        def lemma(n: Digit) -> bool: return f(n, 0) == n
        @theorem(using=lemma, opaque=[f])
        def t(n: Digit) -> bool: return f(n) == n
    """,
    "a default that is replaced": """
        def f(n: Digit, k: Digit = 0) -> int: return n + k
        f.__defaults__ = (1,)
        @theorem
        def t(n: Digit) -> bool: return f(n) == n
    """,
}


@pytest.mark.parametrize("name", MISLEADING)
def test_a_call_is_not_taken_for_another_that_looks_like_it(decided, name):
    assert decided(MISLEADING[name]).verdicts["t"] != "proved"
