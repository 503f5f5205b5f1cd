"""Fair accepting cycles, and routes, in the product of a machine's graph with an automaton.

A node is a state of the machine, with the state that the automaton is in once it has read it. The product's
edges are never stored. A strongly connected component holds a fair accepting cycle if it postpones no `until`
on all its edges, and takes each fair move that it would otherwise keep waiting. One that never takes a weakly
fair move, enabled in all its nodes, has none. Where it never takes a strongly fair move, the nodes that
enable it are dropped and the rest is examined again (Emerson and Lei). A move is enabled where the machine
has an edge for it, whether or not the product can follow that edge.
"""

from __future__ import annotations

from ruleproof.engines.explore.kernels.edges import NOWHERE, Edges
from ruleproof.engines.explore.kernels.intrinsics import is_set
from ruleproof.engines.explore.kernels.memory import Bytes, Numbers, Signed, Struct, Words

WEAK, STRONG = 1, 2
CANDIDATE, FAIR, SEEN, OPEN, LOWERED = 1, 2, 4, 8, 16
"""These are the bits of a node's marks. A run that breaks the formula can stay in the `FAIR` nodes."""

NO_GOAL, TO_AN_END, INTO_A_NODE, TO_A_MOVE, TO_PROGRESS = range(5)
"""The last three keep to their source's component. They end with an edge, unless they excuse a move."""

_HALF = 32


class Fairness(Struct):
    slots: Numbers
    """The fair moves are numbered from 1, and the others have 0. The arrays below are indexed by slot."""
    count: int
    kinds: Bytes
    clock: int
    """This goes up with each component and each of its nodes, so the next two arrays never need clearing."""
    taken_at: Words
    enabled_at: Words
    enablers: Words


class Product(Struct):
    """Node `state * width + phase` pairs a state of the machine with the automaton's state `phase`."""

    width: int
    letters: Numbers
    """This array is indexed by the machine's state."""
    alphabet: int
    rows: Words
    """The transitions of row `phase * alphabet + letter` are those from `rows[row]` up to `rows[row + 1]`."""
    phases: Words
    postponed: Words
    accepts_end: Bytes
    can_recur: Bytes
    marks: Bytes
    """This array and the next three have an item for each node."""
    ranks: Numbers
    """The earliest visit that an `OPEN` node is known to reach. After that, a name for its component."""
    stack: Numbers
    trail: Words
    """`refine` keeps here where to go on at each depth. `route` keeps each node's parent, and above that
    which of the parent's edges led to it."""
    found: int
    """This counts the `FAIR` nodes."""
    last_edge: int
    last_node: int
    is_late: Words
    """Once this flag is set, the kernels return early, and what they give means nothing."""


def list_moves(graph: Edges, slots: Numbers, moves: Numbers) -> int:
    """List the moves that occur on edges, each once, and give how many there are."""
    count = 0
    for edge in range(graph.starts[graph.end]):
        if slots[graph.moves[edge]] == 0:
            slots[graph.moves[edge]], moves[count] = 1, graph.moves[edge]
            count += 1
    return count


def split_letters(states: int, letters: Numbers, values: Signed, renamed: Numbers) -> int:
    """Tell apart the states of each letter by one more predicate, and give how many letters there are then.

    `renamed[2 * letter + truth]` becomes the new letter plus 1.
    """
    count = 0
    for state in range(states):
        key = 2 * letters[state] + (values[state] != 0)
        if renamed[key] == 0:
            count += 1
            renamed[key] = count
        letters[state] = renamed[key] - 1
    return count


def seed(product: Product, starts: int) -> int:
    """Stack the nodes in which a run can start, and give how many there are."""
    count = 0
    for state in range(starts):
        row = product.width * product.alphabet + product.letters[state]
        for way in range(product.rows[row], product.rows[row + 1]):
            product.stack[count] = state * product.width + product.phases[way]
            count += 1
    return count


def route(graph: Edges, product: Product, fairness: Fairness, sources: int, kind: int, goal: int) -> int:
    """Search breadth first from the stacked sources, and give the nearest node that meets the goal, or -1.

    With `NO_GOAL`, the nodes that are reached are marked as candidates for a cycle, or as the ends of runs.
    """
    stack, marks, width, rows, letters = (
        product.stack, product.marks, product.width, product.rows, product.letters,
    )  # fmt: skip
    head, count, found, component = 0, sources, -1, product.ranks[stack[0]]
    product.last_edge = -1
    for at in range(sources):
        marks[stack[at]] |= SEEN
        product.trail[stack[at]] = -1
    while head < count and found < 0 and not is_set(product.is_late):
        node = stack[head]
        state, phase = node // width, node % width
        first, end, base = graph.starts[state], graph.starts[state + 1], phase * product.alphabet
        head += 1
        if kind == NO_GOAL and first < end:
            marks[node] |= CANDIDATE * product.can_recur[phase]
        elif kind == NO_GOAL and product.accepts_end[base + letters[state]]:
            marks[node] |= FAIR
            product.found += 1
        if (kind == TO_AN_END and marks[node] & FAIR) or (
            kind == TO_A_MOVE and _is_excused(graph, fairness, state, goal)
        ):
            found = node
            break
        for edge in range(first, end):
            if (target := graph.targets[edge]) == NOWHERE:
                continue
            for way in range(rows[base + letters[target]], rows[base + letters[target] + 1]):
                after = target * width + product.phases[way]
                if kind > TO_AN_END:
                    if marks[after] & FAIR == 0 or product.ranks[after] != component:
                        continue
                    if found < 0 and _is_goal(kind, goal, after, graph.moves[edge], product.postponed[way]):
                        found, product.last_edge, product.last_node = node, edge, after
                if marks[after] & SEEN == 0:
                    marks[after] |= SEEN
                    stack[count] = after
                    count += 1
                    if kind != NO_GOAL:
                        product.trail[after] = edge - first << _HALF | node
    for at in range(count):
        marks[stack[at]] -= SEEN
    return found


def _is_excused(graph: Edges, fairness: Fairness, state: int, move: int) -> int:
    """Whether the move is weakly fair, and disabled in the state."""
    for edge in range(graph.starts[state], graph.starts[state + 1]):
        if graph.moves[edge] == move:
            return 0
    return fairness.kinds[fairness.slots[move]] == WEAK


def _is_goal(kind: int, goal: int, target: int, move: int, postponed: int) -> int:
    if kind == INTO_A_NODE:
        return target == goal
    if kind == TO_A_MOVE:
        return move == goal
    return postponed & goal != goal


def refine(graph: Edges, product: Product, fairness: Fairness) -> int:
    """Split the candidates into components once. Give how many of them are left."""
    nodes, left = graph.end * product.width, 0
    for node in range(nodes):
        if product.marks[node] & CANDIDATE:
            product.ranks[node] = 0
    for root in range(nodes):
        if product.marks[root] & CANDIDATE and product.ranks[root] == 0 and not is_set(product.is_late):
            left += _explore(graph, product, fairness, root)
    return left


def _explore(graph: Edges, product: Product, fairness: Fairness, root: int) -> int:
    """Tarjan's algorithm, in Pearce's form that has one number for each node.

    The path grows from the bottom of the stack, and the nodes that wait for their component from its top.
    """
    marks, ranks, stack = product.marks, product.ranks, product.stack
    nodes = graph.end * product.width
    left, top, depth, visited, entered = 0, nodes, 0, 0, root
    while (entered >= 0 or depth > 0) and not is_set(product.is_late):
        if entered >= 0:
            visited += 1
            ranks[entered], stack[depth], product.trail[depth] = visited, entered, 0
            marks[entered] |= OPEN
            depth += 1
        node = stack[depth - 1]
        if (entered := _next_unvisited(graph, product, node, product.trail + (depth - 1))) >= 0:
            continue
        depth, top, end = depth - 1, top - 1, top
        stack[top] = node
        if marks[node] & LOWERED == 0:
            while end < nodes and ranks[stack[end]] >= ranks[node]:
                end += 1
            left += _classify(graph, product, fairness, stack + top, end - top)
            top = end
    return left


def _next_unvisited(graph: Edges, product: Product, node: int, cursor: Words) -> int:
    """Go on through the node's edges, lowering its rank. The cursor stays at the edge to the node given."""
    marks, ranks, rows, width = product.marks, product.ranks, product.rows, product.width
    state, base, skipped = node // width, node % width * product.alphabet, cursor[0] % (1 << _HALF)
    first = graph.starts[state]
    for edge in range(first + (cursor[0] >> _HALF), graph.starts[state + 1]):
        if (target := graph.targets[edge]) == NOWHERE:
            continue
        row = base + product.letters[target]
        for way in range(rows[row] + skipped, rows[row + 1]):
            after = target * width + product.phases[way]
            if marks[after] & OPEN:
                if ranks[after] < ranks[node]:
                    ranks[node] = ranks[after]
                    marks[node] |= LOWERED
            elif marks[after] & CANDIDATE and ranks[after] == 0:
                cursor[0] = edge - first << _HALF | way - rows[row]
                return after
        skipped = 0
    return -1


def _classify(graph: Edges, product: Product, fairness: Fairness, members: Numbers, size: int) -> int:
    """Mark a component as fair, or drop what no fair cycle can pass. Give how much is undecided."""
    fairness.clock += 1
    left = 0
    if _is_accepting(graph, product, fairness, members, size):
        left = _drop_unfair(graph, product, fairness, members, size)
    kept = CANDIDATE * (left > 0) * (left < size)
    for at in range(size):
        product.marks[members[at]] = product.marks[members[at]] & kept | FAIR * (left == size)
        product.ranks[members[at]] = members[0] + 1
    product.found += size * (left == size)
    return left * (left < size)


def _is_accepting(graph: Edges, product: Product, fairness: Fairness, members: Numbers, size: int) -> int:
    """Also note the moves that the component takes. An edge from it to an `OPEN` node stays inside it."""
    width, rows, postponed = product.width, product.rows, -1
    for at in range(size):
        state, base = members[at] // width, members[at] % width * product.alphabet
        for edge in range(graph.starts[state], graph.starts[state + 1]):
            if (target := graph.targets[edge]) == NOWHERE:
                continue
            for way in range(rows[base + product.letters[target]], rows[base + product.letters[target] + 1]):
                if product.marks[target * width + product.phases[way]] & OPEN:
                    postponed &= product.postponed[way]
                    fairness.taken_at[fairness.slots[graph.moves[edge]]] = fairness.clock
    return postponed == 0


def _drop_unfair(graph: Edges, product: Product, fairness: Fairness, members: Numbers, size: int) -> int:
    """Give how many nodes of the component a fair cycle may still pass."""
    since, left = fairness.clock, size
    for at in range(size * (fairness.count > 0)):
        fairness.clock += 1
        state = members[at] // product.width
        for edge in range(graph.starts[state], graph.starts[state + 1]):
            slot = fairness.slots[graph.moves[edge]]
            # A move that chooses has several edges, and is counted once.
            if slot == 0 or fairness.taken_at[slot] == since or fairness.enabled_at[slot] == fairness.clock:
                continue
            fairness.enablers[slot] = 1 + fairness.enablers[slot] * (fairness.enabled_at[slot] > since)
            fairness.enabled_at[slot] = fairness.clock
            if fairness.enablers[slot] == size:
                return 0
            if fairness.kinds[slot] == STRONG and product.marks[members[at]] & CANDIDATE:
                product.marks[members[at]] -= CANDIDATE
                left -= 1
    return left


def parent_and_edge(graph: Edges, product: Product, node: int) -> tuple[int, int] | None:
    """Read in Python how the latest route came to a node. A source gives None."""
    if product.trail[node] < 0:
        return None
    offset, parent = divmod(product.trail[node], 1 << _HALF)
    return parent, graph.starts[parent // product.width] + offset
