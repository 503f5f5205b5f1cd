import json
import os
import pty
import signal
import subprocess
import sys
import time

import psutil
import pytest

TRUE = "@ensure(lambda result: result >= 0)\ndef holds(x: int) -> int: return abs(x)\n"
FALSE = '@ensure(lambda result: result > 0, "it is positive")\ndef fails(x: int) -> int: return abs(x)\n'
BOUNDED = "@theorem\ndef short(xs: Sequence[bool]) -> bool: return not isinstance(xs, dict)\n"
ENDLESS = "import time\n@theorem\ndef endless() -> bool:\n    time.sleep(1000)\n"


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (TRUE, (), 0),
        (TRUE + FALSE + BOUNDED, ("--require", "proved"), 1),
        (BOUNDED, (), 0),
        (BOUNDED, ("--require", "proved"), 3),
        ("@require(lambda x: x > 9)\ndef none(x: Digit) -> None: pass", (), 1),
        ("@theorem(refuted=True)\ndef t(x: Digit) -> bool: return x < 9", (), 0),
        ("@theorem(refuted=True)\ndef t(x: Digit) -> bool: return x < 10", (), 1),
        (ENDLESS, ("--timeout", "0.5", "--require", "unsupported"), 3),
    ],
)
@pytest.mark.cold
def test_the_exit_status_follows_the_verdicts(cli, write, text, options, status):
    assert cli("verify", write(text), *options).returncode == status


def test_json_has_the_promised_shape_even_if_the_spec_prints(cli, write):
    write("print('at import')\n" + FALSE.replace("return abs(x)", "print('in a call'); return abs(x)"))
    report = cli("prove", "sample.py", "--format", "json").json
    [row] = report["results"]
    example = row.pop("counterexample")
    assert (report["schema"], report["machines"], example["arguments"], example["trace"]) == (
        1,
        [],
        {"x": "0"},
        None,
    )
    expected = {
        "subject": "fails",
        "kind": "contract",
        "claim": "it is positive",
        "file": "sample.py",
        "line": 12,
    }
    expected |= {"verdict": "refuted", "expected": "holds", "engine": "smt", "constants": {}, "cached": False}
    assert row.items() >= expected.items()


def test_a_spec_that_kills_its_process_costs_one_claim(cli, write):
    write("import os\n@theorem\ndef dies() -> bool: os._exit(7)\n" + TRUE)
    done = cli("verify", "sample.py", "--format", "json", "--jobs", "1")
    assert [row["verdict"] for row in done.json["results"]] == ["unknown", "proved"]


def test_a_project_accepts_a_weaker_verdict_by_name_and_shows_its_reason(cli, write):
    write(BOUNDED)
    write('[tool.ruleproof]\nrequire = "proved"', "pyproject.toml", header="")
    assert cli("verify").returncode == 3
    write(
        '[tool.ruleproof]\nrequire="proved"\naccept.short={verdict="bounded", reason="any length"}',
        "pyproject.toml",
        header="",
    )
    done = cli("verify")
    assert done.returncode == 0 and "any length" in done.stdout


def test_a_project_can_insist_on_complete_contracts(cli, write):
    write(
        "class S(NamedTuple):\n    n: Digit\ndef stay(s: S) -> S: return s\n"
        "m = Machine(initial=S(0), operations=[stay])"
    )
    write("[tool.ruleproof]\ncomplete-contracts = true", "pyproject.toml", header="")
    done = cli("verify")
    assert done.returncode == 2 and all(each in done.stderr for each in ("@invariant", "@require", "@ensure"))


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (TRUE, ["sampel.py"], "Did you mean sample.py"),
        ("def broken(:", ["sample.py"], "sample.py:10: syntax error"),
        ("import no_such_package", ["sample.py"], "sample.py:10: cannot import no_such_package"),
        ("X = 1 // 0", ["sample.py"], "sample.py:10: the spec cannot be imported: ZeroDivisionError"),
        (TRUE, ["sample.py::hold"], "Did you mean holds"),
        (TRUE, ["sample.py", "--set", "size=3"], "no constant named size"),
        (TRUE, ["sample.py", "--set", "size"], "NAME=VALUE"),
        (TRUE, ["sample.py", "--require", "perfect"], "one of proved"),
        (TRUE, ["sample.py", "--output", "sample.py"], "in place of Python source"),
        (TRUE, ["sample.py", "--output", "."], "cannot write"),
        ("@theorem\ndef t(x): return True", ["sample.py"], "sample.py:11: the parameter x of t needs a type"),
        ("@require(lambda amout: True)\ndef f(amount: int): pass", ["sample.py"], "Did you mean amount"),
        ("@require(lambda n: (i for i in range(n)))\ndef f(n: int): pass", ["sample.py"], "bare generator"),
        ("X = 1", ["sample.py"], "nothing to check"),
    ],
)
def test_bad_input_names_the_place_and_the_fix(cli, write, text, arguments, message):
    write(text)
    done = cli("verify", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_optimized_python_is_refused(cli, write):
    done = cli("verify", write(FALSE), python=["-O"])
    assert done.returncode == 2 and "python -O" in done.stderr


def test_a_specs_text_cannot_drive_the_terminal(cli, write):
    done = cli("prove", write(FALSE.replace("it is positive", r"[red]\x1b[2J")))
    assert "\x1b" not in done.stdout + done.stderr and r"[red]\x1b[2J" in done.stdout


def test_output_goes_to_the_file_that_is_named(cli, write, tmp_path):
    assert cli("prove", write(TRUE), "--format", "json", "--output", "out/report.json").stdout == ""
    assert json.loads((tmp_path / "out/report.json").read_text())["results"][0]["verdict"] == "proved"


def test_progress_shows_on_a_terminal_only(cli, write, tmp_path):
    assert cli("prove", write(TRUE)).stderr == ""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "ruleproof", "prove", "sample.py", "--no-cache"]
    subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    os.close(terminal)
    shown = os.read(screen, 1 << 16)
    assert b"planning  sample.py" in shown and b"0/1  holds" in shown
    os.close(screen)


def test_ctrl_c_prints_what_was_decided_and_leaves_no_process(write, tmp_path):
    write(TRUE + ENDLESS)
    command = [sys.executable, "-m", "ruleproof", "verify", "sample.py"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=restore
    ) as process:
        assert "proved" in process.stdout.readline()
        time.sleep(0.2)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert "Interrupted: 1 proved, 1 unknown" in process.stdout.read()
    assert process.returncode == 130
    assert workers and not any(each.is_running() for each in workers)


def test_a_terminal_without_unicode_can_still_tell_the_marks_apart(cli, write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    lines = cli("prove", write(TRUE + FALSE)).stdout.splitlines()
    assert [line[:9] for line in lines[:2]] == ["+ proved ", "X refuted"]


def test_a_slow_claim_is_checked_with_full_or_by_name_and_is_never_left_out_silently(cli, write):
    write("""
        @theorem
        def quick(n: Digit) -> bool: return n < 10
        @theorem(slow=True)
        def lengthy(n: Digit) -> bool: return n < 9
    """)
    done = cli("prove", "sample.py", "--format", "json")
    assert (done.returncode, [each["subject"] for each in done.json["left_out"]]) == (0, ["lengthy"])
    assert "Not checked without --full, because they are slow: lengthy" in cli("prove", "sample.py").stdout
    for arguments in (["sample.py", "--full"], ["sample.py::lengthy"], ["sample.py::lengthy", "sample.py"]):
        assert cli("prove", *arguments).returncode == 1
