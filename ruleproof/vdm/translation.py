"""Translates the files of a spec to the text of one Python module."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from ruleproof.language.errors import RuleproofError
from ruleproof.vdm.syntax import parser, source
from ruleproof.vdm.syntax.tree import Document, Errors, Position, VdmError
from ruleproof.vdm.translate import loop_annotations, looseness, translator
from ruleproof.vdm.translate.assembly import assembled
from ruleproof.vdm.translate.program import Program, Subject
from ruleproof.vdm.types.modules import Module, Modules

LARGEST_SPEC = 4 << 20
_FRAMES = 30 * parser.DEEPEST


@dataclass(frozen=True)
class Request:
    operations: tuple[str, ...] = ()
    """Only these operations drive the machine. By default all do."""
    settable: frozenset[str] = frozenset()
    """These values become constants, which `--set` can change."""
    expressions: tuple[str, ...] = ()
    module: str | None = None
    """The expressions are read in this module. By default that is the first."""
    is_exact: bool = False
    """The layout is not for people: each line of Python comes from a single line of VDM-SL."""


@dataclass(frozen=True)
class Translation:
    text: str
    origins: list[Position]
    subjects: dict[str, Subject]
    spellings: dict[str, str]
    """The Python name of each type, and of each quote as `Quote.name`, maps to the spec's own."""
    notices: list[VdmError]
    expressions: list[str]
    """Each of these functions takes a list that holds the state, and gives a value or `vdm.UNSET`."""
    start: str
    """This function makes the list that holds the initial state."""
    warnings: list[VdmError]
    """What VDM's other tools take for errors, though the spec has a meaning."""
    titles: Mapping[str, str]
    """What the spec calls each global name of the Python."""


@contextmanager
def deep_enough(start: Position) -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _FRAMES))
    try:
        yield
    except RecursionError:
        raise VdmError(start, "definitions depend on each other in too long a chain") from None
    finally:
        sys.setrecursionlimit(usual)


class Reading:
    """The files of a spec, parsed and sorted into modules."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        if sum(map(len, files.values())) > LARGEST_SPEC:
            raise RuleproofError(f"the files of one VDM-SL spec may have {LARGEST_SPEC >> 20} MB in all")
        self.top, self.notices = Position(next(iter(files)), 1, 1), list[VdmError]()
        with deep_enough(self.top):
            self.documents = _parsed(files)
            self.modules = Modules(self.documents)
        self.modules.errors.report()
        if not self.modules.own:
            raise VdmError(self.top, "there is no VDM-SL here")
        self._annotations = loop_annotations.by_loop(self.documents, self.notices)

    def program(self, request: Request, *, is_mixed: bool, is_run: bool) -> Program:
        """Translate the definitions."""
        with self.modules.errors.kept():
            program = Program(self.modules, is_mixed, is_run, request.settable, self._annotations)
            translator.add_definitions(program)
        self.modules.errors.report()
        return program

    def module(self, name: str | None) -> Module:
        first = self.modules.own[0]
        try:
            return first if name is None else self.modules.module(name, first.at)
        except VdmError as error:
            raise RuleproofError(error.cause) from None


def translate(files: Mapping[str, bytes], request: Request = Request()) -> Translation:
    """Raises `RuleproofError`, with the place and the cause, for whatever it cannot translate exactly."""
    reading = Reading(files)
    modules, start, functions, skipped = reading.modules, "", list[str](), list[VdmError]()
    with deep_enough(reading.top):
        for is_mixed in (False, True):
            program = reading.program(request, is_mixed=is_mixed, is_run=bool(request.expressions))
            if program.is_run:
                start, *functions = _translate_expressions(program, reading.module(request.module), request)
            else:
                skipped = translator.add_traces(program)
                translator.add_machines(program, request.operations)
            translator.add_pending(program)
            modules.errors.report()
            if not program.must_be_mixed:
                break
        if request.is_exact:
            looseness.drop_unused_picks(program)
        looseness.note_loose_values(program)
        text, origins = assembled(program, reading.documents, request.is_exact)
    spellings = {f"Quote.{python}": f"<{name}>" for name, python in program.quotes.given.items()}
    types = (each for each in modules.definitions if each.kind == "type")
    spellings |= {program.resolver.python(each): each.name for each in types}
    notices = reading.notices + skipped
    return Translation(
        text,
        origins,
        program.subjects,
        spellings,
        notices,
        functions,
        start,
        modules.warnings,
        program.resolver.globals.titles,
    )


def _parsed(files: Mapping[str, bytes]) -> list[Document]:
    errors, documents = Errors(), []
    for file, content in files.items():
        with errors.kept():
            documents.append(parser.parse(file, source.plain_text(file, content)))
    errors.report()
    return documents


def _translate_expressions(program: Program, module: Module, request: Request) -> list[str]:
    nodes = [
        parser.parse(f"<expression {number}>", text, "formula").tree.parts[0]
        for number, text in enumerate(request.expressions, 1)
    ]
    return [translator.add_expression(program, module, node) for node in (None, *nodes)]
