"""What the engines must decide about an answer, in either language."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ruleproof.driver.planning import Job, NothingToCheck, plan
from ruleproof.driver.tasks import Command, Options, Task
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.loading.targets import Target
from ruleproof.teach.lesson_files import Exercise
from ruleproof.verdicts import Verdict

PARTS = {
    "heading": "heading",
    "type": "type",
    "inv": "invariant",
    "eq": "equality",
    "ord": "order",
    "init": "initialisation",
    "body": "body",
    "loops": "loop annotation",
    "ext": "`ext` clause",
    "pre": "precondition",
    "post": "postcondition",
    "errs": "`errs` clause",
    "measure": "measure",
}
"""Each part under its name in `edit`, with the words for it. They stand in the order of VDM-SL's text."""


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


def require_known(edit: Sequence[str], names: Collection[str], parts: Collection[str]) -> None:
    for text in edit:
        name, dot, part = text.partition(".")
        if name not in names or (dot and part not in parts):
            hint = suggestion(part, parts) if name in names else suggestion(name, names)
            raise RuleproofError(f"the lesson's `edit` has {text}, which the handout lacks. {hint}")


def change_only(edit: Sequence[str]) -> str:
    """The hint for an answer that has changed what is given."""
    parts = (each.partition(".") for each in edit)
    texts = [f"the {PARTS[part]} of `{name}`" if part else f"`{name}`" for name, _, part in parts]
    return f"Hint: Put it back as it was. Change only {' and '.join(texts) or 'what you add'}."


def deleted(part: str, owner: str) -> str:
    return f"The {part} of `{owner}` has been deleted."


PUT_IT_BACK = (
    "Hint: Taking a contract away does not meet it. Put it back. To see it as it was handed out, rename your "
    "file and run the command again."
)
