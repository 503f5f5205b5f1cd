"""Finds the claims that rest on a choice which is made once, when the translation is loaded.

The engines follow every pick inside a call, but a value or an initial state reaches them already worked out.
This is judged by what each definition uses, so it errs towards yes, and needs neither a run nor the cache.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruleproof.graphs import reachable
from ruleproof.vdm.translate.program import CHOOSE, Chunk, Phase, Program


def add_provisos(program: Program) -> None:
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
    qualified: set[str] = set()
    for name, title in loose.items():
        for python in (program.subjects.keys() & with_users(name)) - qualified:
            program.qualify(python, f"{title} may be loose, and only one pick is covered")
            qualified.add(python)
