"""Finds the claims that use a value which may be chosen when the translation is loaded.

Values never change, so no other claim can depend on such a pick, even where the picks are too many to try.
This is judged by what each definition uses, so it errs towards yes.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruleproof.graphs import reachable
from ruleproof.vdm.translate.program import CHOOSE, Chunk, Phase, Program


def drop_unused_picks(program: Program) -> list[Chunk]:
    """A value that nothing uses need not be picked, which may be impossible. Give those that are dropped."""
    before = program.chunks
    while True:
        used = {name for chunk in program.chunks for name in chunk.uses}
        values = (each for each in program.chunks if each.phase is Phase.VALUE and each.node is not None)
        unused = {each for each in values if CHOOSE in each.uses and used.isdisjoint(each.defines)}
        if not unused:
            return [each for each in before if each not in program.chunks]
        program.chunks = [each for each in program.chunks if each not in unused]


def note_loose_values(program: Program) -> None:
    users: dict[str, list[Chunk]] = {}
    for chunk in program.chunks:
        for name in chunk.uses:
            users.setdefault(name, []).append(chunk)

    def with_users(name: str) -> Iterable[str]:
        return reachable([name], lambda used: (each for user in users.get(used, ()) for each in user.defines))

    choosing = set(with_users(CHOOSE))
    values = [name for chunk in program.chunks if chunk.phase is Phase.VALUE for name in chunk.defines]
    loose = {name: f"the value {name}" for name in values if name in choosing}
    for state in program.states:
        if (start := program.starts.get(state)) in loose:
            loose[start] = f"`init` of {state.name}"
        elif start is None and program.record(state).python in choosing:
            loose[program.listed_starts] = f"`init` or `inv` of {state.name}"
    for name, title in reversed(loose.items()):
        for python in program.subjects.keys() & with_users(name):
            program.subjects[python] = program.subjects[python]._replace(loose_value=title)
