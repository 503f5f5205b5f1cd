"""Copies of a project with a mutant in them. Only the loaded text changes, and never a file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

from ruleproof.declarations import sources
from ruleproof.declarations.functions import Declaration
from ruleproof.driver.tasks import Address
from ruleproof.mutation.mutants import Mutant
from ruleproof.project.loading.loader import Checking, Spec, open_spec


def alias_of(file: str) -> str:
    """Give the file another name, since texts are remembered by name and the original is loaded too."""
    folder, name = os.path.split(file)
    return os.path.join(folder, os.curdir, name)


class MutatedSpec(Spec):
    def __init__(self, root: Path, overrides: Mapping[str, object], mutant: Mutant) -> None:
        super().__init__(root, overrides, Checking.MONITOR)
        self.mutant = mutant

    def compiled_as(self, path: Path, text: str) -> tuple[str, str]:
        file, text = super().compiled_as(path, text)
        if file != self.mutant.home.file:
            return file, text
        return alias_of(file), self.mutant.applied_to(text)


_copies: dict[tuple[Mutant, Path, str], MutatedSpec] = {}


def mutated(root: Path, overrides: Mapping[str, object], mutant: Mutant) -> MutatedSpec:
    """Only the latest mutant's copies are kept, since the next one's text takes over the alias."""
    if any(other != mutant for other, _, _ in _copies):
        _copies.clear()
    if (key := (mutant, root, repr(sorted(overrides.items())))) not in _copies:
        _copies[key] = MutatedSpec(root, overrides, mutant)
    return _copies[key]


@dataclass(frozen=True)
class MutatedAddress(Address):
    mutant: Mutant = field(kw_only=True)

    @property
    def spec(self) -> Spec:
        return mutated(self.root, self.overrides, self.mutant)


@dataclass(frozen=True)
class Configuration:
    """The modules whose claims are checked at one set of constants."""

    root: Path
    overrides: tuple[tuple[str, object], ...]
    modules: tuple[str, ...]

    def loaded(self, spec: Spec) -> Spec:
        for name in self.modules:
            spec.module(name)
        return spec

    def original(self) -> Spec:
        return self.loaded(open_spec(self.root, dict(self.overrides)))

    def fresh(self) -> Spec:
        """A copy on which nothing has been run or evaluated."""
        return self.loaded(Spec(self.root, dict(self.overrides), Checking.MONITOR))

    def with_mutant(self, mutant: Mutant) -> Spec:
        return self.loaded(mutated(self.root, dict(self.overrides), mutant))


def original_text(mutant: Mutant) -> str:
    source = sources.source_of(mutant.home.file)
    assert source is not None
    return source.text


def plant_as_fault(declaration: Declaration, mutant: Mutant, root: Path) -> None:
    """Put the mutant beside the right body, among the same classes, so that one formula can hold both."""
    file, text = alias_of(mutant.home.file), mutant.applied_to(original_text(mutant))
    sources.remember(file, text, root)
    body: Any = declaration.body
    wanted = body.__code__.co_qualname, body.__code__.co_firstlineno
    codes = sources.codes_in(compile(text, file, "exec", dont_inherit=True))
    [code] = (each for each in codes if (each.co_qualname, each.co_firstlineno) == wanted)
    cells = dict(zip(body.__code__.co_freevars, body.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in code.co_freevars)
    declaration.fault = FunctionType(code, body.__globals__, body.__name__, body.__defaults__, closure)
    declaration.fault.__kwdefaults__ = body.__kwdefaults__
    declaration.is_recursive = True  # Then every call gets the fault, those from inside it included.
