"""Runs tasks in workers. Whatever goes wrong there becomes a string that says why a task has no answer."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.driver import preloading
from ruleproof.driver.batching import batches
from ruleproof.driver.tasks import DEFAULT_TIMEOUT, Answer, BadInput, Call, Command, Task
from ruleproof.driver.workers.child import WorkerError, report_progress
from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.driver.workers.launching import Preload
from ruleproof.driver.workers.pool import TICK, Pool, Worker
from ruleproof.driver.workers.process import TimedOut
from ruleproof.exhaustion import OUT_OF_MEMORY, is_out_of_memory, limit_memory
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.project.claims.predicates import MISTAKES
from ruleproof.project.loading import loader
from ruleproof.runtime.failures import describe
from ruleproof.runtime.violations import is_the_specs

GRACE = 2.0
"""The seconds past its timeout in which a worker may still report what it has found."""

_until_exit = contextlib.ExitStack()

Tick = Callable[[dict[int, int | None]], None]
"""Is told the positions of the running tasks, each with the states that it has found."""

Answers = Iterator[tuple[int, Answer | str]]
"""The position of each task, with its answer or with why there is none."""


class TaskPool(Pool):
    """A pool whose workers are set up for the engines."""

    def __init__(self, size: int, command: Command = Command.VERIFY, memory: int = 0) -> None:
        """With `memory`, no worker gets more than so many bytes."""
        self.shares = size
        """Into how many parts a claim's cases are best divided."""
        self._scratch = tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True)
        setup = partial(_set_up, self._scratch.name, memory)
        super().__init__(size, preloading.FOR_COMMAND[command], setup, is_quiet=True)

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._scratch.cleanup()

    def run(self, tasks: Sequence[Task], tick: Tick) -> Answers:
        planned = batches(tasks, self.size)
        for load, users in Counter(_engine_for(tasks[batch[0]]) for batch in planned).items():
            if users > self.size:
                self.preload(load)
        return self.map(lambda worker, at: execute(worker, tasks[at]), planned, tick, isolates_batches=True)


def execute(worker: Worker, work: Task | Call) -> Any:
    """Returns the task's answer or the call's result, or else a string that says why there is none."""
    if isinstance(work, Call):
        return _call(worker, work)
    answer = _call(worker, Call(partial(_decide, work), work.options.timeout), work.options.audit_seconds)
    if not work.needs_tests(answer):
        return answer
    load = preloading.load_sampler if work.is_search else preloading.load_tester
    _call(worker, Call(load, DEFAULT_TIMEOUT))  # This is kept out of the tests' own time.
    tested = _call(worker, Call(partial(_test, work, answer), work.seconds_for_tests(answer)))
    if isinstance(tested, Answer | BadInput):
        return tested
    return answer if isinstance(answer, str) else answer.left_untested(tested)


def _call(worker: Worker, call: Call, more_seconds: float = 0) -> Any:
    try:
        return worker.call(partial(attempt, call.action), call.timeout + more_seconds + GRACE)
    except TimedOut:
        return Deadline(call.timeout).reason
    except WorkerError as error:
        return str(error).splitlines()[-1]


def attempt(action: Callable[[], object]) -> Any:
    """Runs in a worker. Returns what the action returns, or else why it has failed."""
    MISTAKES.clear()
    result = on_a_deep_stack(partial(_or_reason, action)).result()
    return BadInput(MISTAKES[0]) if MISTAKES and isinstance(result, Answer | str) else result


def _or_reason(action: Callable[[], object]) -> object:
    try:
        return action()
    except (RuleproofError, NotExecutable) as error:
        return str(error)
    except RecursionError:
        return "the code nests too deeply"
    except SystemExit:
        return "the spec called exit()"
    except BaseException as error:
        if is_out_of_memory(error):
            return OUT_OF_MEMORY
        if not isinstance(error, Exception) and is_the_specs(error):
            return f"the spec raised {describe(error)}"
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"internal error: {error!r} at {os.path.basename(frame.filename)}:{frame.lineno}"


def _engine_for(task: Task) -> Preload:
    if task.is_search:
        return preloading.load_explorer
    is_sampled = task.is_stateful or task.command is Command.TEST
    return preloading.load_sampler if is_sampled else preloading.load_prover


def _set_up(scratch: str, memory: int = 0) -> None:
    limit_memory(memory)
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
    sys.set_int_max_str_digits(0)
    _until_exit.enter_context(loader.snapshot())  # A worker serves one run, which reads each file once.


def _decide(task: Task) -> Answer:
    from ruleproof.driver.deciding.dispatch import first_answer  # Only a worker needs the engines.

    next_report = time.monotonic() + TICK

    def report(states: int) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            next_report = time.monotonic() + TICK
            report_progress(states)

    gc.freeze()  # What earlier tasks have made mostly stays, so the collector need not look at it again.
    return first_answer(task, report)


def _test(task: Task, proof: Answer | str) -> Answer:
    from ruleproof.driver.deciding.dispatch import with_tests

    gc.freeze()
    return with_tests(task, proof)
