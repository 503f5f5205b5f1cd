import pytest

from ruleproof.budget import Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.solvers.queries import Undecided
from ruleproof.solvers.scheduler import REST, Problem, Strategy, schedule


class Recorder(Problem):
    def __init__(self, budget):
        super().__init__(budget)
        self.answers = []

    def record(self, strategy, answer):
        self.answers.append(strategy)
        self.is_settled = answer == "final"


def row(name, cost, steps, answer="final", applies=lambda problem: True, repeats=False):
    return Strategy(name, applies, cost, lambda problem, budget: budget.spend(steps) or answer, repeats)


def test_a_strategy_that_uses_up_its_cost_gives_way_to_the_next():
    problem = Recorder(Budget())
    schedule([row("dear", 10, 50), row("cheap", 10, 5), row("needless", 10, 5)], problem)
    assert (problem.answers, problem.budget.spent) == (["cheap"], 55)


def test_a_strategy_repeats_until_the_budget_is_spent_and_its_answers_stay():
    problem = Recorder(Budget(steps=35))
    with pytest.raises(OutOfBudget):
        schedule([row("wider", 20, 10, "partial", repeats=True), row("late", 20, 0)], problem)
    assert problem.answers == ["wider"] * 3


def test_nothing_runs_after_a_last_resort_has_failed():
    def gives_up(problem, budget):
        raise Undecided

    problem = Recorder(Budget())
    with pytest.raises(Undecided):
        schedule([Strategy("last", lambda problem: True, REST, gives_up), row("late", 10, 1)], problem)
    assert not problem.answers


def test_the_deadline_ends_the_schedule_and_is_remembered():
    deadline = Deadline()
    with pytest.raises(OutOfTime):
        schedule([row("first", 10, 1), row("second", 10, 1)], Recorder(Budget(deadline.within(0))))
    assert deadline.has_expired
