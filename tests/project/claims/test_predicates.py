"""What is given to a machine as a predicate, and is none, is bad input with a place."""

import pytest

from ruleproof import RuleproofError
from tests.conftest import HEADER

COUNTER = """\
def go(s: Tiny) -> Tiny: return (s + 1) % 3
def p(s: Tiny) -> bool: return s == 0
def q(s: Tiny) -> bool: return s == 9
def of_text(s: str): return len(s)
ab = Machine(initial=0, operations=[go])
"""
LAST = (HEADER + COUNTER).count("\n") + 1


def machine(options):
    return f"{COUNTER}m = Machine(initial=0, operations=[go], {options})\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("properties=[eventually(lambda s: q)]", "gives q, a function, which is always true"),
        ("invariants=[lambda s: p(s) or not q]", "gives q, a function"),
        ("final=lambda s: p if s else False", "gives p, a function"),
        ("properties=[eventually(lambda s: eventually(q))]", r"gives eventually\(q\), a formula"),
        ("properties=[always(q and p)]", "`q and p` is only one of these functions"),
        ("invariants=[p or q]", "`p or q` is only one"),
        ("properties=[q and eventually(p)]", "is only one"),
        ("properties=[leads_to(p, go)]", "go is an operation"),
        ("properties=[always(always)]", "takes a function of the state, not always"),
        ("constraint=Machine", "each take a function of the state"),
    ],
)
def test_a_slip_that_the_text_shows_is_refused_at_its_line(decided, options, message):
    with pytest.raises(RuleproofError, match=rf"sample\.py:{LAST}: .*{message}"):
        decided(machine(options), "check")


@pytest.mark.parametrize(
    "options",
    ["properties=[eventually(of_text)]", "constraint=of_text", "properties=[refines(ab, by=of_text)]"],
)
def test_a_function_of_another_type_is_refused(decided, options):
    with pytest.raises(RuleproofError, match=rf"py:{LAST - 2}: of_text takes a str, but a state of m is"):
        decided(machine(options), "check")


def test_a_variable_that_may_be_none_can_have_a_default(decided):
    text = COUNTER + "given = p\nm = Machine(initial=0, operations=[go], properties=[eventually(given or q)])"
    assert decided(text, "check").only("property").verdict == "proved"


def test_a_function_that_only_a_run_shows_is_never_proved(decided):
    assert decided(machine("invariants=[lambda s: [p, q][s % 2]]"), "prove").only().verdict != "proved"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("properties=[eventually(lambda s: s == 2 and [p, q][s % 2])]", "gives a function"),
        ("constraint=lambda s: 1 // (2 - s) >= 0", "the constraint fails on 2: ZeroDivisionError"),
    ],
)
def test_a_slip_that_only_a_run_shows_has_status_2(cli, write, options, message):
    done = cli("check", f"{write(machine(options))}::m")
    assert (done.returncode, done.stderr.count(f"sample.py:{LAST}")) == (2, 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "def f(s: Annotated[int, Symmetric]): return s",
        "def f(s: Annotated[Nat, Interval(le=10**9), Symmetric]): return s",
        "def f(s: Annotated[bool, Symmetric]): return s",
        "class S(NamedTuple): x: Annotated[str, Symmetric]\ndef f(s: S): return s",
    ],
)
def test_a_misplaced_symmetric_is_refused_at_its_line(decided, text):
    with pytest.raises(RuleproofError, match=rf"sample\.py:{HEADER.count(chr(10)) + 1}: Symmetric marks"):
        decided(f"{text}\nm = Machine(initial=0, operations=[f])", "check")


def test_induction_refutes_what_a_search_without_a_start_cannot_see(decided, without_testing):
    text = machine("invariants=[lambda s: s < 2], constraint=lambda s: s > 0").replace("ab =", "#")
    assert decided(text, "verify").only("invariant").verdict == "refuted"


def test_a_start_that_differs_in_its_maxlen_says_so(decided):
    text = """
        from collections import deque
        def put(s: deque[Tiny], k: Tiny) -> None: s.append(k)
        buffer = Machine(initial=deque(maxlen=1), operations=[put])
        def add(s: tuple[Tiny, ...], k: Tiny) -> tuple[Tiny, ...]: return (k,)
        m = Machine(initial=(), operations=[add], properties=[refines(buffer, by=lambda s: deque(s))])
    """
    assert (
        "the maxlen is None, and in buffer 1" in decided(text, "check").only("property").counterexample.error
    )
