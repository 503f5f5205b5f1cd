"""`verify` tests what it has not proved, on inputs and runs that lie beyond the prover's limits."""

import re

import pytest

from ruleproof.driver.deciding.dispatch import with_tests
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.project.loading.targets import resolve
from tests.conftest import run

FALSE = {
    "a long list": """
        @theorem
        def claim(items: list[int]) -> bool: return sum(1 for _ in items[:20]) == len(items)
        """,
    "a long sorted list": """
        @require(lambda items: all(a < b for a, b in zip(items, items[1:])))
        @ensure(lambda items, x, result: result == (x in items))
        def claim(items: list[int], x: int) -> bool:
            low, high = 0, len(items)
            for _ in range(4):
                if low < high:
                    middle = (low + high) // 2
                    if items[middle] == x: return True
                    low, high = (middle + 1, high) if items[middle] < x else (low, middle)
            return False
        """,
    "two lists of one length": """
        @require(lambda a, b: len(a) == len(b))
        @ensure(lambda a, result: len(result) == len(a))
        def claim(a: list[int], b: list[int]) -> list[int]: return [x + y for x, y in zip(a[:12], b)]
        """,
    "a large set": """
        @theorem
        def claim(members: frozenset[int]) -> bool: return sum(1 for _ in members) < 15
        """,
    "a large dict": """
        @ensure(lambda result: result <= 25)
        def claim(stock: dict[int, bool]) -> int: return sum(1 for key in stock)
        """,
    "many rounds": """
        @require(lambda n: n >= 0)
        @ensure(lambda n, result: result == n)
        def claim(n: int) -> int:
            count = 0
            for _ in range(n): count = (count + 1) % 1000
            return count
        """,
    "a deep recursion": """
        def depth(n: int) -> int: return 0 if n <= 0 else min(300, depth(n - 1) + 1)
        @theorem
        def claim(n: Annotated[int, Interval(ge=0, le=500)]) -> bool: return depth(n) == n
        """,
    "a large number": """
        @require(lambda n: n > 0)
        @ensure(lambda result: result <= 300)
        def claim(n: int) -> int:
            steps = 0
            while n > 1: n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
            return steps
        """,
    "a deep tree": """
        @dataclass(frozen=True)
        class Tree:
            left: "Tree | None"
            right: "Tree | None"
        def height(tree): return 0 if tree is None else 1 + max(height(tree.left), height(tree.right))
        @theorem
        def claim(tree: Tree) -> bool: return height(tree) < 10
        """,
    "a long text": """
        @ensure(lambda text, result: result == text)
        def claim(text: str) -> str: return text.center(0)[:80]
        """,
    "a record with a long field": """
        @invariant(lambda self: self.size == len(self.items))
        @dataclass(frozen=True)
        class Stack:
            items: tuple[int, ...]
            size: int
        @ensure(lambda stack, result: result.size == stack.size + 1)
        def claim(stack: Stack) -> Stack: return Stack((*stack.items[-15:], 0), min(stack.size, 15) + 1)
        """,
}


@pytest.mark.parametrize("kind", FALSE)
def test_a_failure_past_the_bound_is_found(write, without_hunting, kind):
    target = f"{write(FALSE[kind])}::claim"
    assert run(target, "prove", effort=0.01).only().verdict in ("bounded", "unsupported")
    row = run(target, "verify", effort=0.01).only()
    assert (row.verdict, row.engine) == ("refuted", "sample")


FALSE_MACHINES = {
    "a long run": """
        def up(n: int) -> int: return n + 1
        def down(n: int) -> int: return max(n - 1, 0)
        def reset(n: int) -> int: return 0
        def claim(n: int) -> bool: return n < 60
        counter = Machine(initial=0, operations=[up, down, reset], invariants=[claim], max_depth=5)
        """,
    "a large argument": """
        def put(log: tuple[int, ...], n: int) -> tuple[int, ...]: return (*log[-1:], n)
        def claim(log: tuple[int, ...]) -> bool: return all(len(str([n])) < 7 for n in log)
        counter = Machine(initial=(), operations=[put], invariants=[claim])
        """,
}


@pytest.mark.parametrize("kind", FALSE_MACHINES)
def test_a_failure_past_a_search_is_found(write, kind):
    target = f"{write(FALSE_MACHINES[kind])}::counter"
    assert run(target, "check").only("invariant").verdict == "bounded"
    row = run(target, "verify").only("invariant")
    assert (row.verdict, row.engine) == ("refuted", "sample")


def test_vdm_is_tested_too(write, without_hunting):
    text = """
    functions
    count : seq of nat -> nat
    count(s) == if len s > 30 then 30 else card inds s
    post RESULT = len s;
    """
    target = write(text, "sample.vdmsl", header="")
    assert run(target, "prove", effort=0.01).only().verdict == "bounded"
    assert run(target, "verify", effort=0.01).only().verdict == "refuted"


TRUE = {
    "exponential time": """
        def fib(n: int) -> int: return n if n < 2 else fib(n - 1) + fib(n - 2)
        @theorem
        def claim(n: Annotated[int, Interval(ge=0)]) -> bool: return fib(n) >= 0
        """,
    "much memory": """
        @require(lambda n: n >= 0)
        @ensure(lambda n, result: len(result) == n)
        def claim(n: int) -> list[int]: return [0] * n
        """,
    "a deep stack": """
        def depth(n: int) -> int: return 0 if n <= 0 else depth(n - 1) + 1
        @theorem
        def claim(n: Annotated[int, Interval(ge=0)]) -> bool: return depth(n) == n
        """,
}


@pytest.mark.parametrize("kind", TRUE)
def test_a_true_claim_that_is_costly_on_large_inputs_passes(decided, kind):
    assert decided(TRUE[kind], "test").verdicts["claim"] == "tested"


def test_a_bounded_verdict_stays_and_says_how_far_it_was_tested(decided):
    row = decided(
        "@theorem\ndef t(a: Sequence[bool]) -> bool: return not isinstance(a, dict)", "verify", effort=0.01
    ).only()
    assert (row.verdict, row.engine) == ("bounded", "smt")
    assert re.search(r"; also tested on \d+ random inputs, of up to 1,\d{3} items$", row.reason)


def test_the_tests_are_repeatable(decided, without_hunting):
    text = "@theorem\ndef t(a: list[int]) -> bool: return len([x for x in a if x % 7 == 3]) < 12"
    first, again = (decided(text, "verify", effort=0.01).only().counterexample for _ in range(2))
    assert first is not None and first == again


def test_a_proved_claim_is_not_tested(decided, monkeypatch):
    monkeypatch.delattr("ruleproof.driver.deciding.dispatch.with_tests")
    assert decided("@theorem\ndef t(n: int) -> bool: return n + 1 > n", "verify").only().verdict == "proved"


def test_a_claim_is_tested_after_its_worker_was_lost(cli, write):
    text = """
    import os
    from ruleproof.engines.prove import functions
    functions.prove_function = lambda *arguments: os._exit(1)
    @theorem
    def false(n: Digit) -> bool: return n < 9
    @theorem
    def true(n: Digit) -> bool: return n < 10
    """
    false, true = cli("verify", write(text), "--jobs", 1, "--format", "json").json["results"]
    assert (false["verdict"], true["verdict"]) == ("refuted", "unknown")
    assert true["reason"].startswith("its process ended (status 1); also tested on")


def test_a_machine_is_tested_after_its_search_has_timed_out(write):
    target = resolve(f"{write(FALSE_MACHINES['a long run'])}::counter")
    task = plan([target], Command.VERIFY, {}, Options(), 1)[0].tasks[0]
    answer = with_tests(task, "not decided in 1 s")
    assert [row.claim for row in answer.results if row.verdict == "refuted"] == ["claim"]
    assert {row.verdict for row in answer.results} == {"refuted", "unknown"} and answer.is_timed_out


def test_a_call_that_never_ends_is_named(decided):
    text = """
    @ensure(lambda result: result == 0)
    def spin(n: int) -> int:
        while hash(str(n)) is not None: pass
        return 0
    """
    row = decided(text, "verify", timeout=100, effort=0.1).only()
    assert row.verdict == "unknown" and re.fullmatch(r"spin\(n=-?\d+\) may never end", row.reason)
