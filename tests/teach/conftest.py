"""Marks answers in this process."""

import pytest

from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.tasks import Call
from ruleproof.language.errors import RuleproofError
from ruleproof.teach.lesson_files import read_course
from ruleproof.teach.marker import mark

EXERCISES = {each.name: (lesson, each) for lesson in read_course() for each in lesson.exercises}


def handout(name):
    return EXERCISES[name][1].handout.read_text(encoding="utf-8")


def solution(name):
    return EXERCISES[name][1].handout.with_stem(f"{name}_solution").read_text(encoding="utf-8")


def edited(text, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def in_process(work):
    try:
        return work.action() if isinstance(work, Call) else decide(work)
    except RuleproofError as error:
        return str(error)


def marked(name, answer, exercises=EXERCISES, **options):
    content = answer if isinstance(answer, bytes) else answer.encode()
    return mark(*exercises[name], content, in_process, 120, **options)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
