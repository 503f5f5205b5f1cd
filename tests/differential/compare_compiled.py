"""Compares the compiler of concrete code with CPython, on the random programs of `compare`.

    python -m tests.differential.compare_compiled COUNT [FIRST_SEED] [KIND]

`main` is compiled as it is after import. It then runs on sample inputs, with a random history of the
program's other calls in between, and must give CPython's result or give up. Every fifth program is optimized.
The kind `classes` takes the programs of `compare_classes` instead.
"""

import io
import random
import re
import sys
from collections import Counter
from contextlib import redirect_stdout, suppress
from textwrap import indent
from unittest.mock import patch

from ruleproof.engines.explore.concrete import compiled
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.engines.explore.jit import object_code
from ruleproof.language.errors import RuleproofError
from tests.differential.compare import INPUTS, loaded, run_history, shallow_stack
from tests.differential.compare_classes import CALLS
from tests.differential.hierarchies import hierarchy
from tests.differential.programs import Program, program
from tests.differential.running import outcome, sample_arguments


def native(function, samples=(), **options):
    """The compiled function, whose code is not kept. It gives the exception where it gives up."""
    try:
        with patch.object(compiled, "kept_program", object_code):
            code = compiled.Compiled(function, samples, **options)
    except NotCompiled as problem:
        return lambda *arguments, problem=problem: problem

    def run(*arguments):
        try:
            return code(*arguments)
        except NotCompiled as problem:
            return problem

    return run


def compare(seed, kind=None):
    """Each run, as its label, the compiled result and CPython's."""
    written, chance = program(seed, kind), random.Random(seed)
    with redirect_stdout(io.StringIO()), loaded(written, seed) as (module, names):
        main = module.main
        samples = [sample_arguments(main, chance) for _ in range(INPUTS)]
        small = [x for each in samples for x in each.values() if type(x) is not int]
        run, found = native(main, small, is_optimized=seed // 25 % 5 == 0), []

        def both(**arguments):
            found.append(run(*arguments.values()))
            return main(**arguments)

        labels = [repr(each) for each in samples]
        with shallow_stack():
            results = list(run_history(written, both, names, zip(samples, labels, strict=True), chance, []))
    return list(zip(labels, found, results, strict=True))


def compare_hierarchy(seed):
    """As `compare`, for the uses of a random hierarchy of classes."""
    made, chance, runs = hierarchy(seed), random.Random(seed), []
    uses = [f"def use_{at}(a, b, n):\n{indent(each, '    ')}\n" for at, each in enumerate(made.uses)]
    written = Program("classes", {"hierarchy": "".join([made.text, *uses])})
    with redirect_stdout(io.StringIO()), suppress(RuleproofError), loaded(written, seed) as (_, names):
        texts = [
            each.replace("#", "{}").format(cls, *chance.choices(range(3), k=3))
            for cls in made.classes
            for each in CALLS
        ]
        objects = [
            x
            for each in texts
            if not isinstance(x := outcome(lambda text: eval(text, names), {"text": each}), type)
        ]
        for use in (names[f"use_{at}"] for at in range(len(uses) if objects else 0)):
            run = native(use, objects, is_optimized=False)
            for _ in range(INPUTS):
                arguments = {
                    "a": chance.choice(objects),
                    "b": chance.choice(objects),
                    "n": chance.randrange(3),
                }
                runs.append((use.__name__, run(*arguments.values()), outcome(use, arguments)))
    return runs


def disagreements(runs):
    """A crash of the compiler counts too."""

    def is_wrong(found, result):
        return (
            compiled.BROKE_DOWN in str(found)
            if isinstance(found, NotCompiled)
            else repr(found) != repr(result)
        )

    return [each for each in runs if is_wrong(*each[1:])]


def main(count, first=0, kind=None):
    counts, reasons = Counter(), Counter()
    for seed in range(int(first), int(first) + int(count)):
        runs = compare_hierarchy(seed) if kind == "classes" else compare(seed, kind)
        for label, found, result in (wrong := disagreements(runs))[:1]:
            print(f"seed {seed}, {label}: CPython {result}, compiled {found}", flush=True)
        given_up = [
            found for _, found, result in runs if isinstance(found, NotCompiled) and isinstance(result, int)
        ]
        reasons.update({re.sub(r"^\S+:\d+: ", "", str(each)) for each in given_up})
        returns = sum(isinstance(result, int) for _, _, result in runs)
        counts.update(runs=len(runs), returns=returns, compiled=returns - len(given_up), disagree=len(wrong))
    print(*(f"{times:6} {reason}" for reason, times in reasons.most_common(15)), sep="\n")
    print(", ".join(f"{name}: {number:,}" for name, number in counts.items()))
    return counts["disagree"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
