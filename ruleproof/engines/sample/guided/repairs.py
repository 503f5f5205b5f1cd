"""Changes an input so that one test comes out the other way.

What a test looks at is often a part of the input, or its length, or differs from one by a constant. So the
operand is sought in the input, and replaced by a value that would do, as the fuzzer Redqueen does.
"""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ruleproof.declarations.types.model import Collection, Product, Text
from ruleproof.engines.sample.drawing.built_ins import MAPPINGS, NUMBERS, ROWS, SETS
from ruleproof.engines.sample.drawing.places import Place, fits, item_type, items_of, places_in
from ruleproof.engines.sample.drawing.regexes import matching
from ruleproof.engines.sample.drawing.scalars import LINES
from ruleproof.engines.sample.drawing.variations import Row, Variations
from ruleproof.engines.sample.growing import LONGEST
from ruleproof.engines.sample.guided.distances import apart
from ruleproof.engines.sample.guided.observing import LETTER_TESTS, MATCHERS, TRUTH, Test

_ANOTHER = object()
"""Any other value will do."""
_COLLECTIONS = (ROWS | SETS | MAPPINGS) - {str, bytes}


class _WithKey(NamedTuple):
    """The same mapping with one more key, which may have any value."""

    key: Any


def repaired(row: Row, described: Product, test: Test, outcome: bool, variations: Variations) -> Row | None:
    """None if nothing in the input looks like an operand."""
    return _Repair(places_in(row, described), variations).toward(test, outcome)


class _Repair:
    def __init__(self, places: list[Place], variations: Variations) -> None:
        self._places, self._variations, self._chance = places, variations, variations.chance

    def toward(self, test: Test, outcome: bool) -> Row | None:
        wishes = list(self._wishes(test, outcome))
        self._chance.shuffle(wishes)
        ways = [self._as_a_part, self._as_a_length, self._inside_a_text, self._by_difference]
        if self._chance.random() < 0.35:  # Small operands are often in the input by mere chance.
            self._chance.shuffle(ways)
        found = (way(old, new) for way in ways for old, new in wishes)
        return next((each for each in found if each is not None), None)

    def _wishes(self, test: Test, outcome: bool) -> Iterator[tuple[Any, Any]]:
        """Pairs of an operand and what it should be instead."""
        (relation, left, right), chance = test, self._chance
        if relation in ("<", ">"):
            low, high = (left, right) if relation == "<" else (right, left)
            if type(low) in NUMBERS and type(high) in NUMBERS:
                yield low, self._past(high, -1 if outcome else 1, may_equal=not outcome)
                yield high, self._past(low, 1 if outcome else -1, may_equal=not outcome)
            else:
                yield from ((low, high), (high, low))
        elif relation == TRUTH:
            if type(left) in (int, str) and not outcome:
                yield left, type(left)()
            members = list(left)[:1] if type(left) in _COLLECTIONS and not outcome else []
            yield from ((each, _ANOTHER) for each in (left, *members))
        elif not outcome:
            yield left, _ANOTHER
            if relation == "in" and type(right) is str:
                yield right, right.replace(left, "")
            elif relation in ("==", "is", "in"):
                yield right, _ANOTHER
        elif relation in ("==", "is"):
            yield from ((left, right), (right, left))
            if chance.random() < 0.8 and (inner := self._differing(left, right)) is not None:
                yield from (inner, inner[::-1])
        elif relation == "in":
            yield from self._for_membership(left, right)
        elif relation in MATCHERS:
            if (text := matching(right, relation, chance, self._variations.words.letters)) is not None:
                yield left, text
        elif relation in LETTER_TESTS:
            yield left, "".join(chance.choices(LETTER_TESTS[relation], k=len(left) or 1))
        else:
            affix = chance.choice(right) if type(right) is tuple else right
            yield left, affix + left if relation == "startswith" else left + affix

    def _past(self, bound: Any, direction: int, *, may_equal: bool) -> Any:
        chance = self._chance
        step = chance.choice(LINES[type(bound)].steps) if type(bound) in LINES else 1
        with contextlib.suppress(ArithmeticError):
            return bound + direction * step * chance.choice([0 if may_equal else 1, 1, chance.randint(1, 9)])
        return bound

    def _for_membership(self, item: Any, whole: Any) -> Iterator[tuple[Any, Any]]:
        if type(whole) is str:
            at = self._chance.choice([0, len(whole), self._chance.randint(0, len(whole))])
            yield whole, whole[:at] + item + whole[at:]
        elif type(whole) in (list, tuple, set, frozenset):
            yield whole, [*whole, item]
        elif type(whole) in MAPPINGS:
            yield whole, _WithKey(item)
        if type(whole) in (*ROWS, *_COLLECTIONS, range) and whole:
            members = items_of(whole) if type(whole) in SETS else list(itertools.islice(whole, LONGEST))
            yield item, self._chance.choice(members)

    def _differing(self, a: Any, b: Any) -> tuple[Any, Any] | None:
        """Two parts in the same place that differ. A part that only one side has goes with an empty text."""
        if not all(type(each) in ROWS or type(each) in _COLLECTIONS for each in (a, b)):
            return None
        first, second = items_of(a), items_of(b)
        pairs = [pair for pair in zip(first, second, strict=False) if apart(*pair)]
        pairs += [("", each) for each in second[len(first) :][:1]] + [
            (each, "") for each in first[len(second) :][:1]
        ]
        if not pairs:
            return None
        pair = pairs[0] if self._chance.random() < 0.5 else self._chance.choice(pairs)
        is_letter = type(a) is str or self._chance.random() < 0.5
        return pair if is_letter else self._differing(*pair) or pair

    def _one_of(self, places: Sequence[Place]) -> Place | None:
        return self._chance.choice(places) if places else None

    def _put(self, place: Place, value: Any) -> Row | None:
        form = place.form
        if value is _ANOTHER:
            value = self._variations.varied(place)
        elif isinstance(value, _WithKey):
            if not (isinstance(form, Collection) and form.value and fits(value.key, form.element)):
                return None
            value = form.of([*items_of(place.value), (value.key, self._variations.fresh(form.value, 3))])
        elif isinstance(form, Collection) and type(value) in _COLLECTIONS:
            items = items_of(value)
            if not all(fits(each, item_type(form)) for each in items):
                return None
            value = form.of(items)
        elif type(value) in (int, float) and type(place.value) in NUMBERS and hasattr(place.value, "real"):
            value = type(place.value)(value if type(value) is int or type(place.value) is int else str(value))
        elif not (type(value) is type(place.value) is str or fits(value, place.declared)):
            return None
        return place.put(value)  # type: ignore[no-any-return]

    def _as_a_part(self, old: Any, new: Any) -> Row | None:
        def is_it(value: Any) -> bool:
            if type(old) in _COLLECTIONS:
                return type(value) in _COLLECTIONS and len(value) == len(old) and not apart(value, old)
            return type(value) is type(old) and not apart(value, old)

        place = self._one_of([each for each in self._places if is_it(each.value)])
        return place and self._put(place, new)

    def _as_a_length(self, old: Any, new: Any) -> Row | None:
        if not (type(old) is int and type(new) is int and 0 <= new <= LONGEST):
            return None
        sized = (each for each in self._places if isinstance(each.form, Collection | Text))
        if (place := self._one_of([each for each in sized if len(each.value) == old])) is None:
            return None
        chance, variations, form = self._chance, self._variations, place.form
        items, repeats = items_of(place.value), chance.random() < 0.5
        while len(items) > new:
            del items[chance.choice([-1, chance.randrange(len(items))])]
        while len(items) < new:
            if repeats and items and (not isinstance(form, Collection) or form.is_sequence):
                items.append(chance.choice(items))
            elif isinstance(form, Collection):
                items.append(variations.fresh(item_type(form), 4 if form.is_sequence else 4 + new))
            else:
                items.append(variations.letter())
        return place.put(form.of(items) if isinstance(form, Collection) else "".join(items))  # type: ignore[no-any-return]

    def _inside_a_text(self, old: Any, new: Any) -> Row | None:
        """A word or a number stands in a longer text. An empty word stands for a place to add an item."""
        if type(old) is str and not old and new is not _ANOTHER:
            lists = [
                x for x in self._places if isinstance(x.form, Collection) and fits(new, item_type(x.form))
            ]
            if (place := self._one_of(lists)) is not None:
                items = items_of(place.value)
                items.insert(self._chance.choice([len(items), self._chance.randint(0, len(items))]), new)
                return self._put(place, items)
        if type(old) not in (str, int) or not (type(new) in (str, int) or new is _ANOTHER):
            return None
        word, texts = str(old), (each for each in self._places if type(each.value) is str)
        if (place := self._one_of([each for each in texts if word in each.value])) is None:
            return None
        text = place.value
        starts = [each.start() for each in re.finditer(re.escape(word), text)]
        at = self._chance.choice([starts[0], starts[-1], self._chance.choice(starts)])
        other = self._variations.letter() if new is _ANOTHER else str(new)
        return place.put(text[:at] + other + text[at + len(word) :])  # type: ignore[no-any-return]

    def _by_difference(self, old: Any, new: Any) -> Row | None:
        """The operand may be a sum with some number of the input in it, or a shifted letter."""
        chance = self._chance
        if type(old) is type(new) is str and len(old) == len(new) == 1:
            if (place := self._one_of([x for x in self._places if type(x.value) is str and x.value])) is None:
                return None
            text, at = place.value, chance.randrange(len(place.value))
            return self._put(
                place, text[:at] + chr(abs(ord(text[at]) + ord(new) - ord(old))) + text[at + 1 :]
            )
        if type(old) not in NUMBERS or type(new) not in NUMBERS:
            return None
        if (place := self._one_of([each for each in self._places if type(each.value) in NUMBERS])) is None:
            return None
        difference = (new - old) * chance.choice([1, 1, 1, -1])
        if type(difference) is int and chance.random() < 0.3:
            difference = difference // chance.choice([2, 3, 4, 10]) or difference
        return self._put(place, place.value + difference)
