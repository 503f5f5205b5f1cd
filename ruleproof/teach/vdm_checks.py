"""In a worker: reads an answer in VDM-SL with its marking, and lists what the engines must decide.

A planted body is a change to the answer's text, so each has a copy of the spec in a folder of its own.
Machines are not searched, since the claim of an operation is about all states.
"""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ruleproof.driver.planning import Job
from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Address, Task
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.targets import Target
from ruleproof.project.loading.vdm_specs import module_name, translated
from ruleproof.teach import vdm_screening
from ruleproof.teach.checks import PARTS, Bench, Check, circular, require_known
from ruleproof.teach.marking import Complaint
from ruleproof.teach.vdm_marking import Marking
from ruleproof.teach.vdm_outline import Definition, Edit, Outline, shape
from ruleproof.verdicts import Result


def _outlines(bench: Bench) -> tuple[Outline, Outline]:
    return Outline(bench.answer), Outline(bench.exercise.handout, bench.handout)


def _jobs(bench: Bench, folder: Path, names: Sequence[str]) -> list[Job]:
    module = module_name(folder, [folder / each for each in (*names, *bench.given)], ())
    jobs = bench.jobs(Target(bench.answer.name, folder, (module,)))
    return [job for job in jobs if not job.tasks[0].is_search]


def _tasks_of(definition: Definition, jobs: Sequence[Job]) -> Iterator[Task]:
    """A polymorphic function has several."""
    for task in (job.tasks[0] for job in jobs):
        address = task.address
        subject = translated(address.root, address.claim.module).translation.subjects[address.claim.name]
        if subject.title.partition("[")[0] in (definition.name, f"{definition.module}`{definition.name}"):
            yield replace(task, address=replace(address, machines=()))


def own_checks(bench: Bench) -> list[Check]:
    answer, handout = _outlines(bench)
    require_known(bench.exercise.edit, [each.name for each in handout.definitions], PARTS)
    for objection in vdm_screening.objections(answer, handout, bench.exercise.edit):
        raise Complaint(objection)
    jobs = _jobs(bench, bench.root, [bench.answer.name])
    return [Check(task, title=each.name) for each in answer.definitions for task in _tasks_of(each, jobs)]


def marking_checks(bench: Bench) -> list[Check]:
    """Lists the checks in the order of the marking file, first without any circular condition."""
    answer, handout = _outlines(bench)
    checks = _marking_checks(bench, answer)
    given_keys = {each.key for each in handout.definitions}
    given = [Outline(bench.root / each) for each in bench.given]
    meant = {shape(each.conjunct) for each in vdm_screening.circles(handout, given)}
    circles = [each for each in vdm_screening.circles(answer, given) if shape(each.conjunct) not in meant]
    if not circles:
        return checks
    complaint = circular(PARTS[circles[0].part], circles[0].owner.name)
    for owner, part, _ in circles:
        if {owner.name, f"{owner.name}.{part}"}.isdisjoint(bench.exercise.edit) and owner.key in given_keys:
            raise Complaint(circular(PARTS[part], owner.name))  # A helper of the student's closes the circle.
    text = answer.edited(Edit(*each.conjunct.span, "true") for each in circles)
    again = _marking_checks(bench, Outline(bench.answer, text.encode()))
    return [*(replace(each, complaint=complaint, is_circle=True) for each in again), *checks]


def _marking_checks(bench: Bench, answer: Outline) -> list[Check]:
    marking = Marking(Outline(bench.marking), answer)
    copies: dict[tuple[Edit, ...], list[Job]] = {}
    checks = []
    for claim in marking.claims():
        if claim.edits not in copies:
            text = answer.edited([*claim.edits, *marking.fillings()])
            copies[claim.edits] = _jobs_of_copy(bench, text, marking.text())
        if not (tasks := list(_tasks_of(claim.subject, copies[claim.edits]))):
            raise Complaint(f"The marking cannot use your answer: {claim.subject.name} makes no claim.")
        checks += [Check(task, claim.name, claim.complaint, claim.verdict) for task in tasks]
    if not checks:
        raise Complaint(f"{bench.marking.name} makes no claim, so it can pass no answer.")
    return checks


def _jobs_of_copy(bench: Bench, answer: str, marking: str) -> list[Job]:
    folder = Path(tempfile.mkdtemp(dir=bench.root))
    for name in bench.given:
        shutil.copyfile(bench.root / name, folder / name)
    (folder / bench.answer.name).write_bytes(answer.encode())
    (folder / bench.marking.name).write_bytes(marking.encode())
    try:
        return _jobs(bench, folder, [bench.answer.name, bench.marking.name])
    except RuleproofError as error:
        raise Complaint(f"The marking cannot use your answer: {error}") from None


def deletions(bench: Bench) -> list[str]:
    return list(vdm_screening.deletions(*_outlines(bench)))


def as_shown(address: Address, rows: Sequence[Result]) -> list[Result]:
    """The rows with VDM-SL's names, places and notation."""
    source_map = SourceMap(translated(address.root, address.claim.module))
    return [source_map.in_notation(source_map.placed(row)) for row in rows]
