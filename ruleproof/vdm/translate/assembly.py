"""Puts the translated definitions into one module: in an order that Python can run, with their comments."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from ruleproof.graphs import reachable
from ruleproof.vdm.python import code
from ruleproof.vdm.python.layout import Line, Page
from ruleproof.vdm.python.names import IMPORTS
from ruleproof.vdm.syntax.tree import Comment, Document, Position, VdmError
from ruleproof.vdm.translate.program import Chunk, Phase, Program
from ruleproof.vdm.types.modules import Module


def _in_order(program: Program) -> list[Chunk]:
    """Types come first, then the values that need no function, the functions, and the other values."""
    ranks = {module: at for at, module in enumerate(program.modules.named.values())}
    paths = dict.fromkeys(each.node.at.file for module in ranks for each in module.definitions)
    files = {path: at for at, path in enumerate(paths)}

    def position(chunk: Chunk) -> tuple[int, ...]:
        rank = ranks[chunk.module] if chunk.module else len(ranks)
        return chunk.phase, rank, files.get(chunk.at.file, 0), chunk.at.line

    chunks = sorted(program.chunks, key=position)
    homes = {name: chunk for chunk in chunks for name in chunk.defines}
    placed: dict[Chunk, None] = {}
    entered: set[Chunk] = set()

    def reached(chunk: Chunk) -> list[Chunk]:
        """Give the chunks that this one may run. A value that it reads is already worked out."""

        def used_by(user: Chunk) -> list[Chunk]:
            is_run = user is chunk or user.phase is not Phase.VALUE
            return [homes[name] for name in user.uses if is_run and name in homes]

        return list(reachable([chunk], used_by))[1:]

    def place(chunk: Chunk) -> None:
        if chunk not in entered:
            entered.add(chunk)
            needed = [homes[name] for name in chunk.needs if name in homes]
            for each in reached(chunk) if chunk.phase is Phase.VALUE else needed:
                place(each)
            placed[chunk] = None

    for chunk in chunks:
        if chunk.phase is Phase.TYPE:
            place(chunk)
    for chunk in chunks:
        if chunk.phase is Phase.VALUE and all(each in placed for each in reached(chunk)):
            place(chunk)
    for chunk in chunks:
        place(chunk)
    return list(placed)


def comment_rows(text: str) -> list[str]:
    """Only characters that can be printed get in, so nothing can end the comment."""
    lines = [re.sub(r"^\s*\*+(?=\s|$)", "", line) if "\n" in text else line for line in text.split("\n")]
    lines = ["".join(each if each.isprintable() else " " for each in line).strip() for line in lines]
    return [f"# {line}".rstrip() for line in "\n".join(lines).strip("\n").split("\n")]


class _Comments:
    """Each comment goes with the definition that it stands in, follows on one line, or comes before."""

    def __init__(self, documents: Sequence[Document], chunks: list[Chunk], modules: list[Module]) -> None:
        self.of: dict[object, list[Comment]] = {}
        for document in documents:
            spans: list[tuple[int, int, object]] = [
                (each.node.at.line, each.node.last_line, each)
                for each in chunks
                if each.node and each.at.file == document.file
            ]
            spans += [(each.at.line, each.at.line, each) for each in modules if each.at.file == document.file]
            spans.sort(key=lambda span: span[:2])
            at = 0
            for comment in document.comments:
                while at < len(spans) and spans[at][1] < comment.line:
                    at += 1
                self.of.setdefault(spans[at][2] if at < len(spans) else None, []).append(comment)

    def rows(self, owner: object) -> list[str]:
        return [row for comment in self.of.pop(owner, ()) for row in comment_rows(comment.text)]

    def among(self, chunk: Chunk, lines: Sequence[Line]) -> dict[int, list[str]]:
        """Give a chunk's comments, by the index of the line that they go above."""
        found: dict[int, list[str]] = {}
        places = [(line.at.line, at) for at, line in enumerate(lines) if line.depth]
        for comment in self.of.pop(chunk, ()):
            later = [each for each in places if each[0] >= comment.line]
            earlier = [(-number, at) for number, at in places if number <= comment.line]
            near = (earlier if comment.is_trailing else later) or earlier
            is_beside = any(number == comment.line for number, _ in places)
            is_leading = comment.line < chunk.at.line + comment.is_trailing and not is_beside
            index = min(near)[1] if near and not is_leading else 0
            found.setdefault(index, []).extend(comment_rows(comment.text))
        return found


def _write_chunk(page: Page, chunk: Chunk, comments: _Comments, follows_definition: bool) -> bool:
    """Say whether the chunk ends with a function or a class, which want two empty lines after them."""
    lines = chunk.block.kept
    above, is_decorated = comments.among(chunk, lines), False
    for at, line in enumerate(lines):
        is_definition = str(line.doc[0]).startswith(("def ", "class ", "@"))
        if is_decorated:
            blanks = 0
        elif line.depth:
            blanks = int(is_definition)
        else:
            blanks = 2 if is_definition or follows_definition else int(at in above)
        page.add(line.at, *[""] * blanks, *("    " * line.depth + each for each in above.get(at, ())))
        page.write(line)
        is_decorated = str(line.doc[0]).startswith("@")
        follows_definition = follows_definition if line.depth else is_definition
    return follows_definition


def _body(program: Program, documents: Sequence[Document], is_exact: bool) -> Page:
    page, chunks, first = Page(is_exact), _in_order(program), Position(documents[0].file, 1, 1)
    comments = _Comments(documents, chunks, program.modules.own)
    if quotes := [each for each in program.quotes.given.items() if each[0] not in program.closed_quotes]:
        rows = (f"    {python} = {code.constant(str(text)).doc}" for text, python in quotes)
        page.add(first, "", "", f"class {program.quote_class}(Enum):", *rows)
    follows_definition, current = True, None
    for chunk in chunks:
        if chunk.module is not None and chunk.module is not current:
            current = chunk.module
            title = comment_rows(f"Module {current.name}") * (len(program.modules.named) > 1)
            if rows_above := [*title, *comments.rows(current)]:
                page.add(chunk.at, "", "", *rows_above)
                follows_definition = True
        follows_definition = _write_chunk(page, chunk, comments, follows_definition)
    for owner in list(comments.of):
        page.add(first, "", *comments.rows(owner))
    return page


def _header(files: Iterable[str], used: set[str]) -> Iterator[str]:
    # Python looks for an encoding in the first two lines, so nothing of the spec may stand there.
    yield from ('"""A VDM-SL specification, translated by `ruleproof import`."""', "")
    yield from comment_rows("Source: " + ", ".join(PurePath(each).name for each in files))
    yield from ("", "from __future__ import annotations", "")
    for module, names in IMPORTS.items():
        wanted = [each for each in names if each in used]
        if module == "annotated_types":
            yield ""
        if module == "ruleproof" and "vdm" in used:
            yield "import ruleproof.vdmsl as vdm"
        if not module:
            yield from (f"import {each}" for each in wanted)
        elif wanted:
            yield f"from {module} import {', '.join(wanted)}"


def assembled(program: Program, documents: Sequence[Document], is_exact: bool) -> tuple[str, list[Position]]:
    page = _body(program, documents, is_exact)
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree := ast.parse("\n".join(page.rows)), "<translation>", "exec", dont_inherit=True)
    except (SyntaxError, MemoryError, RecursionError) as error:
        if isinstance(error, SyntaxError) and not re.search("too many|too complex", error.msg):
            raise
        longest = max(range(len(page.rows)), key=lambda at: len(page.rows[at]))
        at = page.origins[min((getattr(error, "lineno", None) or longest + 1), len(page.rows)) - 1]
        raise VdmError(at, "this nests too deeply for Python; name some of its parts") from None
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    header = list(_header((each.file for each in documents), used))
    origins = [Position(documents[0].file, 1, 1)] * len(header) + page.origins
    return "\n".join([*header, *page.rows, ""]), origins
