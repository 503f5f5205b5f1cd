"""Who sits where: how a saved game says so, and how that is read back."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ruleproof.play.portable import Record

HUMAN = "human"
GUEST = "guest"
"""A person at another browser, who joins by a link."""
SEATS = "Seats"
"""This tag gives the kind of each seat, since a person may have any name, even that of a strategy."""

_COMPUTER = "computer"
_PLUGIN = re.compile(r"\S.*\.py:\w+|[\w.]+:\w+")


class Occupant(NamedTuple):
    who: str
    """It is `human`, `guest` or a strategy."""
    name: str = ""

    @property
    def is_person(self) -> bool:
        return self.who in (HUMAN, GUEST)

    @property
    def label(self) -> str:
        return self.name or HUMAN if self.is_person else self.who

    @property
    def links(self) -> list[str]:
        return [each.strip() for each in self.who.split("+")]


def kinds_of(lineup: Sequence[Occupant]) -> list[str]:
    """The value of the tag, which is left out where the labels say it all."""
    is_needed = any(each.is_person and each != Occupant(HUMAN) for each in lineup)
    return [each.who if each.is_person else _COMPUTER for each in lineup] if is_needed else []


def lineup_in(record: Record, players: Sequence[str], strategies: Collection[str]) -> list[Occupant | None]:
    """It has None for a seat of which the record says nothing. A strategy in it is not yet to be trusted."""

    def occupant(player: str, kind: str | None) -> Occupant | None:
        label = (record.tag(player) or "").strip()
        if kind in (HUMAN, GUEST):
            return Occupant(kind, "" if label == HUMAN else label)
        if label in ("", "?", "-"):
            return None
        is_known = (
            each in strategies or each == HUMAN or _PLUGIN.fullmatch(each) for each in Occupant(label).links
        )
        return Occupant(label) if kind == _COMPUTER or all(is_known) else Occupant(HUMAN, label)

    kinds = (record.tag(SEATS) or "").split()[: len(players)]
    return list(itertools.starmap(occupant, itertools.zip_longest(players, kinds)))
