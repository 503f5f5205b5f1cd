"""Digests of immutable data, which are the same in every process and in every copy of a spec."""

from __future__ import annotations

import dataclasses
import hashlib
import re
from enum import Enum
from typing import Any

from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.language.maps import Map
from ruleproof.project.references import attributes_of

PACKAGE = re.compile(rf"{SPEC_PREFIX}\d+")
_PLAIN = (type(None), type(...), type(NotImplemented), bool, float, complex, str, bytes, range, re.Pattern)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def stable_name(value: Any) -> str:
    return PACKAGE.sub("", f"{getattr(value, '__module__', '')}.{getattr(value, '__qualname__', '')}")


class DataDigests:
    def __init__(self) -> None:
        self._data: dict[int, tuple[object, tuple[str, dict[str, type]] | None]] = {}

    def of(self, value: Any) -> tuple[str, dict[str, type]] | None:
        """A text that stands for immutable data, with the classes in it. Anything else gives None."""
        if type(value) is int:
            return hex(value), {}
        if type(value) in _PLAIN:
            return repr((value.pattern, value.flags) if type(value) is re.Pattern else value), {}
        if id(value) not in self._data:
            self._data[id(value)] = value, None
            self._data[id(value)] = value, self._flattened(value)
        return self._data[id(value)][1]

    def _flattened(self, value: Any) -> tuple[str, dict[str, type]] | None:
        cls, parts = type(value), list[Any]()
        if isinstance(value, Enum):
            parts = [value.name, value.value if isinstance(value.value, int) else None]
        elif cls is Map or cls is frozenset or (isinstance(value, tuple) and not hasattr(value, "__dict__")):
            parts = list(value.items() if cls is Map else value)
        elif dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            parts = list(attributes_of(value).items())
        else:
            return None
        texts, classes = [], {stable_name(cls): cls}
        for part in parts:
            if (flat := self.of(part)) is None or "<locals>" in cls.__qualname__:
                return None
            texts.append(flat[0])
            if any(classes.setdefault(name, each) is not each for name, each in flat[1].items()):
                return None
        return hashed(repr((stable_name(cls), sorted(texts) if cls is frozenset else texts))), classes
