"""python crosshair_side.py MODULE NAME SECONDS: prints CrossHair's verdict on one function's contracts.

It does what `crosshair check --analysis_kind icontract --report_all` does, and also tells CrossHair the three
things that are Ruleproof's own: how to make a `Map`, that a `Nat1` starts at 1, and that a theorem is true.
"""

import functools
import importlib
import inspect
import sys

import icontract
from crosshair import IgnoreAttempt, register_type
from crosshair.core_and_libs import AnalysisKind, MessageType, analyze_function, run_checkables
from crosshair.enforce import PostconditionFailed
from crosshair.fnutil import FunctionInfo
from crosshair.options import AnalysisOptionSet
from crosshair.tracers import ResumedTracing

from ruleproof import Map


def _is_true(result):
    return result


def _point(cls, factory):
    x, y = factory(int, ".x"), factory(int, ".y")
    with ResumedTracing():
        try:
            if x >= 1 and y >= 1:
                return cls(x, y)
        except PostconditionFailed:  # Its word for a broken invariant.
            pass
    raise IgnoreAttempt("off the board")


def _map(factory, key, value):
    entries = factory(dict[key, value])
    with ResumedTracing():
        return Map(entries)


def main(module_name, name, seconds):
    holder = importlib.import_module(module_name)
    if (dots := sys.modules.get("spec.dots")) is not None:
        register_type(Map, _map)
        for cls in (dots.Dot, dots.Box):
            register_type(cls, functools.partial(_point, cls))
    *path, name = name.split(".")
    holder = functools.reduce(getattr, path, holder)
    if hasattr(function := getattr(holder, name), "__ruleproof_theorem__"):
        setattr(holder, name, icontract.ensure(_is_true)(function))
    info = FunctionInfo(holder, name, inspect.getattr_static(holder, name))

    def checkables(limit):
        options = AnalysisOptionSet(
            analysis_kind=[AnalysisKind.icontract],
            per_condition_timeout=limit,
        )
        return analyze_function(info, options)

    # Its limit is for each postcondition, and the benchmark's is for the claim.
    messages = run_checkables(checkables(float(seconds) / len(checkables(1))))
    print(*(f"{each.state.name}: {each.message}" for each in messages), sep="\n")
    states = {each.state for each in messages}
    failures = {MessageType.POST_FAIL, MessageType.EXEC_ERR, MessageType.POST_ERR}
    print("refuted" if states & failures else "proved" if states == {MessageType.CONFIRMED} else "unknown")


if __name__ == "__main__":
    main(*sys.argv[1:])
