"""The reachable states of a machine, found in the plainest way."""

from typing import NamedTuple


class Reached(NamedTuple):
    initials: list
    calls: dict
    """Each state that is kept maps its enabled calls to their outcomes, which need not be kept."""

    @property
    def is_cut(self):
        outcomes = (each for calls in self.calls.values() for states in calls.values() for each in states)
        return any(each not in self.calls for each in outcomes)


def reached(initials, calls, keeps=lambda state, depth: True):
    """`calls(state)` maps each enabled call to its outcomes. A state that is not kept is not followed."""
    found, level, depth = {}, initials, 0
    while level := [state for state in dict.fromkeys(level) if state not in found and keeps(state, depth)]:
        found |= {state: calls(state) for state in level}
        level = [each for state in level for outcomes in found[state].values() for each in outcomes]
        depth += 1
    return Reached([state for state in initials if state in found], found)


def closure(starts, neighbors):
    """All that can be reached from the starts, where a dictionary lists the neighbors."""
    found = set(starts)
    pending = list(found)
    while pending:
        for each in neighbors.get(pending.pop(), ()):
            if each not in found:
                found.add(each)
                pending.append(each)
    return found
