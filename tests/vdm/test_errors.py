"""All the errors of a spec are reported at once, and none because of another."""

import pytest

from ruleproof.vdm.syntax.tree import VdmError
from ruleproof.vdm.translation import translate


@pytest.mark.parametrize(
    "text",
    [
        "values\n a = 1 +; --!\n b = 2;\n c = (3; --!\nfunctions\n f : nat ->\n   ; --!\n g(n : nat) r : nat",
        "module M definitions\ntypes\n A = set of; --!\n B = nat\nvalues\n v = ) --!\nend M",
        "operations\n A : () ==> ()\n A() == (\n  skip skip; --!\n  skip\n );\n B : () ==> ()\n B() == 1 --!",
        "state S of\n n :\nend --!\nvalues\n v = * --!",
        "types\n A = Missing; --!\n B = seq of A;\n C = Gone --!\nfunctions\n f : B -> nat f(b) == len b",
        "types\n A :: b : B\n      c : Missing; --!\n B = [A]\nvalues\n v : B = nil;\n w = 1 + true --!",
        "values\n a = nothing; --!\n b = a + 1;\n c = a + 2\nfunctions\n f : nat -> nat f(n) == m --!",
        "values\n a = 1;\n a = 2; --!\n b = 1;\n b = 2 --!",
        "state S of\n n : Missing --!\nend\ntypes\n T = Gone --!",
    ],
)
def test_each_wrong_definition_has_one_error(text):
    with pytest.raises(VdmError) as caught:
        translate({"spec.vdmsl": text.encode()})
    wanted = [number for number, line in enumerate(text.split("\n"), 1) if line.endswith("--!")]
    assert [each.at.line for each in caught.value.all] == wanted
    assert len(str(caught.value).splitlines()) == len(wanted)


def test_the_errors_are_limited():
    with pytest.raises(VdmError) as caught:
        translate({"spec.vdmsl": b"values\n" + b"v = ;\n" * 500})
    assert len(caught.value.all) == 50


@pytest.mark.parametrize(
    ("test", "count"),
    [
        ("c = <Rde>", 1),
        ("c in set {1, 2}", 1),
        ("cases c: <Red> -> true, <Bleu> -> false end", 1),
        ("c <> nil and c not in set {} and c in set {<Red>} and same[C](c)", 0),
    ],
)
def test_a_comparison_that_never_holds_gets_a_warning(test, count):
    text = "types C = <Red> | <Blue> functions same[@T](x : @T) r : bool == x = 0;"
    warnings = translate({"spec.vdmsl": f"{text} f(c : C) r : bool == {test}".encode()}).warnings
    assert [each.cause.endswith("which are never equal") for each in warnings] == [True] * count
