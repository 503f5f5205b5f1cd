"""Short strings and bytes: a length, and a row of code points with room for the longest.

Nothing here needs a quantifier, so the solver's models are real strings. The codes past the length mean
nothing, and no result may depend on them.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Text, Type
from ruleproof.logic import FALSE, Domain, Term, integer, negate
from ruleproof.symbolic.datamodel.cases import combinations
from ruleproof.symbolic.datamodel.indexes import Slice, as_index, as_size, position, slice_bounds
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, Unknown, form_of
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Purpose, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import Union, pick
from ruleproof.symbolic.state.values import (
    ONE,
    ZERO,
    Cases,
    Refusal,
    TermChange,
    Value,
    class_of,
    lowered,
    plain,
)
from ruleproof.symbolic.values.integers import Number
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.text import Token, is_spelled

LONGEST = 256
"""A string that depends on the inputs has no more room than this, unless a constant in it is longer."""
_USUAL_ROOM = 24
_PLAINEST = ord("a")
"""A variable counts from this letter, so that a counterexample has it wherever any letter would do."""


READS_UNICODE = object()
"""Notes that letters were looked up in a table which is large for all of Unicode."""


class Sought(NamedTuple):
    """Notes that a string was searched for so many letters, for which the inputs should then have room."""

    what: Hashable
    length: int
    is_whole: bool


@dataclass(eq=False)
class Letters(Kind):
    cls: type
    size: Term
    codes: tuple[Term, ...]
    families: ClassVar[Mapping[type, str]] = {bytes: "bytes"}
    is_scalar, is_mergeable, merges_constants = True, True, False
    generality = 1

    @staticmethod
    def made(cls: type, size: Term, codes: Sequence[Term]) -> Letters:
        """The first so many of the codes. A negative size counts as 0."""
        kept = tuple(codes[: max(0, min(len(codes), size.domain.high))])
        return Letters(cls, logic.clamp(logic.as_int(size), 0, len(kept)), kept)

    @staticmethod
    def fixed(cls: type, codes: Sequence[Term]) -> Letters:
        return Letters(cls, integer(len(codes)), tuple(codes))

    @classmethod
    def lift(cls, value: str | bytes) -> Letters:
        if isinstance(value, str):  # A subclass may have its own `__iter__`.
            return Letters.fixed(str, [integer(ord(each)) for each in str.__iter__(value)])
        return Letters.fixed(bytes, list(map(integer, value)))

    @staticmethod
    def converted(form: object) -> Letters | None:
        """None unless it is in this form, or is one of a few known strings."""
        if not isinstance(form, Token):
            return form if isinstance(form, Letters) else None
        if (known := form.possible_strings()) is None:
            return None
        return _merged(known[0], list(map(Letters.lift, known[1])))

    def lowered(self) -> Value:
        if not (self.size.is_constant and all(each.is_constant for each in self.codes)):
            return self
        codes = [each.data for each in self.codes]
        return self._assembled(codes) if all(map(self.alphabet.has, codes)) else self

    def _assembled(self, codes: Iterable[Any]) -> str | bytes:
        return bytes(codes) if self.cls is bytes else "".join(map(chr, codes))

    @property
    def alphabet(self) -> Domain:
        return Domain(0, 255 if self.cls is bytes else sys.maxunicode)

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        limits, is_text = allocator.limits, isinstance(described, Text)
        if not (is_spelled(allocator, described) or (is_bytes(described) and allocator.is_input)):
            return None
        lengths = allocator.domains.get(f"len({name})", Domain(0)).meet(Domain(0))
        if lengths.high > LONGEST and allocator.purpose is Purpose.PROBE:
            size = allocator.variable(f"len({name})", lengths)
            return InputOnly(Unknown(str if is_text else bytes, "a string of unknown length", size), size)
        if lengths.low > LONGEST:
            raise Refusal(f"{name} is longer than {LONGEST}, which is modelled only in a proof for any size")
        longest = max(lengths.low + limits.length - 2, limits.letters or limits.length)
        is_small_scope = limits.length < Limits.length and allocator.purpose is not Purpose.PROBE
        if lengths.high <= (longest if is_small_scope else LONGEST):
            longest = lengths.high
        else:
            allocator.cut(
                f"len({name}) ≤ {longest}" if "[" not in name else f"inner strings of at most {longest}"
            )
        size = allocator.variable(f"len({name}) up to {longest}", lengths.meet(Domain(0, longest)))
        plainest, highest = (_PLAINEST, limits.alphabet) if is_text else (0, 255)
        own = [
            allocator.variable(f"{name}[{at}]", Domain(-plainest, highest - plainest))
            for at in range(longest)
        ]
        codes = [logic.add(each, integer(plainest)) for each in own]
        return InputOnly(Letters.made(str if is_text else bytes, size, codes).lowered(), size, *own)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Any]) -> Value:
        rows = [form and cls.converted(form) for form in forms]
        if rows.count(None) > forms.count(None):
            raise Refusal("a token is not modelled as a string")
        return _merged(selector, rows).lowered()

    @property
    def label(self) -> Hashable:
        return self.cls

    def parts(self) -> Sequence[Value]:
        return self.size, *self.codes

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        size = term(self.size, Domain(0, len(self.codes)))
        return Letters.made(self.cls, size, [term(each, None) for each in self.codes]).lowered()

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return self._assembled(map(read, self.codes[: read(self.size)]))

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        if not self.size.is_constant or any(c.domain.meet(self.alphabet) != c.domain for c in self.codes):
            return None
        return combinations(self.codes, self._assembled, most)

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()

    def shown_parts(self) -> Sequence[Value]:
        return ()

    def is_unhashable(self) -> Term:
        return FALSE

    def has(self, place: int) -> Term:
        return logic.less(integer(place), self.size)

    @cached_property
    def pairs(self) -> list[tuple[Term, Term]]:
        """Each code, after the condition that it is part of the string."""
        return [(self.has(at), code) for at, code in enumerate(self.codes)]

    def every(self, test: Callable[[Term], Term]) -> Term:
        return logic.all_of(logic.either(negate(is_in), test(code)) for is_in, code in self.pairs)

    def some(self, test: Callable[[Term], Term]) -> Term:
        return logic.any_of(logic.both(is_in, test(code)) for is_in, code in self.pairs)

    def has_letter(self, code: Term) -> Term:
        return self.some(lambda each: logic.equal(code, each))

    def agrees_from(self, place: int, part: Letters) -> Term:
        """Whether the part's letters stand in the row from this place on, be that past the length."""
        rows = zip(part.pairs, self.codes[place:], strict=False)
        return logic.all_of(logic.either(negate(is_in), logic.equal(a, b)) for (is_in, a), b in rows)

    def places_of(self, part: Letters) -> list[Term]:
        """For each place up to and including the last end, whether the part stands there."""
        rooms = (
            logic.at_most(logic.add(integer(at), part.size), self.size) for at in range(len(self.codes) + 1)
        )
        return [
            room if room is FALSE else logic.both(room, self.agrees_from(at, part))
            for at, room in enumerate(rooms)
        ]

    def note_as_sought(self, ev: Evaluator, *, is_whole: bool = False) -> None:
        if isinstance(known := self.lowered(), str | bytes):
            ev.summaries.depend_on(Sought(known, len(known), is_whole))

    def window(self, first: Term, size: Term, step: int = 1) -> Letters:
        """So many letters from a place on, all of which lie within the string."""
        room, codes = len(self.codes), list[Term]()
        starts = first.domain.meet(Domain(0, room - 1)).members()
        while len(codes) < size.domain.high:
            shift = step * len(codes)
            if not (row := {at: self.codes[at + shift] for at in starts if 0 <= at + shift < room}):
                break
            codes.append(_selected(first, row))
        return Letters.made(self.cls, size, codes)

    def between(self, start: Term, end: Term) -> Letters:
        return self.window(start, logic.subtract(end, start))

    def sliced(self, start: Term | None, stop: Term | None, step: int = 1) -> Letters:
        first, end = slice_bounds(self.size, start, stop, step)
        if step > 0 and start is not None and start.domain.low >= 0:
            first = start  # A start past the end gives no letter, so the plainer term will do.
        distance = logic.scale(1 if step > 0 else -1, logic.subtract(end, first))
        size = logic.floor_divide(logic.add(distance, integer(abs(step) - 1)), integer(abs(step)))
        return self.window(first, size, step)

    def reversed(self) -> Letters:
        return self.window(logic.subtract(self.size, ONE), self.size, -1)

    def only_if(self, condition: Term) -> Letters:
        """Itself where the condition holds, and else the empty string."""
        return Letters.made(self.cls, logic.ite(condition, self.size, ZERO), self.codes)

    def item(self, code: Term) -> Value:
        """What an index or a loop gives for one of the codes."""
        return lowered(code) if self.cls is bytes else Letters.fixed(str, [code]).lowered()

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if (pair := _alike(a, b)) is None:
            return None
        x, y = pair if pair[1].size.is_constant else pair[::-1]
        y.note_as_sought(ev, is_whole=True)
        same_size = logic.equal(x.size, y.size)
        return FALSE if same_size is FALSE else logic.both(same_size, x.agrees_from(0, y))

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if (pair := _alike(a, b)) is None:
            return None
        result = (logic.at_most if or_equal else logic.less)(pair[0].size, pair[1].size)
        for (in_a, x), (in_b, y) in reversed(list(zip(pair[0].pairs, pair[1].pairs, strict=False))):
            result = logic.ite(
                logic.all_of([in_a, in_b, negate(logic.equal(x, y))]), logic.less(x, y), result
            )
        return result, FALSE

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if operator is ast.Add and a.cls is b.cls and (pair := _alike(a, b)) is not None:
            return joined(ev, a.cls, pair).lowered()
        text, count = (b, a) if isinstance(a, Number) else (a, b)
        if operator is ast.Mult and isinstance(text, Letters) and isinstance(count, Number):
            return text.repeated(ev, as_size(ev, count.term)).lowered()
        return None

    def repeated(self, ev: Evaluator, count: Term) -> Letters:
        most = max(0, ev.flow.path.facts.domain(count).high) if self.codes else 0
        if most * len(self.codes) > LONGEST:
            if count.is_constant and not (self.size.is_constant and most * len(self.codes) < 1 << 20):
                raise Refusal("so many copies of a string are not modelled")
            if not count.is_constant:
                most = ev.limiter.limits.unrolling
                ev.flow.refuse_if(
                    logic.less(integer(most), count), f"{most} copies of a string", is_limit=True
                )
        if self.size.is_constant:
            return Letters.made(self.cls, logic.multiply(self.size, count), self.codes * most)
        return joined(ev, self.cls, [self.only_if(logic.less(integer(at), count)) for at in range(most)])

    def truth(self, ev: Evaluator) -> Term:
        return self.has(0)

    def length(self, ev: Evaluator) -> Term:
        return self.size

    def elements(self, ev: Evaluator) -> Value:
        return Seq.dense(tuple, self.size, list(map(self.item, self.codes))).lowered()

    def contains(self, ev: Evaluator, item: Value) -> Term:
        def has(option: Value) -> Term:
            if self.cls is bytes and issubclass(class_of(option), int):
                code = as_index(ev, option)
                ev.flow.fail_if(negate(logic.within(code, 0, 255)), ValueError)
                return self.has_letter(code)
            if option is None or (self.cls is str and class_of(option) in (int, bool, bytes, tuple, list)):
                ev.flow.fail(TypeError)
            (part := letters_of(ev, option, self.cls, is_only_read=True)).note_as_sought(ev)
            return logic.any_of(self.places_of(part))

        return ev.flow.test_each(item, has)

    def is_within(self, ev: Evaluator, container: Kind) -> Term | None:
        whole = Letters.converted(container) if container.cls is self.cls else None
        return None if whole is None else whole.contains(ev, self)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if isinstance(index, Slice):
            return index.with_bounds(ev, lambda *bounds: self.sliced(*bounds).lowered())
        at = position(ev, index, self.size)
        return self.item(logic.select(at, self.codes)) if self.codes else ev.flow.fail(IndexError)


def is_bytes(described: Type) -> bool:
    return isinstance(described, Opaque) and described.annotation is bytes


def _selected(index: Term, row: Mapping[int, Term]) -> Term:
    """The entry at an index. Where the row has none, any."""
    if len(row) == 1:
        return next(iter(row.values()))
    return logic.select(index, [row.get(at) for at in range(max(row) + 1)])


def _merged(selector: Term, forms: Sequence[Letters | None]) -> Letters:
    live = [each for each in forms if each is not None]
    if len(live) == 1:
        return live[0]
    codes = [
        pick(selector, [each.codes[at] if each and at < len(each.codes) else None for each in forms])
        for at in range(max(len(each.codes) for each in live))
    ]
    return Letters.made(live[0].cls, pick(selector, [each.size if each else None for each in forms]), codes)


def _alike(a: Kind, b: Kind) -> tuple[Letters, Letters] | None:
    x, y = Letters.converted(a), Letters.converted(b)
    return (x, y) if x is not None and y is not None and x.cls is y.cls else None


def letters_of(
    ev: Evaluator, value: Value, cls: type | None = None, *, is_only_read: bool = False
) -> Letters:
    """A string or bytes as a row of letters. Anything else is refused, as is any class but `cls`, if given.

    An instance of a subclass will do if it `is_only_read`, since some methods give an argument itself back.
    """
    classes = (cls,) if cls else (str, bytes)

    def of_one(option: Value) -> Letters:
        form = form_of(ev, plain(option) if is_only_read else option)
        if not (issubclass(form.cls, classes) if is_only_read else form.cls in classes):
            raise Refusal(f"{form.description} is not modelled in place of a string here")
        if (found := Letters.converted(form_of(ev, form.spelled_out(ev)))) is None:
            what = form.description if isinstance(form, Unknown) else "a string of any length; use a tuple"
            raise Refusal(f"this is not modelled for {what}")
        return found

    merged = ev.flow.each(value, of_one)
    if isinstance(merged, Union):
        raise Refusal("what may be either a string or bytes is not modelled here")
    return of_one(merged)


def joined(ev: Evaluator, cls: type, parts: Iterable[Letters]) -> Letters:
    """The strings in a row. Its room grows by a limit at most, or a loop could double it in each round."""
    whole, limits = Letters.fixed(cls, ()), ev.limiter.limits
    for part in (each for each in parts if each.codes):
        ev.limiter.budget.spend()
        size = logic.add(whole.size, part.size)
        room = len(whole.codes) + len(part.codes)
        needed = max(len(whole.codes) + part.size.domain.low, len(part.codes) + whole.size.domain.low)
        if room > (most := max(2 * limits.letters or _USUAL_ROOM, needed + limits.unrolling)):
            reason = f"{most} letters in a string that is built"
            ev.flow.refuse_if(logic.less(integer(room := most), size), reason, is_limit=True)
        if whole.size.is_constant:
            whole = Letters.made(cls, size, (whole.codes + part.codes)[:room])
        else:
            whole = Letters.made(cls, size, [_code_of_both(whole, part, at) for at in range(room)])
    return whole


def _code_of_both(first: Letters, second: Letters, place: int) -> Term:
    sizes = first.size.domain.meet(Domain(place - len(second.codes) + 1, place)).members()
    after = {size: second.codes[place - size] for size in sizes}
    if place >= len(first.codes):
        return _selected(first.size, after) if after else second.codes[0]
    own = first.codes[place]
    return logic.ite(first.has(place), own, _selected(first.size, after)) if after else own
