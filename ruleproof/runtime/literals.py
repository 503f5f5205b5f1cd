"""Values as constructor calls and literals, written for people and read back without `eval`."""

from __future__ import annotations

import ast
import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any

from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import built_in_base, is_record
from ruleproof.declarations.types.model import Type
from ruleproof.declarations.types.settings import lambdas_in
from ruleproof.declarations.types.vdm_values import in_vdm, written
from ruleproof.language.errors import RuleproofError
from ruleproof.language.maps import Map
from ruleproof.runtime.abridging import abridged
from ruleproof.runtime.library_values import BUILDERS, CONSTANTS, library_text
from ruleproof.runtime.namesakes import classes_in, long_name, written_name
from ruleproof.runtime.tabled import read_tabled

_LONGEST_BRIEF = 160
_DEEPEST = 190
"""Python reads no more than 200 nested brackets."""
_PLAIN = frozenset({int, bool, str, float, tuple, list, type(None)})


UNREADABLE = (SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError, MemoryError)


def write(value: Any) -> str:
    """Once an object is found inside itself, none is written twice. That text cannot be read back."""
    is_open: dict[int, bool] = {}
    depth, has_cycle = 0, False

    def text_of(part: Any) -> str:
        nonlocal depth, has_cycle
        if depth > _DEEPEST:
            return "..."
        if is_object := type(part) not in _PLAIN and is_record(type(part)):
            has_cycle = has_cycle or is_open.get(id(part), False)
            if has_cycle and id(part) in is_open:
                return f"{written_name(type(part))}(...)"
            is_open[id(part)] = True
        depth += 1
        text = written_with(part, text_of)
        depth -= 1
        if is_object:
            is_open[id(part)] = False
        return text

    return text_of(value)


def is_writable(value: Any) -> bool:
    """Whether `write` gives all of it, which takes that it is not nested too deeply."""
    layer = [value]
    for _ in range(_DEEPEST):
        layer = [part for each in layer if type(each) not in (int, bool, str) for part in _parts_of(each)]
    return not layer


def _parts_of(value: Any) -> Iterable[Any]:
    if is_record(type(value)):
        return fields_of(value).values()
    if isinstance(value, dict | Map):
        return [*value, *value.values()]
    return value if isinstance(value, tuple | list | set | frozenset | deque) else ()


def written_with(value: Any, of_part: Callable[[Any], str]) -> str:
    """The outermost layer of a value. `of_part` is called on each value inside, from left to right."""

    def listed(items: Iterable[Any]) -> str:
        return ", ".join(map(of_part, items))

    def pairs(keys: Iterable[Any]) -> str:
        return "{" + ", ".join(f"{listed([key])}: {listed([value[key]])}" for key in keys) + "}"

    if (cls := type(value)) is str:
        return repr(value)
    if cls is int:  # Python refuses to write very many decimal digits.
        return hex(value) if value.bit_length() > 10_000 else repr(value)
    if cls is tuple:
        return f"({listed(value)}{',' * (len(value) == 1)})"
    if cls is list:
        return f"[{listed(value)}]"
    if isinstance(value, Enum):
        is_named = value.name is not None and value.name.isidentifier()
        return written_name(cls) + (f".{value.name}" if is_named else f"({value.value!r})")
    if is_record(cls):
        fields = ", ".join(f"{name}={listed([each])}" for name, each in fields_of(value).items())
        return f"{written_name(cls)}({fields})"
    if (base := built_in_base(cls)) is not None:
        return f"{written_name(cls)}({of_part(base.__getnewargs__(value)[0])})"  # type: ignore[attr-defined]
    if (text := library_text(value, of_part)) is not None:
        return text
    if cls is frozenset or cls is set:
        members = f"{{{listed(_ordered(value))}}}" if value else ""
        return members if cls is set and value else f"{cls.__name__}({members})"
    if cls is dict:
        return pairs(value)
    if cls is Map or cls is Counter:
        return f"{cls.__name__}({pairs(_ordered(value) if cls is Map else value)})"
    return f"float('{value}')" if cls is float and not math.isfinite(value) else repr(value)


def fields_of(instance: Any) -> dict[str, Any]:
    declared = record_type(type(instance)).fields
    fields = {name: getattr(instance, name) for name in declared if hasattr(instance, name)}
    return fields if declared else dict(getattr(instance, "__dict__", {}))


def _ordered(values: Iterable[Any]) -> list[Any]:
    return sorted(values, key=lambda each: (each, "") if type(each) is int else (0, write(each)))


_is_vdm = False


def speak_vdm(is_wanted: bool) -> None:
    """Messages follow the notation of the spec that was opened last."""
    global _is_vdm
    _is_vdm = is_wanted


def speaks_vdm() -> bool:
    return _is_vdm


def type_name(described: Type) -> str:
    return in_vdm(described) if _is_vdm else str(described)


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def brief(value: object) -> str:
    text = written(value) if _is_vdm else write(value)
    text = text if _is_vdm else abridged(text)
    return text if len(text) <= _LONGEST_BRIEF else text[: _LONGEST_BRIEF - 1] + "…"


def read(text: str, expected: Type, names: dict[str, Any] | None = None) -> Any:
    """The value that `text` writes. The only classes of a spec that it can name are those inside `expected`.

    It may refer to the values in `names`, and add to them with `:=`.
    """
    reader = Reader(classes_in(expected), {} if names is None else names, lambdas_in(expected))
    try:
        return reader.value(ast.parse(text.strip(), mode="eval").body)
    except UNREADABLE as error:
        raise RuleproofError(f"cannot read {text[:_LONGEST_BRIEF]!r} as {expected}: {error}") from None


class Reader:
    def __init__(
        self, classes: Iterable[type], names: dict[str, Any], lambdas: Mapping[str, object] = {}
    ) -> None:
        self._lambdas = lambdas
        self._names, self._classes = names, dict[str, list[type]]()
        for cls in dict.fromkeys(classes):
            self._classes.setdefault(cls.__name__, []).append(cls)
            # Another process, or another claim, may have had cause to write it under its long name.
            self._classes.setdefault(long_name(cls), [cls])

    def value(self, node: ast.expr) -> Any:
        names, classes = self._names, self._classes
        match node:
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Lambda() if (text := ast.unparse(node)) in self._lambdas:
                return self._lambdas[text]
            case ast.NamedExpr(ast.Name(name), value):
                names[name] = self.value(value)
                return names[name]
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)](map(self.value, items))
            case ast.Dict(keys, values) if None not in keys:
                return {self.value(k or node): self.value(v) for k, v in zip(keys, values, strict=True)}
            case ast.Lambda():
                return read_tabled(node, self.value)
            case ast.Subscript(owner, key) if _root_of(owner) in names:
                return self.value(owner)[self.value(key)]
            case ast.Attribute(owner, field) if (
                ast.unparse(owner) not in classes and _root_of(owner) in names
            ):
                return fields_of(self.value(owner))[field]
            case ast.Attribute(ast.Name(name), member) if name in classes:
                for cls in classes[name]:
                    if issubclass(cls, Enum) and member in cls.__members__:
                        return cls[member]
                raise ValueError(f"there is no {name}.{member}")
            case ast.Call(ast.Name(name)) if name in classes:
                return self.instance(classes[name], *self.arguments(node))
            case ast.Call(function) if (name := ast.unparse(function)) in BUILDERS:
                positional, named = self.arguments(node)
                return BUILDERS[name](*positional, **named)
            case ast.Name() | ast.Attribute() if (name := ast.unparse(node)) in CONSTANTS:
                return CONSTANTS[name]
            case ast.Attribute(ast.Name(name), member):
                raise ValueError(f"there is no {name}.{member}")
            case ast.Call() | ast.Name():
                raise ValueError(f"{ast.unparse(node)[:40]} is not a value of this type")
        return ast.literal_eval(node)

    def arguments(self, call: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        return list(map(self.value, call.args)), {str(k.arg): self.value(k.value) for k in call.keywords}

    def instance(self, candidates: list[type], positional: list[Any], named: dict[str, Any]) -> Any:
        """An object with these fields. Several classes may have the name that stands before them."""
        for cls in candidates:
            if issubclass(cls, Enum):
                return cls(*positional)
            if (base := built_in_base(cls)) is not None:
                return base.__new__(cls, *positional)
            record = record_type(cls)
            given = {**dict(zip(record.fields, positional, strict=False)), **named}
            if given.keys() == record.fields.keys() and len(given) == len(positional) + len(named):
                return record.assemble(given)
        raise ValueError(f"{cls.__name__} has the fields {', '.join(record.fields)}")


def _root_of(node: ast.expr) -> str:
    return ast.unparse(node).partition(".")[0].partition("[")[0]
