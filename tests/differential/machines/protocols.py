"""Seeded random protocols over interchangeable workers, as the text of a spec.

Each field of the state comes with guards, effects and predicates. A few of those tell the workers apart.
"""

from typing import NamedTuple

_HEADER = """\
from dataclasses import dataclass, replace
from typing import Annotated, Literal
from annotated_types import Interval
from icontract import require
from ruleproof import *
"""
_WORKERS = (
    "Annotated[int, Interval(ge=0, lt={count}), Symmetric]\nALL = tuple(range({count}))",
    "Annotated[int, Symmetric, Interval(ge=1, le={count})]\nALL = tuple(range(1, {count} + 1))",
    "Annotated[Literal[{names}], Symmetric]\nALL = ({names})",
)
_RECORDS = """
@dataclass(frozen=True)
class Note:
    sender: Worker
    log: tuple[int, ...]
@dataclass(frozen=True)
class Reply:
    sender: Worker
    to: Worker
"""


class Part(NamedTuple):
    """In the snippets `s` is the state, `w` and `v` are workers, and `m` is a message."""

    type: str
    start: str
    renamed: str
    """The field `x` under the permutation `p`."""
    guards: list
    effects: list
    predicates: list
    biased: list = ()
    """Guards that tell the workers apart."""


PARTS = {
    "phase": Part(
        "dict[Worker, int]",
        "{w: 0 for w in ALL}",
        "{p[w]: n for w, n in x.items()}",
        ["s.phase[w] < 2", "s.phase[w] == s.phase[v]", "all(s.phase[w] <= n for n in s.phase.values())"],
        ["s.phase | {w: (s.phase[w] + 1) % 3}", "{**s.phase, w: s.phase[v]}", "{u: 0 for u in ALL}"],
        ["sum(s.phase.values()) != 4", "any(s.phase[u] < 2 for u in ALL)", "len(set(s.phase.values())) < 3"],
        ["s.phase[ALL[0]] == 0", "w == max(s.phase, key=lambda u: (s.phase[u], u))"],
    ),
    "ready": Part(
        "frozenset[Worker]",
        "frozenset()",
        "frozenset(p[w] for w in x)",
        ["w in s.ready", "v not in s.ready", "len(s.ready) < 2"],
        ["s.ready | {w}", "s.ready - {w}", "s.ready ^ {w, v}", "frozenset(ALL) - s.ready"],
        ["s.ready != frozenset(ALL)", "len(s.ready) != 2"],
        ["w == min(s.ready | {w})", "ALL[-1] not in s.ready"],
    ),
    "leader": Part(
        "Worker | None",
        "None",
        "None if x is None else p[x]",
        ["s.leader is None", "s.leader == w", "s.leader != v"],
        ["w", "None", "v if s.leader == w else w"],
        ["s.leader is None"],
        ["s.leader != ALL[0]", "w <= v"],
    ),
    "queue": Part(
        "tuple[Worker, ...]",
        "()",
        "tuple(p[w] for w in x)",
        ["w not in s.queue", "s.queue and s.queue[0] == w", "len(s.queue) < 2"],
        ["(*s.queue, w)[-2:]", "s.queue[1:]", "s.queue[::-1]"],
        ["len(set(s.queue)) == len(s.queue)", "len(s.queue) < 2"],
        ["s.queue == tuple(sorted(s.queue))"],
    ),
    "waits": Part(
        "frozenset[tuple[Worker, Worker]]",
        "frozenset()",
        "frozenset((p[a], p[b]) for a, b in x)",
        ["w != v", "(v, w) not in s.waits", "len(s.waits) < 2"],
        [
            "s.waits | {(w, v)} if len(s.waits) < 3 else s.waits",
            "frozenset((a, b) for a, b in s.waits if b != w)",
        ],
        ["all((b, a) not in s.waits for a, b in s.waits)", "len(s.waits) < 3"],
        ["(ALL[0], ALL[1]) not in s.waits"],
    ),
    "net": Part(
        "frozenset[Note | Reply]",
        "frozenset()",
        "frozenset(replace(m, **{k: p[v] for k, v in vars(m).items() if k != 'log'}) for m in x)",
        ["m.sender != w", "isinstance(m, Note)", "Reply(v, w) in s.net", "Note(w, ()) not in s.net"],
        [
            "s.net | {Note(w, ())} if len(s.net) < 2 else s.net",
            "s.net | {Note(w, (len(s.net),))} if len(s.net) < 2 else s.net",
            "s.net - {m} | {Reply(w, m.sender)}",
            "s.net - {m}",
        ],
        ["not any(isinstance(m, Reply) and m.to == m.sender for m in s.net)", "len(s.net) < 2"],
        ["m.sender != ALL[0]"],
    ),
}


class Protocol(NamedTuple):
    text: str
    fields: list
    is_biased: bool


def _mentions(name, snippets):
    return any(name in _free_names(each) for each in snippets)


def _free_names(snippet):
    return compile(snippet, "snippet", "eval").co_names + tuple(
        name for name in "wv" if f" {name})" in snippet or f"[{name}]" in snippet
    )


def random_protocol(random):
    count, fields = random.choice([2, 3, 3]), random.sample(sorted(PARTS), random.choice([1, 2, 2]))
    names = ", ".join(map(repr, "abc"[:count]))
    parts, is_biased = [PARTS[each] for each in fields], random.random() < 0.3
    lines = [_HEADER, "Worker = " + random.choice(_WORKERS).format(count=count, names=names), _RECORDS]
    lines += [
        "@dataclass(frozen=True)",
        "class State:",
        *(f"    {each}: {PARTS[each].type}" for each in fields),
    ]
    operations = random.randint(2, 3)
    for at in range(operations):
        changed = fields if at == 0 else random.sample(fields, 1)
        effects = {each: random.choice(PARTS[each].effects[: None if at else 1]) for each in changed}
        guards = [random.choice(random.choice(parts).guards) for _ in range(random.choice([0, 1]) + bool(at))]
        if is_biased and at == operations - 1:
            guards.append(random.choice(random.choice(parts).biased))
        snippets = [*guards, *effects.values()]
        used = [name for name in "wvm" if _mentions(name, snippets)]
        guards = ["m in s.net"] * ("m" in used) + guards
        typed = "".join(f", {name}: {'Note | Reply' if name == 'm' else 'Worker'}" for name in used)
        if guards:
            lines.append(f"@require(lambda {', '.join(['s', *used])}: {' and '.join(guards)})")
        changes = ", ".join(f"{name}={value}" for name, value in effects.items())
        lines.append(f"def move{at}(s: State{typed}) -> State: return replace(s, {changes})")

    def predicate():
        first, second = (random.choice(random.choice(parts).predicates) for _ in range(2))
        return random.choice([first, f"({first}) or ({second})", f"({first}) == ({second})"])

    start = f"State({', '.join(each.start for each in parts)})"
    constraint = random.choice(["None", "None", f"lambda s: claim3(s) == claim3({start})"])
    lines += [f"def claim{at}(s: State) -> bool: return {predicate()}" for at in range(4)]
    lines += [
        "def keeps(before: State, after: State) -> bool: return claim2(before) <= claim2(after)",
        "def renamed(s, p):",
        f"    return State({', '.join(f'(lambda x: {PARTS[each].renamed})(s.{each})' for each in fields)})",
        f"m = Machine(initial={start}, operations=[{', '.join(f'move{at}' for at in range(operations))}],",
        "    invariants=[refuted(claim0), refuted(claim1)], properties=[refuted(each_step(keeps))],",
        f"    final=lambda s: True, constraint={constraint})",
    ]
    return Protocol("\n".join(lines) + "\n", fields, is_biased)
