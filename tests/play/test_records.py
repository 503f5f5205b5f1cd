"""Games in files, as people and programs save them."""

import json

import pytest

from ruleproof import RuleproofError
from ruleproof.play.portable import read_records
from ruleproof.play.transcripts import opened
from tests.games.tables import table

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
        ("chess", "1. e4 e5\n2. Ke3", "line 2, move 3: Ke3 is illegal"),
        ("chess", '[Variant "Atomic"] 1. e4', "other rules"),
        ("checkers", '[GameType "20"] 1. 32-28', "other rules"),
        ("chess", "", "empty"),
        ("chess", b"\x89PNG\0\0", "not text"),
        ("chess", b"\x89PNG\0" + b"\xff" * 200, "not text"),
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
    saved = {"format": "ruleproof-game", "version": 1, "game": "dots", "constants": {"width": 4, "height": 4}}
    saved |= {"players": ["human", "search"], "position": "p1", "moves": ["1,1-2,1", "1,1-1,2"]}
    assert loaded(tmp_path, json.dumps(saved), "dots")[0].moves == saved["moves"]
