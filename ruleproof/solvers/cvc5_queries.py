"""Queries on cvc5, which gives an audit its second opinion. It reads them with its strict parser."""

from __future__ import annotations

import math
from typing import Any

import cvc5

from ruleproof.budget import METER, Budget, OutOfBudget
from ruleproof.solvers.queries import Model, Script, Undecided

STEPS_PER_CHARACTER = 1
_STEPS_PER_SOLVER = 5000
_STEPS_PER_RESOURCE = 4
_LARGEST_PARAMETER = 2**62
_OPTIONS = {"strict-parsing": "true", "produce-models": "true", "incremental": "false", "verbosity": "-1"}


class Cvc5Query:
    """It can be checked once."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._solver = solver = cvc5.Solver(cvc5.TermManager())
        for option, value in _OPTIONS.items():
            solver.setOption(option, value)
        if script.logic == "QF_BV":
            solver.setOption("bitblast", "eager")
        self._parser = parser = cvc5.InputParser(solver)
        text = f"(set-logic {script.logic})\n{script.text}"
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "query")
        while not (command := parser.nextCommand()).isNull():
            if complaint := command.invoke(solver, parser.getSymbolManager()):
                raise Undecided(f"cvc5 says {complaint}")
        METER.steps += _STEPS_PER_SOLVER + STEPS_PER_CHARACTER * len(text)

    def check(self, budget: Budget) -> bool:
        """Say whether there is a model. Raises `Undecided`, `OutOfBudget` and `OutOfTime`."""
        budget.check()
        limits = {
            "reproducible-resource-limit": budget.left / _STEPS_PER_RESOURCE,
            "tlimit-per": 1000 * budget.deadline.left,
        }
        for option, limit in limits.items():
            self._solver.setOption(option, str(math.ceil(limit) if limit < _LARGEST_PARAMETER else 0))
        answer = self._solver.checkSat()
        used = self._solver.getStatistics()["resource::resourceUnitsUsed"]["value"]
        METER.steps += _STEPS_PER_RESOURCE * int(used)
        if not answer.isUnknown():
            return bool(answer.isSat())
        budget.check()
        if answer.getUnknownExplanation() == cvc5.UnknownExplanation.RESOURCEOUT:
            raise OutOfBudget
        raise Undecided(f"cvc5 gave up ({answer.getUnknownExplanation().name.lower()})")

    def model(self) -> Model:
        declared = self._parser.getSymbolManager().getDeclaredTerms()
        values = zip(declared, self._solver.getValue(declared) if declared else (), strict=True)
        return self._script.model({str(name): _number(value) for name, value in values})


def _number(value: Any) -> int:
    return int(value.getBitVectorValue(10) if value.isBitVectorValue() else value.toPythonObj())
