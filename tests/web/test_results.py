"""The claims beside their source, in Chromium."""

from playwright.sync_api import expect

from tests.web.conftest import PHONE


def test_claims_stand_beside_their_source_and_one_fault_is_listed_once(look, own):
    page = look(f"{own.url}#/results")
    fault = page.locator(".definition", has_text="the field level of Tank")
    expect(fault).to_have_count(1)
    expect(fault.locator(".source mark")).to_contain_text("def fill(tank: Tank)")
    expect(fault.locator(".verdict")).to_have_text(["✗ refuted"])
    expect(fault.locator(".others")).to_contain_text("The same fault gives the same verdict onpump")
    expect(fault.locator(".others")).to_contain_text("pump is_low")
    expect(page.locator(".definition", has_text="def east").locator(".verdict")).to_have_text("· not decided")

    proof = page.locator(".definition", has_text="def is_early")
    expect(proof.locator(".source mark")).to_contain_text("count != 10**9")
    expect(proof.locator(".result pre")).to_be_visible()
    expect(proof.locator(".result pre")).to_contain_text("999999999")
    expect(proof.locator(".verdict")).to_have_text("~ bounded")
    expect(page.locator(".definition", has_text="def tick").locator(".verdict")).to_have_text("· not decided")
    source, verdict = (proof.locator(each).bounding_box() for each in (".source", ".result"))
    assert source["x"] + source["width"] < verdict["x"]
    expect(page.get_by_text("Other counterexamples")).to_have_count(0)
    assert sum("level of Tank" in each["error"] for each in own.call("saved")["failures"]) == 1


def test_a_machine_has_its_own_claims_below_it_and_fits_a_phone(visit, own):
    page = visit(f"{own.url}#/explore/tank.pump", PHONE)
    expect(page.locator(".result .title b").first).to_have_text("fill")
    expect(page.locator(".definition", has_text="is_early")).to_have_count(0)
    page.get_by_text("Show the graph").tap()
    expect(page.locator(".node")).to_have_count(6)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
