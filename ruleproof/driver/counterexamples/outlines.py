"""A type as plain data, for reports that are written where the spec has not been loaded."""

from __future__ import annotations

import json
from collections.abc import Iterator
from enum import Enum
from typing import Any

from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
)
from ruleproof.runtime.namesakes import written_name


def outline_of(whole: Type) -> str:
    """The JSON of a table with a row for each type inside `whole`, which has the first.

    A row lists the type's alternatives. Each has a form, the name of its class if that matters, and the row
    of each part under the part's label. So a record may contain itself.
    """
    rows = {each: at for at, each in enumerate(whole.walk())}

    def alternatives(described: Type) -> Iterator[tuple[str, str, dict[Any, Type]]]:
        match described:
            case Union() | Refined():
                yield from (each for part in described.parts() for each in alternatives(part))
            case Bool() | Integer() | Text():
                yield {Bool: "bool", Integer: "int", Text: "str"}[type(described)], "", {}
            case OneOf(values):
                for cls in dict.fromkeys(map(type, values)):
                    yield ("enum", written_name(cls), {}) if issubclass(cls, Enum) else (cls.__name__, "", {})
            case Record(cls):
                yield "record", written_name(cls), described.fields
            case Product(items):
                yield "tuple", "", dict(enumerate(items))
            case Collection(_, key, value) if value is not None:
                yield "map", "", {"key": key, "value": value}
            case Collection(_, item):
                yield "seq" if described.is_sequence else "set", "", {"item": item}
            case Opaque() if described.is_rational or described.annotation is float:
                yield "real", "", {}

    table = [
        [(form, name, {label: rows[part] for label, part in parts.items()}) for form, name, parts in found]
        for found in map(alternatives, rows)
    ]
    return json.dumps(table)
