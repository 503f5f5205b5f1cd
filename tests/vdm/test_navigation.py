"""A name leads to what binds it. In each text `§` stands before the use, and `¶` before its binding."""

import pytest

from ruleproof.vdm.navigation import bindings_at
from ruleproof.vdm.syntax.parser import parse
from ruleproof.vdm.types.modules import Modules

STATE = "state S of ¶count : nat end operations "


@pytest.mark.parametrize(
    "marked",
    [
        "values ¶x = 1; y = let x = §x + 1 in x",
        "values x = 1; y = let ¶x = 2, z = §x in z",
        "values x = 1; y = let x = 2 in let ¶x = 3 in §x",
        "values ¶x = {1}; y = {x | x in set §x}",
        "values x = {1}; y = {§x | ¶x in set x}",
        "values y = forall a in set {1}, ¶b : bool & §b",
        "values y = cases mk_(1, 2) : mk_(a, 1) -> a, mk_(¶a, -) -> §a end",
        "values ¶a = 1; y = cases 2 : a -> a, (§a) -> 0 end",
        "values y = lambda ¶n : nat & §n",
        "values mk_(a, ¶b) = mk_(1, 2); y = §b",
        "values y = let ¶f : nat -> nat f(n) == n in §f(1)",
        "types ¶R :: a : nat values R = 1; y = §mk_R(R)",
        "types T = nat inv ¶t == §t > 0",
        "types R :: ¶a : nat values a = 1; y = mk_R(a).§a",
        "functions ¶f : nat -> nat f(n) == n pre n > 0; g : nat -> bool g(n) == §pre_f(n)",
        "functions f(n : nat) ¶r : nat post §r > n",
        STATE + "Up() ext wr count post count > §count~",
        STATE + "Up() ext wr §count post true",
        "state S of count : nat end operations Up : () ==> () Up() == (dcl ¶count : nat := 0; §count := 1)",
        "operations Up : () ==> () Up() == for ¶i = 1 to 3 do if §i > 1 then skip",
        "values ¶i = [1] operations Up : () ==> () Up() == for i in §i do skip",
        "module A definitions values ¶v = 1 end A "
        "module B imports from A values v renamed w definitions values u = §w end B",
    ],
)
def test_a_name_leads_to_what_binds_it(marked):
    text = marked.replace("§", "").replace("¶", "")
    document = parse("spec.vdmsl", text)
    found = bindings_at(Modules([document]), document.tree, marked.replace("¶", "").index("§") + 1)
    assert [each.name.start for each in found] == [marked.replace("§", "").index("¶")]
