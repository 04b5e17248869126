"""The optional libraries, and what to say when one is missing."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from outplay.errors import OutplayError

_PACKAGES = {"pyspiel": "open_spiel", "easyAI": "easyAI==2.0.12", "chess": "chess"}


@contextmanager
def advising_on_imports() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := _PACKAGES.get((error.name or "").partition(".")[0])) is None:
            raise
        raise OutplayError(
            f"{error.name} can't be imported. Install it with: pip install {package}"
        ) from None


def require(module: str) -> Any:
    with advising_on_imports():
        return importlib.import_module(module)
