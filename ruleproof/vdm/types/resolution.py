"""Resolves the syntax of types and signatures, and gives each definition its Python name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from ruleproof.vdm.python.names import BOXED, RESERVED, RESERVED_ATTRIBUTES, Names
from ruleproof.vdm.syntax.tree import Node, Position, VdmError
from ruleproof.vdm.types import model as types
from ruleproof.vdm.types.model import Alias, Defined, Field, Record, Type
from ruleproof.vdm.types.modules import Definition, Module, Modules

Arguments = Mapping[str, Type]

_LONGEST_CHAIN = 150
NO_TYPES: Arguments = MappingProxyType({})


class Parameter(NamedTuple):
    pattern: Node
    type: Type


@dataclass
class Signature:
    groups: list[list[Parameter]]
    """A curried function has more than one group."""
    result: Type
    results: list[tuple[str, Type]]
    """These are the postcondition's names for the result, or for its parts."""
    body: Node | None
    clauses: Node

    @property
    def parameters(self) -> list[Parameter]:
        return [each for group in self.groups for each in group]


def type_variables(node: Node) -> list[str]:
    is_generic = node.kind.endswith("_function") and node.parts[1] is not None
    return [token.text for token in node.parts[1].parts] if is_generic else []


class Resolver:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.globals = Names(RESERVED)
        self._fields = Names(RESERVED_ATTRIBUTES)
        self._defined: dict[Definition, Defined] = {}
        self._heights: dict[Definition, int] = {}
        """Each type maps to the length of the longest chain of types that it is defined by."""
        self.has_boxes = False
        self._open: list[Definition] = []
        self._failed: dict[Definition, VdmError] = {}
        own = modules.definitions
        for definition in sorted(own, key=lambda each: each.node.kind == "state"):
            self.python(definition)
        for definition in own:
            if definition.kind == "type":
                self._define_or_fail(definition)

    def _define_or_fail(self, definition: Definition) -> None:
        """The types that were begun on the way may hold one that is half made, so they are made anew."""
        known = len(self._defined)
        try:
            self.defined(definition)
        except VdmError as error:
            self.modules.errors.add(error)
            for each in list(self._defined)[known:]:
                del self._defined[each]
            self._failed |= dict.fromkeys([definition, *self._open], error)
            self._open.clear()

    def python(self, definition: Definition) -> str:
        return self.globals.of(("", definition), self.modules.title(definition))

    def defined(self, definition: Definition) -> Defined:
        if definition in self._failed:
            raise self._failed[definition]
        if definition not in self._defined and len(self._open) <= _LONGEST_CHAIN:
            self._open.append(definition)
            self._define(definition)
            self._open.pop()
        height = self._heights.get(definition, 0) + 1
        if len(self._open) + height > _LONGEST_CHAIN:
            raise definition.node.error(f"types are defined in a chain of more than {_LONGEST_CHAIN}")
        for user in self._open[-1:]:
            self._heights[user] = max(self._heights.get(user, 0), height)
        return self._defined[definition]

    def named(self, name: str, at: Position, module: Module) -> Defined:
        return self.defined(self.modules.type_named(name, at, module))

    def note_structure(self, record: Record, at: Position, inside: Module) -> None:
        for definition in (each for each in self.modules.opaque if self._defined.get(each) is record):
            self.modules.note_structure(definition, at, inside)

    def _define(self, definition: Definition) -> None:
        node, module = definition.node, definition.module
        body, clauses = node.parts[1], node.parts[2:]
        if node.kind == "state":
            clauses = clauses[0], None, None, clauses[1]
        kind = Record if body.kind == "fields" else Alias
        found = self._defined[definition] = kind(definition.name, self.python(definition), *clauses)
        if isinstance(found, Record):
            found.fields = list(self._read_fields(body, module))
        elif isinstance(found, Alias):
            found.base = self.type(body, module)
            if _is_circular(found, found.base):
                raise node.error(f"the type {found} is defined by itself")
            if found.equality is not None:
                self.has_boxes = True
                python = self.globals.of(("box", definition), f"{found.python}_box", found.name)
                fields = [Field("", BOXED, found.base, body)]
                found.base = types.Box(found.name, python, equality=found.equality, fields=fields)

    def _read_fields(self, fields: Node, module: Module) -> Iterator[Field]:
        seen = set()
        for number, node in enumerate(fields.parts, 1):
            name = f"field {number}" if node.parts[0] is None else node.parts[0].text
            if name in seen:
                raise node.error(f"there is already a field {name}")
            seen.add(name)
            yield Field(name, self._fields.of(name, name), self.type(node.parts[1], module), node)

    def type(self, node: Node, module: Module, given: Arguments = NO_TYPES) -> Type:
        def inner(part: Node) -> Type:
            return self.type(part, module, given)

        match node.kind, node.parts:
            case "basic_type", [token]:
                return types.REAL if token.text == "rat" else types.Basic(token.text)
            case "quote_type", [token]:
                return types.Quote(token.text[1:-1])
            case "type_name" | "composite_type", [token, *_]:
                return self.named(token.text, token.at, module)
            case "type_variable", [token]:
                if token.text not in given:
                    raise token.error(f"unknown type variable {token.text}; list it, as in f[{token.text}]")
                return given[token.text]
            case "bracketed_type", [part]:
                return inner(part)
            case "optional_type" | "union_type", parts:
                found = [*map(inner, parts), *[types.NIL] * (node.kind == "optional_type")]
                flat = (each.options if isinstance(each, types.Union) else [each] for each in found)
                return types.Union(tuple(dict.fromkeys(each for options in flat for each in options)))
            case "product_type", parts:
                return types.Product(tuple(map(inner, parts)))
            case "set_type" | "sequence_type", [token, _, element]:
                kind = types.Set if node.kind == "set_type" else types.Seq
                return kind(inner(element), token.text.endswith("1"))
            case "map_type", [token, key, _, value]:
                return types.Map(inner(key), inner(value), token.text == "inmap")
            case "function_type", [domain, result]:
                return types.Function(tuple(self._domain(domain, module, given)), inner(result))
        raise node.error("`()` is no type; it stands for no parameters, or an operation's lack of a result")

    def _domain(self, node: Node, module: Module, given: Arguments) -> list[Type]:
        parts = () if node.kind == "no_type" else node.parts if node.kind == "product_type" else [node]
        return [self.type(each, module, given) for each in parts]

    def signature(self, node: Node, module: Module, given: Arguments = NO_TYPES) -> Signature:
        *head, body, clauses = node.parts
        if node.kind.startswith("implicit"):
            typed, named = head[-2:]
            pairs = (each.parts for each in (named.parts if named else ()))
            results = [(token.text, self.type(declared, module, given)) for token, declared in pairs]
            found = [each for _, each in results] or [types.VOID]
            result = found[0] if len(found) == 1 else types.Product(tuple(found))
            return Signature([self.typed_parameters(typed, module, given)], result, results, body, clauses)
        if (name := head[0].text) != head[-2].text:
            raise head[-2].error(f"the definition of {name} must follow its signature here")
        if node.kind == "explicit_operation":
            groups = [_paired(head[-1], self._domain(head[1], module, given))]
            result = types.VOID if head[2].kind == "no_type" else self.type(head[2], module)
        else:
            groups, result = [], self.type(head[2], module, given)
            for patterns in head[-1].parts:
                function, *others = types.options(result)
                if others or not isinstance(function, types.Function):
                    raise patterns.error(f"{name} has parameters here, but its type {result} has no `->`")
                groups.append(_paired(patterns, list(function.parameters)))
                result = function.result
        return Signature(groups, result, [("RESULT", result)] * (result != types.VOID), body, clauses)

    def typed_parameters(self, node: Node, module: Module, given: Arguments) -> list[Parameter]:
        return [
            Parameter(pattern, self.type(group.parts[-1], module, given))
            for group in node.parts
            for pattern in group.parts[:-1]
        ]


def _paired(patterns: Node, domain: list[Type]) -> list[Parameter]:
    if len(patterns.parts) != len(domain):
        counts = f"{len(domain)} parameter{'s' * (len(domain) != 1)}"
        raise patterns.error(f"the signature has {counts}, and the definition {len(patterns.parts)}")
    return list(map(Parameter, patterns.parts, domain))


def _is_circular(alias: Alias, part: Type) -> bool:
    if isinstance(part, Alias):
        return part is alias or _is_circular(alias, part.base)
    if isinstance(part, types.Box):
        return _is_circular(alias, part.content)
    return isinstance(part, types.Union) and any(_is_circular(alias, each) for each in part.options)
