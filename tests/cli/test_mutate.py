"""`mutate`, as a command."""

import json

import pytest

from tests.test_docs import blocks

STRONG = """
@ensure(lambda a, b, result: result in (a, b) and result >= a and result >= b)
def larger(a: int, b: int) -> int: return a if a > b else b
"""


def fates(done):
    return {(each["original"], each["replacement"]): each for each in done.json["mutants"]}


def test_strong_contracts_pass_and_the_source_is_not_touched(cli, write):
    file = write("print('noise')" + STRONG)
    before = file.read_bytes(), file.stat().st_mtime_ns
    done = cli("mutate", "sample.py", "--jobs", "2")
    assert done.returncode == 0 and "4 mutants, 3 noticed, 1 equivalent" in done.stdout
    assert "noise" not in done.stdout and before == (file.read_bytes(), file.stat().st_mtime_ns)


def test_a_survivor_in_a_src_layout_has_its_place_and_an_input(cli, write):
    write("", "src/shop/__init__.py", header="")
    write(
        "LIMIT = constant('limit', 5)\nclass Till:\n    @staticmethod\n"
        "    def fee(n: Nat) -> int: return 2 if n > LIMIT else 0\n    def show(self): return 1",
        "src/shop/till.py",
    )
    write(
        "from .till import LIMIT, Till\n@theorem\n"
        "def small_is_free(n: Nat) -> bool: return (Till.fee(n) == 0) == (n <= LIMIT)",
        "src/shop/laws.py",
    )
    done = cli("mutate", "src/shop/till.py::Till", "--set", "limit=987654", "--format", "json", "--jobs", "1")
    found = fates(done)
    assert done.returncode == 1 and done.json["schema"] == 1
    assert {pair for pair, each in found.items() if each["status"] != "noticed"} == {("2", "1"), ("2", "3")}
    assert found["n > LIMIT", "n >= LIMIT"]["noticed_by"] == "small_is_free"
    survivor, difference = found["2", "3"], found["2", "3"]["difference"]
    assert (survivor["file"], survivor["line"], survivor["status"]) == ("src/shop/till.py", 13, "survived")
    assert int(difference["arguments"]["n"]) > 987654 and difference["constants"] == {"limit": 987654}
    assert (difference["original"], difference["mutated"]) == ("returns 2", "returns 3")
    assert [each["function"] for each in done.json["unreached"]] == ["Till.show"]


def test_a_claim_that_fails_anyway_notices_nothing(cli, write):
    write("@ensure(lambda n, result: result == n and n != 987654)\ndef f(n: int) -> int: return -(-n)")
    done = cli("mutate", "sample.py", "--format", "json", "--jobs", "1")
    assert done.returncode == 3 and {each["status"] for each in done.json["mutants"]} == {"undecided"}
    assert [each["verdict"] for each in done.json["set_aside"]] == ["refuted"]


def test_a_loop_that_repeats_is_noticed_and_a_crash_is_undecided(cli, write):
    write("""
        import os
        @require(lambda: True)
        def f(is_on: bool, safe: Literal[True]) -> None:
            while is_on:
                is_on = False
            safe or os._exit(1)
    """)
    found = fates(cli("mutate", "sample.py", "--format", "json", "--jobs", "2"))
    assert "never ends" in found["is_on = False", "pass"]["reason"]
    assert found["is_on = False", "pass"]["status"] == "noticed"
    assert found["safe or os._exit(1)", "os._exit(1)"]["status"] == "undecided"


def test_a_machine_notices_by_its_invariant_and_by_its_search(cli, write):
    write("""
        def step(n: Digit) -> Digit: return min(n + 2, 8)
        m = Machine(initial=0, operations=[step], invariants=[lambda n: n % 2 == 0],
                    properties=[reachable(lambda n: n == 8)])
    """)
    done = cli("mutate", "sample.py", "--format", "json", "--jobs", "1")
    found = fates(done)
    assert found["2", "3"]["noticed_by"] == found["min(n + 2, 8)", "max(n + 2, 8)"]["noticed_by"] == "m"
    assert done.returncode == 0


def test_a_sample_follows_the_seed(cli, write):
    write(STRONG)
    runs = [cli("mutate", "sample.py", "--sample", "1", "--seed", "1", "--format", "json") for _ in range(2)]
    assert fates(runs[0]).keys() == fates(runs[1]).keys()
    assert (runs[0].json["summary"]["tried"], runs[0].json["summary"]["possible"]) == (1, 4)


def test_a_wrong_name_is_bad_input(cli, write):
    write(STRONG)
    done = cli("mutate", "sample.py::largr")
    assert done.returncode == 2 and "Did you mean larger?" in done.stderr


def test_the_manual_shows_what_its_example_prints(cli, write):
    write(blocks("docs/mutate.md", "python")[0], "shop.py", header="")
    command, shown = blocks("docs/mutate.md", "console")[0].split("\n", 1)
    assert shown in cli(*command.split()[2:], "--jobs", "1").stdout
    write(blocks("docs/mutate.md", "toml")[0], "equivalent.toml", header="")
    assert ", 2 explained" in cli(*command.split()[2:], "--jobs", "1").stdout


@pytest.mark.parametrize("alias", ["_half", "functools.partial(_half)", "(_half,)"])
def test_a_private_function_with_a_public_name_is_compared_on_all_inputs(cli, write, alias):
    file = write(f"""
        def _half(n: int) -> int:
            return n // 2 if n >= 0 else 7
        half = {alias}
        @ensure(lambda n, result: result == n // 2)
        def of_natural(n: Nat) -> int:
            return _half(n)
    """)
    mutants = cli("mutate", f"{file}::_half", "--format", "json").json["mutants"]
    assert {each["status"] for each in mutants if each["original"] == "7"} == {"survived"}


def recorded(write, *entries):
    lines = (
        "[[mutant]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in each.items()) for each in entries
    )
    write("version = 1\n" + "".join(lines), "equivalent.toml", header="")


def test_an_explanation_passes_until_its_function_changes_or_a_claim_notices(cli, write):
    text = "@ensure(lambda n, result: result <= 1)\ndef f(n: Tiny) -> int: return 0"
    command = "mutate", "sample.py", "--format", "json", "--jobs", "1"
    write(text)
    done = cli(*command)
    assert done.returncode == 1 and done.json["summary"]["survived"] == 2
    recorded(write, *(each["entry"] | {"reason": "Any will do."} for each in done.json["mutants"]))
    done = cli(*command)
    assert done.returncode == 0 and done.json["summary"]["explained"] == 2
    write(f"{text}\n@theorem\ndef t() -> bool: return f(0) >= 0")
    done = cli(*command)
    assert done.returncode == 1 and fates(done)["0", "-1"]["noticed_by"] == "t"
    assert ["is not equivalent" in each for each in done.json["stale"]] == [True]
    write(text.replace("<= 1", "<= 2"))
    done = cli(*command)
    assert done.returncode == 1 and done.json["summary"]["explained"] == 0
    assert ["f has changed" in each for each in done.json["stale"]] == [True, True]


def test_an_input_from_the_prover_is_remembered_across_an_edit(cli, write):
    text = (
        "def f(n: int) -> bool: return True\n@theorem\ndef t(n: int) -> bool: return f(n) or 7 * n != 6913578"
    )
    command = "mutate", "sample.py", "--format", "json", "--jobs", "1"
    write(text)
    assert fates(cli(*command, "--quick"))["True", "False"]["status"] == "undecided"
    assert fates(cli(*command))["True", "False"]["noticed_by"] == "t"
    write(text.replace("7 * n", "n * 7"))
    assert fates(cli(*command, "--quick"))["True", "False"]["noticed_by"] == "t"
    write(text.replace(" != ", " != n + ").replace("6913578", "1"))
    assert fates(cli(*command))["True", "False"]["status"] == "survived"


def test_all_rules_include_the_spec_its_tables_and_what_no_claim_reaches(cli, write):
    write(
        "IS_ON = True\ndef rule() -> bool: return IS_ON or False\ndef unused(): return False", "spec/lamp.py"
    )
    write("def lit() -> bool: return True", "model/lamp.py")
    write(
        "from model.lamp import lit\nfrom spec.lamp import rule\n"
        "@theorem\ndef t() -> bool: return lit() == rule()",
        "proofs/lamp.py",
    )
    done = cli("mutate", "spec/lamp.py", "--rules", "--format", "json", "--jobs", "1")
    found = {(each["function"], each["replacement"]): each["status"] for each in done.json["mutants"]}
    assert found["IS_ON", "False"] == found["rule", "False"] == "noticed"
    assert (found["rule", "IS_ON"], found["unused", "True"]) == ("equivalent", "survived")


def test_what_the_original_has_stored_does_not_make_a_mutant_fail(cli, write):
    write("""
        seen = {}
        def cost(n: Tiny) -> int: return seen.setdefault(n, 5)
        @theorem
        def is_flat(n: Tiny) -> bool: return cost(n) == cost(n + 1 if n < 2 else 0)
        def step(n: Tiny) -> Tiny:
            cost(0)
            return n
        m = Machine(initial=0, operations=[step])
    """)
    done = cli("mutate", "sample.py::cost", "--quick", "--format", "json", "--jobs", "1")
    assert [each["status"] for each in done.json["mutants"]] == ["undecided"] * 2


def test_a_theorems_examples_are_tried_without_a_solver(cli, write):
    write("""
        def is_safe(n: int) -> bool: return True
        def is_sure(n: int) -> bool: return True
        @theorem
        def lemma(n: int) -> bool: return is_sure(n) or 7 * n != 49 * 987654
        @theorem(using=lambda n: lemma(n), opaque=[is_sure], examples=lambda: [{"n": 7 * 987654}])
        def t(n: int) -> bool: return (is_safe(n) and is_sure(n)) or 7 * n != 49 * 987654
    """)
    done = cli("mutate", "sample.py", "--quick", "--format", "json", "--jobs", "1")
    assert [each["status"] for each in done.json["mutants"]] == ["noticed"] * 2


def test_an_import_that_does_not_end_is_broken(cli, write):
    write("""
        def _count():
            for n in itertools.count():
                if n: return n
        FIRST = _count()
        @theorem
        def t() -> bool: return FIRST == 1
    """)
    done = cli("mutate", "sample.py", "--sample", "1", "--seed", "0", "--format", "json", "--jobs", "1")
    assert "has not ended" in fates(done)["n", "False"]["reason"] and done.json["summary"]["broken"] == 1


def test_a_mutant_is_not_equivalent_if_it_differs_at_the_constants_of_another_claim(cli, write):
    write("""
        IS_WIDE = constant("is_wide", True)
        EDGE = "far" if IS_WIDE else "near"
        @theorem(at={"is_wide": False})
        def narrow() -> bool: return EDGE == "near"
        @theorem
        def wide() -> bool: return IS_WIDE
    """)
    found = fates(cli("mutate", "sample.py", "--rules", "--format", "json", "--jobs", "1"))
    assert [found["IS_WIDE", each]["status"] for each in ("True", "False")] == ["noticed", "undecided"]
