"""The examples in the docs do what the docs say."""

import re
import subprocess
import sys

import pytest

from tests.conftest import ROOT


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_shows_what_its_spec_prints(cli, write):
    write(blocks("README.md", "python")[0], "tank.py", header="")
    command, shown = blocks("README.md", "console")[0].split("\n", 1)
    assert cli(*command.split()[2:]).stdout.startswith(shown)


SPECS = blocks("docs/specs.md", "python") + blocks("docs/searching.md", "python")


@pytest.mark.parametrize("example", SPECS, ids=range(len(SPECS)))
def test_the_manuals_specs_are_proved(cli, write, example):
    assert cli("verify", write(example, header=""), "--require", "proved").returncode == 0


def test_the_manuals_settings_are_read(cli, write):
    write(blocks("docs/commands.md", "toml")[0], "pyproject.toml", header="")
    write(
        "@theorem\ndef sorting_keeps_items(xs: tuple[bool, ...]) -> bool: return sum(sorted(xs)) == sum(xs)"
    )
    done = cli("verify")
    assert done.returncode == 0 and "lists have any length" in done.stdout


def test_the_formula_is_what_explain_prints(cli, write):
    write(blocks("docs/inside.md", "python")[0], header="")
    command, shown = blocks("docs/inside.md", "console")[0].split("\n", 1)
    assert cli(*command.split()[2:]).stdout == shown


def test_the_example_of_the_functions_runs_as_a_script(write):
    script = write(blocks("docs/inside.md", "python")[1], header="")
    assert subprocess.run([sys.executable, script], cwd=script.parent).returncode == 0
