import pytest

import outplay


@pytest.fixture(scope="session")
def tictactoe_estimate():
    return outplay.learn("tictactoe", games=150_000, match=False).estimate


@pytest.fixture
def tictactoe_file(tictactoe_estimate, tmp_path):
    tictactoe_estimate.save(tmp_path / "tictactoe.npz")
    return tmp_path / "tictactoe.npz"
