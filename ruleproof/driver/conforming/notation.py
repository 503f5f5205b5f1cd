"""Names and values as the spec's author writes them: in Python, or in VDM-SL."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from ruleproof.declarations.types.model import Type
from ruleproof.declarations.types.vdm_values import in_vdm, written
from ruleproof.driver.source_map import SourceMap
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.changes import key_path
from ruleproof.runtime.literals import write
from ruleproof.runtime.plain_data import differences


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name.rpartition("`")[2].replace("'", "_prime"))
    return re.sub(r"[-_ ]+", "_", words).strip("_").casefold()


def named(given: str, names: Collection[str]) -> str | None:
    """The name that is meant. `receiveAck` and `RECEIVE-ACK` stand for `receive_ack`, if for no other."""
    if given in names:
        return given
    alike = [each for each in names if _folded(each) == _folded(given)]
    return alike[0] if len(alike) == 1 else None


class Notation:
    def __init__(self, source_map: SourceMap | None) -> None:
        self._map, self.is_vdm = source_map, source_map is not None

    def value(self, value: Any) -> str:
        return written(value) if self._map else write(value)

    def type(self, described: Type) -> str:
        return in_vdm(described) if self._map else str(described)

    def name(self, python: str) -> str:
        return self._map.spelled(python) if self._map else python

    def placed(self, text: str) -> str:
        return self._map.spec.in_own_words(text) if self._map else text

    def fields(self, *values: Any) -> dict[str, list[str]] | None:
        return self._map.field_names(map(write, values)) if self._map else None

    def call(self, operation: Operation, arguments: Sequence[Any]) -> str:
        pairs = zip(operation.parameters, map(self.value, arguments), strict=True)
        shown = (text if self._map else f"{name}={text}" for name, text in pairs)
        return f"{self.name(operation.name)}({', '.join(shown)})"

    def entry(self, path: str, key: Any) -> str:
        return key_path(path, self.value(key), self.is_vdm)

    def contrasts(self, path: str, logged: Any, actual: Any) -> list[str]:
        found = differences(self.value(logged), self.value(actual), self.fields(logged, actual), path)
        return [each.contrast("the log", "the machine") for each in found]
