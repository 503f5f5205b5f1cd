"""The marks of a class as a table for a spreadsheet, and as a page for each student."""

from __future__ import annotations

import csv
import hashlib
import html
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ruleproof.escaping import printable
from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError
from ruleproof.teach.classroom import Student
from ruleproof.teach.feedback import Status
from ruleproof.teach.progress import hints_for

GRADEBOOK, PAGES = "gradebook.csv", "feedback"
_LONGEST_NAME = 60
_MONTHS = "january february march april may june july august september october november december sept"
_IN_A_VALUE = {"e", "t", "a", "p", "am", "pm", *_MONTHS.split(), *(each[:3] for each in _MONTHS.split())}
"""The words that a spreadsheet takes as part of a number, a time or a date."""

_STYLE = """
:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse }
th, td { text-align: left; padding: .15rem 2rem .15rem 0; border-bottom: 1px solid #8884 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #8882; padding: .75rem }
"""


def as_text(name: str) -> str:
    """An apostrophe goes before what a spreadsheet would read as a formula or as a value."""
    name = printable(name).replace("\n", "\\n")
    plain = unicodedata.normalize("NFKC", name).casefold()
    is_value = re.search(r"\d", plain) and _IN_A_VALUE.issuperset(re.findall(r"[^\W\d_]+", plain))
    return f"'{name}" if is_value or re.match(r"[\s=+\-@#']|(true|false)\s*$", plain) else name


def _number(points: float) -> float:
    return int(rounded) if (rounded := round(points, 6)) == int(rounded) else rounded


def as_csv(students: Sequence[Student], pages: Sequence[str]) -> bytes:
    """Excel reads UTF-8 only after a byte order mark."""
    table = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    columns = [as_text(f"{each.id} ({_number(grade.weight)})") for each, grade in students[0].grades.items()]
    table.writerow(["student", "total", "out of", "percent", *columns, "undecided", "missing", "feedback"])
    for student, page in zip(students, pages, strict=True):
        percent = round(100 * student.points / student.most, 1) if student.most else 0
        points = [student.points, student.most, percent, *(each.points for each in student.grades.values())]
        lists = (student.exercises_that_are(each) for each in (Status.UNDECIDED, Status.MISSING))
        notes = [as_text(" ".join(exercise.name for exercise in each)) for each in lists]
        table.writerow([as_text(student.name), *map(_number, points), *notes, f"{PAGES}/{page}"])
    return text.getvalue().encode("utf-8-sig")


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _page_lines(student: Student) -> Iterator[str]:
    name = _escaped(student.name)
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>Feedback for {name}</title>\n<style>{_STYLE}</style>\n<h1>Feedback for {name}</h1>"
    yield f"<p>{_number(student.points)} out of {_number(student.most)}</p>"
    yield "<table>\n<tr><th>Exercise</th><th>Result</th><th>Mark</th></tr>"
    for exercise, (mark, points, weight) in student.grades.items():
        cells = _escaped(exercise.id), mark.status, f"{_number(points)} out of {_number(weight)}"
        yield f"<tr>{''.join(f'<td>{each}</td>' for each in cells)}</tr>"
    yield "</table>"
    for exercise, (mark, _, _) in student.grades.items():
        if not mark.feedback:
            continue
        yield f"<h2>{_escaped(exercise.id)}</h2>\n<p>{_escaped(exercise.task)}</p>"
        yield f"<pre>{_escaped(mark.feedback)}</pre>"
        if mark.met and mark.unmet:
            yield f"<p>It meets {len(mark.met)} of the {len(mark.met) + len(mark.unmet)} checks.</p>"
        if mark.status is not Status.MISSING:
            yield from (f"<p>Hint: {_escaped(each)}</p>" for each in hints_for(exercise, mark)[:1])
    yield "</html>\n"


def _page_names(students: Sequence[Student]) -> list[str]:
    """No two are the same, even to a file system that ignores case and the way that an accent is encoded."""

    def key(stem: str) -> str:
        return unicodedata.normalize("NFKC", stem).casefold()

    stems = [re.sub(r'[/\\:*?"<>|\n]', "_", printable(each.name))[:_LONGEST_NAME] for each in students]
    counts = Counter(map(key, stems))
    marks = (hashlib.sha256(ascii(each.name).encode()).hexdigest()[:8] for each in students)
    pairs = zip(stems, marks, strict=True)
    return [f"{stem}.html" if counts[key(stem)] == 1 else f"{stem}-{mark}.html" for stem, mark in pairs]


def prepare(folder: Path) -> None:
    """A bad path fails before the marking, and not after it."""
    try:
        (folder / PAGES).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RuleproofError(f"cannot write to {folder}: {error.strerror}") from None


def write(folder: Path, students: Sequence[Student]) -> None:
    pages = _page_names(students)
    files = {folder / GRADEBOOK: as_csv(students, pages)}
    for student, page in zip(students, pages, strict=True):
        files[folder / PAGES / page] = "\n".join(_page_lines(student)).encode()
    for file, content in files.items():
        try:
            write_whole(file, content)
        except OSError as error:
            raise RuleproofError(f"cannot write {file}: {error.strerror}") from None
