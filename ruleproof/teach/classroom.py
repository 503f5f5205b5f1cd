"""Marks a class, with part marks and weights."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ruleproof.teach.feedback import Mark, Status
from ruleproof.teach.grading import Attempt, Grader
from ruleproof.teach.hand_ins import HandIn
from ruleproof.teach.lesson_files import Exercise, Lesson


class Grade(NamedTuple):
    mark: Mark
    points: float
    weight: float


@dataclass(frozen=True)
class Student:
    name: str
    grades: dict[Exercise, Grade]

    @property
    def points(self) -> float:
        return math.fsum(each.points for each in self.grades.values())

    @property
    def most(self) -> float:
        return math.fsum(each.weight for each in self.grades.values())

    def exercises_that_are(self, status: Status) -> list[Exercise]:
        return [exercise for exercise, each in self.grades.items() if each.mark.status is status]


def share_earned(mark: Mark, handout: Mark) -> float:
    """The share of the checks that the handout fails, and the answer meets.

    An answer that breaks any other earns nothing, since `false` meets every check that asks for strength.
    """
    if mark.status is Status.PASSED:
        return 1
    if handout.status is Status.UNDECIDED or not mark.unmet or not set(handout.met) <= set(mark.met):
        return 0
    gained = len(mark.met) - len(handout.met)
    return gained / (gained + len(mark.unmet))


def graded(
    hand_ins: Sequence[HandIn],
    lessons: Sequence[Lesson],
    weights: Mapping[Exercise, float],
    grader: Grader,
    progress: Callable[[int, int], None],
) -> list[Student]:
    homes = {exercise: lesson for lesson in lessons for exercise in lesson.exercises}
    handed_in = dict.fromkeys(
        Attempt(homes[exercise], exercise, answer)
        for each in hand_ins
        for exercise, answer in each.answers.items()
        if isinstance(answer, bytes)
    )
    attempts = [each for each in handed_in if not each.is_untouched]
    marks: dict[tuple[Exercise, bytes], Mark] = {}
    for attempt, found in grader.decided(attempts):
        marks[attempt.exercise, attempt.answer] = found
        progress(len(marks), len(attempts))
    partial = dict.fromkeys(exercise for (exercise, _), found in marks.items() if found.met and found.unmet)
    starts = grader.decided(Attempt(homes[each], each, each.handout.read_bytes()) for each in partial)
    handouts = {attempt.exercise: found for attempt, found in starts}

    def grade(exercise: Exercise, answer: bytes | str) -> Grade:
        untouched = Mark(Status.UNTOUCHED)
        found = (
            Mark(Status.MISSING, answer)
            if isinstance(answer, str)
            else marks.get((exercise, answer), untouched)
        )
        handout = handouts.get(exercise, untouched)
        if found.met and found.unmet and handout.status is Status.UNDECIDED:
            found = replace(found, status=Status.UNDECIDED)  # Its part marks are not known.
        share, weight = share_earned(found, handout), weights[exercise]
        return Grade(found, weight if share == 1 else round(share * weight, 2), weight)

    return [
        Student(each.name, {exercise: grade(exercise, answer) for exercise, answer in each.answers.items()})
        for each in hand_ins
    ]
