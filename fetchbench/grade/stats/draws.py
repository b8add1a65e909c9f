"""Seeded chance that no platform or version of Python can change."""

from functools import lru_cache
from hashlib import shake_128

DRAWS = 10_000


@lru_cache(maxsize=8)
def random_integers(count: int, size: int, stream: int = 0) -> tuple[int, ...]:
    """`count` integers of `size` bytes each. Different streams are independent."""
    noise = shake_128(f"fetchbench:{stream}".encode()).digest(count * size)
    return tuple(int.from_bytes(noise[at : at + size]) for at in range(0, len(noise), size))


@lru_cache(maxsize=32)
def permutation(count: int, stream: int) -> tuple[int, ...]:
    return tuple(sorted(range(count), key=random_integers(count, 4, stream).__getitem__))
