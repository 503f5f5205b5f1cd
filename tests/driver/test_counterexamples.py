import json

import pytest

SPEC = """
LIMIT = constant("limit", 9)
@ensure(lambda result: result < LIMIT)
def cap(x: Digit) -> int: return {body}
def up(n: Digit, by: bool) -> Digit: return min(n + by, {top})
def is_low(n: Digit) -> bool: return n < 2
m = Machine(initial=0, operations=[up], invariants=[is_low])
"""
WRONG, RIGHT = SPEC.format(body="x", top=9), SPEC.format(body="0", top=1)

# Version 1, as released. It must open in every later release.
VERSION_1 = {
    "format": "ruleproof-counterexample",
    "version": 1,
    "root": "../..",
    "claim": ["sample", "m"],
    "fault": None,
    "machines": [],
    "constants": {"limit": 5},
    "goal": ["always", "is_low"],
    "engine": "explore",
    "error": "is_low is false",
    "arguments": {},
    "initial": "0",
    "trace": [{"operation": "up", "arguments": {"by": "True"}}] * 2,
}


def test_a_saved_counterexample_fails_until_the_spec_is_mended(cli, write):
    rows = cli("verify", write(WRONG), "--set", "limit=5", "--format", "json").json["results"]
    examples = [row["counterexample"] for row in rows if row["counterexample"]]
    assert len({each["saved"] for each in examples}) == 3
    for example in examples:
        done = cli("replay", example["saved"], "--format", "json")
        assert (done.returncode, done.json["results"][0]["counterexample"]) == (1, example)
    write(RIGHT)
    for example in examples:
        done = cli("replay", example["saved"])
        assert done.returncode == 0 and "no longer fails" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_it_was_saved(cli, write, tmp_path, encoding):
    write(WRONG)
    (tmp_path / "copied.json").write_text(json.dumps(VERSION_1, indent=1), encoding=encoding, newline="\r\n")
    assert cli("replay", "copied.json").returncode == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "upgrade"),
        ({"format": "other"}, "not a saved counterexample"),
        ({"trace": 3}, "damaged"),
        ({"initial": "__import__('os')"}, "cannot read"),
        ({"trace": [{"operation": "upp", "arguments": {}}]}, "Did you mean up"),
        ({"claim": ["elsewhere", "m"]}, "is not in"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(cli, write, tmp_path, change, message):
    write(WRONG)
    (tmp_path / "bad.json").write_text(json.dumps(VERSION_1 | change))
    done = cli("replay", "bad.json")
    assert done.returncode == 2 and message in done.stderr
