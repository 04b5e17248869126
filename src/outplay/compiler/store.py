"""Compiled programs, and refusals, in the disk cache."""

from __future__ import annotations

import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from types import MethodType
from typing import Any

from outplay.compiler.analysis.types import UNSET
from outplay.compiler.budget import allowed_seconds
from outplay.compiler.compiled import Program
from outplay.introspect.libraries import is_library
from outplay.native import cache, jit


@dataclass(frozen=True)
class Refusal:
    """Why rules don't compile, and what the bridge needs to know of the sample games."""

    reason: str
    tables: tuple[str, ...]
    has_chance: bool


def _key(*parts: str | bytes) -> str:
    sources = cache.source_key(".")
    return cache.key_of(jit.machine_key(), sources, str((__debug__, allowed_seconds())), *parts)


class _Pickler(pickle.Pickler):
    """The user's classes and sentinels are stored as their places in the survey."""

    def __init__(self, file: io.BytesIO, landmarks: Sequence[Any]) -> None:
        super().__init__(file)
        self._numbers = {id(landmark): number for number, landmark in enumerate(landmarks)}

    def persistent_id(self, obj: Any) -> int | None:
        return self._numbers.get(id(obj))

    def reducer_override(self, obj: Any) -> Any:
        if id(type(obj)) in self._numbers or isinstance(obj, MethodType):
            return NotImplemented
        cls = obj if isinstance(obj, type) or callable(obj) else type(obj)
        module = getattr(cls, "__module__", None) or ""
        if not (module.startswith("outplay.") or is_library(module)):
            raise pickle.PicklingError  # the fingerprint doesn't cover it
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, landmarks: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._landmarks = landmarks

    def persistent_load(self, pid: int) -> Any:
        return self._landmarks[pid]


def load_constant_names(fingerprint: bytes) -> list[tuple[str, ...]]:
    data = cache.read(_key("names", fingerprint))
    return [] if data is None else pickle.loads(data)


def load(key: bytes, landmarks: Sequence[Any]) -> Program | Refusal | None:
    data = cache.read(_key("program", key))
    try:
        return None if data is None else _Unpickler(data, [UNSET, *landmarks]).load()
    except Exception:  # a user's class may rebuild its constants in any way
        return None


def save(
    fingerprint: bytes,
    constants: tuple[str, ...],
    key: bytes,
    landmarks: Sequence[Any],
    outcome: Program | Refusal,
) -> None:
    file = io.BytesIO()
    try:
        _Pickler(file, [UNSET, *landmarks]).dump(outcome)
    except Exception:
        return
    cache.write(_key("program", key), file.getvalue())
    names = dict.fromkeys([constants, *load_constant_names(fingerprint)])
    cache.write(_key("names", fingerprint), pickle.dumps(list(names)))
