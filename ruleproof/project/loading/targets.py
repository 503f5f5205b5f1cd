"""Finds the modules that a user means by a file, a folder, a game or `…::NAME`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.loader import LAYERS
from ruleproof.project.loading.settings import has_settings

_NOT_SPECS = {
    "tests",
    "test",
    "docs",
    "build",
    "dist",
    "venv",
    "node_modules",
    "__pycache__",
    "site-packages",
}


@dataclass(frozen=True)
class Target:
    text: str
    root: Path
    modules: tuple[str, ...]
    name: str | None = None


def bundled_root() -> Path:
    """The wheel carries the games inside the package; a checkout has them beside it."""
    package = Path(__file__).resolve().parents[2]
    return package / "_games" if (package / "_games").is_dir() else package.parent


def default_target() -> Target:
    here = Path.cwd()
    is_packaged = any((here / name).exists() for name in ("pyproject.toml", "setup.py", "setup.cfg", "src"))
    is_own = _is_project(here) or has_settings(here) or (is_packaged and any(_python_files(here)))
    return resolve("." if is_own else str(bundled_root()))


def resolve_all(texts: Sequence[str], operations: Sequence[str] = ()) -> list[Target]:
    """VDM-SL files that are named together make one spec, and each folder of them is a spec of its own."""
    targets, files = [], dict[Path, None]()
    named: list[tuple[str, str | None]] = []
    root_of = cache(_root_of)
    for text in texts or ["."] * _holds_only_vdm(Path.cwd()):
        path, name = _split(text)
        if vdm_specs.is_vdm_file(path):
            files[path] = None
            named.append((text, name))
            continue
        has_python = not path.is_dir() or bool(_files_in(path))
        folders = [path] * bool(vdm_specs.files_in(path)) if has_python else vdm_specs.folders_in(path)
        targets += [_vdm_target(text, [each], name, operations) for each in folders]
        targets += [_resolve_python(text, root_of)] if has_python or not folders else []
    chosen = [pair for pair in named if pair[1] is not None] or named[:1]
    targets += [_vdm_target(text, list(files), name, operations) for text, name in chosen]
    if operations and not any(vdm_specs.is_vdm(each.modules[0]) for each in targets):
        raise RuleproofError("--operations is for VDM-SL; in Python, a Machine lists its operations")
    return targets or [default_target()]


def _holds_only_vdm(folder: Path) -> bool:
    return bool(vdm_specs.files_in(folder)) and not (_is_project(folder) or has_settings(folder))


def _vdm_target(text: str, paths: list[Path], name: str | None, operations: Sequence[str]) -> Target:
    root = Path(os.path.commonpath([each if each.is_dir() else each.parent for each in paths]))
    module = vdm_specs.module_name(root, paths, operations)
    return Target(text, root, (module,), name and vdm_specs.translated(root, module).python_name(name))


def _split(text: str) -> tuple[Path, str | None]:
    location, separator, name = text.partition("::")
    if separator and not name:
        raise RuleproofError(f"{text}: a name must follow ::")
    return Path(location).resolve(), name or None


def resolve(text: str) -> Target:
    """In a folder that has both Python and VDM-SL, the target is the Python."""
    return resolve_all([text])[-1]


def _resolve_python(text: str, root_of: Callable[[Path], Path]) -> Target:
    (path, name), location = _split(text), text.partition("::")[0]
    if path.is_file():
        if path.suffix != ".py" or "." in path.stem:
            raise RuleproofError(
                f"{location}: a spec is a Python file, with a name like lift.py, or a .vdmsl file"
            )
        root, files = root_of(path.parent), [path]
    elif path.is_dir() and (found := _files_in(path)):
        root, files = root_of(path), found
    else:
        root, files = _game_files(location, path)
    return Target(text, root, tuple(_module_name(root, file) for file in files), name)


def _is_project(folder: Path) -> bool:
    return any(any(_python_files(folder / layer)) for layer in LAYERS)


def _root_of(folder: Path) -> Path:
    """The folder that absolute imports start from."""
    top = folder
    while (top / "__init__.py").is_file() and top.parent != top:
        top = top.parent
    if top == folder and _is_project(folder):
        return folder
    # A layer needs no `__init__.py`, and neither do the folders that are directly inside it.
    return next((each.parent for each in (top, top.parent) if each.name in LAYERS), top)


def _python_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            each
            for each in folders
            if "." not in each and each not in _NOT_SPECS and not Path(parent, each, "pyvenv.cfg").exists()
        )
        yield from (Path(parent, file) for file in sorted(files) if may_be_spec(file))


def may_be_spec(file: str) -> bool:
    is_tooling = file.startswith("test_") or file in ("conftest.py", "setup.py", "__main__.py", "noxfile.py")
    return file.endswith(".py") and file.count(".") == 1 and not is_tooling


def _files_in(folder: Path) -> list[Path]:
    if _is_project(folder):
        return [file for layer in LAYERS for file in _python_files(folder / layer)]
    return list(_python_files(folder))


def _games(root: Path) -> dict[str, list[Path]]:
    """A game is the modules or packages of one name, in the layers, faults, lemmas and examples."""
    games: dict[str, list[Path]] = {}
    for file in _files_in(root) if _is_project(root) else ():
        parts = [part for part in file.relative_to(root).with_suffix("").parts[1:] if part != "faults"]
        parts = parts[1:] if len(parts) > 1 and parts[0] in ("lemmas", "examples") else parts
        if parts and parts[0] != "__init__":
            games.setdefault(parts[0], []).append(file)
    return games


def _game_files(name: str, path: Path) -> tuple[Path, list[Path]]:
    known: list[str] = []
    for root in (bundled_root(), Path.cwd()):
        games = _games(root)
        if name in games:
            return root, games[name]
        known += games
    if path.is_dir():
        raise RuleproofError(f"{name}: nothing to check, the folder has no Python files and no VDM-SL")
    if name.endswith(".py") or os.sep in name:
        neighbors = [each.name for each in path.parent.glob("*.py")]
        hint = suggestion(path.name, neighbors) if neighbors else "Check the path."
        raise RuleproofError(f"{name}: no such file or folder. {hint}")
    raise RuleproofError(f"{name}: no such file, folder or game. {suggestion(name, known)}")


def file_of_module(root: Path, module: str) -> Path | None:
    """The Python file that a target's module stands for, found without an import."""
    paths = (base.joinpath(*module.split(".")) for base in (root, root / "src"))
    files = (file for path in paths for file in (path / "__init__.py", Path(f"{path}.py")))
    return next(filter(os.path.isfile, files), None)


def _module_name(root: Path, file: Path) -> str:
    parts = file.relative_to(root).with_suffix("").parts
    if parts[0] == "src" and len(parts) > 1 and not (root / "src" / "__init__.py").exists():
        parts = parts[1:]
    return ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)
