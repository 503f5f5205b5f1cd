"""Compares the evaluation for data of any size with CPython, on random programs.

    python -m tests.differential.unbounded.compare COUNT [FIRST_SEED] [--jobs N] [--show]

Each program is evaluated once. CPython then runs it on a few inputs, and Z3, with every axiom, must not find
that an outcome is impossible. An evaluator that refused everything would pass that, so Z3 is also asked
whether every other outcome is impossible. Then the run is "determined".
"""

import argparse
import gc
import multiprocessing
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from ruleproof.budget import SECOND, Budget, OutOfBudget
from ruleproof.driver.auditing.any_size import Comparison, Returned, run_of
from ruleproof.driver.auditing.cpython import NotComparable, Raised
from ruleproof.engines.prove.any_size import ANY_SIZE, as_a_lemma
from ruleproof.engines.prove.functions import Callees
from ruleproof.engines.prove.inference.search import inferred
from ruleproof.logic import TRUE, any_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.loading.loader import open_spec
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.state.values import Refusal
from tests.differential.unbounded.programs import HEADER, program
from tests.differential.unbounded.types import literal

BATCH, STUCK_SECONDS, MOST_BYTES = 250, 60, 2 << 30
TRIED, COMPARED = 5, 2
"""CPython runs a program on so many inputs, and so many of the runs are compared."""
STEPS_TO_RUN, STEPS_TO_EVALUATE, STEPS_TO_ANSWER = 20_000, SECOND, SECOND // 50
_MAY_FAIL_LATER = r"\b(any|all)\(", r"set|dict|Map|Counter|\{"
"""Of items that have no order, the terms let one raise that comes after the one which ends `any` or `all`."""


@dataclass
class Result:
    seed: int
    counts: Counter = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    refusal: str = ""
    log: list[str] = field(default_factory=list)


@contextmanager
def loaded(functions):
    """The names of a module that has all the functions."""
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=SyntaxWarning),
    ):
        shutil.copy(Path(__file__).with_name("library.py"), folder)
        text = "\n\n".join([HEADER, *(each.text for each in functions)])
        Path(folder, "generated.py").write_text(text, encoding="utf-8")
        yield vars(open_spec(Path(folder), {}).module("generated"))


def runs_of(claim, function, names, random, may_share):
    """Runs with different outcomes go first, and those that return before those that raise."""
    runs = {}
    for _ in range(TRIED):
        arguments, is_empty = {}, random.random() < 0.12  # Most paths that are not taken make no sense there.
        for name, kind in function.parameters.items():
            twins = [arguments[each] for each in arguments if function.parameters[each] == kind]
            is_shared = twins and may_share and random.random() < 0.25
            arguments[name] = twins[0] if is_shared else eval(literal(kind, random, is_empty=is_empty), names)
        with suppress(NotComparable):
            run = run_of(claim, arguments, Budget(steps=STEPS_TO_RUN))
            runs.setdefault(repr(run.outcome) if isinstance(run.outcome, Returned) else None, run)
    raised = [runs.pop(None)] if None in runs else []
    returned = list(runs.values())
    return [*returned[:1], *raised, *returned[1:]][:COMPARED]


def obligation_of(proof, random):
    """As the prover makes it in one of its attempts."""
    limits = replace(ANY_SIZE, unfoldings=random.choice([1, 1, 2]), is_modular=random.random() < 0.8)
    obligation = proof.apart(limits, Budget(steps=STEPS_TO_EVALUATE)).obligation(Case(), is_inductive=True)
    if any(each.is_limit and "rounds" in each.reason for each in obligation.unmodelled):
        with suppress(Refusal, *SETBACKS):
            return inferred(proof, Case(), limits, Budget(steps=STEPS_TO_EVALUATE))
    return obligation


def compare_verdict(result, claim, runs, callees):
    """An induction takes the smaller inputs for granted, so only its verdict can be held against a run."""
    budget = Budget(steps=STEPS_TO_EVALUATE, effort=0.1)
    callees.effects[claim.declaration, None, claim.whole] = None
    if failed := [run for run in runs if isinstance(run.outcome, Raised)]:
        result.counts.update(["false claims"])
        effects = as_a_lemma(callees.proof_of(claim, budget), budget)
        failed = [
            run for run in failed if effects and (not effects.premise or effects.premise.holds(run.arguments))
        ]
        if failed:
            result.problems.append(f"proved, but {failed[0].arguments} gives {failed[0].outcome}")
    return result


def judged(function, comparison, run):
    def is_possible(question):
        return comparison.is_possible(question, run, Budget(steps=STEPS_TO_ANSWER))

    if (is_same := is_possible("the same")) is False:
        is_wary = all(re.search(each, function.text) for each in _MAY_FAIL_LATER)
        return "wary" if is_wary and is_possible("a failure") is not False else "impossible"
    if comparison.is_exact and is_possible("another") is False:
        return "determined"
    return "possible" if is_same else "undecided"


def compare(seed, function, names, callees):
    result, claim = Result(seed, Counter(programs=1)), FunctionClaim(function.name, names[function.name])
    random = Random(seed)
    if function.is_recursive:
        return compare_verdict(result, claim, runs_of(claim, function, names, random, True), callees)
    try:
        obligation = obligation_of(callees.proof_of(claim, Budget(effort=0.1)), random)
    except (Refusal, OutOfBudget) as reason:
        result.refusal = str(reason) or "the evaluation takes too long"
        return result
    result.refusal = next((each.reason for each in obligation.unmodelled), "")
    if any_of(obligation.unmodelled.values()) is TRUE:
        return result
    runs = runs_of(claim, function, names, random, may_share=not obligation.cuts)
    comparison = Comparison(obligation, runs)
    for at, run in enumerate(runs):
        verdict = judged(function, comparison, at)
        result.counts.update(["runs", verdict])
        result.log.append(f"{verdict}: {run.arguments} gives {run.outcome}")
        result.problems += result.log[-1:] * (verdict == "impossible")
    result.counts.update(compared=1)
    return result


class Stuck(BaseException):
    """A program has used so much processor time that something does not end."""


def _give_up(_signal, _frame):
    raise Stuck


def results_of(seeds):
    """The programs share a module, and the proofs of the library's functions."""
    functions, callees = list(map(program, seeds)), Callees()
    with loaded(functions) as names:
        for seed, function in zip(seeds, functions, strict=True):
            yield seed, lambda: compare(seed, function, names, callees)  # noqa: B023


def _reporting_crashes(seeds):
    sys.setrecursionlimit(5000)
    signal.signal(signal.SIGPROF, _give_up)
    # A list that is extended by its own iterator grows without a line being run, and would kill the process.
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, resource.getrlimit(resource.RLIMIT_AS)[1]))
    results = []
    for seed, run in results_of(seeds):
        signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
        started = time.process_time()
        try:
            results.append(run())
        except (Exception, Stuck):
            results.append(
                Result(seed, Counter(programs=1), ["".join(traceback.format_exc().splitlines(True)[-9:])])
            )
        results[-1].counts["seconds"] = time.process_time() - started
    return results


def report(results):
    total, refusals = sum((each.counts for each in results), Counter()), defaultdict(list)
    for each in (each for each in results if each.refusal and not each.counts["determined"]):
        refusals[re.sub(r"/[^;]+|\b[a-z]\d+\b", "…", each.refusal)].append(each.seed)
    print("\nThe commonest reasons why nothing is determined:")
    for reason, seeds in sorted(refusals.items(), key=lambda item: -len(item[1]))[:12]:
        print(f"{len(seeds):6,} as seed {seeds[0]}: {reason}")
    shares = (
        f"{total[each] / max(1, total['runs']):.1%} {each}"
        for each in ("determined", "possible", "undecided")
    )
    print(f"\n{total['programs']:,} programs in {total['seconds']:.0f} s of processor time")
    print(f"{total['compared']:,} compared with CPython on {total['runs']:,} runs: {', '.join(shares)}")
    print(f"{total['wary']:,} runs on which the terms fail at an item that `any` or `all` did not get to")
    print(f"{total['false claims']:,} false recursive claims given to the prover")
    print(f"{sum(bool(each.problems) for each in results):,} programs with a disagreement or a crash")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, help="how many processes; by default one for each core")
    parser.add_argument("--show", action="store_true", help="print each program and its runs")
    options, results = parser.parse_args(), []
    if options.count < 1 or (options.jobs is not None and options.jobs < 1):
        parser.error("the count and the jobs must be at least 1")
    seeds = range(options.first, options.first + options.count)
    batches = [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
    gc.freeze()
    gc.set_threshold(200_000)  # Little becomes garbage before its process ends.
    # A new process for each batch frees the terms, and the lemmas that their symbols have gathered.
    with multiprocessing.get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
        for found in (each for batch in pool.imap(_reporting_crashes, batches) for each in batch):
            results.append(found)
            if options.show or found.problems:
                lines = [
                    *(found.log if options.show else ()),
                    *filter(None, [found.refusal]),
                    *found.problems,
                ]
                print(
                    f"# Seed {found.seed}",
                    program(found.seed).text,
                    *dict.fromkeys(lines),
                    "",
                    sep="\n",
                    flush=True,
                )
    report(results)
    return any(each.problems for each in results)


if __name__ == "__main__":
    sys.exit(main())
