"""The loaded modules of one project, and whether their globals and attributes are constants."""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
from collections.abc import Collection, Iterator
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from ruleproof.declarations.contracts import contracts_of
from ruleproof.declarations.functions import is_public_name
from ruleproof.declarations.sources import SPEC_PREFIX, Place, definition_of, source_of
from ruleproof.declarations.types.model import is_frozen
from ruleproof.language.maps import Map
from ruleproof.project.constancy.accesses import Access, Accesses, of_code_without_text
from ruleproof.project.constancy.attributes import Attributes
from ruleproof.project.constancy.calls import Calls
from ruleproof.project.constancy.escapes import follow_containers
from ruleproof.project.constancy.flows import Flows
from ruleproof.project.constancy.objects import (
    MUTABLE,
    SCALARS,
    LoadedObjects,
    Namespace,
    Owner,
    Role,
    fields_of,
    has_fields,
    home_of,
    is_users_namespace,
    parts_of,
)
from ruleproof.project.constancy.units import Unit
from ruleproof.project.references import is_users_class


class Change(NamedTuple):
    """Something may change after import."""

    place: Place | None = None
    """The code that may change it. Without one, a library can."""
    is_of_contents: bool = False


def _change(access: Access | None) -> Change | None:
    return None if access is None else Change(access.place)


class Program:
    def __init__(self) -> None:
        self.objects, self.attributes = LoadedObjects(), Attributes()
        self.units: list[Unit] = []
        self._sizes: dict[int, int] = {}
        """How many names each namespace had when it was added."""
        self._texts: set[tuple[str, int]] = set()
        self._mixtures: list[list[Any]] = []
        self._functions_read = 0
        self._contents: dict[int, tuple[object, Change | None]] = {}

    def has(self, namespace: Namespace) -> bool:
        return id(namespace) in self._sizes

    @property
    def is_outdated(self) -> bool:
        """A namespace grows while its module is still loading, and in a notebook."""
        return any(len(each) != self._sizes[id(each)] for each in self.objects.namespaces)

    def add(self, namespaces: list[Namespace]) -> None:
        """Add these, in the order in which they were loaded, and the project's others that they refer to."""
        while new := [each for each in (*namespaces, *self.objects.namespaces) if not self.has(each)]:
            for namespace in new:
                if not self.has(namespace):
                    self._add(namespace)

    def _add(self, namespace: Namespace) -> None:
        self._sizes[id(namespace)] = len(namespace)
        self._contents.clear()
        for derived in ("escapes", "modules_that_change_others"):
            vars(self).pop(derived, None)
        self.attributes.older[id(namespace)] = set(self.objects.instantiated)
        self.objects.add(namespace)
        for first, *others in self.objects.classes_with.values():
            for each in others:
                self.attributes.lenders[each].add(first)
                self.attributes.lenders[first].add(each)
        self._add_text(namespace.get("__file__"), namespace)
        for function in self.objects.functions[self._functions_read :]:
            if not self._add_text(function.__code__.co_filename, function.__globals__):
                self.attributes.add(*of_code_without_text(function), function.__globals__, None)
        self._functions_read = len(self.objects.functions)
        self._add_script(namespace)
        for bases in self._mixtures:
            known = bases if all(isinstance(each, type) for each in bases) else self.objects.classes
            mixed = {base for each in known for base in each.__mro__ if is_users_class(base)}
            for each in mixed:
                self.attributes.lenders[each] |= mixed

    def _add_script(self, beside: Namespace) -> None:
        """A package's `__main__.py` would start the program, so it is never imported. Its text is read."""
        if not isinstance(own := beside.get("__file__"), str):
            return
        file = str(Path(own).with_name("__main__.py"))
        is_read = any(file == each for each, _ in self._texts)
        if is_read or not Path(file).is_file() or (source := source_of(file)) is None:
            return
        package = beside.get("__package__")
        namespace = {"__name__": f"{package}.__main__", "__package__": package}
        with contextlib.suppress(SyntaxError):
            unit = Unit(source, namespace)
            for alias in unit.syntax.imports:
                if (variable := unit.syntax.variable[alias]).scope is None:
                    namespace[variable.name] = unit.imported(alias)
        self.attributes.older[id(namespace)] = self.objects.instantiated
        self._add_text(file, namespace)

    def _add_text(self, file: object, namespace: Namespace) -> bool:
        if not isinstance(file, str) or (source := source_of(file)) is None:
            return False
        if (file, id(namespace)) not in self._texts:
            try:
                unit = Unit(source, namespace)
            except SyntaxError:  # A notebook's cell with a magic command.
                return False
            self._texts.add((file, id(namespace)))
            self.units.append(unit)
            _by_file[file] = self
            self._mixtures += unit.mixtures()
            accesses = Accesses(unit)
            self.attributes.add(accesses.writes, accesses.reads, namespace, unit)
            self.attributes.passes_modules |= accesses.passes_modules
            self.attributes.passes_descriptors |= accesses.passes_descriptors
        return True

    @cached_property
    def escapes(self) -> Flows:
        return follow_containers(self.units, self.objects, self.attributes)

    def mentions_of(self, function: Any) -> Iterator[tuple[Unit, ast.expr]]:
        """The names, dotted or imported, that stand for this function of a library."""
        for unit in self.units:
            syntax = unit.syntax
            aliases = (syntax.variable[each] for each in syntax.imports if each.name == function.__name__)
            names = (node for each in aliases for node in syntax.loads.get(each, ()))
            for node in (*names, *syntax.attributes.get(function.__name__, ())):
                if unit.value(node) is function:
                    yield unit, node

    def of_attribute(self, owner: Owner, name: str) -> Change | None:
        """Whether the name may be given another value. For an instance, the constructor counts too."""
        return _change(self.attributes.write_to(owner, name, counts_construction=True))

    def of_captured(self, function: FunctionType, name: str) -> Change | None:
        """Whether a variable of a function around this one may be given another value."""
        own = Calls(self.units, self.attributes).definition(function)
        if own is None:
            return Change()
        binding = own.unit.syntax.late_binding(own.unit.syntax.look_up(name, own.node))
        return Change(own.unit.place(binding)) if binding else _change(self.attributes.write_to_anything)

    def of_contents(self, value: object) -> Change | None:
        """Whether anything that can be read out of the value may change."""
        if type(value) in SCALARS:
            return None
        if id(value) not in self._contents:
            self._contents[id(value)] = value, next(self._changes_within(value), None)
        return self._contents[id(value)][1]

    def _changes_within(self, value: object) -> Iterator[Change]:
        pending, seen, fields = [value], {id(value)}, set[tuple[type, str]]()
        for each in pending:
            cls = type(each)
            if cls in MUTABLE:
                if id(each) not in self.objects.tracked:
                    yield Change(is_of_contents=True)
                elif id(each) in self.escapes.escaped:
                    yield Change(self.escapes.escaped[id(each)], is_of_contents=True)
            elif has_fields(cls):
                if not is_frozen(cls) and not _is_all_the_projects(cls):
                    yield Change()
                for name in fields_of(each):
                    if (cls, name) not in fields:
                        fields.add((cls, name))
                        access = self.attributes.write_to(Owner(Role.INSTANCE, cls), name)
                        if access := access or self.attributes.write_to_lookalike(cls, name):
                            yield Change(access.place)
            elif isinstance(each, Collection | Iterator) and not isinstance(each, _IMMUTABLE):
                yield Change()
            for part in parts_of(each):
                if type(part) not in SCALARS and id(part) not in seen:
                    seen.add(id(part))
                    pending.append(part)

    @cached_property
    def modules_that_change_others(self) -> list[Namespace]:
        """The modules that have a hand in changing another. A proof is right only while they are loaded."""
        found = {}
        for access, home in self.attributes.writes:
            if id(home) in found:
                continue
            receiver = access.receiver
            owners = [Owner(Role.CLASS, each) for each in receiver.classes]
            # The attribute may be one that no loaded object has yet.
            classes = self.objects.classes if receiver.is_unknown else receiver.instances
            owners += [Owner(Role.CLASS, each) for each in classes]
            owners += [Owner(Role.MODULE, receiver.module)] if receiver.module is not None else []
            for name in self.objects.owners if access.name is None else [access.name]:
                owners += self.objects.owners.get(name, {}).values()
            owners += [Owner(Role.INSTANCE, each.of) for each in owners if each.role is Role.CLASS]
            if any(
                home_of(each) is not home and self.attributes.changes(access, home, each) for each in owners
            ):
                found[id(home)] = home
        for container in self.escapes.escaped if self.objects.tracked else ():
            users = self.escapes.users.get(container, {})
            found |= {
                key: each for key, each in users.items() if each is not self.objects.home.get(container)
            }
        # An input stands for the subclasses of its class too.
        for cls in self.objects.classes:
            own, *above = (home_of(Owner(Role.CLASS, each)) for each in cls.__mro__ if is_users_class(each))
            if own is not None and any(each is not own for each in above):
                found[id(own)] = own
        return [each for each in self.objects.namespaces if id(each) in found]


_IMMUTABLE = (str, bytes, range, tuple, frozenset, Map, type, Enum)


def _is_all_the_projects(cls: type) -> bool:
    """A library's methods may change an instance of its class, or of a subclass."""
    inert = ("builtins", "abc", "typing", "enum", "types", "icontract")
    return all(is_users_class(each) or each.__module__.partition(".")[0] in inert for each in cls.__mro__)


_NO_PROGRAM = Program()
_programs: dict[object, Program] = {}
_by_file: dict[str, Program] = {}
_by_namespace: dict[int, tuple[tuple[int, int], Namespace, Program]] = {}


def program_around(namespace: Namespace) -> Program:
    """The program that a module belongs to, as it is loaded now."""
    state = len(sys.modules), len(namespace)
    if (known := _by_namespace.get(id(namespace))) is None or known[0] != state:
        known = _by_namespace[id(namespace)] = state, namespace, _updated(namespace)
    return known[2]


def _updated(namespace: Namespace) -> Program:
    key = _key(namespace)
    if isinstance(key, tuple):
        # A module moves to the end of `sys.modules` when it has loaded.
        prefix = f"{key[0]}."
        copies = [vars(module) for name, module in list(sys.modules.items()) if name.startswith(prefix)]
        members = [each for each in copies if _key(each) == key]
    else:
        members = []
        # A module from elsewhere belongs to the project that has imported it.
        key = next((own for own, each in reversed(_programs.items()) if each.has(namespace)), key)
    if key not in _programs or _programs[key].is_outdated:
        _programs[key] = Program()
    try:
        _programs[key].add([*members, namespace])
    except BaseException:  # Half a program would lack writes, and a later proof would trust it.
        del _programs[key]
        _by_namespace.clear()
        raise
    return _programs[key]


def _key(namespace: Namespace) -> object:
    """The loader's copy of a project is one program, except that each VDM-SL spec in it stands alone."""
    package, file = str(namespace.get("__name__")).partition(".")[0], namespace.get("__file__")
    if not package.startswith(SPEC_PREFIX):
        return id(namespace)
    source = source_of(file) if file else None
    return package, file if source is not None and source.project == file else None


def of_contents(namespace: Namespace | None, value: object) -> Change | None:
    """Whether anything in a value that this module holds may change. A library's may always."""
    if type(value) in SCALARS or isinstance(value, type | FunctionType):
        return None
    is_own = namespace is not None and is_users_namespace(namespace)
    return (program_around(namespace) if namespace and is_own else _NO_PROGRAM).of_contents(value)


def of_bound(function: object) -> Change | None:
    """Whether anything that a callable object holds may change. No name need lead to that object."""
    program = _program_holding(function)
    # Nothing can reach the keywords of a partial that only an annotation holds.
    if isinstance(function, partial) and id(function.keywords) not in program.objects.tracked:
        return program.of_contents((function.func, *function.args, *function.keywords.values()))
    return program.of_contents(function)


def _program_holding(value: object) -> Program:
    parts, seen = [value], {id(value)}
    for each in parts:
        cls = type(each)
        home = each.__globals__ if isinstance(each, FunctionType) else home_of(Owner(Role.CLASS, cls))
        if home is not None and is_users_namespace(home):
            return program_around(home)
        new = {id(part): part for part in parts_of(each) if id(part) not in seen}
        seen |= new.keys()
        parts += new.values()
    holders = (each for each in _programs.values() if not seen.isdisjoint(each.objects.tracked))
    return next(holders, _NO_PROGRAM)


def of_library(reader: str, namespace: Namespace, name: str) -> Change | None:
    """Whether the project of the file `reader` may assign this global of a library's."""
    writes = _by_file.get(reader, _NO_PROGRAM).attributes.writes_to_any_owner([name])
    return _change(next((e for e in writes if e.receiver.module is namespace and not e.is_at_import), None))


def constant_objects(namespace: Namespace) -> list[object]:
    """The objects of mutable classes that the module's program has as globals, and never changes."""
    if not is_users_namespace(namespace):
        return []
    program = program_around(namespace)
    values = (each for names in program.objects.namespaces for each in names.values())
    objects = [each for each in values if has_fields(type(each)) and not is_frozen(type(each))]
    return [each for each in objects if program.of_contents(each) is None]


def program_of(cls: type) -> Program:
    home = home_of(Owner(Role.CLASS, cls))
    return program_around(home) if home is not None and is_users_namespace(home) else _NO_PROGRAM


def of_member(cls: type, name: str, *, may_be_hidden: bool = False) -> Change | None:
    """Whether looking the name up in the class may come to give something else.

    With `may_be_hidden`, it is looked up on an instance that may have been given an attribute of that name.
    """
    owners = [Owner(Role.CLASS, cls), *[Owner(Role.INSTANCE, cls)] * may_be_hidden]
    program = program_of(cls)
    return next(filter(None, (program.of_attribute(each, name) for each in owners)), None)


def of_field(cls: type, name: str) -> Change | None:
    """Whether the class may be given a property that takes the place of its instances' field."""
    return _change(program_of(cls).attributes.write_over_field(cls, name))


def writes_to_field(cls: type, name: str) -> list[Access]:
    """The assignments that may reach this field of an instance."""
    return program_of(cls).attributes.writes_to_field(cls, name)


def forced_writes(cls: type, name: str) -> list[Access]:
    """The assignments that may get past the guard of a frozen record to this field."""
    return program_of(cls).attributes.forced_writes(cls, name)


def is_deleted(cls: type, name: str) -> bool:
    return program_of(cls).attributes.is_deleted(cls, name)


def is_made_bare(cls: type) -> bool:
    return program_of(cls).attributes.is_made_bare(cls)


def has_loaded_instances(cls: type) -> bool:
    return cls in program_of(cls).objects.instantiated


def made_unvalidated(cls: type) -> list[Access]:
    return program_of(cls).attributes.unvalidated(cls)


def is_under_contract(cls: type, place: Place) -> bool:
    """Whether the place lies in a public function with contracts, whose claim checks what it leaves."""
    for function in program_of(cls).objects.with_contracts:
        body = inspect.unwrap(function)
        if is_public_name(body.__name__) and (node := definition_of(body)):
            is_inside = node.lineno <= place.line <= (node.end_lineno or 0)
            if is_inside and body.__code__.co_filename == place.file and contracts_of(function):
                return True
    return False
