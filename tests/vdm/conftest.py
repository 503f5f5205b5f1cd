"""Fixtures that write VDM-SL to a file, and evaluate or decide it in this process."""

import textwrap

import pytest

from ruleproof.driver.deciding.dispatch import decide
from ruleproof.driver.planning import plan
from ruleproof.driver.source_map import SourceMap
from ruleproof.driver.tasks import Command, Options
from ruleproof.project.loading import vdm_specs
from ruleproof.project.loading.targets import resolve_all
from ruleproof.project.loading.vdm_runs import Console


def answers(file, expressions, module=None):
    """A value for each expression. One that fails gives its message, and the rest still run."""
    console = Console([file], expressions, module, {})
    return [each.value or f"error: {each.error}" for each in console.evaluations()]


def results(file, command="prove", operations=(), **options):
    [target] = resolve_all([str(file)], operations)
    told = SourceMap(vdm_specs.translated(target.root, target.modules[0]))
    jobs = plan([target], Command(command), {}, Options(**{"timeout": 60, **options}), 1)
    rows = [row for job in jobs for task in job.tasks for row in decide(task).results]
    return [told.in_notation(told.placed(row)) for row in rows if told.has(row)]


@pytest.fixture
def vdm(tmp_path):
    def vdm(text, name="sample.vdmsl"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return file

    return vdm
