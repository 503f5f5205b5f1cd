"""Fair cycles, and routes through a graph.

A strongly connected component holds a fair cycle if it takes each fair move that it would otherwise keep
waiting. One that never takes a weakly fair move, enabled in all its states, has none. Where it never takes a
strongly fair move, the states that enable it are dropped and the rest is examined again (Emerson and Lei).
"""

from __future__ import annotations

from ruleproof.engines.explore.kernels.edges import NOWHERE, Edges
from ruleproof.engines.explore.kernels.memory import Bytes, Numbers, Signed, Struct, Words

WEAK, STRONG = 1, 2
ANY, UNMET, CANDIDATE, FAIR, SEEN = 1, 2, 4, 8, 16
"""These are the bits of a state's marks."""

TO_AN_END, TO_A_STATE, INTO_A_STATE, TO_A_MOVE, NO_GOAL = range(5)


class Work(Struct):
    marks: Bytes
    fairness: Bytes
    """This array and the next three are indexed by move, and the others by state."""
    taken_in: Words
    enabled_in: Words
    enablers: Words
    components: Numbers
    last_component: int
    index: Numbers
    low: Numbers
    stack: Numbers
    path: Numbers
    edge: Words
    """`refine` keeps here the next edge to try at each depth, and `route` the edge into each state."""
    within: int
    """A route keeps to the states with this mark, and to this component unless that is 0."""
    component: int
    last_edge: int


def seed(graph: Edges, work: Work, cause: Signed, effect: Signed, starts: int) -> int:
    """Mark where the effect is unmet. Stack those of the first `starts` states that wait for it."""
    count = 0
    for state in range(graph.end):
        work.marks[state] = ANY | UNMET * (effect[state] == 0)
        if state < starts and effect[state] == 0 and (cause == 0 or cause[state] != 0):
            work.stack[count] = state
            count += 1
    return count


def _is_inside(work: Work, state: int) -> int:
    if state == NOWHERE or work.marks[state] & work.within == 0:
        return 0
    return (work.component == 0) | (work.components[state] == work.component)


def route(graph: Edges, work: Work, sources: int, kind: int, goal: int) -> int:
    """Search from the stacked sources, and give the nearest goal state, or -1.

    `low` then has each state's predecessor. With `NO_GOAL`, every state that is reached becomes a candidate.
    """
    stack, marks = work.stack, work.marks
    head, count, found = 0, sources, -1
    for at in range(sources):
        marks[stack[at]] |= SEEN
        work.low[stack[at]] = NOWHERE
    while head < count and found < 0:
        state = stack[head]
        head += 1
        if _is_goal(graph, work, state, kind, goal):
            found = state
        for edge in range(graph.starts[state], graph.starts[state + 1]):
            target = graph.targets[edge]
            if _is_inside(work, target) and marks[target] & SEEN == 0:
                marks[target] |= SEEN
                work.low[target], work.edge[target], stack[count] = state, edge, target
                count += 1
    for at in range(count):
        marks[stack[at]] = marks[stack[at]] - SEEN | CANDIDATE * (kind == NO_GOAL)
    return found


def _is_goal(graph: Edges, work: Work, state: int, kind: int, goal: int) -> int:
    """Test for the goal of a route, and set `last_edge` to the edge to take from there, or to -1."""
    work.last_edge, is_enabled = -1, 0
    if kind == TO_AN_END:
        return (work.marks[state] & FAIR != 0) | (graph.starts[state] == graph.starts[state + 1])
    if kind == TO_A_STATE:
        return state == goal
    for edge in range(graph.starts[state], graph.starts[state + 1]):
        if (kind == TO_A_MOVE and graph.moves[edge] == goal) or (
            kind == INTO_A_STATE and graph.targets[edge] == goal
        ):
            is_enabled = 1
            if _is_inside(work, graph.targets[edge]):
                work.last_edge = edge
                return 1
    if kind == TO_A_MOVE and not is_enabled:
        return work.fairness[goal] == WEAK
    return 0


def refine(graph: Edges, work: Work) -> int:
    """Run Tarjan's algorithm once over the candidates. Give how many of them are left."""
    for state in range(graph.end):
        work.index[state] = 0
        if work.marks[state] & FAIR == 0:
            work.components[state] = 0
    left = 0
    for root in range(graph.end):
        if work.marks[root] & CANDIDATE and work.index[root] == 0:
            left += _explore(graph, work, root)
    return left


def _explore(graph: Edges, work: Work, root: int) -> int:
    index, low, stack, path = work.index, work.low, work.stack, work.path
    left, height, depth, visited, entered = 0, 0, 0, 0, root
    while entered >= 0 or depth > 0:
        if entered >= 0:
            visited += 1
            index[entered], low[entered], stack[height] = visited, visited, entered
            path[depth], work.edge[depth] = entered, graph.starts[entered]
            height, depth, entered = height + 1, depth + 1, -1
        state, edge = path[depth - 1], work.edge[depth - 1]
        if edge < graph.starts[state + 1]:
            work.edge[depth - 1], target = edge + 1, graph.targets[edge]
            if target != NOWHERE and work.marks[target] & CANDIDATE and work.components[target] == 0:
                if index[target] == 0:
                    entered = target
                else:
                    low[state] = min(low[state], index[target])
            continue
        depth -= 1
        if low[state] < index[state]:
            low[path[depth - 1]] = min(low[path[depth - 1]], low[state])
            continue
        top = height
        work.last_component += 1
        while work.components[state] == 0:
            height -= 1
            work.components[stack[height]] = work.last_component
        left += _classify(graph, work, stack + height, top - height)
    return left


def _classify(graph: Edges, work: Work, members: Numbers, size: int) -> int:
    """Mark the last component as fair, or drop what no fair cycle can pass. Give how much is undecided."""
    component, may_be_fair, left = work.last_component, 0, size
    for at in range(size):
        for edge in range(graph.starts[members[at]], graph.starts[members[at] + 1]):
            move, target = graph.moves[edge], graph.targets[edge]
            if target != NOWHERE and work.components[target] == component:
                work.taken_in[move], may_be_fair = component, 1
            # A move that chooses has several edges, one after the other.
            if edge == graph.starts[members[at]] or graph.moves[edge - 1] != move:
                work.enablers[move] = 1 + work.enablers[move] * (work.enabled_in[move] == component)
            work.enabled_in[move] = component
    for at in range(size * may_be_fair):
        for edge in range(graph.starts[members[at]], graph.starts[members[at] + 1]):
            move = graph.moves[edge]
            if work.fairness[move] and work.taken_in[move] != component:
                may_be_fair &= work.enablers[move] < size
                if work.fairness[move] == STRONG and work.marks[members[at]] & CANDIDATE:
                    work.marks[members[at]] -= CANDIDATE
                    left -= 1
    if may_be_fair and left < size:
        return left
    for at in range(size):
        work.marks[members[at]] = work.marks[members[at]] & ANY + UNMET | FAIR * may_be_fair
    return 0
