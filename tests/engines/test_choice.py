"""`choose`, and functions that have contracts and no body."""

import pytest

from tests.conftest import run

PICKS = """
@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result in items)
def member(items: frozenset[Digit]) -> int:
    return choose(items)

@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result == min(items))
def least(items: frozenset[Digit]) -> int:
    return choose(sorted(items))

@ensure(lambda result: result >= 0)
def of_nothing(items: frozenset[Digit]) -> int:
    return choose(each for each in items if each > 4)

@theorem
def two_picks_agree(n: Digit) -> bool:
    return member(frozenset({n, 3})) == member(frozenset({n, 3}))
"""


@pytest.mark.parametrize("command, holds", [("prove", "proved"), ("test", "tested")])
def test_a_claim_must_hold_for_every_pick(decided, command, holds):
    found = decided(PICKS, command).verdicts
    assert found == {"member": holds, **dict.fromkeys(["least", "of_nothing", "two_picks_agree"], "refuted")}


def test_a_pick_far_into_a_range_is_replayed(write, cli):
    file = write("""
        @ensure(lambda result: result != 987_654)
        def any_below(n: Nat1) -> int:
            return choose(range(n))
    """)
    [row] = cli("prove", file, "--format", "json").json["results"]
    assert row["counterexample"]["error"].endswith("after choosing 987654")
    assert cli("replay", ".ruleproof/failures/sample.any_below.json").returncode == 1


WALK = """
@require(lambda n: n < 7)
def climb(n: Digit) -> Digit:
    {prelude}
    return n + choose((1, 3))

walk = Machine(initial=0, operations=[climb], invariants=[lambda n: n != {avoided}], final=lambda n: n >= 7)
"""


@pytest.mark.parametrize("prelude, backend", [("pass", "native"), ("hash(n)", "python")])
def test_a_search_follows_every_pick(decided, prelude, backend):
    [machine] = decided(WALK.format(prelude=prelude, avoided=10), "check").machines
    assert (machine.states, machine.backend) == (10, backend)
    row = decided(WALK.format(prelude=prelude, avoided=9), "check").only("invariant")
    assert [step.state for step in row.counterexample.trace] == ["3", "6", "9"]


@pytest.mark.parametrize("command", ["check", "prove", "test"])
def test_a_run_that_chose_replays_from_its_file(write, cli, tmp_path, command):
    assert cli(command, f"{write(WALK.format(prelude='pass', avoided=9))}::walk").returncode == 1
    [file] = (tmp_path / ".ruleproof/failures").iterdir()
    assert cli("replay", file).returncode == 1


@pytest.mark.parametrize(
    "leave, verdict", [("2", "proved"), ("choose((2, 2))", "proved"), ("choose((2, 0))", "refuted")]
)
def test_fairness_forces_a_call_and_not_its_pick(decided, leave, verdict):
    found = decided(
        f"""
        @require(lambda n: n < 2)
        def idle(n: Tiny) -> Tiny:
            return 1 - n
        @require(lambda n: n < 2)
        def leave(n: Tiny) -> Tiny:
            return {leave}
        def is_out(n: Tiny) -> bool:
            return n == 2
        m = Machine(initial=0, operations=[idle, leave], fair=[leave], final=is_out,
                    properties=[eventually(is_out)])
        """,
        "check",
    )
    assert found.only("property").verdict == verdict


def test_a_call_with_two_results_is_still_disabled_elsewhere(decided):
    found = decided(
        """
        @require(lambda n: n < 2)
        def idle(n: Digit) -> Digit:
            return 1 - n
        @require(lambda n: n == 0)
        def leave(n: Digit) -> Digit:
            return choose((2, 3))
        m = Machine(initial=0, operations=[idle, leave], fair=[leave], final=lambda n: n > 1,
                    properties=[eventually(lambda n: n > 1)])
        """,
        "check",
    )
    assert found.only("property").verdict == "refuted"


def test_each_round_of_a_long_sum_picks_for_itself(decided):
    found = decided(
        """
        def mix(n: Tiny) -> Tiny:
            return sum(choose((0, 2)) * (k + n + 1) * (k - 7) for k in range(400)) % 3
        m = Machine(initial=0, operations=[mix])
        """,
        "check",
    )
    assert found.machines[0].backend == "python"


IMPLICIT = """
Name = NewType("Name", str)

@invariant(lambda self: self.present <= self.members)
@dataclass(frozen=True)
class Club:
    members: frozenset[Name]
    present: frozenset[Name]

@ensure(lambda a, b, result: result >= a and result >= b and result in (a, b))
def larger(a: int, b: int) -> int: ...

@ensure(lambda a, b, result: a < result < b)
def between(a: int, b: int) -> int: ...

@ensure(lambda n, result: 2 * result == n or 2 * result + 1 == n)
def half(n: Nat) -> Nat:
    "A docstring may come first."
    ...

@ensure(lambda n, result: result * result <= n < (result + 1) * (result + 1))
def root(n: Nat) -> Nat: ...

@ensure(lambda n, result: result > n)
def higher(n: Digit) -> Digit: ...

@ensure(lambda n, result: 10 // result >= 0)
def divides_by_its_result(n: int) -> Nat: ...

@ensure(lambda club, result: result not in club.members)
def newcomer(club: Club) -> Name: ...

@require(lambda club, name: name in club.members)
@ensure(lambda club, name, result: result.members == club.members and result.present == club.present | {name})
def enter(club: Club, name: Name) -> Club: ...

@ensure(lambda club, name, result: result.members == club.members - {name} and result.present == club.present)
def expel(club: Club, name: Name) -> Club: ...

@theorem
def uses_only_the_contract(a: int, b: int) -> bool:
    return larger(a, b) == max(a, b)

@require(lambda a, b: a + 1 < b)
@ensure(lambda a, b, result: a < result < b)
def inside(a: int, b: int) -> int: ...

@theorem
def assumes_too_much(a: int) -> bool:
    return inside(a, a + 1000) != a + 777

@theorem
def leans_on_the_impossible(a: int) -> bool:
    return between(a, a) == a + 5
"""


@pytest.fixture(scope="module")
def implicit(tmp_path_factory):
    from tests.conftest import HEADER

    file = tmp_path_factory.mktemp("implicit") / "implicit.py"
    file.write_text(HEADER + IMPLICIT)
    with pytest.MonkeyPatch.context() as patch:  # Running a call that has no result would refute its caller.
        patch.setattr("ruleproof.driver.deciding.hunting.hunted", lambda *arguments: None)
        return {row.subject: row for row in run(file).results}


@pytest.mark.parametrize(
    "name, verdict",
    [
        *((name, "proved") for name in ("larger", "half", "inside", "enter", "uses_only_the_contract")),
        *((name, "bounded") for name in ("root", "newcomer")),
        *((name, "refuted") for name in ("between", "higher", "divides_by_its_result", "assumes_too_much")),
        ("expel", "refuted"),
        ("leans_on_the_impossible", "unknown"),
    ],
)
def test_an_implicit_function_must_have_a_result_and_gives_any(implicit, name, verdict):
    assert implicit[name].verdict == verdict, implicit[name].reason


def test_a_missing_result_is_put_in_words(implicit):
    assert implicit["higher"].counterexample.arguments == {"n": "9"}
    assert 'no result of higher meets "result > n"' in implicit["higher"].counterexample.error
    assert "no result of expel meets" in implicit["expel"].counterexample.error


@pytest.mark.parametrize("command", ["check", "prove", "test"])
@pytest.mark.parametrize("state", ["Digit", "Nat"])
def test_an_implicit_operation_steps_to_each_of_its_results(decided, command, state):
    found = decided(
        f"""
        @require(lambda n: n < 7)
        @ensure(lambda n, result: result - n in (2, 3))
        def climb(n: {state}) -> {state}: ...
        walk = Machine(initial=0, operations=[climb], invariants=[lambda n: n != 9], final=lambda n: n >= 7)
        """,
        command,
    )
    [row] = [each for each in found.results if each.verdict == "refuted"]
    assert row.counterexample.trace[-1].state == "9"


def test_a_result_is_assumed_only_for_arguments_that_the_claim_covers(decided, without_hunting):
    found = decided("""
        @ensure(lambda n, result: result == n and not isinstance(n, bool))
        def same(n: int) -> int: ...
        @theorem
        def passes_a_bool(flag: bool) -> bool:
            return same(flag) == 5

        @invariant(lambda self: half(self) * 2 == self.n)
        @dataclass(frozen=True)
        class Even:
            n: int
        @ensure(lambda even, result: 2 * result == even.n)
        def half(even: Even) -> int: ...
        @theorem
        def all_are_even(n: int) -> bool:
            return Even(n).n % 2 == 0
    """).verdicts
    assert (found["same"], found["passes_a_bool"], found["all_are_even"]) == ("proved", *["unsupported"] * 2)


def test_a_search_says_when_it_leaves_picks_out(decided):
    found = decided(
        """
        @require(lambda n: n == 0)
        def jump(n: Nat) -> Nat:
            return choose(range(50_000)) // 40_000
        m = Machine(initial=0, operations=[jump], invariants=[lambda n: n == 0], final=lambda n: True)
        """,
        "check",
    )
    assert "only the first picks" in found.only("invariant").reason and not found.machines[0].complete
