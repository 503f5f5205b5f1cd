"""Loads a project's modules under a private package, once for each set of constants.

Absolute imports of the project's own top-level names are redirected into that package. So two
sizes of one spec, or two projects that both have a `spec` folder, can live in one process.
"""

from __future__ import annotations

import ast
import builtins
import hashlib
import importlib
import importlib.machinery
import importlib.util
import itertools
import linecache
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from enum import Enum, auto
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from ruleproof.caching import CachedFunction
from ruleproof.declarations import contracts, sources
from ruleproof.declarations.sources import SPEC_PREFIX, modules_in
from ruleproof.declarations.typing_only import import_for_annotations
from ruleproof.graphs import reachable
from ruleproof.language.constants import RESOLVER
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.constants import coerced, plain
from ruleproof.runtime import instrumentation, literals, monitor
from ruleproof.runtime.failures import import_failure, initialisation_failure
from ruleproof.runtime.violations import is_the_specs

LAYERS = ("spec", "model", "proofs")
_FRAMES_FOR_VALUES = 5000

ImportWatcher = Callable[[Path], AbstractContextManager[object]]
_import_watchers: list[ImportWatcher] = [nullcontext]


@contextmanager
def watching_imports(watcher: ImportWatcher) -> Iterator[None]:
    """Run each module's code inside `watcher(path)`, so that a hang or a crash can be traced to its file."""
    _import_watchers.append(watcher)
    try:
        yield
    finally:
        _import_watchers.pop()


class Checking(Enum):
    ICONTRACT = auto()
    """icontract checks the contracts, as after a plain import."""
    MONITOR = auto()
    """The monitor checks contracts and types."""
    NONE = auto()
    """Contracts are recorded and not checked, for playing and searching."""


class Spec:
    """One copy of a project."""

    _serials = itertools.count(1)

    def __init__(self, root: Path, overrides: Mapping[str, object], checking: Checking) -> None:
        self.root = root
        self.overrides = dict(overrides)
        self.checking = checking
        self.package = f"{SPEC_PREFIX}{next(self._serials)}"
        self._folders = [root, root / "src"] if (root / "src").is_dir() else [root]
        self._constants: dict[str, dict[str, object]] = {}
        self._imports: dict[str, set[str]] = {}
        self._visible_constants: dict[str, dict[str, object]] = {}
        self._awaiting_annotations: list[ModuleType] = []
        """The modules whose imports under `TYPE_CHECKING` wait until all others are loaded."""
        self.contents: dict[Path, bytes] = {}
        """The bytes of each file that was read."""
        self.libraries: set[str] = set()
        """The top-level names that it imports from outside the project."""
        self._builtins = {**vars(builtins), **instrumentation.HOOKS, "__import__": self._import}
        importlib.invalidate_caches()
        package = ModuleType(self.package)
        package.__path__ = [str(folder) for folder in self._folders]
        sys.modules[self.package] = package
        _Finder.specs[self.package] = self
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        if checking is Checking.MONITOR:
            contracts.take_over(self.package, instrumentation.watch_function, instrumentation.watch_methods)
        elif checking is Checking.NONE:
            contracts.take_over(self.package, lambda function: function, lambda cls: cls)

    def module(self, name: str) -> ModuleType:
        """The module with this dotted name, counted from the project's root."""
        if sys.flags.optimize:
            raise RuleproofError("contracts do not exist under `python -O`; drop -O and unset PYTHONOPTIMIZE")
        literals.speak_vdm(vdm_specs.is_vdm(name))
        if (loaded := sys.modules.get(f"{self.package}.{name}")) is not None:
            return loaded
        if vdm_specs.is_vdm(name):
            return self.translation(name, vdm_specs.translated(self.root, name, self.overrides))
        try:
            with monitor.importing():
                module = importlib.import_module(f"{self.package}.{name}")
                while self._awaiting_annotations:
                    import_for_annotations(vars(self._awaiting_annotations.pop()), self._owns)
                return module
        except BaseException as error:
            if not (is_the_specs(error) or isinstance(error, SystemExit | NotExecutable)):
                raise
            raise import_failure(error, self.package, self.root) from error

    def translation(
        self, name: str, spec: vdm_specs.Translated, base: ModuleType | None = None
    ) -> ModuleType:
        """Load a VDM-SL spec. Its values are worked out with their types checked, as VDM asks.

        It may use the names of the `base` as its own.
        """
        literals.speak_vdm(True)
        module = sys.modules[f"{self.package}.{name}"] = ModuleType(f"{self.package}.{name}")
        vars(module).update(each for each in (vars(base) if base else {}).items() if each[0][:2] != "__")
        module.__file__, text = spec.file, spec.translation.text
        self.contents |= spec.contents
        linecache.cache[spec.file] = len(text), None, text.splitlines(keepends=True), spec.file
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_FOR_VALUES))
        try:
            self._run(module, next(iter(spec.contents)), spec.file, text, project=None)
        except (Exception, NotExecutable) as error:
            del sys.modules[module.__name__]
            raise RuleproofError(spec.in_own_words(initialisation_failure(error))) from None
        return module

    def guest(self, path: Path, package: str = "") -> ModuleType:
        """Load a module from elsewhere, whose imports of the project's names get this copy."""
        name = f"{self.package}._guest_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__, module.__package__ = str(path), package
            self.execute(module, path)
        return sys.modules[name]

    def constants(self, name: str) -> dict[str, object]:
        """The constants that a module declares or imports, as plain values."""
        module = self.module(name).__name__
        if module not in self._visible_constants:
            declared = (self._constants.get(each, {}) for each in self.imported_by(name))
            self._visible_constants[module] = {key: value for each in declared for key, value in each.items()}
        return dict(self._visible_constants[module])

    def imported_by(self, name: str) -> list[str]:
        """The full names of a module and of those of the project that it imports, directly or not."""
        return sorted(reachable([self.module(name).__name__], lambda each: self._imports.get(each, ())))

    def constants_in(self, modules: Iterable[str]) -> dict[str, object]:
        return {name: value for module in modules for name, value in self.constants(module).items()}

    @property
    def files(self) -> list[Path]:
        return list(self.contents)

    def clear_caches(self) -> None:
        """Forget what `functools.cache` remembers from the import."""
        for value in (value for module in modules_in(self.package) for value in vars(module).values()):
            if isinstance(value, CachedFunction):
                value.cache_clear()

    @property
    def is_stale(self) -> bool:
        return has_changed(self.contents)

    def compiled_as(self, path: Path, text: str) -> tuple[str, str]:
        """The file name and the text to compile. A mutant changes both."""
        return str(path), text

    def _resolve_constant(self, module: str, name: str, default: object) -> object:
        value = coerced(name, self.overrides[name], default) if name in self.overrides else default
        self._constants.setdefault(module, {})[name] = plain(value)
        self._visible_constants.clear()
        return value

    def _owns(self, name: str) -> bool:
        if name in sys.stdlib_module_names or name in ("ruleproof", "icontract"):
            return False
        for folder in self._folders:
            if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
                return True
            # As in Python, a folder without `__init__.py` yields to an installed package.
            if (folder / name).is_dir() and (name in LAYERS or not _is_installed(name)):
                return True
        return False

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        is_own = level == 0 and self._owns(top)
        full_name = f"{self.package}.{name}" if is_own else name
        module = builtins.__import__(full_name, globals, locals, fromlist or (), level)
        if is_own or level:
            base = module.__name__ if fromlist else full_name
            used = self._imports.setdefault((globals or {}).get("__name__", ""), set())
            used.update([base, *(f"{base}.{each}" for each in fromlist or ())])
            self._visible_constants.clear()
        else:
            self.libraries.add(top)
        return sys.modules[f"{self.package}.{top}"] if is_own and not fromlist else module

    def execute(self, module: ModuleType, path: Path) -> None:
        self.contents[path] = path.read_bytes()
        try:
            text = importlib.util.decode_source(self.contents[path])
        except (UnicodeDecodeError, SyntaxError):
            raise RuleproofError(f"{path} is not UTF-8 text; save it as UTF-8") from None
        if "\0" in text:
            raise RuleproofError(f"{path} has null bytes, as UTF-16 does; save it as UTF-8")
        self._run(module, path, *self.compiled_as(path, text), project=self.root)
        self._awaiting_annotations += [module] * ("TYPE_CHECKING" in text)

    def _run(self, module: ModuleType, path: Path, file: str, text: str, project: Path | None) -> None:
        code = self._code_of(file, text)
        sources.remember(file, text, project)
        vars(module)["__builtins__"] = self._builtins
        vars(module)[RESOLVER] = partial(self._resolve_constant, module.__name__)
        with _import_watchers[-1](path):
            exec(code, vars(module))

    def _code_of(self, file: str, text: str) -> CodeType:
        tree = ast.parse(text, file)
        if self.checking is Checking.MONITOR:
            instrumentation.instrument(tree)
        return compile(tree, file, "exec", dont_inherit=True)


def has_changed(contents: Mapping[Path, bytes]) -> bool:
    return any(not path.exists() or path.read_bytes() != was for path, was in contents.items())


def _is_installed(name: str) -> bool:
    found = importlib.machinery.PathFinder.find_spec(name)
    return found is not None and found.origin is not None


class _SourceLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _Finder.specs[self.name.partition(".")[0]].execute(module, Path(self.path))


class _Finder:
    specs: ClassVar[dict[str, Spec]] = {}

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] not in cls.specs:
            return None
        found = importlib.machinery.PathFinder.find_spec(name, path)
        if found is not None and found.origin is not None and found.origin.endswith(".py"):
            found.loader = _SourceLoader(name, found.origin)
        return found


_open: dict[object, Spec] = {}
_up_to_date: ContextVar[set[Spec] | None] = ContextVar("up_to_date", default=None)


@contextmanager
def snapshot() -> Iterator[None]:
    """Inside, a copy is compared with its files only when it is first opened, so one run sees one text."""
    token = _up_to_date.set(set())
    try:
        yield
    finally:
        _up_to_date.reset(token)


def open_spec(
    root: Path, overrides: Mapping[str, object], checking: Checking = Checking.MONITOR, variant: object = None
) -> Spec:
    """A copy of the project as its files are now. Each `variant` is a separate copy, for planting a fault."""
    key, compared = (root, checking, variant, repr(sorted(overrides.items()))), _up_to_date.get()
    if compared is None or _open.get(key) not in compared:
        if key not in _open or _open[key].is_stale:
            _open[key] = Spec(root, overrides, checking)
        else:
            importlib.invalidate_caches()  # A file may have been added.
        if compared is not None:
            compared.add(_open[key])
    return _open[key]


def constants_of(module: str) -> dict[str, object]:
    """The constants of a module, given its full name. A module that the loader did not import lists none."""
    package, _, name = module.partition(".")
    return _Finder.specs[package].constants(name) if package in _Finder.specs else {}
