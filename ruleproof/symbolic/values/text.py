"""Strings. One that depends on the inputs is a token, which can only be compared and used as a key."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from typing import Any, ClassVar, cast

from ruleproof import logic
from ruleproof.declarations.contracts import invariants_of
from ruleproof.declarations.types.model import Text, Type
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.symbolic.datamodel.cases import cases_of
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.equality import require_valid
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Kind, Unknown, form_of
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Scalar, Shape
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union, choose, pick
from ruleproof.symbolic.state.values import (
    ONE,
    UNBOUND,
    ZERO,
    Refusal,
    Value,
    class_of,
    is_concrete,
    is_number,
    kind_for,
    lifted,
    term_of,
)

_SPACING = 1024
"""The tokens `=7`, `=-3` and so on, which are VDM's `mk_token(7)`, take every so many negative numbers."""

_numbers: dict[str, int] = {"": 0}
_strings: list[str] = [""]


@dataclass(eq=False)
class Token(Kind):
    """A string, as itself or as its number in a table that has every string."""

    value: Term | str
    families: ClassVar[Mapping[type, str]] = {str: "text"}
    is_scalar, is_mergeable, merges_constants = True, True, False

    def __post_init__(self) -> None:
        self.cls = type(self.value) if isinstance(self.value, str) else str

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return issubclass(python_class, str)

    @classmethod
    def lift(cls, value: str) -> Token:
        return Token(value)

    def lowered(self) -> Value:
        return self.value if isinstance(self.value, str) else self

    def shown_parts(self) -> Sequence[Value]:
        return ()

    @staticmethod
    def for_integer(whole: Term) -> Token:
        place = logic.ite(
            logic.less(whole, ZERO), logic.scale(-2, whole), logic.add(logic.scale(2, whole), ONE)
        )
        return Token(logic.scale(-_SPACING, place))

    @property
    def number(self) -> Term:
        if not isinstance(text := self.value, str):
            return text
        if re.fullmatch("=(0|-?[1-9][0-9]*)", text):
            return Token.for_integer(integer(int(text[1:]))).number
        if text not in _numbers:
            _numbers[text] = len(_strings)
            _strings.append(text)
        return integer(_numbers[text])

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not isinstance(described, Text):
            return None
        if texts := allocator.limits.texts:
            allocator.cut(f"{len(texts)} strings")
            which = allocator.number(name, Domain(0, len(texts) - 1))
            return InputOnly(texts[which.data] if which.is_constant else choose(which, texts), which)
        term = allocator.number(name, Domain())
        return Scalar(Token(term), term, Domain(), lambda each: cast(Token, lifted(each)).number)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Token | None]) -> Value:
        return Token(pick(selector, [each.number if each else None for each in forms]))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        number = read(self.number)
        if 0 <= number < len(_strings):
            return _strings[number]
        if number < 0 and number % _SPACING == 0:
            half, is_natural = divmod(-number // _SPACING, 2)
            return f"={half if is_natural else -half}"
        text = f"t{2 * number if number > 0 else -2 * number - 1}"
        while text in _numbers:
            text += "_"
        return text

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        return logic.equal(a.number, b.number) if isinstance(a, Token) and isinstance(b, Token) else None

    def truth(self, ev: Evaluator) -> Term:
        return ev.truth(self.number)

    def is_unhashable(self) -> Term:
        return FALSE

    def elements(self, ev: Evaluator) -> Value:
        return tuple(self.value) if isinstance(self.value, str) else super().elements(ev)

    def length(self, ev: Evaluator) -> Term:
        return term_of(run_concretely(ev, len, [self.lowered()])) if self.cls is str else super().length(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        return term_of(run_concretely(ev, str.__contains__, [self.lowered(), item]))

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if self.cls is not str:
            return super().get_item(ev, index)
        if isinstance(index, Slice):
            return index.of_constant(ev, self.lowered())
        return run_concretely(ev, str.__getitem__, [self.lowered(), index])


_CONVERSIONS = {"r": repr, "s": str, "a": ascii}


def unknown_text() -> Unknown:
    return Unknown(str, "text that is built from the inputs")


def _format(value: object, conversion: str, layout: str) -> str:
    return format(_CONVERSIONS[conversion](value) if conversion in _CONVERSIONS else value, layout)


def shown_with(ev: Evaluator, *values: Value) -> Iterator[Value]:
    """The values and all that they hold, at any depth, since showing a value may show its parts."""
    pending, seen = list(values), dict[int, Value]()
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, Union):
            pending += value.options
        else:
            yield value
            pending += () if isinstance(value, Term) else form_of(ev, value).shown_parts()


def _is_shown_by_python(value: Value) -> bool:
    """Whether showing it runs only CPython's own code, which does not raise."""
    cls = class_of(value)
    if any(own_method(cls, name) for name in ("__str__", "__repr__", "__format__")):
        return False
    is_known = not is_concrete(value) or kind_for(cls) is not None or cls.__module__ == "builtins"
    return value is not UNBOUND and (is_known or isinstance(value, Enum | type))


def _has_any_length(value: Value) -> bool:
    return isinstance(value, Kind) and value.cls is str and value.generality > 0


def formatted(ev: Evaluator, value: Value, conversion: str, layout: Value) -> Value:
    """As `f"{value!conversion:layout}"`. Text with many possible values can only be passed on."""
    if _has_any_length(value) and conversion not in ("r", "a") and layout == "":
        return value
    if tables_of(ev, [value, layout]) is not None:
        return run_concretely(ev, _format, [value, conversion, layout])
    shown = list(shown_with(ev, value))
    for number in filter(is_number, shown):
        ev.limiter.note_digits(ev.flow.path.facts.domain(logic.as_int(term_of(number))))
    if not all(map(_is_shown_by_python, shown)):
        raise Refusal("a class's own __str__ or __repr__ is not modelled; leave it out of the text")
    # Unlike `__repr__`, `__str__` is a public method, so it checks the invariant.
    if fingerprint(value) == CHANGEABLE and conversion not in ("r", "a"):
        ev.flow.each(value, lambda each: require_valid(ev, each) if invariants_of(class_of(each)) else None)
    if layout != "":
        if not (is_number(value) and isinstance(layout, str) and layout[-1] in "0123456789dxb,"):
            raise Refusal("this format is not modelled; leave it out")
        run_concretely(ev, _format, [0, conversion, layout])
    return unknown_text()


def joined_text(ev: Evaluator, parts: Sequence[Value]) -> Value:
    if all(cases_of(part) is not None for part in parts) and tables_of(ev, parts) is not None:
        return run_concretely(ev, lambda *pieces: "".join(pieces), parts)
    if any(map(_has_any_length, parts)):
        return reduce(lambda text, part: ev.call(operator.add, [text, part]), parts)
    return unknown_text()
