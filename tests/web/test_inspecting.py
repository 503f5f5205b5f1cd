import ruleproof
from ruleproof.project.claims.machines import machine_claim
from ruleproof.web.explorer import inspecting

POST = """
@dataclass(frozen=True)
class Letter:
    number: int
@require(lambda box, m: m in box and m.number > 500)
def receive(box: frozenset[Letter], m: Letter) -> frozenset[Letter]: return box - {m}
m = Machine(initial=frozenset({Letter(400), Letter(600)}), operations=[receive])
"""


def test_calls_are_drawn_from_the_state_and_nothing_is_said_to_be_left_out(write):
    claim = machine_claim(ruleproof.load(write(POST)).m)
    [receive], _ = inspecting.operations(claim, claim.initials[0])
    assert [each["arguments"] for each in receive["enabled"]] == [{"m": "Letter(number=600)"}]
    assert receive["disabled"][0]["calls"][0]["arguments"] == {"m": "Letter(number=400)"}
    assert receive["remark"] is None
