"""DOT and ITF."""

import json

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
        "tints": {"#map": [[{"#bigint": "-1"}, "RED"]]},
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
