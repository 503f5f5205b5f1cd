"""The modules of a spec, what each defines, and what a name in one of them stands for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ruleproof.language.errors import suggestion
from ruleproof.vdm.syntax.embedded import Trace, traces_in
from ruleproof.vdm.syntax.tree import Document, Errors, Located, Node, Position, Token, VdmError
from ruleproof.vdm.types import library

FLAT = "DEFAULT"
_KINDS = {"type_definition": "type", "composite_type": "type", "state": "type", "value_definition": "value"}
_PREFIXES = ("pre_", "post_", "inv_", "init_", "measure_", "eq_", "ord_", "max_", "min_")


@dataclass(eq=False)
class Definition:
    kind: str
    """The kind is `type`, `value`, `function` or `operation`. A state is a type."""
    name: str
    node: Node
    module: Module


@dataclass(eq=False)
class Module:
    name: str
    at: Position
    node: Node | None = None
    is_library: bool = False
    definitions: list[Definition] = field(default_factory=list)
    types: dict[str, Definition] = field(default_factory=dict)
    terms: dict[str, Definition] = field(default_factory=dict)
    """The terms are values, functions and operations. Both tables include imports that are renamed."""
    state: Definition | None = None
    sources: set[str] = field(default_factory=set)
    imported: set[Definition] = field(default_factory=set)
    hidden: set[Definition] = field(default_factory=set)
    """What it does not export."""

    def add(self, kind: str, token: Token, node: Node) -> None:
        self.definitions.append(definition := Definition(kind, token.text, node, self))
        self.enter(token, definition)
        if node.kind == "state":
            if self.state is not None:
                raise node.error(f"a module has one state, and this one has {self.state.name} already")
            self.state = definition

    def enter(self, token: Token, definition: Definition) -> None:
        table = self.types if definition.kind == "type" else self.terms
        if table.setdefault(token.text, definition) is not definition:
            raise token.error(f"{token.text} is already defined, at {table[token.text].node.at}")


def bound_names(pattern: Node) -> Iterator[Token]:
    if pattern.kind == "name_pattern":
        yield pattern.parts[0]
    elif pattern.kind == "member_pattern":
        yield from bound_names(pattern.parts[0])
    elif pattern.kind != "value_pattern":
        for part in pattern.parts:
            yield from bound_names(part) if isinstance(part, Node) else ()


class Modules:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.named: dict[str, Module] = {}
        self.traces: list[tuple[Module, Trace]] = []
        self.errors = Errors()
        """Those of its declarations, to which the later stages add theirs."""
        self.opaque: set[Definition] = set()
        """The types that are exported without `struct`."""
        self._warnings: dict[str, VdmError] = {}
        for document in documents:
            with self.errors.kept():
                self._read(document.tree)
        written = [(module, module.node) for module in self.named.values() if module.node is not None]
        for module, node in written:
            self._export(module, node.parts[2])
        for module, node in written:
            with self.errors.kept():
                self._import(module, node.parts[1])
        self.own = [module for module in self.named.values() if not module.is_library]
        self.definitions = [each for module in self.own for each in module.definitions]
        self._homes = Counter(name for name, _ in {(each.name, each.module) for each in self.definitions})

    def title(self, definition: Definition) -> str:
        """Give the definition's name, qualified by its module if the name alone is ambiguous."""
        is_shared = self._homes[definition.name] > 1 or definition.module.is_library
        return f"{definition.module.name}`{definition.name}" if is_shared else definition.name

    def _read(self, tree: Node, is_library: bool = False) -> None:
        for part in tree.parts:
            if part.kind == "section":
                self._read_sections(self.named.setdefault(FLAT, Module(FLAT, part.at)), [part])
                continue
            first, _, _, definitions, last = part.parts
            if last.text != first.text:
                raise last.error(f"the module {first.text} must close with `end {first.text}`")
            if first.text in self.named:
                raise first.error(f"there is already a module {first.text}, at {self.named[first.text].at}")
            # A project's own copy of a standard library leaves its work to the tool.
            is_stub = first.text in library.TEXTS and any(each.kind == "unspecified" for each in part.walk())
            if is_library or not is_stub:
                module = self.named[first.text] = Module(first.text, part.at, part, is_library)
                self._read_sections(module, definitions.parts)

    def _read_sections(self, module: Module, sections: Iterable[Node]) -> None:
        for section, node in ((whole, each) for whole in sections for each in whole.parts):
            if isinstance(node, Token):
                self.traces += ((module, each) for each in traces_in(section))
                continue
            kind = _KINDS.get(node.kind, node.kind.partition("_")[2])
            composites = [each for each in node.walk() if each.kind == "composite_type"]
            for each in composites:
                if kind == "type" and each is node.parts[1] and each.parts[0].text == node.parts[0].text:
                    node.parts = node.parts[0], each.parts[1], *node.parts[2:]
                else:
                    module.add("type", each.parts[0], each)
            tokens = bound_names(node.parts[0]) if kind == "value" else node.parts[:1]
            for token in {each.text: each for each in tokens}.values():
                with self.errors.kept():
                    module.add(kind, token, node)

    def module(self, name: str, at: Position) -> Module:
        if name not in self.named and name in library.TEXTS:
            self._read(library.parsed(name), is_library=True)
        if name not in self.named:
            hint = suggestion(name, [*self.named, *library.TEXTS])
            raise VdmError(at, f"there is no module {name}; name its file too, or the folder. {hint}")
        return self.named[name]

    def _import(self, module: Module, imports: Node | None) -> None:
        for token, *groups in (source.parts for source in (imports.parts if imports else ())):
            source = self.module(token.text, token.at)
            module.sources.add(source.name)
            module.imported.update(() if groups else source.definitions)
            for group, *items in (each.parts for each in groups):
                for item in items:
                    name = item.parts[0].text.rpartition("`")[2]
                    found = self._defined(source, group, name, item)
                    module.imported.add(found)
                    self._note_use(found, item.at, module)
                    if item.parts[-1] is not None and item.parts[-1].kind == "renaming":
                        module.enter(item.parts[-1].parts[0], found)

    def _export(self, module: Module, exports: Node | None) -> None:
        if exports is None or exports.parts:
            module.hidden = set(module.definitions)
        for whole in exports.parts if exports else ():
            group, *items = whole.parts
            if whole.text.split()[1:2] == ["all"]:
                module.hidden -= {each for each in module.definitions if f"{each.kind}s" == group.text}
            for item, token in ((each, name) for each in items for name in each.parts[0].parts):
                with self.errors.kept():
                    module.hidden.discard(found := self._defined(module, group, token.text, token))
                    if found.kind == "type" and not item.text.startswith("struct "):
                        self.opaque.add(found)

    @property
    def warnings(self) -> list[VdmError]:
        """Each is given once, at its first place. Only the uses that have been looked up so far are known."""
        return sorted(self._warnings.values(), key=lambda each: each.at)

    def warn(self, at: Position, cause: str) -> None:
        is_typed_in = at.file.startswith("<")
        if not is_typed_in and (cause not in self._warnings or at < self._warnings[cause].at):
            self._warnings[cause] = VdmError(at, cause)

    def _note_use(self, used: Definition, at: Position, inside: Module) -> None:
        home, name = used.module, used.name
        if home is inside or home.is_library or inside.node is None:
            return
        if used in home.hidden:
            self.warn(at, f"{inside.name} uses {name}, which {home.name} does not export")
        elif used not in inside.imported and home.name in inside.sources:
            self.warn(at, f"{inside.name} uses {name}, which it does not import from {home.name}")

    def note_structure(self, used: Definition, at: Position, inside: Module) -> None:
        """Note that an opaque record is made or taken apart."""
        if used.module is not inside:
            cause = f"which {used.module.name} exports without `struct`"
            self.warn(at, f"{inside.name} uses the fields of {used.name}, {cause}")

    def _defined(self, module: Module, group: Node, name: str, use: Located) -> Definition:
        table = module.types if group.text == "types" else module.terms
        derived = None if group.text == "types" else _derived(module, name)
        if (found := table.get(name) or (derived and derived[1])) is None:
            raise use.error(f"{module.name} has no {name} among its {group.text}. {suggestion(name, table)}")
        return found

    def _home(self, text: str, at: Position, inside: Module) -> tuple[Module, str]:
        qualifier, _, name = text.rpartition("`")
        if qualifier in ("", inside.name):
            return inside, name
        home = self.module(qualifier, at)
        is_free = inside.node is None or at.file.startswith("<") or home.is_library
        if not is_free and qualifier not in inside.sources:
            raise VdmError(
                at, f"{inside.name} does not import {qualifier}; add `imports from {qualifier} all`"
            )
        return home, name

    def type_named(self, text: str, at: Position, inside: Module) -> Definition:
        home, name = self._home(text, at, inside)
        if name not in home.types:
            raise VdmError(at, f"unknown type {text}. {self._hint(name, home.types, 'types')}")
        self._note_use(home.types[name], at, inside)
        return home.types[name]

    def term_named(self, token: Token, inside: Module, near: Iterable[str] = ()) -> tuple[str, Definition]:
        """Give the prefix of a derived function, such as `pre_`, or else "", and the definition."""
        home, name = self._home(token.text, token.at, inside)
        if (found := self.find(token.text, inside)) is None:
            raise token.error(f"unknown name {token.text}. {self._hint(name, [*home.terms, *near], 'terms')}")
        self._note_use(found[1], token.at, inside)
        return found

    def find(self, text: str, inside: Module) -> tuple[str, Definition] | None:
        qualifier, _, name = text.rpartition("`")
        if (home := self.named.get(qualifier) if qualifier else inside) is None:
            return None
        return ("", home.terms[name]) if name in home.terms else _derived(home, name)

    def _hint(self, name: str, known: Iterable[str], table: str) -> str:
        for module in self.named.values():
            if name in getattr(module, table):
                return f"Did you mean {module.name}`{name}?"
        hint = suggestion(name, known)
        return hint if hint.startswith("Did") else "Define it, or import it."


def _derived(module: Module, name: str) -> tuple[str, Definition] | None:
    for prefix in filter(name.startswith, _PREFIXES):
        table = module.terms if prefix in ("pre_", "post_", "measure_") else module.types
        if (found := table.get(name.removeprefix(prefix))) is not None and found.kind != "value":
            return prefix, found
    return None
