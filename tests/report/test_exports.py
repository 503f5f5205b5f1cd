"""DOT and ITF."""

import json

from ruleproof.report.as_itf import as_itf

LAMP = """
class Tint(Enum): RED = 1; BLUE = 2
@dataclass(frozen=True)
class Lamp:
    level: Tiny
    tints: Map[int, Tint | None]
    seen: frozenset[tuple[bool, str]]
def up(lamp: Lamp) -> Lamp: return replace(lamp, level=(lamp.level + 1) % 3)
m = Machine(
    initial=Lamp(0, Map({-1: Tint.RED}), frozenset({(True, 'a"]; b\\\\')})), operations=[up],
    invariants=[lambda lamp: lamp.level < 1],
)
"""


def test_a_trace_is_written_as_itf(cli, write):
    done = cli("check", write(LAMP), "--format", "itf")
    trace = json.loads(done.stdout)
    assert (done.returncode, trace["vars"]) == (1, ["level", "tints", "seen"]) and "loop" not in trace
    assert trace["states"][1] == {
        "#meta": {"index": 1, "action": "up", "arguments": {}},
        "level": {"#bigint": "1"},
        "tints": {"#map": [[{"#bigint": "-1"}, {"tag": "Some", "value": "RED"}]]},
        "seen": {"#set": [{"#tup": [True, 'a"]; b\\']}]},
    }


def test_the_graph_is_whole_past_a_failure_and_its_text_stays_text(cli, write):
    done = cli("check", write(LAMP), "--format", "dot")
    assert [line.split()[:3:2] for line in done.stdout.splitlines() if "->" in line] == [
        ["0", "1"],
        ["1", "2"],
        ["2", "0"],
    ]
    assert 'a\\"];' in done.stdout and "refuted" in done.stderr and done.returncode == 1


def test_a_large_graph_is_refused_and_a_part_of_it_is_drawn(cli, write):
    file = write("def up(n: int) -> int: return n + 1\nm = Machine(initial=0, operations=[up])")
    done = cli("check", file, "--format", "dot")
    assert done.returncode == 2 and "more than 2,000 states" in done.stderr
    assert "3 -> beyond" in cli("check", file, "--format", "dot", "--max-depth", 3).stdout


MESSAGES = """
class Tint(Enum): RED = 1
class Hue(Enum): RED = 1
@dataclass(frozen=True)
class Ask: n: Tiny
@dataclass(frozen=True)
class Reply: n: Tiny
@dataclass(frozen=True)
class Idle: pass
@dataclass(frozen=True)
class Link: rest: "Link | None"
@dataclass(frozen=True)
class Net:
    last: Ask | Reply | Idle
    sent: frozenset[Ask | Reply]
    color: Tint | Hue | bool | None
    log: tuple[Tiny, ...]
    pair: tuple[bool, Tiny | None]
    owners: Map[Tiny, Literal["a", "b"]]
    chain: Link
def reply(net: Net) -> Net:
    return replace(net, last=Reply(1), sent=frozenset({Ask(1)}), color=Hue.RED, log=(1, 2))
start = Net(Ask(1), frozenset(), Tint.RED, (), (True, None), Map({}), Link(Link(None)))
m = Machine(initial=start, operations=[reply], invariants=[lambda net: not net.log])
"""


def traced(decided):
    [row] = [each for each in decided.results if each.counterexample]
    return json.loads(as_itf(row))


def test_itf_tags_the_alternatives_that_the_type_has_even_if_the_trace_has_one(decided):
    trace, one = traced(decided(MESSAGES, "check")), {"#bigint": "1"}
    assert trace["#meta"]["varTypes"] == {
        "last": "Ask({ n: Int }) | Reply({ n: Int }) | Idle({  })",
        "sent": "Set(Ask({ n: Int }) | Reply({ n: Int }))",
        "color": "Tint(Str) | Hue(Str) | bool(Bool) | None(UNIT)",
        "log": "Seq(Int)",
        "pair": "<<Bool, Some(Int) | None(UNIT)>>",
        "owners": "(Int -> Str)",
        "chain": "{ rest: Some({ rest: Some({ rest: ANY }) | None(UNIT) }) | None(UNIT) }",
    }
    before, after = trace["states"]
    assert (before["last"]["tag"], after["last"]) == ("Ask", {"tag": "Reply", "value": {"n": one}})
    assert (before["color"]["tag"], after["color"]) == ("Tint", {"tag": "Hue", "value": "RED"})
    assert after["sent"] == {"#set": [{"tag": "Ask", "value": {"n": one}}]}
    assert (before["log"], after["log"]) == ([], [one, {"#bigint": "2"}])
    assert after["pair"] == {"#tup": [True, {"tag": "None", "value": {"#tup": []}}]}


def test_itf_has_one_variable_for_a_state_that_is_a_union(decided):
    text = MESSAGES.partition("def reply")[0] + "def go(s: Ask | Reply) -> Ask | Reply: return Reply(s.n)\n"
    text += "m = Machine(initial=Ask(0), operations=[go], invariants=[lambda s: isinstance(s, Ask)])"
    trace = traced(decided(text, "check"))
    assert trace["vars"] == ["state"] and [each["state"]["tag"] for each in trace["states"]] == [
        "Ask",
        "Reply",
    ]
