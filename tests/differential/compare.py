"""Compares CPython, the term interpreter, Z3 and native code on random programs.

    python -m tests.differential.compare COUNT [FIRST_SEED]

Each program is evaluated once, for all inputs, into terms that give its outcome: an integer or the
class of an exception. Those terms are then run on sample inputs by each back end. It is evaluated
in two ways: catching the exception, and as native code gets it, with every call and loop kept.
"""

import ctypes
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from ruleproof import logic
from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.declarations.functions import declaration_of
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.lowering import Module
from ruleproof.engines.explore.packing import Packing, StateFunction
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import expanded, substitute
from ruleproof.project.loading.loader import Checking, open_spec
from ruleproof.solvers.propositions import TooLarge
from ruleproof.solvers.queries import Undecided
from ruleproof.symbolic.datamodel.shapes import Flattening, Purpose
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import ERROR
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import term_of
from tests.differential.programs import program
from tests.differential.running import outcome, sample_arguments
from tests.differential.theories import THEORIES

ERRORS = (ZeroDivisionError, IndexError, KeyError, ValueError, TypeError)
RETURNS, RAISES, GAP = 0, len(ERRORS) + 1, len(ERRORS) + 2
INPUTS, INPUTS_FOR_Z3, BATCH = 12, 3, 500
CATCHING = f"""

def catching(*arguments):
    try:
        return 0, main(*arguments)
{"".join(f"    except {e.__name__}: return {at}, 0{chr(10)}" for at, e in enumerate(ERRORS, 1))}"""


class Translation:
    """`status` and `value` as terms over the inputs' variables."""

    def __init__(self, module, is_catching):
        self.ev = ev = Evaluation(
            Budget(Deadline(120)), Limits(unrolling=7, inlined=0), is_native=not is_catching
        )
        layout = Layout(Purpose.STATE, Limits())
        types = declaration_of(module.main).parameter_types
        self.shapes = {name: layout.shape(each, name) for name, each in types.items()}
        values = [shape.build(ev)[0] for shape in self.shapes.values()]
        self.variables = [each for shape in self.shapes.values() for each in shape.variables]
        end, events, _ = ev.flow.attempt(
            lambda: ev.call(module.catching if is_catching else module.main, values)
        )
        parts = (RAISES, 0) if end is None else (RETURNS, end.value)
        if is_catching and end is not None:
            parts = getattr(end.value, "items", end.value)
        status, value = (logic.as_int(term_of(part)) for part in parts)
        for event, when in events.items():
            status = logic.ite(when, logic.integer(RAISES if event is ERROR else GAP), status)
        self.outputs = [
            status,
            logic.ite(logic.equal(status, logic.integer(RETURNS)), value, logic.integer(0)),
        ]
        self.is_catching = is_catching

    def assignment(self, arguments):
        pairs = (
            pair
            for name, shape in self.shapes.items()
            for pair in zip(
                shape.row, shape.flatten(Flattening(self.ev), arguments[name], logic.TRUE), strict=True
            )
        )
        return {own: int(term.data) for own, term in pairs if not own.is_constant}

    def expected(self, result):
        if isinstance(result, int):
            return [RETURNS, result]
        return [ERRORS.index(result) + 1 if self.is_catching else RAISES, 0]


def natively(translation):
    """A function from an assignment to the outputs, through LLVM."""
    module, packing = Module(), Packing(translation.variables)
    function = StateFunction(module, packing)
    words = (
        2 + max(max(abs(t.domain.low), abs(t.domain.high)).bit_length() for t in translation.outputs) // 64
    )
    for at, term in enumerate(translation.outputs):
        value, cell = function.at(term, 64 * words), function.cell("%out", at * words)
        function.lines.append(f"store i{64 * words} {value}, ptr {cell}, align 8")
    function.lines.append("ret i64 0")
    function.finish("i64 @outputs(ptr %state, ptr %out)")
    code = NativeCode("\n".join(module.parts))

    def run(assignment):
        row = packing.pack([assignment[each] for each in translation.variables])
        out = ctypes.create_string_buffer(16 * words)
        code.function("outputs", 2)((ctypes.c_uint64 * len(row))(*row), out)
        return [int.from_bytes(out.raw[at : at + 8 * words], "little", signed=True) for at in (0, 8 * words)]

    return run


def z3_objects(translation, assignment, outputs, theory):
    """Whether Z3 finds that these inputs can give other outputs; None if the formula is too large for it.

    Propositions hold little arithmetic, so the widest inputs are put in, one by one, until the formula fits.
    """
    pairs = zip(expanded(translation.outputs), outputs, strict=True)
    other = logic.negate(logic.all_of(logic.equal(term, logic.integer(n)) for term, n in pairs))
    left = sorted(assignment, key=lambda each: each.domain.size)
    while left:
        pinned = [logic.equal(each, logic.integer(assignment[each])) for each in left]
        # Built by hand, so that the simplifier does not answer in Z3's place.
        formula = logic.Term(logic.Op.AND, (*pinned, logic.TRUE, other), None, None)
        try:
            return THEORIES[theory](formula).check(Budget(steps=10 * SECOND))
        except (OutOfBudget, Undecided):
            return None
        except TooLarge:
            widest = left.pop()
            value = (logic.boolean if widest.is_bool else logic.integer)(assignment[widest])
            [other] = substitute([other], {widest: value})
    return None if assignment else other is logic.TRUE


def compare(seed):
    """The disagreements, and counts of what was compared."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "generated.py").write_text(program(seed) + CATCHING)
        module = open_spec(Path(folder), {}, Checking.NONE).module("generated")
    chance, problems, counts = random.Random(seed), [], Counter(programs=1)
    samples = [sample_arguments(module.main, chance) for _ in range(INPUTS)]
    for is_catching in (True, False):
        translation = Translation(module, is_catching)
        # One of the two goes through LLVM and the other through Z3, and seeds take turns.
        native = None if is_catching == (seed % 4 != 0) else natively(translation)
        for at, arguments in enumerate(samples):
            assignment = translation.assignment(arguments)
            found = {"terms": evaluate(translation.outputs, assignment)}
            if native:
                found["native"] = native(assignment)
            is_refused = found["terms"][0] == GAP
            expected = found["terms"] if is_refused else translation.expected(outcome(module.main, arguments))
            if not native and at < INPUTS_FOR_Z3:
                theory = list(THEORIES)[at]
                objects = z3_objects(translation, assignment, expected, theory)
                counts[f"z3 {theory} undecided"] += objects is None
                found.update({} if objects is None else {f"z3 {theory}": "other" if objects else expected})
            counts.update(["refused"] if is_refused else found.keys())
            problems += [
                f"seed {seed}, {arguments}: CPython {expected}, {name} {got}"
                for name, got in found.items()
                if got != expected
            ]
    return problems, counts


def _reporting_crashes(seed):
    sys.setrecursionlimit(20_000)
    try:
        return compare(seed)
    except OutOfTime:  # The prover would say `unknown`: there is no answer to compare.
        print(f"seed {seed}: not evaluated in time", flush=True)
        return [], Counter({"not evaluated in time": 1})
    except BaseException as error:
        return [f"seed {seed}: {error!r}"], Counter()


def main(count, first=0):
    total, disagreements = Counter(), 0
    seeds = range(first, first + count)
    for batch in (seeds[at : at + BATCH] for at in range(0, count, BATCH)):
        # New processes for each batch free the terms. One that crashes ends the run with an error.
        with ProcessPoolExecutor() as pool:
            for problems, counts in pool.map(_reporting_crashes, batch, chunksize=5):
                total += counts
                disagreements += bool(problems)
                print(*problems[:1], end="\n" if problems else "", flush=True)
    print(", ".join(f"{number:,} {name}" for name, number in total.items()))
    print(f"{disagreements} programs with a disagreement")
    return disagreements > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
