"""Runs `verify` in a worker process, which can be killed when an edit has outdated its work."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ruleproof.driver.baselines.comparing import Baselines
from ruleproof.driver.cache import Cache
from ruleproof.driver.judging import Judged
from ruleproof.driver.planning import NothingToCheck
from ruleproof.driver.session import Listener, Session
from ruleproof.driver.tasks import Command, Options
from ruleproof.driver.workers.child import report_progress
from ruleproof.driver.workers.pool import Closed, Pool
from ruleproof.engines.resources import Resources, cores
from ruleproof.verdicts import Exploration


class _Sender(Listener):
    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        report_progress(list(results))


def _verify(folder: Path, targets: Sequence[str]) -> None:
    os.chdir(folder)  # The cache and the saved counterexamples are those of the command in this folder.
    options, baselines = Options(resources=Resources(cores())), Baselines(Command.VERIFY, None)
    with contextlib.suppress(NothingToCheck):
        Session(Command.VERIFY, options, None, _Sender(), Cache(), baselines=baselines).run(targets, {})


async def verify(
    pool: Pool, folder: Path, targets: Sequence[str], hear: Callable[[list[Judged]], None]
) -> None:
    """`hear` gets the results as they come, and none once this is cancelled. Raises as `Worker.call` does."""
    loop, worker = asyncio.get_running_loop(), pool.worker()

    def passed_on(results: list[Judged]) -> None:
        if not worker.is_closed:
            hear(results)

    def run() -> None:
        with contextlib.suppress(Closed):
            worker.call(
                partial(_verify, folder, targets),
                progress=lambda results: loop.call_soon_threadsafe(passed_on, results),
            )

    try:
        await asyncio.to_thread(run)
    finally:
        worker.close()
