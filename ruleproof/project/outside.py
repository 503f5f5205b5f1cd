"""Whether a spec takes anything from outside its code, such as a file. Such a verdict is not cached.

What a call may read follows from the objects that it can reach: only a library or `open` leads outside, and
a library is taken to do so unless it is listed here. That also covers the environment, the clock and
`os.stat`, which raise no audit event. An import has already run by then, so its reads are watched instead.
"""

from __future__ import annotations

import os
import sys
from functools import cache
from inspect import Parameter
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any

from ruleproof.declarations.sources import SPEC_PREFIX, definition_of
from ruleproof.project.mentions import REFLECTION, in_definition
from ruleproof.project.references import is_installed, is_users_class

_SELF_CONTAINED = {
    *("ruleproof", "icontract", "annotated_types", "typing_extensions", "builtins", "abc", "array", "base64"),
    *("binascii", "bisect", "cmath", "collections", "contextlib", "copy", "dataclasses", "decimal", "enum"),
    *("fractions", "functools", "graphlib", "hashlib", "heapq", "html", "itertools", "json", "logging"),
    *("math", "numbers", "operator", "re", "reprlib", "statistics", "string", "struct", "textwrap", "types"),
    *("typing", "unicodedata", "warnings", "zlib"),
}
"""The libraries whose results follow from their arguments. `_heapq` and its like count with their names."""

_BUILT_INS = {"open", "input", "__builtins__", "__loader__", "__spec__"}
_READS = {
    "open",
    "os.listdir",
    "os.scandir",
    "os.system",
    "socket.connect",
    "sqlite3.connect",
    "subprocess.Popen",
}
_LOADING = ("ruleproof", "icontract", "importlib._bootstrap", "_frozen_importlib")
"""What these read is Python source. A loader's `get_data` is in another module."""

READ_AT_IMPORT: set[str] = set()
"""The full names of the modules that have read something while they were imported."""


def leads_outside(value: Any) -> bool:
    """Whether code that has this object can read with it. What the object refers to is asked separately."""
    if isinstance(value, FunctionType):
        if is_installed(home := value.__globals__.get("__name__")):
            return not is_self_contained(str(home))
        definition = definition_of(value)
        return definition is not None and not _BUILT_INS.isdisjoint(in_definition(definition).names)
    if isinstance(value, ModuleType):
        name = value.__name__
        return name == "builtins" or (is_installed(name) and not is_self_contained(name))
    if isinstance(value, BuiltinFunctionType) and value.__module__ is not None:
        return value.__name__ in _BUILT_INS | REFLECTION or not is_self_contained(value.__module__)
    if isinstance(value, type) and value is not Parameter.empty:
        return not is_users_class(value) and not is_self_contained(value.__module__)
    return False


def is_self_contained(module: str) -> bool:
    return module.partition(".")[0].lstrip("_") in _SELF_CONTAINED


@cache
def watch_imports() -> None:
    """Fill `READ_AT_IMPORT` from now on. An audit hook slows `id` for good, so only planning has one."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _READS or (event == "open" and arguments[2] & os.O_WRONLY):
        return
    frame: FrameType | None = sys._getframe().f_back
    is_asked_by_spec = False
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(SPEC_PREFIX):
            is_asked_by_spec = True
            if frame.f_code.co_name == "<module>":
                READ_AT_IMPORT.add(module)
                return
        elif not is_asked_by_spec and (module in _LOADING or module.partition(".")[0] in _LOADING):
            return
        frame = frame.f_back
