"""Known strings, and tokens: strings that depend on the inputs and can only be compared or used as keys."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ruleproof import logic, vdmsl
from ruleproof.declarations.types.model import Text, Type
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Kind, Unknown, form_of
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Scalar, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, choose, pick
from ruleproof.symbolic.state.values import (
    ONE,
    ZERO,
    Refusal,
    Value,
    lifted,
    term_of,
)

BUILT_TEXT = "text that is built from the inputs"
_MOST_POSSIBLE = 128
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

    def possible_strings(self) -> tuple[Term, list[str]] | None:
        """If it is one of a few known strings, as a branch between them gives it: which, and those."""
        if isinstance(number := self.value, str):
            return ZERO, [number]
        if number.domain.size > _MOST_POSSIBLE:
            return None
        numbers = list(number.domain.members())
        at = logic.add(*(logic.scale(at, logic.equal(number, integer(n))) for at, n in enumerate(numbers)))
        return at, [str(Token(integer(each)).read_back(lambda term: term_of(term).data)) for each in numbers]

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not isinstance(described, Text) or is_spelled(allocator, described):
            return None
        if texts := allocator.limits.texts:
            allocator.cut(f"{len(texts)} strings")
            which = allocator.number(name, Domain(0, len(texts) - 1))
            return InputOnly(texts[which.data] if which.is_constant else choose(which, texts), which)
        term = allocator.number(name, Domain())
        return Scalar(Token(term), term, Domain(), _number_of)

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


def _number_of(value: Value) -> Term:
    if not isinstance(form := lifted(value), Token):
        raise Refusal("a string that is built from the inputs is not modelled in a state or a recursion")
    return form.number


def is_plain_text(described: Type) -> bool:
    """Whether it is `str`, and not the type of VDM's tokens, which are never looked into."""
    return isinstance(described, Text) and described.name != vdmsl.Token.__name__


def is_spelled(allocator: Allocator, described: Type) -> bool:
    """Whether an input of this type is a short string here, and no token."""
    return is_plain_text(described) and allocator.is_input and allocator.limits.letters > 0


def unknown_text() -> Unknown:
    return Unknown(str, BUILT_TEXT)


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
