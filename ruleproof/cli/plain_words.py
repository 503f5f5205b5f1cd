"""Reads a plain command line by the annotations of a command's function, without running Typer.

Typer loads pydantic to convert the first value, which takes as long as to decide a small file. It is left
whatever is not plain: `--help`, each mistake, and any kind of parameter that is not known here.
"""

from __future__ import annotations

import inspect
import re
import typing
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from typer.models import ArgumentInfo, OptionInfo

_NUMBERS = {int: r"[0-9]{1,18}", float: r"[0-9]{1,18}(\.[0-9]+)?"}


class _NotPlain(Exception):
    pass


class _Parameter(NamedTuple):
    name: str
    cls: Any
    is_list: bool
    info: Any

    def value_of(self, word: str) -> object:
        cls, info = self.cls, self.info
        if cls in _NUMBERS and re.fullmatch(_NUMBERS[cls], word):
            number = cls(word)
            if (info.min is None or number >= info.min) and (info.max is None or number <= info.max):
                return number
        is_choice = issubclass(cls, Enum) and word in [each.value for each in cls]
        if is_choice or cls is str or (cls is Path and word and not info.exists):
            return cls(word)
        raise _NotPlain


def _parameter(name: str, annotation: object) -> _Parameter:
    if typing.get_origin(annotation) is not typing.Annotated:
        raise _NotPlain
    cls, info, *_ = typing.get_args(annotation)
    if type(None) in (options := typing.get_args(cls)):
        cls = options[0]
    is_list = typing.get_origin(cls) is list
    cls = typing.get_args(cls)[0] if is_list else cls
    is_known = isinstance(info, ArgumentInfo | OptionInfo) and isinstance(cls, type)
    if not is_known or info.callback or info.envvar or getattr(info, "prompt", None):
        raise _NotPlain
    return _Parameter(name, cls, is_list, info)


def _flag(parameter: _Parameter) -> str:
    """Inside `Annotated`, the first argument of `Option` is its name."""
    given = parameter.info.default
    return given if isinstance(given, str) else "--" + parameter.name.replace("_", "-")


def _read(function: Callable[..., None], words: Sequence[str]) -> dict[str, Any]:
    hints = typing.get_type_hints(function, include_extras=True)
    signature = inspect.signature(function).parameters
    parameters = [_parameter(name, hints.get(name)) for name in signature]
    options = {_flag(each): each for each in parameters if isinstance(each.info, OptionInfo)}
    places = [each for each in parameters if isinstance(each.info, ArgumentInfo)]
    found: dict[str, Any] = {}
    remaining = iter(words)
    for word in remaining:
        flag, has_value, text = word.partition("=")
        if not word.startswith("-") and places:
            parameter, text = places[0] if places[0].is_list else places.pop(0), word
        elif flag not in options:
            raise _NotPlain
        elif (parameter := options[flag]).cls is bool and not has_value:
            found[parameter.name] = True
            continue
        elif not has_value and (text := next(remaining, "-")).startswith("-"):
            raise _NotPlain
        value = parameter.value_of(text)
        found[parameter.name] = [*found.get(parameter.name, ()), value] if parameter.is_list else value
    if any(each.default is each.empty and name not in found for name, each in signature.items()):
        raise _NotPlain
    return found


def arguments_for(function: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    try:
        return _read(function, words)
    except _NotPlain:
        return None
