import pytest

from ruleproof.engines.explore.concrete.scratch import NotCompiled
from tests.differential.compare_compiled import compare, disagreements


@pytest.mark.parametrize(("kind", "least"), [("plain", 40), ("tables", 20), ("changed", 1)])
def test_compiled_code_gives_what_cpython_gives_or_gives_up(kind, least):
    runs = [each for seed in range(25, 35) for each in compare(seed, kind)]
    assert disagreements(runs) == []
    assert sum(not isinstance(found, NotCompiled) for _, found, _ in runs) >= least
