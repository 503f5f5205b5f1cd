"""The values of the standard library that a counterexample can hold: how each is written, and read again."""

from __future__ import annotations

import copy
import importlib
import io
import logging
import random
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ruleproof.declarations.types.locks import read_lock
from ruleproof.declarations.types.model import FACTORIES
from ruleproof.declarations.types.settings import text_of
from ruleproof.language.maps import Map
from ruleproof.runtime.tabled import Tabled

ANY_LOGGER = logging.getLogger("ruleproof.spec")
"""Stands for each logger of a spec, since nothing that a claim can see tells them apart."""

_IMPORTED_LATE = {
    "Decimal": "decimal",
    "UUID": "uuid",
    **dict.fromkeys(("Path", "PurePath", "PurePosixPath", "PureWindowsPath"), "pathlib"),
    **dict.fromkeys(("IPv4Address", "IPv6Address"), "ipaddress"),
    **{f"datetime.{name}": "datetime" for name in ("date", "time", "datetime", "timedelta", "timezone")},
}
"""The classes whose `repr` reads back, under the names that it gives them, with their modules."""


def _fraction(*numbers: Any, **named: Any) -> Fraction:
    if any(isinstance(each, str) for each in (*numbers, *named.values())):
        raise ValueError("write a Fraction as two integers")  # '1e999999999' would take for ever.
    return Fraction(*numbers, **named)


def _late(name: str, module: str) -> Callable[..., Any]:
    return lambda *args, **named: getattr(importlib.import_module(module), name)(*args, **named)


BUILDERS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (frozenset, set, dict, Map, Counter, float, iter)},
    **{each.__name__: each for each in (deque, OrderedDict, defaultdict)},
    **{name: _late(name.rpartition(".")[2], module) for name, module in _IMPORTED_LATE.items()},
    **dict.fromkeys(("logging.getLogger", "Logger"), lambda: ANY_LOGGER),
    "random.Random": random.Random,
    "io.StringIO": io.StringIO,
    "io.BytesIO": io.BytesIO,
    "Fraction": _fraction,
    "threading.Lock": threading.Lock,
    "threading.RLock": threading.RLock,
    "asyncio.Lock": _late("Lock", "asyncio"),
    "bytearray": lambda content=b"": bytearray(memoryview(content)),  # A number would be taken for a size.
}
"""The calls that may be read beside those of a spec's own classes."""

CONSTANTS: dict[str, object] = {each.__name__: each for each in FACTORIES}
"""The names that may be read: the factories of a `defaultdict`."""


def library_text(value: Any, of_part: Callable[[Any], str]) -> str | None:
    """The text of a value whose `repr` cannot be read back, or does not write its parts as `of_part` does."""
    if isinstance(value, logging.Logger):
        return "logging.getLogger()"
    if (cls := type(value)) is deque:
        return f"deque({of_part(list(value))}{'' if value.maxlen is None else f', maxlen={value.maxlen}'})"
    if cls is Tabled:
        return value.text(of_part)  # type: ignore[no-any-return]
    if cls is type(iter([])):
        return f"iter({of_part(list(copy.copy(value)))})"
    if cls is random.Random:
        return "random.Random(...)"  # It does not keep its seed, which the calls that built it show.
    if cls in (io.StringIO, io.BytesIO):
        return f"io.{cls.__name__}({'...' if value.closed else of_part(value.getvalue())})"
    if lock := read_lock(cls):
        return next(
            (f"{name}()" for name, make in BUILDERS.items() if make is lock.annotation), "asyncio.Lock()"
        )
    if cls is OrderedDict:
        return f"OrderedDict({of_part(dict(value))})"
    if cls is defaultdict:
        factory = text_of(value.default_factory) or getattr(value.default_factory, "__name__", "None")
        return f"defaultdict({factory}, {of_part(dict(value))})"
    return None
