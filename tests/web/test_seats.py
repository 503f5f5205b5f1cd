"""Who sits where, in Chromium: after a file is loaded, and among several browsers."""

from playwright.sync_api import expect

from tests.web.conftest import PHONE
from tests.web.pages import GUEST, HERE, begin, play, press, saved, shows_moves
from tests.web.serving import served


def load(page, address, file, **players):
    before = page.url
    if address:
        page.goto(address)
        page.get_by_role("button", name="Load a saved game").wait_for()
    for player, label in players.items():
        page.get_by_label(f"Who plays {player}").select_option(label=label)
    page.set_input_files("input[type=file]", file)
    page.wait_for_url(lambda url: "#/game/" in url and url != before)


def shows_seats(page, *descriptions):
    expect(page.locator(".seat small")).to_have_text(list(descriptions))


def test_a_file_decides_who_sits_where_unless_the_person_changes_a_seat(visit, games, tmp_path):
    page = begin(visit(setup := f"{games.url}#/new/chess"), "Computer: easy (random)", HERE)
    expect(page.locator(".log li")).to_have_count(1)
    move, file = page.locator(".log b").inner_text(), saved(page, tmp_path, "PGN")
    for address, players, white in (
        (setup, {}, "easy (random)"),
        (f"{games.url}#/play", {}, "easy (random)"),
        (setup, {"white": "Computer: greedy"}, "greedy"),
        (None, {}, "easy (random)"),
    ):
        load(page, address, file, **players)
        shows_seats(page, f"{white} · computer", "you")
        expect(page.locator(".status h2")).to_have_text("Your turn, black")
        shows_moves(page, move)


def test_a_chain_and_a_name_come_back_from_the_list(visit, games, tmp_path):
    page = visit(f"{games.url}#/new/reversi")
    page.get_by_label("Who plays white").select_option(label="Computer: corner")
    page.get_by_label("Chain for white").click()
    load(page, f"{games.url}#/play", saved(begin(page, name="greedy"), tmp_path))
    shows_seats(page, "black · you", "corner+random · computer")
    expect(page.locator(".seat b").first).to_have_text("greedy")


def test_two_profiles_play_a_game_through_a_server_on_another_address(visit, tmp_path):
    players = ("--player", "human", "--player", "guest")
    with served(
        tmp_path, "dots", *players, "--set", "width=2", "--set", "height=2", "--host", "127.0.0.2"
    ) as server:
        host = visit(server.url)
        link = host.locator(".invitation input").input_value()
        assert link.startswith("http://127.0.0.2:")
        tab = host.context.new_page()
        for page in (tab, host):
            page.goto(link)
            expect(page.locator("#toast")).to_contain_text("That link is for you to send")
            shows_seats(page, "you", "not yet joined")
        tab.close()

        first = visit(link)
        shows_seats(host, "you", "connected")
        play(host, "1,1-2,1")
        press(host, "Undo")
        expect(first.locator(".notices")).to_contain_text("p1 asks to take a move back")
        press(host, "Cancel the request")
        expect(first.locator(".notices")).to_be_empty()

        address = first.url
        first.goto(f"{server.url}#/play")
        press(host, "Invite again")
        guest = visit(host.locator(".invitation input").input_value(), PHONE)
        shows_seats(guest, "connected", "you")
        first.goto(address)
        expect(first.locator(".notices")).to_have_text("You are watching.")
        for page, move in ((guest, "1,1-1,2"), (host, "2,1-2,2"), (guest, "1,2-2,2")):
            expect(page.locator(".status")).to_contain_text("Your turn")
            play(page, move)
        for page in (host, guest, first):
            expect(page.locator(".status h2")).to_have_text("P2 wins")


def test_a_link_is_not_used_up_unasked_on_the_hosts_computer_under_another_address(visit, games):
    host = begin(visit(f"{games.url.replace('127.0.0.1', 'localhost')}#/new/chess"), HERE, GUEST)
    other = visit(host.locator(".invitation input").input_value().replace("localhost", "127.0.0.1"))
    expect(other.locator("dialog")).to_contain_text("Take the seat of black?")
    shows_seats(other, "connected", "not yet joined")
    press(other, "Take the seat")
    shows_seats(other, "connected", "you")
