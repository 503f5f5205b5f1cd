"""Reads a value in VDM-SL's notation. It takes only literals, so no text from a browser is evaluated."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from enum import Enum
from fractions import Fraction
from typing import Any

from ruleproof import vdmsl
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.model import Collection, Product, Record, Type, alternatives_in
from ruleproof.declarations.types.vdm_values import Truth, in_vdm
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.maps import Map
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.literals import clipped
from ruleproof.runtime.namesakes import classes_in
from ruleproof.vdm.python.names import BOXED
from ruleproof.vdm.syntax import lexer, parser
from ruleproof.vdm.syntax.tree import Node, Token, VdmError


def read_vdm(text: str, expected: Type, known: Iterable[object]) -> Any:
    """`known` has the spec's other records and quotes, any of which a token may be made from."""
    classes = dict.fromkeys([*classes_in(expected), *(each for each in known if isinstance(each, type))])
    try:
        node = parser.parse("<value>", text, "formula").tree.parts[0]
        return _boxed(_Reader(list(classes)).value(node), expected)
    except (VdmError, vdmsl.Undefined) as error:
        cause = error.cause if isinstance(error, VdmError) else error
        raise RuleproofError(f"cannot read `{clipped(text, 160)}` as {in_vdm(expected)}: {cause}") from None


def _boxed(value: Any, expected: Type) -> Any:
    """The translation keeps a value of an alias with `eq` or `ord` in a record, which is never written."""
    for option in () if checker(expected)(value) else alternatives_in(expected):
        match option, value:
            case Record(), _ if BOXED in option.fields:
                found = option.assemble({BOXED: _boxed(value, option.fields[BOXED])})
            case Product(items), tuple() if len(items) == len(value):
                found = tuple(map(_boxed, value, items))
            case Collection(_, key, image), Map() if image is not None:
                found = Map({_boxed(each, key): _boxed(value[each], image) for each in value})
            case Collection(_, element), tuple() | frozenset():
                found = type(value)(_boxed(each, element) for each in value)
            case _:
                continue
        if checker(option)(found):
            return found
    return value


class _Reader:
    def __init__(self, classes: list[type]) -> None:
        self._classes = classes

    def value(self, node: Node) -> Any:
        match node.kind, node.parts:
            case "literal", [token]:
                return self._literal(token)
            case "unary", [Token(text="-"), operand]:
                return -self._number(operand)
            case "binary", [left, Token(text="/"), right] if divisor := self._number(right):
                return vdmsl.whole(Fraction(self._number(left), divisor))
            case "set", parts:
                return frozenset(map(self.value, parts))
            case "sequence", parts:
                return tuple(map(self.value, parts))
            case "tuple", parts:
                return vdmsl.mk_(*map(self.value, parts))
            case "map", maplets:
                return vdmsl.map_of(
                    (self.value(each.parts[0]), self.value(each.parts[1])) for each in maplets
                )
            case "record", [Token(text="mk_token"), inner]:
                return vdmsl.token(self.value(inner))
            case "record", [maker, *fields]:
                return self._record(maker, list(map(self.value, fields)))
        raise node.error(f"{node.quoted} is no literal")

    def _number(self, node: Node) -> int | Fraction:
        if isinstance(value := self.value(node), bool) or not isinstance(value, int | Fraction):
            raise node.error(f"{node.quoted} is no number")
        return value

    def _literal(self, token: Token) -> Any:
        match token.kind:
            case "NUMBER":
                return vdmsl.whole(lexer.number_in(token))
            case "CHARACTER":
                return vdmsl.char(lexer.text_in(token))
            case "TEXT":
                return vdmsl.text(lexer.text_in(token))
            case "nil":
                return None
            case "true" | "false":
                return Truth(token.kind) if Truth in self._classes else token.kind == "true"
        enums = (cls for cls in self._classes if issubclass(cls, Enum) and cls.__name__ == "Quote")
        quotes = {vdmsl.written(each): each for cls in enums for each in cls}
        if token.text not in quotes:
            raise token.error(f"the spec has no quote {token.text}. {suggestion(token.text, quotes)}")
        return quotes[token.text]

    def _record(self, maker: Token, values: list[Any]) -> Any:
        """Several modules may have a record of this name. The first that the values fit is meant."""
        module, _, name = maker.text.removeprefix("mk_").rpartition("`")
        records = [record_type(cls) for cls in self._classes if dataclasses.is_dataclass(cls)]
        if not (named := [each for each in records if in_vdm(each) == name]):
            raise maker.error(f"the spec has no record {name}. {suggestion(name, map(in_vdm, records))}")
        named = [each for each in named if each.cls.__name__ == f"{module}_{name}"] or named
        for record in (each for each in named if len(each.fields) == len(values)):
            parts = dict(zip(record.fields, map(_boxed, values, record.fields.values()), strict=True))
            if all(checker(each)(parts[field]) for field, each in record.fields.items()):
                return record.assemble(parts)
        fields = ", ".join(f"{field} : {in_vdm(each)}" for field, each in named[0].fields.items())
        raise maker.error(f"{name} has the fields {fields}")
