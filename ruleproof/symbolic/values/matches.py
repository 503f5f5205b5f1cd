"""What a regular expression has matched: the text, and where each group starts and ends in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.kind import Kind, form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import ZERO, Refusal, TermChange, Value
from ruleproof.symbolic.values.letters import Letters, letters_of
from ruleproof.symbolic.values.unbounded.strings import String

UNSET = integer(-1)


@dataclass(eq=False)
class Match(Kind):
    pattern: re.Pattern[Any]
    text: Value
    marks: tuple[Term, ...]
    """The start and the end of each group. Both are UNSET if it took no part."""
    longest: Mapping[int, int]
    """The most letters in a group, where that is known."""
    cls = re.Match
    families: ClassVar[Mapping[type, str]] = {re.Match: "match"}

    @classmethod
    def lift(cls, value: re.Match[Any]) -> Match:
        if type(value.string) not in (str, bytes):
            raise Refusal(f"a match in a {type(value.string).__name__} is not modelled")
        return Match(value.re, value.string, tuple(integer(at) for span in value.regs for at in span), {})

    @property
    def label(self) -> Hashable:
        return self.pattern

    def parts(self) -> Sequence[Value]:
        return self.text, *self.marks

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Match(self.pattern, part(self.text), tuple(term(m, None) for m in self.marks), self.longest)

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()

    def shown_parts(self) -> Sequence[Value]:
        return ()

    def for_group(self, ev: Evaluator, key: Value, action: Callable[[int], Value]) -> Value:
        """Run an action on the number of the group that a number or a name stands for."""

        def known(each: Value) -> Value:
            if type(each) not in (int, bool, str):
                raise Refusal("a group is modelled by its number or its name")
            number = self.pattern.groupindex.get(each, -1) if isinstance(each, str) else each
            assert isinstance(number, int)
            return action(int(number)) if 0 <= number <= self.pattern.groups else ev.flow.fail(IndexError)

        return for_each_value(ev, key, known)

    def span(self, number: int) -> tuple[Term, Term]:
        return self.marks[2 * number], self.marks[2 * number + 1]

    def letters_in(self, ev: Evaluator, number: int) -> Letters | String:
        """They are none for a group that took no part."""
        start, end = self.span(number)
        size = logic.maximum(logic.subtract(end, start), ZERO)
        if isinstance(text := form_of(ev, self.text), String):
            return text.window(start, size)
        size = logic.minimum(size, integer(self.longest[number])) if number in self.longest else size
        return letters_of(ev, self.text).window(start, size)

    def group(self, ev: Evaluator, number: int, default: Value = None) -> Value:
        return merge(logic.less(self.span(number)[0], ZERO), default, self.letters_in(ev, number).lowered())

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        return self.for_group(ev, index, lambda number: self.group(ev, number))
