"""`--audit` as a user meets it: the report, the cache, the saved file and the limits."""

import inspect
import json
import os
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import ruleproof
from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.driver.auditing.cpython import NotComparable, metered, outcomes
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.driver.auditing.records import require_auditable
from ruleproof.driver.auditing.watching import LEMMAS, MEANINGS
from ruleproof.driver.tasks import Command
from ruleproof.language.errors import RuleproofError
from ruleproof.report.audits import audit_lines, audit_summary
from ruleproof.solvers.queries import Unsatisfiable
from ruleproof.verdicts import Audit

pytest.importorskip("cvc5")

MIDPOINT = """
@require(lambda low, high: low < high)
@ensure(lambda low, high, result: low <= result < high)
def midpoint(low: int, high: int) -> int:
    return (low + high) // 2
"""
EVENS = """
def step(n: Digit) -> Digit:
    return (n + 2) % 10

evens = Machine(initial=0, operations=[step], invariants=[lambda n: n % 2 == 0])
"""
QUERIES = "ruleproof.driver.auditing.running.answer_again"


def test_a_proof_is_confirmed_and_an_unaudited_one_is_not_taken_from_the_cache(cli, write):
    file = write(MIDPOINT)
    plain, audited, again = (
        cli("prove", file, "--jobs", 1, "--format", "json", *flags).json["results"][0]
        for flags in ([], ["--audit"], ["--audit"])
    )
    assert plain["audit"] is None and not audited["cached"] and again["cached"]
    assert audited["verdict"] == "proved" and again["audit"] == (audit := audited["audit"])
    assert audit.pop("confirmed").keys() == {"branches", "cases", "inputs", "queries", "rewrites"}
    assert audit == {"unconfirmed": {}, "problems": [], "disagreement": None, "saved": None}
    assert "Audit: 1 confirmed in full, no disagreement" in cli("prove", file, "--jobs", 1, "--audit").stdout


def test_a_search_is_compared_in_its_states_and_an_induction_in_its_terms(decided):
    for row in decided(EVENS, "check", is_audited=True).results:
        assert row.verdict == "proved" and row.audit.confirmed["states"] == row.audit.confirmed["steps"] == 5
    for row in decided(EVENS, "prove", is_audited=True).results:
        assert row.verdict == "proved" and row.audit.confirmed["inputs"] and row.audit.confirmed["queries"]


def test_a_proof_for_any_size_is_confirmed_with_its_axioms(decided):
    spec = "@theorem\ndef t(xs: tuple[int, ...]) -> bool: return all(x >= min(xs) for x in xs)"
    row = decided(spec, is_audited=True, effort=0.2).only()
    assert row.verdict == "proved" and row.strategies == ("any size",) and not row.audit.problems
    assert row.audit.confirmed["inputs"] > 1 and "quantified queries" not in row.audit.unconfirmed
    assert "1 quantified query" in next(audit_lines(row.audit))


def test_only_a_proof_is_audited(decided):
    row = decided(MIDPOINT.replace("<=", "<"), is_audited=True).only()
    assert row.verdict == "refuted" and row.audit is None


def test_the_simplifier_is_watched_only_during_an_audit(decided):
    before = dict(vars(logic))
    decided(MIDPOINT, is_audited=True)
    assert all(getattr(logic, name) is each for name, each in before.items())


def test_an_audit_without_steps_keeps_the_verdict_and_says_what_is_left(decided):
    row = decided(MIDPOINT, is_audited=True, effort=1e-9).only()
    assert row.verdict == "proved"
    assert row.audit.unconfirmed["queries"] and row.audit.unconfirmed["cases"] == 1
    summary = audit_summary([row.audit, Audit({}, {})])
    assert "in full" not in summary and "not confirmed, no disagreement" in summary


def test_an_audit_that_stalls_keeps_the_verdict_and_says_what_is_left(decided, monkeypatch):
    monkeypatch.setattr(QUERIES, lambda *_: time.sleep(600))
    monkeypatch.setattr("ruleproof.driver.auditing.running._SECONDS_FOR_ANY_CHECK", 0.01)
    row = decided(MIDPOINT, is_audited=True).only()
    assert row.verdict == "proved" and row.audit.unconfirmed["queries"] and not row.audit.problems


@pytest.mark.parametrize("fail", [lambda *_: 1 / 0, lambda *_: os._exit(1)], ids=["error", "crash"])
def test_an_audit_that_breaks_keeps_the_verdict_and_says_so(decided, monkeypatch, fail):
    monkeypatch.setattr(QUERIES, fail)
    row = decided(MIDPOINT, is_audited=True).only()
    assert row.verdict == "proved" and row.audit.unconfirmed["queries"]
    assert row.audit.problems[0].startswith("the check of queries broke off")


@ruleproof.theorem
def squares_are_large(n: int) -> bool:
    return n * n >= n


def test_a_disagreement_is_saved_in_a_file_with_a_version(monkeypatch, tmp_path):
    def disagree(*_):
        raise Disagreement("they differ", smtlib="(check-sat)")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QUERIES, disagree)
    [row] = results = ruleproof.prove(squares_are_large, audit=True)
    assert not results and row.verdict == "unknown" and row.audit.saved in str(results)
    record = json.loads(Path(row.audit.saved).read_text())
    assert (record["format"], record["version"]) == ("ruleproof-disagreement", 1)
    assert (record["disagreement"], record["smtlib"]) == ("they differ", "(check-sat)")
    assert "n * n >= n" in "".join(record["sources"].values())


def test_without_cvc5_the_error_names_the_extra(cli, write, monkeypatch):
    write("import sys\nsys.modules['cvc5'] = None", "site/sitecustomize.py", header="")
    monkeypatch.setenv("PYTHONPATH", "site", prepend=os.pathsep)
    done = cli("verify", write(MIDPOINT), "--audit")
    assert done.returncode == 2 and "ruleproof[audit]" in done.stderr
    monkeypatch.setitem(sys.modules, "cvc5", None)
    with pytest.raises(RuleproofError, match=r"ruleproof\[audit\]"):
        ruleproof.prove(squares_are_large, audit=True)


def test_random_tests_have_no_audit():
    with pytest.raises(RuleproofError, match="no proof to audit"):
        require_auditable(Command.TEST)


def test_the_shares_of_a_claim_add_up():
    audit = Audit({"queries": 1}, {"branches": 1}) + Audit({"queries": 1200}, {})
    assert list(audit_lines(audit)) == ["audit: confirmed 1,201 queries", "audit: left unconfirmed 1 branch"]
    assert (Audit({}, {}, disagreement="they differ") + audit).disagreement == "they differ"


def test_each_builder_of_terms_has_a_meaning_to_be_checked_against():
    builders = {name for name in logic.__all__ if inspect.isfunction(getattr(logic, name))}
    unsimplified = {"boolean", "conjuncts", "flag", "integer", "postorder", "variable"}
    assert builders - unsimplified <= {*MEANINGS, *LEMMAS}


def test_a_query_that_cvc5_was_not_asked_about_is_not_confirmed():
    from ruleproof.driver.auditing.answers import answer_again

    flags = [logic.flag(f"p{at}") for at in range(3000)]
    tally = Tally(Counter(queries=1))
    answer_again([Unsatisfiable(logic.all_of(flags), [], 0)], tally, Budget(steps=200_000), Random(0))
    assert not tally.confirmed["queries"] and tally.open["queries"] == 1


def test_a_run_that_the_budget_ends_is_not_compared_even_if_the_code_hides_that():
    def hiding():
        try:
            for _ in range(10**6):
                pass
        except BaseException:
            raise ValueError from None

    with pytest.raises(NotComparable), metered(Budget(steps=100)):
        outcomes(hiding, 1)
