"""Short hashes by which caches notice a change."""

from hashlib import blake2b


def fingerprint(*parts: bytes) -> int:
    """Return a hash that fits SQLite's integers."""
    return int.from_bytes(blake2b(b"\0".join(parts), digest_size=8).digest()) >> 1
