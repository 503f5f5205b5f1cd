"""Seeded random temporal formulas. A formula is a predicate's name, or a tuple of a form and its parts."""

_FORMS = {
    "always": (1, 1), "eventually": (1, 1), "infinitely_often": (1, 2), "until": (2, 1), "leads_to": (2, 2),
    "~": (1, 0), "&": (2, 0), "|": (2, 0),
}  # fmt: skip
"""Each form has so many parts, and doubles the naive checker's work so many times."""

_MOST_COST = 6


def random_predicates(random, size):
    """Map each name to the states where it is true: one set, or one for each value of its parameter."""

    def states():
        share = random.choice([0.3, 0.5, 0.8])
        return tuple(state for state in range(size) if random.random() < share)

    return {"p": [states()], "q": [states()], "r": [states()], "each": [states(), states()]}


def definitions(predicates):
    return "".join(
        f"def {name}(s: State) -> bool: return s in {sets[0]}\n"
        if len(sets) == 1
        else f"def {name}(s: State, side: bool) -> bool: return s in ({sets[1]} if side else {sets[0]})\n"
        for name, sets in predicates.items()
    )


def random_formula(random):
    def formula(depth):
        form = random.choice(list(_FORMS))
        parts = [part(depth - 1) for _ in range(_FORMS[form][0])]
        # Python has no `~`, `&` or `|` of plain functions.
        is_plain = form in "~&|" and all(isinstance(each, str) for each in parts)
        return formula(depth) if is_plain else (form, *parts)

    def part(depth):
        if depth and random.random() < 0.7:
            return formula(depth)
        return random.choice(["p", "p", "q", "q", "r", "r", "each"])

    while True:
        found = formula(random.choice([1, 2, 2, 3, 3, 4]))
        is_invariant = found[0] == "always" and isinstance(found[1], str)
        if _cost(found) <= _MOST_COST and not is_invariant:
            return found


def _cost(formula):
    return 0 if isinstance(formula, str) else _FORMS[formula[0]][1] + sum(map(_cost, formula[1:]))


def written(formula):
    if isinstance(formula, str):
        return formula
    form, parts = formula[0], list(map(written, formula[1:]))
    return f"({f' {form} '.join(parts)})" if form in "&|" else f"{form}({', '.join(parts)})"
