import dataclasses
import io
from collections import Counter
from xml.etree import ElementTree

import chess
import chess.pgn
import icontract
import pytest

import ruleproof
from model.chess.fen import write_position
from proofs.examples.chess import endings, rare_moves
from ruleproof import RuleproofError
from ruleproof.play.history import History
from ruleproof.play.transcripts import opened, save
from spec.chess.game import START
from tests.games.tables import played_under_contracts, random_game, shown, table

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
ROOKS = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
PINNED_PAWN = "8/8/8/r2Pp2K/8/8/4k3/8 w - e6"
REASONS = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient material",
    chess.Termination.SEVENTYFIVE_MOVES: "move limit",
    chess.Termination.FIVEFOLD_REPETITION: "repetition",
}


@pytest.mark.parametrize(
    ("position", "counts"),
    [
        (None, {1: 20, 2: 400, 3: 8902, 4: 197281}),
        (KIWIPETE, {3: 97862}),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", {4: 43238}),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", {3: 9467}),
        (PINNED_PAWN, {1: 6}),
        ("k7/8/8/8/8/8/8/7K w - - 150 90", {2: 9}),
    ],
)
def test_perft_has_its_published_figures_and_ignores_the_draws_by_rule(position, counts):
    game = table("chess")
    assert {depth: game.perft(game.position(position), depth) for depth in counts} == counts


@pytest.mark.parametrize("number", range(24))
def test_a_random_game_agrees_with_python_chess_move_for_move(number):
    game, start = table("chess"), (None, None, KIWIPETE)[number % 3]
    board = chess.Board(start or chess.STARTING_FEN)
    for state, text in random_game(game, number, start):
        facts, outcome = game.summary(state), board.outcome()
        assert facts["position"] == board.fen()
        assert facts["reason"] == (outcome and REASONS[outcome.termination])
        if text is None:
            assert facts["winners"] == ([] if outcome.winner is None else [chess.COLOR_NAMES[outcome.winner]])
            break
        assert facts["legal_moves"] == sorted(move.uci() for move in board.legal_moves)
        move, action = chess.Move.from_uci(text), game.read_legal_move(state, text)
        assert game.game.portable.write_move(state, action) == board.san(move)
        assert (
            game.game.read_move(state, board.san(move))
            == game.game.read_move(state, board.lan(move))
            == action
        )
        board.push(move)


@pytest.mark.parametrize(
    ("position", "moves", "reason", "winners"),
    [
        (None, "f3 e5 g4 Qh4#", "checkmate", ["black"]),
        ("7k/8/6Q1/8/8/8/8/K7 b", "", "stalemate", []),
        ("5K2/8/8/1B6/8/k7/6b1/8 w - - 0 1", "", "insufficient material", []),
        ("5K2/8/8/2B5/8/8/k5b1/8 w - - 0 1", "", None, []),
        ("k7/8/8/8/8/8/8/1NN4K w", "", None, []),
        ("k7/8/1K6/8/8/8/8/7R w - - 149 100", "Rh7", "move limit", []),
        ("k7/8/1K6/8/8/8/8/7R w - - 149 100", "Rh8#", "checkmate", ["white"]),
        (None, "Nf3 Nf6 Ng1 Ng8 " * 3, None, []),
        (None, "Nf3 Nf6 Ng1 Ng8 " * 4, "repetition", []),
        (None, "e4 " + "Nf6 Nf3 Ng8 Ng1 " * 4, "repetition", []),
        (None, "e4 a6 e5 d5 " + "Nf3 Nf6 Ng1 Ng8 " * 4, None, []),
    ],
)
def test_each_ending_is_seen_when_it_comes(position, moves, reason, winners):
    facts = shown("chess", position, moves)
    assert (facts["reason"], facts["winners"]) == (reason, winners)


def test_the_move_limit_is_a_constant():
    assert shown("chess", moves="Nf3 Nf6 Nc3 Nc6", move_limit=2)["reason"] == "move limit"


def test_a_captured_rook_takes_its_right_with_it():
    assert shown("chess", ROOKS, "Rxa8+")["position"].split()[2] == "Kk"


def test_a_pinned_knight_is_no_rival():
    game = table("chess")
    state = game.position("4k3/8/8/8/1b6/2N5/8/4K1N1 w - - 0 1")
    assert game.game.portable.write_move(state, game.read_legal_move(state, "g1e2")) == "Ne2"


@pytest.mark.parametrize(
    ("position", "uci", "spellings"),
    [
        (ROOKS, "e1g1", "O-O 0-0 o-o OO O-O!? Kg1 e1-g1 0–0"),
        (ROOKS, "e1c1", "O-O-O 0-0-0 O-O-O?!"),
        ("k7/4P3/8/8/8/8/8/K7 w", "e7e8q", "e8Q e8=Q e8=Q+ e8q e8(Q) e8/Q E7E8Q e7-e8=Q e8=♕"),
        ("k7/8/8/3Pp3/8/8/8/K7 w - e6", "d5e6", "dxe6 de6 dxe6e.p. d5xe6 d:e6 d×e6"),
        (None, "g1f3", "Nf3 nf3 NF3 Ngf3 N1f3 Ng1-f3 ♘f3 Nf3!! G1F3"),
    ],
)
def test_a_move_is_read_however_people_spell_it(position, uci, spellings):
    assert {shown("chess", position, each)["position"] for each in spellings.split()} == {
        shown("chess", position, uci)["position"]
    }


@pytest.mark.parametrize(
    ("position", "move", "message"),
    [
        (None, "Nf9", "malformed"),
        (None, "--", "malformed"),
        ("k7/8/8/8/8/8/8/1N2KN2 w", "Nd2", "ambiguous: it could be Nbd2 or Nfd2"),
        (None, "e7e5", "illegal: .*their own pieces"),
        ("k7/8/8/8/8/8/P7/K7 w", "Qd4", "illegal: .*white has no queen"),
        (None, "e5", "illegal: .*only as its kind does"),
        (None, "Bc4", "illegal: .*only a knight jumps"),
        (None, "Nd2", "illegal: .*its own color"),
        (None, "exd3", "illegal: .*diagonally exactly when it captures"),
        (None, "O-O", "illegal: .*empty squares"),
        (ROOKS.replace("KQkq", "Qkq"), "O-O", "illegal: .*have not moved"),
        ("k7/8/8/8/8/8/K7/4R3 w", "O-O", "illegal: .*have not moved"),
        ("k4r2/8/8/8/8/8/8/4K2R w K", "O-O", "illegal: .*across an attacked square"),
        ("k7/4P3/8/8/8/8/8/K7 w", "e8", "illegal: .*is promoted exactly when"),
        ("k7/4P3/8/8/8/8/8/K7 w", "e8=K", "illegal: .*a queen, a rook"),
        (PINNED_PAWN, "d5e6", "illegal: .*own king in check"),
    ],
)
def test_a_malformed_an_ambiguous_and_an_illegal_move_each_say_why(position, move, message):
    with pytest.raises(RuleproofError, match=f"move 1: {move} is {message}"):
        shown("chess", position, move)


@pytest.mark.parametrize(
    "text",
    [
        "r3k2r/8/8/8/8/8/8/R3K2R w KQkq -",
        "\ufeff  r3k2r/8/8/8/8/8/8/R3K2R   w\tKQkq  –  0  1 \r\n",
        '[FEN "r3k2r/8/8/8/8/8/8/R3K2R w qkQK - 0 0"]',
        'r3k2r/8/8/8/8/8/8/R3K2R w KQkq - bm O-O; id "one";',
        "r3k2r/8/8/8/8/8/8/R3K2R_w_KQkq_-_0_1",
        "r3k2r / 8 / 8 / 8 / 8 / 8 / 8 / R3K2R w KQkq",
    ],
)
def test_a_fen_is_read_as_people_paste_it(text):
    assert shown("chess", text)["position"] == ROOKS


def test_an_impossible_position_is_refused_with_every_reason():
    with pytest.raises(RuleproofError) as refusal:
        shown("chess", "P3k3/4R3/8/8/8/8/8/8 w K e6")
    for reason in ("white has no king", "last rank", "castling right K", "en passant", "black is in check"):
        assert reason in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("8/8/8 w", "8 ranks"),
        ("k8/8/8/8/8/8/8/K7", "rank 8 has 9"),
        ("k7/8/8/8/8/8/8/K7 x", "w or b"),
        ("", "fields"),
    ],
)
def test_a_malformed_fen_says_what_is_wrong(text, message):
    with pytest.raises(RuleproofError, match=message):
        shown("chess", text)


@pytest.mark.parametrize("start", [None, KIWIPETE.replace("w KQkq - 0 1", "b KQkq - 3 17")])
def test_pgn_goes_both_ways_with_python_chess(tmp_path, start):
    game = table("chess")
    history = History(game, game.position(start))
    for _, text in list(random_game(game, 5, start))[:-1]:
        history.push(game.read_legal_move(history.state, text))
    save(history, ['A "the first" \\', "B"], tmp_path / "ours.pgn")
    theirs = chess.pgn.read_game(io.StringIO((tmp_path / "ours.pgn").read_text()))
    assert [move.uci() for move in theirs.mainline_moves()] == history.moves and not theirs.errors
    assert theirs.headers["Result"] == theirs.end().board().result()
    for node in list(theirs.mainline())[::7]:
        node.comment, node.nags = "a remark (1-0; really)", {1}
        node.parent.add_variation(next(iter(node.parent.board().legal_moves)))
    (tmp_path / "theirs.pgn").write_text(str(theirs))
    assert opened(game, None, "", tmp_path / "theirs.pgn", None)[0].states == history.states


def test_the_specs_own_mate_and_stalemate_are_python_chesss():
    loaded = ruleproof.load("chess")
    for text in ("k7/1Q6/1K6/8/8/8/8/8 b", "k7/2Q5/1K6/8/8/8/8/8 b", "k7/1Q6/8/1K6/8/8/8/8 b"):
        position, board = loaded.game.read_position(text).position, chess.Board(text)
        assert loaded.spec.chess.game.is_checkmate(position) == board.is_checkmate()
        assert loaded.spec.chess.game.is_stalemate(position) == board.is_stalemate()


@pytest.mark.parametrize(
    "changes",
    [{"occurrences": 99}, {"occurrences": 2}, {"quiet_plies": 151}, {"move_number": 0}, {"seen": ()}],
)
def test_a_state_that_no_game_can_have_is_refused(changes):
    with pytest.raises(icontract.ViolationError):
        dataclasses.replace(START, **changes)


def test_a_clock_past_the_move_limit_still_opens_as_a_draw():
    assert shown("chess", "k7/8/1K6/8/8/8/8/7R w - - 999 600")["reason"] == "move limit"


@pytest.mark.parametrize("examples", [rare_moves, endings])
def test_each_example_of_the_theorems_is_judged_as_python_chess_does(examples):
    game = ruleproof.load("chess").game
    for text in (write_position(each["state"]) for each in examples()):
        state, board = game.read_position(text), chess.Board(text)
        offered = {game.write_move(state, each) for each in game.perft_moves(state)}
        assert offered == {move.uci() for move in board.legal_moves}, text
        outcome, theirs = game.outcome(state), board.outcome()
        assert (outcome and outcome.reason) == (theirs and REASONS[theirs.termination]), text


def test_hypothesis_reaches_every_special_move_with_all_contracts_on():
    loaded = ruleproof.load("chess")
    game, rules = ruleproof.load("chess::game"), loaded.spec.chess.moves
    nearly = ["4k2r/1P5p/7P/8/8/7p/p6P/4K2R w Kk", "k7/8/8/1pP5/8/8/8/K7 w - b6", "k7/7R/1K6/8/8/8/8/7R w"]
    reached = Counter()
    for before, action, after in played_under_contracts(
        game, [game.initial, *map(game.read_position, nearly)], 120, 12
    ):
        [move], outcome = action.arguments, game.outcome(after)
        reached["castling"] += bool(rules.castlings(before.position, move))
        reached["en passant"] += rules.is_en_passant(before.position, move)
        reached["promotion"] += move.promotion is not None
        reached["mate"] += outcome is not None and outcome.reason == "checkmate"
    assert len(+reached) == 4, reached


def test_the_board_is_drawn_as_svg():
    game = table("chess")
    drawing = ElementTree.fromstring(game.game.draw_svg(game.position(None)))
    assert len(drawing.findall(".//*[@data-piece]")) == 32
