"""The page shows a person only their own view."""

import re

import pytest
from browsing import serving
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from tabletop import small_games

from outplay.web.app import create_app
from outplay.web.catalogue import Catalogue

expect.set_options(timeout=90_000)  # a first search compiles the engine

GAMES = [f"{small_games.__file__}:{name}" for name in ("Discards", "Hands", "DicePig", "TeamRelay")]


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(GAMES, seed=1)


@pytest.fixture(scope="module")
def server(catalogue):
    with serving(create_app(catalogue)) as address:
        yield address


def recording(page):
    """Every reply of the server, in full, even if the page stops listening."""
    replies = []

    def forward(route):
        body = route.request.post_data_json
        quick = body | {"time": 0.1} if body and "time" in body else body
        response = route.fetch(post_data=quick)
        replies.append(response.text())
        route.fulfill(response=response)

    page.route("**/api/*", forward)
    return replies


def test_no_reply_carries_a_hidden_card(page, server, catalogue):
    replies = recording(page)
    page.goto(f"{server}/#game=discards")
    history, buttons = page.locator("#history li"), page.locator("#buttons button")
    expect(buttons).to_have_count(3)
    dealt, _ = catalogue.start("discards", {}, re.search(r"deal=([\w-]+)", page.url)[1])
    hands, known = dealt.game.hands, set(dealt.game.hands[0])
    for played in 0, 2, 4:
        expect(history).to_have_count(played)
        expect(page.locator("#values .value")).to_have_count(3 - played // 2)
        known |= set(re.findall(r"c\d\d", page.locator("#history").inner_text()))
        told = set(re.findall(r"\bc\d\d\b", " ".join([*replies, page.url, page.content()])))
        assert told == known
        assert len(told & set(hands[1])) == max(played // 2 - 1, 0)
        buttons.first.click()
    expect(page.locator("#status")).to_have_text(re.compile("You win|You lose|A draw"))
    page.reload()
    expect(history.nth(1)).to_have_text("2.(hidden)")
    told = set(re.findall(r"\bc\d\d\b", " ".join([*replies, page.url])))
    assert (len(told & set(hands[1])), told & set(dealt.game.deck)) == (2, set())
    page.unroute_all(behavior="ignoreErrors")


def test_a_choice_made_at_once_is_hidden_until_all_have_chosen(page, server):
    page.goto(f"{server}/#game=hands&seats=random,human&analysis=off")
    expect(page.locator("#history li")).to_have_text(["1.(hidden)"])
    assert not re.search("rock|paper|scissors", page.url)
    page.locator("#buttons").get_by_text("rock").click()
    expect(page.locator("#history li")).to_have_text([re.compile("rock|paper|scissors"), "2.rock"])


def test_people_who_share_a_screen_are_told_to_look_away(page, server):
    page.goto(f"{server}/#game=discards&seats=human,human&analysis=off")
    first = page.locator("#buttons button").first
    card = first.inner_text()
    first.click()
    page.get_by_role("button", name="Show my view").click()
    expect(page.locator("#history li")).to_have_text(["1.(hidden)"])
    assert card not in page.content() + page.url


def test_draws_stay_as_they_fell(page, server):
    page.goto(f"{server}/#game=dicepig&seats=human,human&analysis=off")
    for played in range(1, 3):
        page.locator("#buttons").get_by_text("roll").click()
        expect(page.locator("#history li")).to_have_count(played)
    board = page.locator("#board").inner_text()
    page.reload()
    expect(page.locator("#board")).to_have_text(board, use_inner_text=True)


def test_a_team_wins(page, server):
    page.goto(f"{server}/#game=teamrelay&moves=1,2,1,2,1")
    expect(page.locator("#status")).to_have_text("You win")


def test_refusals_give_nothing_away(catalogue):
    client = TestClient(create_app(catalogue), base_url="http://127.0.0.1")
    start = client.post("/api/position", json={"game": "discards"}).json()
    asked = {"game": "discards", "deal": start["deal"], "moves": [start["legal"][0]["name"]]}
    assert client.post("/api/position", json=asked).json()["legal"] == []
    wrong = asked | {"moves": [*asked["moves"], "nothing"]}
    assert client.post("/api/position", json=wrong).json() == {
        "error": "move 2: 'nothing' is not legal",
        "playable": 1,
    }
    assert "only a person's own turns" in client.post("/api/analysis", json=asked).text
    other = TestClient(create_app(Catalogue(GAMES)), base_url="http://127.0.0.1")
    assert "another run of the server" in other.post("/api/position", json=asked).json()["error"]
    again = TestClient(create_app(Catalogue(GAMES, seed=1)), base_url="http://127.0.0.1")
    assert again.post("/api/position", json=asked).status_code == 200
