"""Notices that a file of the served specs has been saved, and reads the catalog again.

The files are compared whenever a page asks, so a server that nobody looks at does nothing.
"""

from __future__ import annotations

import asyncio
import contextlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ruleproof.driver.counterexamples.reopening import opened_record
from ruleproof.graphs import reachable
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.loader import Checking, open_spec, snapshot
from ruleproof.project.loading.targets import may_be_spec, resolve_all
from ruleproof.web.catalog import Catalog, Constants, Entry, discover
from ruleproof.web.explorer import sources
from ruleproof.web.messages import Json
from ruleproof.web.workers import Lane, Workers

_LOADING = Lane("samples", "the spec", seconds=120)
"""This is the lobby's lane, so that the first pictures find a worker ready."""
_SECONDS_BETWEEN_LOOKS = 0.5

Stamps = dict[str, str | None]


def stamp(path: Path, content: bytes | None = None) -> str | None:
    """It differs after a file is saved, and after a folder gains or loses what may be a spec."""
    try:
        if path.is_dir():
            names = (each.name for each in path.iterdir() if not each.name.startswith((".", "__pycache__")))
            return repr(
                sorted(n for n in names if may_be_spec(n) or Path(n).suffix in ("", vdm_specs.SUFFIX))
            )
        return f"{path.stat().st_mtime_ns} {zlib.crc32(path.read_bytes() if content is None else content)}"
    except OSError:
        return None


def _new_folders(folder: Path) -> list[Path]:
    """Those in it that have no file yet, where a spec may be about to be saved."""
    try:
        inner = (each for each in folder.iterdir() if each.is_dir() and not each.is_symlink())
        return [each for each in inner if "." not in each.name and all(map(Path.is_dir, each.iterdir()))]
    except OSError:
        return []


def _stamps_of(root: Path, modules: Iterable[str], constants: Constants) -> Iterator[tuple[str, str | None]]:
    """Covers the files that were read, up to an error if there was one, and the folders that hold them."""
    contents = open_spec(root, constants, Checking.NONE).contents
    for file, content in contents.items():
        yield str(file), stamp(file, content)
    places = [path for each in filter(vdm_specs.is_vdm, modules) for path in vdm_specs.paths_of(root, each)]
    places += [file for each in places for file in vdm_specs.files_in(each)]
    folders = {each for file in contents for each in file.parents if each.is_relative_to(root)}
    folders = set(reachable(folders, _new_folders))
    yield from ((str(each), stamp(each)) for each in {root, *places, *folders} - contents.keys())


def survey(texts: Sequence[str] | None, named: Sequence[Path], constants: Constants) -> Json:
    """Runs in a worker. `named` are counterexamples, whose specs are followed too."""
    found: Json = {"entries": [], "trouble": None, "stamps": {}, "roots": []}
    specs: list[tuple[Path, Sequence[str], Constants]] = []
    with snapshot():
        try:
            if texts is not None:
                specs += [(each.root, each.modules, constants) for each in resolve_all(texts)]
                found["entries"] = discover(texts, constants)
            for _, address in map(opened_record, named):
                modules = [each.module for each in (address.claim, address.fault) if each]
                specs.append((address.root, modules, address.overrides))
                for module in modules:
                    open_spec(address.root, address.overrides, Checking.NONE).module(module)
        except RuleproofError as error:
            found["trouble"] = str(error)
        found["stamps"] = dict(pair for each in specs for pair in _stamps_of(*each))
    return found | {"roots": list(dict.fromkeys(str(root) for root, _, _ in specs))}


@dataclass
class Project:
    """What the command line names, as the files now have it."""

    catalog: Catalog
    workers: Workers
    targets: Sequence[str] | None
    """There are none if the command line names only counterexamples."""
    files: Sequence[Path]
    """The counterexamples that the command line names."""
    constants: Constants
    revision: int = 0
    trouble: str | None = None
    """Why the specs cannot be loaded. The catalog is then the last that could."""
    roots: list[Path] = field(default_factory=list)
    _stamps: Stamps = field(default_factory=dict)
    _loading: asyncio.Task[None] | None = None

    async def _load(self) -> None:
        arguments = self.targets, self.files, self.constants
        try:
            found = await self.workers.call(_LOADING, survey, *arguments, spec=self.revision)
        except RuleproofError as error:
            found = {"trouble": str(error), "stamps": {}}
        if found["trouble"] is None:
            self.catalog.entries.clear()
            self.catalog.entries.update({each["id"]: Entry(**each) for each in found["entries"]})
            self._stamps = {path: was for path, was in self._stamps.items() if path in found["stamps"]}
            self.roots = list(map(Path, found["roots"]))
        self._stamps = found["stamps"] | self._stamps  # What changed during the load is still to be noticed.
        self.trouble = found["trouble"] and sources.with_its_line(found["trouble"], map(Path, self._stamps))
        self.revision += 1

    def _look(self) -> asyncio.Task[None]:
        stamps = {path: stamp(Path(path)) for path in self._stamps}
        if self._loading is None or stamps != self._stamps:
            self.close()
            self._stamps, self._loading = stamps, asyncio.create_task(self._load())
        return self._loading

    async def renew(self) -> None:
        """Returns once the catalog is that of the files. A save ends an import that hangs."""
        while not (loading := self._look()).done():
            await asyncio.wait([loading], timeout=_SECONDS_BETWEEN_LOOKS)
        with contextlib.suppress(asyncio.CancelledError):
            loading.result()

    async def require_loaded(self) -> None:
        await self.renew()
        if self.trouble is not None:
            raise RuleproofError(self.trouble)

    @property
    def changed_at(self) -> float:
        return sources.changed_at(each for each in map(Path, self._stamps) if not each.is_dir())

    def close(self) -> None:
        if self._loading is not None:
            self._loading.cancel()
