"""Deriving one seed from others."""

import hashlib


def mix_seed(*parts: object) -> int:
    """31 bits that depend on every part, and are the same in every process."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=4).digest()
    return int.from_bytes(digest, "little") >> 1
