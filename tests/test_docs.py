"""The examples in the docs do what the docs say."""

import re
import runpy
import subprocess
import sys

import hypothesis
import pytest

from tests.conftest import ROOT


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_shows_what_its_spec_prints(cli, write):
    spec = blocks("README.md", "python")[0]
    command, shown = blocks("README.md", "console")[0].split("\n", 1)
    write(spec, command.split()[-1], header="")
    assert cli(*command.split()[2:]).stdout.startswith(shown)
    write(spec.replace("low < result", "low <= result"), command.split()[-1], header="")
    assert cli(*command.split()[2:], "--require", "proved").returncode == 0


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_each_link_leads_to_a_page_and_a_heading(page):
    for file, anchor in re.findall(
        r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        text = (page.parent / (file or page.name)).read_text(encoding="utf-8")
        headings = (re.sub(r"[^\w -]", "", each).lower() for each in re.findall("(?m)^#+ (.*)", text))
        assert not anchor or anchor in [each.replace(" ", "-") for each in headings], (file, anchor)


@pytest.mark.parametrize("page", ["docs/architecture.md", "docs/extending.md"])
def test_each_path_in_the_maintainers_pages_exists(page):
    paths = re.findall(r"`([\w/]+/[\w.]*)`", (ROOT / page).read_text(encoding="utf-8"))
    assert paths
    assert [
        each for each in paths if not ((ROOT / each).exists() or (ROOT / "ruleproof" / each).exists())
    ] == []


SPECS = [
    each
    for page in ("specs", "searching", "temporal", "any-size", "collections", "lemmas")
    for each in blocks(f"docs/{page}.md", "python")
]


@pytest.mark.parametrize("example", SPECS, ids=range(len(SPECS)))
def test_the_manuals_specs_are_proved(cli, write, example):
    command = "prove" if example.startswith("# ruleproof prove") else "verify"
    assert cli(command, write(example, header=""), "--require", "proved").returncode == 0


def test_the_page_on_testing_shows_what_its_spec_prints(cli, write):
    command, shown = blocks("docs/testing.md", "console")[0].split("\n", 1)
    write(blocks("docs/testing.md", "python")[0], command.split()[-1].partition(":")[0], header="")
    assert cli(*command.split()[2:]).stdout.startswith(shown)


def test_the_page_on_conformance_shows_what_its_log_and_its_object_give(cli, write, monkeypatch):
    page = "docs/conformance.md"
    (spec, test), [log] = blocks(page, "python"), blocks(page, "json")
    command, shown = blocks(page, "console")[0].split("\n", 1)
    monkeypatch.syspath_prepend(write(spec, "inbox.py", header="").parent)
    write(log, "inbox.jsonl", header="")
    done = cli(*command.split()[2:])
    assert (done.returncode, done.stdout) == (1, shown)
    mended = cli("conform", "inbox.py", "-", "--format", "json", typed=log.replace('["print"]', '["scan"]'))
    assert (mended.returncode, mended.json["verdict"], mended.json["steps"]) == (0, "fits", 3)
    case = runpy.run_path(write(test, "spool.py", header=""))["TestSpool"]
    case.settings = hypothesis.settings(case.settings, derandomize=True, database=None, phases=["generate"])
    with pytest.raises(AssertionError) as caught:
        case().runTest()
    assert str(caught.value).splitlines()[0] == blocks(page, "text")[0].splitlines()[0]


def test_the_manuals_settings_are_read(cli, write):
    write(blocks("docs/commands.md", "toml")[0], "pyproject.toml", header="")
    write("""
        @theorem
        def sorting_keeps_items(xs: Sequence[bool]) -> bool: return not isinstance(xs, dict)
    """)
    done = cli("verify")
    assert done.returncode == 0 and "it takes any class of sequence" in done.stdout


def test_the_formula_is_what_explain_prints(cli, write):
    write(blocks("docs/inside.md", "python")[0], header="")
    command, shown = blocks("docs/inside.md", "console")[0].split("\n", 1)
    assert cli(*command.split()[2:]).stdout == shown


def test_the_example_of_the_functions_runs_as_a_script(write):
    script = write(blocks("docs/inside.md", "python")[1], header="")
    assert subprocess.run([sys.executable, script], cwd=script.parent).returncode == 0


def test_the_manuals_strategy_plays(cli, write):
    write(blocks("docs/playing.md", "python")[0], "mine.py", header="")
    players = "mine:corners_first+first", "first"
    done = cli(
        "match",
        "reversi",
        *players,
        "--games",
        1,
        "--set",
        "shape=square",
        "--set",
        "size=8",
        "--format",
        "json",
    )
    assert done.json["games"] == 1


def test_the_protocol_goes_from_its_first_model_to_a_checked_log(cli, write):
    page = "docs/protocols.md"
    parts = blocks(page, "python")
    write(blocks(page, "json")[0], "lease.jsonl", header="")
    for at, (session, status) in enumerate(zip(blocks(page, "console"), (1, 0, 0, 1), strict=True), 1):
        write("\n".join(parts[:at]), "lease.py", header="")
        command, *shown = session.splitlines()
        done = cli(*command.split()[2:])
        printed = iter(done.stdout.splitlines())
        assert [line for line in shown if not any(each.startswith(line) for each in printed)] == []
        assert done.returncode == status
