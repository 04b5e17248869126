import pytest

from outplay import IllegalMoveError, OptionError, load_batch


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_however_the_file_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "positions"
    path.write_bytes(newline.join(["44 -1", "", "# café", "  123\t0  "]).encode(encoding))
    batch = load_batch("connect4", path)
    assert [(b.line, b.position, b.game.filled.bit_count()) for b in batch] == [
        (1, "44 -1", 2),
        (4, "123\t0", 3),
    ]


def test_a_bad_line_gives_its_number(tmp_path):
    path = tmp_path / "positions"
    path.write_text("a1 b2\n\na1 a1\n")
    with pytest.raises(IllegalMoveError, match=r"positions, line 3: 'a1' \(move 2\)"):
        load_batch("tictactoe", path)


def test_an_empty_or_missing_file_is_refused(tmp_path):
    (tmp_path / "positions").write_text("\n")
    with pytest.raises(OptionError, match="no positions"):
        load_batch("connect4", tmp_path / "positions")
    with pytest.raises(OptionError, match="did you mean positions"):
        load_batch("connect4", tmp_path / "position")
