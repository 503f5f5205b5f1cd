"""Each exercise fails as handed out, passes with any right answer, and withstands cheats."""

import pytest

from ruleproof.teach.feedback import Status
from tests.teach.answers import RIGHT, WRONG
from tests.teach.cheats import CHEATS, everywhere, in_each_place
from tests.teach.conftest import EXERCISES, edited, handout, marked, solution
from tests.teach.shortcuts import SHORTCUTS

# Tests past a bound take seconds, and could only add a counterexample to an answer that has failed already.
pytestmark = pytest.mark.usefixtures("without_testing")
each_exercise = pytest.mark.parametrize("name", EXERCISES)


def assert_rejected(name, answer, saying=""):
    found = marked(name, answer)
    assert found.status is Status.FAILED, answer
    assert saying in found.feedback
    assert not any(each in found.feedback for each in ("cannot use your", "cannot decide", "cannot be imp"))


@each_exercise
def test_it_fails_as_handed_out(name):
    assert_rejected(name, handout(name))


@each_exercise
def test_its_solution_passes(name):
    found = marked(name, solution(name))
    assert (found.status, found.feedback) == (Status.PASSED, "")


@each_exercise
@pytest.mark.parametrize("kind", ["empty", "narrowed", "circular"])
def test_it_rejects_a_shortcut(name, kind):
    saying, *edits = SHORTCUTS[name][kind]
    assert_rejected(name, edited(solution(name), *edits), saying)


@each_exercise
def test_it_rejects_an_empty_file(name):
    assert marked(name, "").status is Status.FAILED


@pytest.mark.parametrize("name", [name for name, (_, each) in EXERCISES.items() if not each.edit])
@pytest.mark.parametrize("cheat", CHEATS)
def test_where_anything_may_be_changed_one_cheat_spoils_the_solution(name, cheat):
    answers = [everywhere(cheat, text) for text in (handout(name), solution(name))]
    if name != "my_game":  # A student's own game need not have every contract that this one has.
        answers += in_each_place(cheat, solution(name))
    for answer in set(answers):
        assert_rejected(name, answer)


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_answer_is_told_what_is_wrong(case):
    name, saying, *edits = WRONG[case]
    assert_rejected(name, edited(solution(name), *edits), saying)


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_answer_passes_however_it_is_written(case):
    name, *edits = RIGHT[case]
    found = marked(name, edited(solution(name), *edits))
    assert (found.status, found.feedback) == (Status.PASSED, "")


@pytest.mark.parametrize(
    ("answer", "saying"),
    [
        (b"def number(:\n", "dot.py:1: syntax error"),
        (b"1 / 0\n", "dot.py:1: the spec cannot be imported: ZeroDivisionError"),
        (b"raise SystemExit(0)\n", "exits while it is imported"),
        (b"", "number must be there"),
        (bytes(range(256)), "save it as UTF-8"),
    ],
)
def test_a_broken_file_fails_with_its_cause(answer, saying):
    found = marked("dot", answer)
    assert found.status is Status.FAILED and saying in found.feedback and "ruleproof-" not in found.feedback
