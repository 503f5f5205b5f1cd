"""The traces that the toolkit writes are logs that fit."""

import json
from dataclasses import asdict

import ruleproof
from ruleproof.driver.counterexamples.replay import replay_run
from ruleproof.project.claims.machines import Run, machine_claim
from ruleproof.report.as_itf import as_itf
from ruleproof.verdicts import Kind, Result
from tests.driver.conforming.specs import checked


def test_a_counterexample_fits_in_each_form_and_shows_its_broken_invariant(post):
    spec = ruleproof.load(post)
    claim, calls = machine_claim(spec.post), [(spec.ask, (1, -90)), (spec.take_in, (spec.Ask(1, -90),))]
    calls += [(spec.ask, (0, 5)), (spec.route, ("7",)), (spec.paint, (1, spec.Color.RED))]
    goal = next(each for each in claim.goals if each.form == "always")
    run = Run(claim.initials[0], tuple(ruleproof.Action(*each) for each in calls))
    example = replay_run(claim, goal, run).counterexample
    itf, steps = (
        as_itf(Result("", Kind.INVARIANT, "", "", 0, counterexample=example)),
        list(map(asdict, example.trace)),
    )
    bare = json.loads(itf)
    for state in bare["states"]:
        del state["#meta"]
    report = {"schema": 1, "results": [{"counterexample": {"initial": example.initial, "trace": steps}}]}
    for log in (itf, [bare], steps, [report]):
        found = checked(post, log)
        assert (found.verdict, found.steps) == ("fits", 5)
        assert [each.claim for each in found.broken] == ["is_quiet"]
    assert checked(post, itf.replace('"#bigint": "5"', '"#bigint": "6"', 1)).verdict == "does not fit"
