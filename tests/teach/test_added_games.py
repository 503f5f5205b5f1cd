"""Games that the toolkit does not know: the last lesson's solution, and the manual's."""

import pytest

from tests.conftest import run
from tests.teach.conftest import solution
from tests.test_docs import blocks


@pytest.mark.parametrize(
    ("text", "best"),
    [(solution("my_game"), "c2"), (blocks("docs/extending.md", "python")[0], "1")],
    ids=["chomp", "stones"],
)
def test_it_verifies_solves_and_plays(cli, write, text, best):
    file = write(text, header="")
    rows = [row for row in run(file, "verify").results if row.kind != "stateful"]
    assert {(row.verdict, row.expects_refutation) for row in rows} == {("proved", False), ("refuted", True)}
    solved = cli("solve", file, "--format", "json").json
    assert (solved["value"], solved["best_moves"]) == (1, [best])
    assert cli("play", file, "search", "random", "--format", "json").json["winners"] == ["first"]
