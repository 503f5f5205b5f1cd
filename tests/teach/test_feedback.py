"""A hint fits the failure, and a contract that is gone is called deleted."""

import pytest

from ruleproof.teach.feedback import Status, told
from ruleproof.teach.progress import hints_for
from tests.teach.conftest import EXERCISES, edited, handout, marked, solution


@pytest.mark.parametrize(
    ("name", "old", "new", "saying"),
    [
        ("share", "@ensure", "# ", "The postcondition of `share` has been deleted."),
        ("place", "@require", "# ", "The precondition of `place` has been deleted."),
        ("pawn", "@theorem", "", "The @theorem of `a_pawn_attacks_just_its_two_diagonals` has been deleted."),
        ("chase", "[eventually(is_over)]", "[]", "The property of `endgame` has been deleted."),
    ],
)
def test_a_deleted_contract_is_called_that(name, old, new, saying):
    found = marked(name, edited(solution(name), old, new))
    assert found.status is Status.FAILED and found.feedback.startswith(saying) and "Put it back" in found.hint


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_an_answer_that_windows_has_saved_is_marked_like_any_other(encoding):
    text = f"# By Zoë Müller\n{solution('share')}".replace("\n", "\r\n")
    assert marked("share", text.encode(encoding)).status is Status.PASSED


def test_a_contract_under_another_name_is_not_deleted():
    text = edited(handout("share"), "import ensure", "import ensure as post", "@ensure", "@post")
    assert "deleted" not in marked("share", text).feedback


@pytest.mark.parametrize(
    ("name", "old", "new", "saying"),
    [
        ("share", "<= room", "< room", "the postcondition says too much"),
        ("share", "result[0] <=", "result[2] <=", "Work through the line"),
        ("share", "def share(", "def share((", "cannot be loaded"),
        ("place", "line.count < line.size", "line.count < 0", "No input meets"),
        ("place", "line.count < line.size", "line.count <= line.size", "An invariant is broken"),
        ("chase", "strongly_fair=[capture]", "strongly_fair=[]", "Look at the cycle"),
        ("place", "from pattern", "import os\nfrom pattern", "needs no such thing"),
    ],
)
def test_the_first_hint_is_about_the_failure(name, old, new, saying):
    exercise = EXERCISES[name][1]
    first, *others = hints_for(exercise, marked(name, edited(solution(name), old, new)))
    assert saying in first and others == list(exercise.hints)


def test_a_complaint_carries_its_own_hint():
    found = told(Status.FAILED, "It is too weak. Hint: Say more.", ["    n = 1"])
    assert (found.feedback, found.hint) == ("It is too weak.\n    n = 1", "Say more.")
