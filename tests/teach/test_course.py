"""The lessons, their texts and the pages about them agree."""

import re

import pytest

from ruleproof.teach.lesson_files import TEXT, read_course
from tests.conftest import ROOT
from tests.teach.conftest import EXERCISES

LESSONS = read_course()
IN_VDM = [name for name, (_, each) in EXERCISES.items() if each.handout.suffix == ".vdmsl"]
RELEASED = """
    01-types/dot 01-types/line 02-contracts/place 02-contracts/share 03-counterexamples/jump
    04-stateful-testing/floor 05-model-checking/boxes 06-induction/discs 07-fairness/chase
    08-weak-specs/pawn 08-weak-specs/greedy 09-refinement/flips 10-your-game/my_game
"""


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def week(lesson):
    return int(lesson.name.partition("-")[0])


def test_no_two_exercises_share_a_name():
    assert len(EXERCISES) == sum(len(lesson.exercises) for lesson in LESSONS)


def test_the_first_releases_exercises_keep_their_places_and_limit_no_edits():
    free = {each.id for _, each in EXERCISES.values() if not each.edit}
    assert set(RELEASED.split()) <= free


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_a_lessons_text_sets_its_exercises_in_order_and_names_only_files_that_are_handed_out(lesson):
    text = (lesson.folder / TEXT).read_text(encoding="utf-8")
    assert text.startswith(f"# {week(lesson)}. {lesson.title}\n")
    assert re.findall(r"\*\*Exercise `(\w+)`", text) == [each.name for each in lesson.exercises]
    assert set(re.findall(r"\w+\.(?:py|vdmsl)\b", text)) <= {file.name for file in lesson.handouts}
    assert all(each.hints for each in lesson.exercises)


def test_the_manual_lists_every_lesson_and_counts_the_exercises():
    text = page("course.md")
    assert re.findall(r"(?m)^\| `(\d\d-[\w-]+)` \|", text) == [lesson.name for lesson in LESSONS]
    assert f"{len(EXERCISES)} exercises, {len(IN_VDM)} of them in VDM-SL" in text


def test_the_lecturers_plan_has_each_exercise_in_its_week():
    rows = re.findall(r"(?m)^\| (\d+) \|[^|]*\|([^|]*)\|", page("lecturer-plan.md"))
    planned = [(int(number), *each) for number, cell in rows for each in re.findall(r"`(\w+)`(†?)", cell)]
    assert planned == [
        (week(lesson), name, "†" * (name in IN_VDM)) for name, (lesson, _) in EXERCISES.items()
    ]
    assert [int(number) for number, _ in rows] == list(range(1, 13))
