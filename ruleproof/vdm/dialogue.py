"""Translates a spec once, and then expressions as they are typed, each to a module that adds to the last."""

from __future__ import annotations

from collections.abc import Mapping

from ruleproof.vdm.syntax import parser
from ruleproof.vdm.syntax.tree import Document
from ruleproof.vdm.translate import looseness, translator
from ruleproof.vdm.translate.assembly import assembled
from ruleproof.vdm.translate.program import Chunk
from ruleproof.vdm.translation import Reading, Request, Translation, deep_enough


class Dialogue:
    def __init__(self, files: Mapping[str, bytes], request: Request) -> None:
        self._reading = Reading(files)
        with deep_enough(self._reading.top):
            # Nobody knows yet whether a truth value will meet a number.
            self._program = self._reading.program(request, is_mixed=True, is_run=True)
            self._module = self._reading.module(request.module)
            self._start = translator.add_expression(self._program, self._module, None)
        self._unused: list[Chunk] = []
        self._count = 0

    def defines(self, name: str) -> bool:
        modules = self._program.modules
        state = self._program.state_of(self._module)
        return modules.find(name, self._module) is not None or bool(state and state.named(name))

    def enter(self, module: str) -> None:
        self._module = self._reading.module(module)

    @property
    def state(self) -> str | None:
        """The name of the current module's state."""
        return None if self._module.state is None else self._module.state.name

    def translated(self, expression: str | None, title: str = "") -> Translation:
        """The expression, with all that has not been loaded yet. With none, that is the spec itself."""
        program, own = self._program, list[str]()
        program.modules.errors.found.clear()
        with deep_enough(self._reading.top):
            if expression is not None:
                node = parser.parse(f"<{title}>", expression, "formula").tree.parts[0]
                own.append(translator.add_expression(program, self._module, node))
            try:
                translator.add_pending(program)
                program.modules.errors.report()
                self._unused = looseness.drop_unused_picks(program)
                documents = [Document(each.file, each.tree, []) for each in self._reading.documents]
                text, origins = assembled(program, documents, is_exact=True)
            finally:  # If this is not loaded, the next expression brings along all of it but this one.
                program.chunks = [x for x in dict.fromkeys(program.chunks + self._unused) if x.defines != own]
        notices, warnings = self._reading.notices, program.modules.warnings
        return Translation(
            text, origins, {}, {}, notices, own, self._start, warnings, program.resolver.globals.titles
        )

    def note_loaded(self) -> None:
        """The latest translation has run, so its definitions are known to the later ones."""
        self._count += 1
        self._program.chunks, self._unused = self._unused, []
        self._program.close_quotes(self._program.resolver.globals.of(("quotes", self._count), "Quote"))
