"""A disk cache keyed by content. When it is damaged or unwritable, it only costs time."""

import contextlib
import functools
import hashlib
import os
import sys
from pathlib import Path

from outplay.support.atomic_writes import replacement_for
from outplay.support.systems import system

_HEADER = b"outplay cache 1\n"
_DIGEST_SIZE = hashlib.sha256().digest_size
_MAX_BYTES = 512 << 20
_BYTES_BETWEEN_SWEEPS = 4 << 20
_PACKAGE = Path(__file__).parent.parent


def directory() -> Path:
    if chosen := os.environ.get("OUTPLAY_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or system.cache_home()) / "outplay"


def key_of(*parts: str | bytes) -> str:
    return portable_key_of(sys.version, *parts)


def portable_key_of(*parts: str | bytes) -> str:
    """The same under every version of Python."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="backslashreplace") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()[:40]


@functools.cache
def source_key(*names: str) -> str:
    """A key that changes with any of these files or folders of the package."""
    paths = [_PACKAGE / name for name in names]
    files = [f for p in paths for f in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
    return portable_key_of(*(file.read_bytes() for file in files))


def read(key: str) -> bytes | None:
    path = directory() / key
    if (payload := read_sealed(path)) is not None:
        with contextlib.suppress(OSError):
            os.utime(path)  # eviction goes by last use
    return payload


def read_sealed(path: Path) -> bytes | None:
    """The payload of a file that is named by its key, if it is whole."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    payload = data[len(_HEADER) + _DIGEST_SIZE :]
    return payload if data == seal(path.name, payload) else None


def write(key: str, payload: bytes) -> None:
    folder = directory()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacement_for(folder / key) as temporary:
            temporary.write_bytes(seal(key, payload))
        # A sweep of a full cache takes longer than compiling a small game. The key serves as a
        # random number, since a process may write too little to count bytes by itself.
        if int(key, 16) % _BYTES_BETWEEN_SWEEPS < len(payload):
            _evict(folder)


def seal(key: str, payload: bytes) -> bytes:
    return _HEADER + hashlib.sha256(key.encode() + payload).digest() + payload


def _evict(folder: Path) -> None:
    entries = [(path.stat(), path) for path in folder.glob("[0-9a-f]" * 40)]
    total = sum(stat.st_size for stat, _ in entries)
    for stat, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
        if total <= _MAX_BYTES:
            break
        path.unlink()
        total -= stat.st_size
