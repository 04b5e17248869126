import random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import outplay
from outplay import pictures

TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
AWKWARD = ["</script><b id=x>", "<!--<script>", "\"'&amp; {0} $&", "a\x00\x1b\ufffe\ud800b"]


@pytest.fixture
def show(page, tmp_path):
    """Opens a page from a file, and fails the test if that page asks for anything."""
    file, requests = tmp_path / "search.html", []
    page.on("request", lambda request: requests.append(request.url))

    def open_file(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())

    yield open_file
    assert {url for url in requests if not url.startswith("data:")} == {file.as_uri()}


def test_stepping_by_keyboard_button_and_slider(page, show):
    search = outplay.explain(TREE)
    show(search.html())
    reason, read = page.locator("[aria-live]"), page.locator(".st-stage .leaf-seen")
    expect(page.locator(".st-stage .leaf-waiting")).to_have_text(["?"] * 9)
    for step in search.steps:
        expect(reason).to_have_text(step.reason)
        page.keyboard.press("ArrowRight")
    assert sorted(map(int, read.all_text_contents())) == [2, 2, 3, 5, 8, 12, 14]
    expect(reason).to_contain_text("evaluated 7 of 9 leaves")
    expect(page.get_by_label("Best line").get_by_role("button")).to_have_text(["A", "B", "B1"])

    page.get_by_role("button", name="Back").click()
    expect(reason).to_have_text(search.steps[-2].reason)
    page.keyboard.press("Home")
    expect(read).to_have_count(0)
    page.get_by_role("button", name="Next cut").click()
    expect(reason).to_contain_text("skip 2 children")
    expect(page.locator(".st-stage .strike")).to_have_count(2)
    page.get_by_role("slider").fill("3")
    page.keyboard.press("ArrowLeft")
    expect(reason).to_have_text(search.steps[2].reason)


def test_it_starts_paused_and_can_play(page, show):
    search = outplay.explain(TREE)
    page.clock.install()
    show(search.html())
    reason = page.locator("[aria-live]")
    page.clock.run_for(10_000)
    expect(reason).to_have_text(search.steps[0].reason)
    page.keyboard.press("Space")
    page.clock.run_for(60_000)
    expect(reason).to_have_text(search.steps[-1].reason)
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_the_algorithms_side_by_side(page, show):
    show(outplay.explain(TREE, right_to_left=True).html())
    page.keyboard.press("c")
    searches = outplay.compare(TREE, right_to_left=True).explanations
    expect(page.locator(".st-comparison p")).to_have_text(
        [f"{search.title} {search.summary}" for search in searches]
    )
    page.wait_for_function("() => [...document.images].filter((i) => i.naturalWidth).length == 3")


def test_a_game_shows_the_position_at_each_node(page, show):
    game = outplay.load("tictactoe", position="a1 b2")
    minimax, search, scout = outplay.compare(game, depth=2).explanations
    show(pictures.html(search, [minimax, scout]))
    page.keyboard.press("ArrowRight")
    game.play(next(iter(game.legal_moves())))
    assert page.locator(".st-position").text_content().split() == str(game).split()
    page.keyboard.press("c")
    expect(page.locator(".st-comparison li")).to_have_count(3)


def test_ten_thousand_leaves_draw_only_what_is_near(page, show):
    dice = random.Random(1)
    search = outplay.explain([dice.randrange(100) for _ in range(10_000)], branching=10)
    show(search.html())
    middle = next(n for n, step in enumerate(search.steps) if n > 999 and step.kind == "evaluate")
    page.get_by_role("slider").fill(str(middle))
    expect(page.locator(".st-stage .current")).to_be_in_viewport()
    expect(page.locator(".st-stage .pin").first).to_be_in_viewport()
    assert page.locator(".st-stage g").count() < 1000
    page.keyboard.press("0")
    assert 1000 < page.locator(".st-stage g").count() < 5000
    page.keyboard.press("c")
    expect(page.locator(".st-comparison li").nth(1)).to_contain_text(search.summary)


class Awkward:
    def __init__(self):
        self.player, self.said = 0, []

    def legal_moves(self):
        return AWKWARD

    def play(self, move):
        self.said.append(move)
        self.player = 1 - self.player

    def is_over(self):
        return len(self.said) == 2

    def payoff(self, player):
        return 0

    def __str__(self):
        return " ".join(AWKWARD)


@pytest.mark.parametrize("subject", [{name: [1, 2] for name in AWKWARD}, Awkward()])
def test_names_stay_text(page, show, subject):
    search = outplay.explain(subject)
    in_picture = list(ElementTree.fromstring(search.svg().encode()).itertext())
    show(search.html())
    page.keyboard.press("End")
    page.keyboard.press("0")
    for name in AWKWARD[:3]:
        assert name in in_picture
        expect(page.locator(".st-stage")).to_contain_text(name)
    expect(page.locator("#x")).to_have_count(0)


def test_two_searches_share_a_notebook(page, show):
    searches = [outplay.explain(TREE), outplay.explain("(1 2)", "minimax")]
    show("<meta charset=utf-8>" + "".join(search._repr_html_() for search in searches))
    first, second = (page.locator("iframe").nth(n).content_frame for n in range(2))
    first.get_by_role("button", name="End").click()
    expect(first.locator("[aria-live]")).to_have_text(searches[0].steps[-1].reason)
    expect(second.locator("[aria-live]")).to_have_text(searches[1].steps[0].reason)


@pytest.mark.parametrize(
    "search",
    [
        lambda: outplay.explain("7"),
        lambda: outplay.explain("(" * 100 + "7" + ")" * 100, "scout"),
        lambda: outplay.explain("((inf -inf) (0.5 1/3))", "scout", root="min", fail_hard=True),
        lambda: outplay.explain(outplay.load("pig"), depth=3, table=True, deepening=True),
    ],
    ids=["one leaf", "deepest", "infinities", "dice"],
)
def test_unusual_trees_reach_their_end(page, show, search):
    search = search()
    ElementTree.fromstring(search.svg())
    show(search.html())
    page.keyboard.press("End")
    expect(page.locator("[aria-live]")).to_have_text(search.steps[-1].reason)
    expect(page.locator(".st-stage [class$=seen]").first).to_be_attached()
