"""`eval` without `-e`."""

from ruleproof.project.loading.vdm_runs import Session

TANK = """
module Tank exports all definitions
types Mode = <On> | <Off>
values spare = let n in set {} in n; any = let n in set {4} in n
state S of level : nat  mode : Mode inv s == s.level < 5 init s == s = mk_S(0, <Off>) end
functions q(n : nat) r : nat == n + 1; twice[@T](x : @T) r : seq of @T == [x, x]
operations Fill(n : nat) r : nat == (level := level + n; mode := <On>; return level);
  Spin() == while true do skip
end Tank
module Other definitions values v = 7 end Other
"""


def test_the_state_is_kept_and_no_error_ends_the_session(cli, vdm):
    lines = ["Fill(2)", "1 +", "", "-- a remark", "Fill(1) + Fill(9)", "p level", "spare", "print  nothing"]
    lines += ["state", "q (any)", "init", "level", "module Nowhere", "module Other", "v", "quit", "v"]
    done = cli("eval", vdm(TANK), typed="\ufeff" + "\r\n".join(lines))
    assert (done.returncode, done.stdout.splitlines()) == (1, ["2", "2", "mk_S(2, <On>)", "5", "0", "7"])
    syntax, broken, loose, unknown, module = done.stderr.splitlines()
    assert syntax.startswith("error: <line 2>:1:4: syntax error")
    assert "an invariant fails" in broken and broken.endswith("sample.vdmsl:4)")
    assert "no value to choose" in loose
    assert unknown.startswith("error: <line 8>:1:8: unknown name nothing")
    assert "there is no module Nowhere" in module


def test_a_line_that_never_ends_costs_only_itself(cli, vdm):
    done = cli("eval", vdm(TANK), "--timeout", "1", "--format", "json", typed="Spin()\n1 + 1\n")
    assert [(row["value"], row["error"]) for row in done.json["evaluations"]] == [
        (None, "not finished after 1 s"),
        ("2", None),
    ]


def test_a_line_may_bring_new_quotes_types_and_instances(vdm):
    session = Session([vdm(TANK)], None, {})
    asked = ["twice[Mode | <New>](<New>)", "card {<New>, <On>, <Newer>, <New>, mode, true, 1}", "<Newer>"]
    asked += ["is_(twice[Mode | <New>](<On>), seq of Mode)"]
    assert [session.evaluate(each).value for each in asked] == ["[<New>, <New>]", "6", "<Newer>", "true"]
