"""A circuit of AND gates over numbered variables, and its clauses.

Only the direction of a gate that the formula needs gets clauses (Plaisted and Greenbaum), and a gate
with one user is written into that user's clauses.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

Literal = int
"""A literal is a variable's number, or its negation."""

Clause = Sequence[Literal]
YES, NO = 1, -1
_MOST_PAIRED = 80


class Gates:
    def __init__(self) -> None:
        self.count = YES
        self._known: dict[frozenset[Literal], Literal] = {}
        self._inputs: dict[Literal, frozenset[Literal]] = {}
        self._rules: dict[Literal, list[Clause]] = {}
        """The clauses that come with a variable. The variables of one choice share one list."""

    def variable(self) -> Literal:
        self.count += 1
        return self.count

    def all_of(self, literals: Iterable[Literal]) -> Literal:
        parts = frozenset(literals) - {YES}
        if len(parts) < 2:
            return next(iter(parts), YES)
        if (gate := self._known.get(parts)) is None:
            if NO in parts or any(-part in parts for part in parts):
                return NO
            gate = self._known[parts] = self.variable()
            self._inputs[gate] = parts
        return gate

    def any_of(self, literals: Iterable[Literal]) -> Literal:
        return -self.all_of([-literal for literal in literals])

    def ite(self, condition: Literal, yes: Literal, no: Literal) -> Literal:
        if yes == no:
            return yes
        if yes == YES or no == YES:
            return self.any_of((condition, no) if yes == YES else (-condition, yes))
        return self.any_of((self.all_of((condition, yes)), self.all_of((-condition, no))))

    def choice(self, count: int, causes: Sequence[Literal] = ()) -> list[Literal]:
        """Return new variables of which exactly one is true. Each equals its entry in `causes`, if any."""
        options = [self.variable() for _ in range(count)]
        rules = [options, *self._at_most_one(options)]
        rules += [(-cause, option) for cause, option in zip(causes, options, strict=False)]
        rules += [(cause, -option) for cause, option in zip(causes, options, strict=False)]
        self._rules.update(dict.fromkeys(options, rules))
        return options

    def _at_most_one(self, options: list[Literal]) -> Iterator[Clause]:
        if len(options) <= _MOST_PAIRED:
            yield from ((-a, -b) for a, b in itertools.combinations(options, 2))
            return
        earlier = options[0]
        for option in options[1:]:
            so_far = self.variable()
            yield from ((-earlier, -option), (-earlier, so_far), (-option, so_far))
            earlier = so_far

    def _cone(self, root: Literal) -> tuple[dict[int, int], list[Clause]]:
        """Count the uses of each variable under `root`, and collect the clauses that come with them."""
        uses: dict[int, int] = {}
        rules: dict[int, list[Clause]] = {}
        pending = [root]
        while pending:
            variable = abs(pending.pop())
            if variable in uses:
                uses[variable] += 1
                continue
            uses[variable] = 1
            if variable in self._inputs:
                pending += self._inputs[variable]
            elif (own := self._rules.get(variable)) is not None and id(own) not in rules:
                rules[id(own)] = own
                pending += [each for clause in own for each in clause if abs(each) in self._inputs]
        return uses, [clause for own in rules.values() for clause in own]

    def clauses(self, root: Literal) -> list[Clause]:
        """Return clauses that can be satisfied exactly when `root` can be true, and by the same inputs."""
        uses, rules = self._cone(root)
        inputs = self._inputs

        def parts(gate: Literal) -> list[Literal]:
            found, pending = [], list(inputs[gate])
            while pending:
                if (part := pending.pop()) in inputs and uses[part] == 1:
                    pending += inputs[part]
                else:
                    found.append(part)
            return found

        def options(literal: Literal) -> list[Literal]:
            is_inlined = -literal in inputs and uses[-literal] == 1
            return [-part for part in parts(-literal)] if is_inlined else [literal]

        found: list[Clause] = [(YES,), (root,), *rules]
        needed = [literal for clause in found for literal in clause if abs(literal) in inputs]
        defined: set[Literal] = set()
        while needed:
            literal = needed.pop()
            if literal in defined or abs(literal) not in inputs:
                continue
            defined.add(literal)
            bodies = map(options, parts(literal)) if literal > 0 else [[-part for part in parts(-literal)]]
            for body in bodies:
                found.append((-literal, *body))
                needed += body
        return found
