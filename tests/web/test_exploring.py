"""Machines, counterexamples and results, in Chromium and through the server's calls."""

import json

from playwright.sync_api import expect

from tests.conftest import HEADER
from tests.web.project import TANK
from tests.web.serving import served


def test_a_counterexample_is_walked_as_a_table_up_to_the_step_that_fails(visit, own):
    page = visit(f"{own.url}#/results")
    page.locator(".result", has_text="level of Tank").get_by_text("Open the counterexample").click()
    expect(page.locator(".trace b")).to_have_text(["the start", "turn(to=True)", *["fill()"] * 3])
    expect(page.locator(".operation").first).to_contain_text("fill() disabled: requires the valve is open")
    for level in (0, 4, 8):
        page.get_by_label("Forward").click()
        expect(page.locator(".trace [aria-current=step] small")).to_have_text(str(1 + level // 4))
        expect(page.locator(".state code").first).to_have_text(str(level))
    expect(page.locator(".changed")).to_have_text("level8was 4")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".remarks-part")).to_contain_text("the field level of Tank is 12")
    page.keyboard.press("Home")
    expect(page.locator(".state code")).to_have_text(["0", "False"])


def test_a_counterexample_is_walked_on_the_board_and_left_by_a_move_on_it(visit, own):
    page = visit(f"{own.url}#/explore")
    page.get_by_role("link", name="drawn: one_is_never_left").click()
    expect(page.locator(".claims .verdict").first).to_have_text("✓ true")
    page.get_by_label("To the end").click()
    expect(page.locator(".board text")).to_have_text("1 left")
    expect(page.locator(".claims .verdict").first).to_have_text("✗ false")
    page.locator('[data-pick="1"]').dblclick()
    expect(page.locator(".remarks-part")).to_contain_text("the state is final")
    expect(page.locator(".remarks-part")).to_contain_text("You have left the counterexample")


def test_a_machine_is_stepped_and_its_graph_leads_to_a_state(visit, own):
    page = visit(f"{own.url}#/explore/tank.pump")
    page.get_by_role("button", name="turn(to=True)").click()
    expect(page.locator(".changed th")).to_have_text("is_open")
    page.get_by_text("Show the graph").click()
    expect(page.locator(".node")).to_have_count(6)
    page.locator(".node.faulty").click()
    expect(page.locator(".state code")).to_have_text(["8", "True"])
    page.reload()
    page.get_by_label("Back").click()
    expect(page.locator(".state code")).to_have_text(["4", "True"])


def test_a_mutable_state_is_walked_with_arguments_that_are_values_and_never_code(own):
    def walk(*counts):
        steps = [{"operation": "spend", "arguments": {"count": each}} for each in counts]
        return own.call("walk", machine="purse.purse", start=1, steps=steps)

    assert walk("30", "50")["rows"] == [{"path": "coins", "value": "20", "was": "70"}]
    assert walk("30")["rows"][0]["value"] == "70"
    assert "no debt" in walk("101")["error"]
    assert 'requires "something is spent"' in walk("0")["error"]
    assert "is not a value of this type" in walk("open('made', 'w')")["error"]
    assert not (own.folder / "made").exists()


def test_a_step_with_a_free_choice_goes_the_way_of_the_counterexample_or_any_other(visit, own):
    page = visit(f"{own.url}#/explore")
    page.get_by_role("link", name="die: is_not_six").click()
    expect(page.locator(".state code")).to_have_text("0")
    page.keyboard.press("End")
    expect(page.locator(".state code")).to_have_text("6")
    page.locator(".remarks-part").get_by_role("button", name="1").click()
    expect(page.locator(".state code")).to_have_text("4")
    assert len(own.call("graph", machine="die.die")["nodes"]) == 8


def test_a_counterexample_is_never_named_by_a_path(own):
    file = next((own.folder / ".ruleproof" / "failures").iterdir())
    assert "no longer saved" in own.call("failure", failure=str(file))["error"]
    assert file.name not in json.dumps(own.call("saved"))


def test_results_come_from_a_run_started_in_the_page_and_say_when_the_spec_has_changed(visit, tmp_path):
    spec = tmp_path / "sums.py"
    spec.write_text(HEADER + "@theorem\ndef is_small(a: Digit, b: Digit) -> bool: return a + b < 18\n")
    with served(tmp_path, "sums.py") as server:
        page = visit(server.url)
        page.get_by_text("Verify now").click()
        expect(page.locator("[role=status]")).to_have_text("1 refuted")
        page.get_by_text("Open the counterexample").click()
        expect(page.locator(".values code")).to_have_text(["9", "9"])
        spec.write_text(spec.read_text().replace("18", "19"))
        [row] = server.call("results")["rows"]
        assert row["is_stale"] and not server.call("failure", failure=row["failure"])["still_fails"]


def test_results_and_counterexamples_of_version_1_open(tmp_path):
    (tmp_path / "tank.py").write_text(HEADER + TANK)
    saved = {"format": "ruleproof-counterexample", "version": 1, "root": ".", "claim": ["tank", "pump"]}
    saved |= {
        "fault": None,
        "machines": [],
        "constants": {},
        "goal": ["always", "is_low"],
        "engine": "explore",
    }
    saved |= {"error": "", "arguments": {}, "initial": "Tank(level=0, is_open=False)", "trace": []}
    (tmp_path / "kept.json").write_text(json.dumps(saved))
    row = {
        "subject": "fill",
        "kind": "contract",
        "claim": "fill",
        "file": "tank.py",
        "line": 1,
        "constants": {},
    }
    row |= {"verdict": "proved", "engine": "smt", "seconds": 0.1, "saved": None, "is_meant": False}
    row |= {"standing": "passed", "details": "", "time": 1.0}
    (folder := tmp_path / ".ruleproof" / "results").mkdir(parents=True)
    (folder / "latest.json").write_text(
        json.dumps({"format": "ruleproof-results", "version": 1, "rows": [row]})
    )
    with served(tmp_path, "tank.py", "kept.json") as server:
        assert server.call("results")["rows"] == [{**row, "is_stale": True, "failure": None}]
        assert server.call("failure", failure=server.call("describe")["opens_a_failure"])["subject"] == "pump"
