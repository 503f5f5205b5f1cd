"""python -m benchmarks.inverting [SECONDS] [NUMBER…]: how often `prove` finds an input for a known result.

The functions are the 164 solutions of HumanEval (Chen et al., 2021; MIT), from its makers' package. Each
problem's own tests are run, and their last call gives a result. The claim is that no input gives it, where
the parameters have the types that the tests' arguments have. A call that raises gives no result.
"""

from __future__ import annotations

import ast
import copy
import gzip
import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measuring import measured
from benchmarks.peers import crosshair_python

_CLAIM = """

@ensure(lambda result: result != ({known!r},))
def reaches({typed}) -> tuple:
    try:
        return ({name}({names}),)
    except Exception:
        return ()
"""


def problems() -> list[dict[str, str]]:
    [file] = crosshair_python().parent.parent.glob("lib/*/site-packages/human_eval/data/*.jsonl.gz")
    with gzip.open(file, "rt") as lines:
        return list(map(json.loads, lines))


def _calls_in_tests(problem: dict[str, str]) -> list[tuple[tuple[Any, ...], Any]]:
    names: dict[str, Any] = {}
    exec(problem["prompt"] + problem["canonical_solution"] + problem["test"], names)
    calls = []

    def recording(*arguments: Any) -> Any:
        before = copy.deepcopy(arguments)
        calls.append((before, result := names[problem["entry_point"]](*arguments)))
        return copy.deepcopy(result)

    random.seed(0)
    names["check"](recording)
    return calls


def _type_of(values: Sequence[Any]) -> str:
    def of_class(cls: type, alike: list[Any]) -> str:
        if cls is dict:
            images = [image for each in alike for image in each.values()]
            return f"dict[{_type_of([key for each in alike for key in each])}, {_type_of(images)}]"
        if cls in (list, tuple):
            return (
                f"{cls.__name__}[{_type_of([x for each in alike for x in each])}{', ...' * (cls is tuple)}]"
            )
        return "None" if alike[0] is None else cls.__name__

    classes = dict.fromkeys(map(type, values))
    kept = [each for each in classes if not (each is int and float in classes)]
    return " | ".join(of_class(cls, [x for x in values if type(x) is cls]) for cls in kept) or "int"


def spec_for(problem: dict[str, str]) -> str:
    """The solution loses its own annotations, some of which its tests do not keep to."""
    calls, tree = _calls_in_tests(problem), ast.parse(problem["prompt"] + problem["canonical_solution"])
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    types = [_type_of(column) for column in zip(*(arguments for arguments, _ in calls), strict=True)]
    names = [f"x{at}" for at in range(len(types))]
    typed = ", ".join(f"{name}: {each}" for name, each in zip(names, types, strict=True))
    claim = _CLAIM.format(
        known=calls[-1][1], typed=typed, name=problem["entry_point"], names=", ".join(names)
    )
    return f"from icontract import ensure\n{ast.unparse(tree)}\n{claim}"


def _attempt(problem: dict[str, str], seconds: float) -> tuple[dict[str, Any], float]:
    """Each problem is a project of its own, so that one's `eval` casts no doubt on the others."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "problem.py").write_text(spec_for(problem), encoding="utf-8")
        options = ["--timeout", str(seconds), "--jobs", "1", "--no-cache", "--format", "json"]
        command = [sys.executable, "-m", "ruleproof", "prove", "problem.py", *options]
        cost = measured(command, Path(name), statuses=(0, 1, 3))
    [result] = json.loads(cost.output)["results"]
    return result, cost.processor_seconds


def main(seconds: float, numbers: Iterable[int]) -> None:
    every = problems()
    chosen, engines, total = list(numbers) or range(len(every)), Counter[str](), 0.0
    with ProcessPoolExecutor() as pool:
        attempts = pool.map(partial(_attempt, seconds=seconds), (every[at] for at in chosen))
        for at, (result, cost) in zip(chosen, attempts, strict=True):
            total += cost
            if result["verdict"] == "proved":
                raise SystemExit(f"problem {at} is wrongly proved")
            if result["counterexample"] and " ensures " in result["counterexample"]["error"]:
                engines[result["engine"]] += 1
            else:
                print(f"problem {at}: {result['verdict']}, {result['reason']}"[:150], flush=True)
    print(f"{engines.total()} of {len(chosen)} found, {engines['smt']} by the solver, in {total:.0f} s")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 20, map(int, sys.argv[2:]))
