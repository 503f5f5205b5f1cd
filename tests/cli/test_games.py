"""`show` and `perft` on a game that is not bundled."""

import pytest

NIM = """
@require(lambda left, take: 1 <= take <= left, "no more than there are")
def remove(left: Digit, take: {take}) -> Digit: return left - take
nim = Game(
    initial=4, operations=[remove], players=["a", "b"], to_move=lambda left: "ab"[left % 2],
    outcome=lambda left: Outcome(("a",), "one is left") if left <= 1 else None,
    read_move=lambda left, text: Action(remove, (int(text),)),
    write_move=lambda left, move: str(move.arguments[0]),
    read_position=int, write_position=str, draw_text=lambda left: "|" * left,
)
"""


def test_a_users_game_is_shown_and_counted(cli, write):
    write(NIM.format(take="Nat"))
    shown = cli("show", "sample.py::nim", "--moves", "1", "--format", "json").json
    assert (shown["position"], shown["legal_moves"], shown["scores"]) == ("3", ["1", "2", "3"], None)
    assert cli("perft", "sample.py", "--depth", 2).stdout == "5\n"
    assert "no more than there are" in cli("show", "sample.py", "--moves", "5").stderr


def test_moves_are_drawn_from_the_state(cli, write):
    write(NIM.format(take="Nat").replace("Digit", "Nat"))
    assert cli("perft", "sample.py", "--depth", 1, "--position", 40).stdout == "40\n"


@pytest.mark.parametrize(("rule", "left"), [("1 <= take <= left", 1000), ("take * take <= left", 4)])
def test_moves_that_cannot_all_be_listed_are_not_counted(cli, write, rule, left):
    write(NIM.format(take="Nat").replace("Digit", "Nat").replace("1 <= take <= left", rule))
    done = cli("perft", "sample.py", "--depth", 1, "--position", left)
    assert done.returncode == 2 and "cannot be listed" in done.stderr
