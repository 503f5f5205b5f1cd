"""A real Dask cluster on loopback. Its workers start in a folder of their own."""

import json
import subprocess
import sys
import time

import pytest
from distributed import Client, LocalCluster

from tests.engines.explore.machines import DEPTH, STATES, TRANSITIONS, dials

CLAIMS = """
from helper import LAST
@theorem(split="n")
def is_small(n: Digit) -> bool: return n <= LAST
@theorem(split="n")
def is_not_last(n: Digit) -> bool: return n != LAST
"""


class Cluster:
    def __init__(self, folder, count):
        self.scheduler = LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=str(folder)
        )
        self.address = self.scheduler.scheduler_address
        options = [
            "--host",
            "127.0.0.1",
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--local-directory",
            folder,
        ]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, *options]
        self.workers = [
            subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(count)
        ]
        self.client = Client(self.address, set_as_default=False)

    def __enter__(self):
        self.client.wait_for_workers(len(self.workers), timeout=120)
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self.client.close()
        self.scheduler.close()

    def run_and_kill_a_worker(self, folder, is_due, *args):
        command = [sys.executable, "-m", "ruleproof", *args, "--scheduler", self.address, "--format", "json"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as run:
            while run.poll() is None and not is_due(self.client):
                time.sleep(0.05)
            self.workers[0].kill()
            return json.loads(run.communicate(timeout=200)[0])["results"], run.returncode


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), 3) as started:
        yield started


def test_the_workers_together_find_every_state_once(cli, write, cluster):
    done = cli("check", write(dials(label=2**70)), "--scheduler", cluster.address, "--format", "json")
    [machine] = done.json["machines"]
    assert (machine["states"], machine["transitions"], machine["depth"]) == (STATES, TRANSITIONS, DEPTH)
    assert done.returncode == 0 and machine["complete"]


def test_a_trace_crosses_the_workers_and_is_the_shortest(cli, write, cluster):
    file = write(dials("dials.at[1:4] != (3, 1, 4)"))
    rows = cli("check", file, "--scheduler", cluster.address, "--format", "json").json["results"]
    assert [len(row["counterexample"]["trace"]) for row in rows if row["verdict"] == "refuted"] == [8]


def test_the_workers_together_stop_at_a_limit(cli, write, cluster):
    done = cli(
        "check", write(dials()), "--max-states", 1000, "--scheduler", cluster.address, "--format", "json"
    )
    assert (done.json["machines"][0]["states"], done.json["results"][-1]["verdict"]) == (1000, "bounded")


def test_proofs_take_their_source_along_and_come_back_as_they_would_here(cli, write, cluster):
    write("LAST = 9", "helper.py", header="")
    file = write(CLAIMS)
    here, there = (
        cli("prove", file, "--format", "json", *more).json for more in ((), ("--scheduler", cluster.address))
    )
    for row in (*here["results"], *there["results"]):
        row["seconds"] = 0
    assert here == there and cli("replay", there["results"][1]["counterexample"]["saved"]).returncode == 1


def test_a_search_that_loses_a_worker_says_so(write, tmp_path, tmp_path_factory):
    text = "def up(n: int) -> int: return n + 1\nm = Machine(initial=0, operations=[up])"
    with Cluster(tmp_path_factory.mktemp("cluster"), 2) as own:
        rows, status = own.run_and_kill_a_worker(
            tmp_path, lambda client: all(client.has_what().values()), "check", write(text)
        )
    assert (status, rows[-1]["verdict"]) == (3, "unknown") and "run it again" in rows[-1]["reason"]


def test_a_proof_that_loses_a_worker_goes_to_another(write, tmp_path, tmp_path_factory):
    write("LAST = 9", "helper.py", header="")
    with Cluster(tmp_path_factory.mktemp("cluster"), 2) as own:
        rows, _ = own.run_and_kill_a_worker(
            tmp_path, lambda client: all(client.processing().values()), "prove", write(CLAIMS)
        )
    assert [row["verdict"] for row in rows] == ["proved", "refuted"]


@pytest.mark.cold
def test_nothing_else_needs_dask(cli, write, tmp_path):
    write("raise ImportError('no Dask here')", "distributed.py", header="")
    file = write(dials(), "specs/dials.py")
    assert cli("check", file).returncode == 0
    done = cli("check", file, "--scheduler", "tcp://127.0.0.1:9")
    assert done.returncode == 2 and "ruleproof[cluster]" in done.stderr


def test_symmetry_and_a_constraint_work_on_the_workers_and_interned_values_stay_at_home(cli, write, cluster):
    spec = write("""
        Worker = Annotated[int, Interval(ge=0, lt=3), Symmetric]
        Counts = Annotated[Map[Worker, Nat], Total]
        def work(counts: Counts, w: Worker) -> Counts: return counts | {w: counts[w] + 1}
        shared = Machine(
            initial=Map({0: 0, 1: 0, 2: 0}), operations=[work],
            constraint=lambda counts: max(counts.values()) < 4,
            invariants=[refuted(lambda counts: sum(counts.values()) < 10)],
        )
        def send(net: frozenset[tuple[int, str]], on: bool) -> frozenset[tuple[int, str]]:
            return net ^ {(+on, "x")}
        local = Machine(initial=frozenset(), operations=[send])
    """)
    done = cli("check", spec, "--scheduler", cluster.address, "--format", "json")
    assert [(each["states"], each["backend"], each["notes"]) for each in done.json["machines"]] == [
        (20, "native", ["states are counted up to the renaming of {0, 1, 2}"]),
        (4, "native", ["the cluster was not used, since its workers cannot share interned values"]),
    ]
    [example] = [row["counterexample"] for row in done.json["results"] if row["counterexample"]]
    assert (done.returncode, len(example["trace"])) == (0, 10)
