"""The checks of pydantic's core in plain Python, which the evaluator reads as it reads a spec."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any


class Outcome(Enum):
    INVALID = auto()


INVALID = Outcome.INVALID


def result_of(validator: Any, value: Any) -> Any:
    try:
        return validator(value)
    except (ValueError, AssertionError):
        return INVALID


def has_class(cls: type, value: Any) -> bool:
    return type(value) is cls


def is_encodable(text: str) -> bool:
    """pydantic measures a string in UTF-8, which has no lone surrogates."""
    return all(not 0xD800 <= ord(each) <= 0xDFFF for each in text)
