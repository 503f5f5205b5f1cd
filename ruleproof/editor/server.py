"""What is known of the open files. A file's code runs only when it is saved, or when a lens asks for that."""

from __future__ import annotations

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from ruleproof.driver.judging import Judged
from ruleproof.driver.workers.child import WorkerError
from ruleproof.driver.workers.pool import Pool
from ruleproof.editor import diagnostics
from ruleproof.editor.claims import claims_in
from ruleproof.editor.vdm_files import VdmFile
from ruleproof.editor.verifying import verify
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.targets import may_be_spec
from ruleproof.vdm.syntax.source import plain_text, read_bytes

VERIFY = "ruleproof.verify"
_SECONDS_AFTER_TYPING = 0.2


@dataclass
class _File:
    """What is known of an open file. An edit replaces all of it."""

    uri: str
    path: Path
    is_saved: bool = True
    vdm: asyncio.Future[VdmFile] | None = None
    claims: dict[str, int] | None = None
    """The line of each claim of a Python file, once it has been parsed."""
    checking: asyncio.Task[None] | None = None
    runs: dict[str | None, asyncio.Task[None]] = field(default_factory=dict)
    """By the claim that each is about. None stands for all."""
    asked: set[str | None] = field(default_factory=set)
    results: list[Judged] = field(default_factory=list)
    failure: str | None = None

    @property
    def is_vdm(self) -> bool:
        return vdm_specs.has_vdm_suffix(self.path)

    def stop(self) -> None:
        for task in filter(None, (self.checking, *self.runs.values())):
            task.cancel()


def _is_about(claim: str | None, judged: Judged) -> bool:
    subject = judged.result.subject
    return claim in (None, subject) or subject.startswith((f"{claim}.", f"{claim}#"))


class Server(LanguageServer):
    def __init__(self, pool: Pool) -> None:
        super().__init__("ruleproof", version("ruleproof"))
        self._pool, self._files = pool, dict[str, _File]()
        self._reader = ThreadPoolExecutor(1)

    def _folder(self, file: _File) -> Path:
        """The innermost folder of the workspace that holds the file."""
        uris = [*self.workspace.folders, *filter(None, [self.workspace.root_uri])]
        folders = [each for each in map(_path_of, uris) if file.path.is_relative_to(each)]
        return max(folders, key=lambda each: len(each.parts), default=file.path.parent)

    def _document(self, file: _File) -> TextDocument:
        return self.workspace.get_text_document(file.uri)

    def renew(self, uri: str, *, is_saved: bool = True) -> _File:
        """Forget the verdicts, which were about another text, and drop the work on them."""
        self.forget(uri)
        file = self._files[uri] = _File(uri, _path_of(uri), is_saved)
        for each in self._files.values():  # It may define names for its neighbors.
            if file.is_vdm and each.is_vdm and each.path.parent == file.path.parent:
                self._check_soon(each)
        return file

    def forget(self, uri: str) -> None:
        if (file := self._files.pop(uri, None)) is not None:
            file.stop()
            if file.results or file.failure:
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _check_soon(self, file: _File) -> None:
        async def check() -> None:
            await asyncio.sleep(_SECONDS_AFTER_TYPING)
            await self.vdm_of(file.uri)
            self._publish(file)

        if file.checking is not None:
            file.checking.cancel()
        file.vdm, file.checking = None, asyncio.create_task(check())

    async def vdm_of(self, uri: str) -> VdmFile | None:
        if (file := self._files.get(uri)) is None or not file.is_vdm:
            return None
        if file.vdm is None:
            typed = {each.path: self._document(each).source for each in self._files.values()}
            arguments = file.path, typed, self.workspace.position_codec
            file.vdm = asyncio.get_running_loop().run_in_executor(self._reader, _read_vdm, *arguments)
        return await asyncio.shield(file.vdm)

    async def _claims(self, file: _File) -> dict[str, int]:
        vdm = await self.vdm_of(file.uri)
        return dict(self._lines_of_claims(file)) if vdm is None else vdm.claims()

    def _lines_of_claims(self, file: _File) -> dict[str, int]:
        if file.claims is None:
            file.claims = claims_in(self._document(file).source)
        return file.claims

    async def saved(self, uri: str) -> None:
        """A Python file that shows no claim is not imported, since it may be any program.

        The verdicts of other files may rest on this one. They are asked for again, mostly of the cache.
        """
        file = self.renew(uri)
        again = [(each.uri, claim) for each in self._files.values() for claim in each.asked]
        if (file.is_vdm or may_be_spec(file.path.name)) and await self._claims(file):
            await self.verify(uri, None)
        for other, claim in again:
            await self.verify(other, claim)

    async def verify(self, uri: str, claim: str | None) -> None:
        vdm = await self.vdm_of(uri)
        if (file := self._files.get(uri)) is None:
            return
        if not file.is_saved:
            message = f"Save {file.path.name} first: it is the file on disk that is verified."
            self.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))
            return
        for other in [each for each in file.runs if claim in (None, each)]:
            file.runs.pop(other).cancel()
        paths = [file.path] if vdm is None else vdm.files
        targets = [f"{each}::{claim}" if claim and each == file.path else str(each) for each in paths]
        file.results, file.failure = [each for each in file.results if not _is_about(claim, each)], None
        file.asked = {None} if None in (claim, *file.asked) else {claim, *file.asked}
        if vdm is None or not vdm.has_errors:
            file.runs[claim] = asyncio.create_task(self._run(file, claim, targets))
        self._publish(file)

    async def _run(self, file: _File, claim: str | None, targets: list[str]) -> None:
        def hear(results: list[Judged]) -> None:
            new = set(map(_identity, results))
            file.results = [each for each in file.results if _identity(each) not in new] + results
            self._publish(file)

        try:
            await verify(self._pool, self._folder(file), targets, hear)
        except (RuleproofError, WorkerError) as error:
            file.failure = str(error)
        del file.runs[claim]
        self._publish(file)

    def _publish(self, file: _File) -> None:
        """A result at a line of another file, such as an imported invariant, stands at its claim here."""
        folder, text = self._folder(file), self._document(file)
        vdm = file.vdm.result() if file.vdm is not None and file.vdm.done() else None
        found = list(vdm.diagnostics()) if vdm else []
        found += [diagnostics.of_failure(file.failure, folder, file.path)] if file.failure else []
        lines = vdm.subjects if vdm else {}
        if file.results and not file.is_vdm:
            lines = self._lines_of_claims(file)
        for judged in file.results:
            path, diagnostic = diagnostics.of_result(judged, folder)
            if path != file.path and judged.result.subject in lines:
                path, diagnostic.range = file.path, diagnostics.whole_line(lines[judged.result.subject])
            found += [diagnostic] * (path == file.path)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(file.uri, found, text.version))
        wanted = self.client_capabilities.workspace
        if wanted and wanted.code_lens and wanted.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    async def lenses(self, uri: str) -> list[types.CodeLens]:
        if (file := self._files.get(uri)) is None:
            return []
        claims, folder = await self._claims(file), self._folder(file)
        for each in (judged.result for judged in file.results):
            if folder / each.file == file.path:
                claims.setdefault(each.subject, each.line)
        lenses = []
        for claim, line in claims.items():
            results = [each for each in file.results if _is_about(claim, each)]
            waiting = "proving…" if file.runs.keys() & {None, claim} else "prove"
            command = types.Command(
                diagnostics.summary(results) if results else waiting, VERIFY, arguments=[uri, claim]
            )
            start = types.Position(line - 1, 0)
            lenses.append(types.CodeLens(types.Range(start, start), command))
        return lenses


def _identity(judged: Judged) -> tuple[object, ...]:
    row = judged.result
    return row.subject, row.kind, row.claim, row.file, row.line, repr(row.constants)


def _path_of(uri: str) -> Path:
    return Path(to_fs_path(uri) or uri).resolve()


def _read_vdm(path: Path, typed: dict[Path, str], codec: PositionCodec) -> VdmFile:
    """What is typed in the editor counts for more than what is on disk."""
    texts = {path: typed[path]}
    for each in vdm_specs.files_in(path.parent):
        with contextlib.suppress(RuleproofError):
            texts[each] = typed[each] if each in typed else plain_text(str(each), read_bytes(each))
    return VdmFile(path, texts, codec)
