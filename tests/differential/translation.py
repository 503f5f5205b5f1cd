"""A program's outcome as terms, and those terms in Z3 and in native code."""

import ctypes

from ruleproof import logic
from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget
from ruleproof.declarations.functions import declaration_of
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.lowering import Module
from ruleproof.engines.explore.packing import Packing
from ruleproof.engines.explore.pools import Pools
from ruleproof.engines.explore.state_functions import StateFunction
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import expanded, substitute
from ruleproof.solvers.propositions import TooLarge
from ruleproof.solvers.queries import Undecided
from ruleproof.symbolic.datamodel.shapes import Flattening, Purpose
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import ERROR, EXCLUDED, unmodelled_in
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import term_of
from tests.differential.theories import THEORIES

ERRORS = (ZeroDivisionError, IndexError, KeyError, ValueError, TypeError, OverflowError)
RETURNS, (RAISES, GAP, IMPOSSIBLE) = 0, range(len(ERRORS) + 1, len(ERRORS) + 4)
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
        with ev.assumptions.inducting(is_catching):
            end, self.events, _ = ev.flow.attempt(
                lambda: ev.call(module.catching if is_catching else module.main, values)
            )
        parts = (RAISES, 0) if end is None else (RETURNS, end.value)
        if is_catching and end is not None:
            parts = getattr(end.value, "items", end.value)
        status, value = (logic.as_int(term_of(part)) for part in parts)
        for event, when in self.events.items():
            code = {ERROR: RAISES, EXCLUDED: IMPOSSIBLE}.get(event, GAP)
            status = logic.ite(when, logic.integer(code), status)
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
        return [ERRORS.index(result) + 1 if self.is_catching and result in ERRORS else RAISES, 0]

    def with_choices(self, assignment, expected):
        """The assignment, with values for the free variables that give those outputs or a gap, if any do.

        They stand for the order of a set, or for some round of a loop, and a proof covers all their values.
        """
        if not self.ev.choices.variables or evaluate(self.outputs, assignment) == expected:
            return assignment
        given = {each: constant(each, value) for each, value in assignment.items()}
        status, value = substitute(expanded(self.outputs), given)
        is_same = logic.all_of(map(logic.equal, (status, value), map(logic.integer, expected)))
        for wanted in (is_same, logic.equal(status, logic.integer(GAP))):
            if (query := THEORIES["integers"](wanted)).check(Budget(steps=10 * SECOND)):
                return query.model() | assignment
        return assignment

    def refusal(self, assignment):
        """Why the evaluator stopped on these inputs."""
        gaps = unmodelled_in(self.events).items()
        return next(gap.reason for gap, when in gaps if evaluate([when], assignment)[0])


def constant(variable, value):
    return (logic.boolean if variable.is_bool else logic.integer)(value)


def natively(translation):
    """A function from an assignment to the outputs, through LLVM."""
    module, packing = Module(), Packing(translation.variables)
    function = StateFunction(module, Pools(), {"%state": packing})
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
            [other] = substitute([other], {widest: constant(widest, assignment[widest])})
    return None if assignment else other is logic.TRUE
