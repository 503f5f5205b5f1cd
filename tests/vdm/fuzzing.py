"""Seeded VDM-SL: expressions whose values are known, and damaged specs. python -m tests.vdm.fuzzing COUNT"""

import math
import random
import re
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from ruleproof.language.errors import RuleproofError
from ruleproof.vdm.translation import translate
from tests.vdm.conftest import answers

TOUR = Path(__file__).with_name("tour.vdmsl")
ATOM, PREFIX, PRODUCT, SUM, RELATION, NOT, AND, OR, IMPLIES, OPEN = range(10)


def _part(items, first):
    return [each for at, each in enumerate(items, 1) if first <= at <= 2]


def _at(items, index):
    return dict(enumerate(items, 1))[index]


# A result's sort, the text, its level, each operand's sort and loosest level, and the manual's meaning.
FORMS = [
    ("int", "{} + {}", SUM, [("int", SUM), ("int", PRODUCT)], lambda a, b: a() + b()),
    ("int", "{} - {}", SUM, [("int", SUM), ("int", PRODUCT)], lambda a, b: a() - b()),
    ("int", "{} * {}", PRODUCT, [("int", PRODUCT), ("int", PREFIX)], lambda a, b: a() * b()),
    ("int", "{} div {}", PRODUCT, [("int", PRODUCT), ("int", PREFIX)], lambda a, b: int(Fraction(a(), b()))),
    ("int", "{} rem {}", PRODUCT, [("int", PRODUCT), ("int", PREFIX)], lambda a, b: int(math.fmod(a(), b()))),
    ("int", "{} mod {}", PRODUCT, [("int", PRODUCT), ("int", PREFIX)], lambda a, b: a() % b()),
    ("int", "floor ({} / {})", PREFIX, [("int", PRODUCT), ("int", PREFIX)], lambda a, b: a() // b()),
    ("int", "- {}", PREFIX, [("int", PREFIX)], lambda a: -a()),
    ("int", "abs {}", PREFIX, [("int", PREFIX)], lambda a: abs(a())),
    ("int", "card {}", PREFIX, [("set", PREFIX)], lambda a: len(a())),
    ("int", "hd {}", PREFIX, [("seq", PREFIX)], lambda a: _at(a(), 1)),
    ("int", "{}({})", ATOM, [("seq", ATOM), ("int", OPEN)], lambda a, b: _at(a(), b())),
    ("int", "if {} then {} else {}", OPEN, [("bool", OPEN), *[("int", OPEN)] * 2],
        lambda c, a, b: a() if c() else b()),
    ("int", "let v = {} in v * v", OPEN, [("int", OPEN)], lambda a: a() ** 2),
    ("int", "cases {}: [v] ^ - -> v, others -> {} end", ATOM, [("seq", OPEN), ("int", OPEN)],
        lambda a, b: a()[0] if a() else b()),
    ("bool", "{} < {}", RELATION, [("int", SUM)] * 2, lambda a, b: a() < b()),
    ("bool", "{} = {}", RELATION, [("seq", SUM)] * 2, lambda a, b: a() == b()),
    ("bool", "{} <> {}", RELATION, [("bool", SUM)] * 2, lambda a, b: a() != b()),
    ("bool", "{} in set {}", RELATION, [("int", SUM), ("set", SUM)], lambda a, b: a() in b()),
    ("bool", "{} psubset {}", RELATION, [("set", SUM)] * 2, lambda a, b: a() < b()),
    ("bool", "not {}", NOT, [("bool", NOT)], lambda a: not a()),
    ("bool", "{} and {}", AND, [("bool", AND)] * 2, lambda a, b: a() and b()),
    ("bool", "{} or {}", OR, [("bool", OR)] * 2, lambda a, b: a() or b()),
    ("bool", "{} => {}", IMPLIES, [("bool", OR), ("bool", IMPLIES)], lambda a, b: not a() or b()),
    ("bool", "forall v in set {} & v > 0", OPEN, [("set", OPEN)], lambda a: all(v > 0 for v in a())),
    ("set", "{} union {}", SUM, [("set", SUM), ("set", PRODUCT)], lambda a, b: a() | b()),
    ("set", "{} \\ {}", SUM, [("set", SUM), ("set", PRODUCT)], lambda a, b: a() - b()),
    ("set", "{} inter {}", PRODUCT, [("set", PRODUCT), ("set", PREFIX)], lambda a, b: a() & b()),
    ("set", "elems {}", PREFIX, [("seq", PREFIX)], lambda a: set(a())),
    ("set", "inds {}", PREFIX, [("seq", PREFIX)], lambda a: set(range(1, len(a()) + 1))),
    ("seq", "[{}, {}]", ATOM, [("int", OPEN)] * 2, lambda a, b: [a(), b()]),
    ("seq", "{} ^ {}", SUM, [("seq", SUM), ("seq", PRODUCT)], lambda a, b: a() + b()),
    ("seq", "tl {}", PREFIX, [("seq", PREFIX)], lambda a: _at([a()[1:]], min(len(a()), 1))),
    ("seq", "reverse {}", PREFIX, [("seq", PREFIX)], lambda a: a()[::-1]),
    ("seq", "[-v | v in set {}]", ATOM, [("set", OPEN)], lambda a: [-v for v in sorted(a())]),
    ("seq", "{}({}, ..., 2)", ATOM, [("seq", ATOM), ("int", OPEN)], lambda a, b: _part(a(), b())),
]  # fmt: skip
LEAVES = {
    "int": [0, 1, 2, 3, 7],
    "bool": [True, False],
    "set": [{1}, {1, 2}, {0, 3}],
    "seq": [[], [1], [3, 1, 2]],
}


def written(value):
    if isinstance(value, set):
        return "{" + ", ".join(map(str, sorted(value))) + "}"
    return str(value).lower()


def expression(chance, sort, depth, loosest=OPEN):
    """Its text, with only the brackets that the manual's precedence needs, and a function for its value."""
    if depth == 0 or chance.random() < 0.1:
        value = chance.choice(LEAVES[sort])
        return written(value), lambda: value
    _, text, level, operands, meaning = chance.choice([form for form in FORMS if form[0] == sort])
    texts, values = zip(*(expression(chance, kind, depth - 1, most) for kind, most in operands), strict=True)
    return ("({})" if level > loosest else "{}").format(text.format(*texts)), lambda: meaning(*values)


def wrong_values(seed, count, folder):
    chance = random.Random(seed)
    cases = [expression(chance, chance.choice(list(LEAVES)), 4) for _ in range(count)]
    (file := folder / "empty.vdmsl").write_text("values")
    for (text, value), answer in zip(cases, answers(file, [text for text, _ in cases]), strict=True):
        try:
            wanted = written(value())
        except (ArithmeticError, LookupError, ValueError):
            wanted = "error:"
        if not (answer == wanted or (answer.startswith(wanted) and wanted == "error:")):
            yield text, wanted, answer


def damaged(seed):
    """A few definitions of the tour, with some of their words dropped, doubled, swapped or replaced."""
    chance, text = random.Random(seed), TOUR.read_text()
    head, _, rest = text.partition("functions\n  twice")
    definitions, _, tail = f"twice{rest}".partition("end Tour")
    functions, operations = (each.split(";\n\n") for each in definitions.split("operations\n"))
    chosen = f"functions {functions[0]}; {chance.choice(functions[1:])}"
    chosen += f" operations {operations[0]}; {chance.choice(operations[1:])}"
    parts = [re.findall(r"\w+|\s+|[^\w\s]+", each) for each in (head, chosen, f" end Tour{tail}")]
    words = parts[chance.choice([0, 1, 1, 1, 2])]
    for _ in range(chance.choice([1, 1, 2])):
        at = chance.choice([at for at, word in enumerate(words) if word.strip()])
        alike = [
            each for each in parts[0] + parts[1] if each.strip() and each.isalnum() == words[at].isalnum()
        ]
        words[at] = chance.choice(
            ["", f"{words[at]} {words[at]}", *chance.sample(alike, 6), chr(chance.randrange(300))]
        )
    return "".join(word for part in parts for word in part)


def outcome(seed):
    """Anything but a translation, or a refusal that names a place, raises."""
    try:
        translate({"damaged.vdmsl": damaged(seed).encode()})
    except RuleproofError as error:
        assert re.match(r"damaged\.vdmsl:\d+:\d+: \S", str(error)), (seed, error)
        return "syntax" if "syntax" in str(error) else "meaning"
    return "translated"


if __name__ == "__main__":
    total = int(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        wrong = list(wrong_values(total, total, Path(scratch)))
    outcomes = [outcome(seed) for seed in range(total)]
    print({each: outcomes.count(each) for each in set(outcomes)}, *wrong, sep="\n")
    sys.exit(bool(wrong))
