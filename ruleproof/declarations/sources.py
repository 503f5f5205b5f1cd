"""Finds the syntax tree of a function object."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any, Generic, TypeVar

SPEC_PREFIX = "_ruleproof_spec_"
"""This and a number make the name of the private package that holds one copy of a project."""

T = TypeVar("T")
Def = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Def | ast.Lambda
Span = tuple[tuple[int, int], tuple[int, int]]
_PRIVATE_NAME = re.compile(r"\b__\w+\b(?<!__)")


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Source:
    """The text of one module, as it was when it was compiled."""

    def __init__(self, file: str, text: str, project: object) -> None:
        self.project = project
        self.file = file
        self.text = text
        self._found: dict[int, tuple[CodeType, Definition | None]] = {}

    @cached_property
    def tree(self) -> ast.Module:
        tree = ast.parse(self.text, self.file)
        if _PRIVATE_NAME.search(self.text):
            _mangle_private_names(tree, None)
        return tree

    @cached_property
    def _by_first_line(self) -> dict[tuple[int, str], list[Definition]]:
        index: dict[tuple[int, str], list[Definition]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Lambda):
                index.setdefault((node.lineno, "<lambda>"), []).append(node)
            elif isinstance(node, Def):
                first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                index.setdefault((first, node.name), []).append(node)
        return index

    @cached_property
    def codes(self) -> set[CodeType]:
        with contextlib.suppress(SyntaxError):
            return set(codes_in(compile(self.text, self.file, "exec", dont_inherit=True)))
        return set()

    def definition(self, code: CodeType) -> Definition | None:
        if id(code) not in self._found:
            candidates = self._by_first_line.get((code.co_firstlineno, code.co_name), [])
            if len(candidates) > 1:
                candidates = _innermost_around(code, candidates)
            self._found[id(code)] = code, candidates[0] if len(candidates) == 1 else None
        return self._found[id(code)][1]


_sources: dict[str, Source] = {}
_projects: defaultdict[object, list[Source]] = defaultdict(list)


def remember(file: str, text: str, project: object = None) -> None:
    if (old := _sources.get(file)) is not None:
        if old.text == text:
            return
        _projects[old.project] = [each for each in _projects[old.project] if each is not old]
    _sources[file] = Source(file, text, file if project is None else project)
    _projects[_sources[file].project].append(_sources[file])


class ProjectIndex(Generic[T]):
    """Facts about all the loaded modules of a project. Each module is added once, until a text changes."""

    def __init__(self, empty: Callable[[], T], add: Callable[[T, Source], None]) -> None:
        self._empty, self._add = empty, add
        self._known: dict[object, tuple[list[Source], int, T]] = {}

    def around(self, file: str) -> T:
        if (own := source_of(file)) is None:
            return self._empty()
        sources, known = _projects[own.project], self._known.get(own.project)
        count, facts = known[1:] if known and known[0] is sources else (0, self._empty())
        for source in sources[count:]:
            self._add(facts, source)
        self._known[own.project] = sources, len(sources), facts
        return facts


def source_of(file: str) -> Source | None:
    if file not in _sources and (lines := linecache.getlines(file)):
        remember(file, "".join(lines))
    return _sources.get(file)


def tree_of(module: ModuleType) -> ast.Module:
    """The tree is empty if the module has no file."""
    source = source_of(file) if (file := vars(module).get("__file__")) else None
    return source.tree if source else ast.Module([], [])


def has_changed(function: Any) -> bool:
    """Whether a function's file now says something else. The loader's and pytest's functions never count."""
    names, code = function.__globals__, function.__code__
    is_own = str(names.get("__name__")).startswith(SPEC_PREFIX) or "@pytest_ar" in names
    source = None if is_own or names.get("__file__") != code.co_filename else source_of(code.co_filename)
    return source is not None and code not in source.codes


def definition_of(function: object) -> Definition | None:
    code = getattr(function, "__code__", None)
    source = None if code is None else source_of(code.co_filename)
    return None if code is None or source is None else source.definition(code)


def captured_functions(function: object) -> Iterator[Any]:
    """The functions in its closure, as the one that a decorator's wrapper stands for is."""
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # The cell is empty.
            if inspect.isfunction(cell.cell_contents):
                yield cell.cell_contents


def _innermost(function: Callable[..., object]) -> Any:
    return inspect.unwrap(getattr(function, "func", function))


def file_of(function: Callable[..., object]) -> str:
    """Unlike `place_of`, this does not parse the file."""
    code = getattr(_innermost(function), "__code__", None)
    return "<unknown>" if code is None else code.co_filename


def place_of(function: Callable[..., object]) -> Place:
    code = getattr(inner := _innermost(function), "__code__", None)
    line = 0 if code is None else code.co_firstlineno
    return Place(file_of(function), getattr(definition_of(inner), "lineno", line))


def place_of_class(cls: type) -> Place:
    module = sys.modules.get(cls.__module__, ModuleType(""))
    nodes = (each for each in ast.walk(tree_of(module)) if isinstance(each, ast.ClassDef))
    line = next((each.lineno for each in nodes if each.name == cls.__name__), 0)
    return Place(str(vars(module).get("__file__", "<unknown>")), line)


def name_of(function: Callable[..., object]) -> str:
    """A function's name, or for a lambda the text of its body."""
    node = definition_of(inspect.unwrap(function))
    if isinstance(node, ast.Lambda):
        return ast.unparse(node.body)
    return str(getattr(function, "__name__", type(function).__name__))


def stable_module_name(name: str) -> str:
    """Drop the loader's private package, so that the name is the same in every copy of a project."""
    return re.sub(rf"{SPEC_PREFIX}\d+", "", name)


def modules_in(package: str) -> list[ModuleType]:
    """The modules of one copy of a project that have been loaded, in the order of their names."""
    names = sorted(each for each in list(sys.modules) if each.startswith(f"{package}."))
    return [sys.modules[name] for name in names]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield the code object and all those that are defined inside it."""
    yield code
    for each in code.co_consts:
        yield from codes_in(each) if isinstance(each, CodeType) else ()


def span(node: ast.expr | ast.stmt) -> Span:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def covers(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _innermost_around(code: CodeType, candidates: list[Definition]) -> list[Definition]:
    """Pick, among the lambdas on one line, the one whose body holds all of the code's instructions."""
    lambdas = [node for node in candidates if isinstance(node, ast.Lambda)]
    used = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line is not None and end_line is not None and column is not None and end_column
    ]
    around = [node for node in lambdas if used and all(covers(span(node.body), each) for each in used)]
    return [max(around, key=span)] if around else []


def _mangle_private_names(node: ast.AST, owner: str | None) -> None:
    """Rename `self.__x` as the compiler does inside a class."""
    if isinstance(node, ast.Attribute | ast.Name | ast.arg) and owner:
        field = "attr" if isinstance(node, ast.Attribute) else "id" if isinstance(node, ast.Name) else "arg"
        name = getattr(node, field)
        if name.startswith("__") and not name.endswith("__"):
            setattr(node, field, f"_{owner.lstrip('_')}{name}")
    for child in ast.iter_child_nodes(node):
        _mangle_private_names(child, node.name if isinstance(node, ast.ClassDef) else owner)
