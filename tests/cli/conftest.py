import json
import os
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from outplay.cli import main

CHOMP = Path(__file__).parents[2] / "examples" / "chomp.py"


@pytest.fixture
def run():
    def run(command, typed=None, status=0):
        words = shlex.split(command.replace(os.sep, "/"))
        result = CliRunner().invoke(main, words, typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def run_json(run):
    return lambda command, **more: [
        json.loads(line) for line in run(f"{command} --json", **more).stdout.splitlines()
    ]


@pytest.fixture
def chomp_with(tmp_path):
    """Writes the example game with one piece of its text replaced."""

    def write(old="", new=""):
        assert old in CHOMP.read_text()
        path = tmp_path / "chomp.py"
        path.write_text(CHOMP.read_text().replace(old, new, 1))
        return path

    return write
