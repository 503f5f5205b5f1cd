"""What a task's process has done before depends on the plan alone."""

from ruleproof.driver.batching import batches
from ruleproof.driver.planning import plan
from ruleproof.driver.tasks import Command, Options
from ruleproof.project.loading.targets import resolve

SPLIT = '@theorem(split="n", at=[{{"size": 1}}, {{"size": 2}}])\ndef {}(n: Digit) -> bool: return n < 10\n'
WHOLE = SPLIT.format("c").replace('split="n", ', "")
RECORDER = """
import os, time
def record(name):
    with open("history", "a") as file:
        print(os.getpid(), name, file=file)
    if name == os.environ.get("SLOW"):
        del os.environ["SLOW"]
        time.sleep(0.5)
    return True
"""


def test_claims_at_the_same_constants_meet_in_each_share(write):
    file = write('SIZE = constant("size", 1)\n' + SPLIT.format("a") + SPLIT.format("b") + WHOLE)
    tasks = [
        task for job in plan([resolve(str(file))], Command.PROVE, {}, Options(), 2) for task in job.tasks
    ]
    found = [[tasks[at] for at in batch] for batch in batches(tasks, 2)]
    assert [[task.address.claim.name for task in batch] for batch in found] == [
        ["a", "b", "c"],
        ["a", "b"],
    ] * 2
    assert all(len({(task.constants, task.share[0]) for task in batch}) == 1 for batch in found)


def test_the_same_claims_share_a_process_whichever_of_them_is_slow(cli, write, tmp_path, monkeypatch):
    write(RECORDER + "".join(f"@theorem\ndef t{at}() -> bool: return record('t{at}')\n" for at in range(16)))

    def histories(slow):
        monkeypatch.setenv("SLOW", slow)
        assert cli("test", "sample.py", "--jobs", "2", "--no-cache").returncode == 0
        by_process = {}
        for pid, name in map(str.split, (tmp_path / "history").read_text().splitlines()):
            by_process.setdefault(pid, {})[name] = None
        (tmp_path / "history").unlink()
        return sorted(map(list, by_process.values()))

    assert histories("t0") == histories("t5") == sorted([f"t{at}", f"t{at + 1}"] for at in range(0, 16, 2))


def test_a_split_proof_has_a_longer_default_timeout_and_keeps_one_that_is_given(write):
    target = resolve(str(write('SIZE = constant("size", 1)\n' + SPLIT.format("a") + WHOLE)))

    def timeouts(options):
        jobs = plan([target], Command.PROVE, {}, options, 2)
        return {task.address.claim.name: task.options.timeout for job in jobs for task in job.tasks}

    assert timeouts(Options()) == {"a": 900, "c": 300}
    assert timeouts(Options().with_timeout(7)) == {"a": 7, "c": 7}
