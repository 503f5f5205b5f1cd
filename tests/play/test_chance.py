"""Games of chance, and of more than two players."""

import json

from tests.games.tables import choice, shown

RACE = """
@dataclass(frozen=True)
class Race:
    steps: tuple[Digit, Digit, Digit]
    turn: Tiny
    is_rolling: bool
def moved(race, by):
    steps = tuple(min(9, each + by * (at == race.turn)) for at, each in enumerate(race.steps))
    return Race(steps, (race.turn + 1) % 3, False)
@require(lambda race: not race.is_rolling)
def choose_to(race: Race, rolls: bool) -> Race:
    return replace(race, is_rolling=True) if rolls else moved(race, 1)
@require(lambda race: race.is_rolling)
def roll(race: Race, is_lucky: bool) -> Race: return moved(race, 3 * is_lucky)
WORDS = {"walk": Action(choose_to, (False,)), "roll": Action(choose_to, (True,)),
         "miss": Action(roll, (False,)), "hit": Action(roll, (True,))}
game = Game(
    initial=Race((0, 0, 0), 0, False), operations=[choose_to, roll], players=["a", "b", "c"],
    to_move=lambda race: "abc"[race.turn],
    outcome=lambda race: Outcome(("abc"[race.steps.index(9)],), "home") if 9 in race.steps else None,
    chance=lambda race: {WORDS["miss"]: 3, WORDS["hit"]: 1} if race.is_rolling else {},
    read_move=lambda race, text: WORDS[text],
    write_move=lambda race, move: {v: k for k, v in WORDS.items()}[move],
    read_position=lambda text: Race(tuple(map(int, text[:3])), int(text[3]), False),
    write_position=lambda race: "".join(map(str, (*race.steps, race.turn))), draw_text=str)
"""


def test_moves_may_say_what_chance_does(write):
    assert shown(str(write(RACE)), moves="roll hit roll miss walk")["position"] == "3010"


def test_chance_follows_its_weights_even_where_a_position_comes_again(cli, write):
    write("def rolls(state, moves): return 'roll'\ndef view(e): print(e.kind, e.move)", "mine.py", header="")
    done = cli("match", write(RACE), *["mine:rolls"] * 3, "--games", 30, "--view", "mine:view")
    assert 2 < done.stderr.count("chance miss") / done.stderr.count("chance hit") < 4.5


def test_search_weighs_the_odds_without_an_estimate(write):
    game = str(write(RACE))
    assert (choice(game, "search", "8880"), choice(game, "search", "6880")) == ("walk", "roll")


def test_the_seed_decides_the_deal_for_show_and_play_alike(cli):
    first, again, other = (cli("show", "azul", "--seed", seed, "--format", "json").json for seed in (1, 1, 2))
    assert first == again != other
    played = cli("play", "azul", "first", "random", "--seed", 1, "--format", "json").json
    replayed = cli("show", "azul", "--seed", 1, "--moves", " ".join(played["moves"]), "--format", "json").json
    assert replayed["over"] and replayed["position"] == played["position"]


def test_a_saved_game_keeps_its_draws_whatever_the_seed(cli, tmp_path):
    played = cli("play", "azul", "first", "random", "--seed", 5, "--save", "g.json", "--format", "json").json
    assert cli("show", "azul", "--load", "g.json", "--format", "json").json["position"] == played["position"]
    assert json.loads((tmp_path / "g.json").read_text())["moves"][0].startswith("deal:")


def test_undo_goes_back_to_a_players_turn(cli):
    start = cli("show", "azul", "--format", "json").json
    typed = f"{start['legal_moves'][0]}\nundo\nundo\n"
    assert (
        cli("play", "azul", "human", "first", "--format", "json", typed=typed).json["position"]
        == start["position"]
    )


def test_perft_refuses_chance(cli):
    done = cli("perft", "azul", "--depth", 1)
    assert done.returncode == 2 and "chance" in done.stderr
