"""The server's side of exploring. It keeps no walk: each request says all of its steps."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleproof.driver.counterexamples.reopening import opened_record
from ruleproof.driver.tasks import Address, Name
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.web import limits
from ruleproof.web.catalog import Catalog, Constants
from ruleproof.web.explorer import failures, graphs, results, stepping
from ruleproof.web.messages import Json, Message
from ruleproof.web.workers import Lane, Workers

_WALKING = Lane("walks", "the spec", width=3)
_READING_RESULTS = Lane("results", "the spec")
_VERIFYING = Lane("verification", "the verification", seconds=None)


@dataclass
class Explorer:
    catalog: Catalog
    rule_workers: Workers
    verifiers: Workers
    targets: Sequence[str]
    constants: Constants
    resources: Resources
    files: Sequence[Path]
    """The counterexamples that the command line names."""
    _failures: dict[str, Json] = field(default_factory=dict)
    _walkers: dict[str, Address] = field(default_factory=dict)
    """For each counterexample that has been opened, the machine that walks it."""
    _verifying: asyncio.Task[None] | None = None
    _run: Json = field(default_factory=dict)
    """How far the last verification has come, or why it failed."""

    @property
    def _has_specs(self) -> bool:
        return bool(self.targets or not self.files)

    async def _list(self) -> None:
        found = await self.rule_workers.call(
            _WALKING, failures.listed, self.targets if self._has_specs else None, self.files
        )
        self._failures = {each["id"]: each for each in found}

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
        file = Path(self._failures[name]["file"])
        found = await self.rule_workers.call(_WALKING, failures.opened, file, spec=name)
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
        return await self.rule_workers.call(_WALKING, stepping.walked, route, spec=repr(address))

    async def graph(self, message: Message) -> Json:
        address = await self._address(message)
        return await self.rule_workers.call(_WALKING, graphs.graph_of, address, spec=repr(address))

    async def _verify(self) -> None:
        self._run = {}
        try:
            arguments = self.targets, self.constants, self.resources
            await self.verifiers.call(_VERIFYING, results.verify, *arguments, listener=self._run.update)
        except RuleproofError as error:
            self._run["error"] = str(error)

    @property
    def _is_verifying(self) -> bool:
        return self._verifying is not None and not self._verifying.done()

    def stop(self) -> None:
        if self._verifying is not None:
            self._verifying.cancel()

    async def verify(self, message: Message) -> Json:
        if message.optional("stop", bool):
            self.stop()
        elif self._has_specs and not self._is_verifying:
            self._verifying = asyncio.create_task(self._verify())
        return {}

    async def results(self, message: Message) -> Json:
        shown = {"run": dict(self._run), "is_verifying": self._is_verifying, "can_verify": self._has_specs}
        rows = (
            await self.rule_workers.call(
                _READING_RESULTS, results.latest_results, self.targets, self.constants
            )
            if self._has_specs
            else []
        )
        return {**shown, "rows": rows, **await self.saved(message)}


def _public(failure: Json) -> Json:
    return {key: value for key, value in failure.items() if key != "file"}
