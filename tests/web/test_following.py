"""The page follows the spec's files as they are saved."""

import pytest
from playwright.sync_api import expect

from tests.conftest import HEADER
from tests.web.serving import served

JUGS = """
BIG = constant("big", 5)
@dataclass(frozen=True)
class Jugs:
    small: Digit
    big: Digit
def fill(jugs: Jugs) -> Jugs: return replace(jugs, big=BIG)
@require(lambda jugs: jugs.small == 0 and jugs.big >= 3, "there is enough")
def pour(jugs: Jugs) -> Jugs: return Jugs(3, jugs.big - 3)
def never_two(jugs: Jugs) -> bool: return jugs.big != 2
puzzle = Machine(initial=Jugs(0, 0), operations=[fill, pour], invariants=[never_two])
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    (folder / "jugs.py").write_text(HEADER + JUGS)
    with served(folder, ".") as server:
        yield server


@pytest.fixture
def save(server):
    """Saves the spec with these words replaced, as an editor does that moves a new file into place."""

    def save(*changes):
        text = HEADER + JUGS
        for old, new in changes:
            text = text.replace(old, new)
        (draft := server.folder / ".draft").write_text(text)
        draft.replace(server.folder / "jugs.py")

    yield save
    save()
    server.call("verify", stop=True)


def walked(look, server):
    page = look(f"{server.url}#/explore/jugs.puzzle")
    for name in ("fill()", "pour()"):
        page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator(".state code")).to_have_text(["3", "2"])
    return page


def test_a_save_renews_the_walk_the_graph_and_the_constants(look, server, save):
    page = walked(look, server)
    page.get_by_text("Show the graph").click()
    expect(page.locator(".node.faulty")).to_have_count(1)
    save(('"big", 5', '"big", 7'))
    expect(page.locator(".state code")).to_have_text(["3", "4"])
    expect(page.locator(".heading").first).to_contain_text("big=7")
    page.locator(".node", has_text="small: 3big: 7").click()
    expect(page.locator(".state code")).to_have_text(["3", "7"])
    expect(page.locator(".node.faulty")).to_have_count(0)


def test_the_walk_outlasts_new_names_and_is_kept_as_far_as_it_replays(look, server, save):
    page = walked(look, server)
    save(("fill", "top_up"), ("puzzle", "riddle"))
    expect(page.locator(".trace b")).to_have_text(["the start", "top_up()", "pour()"])
    expect(page.locator("h1")).to_have_text("riddle")
    save(("fill", "brim"), ('"big", 5', '"big", 7'))
    expect(page.locator(".trace b")).to_have_text(["the start", "brim()", "pour()"])
    expect(page.locator(".state code")).to_have_text(["3", "4"])
    save((">= 3", ">= 6"))
    expect(page.locator(".remarks-part")).to_contain_text("Step 2, pour(), no longer replays")
    expect(page.locator(".remarks-part")).to_contain_text("there is enough")
    expect(page.locator(".trace .lost b")).to_have_text("pour()")
    expect(page.locator(".state code")).to_have_text(["0", "5"])
    save()
    expect(page.locator(".state code")).to_have_text(["3", "2"])


def test_a_syntax_error_stays_in_view_with_its_line_until_it_is_mended(look, server, save):
    page = walked(look, server)
    save(("Jugs: return replace", "Jugs return replace"))
    line = (HEADER + JUGS).partition("def fill")[0].count("\n") + 1
    expect(page.locator(".banner")).to_contain_text(f"jugs.py:{line}: syntax error")
    assert server.call("follow")["run"] == {"state": "idle"}
    page.reload()
    expect(page.locator(".banner")).to_contain_text("def fill(jugs: Jugs) -> Jugs return")
    save()
    expect(page.locator(".state code")).to_have_text(["3", "2"])
    expect(page.locator(".banner")).to_be_empty()


def test_a_save_decides_again_and_what_is_mended_is_no_longer_listed(look, server, save):
    page = look(f"{server.url}#/results")
    page.get_by_text("Verify now").click()
    page.get_by_text("Open the counterexample").click()
    expect(page.locator(".claims .verdict").first).to_have_text("✗ false")
    save(('"big", 5', '"big", 6'), ("!= 2", "!= 1"))
    expect(page.locator(".summary")).to_contain_text("✓ the counterexample no longer fails")
    page.get_by_role("link", name="Results").click()
    expect(page.locator(".definition", has_text="def never_two").locator(".verdict")).to_have_text("✓ proved")
    expect(page.locator(".verdict.failed, .stale")).to_have_count(0)
    assert server.call("saved") == {"failures": []}


def test_the_list_of_machines_follows_files_that_come_and_go(look, server, save):
    page = look(f"{server.url}#/explore")
    expect(page.locator(".machines b")).to_have_text(["puzzle"])
    (folder := server.folder / "more").mkdir()
    server.call("follow")
    (folder / "copy_of.py").write_text("import dataclasses, jugs\nother = dataclasses.replace(jugs.puzzle)\n")
    expect(page.locator(".machines b")).to_have_text(["puzzle", "other"])
    (folder / "copy_of.py").unlink()
    expect(page.locator(".machines b")).to_have_text(["puzzle"])


def test_stop_says_that_it_cut_the_run_short(look, server, save):
    page = look(f"{server.url}#/results")
    expect(page.locator(".definition").first).to_be_visible()
    endless = "import time\n@theorem\ndef waits(n: Digit) -> bool: return not time.sleep(600)\npuzzle ="
    save(("puzzle =", endless))
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".run p")).to_contain_text("Stopped: the run was cut short")
    expect(page.locator(".definition", has_text="def waits").locator(".verdict")).to_have_text(
        "· not decided"
    )
