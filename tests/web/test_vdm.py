"""A VDM-SL spec in the explorer."""

import re

import pytest
from playwright.sync_api import expect

from ruleproof import RuleproofError
from ruleproof.driver.tasks import Address, Name
from ruleproof.project.loading.targets import resolve
from ruleproof.runtime.conformance import checker
from ruleproof.web.explorer import stepping
from ruleproof.web.explorer.notation import notation_of
from ruleproof.web.explorer.walks import Route

PYTHON = re.compile(r"_machine|_prime|frozenset|Map\(|Char\(|Quote\.|None|tuple\[|'t\d'|\w=\w")

KINDS = """
types
  Card :: code : nat  price : real  inv c == c.code < 100;
  Any = Card | <Red> | <Blue> | bool | real | char | token | seq of char | seq of nat | set of nat
      | map nat to [<Red>] | (nat * char) | seq of Hours;
  Hours = set of nat eq a = b == card a = card b
state Box of
  count : nat
  last : [Any]
init b == b.count > 1
end
operations
  Put : Any ==> ()
  Put(x) == last := x
"""


def test_names_starts_tooltips_and_typed_arguments_are_in_vdm_sl(look, own):
    page = look(f"{own.url}#/explore/desk.Desk")
    expect(page.locator(".heading p").first).to_have_text("desk.vdmsl::Desk")
    expect(page.locator(".state th").last).to_have_text("sign")
    page.get_by_role("button", name="Call'(mk_token(").first.click()
    expect(page.locator(".effect").first).to_have_text(
        re.compile(r'moods\(mk_token\("t\d"\)\): <Free> → <Busy>')
    )
    expect(page.locator(".effect").last).to_have_text(re.compile(r"returns \d"))

    page.get_by_text("Another start").click()
    page.get_by_placeholder("Desk").fill('mk_Desk({mk_token("t2")|-><Busy>}, nil, [])')
    page.keyboard.press("Enter")
    expect(page.locator(".state code")).to_have_text(['{mk_token("t2") |-> <Busy>}', "nil", "[]"])
    issue = page.locator(".operation", has_text="Issue")
    issue.get_by_text("Other arguments").click()
    for kind, text in (("Card", "mk_Card(0, 0, 0)"), ("token", 'mk_token("t1")'), ("seq of char", '"hello"')):
        issue.get_by_placeholder(kind).fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".trace b").last).to_have_text('Issue(mk_Card(0, 0, 0), mk_token("t1"), "hello")')
    expect(page.locator(".changed", has_text="card'").locator("code")).to_have_text("mk_Card(0, 0, 0)")

    page.get_by_text("Show the graph").click()
    expect(page.locator(".node[aria-current=true] title")).to_contain_text("mk_Desk({mk_token(")
    expect(page.locator(".source", has_text="Call'(who') ==")).to_have_count(1)
    assert not PYTHON.findall(page.locator("main").text_content())


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    (file := tmp_path_factory.mktemp("box") / "box.vdmsl").write_text(KINDS)
    target = resolve(str(file))
    return Address(target.root, Name(target.modules[0], "Box_machine"), {})


def read(box, text):
    expected = box.open().operations[0].parameters["x"]
    value = notation_of(box).read(text, expected)
    assert checker(expected)(value)
    return notation_of(box).value(value)


@pytest.mark.parametrize(
    "text",
    [
        *("mk_Card(1, 0.5)", "mk_Card(1, 2)", "<Red>", "true", "1", "-2.25", "'\\n'", '"a \\"b\\", c"', "[]"),
        *("[1, 2]", "{}", "{1, 2}", "{|->}", "{1 |-> nil, 2 |-> <Red>}", "mk_(1, 'a')", 'mk_token("=")'),
        *("mk_token(<Blue>)", "mk_token(mk_Card(1, 2))", "mk_token({1})", "[{1}, {}]"),
    ],
)
def test_whatever_the_page_prints_can_be_typed(box, text):
    assert read(box, text) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mk_Card(1)", "Card has the fields code : nat, price : real"),
        ("mk_Cart(1, 2)", "no record Cart. Did you mean Card?"),
        ("<Green>", "no quote <Green>"),
        ("{1 |-> nil, 1 |-> <Red>}", "1 maps to both"),
        ("Put(1)", "`Put(1)` is no literal"),
        ("1 / 0", "is no literal"),
        ("[1,", "syntax error"),
        ("", "syntax error"),
    ],
)
def test_other_text_is_refused_with_its_cause(box, text, cause):
    with pytest.raises(RuleproofError, match=re.escape(cause)):
        read(box, text)


def test_a_typed_value_must_meet_its_invariant_and_a_start_its_init(box):
    def walked(start, text):
        step = {"operation": "Put", "arguments": {"x": text}, "is_typed": True}
        return stepping.walked(Route(box, start, start is not None, [step], 1), None)

    assert "c.code < 100" in walked(None, "mk_Card(100, 1)")["refusal"]
    assert walked("mk_Box(70, nil)", "1 / 4")["rows"][1]["value"] == "0.25"
    assert not any(label.startswith(("mk_Box(0", "mk_Box(1,")) for _, label in walked(None, "1")["starts"])
    with pytest.raises(RuleproofError, match="`init` does not accept it"):
        walked("mk_Box(1, nil)", "1")
