"""Connects the messages of the Language Server Protocol to the server."""

from __future__ import annotations

from lsprotocol import types

from ruleproof.driver.preloading import load_driver
from ruleproof.driver.workers.pool import Pool
from ruleproof.editor.server import VERIFY, Server


def serve() -> None:
    """Speaks on standard input and output, until the editor ends it."""
    with Pool(preload=load_driver) as pool:
        server = Server(pool)
        _register(server)
        server.start_io()


def _register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.renew(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.renew(params.text_document.uri, is_saved=False)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    async def saved(params: types.DidSaveTextDocumentParams) -> None:
        await server.saved(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.forget(params.text_document.uri)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))

    @server.command(VERIFY)
    async def on_request(uri: str, *claims: str) -> None:
        for claim in claims or [None]:
            await server.verify(uri, claim)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        return await server.lenses(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol] | None:
        return vdm.outline() if (vdm := await server.vdm_of(params.text_document.uri)) else None

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        return vdm.hover(params.position) if (vdm := await server.vdm_of(params.text_document.uri)) else None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        vdm = await server.vdm_of(params.text_document.uri)
        return vdm.definitions(params.position) if vdm else None
