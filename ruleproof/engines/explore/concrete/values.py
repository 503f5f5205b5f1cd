"""What an expression is while it is compiled, and the names that it can see."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from ruleproof.declarations.names import names_bound_by


@dataclass(frozen=True, eq=False)
class Known:
    """An object of the loaded modules."""

    value: Any


@dataclass(frozen=True)
class Word:
    operand: str


@dataclass(frozen=True)
class Flag:
    """A bool, as one bit."""

    operand: str


@dataclass(frozen=True)
class Row:
    """A tuple, which is allocated only if it is needed as a whole."""

    items: tuple[Value, ...]


@dataclass(frozen=True)
class Closure:
    """A nested function, which is inlined wherever it is called."""

    node: ast.FunctionDef | ast.Lambda
    scope: Scope


@dataclass(frozen=True)
class AnyOrder:
    """A consumer passes this to a stream if its result cannot depend on the order of the items."""

    is_inside: str
    """The slot of a bit, which is set while a loop over something without an order is running."""
    was_inside: str
    leave: Callable[[], None] = lambda: None
    """Emits the consumer's early exit, which has to wait for the end of such a loop."""
    has_effects: bool = False
    """The rounds may change objects, since the consumer has shown that their changes commute."""


Body = Callable[["Value"], None]


@dataclass(frozen=True)
class Stream:
    """An iterator or a view. It has no word, and is inlined where it is read."""

    each: Callable[[Body, AnyOrder | None], None]
    """Emits the loop, and has the body emit its code wherever an item is ready."""
    indexed: Callable[[], Indexed] | None = None
    size: Callable[[], Value] | None = None
    """Only a range and a view have a size, and only they can be read twice."""
    contains: Callable[[Value], Value] | None = None
    is_generator: bool = False


@dataclass(frozen=True)
class Indexed:
    """Items that can be read by their position. The length is read again in each round."""

    length: Callable[[], str]
    at: Callable[[str], Value]


Value = Known | Word | Flag | Row | Closure | Stream


@dataclass(eq=False)
class Scope:
    """One run of a function or of a comprehension."""

    function: FunctionType
    """The outermost function, whose cells and globals are seen."""
    parent: Scope | None = None
    running: tuple[ast.AST, ...] = ()
    """The definitions that have been inlined on the way here."""
    is_comprehension: bool = False
    slots: dict[str, str] = field(default_factory=dict)
    bindings: Counter[str] = field(default_factory=Counter)
    """How many places in the text bind each name."""
    bound: set[str] = field(default_factory=set)
    """The names that surely have a value at the current point."""
    fragile: set[str] = field(default_factory=set)
    """The names that may lose their value again, and so are tested whenever they are read."""
    inlined: dict[str, Closure | Stream] = field(default_factory=dict)
    """What these names stand for has no word. Their slots only tell whether they have a value."""
    loops: list[tuple[str, str]] = field(default_factory=list)
    """Where `continue` and `break` go."""
    on_return: Body | None = None
    on_yield: Body | None = None


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk the nodes, but not the bodies of nested definitions or the targets of comprehensions."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from own_nodes([node.iter, *node.ifs])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield from own_nodes([*node.args.defaults, *filter(None, node.args.kw_defaults)])
        elif not isinstance(node, ast.ClassDef):
            yield from own_nodes(ast.iter_child_nodes(node))


def names_bound_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    return names_bound_by(own_nodes(nodes))


def contains_any(nodes: Iterable[ast.AST], *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in own_nodes(nodes))
