"""The pool, both with a fork server and as it runs on a system that cannot fork."""

import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from ruleproof import RuleproofError
from ruleproof.driver.workers.child import WorkerError, report_progress
from ruleproof.driver.workers.pool import Closed, Pool
from ruleproof.driver.workers.process import Crashed, TimedOut
from ruleproof.language.errors import suggestion
from ruleproof.project.loading.settings import required_verdict


@pytest.fixture(params=["forking", "spawning"])
def pool(request, monkeypatch):
    if request.param == "spawning":
        monkeypatch.delattr(os, "fork")
    with Pool(2) as pool:
        yield pool


def have_ended(processes):
    alive = psutil.wait_procs(processes, timeout=60)[1]
    return all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_a_worker_keeps_its_process_until_a_call_ends_it(pool):
    worker, heard = pool.worker(), []
    first = worker.call(os.getpid)
    assert worker.call(partial(suggestion, "a", [])) == "There are none."
    worker.call(partial(report_progress, "half"), progress=heard.append)
    with pytest.raises(RuleproofError, match="one of proved"):
        worker.call(partial(required_verdict, "perfect", "--require"))
    with pytest.raises(WorkerError, match="ZeroDivisionError"):
        worker.call(partial(divmod, 1, 0))
    assert (worker.call(os.getpid), heard) == (first, ["half"])

    with pytest.raises(Crashed, match="status 7"):
        worker.call(partial(os._exit, 7))
    with pytest.raises(TimedOut):
        worker.call(partial(time.sleep, 600), 0.1)
    assert worker.call(os.getpid) not in (first, os.getpid())


def test_the_reply_to_an_interrupted_call_is_not_taken_for_the_next(pool):
    def interrupt(message):
        raise KeyboardInterrupt

    worker = pool.worker()
    with pytest.raises(KeyboardInterrupt):
        worker.call(partial(report_progress, "now"), progress=interrupt)
    assert worker.call(partial(abs, -3)) == 3


def test_an_isolated_batch_has_a_process_to_itself(pool):
    batches = ["ab", "c", "de"]
    pids = dict(pool.map(lambda worker, _: worker.call(os.getpid), batches, isolates_batches=True))
    assert [len({pids[item] for item in batch}) for batch in batches] == [1, 1, 1]
    assert len(set(pids.values())) == len(batches)


def test_a_closed_worker_starts_nothing(pool):
    worker = pool.worker()
    pid = worker.call(os.getpid)
    worker.close()
    with pytest.raises(Closed):
        worker.call(os.getpid)
    assert not psutil.pid_exists(pid)


def test_a_fork_server_that_has_died_is_replaced():
    with Pool() as pool:
        server = psutil.Process(pool.worker().call(os.getppid))
        server.kill()
        assert have_ended([server]) and pool.worker().call(os.getppid) != server.pid


def test_a_worker_that_is_stuck_in_c_code_ends_with_a_killed_parent():
    script = """if True:
        import functools
        from ruleproof.driver.workers.child import report_progress
        from ruleproof.driver.workers.pool import Pool
        stuck = "import re; tell(1); re.match('(a*)*b', 'a' * 99)"
        action = functools.partial(exec, stuck, {"tell": report_progress})
        Pool().worker().call(action, progress=lambda _: print(flush=True))
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(children) == 2 and have_ended(children)


def test_workers_stay_in_the_session_where_their_niceness_counts(pool):
    worker = pool.worker()
    assert worker.call(partial(os.getsid, 0)) == os.getsid(0) and worker.call(os.getpgrp) != os.getpgrp()
