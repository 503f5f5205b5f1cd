"""Seeded random machines, as tables and as the text of a spec. A state is a small number."""

from typing import NamedTuple

_HEADER = """\
from typing import Annotated
from annotated_types import Interval
from icontract import require
from ruleproof import *
"""


class Operation(NamedTuple):
    name: str
    fairness: str | None
    outcomes: tuple
    """`outcomes[state][argument]` has the states to choose from, and is empty where the call is disabled."""
    is_drawn: bool = False
    """Its argument is any integer, and the precondition lists those that the state allows."""


class Table(NamedTuple):
    size: int
    initials: list
    operations: list

    def calls(self, state):
        """Map each enabled call to its outcomes. A call is an operation's position with an argument."""
        return {
            (at, argument): outcomes
            for at, operation in enumerate(self.operations)
            for argument, outcomes in enumerate(operation.outcomes[state])
            if outcomes
        }

    def fairness(self, call):
        return self.operations[call[0]].fairness

    def text(self, definitions="", **further):
        """Write the machine `m`, with further keywords given as text, after the definitions that they use."""

        def listed(*kinds):
            return f"[{', '.join(each.name for each in self.operations if each.fairness in kinds)}]"

        keywords = {
            "initial": self.initials,
            "operations": listed(None, "weak", "strong"),
            "fair": listed("weak"),
            "strongly_fair": listed("strong"),
            "final": "lambda s: True",
            **further,
        }
        return "".join(
            [
                _HEADER,
                f"State = Annotated[int, Interval(ge=0, lt={self.size})]\n",
                *map(_definition, self.operations),
                definitions,
                "m = Machine(\n",
                *(f"    {name}={value},\n" for name, value in keywords.items()),
                ")\n",
            ]
        )


def _definition(operation):
    name, _, outcomes, is_drawn = operation
    width, table = len(outcomes[0]), name.upper()
    typed, names, index = "", "s", "[s][0]"
    if width > 1:
        typed, names, index = f", a: Annotated[int, Interval(ge=0, lt={width})]", "s, a", "[s][a]"
    first, last = (
        tuple(tuple(each[at] if each else -1 for each in row) for row in outcomes) for at in (0, -1)
    )
    condition = f"{table}{index} >= 0"
    # The first is listed again at the end, and is still one call.
    allowed = ([at for at, each in enumerate(row) if each] for row in outcomes)
    offers = tuple((*each, *each[:1]) for each in allowed)
    if is_drawn and width > 1:
        typed, condition = ", a: int", f"a in {offers}[s]"
    result = f"{table}{index}" if first == last else f"choose(({table}{index}, OTHER_{table}{index}))"
    return (
        f"{table} = {first}\nOTHER_{table} = {last}\n"
        f"@require(lambda {names}: {condition})\n"
        f"def {name}(s: State{typed}) -> State: return {result}\n"
    )


def random_table(random):
    size, density = random.randint(2, 7), random.choice([0.35, 0.5, 0.8])

    def operation(name):
        width, choices = random.choice([1, 1, 2, 3]), random.choice([0, 0, 0.4])

        def outcomes():
            if random.random() > density / width**0.5:
                return ()
            return tuple(random.sample(range(size), 1 + (random.random() < choices)))

        rows = tuple(tuple(outcomes() for _ in range(width)) for _ in range(size))
        fairness = random.choice([None, "weak", "weak", "strong", "strong"])
        return Operation(name, fairness, rows, random.random() < 0.3)

    operations = [operation(f"move{at}") for at in range(random.randint(2, 4))]
    return Table(size, random.sample(range(size), random.choice([1, 1, 2])), operations)
