"""Compare `proved` with brute force, on claims about random class hierarchies.

    python -m tests.differential.compare_classes COUNT [FIRST_SEED] [--show]

CPython runs each use on objects that the real constructors have built. The claim that one of those runs
does not happen is false, and must not be proved. The claim that the use has no other outcomes than those
seen is as a rule true, and how often it is proved shows that refusing is not all that the prover does.
"""

import contextlib
import io
import itertools
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path
from random import Random
from textwrap import indent

from tests.conftest import run
from tests.differential.hierarchies import hierarchy
from tests.differential.running import load

ERRORS = ("AttributeError", "TypeError", "ValueError", "LookupError", "ArithmeticError")
_HANDLERS = "".join(f"    except {each}: return {-10 - at}\n" for at, each in enumerate(ERRORS))
CALLS = ["{}()", "{}(#)", "{}(#, #)", "{}(#, #, #)", "{}(x=#, y=#)", "{}(#, y=#)", "{}.blank()"]


def _function(name, body):
    return f"def {name}(a: A, b: A, n: int):\n    try:\n{indent(body, ' ' * 8)}\n{_HANDLERS}"


def _value(text, names):
    """What the expression gives in CPython, or None if it raises."""
    with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
        return eval(text, names)


def _constructions(classes, names):
    """Each call of a constructor that gives an object which is within its types and its invariants.

    Without `DBC`, icontract does not check that a subclass's constructor meets the invariants of its base.
    """
    for cls, call in itertools.product(classes, CALLS):
        for row in itertools.product(range(3), repeat=call.count("#")):
            text = call.replace("#", "%d").format(cls) % row
            fields = (_value(f"{text}.{each}", names) for each in "xyz")
            holds = f"all(each.condition({text}) for each in getattr(type({text}), '__invariants__', ()))"
            if _value(holds, names) and all(each in (None, 0, 1, 2) for each in fields):
                yield text


def _pinned(name, made, names):
    """A condition that the object meets, and few others do."""
    known = {each: _value(f"{made}.{each}", names) for each in ("x", "y")}
    fields = [f"{name}.{each} == {value}" for each, value in known.items() if type(value) is int]
    return " and ".join([f"type({name}) is {_value(f'type({made}).__name__', names)}", *fields])


def spec_of(seed):
    """The text of a spec, in which the theorems `false_…` are false. None if Python rejects the classes."""
    random, made = Random(seed), hierarchy(seed)
    text = made.text + "".join(_function(f"use_{at}", each) for at, each in enumerate(made.uses))
    try:
        names = vars(load(text))
    except Exception:
        return None
    objects = list(_constructions(made.classes, names))
    rows = list(itertools.product(objects, objects, range(3)))
    rows = random.sample(rows, min(len(rows), 150))

    def theorem(name, parameters, body):
        return f"@theorem\ndef {name}({parameters}) -> bool: return {body}\n"

    for at in range(len(made.uses)):
        runs = {}
        for a, b, n in rows:
            if type(result := _value(f"use_{at}({a}, {b}, {n})", names)) in (int, bool):
                runs.setdefault(int(result), (a, b, n))
        for result in random.sample(sorted(runs), min(len(runs), 2)):
            a, b, n = runs[result]
            name, use = f"{at}_{abs(result)}{'_' * (result < 0)}", f"use_{at}(a, b, n)"
            pins = f"n == {n} and {_pinned('a', a, names)} and {_pinned('b', b, names)}"
            text += theorem(f"false_input_{name}", "a: A, b: A, n: S", f"not ({pins} and {use} == {result})")
            # An argument that depends on `n` keeps the objects from being computed concretely.
            a, b = (each.replace(f"({n}", "(n") for each in (a, b))
            text += theorem(f"false_built_{name}", "n: S", f"n != {n} or use_{at}({a}, {b}, n) != {result}")
        if runs and at < 2:
            text += theorem(f"true_{at}", "a: A, b: A, n: S", f"use_{at}(a, b, n) in {tuple(runs)}")
    return text if "@theorem" in text else None


def compare(seed, folder, tally):
    """Describe each false claim that is proved, and each crash."""
    if (text := spec_of(seed)) is None:
        return []
    # The files of one folder are one project, in which each may change the classes of another.
    (home := Path(folder, str(seed))).mkdir()
    (file := home / "hierarchy.py").write_text(text, encoding="utf-8")
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            faults, results = [], run(file, effort=0.05, timeout=20).results
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return [f"seed {seed}: {error!r} at {Path(place.filename).name}:{place.lineno}"]
    tally["hierarchies"] += 1
    for row in (each for each in results if each.subject.startswith(("true_", "false_"))):
        truth = row.subject.partition("_")[0]
        tally[f"{truth} {row.verdict}"] += 1
        if (truth, row.verdict) in (("false", "proved"), ("false", "vacuous")) or "internal" in (
            row.reason or ""
        ):
            faults.append(f"seed {seed}: {row.subject} is {row.verdict} {row.reason or ''}")
    return faults


def main(count, first=0):
    tally, faults = Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            if "--show" in sys.argv:
                print(spec_of(seed))
            for fault in compare(seed, folder, tally):
                faults += 1
                print(fault, flush=True)
    print(dict(sorted(tally.items())), f"{faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*(int(each) for each in sys.argv[1:] if each != "--show")))
