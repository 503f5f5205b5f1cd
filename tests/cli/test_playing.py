"""`play` and `match`."""

import pytest

SMALL = ("--set", "width=3", "--set", "height=2")
MINE = """
from spec.chess.board import Piece
def pawns(state, moves):
    squares = lambda move: "abcdefgh".index(move[0]) + 8 * int(move[1]) - 8
    return next((move for move in moves if state.position.board[squares(move)] is Piece.WHITE_PAWN), None)
def ahead(state, moves, after, random): return max(moves, key=lambda move: len(after(move).owners))
def cheat(state, moves): return "e2e5"
def meddle(state): state.turn = None
def never(state, moves): return None
def view(event): print("seen", event.kind, event.player, event.move, event.scores)
"""


@pytest.fixture
def mine(write):
    write(MINE, "mine.py", header="")


def test_two_people_play_to_mate_and_a_bad_move_costs_nothing(cli):
    done = cli("play", "chess", "human", "human", typed="f3\ne5\nKe3\nzz\nmoves\ng4\nQh4\n")
    assert done.returncode == 0 and "over: black won (checkmate)" in done.stdout
    assert "Ke3 is illegal" in done.stdout and "zz is malformed" in done.stdout and "g2g4 h2h3" in done.stdout


def test_a_person_takes_back_and_resigns(cli):
    done = cli("play", "checkers", "human", "easy", "--format", "json", typed="11-15\nundo\n9-13\nresign\n")
    assert (done.json["moves"][0], len(done.json["moves"]), done.json["winners"]) == ("9-13", 2, ["white"])


@pytest.mark.parametrize(("game", "first", "file"), [("chess", "e4", "g.pgn"), ("dots", "1,1-2,1", "g.json")])
def test_a_game_that_is_left_goes_on_from_its_file(cli, tmp_path, game, first, file):
    left = cli("play", game, "human", "first", "--save", file, "--format", "json", typed=first)
    assert f"--load {file}" in left.stderr and not left.json["over"]
    assert cli("show", game, "--load", file, "--format", "json").json["position"] == left.json["position"]
    ended = cli("play", game, "first", "first", "--load", file, "--save", file, "--format", "json").json
    assert ended["moves"][:2] == left.json["moves"] and ended["over"]
    assert cli("show", game, "--load", file, "--format", "json").json["position"] == ended["position"]


@pytest.mark.parametrize("file", ["g.pdn", "g.json"])
def test_a_resignation_is_restored(cli, file):
    cli("play", "checkers", "human", "first", "--save", file, typed="11-15\nresign\n")
    shown = cli("show", "checkers", "--load", file, "--format", "json").json
    assert (shown["winners"], shown["reason"], shown["legal_moves"]) == (["white"], "black resigned", [])


def test_a_saved_game_brings_its_seats_but_never_a_function_to_run(cli, write):
    file = write('[White "first"] [Black "Zoë"] 1. e4 *', "g.pgn", header="")
    assert cli("play", "chess", "--load", file, "--format", "json", typed="e5").json["moves"][2] == "a2a3"
    file = write('[White "os:abort"] [Black "human"] *', "g.pgn", header="")
    assert "white was played by os:abort, and is now yours" in cli("play", "chess", "--load", file).stdout


def test_two_people_with_names_go_on_as_they_were_saved(cli, write):
    file = write('[White "Ann"] [Black "Zoë"] [Seats "human guest"] 1. e4 *', "g.pgn", header="")
    done = cli("play", "chess", "--load", file, "--save", "on.pgn", typed="e5\nNf3\nNc6\n")
    assert "black plays b8c6" in done.stdout and "to go on: ruleproof play chess --load on.pgn" in done.stdout


def test_a_saved_game_brings_its_constants(cli):
    played = cli("play", "dots", "first", "first", *SMALL, "--save", "g.json", "--format", "json").json
    assert cli("show", "dots", "--load", "g.json", "--format", "json").json["scores"] == played["scores"]
    assert "played with --set width=3" in cli("show", "dots", "--load", "g.json", "--set", "width=5").stderr


def test_a_saved_constant_that_the_game_refuses_is_blamed_on_the_file(cli, write):
    saved = '"format": "ruleproof-game", "version": 1, "position": "p1", "moves": []'
    write(f'{{{saved}, "constants": {{"width": null, "height": 4}}}}', "g.json", header="")
    assert "g.json: its constants are refused" in cli("show", "dots", "--load", "g.json").stderr


def test_saving_writes_over_nobodys_work(cli, write):
    file = write("1. e4 {my notes} e5 *", "notes.pgn", header="")
    for more in ([], ["--load", file]):
        assert cli("play", "chess", "first", "first", "--save", file, *more).returncode == 2
    assert file.read_text() == "1. e4 {my notes} e5 *"


def test_a_seed_decides_the_game(cli):
    games = [cli("play", "checkers", "random", "greedy", "--seed", seed).stdout for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]


def test_the_seats_rotate_and_wins_are_counted_by_player(cli):
    """On one box the second player always wins."""
    one_box = ("--set", "width=2", "--set", "height=2", "--format", "json")
    assert cli("match", "dots", "first", "random", "--games", 5, *one_box).json == {
        "games": 5,
        "wins": [2, 3],
        "draws": 0,
    }


def test_a_users_strategy_sees_the_games_own_classes_and_can_be_chained(cli, mine):
    moves = cli("play", "chess", "mine:pawns+random", "first", "--format", "json").json["moves"]
    assert moves[0] == "a2a3"
    assert cli("match", "dots", "mine.py:ahead", "first", *SMALL, "--format", "json").json["games"] == 10


def test_a_users_view_hears_turns_moves_scores_and_the_end(cli, mine):
    lines = cli("play", "dots", "first", "first", "--view", "mine:view", *SMALL).stdout.splitlines()
    seen = [line for line in lines if line.startswith("seen")]
    assert seen[:3] == ["seen start None None None", "seen turn p1 None None", "seen move p1 1,1-1,2 None"]
    assert [line.split()[1] for line in seen[-3:]] == ["move", "score", "end"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ("chess", "mine:cheat", "first"),
            "the strategy mine:cheat chose a move that it may not: e2e5 is illegal",
        ),
        (("dots", "mine:meddle", "first"), "the strategy mine:meddle failed: FrozenInstanceError"),
        (("dots", "mine:never", "first"), "mine:never declined"),
        (("dots", "mine:nevr", "first"), "Did you mean never?"),
        (("dots", "yours:f", "first"), "cannot import yours"),
        (("chess", "serach", "first"), "Did you mean search?"),
        (("chess", "first"), "takes 2 players"),
        (("chess", "human", "first"), "computers only"),
    ],
)
def test_a_bad_player_is_named(cli, mine, arguments, message):
    done = cli("match", *arguments)
    assert done.returncode == 2 and message in done.stderr


def test_a_person_asks_for_hints(cli):
    done = cli("play", "reversi", "human", "capture", "--set", "shape=square", typed="hints\n")
    assert "d3: 1  c4: 1  f5: 1  e6: 1" in done.stdout
