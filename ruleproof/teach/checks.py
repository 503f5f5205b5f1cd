"""What the engines must decide about an answer, in either language."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ruleproof.driver.planning import Job, NothingToCheck, plan
from ruleproof.driver.tasks import Command, Options, Task
from ruleproof.project.loading.targets import Target
from ruleproof.teach.lesson_files import Exercise
from ruleproof.verdicts import Verdict


@dataclass(frozen=True)
class Check:
    task: Task
    name: str = ""
    """That of the marking's claim. The student's own claims have none, and earn one part mark together."""
    complaint: str | None = None
    """What to tell the student if it fails. A claim of their own needs no such words."""
    verdict: Verdict | None = None
    """The verdict that passes, if that is not the one that the claim expects."""
    title: str = ""
    """The student's name for a claim of their own, where the task has another."""
    is_circle: bool = False
    """It is about the answer without its circular conditions, of which the student needs no values."""


@dataclass(frozen=True)
class Bench:
    """A scratch folder with one answer, in which all else comes from the course."""

    root: Path
    exercise: Exercise
    given: tuple[str, ...]
    handout: bytes
    options: Options

    @property
    def answer(self) -> Path:
        return self.root / self.exercise.handout.name

    @property
    def marking(self) -> Path:
        return self.root / self.exercise.marking.name

    def jobs(self, target: Target) -> list[Job]:
        """Random runs would add nothing to the complete search that a mark needs."""
        try:
            found = plan([target], Command.VERIFY, {}, self.options, 1)
        except NothingToCheck:
            return []
        return [job for job in found if not job.tasks[0].is_stateful]


def circular(condition: str, function: str) -> str:
    """The complaint about a condition that leans on the function which it is to specify."""
    return (
        f"The {condition} of `{function}` is circular: it calls `{function}` itself, so it would change with "
        f"the body, and no mistake there could break it. Hint: Imagine that the body is hidden. Say what "
        f"must be true of the values, without a call of `{function}`, even through another function."
    )


def deleted(part: str, owner: str) -> str:
    return f"The {part} of `{owner}` has been deleted."


PUT_IT_BACK = (
    "Hint: Taking a contract away does not meet it. Put it back. To see it as it was handed out, rename your "
    "file and run the command again."
)
