"""An editor for tests: pytest-lsp's client, with VS Code's capabilities, and one server for all."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client


class Editor:
    def __init__(self, folder):
        self.folder, self._loop, self._version = folder, asyncio.new_event_loop(), 0
        self.client = self.wait(self._started())

    async def _started(self):
        client = make_test_lsp_client()
        client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
        await client.start_io(sys.executable, "-m", "ruleproof", "lsp", "--stdio")
        capabilities = client_capabilities("visual-studio-code")
        await client.initialize_session(types.InitializeParams(capabilities, root_uri=self.folder.as_uri()))
        return client

    def wait(self, work):
        return self._loop.run_until_complete(asyncio.wait_for(work, 120))

    def until(self, condition):
        async def poll():
            while not (found := condition()):
                await asyncio.sleep(0.02)
            return found

        return self.wait(poll())

    def open(self, file):
        item = types.TextDocumentItem(file.as_uri(), file.suffix[1:], 0, file.read_bytes().decode())
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return file

    def type(self, file, text):
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(self._version, file.as_uri())
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, file, text=None):
        if text is not None:
            self.type(file, text)
            file.write_text(text, encoding="utf-8")
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(_named(file)))

    def close(self, file):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(_named(file)))

    def shown(self, file):
        return list(self.client.diagnostics.get(file.as_uri(), ()))

    def verdicts(self, file):
        return {each.range.start.line + 1: each.message.partition(":")[0] for each in self.shown(file)}

    def lenses(self, file):
        found = self.wait(self.client.text_document_code_lens_async(types.CodeLensParams(_named(file))))
        return {each.command.arguments[1]: each for each in found}

    def click(self, lens):
        params = types.ExecuteCommandParams(lens.command.command, lens.command.arguments)
        self.wait(self.client.workspace_execute_command_async(params))

    def outline(self, file):
        return self.wait(
            self.client.text_document_document_symbol_async(types.DocumentSymbolParams(_named(file)))
        )

    def hover(self, file, line, character):
        params = types.HoverParams(_named(file), types.Position(line, character))
        return self.wait(self.client.text_document_hover_async(params))

    def definitions(self, file, line, character):
        params = types.DefinitionParams(_named(file), types.Position(line, character))
        return self.wait(self.client.text_document_definition_async(params))

    def quit(self):
        self.wait(self.client.shutdown_session())
        self.wait(self.client.stop())
        self._loop.close()


def _named(file):
    return types.TextDocumentIdentifier(file.as_uri())


@pytest.fixture(scope="package")
def running(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("workspace"))
    yield editor
    editor.quit()


@pytest.fixture
def editor(running, request):
    """`editor.new` writes and opens a file, in a folder of the test's own."""
    (folder := running.folder / request.node.originalname).mkdir(exist_ok=True)
    opened = []

    def new(name, text, is_open=True):
        (file := folder / name).write_bytes(text.encode())
        opened.extend([running.open(file)] if is_open else [])
        return file

    running.new = new
    yield running
    for file in opened:
        running.close(file)
