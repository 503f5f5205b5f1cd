"""JUnit and SARIF as independent readers see them, and the HTML page."""

import json
from html.parser import HTMLParser

import junitparser
import pytest
from sarif_pydantic import Sarif

HOSTILE = "<script>]]>&amp; [a](b) \x1b[31m \ud800 é"
SPEC = f"""
@ensure(lambda result: result < 9, {HOSTILE!r})
def same(n: Digit) -> int: return n
@theorem
def holds(n: Digit) -> bool: return n < 10
@theorem
def is_open(xs: Sequence[bool]) -> bool: return not isinstance(xs, dict)
@theorem(slow=True)
def waits() -> bool: return True
"""
SHOWN = "<script>]]>&amp; [a](b) \\x1b[31m \\ud800 é"


@pytest.fixture
def report(cli, write):
    def report(form):
        done = cli("prove", write(SPEC, "my spec.py"), "--require", "proved", "--format", form)
        assert done.returncode == 1 and "refuted" in done.stderr
        return done.stdout

    return report


def test_junit_has_a_case_for_each_claim(report):
    [suite] = junitparser.JUnitXml.fromstring(report("junit").encode())
    cases = {case.name: [type(each).__name__ for each in case.result] for case in suite}
    assert cases == {f"same: {SHOWN}": ["Failure"], "holds": [], "is_open": ["Error"], "waits": ["Skipped"]}
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (4, 1, 1, 1)


def test_sarif_has_what_does_not_pass(report):
    [run] = Sarif.model_validate(json.loads(report("sarif"))).runs
    assert [(each.rule_id, each.level.value) for each in run.results] == [
        ("contract", "error"),
        ("theorem", "warning"),
    ]
    place = run.results[0].locations[0].physical_location
    assert (place.artifact_location.uri, place.region.start_line) == ("my%20spec.py", 12)
    assert "n = 9" in run.results[0].message.text and "](" not in run.results[0].message.text


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_a_specs_text_stays_text_in_the_page(report):
    page = Page(report("html"))
    assert "script" not in page.tags and SHOWN in page.text and page.tags.count("details") == 3


def test_the_page_draws_each_state_of_a_trace(cli):
    small = ("--set", "width=3", "--set", "height=2")
    page = Page(
        cli("check", "dots::only_one_box_of_a_double_box_is_taken", *small, "--format", "html").stdout
    )
    assert page.tags.count("img") == 7
