"""The games in Chromium."""

import chess.pgn
import pytest
from playwright.sync_api import expect

from tests.web.conftest import PHONE
from tests.web.pages import GUEST, HERE, begin, play, press, saved, shows_moves, spot, type_move


@pytest.fixture
def opened(visit, games):
    return lambda game, *players, **more: begin(visit(f"{games.url}#/new/{game}"), *players, **more)


def test_two_browsers_play_dots_to_its_end_through_a_reload_and_a_lost_connection(opened, visit):
    host = opened("dots", HERE, GUEST, width=2, height=2, name="<img src=x onerror=f()>")
    link = host.locator(".invitation input").input_value()
    guest = visit(link, PHONE)
    expect(guest.locator("[data-seat=p1]")).to_contain_text("<img src=x onerror=f()>")
    spot(guest, "1,1-2,1").tap()
    guest.keyboard.press("Enter")
    expect(guest.locator("#toast")).to_contain_text("only that seat's holder can move")
    play(host, "1,1-2,1")
    guest.reload()
    expect(guest.locator(".status")).to_contain_text("Your turn, p2")
    spot(guest, "1,1-1,2").tap()
    guest.get_by_role("button", name="Play", exact=True).tap()
    shows_moves(host, "1,1-2,1", "1,1-1,2")
    guest.context.set_offline(True)
    expect(guest.locator(".notices")).to_contain_text("connection is lost")
    play(host, "2,1-2,2")
    guest.context.set_offline(False)
    shows_moves(guest, "1,1-2,1", "1,1-1,2", "2,1-2,2")
    play(guest, "1,2-2,2")
    for page in (host, guest):
        expect(page.locator(".status h2")).to_have_text("P2 wins")
        expect(page.locator(".score")).to_have_text(["0", "1"])
    press(guest, "Play again")
    press(host, "Go to the next game")
    expect(host.locator(".status")).to_contain_text("Your turn")
    expect(guest.locator("[data-seat=p2]")).to_contain_text("you")
    assert guest.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_reversi_is_hovered_selected_played_and_passed_with_hints_for_one_seat(opened):
    page = opened("reversi", HERE, HERE)
    selection = page.locator(".selection")
    spot(page, "0,0").hover()
    expect(page.locator(".spots .hover")).to_have_attribute("data-pick", "0,0")
    spot(page, "0,0").click()
    expect(selection.locator("b")).to_have_text("0,0")
    spot(page, "0,0").click()
    expect(page.locator(".spots .selected")).to_have_count(0)
    spot(page, "3,0").dblclick()
    expect(page.locator("#toast")).to_contain_text("a placement brackets at least one run")
    page.keyboard.press("h")
    expect(page.locator(".badges .count")).to_have_text(["1"] * 6)
    spot(page, "-1,-1").click()
    expect(page.locator(".spots .changing")).to_have_attribute("data-pick", "0,-1")
    page.keyboard.press("Enter")
    expect(page.locator(".score")).to_have_text(["5", "2"])
    expect(page.locator(".badges .count")).to_have_count(0)
    page.keyboard.press("p")
    expect(page.locator(".status")).to_contain_text("white passed")
    expect(page.locator(".badges .count").first).to_be_visible()


def test_square_reversi_is_played_by_keyboard_against_a_chain(visit, games):
    page = visit(f"{games.url}#/new/reversi")
    page.select_option("[name=shape]", "square")
    expect(page.get_by_role("button", name="Start the game")).to_be_enabled()
    page.get_by_label("Who plays white").select_option(label="Computer: corner")
    page.get_by_label("Chain for white").click()
    page.get_by_label("white, strategy 2").select_option(label="else capture")
    begin(page)
    expect(page.locator("[data-seat=white]")).to_contain_text("corner+capture")
    page.keyboard.press("p")
    expect(page.locator("#toast")).to_contain_text("passes only when they cannot place")
    for key in ("ArrowDown", "ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".selection b")).to_have_text("c4")
    page.keyboard.press("Enter")
    shows_moves(page, "c4", "e3")
    page.keyboard.press("u")
    shows_moves(page)


def test_chess_explains_a_pin_promotes_and_goes_through_a_file(opened, tmp_path):
    page = opened("chess", HERE, HERE, position="8/P6k/8/8/1b6/2N5/8/4K3 w - - 0 1", name='Zoë "Z"')
    spot(page, "c3").click()
    spot(page, "d5").click()
    expect(page.locator("#toast")).to_contain_text("does not leave the player's own king in check")
    spot(page, "a7").click()
    spot(page, "a8").click()
    press(page, "rook")
    shows_moves(page, "a8=R")
    spot(page, "b4").drag_to(spot(page, "c3"))
    shows_moves(page, "a8=R", "Bxc3+")
    press(page, "Resign")
    page.locator("dialog .primary").click()
    expect(page.locator(".status")).to_contain_text("White resigned")
    file = saved(page, tmp_path, "PGN")
    with file.open(encoding="utf-8") as stream:
        record = chess.pgn.read_game(stream)
    assert (file.name, record.headers["Result"], record.end().san()) == ("chess.pgn", "0-1", "Bxc3+")
    page.get_by_role("link", name="Play").click()
    page.get_by_role("button", name="Load a saved game").wait_for()
    page.set_input_files("input[type=file]", file)
    shows_moves(page, "a8=R", "Bxc3+")
    expect(page.locator(".status")).to_contain_text("White resigned")
    expect(page.locator("[data-seat=white]")).to_contain_text('Zoë "Z"')


def test_a_promotion_is_chosen_with_the_arrow_keys_and_the_focus_is_never_out_of_sight(opened):
    page = opened("chess", HERE, HERE, position="8/P6k/8/8/8/8/8/4K3 w - - 0 1")
    has_a_ring = """() => {
        const focused = document.activeElement;
        const style = getComputedStyle(focused.querySelector(".picture") ?? focused);
        return focused !== document.body && style.outlineStyle === "solid";
    }"""
    for key in ("n", "Enter", "n", "Enter", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
        assert page.evaluate(has_a_ring), key
    expect(page.locator("[data-choice=rook]")).to_be_focused()
    page.keyboard.press("Enter")
    shows_moves(page, "a8=R")
    assert page.evaluate(has_a_ring)
    page.get_by_role("button", name="Undo").press("Enter")
    shows_moves(page)
    for _ in range(5):  # Undo is now disabled, and the board has taken the focus.
        assert page.evaluate(has_a_ring)
        page.keyboard.press("Tab")


def test_a_double_click_acts_once(visit, games):
    page = visit(f"{games.url}#/new/reversi")
    page.get_by_label("Who plays white").select_option(label=HERE)
    page.get_by_role("button", name="Start the game").dblclick()
    # The second click comes once the first has been answered, as a hand's does.
    for label, cell in (("Pass", "-1,-1"), ("Undo", "1,1")):
        page.get_by_role("button", name=label).hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            shows_moves(page, "pass")
        spot(page, cell).dblclick()
        shows_moves(page, "pass", cell)
    assert len(page.evaluate("JSON.parse(localStorage['ruleproof.games'])")) == 1


def test_an_earlier_position_has_its_own_scores_and_turn(opened):
    page = opened("reversi", HERE, HERE)
    for move in ("-1,-1", "pass", "-2,1", "pass", "pass"):
        type_move(page, move)
    expect(page.locator(".has-won .score")).to_have_text("7")
    page.locator(".log button").first.click()
    expect(page.locator(".score")).to_have_text(["5", "2"])
    expect(page.locator(".tag")).to_have_text(["to move"])
    expect(page.locator(".status h2")).to_have_text("After move 1 of 5")
    press(page, "Back to the game")
    expect(page.locator(".score")).to_have_text(["7", "1"])


def test_checkers_jumps_hop_by_hop_and_must_capture(opened):
    page = opened("checkers", HERE, HERE, position="W:W19,32:B7,15,1")
    spot(page, "32").click()
    spot(page, "28").click()
    expect(page.locator("#toast")).to_contain_text("a player who can capture must capture")
    spot(page, "19").dblclick()
    spot(page, "10").dblclick()
    expect(page.locator(".selection b")).to_have_text("19 → 10")
    expect(page.locator("[data-badge]")).to_have_attribute("data-badge", "3")
    spot(page, "3").click()
    shows_moves(page, "19x10x3")


def test_azul_is_played_by_touch_through_a_resignation_and_its_last_two_rounds(visit, games):
    last_row = "lines=-/-/-/-/- {0}.wall={1}/...../...../...../..... {0}.floor=- {0}.score={2}"
    boards = [("p1", ".....", 50), ("p2", "BYRK.", 20), ("p3", ".....", 0)]
    position = (
        "phase=offer turn=p1 starter=p1 bag=0,0,0,0,0 lid=18,18,18,19,20 center=1 factories=B/Y/R/-/-/-/- "
    )
    position += " ".join(f"{each[0]}.{last_row.format(*each)}" for each in boards)
    page = begin(visit(f"{games.url}#/new/azul", PHONE), HERE, HERE, HERE, players=3, position=position)
    sides = "all => Math.min(...all.map((each) => each.getBoundingClientRect().width))"
    assert page.locator(".board use").evaluate_all(sides) >= 30
    assert page.locator("[data-pick]").evaluate_all(sides) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    for count, picks in enumerate(
        [("1:blue", "p1 line 1"), ("2:yellow", "p2 line 2"), ("3:red", "p3 floor")], 1
    ):
        spot(page, picks[0]).tap()
        expect(spot(page, f"p{count} floor")).to_be_in_viewport()
        spot(page, picks[1]).tap()
        expect(page.locator(".log li")).to_have_count(count)
    news = "The round is over: p1 +1, p2 +0, p3 +0. The next begins with p1."
    expect(page.locator(".news")).to_have_text(news)
    expect(page.locator(".log p")).to_have_text(news)
    page.get_by_role("button", name="Resign").tap()
    page.locator("dialog .primary").tap()
    expect(page.locator("[data-seat=p1]")).to_contain_text("resigned")
    has_filled_the_row = False
    while True:
        expect(page.locator(".is-active, .is-over")).to_be_visible()
        if page.locator(".is-over").count():
            break
        count, player = (
            page.locator(".log li").count(),
            page.locator(".seat[aria-current=true]").get_attribute("data-seat"),
        )
        fills = player == "p2" and not has_filled_the_row
        page.locator('.legal[data-pick$=":white"]' if fills else ".legal").last.tap()
        spot(page, "p2 line 1" if fills else f"{player} floor").tap()
        has_filled_the_row |= fills
        expect(page.locator(".log li").nth(count)).to_be_attached()
    expect(page.locator(".status h2")).to_have_text("P2 wins")
    expect(page.locator(".news")).to_contain_text("Bonuses: p1 +0, p2 +2, p3 +0")
    assert int(page.locator("[data-seat=p1] .score").inner_text()) > int(
        page.locator(".has-won .score").inner_text()
    )


def test_computers_play_each_other_and_can_be_paused_and_stepped(opened):
    page = opened("dots", "Computer: first", "Computer: easy (random)", width=3, height=3)
    press(page, "Pause")
    expect(page.locator(".status")).to_contain_text("Paused")
    count = page.locator(".log li").count()
    press(page, "Step")
    expect(page.locator(".log li")).to_have_count(count + 1)
    page.get_by_label("Pace").select_option(label="Pace: no wait")
    press(page, "Resume")
    expect(page.locator(".is-over .log li")).to_have_count(12)
    page.locator(".log button").first.click()
    expect(page.locator(".board [data-piece]")).to_have_count(1)


def test_a_users_game_without_a_drawing_is_played_with_buttons(visit, own):
    page = begin(visit(f"{own.url}#/new/nim.plain"), HERE, HERE)
    press(page, "3")
    expect(page.locator(".board pre")).to_have_text("<||>")
    page.get_by_label("Type a move").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("more than <b>there is</b>")
    press(page, "2")
    expect(page.locator(".status h2")).to_have_text("B wins")
    expect(page.locator(".seat").first).to_contain_text("<i>a</i>")


def test_a_users_drawing_is_picked_on_and_can_neither_run_nor_restyle_the_page(visit, own):
    page = begin(visit(f"{own.url}#/new/nim.drawn"), HERE, HERE)
    play(page, "2")
    expect(page.locator(".board text")).to_have_text("3 left")
    assert page.locator(".board").locator("script, foreignObject, set, a, [onclick], [href]").count() == 0
    assert page.evaluate("window.attacked") is None
