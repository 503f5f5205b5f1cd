"""Compare `check` with a naive checker that knows no symmetry, on random protocols.

    python -m tests.differential.machines.symmetric COUNT [FIRST_SEED] [--show]

The verdicts and the lengths of the traces must be the same. Where the symmetry is used, the states
must be as many as the classes of reachable states under renaming, and otherwise as many as those states.
"""

import inspect
import itertools
import runpy
import sys
import tempfile
from pathlib import Path
from random import Random

import icontract

from tests.conftest import run
from tests.differential.machines.protocols import random_protocol
from tests.differential.machines.temporal import main


def _key(state):
    return tuple(frozenset(each.items()) if isinstance(each, dict) else each for each in vars(state).values())


def _successors(spec, state):
    for operation in spec["m"].operations:
        names = list(inspect.signature(operation).parameters)[1:]
        for row in itertools.product(*(state.net if name == "m" else spec["ALL"] for name in names)):
            known = dict(zip(["s", *names], [state, *row], strict=True))
            checker = icontract._checkers.find_checker(operation)
            if checker is None or checker.__preconditions__[0][0].condition(**known):
                yield inspect.unwrap(operation)(**known)


def explored(spec):
    """Give the states within the constraint, whether it cuts, and the depth of each failure."""
    machine, failures, is_cut = spec["m"], {}, False
    found, level, depth = {_key(machine.initial): machine.initial}, [machine.initial], 0

    def check(state, depth):
        for name in ("claim0", "claim1"):
            if not spec[name](state):
                failures.setdefault(name, depth)

    check(machine.initial, 0)
    while level:
        steps, level, depth = (
            [(each, after) for each in level for after in _successors(spec, each)],
            [],
            depth + 1,
        )
        for before, after in steps:
            check(after, depth)
            if not spec["keeps"](before, after):
                failures.setdefault("each_step(keeps)", depth)
            if machine.constraint and not machine.constraint(after):
                is_cut = True
            elif found.setdefault(_key(after), after) is after and _key(after) != _key(before):
                level.append(after)
    return list(found.values()), is_cut, failures


def _classes(spec, states):
    renamings = [dict(zip(spec["ALL"], each, strict=True)) for each in itertools.permutations(spec["ALL"])]
    return {frozenset(_key(spec["renamed"](state, each)) for each in renamings) for state in states}


def compare(seed, folder, tally, shows=False):
    """Describe each disagreement about the protocol of this seed."""
    protocol = random_protocol(Random(seed))
    if shows:
        print(protocol.text)
    (file := Path(tempfile.mkdtemp(dir=folder), "protocol.py")).write_text(protocol.text, encoding="utf-8")
    found, spec = run(file, "check"), runpy.run_path(str(file))
    states, is_cut, failures = explored(spec)
    if not found.machines:
        return [f"seed {seed}: there was no search: {found.results[-1].reason}"]
    [size], faults = found.machines, []
    is_reduced = any("up to the renaming" in each for each in size.notes)
    kind = "with a bias" if protocol.is_biased else "without a bias"
    tally[f"protocols {kind}, searched {'with' if is_reduced else 'without'} symmetry"] += 1
    tally["protocols that are cut"] += is_cut
    if (size.states, size.backend) != (len(_classes(spec, states) if is_reduced else states), "native"):
        faults.append(
            f"seed {seed}: {size}, but it has {len(states)} states in {len(_classes(spec, states))} classes"
        )
    if not (is_reduced or protocol.is_biased):
        faults.append(f"seed {seed}: {size.notes}")
    for row in found.of_kind("invariant") + found.of_kind("property"):
        tally[row.verdict] += 1
        steps = row.counterexample and len(row.counterexample.trace)
        expected = "refuted" if row.claim in failures else "bounded" if is_cut else "proved"
        if (row.verdict, steps) != (expected, failures.get(row.claim)):
            faults.append(
                f"seed {seed}: {row.claim} is {row.verdict} in {steps} ({row.reason}), not {expected}"
            )
    return faults


if __name__ == "__main__":
    sys.exit(main(*(int(each) for each in sys.argv[1:] if each != "--show"), compare=compare))
