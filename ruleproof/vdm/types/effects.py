"""Which operations need the state, and which may change it. Both are judged by names, and err towards yes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ruleproof.graphs import reachable
from ruleproof.vdm.syntax.tree import Node, Token
from ruleproof.vdm.types.modules import Definition, Module, Modules, bound_names

Component = tuple[Module, str]
"""A field of a module's state."""


def root_of(designator: Node) -> Node:
    return designator if designator.kind == "name" else root_of(designator.parts[0])


def field_names(module: Module) -> list[str]:
    fields = module.state.node.parts[1].parts if module.state else ()
    return [each.parts[0].text for each in fields if each.parts[0] is not None]


def is_implicit(operation: Node) -> bool:
    """Say whether a function or an operation has no body, or one that is not yet specified."""
    return operation.parts[-2] is None or operation.parts[-2].kind == "unspecified"


def is_pure(operation: Node) -> bool:
    return operation.text.startswith("pure ")


def written_fields(operation: Node, module: Module) -> list[str]:
    if is_pure(operation):
        return []
    if (externals := operation.parts[-1].parts[0]) is None:
        return field_names(module)
    written = (each.parts[1] for each in externals.parts if each.parts[0].text == "wr")
    return [token.text for names in written for token in names.parts]


def initial_value(state: Node) -> Node | None:
    """Give the one state that `init` allows, if it is an equation for the whole or one for each field."""
    if state.parts[3] is None:
        return None
    pattern, body = state.parts[3].parts
    own = {token.text for token in bound_names(pattern)}
    sides = {}
    for part in (parts := body.parts if body.kind == "conjunction" else [body]):
        if part.kind == "binary" and part.parts[1].text == "=":
            for left, right in (part.parts[::2], part.parts[::-2]):
                if not own & set(right.mentions()):
                    sides[left.text.replace(" ", "")] = right
    fields = [each.parts[0] and each.parts[0].text for each in state.parts[1].parts]
    if pattern.kind == "record_pattern":
        wanted = [each.text if each.kind == "name_pattern" else "" for each in pattern.parts[1:]]
    else:
        wanted = [pattern.text] if pattern.text in sides else [f"{pattern.text}.{each}" for each in fields]
    if len(parts) != len(wanted) or sides.keys() != set(wanted):
        return None
    found = [sides[each] for each in wanted]
    maker = Token("MK", f"mk_{state.parts[0].text}", body.at)
    return found[0] if wanted == [pattern.text] else Node("record", (maker, *found), body.at)


class Effects:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        operations = [each for each in modules.definitions if each.kind == "operation"]
        self._callers: dict[Definition, list[Definition]] = {}
        for caller in (each for each in modules.definitions if each.kind in ("function", "operation")):
            for callee in self._callees(caller):
                self._callers.setdefault(callee, []).append(caller)
        has_state = any(module.state for module in modules.own)
        users = [each for each in operations if each.module.state or (has_state and _exits(each.node))]
        self._users = self._with_callers(users)
        self.stateful = self._users & set(operations)
        self.readers = self._users - self.stateful
        """The functions that call a `pure` operation on the state, by themselves or through their calls."""
        self.writes: dict[Definition, set[Component]] = {each: set() for each in operations}
        """What each operation may write, by itself or through its calls."""
        for operation in operations:
            if own := _written(operation):
                for caller in self._with_callers([operation]) & self.writes.keys():
                    self.writes[caller] |= own
        self.writers = {each for each in operations if self.writes[each]}

    def closed_to(self, operation: Definition) -> frozenset[Component]:
        """What neither the operation nor its calls may write. `ext` speaks only of its own module's state."""
        modules = self._modules.own if is_pure(operation.node) else [operation.module]
        allowed = {(operation.module, name) for name in written_fields(operation.node, operation.module)}
        return frozenset({(module, name) for module in modules for name in field_names(module)} - allowed)

    def called(self, node: Node, module: Module) -> Iterator[Definition]:
        return (each for each in self._named(node.mentions(), module) if each.kind == "operation")

    def needs_state(self, node: Node | None, module: Module) -> bool:
        return node is not None and not self._users.isdisjoint(self._named(node.mentions(), module))

    def _named(self, names: Iterable[str], module: Module) -> Iterator[Definition]:
        """A function that needs the state also needs it for its `pre_` and its `post_`."""
        for prefix, found in filter(None, (self._modules.find(name, module) for name in names)):
            if found.kind == "function" or (found.kind == "operation" and not prefix):
                yield found

    def _callees(self, caller: Definition) -> Iterator[Definition]:
        """A function must not seem to need the state only because a variable has an operation's name."""
        node, module = caller.node, caller.module
        if caller.kind == "operation":
            return self._named(node.mentions(), module)
        own = {each.parts[0].text for each in node.walk() if each.kind in ("name_pattern", "result")}
        named = self._named((each for each in node.mentions() if each not in own), module)
        return (each for each in named if each.kind == "function" or is_pure(each.node))

    def _with_callers(self, operations: list[Definition]) -> set[Definition]:
        return set(reachable(operations, lambda callee: self._callers.get(callee, ())))


def _exits(node: Node) -> bool:
    return any(each.kind == "exit" for each in node.walk())


def _written(operation: Definition) -> set[Component]:
    if is_implicit(operation.node):
        names = written_fields(operation.node, operation.module)
    else:
        targets = (root_of(each.parts[0]) for each in operation.node.walk() if each.kind == "assignment")
        names = [root.parts[0].text.rpartition("`")[2] for root in targets]
        if (state := operation.module.state) is not None and state.name in names:
            names += field_names(operation.module) * (state.name not in field_names(operation.module))
        allowed = written_fields(operation.node, operation.module)
        for node in (each for each in operation.node.walk() if each.kind == "specification"):
            names += (each for each in written_fields(node, operation.module) if each in allowed)
    return {(operation.module, name) for name in names if name in field_names(operation.module)}
