"""Compares CPython, the term interpreter, Z3 and native code on random programs.

    python -m tests.differential.compare COUNT [FIRST_SEED] [--kind KIND] [--back-ends SHARE] [--show]

Each program is evaluated as it is after import, for all inputs, into terms that give its outcome: an
integer or the class of an exception. Then CPython runs `main` on sample inputs, with a random history of
the program's other calls in between, and the terms must give the same outcome or say "not modelled".

A program is evaluated in one of two ways: catching the exception, or as native code gets it, with every
call and loop kept. A share of the programs is evaluated in both, and also goes through Z3 and LLVM.
"""

import argparse
import faulthandler
import gc
import io
import multiprocessing
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ruleproof.budget import OutOfTime
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.loading.loader import Checking, open_spec
from ruleproof.symbolic.state.values import Refusal
from tests.differential.programs import CONSTANT_KINDS, SHARES, kind_of, program
from tests.differential.running import outcome, sample_arguments
from tests.differential.theories import THEORIES
from tests.differential.translation import CATCHING, GAP, Translation, natively, z3_objects

INPUTS, INPUTS_FOR_Z3, BATCH, STUCK_SECONDS = 12, 3, 1000, 60
COLUMNS = "programs", "stateful", "modelled", "refused", "timed out", "disagree"


@dataclass
class Comparison:
    seed: int
    kind: str
    features: tuple[str, ...] = ()
    problems: list[str] = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    """How many inputs each back end was compared on, and which of `COLUMNS` the program counts under."""
    refusal: str = ""
    history: list[str] = field(default_factory=list)


@contextmanager
def loaded(written, seed):
    """The module that has `main`, and the names that the program's calls use."""
    with tempfile.TemporaryDirectory(prefix=f"seed{seed}-") as folder:
        for name, text in written.modules.items():
            Path(folder, f"{name}.py").write_text(text + CATCHING * (name == "generated"))
        spec = open_spec(Path(folder), {}, Checking.NONE)
        modules = [spec.module(name) for name in written.modules]
        yield modules[-1], {name: value for each in modules for name, value in vars(each).items()}
    for name in (spec.package, *(each.__name__ for each in modules)):
        del sys.modules[name]  # The evaluator looks through all loaded modules for each program.


@contextmanager
def shallow_stack():
    """A replaced method may lead to endless recursion, which must be an exception and not a crash."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def run_history(written, main, names, samples, chance, history):
    """What `main` gives on each sample: first straight after import, and then with other calls in between."""
    for at, (arguments, label) in enumerate(samples):
        for _ in range(chance.choice((0, 1, 1, 2)) if written.calls and at else 0):
            history.append(f"a = {chance.randint(0, 9)}; {chance.choice(written.calls)}")
            with suppress(Exception):
                exec(history[-1], names)
        result = outcome(main, arguments)
        history.append(f"main(**{label})  # {getattr(result, '__name__', result)}")
        yield result


def compare(seed, kind=None, back_ends=1.0):
    """`back_ends` is the share of programs that also go through Z3 and LLVM."""
    written, chance = program(seed, kind), random.Random(seed)
    found = Comparison(seed, written.kind, written.features)
    with redirect_stdout(io.StringIO()), loaded(written, seed) as (module, names):
        main, samples = module.main, [sample_arguments(module.main, chance) for _ in range(INPUTS)]
        samples[-1] = samples[0]
        is_full, is_catching = chance.random() < back_ends, chance.random() < 0.7
        try:
            ways = (True, False) if is_full else (is_catching,)
            translations = [Translation(module, each) for each in ways]
        except Refusal as refusal:  # The type of a parameter is not modelled.
            translations, found.refusal = [], str(refusal)
        assignments = [[each.assignment(arguments) for arguments in samples] for each in translations]
        labels = [repr(each) for each in samples]  # The history may replace the methods that `repr` uses.
        runs = zip(samples, labels, strict=True)
        with shallow_stack():
            results = list(run_history(written, main, names, runs, chance, found.history))
    for translation, given in zip(translations, assignments, strict=True):
        # One of the two goes through LLVM and the other through Z3, and seeds take turns.
        is_native = translation.is_catching == (seed % 4 == 0) and not translation.ev.choices.variables
        native = natively(translation) if is_full and is_native else None
        theories = [*THEORIES][: INPUTS_FOR_Z3 * (is_full and not native)]
        for at, (assignment, result) in enumerate(zip(given, results, strict=True)):
            wrong = compare_on(translation, assignment, result, native, theories[at : at + 1], found)
            found.problems += [f"run {at + 1}, {labels[at]}: {each}" for each in wrong]
    counts = found.counts
    counts.update(programs=1, stateful=int(results[0] != results[-1]), disagree=int(bool(found.problems)))
    counts["modelled" if counts["terms"] else "refused"] += 1
    return found


def compare_on(translation, assignment, result, native, theories, found):
    """The disagreements on one input."""
    expected = translation.expected(result)
    assignment = translation.with_choices(assignment, expected)
    outputs = {"terms": evaluate(translation.outputs, assignment)}
    if native:
        outputs["native"] = native(assignment)
    if is_refused := outputs["terms"][0] == GAP:
        expected, found.refusal = outputs["terms"], translation.refusal(assignment)
    for theory in theories if not translation.ev.choices.variables else ():
        objects = z3_objects(translation, assignment, expected, theory)
        found.counts[f"z3 {theory} undecided"] += objects is None
        outputs.update({} if objects is None else {f"z3 {theory}": "other" if objects else expected})
    found.counts.update(["not modelled"] if is_refused else outputs.keys())
    return [f"CPython {expected}, {name} {got}" for name, got in outputs.items() if got != expected]


class Stuck(BaseException):
    """A program has used so much processor time that something does not end."""


def _give_up(_signal, frame):
    raise Stuck(f"{frame.f_code.co_filename}:{frame.f_lineno}")


def _reporting_crashes(seed, kind, back_ends):
    sys.setrecursionlimit(20_000)
    faulthandler.enable(sys.__stderr__)
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
    try:
        return replace(compare(seed, kind, back_ends), history=[])
    except OutOfTime:  # The prover would say `unknown`: there is no answer to compare.
        return Comparison(seed, kind or kind_of(seed), counts=Counter(["programs", "timed out"]))
    except BaseException as error:
        return Comparison(seed, kind or kind_of(seed), (), [repr(error)], Counter(["programs", "disagree"]))


def comparisons(seeds, kind, back_ends, jobs):
    """In the order of the seeds, so that a run can be taken up where it stopped."""
    gc.freeze()
    gc.set_threshold(200_000)  # Little becomes garbage before its process ends.
    for at in range(0, len(seeds), BATCH):
        # New processes for each batch free the terms. One that crashes ends the run with an error.
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
            task = partial(_reporting_crashes, kind=kind, back_ends=back_ends)
            yield from pool.map(task, seeds[at : at + BATCH], chunksize=5)


def print_table(title, rows):
    print(f"\n{title:20}", *(f"{name:>9}" for name in COLUMNS), f"{'share':>6}")
    for label, counts in rows:
        share = counts["modelled"] / counts["programs"]
        print(f"{label:20}", *(f"{counts[name]:9,}" for name in COLUMNS), f"{share:6.0%}")


def report(results):
    kinds, features, refusals = defaultdict(Counter), defaultdict(Counter), defaultdict(list)
    for found in results:
        for row in (kinds[found.kind], *(features[each] for each in found.features)):
            row.update(found.counts)
        if found.counts["refused"] and found.kind in CONSTANT_KINDS:
            refusals[found.kind, re.sub(r"\S+(?= is shared)|/[^;]+", "…", found.refusal)].append(found.seed)
    total = sum(kinds.values(), Counter())
    print_table("Kind", [*((kind, kinds[kind]) for kind in SHARES if kind in kinds), ("all", total)])
    print_table("Feature", sorted(features.items()))
    print("\nstateful: the history changed what main gives. refused: not modelled on any sample input.")
    print("Inputs:", ", ".join(f"{count:,} {name}" for name, count in total.items() if name not in COLUMNS))
    print("\nThe commonest refusals of programs that change no state:")
    for (kind, reason), seeds in sorted(refusals.items(), key=lambda item: -len(item[1]))[:10]:
        print(f"{len(seeds):6,} {kind}, as seed {seeds[0]}: {reason}")
    print(
        f"\n{total['programs']:,} programs, {total['modelled'] / total['programs']:.0%} modelled,",
        f"{total['disagree']:,} with a disagreement",
    )


def show(seed, kind, back_ends):
    print(program(seed, kind), flush=True)
    found = compare(seed, kind, back_ends)
    print("# The history", *found.history, "", *found.problems or ["No disagreement"], sep="\n")
    if found.refusal:
        print(f"Not modelled: {found.refusal}")
    return bool(found.problems)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    parser.add_argument("--kind", choices=SHARES, help="write only programs of this kind")
    parser.add_argument("--back-ends", type=float, default=0.02, help="the share for Z3 and LLVM, up to 1")
    parser.add_argument("--jobs", type=int, help="how many processes; by default one for each core")
    parser.add_argument("--show", action="store_true", help="print each program and its history")
    options = parser.parse_args()
    if options.count < 1 or (options.jobs is not None and options.jobs < 1):
        parser.error("the count and the jobs must be at least 1")
    return options


def main():
    options, start, results = parse_options(), time.monotonic(), []
    seeds, kind = range(options.first, options.first + options.count), options.kind
    if options.show:
        return sum(show(seed, kind, options.back_ends) for seed in seeds) > 0
    for found in comparisons(seeds, kind, options.back_ends, options.jobs):
        results.append(found)
        if found.problems:
            print(f"seed {found.seed} ({found.kind}), {found.problems[0]}", flush=True)
        if len(results) % BATCH == 0:
            print(f"{len(results):,} programs in {time.monotonic() - start:.0f} s", flush=True)
    report(results)
    if is_wrong := any(found.problems for found in results):
        print(f"To see one: python -m {__spec__.name} 1 SEED --show{f' --kind {kind}' * bool(kind)}")
    return is_wrong


if __name__ == "__main__":
    sys.exit(main())
