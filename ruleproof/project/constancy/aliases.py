"""What an expression may share with the loaded containers, and what Python's operations make of that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from ruleproof.graphs import reachable
from ruleproof.project.constancy.library import Result
from ruleproof.project.constancy.objects import members_of


class Step(Enum):
    """A way into an object that the running code has made. An `int` is a position in a tuple."""

    MEMBER = auto()
    VALUE = auto()
    """A value of a mapping, which a loop over the mapping does not give."""
    RESULT = auto()
    """The result of calling a function."""


class Alias(NamedTuple):
    """The steps lead from a value to a loaded container. Without steps, the value is that container."""

    steps: tuple[Step | int, ...]
    container: int


Aliases = set[Alias]


def inside(step: Step | int, aliases: Iterable[Alias]) -> Aliases:
    return {Alias((step, *steps), container) for steps, container in aliases}


def behind(aliases: Aliases, *allowed: Step) -> Aliases:
    return {Alias(steps[1:], container) for steps, container in aliases if steps and steps[0] in allowed}


class Containers:
    def __init__(self, tracked: Mapping[int, Any]) -> None:
        self.tracked = tracked

    def aliases_of(self, values: Iterable[object]) -> Aliases:
        return {Alias((), id(each)) for each in values if id(each) in self.tracked}

    def within(self, aliases: Aliases) -> Iterable[int]:
        """The containers, and all those that they hold at any depth."""
        return reachable(
            (each.container for each in aliases),
            lambda key: (id(each) for each in members_of(self.tracked[key]) if id(each) in self.tracked),
        )

    def loaded(self, aliases: Aliases) -> list[Any]:
        return [self.tracked[container] for steps, container in aliases if not steps]

    def members(self, aliases: Aliases, position: int | None = None) -> Aliases:
        """What a loop gives, or unpacking at one position."""
        found = behind(aliases, Step.MEMBER)
        for steps, container in aliases:
            if steps and isinstance(steps[0], int) and position in (None, steps[0]):
                found.add(Alias(steps[1:], container))
        for each in self.loaded(aliases):
            if position is not None and isinstance(each, tuple):
                found |= self.aliases_of(each[position : position + 1])
            else:
                found |= self.aliases_of(each)
        return found

    def values(self, aliases: Aliases) -> Aliases:
        mappings = (each for each in self.loaded(aliases) if isinstance(each, Mapping))
        return behind(aliases, Step.VALUE) | self.aliases_of(v for each in mappings for v in each.values())

    def indexed(self, aliases: Aliases, position: int | None = None) -> Aliases:
        return self.members(aliases, position) | self.values(aliases)

    def parts(self, aliases: Aliases) -> Aliases:
        """The value's parts at every depth, without the value itself."""
        return set(reachable(self.indexed(aliases), lambda each: self.indexed({each})))

    def copied(self, aliases: Aliases) -> Aliases:
        return inside(Step.MEMBER, self.members(aliases)) | inside(Step.VALUE, self.values(aliases))

    def shared_by(self, result: Result, aliases: Aliases, position: int | None = 0) -> Aliases:
        """What the result of a library's function shares with the argument at this position."""
        members = self.members(aliases)
        match result:
            case Result.NOTHING:
                return set()
            case Result.MEMBER:
                return members
            case Result.VALUE:
                return self.indexed(aliases)
            case Result.MEMBERS | Result.FILTERED:
                found = members
            case Result.VALUES:
                found = self.values(aliases)
            case Result.COPY:
                return self.copied(aliases)
            case Result.MAPPING:
                keys, values = self.members(members, 0), self.members(members, 1) | self.values(aliases)
                return inside(Step.MEMBER, members | keys) | inside(Step.VALUE, values)
            case Result.ITEMS:
                found = inside(0, members) | inside(1, self.values(aliases))
            case Result.NUMBERED:
                found = inside(1, members)
            case Result.ZIPPED:
                found = inside(Step.MEMBER if position is None else position, members)
            case Result.GROUPS:
                found = inside(Step.MEMBER, members)
            case Result.MAPPED:
                found = behind(aliases, Step.RESULT)
            case Result.FLATTENED:
                found = self.members(members)
        return inside(Step.MEMBER, found)
