import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

from tests.differential.unbounded import axioms, examples, faults

WITNESSES = {
    "the least item has no equal": "min(xs)",
    "sorted items rise strictly": "-> sorted(xs)",
    "an image has as many members as there are items": "len(set(xs))",
    "a prefix sum gains the next item": "sum(xs[1:])",
    "a sum is cut one place early": "enumerate(xs)",
    "a subset is smaller": "-> a <= b",
    "a letter is two long": "len(t) == 1",
    "a node swaps its fields": "size(Node(",
}
"""For each fault, a part of the example that shows it."""


def surveyed():
    with examples.claims() as claims:
        lines = dict(zip(examples.EXAMPLES, claims, strict=True))
        chosen = {name: next(lines[e] for e in lines if WITNESSES[name] in e) for name in faults.FAULTS}
        missed = [name for name, claim in chosen.items() if not faults.is_noticed(name, claim)]
    survey = axioms.Survey().run()
    facts = ("disagreeing", "compared", "contradict", "contradict_if_one_is_false")
    return SimpleNamespace(missed=missed, **{name: getattr(survey, name) for name in facts})


def test_each_axiom_agrees_with_cpython_and_with_the_others_and_a_wrong_one_is_noticed():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
        found = fresh_process.submit(surveyed).result()
    assert found.disagreeing == []
    assert sorted(axioms.PLACES - found.compared) == [], "add a line that uses these axioms to examples.py"
    assert len(found.compared) > 30
    assert found.contradict_if_one_is_false and not found.contradict
    assert found.missed == []
