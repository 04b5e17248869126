import re

import pytest

import outplay


def pages(file):
    return len(re.findall(rb"/Type\s*/Page\b", file.read_bytes()))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "scout", "strict": True},
        {"algorithm": "maxn"},
        {"algorithm": "mcts"},
        {"dice": True},
    ],
)
def test_the_questions_give_nothing_away_and_the_key_has_the_answers(tmp_path, options):
    sheet = outplay.worksheet(count=3, seed=5, **options)
    assert sheet.trees == outplay.worksheet(count=3, seed=5, **options).trees
    assert len({*sheet.trees, *outplay.worksheet(count=3, seed=6, **options).trees}) == 6
    questions, key = (file.read_text("utf-8") for file in sheet.save(tmp_path / "sheet.html"))
    answers = {"value", "strike", "best", "window", "ucb", "edge-open", "leaf-skipped"}
    assert not answers & {*re.findall('class="(.*?)"', questions)}
    assert answers & {*re.findall('class="(.*?)"', key)}
    assert questions.count('class="tree"') == key.count('class="tree"') == 3


def test_a_browser_prints_as_many_pages_as_the_pdf_has(page, tmp_path):
    sheet = outplay.worksheet(count=5, paper="letter")
    own, _ = sheet.save(tmp_path / "sheet.pdf")
    page.goto(sheet.save(tmp_path / "sheet.html")[0].as_uri())
    page.pdf(path=tmp_path / "printed.pdf", prefer_css_page_size=True)
    assert pages(own) == pages(tmp_path / "printed.pdf") == page.locator("svg").count() > 1


def test_refusals_write_nothing(tmp_path):
    for options, cause in [
        ({"count": 0}, "count"),
        ({"depth": 5}, "room for 64"),
        ({"paper": "a3"}, "a4, letter"),
        ({"players": 3}, "maxn"),
    ]:
        with pytest.raises(outplay.OptionError, match=cause):
            outplay.worksheet(**options)
    sheet, file = outplay.worksheet(count=1), tmp_path / "sheet.pdf"
    for key, cause in (
        (file, "its own"),
        (tmp_path / "no/key.pdf", "can't write"),
        ("k.doc", ".pdf"),
    ):
        with pytest.raises(outplay.OptionError, match=cause):
            sheet.save(file, key)
    assert not list(tmp_path.iterdir())
