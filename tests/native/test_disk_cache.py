import os

from outplay.native import cache


def test_it_stays_near_its_limit_and_keeps_what_was_used_last(tmp_path, monkeypatch):
    monkeypatch.setenv("OUTPLAY_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "_MAX_BYTES", 100_000)
    monkeypatch.setattr(cache, "_BYTES_BETWEEN_SWEEPS", 10_000)
    (tmp_path / "notes.txt").write_text("not an entry")
    keys = [cache.portable_key_of(str(number)) for number in range(500)]
    for number, key in enumerate(keys):
        cache.write(key, bytes(1000))
        os.utime(tmp_path / key, (number, number))
        assert cache.read(keys[0])
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 170_000
    assert cache.read(keys[1]) is None
    assert all(map(cache.read, keys[-80:]))
    assert (tmp_path / "notes.txt").exists()
