"""Fresh small values of a type, and random changes to an input. What they give need not be valid."""

from __future__ import annotations

import copy
import re
import string
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.model import Collection, Integer, Product, Record, Type
from ruleproof.engines.sample.drawing.places import (
    Place,
    fields_of,
    fits,
    forms_of,
    item_type,
    items_of,
    made_of,
    places_in,
)
from ruleproof.engines.sample.drawing.regexes import matching
from ruleproof.engines.sample.drawing.scalars import LINES, class_of_scalar
from ruleproof.engines.sample.drawing.vocabulary import Vocabulary
from ruleproof.engines.sample.growing import Rejected, nests
from ruleproof.logic.domain import Domain
from ruleproof.runtime import enumeration

Row = tuple[Any, ...]
"""What is drawn for each parameter, in order."""

_LONGEST = 70
_DEEPEST = 12
_MOST_REMEMBERED = 40
_ALPHABETS = (
    *("ab", "ab ", string.ascii_lowercase, string.ascii_lowercase, string.ascii_letters, string.digits),
    *(string.ascii_uppercase, string.punctuation + " ", " \n\t\r\0ßİΣ²٣\u00a0😀"),
)
_EDGES = (*(2**bits for bits in (7, 8, 10, 16, 31, 32, 53, 63, 64)), 100, 1000, 10**6, 10**9)


class Variations:
    def __init__(
        self, chance: Random, examples: Callable[[Type], Sequence[Any]], known: Mapping[type, Sequence[Any]]
    ) -> None:
        """`known` has values of records, such as a machine's states. `examples` is the last resort."""
        self.chance, self.words = chance, Vocabulary()
        self._examples, self._known = examples, known
        self._accepted: defaultdict[type, list[Any]] = defaultdict(list)

    def remember(self, record: Any) -> None:
        """Its constructor has accepted it. That may be rare, so it is worth using again."""
        found = self._accepted[type(record)]
        at = self.chance.randrange(_MOST_REMEMBERED)
        found[at : at + 1] = [record]

    # Fresh values

    def fresh(self, described: Type, size: int) -> Any:
        """At size 0 it is about the simplest value. Raises `Rejected`, and what a constructor raises."""
        chance, forms = self.chance, forms_of(described)
        if not forms or size < -_DEEPEST:
            raise Rejected
        flat = [each for each in forms if not nests(each)] if size <= 0 else []
        match form := chance.choice(flat or forms):
            case types.Bool():
                return chance.random() < 0.5
            case Integer(domain) if not domain.is_empty:
                return self._integer(domain, size) if size > 0 else int(domain.simplest)
            case types.Text("str"):
                return self.text(size) if size > 0 else ""
            case types.Text():
                return f"t{chance.randint(1, max(1, size) + 1)}"
            case types.OneOf(values) if values:
                return chance.choice(values)
            case Product(items):
                return tuple(self.fresh(each, size) for each in items)
            case Collection():
                return self._collection(form, size)
            case types.Entries(fields=fields):
                keys = [key for key in fields if key in form.required or (size > 0 and chance.random() < 0.6)]
                return {key: self.fresh(fields[key], size) for key in keys}
            case Record():
                return self._record(form, size)
        if (cls := class_of_scalar(form)) is bytes:
            return self._word(bytes, 0.3) or self.text(max(size, 0)).encode(
                chance.choice(["utf-8", "utf-16"])
            )
        if cls is not None:
            return self._scalar(cls) if size > 0 else LINES[cls].plain[0]
        if not (examples := self._examples(form)):
            raise Rejected
        return copy.deepcopy(chance.choice(examples))

    def _word(self, cls: type, odds: float) -> Any:
        return self.words.any(cls, self.chance) if self.chance.random() < odds else None

    def _integer(self, domain: Domain, size: int) -> int:
        chance = self.chance
        if (word := self._word(int, 0.25)) is not None:
            number = word + chance.choice([0, 0, 0, 1, -1])
        elif size > 2 and chance.random() < 0.04:
            number = chance.choice(_EDGES) * chance.choice([1, 1, -1]) + chance.randint(-1, 1)
        elif domain.is_finite and chance.random() < 0.6:
            number = chance.choice([domain.low, domain.high, *[chance.randint(*map(int, domain[:2]))] * 4])
        else:
            reach = chance.choice([size, size, size, 2 * size, size * size, size**3])
            number = domain.simplest + chance.randint(-reach if chance.random() < 0.4 else 0, reach)
        return int(min(max(number, domain.low), domain.high))

    def _scalar(self, cls: type) -> Any:
        if (word := self._word(cls, 0.3)) is not None:
            return word
        number = self._word(int, 0.15) if type(LINES[cls].steps[0]) is cls and hasattr(cls, "real") else None
        return LINES[cls].drawn(self.chance) if number is None else cls(number)

    def letter(self) -> str:
        own = self.words.letters if self.chance.random() < 0.5 else ""
        return self.chance.choice(own or self.chance.choice(_ALPHABETS))

    def token(self) -> str:
        """A word or a number that the code knows, a match of one of its patterns, or a letter."""
        if (pattern := self._word(re.Pattern, 0.3)) is not None:
            return matching(pattern, "fullmatch", self.chance, self.words.letters) or ""
        if (number := self._word(int, 0.1)) is not None:
            return str(number)
        return self._word(str, 0.6) or self.letter()

    def text(self, size: int) -> str:
        chance = self.chance
        if chance.random() < 0.5:
            separator = chance.choice(["", "", " ", self._word(str, 1) or ""])
            return separator.join(self.token() for _ in range(chance.randint(1, (size + 1) // 2 or 1)))
        letters = chance.choice([self.words.letters or "a", chance.choice(_ALPHABETS)])
        return "".join(chance.choices(letters, k=chance.randint(0, size)))

    def _collection(self, form: Collection, size: int) -> Any:
        chance, inner = self.chance, size - 1 if size <= 0 or nests(form) else size
        if form.is_total and form.value is not None:
            keys = enumeration.listed_values(form.element) or ()
            return form.of((key, self.fresh(form.value, inner)) for key in keys)
        if size > 0 and (word := self._word(list, 0.15)) and all(fits(x, item_type(form)) for x in word):
            return form.of(word)
        most = max(size, 0) if form.element.is_scalar else min(max(size, 0), 4)
        count = int(min(max(chance.randint(0, most), form.length.low), form.length.high))
        items = [self.fresh(item_type(form), inner // 2 if nests(form) else inner) for _ in range(count)]
        if isinstance(form.element, Integer) and form.value is None and chance.random() < 0.2:
            items.sort()
        return form.of(items)

    def _record(self, form: Record, size: int) -> Any:
        if form.cls in self._known and self.chance.random() < 0.8:
            return self.chance.choice(self._known[form.cls])
        if size > 0 and self._accepted[form.cls] and self.chance.random() < (0.3 if nests(form) else 0.6):
            return self.chance.choice(self._accepted[form.cls])
        if form.invariants and form.is_scalar and (listed := enumeration.listed_values(form)):
            return self.chance.choice(listed)
        inner = min(size - 1, size * 2 // 3) if nests(form) else size
        return made_of([self.fresh(each, inner) for each in fields_of(form).values()], form)

    # Changes

    def changed(self, row: Row, described: Product, others: Sequence[Row] = ()) -> Row:
        """Change one place, perhaps to a value of its type that stands elsewhere here or in another input."""
        chance, places = self.chance, places_in(row, described)
        if not places:
            return row
        open_ended = [each for each in places if isinstance(each.form, Collection | types.Text)]
        place = chance.choice(open_ended if open_ended and chance.random() < 0.4 else places)
        if chance.random() < 0.12:
            donors = (
                places_in(chance.choice(others), described) if others and chance.random() < 0.5 else places
            )
            alike = [each for each in donors if type(each.value) is type(place.value)]
            if alike and fits(value := chance.choice(alike).value, place.declared):
                return place.put(value)  # type: ignore[no-any-return]
        return place.put(self.varied(place))  # type: ignore[no-any-return]

    def varied(self, place: Place) -> Any:
        chance, value, form = self.chance, place.value, place.form
        if chance.random() > (0.12 if len(forms_of(place.declared)) == 1 else 0.3):
            if isinstance(form, Integer) and type(value) is int:
                return int(min(max(self._moved(value), form.domain.low), form.domain.high))
            if isinstance(form, types.Text) and form.name == "str":
                return self._edited(value)
            if type(value) is bytes:
                return self._edited(value.decode("latin-1")).encode("latin-1", "replace")
            if type(value) in LINES:
                return LINES[type(value)].near(value, chance)
            if isinstance(form, Collection) and not form.is_total:
                return form.of(self._rearranged(items_of(value), lambda: [self.fresh(item_type(form), 4)]))
            if parts := list(place.inside()):
                at = chance.randrange(len(parts))
                values = [self.varied(each) if each.at == at else each.value for each in parts]
                return made_of(values, form, value)
        return self.fresh(place.declared, chance.randint(1, 6))

    def _moved(self, number: int) -> int:
        chance = self.chance
        step = chance.choice(
            [1, 1, 1, 2, chance.randint(1, 10), 2 ** chance.randrange(number.bit_length() + 2)]
        )
        others = [-number, 2 * number, number // 2, 10 * number + chance.randrange(10), number // 10]
        return number + chance.choice([step, -step]) if chance.random() < 0.8 else chance.choice(others)

    def _edited(self, text: str) -> str:
        chance, odds = self.chance, self.chance.random()
        if text and odds < 0.3:
            old = text[at := chance.randrange(len(text))]
            shifted = chr(max(0, min(0xD7FF, ord(old) + chance.choice([1, -1, chance.randint(-9, 9)]))))
            new = chance.choice([shifted, shifted, old.swapcase(), self.letter(), self.letter()])
            return text.replace(old, new) if chance.random() < 0.1 else text[:at] + new + text[at + 1 :]
        if odds < 0.4:
            separator = chance.choice([" ", self._word(str, 1) or ""])
            return chance.choice([text + separator + self.token(), self.token() + separator + text])
        return "".join(self._rearranged(list(text), lambda: chance.choice([self.token(), self.letter()])))

    def _rearranged(self, items: list[Any], new: Callable[[], Sequence[Any]]) -> list[Any]:
        chance, odds = self.chance, self.chance.random()
        start = chance.randrange(len(items) or 1)
        stop = start + chance.choice([1, 1, 1, 2, chance.randint(1, len(items) or 1)])
        to = chance.choice([0, len(items), len(items), *[chance.randint(0, len(items))] * 3])
        if items and (odds < 0.25 or len(items) > _LONGEST):
            del items[start:stop]
        elif items and odds < 0.4:
            items[to:to] = items[start:stop] * chance.choice([1, 1, 1, 2, 4])
        elif len(items) > 1 and odds < 0.5:
            moved, items[start:stop] = items[start:stop], []
            items[to:to] = moved
        elif len(items) > 1 and odds < 0.54:
            items.reverse()
        elif len(items) > 1 and odds < 0.66:
            other = chance.randrange(len(items))
            items[start], items[other] = items[other], items[start]
        else:
            items[to:to] = new()
        return items
