"""Reads what a browser sends. Nothing in it is trusted."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, TypeVar

from ruleproof.language.errors import RuleproofError
from ruleproof.web import limits

T = TypeVar("T")
Json = dict[str, Any]
_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


@dataclass(frozen=True)
class Message:
    fields: Json

    @classmethod
    def of(cls, value: object) -> Message:
        if not isinstance(value, dict):
            raise RuleproofError("a message is a JSON object")
        return cls(value)

    @classmethod
    def parse(cls, data: str | bytes) -> Message:
        try:
            return cls.of(json.loads(data))
        except (ValueError, RecursionError):
            raise RuleproofError("a message is a JSON object, and this is not JSON") from None

    def optional(self, name: str, kind: type[T]) -> T | None:
        return None if self.fields.get(name) is None else self.get(name, kind)

    def get(self, name: str, kind: type[T]) -> T:
        value: Any = self.fields.get(name)
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise RuleproofError(f"{name} must be {_KINDS.get(kind, 'an object')}")
        return value  # type: ignore[no-any-return]

    def index(self, name: str, count: int) -> int:
        if not 0 <= (value := self.optional(name, int) or 0) < count:
            raise RuleproofError(f"{name} must be from 0 to {count - 1}")
        return value

    def key(self) -> str:
        """Returns the secret by which a browser is known, which the browser makes itself."""
        key = self.get("key", str)
        if not (16 <= len(key) <= 64 and key.isascii()):
            raise RuleproofError("a key has from 16 to 64 ASCII characters")
        return key

    def name(self) -> str:
        if len(name := tidy(self.optional("name", str) or "")) > limits.NAME_CHARACTERS:
            raise RuleproofError(f"a name has at most {limits.NAME_CHARACTERS} characters")
        return name


def tidy(name: str) -> str:
    """Puts a name on one line, without control characters that could reverse the text around it."""
    return "".join(each for each in " ".join(name.split()) if each.isprintable() or each == "\u200d")
