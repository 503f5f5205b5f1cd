import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import draughts
import pytest
from icontract import ViolationError

import ruleproof
from ruleproof import RuleproofError
from spec.checkers.board import BLACK, OPENING, WHITE
from spec.checkers.game import START
from tests.games.tables import played_under_contracts, random_game, shown, table

CIRCLE = "B:W14,15,22,23:BK10"


def test_perft_has_its_published_figures():
    game = table("checkers")
    counts = [game.perft(game.position(None), depth) for depth in range(1, 8)]
    assert counts == [7, 49, 302, 1469, 7361, 36768, 179740]


@pytest.mark.parametrize(
    ("position", "moves"),
    [
        ("W:W11:B6,7", ["11x2"]),
        ("W:W22,32:B18,1", ["22x15"]),
        (CIRCLE, ["10x17x26x19x10", "10x19x26x17x10"]),
    ],
)
def test_captures_are_forced_and_go_on_until_a_crowning(position, moves):
    assert shown("checkers", position)["legal_moves"] == moves


def squares(text):
    return [int(each) for each in re.findall("[0-9]+", text)]


@pytest.mark.parametrize("number", range(12))
def test_a_random_game_agrees_with_pydraughts_move_for_move(number):
    game, start = table("checkers"), "B:WK29,K32,21:BK1,K4,12" if number % 4 == 3 else None
    board = draughts.Board("english", start or "startpos")
    for state, text in random_game(game, number, start):
        facts, theirs = game.summary(state), {tuple(move.steps_move): move for move in board.legal_moves()}
        assert game.position(board.fen).position == state.position
        assert facts["over"] == board.is_over()
        if text is None:
            winners = {draughts.BLACK: ["black"], draughts.WHITE: ["white"], 0: []}[board.winner()]
            assert facts["winners"] == winners
            break
        assert sorted(map(squares, facts["legal_moves"])) == sorted(map(list, theirs))
        board.push(theirs[tuple(squares(text))])


@pytest.mark.parametrize(
    ("position", "moves", "constants", "reason", "winners"),
    [
        ("W:W11:B7", "11x2", {}, "no pieces", ["white"]),
        ("B:W32:B28", "", {}, "no legal move", ["white"]),
        ("B:WK32:BK1", "1-5 32-28 5-1 28-32", {}, None, []),
        ("B:WK32:BK1", "1-5 32-28 5-1 28-32 " * 2, {}, "repetition", []),
        ("B:WK32:BK1", "1-5 32-28 5-9 28-24", {"move_limit": 2}, "move limit", []),
        ("B:WK32:BK1,2", "1-5 32-28 2-7 28-24", {"move_limit": 2}, None, []),
    ],
)
def test_each_ending_is_seen_when_it_comes(position, moves, constants, reason, winners):
    facts = shown("checkers", position, moves, **constants)
    assert (facts["reason"], facts["winners"]) == (reason, winners)


@pytest.mark.parametrize(
    "move", ["19x10x3", "19x3", "19-3", "19 x 10 x 3", "19×10×3!", "19:10:3*", "1... 19x3"]
)
def test_a_jump_is_read_however_people_spell_it(move):
    assert shown("checkers", "W:W19:B7,15,28", move)["position"] == "B:WK3:B28"


@pytest.mark.parametrize(
    ("position", "move", "message"),
    [
        (None, "e2e4", "malformed"),
        (None, "11-33", "malformed: .*1 to 32"),
        (CIRCLE, "10x10", "ambiguous: it could be 10x17x26x19x10 or 10x19x26x17x10"),
        (None, "22-18", "illegal: .*their own pieces"),
        (None, "11-19", "illegal: .*diagonal"),
        (None, "7-11", "illegal: .*empty squares"),
        (None, "11x18", "illegal: .*over an enemy"),
        ("B:W32:B15", "15-11", "illegal: .*only forward"),
        ("W:W11:B6,7", "11x2x9", "illegal: .*stops when it is crowned"),
        ("W:W22,32:B18,1", "32-27", "illegal: .*must capture"),
        ("W:W19:B7,15,28", "19x10", "illegal: .*goes on while it can"),
        ("B:W14:BK10", "10x17x10", "illegal: .*twice"),
    ],
)
def test_a_malformed_an_ambiguous_and_an_illegal_move_each_say_why(position, move, message):
    with pytest.raises(RuleproofError, match=f"move 1: {move} is {message}"):
        shown("checkers", position, move)


@pytest.mark.parametrize(
    "text",
    ["B:W21-23:BK1,K2", "b:bk1-2:w23,21,22.", '[FEN "B:W21, 22, 23:BK1, K2"]', "B:W21-23:BK1-K2:H0:F1"],
)
def test_a_position_is_read_as_people_paste_it(text):
    assert shown("checkers", text)["position"] == "B:W21,22,23:BK1,K2"


def test_an_impossible_position_is_refused_with_every_reason():
    with pytest.raises(RuleproofError) as refusal:
        shown("checkers", "B:W1,20:B5-20")
    for reason in ("20 is listed twice", "white man on 1 stands on its far row", "black has 16 pieces"):
        assert reason in str(refusal.value)


NOW, BEFORE = (OPENING.board, BLACK), (OPENING.board, WHITE)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"occurrences": 99}, "occurrences are those remembered"),
        ({"quiet_plies": 5}, "adds one position"),
        ({"seen": (BEFORE,)}, "this position is first"),
        ({"quiet_plies": 1, "seen": (NOW, NOW), "occurrences": 2}, "take turns"),
        ({"quiet_plies": 6, "seen": (NOW, BEFORE) * 3 + (NOW,), "occurrences": 4}, "at most three times"),
    ],
)
def test_a_state_that_cannot_be_is_refused(changes, words):
    with pytest.raises(ViolationError, match=words):
        replace(START, **changes)


def test_perft_plays_on_past_a_repetition():
    game = table("checkers")
    state = game.position("B:WK32:BK1")
    for text in ("1-5 32-28 5-1 28-32 " * 2).split():
        state = game.after(state, game.moves_by_text(state)[text])
    assert game.perft(state, 5) == game.perft(game.position("B:WK32:BK1"), 5) > 0


def test_hypothesis_reaches_a_multiple_jump_a_crowning_and_the_end_with_all_contracts_on():
    game, reached = ruleproof.load("checkers::game"), Counter()
    for before, action, after in played_under_contracts(game, [game.initial], 12, 200):
        path = action.arguments[0].path
        reached["multiple jump"] += len(path) > 2
        reached["crowning"] += before.position.board[path[0]] is not after.position.board[path[-1]]
        reached["end"] += game.outcome(after) is not None
    assert len(+reached) == 3, reached


def test_the_board_is_drawn_as_svg():
    game = table("checkers")
    pieces = ElementTree.fromstring(game.game.draw_svg(game.position(CIRCLE))).findall(".//*[@data-piece]")
    assert Counter((each.get("data-piece"), len(each)) for each in pieces) == {
        ("white", 1): 4,
        ("black", 2): 1,
    }


def test_the_squares_that_are_jumped_are_sets():
    moves = table("checkers").spec.module("spec.checkers.moves")
    assert (moves.passed_over(9, 18), moves.passed_over(9, 14)) == ({14}, set())
    assert (moves.jumped(moves.Move((9, 18, 25))), moves.jumped(moves.Move((9, 14)))) == ({14, 22}, set())
