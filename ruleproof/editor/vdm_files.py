"""An open VDM-SL file: its errors, its outline, and what its names stand for."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity
from lsprotocol.types import SymbolKind
from pygls.workspace import PositionCodec, ServerTextPosition

from ruleproof.editor.diagnostics import SOURCE, whole_line
from ruleproof.language.errors import RuleproofError
from ruleproof.vdm import navigation
from ruleproof.vdm.navigation import Binding
from ruleproof.vdm.syntax import parser, source
from ruleproof.vdm.syntax.tree import Document, Errors, Node, Position, VdmError
from ruleproof.vdm.translate.program import Subject
from ruleproof.vdm.translation import deep_enough, translate
from ruleproof.vdm.types.modules import Definition, Modules

_KINDS = {
    "type": SymbolKind.Struct,
    "value": SymbolKind.Constant,
    "function": SymbolKind.Function,
    "operation": SymbolKind.Method,
}
_MOST_LINES_SHOWN = 25
_WORD = re.compile(r"[\w`']+|.?")


class _Problems(NamedTuple):
    errors: Sequence[VdmError]
    warnings: Sequence[VdmError] = ()
    notices: Sequence[VdmError] = ()
    subjects: Sequence[Subject] = ()


def _problems(texts: Mapping[Path, str]) -> _Problems:
    try:
        translation = translate({str(path): text.encode() for path, text in texts.items()})
        return _Problems([], translation.warnings, translation.notices, [*translation.subjects.values()])
    except VdmError as error:
        return _Problems(error.all)
    except RuleproofError as error:
        return _Problems([VdmError(Position(str(next(iter(texts))), 1, 1), str(error))])


class VdmFile:
    """The file is a spec of its own, unless the other files of its folder define names that it lacks."""

    def __init__(self, path: Path, texts: Mapping[Path, str], codec: PositionCodec) -> None:
        """`texts` has the file and its neighbors. Nothing in them is run."""
        self.path, self._codec = path, codec
        self._lines = {str(each): text.replace("\r\n", "\n").split("\n") for each, text in texts.items()}
        self.files, self._problems = [path], _problems({path: texts[path]})
        self._documents, self._modules = _read({path: texts[path]})
        if self._problems.errors and len(texts) > 1:
            documents, modules = _read(texts)
            if not modules.errors.found and self._lacks_what(modules):
                self.files, self._problems = list(texts), _problems(texts)
                self._documents, self._modules = documents, modules
        self._tree = next((each.tree for each in self._documents if each.file == str(path)), None)

    def _lacks_what(self, modules: Modules) -> bool:
        offered = {*modules.named, *(each.name for each in modules.definitions)}
        own = {*self._modules.named, *(each.name for each in self._modules.definitions)}
        words = (
            self._word_at(each.at).removeprefix("mk_").partition("`")[0] for each in self._problems.errors
        )
        return not (offered - own).isdisjoint(words)

    def _word_at(self, at: Position) -> str:
        line = "".join(self._lines.get(at.file, ())[at.line - 1 : at.line])
        return found[0] if (found := _WORD.match(line, at.column - 1)) else ""

    @property
    def has_errors(self) -> bool:
        return bool(self._problems.errors)

    def diagnostics(self) -> Iterator[types.Diagnostic]:
        """An error in another file of the spec stands on the first line."""
        severities = Severity.Error, Severity.Warning, Severity.Information
        for problems, severity in zip(self._problems[:3], severities, strict=True):
            for each in problems:
                if each.at.file == str(self.path):
                    yield types.Diagnostic(self._word(each.at), each.cause, severity, source=SOURCE)
                elif severity is severities[0]:
                    yield types.Diagnostic(whole_line(1), f"{each.at}: {each.cause}", severity, source=SOURCE)

    def _position(self, file: str, line: int, column: int) -> types.Position:
        return self._codec.position_to_client_units(
            self._lines[file], ServerTextPosition(line - 1, column - 1)
        )

    def _word(self, at: Position) -> types.Range:
        return types.Range(
            self._position(*at), self._position(at.file, at.line, at.column + len(self._word_at(at)))
        )

    def _extent(self, node: Node) -> types.Range:
        column = node.span[1] - node.source.rfind("\n", 0, node.span[1])
        return types.Range(self._position(*node.at), self._position(node.at.file, node.last_line, column))

    @property
    def _own(self) -> list[Definition]:
        return [each for each in self._modules.definitions if each.node.at.file == str(self.path)]

    def claims(self) -> dict[str, int]:
        """Each function and operation, by the name that its results have, with its line."""
        routines = (each for each in self._own if each.kind in ("function", "operation"))
        return {self._modules.title(each): each.node.at.line for each in routines}

    @property
    def subjects(self) -> dict[str, int]:
        """As `claims`, with its machine, its traces and the instances of its polymorphic functions."""
        return {
            each.title: each.at.line for each in self._problems.subjects if each.at.file == str(self.path)
        }

    def outline(self) -> list[types.DocumentSymbol]:
        def symbol(
            binding: Binding, kind: SymbolKind, inside: list[types.DocumentSymbol]
        ) -> types.DocumentSymbol:
            places = self._extent(binding.node), self._word(binding.name.at)
            return types.DocumentSymbol(binding.name.text, kind, *places, children=inside or None)

        symbols: list[types.DocumentSymbol] = []
        for module in self._modules.own:
            inside = [
                symbol(
                    navigation.binding_of(each),
                    _KINDS[each.kind],
                    [symbol(field, SymbolKind.Field, []) for field in navigation.fields_of(each)],
                )
                for each in self._own
                if each.module is module
            ]
            if module.node is not None and module.at.file == str(self.path):
                inside = [symbol(Binding(module.node.parts[0], module.node), SymbolKind.Module, inside)]
            symbols += inside
        return symbols

    def _bindings(self, position: types.Position) -> list[Binding]:
        if self._tree is None:
            return []
        lines = self._lines[str(self.path)]
        at = self._codec.position_from_client_units(lines, position)
        offset = sum(len(each) + 1 for each in lines[: at.line]) + at.character
        return navigation.bindings_at(self._modules, self._tree, offset)

    def definitions(self, position: types.Position) -> list[types.Location]:
        """A standard library has no file to go to."""
        places = (each.name.at for each in self._bindings(position) if each.name.at.file in self._lines)
        return [types.Location(Path(each.file).as_uri(), self._word(each)) for each in places]

    def hover(self, position: types.Position) -> types.Hover | None:
        if not (text := "\n".join(dict.fromkeys(map(self._shown, self._bindings(position))))):
            return None
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, f"{fence}vdmsl\n{text}\n{fence}"))

    def _shown(self, binding: Binding) -> str:
        """A definition as it is written, with the comment above it. A local name has just its own line."""
        if (lines := self._lines.get(binding.name.at.file)) is None:
            return binding.node.text
        if not any(each.node is binding.node for each in self._modules.definitions):
            return navigation.declared_type(binding, self._modules) or lines[binding.name.at.line - 1].strip()
        first = binding.node.at.line - 1
        while first and lines[first - 1].lstrip().startswith("--"):
            first -= 1
        shown = lines[first : binding.node.last_line]
        return textwrap.dedent(
            "\n".join(shown[:_MOST_LINES_SHOWN] + ["…"] * (len(shown) > _MOST_LINES_SHOWN))
        )


def _read(texts: Mapping[Path, str]) -> tuple[list[Document], Modules]:
    """As much as can be read of the files, whatever errors they have."""
    documents = []
    for path, text in texts.items():
        with suppress(RuleproofError), deep_enough(Position(str(path), 1, 1)):
            documents.append(
                parser.recovered(str(path), source.plain_text(str(path), text.encode()), Errors())
            )
    return documents, Modules(documents)
