"""Compare `check` with a naive checker, on random temporal formulas about random machines.

    python -m tests.differential.machines.temporal COUNT [FIRST_SEED] [--show]

A machine with an even seed is searched in native code, and one with an odd seed in CPython. Some searches are
cut at a depth. A `refuted` has been replayed, so a lasso that is wrong shows as a disagreement too.
"""

import contextlib
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from unittest import mock

from ruleproof.declarations.sources import Place
from ruleproof.engines.explore import search
from ruleproof.symbolic.state.events import UnmodelledPath
from tests.conftest import run
from tests.differential.machines.formulas import definitions, random_formula, random_predicates, written
from tests.differential.machines.naive import has_counterexample
from tests.differential.machines.reaching import reached
from tests.differential.machines.tables import random_table

FORMULAS = 6


def in_cpython():
    return mock.patch.object(search, "natively", lambda *_: UnmodelledPath("switched off", Place("", 0)))


def _expected(graph, table, predicates, formula, is_native):
    for side in range(2 if "each" in written(formula) else 1):

        def holds(name, state, side=side):
            return state in predicates[name][-side]

        if has_counterexample(graph, table.fairness, formula, holds):
            return "refuted"
    if graph.is_cut:
        return "unknown"
    form, cause = formula[:2]
    if (
        form == "leads_to"
        and cause in predicates
        and not graph.calls.keys() & set().union(*predicates[cause])
    ):
        return "vacuous" if is_native else "unknown"
    return "proved" if is_native else "bounded"


def compare(seed, folder, tally, shows=False):
    """Describe each disagreement about the machine of this seed."""
    random, is_native = Random(seed), seed % 2 == 0
    table = random_table(random)
    predicates = random_predicates(random, table.size)
    formulas = [random_formula(random) for _ in range(FORMULAS)]
    depth = random.choice([None] * 5 + [1, 2])
    text = table.text(
        definitions(predicates), properties=f"[{', '.join(map(written, formulas))}]", max_depth=depth
    )
    if shows:
        print(text)
    # The files of one folder are one project, and each would be read for every other.
    (file := Path(tempfile.mkdtemp(dir=folder), "machine.py")).write_text(text, encoding="utf-8")
    with contextlib.nullcontext() if is_native else in_cpython():
        found = run(file, "check")
    graph = reached(table.initials, table.calls, lambda _, steps: depth is None or steps <= depth)
    [size], faults = found.machines, []
    if (size.states, size.backend) != (len(graph.calls), "native" if is_native else "python"):
        faults.append(f"seed {seed}: {size}, but it has {len(graph.calls)} states")
    tally[f"machines in {size.backend}"] += 1
    tally["machines that are cut"] += graph.is_cut
    for formula, row in zip(formulas, found.of_kind("property"), strict=True):
        example = row.counterexample
        tally[
            row.verdict + ("" if not example else " by an end" if example.loop is None else " by a lasso")
        ] += 1
        if row.verdict != (expected := _expected(graph, table, predicates, formula, is_native)):
            faults.append(f"seed {seed}: {row.claim} is {row.verdict} ({row.reason}), and not {expected}")
        elif example and not example.is_whole_run:
            faults.append(f"seed {seed}: {row.claim} is refuted by an exception: {example.error}")
    return faults


def main(count, first=0, compare=compare):
    tally, faults = Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            for fault in compare(seed, folder, tally, "--show" in sys.argv):
                faults += 1
                print(fault, flush=True)
    print(*(f"{number:,} {what}" for what, number in sorted(tally.items())), sep="\n")
    print(f"{faults} disagreements")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*(int(each) for each in sys.argv[1:] if each != "--show")))
