"""Carries out one task. The engines are imported late, because each brings a heavy library with it."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ruleproof.budget import Budget, Deadline
from ruleproof.driver.deciding.machines import MachineDecision
from ruleproof.driver.tasks import Address, Answer, Task
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.verdicts import Result, Verdict


def decide(task: Task, report: Callable[[int], None] = lambda states: None) -> Answer:
    """Both stages in one call. A worker gets a call for each, since either may have to be killed."""
    answer = first_answer(task, report)
    return with_tests(task, answer) if task.needs_tests(answer) else answer


def with_tests(task: Task, proof: Answer | str) -> Answer:
    """A string says why the first stage has no answer. The tests have a timeout of their own."""
    from ruleproof.driver.deciding.testing import tested

    started, deadline = time.monotonic(), Deadline(task.seconds_for_tests(proof))
    budget = Budget(deadline, effort=task.options.effort)
    answer = tested(task, proof, budget)
    for address in task.fallbacks:
        if answer.results[0].verdict is not Verdict.REFUTED:
            other = tested(replace(task, address=address), answer, budget)
            answer = other if other.results[0].verdict is Verdict.REFUTED else answer
    earlier = 0.0 if isinstance(proof, str) else proof.results[0].seconds
    results = tuple(replace(row, seconds=earlier + time.monotonic() - started) for row in answer.results)
    is_timed_out = isinstance(proof, str) or proof.is_timed_out or deadline.has_expired
    return replace(answer, results=results, is_timed_out=is_timed_out)


def first_answer(task: Task, report: Callable[[int], None]) -> Answer:
    has_free = any(each.free for each in task.addresses)
    answer = partial(_with_free_constants if has_free else _at_each_size, task, report)
    if not task.options.is_audited:
        return answer()
    from ruleproof.driver.auditing.running import audited

    return audited(task, answer)


def _with_free_constants(task: Task, report: Callable[[int], None]) -> Answer:
    from ruleproof.driver.deciding.every_value import for_every_value

    started = time.monotonic()
    for address in task.addresses:
        own = replace(task, address=address, fallbacks=(), options=replace(task.options, is_audited=False))
        answer = for_every_value(own, partial(decide, report=report)) if address.free else decide(own, report)
        if answer.results[0].verdict is Verdict.REFUTED:
            break
    seconds = time.monotonic() - started
    return replace(answer, results=tuple(replace(row, seconds=seconds) for row in answer.results))


def _at_each_size(task: Task, report: Callable[[int], None]) -> Answer:
    started, deadline = time.monotonic(), Deadline(task.options.timeout)
    budget = Budget(deadline, effort=task.options.effort)
    answer = _at_one_size(task, budget, report)
    for address in task.fallbacks:
        if answer.results[0].verdict is not Verdict.REFUTED:
            other = _at_one_size(replace(task, address=address), budget, report)
            answer = min(answer, other, key=lambda each: each.results[0].verdict.strength)
    if answer.results[0].verdict is not Verdict.REFUTED and all(e.expects_refutation for e in answer.results):
        answer = _without_docstrings(task, budget, report) or answer
    answer = _for_every_pick(task, answer, deadline)
    seconds = time.monotonic() - started
    results = tuple(replace(row, seconds=seconds) for row in answer.results)
    return replace(answer, results=results, is_timed_out=deadline.has_expired)


def _without_docstrings(task: Task, budget: Budget, report: Callable[[int], None]) -> Answer | None:
    """What is meant to fail may fail by a documented exception, unless the right code raises one too.

    Otherwise, writing a docstring could make a planted fault go unnoticed.
    """
    if len(task.address.open().readings) == 1:
        return None
    strict = replace(task.address, heeds_docstrings=False)

    def refutation(address: Address) -> Answer | None:
        answer = _at_one_size(replace(task, address=address), budget, report)
        return answer if any(row.verdict is Verdict.REFUTED for row in answer.results) else None

    if (found := refutation(strict)) is None or (strict.fault and refutation(replace(strict, fault=None))):
        return None
    return replace(found, replays={})


def _for_every_pick(task: Task, answer: Answer, deadline: Deadline) -> Answer:
    """A failure under the picks that the import made is a failure, but a success may be theirs alone."""
    passes = [row.verdict.strength > 0 or row.verdict is Verdict.VACUOUS for row in answer.results]
    if not any(passes) or (why := task.address.why_loose(deadline.within(deadline.left / 2))) is None:
        return answer

    def weakened(row: Result) -> Result:
        verdict = Verdict.BOUNDED if row.verdict is Verdict.PROVED else row.verdict
        return replace(row, verdict=verdict).noting(why)

    results = tuple(
        weakened(row) if passed else row for row, passed in zip(answer.results, passes, strict=True)
    )
    explorations = tuple(replace(each, complete=False) for each in answer.explorations)
    return replace(answer, results=results, explorations=explorations)


def _at_one_size(task: Task, budget: Budget, report: Callable[[int], None]) -> Answer:
    claim = task.address.open()
    if isinstance(claim, FunctionClaim):
        from ruleproof.driver.deciding.functions import decide_function

        return decide_function(task, claim, budget)
    return MachineDecision(task, claim, budget, report).answer()
