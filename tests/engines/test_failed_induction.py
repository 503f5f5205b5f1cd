"""A proof by induction that fails says which check failed, and on which values."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from ruleproof.driver.cache import Cache
from ruleproof.driver.deciding.dispatch import decide, first_answer
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.prove.inference.search import Search
from ruleproof.project.loading.targets import resolve
from ruleproof.solvers import options

pytestmark = pytest.mark.usefixtures("without_hunting")


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    """Wider limits would only take time, and inference would supply what these invariants leave out."""
    monkeypatch.setattr(options, "MOST_ROUNDS", 8)
    monkeypatch.setattr(Search, "_stages", lambda self: ())
    monkeypatch.setattr(Search, "_essential", lambda self, outline, samples: ())


def line_of(check):
    return Path(check.file).read_text().splitlines()[check.line - 1].strip()


def shown(check):
    return {each.where: each.values for each in check.values}


# Each loop is right, because `k` takes only the values 0, 2, 4, …, which the invariants do not say.
LOOP = """
@require(lambda d: d != 0)
def share(d: int) -> int: return 1
def inverse(d: int) -> int:
    return 1 // d

@ensure(lambda result: {post})
def f(n: Nat) -> {returns}:
    k = 0
    for i in range(n):
        loop_invariant({invariant})
        {body}
        k += 2
    return {result}
"""
USUAL = {"post": "True", "returns": "int", "invariant": "k >= 0", "body": "pass", "result": "k"}


def failed(decided, **changes):
    [row] = [each for each in decided(LOOP.format(**USUAL | changes)).results if each.subject == "f"]
    assert (row.verdict, row.counterexample) == ("bounded", None)
    return row.failed_check


@pytest.mark.parametrize(
    "changes, kind, message, line",
    [
        ({"post": "result != 7"}, "postcondition", 'f ensures "result != 7", but returns 7', "@ensure"),
        (
            {"body": "share(k - 5)"},
            "precondition",
            'share requires "d != 0", but is called with d=0',
            "share(k",
        ),
        ({"body": "inverse(k - 5)"}, "exception", "`return 1 // d` raises ZeroDivisionError", "return 1 //"),
        ({"body": "(0,)[k == 5]"}, "exception", "`(0,)[k == 5]` raises IndexError", "(0,)"),
        ({"body": "assert k != 5"}, "exception", "`assert k != 5` fails", "assert"),
        ({"body": "if k == 5: raise KeyError"}, "exception", "`raise KeyError` is reached", "if k"),
        (
            {"returns": "Nat", "result": "-(k == 7)"},
            "type",
            "the result of f is -1, outside its type int ≥ 0",
            "def f",
        ),
        (
            {"invariant": "k >= 0 and k != 7"},
            "upkeep",
            'a round does not keep the part "k != 7" of the loop invariant',
            "loop_invariant",
        ),
    ],
)
def test_each_kind_of_check_is_named_with_its_place_and_the_round(decided, changes, kind, message, line):
    check = failed(decided, **changes)
    assert (check.kind, check.message) == (kind, message)
    assert line_of(check).startswith(line)
    assert shown(check)["at the start of a round"] == {"k": "5", "i": "0"}
    assert shown(check)["arguments"] == {"n": "2" if kind == "upkeep" else "1"}


def test_the_variables_are_shown_where_the_check_fails_and_after_the_loop(decided):
    assert shown(failed(decided, invariant="k >= 0 and k != 7"))["at the check"] == {"k": "7", "i": "1"}
    assert shown(failed(decided, post="result != 7"))["after the loop"] == {"k": "7", "i": "0"}


def test_an_inner_invariant_fails_on_entry_although_the_outer_loop_is_in_a_round(decided):
    check = failed(decided, body="for j in range(n): loop_invariant(k != 5)")
    assert (check.kind, check.message) == ("entry", 'the loop invariant "k != 5" does not hold on entry')
    assert shown(check)["at the check"] == {"k": "5", "i": "0", "j": "0"}


def test_a_measure_that_does_not_fall_is_shown_with_both_amounts(decided):
    text = """
    @ensure(lambda result: result == 0)
    def f(n: Nat) -> int:
        k = 0
        while n > 0:
            loop_invariant(n >= 0)
            decreases(n)
            n, k = n - (k != 5), k + 2
        return n
    """
    check = decided(text).only().failed_check
    assert (check.kind, check.message) == ("measure", "the loop's measure must fall, but goes from 1 to 1")
    assert shown(check)["at the start of a round"] == {"n": "1", "k": "5"}


def test_a_recursive_call_is_shown_with_the_result_that_its_contract_allows(decided):
    text = """
    @measure(lambda n: n)
    @ensure(lambda result: result != 1)
    def f(n: Nat) -> int: return 0 if n == 0 else f(n - 1) + 2
    """
    check = decided(text).only().failed_check
    assert shown(check) == {"arguments": {"n": "1"}, "a call of f": {"n": "0", "result": "-1"}}
    assert "postcondition" in check.advice


def test_the_loop_of_a_callee_that_has_returned_is_shown(decided):
    text = LOOP.format(**USUAL) + "@theorem\ndef t(m: Nat) -> bool: return f(m) != 7"
    check = decided(text).results[-1].failed_check
    assert (check.kind, check.message) == ("claim", "t is false")
    assert shown(check)["after the loop"] == {"n": "1", "k": "7", "i": "0"}


def test_a_precondition_is_blamed_on_this_call_although_another_was_summarized(decided):
    check = failed(decided, body="if k < 4: share(k - 5)\n        if k > 4: share(k - 5)")
    assert line_of(check).startswith("if k > 4")


@pytest.mark.parametrize("post, verdict", [("result >= 0", "proved"), ("result != 6", "refuted")])
def test_a_settled_claim_has_no_failed_check(decided, post, verdict):
    row = decided(LOOP.format(**USUAL | {"post": post})).results[-1]
    assert (row.verdict, row.failed_check) == (verdict, None)


MACHINE = """
class S(NamedTuple):
    x: int
    y: int
def add(s: S, k: Tiny) -> S: return S(s.x + s.y * k, s.y)
def halve(s: S) -> S: return S(s.x, s.y + 1 + 0 * (1 // (s.y + 100)))
@require(lambda s: s.x > 0)
def down(s: S, k: Tiny) -> S: return S(s.x - 1 + (s.x == 1 and s.y == 5), s.y)
def natural(s: S) -> bool: return s.x >= 0
def rising(s: S) -> bool: return s.y >= 0
def bump(s: S, k: Tiny) -> S: return S(s.x + s.y * k, s.y - (s.y == 0))
def never(s: S, n: Nat1) -> bool: return s.x != -n
def size(s: S) -> int: return s.x
m = Machine(initial=S(9, 1), {})
"""


def machine(decided, parts, max_depth=2):
    found = decided(MACHINE.format(parts), max_depth=max_depth)
    return {row.claim: row for row in found.results if row.subject == "m"}


@pytest.mark.parametrize("command", [Command.PROVE, Command.VERIFY])
def test_a_machine_shows_its_counterexample_to_induction(write, command):
    file = write(MACHINE.format("operations=[add], invariants=[natural]"))
    job = plan([resolve(f"{file}::m")], command, {}, Options(max_depth=2), 1)[0]
    [row] = [each for each in first_answer(job.tasks[0], print).results if each.claim == "natural"]
    check = row.failed_check
    assert (row.verdict, check.kind, line_of(check)[:11]) == ("bounded", "upkeep", "def natural")
    assert (check.state, check.step.operation, check.step.arguments) == ("S(x=0, y=-1)", "add", {"k": "1"})
    assert check.step.state == "S(x=-1, y=-1)"


def test_the_invariant_that_rules_the_state_out_gives_a_proof(decided):
    rows = machine(decided, "operations=[add], invariants=[natural, rising]").values()
    assert [(row.verdict, row.failed_check) for row in rows] == [("proved", None)] * 2


def test_an_operation_that_may_fail_is_shown_for_the_invariant_that_it_spoils(decided):
    check = machine(decided, "operations=[halve], invariants=[natural]")["natural"].failed_check
    assert (check.kind, check.state, check.step.state) == ("exception", "S(x=0, y=-100)", None)


def test_an_invariant_that_only_lacks_another_names_it(decided):
    natural, rising = machine(
        decided, "operations=[bump], invariants=[natural, rising]", max_depth=0
    ).values()
    assert (natural.failed_check, rising.failed_check.state) == (None, "S(x=0, y=0)")
    assert natural.reason.endswith('no step breaks it from a state that meets "rising"')


def test_the_further_arguments_of_an_invariant_are_the_same_before_and_after(decided):
    assert machine(decided, "operations=[halve], invariants=[never, rising]")["never"].verdict == "proved"
    check = machine(decided, "operations=[add], invariants=[never]")["never"].failed_check
    assert (check.step.state, shown(check)) == ("S(x=-1, y=-1)", {"the invariant's arguments": {"n": "1"}})


def test_a_machine_shows_the_step_in_which_its_measure_stays(decided):
    [row] = machine(decided, "operations=[down], measure=size").values()
    check = row.failed_check
    assert (check.kind, check.state, check.step.state) == ("measure", "S(x=1, y=5)", "S(x=1, y=5)")


def test_the_cache_keeps_a_failed_check_only_while_its_line_stays(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def job(text):
        target = resolve(f"{write(text)}::m")
        return Cache().with_keys(plan([target], Command.PROVE, {}, Options(max_depth=1), 1))[0]

    text = MACHINE.format("operations=[add], invariants=[never]")
    answer = decide((first := job(text)).tasks[0])
    Cache().keep(first, answer)
    assert answer.results[0].failed_check.step
    assert Cache().answer_to(job(text)).results == (replace(answer.results[0], is_cached=True),)
    assert Cache().answer_to(job("\n" + text)) is None


def test_the_reports_mark_the_values_as_perhaps_unreachable(cli, write):
    file = write(MACHINE.format("operations=[add], invariants=[natural]"))
    command = "prove", f"{file}::m", "--max-depth", 1, "--require", "proved"
    lines = [line.strip() for line in cli(*command).stdout.splitlines()]
    at = lines.index("on these values, which may be unreachable:")
    assert lines[at - 1].startswith('the proof fails: add does not keep the invariant "natural" (sample.py:')
    assert lines[at + 1 : at + 4] == [
        "state:      S(x=0, y=-1)",
        "call:       add(k=1)",
        "next state: S(x=-1, y=-1)",
    ]
    [result] = json.loads(cli(*command, "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["relatedLocations"][0]["message"]["text"] == 'add does not keep the invariant "natural"'


VDM = """\
functions
  twice' : nat -> int
  twice'(n') == if n' = 0 then 0 else twice'(n' - 1) + 2
  post RESULT <> 1
  measure n';
"""


def test_a_translated_spec_has_its_own_names_and_lines(cli, write):
    done = cli("prove", write(VDM, "sample.vdmsl", header=""), "--effort", 0.05, "--format", "json")
    check = done.json["results"][0]["failed_check"]
    assert check["message"] == """twice' ensures "RESULT <> 1", but returns 1"""
    assert (check["kind"], check["file"], check["line"]) == ("postcondition", "sample.vdmsl", 4)
    assert check["values"] == [
        {"where": "arguments", "values": {"n'": "1"}},
        {"where": "a call of twice'", "values": {"n'": "0", "result": "-1"}},
    ]


def test_a_weak_invariant_over_a_list_is_shown_with_a_short_one(decided):
    row = decided(
        """
        @ensure(lambda xs, result: result == sum(xs))
        def f(xs: list[int]) -> int:
            total = 0
            for x in xs:
                loop_invariant(True)
                total += x
            return total
    """,
        effort=0.2,
    ).only()
    assert row.verdict == "bounded" and "is not shown from the loop invariants" in row.reason
    assert (row.failed_check.kind, shown(row.failed_check)["arguments"]) == ("postcondition", {"xs": "[0]"})


def test_a_list_that_is_too_long_to_show_gives_its_length(decided):
    check = (
        decided(
            """
        @require(lambda xs: len(xs) > 0)
        def f(xs: list[int]) -> None:
            i = 0
            while i < len(xs):
                loop_invariant(i >= 0)
                decreases(10**6 - i)
                i += 1
    """,
            effort=0.2,
        )
        .only()
        .failed_check
    )
    assert (check.kind, shown(check)["arguments"]) == ("measure", {"xs": "<1,000,002 items>"})


def test_a_missing_lemma_is_shown_by_the_calls_on_a_leaf(decided):
    row = decided(
        """
        @dataclass(frozen=True)
        class Link:
            rest: "Link | None"
        def length(t: Link | None) -> int:
            return 0 if t is None else length(t.rest) + 2
        @ensure(lambda result: result % 2 == 0)
        def f(t: Link | None) -> int:
            return length(t)
    """,
        effort=0.2,
    ).only()
    assert row.verdict == "bounded" and "is not shown from what is known of length" in row.reason
    assert shown(row.failed_check)["a call of length"] == {"t": "Link(rest=None)", "result": "3"}
    assert "in a lemma" in row.failed_check.advice


def test_a_claim_without_loops_or_callees_blames_neither_and_shows_no_values(decided):
    row = decided(
        """
        @theorem
        def f(xs: list[int]) -> bool:
            return len(set(xs)) < len(xs) or all(xs.count(x) == 1 for x in xs)
    """,
        effort=0.2,
    ).only()
    assert row.verdict == "bounded" and "the solver does not settle the check at" in row.reason
    assert (row.failed_check.kind, row.failed_check.values) == ("claim", ())
