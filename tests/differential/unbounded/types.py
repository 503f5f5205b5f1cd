"""The types of the random programs, each a tuple of a name and its arguments, and small values of them."""

from functools import cache

KEYS = {
    "int",
    "str",
    "optional",
    "pair",
    "bool",
    "Point",
    "Span",
    "Color",
    "tree",
    "link",
    "frozenset[int]",
    "tuple[int]",
}
_ANNOTATIONS = {
    "optional": "int | None",
    "pair": "tuple[int, int]",
    "tree": "Node | None",
    "link": "Link | None",
    "counter": "Counter",
}


@cache
def parsed(text):
    name, _, inside = text.removesuffix("]").partition("[")
    return (
        name,
        *map(parsed, inside.split(",", 1) if name in ("dict", "Map", "maps") else filter(None, [inside])),
    )


def annotation(kind):
    name, *parts = kind
    inside = ", ".join([*map(annotation, parts), *["..."] * (name == "tuple")])
    return _ANNOTATIONS.get(name, name) + f"[{inside}]" * bool(parts)


def literal(kind, random, depth=0, *, is_empty=False):
    """The text of a value. Few values occur, so that they often meet."""
    name, *parts = kind

    def inner(each):
        return literal(parsed(each) if isinstance(each, str) else each, random, depth + 1)

    count = 0 if is_empty else random.choice([0, 1, 1, 2] if depth else [0, 1, 2, 2, 3, 3, 4])
    match name:
        case "int" | "Item":
            return str(random.choice([0, 0, 1, 1, 2, 2, 3, -1, -2, 4]))
        case "bool":
            return random.choice(["False", "True"])
        case "str":
            letters = random.choice(["aaaabbb\U0001f600", "aaaabbb\U0001f600", "aab  AZ1\n", "aA ß\u2003²"])
            return repr("".join(random.choices(letters, k=count)))
        case "optional":
            return "None" if random.random() < 0.3 else inner("int")
        case "pair":
            return f"({inner('int')}, {inner('int')})"
        case "Color":
            return f"Color.{random.choice(['RED', 'GREEN', 'BLUE'])}"
        case "Point":
            return f"Point({inner('int')}, {inner('str')})"
        case "Span":
            return f"Span({random.randint(-1, 1)}, {random.randint(1, 2)})"
        case "Box":
            return f"Box({inner('list[int]')}, {inner('int')})"
        case "Rose":
            return f"Rose({inner('int')}, {inner('tuple[Rose]') if depth < 2 else '()'})"
        case "link":
            return "None" if random.random() < 0.2 + 0.3 * depth else f"Link({inner('int')}, {inner('link')})"
        case "counter" if random.random() < 0.5:
            return f"Counter({inner(('dict', parts[0], ('int',)))})"
        case "tree":
            is_leaf = random.random() < 0.2 + 0.3 * depth
            return "None" if is_leaf else f"Node({inner('tree')}, {inner('int')}, {inner('tree')})"
    items = ", ".join(": ".join(map(inner, parts)) for _ in range(count))
    match name:
        case "list":
            return f"[{items}]"
        case "tuple":
            return f"({items}{',' * (count == 1)})"
        case "dict":
            return f"{{{items}}}"
        case "Map":
            return f"Map({{{items}}})"
    return f"{'Counter' if name == 'counter' else name}([{items}])"
