import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    picture = search.svg()
    hits = [step for step in search.steps if step.kind == "table" and step.round == 4]
    assert len(shapes(picture, "table")) == len(hits) > 0
    assert set(shapes(picture, "move")) == {"b1", "c1", "a3", "b3"}


@pytest.mark.parametrize("branching", [2, 8, 512])
def test_a_big_tree_is_folded_at_any_step(branching):
    search = outplay.explain([n * 37 % 101 for n in range(512)], branching=branching)
    for step in (None, 0, len(search.steps) // 2):
        picture = search.svg(step)
        assert int(ElementTree.fromstring(picture).get("width")) < 2500
        assert shapes(picture, "fold")
        assert len(shapes(picture, "current")) == (step is not None)


def test_a_step_that_is_not_there():
    with pytest.raises(OptionError, match="no step 99"):
        outplay.explain("(1 2)").svg(99)


@pytest.mark.parametrize("algorithm", ["alphabeta", "scout"])
def test_no_labels_overlap_or_leave_the_picture(page, algorithm):
    names = {"A rather long name": [[-1234.5, 7], {"x": 3, "WWWWWW": [4, 1]}], "b": 2}
    deep = [[5, [[1e9, -2], [3]], 4], 0.125, [[[6, [7, 8]], [1, 2]], [[9], 1]], names]
    game = outplay.load("tictactoe", position="a1 b2 c3 a2 c2")
    for subject in (deep, README_TREE, game):
        page.set_content(outplay.explain(subject, algorithm).svg())
        assert not page.evaluate("""() => {
            const frame = document.querySelector("svg").getBoundingClientRect();
            const boxes = [...document.querySelectorAll("text")].filter((t) => t.textContent)
                .map((t) => [t.textContent, t.getBoundingClientRect()]);
            const meet = (a, b) => a.left < b.right && b.left < a.right
                && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
            return boxes.filter(([, a]) => a.left < frame.left || a.right > frame.right
                || boxes.some(([, b]) => a !== b && meet(a, b))).map(([text]) => text);
        }""")
