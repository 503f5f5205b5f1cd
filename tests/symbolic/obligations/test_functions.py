from pathlib import Path

from ruleproof.budget import Budget
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.loading.loader import open_spec
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.diagnosis import way_to_failure
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.limits import Limits

SPEC = """
def share(total: int, people: int) -> int:
    return total // people

@theorem
def shares_are_small(people: Digit) -> bool:
    assert people != 7
    return share(9, people) <= 9
"""


def test_an_obligation_knows_the_place_of_each_check_even_inside_a_call(write):
    file = write(SPEC)
    claim = claims_of(open_spec(file.parent, {}).module(file.stem))["shares_are_small"]
    obligation = Obligations(claim, Limits(), Budget()).obligation(Case())
    [people] = obligation.inputs.variables

    def failing_line(value):
        way = way_to_failure(obligation.checks, {people: value})
        place = way and way.place
        return place and Path(place.file).read_text().splitlines()[place.line - 1].strip()

    assert failing_line(7) == "assert people != 7"
    assert failing_line(0) == "return total // people"
    assert failing_line(3) is None
