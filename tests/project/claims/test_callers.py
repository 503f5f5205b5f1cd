"""With `--callers`, a function without contracts has to keep those of what it calls."""

SPEC = """
@require(lambda n: n > 0)
def share(n: int) -> int: return 12 // n
def careless(items: list[int]) -> int: return share(len(items))
def careful(items: list[int]) -> int: return items[0] + share(len(items))
def unrelated(n: int) -> int: return 12 // n
def untyped(n): return share(n)
def main() -> int: return share(int(input()))
class Cake:
    def __init__(self, guests: int) -> None: self.guests = guests
    def piece(self) -> int: return share(self.guests)
"""


def test_callers_are_claims_only_when_asked_for(decided):
    assert decided(SPEC).verdicts == {"share": "proved"}
    wanted = {"share": "proved", "careless": "refuted", "careful": "proved", "Cake.piece": "refuted"}
    assert decided(SPEC, has_callers=True).verdicts == wanted


def test_a_setting_asks_for_them_too(decided, write):
    write("[tool.ruleproof]\ncallers = true\n", "pyproject.toml", header="")
    assert decided(SPEC).verdicts["careless"] == "refuted"
