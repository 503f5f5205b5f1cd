"""A naive checker of temporal formulas, which shares no code and no algorithm with the toolkit's.

It pairs each state with every guess of which `until`s hold in the next state (Lichtenstein and Pnueli). It
then strikes out steps from which something that is owed can no longer happen, until none is left to strike.
"""

from itertools import product

from tests.differential.machines.reaching import closure


def _basic(formula):
    """Rewrite the formula with only `true`, `~`, `&`, `|` and `until`."""
    match formula:
        case ("eventually", goal):
            return "until", ("true",), _basic(goal)
        case ("always", goal):
            return "~", _basic(("eventually", ("~", goal)))
        case ("infinitely_often", goal):
            return _basic(("always", ("eventually", goal)))
        case ("leads_to", cause, ("until", _, _) as effect):
            return _basic(("always", ("|", ("~", cause), effect)))
        case ("leads_to", cause, effect):
            return _basic(("always", ("|", ("~", cause), ("eventually", effect))))
        case (form, *parts):
            return form, *map(_basic, parts)
    return formula


def _parts(formula):
    """List the formula's parts at every depth, the inner ones first."""
    inner = [] if isinstance(formula, str) else [each for part in formula[1:] for each in _parts(part)]
    return list(dict.fromkeys([*inner, formula]))


def _truths(parts, is_true, next_time):
    truths = {}
    for part in parts:
        match part:
            case ("until", meanwhile, goal):
                truths[part] = truths[goal] or (truths[meanwhile] and next_time[part])
            case ("~", inner):
                truths[part] = not truths[inner]
            case ("&", left, right):
                truths[part] = truths[left] and truths[right]
            case ("|", left, right):
                truths[part] = truths[left] or truths[right]
            case _:
                truths[part] = part == ("true",) or is_true(part)
    return truths


def has_counterexample(graph, fairness, formula, holds):
    """Whether a fair run through the kept states breaks the formula."""
    parts = _parts(formula := _basic(formula))
    untils = [each for each in parts if each[0] == "until"]
    truths = {
        (state, guess): _truths(
            parts, lambda name, s=state: holds(name, s), dict(zip(untils, guess, strict=True))
        )
        for state in graph.calls
        for guess in product([False, True], repeat=len(untils))
    }
    confirming = {}
    for node, found in truths.items():
        confirming.setdefault((node[0], tuple(found[each] for each in untils)), []).append(node)
    steps = {
        (state, guess): [
            (call, after)
            for call, outcomes in (graph.calls[state] or {None: [state]}).items()
            for outcome in outcomes
            for after in confirming.get((outcome, guess), ())
        ]
        for state, guess in truths
    }
    starts = [node for node, found in truths.items() if node[0] in graph.initials and not found[formula]]
    nodes = closure(starts, {node: [after for _, after in each] for node, each in steps.items()})
    calls = {call for each in graph.calls.values() for call in each if fairness(call)}
    while True:
        inside = [(node, call, after) for node in nodes for call, after in steps[node] if after in nodes]
        earlier = {}
        for node, _, after in inside:
            earlier.setdefault(after, []).append(node)
        left = {node for node, _, _ in inside}
        for each in untils:
            left &= closure((n for n in nodes if truths[n][each[2]] or not truths[n][each]), earlier)
        for call in calls:
            taking = {node for node, made, _ in inside if made == call}
            disabled = {node for node in nodes if call not in graph.calls[node[0]]}
            if fairness(call) == "weak":
                left &= closure(taking | disabled, earlier)
            else:
                left &= closure(taking, earlier) | disabled
        if left == nodes:
            return bool(nodes)
        nodes = left
