"""Copies of a project that a worker prepares once, so that a fork has little to do to put a mutant in.

No copy here is ever run in the worker itself. So a fork finds it just as the import has left it.
"""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from ruleproof.declarations import sources
from ruleproof.declarations.sources import Place, modules_in
from ruleproof.mutation.mutants import PROBE_NAME, Mutant
from ruleproof.mutation.planting import Configuration, alias_of, original_text
from ruleproof.mutation.reach import Reach, home_of
from ruleproof.mutation.watching import PROBE
from ruleproof.project.loading.loader import Checking, Spec
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.instrumentation import HOOKS, watch_function

_compiled: dict[tuple[str, str], CodeType] = {}


class WatchedSpec(Spec):
    """A copy whose mutant calls the probe."""

    def __init__(self, root: Path, overrides: Mapping[str, object]) -> None:
        super().__init__(root, overrides, Checking.MONITOR)
        self._mutant: Mutant | None = None
        self._defined: dict[Place | None, list[FunctionType]] = defaultdict(list)
        [hook] = (name for name, each in HOOKS.items() if each is watch_function)
        self._builtins |= {PROBE_NAME: PROBE, hook: self._define}

    def _define(self, function: Any) -> Any:
        if self._mutant is None:
            self._defined[home_of(function)].append(function)
        return watch_function(function)

    def compiled_as(self, path: Path, text: str) -> tuple[str, str]:
        if self._mutant is None or str(path) != self._mutant.home.file:
            return str(path), text
        return alias_of(str(path)), self._mutant.applied_to(text, is_watched=True)

    def _code_of(self, file: str, text: str) -> CodeType:
        if (file, text) not in _compiled:
            _compiled[file, text] = super()._code_of(file, text)
        return _compiled[file, text]

    def with_mutant(self, mutant: Mutant) -> WatchedSpec:
        """If its file is loaded already, its function gets other code. The import must not have run that."""
        self._mutant, path = mutant, Path(mutant.home.file)
        if path not in self.contents:
            return self
        file, text = self.compiled_as(path, original_text(mutant))
        sources.remember(file, text, self.root)
        codes = {_identity(each): each for each in sources.codes_in(self._code_of(file, text))}
        functions = self._defined[mutant.home]
        if not functions or any(_identity(each.__code__) not in codes for each in functions):
            return WatchedSpec(self.root, self.overrides).with_mutant(mutant)
        for function in functions:
            function.__code__ = codes[_identity(function.__code__)]
        return self


def _identity(code: CodeType) -> object:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


def prepared(config: Configuration, mutant: Mutant, *, runs_at_import: bool) -> WatchedSpec:
    """Only a fork may go on with the copy. The types of a class are read from its constructor's text."""
    if runs_at_import or mutant.function.endswith("__"):
        return _half_loaded(config, mutant.home.file)
    return _loaded(config)


@cache
def _loaded(config: Configuration) -> WatchedSpec:
    read_types(config.loaded(spec := WatchedSpec(config.root, dict(config.overrides))))
    return spec


@cache
def _half_loaded(config: Configuration, file: str) -> WatchedSpec:
    """A copy with the modules that load before the file."""
    spec, original = WatchedSpec(config.root, dict(config.overrides)), config.original()
    names = {vars(each).get("__file__"): each.__name__ for each in modules_in(original.package)}
    for source in filter(None, map(sources.source_of, map(str, original.contents))):
        spec._code_of(source.file, source.text)
    order, own = [names.get(str(each), "") for each in original.contents], names.get(file, "")

    def imports_of(name: str) -> list[str]:
        return original.imported_by(name.partition(".")[2])

    if own in order and not file.endswith("__init__.py"):
        for name in filter(None, order):
            is_earlier = order.index(name) < order.index(own) or name in imports_of(own)
            if is_earlier and own not in imports_of(name):
                spec.module(name.partition(".")[2])
    return WatchedSpec(config.root, dict(config.overrides)) if Path(file) in spec.contents else spec


@cache
def read_types(spec: Spec) -> None:
    """Read each function's types now, which every fork would otherwise do at its first call."""
    for declaration in Reach(spec).declarations.values():
        with contextlib.suppress(Exception):
            for each in (*declaration.parameter_types.values(), declaration.result_type):
                checker(each)
