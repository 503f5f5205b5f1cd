from collections import Counter

import pytest

from ruleproof.logic import arithmetic, evaluate
from tests.differential import compare as command
from tests.differential.compare import compare
from tests.differential.programs import CONSTANT_KINDS, SHARES
from tests.differential.theories import THEORIES


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_cpython_terms_z3_and_native_code_agree(first):
    total = Counter()
    for seed in range(first, first + 20):
        found = compare(seed, "plain")
        assert not found.problems
        total += found.counts
    assert min(total["terms"], total["native"], *(total[f"z3 {each}"] for each in THEORIES)) > 10
    assert total["not modelled"] < total["terms"] / 5


def test_the_comparison_notices_a_remainder_that_rounds_like_c(monkeypatch):
    monkeypatch.setattr(evaluate, "total_modulo", lambda a, b: arithmetic.total_modulo(abs(a), b))
    assert any(compare(seed, "plain").problems for seed in range(20))


@pytest.mark.parametrize("kind", [kind for kind in SHARES if kind != "plain"])
def test_programs_with_state_classes_and_caches_agree(kind):
    total = Counter()
    for seed in range(10 * SHARES[kind]):
        found = compare(seed, kind, back_ends=0.1)
        assert not found.problems, f"seed {seed}"
        total += found.counts
    # Refusing everything would also agree.
    if kind in CONSTANT_KINDS:
        assert total["modelled"] >= total["programs"] * (0.9 if kind == "tables" else 0.5)


@pytest.mark.parametrize(
    ("check", "kind"),
    [
        ("Program.of_contents", "changed"),
        ("Program.of_attribute", "replaced"),
        ("Program.of_captured", "stateful_closures"),
    ],
)
def test_the_comparison_notices_state_that_is_read_as_a_constant(monkeypatch, check, kind):
    monkeypatch.setattr(f"ruleproof.project.constancy.program.{check}", lambda *_: None)
    assert any(compare(seed, kind, back_ends=0).problems for seed in range(30))


def test_the_command_sums_up_and_fails_on_a_disagreement(monkeypatch, capsys):
    monkeypatch.setattr(command, "comparisons", lambda seeds, kind, *_: (compare(n, kind, 0) for n in seeds))
    monkeypatch.setattr("sys.argv", ["compare", "10", "--kind", "changed"])
    assert not command.main()
    assert "modelled, 0 with a disagreement" in capsys.readouterr().out
    monkeypatch.setattr("ruleproof.project.constancy.program.Program.of_contents", lambda *_: None)
    assert command.main()
    assert "SEED --show --kind changed" in capsys.readouterr().out


def test_a_routine_may_return_a_loop_that_captures_nothing():
    assert not compare(1943, "plain").problems
