"""A full disk, a closed output, an early Ctrl-C and a lack of memory."""

import os
import resource
import subprocess
import sys
from functools import partial

import pytest

from ruleproof import files
from ruleproof.driver.execution import execute
from ruleproof.driver.tasks import Call
from ruleproof.driver.workers.pool import Pool

FALSE = "@ensure(lambda result: result > 0)\ndef fails(x: int) -> int: return abs(x)\n"
HUGE = "len([0] * 2**50)"


@pytest.fixture
def command(tmp_path):
    def command(*args, before=None, site=None, **streams):
        """`before` runs in the new process before Python starts, and `site` is code that runs as it does."""
        environment = dict(os.environ, PYTHONDONTWRITEBYTECODE="1")
        if site is not None:
            (folder := tmp_path / ".site").mkdir(exist_ok=True)
            (folder / "sitecustomize.py").write_text(site)
            environment["PYTHONPATH"] = os.pathsep.join([str(folder), *sys.path])
        done = subprocess.run(
            [sys.executable, "-m", "ruleproof", *map(str, args)],
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
            cwd=tmp_path,
            env=environment,
            preexec_fn=before,
            text=True,
            timeout=300,
        )
        assert "Traceback" not in (done.stderr or "") and "Exception ignored" not in (done.stderr or "")
        return done

    return command


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    "arguments", [["--help"], ["prove", "sample.py"], ["play", "dots", "first", "first"]]
)
def test_a_closed_pipe_is_status_2(command, write, closed_pipe, arguments):
    write(FALSE)
    done = command(*arguments, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (2, "error: cannot write to standard output: Broken pipe\n")


def test_a_closed_descriptor_is_status_2(command, write):
    done = command("prove", write(FALSE), "--format", "json", before=lambda: os.closerange(0, 2))
    assert done.returncode == 2 and "standard output: Bad file descriptor" in done.stderr


def test_a_spec_that_prints_to_a_closed_output_has_not_failed(command, write, closed_pipe):
    assert command("prove", write("print('hello')\n" + FALSE), stderr=closed_pipe).returncode == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="the system has no device that is always full")
def test_a_full_output_is_status_2(command):
    with open("/dev/full", "w") as full:
        assert command("nonsense", stderr=full).returncode == 2
        done = command("--version", stdout=full)
    assert done.returncode == 2 and "standard output: No space left on device" in done.stderr


def test_a_full_disk_gives_the_verdicts_and_then_status_2(command, write, tmp_path):
    done = command("prove", write(FALSE), before=room_for(100))
    assert done.returncode == 2 and "refuted" in done.stdout
    assert done.stderr.startswith("error: cannot write to .ruleproof") and "File too large" in done.stderr
    assert [each.name for each in (tmp_path / ".ruleproof").rglob("*") if each.is_file()] == [".gitignore"]


def test_a_full_disk_leaves_the_earlier_report_and_no_part_of_a_project(command, write, tmp_path):
    report = write("earlier", "report.txt", header="")
    done = command("show", "dots", "--output", report, before=room_for(20))
    assert done.returncode == 2 and "File too large" in done.stderr and "position" in done.stdout
    assert command("init", "new", before=room_for(200)).returncode == 2
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [report]
    assert report.read_text() == "earlier"


def test_a_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    files.write_whole(file, b"one")
    files.write_whole(link, b"two")
    assert link.is_symlink() and (file.read_bytes(), file.stat().st_mode & 0o777) == (b"two", 0o600)


INTERRUPTING = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores Ctrl-C.
class Late:
    def __set_name__(self, *_): signal.raise_signal(signal.SIGINT)
    __del__ = __set_name__
def hook(event, args):
    if event == "import" and args[0] == {module!r}:
        {how}
sys.addaudithook(hook)
"""


@pytest.mark.parametrize(
    ("module", "how"),
    [
        ("ruleproof.language", "signal.raise_signal(signal.SIGINT)"),
        ("typer", "Late()"),
        ("ruleproof.play.table", "Late()"),
        ("ruleproof.play.table", "Late.__del__ = lambda self: None; type('Holder', (), {'x': Late()})"),
    ],
    ids=["in the package", "in a finalizer", "in a later finalizer", "where Python wraps it"],
)
def test_ctrl_c_during_an_import_says_nothing(command, module, how):
    done = command("show", "dots", site=INTERRUPTING.format(module=module, how=how))
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


@pytest.mark.parametrize("engine", ["test", "check"])
def test_a_spec_that_runs_out_of_memory_is_not_refuted(decided, engine):
    text = f"""
    @ensure(lambda result: result >= 0)
    def grow(n: Tiny) -> Tiny: return {HUGE} % 2
    @require(lambda n: {HUGE} > 0)
    def guarded(n: Tiny) -> Tiny: return n
    m = Machine(initial=0, operations=[grow])
    """
    rows = [
        row for row in decided(text, engine).results if row.kind != "deadlock" and "initial" not in row.claim
    ]
    assert rows and all(row.verdict == "unknown" and "out of memory" in row.reason for row in rows)


def test_an_import_that_runs_out_of_memory_says_so(command, write):
    done = command("prove", write(HUGE, header=""))
    assert done.returncode == 2 and "sample.py:1: out of memory" in done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "bytearray(2**60)",
        "import os; os.kill(os.getpid(), 9)",
        "import z3; z3.main_ctx(); z3.set_param('memory_max_size', 1); [z3.Int(n) for n in range(10**7)]",
        "import z3; s = z3.Solver(); z3.set_param('memory_max_size', 1); s.from_string('(assert true)' * 99)",
    ],
)
def test_a_worker_that_runs_out_of_memory_says_so(code):
    with Pool(is_quiet=True) as pool:
        assert "out of memory" in execute(pool.worker(), Call(partial(exec, code, {}), 60))


LIKE_WINDOWS = """
import os, sys, threading
for name in "fork register_at_fork killpg setpgid sched_getaffinity sysconf nice getuid".split():
    delattr(os, name)
sys.modules["resource"] = sys.modules["fcntl"] = None
def stack_size(size=0, real=threading.stack_size):
    if size >= 256 << 20:
        raise ValueError(f"size not valid: {size} bytes")
    return real(size)
threading.stack_size = stack_size
sys.stdout.reconfigure(encoding="cp1252")
"""


def test_claims_are_decided_without_what_windows_lacks(command, write):
    text = "def höher(n: Tiny) -> Tiny: return (n + 1) % 3\nm = Machine(initial=0, operations=[höher])\n"
    done = command("verify", write(text + FALSE), "--format", "dot", site=LIKE_WINDOWS, encoding="utf-8")
    assert done.returncode == 1 and "höher" in done.stdout and "3 states" in done.stderr
    assert "unknown" not in done.stderr
