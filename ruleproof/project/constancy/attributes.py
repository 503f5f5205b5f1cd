"""The accesses of a whole project, by the attributes that they may reach."""

from __future__ import annotations

import ast
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum

from ruleproof.declarations.lazy import annotations_of
from ruleproof.declarations.types.model import is_frozen
from ruleproof.project.constancy.accesses import BARE, UNVALIDATED, Access
from ruleproof.project.constancy.objects import Namespace, Owner, Role, family, home_of
from ruleproof.project.constancy.receivers import EVERYTHING, Receiver
from ruleproof.project.constancy.units import Unit


class Attributes:
    def __init__(self) -> None:
        self.passes_modules = self.passes_descriptors = False
        self.writes: list[tuple[Access, Namespace]] = []
        """Each with the module whose code it stands in."""
        self.older: dict[int, set[type]] = {}
        """For each namespace, the classes of the objects that the modules before it hold."""
        self.lenders: defaultdict[type, set[type]] = defaultdict(set)
        """For each class, the others that have one of its methods, so that `self` may be of either."""
        self._by_class: defaultdict[type, list[Access]] = defaultdict(list)
        self._by_name: defaultdict[tuple[str | None, type | None], list[tuple[Access, Namespace]]]
        self._by_name = defaultdict(list)
        """The writes to instances of known classes stand under each class, and all others under None."""
        self._names: set[str | None] = set()
        self._declared: dict[str | None, Access] = {}
        self._reads: defaultdict[str | None, list[tuple[Access, Unit | None]]] = defaultdict(list)

    def add(
        self, writes: Iterable[Access], reads: Iterable[Access], home: Namespace, unit: Unit | None
    ) -> None:
        for each in writes:
            self.writes.append((each, home))
            is_narrow = each.receiver.instances and not each.receiver.found_through
            for cls in each.receiver.instances if is_narrow else [None]:
                self._by_name[each.name, cls].append((each, home))
                if cls is not None:
                    self._by_class[cls].append(each)
            self._names.add(each.name)
            if each.receiver.is_declared and not (each.receiver.is_new or each.is_at_import):
                self._declared.setdefault(each.name, each)
        for each in reads:
            self._reads[each.name].append((each, unit))

    @property
    def write_to_anything(self) -> Access | None:
        return next((each for each, _ in self._named(None) if each.receiver is EVERYTHING), None)

    def is_written(self, name: str) -> bool:
        return name in self._names or None in self._names

    def _bases(self, cls: type) -> list[type]:
        """The classes whose methods may get an instance of this one as `self`."""
        lenders = (each for base in cls.__mro__ for each in self.lenders.get(base, ()))
        return [*cls.__mro__, *sorted(lenders, key=lambda each: each.__qualname__)]

    def _named(self, name: str | None, *classes: type) -> Iterator[tuple[Access, Namespace]]:
        keys = itertools.product({name: None, None: None}, (None, *classes))
        return (each for key in keys for each in self._by_name.get(key, ()))

    def writes_to_class(self, cls: type) -> list[Access]:
        """The writes on which it depends whether the class's members are constants."""
        special = (name for name in self._names if name and name.startswith("__"))
        own = [each for base in self._bases(cls) for each in self._by_class.get(base, ())]
        return own + self.writes_to_any_owner([*vars(cls), *annotations_of(cls), *special])

    def writes_to_any_owner(self, names: Iterable[str]) -> list[Access]:
        """The writes under these names, but for those to instances of known classes."""
        found = (each for name in (None, *sorted(names)) for each, _ in self._by_name.get((name, None), ()))
        return [replace(each, receiver=self._widened(each.receiver)) for each in found]

    def _widened(self, receiver: Receiver) -> Receiver:
        receiver = self.settled(receiver)
        return EVERYTHING if receiver.is_unknown and self.passes_modules else receiver

    def write_to(self, owner: Owner, name: str, *, counts_construction: bool = False) -> Access | None:
        """An assignment that may change the attribute after import."""
        for access, home in self._named(
            name, *(self._bases(owner.of) if owner.role is Role.INSTANCE else ())
        ):
            if self.changes(access, home, owner) and (counts_construction or not access.receiver.is_new):
                return access
        return None

    def forced_writes(self, cls: type, name: str) -> list[Access]:
        """The assignments that may reach the field of a frozen record, also while it is built."""
        return [each for each in self.writes_to_field(cls, name) if each.is_forced]

    def writes_to_field(self, cls: type, name: str) -> list[Access]:
        """The assignments that may reach the field of an instance, at any time."""
        writes = (each for each, _ in self._named(name, *self._bases(cls)))
        return [each for each in writes if self.may_read(each.receiver, Owner(Role.INSTANCE, cls))]

    def is_deleted(self, cls: type, name: str) -> bool:
        """Whether some code may delete this attribute of an instance."""
        deletions = (each for each, _ in self._named(name, *self._bases(cls)) if each.is_deletion)
        return any(self.may_read(each.receiver, Owner(Role.INSTANCE, cls)) for each in deletions)

    def is_made_bare(self, cls: type) -> bool:
        """Whether some code may make an instance without calling the class."""
        calls = (each for each, _ in self._named(BARE, *self._bases(cls)) if each.name == BARE)
        return any(self.may_read(each.receiver, Owner(Role.CLASS, cls)) for each in calls)

    def unvalidated(self, cls: type) -> list[Access]:
        """The calls that may make an instance without its validators."""
        calls = (each for each, _ in self._named(UNVALIDATED) if each.name == UNVALIDATED)
        return [each for each in calls if self.may_read(each.receiver, Owner(Role.CLASS, cls))]

    def write_to_lookalike(self, cls: type, name: str) -> Access | None:
        """An assignment that would work on the class's field too, in a call that breaks an annotation."""
        return None if is_frozen(cls) or issubclass(cls, Enum) else self._declared.get(name)

    def write_over_field(self, cls: type, name: str) -> Access | None:
        """An assignment that may put a data descriptor in the class, where it comes before the field."""
        for access, home in self._named(name):
            is_suspect = self.passes_descriptors or access.receiver.classes
            if is_suspect and self.changes(access, home, Owner(Role.CLASS, cls)):
                return access
        return None

    def changes(self, access: Access, home: Namespace, owner: Owner) -> bool:
        if access.is_at_import:
            # What a module does to its own things while it loads has been done wherever they are used.
            if owner.role is not Role.INSTANCE:
                is_own = home_of(owner) is home
            else:
                may_be_older = access.is_on_import or owner.of in self.older.get(id(home), ())
                is_own = access.is_on_own_object or not may_be_older
            if is_own:
                return False
        if owner.role is Role.INSTANCE and is_frozen(owner.of) and not access.is_forced:
            return False
        receiver = self.settled(access.receiver)
        if owner.role is Role.MODULE:
            return self._may_be_module(receiver, owner.of)
        possible = receiver.classes if owner.role is Role.CLASS else receiver.instances
        return receiver.is_unknown or any(each in self._bases(owner.of) for each in possible)

    def settled(self, receiver: Receiver) -> Receiver:
        """A receiver that was found through a name that may be assigned can be anything."""
        for owner, name in receiver.found_through:
            for access, _ in self._named(name):
                plain = access.receiver
                if not access.is_at_import and (
                    self._may_be_module(plain, owner.of)
                    if owner.role is Role.MODULE
                    else plain.is_unknown or any(each in owner.of.__mro__ for each in plain.classes)
                ):
                    return EVERYTHING
        return receiver

    def _may_be_module(self, receiver: Receiver, namespace: Namespace) -> bool:
        return (
            receiver.module is namespace
            or receiver.is_any_module
            or (receiver.is_unknown and self.passes_modules)
        )

    def may_read(self, receiver: Receiver, owner: Owner) -> bool:
        """Whether an attribute of this receiver may be one of the owner's."""
        receiver = self.settled(receiver)
        if owner.role is Role.MODULE:
            return self._may_be_module(receiver, owner.of)
        possible = receiver.instances + (receiver.classes if owner.role is Role.CLASS else ())
        if receiver.is_unknown or (possible and owner.of is object):
            return True
        return (
            any(each in self._bases(cls) for cls in family(owner.of) for each in possible)
            if possible
            else False
        )

    def reflective_reads(self, owner: Owner, name: str) -> Iterator[tuple[Access, Unit | None]]:
        for access, unit in [*self._reads.get(name, ()), *self._reads.get(None, ())]:
            if self.may_read(access.receiver, owner):
                yield access, unit

    def is_reassigned(self, unit: Unit, node: ast.expr) -> bool:
        """Whether a dotted name may come to stand for something else."""
        return any(self.write_to(owner, name) for owner, name in unit.path_of(node))
