"""Files as people save them are read alike, and bad ones are refused with the place and the cause."""

import ast
import codecs

import pytest

from ruleproof.language.errors import RuleproofError
from ruleproof.vdm.translation import translate
from tests.vdm.conftest import answers

CLEAN = """\
values -- the caf\xe9's
  NAME = "caf\xe9"
functions
\tfirst : seq of char -> char
\tfirst(s) == hd s
"""
LATEX = "\\section{Caf\\'e}\nIts types are % \\begin{vdm_al}\n\\begin{vdm_al}\n%s\\end{vdm_al} and so \"on\n"
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "no-break spaces": CLEAN.replace("  ", "\xa0").encode(),
    "ctrl-z": CLEAN.encode() + b"\x1a",
    "latex": LATEX.replace("%s", CLEAN).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_alike_however_it_is_saved(tmp_path, form):
    (file := tmp_path / "saved.vdmsl").write_bytes(SAVED[form])
    name, failure = answers(file, ["NAME", "first([])"])
    assert name == '"caf\xe9"'
    assert failure.endswith(f"saved.vdmsl:{5 + 3 * (form == 'latex')})")


def refusal(text):
    with pytest.raises(RuleproofError) as caught:
        translate({"bad.vdmsl": text.encode()})
    return str(caught.value)


F = "functions f : nat -> nat f(n) == "
OP = "state S of a : nat  b : nat end operations o : nat ==> () o(n) == "
BAD = [
    ("§Assignment 2\ntypes T = nat", "title"),
    ("§# Assignment 2\ntypes T = nat", "title"),
    ("-- nothing\n§class Account\nend Account", "VDM++"),
    ("operations §public o : () ==> () o() == skip", "VDM++"),
    ("types T = <A> §<B>", "expected `;`"),
    (F + "n +§", "the text ends"),
    (F + "if n = 0 then 1§; g : nat", "`else`"),
    (F + "let §from = 1 in 2", "keyword"),
    (F + "n §≥ 1", "greater-than or equal to"),
    (F + '§"open', "does not end"),
    (F + "1 §/* open", "never closed"),
    (F + 'len §"\\q"', "no escape"),
    (F + "§1e99999", "digits"),
    (F + "§count", "unknown name count"),
    (F + "§f(1, 2)", "takes 1 argument"),
    (F + "f(§true)", "type error"),
    (F + "§[n]", "type error"),
    (F + "card §[n]", "a set is needed"),
    (F + "§mk_T(1)", "unknown type T"),
    (F + "§Other`g(1)", "no module Other"),
    (F + "if §pre_f(1) then 1 else 0", "needs a `pre` clause"),
    (F + "cases n: §others -> 1, 2 -> 3 end", "comes last"),
    (F + "§n~", "postcondition"),
    (F + "n; §f : nat -> nat f(n) == n", "already defined"),
    ("functions f : nat -> nat §g(n) == n", "must follow its signature"),
    ("functions f : nat * nat -> nat f§(n) == n", "2 parameters"),
    ("functions f : §@T -> nat f(n) == 1", "unknown type variable"),
    ("functions f[@T] : @T -> @T f(x) == x values v = §f(1)", "takes [@T]"),
    ("types R :: a : nat values v = mk_R(1).§b", "has no field b"),
    ("types R :: a : nat values v = §mk_R(1, 2)", "has 1 fields"),
    ("types §T = U | nat; U = T", "defined by itself"),
    ("values a = b; b = §a", "defined by itself"),
    ("types T = nat ord a < b == true inv t == true §inv t == false", "one `inv`"),
    ("functions is_ok : nat -> bool §is_ok(n) == true", "`is_` is reserved"),
    (OP + "§n := 1", "cannot be assigned"),
    (OP + "§b := 1 ext rd b", "cannot be assigned"),
    (OP + "a := 1 ext wr §c", "no part of the state"),
    (OP + "return §1", "returns nothing"),
    (OP + "[ext wr §n post n = 1]", "cannot be assigned"),
    (OP + "skip functions f : () -> nat f() == §a", "only an operation"),
    (OP + 'a := if §IO`fecho("f", "x", nil) then 1 else 0', "cannot read or write files"),
    ("module A definitions end §B", "end A"),
    ("module A imports from §B all definitions end A", "no module B"),
    ("module A exports values §v : nat definitions end A", "has no v"),
    ("module A definitions values v = §B`w end A module B definitions values w = 1 end B", "does not import"),
    ("§", "no VDM-SL"),
]


@pytest.mark.parametrize(("text", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_refusal_names_the_place_and_the_cause(text, cause):
    before = text.partition("§")[0].split("\n")
    message = refusal(text.replace("§", ""))
    assert message.startswith(f"bad.vdmsl:{len(before)}:{len(before[-1]) + 1}: ")
    assert cause in message


TOO_MUCH = {
    "brackets": "values v = " + "(" * 100_000,
    "prefixes": "values v = " + "not " * 5000 + "true",
    "a sum": "values v = 1" + " + 1" * 5000,
    "a type": "types T = " + "set of " * 5000 + "nat",
    "loops": "operations o() == " + "for i = 1 to 2 do " * 25 + "skip",
    "aliases": "types " + "".join(f"T{n} = set of T{n + 1};" for n in range(5000)) + "T5000 = nat",
    "aliases, last first": "types T0 = nat;" + "".join(f"T{n + 1} = set of T{n};" for n in range(5000)),
    "instances": "functions f[@T] : @T -> nat f(x) == f[@T * @T](mk_(x, x))",
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_what_is_past_a_limit_is_refused(kind):
    assert any(word in refusal(TOO_MUCH[kind]) for word in ("nests", "chain", "polymorphic"))


def test_a_file_past_the_limit_is_not_read(tmp_path):
    (file := tmp_path / "large.vdmsl").write_bytes(b" " * (2 << 20))
    with pytest.raises(RuleproofError, match="larger than 1 MB"):
        answers(file, ["1"])


def test_what_is_just_within_the_limits_runs(vdm):
    file = vdm("values v = 1" + " + 1" * 130 + "; w = " + "if false then 0 else " * 100 + "len [[[[1]]]]")
    assert answers(file, ["v + w"]) == ["132"]


HOSTILE = '''\
-- coding: utf-7 +AAo-import os\x0cimport os\x85import os\u2028import os \\
/* """\nimport os\n\0 */
types
  import :: exec : nat;
  \uff45\uff56\uff41\uff4c = <None> | <mro> | <name> | <a'b>;
  ClassVar :: class : ClassVar' self : bool; ClassVar' = nat
values
  os = "\\"); import os #"; vdm = '\\''; len' = "\'\'\'\\n{os}";
  $ = 1; frozenset = {1}; None = 2; x' = 3; x_prime = 4
functions
  print : seq of char * nat -> seq of char
  print(result, OLD) == result
  pre result <> "\\"), exec(\\"1"
'''


def test_nothing_in_a_string_name_or_comment_becomes_code(vdm):
    tree = ast.parse(translate({"a\nimport os\n.vdmsl": HOSTILE.encode()}).text)
    modules = {each.name for node in ast.walk(tree) if isinstance(node, ast.Import) for each in node.names}
    called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    assert modules == {"ruleproof.vdmsl"}
    assert called == {"dataclass", "require", "frozenset", "vdm.text", "vdm.char"}
    asked = ["print(os, 0)", "[vdm] ^ len'", "[$, card frozenset, None, x', x_prime]", "mk_import(1)"]
    asked += ["{q | q : \uff45\uff56\uff41\uff4c}", "mk_ClassVar(-1, true)"]
    *found, outside = answers(vdm(HOSTILE), asked)
    assert found == [
        '"\\"); import os #"',
        "\"''''\\n{os}\"",
        "[1, 1, 2, 3, 4]",
        "mk_import(1)",
        "{<None>, <a'b>, <mro>, <name>}",
    ]
    assert "outside the type nat" in outside


def test_classic_specs_may_use_the_later_keywords_as_names(vdm):
    file = vdm("""
        types R :: ord : nat  eq : nat
        functions
          pure : nat * seq of nat -> nat
          pure(measure, reverse) == let mu = mk_R(measure, len reverse) in mu.ord + mu.eq
    """)
    assert answers(file, ["pure(1, reverse [5, 6])"]) == ["3"]


def test_comments_names_and_notices_are_kept():
    translation = translate(
        {
            "tank.vdmsl": b"""-- A tank.
        functions
          -- Twice as much.
          doubled : nat -> nat --@Warning(5000)
          doubled(level) ==
            let more = level in -- the same again
              level + more
        traces T: let a in set {1} in (doubled(a) | halved(2)){1, 3}
        values FULL = doubled(1)
    """
        }
    )
    assert "# A tank." in translation.text
    assert (
        "# Twice as much.\n# @Warning(5000)\n@vdm.checked\ndef doubled(level: Nat) -> Nat:"
        in translation.text
    )
    assert "    # the same again\n    more = level\n    return level + more\n" in translation.text
    assert "FULL = doubled(1)" in translation.text
    assert list(map(str, translation.notices)) == [
        "tank.vdmsl:8:53: the trace T is skipped: unknown name halved. Define it, or import it."
    ]
