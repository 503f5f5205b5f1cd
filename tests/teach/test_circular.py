"""A condition that leans on its own function gets a warning where it repeats the call, and earns no mark."""

import ast

import pytest

from ruleproof.driver.judging import Judged, Standing
from ruleproof.driver.planning import plan
from ruleproof.driver.session import Report
from ruleproof.driver.tasks import Command, Options
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import resolve
from ruleproof.report.as_html import as_html
from ruleproof.report.as_json import as_json
from ruleproof.report.as_junit import as_junit
from ruleproof.report.as_sarif import as_sarif
from ruleproof.report.as_text import details
from ruleproof.teach.feedback import Status
from ruleproof.teach.python_circles import circles
from tests.conftest import run
from tests.teach.conftest import edited, handout, marked, solution

POST = "lambda room, tiles, result: True"
# Each is a condition for `share`, and what it needs after the function.
REPEATING = {
    "plain": ("result == share(room, tiles)", ""),
    "the other way round": ("share(room, tiles) == result", ""),
    "by keywords": ("result == share(tiles=tiles, room=room)", ""),
    "part by part": ("all(a == b for a, b in zip(result, share(room, tiles)))", ""),
    "under a guard": ("room < 0 or not result != share(*(room, tiles))", ""),
    "an alias": ("result == again(room, tiles)", "again = share"),
    "nothing added": ("result == share(room + 0, tiles * 1)", ""),
    "a helper": ("result == again(tiles, room)", "def again(b, a):\n    c, d = a, b\n    return share(c, d)"),
    "two helpers": (
        "agrees(result, (room, tiles))",
        "again = lambda *both: share(*both)\ndef agrees(got, pair): return got == again(pair[0], pair[1])",
    ),
}
DISGUISED = {
    "arithmetic": ("result == share(room + 1 - 1, abs(tiles))", ""),
    "a table": ("result == TABLE['it'](room, tiles)", "TABLE = {'it': share}"),
    "an argument": ("result == apply(share, room, tiles)", "def apply(f, a, b): return f(a, b)"),
    "a class": (
        "result == Oracle.ask(abs(room), tiles)",
        "class Oracle:\n    @staticmethod\n    def ask(a, b): return share(a, b)",
    ),
}


def share_with(condition, after, text=None):
    return edited(text or handout("share"), POST, POST.replace("True", condition)) + f"\n{after}\n"


def warnings_of(file):
    jobs = plan([resolve(str(file))], Command.VERIFY, {}, Options(), 1)
    return {
        row.claim if row.kind == "step" else row.subject for job in jobs for row in job.blanks if row.warnings
    }


@pytest.mark.parametrize("case", REPEATING)
def test_a_repeated_call_gets_a_warning(write, case):
    assert warnings_of(write(share_with(*REPEATING[case]), header="")) == {"share"}


@pytest.mark.parametrize("case", [*REPEATING, *DISGUISED])
def test_a_circular_postcondition_fails(case):
    found = marked("share", share_with(*(REPEATING | DISGUISED)[case]))
    assert found.status is Status.FAILED and "postcondition of `share` is circular" in found.feedback
    assert "body is hidden" in found.hint


def test_a_circular_precondition_fails():
    oracle = """
def works(line, color):
    return line.count < line.size and line.color in (None, color) and place(line, color).count > 0
"""
    found = marked("place", edited(handout("place"), ": True", ": works(line, color)") + oracle)
    assert found.status is Status.FAILED and "precondition of `place` is circular" in found.feedback


def test_a_right_answer_may_also_say_something_of_another_call():
    more = "@ensure(lambda room, result: share(room, result[0])[1] == 0)\ndef share"
    assert marked("share", edited(solution("share"), "def share", more)).status is Status.PASSED


def test_only_the_very_call_gets_a_warning(write):
    file = write("""
        @ensure(lambda a, b, result: result == commutes(b, a))
        def commutes(a: int, b: int) -> int: return a + b
        @ensure(lambda result: idempotent(result) == result)
        def idempotent(a: int) -> int: return abs(a)
        @ensure(lambda a, result: a == 0 or result == a + recursive(a - 1))
        def recursive(a: Digit) -> int: return a * (a + 1) // 2
        @ensure(lambda a, result: all(result >= shadowed(a) for a in range(3)))
        def shadowed(a: int) -> int: return 0
        def mirrored(a):
            a = -a
            return even(a)
        @ensure(lambda a, result: result == mirrored(a))
        def even(a: int) -> int: return a * a
        @ensure(lambda a, result: result == truncated(int(a)))
        def truncated(a: float) -> int: return int(a)
        @ensure(lambda a, result: result == commutes(a, a))
        def another(a: int) -> int: return 2 * a

        @snapshot(lambda a: list(a), name="a")
        @ensure(lambda OLD, result: result == old(OLD.a))
        def old(a: list[int]) -> int: return len(a)
        def same(a, result): return result == named(a)
        @ensure(same)
        def named(a: int) -> int: return a
        @dataclass(frozen=True)
        class Box:
            n: int
            @ensure(lambda self, k, result: result == self.plus(k))
            def plus(self, k: int) -> int: return self.n + k
            @property
            @ensure(lambda self, result: result == self.size)
            def size(self) -> int: return self.n
        @ensure(lambda box, result: result == rebuilt(Box(box.n)))
        def rebuilt(box: Box) -> int: return box.n
        @ensure(lambda n, result: result == tick(n))
        def tick(n: Tiny) -> Tiny: return (n + 1) % 3
        clock = Machine(initial=0, operations=[tick])
    """)
    warned = {each.split()[0] for each in warnings_of(file)}
    assert warned == {"old", "named", "Box.plus", "Box.size", "rebuilt", "tick"}


def test_a_method_that_the_condition_never_calls_closes_no_circle():
    unused = "class Line:\n    LEAST = 0\n    def split(self): return share(1, 2)\n"
    assert (
        marked("share", edited(solution("share"), "== 0", "== Line.LEAST") + unused).status is Status.PASSED
    )


def test_a_helper_of_the_student_may_not_make_a_given_condition_circular(write):
    given = "@ensure(lambda n, result: fits(n, result))\ndef half(n: int) -> int: return n // 2\n"
    handed_out, circular = (
        given + f"def fits(n, r): return {each}" for each in ("True", "r == half(abs(n))")
    )
    module = open_spec(write(circular).parent, {}).module("sample")
    assert list(circles(module, ast.parse(handed_out))) == [("half", "postcondition", None)]
    assert list(circles(module, ast.parse(circular))) == []


def test_the_reports_show_the_warning_in_vdm_too(write):
    spec = "functions twice: nat -> nat twice(n) == 2 * n post RESULT = twice(n)"
    row = run(write(spec, "twice.vdmsl", header="")).only()
    assert row.verdict == "proved"
    assert row.warnings[0].startswith('the postcondition "RESULT = twice(n)" repeats the call')
    report = Report([Judged(row, Standing.PASSED)])
    assert "warning: the postcondition" in details(report.results[0])[0]
    for form in (as_json, as_junit, as_sarif, as_html):
        assert "repeats the call" in form(report)
