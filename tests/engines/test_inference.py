"""Guessed invariants and measures prove true claims and no others, and can be pasted in."""

import ast
import json
import textwrap

import pytest

from ruleproof.budget import Budget
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.engines.prove.any_size import ANY_SIZE
from ruleproof.engines.prove.functions import Callees, prove_function
from ruleproof.engines.prove.inference.equations import equations
from ruleproof.engines.prove.inference.search import Search
from ruleproof.engines.prove.pasting import annotations_for
from ruleproof.engines.prove.subgoals import USUAL
from ruleproof.engines.prove.unrolling import check
from ruleproof.project.loading.targets import resolve
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.state.guesses import Guess
from tests.conftest import ROOT, run

BENCHMARK = ROOT / "benchmarks" / "models" / "integer_loops.py"
QUICK = "add_by_ones random_walk up_then_down odometer until_break grid cube_by_differences"


def claim_of(target):
    [job] = plan([resolve(str(target))], Command.PROVE, {}, Options(), 1)
    return job.tasks[0].address.open()


def proof_of(target):
    return Callees().proof_of(claim_of(target), Budget())


def function(post, body, parameters="n: Nat"):
    head = f"@ensure(lambda n, result: {post})\ndef f({parameters}) -> int:\n"
    return head + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\n"


def pasted(text, annotations):
    lines = text.splitlines()
    for place, before, header, body in reversed(annotations):
        first = lines[place.line - 1]
        margin = first[: len(first) - len(first.lstrip())]
        new = [*before, header or first.lstrip(), *(f"    {each}" for each in body)]
        lines[place.line - 1 : place.line] = [margin + each for each in new]
    return "\n".join(["from ruleproof import decreases, loop_invariant", *lines])


def only(name, file):
    """The file's imports and definitions, with this claim alone."""
    parts = ast.parse(file.read_text(encoding="utf-8")).body
    others = [each for each in parts if isinstance(each, ast.FunctionDef) and each.decorator_list]
    return "\n".join(ast.unparse(each) for each in parts if each not in others or each.name == name)


@pytest.mark.parametrize("name", QUICK.split())
def test_what_is_inferred_proves_the_claim_when_it_is_pasted_in(name, write):
    found = run(file := write(text := only(name, BENCHMARK), header="")).only()
    assert (found.verdict, found.strategies) == ("proved", ("inference",))
    annotated = pasted(text, annotations_for(claim_of(file), Budget()))
    found = run(write(annotated, "annotated.py", header="")).only()
    assert (found.verdict, found.strategies) == ("proved", ("induction",))


@pytest.mark.parametrize("name", ["flattened", "common", "reversed_by_a_stack"])
def test_the_lines_for_a_collection_need_no_further_guess(name, write, monkeypatch):
    file = write(text := only(f"holds_{name}", BENCHMARK.with_name("collection_loops.py")), header="")
    annotated = pasted(text, annotations_for(claim_of(f"{file}::holds_{name}"), Budget()))
    monkeypatch.setattr(Search, "run", lambda self: False)
    claim = claim_of(f"{write(annotated, 'annotated.py', header='')}::holds_{name}")
    assert prove_function(claim, Budget()).verdict == "proved"


PROVED = {
    "no measure": "i = t = 0\nwhile i < n:\n loop_invariant(i >= 0); i += 1; t += 2\nreturn t",
    "no invariant": "i = t = 0\nwhile i < n:\n i += 1; decreases(n - i); t += 2\nreturn t",
    "a helper that is called twice": """
        def count(k):
            r = 0
            while k > 0: k -= 1; r += 1
            return r
        return count(n) + count(n + 3) - 3
    """,
    "a short loop inside": "t = 0\nfor _ in range(n):\n j = 0\n while j < 2: j += 1; t += 1\nreturn t",
    "an item of a list": "a = [0]\nfor _ in range(n): a[0] += 2\nreturn a[0]",
    "a measure for each phase": """
        x, t, is_rising = 0, 0, True
        while is_rising or x > 0:
            if not is_rising: x -= 1
            elif x < n: x += 1
            else: is_rising = False
        return 2 * n + x
    """,
}


@pytest.mark.parametrize("name", PROVED)
def test_a_loop_with_too_few_annotations_is_proved(name, decided):
    found = decided(function("result == 2 * n", PROVED[name])).only()
    assert (found.verdict, found.strategies) == ("proved", ("inference",))


def test_spacer_finds_a_relation_that_fits_no_template(write, monkeypatch):
    body = """
        x = y = 0
        for _ in range(n): k = choose((0, 1, 2)); x += k; y += 5 * (k > 0) + 2 * k
        while x > 0: x -= 1; y -= 3; y -= 4
        return y
    """
    file = write(function("result != 1", body))
    search = Search(proof := proof_of(file), Case(), USUAL, Budget())
    assert search.run()
    assert check(proof, search.obligation(), USUAL, Budget()).finding.verdict == "proved"
    monkeypatch.setattr(Search, "_from_spacer", lambda self: [])
    assert not Search(proof_of(file), Case(), USUAL, Budget()).run()


# Each is right on every input that a sample or an unrolling reaches.
NOT_PROVED = {
    "it stands still": "while n != 0:\n if n != 10**6: n -= 1\nreturn 0",
    "it may stand still": "while n > 0:\n n -= 1 if n < 10**6 else choose((0, 1))\nreturn 0",
    "it steps over the end": "while n != 0:\n n -= 1 if n < 10**6 else 2 * n\nreturn 0",
    "a continue skips the step": "while n > 0:\n if n == 10**6: continue\n n -= 1\nreturn 0",
    "the inner loop is endless": "for i in range(n):\n while i == 10**6: pass\nreturn 0",
    "the inner loop undoes the outer": "while n > 0:\n n -= 1\n while n == 10**6: n += 1\nreturn 0",
    "a late round differs": "c = 0\nfor i in range(n): c += i == 10**6\nreturn c",
    "a late round raises": "for i in range(n): 1 // (i - 10**6)\nreturn 0",
}


@pytest.mark.parametrize("name", ["it steps over the end", "a late round differs"])
def test_a_false_or_endless_loop_stays_bounded(name, decided, without_hunting):
    assert decided(function("result == 0", NOT_PROVED[name]), effort=0.05).only().verdict == "bounded"


@pytest.mark.parametrize("name", NOT_PROVED)
def test_the_best_guesses_do_not_prove_it_either(name, write):
    proof = proof_of(write(function("result == 0", NOT_PROVED[name])))
    search = Search(proof, Case(), USUAL, Budget(effort=0.1))
    assert not search.run()
    assert check(proof, search.obligation(), USUAL, Budget()).finding.verdict.strength == 0


NOT_FOR_ANY_SIZE = {
    "a stack refills": ("list[int]", "while n:\n if n.pop() == 10**6: n.append(10**6)\nreturn 0"),
    "a list feeds itself": ("list[int]", "for x in n:\n if x == 10**6: n.append(x)\nreturn 0"),
    "a set grows": ("set[int]", "for x in n:\n if x == 10**6: n.add(-x)\nreturn 0"),
    "a set is in order": ("set[int]", "for x in n:\n return x - min(n) if len(n) > 9 else 0\nreturn 0"),
}


@pytest.mark.parametrize("name", NOT_FOR_ANY_SIZE)
def test_no_guess_proves_a_false_or_endless_loop_over_a_collection(name, write):
    kind, body = NOT_FOR_ANY_SIZE[name]
    proof = proof_of(write(function("result == 0", body, f"n: {kind}")))
    search = Search(proof, Case(), ANY_SIZE, Budget(effort=0.1))
    assert not search.run()
    assert check(proof, search.obligation(), ANY_SIZE, Budget(effort=0.1)).finding.verdict != "proved"


@pytest.mark.parametrize(
    ("invariant", "measure", "verdict"),
    [
        ("t == 2 * i", "n - i", "proved"),
        ("False", "n - i", "unsupported"),
        ("t == 2 * i and 1 // (i - 500) < 2", "n - i", "unsupported"),
        ("t == 2 * i and id(i) > 0", "n - i", "unsupported"),
        ("t == 2 * i", "-i", "unsupported"),
        ("t == 2 * i", "n", "unsupported"),
        ("t == 2 * i", None, "unsupported"),
        ("...", "n - i", "unknown"),
        # What a guess changes is undone.
        ("t == 2 * i and box.pop() == 0", "n - i", "proved"),
    ],
)
def test_a_guess_is_checked_whoever_keeps_it(invariant, measure, verdict, write):
    body = "i, t, box = 0, 0, [0]\nwhile i < n: i += 1; t += 2\nreturn t + box[0]"
    assert _with_guesses(write(function("result == 2 * n", body)), invariant, measure) == verdict


def test_a_guess_about_a_variable_that_the_havoc_hides_excludes_nothing(write):
    """`mark` is known at each arrival, and may not be read in the havocked state."""
    body = "i, mark = 0, None\nwhile i < n: i += 1; mark = 'seen'\nreturn i"
    assert _with_guesses(write(function("result <= 0", body)), "mark in (None, 'seen')", "n - i") == "unknown"


def _with_guesses(file, invariant, measure):
    search = Search(proof := proof_of(file), Case(), USUAL, Budget())
    [site] = search._loops.values()
    search.kept = [Guess(site, invariant), *[Guess(site, measure, is_measure=True)] * bool(measure)]
    return check(proof, search.obligation(), USUAL, Budget()).finding.verdict


def test_equations_are_found_with_integer_factors():
    columns = {
        "i": range(30),
        "j": [3 * i + 1 for i in range(30)],
        "s": [i * (i + 1) // 2 for i in range(30)],
    }
    found = [each.compared("==") for each in equations(columns, 2, Budget())]
    assert found == ["j == 3 * i + 1", "i * i + i == 2 * s"]


def test_explain_prints_the_lines_to_paste(write, cli):
    write(function("result == 2 * n", "t = 0\nwhile n > 0: n -= 1; t += 2\nreturn t"))
    assert cli("explain", "sample.py").stdout.endswith(
        "\n\n-- inferred for the loop at sample.py:13\nn_before = n  # before the loop\n"
        "loop_invariant(t == 2 * (n_before - n))\ndecreases(n)\n"
    )
    [claim] = json.loads(cli("explain", "sample.py", "--format", "json").stdout)["claims"]
    assert [(each["line"], each["before"]) for each in claim["inferred"]] == [(13, ["n_before = n"])]


@pytest.mark.parametrize(
    ("measure", "verdict"), [("(n, m)", "proved"), ("(m, n)", "refuted"), ("(n, -m)", "refuted")]
)
def test_a_loops_measure_may_be_a_tuple(measure, verdict, decided):
    body = f"""
        while n > 0:
            loop_invariant(m >= 0); decreases({measure})
            n, m = (n, m - 1) if m else (n - 1, 7)
        return n
    """
    assert decided(function("result == 0", body, "n: Nat, m: Nat")).only().verdict == verdict
