"""The commands on `.vdmsl` files, through worker processes, the cache and saved counterexamples."""

import json
import subprocess
import sys

from tests.vdm.test_deciding import LOCKERS

HALF = "values LIMIT = 4\nfunctions\n  half : nat -> nat\n  half(n) == n / 2\n  pre n = LIMIT\n"


def test_eval_prints_a_result_a_line_and_stops_at_an_error(cli, vdm):
    file = vdm("module First definitions values v = 1 end First\n" + LOCKERS)
    asked = ["claim(<Ann>, 2)", "holder", "First`v", "claim(<Ann>, 1)", "1"]
    done = cli("eval", file, "--module", "Lockers", *(word for each in asked for word in ("-e", each)))
    assert (done.returncode, done.stdout) == (1, "()\n{2 |-> <Ann>}\n1\n")
    assert "a precondition fails" in done.stderr
    done = cli("eval", file, "-e", "holder")
    assert (done.returncode, done.stderr.split(": ")[1:3]) == (
        2,
        ["<expression 1>:1:1", "unknown name holder. Define it, or import it.\n"],
    )


def test_what_import_writes_is_a_spec_of_its_own(cli, vdm, tmp_path):
    vdm(LOCKERS, "lockers.vdmsl")
    assert cli("import", "lockers.vdmsl", "-o", "out").returncode == 0
    done = cli("check", "out", "--format", "json", "--jobs", "1")
    assert [row["file"] for row in done.json["results"] if row["verdict"] == "refuted"] == ["out/lockers.py"]
    plain = "from lockers import *; print(take(initial_Hall, Quote.Ann, 1).holder[1].name)"
    assert subprocess.check_output([sys.executable, "-c", plain], cwd=tmp_path / "out", text=True) == "Ann\n"
    (tmp_path / "out" / "lockers.py").write_text("# edited\n")
    assert "--force" in cli("import", "lockers.vdmsl", "-o", "out/lockers.py").stderr
    assert (tmp_path / "out" / "lockers.py").read_text() == "# edited\n"


def test_the_cache_follows_the_text_and_the_constants(cli, vdm):
    def proved(*options):
        [row] = cli("prove", ".", "--format", "json", "--jobs", "1", *options).json["results"]
        return row["verdict"], row["cached"], row["line"]

    vdm(HALF)
    assert proved() == ("proved", False, 3)
    vdm("-- moved\n" + HALF)
    assert proved() == ("proved", True, 4)
    assert proved("--set", "LIMIT=3") == ("refuted", False, 4)
    vdm(HALF.replace("4", "5"))
    assert proved() == ("refuted", False, 3)


def test_a_counterexample_replays_until_the_spec_is_mended(cli, vdm, tmp_path):
    vdm(LOCKERS, "my spec.v2.vdmsl")
    assert cli("check", "my spec.v2.vdmsl", "--operations", "take,leave").returncode == 0
    done = cli(
        "check", "my spec.v2.vdmsl", "--operations", "claim", "--operations", "leave", "--format", "sarif"
    )
    found = json.loads(done.stdout)["runs"][0]["results"][0]
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20spec.v2.vdmsl"
    [saved] = (tmp_path / ".ruleproof" / "failures").iterdir()
    done = cli("replay", saved)
    assert done.returncode == 1
    assert "claim(<Bob>, 1)" in done.stdout
    assert "(my spec.v2.vdmsl:14)" in done.stdout
    vdm(LOCKERS.replace("munion", "++"), "my spec.v2.vdmsl")
    assert cli("replay", saved).returncode == 0


def test_a_value_that_fails_is_bad_input_at_its_line(cli, vdm):
    vdm("types R :: a : nat1\nvalues\n  v = mk_R(0)\nfunctions f() r : nat == 1")
    done = cli("verify", "sample.vdmsl")
    assert done.returncode == 2
    assert done.stderr.startswith(
        "error: sample.vdmsl:3: the spec cannot be initialised: the field a of R is 0"
    )


def test_other_commands_do_not_load_the_parser():
    script = (
        "import sys, ruleproof.cli.app as a, ruleproof.driver.deciding.dispatch; a.whole_app()\n"
        "sys.exit('lark' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
