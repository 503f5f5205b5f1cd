"""How the strings among a claim's inputs are modelled, short of a proof for any size.

At first each is a token, which covers every string and can only be compared. If the code looks into one, they
become short strings, with room for the literals and the patterns that the evaluation saw them searched for.
None of this bears on soundness, since whatever is left out is noted as a cut.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import replace

from ruleproof.declarations.types.classes import built_in_base
from ruleproof.declarations.types.model import Opaque, Text, Type
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.values.letters import READS_UNICODE, Sought, is_bytes
from ruleproof.symbolic.values.text import is_plain_text

ONLY_LATIN_1 = "letters up to U+00FF"
_LATIN_1 = 0xFF
_FEWEST, _MOST_SOUGHT = 2, 48
_MOST_PROBED = 4


def _is_text(described: Type) -> bool:
    cls = described.annotation if isinstance(described, Opaque) else None
    return is_plain_text(described) or (isinstance(cls, type) and issubclass(cls, str))


class Spelling:
    def __init__(self, types: Iterable[Type]) -> None:
        parts = [part for each in types for part in each.walk()]
        parts += [Text() for each in parts if built_in_base(getattr(each, "classes", [object])[0]) is str]
        self.has_text, self.has_bytes = any(map(_is_text, parts)), any(map(is_bytes, parts))
        self.is_on = self.has_bytes and not self.has_text
        """Whether the strings have letters, as bytes always have."""
        self.count = min(_MOST_PROBED, sum(_is_text(each) or is_bytes(each) for each in parts))
        """How many strings there are whose lengths the preconditions may bound."""
        self._sought: set[Sought] = set()
        self._reads_unicode = self._can_be_complete = False

    def applied(self, limits: Limits) -> Limits:
        """The first attempts keep to Latin-1, and so do later ones if Unicode would be slow and no proof."""
        if not self.is_on or limits.is_any_size or limits.texts:
            return limits
        whole = max((each.length for each in self._sought if each.is_whole), default=0)
        parts = sorted(each.length for each in self._sought if not each.is_whole)[-2:]
        is_last_resort = limits.length <= _FEWEST
        more = 0 if is_last_resort else max(0, min(whole + sum(parts), _MOST_SOUGHT) - _FEWEST)
        is_slow = self._reads_unicode and not self._can_be_complete
        is_narrow = self.has_text and (limits.length < Limits.length or is_slow)
        return replace(
            limits, letters=limits.length + more, alphabet=_LATIN_1 if is_narrow else sys.maxunicode
        )

    def learn(self, notes: Iterable[object], cuts: Iterable[str]) -> None:
        """Take in what an evaluation has noted, and what it has left out of the inputs."""
        notes = set(notes)
        self._sought |= {each for each in notes if isinstance(each, Sought)}
        self._reads_unicode |= READS_UNICODE in notes
        self._can_be_complete |= set(cuts) <= {ONLY_LATIN_1}
