from itertools import islice
from xml.etree import ElementTree

import pytest

import ruleproof
from ruleproof import RuleproofError
from ruleproof.play.match import Match
from tests.games.tables import choice, played_under_contracts, random_game, shown, table

SQUARE = {"shape": "square"}
BLACK_MUST_PASS = "e6 f6 c4 c5 c6 d6 g7 f4 g4 g6 e7 h8 h6 g5 g8 f8"


@pytest.mark.parametrize(
    ("constants", "counts"), [(SQUARE, [4, 12, 56, 244, 1396, 8200]), ({}, [7, 37, 156, 606, 2262, 8388])]
)
def test_perft_has_its_published_figures(constants, counts):
    game = table("reversi", **constants)
    assert [game.perft(game.position(None), depth) for depth in range(1, 7)] == counts


def test_the_sample_games():
    assert shown("reversi", moves="-1,-1 pass -2,1")["scores"] == {"black": 7, "white": 1}
    facts = shown("reversi", moves=BLACK_MUST_PASS, **SQUARE)
    assert (facts["to_move"], facts["legal_moves"]) == ("black", ["pass"])


class Bitboards:
    """Square Reversi by shifting masks, with no code or table from the model."""

    def __init__(self):
        self.own, self.other, self.names = 1 << 35 | 1 << 28, 1 << 27 | 1 << 36, ["black", "white"]

    @staticmethod
    def shifted(bits, step):
        wrapped = {1: 0x0101010101010101, 7: 0x8080808080808080, 0: 0}[step % 8]
        return (bits << step if step > 0 else bits >> -step) & ~wrapped & (1 << 64) - 1

    def flips(self, bit, own, other):
        flipped = 0
        for step in (1, 7, 8, 9, -1, -7, -8, -9):
            run, edge = 0, self.shifted(bit, step)
            while edge & other:
                run, edge = run | edge, self.shifted(edge, step)
            flipped |= run if edge & own else 0
        return flipped

    def placements(self, own, other):
        empty = (at for at in range(64) if not (own | other) >> at & 1)
        return {
            f"{'abcdefgh'[at % 8]}{at // 8 + 1}": 1 << at for at in empty if self.flips(1 << at, own, other)
        }

    def moves(self):
        return sorted(self.placements(self.own, self.other)) or ["pass"] * bool(
            self.placements(self.other, self.own)
        )

    def play(self, move):
        bit = self.placements(self.own, self.other).get(move, 0)
        flipped = self.flips(bit, self.own, self.other)
        self.own, self.other, self.names = self.other ^ flipped, self.own | bit | flipped, self.names[::-1]


@pytest.mark.parametrize("number", range(20))
def test_a_random_square_game_agrees_with_bitboards(number):
    game, peer = table("reversi", **SQUARE), Bitboards()
    for state, text in random_game(game, number):
        facts, scores = (
            game.summary(state),
            {peer.names[0]: peer.own.bit_count(), peer.names[1]: peer.other.bit_count()},
        )
        assert (facts["legal_moves"], facts["scores"], facts["to_move"]) == (
            peer.moves(),
            scores,
            peer.names[0],
        )
        assert game.position(facts["position"]) == state
        peer.play(text)
    assert facts["winners"] == [name for name in scores if scores[name] > min(scores.values())]


def test_two_free_passes_end_the_game():
    facts = shown("reversi", moves="pass pass")
    assert (facts["over"], facts["winners"], facts["reason"]) == (True, [], "two passes in a row")
    assert "pass" not in shown("reversi", passing="forced")["legal_moves"]
    assert "pass" in shown("reversi", passing="free", **SQUARE)["legal_moves"]


@pytest.mark.parametrize(
    ("moves", "constants", "words"),
    [
        ("0,0", {}, "brackets at least one run"),
        ("1,0", {}, "an empty cell"),
        ("4,0", {}, "on the board"),
        ("d3", {}, "malformed"),
        ("pass", SQUARE, "only when they cannot place"),
        ("", {"size": 6}, "an odd number"),
        ("", {"size": 3}, "from 5"),
        ("", {"size": 7, **SQUARE}, "an even number"),
    ],
)
def test_what_the_rules_forbid_is_refused_by_name(moves, constants, words):
    with pytest.raises(RuleproofError, match=words):
        shown("reversi", moves=moves, **constants)


@pytest.mark.parametrize(
    ("name", "position", "move"),
    [
        ("capture", "..../.OX./.XO./.... black", "b1"),
        ("capture", "..../XOO./XO../.... black", "d2"),
        ("corner", ".OX./..../XO../.... black", "a1"),
        ("corner", "..../.OX./.XO./.... black", "d3"),
        ("corner+capture", "..../.OX./.XO./.... black", "b1"),
        ("corner+capture", "O.../X.../..../.... black", "pass"),
    ],
)
def test_the_games_own_players_and_their_chain(name, position, move):
    assert choice("reversi", name, position, size=4, **SQUARE) == move


def test_search_beats_random_from_either_seat():
    series = Match("reversi", {"size": 5}, ["search", "random"], None, 0)
    assert [series.winner(number) for number in range(2)] == [0, 0]


@pytest.mark.parametrize("constants", [SQUARE, {"passing": "forced"}])
def test_hypothesis_plays_whole_games_under_contracts_and_meets_a_forced_pass(constants):
    game = ruleproof.load("reversi", **constants).game
    steps = played_under_contracts(game, [game.initial], runs=12, steps=90)
    assert any(not action.arguments for _, action, _ in steps)
    assert any(game.outcome(after) for _, _, after in steps)


@pytest.mark.parametrize(("constants", "cells", "discs"), [({}, 37, 6), (SQUARE, 64, 4)])
def test_the_drawing_has_every_cell_and_disc(constants, cells, discs):
    game = table("reversi", **constants)
    drawing = ElementTree.fromstring(game.game.draw_svg(game.position(None)))
    assert [len(drawing.findall(f".//*[@data-{each}]")) for each in ("pick", "piece")] == [cells, discs]


@pytest.mark.parametrize(("shape", "size"), [("hex", 5), ("hex", 11), ("square", 2), ("square", 10)])
def test_the_models_grid_is_the_specs_on_boards_that_no_proof_covers(shape, size):
    game = table("reversi", shape=shape, size=size)
    proofs = game.spec.module("proofs.reversi")
    *_, (state, _) = islice(random_game(game, 0), size * size // 2)
    for cell in proofs.CELLS:
        assert proofs.the_board_is_set_as_the_rules_say(cell)
        assert proofs.the_flips_are_exactly_the_bracketed_runs(state, cell)
