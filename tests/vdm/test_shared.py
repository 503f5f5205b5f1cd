"""Other people's specs, read where they lie, against the answers of VDMJ."""

import json

import pytest

from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.vdm_runs import Console
from tests.conftest import ROOT
from tests.vdm.conftest import results

SHARED = ROOT.parent / "shared" / "vdm"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/vdm is absent")
EXAMPLES = json.loads((SHARED / "answers.json").read_text()) if SHARED.is_dir() else []
KINDS = {"invariant": "invariant", "Precondition": "precondition", "No such key": "no key"}


def evaluated(example, expressions, module=None):
    files = [SHARED / "examples" / example["folder"] / each for each in example["files"]]
    return list(Console(files, expressions, module, {}).evaluations())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["folder"])
def test_an_example_gives_the_answers_of_vdmj(example):
    if not example["typechecks"]:
        with pytest.raises(RuleproofError, match=r"alarmerr\.vdmsl:21:27: syntax error"):
            evaluated(example, ["true"])
        return
    asked = [each for each in example["evaluations"] if not each["loose"]]
    if not asked:
        assert evaluated(example, ["true"])[0].value == "true"
    for each in asked:
        found = evaluated(example, [*each["setup"], each["expression"]], each.get("module"))[-1]
        if each["error"]:
            [kind] = (word for sign, word in KINDS.items() if sign in each["result"])
            assert kind in found.error
        elif found.value != each["result"]:  # VDMJ has an order of its own for keys.
            assert evaluated(example, [f"{found.value} = {each['result']}"])[0].value == "true"


def test_the_munion_in_dots_and_boxes_is_refuted():
    """With one operation, the search for a run to the failure is short."""
    [row] = results(f"{SHARED / 'dotsandboxesV2.vdmsl'}::captureAnchor", operations=["captureAnchor"])
    assert row.counterexample.error.startswith("munion: ")
    assert row.counterexample.error.endswith("dotsandboxesV2.vdmsl:274)")
