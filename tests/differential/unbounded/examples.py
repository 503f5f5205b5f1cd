"""Small calls that between them use every axiom. On each line are the parameters, and what is returned."""

import inspect
import re
from contextlib import contextmanager

from ruleproof.budget import Budget
from ruleproof.driver.auditing.any_size import run_of
from ruleproof.engines.prove.any_size import ANY_SIZE
from ruleproof.engines.prove.functions import Callees
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.obligations.cases import Case
from tests.differential.unbounded.compare import loaded
from tests.differential.unbounded.programs import Function

EXAMPLES = """
xs: list[int] = [3, -1, 2] -> sum(xs), sum(xs[1:]), sum(x for i, x in enumerate(xs) if i < 2)
xs: list[int] = [3, 1], ys: list[int] = [3, 2] -> sum(xs) < sum(ys)
xs: list[int] = [3, 1, 3], y: int = 3 -> xs.count(y), y in xs, y + 1 in xs
xs: list[int] = [2, 1, 1] -> min(xs)
xs: list[int] = [2, 1, 1] -> sorted(xs)
xs: list[int] = [2, 1], n: int = 2 -> sum(sorted(xs)[:n])
xs: list[int] = [2, -1, 1] -> [x for x in xs if x > 0]
xs: list[int] = [2, 2] -> set(xs), len(set(xs))
xs: list[int] = [2, 1] -> Counter(xs) == Counter(xs[::-1][:2]), len(Counter(xs)), sum(Counter(xs).values())
xs: list[int] = [1, 3] -> sum(xs) // len(xs)
xs: list[int] = [1, 3, 2] -> all(a <= b for a, b in pairwise(xs)), all(a <= b for a, b in pairwise(xs[:2]))
xs: list[int] = [2, 1], ys: list[int] = [1, 2] -> sorted(xs) == ys
a: str = "a", b: str = "b", c: str = "ba" -> a < b, b < c
n: int = -10 -> str(n), int(str(n))
texts: tuple[str, ...] = ("b", "a") -> min(texts)
n: int = 3, m: int = 3 -> any(i >= m for i in range(n))
a: frozenset[int] = frozenset({1}), b: frozenset[int] = frozenset({1}) -> a <= b, len(a), len(b)
a: frozenset[int] = frozenset({1}), b: frozenset[int] = frozenset({2}) -> len({k for k in [a | b] * len(b)})
m: Map[int, int] = Map({1: 2, 2: -3}) -> sum(m.values())
xs: list[int] = [3, -1], q: Fraction = Fraction(1, 2) -> sum(q if x > 0 else x for x in xs)
a: tuple[Char, ...] = (Char(1),), b: tuple[Char, ...] = (Char(2),) -> a == b, a[0] == b[0], len({a, b})
m: Map[int, Node] = Map({1: Node(None, 2, None)}) -> m[1].key
texts: frozenset[str] = frozenset({"a", "ab"}), text: str = "ba" -> text[1] in texts, text[::-1] in texts
texts: frozenset[str] = frozenset({"a"}) -> all(len(t) == 1 for t in texts)
tree: Node = Node(None, 1, Node(None, 2, None)) -> tree.right == tree, size(Node(tree, 5, None))
rose: Rose = Rose(1, (Rose(2, ()),)) -> rose.children[0].key
""".strip().splitlines()


def _function(number, line):
    """Inputs of one name are one variable, so each example gets names of its own."""
    for name in re.findall(r"(?:^|, )([a-z]+): ", line.split(" -> ")[0]):
        line = re.sub(rf"\b{name}\b", f"{name}{number}", line)
    parameters, result = line.split(" -> ")
    return Function(name := f"example_{number}", text=f"def {name}({parameters}):\n    return {result}\n")


@contextmanager
def claims():
    functions = [_function(*each) for each in enumerate(EXAMPLES)]
    with loaded(functions) as names:
        yield [FunctionClaim(each.name, names[each.name]) for each in functions]


def evaluated(claim):
    """The example's obligation, and its run in CPython."""
    arguments = {name: each.default for name, each in inspect.signature(claim.function).parameters.items()}
    obligations = Callees().proof_of(claim, Budget()).apart(ANY_SIZE, Budget())
    return obligations.obligation(Case(), is_inductive=True), run_of(claim, arguments, Budget())
