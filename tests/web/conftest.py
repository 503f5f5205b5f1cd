"""One server with the bundled games, one with a user's project, and Chromium."""

import contextlib
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import HEADER
from tests.web import project
from tests.web.serving import PATIENCE, served

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    with served(tmp_path_factory.mktemp("games"), "--seed", 1) as server:
        yield server


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    for name, text in project.SPECS.items():
        (folder / name).write_text(HEADER + text, encoding="utf-8")
    (folder / "mine.py").write_text(project.STRATEGIES)
    (folder / "desk.vdmsl").write_text(project.DESK)
    for words in ("prove tank.py::fill counter.py", "check tank.py die.py turns.py nim.py::drawn"):
        command = [sys.executable, "-m", "ruleproof", *words.split()]
        assert subprocess.run(command, cwd=folder, capture_output=True).returncode == 1
    players = [word for name in ("hangs", "dies", "cheats") for word in ("--player", f"mine.py:{name}")]
    with served(folder, *project.SPECS, "desk.vdmsl", *players) as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("the tests in a browser need Chromium on the PATH: apt-get install chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET.split())
        yield browser
        browser.close()


def _new_page(chromium, device):
    page = chromium.new_context(**device, reduced_motion="reduce").new_page()
    page.set_default_timeout(PATIENCE * 1000)
    return page


@contextlib.contextmanager
def _watched(page, url):
    """No page may raise, or ask anything of another server."""
    faults, allowed = [], (url.partition("#")[0], "data:", "blob:")
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda each: each.url.startswith(allowed) or faults.append(each.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.goto(url)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert not faults


@pytest.fixture
def visit(chromium):
    """Opens an address in a browser of its own."""
    with contextlib.ExitStack() as stack:

        def visit(url, device=LAPTOP):
            page = _new_page(chromium, device)
            stack.callback(page.context.close)
            return stack.enter_context(_watched(page, url))

        yield visit


@pytest.fixture(scope="session")
def tab(chromium):
    return _new_page(chromium, LAPTOP)


@pytest.fixture
def look(tab):
    """Opens an address in a tab that tests take turns at, since a new browser costs seconds."""
    with contextlib.ExitStack() as stack:
        yield lambda url: stack.enter_context(_watched(tab, url))
        tab.unroute_all()
        if tab.url != "about:blank":
            tab.evaluate("Storage.prototype.setItem = () => {}; sessionStorage.clear()")
            tab.goto("about:blank")
