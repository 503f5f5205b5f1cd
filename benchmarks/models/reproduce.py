"""python reproduce.py MODULE NAME: runs a reported call under icontract alone, and prints whether it fails.

Standard input has statements that end in `claim(…)`. An argument that cannot be built, or that the function's
own preconditions refuse, is no failure.
"""

import functools
import importlib
import signal
import sys

import icontract
from icontract._checkers import find_checker


def main(module_name, name):
    module, calls = importlib.import_module(module_name), []
    *path, last = name.split(".")
    holder = functools.reduce(getattr, path, module)
    exec(sys.stdin.read(), {**vars(module), "claim": lambda *args, **named: calls.append((args, named))})
    [(args, named)], function = calls, getattr(holder, last)
    own = [
        each.location for group in getattr(find_checker(function), "__preconditions__", ()) for each in group
    ]
    signal.alarm(20)
    try:
        result = (holder if last in ("__init__", "__new__") else function)(*args, **named)
        list(result) if hasattr(result, "__next__") else None
    except Exception as error:
        is_refused = isinstance(error, icontract.ViolationError) and str(error).startswith(tuple(own))
        return print("is refused" if is_refused else "fails")
    print("passes")


if __name__ == "__main__":
    main(*sys.argv[1:])
