"""Using what a module keeps to itself is a warning."""

import pytest

from ruleproof.vdm.translation import translate

LIBRARY = """
module L {} definitions
types R :: a : nat
values v = 1; r = mk_R(1)
functions f(n : nat) m : nat == n pre n > 0
end L
module M imports from L {} definitions values w = {} end M
"""


@pytest.mark.parametrize(
    ("exports", "imports", "use", "causes"),
    [
        ("exports all", "all", "L`f(mk_L`R(L`v).a)", []),
        ("exports functions all", "all", "L`pre_f(L`v + L`v)", ["M uses v, which L does not export"]),
        ("", "all", "L`v", ["M uses v, which L does not export"]),
        ("exports values r : R", "values v renamed u", "u", ["M uses v, which L does not export"]),
        ("exports all", "values v", "L`f(L`v)", ["M uses f, which it does not import from L"]),
        ("exports types struct R", "all", "mk_L`R(1).a", []),
        ("exports types R values r : R", "all", "is_L`R(L`r)", []),
        ("exports types R values r : R", "all", "L`r.a", ["M uses the fields of R, which L exports without"]),
        ("exports types R", "all", "mk_L`R(1)", ["M uses the fields of R, which L exports without"]),
    ],
)
def test_each_use_of_a_hidden_name_gets_one_warning(exports, imports, use, causes):
    found = translate({"spec.vdmsl": LIBRARY.format(exports, imports, use).encode()}).warnings
    assert [(each.at.line, each.cause.removesuffix(" `struct`")) for each in found] == [
        (7, x) for x in causes
    ]


def test_the_spec_still_runs(cli, vdm):
    vdm(LIBRARY.format("exports types R", "all", "L`v"))
    done = cli("eval", "sample.vdmsl", "-e", "M`w + L`f(1)")
    assert (done.returncode, done.stdout) == (0, "2\n")
    assert done.stderr == "warning: sample.vdmsl:6:52: M uses v, which L does not export\n"
