"""What a person does on the pages of a game."""

from playwright.sync_api import expect

HERE, GUEST = "Person, here", "Person, by a link"


def begin(page, *players, position=None, name=None, **constants):
    start = page.get_by_role("button", name="Start the game")
    for constant, value in constants.items():
        page.select_option(f"[name={constant}]", str(value))
    expect(start).to_be_enabled()
    for at, player in enumerate(players):
        page.locator(".chooser").nth(at).locator("select").select_option(label=player)
    if name:
        page.get_by_placeholder("Name").first.fill(name)
    if position:
        page.get_by_text("Start from a position").click()
        page.get_by_placeholder("The usual start").fill(position)
    start.click()
    expect(page.locator(".board")).to_be_visible()
    return page


def spot(page, name):
    return page.locator(f'[data-pick="{name}"]').first


def press(page, label):
    page.get_by_role("button", name=label, exact=True).last.click()


def play(page, *picks):
    """A move of one pick is selected, and then played."""
    count = page.locator(".log li").count()
    for name in picks:
        spot(page, name).click()
    if len(picks) == 1:
        press(page, "Play")
    expect(page.locator(".log li").nth(count)).to_be_attached()


def shows_moves(page, *moves):
    expect(page.locator(".log b")).to_have_text(list(moves))


def saved(page, folder, form=None):
    """The file that Save gives. A game with a notation of its own asks for the form."""
    with page.expect_download() as download:
        press(page, "Save")
        if form:
            press(page, form)
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def type_move(page, move):
    count = page.locator(".log li").count()
    page.get_by_label("Type a move").fill(move)
    page.keyboard.press("Enter")
    expect(page.locator(".log li").nth(count)).to_be_attached()
