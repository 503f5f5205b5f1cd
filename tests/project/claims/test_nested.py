"""The contracts of a nested function are tested through the function around it."""

from tests.conftest import run

SPEC = """
def total(items: list[int]) -> int:
    @ensure(lambda result: result >= 0)
    def holds(n: int) -> int: return abs(n)
    @ensure(lambda result: result != 14)
    def fails(n: int) -> int: return 2 * n
    return sum(holds(n) + fails(n) for n in items) // len(items)
def factory(step: int):
    @ensure(lambda n, result: result > n)
    def never_called(n: int) -> int: return n + step
    return never_called
"""


def test_only_its_own_contracts_count_and_only_if_it_is_called(decided, with_little_growing):
    found = decided(SPEC, "verify", effort=0.1)
    wanted = {"total.holds": "tested", "total.fails": "refuted", "factory.never_called": "unsupported"}
    assert found.verdicts == wanted and found.results[1].counterexample.arguments == {"items": "[7]"}


def test_its_counterexample_is_replayed(write, cli, tmp_path):
    assert cli("test", f"{write(SPEC)}::total.fails").returncode == 1
    assert cli("replay", *(tmp_path / ".ruleproof" / "failures").iterdir()).returncode == 1


def test_a_contract_that_raises_is_broken(write):
    file = write(SPEC.replace("result >= 0", "result.size >= 0"))
    assert run(f"{file}::total.holds", "test", effort=0.1).only().verdict == "refuted"
