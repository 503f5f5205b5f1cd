"""Declared exceptions mean the same to the monitor, the prover, the tests and the search."""

import pytest

from ruleproof import RuleproofError, load
from ruleproof.declarations.docstrings import declared_names
from ruleproof.project.digests import Dependencies
from tests.conftest import run

FUNCTIONS = '''
class Short(ValueError):
    pass

@ensure(lambda result: result >= 0)
def holds_documented(balance: int, amount: int) -> int:
    """:raises ValueError: if the balance is too low."""
    if amount > balance:
        raise Short(f"{amount} is more than {balance}")
    return balance - amount

@ensure(lambda result: result > 0)
def fails_on_a_return(n: int) -> int:
    """:raises ValueError:"""
    if n < 0:
        raise ValueError
    return n

@raises(Short)
def fails_with_a_base_class(n: int) -> int:
    if n < 0:
        raise ValueError
    return n

@raises(ZeroDivisionError, when=lambda b: b == 0)
def holds_exactly(a: int, b: int) -> int:
    return a // b

@raises(ZeroDivisionError, when=lambda b: b <= 0)
def fails_by_returning(a: int, b: int) -> int:
    return a // b

@raises(ValueError, when=lambda n: n < 0)
def fails_by_raising(n: int) -> None:
    """:raises ValueError: does not loosen the condition."""
    if n <= 0:
        raise ValueError

@raises(KeyError, when=lambda a: a < 0)
@raises((TypeError, ValueError), when=lambda b: b < 0)
def holds_with_either(a: int, b: int) -> None:
    if b < 0:
        raise ValueError
    if a < 0:
        raise KeyError(a)

@raises(KeyError, when=lambda a: a < 0)
@raises(ValueError)
def fails_with_another(a: int) -> None:
    if a < 0:
        raise ValueError

@raises(IndexError, when=lambda items: not items)
def holds_before_the_call(items: list[int]) -> int:
    return items.pop()

@require(lambda n: n > 0, error=ValueError)
def positive(n: int) -> int:
    return n

@raises(Exception)
def fails_a_callee(n: int) -> int:
    return positive(n)

@raises(ZeroDivisionError)
@ensure(lambda result: 1 // result < 2)
def fails_in_its_postcondition(n: int) -> int:
    return n

def invertible(n: Annotated[int, Predicate(lambda n: 1 // n < 2)]) -> None:
    pass

@raises(ZeroDivisionError)
def fails_in_a_type(n: int) -> None:
    invertible(n)

@raises(ValueError, when=lambda items: any(each < 0 for each in items))
@ensure(lambda result: result >= 0)
def holds_at_any_size(items: list[int]) -> int:
    total = 0
    for at in range(len(items)):
        loop_invariant(total >= 0 and all(items[k] >= 0 for k in range(at)))
        if items[at] < 0:
            raise ValueError
        total += items[at]
    return total

@ensure(lambda items, result: result >= 1)
@require(lambda items: all(each > 0 for each in items))
def holds_by_the_contract(items: list[int]) -> int:
    return holds_at_any_size(items) + 1

@ensure(lambda result: result >= 1)
def fails_by_the_contract(items: list[int]) -> int:
    return holds_at_any_size(items) + 1 if len(items) > 9 else 1

@measure(lambda n: max(n, 0))
@ensure(lambda result: result >= 0)
def holds_recursively(n: int) -> int:
    """:raises ValueError:"""
    if n == 30:
        raise ValueError
    return 0 if n <= 0 else holds_recursively(n - 1) + 1

@require(lambda n: 30 < n < 90)
def fails_past_a_recursion(n: int) -> int:
    return holds_recursively(n)

@raises(ValueError, when=lambda n: n < 0)
async def holds_awaited(n: int) -> int:
    if n < 0:
        raise ValueError
    return n

@raises(ValueError, when=lambda n: n < 0)
async def fails_awaited(n: int) -> int:
    return n

@invariant(lambda self: self.count >= 0)
class Counter(DBC):
    """Raises:
        ValueError: if the count is negative.
    """

    def __init__(self, count: int) -> None:
        if count < 0:
            raise ValueError
        self.count: int = count

    @raises(ValueError, when=lambda self: self.count == 0)
    def take(self) -> None:
        if self.count == 0:
            raise ValueError
        self.count -= 1

    def fails_and_stays_invalid(self) -> None:
        """:raises ValueError:"""
        self.count -= 1
        if self.count < 0:
            raise ValueError

    @property
    def share(self) -> int:
        """:raises ZeroDivisionError:"""
        return 12 // self.count

class Base(DBC):
    @raises(ValueError, when=lambda n: n < 0)
    def check(self, n: int) -> None:
        if n < 0:
            raise ValueError

class Fails(Base):
    def check(self, n: int) -> None:
        pass

@require(lambda n: n < 0)
def fails_by_a_callee_that_returns(n: int) -> None:
    fails_by_returning(1, n)

@require(lambda counter: counter.count == 0)
def holds_by_catching(counter: Counter) -> None:
    try:
        counter.take()
    except ValueError:
        pass

def without_a_claim() -> None:
    """:raises ValueError:"""
    raise KeyError
'''


def is_false(subject):
    return "fails" in subject.lower()


def test_the_prover_follows_declared_exceptions(decided):
    verdicts = decided(FUNCTIONS, "verify").verdicts
    assert verdicts == {name: "refuted" if is_false(name) else "proved" for name in verdicts}
    assert "without_a_claim" not in verdicts and {"Fails.check", "Counter.__init__"} <= set(verdicts)


@pytest.mark.parametrize("name", ["fails_by_returning", "fails_a_callee"])
def test_tests_follow_them(write, name):
    assert run(f"{write(FUNCTIONS)}::{name}", "test").only().verdict == "refuted"


def test_a_function_that_only_raises_shows_nothing_of_its_postcondition(decided):
    text = """
    @raises(NotImplementedError)
    @ensure(lambda result: result > 0)
    def later(n: Tiny) -> int:
        raise NotImplementedError

    @raises(ValueError)
    def refuse(n: int) -> None:
        raise ValueError
    """
    assert decided(text).verdicts == {"later": "vacuous", "refuse": "proved"}
    assert decided(text, "test").verdicts["later"] in ("unknown", "vacuous")


@pytest.mark.parametrize(
    ("docstring", "names"),
    [
        (":raise A: x\n:except b.B: y\n:exception C:\n:raises D, E or F: z", "A b.B C D E F"),
        (":raises ~pkg.Bad: x\n:raises `Worse`:\n:raises :exc:`~a.Worst`: y", "pkg.Bad Worse a.Worst"),
        (":raises: ValueError if it is negative\n:returns: KeyError", "ValueError"),
        ("Do it.\n\nRaises:\n    A: if x,\n        B: no entry\n    C, D: y\n\nReturns:\n    E: z", "A C D"),
        ("Do it.\n\nRaises\n------\nA\n    If B\nc.C\n\nNotes\n-----\nD", "A c.C"),
        ("Raises ValueError in prose, which declares nothing.\n\nRaises:\n    Nothing.", ""),
    ],
)
def test_docstrings_are_read_in_each_style(docstring, names):
    assert declared_names(docstring) == names.split()


def test_names_are_found_in_the_project_and_a_wrong_one_is_reported(write):
    write("class Bad(Exception): ...\ndef check(n):\n    if n: raise Bad", "errors.py", "")
    file = write('''
    from errors import check
    from json import loads

    @require(lambda n: n >= 0)
    def found(n: int) -> None:
        """:raises errors.Bad, json.JSONDecodeError:"""
        check(n)

    @require(lambda n: n >= 0)
    def misspelt(n: int) -> None:
        """:raises Bda:"""
        check(n)

    @require(lambda n: n >= 0)
    def harmless(n: int) -> None:
        """:raises Bda:"""
    ''')
    found, misspelt, harmless = run(file).results
    assert (found.verdict, found.warnings) == ("proved", ())
    assert (misspelt.verdict, harmless.verdict) == ("refuted", "proved")
    assert "raises Bda" in misspelt.warnings[0] and "@raises(Bad)" in misspelt.reason


def test_only_a_raise_outside_contracts_gets_the_advice(decided):
    found = decided("""
    def never(n):
        raise ValueError

    @ensure(lambda result: never(result))
    def in_a_contract(n: int) -> int:
        return n

    @require(lambda n: n >= 0)
    def by_python(n: int) -> int:
        return 1 // n
    """)
    assert [(row.verdict, row.reason) for row in found.results] == [("refuted", None)] * 2


def test_a_docstring_costs_no_proof(decided):
    text = '''
    @ensure(lambda a, result: len(result) >= 1)
    def merged(a: dict[int, int]) -> dict[int, int]:
        """:raises ValueError:"""
        return {**a, 0: 0}
    '''
    assert decided(text).only().verdict == "proved"


@pytest.mark.parametrize("command", ["prove", "check"])
def test_an_operation_that_raises_is_a_step_to_what_it_leaves(decided, command):
    found = decided(
        '''
        @dataclass
        class Lock:
            tries: Tiny = 0

            @raises(PermissionError)
            def guess(self, is_right: bool) -> None:
                if not is_right:
                    self.tries = min(2, self.tries + 1)
                    raise PermissionError("wrong")

        def is_open(lock: Lock) -> bool:
            return lock.tries < 2

        def down(n: Tiny) -> Tiny:
            """:raises ValueError:"""
            if n == 0:
                raise ValueError
            return n - 1

        lock = Machine(initial=Lock(), operations=[Lock.guess], invariants=[is_open])
        count = Machine(initial=2, operations=[down], invariants=[lambda n: n <= 2])
        ''',
        command,
    )
    refuted = [row for row in found.results if row.verdict == "refuted"]
    assert [(row.subject, len(row.counterexample.trace)) for row in refuted] == [("lock", 2)]
    assert {row.verdict for row in found.results if row.subject == "count"} == {"proved"}


@pytest.mark.parametrize(
    ("decorators", "message"),
    [
        ("@raises", "takes an exception's class"),
        ("@raises(KeyError, ValueError)", "for several errors"),
        ("@raises(KeyError, when=lambda m: m)", "has no m to look at"),
        ("@raises(KeyError)\n@theorem", "is a theorem"),
        ("@raises(KeyError)\n@property", "below @property"),
    ],
)
def test_misuse_names_the_fix(decided, decorators, message):
    with pytest.raises(RuleproofError, match=message):
        decided(f"{decorators}\ndef f(n: int) -> bool:\n    return True\n")


def test_a_docstring_hides_no_planted_fault_and_catches_none(decided):
    found = decided('''
    @require(lambda n: n >= 0)
    def total(n: int) -> int:
        """:raises ValueError: if it is negative."""
        return n

    @fault(replaces=total, breaks=[total])
    def refuses_zero(n):
        if n == 0:
            raise ValueError
        return n

    @require(lambda n: n >= 0)
    def partial(n: int) -> None:
        """:raises ValueError:"""
        if n == 0:
            raise ValueError

    @fault(replaces=partial, breaks=[partial])
    def harmless(n):
        partial(n)
    ''')
    assert (found.verdicts["refuses_zero"], found.verdicts["harmless"]) == ("refuted", "proved")


def test_the_digest_follows_what_a_docstring_names(write):
    def digest(base, name):
        text = f'class Bad({base}): ...\nclass Box:\n    """:raises {name}:"""\n'
        module = load(write(text, f"{base}_{name}/sample.py"))
        return Dependencies(module.__package__).digest([module.Box]).meaning

    assert len({digest("KeyError", "Bad"), digest("OSError", "Bad"), digest("KeyError", "Worse")}) == 3


def test_a_search_runs_in_python_the_raising_calls_that_it_cannot_compile(decided):
    text = '''
    def add(held: frozenset[Digit], new: Digit) -> frozenset[Digit]:
        """:raises ValueError:"""
        total = new
        for each in held:
            total += each
        if total > 3:
            raise ValueError
        return held | {new}

    m = Machine(initial=frozenset(), operations=[add], invariants=[lambda held: sum(held) <= 3])
    '''
    [search] = (found := decided(text, "check")).machines
    assert (found.only("invariant").verdict, search.backend, search.states) == ("bounded", "python", 10)
    never_raising = text.replace("total > 3", "total > 99").replace("<= 3", "<= 45")
    assert decided(never_raising, "check").only("invariant").verdict == "proved"
