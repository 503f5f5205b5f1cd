"""In a worker: imports an answer or its marking, and lists what the engines must decide."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from ruleproof.driver.planning import Job, NothingToCheck, plan
from ruleproof.driver.tasks import Command, Name, Options, Task
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import Target
from ruleproof.teach.marking import PLANTED_FAULT, Complaint
from ruleproof.verdicts import Verdict


@dataclass(frozen=True)
class Check:
    task: Task
    complaint: str | None = None
    """What to tell the student if it fails. A claim of their own needs no such words."""
    verdict: Verdict | None = None
    """The verdict that passes, if that is not the one that the claim expects."""


def _jobs(file: Path, options: Options) -> list[Job]:
    """Random runs would add nothing to the complete search that a mark needs."""
    target = Target(file.name, file.parent, (file.stem,))
    try:
        return [job for job in plan([target], Command.VERIFY, {}, options, 1) if not job.tasks[0].is_stateful]
    except NothingToCheck:
        return []


def own_checks(answer: Path, keep: Sequence[str], options: Options) -> list[Check]:
    jobs = _jobs(answer, options)
    for name in keep:
        rows = [row for job in jobs for row in job.blanks if row.subject == name]
        if not rows:
            raise Complaint(f"{name} must be there, as a theorem, a machine or a function with contracts.")
        if any(row.expects_refutation for row in rows):
            raise Complaint(f"{name} must hold: do not mark it, or a part of it, as refuted.")
    return [Check(job.tasks[0]) for job in jobs]


def marking_checks(marking: Path, answer: Path, options: Options) -> list[Check]:
    """Lists the checks in the order of the marking file."""
    try:
        module = open_spec(marking.parent, {}).module(marking.stem)
    except RuleproofError as error:
        raise Complaint(_why_not_imported(error, answer)) from None
    complaints = dict(_docstrings(ast.parse(marking.read_bytes())))
    names = list(vars(module))
    jobs = sorted(_jobs(marking, options), key=lambda job: names.index(job.blanks[0].subject.split(".")[0]))
    if not jobs:
        raise Complaint(f"{marking.name} makes no claim, so it can pass no answer.")
    return [_check(job, module, marking.stem, complaints) for job in jobs]


def _check(job: Job, module: ModuleType, module_name: str, complaints: dict[str, str]) -> Check:
    task, name = job.tasks[0], job.blanks[0].subject
    complaint = complaints.get(name, f"The marking's claim {name} fails.")
    if (fault := getattr(getattr(module, name, None), PLANTED_FAULT, None)) is None:
        return Check(task, complaint)
    address = replace(task.address, fault=Name(module_name, fault))
    return Check(replace(task, address=address), complaint, Verdict.PROVED)


def _why_not_imported(error: RuleproofError, answer: Path) -> str:
    cause = error.__cause__
    if isinstance(cause, Complaint):
        return str(cause)
    if isinstance(cause, ImportError) and cause.path == str(answer):
        name = str(cause).split("'")[1]
        return f"{answer.name} must define {name}, as it did when it was handed out."
    return f"The marking cannot use your answer: {error}"


def _docstrings(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Yields each claim's name and docstring. A machine's docstring stands below its assignment."""
    for node, following in itertools.zip_longest(tree.body, tree.body[1:]):
        match node, following:
            case ast.FunctionDef(name) as function, _ if text := ast.get_docstring(function):
                yield name, " ".join(text.split())
            case ast.Assign([ast.Name(name)]), ast.Expr(ast.Constant(str(text))):
                yield name, " ".join(text.split())
