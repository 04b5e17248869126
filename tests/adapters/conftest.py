import importlib
import os

import pytest


def _library(name):
    return importlib.import_module(name) if os.environ.get("CI") else pytest.importorskip(name)


@pytest.fixture
def pyspiel():
    return _library("pyspiel")


@pytest.fixture
def easyai():
    _library("easyAI.games")
    return _library("easyAI")


@pytest.fixture
def chess():
    return _library("chess")
