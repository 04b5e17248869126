import re

import pytest
from playwright.sync_api import expect

from outplay.games import BUILT_IN

expect.set_options(timeout=90_000)  # a first search compiles the engine

BY_HAND = "seats=human,human&analysis=off"


def cell(page, name):
    return page.locator(f'.cell[aria-label^="{name}:"]')


def expect_moves(page, *names):
    entries = [f"{number}.{name}" for number, name in enumerate(names, 1)]
    expect(page.locator("#history li")).to_have_text(entries)


def test_a_whole_game_against_the_computer_with_analysis_and_undo(page, server):
    page.goto(f"{server}/#game=tictactoe")
    status, history = page.locator("#status"), page.locator("#history li")
    expect(page.locator(".value.proven .text")).to_have_text(["draw"] * 9)
    cell(page, "a1").click()
    expect_moves(page, "a1", "b2")  # the only reply that doesn't lose
    page.get_by_role("button", name="Undo").click()
    expect_moves(page)

    for played in range(0, 9, 2):
        expect(history).to_have_count(played)
        expect(page.locator("#effort")).to_contain_text("For player 0 · every move proven")
        page.locator(".cell.best").click()
    expect(status).to_have_text("A draw")
    expect(page.locator("#graph circle")).to_have_count(10)


def test_the_keyboard_alone_plays_and_goes_back(page, server):
    page.goto(f"{server}/#game=connect4&{BY_HAND}")
    expect(page.locator(".cell")).to_have_count(42)
    for _ in range(6):  # past the header's three links, and the picker
        page.keyboard.press("Tab")
    for played, key in enumerate(["ArrowUp", *["ArrowRight", "ArrowLeft"] * 3], 1):
        page.keyboard.press(key)
        page.keyboard.press("Enter")
        expect(page.locator("#history li")).to_have_count(played)
    expect_moves(page, *"1212121")
    expect(page.locator("#status")).to_have_text("Player 0 wins")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#status")).to_have_text("After 6 of 7 moves")
    expect(page.locator(".stone")).to_have_count(6)


def test_a_move_from_one_cell_to_another_survives_a_reload(page, server):
    page.goto(f"{server}/#game=breakthrough&{BY_HAND}")
    page.get_by_label("width").fill("4")
    page.get_by_role("button", name="New game").click()
    expect(page.locator(".cell")).to_have_count(32)
    for name in ("a2", "c2", "d3"):  # a change of mind about the pawn
        cell(page, name).click()
    expect_moves(page, "c2d3")
    page.reload()
    expect(cell(page, "d3")).to_have_attribute("aria-label", "d3: X")
    expect(page.locator(".cell")).to_have_count(32)


def test_extra_turns_and_passes(page, server):
    page.goto(f"{server}/#game=kalah&{BY_HAND}")
    cell(page, "row 2, column 4").click()
    expect_moves(page, "3")
    expect(page.locator("#status")).to_have_text("Player 0 to move")
    page.goto(f"{server}/#game=othello&{BY_HAND}&moves=D3,c3,b3,b2,f5,a3,a1,c1")
    page.locator("#buttons").get_by_text("pass").click()
    expect(page.locator("#history li").last).to_have_text("9.pass")


def test_computers_and_dice_finish_a_game_alone(page, server):
    page.goto(f"{server}/#game=pig&options=target=2&seats=random,Last&analysis=off")
    expect(page.locator("#status")).to_have_text(re.compile("Player . wins"))
    expect(page.locator(".die")).to_have_attribute("aria-label", re.compile("Last roll: [2-6]"))


def test_a_users_game_needs_no_drawing_and_its_names_stay_text(page, server):
    page.goto(server)
    expect(page.locator(".value").first).to_contain_text("<b>take, &")
    page.locator("#seat1").select_option("human")
    expect(page).to_have_url(re.compile("human,human"))
    page.locator("#buttons button").first.click()
    expect_moves(page, "<b>take, & 1%</b>")
    page.reload()
    expect(page.locator("#board")).to_have_text("<script>alert(2)</script>")
    expect(page.locator(".value").first).to_contain_text("win by 1 in 1 ply")
    assert page.locator("main :is(b, img, script)").count() == 0


def test_a_users_grid_asks_which_move_the_clicks_meant(page, server):
    page.goto(f"{server}/#game=drawn&{BY_HAND}")
    expect(page.locator(".cell")).to_have_text(["<i>", "3"])
    expect(page.locator("#buttons button")).to_have_count(0)
    page.locator(".cell.open").click()
    page.locator(".cell.open").click()
    page.locator("#buttons button").last.click()
    expect(page.locator(".cell")).to_have_text(["<i>", "1"])


def test_an_error_in_the_rules_is_shown_and_the_game_is_kept(page, server):
    page.expected_statuses.add(400)
    page.goto(f"{server}/#game=faulty&{BY_HAND}&moves=t1")
    page.locator("#buttons").get_by_text("t2").click()
    expect(page.get_by_role("alert")).to_contain_text("heaps.py, line 31")
    expect(page.get_by_role("alert")).to_contain_text("after the moves: t1 t2")
    expect_moves(page, "t1")


@pytest.mark.parametrize(
    ("address", "complaint"),
    [("v=3", "newer Outplay"), ("moves=%zz", "damaged"), ("game=chess", "no game 'chess'")],
)
def test_a_bad_address_is_explained_and_a_new_game_can_start(page, server, address, complaint):
    page.expected_statuses.add(400)
    page.goto(f"{server}/#{address}")
    expect(page.get_by_role("alert")).to_contain_text(complaint)
    page.get_by_role("button", name="New game").click()
    expect(page.locator("#status")).to_have_text("Your move")


def test_explaining_a_position_opens_its_steps(page, server):
    page.goto(f"{server}/#game=tictactoe&{BY_HAND}&moves=a1,b2")
    expect_moves(page, "a1", "b2")
    page.get_by_label("Algorithm").select_option("scout")
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Explain this position").click()
    expect(opened.value.locator("body")).to_contain_text("Scout")
    expect(opened.value.locator("svg").first).to_be_visible()


def test_leaving_the_page_stops_its_search(page, server, app):
    page.goto(f"{server}/#game=connect4&seats=scout,human&time=30&analysis=off")
    expect(page.locator("#status")).to_have_text("Scout is thinking …")
    while not (jobs := [job for job in set(app.state.searches.jobs) if not job.stop.is_set()]):
        page.wait_for_timeout(20)
    page.goto("about:blank")
    assert jobs[0].stop.wait(20)


def test_every_board_fits_a_phone(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    for game in BUILT_IN:
        page.goto(f"{server}/#game={game}&{BY_HAND}")
        has_cards = game in ("kuhn", "leduc", "goofspiel", "oh_hell")
        expect(page).to_have_url(re.compile(f"v={1 + has_cards}&game={game}"))
        expect(page.locator("#board" if has_cards else "#board svg")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
