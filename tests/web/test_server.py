"""Seats, limits and guards, and specs and strategies that misbehave."""

import asyncio
import base64
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from starlette.responses import PlainTextResponse
from websockets.exceptions import InvalidStatus

from ruleproof import RuleproofError
from ruleproof.driver.workers.pool import Pool
from ruleproof.web import limits
from ruleproof.web.guard import Guard
from ruleproof.web.workers import Lane, Workers
from tests.web.serving import Client, served

KEY = "k" * 16


def run(coroutine):
    with ThreadPoolExecutor() as thread:  # Playwright keeps an event loop in this one.
        return thread.submit(asyncio.run, coroutine).result()


def with_guest(server):
    host = server.open("chess", "human", "guest")
    invitation = host.view["seats"][1]["invitation"]
    return host, Client(server, host.game, invitation=invitation), invitation


def loaded(server, data, game="chess", file="game.txt", **more):
    seats = [{"who": "human"}] * 4
    return server.call(
        "load", game=game, key=KEY, seats=seats, file=file, data=base64.b64encode(data).decode(), **more
    )


def test_only_a_seats_holder_acts_for_it_and_a_link_works_once(games):
    host, guest, invitation = with_guest(games)
    late = Client(games, host.game, invitation=invitation)
    assert [seat["is_mine"] for seat in guest.view["seats"] + late.view["seats"]] == [
        False,
        True,
        False,
        False,
    ]
    for other in (guest, late):
        assert "only that seat's holder" in other.refusal("move", move="e4", revision=0)
        assert "only the holder" in other.refusal("resign", player="white")
        assert "opened this game" in other.refusal("reseat", player="white", who="random")
    assert "somebody else holds" in host.refusal("reseat", player="black", who="human")
    assert host.view["seats"][1]["invitation"] is None and host.key not in json.dumps(guest.view)
    assert (host.view["viewer"], guest.view["viewer"]) == ("white", "black")
    host.play("e4")
    assert "moved on" in guest.refusal("move", move="e5", revision=0)


def test_a_request_to_undo_is_cancelled_only_by_whoever_made_it_and_lapses_with_a_seat(games):
    host, guest, _ = with_guest(games)
    host.play("e4")
    host.send("undo")
    guest.sees(lambda view: view["undo"])
    assert "no request to cancel" in guest.refusal("cancel")
    guest.close()
    assert host.sees(lambda view: not view["seats"][1]["is_present"])["undo"]
    host.send("reseat", player="black", who="guest")
    assert host.sees(lambda view: view["seats"][1]["is_open"])["undo"] is None


def test_whoever_has_resigned_neither_moves_nor_is_asked_to_undo_and_stays_resigned(games):
    host = games.open("azul", "human", "human", "guest", constants={"players": 3})
    guest = Client(games, host.game, invitation=host.view["seats"][2]["invitation"])
    host.send("pace", is_paused=True)
    for _ in range(2):
        host.play(next(iter(host.view["legal"])))
    guest.send("resign", player="p3")
    view = guest.sees(lambda view: view["resigned"])
    assert "has resigned" in guest.refusal("move", move=next(iter(view["legal"])), revision=view["revision"])
    host.send("undo")
    view = host.sees(lambda seen: seen["revision"] > view["revision"])
    assert (len(view["log"]), view["resigned"], view["outcome"]) == (1, ["p3"], None)


def test_a_file_does_not_bring_a_strategy_that_is_not_on_offer(games):
    data = base64.b64encode(b'[White "os:abort"] [Black "greedy"] *').decode()
    answer = games.call("load", game="chess", key=KEY, file="a.pgn", data=data)
    assert "os:abort, which is not on offer" in answer["remarks"][0]
    assert [seat["strategy"] for seat in Client(games, answer["id"]).view["seats"]] == [None, "greedy"]


def test_a_link_lapses_once_the_host_fills_its_seat(games):
    host = games.open("chess", "human", "guest")
    invitation = host.view["seats"][1]["invitation"]
    host.send("reseat", player="black", who="human")
    host.sees(lambda view: view["seats"][1]["is_mine"])
    assert not any(seat["is_mine"] for seat in Client(games, host.game, invitation=invitation).view["seats"])


def test_a_move_is_taken_back_only_if_the_other_person_agrees(games):
    host, guest, _ = with_guest(games)
    host.play("e4")
    for agrees, length in ((False, 1), (True, 0)):
        host.send("undo")
        guest.sees(lambda view: view["undo"])
        assert "nobody is asking you" in host.refusal("answer", agrees=True)
        guest.send("answer", agrees=agrees)
        assert guest.sees(lambda view: not view["undo"])["length"] == length


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(games, headers, status):
    assert games.http.post("api/describe", json={}, headers=headers).status_code == status


@pytest.mark.parametrize(("host", "status"), [("192.168.1.20:8000", 200), ("rebound.example", 403)])
def test_a_server_for_the_network_answers_to_any_address_but_not_to_any_name(host, status):
    async def asked():
        guarded = httpx.ASGITransport(Guard(PlainTextResponse("page"), "0.0.0.0"))
        return await httpx.AsyncClient(transport=guarded).get("http://localhost/", headers={"host": host})

    assert run(asked()).status_code == status


def test_a_socket_from_another_origin_is_refused_and_the_server_is_on_loopback(games):
    with pytest.raises(InvalidStatus, match="403"), games.socket("any", origin="http://other.example"):
        pass
    listening = [
        each for each in psutil.Process(games.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    assert "script-src 'self'" in games.http.get("").headers["content-security-policy"]
    assert games.http.get("static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"game": "nim.py::plain"}, "no game is named"),
        ({"seats": [{"who": "human"}, {"who": "mine.py:unnamed"}]}, "no strategy on offer"),
        ({"seats": [{"who": "human"}, {"who": "random+os:abort"}]}, "no strategy on offer"),
        ({"seats": [{"who": "human"}, {"who": "+".join(["first"] * 9)}]}, "at most 8"),
        ({"seats": [{"who": "human", "name": "n" * 41}] * 2}, "at most 40"),
        ({"seats": [{"who": "human"}]}, "takes 2 players"),
        ({"seats": [1, 2]}, "a JSON object"),
        ({"constants": {"sticks": 10**9}}, "from 0 to 20"),
        ({"constants": {"notes": "notes.txt"}}, "cannot set notes"),
        ({"position": "99"}, "is not a position"),
        ({"pace": -1}, "from 0 to 10"),
        ({"key": "short"}, "a key has"),
    ],
)
def test_a_bad_request_for_a_game_is_refused_with_its_cause(own, fields, message):
    assert message in own.call("create", **{"game": "nim.plain", "key": KEY, **fields})["error"]


def test_only_the_listed_sizes_are_played(games):
    assert (
        "width is one of 2, 3,"
        in games.call("create", game="dots", key=KEY, constants={"width": 21})["error"]
    )
    assert "not offered with" in games.call("create", game="reversi", key=KEY, constants={"size": 8})["error"]


def test_a_bad_message_is_refused_and_the_game_goes_on(games):
    client = games.open("chess", "human", "human")
    assert "at most 4,096 bytes" in client.refusal("move", move="e" * 5000, revision=0)
    assert "move must be text" in client.refusal("move", move=["e4"], revision=0)
    assert "malformed" in client.refusal("move", move="\ud800", revision=0)
    assert "no message" in client.refusal("eval")
    assert "from 0 to 0" in client.refusal("peek", at=-1)
    client.socket.send(b"\xff[")
    assert "not JSON" in client.until(lambda message: message["type"] == "refusal")["text"]
    client.play("e4")


def test_a_saved_game_brings_its_game_its_size_and_its_draws(games):
    client = games.open("azul", "human", "human", "human", constants={"players": 3})
    client.play(next(iter(client.view["legal"])))
    client.send("save")
    text = client.until(lambda message: message["type"] == "save")["text"]
    assert (
        Client(games, loaded(games, text.encode("utf-16"))["id"]).view["position"] == client.view["position"]
    )


def test_a_file_is_read_as_the_game_that_fits_or_refused_with_its_cause(games):
    assert Client(games, loaded(games, b"1. 11-15 23-19 *")["id"]).view["game"] == "checkers"
    several = b"1. e4 * 1. d4 d5 1-0"
    assert loaded(games, several) == {"games": 2} and loaded(games, several, number=2)["result"] is None
    assert "game.txt: move 1: Ke3 is illegal" in loaded(games, b"1. e4 Ke3")["error"]
    assert "move 2: 8-18 is illegal" in loaded(games, b"1. 11-15 23-19 2. 8-18")["error"]
    assert "it is not a game" in loaded(games, b"Dear Ann,")["error"]
    assert "not text" in loaded(games, b"\x89PNG\0")["error"]
    assert all("at most 1 MB" in loaded(games, b" " * size)["error"] for size in ((1 << 20) + 1, 2 << 20))


def test_open_games_and_visitors_are_limited_and_a_player_still_gets_in(tmp_path):
    with served(tmp_path, "dots", "--player", "human", "--player", "guest", "--set", "width=2") as server:
        *ids, last = (server.call("create", key=KEY) for _ in range(limits.OPEN_GAMES + 1))
        assert "200 games are open" in last["error"]
        assert "opened this game" in server.call("close", id=ids[0]["id"], key="x" * 16)["error"]
        server.call("close", id=ids[0]["id"], key=KEY)
        game = server.call("create", key=KEY)["id"]
        watchers = [Client(server, game) for _ in range(limits.VISITORS + 1)]
        assert "is full" in watchers[-1].greeting["text"]
        view = Client(server, game, KEY).view
        assert view["seats"][1]["is_open"] and view["cast"]["constants"] == {"width": 2, "height": 4}
        workers = psutil.Process(server.process.pid).children(recursive=True)
    assert workers and not psutil.wait_procs(workers, timeout=10)[1]


def test_a_strategy_that_hangs_stalls_no_other_game_and_can_be_replaced(own):
    stuck = own.open("nim.plain", "mine.py:hangs", "human", pace=0)
    other = own.open("nim.plain", "human", "first", pace=0)
    other.play("1")
    other.sees(lambda view: view["length"] == 2)
    stuck.send("reseat", player="<i>a</i>", who="first")
    assert stuck.sees(lambda view: view["length"])["position"] == "4"


@pytest.mark.parametrize(("name", "message"), [("dies", "ended its process"), ("cheats", "may not")])
def test_a_strategy_that_fails_is_named(own, name, message):
    trouble = own.open("nim.plain", f"mine.py:{name}", "human").sees(lambda view: view["trouble"])["trouble"]
    assert f"mine.py:{name}" in trouble and message in trouble


def test_a_worker_that_overruns_is_stopped_and_another_takes_its_place():
    async def calls():
        workers = Workers(pool, 1)
        with pytest.raises(RuleproofError, match=r"the sleeper gave no answer in 0\.2 s"):
            await workers.call(Lane("one", "the sleeper", seconds=0.2), time.sleep, 600)
        return await workers.call(Lane("one", "the sum"), sum, [1, 2])

    with Pool() as pool:
        assert run(calls()) == 3


def test_a_spec_that_ends_its_process_loses_no_game(own):
    client = own.open("nim.plain", "human", "human")
    client.play("1")
    assert "ended its process" in client.refusal("move", move="crash", revision=1)
    client.play("2")
    assert client.view["position"] == "2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chess", "--player", "human", "--player", "serach"], "Did you mean search?"),
        (["dots", "--set", "widht=3"], "Did you mean width?"),
        (["dots", "--load", "missing.json"], "missing.json: No such file"),
    ],
)
def test_a_bad_command_line_is_refused_before_the_server_starts(cli, arguments, message):
    done = cli("serve", *arguments, "--port", 0, "--no-browser")
    assert done.returncode == 2 and message in done.stderr and not done.stdout


def test_a_port_that_is_taken_is_named(cli, games):
    assert "in use" in cli("serve", "--port", games.http.base_url.port, "--no-browser").stderr


def test_other_commands_do_not_load_the_server():
    code = (
        "import sys, ruleproof.cli.app as app; app.whole_app()\n"
        "print({'starlette', 'uvicorn', 'ruleproof.web'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_server_verifies_in_workers_of_a_worker(write, tmp_path):
    write("@theorem\ndef holds(n: Digit) -> bool: return n < 10")
    with served(tmp_path, "sample.py") as server:
        server.call("verify")
        while server.call("follow")["run"]["state"] == "running":
            time.sleep(0.1)
        [definition] = server.call("results")["definitions"]
    assert [(row["subject"], row["verdict"]) for row in definition["rows"]] == [("holds", "proved")]
