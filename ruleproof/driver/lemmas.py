"""Proves each cited lemma once in a run, however many theorems and workers use it.

A theorem's task is granted its lemmas, and their jobs are put before its own. Its answer then stands only if
theirs are `proved`. A task proves for itself each lemma that it is not granted, as in a cycle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import FunctionType

from ruleproof.driver.planning import Job, jobs_for
from ruleproof.driver.tasks import Address, Answer, Command, Name, Options, Task
from ruleproof.graphs import reachable
from ruleproof.language.theorems import THEOREM
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.references import Link, references
from ruleproof.verdicts import Result, Verdict, resting_on


def _key(address: Address) -> str:
    return repr((address.root, address.claim, sorted(address.overrides.items()), address.peers))


def _is_proof(task: Task) -> bool:
    is_prover = task.command in (Command.VERIFY, Command.PROVE) and not (task.is_search or task.is_stateful)
    return is_prover and task.address.fault is None and not task.address.free


def _cited_by(address: Address) -> Iterator[Address]:
    """The theorems that `using=` names, itself or through other functions of the spec."""
    module = address.spec.module(address.claim.module)
    claim = claims_of(module).get(address.claim.name)
    if not isinstance(claim, FunctionClaim) or claim.using is None:
        return

    prefix = f"{address.spec.package}."

    def named(function: Callable[..., object]) -> Iterator[Callable[..., object]]:
        if not hasattr(function, THEOREM) and function.__module__.startswith(prefix):
            for link, _, each in references(function):
                if link in (Link.GLOBAL, Link.PART) and isinstance(each, FunctionType):
                    yield each

    for lemma in reachable([claim.using], named):
        if hasattr(lemma, THEOREM) and lemma.__module__.startswith(prefix):
            name = Name(lemma.__module__.removeprefix(prefix), lemma.__name__)
            if getattr(claims_of(address.spec.module(name.module)).get(name.name), "function", None) is lemma:
                yield replace(address, claim=name, machines=())


def with_lemmas(jobs: Sequence[Job], options: Options, workers: int) -> list[Job]:
    """The jobs, each after those of its lemmas. A lemma that was not asked for gets a hidden job."""
    if not any(job.has_lemmas for job in jobs):
        return list(jobs)
    asked = {
        _key(job.tasks[0].address): job for job in jobs if _is_proof(job.tasks[0]) and not job.is_left_out
    }
    ordered: list[Job] = []
    started: set[str] = set()
    done: set[str] = set()
    cited: set[str] = set()

    def add(job: Job) -> None:
        task, granted = job.tasks[0], []
        started.add(_key(task.address))
        for address in _cited_by(task.address) if job.has_lemmas else ():
            if (key := _key(address)) not in started:
                [hidden] = jobs_for(address, task.command, options, job.settings, workers)
                add(asked.get(key) or replace(hidden, is_left_out=False, is_hidden=True))
            if key in done:
                cited.add(key)
                granted.append(address.claim)
        ordered.append(replace(job, tasks=tuple(replace(each, lemmas=tuple(granted)) for each in job.tasks)))
        done.add(_key(task.address))

    for job in jobs:
        if asked.get(key := _key(job.tasks[0].address)) is not job:
            ordered.append(job)
        elif key not in started:
            add(job)

    def marked(job: Job) -> Job:
        is_lemma = _is_proof(job.tasks[0]) and not job.is_left_out and _key(job.tasks[0].address) in cited
        return replace(job, tasks=tuple(replace(each, is_lemma=is_lemma) for each in job.tasks))

    return list(map(marked, ordered))


class Settlement:
    """Takes the answers in the order of the plan, and withdraws each proof that a lemma does not bear out."""

    def __init__(self) -> None:
        self._lemmas: dict[str, Result] = {}

    def settled(self, job: Job, answer: Answer) -> Answer:
        task = job.tasks[0]
        if task.lemmas:
            answer = replace(answer, results=tuple(self._resting(task, row) for row in answer.results))
        if task.is_lemma:
            [self._lemmas[_key(task.address)]] = answer.results
        return answer

    def _resting(self, task: Task, row: Result) -> Result:
        if row.verdict.strength <= 0 and row.verdict is not Verdict.VACUOUS:
            return row
        rows = {name: self._lemmas.get(_key(replace(task.address, claim=name))) for name in task.lemmas}
        for name, lemma in rows.items():
            if lemma is None or lemma.verdict is not Verdict.PROVED:
                why = f"it cites {name.name}, whose own claim is {lemma.verdict if lemma else 'not decided'}"
                why += f": {lemma.reason}" if lemma and lemma.reason else ""
                return replace(row, verdict=Verdict.UNKNOWN, reason=why, assumes=())
        return resting_on(row, [row, *filter(None, rows.values())])
