"""The play page with users' own games, its review, and the slips that people make on it."""

import re

import pytest
from browsing import serving
from playwright.sync_api import expect

from outplay.web import play
from outplay.web.app import create_app
from outplay.web.catalogue import Catalogue

expect.set_options(timeout=90_000)  # a first search compiles the engine

BY_HAND = "seats=human,human&analysis=off"
LOST = "game=tictactoe&moves=b2,b1,a1,c3,a2,c2,a3"
SHARED = ["games/checkers_6x6.py", "games/royal_ur_short.py", "tabletop/whist.py"]
SHARED += ["data/gdl/gt_prisoner.kif", "data/gdl/connectFour.kif", "games/hex_5x5.py"]


@pytest.fixture(scope="module")
def server(shared):
    specs = [*(str(shared / file) for file in SHARED), "openspiel:tic_tac_toe"]
    with serving(create_app(Catalogue(specs))) as address:
        yield address


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def cell(page, name):
    return page.locator(f'.cell[aria-label^="{name}:"]')


def history(page):
    return page.locator("#history li")


def test_each_edge_of_a_hex_board_has_the_colour_of_the_side_that_joins_it(page, server):
    page.goto(f"{server}/#game=hex-2&{BY_HAND}")
    for seat, colour in enumerate(["rgb(229, 72, 77)", "rgb(31, 63, 148)"]):
        expect(page.locator(f".edge.p{seat}").first).to_have_css("stroke", colour)


def test_checkers_is_played_on_a_board(page, server):
    page.goto(f"{server}/#game=checkers&{BY_HAND}")
    expect(page.locator(".stone.p0")).to_have_count(6)
    cell(page, "a2").click()
    cell(page, "b3").click()
    expect(history(page)).to_have_text(["1.a2-b3"])
    expect(cell(page, "b3").locator(".spot")).to_be_visible()
    expect(page.locator("#facts")).to_contain_text("quiet")
    expect(page.locator("#hint")).to_be_hidden()


def test_a_rule_sheet_has_its_roles_and_a_result_in_words(page, server):
    moves = ",".join(f"(drop {column})" for column in "121212")
    page.goto(f"{server}/#game=connectfour&seats=human,random&analysis=off&moves={moves}")
    expect(page.get_by_role("combobox", name="Black")).to_have_value("random")
    expect(page.locator(".stone.red")).to_have_count(3)
    page.locator(".cell").first.click()
    expect(page.locator("#status")).to_have_text("You win")
    button(page, "Play again").click()
    expect(history(page)).to_have_count(0)


def test_a_card_in_the_hand_is_clicked(page, server):
    page.goto(f"{server}/#game=whist&seats=human,human,human,human&analysis=off")
    card = page.locator("button.playing-card").first
    name = card.get_attribute("data-key")
    card.click()
    expect(history(page)).to_have_text([f"1.{name}"])


def test_without_a_board_the_state_is_readable_and_a_pass_is_called_one(page, server):
    page.goto(f"{server}/#game=royalur&{BY_HAND}&moves=0")
    expect(page.locator("#board")).to_contain_text("Player 0: pieces0, 0")
    expect(page.locator("#hint")).to_contain_text("board_rows()")
    button(page, "pass").click()
    expect(history(page).nth(1)).to_have_text("2.pass")


def test_the_computer_answers_in_the_prisoners_dilemma(page, server):
    page.goto(f"{server}/#game=gt_prisoner")
    expect(page.locator(".value")).to_have_count(2)
    page.locator("#buttons button").first.click()
    expect(history(page)).to_have_count(2)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_its_secret_choice_is_hidden_until_all_have_chosen(page, server):
    page.goto(f"{server}/#game=gt_prisoner&seats=auto,human&analysis=off&time=0.1")
    expect(history(page)).to_have_text(["1.(hidden)"])
    assert not re.search("cooperate|defect", page.url)
    page.locator("#buttons button").first.click()
    expect(history(page).first).to_have_text(re.compile("cooperate|defect"))


def test_a_failed_analysis_never_stops_a_game(page, server, monkeypatch):
    def fail(*_, **__):
        raise play.outplay.OutplayError("no luck")

    monkeypatch.setattr(play, "value_moves", fail)
    page.goto(f"{server}/#game=tictactoe&time=0.1")
    expect(page.locator("#effort")).to_have_text("The analysis failed: no luck")
    cell(page, "a1").click()
    expect(history(page)).to_have_count(2)


@pytest.mark.parametrize("game", ["tictactoe", "gt_prisoner", "kuhn", "openspiel"])
def test_every_player_on_the_menu_can_move(page, server, game):
    offers = page.request.get(f"{server}/api/catalogue").json()["games"]
    name = offers[len(SHARED)]["name"] if game == "openspiel" else game
    page.goto(f"{server}/#game={name}&{BY_HAND}")
    expect(page.locator("#seat0")).to_be_visible()
    names = page.locator("#seat0 option").evaluate_all("all => all.map((one) => one.value)")
    assert ("openspiel-mcts" in names) == (game == "openspiel")
    for player in {*names[1:]} - {f"auto:level={level}" for level in range(3, 10)}:
        asked = {"game": name, "player": player, "time": 0.02, "people": []}
        reply = page.request.post(f"{server}/api/move", data=asked, timeout=90_000).text()
        assert '"result"' in reply.splitlines()[-1], player


def test_a_level_is_chosen_from_the_menu(page, server):
    page.goto(f"{server}/#game=tictactoe&{BY_HAND}")
    page.locator("#seat0").select_option(label="Computer, level 2")
    expect(history(page)).to_have_count(1)
    page.reload()
    expect(page.locator("#seat0")).to_have_value("auto:level=2")


def test_the_review_finds_the_mistake_and_a_variation_loses_nothing(page, server):
    page.goto(f"{server}/#{LOST}&seats=human,human")
    expect(page.locator("#reviewing")).to_have_text("1 mistake")
    expect(page.locator("#history .mistake")).to_have_text("2.b1")
    page.locator("#mistakes button").click()
    expect(page.locator(".value.played")).to_contain_text("b1")
    expect(page.locator(".cell.best")).to_have_attribute("aria-label", re.compile("^[ac][13]"))
    for leave in page.locator(".value").first, button(page, "Undo"):
        leave.click()
        expect(history(page)).not_to_have_count(7)
        page.reload()
        button(page, "Back to the game").click()
        expect(history(page)).to_have_count(7)


def test_a_slow_click_on_the_graph_lands_while_it_is_redrawn(page, server):
    page.goto(f"{server}/#game=connect4&seats=human,human&moves=4,4,3,3,5,5,1,1,7,7")
    expect(page.locator("#graph circle").first).to_be_attached()
    graph = page.locator("#graph")
    wide = graph.bounding_box()["width"]
    for ply in 2, 7, 4:
        graph.click(position={"x": wide * (8 + 30.4 * ply + 9) / 320, "y": 8}, delay=400)
        expect(page.locator("#status")).to_have_text(f"After {ply} of 10 moves")


def test_a_double_click_makes_one_move(page, server):
    page.goto(f"{server}/#game=connect4&{BY_HAND}")
    page.locator(".cell").nth(3).hover()
    page.mouse.click(*centre(page.locator(".cell").nth(3)))
    expect(history(page)).to_have_count(1)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.locator(".cell").nth(0).click()
    expect(history(page)).to_have_text(["1.4", "2.1"])


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_on_a_phone_the_picker_and_the_board_are_both_at_hand(page, server):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{server}/#game=tictactoe&{BY_HAND}")
    page.get_by_role("combobox", name="Game").select_option("othello")
    page.get_by_label("Thinking time").scroll_into_view_if_needed()
    button(page, "New game").click()
    expect(page.locator(".cell")).to_have_count(64)
    for part in "#game", "#board svg":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_the_keyboard_reaches_the_picker_soon_and_chooses_once(page, server):
    page.goto(f"{server}/#game=tictactoe&{BY_HAND}")
    expect(page.locator(".cell")).to_have_count(9)
    entries = page.evaluate("history.length")
    for key in ["Tab"] * 4 + ["ArrowDown"] * 2:
        page.keyboard.press(key)
    chosen = page.locator("#game").input_value()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"game={chosen}&"))
    assert (chosen != "tictactoe", page.evaluate("history.length")) == (True, entries + 1)


def test_an_illegal_move_in_the_address_shows_the_game_up_to_it(page, server):
    page.expected_statuses.add(400)
    page.goto(f"{server}/#game=connect4&moves=4,4,9,3&analysis=off")
    expect(page.get_by_role("alert")).to_contain_text("move 3: '9' is not legal")
    expect(page.locator("#title")).to_have_text("Connect Four")
    expect(history(page)).to_have_count(2)


def test_a_paused_game_stays_paused_over_a_reload(page, server):
    page.goto(f"{server}/#game=tictactoe&seats=human,random&analysis=off")
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_visible()
    cell(page, "a1").click()
    expect(history(page)).to_have_count(1)
    page.reload()
    expect(page.locator("#status")).to_have_text("Player 1 to move")
    expect(button(page, "Resume")).to_be_visible()


def test_a_server_that_dies_in_a_search_is_named_and_can_be_tried_again(page, server):
    page.goto(f"{server}/#game=tictactoe&seats=human,random&analysis=off")
    expect(page.locator(".cell")).to_have_count(9)
    page.evaluate("""() => {
        const pull = (stream) => stream.error(TypeError("network error"));
        const broken = async () => new Response(new ReadableStream({ pull }));
        window.real = fetch;
        window.fetch = (url, how) => (url.endsWith("move") ? broken() : real(url, how));
    }""")
    cell(page, "a1").click()
    expect(page.get_by_role("alert")).to_contain_text("The server doesn't answer")
    page.evaluate("() => { window.fetch = real }")
    button(page, "Try again").click()
    expect(history(page)).to_have_count(2)


def test_the_page_speaks_of_nothing_that_it_does_not_show(page, server):
    page.expected_statuses.add(400)
    page.goto(f"{server}/#game=hex&{BY_HAND}")
    expect(page.locator("#about")).to_contain_text("their own colour")
    page.get_by_label("Depth").fill("5")
    with page.expect_popup() as opened:
        button(page, "Explain this position").click()
    expect(opened.value.locator(".error")).to_have_text(re.compile("depth of at most 2$"))
