"""Regular expressions on strings of any length, by what every match must be like.

Whether there is a match, and where its groups lie, are unknown functions of the string. A match is taken to
be such a function's answer together with facts that follow from it, which is the same thing. So a proof
learns the facts where there is a match. Where they also suffice for one, no unknown function is needed.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import cache, partial
from typing import Any

from ruleproof import logic
from ruleproof.logic import TRUE, Domain, Term, integer, negate
from ruleproof.logic.binders.orders import Selection
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.symbols import ANY, Symbol
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import ONE, ZERO, Value, plain
from ruleproof.symbolic.stdlib.strings.patterns import (
    Anchor,
    Either,
    Group,
    Letter,
    Node,
    Repeat,
    Row,
    children,
    tree_of,
    walk,
    width,
)
from ruleproof.symbolic.stdlib.unbounded.letters import passes
from ruleproof.symbolic.stdlib.unbounded.overloads import Usual, methods, overloads
from ruleproof.symbolic.values.matches import UNSET, Match
from ruleproof.symbolic.values.unbounded.strings import STRINGS, String


@cache
def _symbol(search: Hashable, role: Hashable, domain: Domain | None = ANY) -> Symbol:
    return Symbol("matches" if domain is None else "place", domain)


class _Facts:
    """What holds of one search in one string if it succeeds."""

    def __init__(self, search: Hashable, text: String) -> None:
        self._search, self._text, self._places = search, text, 0
        self.marks: dict[int, tuple[Term, Term]] = {}
        self.suffice = True

    def unknown(self, role: Hashable, domain: Domain | None = ANY) -> Term:
        self.suffice = False
        return _symbol(self._search, role, domain)(*STRINGS.row(self._text))

    def place(self) -> Term:
        self._places += 1
        return self.unknown(self._places)

    def _letter(self, letters: list[Letter], at: Term) -> Term:
        return logic.any_of(each.has(self._text.code(at), passes) for each in letters)

    def of(self, node: Node, start: Term, end: Term, *, is_certain: bool) -> Term:
        """The node takes the letters from `start` to `end`. It `is_certain` if every match takes it once."""
        fits = logic.within(logic.subtract(end, start), *width(node)[:2])
        return logic.both(fits, self._inside(node, start, end, is_certain))

    def _inside(self, node: Node, start: Term, end: Term, is_certain: bool) -> Term:
        match node:
            case Letter():
                return self._letter([node], start)
            case Row(items):
                places = self._seams(items, start, end)
                parts = zip(items, places, places[1:], strict=False)
                return logic.all_of([self.of(*each, is_certain=is_certain) for each in parts])
            case Either(options):
                return logic.any_of([self.of(each, start, end, is_certain=False) for each in options])
            case Group(number, body):
                if is_certain:
                    self.marks[number] = start, end
                return self.of(body, start, end, is_certain=is_certain)
            case Repeat(body, least, 1):
                is_skipped = logic.both(logic.equal(start, end), logic.boolean(least == 0))
                return logic.either(is_skipped, self.of(body, start, end, is_certain=False))
            case Repeat(body):
                letters = [each for each in walk(body) if isinstance(each, Letter)]
                self.suffice &= children(body) == tuple(letters[:1])
                window = Window.between(start, end)
                return negate(Selection((window,), negate(self._letter(letters, window.variable))).any())
            case Anchor.START | Anchor.END:
                return logic.equal(start, ZERO if node is Anchor.START else self._text.size)
            case Anchor.LAST_LINE_END:
                is_last = logic.equal(logic.add(start, ONE), self._text.size)
                ends_a_line = logic.both(is_last, logic.equal(self._text.code(start), integer(ord("\n"))))
                return logic.either(logic.equal(start, self._text.size), ends_a_line)
        self.suffice = False
        return TRUE

    def _seams(self, items: tuple[Node, ...], start: Term, end: Term) -> list[Term]:
        """Where each item starts, and where the last ends."""
        widths, places = list(map(width, items)), [start]
        for at, own in enumerate(widths[:-1]):
            if own.size == 1:
                places.append(logic.add(places[-1], integer(own.low)))
            elif all(each.size == 1 for each in widths[at + 1 :]):
                places.append(logic.subtract(end, integer(sum(each.low for each in widths[at + 1 :]))))
            else:
                places.append(self.place())
        return [*places, end]

    def of_optional(self, group: Group) -> Term:
        """A group that may take no part, or several. If it has letters, its body has matched them."""
        start, end = self.marks[group.number] = self.place(), self.place()
        is_unset = logic.both(logic.equal(start, UNSET), logic.equal(end, UNSET))
        is_within = logic.both(logic.at_most(self.marks[0][0], start), logic.at_most(end, self.marks[0][1]))
        return logic.either(
            is_unset, logic.both(is_within, self.of(group.body, start, end, is_certain=False))
        )


def _searched(name: str, pattern: re.Pattern[Any], text: String) -> Value:
    whole, facts = tree_of(pattern), _Facts((name, pattern), text)
    assert isinstance(whole.body, Row)
    items, size = whole.body.items, width(whole)
    start = ZERO if name != "search" or items[:1] == (Anchor.START,) else facts.place()
    if name == "fullmatch" or items[-1:] == (Anchor.END,):
        end = text.size
    else:
        end = logic.add(start, integer(size.low)) if size.size == 1 else facts.place()
    known = [logic.at_most(ZERO, start), logic.at_most(end, text.size)]
    known.append(facts.of(whole, start, end, is_certain=True))
    groups = [each for each in walk(whole) if isinstance(each, Group)]
    known += [facts.of_optional(each) for each in groups if each.number not in facts.marks]
    is_found = TRUE if facts.suffice else facts.unknown("matches", None)
    marks = tuple(each for number in range(len(groups)) for each in facts.marks[number])
    return merge(logic.all_of([is_found, *known]), Match(pattern, text, marks, {}), None)


def _find(name: str, ev: Evaluator, usual: Usual, pattern: Any, string: Value) -> Value:
    def in_one(text: Value) -> Value:
        if isinstance(text, String) and isinstance(pattern.pattern, str):
            return _searched(name, pattern, text)
        return usual(pattern, text)

    return ev.flow.each(string, lambda option: in_one(plain(option)))


for _name in ("match", "fullmatch", "search"):
    overloads(*methods(_name, re.Pattern), reads_iterables=True)(partial(_find, _name))
