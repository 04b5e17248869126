import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import outplay
from outplay.errors import OptionError

README_TREE = "(((7 3 5) (9 2 6)) ((4 1 2) (8 6 3)) ((6 8 1) (2 9 4)) ((5 0 3) (7 4 9)))"
TREES = st.recursive(
    st.integers(-20, 20), lambda below: st.lists(below, min_size=1, max_size=4), max_leaves=30
)


def shapes(picture, shape):
    """The texts of the tree's marks of one shape, from the left."""
    tree = ElementTree.fromstring(picture).find("*[@class='tree']")
    marks = tree.findall(f"*[@class='{shape}']")
    marks.sort(key=lambda mark: int(mark.get("transform").removeprefix("translate(").split()[0]))
    return ["".join(mark.itertext()) for mark in marks]


def test_the_readme_s_picture_is_current():
    file = Path(__file__).parents[3] / "docs/pictures/alphabeta.svg"
    remake = f'outplay explain "{README_TREE}" --out docs/pictures/alphabeta.svg'
    assert file.read_text(encoding="utf-8") == outplay.explain(README_TREE).svg(), remake


def test_the_picture_of_monte_carlo_search_is_current():
    file = Path(__file__).parents[3] / "docs/pictures/mcts.svg"
    tree = "(((1 0) (1 1)) ((0 0) (1 0)) ((0 1) (0 0)))"
    remake = f'outplay explain "{tree}" --rounds 9 --step 39 --out docs/pictures/mcts.svg'
    assert file.read_text("utf-8") == outplay.explain(tree, "mcts", rounds=9).svg(39), remake


@pytest.mark.parametrize("name", ["aima", "knuth_moore_pi", "wikipedia", "winston"])
def test_published_trees_show_their_listed_leaves(shared, name):
    known = json.loads((shared / f"data/trees/{name}.json").read_text())
    leaves = str(known["tree"]).replace("[", "").replace("]", "").split(", ")
    read = known["alphabeta_evaluates"]
    picture = outplay.explain(known["tree"]).svg()
    assert shapes(picture, "leaf-seen") == [leaves[at] for at in read]
    assert shapes(picture, "leaf-skipped") == [v for at, v in enumerate(leaves) if at not in read]
    assert f"evaluated {len(read)} of {len(leaves)} leaves" in picture


@settings(max_examples=40)
@given(TREES, st.sampled_from(["minimax", "alphabeta", "scout"]), st.booleans(), st.data())
def test_a_leaf_shows_from_the_step_that_reads_it(tree, algorithm, backwards, data):
    search = outplay.explain(tree, algorithm, right_to_left=backwards)
    now = data.draw(st.integers(0, len(search.steps) - 2))
    read = {step.node for step in search.steps[: now + 1] if step.kind == "evaluate"}
    picture = search.svg(now)
    assert sorted(shapes(picture, "leaf-seen")) == sorted(search.nodes[at].text for at in read)
    hidden = shapes(picture, "leaf-waiting") + shapes(picture, "leaf-skipped")
    assert hidden == ["?"] * (search.leaves - len(read))
    finished = search.svg()
    assert len(shapes(finished, "strike")) == sum(node.cut for node in search.nodes)
    assert len(shapes(finished, "best")) == len(search.line) - 1
    assert not shapes(finished, "edge-open") + shapes(finished, "edge-waiting")


def test_windows_and_bounds():
    picture = outplay.explain("((3 12) (2 4 6))").svg()
    assert shapes(picture, "value") == ["= 3", "= 3", "≤ 2"]
    assert shapes(picture, "window") == ["(-∞, +∞)", "(-∞, +∞)", "(3, +∞)"]
    assert shapes(picture, "row") == ["MAX ▲", "MIN ▼"]
    assert not shapes(outplay.explain("((3 12) (2 4 6))", "minimax").svg(), "window")


def test_only_a_deep_cutoff_points_to_its_ancestor():
    picture = outplay.explain("T(6 (((4 9) 7)))").svg()
    assert shapes(picture, "source") == ["↑T"]
    assert len(shapes(picture, "pointer")) == 1
    assert not shapes(outplay.explain("(6 (4 9))").svg(), "pointer")


def test_scout_shows_null_windows_and_second_searches():
    picture = outplay.explain("((3 4) (5 6) (1 9))", "scout").svg()
    assert shapes(picture, "second-window") == ["↻ (5, +∞)"]
    assert shapes(picture, "null-window") == ["(5, 6)"]


def test_a_game_shows_its_moves_and_table_hits():
    game = outplay.load("tictactoe", position="a1 b2 c3 a2 c2")
    search = outplay.explain(game, "minimax", table=True, deepening=True)
    hits = [n for n, step in enumerate(search.steps) if step.kind == "table" and step.round == 4]
    assert hits
    for picture in map(search.svg, hits):
        assert shapes(picture, "table")
        assert set(shapes(picture, "move")) == {"b1", "c1", "a3", "b3"}


@pytest.mark.parametrize("branching", [2, 8, 512])
def test_a_big_tree_is_folded_at_any_step(branching):
    search = outplay.explain([n * 37 % 101 for n in range(512)], branching=branching)
    for step in (None, 0, len(search.steps) // 2):
        picture = search.svg(step)
        assert int(ElementTree.fromstring(picture).get("width")) < 2500
        assert shapes(picture, "fold")
        assert len(shapes(picture, "current")) == (step is not None)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("connect4", {"depth": 2}),
        ("tictactoe", {"depth": 2, "algorithm": "scout"}),
        ("pig", {"depth": 4}),
        ("hex:size=5", {"depth": 2, "algorithm": "maxn"}),
        ("connect4", {"algorithm": "mcts", "rounds": 60, "policy": "past"}),
    ],
)
def test_a_game_s_picture_fits_a_slide(game, options):
    search = outplay.explain(outplay.load(game), **options)
    for step in (None, len(search.steps) // 2, -3):
        picture = ElementTree.fromstring(search.svg(step))
        assert int(picture.get("width")) <= 1600
        assert int(picture.get("height")) <= 900


def test_a_question_is_the_same_whatever_the_answer():
    one, other = (outplay.explain(f"((3 7) ({n} 9))").svg(question=True) for n in (1, 8))
    assert one.replace(">1<", ">8<") == other
    assert shapes(one, "leaf-question") == ["3", "7", "1", "9"]
    assert len(shapes(one, "blank")) == 3


def test_a_monte_carlo_picture_grows():
    search = outplay.explain(outplay.load("tictactoe"), "mcts", rounds=12)
    for now, step in enumerate(search.steps):
        if step.kind == "backup":
            picture = search.svg(now)
            assert len(shapes(picture, "move")) == step.round
            assert shapes(picture, "record-chance") == [f"N = {step.round}"]
    now = next(n for n, step in enumerate(search.steps) if step.round == 12)
    arms = search.rounds[11].selection[0].children
    assert shapes(search.svg(now), "ucb") == [f"{arm.ucb:.3f}" for arm in arms]
    assert not shapes(search.svg(question=True), "ucb")


def test_a_png_looks_like_the_browser_s_svg(page, tmp_path):
    search = outplay.explain("top(CHANCE(0.5: 6, 0.5: 8) (((4 9) 7)) ($x$=1 2))", "scout")
    search.save(tmp_path / "tree.png")
    page.set_content(f"<body style='margin:0'>{search.svg()}")
    page.locator("svg").screenshot(path=tmp_path / "browser.png")
    ours, theirs = (
        np.asarray(Image.open(tmp_path / name).convert("RGB").resize((60, 60), Image.BOX), float)
        for name in ("tree.png", "browser.png")
    )
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.93


def test_a_step_that_is_not_there():
    with pytest.raises(OptionError, match="no step 99"):
        outplay.explain("(1 2)").svg(99)


@pytest.mark.parametrize("algorithm", ["alphabeta", "scout"])
def test_no_labels_overlap_or_leave_the_picture(page, algorithm):
    names = {"A rather long name": [[-1234.5, 7], {"x": 3, "WWWWWW": [4, 1]}], "b": 2}
    deep = [[5, [[1e9, -2], [3]], 4], 0.125, [[[6, [7, 8]], [1, 2]], [[9], 1]], names]
    game = outplay.load("tictactoe", position="a1 b2 c3 a2 c2")
    dice = "(CHANCE(1/3: 10, 2/3: (1 2)) CHANCE(0.125: (-1 2), 0.875: 0))"
    pictures = [outplay.explain(each, algorithm).svg() for each in (deep, README_TREE, game, dice)]
    pictures.append(outplay.explain(game, "maxn", depth=2).svg())
    for subject in (README_TREE, game):
        search = outplay.explain(subject, "mcts", rounds=14, policy="past")
        pictures += [search.svg(step) for step in range(-6, 0)]
    for picture in pictures:
        page.set_content(picture)
        assert not page.evaluate("""() => {
            const frame = document.querySelector("svg").getBoundingClientRect();
            const boxes = [...document.querySelectorAll("text")].filter((t) => t.textContent)
                .map((t) => [t.textContent, t.getBoundingClientRect()]);
            const meet = (a, b) => a.left < b.right && b.left < a.right
                && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
            return boxes.filter(([, a]) => a.left < frame.left || a.right > frame.right
                || boxes.some(([, b]) => a !== b && meet(a, b))).map(([text]) => text);
        }""")
