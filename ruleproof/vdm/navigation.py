"""What a name in a spec stands for. This reads the syntax alone, so type errors do not hinder it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.types.modules import FLAT, Definition, Module, Modules, bound_names

_NAMES = ("NAME", "QUALIFIED", "OLD_NAME", "MK", "IS")
_LISTS = ("binds", "parameters", "parameter_lists", "typed_parameters", "lambda_parameters", "alternatives")
_IN_TURN = ("local_definitions", "equal_definitions", "declarations")
_BINDS = ("set_bind", "sequence_bind", "type_bind", "value_definition", "typed_patterns")
_FIELDS = ("field", "ignored_field")


class Binding(NamedTuple):
    name: Token
    node: Node
    """The text that introduces the name."""


def binding_of(definition: Definition) -> Binding:
    first = definition.node.parts[0]
    tokens = [first] if isinstance(first, Token) else bound_names(first)
    return Binding(next(each for each in tokens if each.text == definition.name), definition.node)


def fields_of(definition: Definition) -> list[Binding]:
    body = definition.node.parts[1] if definition.kind == "type" else None
    fields = body.parts if body is not None and body.kind == "fields" else ()
    return [Binding(each.parts[0], each) for each in fields if each.parts[0] is not None]


def bindings_at(modules: Modules, tree: Node, offset: int) -> list[Binding]:
    """There are several only for a field, since no type is consulted to tell its record."""
    if (found := _path_to(tree, offset)) is None:
        return []
    token, path = found
    outermost, parent = path[1], path[-1]
    module = modules.named.get(outermost.parts[0].text if outermost.kind == "module" else FLAT)
    if module is None:
        return []
    if parent.kind in ("field_of", "change", *_FIELDS):
        fields = [field for each in modules.definitions for field in fields_of(each)]
        own = [each for each in fields if each.name is token]
        return own or [each for each in fields if each.name.text == token.text]
    for source in (each for each in path if each.kind == "source"):
        module = modules.named.get(source.parts[0].text, module)
    is_type = token.kind in ("MK", "IS") or parent.kind in ("type_name", "type_definition", "state")
    local = (
        None
        if is_type
        else next((x for x in _in_scope(token, path, module) if x.name.text == token.text), None)
    )
    return [local] if local else list(map(binding_of, _defined(modules, module, token, is_type)))[:1]


def _defined(modules: Modules, module: Module, token: Token, is_type: bool) -> Iterator[Definition]:
    text = token.text[len("mk_") :] if token.kind in ("MK", "IS") else token.text
    if not is_type and (term := modules.find(text, module)) is not None:
        yield term[1]
    qualifier, _, name = text.rpartition("`")
    if (home := modules.named.get(qualifier) if qualifier else module) and name in home.types:
        yield home.types[name]


def _path_to(node: Node, offset: int) -> tuple[Token, list[Node]] | None:
    """The name at an offset, and the nodes around it, outermost first."""
    for part in node.parts:
        if isinstance(part, Token) and part.kind in _NAMES and part.start <= offset <= part.end:
            return part, [node]
        is_inside = isinstance(part, Node) and part.span[0] <= offset <= part.span[1]
        if is_inside and (found := _path_to(part, offset)) is not None:
            return found[0], [node, *found[1]]
    return None


def _in_scope(token: Token, path: Sequence[Node], module: Module) -> Iterator[Binding]:
    """The local names that are known at a token, innermost first, and then the fields of the state."""
    inner: Node | Token = token
    for node in reversed(path):
        if node.kind == "section":
            break
        if node.kind == "name_pattern":
            binder = next(each for each in reversed(path) if not each.kind.endswith("_pattern"))
            yield from (each for each in _bound_by(binder) if each.name is token)
        elif node.kind in _IN_TURN:
            earlier = node.parts[: node.parts.index(inner)]
            yield from (each for part in reversed(earlier) for each in _bound_by(part))
        elif node.kind in ("for_set", "for_sequence", "for_index"):
            yield from _bound_by(node) if inner in (node.parts[0], node.parts[-1]) else ()
        elif node.kind in ("declaration", "result"):
            yield from _bound_by(node) if inner is token else ()
        elif node.kind not in (*_BINDS, *_LISTS):
            parts = (each for each in node.parts if isinstance(each, Node) and each is not inner)
            yield from (each for part in parts for each in _given_by(part, node))
        inner = node
    yield from fields_of(module.state) if module.state else ()


def _given_by(part: Node, owner: Node) -> Iterator[Binding]:
    """The names that one part of a phrase gives to the other parts."""
    if part.kind.endswith("_pattern"):
        yield from (Binding(each, owner) for each in bound_names(part))
    elif part.kind in (*_LISTS, *_IN_TURN, *_BINDS, "results"):
        yield from _bound_by(part)


def _bound_by(node: Node) -> Iterator[Binding]:
    if node.kind in ("declaration", "result", "for_index"):
        yield Binding(node.parts[0], node)
        return
    for part in reversed(node.parts):
        if isinstance(part, Node) and part.kind.endswith("_pattern"):
            yield from (Binding(each, node) for each in bound_names(part))
        elif isinstance(part, Node) and node.kind in (*_LISTS, *_IN_TURN, "results"):
            yield from _bound_by(part)


def declared_type(binding: Binding, modules: Modules) -> str | None:
    """`name : type`, for a local name or a field whose type is written down."""
    node, written = binding.node, None
    patterns = [each for each in node.parts if isinstance(each, Node) and each.kind.endswith("_pattern")]
    places = [at for at, each in enumerate(patterns) if each.parts == (binding.name,)]
    if node.kind in ("declaration", "result", *_FIELDS) or (places and node.kind == "value_definition"):
        written = node.parts[1]
    elif places and node.kind in ("typed_patterns", "type_bind"):
        written = node.parts[-1]
    elif places and node.kind == "parameters":
        written = dict(enumerate(_domain(node, modules))).get(places[0])
    return None if written is None else f"{binding.name.text} : {written.text}"


def _domain(parameters: Node, modules: Modules) -> Sequence[Node]:
    """The types that the signature of an explicit function or operation gives to its first parameters."""
    for node in (each.node for each in modules.definitions):
        if node.kind == "explicit_operation" and parameters in node.parts:
            domain = node.parts[1]
        elif node.kind == "explicit_function" and parameters is node.parts[4].parts[0]:
            domain = node.parts[2].parts[0] if node.parts[2].kind == "function_type" else None
        else:
            continue
        is_product = domain is not None and domain.kind == "product_type" and len(parameters.parts) > 1
        return domain.parts if is_product else [domain] * (domain is not None)
    return ()
