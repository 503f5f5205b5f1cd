"""Machines, their graphs and their counterexamples, in Chromium and through the server's calls."""

import itertools
import json
import re

from playwright.sync_api import expect

from tests.conftest import HEADER
from tests.web.project import TANK
from tests.web.serving import served


def test_a_counterexample_opens_at_the_step_that_fails_and_is_walked_as_a_table(look, own):
    page = look(f"{own.url}#/results")
    page.locator(".result", has_text="level of Tank").get_by_text("Open the counterexample").click()
    expect(page.locator(".trace b")).to_have_text(["the start", "turn(to=True)", *["fill()"] * 3])
    expect(page.locator(".trace .failing[aria-current=step]")).to_have_text("4fill() ✗ fails here")
    expect(page.locator(".effect")).to_have_text(["is_open: False → True", "level: 0 → 4", "level: 4 → 8"])
    expect(page.locator(".remarks-part")).to_contain_text("the field level of Tank is 12")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".changed")).to_have_text("level8was 4")
    page.keyboard.press("Home")
    expect(page.locator(".state-part code")).to_have_text(["0", "False"])
    expect(page.locator(".operation").first).to_contain_text("fill() disabled: requires the valve is open")


def test_a_lasso_opens_with_its_arguments_and_each_step_says_what_it_returned(look, own):
    page = look(f"{own.url}#/explore")
    page.get_by_role("link", name="turns: eventually(holds)").click()
    expect(page.locator(".about")).to_have_text("seat = 1")
    expect(page.locator(".claims li").first).to_have_text("falsegoal holds(seat=1)")
    expect(page.locator(".trace .failing.looping[aria-current=step]")).to_contain_text("✗ back to")
    page.get_by_role("button", name="give(to=1)").click()
    expect(page.locator("[aria-current=step] .effect")).to_have_text(["0 → 1", "returns 0"])
    expect(page.locator(".claims li").first).to_have_text("truegoal holds(seat=1)")


def test_a_counterexample_is_walked_on_the_board_and_left_by_a_move_on_it(look, own):
    page = look(f"{own.url}#/explore")
    page.get_by_role("link", name="drawn: one_is_never_left").click()
    expect(page.locator(".board text")).to_have_text("1 left")
    expect(page.locator(".claims .verdict").first).to_have_text("✗ false")
    page.locator('[data-pick="1"]').dblclick()
    expect(page.locator(".remarks-part")).to_contain_text("the state is final")
    expect(page.locator(".remarks-part")).to_contain_text("You have left the counterexample")


def test_a_machine_is_stepped_and_its_graph_leads_to_a_state(look, own):
    page = look(f"{own.url}#/explore/tank.pump")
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
        return own.call("walk", machine="purse.purse", start="Purse(coins=100)", steps=steps)

    assert walk("30", "50")["rows"] == [{"path": "coins", "value": "20", "was": "70"}]
    assert walk("30")["rows"][0]["value"] == "70"
    assert "no debt" in walk("101")["failure"]
    assert 'requires "something is spent"' in walk("0")["refusal"]
    assert "is not a value of this type" in walk("open('made', 'w')")["refusal"]
    assert not (own.folder / "made").exists()


def test_a_step_with_a_free_choice_goes_the_way_of_the_counterexample_or_any_other(look, own):
    page = look(f"{own.url}#/explore")
    page.get_by_role("link", name="die: is_not_six").click()
    expect(page.locator(".state code")).to_have_text("6")
    page.locator(".remarks-part").get_by_role("button", name="1").click()
    expect(page.locator(".state code")).to_have_text("4")
    assert len(own.call("graph", machine="die.die")["nodes"]) == 8


def test_a_counterexample_is_never_named_by_a_path(own):
    file = next((own.folder / ".ruleproof" / "failures").iterdir())
    assert "no longer saved" in own.call("failure", failure=str(file))["error"]
    assert file.name not in json.dumps(own.call("saved"))


def test_a_large_graph_shows_what_is_near_and_is_zoomed_and_grouped(look, own):
    page = look(f"{own.url}#/explore/grid.grid")
    page.get_by_text("Show the graph").click()
    expect(page.locator(".extent")).to_contain_text("The nearest 25 of 144 states")
    page.get_by_role("button", name="Spot(x=2, y=1)").click()
    expect(page.locator(".trace li")).to_have_count(4)
    expect(page.locator(".node[aria-current=true] text")).to_have_text(["x: 2", "y: 1"])
    expect(page.get_by_role("button", name="Spot(x=4, y=1)")).to_have_count(1)
    boxes = page.locator(".node rect").evaluate_all("all => all.map(each => each.getBoundingClientRect())")
    for a, b in itertools.combinations(boxes, 2):
        assert (
            a["right"] < b["left"]
            or b["right"] < a["left"]
            or a["bottom"] < b["top"]
            or b["bottom"] < a["top"]
        )
    drawing = page.locator(".graph svg")
    width = drawing.bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert drawing.bounding_box()["width"] > width
    page.get_by_role("button", name="Fit").click()
    assert drawing.bounding_box()["width"] <= page.locator(".graph").bounding_box()["width"]
    page.get_by_label("Group by").select_option("y")
    expect(page.locator(".node text")).to_have_text(
        [text for y in range(12) for text in (f"y: {y}", "12 states")]
    )
    page.locator(".node", has_text="y: 3").click()
    expect(page.locator(".state code")).to_have_text(["2", "3"])


def test_no_click_is_lost_while_a_step_is_on_its_way(look, own):
    page, held = look(f"{own.url}#/explore/grid.grid"), []
    east, north = (page.get_by_role("button", name=name, exact=True) for name in ("east()", "north()"))
    east.wait_for()
    page.route("**/api/walk", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/walk"):
        east.click()
    north.click()
    east.hover()
    page.mouse.down()
    with page.expect_request_finished(lambda request: request.url.endswith("walk")):
        held[0].continue_()
    page.mouse.up()
    expect(page.locator(".trace b")).to_have_text(["the start", "east()", "north()", "east()"])


def test_calls_that_were_not_tried_are_not_called_disabled(look, own):
    page = look(f"{own.url}#/explore/grid.vast")
    expect(page.locator(".operation h4")).to_have_text(
        ["scale not tried", re.compile(r"jump \d+ tried and disabled, the rest not tried")]
    )
    expect(page.locator(".remarks-part")).to_be_empty()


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
        fill = server.call("results")["definitions"][0]["rows"][0]
        assert fill == {**row, "line": fill["line"], "is_stale": True, "failure": None, "others": []}
        assert server.call("failure", failure=server.call("describe")["opens_a_failure"])["subject"] == "pump"
