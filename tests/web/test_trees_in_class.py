"""The trees page as students use it: in a hurry, on small screens, and with a failing server."""

from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

import outplay

T = "[[3,12,8],[2,4,6],[14,5,2]]"
EDITED = "((77 12 8) (2 4 6) (14 5 2))"
DICE = "MAX(CHANCE(0.5: 10, 0.3: 0, 0.2: 5) MIN(4 6))"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose_mode(page, name):
    page.get_by_role("radio", name=name).click()


def saved(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_bytes()


def reason(page):
    return page.locator(".st-reason")


@pytest.fixture
def typed_over(page, visit):
    """A leaf holds a new value that hasn't been confirmed."""
    visit(tree=T, mode="edit")
    page.get_by_label("Value of B1").click(click_count=3)
    page.keyboard.type("77")


def test_stepping_through_uses_the_value_just_typed(page, typed_over):
    choose_mode(page, "Step through")
    page.keyboard.press("End")
    expect(reason(page)).to_have_text(outplay.explain(EDITED).steps[-1].reason)


def test_the_link_has_the_value_just_typed(page, typed_over):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy link").click()
    expect(page.locator("#notice")).to_have_text("Link copied.")
    link = page.evaluate("navigator.clipboard.readText()")
    assert parse_qs(link.partition("#")[2])["tree"] == [EDITED]


def test_the_picture_has_the_value_just_typed(page, typed_over):
    assert saved(page, "Save SVG").decode() == outplay.explain(EDITED).svg()


def test_a_child_is_added_below_the_value_just_typed(page, typed_over):
    page.keyboard.press("Alt+a")
    expect(page.locator("#tree")).to_have_value(EDITED.replace("77", "(77)"))


def test_a_faulty_value_keeps_the_editor_open_until_it_is_undone(page, typed_over):
    page.expected_statuses.add(400)
    page.keyboard.type("x")
    choose_mode(page, "Step through")
    expect(page.get_by_role("alert")).to_contain_text("77x")
    expect(page.get_by_role("radio", name="Edit")).to_be_checked()
    button(page, "Undo").click()
    expect(page.get_by_label("Value of B1")).to_have_value("3")


def test_a_double_click_removes_one_node_and_undo_brings_it_back(page, visit):
    visit(tree=T, mode="edit")
    page.get_by_label("Value of C2").click()
    button(page, "Remove it").dblclick(delay=60)
    button(page, "Add a child").click()
    expect(page.locator("#tree")).to_have_value("((3 12 8) (2 6 0) (14 5 2))")
    button(page, "Undo").click()
    expect(page.locator("#tree")).to_have_value("((3 12 8) (2 6) (14 5 2))")
    page.keyboard.press("Control+z")
    expect(page.locator("#tree")).to_have_value(T)


def test_marks_survive_a_reload_a_random_exercise_and_starting_again(page, visit):
    def expect_the_work():
        expect(page.locator("#tree")).to_have_value(T)
        expect(page.get_by_label("Value of C (")).to_have_value("<= 2")
        expect(page.get_by_label("Cut the edge to C2")).to_have_attribute("aria-pressed", "true")

    visit(tree=T, mode="practice")
    page.get_by_label("Value of C (").fill("<= 2")
    page.get_by_label("Cut the edge to C2").click()
    page.reload()
    expect_the_work()
    for wipe in "Random exercise", "Start again":
        button(page, wipe).click()
        expect(page.get_by_label("Value of C (")).to_have_value("")
        button(page, "Undo").click()
        expect_the_work()


def test_less_than_the_root_s_value_is_wrong(page, visit):
    visit(tree=T, mode="practice")
    for name, value in {"A": "< 3", "B": "3", "C": "<= 2", "D": "2"}.items():
        page.get_by_label(f"Value of {name} (").fill(value)
    for leaf in "C2", "C3":
        page.get_by_label(f"Cut the edge to {leaf}").click()
    button(page, "Check").click()
    expect(page.locator("#mistakes summary")).to_have_text(["wrong value at A"])


@pytest.mark.parametrize("address", [{}, {"root": "max"}])
def test_a_tree_that_starts_with_min(page, visit, address):
    visit(tree="MIN((3 12) (2 4 6))", **address)
    page.keyboard.press("End")
    expect(reason(page)).to_contain_text("The value is 6")
    expect(page.get_by_label("Who moves first")).to_have_value("min")
    page.locator("#tree").fill(T)
    expect(page.get_by_label("Who moves first")).to_have_value("max")


def test_fail_hard_gives_the_true_reason_for_a_bound(page, visit):
    tree = "[[[9,3],[8,7]],[[9,6],[6,6]]]"
    steps = outplay.explain(tree, fail_hard=True).steps
    visit(tree=tree, fail_hard="on")
    now = next(n for n, step in enumerate(steps) if step.reason.startswith("The value of C"))
    page.get_by_role("slider").fill(str(now))
    expect(reason(page)).to_contain_text(
        "at most 8: only a bound because fail-hard kept G's answer"
    )


def test_an_edge_that_a_probe_cut_and_the_second_search_took(page, visit):
    tree = "(3 ((5 9)))"
    kinds = [(s.kind, s.cut) for s in outplay.explain(tree, "scout").steps]
    assert kinds.index(("cut", (5,))) < kinds.index(("research", ()))
    visit(tree=tree, mode="practice", algorithm="scout")
    page.get_by_label("Cut the edge to C2").click()
    button(page, "Check").click()
    expect(page.locator("#mistakes")).to_contain_text(
        "the null window did cut it at C, but B is then searched again with (5, +∞)"
    )


def test_a_message_names_a_leaf_as_the_picture_does(page, visit):
    visit(tree=T)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(reason(page)).to_have_text("B1 is worth 3.")
    name, leaf = (
        page.locator(".st-stage .note", has_text="B1"),
        page.locator(".st-stage .leaf-seen"),
    )
    above, below = leaf.bounding_box(), name.bounding_box()
    assert above["x"] < below["x"] < above["x"] + above["width"]


def test_a_missing_bracket_is_blamed_on_its_line(page, visit):
    page.expected_statuses.add(400)
    visit(tree="[[3,12,8],\n [2,4,6,\n [14,5,2]]")
    expect(page.get_by_role("alert")).to_contain_text("line 2, column 2")


@pytest.mark.parametrize(
    ("address", "names"),
    [
        ({}, ["Next", "End"]),
        ({"algorithm": "mcts", "policy": "past"}, ["Next round"]),
        ({"mode": "edit"}, ["Remove it"]),
        ({"mode": "practice"}, ["Check"]),
    ],
)
def test_the_controls_are_in_view_on_a_small_laptop(page, visit, address, names):
    page.set_viewport_size({"width": 1366, "height": 650})
    visit(tree="[[[3,12],[8,2]],\n[[4,6],\n[14,[5,2]]]\n]", **address)
    for name in names:
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") == 650


def test_all_three_pictures_are_in_view(page, visit):
    page.set_viewport_size({"width": 1366, "height": 768})
    visit(tree=T)
    button(page, "Compare").click()
    expect(page.locator(".st-comparison img")).to_have_count(3)
    for picture in page.locator(".st-comparison img").all():
        expect(picture).to_be_in_viewport(ratio=0.99)
        assert picture.bounding_box()["height"] > 250


def test_a_bound_fits_its_field_on_a_phone(page, visit):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(tree=T, mode="practice")
    field = page.get_by_label("Value of B (")
    for typed in ">= 15", ">= -12.5":
        field.fill(typed)
        assert field.evaluate("(field) => field.scrollWidth <= field.clientWidth")


@pytest.mark.parametrize("name", ["Random exercise", "Check", "Save SVG"])
def test_an_unreachable_server_is_reported_until_it_is_back(page, visit, name):
    visit(tree=T, mode="practice")
    page.evaluate("() => { window.real = fetch; window.fetch = () => Promise.reject(TypeError()) }")
    button(page, name).click()
    expect(page.get_by_role("alert")).to_contain_text("The server doesn't answer")
    page.evaluate("() => { window.fetch = real }")
    button(page, "Try again").click()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_keys_step_after_a_click_on_step_through(page, visit):
    steps = outplay.explain(T).steps
    visit(tree=T, mode="edit")
    choose_mode(page, "Step through")
    page.keyboard.press("ArrowRight")
    expect(reason(page)).to_have_text(steps[1].reason)
    page.keyboard.press("Shift+N")
    expect(reason(page)).to_contain_text("skip 2 children")
    page.keyboard.press("Shift+C")
    expect(page.locator(".st-comparison")).to_be_visible()


def test_a_branching_for_each_level_and_a_fraction(page, visit):
    page.expected_statuses.add(400)
    visit(tree="1/3 2 3 4 5 6", mode="edit")
    page.get_by_label("Branching").press_sequentially("3,2")
    expect(page.get_by_label("Value of B1")).to_have_value("1/3")
    page.get_by_label("Value of D2").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator("#tree")).to_have_value("((1/3 2) (3 4) (5 7))")


def test_the_editor_keeps_kinds_and_shares_out_odds(page, visit):
    visit(tree=DICE, mode="edit")
    page.get_by_label("Value of B3").press("Alt+r")
    expect(page.locator("#tree")).to_have_value("MAX(CHANCE(0.625: 10, 0.375: 0) MIN(4 6))")


def test_max_n_can_be_edited_and_practised(page, visit):
    visit(tree="((1 2 3) (4 5 6))", algorithm="maxn", mode="edit")
    page.get_by_label("Value of A1").fill("9, 2, 3")
    choose_mode(page, "Practice")
    page.get_by_label("Value of A (P0)").fill("9,2,3")
    button(page, "Check").click()
    expect(page.locator("#verdict")).to_contain_text("All correct")


def test_monte_carlo_rounds_and_their_tables(page, visit):
    search = outplay.explain(T, "mcts", rounds=5, policy="mast")
    visit(tree=T)
    page.get_by_label("Algorithm").select_option("mcts")
    page.get_by_label("Playout policy").select_option("mast")
    page.get_by_label("Rounds").fill("5")
    expect(page.locator(".st-controls")).to_contain_text(f"of {len(search.steps)}")
    for _ in range(3):
        button(page, "Next round").click()
    expect(page.locator(".st-side td:last-child")).to_have_text(
        [f"{arm.ucb:.3f}" for arm in search.rounds[3].selection[0].children]
    )
    expect(page.get_by_role("radio", name="Practice")).to_be_disabled()


def test_printing(page, visit):
    visit(tree=DICE)
    page.get_by_text("Print", exact=True).click()
    assert saved(page, "Question as SVG").decode() == outplay.explain(DICE).svg(question=True)
    assert saved(page, "Save PNG").startswith(b"\x89PNG")
    sheet, key = saved(page, "Worksheet"), saved(page, "Answer key")
    assert sheet[:4] == key[:4] == b"%PDF"
    assert sheet != key
