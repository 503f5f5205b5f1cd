"""The work of a run grows in proportion to its claims. Work is counted in calls of functions."""

import cProfile
import os
from types import SimpleNamespace

import pytest

from benchmarks.scaling import write_project
from ruleproof.driver.cache import Cache
from ruleproof.driver.execution import TaskPool
from ruleproof.driver.session import Listener, Session
from ruleproof.driver.tasks import Answer, Command, Options
from ruleproof.report import latest
from ruleproof.report.as_text import lines_for
from ruleproof.verdicts import Kind, Result, Verdict


def all_proved(pool, tasks, tick):
    """Stands in for the workers, whose calls would not be counted."""
    for at, task in enumerate(tasks):
        tick({at: None})
        yield at, Answer((Result(task.address.claim.name, Kind.CONTRACT, "", "", 1, Verdict.PROVED),))


def calls_to_verify(claims, cached):
    with cProfile.Profile() as profile:
        report = Session(Command.VERIFY, Options(), cache=Cache()).run(["."], {})
        list(lines_for(report.results, ()))
        latest.keep(report.results, 0.0)
    assert [each.result.is_cached for each in report.results] == [cached] * claims
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("per_file", [1000, 2])
def test_twice_as_many_further_claims_cost_twice_the_work(tmp_path, monkeypatch, per_file):
    monkeypatch.delattr(os, "fork")  # Planning then runs in this process.
    # Its audit hook could not be removed from this process, and would slow every later test.
    monkeypatch.setattr("ruleproof.driver.isolated_planning.watch_imports", lambda: None)
    # No worker is needed, so no interpreter is started for one.
    monkeypatch.setattr("ruleproof.driver.workers.pool.Launcher", lambda *_: SimpleNamespace(close=int))
    monkeypatch.setattr(TaskPool, "run", all_proved)
    costs = []
    for claims in (2, 40, 80, 160):  # The first run pays for imports.
        (folder := tmp_path / str(claims)).mkdir()
        monkeypatch.chdir(folder)
        write_project(folder, claims, per_file)
        costs.append([calls_to_verify(claims, cached) for cached in (False, True)])
    for _, few, more, most in zip(*costs, strict=True):
        assert most - more < 2.1 * (more - few)


def test_progress_is_shown_while_the_run_is_planned(tmp_path, monkeypatch):
    heard = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Listener, "working", lambda _, *progress: heard.append(progress))
    write_project(tmp_path, 1, 1)
    Session(Command.PROVE, Options()).run(["."], {})
    assert heard[0] == (0, 0, {"claims_0.py": 0}) and (0, 1, {"next_1": 0}) in heard
