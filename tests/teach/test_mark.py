"""`mark` and `handout`, as a lecturer uses them."""

import csv
import os
import zipfile

import pytest

from ruleproof.language.errors import RuleproofError
from ruleproof.teach import gradebook
from ruleproof.teach.classroom import Grade, Student, share_earned
from ruleproof.teach.feedback import Mark, Status
from ruleproof.teach.hand_ins import Reader
from ruleproof.teach.lesson_files import lessons_in
from ruleproof.teach.publishing import publish
from tests.teach.conftest import EXERCISES, edited, solution
from tests.teach.test_vdm_exercises import GAP, RIGHT_GAP, write_lesson

SHARE, PLACE = (EXERCISES[each][1] for each in ("share", "place"))


@pytest.fixture
def hand_in(write):
    return lambda name, text="": write(text, f"class/{name}", header="")


@pytest.fixture
def mine(tmp_path):
    (folder := tmp_path / "mine/20-clocks").mkdir(parents=True)
    write_lesson(folder, toml=('name = "gap"', 'name = "gap"  # Say RESULT < 24.\nweight = 3'))
    (folder / "gap_Solution.vdmsl").write_text(RIGHT_GAP)
    return folder.parent


def rows_in(folder):
    with (folder / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC)}


def test_a_class_gets_a_gradebook_and_each_accident_costs_one_answer(cli, hand_in, mine, tmp_path):
    accidents = {
        "exits": "raise SystemExit(0)",
        "greedy": "tiles = [0] * 2**29",
        "recursive": "def again(): again()\nagain()",
        "spoiler": "from icontract import ensure\ndef spoil(it): it.__init__ = None\nspoil(ensure)",
    }
    for name, text in accidents.items():
        hand_in(f"{name}/02-contracts/share.py", text)
        hand_in(f"{name}/20-clocks/gap.vdmsl", RIGHT_GAP)
    hand_in("007/02-contracts/share.py", solution("share"))
    hand_in("007/20-clocks/gap.vdmsl", GAP)
    hand_in("Zoë & co/work/02-contracts/share.py", solution("share") + "# Mine.\n")
    hand_in("Zoë & co/work/20-clocks/gap.vdmsl", edited(RIGHT_GAP, "RESULT < 24 and ", ""))
    hand_in("notes.txt")
    options = "--only", "share", "--only", "gap", "--weight", "share=2", "--jobs", 1, "--timeout", 300
    done = cli("mark", "class", "--course", mine, *options)
    assert done.returncode == 0 and "Marked 6 hand-ins" in done.stdout and "notes.txt" in done.stderr
    assert (tmp_path / "marks/gradebook.csv").read_bytes().startswith(b'\xef\xbb\xbf"student","total"')
    rows = rows_in(tmp_path / "marks")
    points = {name: (row["02-contracts/share (2)"], row["20-clocks/gap (3)"]) for name, row in rows.items()}
    assert points == {"'007": (2, 0), "Zoë & co": (2, 1.5), **dict.fromkeys(accidents, (0, 3))}
    assert [rows["Zoë & co"][each] for each in ("total", "out of", "percent")] == [3.5, 5, 70]
    pages = {name: (tmp_path / "marks" / row["feedback"]).read_text("utf-8") for name, row in rows.items()}
    assert "Feedback for Zoë &amp; co" in pages["Zoë & co"] and "Put a limit on RESULT." in pages["Zoë & co"]
    assert "exits while" in pages["exits"] and "memory" in pages["greedy"].lower()


def test_an_answer_that_prints_for_ever_is_undecided(cli, hand_in, tmp_path):
    hand_in("ann/share.py", "while True: print('tile' * 99)")
    done = cli("mark", "class", "--only", "02-contracts", "--timeout", 0.1)
    assert done.returncode == 0 and "tile" not in done.stdout + done.stderr
    assert "undecided  ann: 02-contracts/share" in done.stdout
    row = rows_in(tmp_path / "marks")["ann"]
    assert (row["total"], row["undecided"]) == (0, "share") and "place" in row["missing"]


@pytest.mark.parametrize(
    ("met", "unmet", "share"),
    [("ab", "cd", 0), ("abc", "d", 0.5), ("acd", "b", 0), ("cd", "ab", 0), ("a", "bcd", 0), ("", "", 0)],
)
def test_part_marks_are_for_what_the_handout_lacks(met, unmet, share):
    handout = Mark(Status.FAILED, met=("a", "b"), unmet=("c", "d"))
    assert share_earned(Mark(Status.FAILED, met=tuple(met), unmet=tuple(unmet)), handout) == share


@pytest.mark.parametrize(
    "name",
    [
        "=1+1",
        "+ann",
        "-ann",
        "@ann",
        " =1",
        "\uff1d1",
        "007",
        "1e5",
        "12345678901234567",
        "3-4",
        "May 3",
        "True",
    ],
)
def test_a_name_that_looks_like_a_value_stays_text(name):
    assert gradebook.as_text(name) == f"'{name}"


@pytest.mark.parametrize("name", ["ann", "O'Neil, Pat", "李雷", "s1234567", "May", "April Lee 2"])
def test_any_other_name_is_as_it_is(name):
    assert gradebook.as_text(name) == name


def test_each_student_has_a_page_in_which_their_text_stays_text(tmp_path):
    grades = {SHARE: Grade(Mark(Status.FAILED, "<b>1 < 2"), 0, 1)}
    names = ["ann", "Ann", "a/b", "a_b", 'the "<i>", a\nb', "x" * 250, "\udcff"]
    gradebook.prepare(tmp_path)
    gradebook.write(tmp_path, [Student(name, grades) for name in names])
    pages = [row["feedback"] for row in rows_in(tmp_path).values()]
    assert len({each.lower() for each in pages}) == len(names)
    for text in ((tmp_path / each).read_text("utf-8") for each in pages):
        assert "&lt;b&gt;1 &lt; 2" in text and "<i>" not in text


def answers_in(*folders):
    reader = Reader([SHARE, PLACE], [SHARE], folders[0] / "marks")
    return {each.name: each.answers[SHARE] for each in reader.hand_ins(folders)}


def test_an_answer_is_found_however_it_is_packed(hand_in, tmp_path):
    for name in ("a/02-contracts/share.py", "b/mine/course/02-contracts/share.py", "c/Share.py"):
        hand_in(name, "mine")
    for name in ("a/share.py", "a/old/02-contracts/share.py", "c/.git/share.py", "marks/feedback/a.html"):
        hand_in(name, "other")
    with zipfile.ZipFile(tmp_path / "class/d.zip", "w") as archive:
        archive.writestr("course/02-contracts/share.py", "mine")
        archive.writestr("__MACOSX/02-contracts/share.py", "other")
    assert answers_in(tmp_path / "class") == dict.fromkeys("abcd", b"mine")
    assert answers_in(tmp_path / "class/a", tmp_path / "class/d.zip") == dict.fromkeys("ad", b"mine")
    assert list(answers_in(tmp_path / "class/a", tmp_path / "class/b")) == ["a", "b/mine"]


def test_an_upload_is_found_in_its_archive_and_under_the_name_that_windows_gave_it(hand_in, tmp_path):
    for name in ("a/share (1).py", "b/share.py.txt", "c/share.py"):
        hand_in(name, "mine")
    (
        hand_in("c/share (1).py", "other"),
        hand_in("c/junk.zip", "no archive"),
        hand_in("e/work.zip", "no archive"),
    )
    with zipfile.ZipFile(hand_in("d/notes.txt").with_name("work.zip"), "w") as archive:
        archive.writestr("course/02-contracts/share.py", "mine")
    *good, bad = Reader([SHARE, PLACE], [SHARE, PLACE], tmp_path / "marks").hand_ins([tmp_path / "class"])
    assert [each.answers[SHARE] for each in good] == [b"mine"] * 4 and not good[0].troubles
    assert bad.troubles == ["work.zip cannot be read: File is not a zip file"]


def test_students_of_one_name_in_two_groups_are_told_apart(hand_in, tmp_path):
    for name in ("monday/ann", "monday/cy", "friday/ann", "friday/bob"):
        hand_in(f"{name}/share.py")
    found = answers_in(tmp_path / "class/monday", tmp_path / "class/friday")
    assert list(found) == ["bob", "cy", "friday/ann", "monday/ann"]


@pytest.mark.skipif(os.name == "nt", reason="it makes a link and a pipe")
def test_what_cannot_be_read_costs_only_its_student(hand_in, tmp_path):
    good = hand_in("good/share.py", "mine")
    hand_in("damaged.zip", "no archive")
    hand_in("huge/share.py", "#" * 2**21)
    hand_in("twice/one/share.py", "1"), hand_in("twice/two/share.py", "2")
    hand_in("link/a").with_name("share.py").symlink_to(good)
    os.mkfifo(hand_in("pipe/a").with_name("share.py"))
    found = answers_in(tmp_path / "class")
    assert found.pop("good") == b"mine"
    reasons = ["cannot be read", "larger than 1 MB", "no plain file", "no plain file", "not clear which"]
    assert all(reason in why for reason, why in zip(reasons, found.values(), strict=True))


def test_wrong_usage_is_refused(cli, hand_in):
    hand_in("ann/share.py")
    for arguments, saying in (
        (["nowhere"], "cannot be read as a folder"),
        (["class", "--only", "place"], "no answer to any exercise"),
        (["class", "--weight", "share=-1"], "--weight takes"),
        (["class", "--output", "class/ann/share.py"], "cannot write"),
    ):
        done = cli("mark", *arguments)
        assert done.returncode == 2 and saying in done.stderr


def test_a_handout_has_no_secret_and_checks_the_students_own_claims(cli, mine, tmp_path):
    assert cli("handout", mine, "public").returncode == 0
    files = {each.name: each.read_text() for each in (tmp_path / "public/20-clocks").iterdir()}
    assert set(files) == {
        "lesson.toml",
        "lesson.md",
        *(f"{n}.vdmsl" for n in ("gap", "bank", "count", "coins")),
    }
    assert not any("RESULT < 24" in text for text in files.values())

    def status():
        done = cli("learn", "work", "gap.vdmsl", "--course", "public", "--format", "json", "--timeout", 300)
        return done.json["exercises"][0]["status"], done.json["passed"]

    assert status() == ("untouched", 0)
    for text, expected in ((RIGHT_GAP, "unmarked"), (edited(GAP, "post true", "post RESULT = 1"), "failed")):
        (tmp_path / "work/20-clocks/gap.vdmsl").write_text(text)
        assert status() == (expected, 0)
    assert "has no marking" in cli("mark", "work", "--course", "public").stderr


def test_a_handout_replaces_only_an_earlier_one(mine, tmp_path):
    lessons = lessons_in(mine)
    assert publish(lessons, tmp_path / "public") == publish(lessons, tmp_path / "public")
    [copy] = lessons_in(tmp_path / "public")
    assert [(each.task, each.edit, each.weight) for each in copy.exercises] == [
        (each.task, each.edit, each.weight) for each in lessons[0].exercises
    ]
    with pytest.raises(RuleproofError, match="no earlier handout"):
        publish(lessons, mine)
    with pytest.raises(RuleproofError, match="would be handed out"):
        publish(lessons, tmp_path)
