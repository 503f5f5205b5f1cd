"""The server's side of exploring. It keeps no walk: each request says all of its steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from ruleproof.driver.counterexamples.reopening import opened_record
from ruleproof.driver.tasks import Address, Name
from ruleproof.language.errors import RuleproofError
from ruleproof.report import latest
from ruleproof.web import limits
from ruleproof.web.explorer import failures, graphs, results, sources, stepping
from ruleproof.web.explorer.evaluating import Instance
from ruleproof.web.explorer.following import Project
from ruleproof.web.explorer.verifying import Verification
from ruleproof.web.explorer.walks import Route
from ruleproof.web.messages import Json, Message
from ruleproof.web.workers import Lane, Workers

T = TypeVar("T")
_WALKING = Lane("walks", "the spec", width=3)
_DRAWING = Lane("graphs", "the spec")
_READING_RESULTS = Lane("results", "the spec")
_USUAL_BOXES = 25


@dataclass
class Explorer:
    project: Project
    workers: Workers
    verification: Verification
    _files: dict[str, Path] = field(default_factory=dict)
    """The file of each counterexample that has been listed."""
    _walkers: dict[str, tuple[Address, Instance | None]] = field(default_factory=dict)
    """For each counterexample that has been opened, the machine that walks it and what it is about."""
    _verified_revision: int = 1
    """Only a save starts a verification, and the first revision is that of the server's start."""

    async def _ask(self, lane: Lane, function: Callable[..., T], *arguments: Any, spec: object = None) -> T:
        """Each revision is a further spec to a worker, which unloads none."""
        return await self.workers.call(lane, function, *arguments, spec=repr((self.project.revision, spec)))

    async def follow(self, message: Message) -> Json:
        """A page asks this again and again. It reads anew whatever has another `revision` or `verdicts`."""
        await (project := self.project).renew()
        if project.targets is not None and self._verified_revision != project.revision:
            self._verified_revision = project.revision
            if project.trouble is None:
                self.verification.start(project.targets, project.constants)
            else:
                self.verification.drop()
        return {
            "revision": project.revision,
            "trouble": project.trouble,
            "verdicts": sources.changed_at(each / latest.FILE for each in (Path(), *project.roots)),
            "run": self.verification.run,
            "can_verify": project.targets is not None,
        }

    async def verify(self, message: Message) -> Json:
        await (project := self.project).renew()
        self._verified_revision = project.revision
        if message.optional("stop", bool):
            self.verification.stop()
        elif project.targets is not None and self.verification.run["state"] != "running":
            self.verification.start(project.targets, project.constants)
        return {}

    async def _listed(self, changed_at: float | None) -> list[Json]:
        found = await self._ask(
            _WALKING, failures.listed, self.project.targets, self.project.files, changed_at
        )
        self._files |= {each["id"]: Path(each["file"]) for each in found}
        return found

    async def first_named(self) -> str | None:
        return (await self._listed(None))[0]["id"] if self.project.files else None

    async def saved(self, message: Message) -> Json:
        await self.project.require_loaded()
        return {
            "failures": list(map(_public, failures.distinct(await self._listed(self.project.changed_at))))
        }

    async def failure(self, message: Message) -> Json:
        await self.project.require_loaded()
        if (name := message.get("failure", str)) not in self._files:
            await self._listed(None)
        if name not in self._files or not (file := self._files[name]).exists():
            raise RuleproofError("that counterexample is no longer saved; verify again to find it")
        found = await self._ask(_WALKING, failures.opened, file, spec=name)
        if found["machine"] is not None:
            address = replace(opened_record(file)[1], claim=Name(*found["machine"]))
            self._walkers[name] = address, found["about"] and Instance(*found["about"])
        return _public(found)

    async def _machine(self, message: Message) -> tuple[Address, Instance | None]:
        await self.project.require_loaded()
        if (name := message.optional("failure", str)) is not None:
            if name not in self._walkers and (await self.failure(message))["machine"] is None:
                raise RuleproofError("that counterexample has no steps")
            return self._walkers[name]
        entry = self.project.catalog.entry(message.get("machine", str))
        size = [{}, *entry.at][message.index("size", 1 + len(entry.at))]
        return Address(Path(entry.root), Name(entry.module, entry.name), entry.overrides | size), None

    async def walk(self, message: Message) -> Json:
        address, about = await self._machine(message)
        return await self._ask(_WALKING, stepping.walked, _route(address, message), about, spec=address)

    async def graph(self, message: Message) -> Json:
        address, _ = await self._machine(message)
        most = message.index("most", limits.GRAPH_STATES + 1) or _USUAL_BOXES
        arguments = _route(address, message), most, message.optional("field", str)
        return await self._ask(_DRAWING, graphs.graph_of, *arguments, spec=address)

    async def results(self, message: Message) -> Json:
        await (project := self.project).require_loaded()
        if project.targets is None:
            return {"definitions": []}
        machine = (await self._machine(message))[0] if "machine" in message.fields else None
        return await self._ask(
            _READING_RESULTS, results.latest_results, project.targets, project.constants, machine
        )


def _route(address: Address, message: Message) -> Route:
    steps = [Message.of(each).fields for each in message.optional("steps", list) or []]
    if len(steps) > limits.MOVES:
        raise RuleproofError(f"a walk has at most {limits.MOVES:,} steps")
    at = message.index("at", len(steps) + 1) if "at" in message.fields else len(steps)
    return Route(
        address, message.optional("start", str), bool(message.optional("is_start_typed", bool)), steps, at
    )


def _public(failure: Json) -> Json:
    return {key: value for key, value in failure.items() if key not in ("file", "module", "culprit")}
