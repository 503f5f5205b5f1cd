"""A VDM-SL file as definitions with named parts, which can be compared and written over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ruleproof.teach.checks import PARTS
from ruleproof.vdm.syntax import parser, source
from ruleproof.vdm.syntax.embedded import Annotation, annotations_in, traces_in
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.types.effects import is_pure
from ruleproof.vdm.types.modules import FLAT, bound_names

_AFTER_THE_NAME = {
    "type_definition": ("type", "inv", "eq", "ord"),
    "state": ("type", "inv", "init"),
    "value_definition": ("type", "body"),
}
_CLAUSES = ("ext", "pre", "post", "errs", "measure")
_LOOPS = ("while", "for_index", "for_sequence", "for_set")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def shape(item: Node | Token | None) -> object:
    """Two texts have the same shape if they differ only in layout, comments and needless brackets."""
    if isinstance(item, Node):
        return item.kind, *map(shape, item.parts)
    return item and item.text


def one_line(node: Node) -> str:
    """Its text without comments. Unlike `Node.text`, this keeps the spaces inside a string."""
    return node.source[slice(*node.span)].replace("\n", " ")


@dataclass(frozen=True, eq=False)
class Definition:
    module: str
    name: str
    node: Node
    annotations: tuple[Annotation, ...] = ()
    """Those of its loops."""
    is_trace: bool = False

    @property
    def is_routine(self) -> bool:
        return self.node.kind.endswith(("_function", "_operation"))

    @property
    def key(self) -> tuple[str, str, bool]:
        """A type and a term may have the same name."""
        return self.module, self.name, self.node.kind in ("type_definition", "state")

    @cached_property
    def parts(self) -> dict[str, Node]:
        if self.is_trace:
            return {"body": self.node}
        if self.is_routine:
            *_, body, clauses = self.node.parts
            named = zip(("body", *_CLAUSES), (body, *clauses.parts), strict=True)
        else:
            named = zip(_AFTER_THE_NAME[self.node.kind], self.node.parts[1:], strict=True)
        return {name: each for name, each in named if each is not None}

    @cached_property
    def shapes(self) -> dict[str, object]:
        found = {name: shape(each) for name, each in self.parts.items()}
        heading = self.node.parts[:-2] if self.is_routine else () if self.is_trace else self.node.parts[:1]
        found["heading"] = self.node.kind, is_pure(self.node), *map(shape, heading)
        if self.annotations:
            found["loops"] = [
                (self.loop_of(each), each.name, *map(shape, each.arguments())) for each in self.annotations
            ]
        return found

    @property
    def is_predicate(self) -> bool:
        if self.node.kind == "implicit_function":
            return [each.parts[1].text for each in self.node.parts[3].parts] == ["bool"]
        return self.node.kind == "explicit_function" and self.node.parts[2].parts[-1].text == "bool"

    @property
    def loops(self) -> list[Node]:
        return [each for each in self.node.walk() if each.kind in _LOOPS]

    def loop_of(self, annotation: Annotation) -> int:
        """The number of the loop that it stands before, from 1."""
        return 1 + sum(each.span[0] < annotation.comment.end for each in self.loops)

    def writing(self, part: str, text: str) -> Edit:
        """The edit that puts this text in place of the part, or where the part would stand."""
        if part in self.parts:
            return Edit(*self.parts[part].span, text)
        later = [self.parts[each] for each in list(PARTS)[list(PARTS).index(part) :] if each in self.parts]
        at = later[0].span[0] if later else self.node.span[1] - len("end") * (self.node.kind == "state")
        return Edit(at, at, f" {'== ' * (part == 'body')}{text} ")


class Outline:
    def __init__(self, file: Path, content: bytes | None = None) -> None:
        self.file = file
        self.text = source.plain_text(str(file), source.read_bytes(file) if content is None else content)
        self.document = parser.parse(str(file), self.text)
        self._annotations = [each for each in annotations_in(self.document) if each.name.startswith("Loop")]
        self.interfaces: dict[str, object] = {}
        """The shape of each module's imports and exports."""
        self.definitions: list[Definition] = []
        for part in self.document.tree.parts:
            if part.kind == "section":
                self.definitions += self._defined_in(FLAT, part)
                continue
            name, imports, exports, sections, _ = part.parts
            self.interfaces[name.text] = shape(imports), shape(exports)
            self.definitions += (each for one in sections.parts for each in self._defined_in(name.text, one))

    def _defined_in(self, module: str, section: Node) -> Iterator[Definition]:
        for node in section.parts:
            if isinstance(node, Token):
                for trace in traces_in(section):
                    yield Definition(module, trace.name, trace.parsed(), is_trace=True)
                continue
            names = bound_names(node.parts[0]) if node.kind == "value_definition" else node.parts[:1]
            own = tuple(each for each in self._annotations if node.span[0] < each.comment.end < node.span[1])
            yield from (Definition(module, each.text, node, own) for each in names)

    def edited(self, edits: Iterable[Edit]) -> str:
        """All that is not edited stays on its line. Of two edits that overlap, the outer one is made."""
        pieces, done = [], 0
        for start, end, text in sorted(edits, key=lambda each: each.start):
            if start >= done:
                pieces += [self.text[done:start], text, "\n" * self.text.count("\n", start, end)]
                done = end
        return "".join([*pieces, self.text[done:]])
