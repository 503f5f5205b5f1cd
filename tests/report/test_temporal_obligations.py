"""`explain`, on properties of runs and of steps."""

import pytest

from ruleproof import Machine, always, each_step, eventually, refines, until
from ruleproof.project.claims.machines import machine_claim
from ruleproof.report.obligations import Statement


def tick(n: int) -> int:
    return n + 1


def low(n: int) -> bool:
    return n < 2


def near(n: int, j: bool) -> bool:
    return n > j


def rises(old: int, new: int) -> bool:
    return new > old


counter = Machine(initial=0, operations=[tick])

STATEMENTS = {
    always(low): """
forall n in set reachable(machine) &
  low(n)""",
    ~eventually(low) | until(low, near): """
forall j : bool &
  forall run in set fair_runs(machine) &
    not (exists j2 in set inds run & (let n = run(j2) in low(n)))
    or (exists j2 in set inds run &
          (let n = run(j2) in near(n, j))
          and (forall k in set {1, ..., j2 - 1} &
                 (let n = run(k) in low(n))))""",
    each_step(rises): """
forall old in set reachable(machine) &
  forall new in set successors(old) &
    rises(old, new)""",
    refines(counter, by=tick): """
let retrieve = lambda n & tick(n) in
  (forall n in set initial(machine) &
     retrieve(n) in set initial(counter))
  and (forall n in set reachable(machine) &
         forall next in set successors(n) &
           retrieve(next) = retrieve(n)
           or retrieve(next) in set successors(counter, retrieve(n)))""",
}


@pytest.mark.parametrize("given", STATEMENTS, ids=lambda given: given.form)
def test_a_property_reads_as_an_obligation(given):
    claim = machine_claim(Machine(initial=0, operations=[tick], properties=[given]))
    text = "\n".join(Statement().of_goal(claim, claim.goals[2]))
    assert text.partition("\n\nwhere")[0] == STATEMENTS[given].lstrip()
