"""Machines to check logs against, and a way to do so in this process."""

import json

from ruleproof.driver.conforming.running import Request, conformance
from ruleproof.project.loading.targets import resolve

POST = """
    class Color(Enum):
        RED = 1
        DARK_BLUE = "navy"

    @dataclass(frozen=True)
    class Ask:
        sender: Tiny
        stamp: int

    @dataclass(frozen=True)
    class Ack:
        pass

    @dataclass(frozen=True)
    class Desk:
        clock: int = 0
        color: Color | None = None

    @dataclass(frozen=True)
    class Post:
        desks: dict[Tiny, Desk]
        net: frozenset[Ask | Ack] = frozenset()
        routes: Map[tuple[Tiny, Tiny], tuple[str, ...]] = Map()

    def ask(s: Post, at: Tiny, stamp: int) -> Post:
        return replace(s, net=s.net | {Ask(at, stamp)})

    @require(lambda s, m: m in s.net)
    def take_in(s: Post, m: Ask | Ack) -> tuple[Post, int]:
        if isinstance(m, Ack):
            return replace(s, net=s.net - {m}), 0
        desks = s.desks | {m.sender: replace(s.desks[m.sender], clock=m.stamp)}
        return replace(s, desks=desks, net=s.net - {m} | {Ack()}), m.stamp

    @require(lambda s, at: s.desks[at].color is None)
    def paint(s: Post, at: Tiny, color: Color) -> Post:
        return replace(s, desks=s.desks | {at: replace(s.desks[at], color=color)})

    def route(s: Post, word: str) -> Post:
        return replace(s, routes=s.routes | {(0, 1): (*s.routes.get((0, 1), ()), word)})

    def is_quiet(s: Post) -> bool:
        return not (s.routes and Ack() in s.net and s.desks[1].color is Color.RED)

    post = Machine(
        initial=Post({at: Desk() for at in range(3)}),
        operations=[ask, take_in, paint, route],
        invariants=[is_quiet],
    )
"""

DICE = """
    @dataclass(frozen=True)
    class Dice:
        hidden: Digit = 0
        shown: Digit = 0

    def roll(s: Dice, most: Tiny) -> Dice:
        return replace(s, hidden=(s.hidden + choose(range(most + 1))) % 5)

    @require(lambda s: s.hidden != s.shown)
    def reveal(s: Dice) -> Dice:
        return replace(s, shown=s.hidden)

    def is_low(s: Dice) -> bool:
        return s.hidden != 4

    dice = Machine(initial=[Dice(), Dice(1, 1)], operations=[roll, reveal], invariants=[is_low])
"""


def checked(spec, log, most_states=1000, ignored=()):
    text = log if isinstance(log, str) else "\n".join(map(json.dumps, log))
    return conformance(Request(resolve(str(spec)), {}, "log", text, most_states, 60, ignored))
