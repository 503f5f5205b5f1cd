"""In a worker: imports an answer in Python or its marking, and lists what the engines must decide."""

from __future__ import annotations

import ast
import itertools
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from ruleproof.driver.planning import Job
from ruleproof.driver.tasks import Name
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.loader import open_spec
from ruleproof.project.loading.targets import Target
from ruleproof.teach import python_changes, python_circles, screening
from ruleproof.teach.checks import Bench, Check, circular
from ruleproof.teach.marking import PLANTED_FAULT, Complaint
from ruleproof.verdicts import Verdict


def _jobs(bench: Bench, file: Path) -> list[Job]:
    return bench.jobs(Target(file.name, file.parent, (file.stem,)))


def _parsed(content: bytes) -> ast.Module | None:
    try:
        return ast.parse(content)
    except (SyntaxError, ValueError):
        return None  # The loader reports these, with their place.


def _screen(bench: Bench) -> None:
    try:
        tree = _parsed(bench.answer.read_bytes())
        given = [Path(each).stem for each in bench.given]
        found = tree and min(screening.objections(tree, given), default=None)
    except (RecursionError, MemoryError):
        found = 1, "the code nests too deeply"
    if found:
        hint = "Hint: A specification needs no such thing. Say it with plain functions and contracts."
        raise Complaint(f"{bench.answer.name}:{found[0]}: {found[1]} {hint}")
    if tree and (edit := bench.exercise.edit):
        for objection in python_changes.objections(tree, ast.parse(bench.handout), edit):
            raise Complaint(f"{bench.answer.name}: {objection}")


def own_checks(bench: Bench) -> list[Check]:
    _screen(bench)
    jobs = _jobs(bench, bench.answer)
    for name in bench.exercise.keep:
        rows = [row for job in jobs for row in job.blanks if row.subject == name]
        if not rows:
            raise Complaint(
                f"{name} must be there, as a theorem, a machine or a function with contracts. "
                "Hint: Put it back, under the name that it had."
            )
        if any(row.expects_refutation for row in rows):
            raise Complaint(
                f"{name} must hold: do not mark it, or a part of it, as refuted. "
                "Hint: Take `refuted` away, and mend what makes the claim fail."
            )
    return [Check(job.tasks[0]) for job in jobs]


def marking_checks(bench: Bench) -> list[Check]:
    """Lists the checks in the order of the marking file, first without any circular condition."""
    checks = _marking_checks(bench)
    module = open_spec(bench.root, {}).module(bench.answer.stem)
    if not (circles := list(python_circles.circles(module, ast.parse(bench.handout)))):
        return checks
    complaint = circular(circles[0].kind, circles[0].owner)
    copy = replace(bench, root=Path(tempfile.mkdtemp(dir=bench.root)))
    for name in (*bench.given, bench.marking.name):
        shutil.copyfile(bench.root / name, copy.root / name)
    try:
        copy.answer.write_bytes(python_circles.without(circles, bench.answer.read_bytes()))
        again = _marking_checks(copy)
    except RuleproofError:
        raise Complaint(complaint) from None
    return [*(replace(each, complaint=complaint, is_circle=True) for each in again), *checks]


def _marking_checks(bench: Bench) -> list[Check]:
    marking = bench.marking
    try:
        module = open_spec(bench.root, {}).module(marking.stem)
    except RuleproofError as error:
        raise Complaint(_why_not_imported(error, bench.answer)) from None
    complaints = dict(_docstrings(ast.parse(marking.read_bytes())))
    names = list(vars(module))
    jobs = sorted(_jobs(bench, marking), key=lambda job: names.index(job.blanks[0].subject.split(".")[0]))
    if not jobs:
        raise Complaint(f"{marking.name} makes no claim, so it can pass no answer.")
    return [_check(job, module, marking.stem, complaints) for job in jobs]


def _check(job: Job, module: ModuleType, module_name: str, complaints: dict[str, str]) -> Check:
    task, name = job.tasks[0], job.blanks[0].subject
    complaint = complaints.get(name, f"The marking's claim {name} fails.")
    if (fault := getattr(getattr(module, name, None), PLANTED_FAULT, None)) is None:
        return Check(task, name, complaint)
    address = replace(task.address, fault=Name(module_name, fault))
    return Check(replace(task, address=address), name, complaint, Verdict.PROVED)


def deletions(bench: Bench) -> list[str]:
    answer, handout = _parsed(bench.answer.read_bytes()), _parsed(bench.handout)
    return list(python_changes.deletions(answer, handout, bench.exercise.keep)) if answer and handout else []


def _why_not_imported(error: RuleproofError, answer: Path) -> str:
    cause = error.__cause__
    if isinstance(cause, Complaint):
        return str(cause)
    if isinstance(cause, ImportError) and cause.path == str(answer):
        name = str(cause).split("'")[1]
        return f"{answer.name} must define {name}, as it did when it was handed out. Hint: Put it back."
    return f"The marking cannot use your answer: {error}"


def _docstrings(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Yields each claim's name and docstring. A machine's docstring stands below its assignment."""
    for node, following in itertools.zip_longest(tree.body, tree.body[1:]):
        match node, following:
            case ast.FunctionDef(name) as function, _ if text := ast.get_docstring(function):
                yield name, " ".join(text.split())
            case ast.Assign([ast.Name(name)]), ast.Expr(ast.Constant(str(text))):
                yield name, " ".join(text.split())
