"""The server's side of exploring. It keeps no walk: each request says all of its steps."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleproof.language.errors import RuleproofError
from ruleproof.language.resources import Resources
from ruleproof.verify.reopening import opened_record
from ruleproof.verify.tasks import Address, Name
from ruleproof.web import failures, graphs, limits, results, stepping
from ruleproof.web.catalog import Catalog, Constants
from ruleproof.web.messages import Json, Message
from ruleproof.web.workers import Lane, Workers

_WALKING = Lane("walks", "the spec", width=3)
_VERIFYING = Lane("verification", "the verification", seconds=None)


@dataclass
class _Run:
    """The reading of the cache, or a verification."""

    is_fresh: bool
    rows: list[Json] = field(default_factory=list)
    progress: Json | None = None
    error: str | None = None
    task: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self.task is not None and not self.task.done()

    def hear(self, news: Json) -> None:
        self.rows += news.get("rows", ())
        self.progress = news.get("progress", self.progress)


@dataclass
class Explorer:
    catalog: Catalog
    rules: Workers
    verifiers: Workers
    targets: Sequence[str]
    constants: Constants
    resources: Resources
    files: Sequence[Path]
    """The counterexamples that the command line names."""
    _failures: dict[str, Json] = field(default_factory=dict)
    _walkers: dict[str, Address] = field(default_factory=dict)
    """For each counterexample that has been opened, the machine that walks it."""
    _run: _Run | None = None

    @property
    def _has_specs(self) -> bool:
        return bool(self.targets or not self.files)

    async def _list(self) -> None:
        found = await self.rules.call(
            _WALKING, failures.listed, self.targets if self._has_specs else None, self.files
        )
        self._failures = {}
        for each in found:
            self._failures.setdefault(each["id"], each)

    async def first_named(self) -> str | None:
        if self.files:
            await self._list()
        return next(iter(self._failures), None)

    async def saved(self, message: Message) -> Json:
        await self._list()
        return {"failures": list(map(_public, self._failures.values()))}

    async def failure(self, message: Message) -> Json:
        await self._list()
        if (name := message.get("failure", str)) not in self._failures:
            raise RuleproofError("that counterexample is no longer saved; verify again to find it")
        file = Path(self._failures[name]["path"])
        found = await self.rules.call(_WALKING, failures.opened, file, spec=name)
        if found["machine"] is not None:
            self._walkers[name] = replace(opened_record(file)[1], claim=Name(*found["machine"]))
        return _public(found)

    async def _address(self, message: Message) -> Address:
        if (name := message.optional("failure", str)) is not None:
            if name not in self._walkers and (await self.failure(message))["machine"] is None:
                raise RuleproofError("that counterexample has no steps")
            return self._walkers[name]
        entry = self.catalog.entry(message.get("machine", str))
        size = [{}, *entry.at][message.index("size", 1 + len(entry.at))]
        return Address(Path(entry.root), Name(entry.module, entry.name), entry.overrides | size)

    async def walk(self, message: Message) -> Json:
        address, steps = await self._address(message), message.optional("steps", list) or []
        if len(steps) > limits.MOVES:
            raise RuleproofError(f"a walk has at most {limits.MOVES:,} steps")
        route = stepping.Route(
            address, message.optional("start", int) or 0, [Message.of(each).fields for each in steps]
        )
        return await self.rules.call(_WALKING, stepping.walked, route, spec=repr(address))

    async def graph(self, message: Message) -> Json:
        address = await self._address(message)
        return await self.rules.call(_WALKING, graphs.graph_of, address, spec=repr(address))

    def _start(self, function: Callable[..., None], *, is_fresh: bool) -> None:
        self.stop()
        run = self._run = _Run(is_fresh)

        async def work() -> None:
            try:
                arguments = self.targets, self.constants, self.resources
                await self.verifiers.call(_VERIFYING, function, *arguments, listener=run.hear)
            except RuleproofError as error:
                run.error = str(error)

        run.task = asyncio.create_task(work()) if self._has_specs else None

    def stop(self) -> None:
        if self._run is not None and self._run.task is not None:
            self._run.task.cancel()

    async def results(self, message: Message) -> Json:
        """With `is_new`, the cache is read again, since a run in a terminal may have added to it."""
        if self._run is None or (message.optional("is_new", bool) and not self._run.is_running):
            self._start(results.recalled, is_fresh=False)
        run = self._run
        assert run is not None
        shown = {
            "rows": list(run.rows),
            "progress": run.progress,
            "error": run.error,
            "is_running": run.is_running,
        }
        return {**shown, "is_fresh": run.is_fresh, "can_verify": self._has_specs, **await self.saved(message)}

    async def verify(self, message: Message) -> Json:
        if message.optional("stop", bool):
            self.stop()
        elif not (self._run and self._run.is_fresh and self._run.is_running):
            self._start(results.verified, is_fresh=True)
        return {}


def _public(failure: Json) -> Json:
    return {key: value for key, value in failure.items() if key != "path"}
