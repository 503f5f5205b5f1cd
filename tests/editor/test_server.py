"""The language server, through a real client."""

import psutil
from lsprotocol.types import DiagnosticSeverity, SymbolKind

MIDDLE = """\
from icontract import ensure, require

@require(lambda low, high: low < high)
@ensure(lambda low, high, result: low < result < high)
def midpoint(low: int, high: int) -> int:
    return (low + high) // 2

@ensure(lambda result: result >= 0)
def square(n: int) -> int:
    print("this is no message of the protocol")
    return n * n
"""
MARKS = "import pathlib\npathlib.Path(__file__).with_suffix('.ran').touch()\n"
BANK = """\
types
  -- Money that is owed is not kept here.
  Account :: owner : seq of char
             balance : nat;
functions
  /* 💰 */ rich : Account * nat -> bool
  rich(a, limit) == let margin = 1 in a.balance > limit + margin;

  less : nat -> nat
  less(n) == n - 1
"""


def test_a_save_shows_each_verdict_at_its_line_and_an_edit_takes_them_away(editor):
    file = editor.new("middle.py", MIDDLE)
    editor.save(file)
    editor.until(lambda: editor.verdicts(file) == {5: "refuted", 9: "proved"})
    refuted, proved = editor.shown(file)
    assert (refuted.severity, proved.severity) == (DiagnosticSeverity.Error, DiagnosticSeverity.Hint)
    assert "low = 0\nhigh = 1\nagain: ruleproof replay .ruleproof/" in refuted.message
    assert [each.command.title for each in editor.lenses(file).values()] == ["✗ refuted", "✓ proved"]
    assert list((editor.folder / ".ruleproof/cache").iterdir())
    editor.type(file, "\n" + MIDDLE)
    editor.until(lambda: not editor.shown(file))
    assert [each.range.start.line for each in editor.lenses(file).values()] == [5, 9]


def test_code_runs_only_on_request_and_a_lens_proves_just_its_claim(editor):
    file, script = editor.new("middle.py", MIDDLE + MARKS), editor.new("script.py", MARKS)
    editor.save(script)
    editor.type(file, MIDDLE + MARKS + "\n")
    editor.click(editor.lenses(file)["square"])
    editor.until(lambda: any("Save middle.py first" in each.message for each in editor.client.messages))
    editor.close(file)
    lens = editor.lenses(editor.open(file))["square"]
    assert (lens.command.title, list(file.parent.glob("*.ran"))) == ("prove", [])
    editor.click(lens)
    editor.until(lambda: editor.verdicts(file))
    assert editor.verdicts(file) == {9: "proved"}
    assert [each.name for each in file.parent.glob("*.ran")] == ["middle.ran"]


def test_an_edit_ends_the_work_on_the_old_text(editor):
    hang = (
        "import os, pathlib, time\npathlib.Path(__file__).with_suffix('.pid').write_text(str(os.getpid()))\n"
    )
    file = editor.new("slow.py", MIDDLE + hang + "time.sleep(600)\n")
    editor.save(file)
    pid = int(editor.until(lambda: "".join(each.read_text() for each in file.parent.glob("*.pid"))))
    assert editor.lenses(file)["square"].command.title == "proving…"
    editor.type(file, MIDDLE)
    editor.until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)
    assert editor.lenses(file)["square"].command.title == "prove"


def test_a_verdict_is_renewed_when_a_file_that_it_rests_on_is_saved(editor):
    limits = editor.new("limits.py", "MOST = 3\n")
    file = editor.new(
        "uses.py",
        "from limits import MOST\nfrom ruleproof import theorem\n@theorem\ndef t() -> bool: return MOST < 5",
    )
    editor.save(file)
    editor.until(lambda: editor.verdicts(file) == {4: "proved"})
    editor.save(limits, "MOST = 7\n")
    editor.until(lambda: editor.verdicts(file) == {4: "refuted"})


def test_a_spec_that_cannot_be_imported_says_why_at_that_line(editor):
    file = editor.new("broken.py", MIDDLE + "1 / 0\n")
    editor.save(file)
    [error] = editor.until(lambda: editor.shown(file))
    assert error.range.start.line == 11 and error.message.endswith("ZeroDivisionError: division by zero")


def test_all_errors_of_vdm_come_as_one_types_and_its_verdicts_on_a_save(editor):
    file = editor.new("bank.vdmsl", BANK)
    editor.type(file, BANK.replace("Account * nat", "Acount * nat").replace("n - 1", "m - 1"))
    first, second = editor.until(lambda: editor.shown(file))
    assert (first.range.start.character, first.range.end.character) == (18, 24)  # The bag is two units wide.
    assert (first.message, second.range.start.line) == ("unknown type Acount. Did you mean Account?", 9)
    editor.save(file, BANK)
    editor.until(lambda: editor.verdicts(file) == {6: "proved", 9: "refuted"})
    assert "n = 0" in editor.shown(file)[1].message


def test_vdm_has_an_outline_hover_and_definitions_even_beside_a_syntax_error(editor):
    file = editor.new("bank.vdmsl", BANK.replace("n - 1", "n - ").replace("\n", "\r\n"))
    account, rich = editor.outline(file)
    assert (rich.name, rich.kind, rich.range.end.line) == ("rich", SymbolKind.Function, 6)
    assert [each.name for each in account.children] == ["owner", "balance"]
    assert (
        "-- Money that is owed is not kept here.\nAccount :: owner"
        in editor.hover(file, 5, 19).contents.value
    )
    assert "\nlimit : nat\n" in editor.hover(file, 6, 51).contents.value
    [field] = editor.definitions(file, 6, 42)
    assert (field.range.start.line, field.range.start.character) == (3, 13)
    assert editor.hover(file, 4, 2) is None


def test_vdm_shows_a_warning_and_a_failure_that_lies_in_another_file(editor):
    text = "module Halves exports types H definitions\ntypes H = nat inv h == 8 div h > 1\nvalues V = 1\n"
    editor.new("halves.vdmsl", text + "end Halves", is_open=False)
    text = "module N imports from Halves all definitions\nfunctions\nf(h : Halves`H) r : nat ==\nHalves`V\n"
    file = editor.new("uses.vdmsl", text + "end N")
    [warning] = editor.until(lambda: editor.shown(file))
    assert (warning.severity, warning.range.start.line) == (DiagnosticSeverity.Warning, 3)
    editor.click(editor.lenses(file)["f"])
    editor.until(lambda: [each for each in editor.shown(file) if each.message.startswith("refuted")])
    assert editor.shown(file)[-1].range.start.line == 2


def test_a_module_finds_its_imports_in_its_folder_and_a_whole_spec_ignores_its_neighbors(editor):
    units = editor.new(
        "units.vdmsl", "module Units exports all definitions\nvalues ONE = 1\nend Units", is_open=False
    )
    text = "module M imports from Units all definitions\nfunctions\nf : nat -> nat1\n"
    text += "f(n) == n + Units`ONE\nend M"
    file = editor.new("main.vdmsl", text)
    assert [each.uri for each in editor.definitions(file, 3, 19)] == [units.as_uri()]
    editor.click(editor.lenses(file)["f"])
    editor.until(lambda: editor.verdicts(file) == {3: "proved"})
    editor.new("other.vdmsl", "types T = ", is_open=False)
    alone = editor.new("bank.vdmsl", BANK)
    editor.click(editor.lenses(alone)["rich"])
    editor.until(lambda: editor.verdicts(alone) == {6: "proved"})
