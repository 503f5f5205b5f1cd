"""The command, as a student and a lecturer use it."""

import codecs
import json
import re

import pytest

from ruleproof.language.errors import RuleproofError
from ruleproof.teach.coursework import answer_file, hand_out
from ruleproof.teach.lesson_files import chosen, read_course
from tests.teach.conftest import EXERCISES, edited, solution
from tests.test_docs import blocks


@pytest.fixture
def work(tmp_path):
    hand_out(tmp_path / "work", read_course())
    return tmp_path / "work"


def statuses(done):
    return {each["id"].partition("/")[2]: each["status"] for each in done.json["exercises"]}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_first_run_shows_the_first_counterexample_and_gives_nothing_away(cli, tmp_path):
    done = cli("learn", "new")
    assert done.returncode == 0 and f"0 of {len(EXERCISES)} done" in done.stdout
    assert "edit new/01-types/dot.py" in done.stdout and "dot = Dot(x=" in done.stdout
    assert done.stdout.count("Hint:") == 1 and cli("learn", "new", "--hints", 9).stdout.count("Hint:") > 1
    names = [file.name for file in contents(tmp_path / "new")]
    assert names.count("lesson.md") == len(read_course())
    assert not re.search("solution|marking|toml", " ".join(names))


def test_the_solutions_pass_as_windows_saves_them_and_stay_as_they_are(cli, work):
    exercises = chosen(read_course(), "01-types")
    for each in exercises:
        text = solution(each.name).replace("\n", "\r\n")
        answer_file(work, each).write_bytes(codecs.BOM_UTF8 + text.encode())
    (work / "01-types/points.py").write_text("raise ValueError")
    before = contents(work)
    (work / "02-contracts/lesson.md").unlink()
    done = cli("learn", work, "01-types", "--format", "json", "--strict")
    assert done.returncode == 0 and contents(work) == before
    assert (done.json["schema"], done.json["passed"], done.json["next"]) == (1, len(exercises), None)


def test_a_file_that_loops_or_is_lost_costs_only_its_exercise(cli, work):
    (work / "01-types/dot.py").write_text("while True: pass")
    (work / "01-types/line.py").unlink()
    (work / "02-contracts/place.py").write_text("def place(:")
    done = cli("learn", work, "--format", "json", "--mark-only", "--strict", "--timeout", 2)
    found = {name: statuses(done)[name] for name in ("dot", "line", "place", "share")}
    assert list(found.values()) == ["undecided", "missing", "failed", "untouched"]
    assert done.returncode == 1 and "Look for a loop" in done.json["exercises"][0]["feedback"]
    assert "syntax error" in done.json["exercises"][list(EXERCISES).index("place")]["feedback"]
    assert not (work / "01-types/line.py").exists()


def test_nothing_else_in_the_students_folder_counts(cli, work):
    given = work / "03-counterexamples/diagonals.py"
    given.write_text(edited(given.read_text(), ">= 2 and to_the_end >= 2", "> 9"))
    answer = given.with_name("jump.py")
    answer.write_text(edited(answer.read_text(), "not 2 <= start.column <= 5", "True"))
    given.with_name("jump_marking.py").write_text("")
    (work / "pyproject.toml").write_text("[tool.ruleproof]\nrequire = 'unsupported'")
    assert cli("prove", answer).returncode == 0
    assert statuses(cli("learn", work, "jump", "--format", "json")) == {"jump": "failed"}


@pytest.fixture
def mine(write, tmp_path):
    """The manual's lesson."""
    exercise, marking = blocks("docs/course.md", "python")
    files = {"lesson.toml": blocks("docs/course.md", "toml")[0], "lesson.md": "# Clocks"}
    for name, text in {**files, "tick.py": exercise, "tick_marking.py": marking}.items():
        write(text, f"mine/20-clocks/{name}", header="")
    return tmp_path / "mine"


def test_a_lecturer_adds_an_exercise_and_a_changed_marking_is_not_remembered(cli, work, mine):
    def status():
        return statuses(cli("learn", work, "20", "--course", mine, "--format", "json"))["tick"]

    assert status() == "untouched"
    answer, marking = work / "20-clocks/tick.py", mine / "20-clocks/tick_marking.py"
    answer.write_text(edited(answer.read_text(), "True", "0 <= result < 24 and (result - hour) % 24 == 1"))
    assert status() == "passed"
    marking.write_text(edited(marking.read_text(), "% 24", "% 12"))
    assert status() == "failed"
    assert "they came from: 20-clocks" in cli("learn", work, "1").stderr


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("version = 1", "version = 2", "reads lessons with `version = 1`"),
        ("hints", "hint", "Did you mean hints"),
        ('["tick"]', '"tick"', "keep is a list"),
        ('name = "tick"', 'name = "tock"', "needs the file tock.py"),
        ('name = "tick"', 'name = "../tick"', "cannot name an exercise"),
        ('title = "Clocks"', "", "title is missing"),
        ("[[exercise]]", "[[", "cannot be read as TOML"),
    ],
)
def test_a_faulty_lesson_is_refused_with_its_cause(mine, old, new, saying):
    manifest = mine / "20-clocks/lesson.toml"
    manifest.write_text(edited(manifest.read_text(), old, new), encoding="utf-8-sig")
    with pytest.raises(RuleproofError, match=saying):
        read_course([mine])


@pytest.mark.parametrize(
    "wanted", ["jump", "jump.py", "work/03-counterexamples/jump.py", "3", "03-counterexamples/"]
)
def test_an_exercise_is_named_in_any_natural_way(wanted):
    found = chosen(read_course(), wanted)
    assert found[0].name == "jump" and all(each.id.startswith("03-") for each in found)
    assert len(found) == 1 or "jump" not in wanted


def test_wrong_usage_is_refused(cli, work):
    (work / "coursework.json").write_text(json.dumps({"format": "ruleproof-coursework", "version": 2}))
    for arguments, saying in (
        ([work], "has version 2"),
        ([work / "01-types"], "within a lesson"),
        (["new", "jupm"], "Did you mean jump"),
        (["new", "--mark-only"], "nothing to mark"),
        ([work / "coursework.json"], "cannot write"),
    ):
        done = cli("learn", *arguments)
        assert done.returncode == 2 and saying in done.stderr
