"""Finds a user's own strategy or view from its `module:function`."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.play.table import Table
from ruleproof.runtime.failures import describe


def _module(table: Table, name: str) -> ModuleType:
    """Runs the module inside the game's copy of the spec, so that it imports the state's own classes."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if name.endswith(".py"):
        file = Path(name)
    elif (found := importlib.util.find_spec(name)) is None:
        raise ModuleNotFoundError(f"no module is named {name}")
    elif not str(found.origin).endswith(".py") or found.submodule_search_locations is not None:
        return importlib.import_module(name)
    else:
        file = Path(str(found.origin))
    return table.spec.guest(file.resolve(), "" if name.endswith(".py") else name.rpartition(".")[0])


def named_function(table: Table, text: str) -> Callable[..., Any]:
    source, _, name = text.rpartition(":")
    if not (source := source.removesuffix(":")) or not name:
        raise RuleproofError(
            f"{text}: a function of your own is written module:function, or file.py:function"
        )
    try:
        module = _module(table, source)
    except RuleproofError:
        raise
    except (Exception, SystemExit) as error:
        raise RuleproofError(f"{text}: cannot import {source}: {describe(error)}") from None
    functions = {key: value for key, value in vars(module).items() if callable(value)}
    if name not in functions:
        raise RuleproofError(f"{text}: {source} has no function {name}. {suggestion(name, functions)}")
    return functions[name]  # type: ignore[no-any-return]
