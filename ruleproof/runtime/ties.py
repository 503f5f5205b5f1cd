"""Makes a tie in `max` or `min` over a set a free choice in CPython, which would break it in one way only."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ruleproof.declarations.sources import source_of
from ruleproof.language.logic import choose
from ruleproof.language.maps import Map

_EXTREMES: dict[str, Callable[..., Any]] = {"max": max, "min": min}
_UNORDERED: tuple[type, ...] = (set, frozenset, Map, type(iter(set())))


def may_tie(namespace: dict[str, Any]) -> bool:
    """Whether a module calls the built-in `max` or `min` with a key."""
    source = source_of(namespace.get("__file__") or "")
    calls = (each for each in (ast.walk(source.tree) if source else ()) if isinstance(each, ast.Call))
    return any(
        isinstance(each.func, ast.Name)
        and each.func.id in _EXTREMES
        and any(k.arg == "key" for k in each.keywords)
        for each in calls
    )


def _is_unordered(items: object) -> bool:
    frame = getattr(items, "gi_frame", None)  # A generator expression keeps what it loops over as `.0`.
    return isinstance(items if frame is None else frame.f_locals.get(".0"), _UNORDERED)


def _extreme(plain: Callable[..., Any], *args: Any, **named: Any) -> Any:
    if (key := named.get("key")) is None or len(args) != 1 or not _is_unordered(args[0]):
        return plain(*args, **named)
    if not (pairs := [(key(each), each) for each in args[0]]):
        return plain((), **named)
    best, first = plain(pairs, key=lambda pair: pair[0])
    return choose([each for rank, each in pairs if each is first or rank == best])


@contextlib.contextmanager
def ties_as_choices(namespaces: Iterable[dict[str, Any]]) -> Iterator[None]:
    free = [(each, name) for each in namespaces for name in _EXTREMES if name not in each]
    for namespace, name in free:
        namespace[name] = partial(_extreme, _EXTREMES[name])
    try:
        yield
    finally:
        for namespace, name in free:
            namespace.pop(name, None)
