"""Imports a project with some constants free, one top-level statement at a time."""

from __future__ import annotations
import __future__

import ast
import builtins
import copy
import importlib.util
import symtable
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ruleproof.declarations import sources
from ruleproof.declarations.deferred import (
    Builtins,
    Definition,
    Expression,
    ReadOfDeferred,
    definitions_in,
    unless_deferred,
)
from ruleproof.declarations.sources import Place, modules_in
from ruleproof.language.constants import RESOLVER
from ruleproof.language.machines import Machine
from ruleproof.project.constancy.objects import Owner, Role
from ruleproof.project.constancy.program import program_around
from ruleproof.project.generic import marks
from ruleproof.project.generic.likeness import difference
from ruleproof.project.generic.outlines import MACHINES, Outline
from ruleproof.project.generic.settling import Surroundings
from ruleproof.project.loading.loader import Spec
from ruleproof.project.looseness import has_picked
from ruleproof.runtime import instrumentation
from ruleproof.runtime.failures import short_place

_Site = tuple[str, int, int]
"""The file, line and column of a statement."""
_LOOKING_AROUND = ("dir", "globals", "locals", "vars")
"""Without an argument, these would just miss the names that are not bound."""


class NotGeneric(BaseException):
    """What the import does may depend on a free constant in some other way than through definitions."""

    def __init__(self, why: str, place: Place | None = None) -> None:
        super().__init__(f"{why} ({short_place(place)})" if place else why)


@dataclass(frozen=True)
class Deferred:
    """A statement that is left to the evaluator."""

    body: list[ast.stmt]
    place: Place
    home: Callable[[], None]
    definitions: dict[str, Definition]
    """The names that it gives values to."""
    ends_the_import: bool
    """Whether the spec is refused at the values for which it raises."""
    surroundings: Surroundings


@dataclass(frozen=True)
class Blueprint:
    """A machine whose statement is deferred."""

    machine: Machine[Any]
    """It has the arguments that are the same at every value, and an `Expression` as its initial state."""
    initial: Expression
    place: Place


class _Module(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        if name in definitions_in(super().__getattribute__("__dict__")):
            raise ReadOfDeferred(name)
        return super().__getattribute__(name)

    def __dir__(self) -> Iterable[str]:
        for name in definitions_in(vars(self)):
            raise ReadOfDeferred(name)
        return super().__dir__()


def generic_copy(witness: Spec, free: Collection[str], modules: Sequence[str]) -> GenericSpec:
    """A copy with the claim's own module, which is the first, and its peers. Raises `NotGeneric`.

    A statement may change something before it asks for a free constant. So the copy is made again, until
    CPython starts no statement that it cannot finish.
    """
    ordinary = Spec(witness.root, witness.overrides, witness.checking)
    for name in modules:
        ordinary.module(name)
    skipped: set[_Site] = set()
    while (spec := GenericSpec(witness, free, skipped)).load(modules):
        skipped = skipped | spec.aborted
    spec.require_faithful(ordinary)
    return spec


class GenericSpec(Spec):
    def __init__(self, witness: Spec, free: Collection[str], skipped: Collection[_Site]) -> None:
        """The witness is an ordinary copy, at values that the spec accepts."""
        super().__init__(witness.root, witness.overrides, witness.checking)
        self.witness, self.free = witness, free
        self.skipped, self.aborted = skipped, set[_Site]()
        """The statements that are known to need a free constant, and those that have turned out to."""
        self.deferred: list[Deferred] = []
        self.blueprints: dict[tuple[str, str], Blueprint] = {}
        self.is_importing = self.is_required = True
        """Whether the claim's own module cannot be imported without the one that is running."""

    def load(self, modules: Sequence[str]) -> bool:
        """Tell whether some statement was aborted."""
        for name in modules:
            self.module(name)
            self.is_required = False
        self.is_importing = False
        return bool(self.aborted)

    def require_faithful(self, ordinary: Spec) -> None:
        if has_picked(self):
            raise NotGeneric("`choose` runs when the module is imported")
        for each in self.deferred:
            if changed := each.surroundings.change():
                raise NotGeneric(f"{changed} changes after this statement has read it", each.place)
        for namespace in map(vars, modules_in(self.package)):
            _require_out_of_sight(namespace)
            for name in _LOOKING_AROUND:
                if isinstance(own := namespace.get("__builtins__"), Builtins):
                    own[name] = vars(builtins)[name]
            other = sys.modules.get(namespace["__name__"].replace(self.package, ordinary.package, 1))
            if differing := difference(namespace, vars(other) if other else {}):
                raise NotGeneric(f"{differing} depends on how the spec is imported")

    def _resolve_constant(self, module: str, name: str, default: object) -> object:
        if name in self.free:
            raise ReadOfDeferred(name)
        return super()._resolve_constant(module, name, default)

    def _run(self, module: ModuleType, path: Path, file: str, text: str, project: Path | None) -> None:
        name = module.__name__.partition(".")[2]
        if project is None or (witness := sys.modules.get(f"{self.witness.package}.{name}")) is None:
            raise NotGeneric(f"{name} is not imported at every value")
        sources.remember(file, text, project)
        module.__class__ = _Module
        vars(module)["__builtins__"] = Builtins(self._builtins, vars(witness))
        vars(module)[RESOLVER] = partial(self._resolve_constant, module.__name__)
        running = _Import(self, name, vars(module), file)
        for statement in ast.parse(text, file).body:
            for each in _one_name_each(statement):
                running.run(each)


def _require_out_of_sight(namespace: dict[str, Any]) -> None:
    """Reflection would just miss a name that is not bound."""
    for name in definitions_in(namespace):
        owner = Owner(Role.MODULE, namespace)
        for access, _ in program_around(namespace).attributes.reflective_reads(owner, name):
            if access.name is None:
                raise NotGeneric(f"{name} may be read by reflection", access.place)


def _one_name_each(statement: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(statement, ast.ImportFrom):
        yield statement
        return
    for each in statement.names:
        yield ast.copy_location(ast.ImportFrom(statement.module, [each], statement.level), statement)


class _Import:
    """The import of one module."""

    def __init__(self, spec: GenericSpec, name: str, namespace: dict[str, Any], file: str) -> None:
        self._spec, self._name, self._namespace, self._file = spec, name, namespace, file
        self._flags, self._marks = 0, list[ast.Call]()
        self._builtins: Builtins = namespace["__builtins__"]
        self._builtins[marks.HOOK] = lambda at: marks.mark_from(self._marks[at], self._value, self._bound)
        self._builtins.update({each: partial(self._look_around, each) for each in _LOOKING_AROUND})
        self._home = eval(compile("lambda: None", file, "eval"), namespace)

    def _look_around(self, function: str, *arguments: Any) -> Any:
        """It has a frame of its own, so it could not answer for its caller even if nothing were deferred."""
        if not arguments:
            raise ReadOfDeferred(f"{function}()")
        return vars(builtins)[function](*arguments)

    def run(self, statement: ast.stmt) -> None:
        spec, before, place = self._spec, dict(self._namespace), Place(self._file, statement.lineno)
        site = self._file, statement.lineno, statement.col_offset
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            self._flags |= getattr(__future__, statement.names[0].name).compiler_flag
        tree = ast.Module([marks.with_hooks(copy.deepcopy(statement), self._marks)], [])
        instrumentation.instrument(tree)
        code = compile(tree, self._file, "exec", self._flags, dont_inherit=True)
        was_required = spec.is_required
        spec.is_required &= isinstance(statement, ast.Import | ast.ImportFrom)
        try:
            action = partial(eval, code, self._namespace)
            is_done = site not in spec.skipped and unless_deferred(action, lambda read: read) is None
        finally:
            spec.is_required = was_required
        is_import = isinstance(statement, ast.ImportFrom) and self._share(statement, is_done, place)
        if not (is_done or is_import):
            for name in self._namespace.keys() - before.keys():
                del self._namespace[name]
            self._namespace.update(before)
            spec.aborted.update({site}.difference(spec.skipped))
            self._defer(statement, place)
        elif not is_import and any(map(_imports_all, ast.walk(statement))):
            raise NotGeneric("`import *` is followed only where it is a statement of its own", place)
        for name in self._builtins.definitions.keys() & (self._namespace.keys() | vars(builtins).keys()):
            raise NotGeneric(f"{name} depends on a free constant, and has another value too", place)

    def _value(self, node: ast.expr) -> Any:
        return eval(compile(ast.Expression(node), self._file, "eval", dont_inherit=True), self._namespace)

    def _share(self, statement: ast.ImportFrom, is_done: bool, place: Place) -> bool:
        """Import deferred names, and say whether that completes the statement."""
        [alias], relative = statement.names, "." * statement.level + (statement.module or "")
        package = self._namespace["__package__"]
        origin = importlib.util.resolve_name(relative, package) if statement.level else None
        found = vars(sys.modules.get(origin or f"{self._spec.package}.{relative}", sys))
        offered = definitions_in(found)
        if alias.name != "*":
            shared = {alias.asname or alias.name: offered[alias.name]} if alias.name in offered else {}
        else:
            shared = {
                name: each for name, each in offered.items() if name[0] != "_" and "__all__" not in found
            }
        for name, each in shared.items():
            self._define(name, each, place)
        return is_done or (alias.name != "*" and bool(shared))

    def _define(self, name: str, definition: Definition, place: Place) -> None:
        if self._builtins.definitions.setdefault(name, definition) is not definition:
            raise NotGeneric(f"{name} depends on a free constant, and is assigned twice", place)

    def _defer(self, statement: ast.stmt, place: Place) -> None:
        if any(isinstance(each, ast.ClassDef) for each in ast.walk(statement)):
            raise NotGeneric("a class may depend on a free constant only in its types and functions", place)
        outline = Outline(statement, self._namespace)
        symbols = symtable.symtable(ast.unparse(statement), self._file, "exec").get_symbols()
        names = [each.get_name() for each in symbols if each.is_assigned() or each.is_imported()]
        found = {name: Definition(name, place, self._builtins.witness) for name in names}
        for name, each in found.items():
            self._define(name, each, place)
            if name in outline.declared:
                each.why_unknown = "it is made with a value that depends on a free constant"
        defined = {name: each for name, each in found.items() if name not in outline.declared}
        self._queue(outline.body, place, defined, ends_the_import=self._spec.is_required)
        self._queue(outline.annotations, place, {})
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(callee, [], keywords)) | ast.AnnAssign(
                ast.Name(name), _, ast.Call(callee, [], keywords)
            ) if outline.callee(callee) in MACHINES and all(each.arg for each in keywords):
                self._plan_machine(name, {str(each.arg): each.value for each in keywords}, place)

    def _queue(
        self,
        body: list[ast.stmt],
        place: Place,
        defined: dict[str, Definition],
        *,
        ends_the_import: bool = False,
    ) -> None:
        """Python may never evaluate an annotation, so an error in one does not end the import."""
        queued = self._spec.deferred
        if body:
            surroundings = Surroundings(body, self._namespace, queued[-1].surroundings if queued else None)
            queued.append(Deferred(body, place, self._home, defined, ends_the_import, surroundings))

    def _bound(self, node: ast.expr) -> Expression:
        """A quoted annotation may be read after the import, when its place no longer matters."""
        if self._spec.is_importing:
            self._queue([ast.copy_location(ast.Expr(node), node)], Place(self._file, node.lineno), {})
        return Expression(node, self._home)

    def _plan_machine(self, name: str, given: dict[str, ast.expr], place: Place) -> None:
        """The evaluator is going to show that no argument changes anything, so they may be run again."""
        parts: dict[str, Any] = {}
        for key in given.keys() & {"operations", "invariants", "properties", "measure"}:
            parts |= unless_deferred(lambda: {key: self._value(given[key])}, lambda _: {})  # noqa: B023
        if given.keys() & {"operations", "invariants"} <= parts.keys():
            initial = self._bound(given["initial"])
            self._spec.blueprints[self._name, name] = Blueprint(
                Machine(initial=initial, **parts), initial, place
            )


def _imports_all(node: ast.AST) -> bool:
    return isinstance(node, ast.alias) and node.name == "*"
