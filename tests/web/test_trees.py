import pytest
from playwright.sync_api import expect

import outplay

TREE = "((3 12 8) (2 4 6) (14 5 2))"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_practice_exercise(page, visit):
    replies = []
    page.on("response", lambda reply: reply.request.method == "POST" and replies.append(reply))
    visit(tree=TREE, mode="practice")
    (told,) = [reply.json() for reply in replies]
    drawn = {told["shapes"][mark[2]][0] for mark in told["marks"]}
    assert drawn == {"band", "row", "note", "edge-seen", "max-seen", "min-seen"}
    assert not {"cut", "visited", "result"} & {key for node in told["nodes"] for key in node}

    for name, value in {"A": "3", "B": "12", "C": "<= 2"}.items():
        page.get_by_label(f"Value of {name}").fill(value)
    page.get_by_label("Cut the edge to C2").click()
    page.get_by_label("Cut the edge to D3").click()
    button(page, "Check").click()
    expect(page.locator("#mistakes summary")).to_have_text(
        [
            "wrong value at B",
            "missed cut above C3",
            "missing value at D",
            "wrong cut above D3",
        ]
    )
    expect(page.locator("[aria-invalid=true]")).to_have_count(4)

    page.get_by_label("Value of B").fill("3")
    page.get_by_label("Cut the edge to C3").press("Space")
    for key in ["Tab", "Tab", "2", "Tab", "Tab", "Tab", "Space", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#verdict")).to_have_text(
        "✓ All correct: the search evaluated 7 of 9 leaves."
    )


def test_practice_follows_the_switches(page, visit):
    visit(tree="(5 (5 9))", mode="practice", strict="on")
    page.get_by_label("Cut the edge to B2").click()
    button(page, "Check").click()
    expect(page.locator("#mistakes")).to_contain_text("wrong cut above B2")


def test_a_random_exercise_is_one_to_practise(page, visit):
    visit(tree="(1 2)")
    button(page, "Random exercise").click()
    expect(page.locator("#practice .leaf")).to_have_count(27)


def test_the_address_brings_back_the_tree_and_switches(page, visit):
    visit()
    outline = "top\n  a & b: 1 +2\n  50%: 3 4  # note"
    page.locator("#tree").fill(outline)
    page.get_by_label("Algorithm").select_option("scout")
    page.get_by_label("Right to left").check()
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#tree")).to_have_value(outline)
    other.locator(".st-stage").press("End")
    ending = outplay.explain(outline, "scout", right_to_left=True).steps[-1].reason
    expect(other.locator(".st-reason")).to_have_text(ending)
    expect(other.locator("#watch h2")).to_have_text("Scout (right to left)")


def test_editing_by_clicking_keeps_typed_names(page, visit):
    visit(tree='("<b>"(1 2) (3 4))', mode="edit")
    text = page.locator("#tree")
    page.get_by_label("Value of <b> #2").fill("-2.5")
    page.keyboard.press("Enter")
    expect(text).to_have_value('("<b>"(1 -2.5) (3 4))')
    page.get_by_label("Pick <b>").click()
    button(page, "Add a child").click()
    expect(text).to_have_value('("<b>"(1 -2.5 0) (3 4))')
    page.get_by_label("Value of B2").press("Alt+r")
    expect(text).to_have_value('("<b>"(1 -2.5 0) (3))')
    expect(page.get_by_label("Pick B")).to_be_focused()

    page.expected_statuses.add(400)
    page.get_by_label("Value of <b> #1").fill("seven")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("seven")
    expect(text).to_have_value('("<b>"(1 -2.5 0) (3))')


def test_an_error_leads_to_its_line_and_column(page, visit):
    page.expected_statuses.add(400)
    visit(tree="((3 12)\n (2 ()))")
    expect(page.get_by_role("alert")).to_contain_text("line 2, column 5")
    button(page, "Go there").click()
    assert page.locator("#tree").evaluate("(box) => box.value.slice(box.selectionStart)") == "()))"


def test_every_example_can_be_stepped_through_on_a_phone(page, visit):
    page.set_viewport_size({"width": 390, "height": 844})
    visit()
    examples = page.get_by_label("Examples")
    for index in range(1, examples.locator("option").count()):
        with page.expect_response("**/search") as reply:
            examples.select_option(index=index)
        assert reply.value.ok
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_saving_a_picture(page, visit):
    visit(tree=TREE)
    with page.expect_download() as download:
        button(page, "Save SVG").click()
    assert download.value.path().read_text(encoding="utf-8") == outplay.explain(TREE).svg()


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("bare", {"tree": "1 " * 1024, "branching": 2}, "up to 600"),
        ("search", {"tree": "(" * 5000}, "limit"),
        ("search", {"tree": "1 2", "branching": 0}, "branching"),
        ("search", {"tree": '(1 {"value": "\\ud800"})'}, "line 1"),
        ("check", {"tree": "(1 2)", "values": {}, "cuts": [7]}, "no node 7"),
    ],
)
def test_refusals_name_their_cause(page, server, path, body, cause):
    reply = page.request.post(f"{server}/trees/{path}", data=body)
    assert reply.status == 400
    assert cause in reply.json()["error"]
