"""Runs tasks on a Dask cluster. Each takes the spec's source with it.

A task runs there as it would here, in a process that can be killed. Dask gives the tasks of a lost worker to
another. A search is driven from here, and spreads its states by itself.
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ruleproof.driver.execution import Answers, TaskPool, Tick, execute
from ruleproof.driver.tasks import Answer, Command, Task
from ruleproof.driver.workers.capture_output import output_to_stderr
from ruleproof.driver.workers.pool import TICK
from ruleproof.engines.explore.dask_client import connected
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.loader import Spec, open_spec, snapshot
from ruleproof.project.loading.vdm_specs import is_vdm_file
from ruleproof.runtime.failures import short_path

_LARGEST_SPEC = 32 << 20
_SECONDS_WITHOUT_WORKERS = 10.0


class ClusterPool(TaskPool):
    def __init__(self, size: int, command: Command, address: str) -> None:
        self._client = connected(address)
        super().__init__(size, command)
        self.shares = sum(self._client.nthreads().values())

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._client.close()

    def run(self, tasks: Sequence[Task], tick: Tick) -> Answers:
        """The searches come last, since they need all the workers at once."""
        yield from self._remotely({at: task for at, task in enumerate(tasks) if not task.is_search}, tick)
        own = [at for at, task in enumerate(tasks) if task.is_search]
        for at, answer in super().run(
            [tasks[at] for at in own], lambda busy: tick({own[at]: busy[at] for at in busy})
        ):
            yield own[at], answer

    def _remotely(self, tasks: dict[int, Task], tick: Tick) -> Answers:
        with output_to_stderr(), snapshot():
            for address in (task.address for task in tasks.values()):  # Planning has shown that imports end.
                for name in filter(None, (address.claim, address.fault, *address.machines)):
                    open_spec(address.root, address.overrides).module(name.module)
            futures = {
                at: self._client.submit(_RemoteTask(tasks[at]), pure=False, priority=-at) for at in tasks
            }
        workers_seen_at = time.monotonic()
        while futures:
            tick(dict.fromkeys(list(futures)[: self.shares], 0))
            time.sleep(TICK)
            for at in [at for at, future in futures.items() if future.done()]:
                try:
                    answer = futures.pop(at).result(_SECONDS_WITHOUT_WORKERS)
                except Exception as error:
                    answer = f"the cluster failed ({type(error).__name__}: {error})"
                yield at, answer
            if self._has_workers():
                workers_seen_at = time.monotonic()
            elif time.monotonic() - workers_seen_at > _SECONDS_WITHOUT_WORKERS:
                yield from ((at, "the cluster has lost its workers or its scheduler") for at in futures)
                return

    def _has_workers(self) -> bool:
        try:
            return bool(self._client.nthreads())
        except Exception:
            return False


@cache
def _sources(spec: Spec) -> dict[str, bytes]:
    """The Python files beside the spec, and in the folders that it has loaded from."""
    folders = {
        spec.root / file.relative_to(spec.root).parts[0]
        for file in spec.files
        if file.is_relative_to(spec.root)
    }
    files = [*spec.root.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))]
    files += [file for file in spec.files if is_vdm_file(file) and file.is_relative_to(spec.root)]
    if sum(file.stat().st_size for file in files if file.is_file()) > _LARGEST_SPEC:
        raise RuleproofError(
            f"{spec.root} has more than {_LARGEST_SPEC >> 20} MB of Python to send to the cluster"
        )
    return {file.relative_to(spec.root).as_posix(): file.read_bytes() for file in files if file.is_file()}


class _RemoteTask:
    def __init__(self, task: Task) -> None:
        self.task, self.sources = task, _sources(open_spec(task.address.root, task.address.overrides))
        self.shown_root = short_path(str(task.address.root / "_"))[:-1]

    def __call__(self) -> Answer | str:
        task = self.task
        with tempfile.TemporaryDirectory(prefix="ruleproof-") as folder, TaskPool(1, task.command) as pool:
            root = Path(folder).resolve()
            for name, content in self.sources.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)
            address, *fallbacks = (replace(each, root=root) for each in task.addresses)
            answer = execute(pool.worker(), replace(task, address=address, fallbacks=tuple(fallbacks)))
            found: Answer | str = self._relocated(answer, root)
        return found

    def _relocated(self, value: Any, root: Path) -> Any:
        """Puts the spec's own paths in place of those of the copy."""
        if type(value) is str:
            return value.replace(short_path(str(root / "_"))[:-1], self.shown_root)
        if is_dataclass(value) and not isinstance(value, type):
            return replace(
                value,
                **{each.name: self._relocated(getattr(value, each.name), root) for each in fields(value)},
            )
        if type(value) is dict:
            return {key: self._relocated(each, root) for key, each in value.items()}
        if type(value) is tuple:
            return tuple(self._relocated(each, root) for each in value)
        return self.task.address.root if isinstance(value, Path) else value
