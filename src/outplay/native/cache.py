"""A disk cache keyed by content. When it is damaged or unwritable, it only costs time."""

import contextlib
import functools
import hashlib
import os
import sys
import tempfile
from pathlib import Path

_HEADER = b"outplay cache 1\n"
_DIGEST_SIZE = hashlib.sha256().digest_size
_MAX_BYTES = 512 << 20
_PACKAGE = Path(__file__).parent.parent


def directory() -> Path:
    if chosen := os.environ.get("OUTPLAY_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "outplay"


def key_of(*parts: str | bytes) -> str:
    digest = hashlib.sha256(sys.version.encode())
    for part in parts:
        data = part.encode(errors="backslashreplace") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()[:40]


@functools.cache
def source_key(*names: str) -> str:
    """A key that changes with any of these files or folders of the package."""
    paths = [_PACKAGE / name for name in names]
    files = [f for p in paths for f in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
    return key_of(*(file.read_bytes() for file in files))


def read(key: str) -> bytes | None:
    path = directory() / key
    try:
        data = path.read_bytes()
    except OSError:
        return None
    payload = data[len(_HEADER) + _DIGEST_SIZE :]
    if data != _seal(key, payload):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # eviction goes by last use
    return payload


def write(key: str, payload: bytes) -> None:
    folder = directory()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        handle, temporary = tempfile.mkstemp(dir=folder, suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(_seal(key, payload))
            os.replace(temporary, folder / key)
        finally:
            Path(temporary).unlink(missing_ok=True)
        _evict(folder)


def _seal(key: str, payload: bytes) -> bytes:
    return _HEADER + hashlib.sha256(key.encode() + payload).digest() + payload


def _evict(folder: Path) -> None:
    entries = [(path.stat(), path) for path in folder.glob("[0-9a-f]" * 40)]
    total = sum(stat.st_size for stat, _ in entries)
    for stat, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
        if total <= _MAX_BYTES:
            break
        path.unlink()
        total -= stat.st_size
