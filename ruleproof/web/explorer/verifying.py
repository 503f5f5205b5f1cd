"""The run of `verify` that the page starts, and that a save starts again."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ruleproof.driver.cache import Cache
from ruleproof.driver.judging import Judged
from ruleproof.driver.session import Listener, Session
from ruleproof.driver.tasks import Command, Options
from ruleproof.driver.workers.child import report_progress
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.report import latest
from ruleproof.verdicts import Exploration
from ruleproof.web.catalog import Constants
from ruleproof.web.messages import Json
from ruleproof.web.workers import Lane, Workers

_VERIFYING = Lane("verification", "the verification", seconds=None)
_SECONDS_BETWEEN_SAVES = 0.5


class _Recorder(Listener):
    """Saves results for the page as they come, several at a time, since each save rewrites the file."""

    def __init__(self) -> None:
        self._started = self._saved_at = time.time()
        self._unsaved: list[Judged] = []

    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        self._unsaved += results

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        if time.time() > self._saved_at + _SECONDS_BETWEEN_SAVES:
            self.save()
        report_progress({"done": done, "total": total, "running": list(running)})

    def save(self) -> None:
        latest.keep(self._unsaved, self._started)
        self._unsaved, self._saved_at = [], time.time()


def _verify(texts: Sequence[str], constants: Constants, resources: Resources) -> None:
    recorder = _Recorder()
    Session(Command.VERIFY, Options(resources=resources), None, recorder, Cache()).run(texts, constants)
    recorder.save()


@dataclass
class Verification:
    workers: Workers
    resources: Resources
    run: Json = field(default_factory=lambda: {"state": "idle"})
    """Whether the last run is `running`, `stopped` or `idle`, how far it has come, and any error."""
    _task: asyncio.Task[None] | None = None

    async def _verified(self, run: Json, targets: Sequence[str], constants: Constants) -> None:
        try:
            await self.workers.call(
                _VERIFYING, _verify, targets, constants, self.resources, listener=run.update
            )
        except RuleproofError as error:
            run["error"] = str(error)
        run["state"] = "idle"

    def start(self, targets: Sequence[str], constants: Constants) -> None:
        """It takes the place of a run that is under way. What has not changed comes from the cache."""
        self.stop()
        self.run = {"state": "running"}
        self._task = asyncio.create_task(self._verified(self.run, targets, constants))

    def drop(self) -> None:
        """Ends a run whose spec no longer loads. Nobody asked for that, so it is not shown as stopped."""
        self.stop()
        self.run = {"state": "idle"}

    def stop(self) -> None:
        if self._task is not None and self._task.cancel():
            self.run = self.run | {"state": "stopped"}
