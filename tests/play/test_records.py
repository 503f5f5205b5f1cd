"""Games in files, as people and programs save them."""

import json
from functools import cache

import pytest

from ruleproof import RuleproofError
from ruleproof.play.lineups import Occupant, kinds_of
from ruleproof.play.portable import read_records
from ruleproof.play.transcripts import opened, save
from tests.games import tables

table = cache(tables.table)

TWO_GAMES = """\
% made by hand
[Event "Café \\"Central\\""]
[White "Müller"]

1.e4 {the king's pawn; (best by test) 1-0} e5 $1 2. Nf3!? (2. f4 exf4 (2... d5) 3. Nf3) 2... Nc6 ; a remark {
3. Bc4 +/- Bc5 4. 0-0 1/2-1/2

[Event "Second"]
[SetUp "1"]
[FEN "k7/8/8/3Pp3/8/8/8/K7 w - e6"]

1. dxe6 e.p. 1. ... Kb8 *
"""
FIRST = ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5", "e1g1"]
SAVED = {"format": "ruleproof-game", "version": 1, "game": "dots", "constants": {"width": 4, "height": 4}}
SAVED |= {"players": ["human", "search"], "position": "p1", "moves": ["1,1-2,1", "1,1-1,2"]}


def loaded(tmp_path, data, game="chess", number=None, name="games.txt"):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return opened(table(game), None, "", tmp_path / name, number)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_a_file_reads_the_same_in_any_encoding_and_with_any_line_ends(tmp_path, encoding, ending):
    data = TWO_GAMES.replace("\n", ending).encode(encoding)
    history, remark = loaded(tmp_path, data)
    assert history.moves == FIRST and "game 1 of 2" in remark
    assert loaded(tmp_path, data, number=2)[0].moves == ["d5e6", "a8b8"]


def test_tags_keep_their_text():
    assert next(read_records(TWO_GAMES)).tags == {"Event": 'Café "Central"', "White": "Müller"}


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("1. e4 e5 1-0 1. d4 0-1", [["e4", "e5"], ["d4"]]),
        ('[A "1"]\n1. e4\n[A "2"]\n1. d4', [["e4"], ["d4"]]),
        ("1 e4 e5 2 Nf3 … Nc6 ½–½", [["e4", "e5", "Nf3", "Nc6"]]),
        ("9.0-0 0-0-0 10.e4 0-1", [["0-0", "0-0-0", "e4"]]),
        ("1.11-15 23-19 2.8-11{a}22-17(22-18) 3.1-5 2-0", [["11-15", "23-19", "8-11", "22-17", "1-5"]]),
        ("1. e4 ! e5 ?! 2. Nf3 = *", [["e4", "e5", "Nf3"]]),
    ],
)
def test_only_the_main_line_is_taken(text, games):
    assert [record.moves for record in read_records(text)] == games


@pytest.mark.parametrize(
    ("game", "text", "moves"),
    [
        *(
            ("chess", f"1. e4 e5 2. Nf3{end}", "e2e4 e7e5 g1f3")
            for end in ("*", "1-0", "0-1", "1/2-1/2", "½-½", "!?1-0", " ±*", " 1:0", " 1-0 Black resigns")
        ),
        *(
            ("chess", f"1. d4 Nf6 2. Bg5{mark} e6{mark} *", "d2d4 g8f6 c1g5 e7e6")
            for mark in (
                "!±",
                " N",
                "N",
                "!N",
                " TN",
                "+-",
                " \u2212+",
                "⩲",
                " =/∞",
                "‼",
                " ⇆ ↑",
                " D",
                "(!)",
                "$14",
            )
        ),
        ("chess", "1. f3 e5 2. g4 Qh4#0-1", "f2f3 e7e5 g2g4 d8h4"),
        ("chess", '[FEN "6k1/P7/8/8/8/8/8/4K2R w K"] 1. a8N Kg7 2. 0-01-0', "a7a8n g8g7 e1g1"),
        ("chess", '[Result "0-0"] 1. e4 0-0', "e2e4"),
        ("chess", "1. e4 (1. -- e5) e5 *", "e2e4 e7e5"),
        ("chess", "Ann - Bob, Paris 1999\n\n1. e4 e5", "e2e4 e7e5"),
        ("chess", 'My games\n[Event "One"]\n1. e4 e5', "e2e4 e7e5"),
        *(
            ("checkers", f"1. 11-15 23-19{end}", "11-15 23-19")
            for end in (" 0-0", "0-0", "*", "1-0", "0-2", "1/2-1/2", "!± N")
        ),
        ("checkers", "1. 11-15* 23 - 19!? 2. 8-11 *", "11-15 23-19 8-11"),
        *(("checkers", f'[FEN "W:W17:B14,6,4"] 1. 17{to}10{to}1', "17x10x1") for to in "-–:"),
        ("checkers", '/FEN "W:W19:B7,15,28"/ 1... 19x3 *', "19x10x3"),
        ("checkers", '[Event "?"]\n/FEN W:W19:B7,15,28/\n1... 19x3 *', "19x10x3"),
        ("checkers", "/W:W19:B7,15,28/ 1... 19x3 *", "19x10x3"),
        ("checkers", '/FEN "B:W21-32:B1-12"/ /FEN "W:W19:B7,15,28"/ 01... 19x3', "19x10x3"),
        ("checkers", '1. 11-15/FEN "W:W21-32:B1-10,12,15"/23-19', "11-15 23-19"),
        ("checkers", '1. 11-15 (/FEN "W:W19:B7"/ 19-15) 23-19', "11-15 23-19"),
        ("checkers", '1. 11-15 /FEN "W:W21-32:B1-10,12,15"/ 23-19', "11-15 23-19"),
    ],
)
def test_results_marks_titles_and_set_ups_are_read_as_people_write_them(tmp_path, game, text, moves):
    history, remark = loaded(tmp_path, text, game)
    assert (history.moves, remark) == (moves.split(), None)


@pytest.mark.parametrize(
    ("game", "text", "second"),
    [("chess", "1. e4*\n1. d4*", "d2d4"), ("checkers", "1. 11-15 0-0 1. 9-13 0-0", "9-13")],
)
def test_such_a_result_ends_its_game(tmp_path, game, text, second):
    assert loaded(tmp_path, text, game, number=2)[0].moves == [second]


def test_a_game_goes_on_from_a_position_that_is_set_up_within_it_and_says_so(tmp_path):
    history, remark = loaded(tmp_path, '1. 11-15\n/FEN "W:W19:B7,15,28"/ 19x3', "checkers")
    assert history.moves == ["19x10x3"] and "line 2 sets up" in remark


@pytest.mark.parametrize(("name", "before"), [("a.txt", ""), ("a.fen", "# An ending\n")])
def test_a_position_is_read_whatever_its_file_is_called(tmp_path, name, before):
    history, _ = loaded(tmp_path, before + (position := "k7/8/8/8/8/8/7R/K7 b - - 0 41"), name=name)
    assert history.states == [table("chess").position(position)]


@pytest.mark.parametrize("name", ["a.pgn", "a.json"])
@pytest.mark.parametrize(
    "lineup",
    [
        [Occupant("random"), Occupant("human")],
        [Occupant("human", "random"), Occupant("mine.py:pawns+search")],
        [Occupant("guest", "Zoë"), Occupant("human", "A+B")],
    ],
)
def test_a_file_keeps_who_sat_where_even_a_person_with_a_strategys_name(tmp_path, name, lineup):
    history, _ = opened(table("chess"), None, "e4", None, None)
    save(history, [each.label for each in lineup], tmp_path / name, kinds_of(lineup))
    assert opened(table("chess"), None, "", tmp_path / name, None)[0].lineup == lineup


def test_pdn_is_read_with_its_position(tmp_path):
    text = '[GameType "21,B,8,8,N1,0"]\n[FEN "W:W19:B7,15,28."]\n1... 19x3 {crowned} 2. 28-32 *'
    assert loaded(tmp_path, text, "checkers")[0].moves == ["19x10x3", "28-32"]


@pytest.mark.parametrize(
    ("game", "data", "message"),
    [
        ("chess", "1. e4\n{ open", "line 2: this comment is never closed"),
        ("chess", "1. e4 (1. d4\n d5", "line 1: this variation is never closed"),
        ("chess", "1. e4 )", "closes nothing"),
        ("chess", "[Event Paris]", "a tag is written"),
        ("chess", "1. e4 e5\n2. Ke3", "line 2, move 2: Ke3 is illegal"),
        ("chess", "1. e4 e5 2. Nf3 Ke6!±", "move 2: Ke6 is illegal"),
        ("chess", '[FEN "k7/8/8/8/8/8/7R/K7 b - - 0 41"] 41... Kb8 42 Rh3 Kb1', "move 42: Kb1 is illegal"),
        ("chess", '[FEN "k7/8/8/8/8/8/7R/K7 b - - 0 41"] 41 … Kb8 Kb3', "move 42: Kb3 is illegal"),
        ("chess", "1. e4 (1. d4 d5 2. c4 e6 3. Nc3) e4", "move 1: e4 is illegal"),
        ("chess", "e4 e5 Ke3", "move 3: Ke3 is illegal"),
        ("checkers", "1. 11-15 23-19 2. 8-11 22-13", "move 2: 22-13 is illegal"),
        *(
            ("chess", f"1. e4 e5 2. {null} Nc6", f"move 2: {null} is .* a null move")
            for null in ("--", "Z0", "0000", "@@@@", "<>", "--!")
        ),
        ("checkers", "1. 11-15 -- 2. 8-11", "move 1: -- is .* a null move"),
        ("checkers", '1. 11-15 /FEN "B::"/ 2. 8-11', "move 1: B:: is .* a null move"),
        ("checkers", '/FEN "W::"/ 1... 23-19', "move 1: W:: is .* a null move"),
        ("chess", "1. e4 5755", "move 1: 5755 is malformed"),
        ("checkers", '1. 11-15\n/FEN "W:W40:B1"/', "line 2: .* is not a position"),
        *(
            (game, text, "it is not a game")
            for game in ("chess", "checkers", "dots")
            for text in ("Dear Ann,\n1. Buy milk :)", "a,b\n1,2", "[1, 2]", "42", "{a remark}", "<p>Hi</p>")
        ),
        ("chess", "1. 11-15 23-19", "it is not a game"),
        ("chess", '[Variant "Atomic"] 1. e4', "other rules"),
        ("checkers", '[GameType "20"] 1. 32-28', "other rules"),
        ("chess", "", "empty"),
        ("chess", b"\x89PNG\0\0", "not text"),
        ("chess", b"\x89PNG\0" + b"\xff" * 200, "not text"),
        ("dots", json.dumps(SAVED | {"resigned": {"p1": 3}}), "damaged"),
        ("dots", '{"format": "ruleproof-game", "version": 2}', "version 2"),
        ("dots", '{"format": "ruleproof-game", "version": 1}', "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(tmp_path, game, data, message):
    with pytest.raises(RuleproofError, match=f"games.txt: .*{message}"):
        loaded(tmp_path, data, game)


def test_a_game_that_is_not_in_the_file_is_refused(tmp_path):
    with pytest.raises(RuleproofError, match="no game 3, since it has 2"):
        loaded(tmp_path, TWO_GAMES, number=3)


def test_a_saved_game_of_version_1_opens(tmp_path):
    history, _ = loaded(tmp_path, json.dumps(SAVED | {"resigned": "p1"}), "dots")
    assert (history.moves, history.lineup) == (SAVED["moves"], [Occupant("human"), Occupant("search")])
    assert history.outcome.winners == ("p2",)
