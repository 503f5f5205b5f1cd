"""Carries out one task. The engines are imported late, because each brings a heavy library with it."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from ruleproof.budget import Deadline
from ruleproof.driver.deciding.functions import decide_function
from ruleproof.driver.deciding.machines import MachineDecision
from ruleproof.driver.tasks import Answer, Task
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.verdicts import Verdict


def decide(task: Task, report: Callable[[int], None] = lambda states: None) -> Answer:
    started, deadline = time.monotonic(), Deadline(task.options.timeout)
    answer = _at_one_size(task, deadline, report)
    for address in task.fallbacks:
        if answer.results[0].verdict is not Verdict.REFUTED:
            other = _at_one_size(replace(task, address=address), deadline, report)
            answer = min(answer, other, key=lambda each: each.results[0].verdict.strength)
    seconds = time.monotonic() - started
    return replace(answer, results=tuple(replace(row, seconds=seconds) for row in answer.results))


def _at_one_size(task: Task, deadline: Deadline, report: Callable[[int], None]) -> Answer:
    claim = task.address.open()
    if isinstance(claim, FunctionClaim):
        row = decide_function(task, claim, deadline)
        return Answer((row,), replays={0: (task.address, None)} if row.counterexample else {})
    return MachineDecision(task, claim, deadline, report).answer()
